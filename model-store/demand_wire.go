package modelstore

// The stored form of a Demand, under the same rules as the types in wire.go.

//msgp:limit arrays:512 maps:64
//msgp:tuple wireNode

type wireDemand struct {
	Kind      string  `msg:"kind"`
	Namespace string  `msg:"namespace"`
	Workload  string  `msg:"workload"`
	Cluster   string  `msg:"cluster,omitempty"`
	Basis     string  `msg:"basis"`
	Count     int     `msg:"count"`
	Measured  int64   `msg:"measured_unix_ms"`
	Cost      float64 `msg:"cost"`

	Demand wireMinutes `msg:"history"`
	Memory wireMinutes `msg:"memory"`

	ModelError float32   `msg:"model_error"`
	NaiveError float32   `msg:"plain_error"`
	Misses     []float32 `msg:"misses"`

	Regressor *wireRegressor `msg:"regressor"`
}

type wireMinutes struct {
	End    int64  `msg:"end_unix_minute"`
	Values []byte `msg:"bfloat16,limit=65536"`
}

type wireRegressor struct {
	Kind   string  `msg:"kind"`
	Trees  int     `msg:"trees"`
	Depth  int     `msg:"depth"`
	Rate   float32 `msg:"rate"`
	Share  float32 `msg:"share"`
	Hidden int     `msg:"hidden"`
	Epochs int     `msg:"epochs"`

	Low      float32 `msg:"low"`
	High     float32 `msg:"high"`
	Fitted   int64   `msg:"fitted_unix_minute"`
	Searched int64   `msg:"searched_unix_minute"`

	Base    float32    `msg:"base"`
	Roots   []int32    `msg:"roots"`
	Nodes   []wireNode `msg:"nodes,limit=16384"`
	Weights []float32  `msg:"weights,limit=4096"`
}

type wireNode struct {
	Left  int32
	Input uint8
	Value float32
}
