package modelstore

// These types are the stored format. They are kept apart from the types that
// the program works with, so that changing those cannot change a file. Fields
// may be added within a version; anything else needs a new one.
//
// Every array has a limit, or a few bytes could ask for gigabytes.

//msgp:limit arrays:512 maps:64

type wireEnvelope struct {
	Format   string `msg:"format"`
	Version  int    `msg:"version"`
	Checksum uint32 `msg:"crc32c"`
	Body     []byte `msg:"body,limit=67108864"`
}

type wireKey struct {
	Kind      string `msg:"kind"`
	Namespace string `msg:"namespace"`
	Workload  string `msg:"workload"`
	Container string `msg:"role"`
	Cluster   string `msg:"cluster,omitempty"`
}

type wireModel struct {
	Key     wireKey `msg:"key"`
	Step    int64   `msg:"step_ns"`
	From    int64   `msg:"from_unix_ms"`
	To      int64   `msg:"to_unix_ms"`
	Samples int     `msg:"samples"`

	Inputs    []wireInput    `msg:"inputs"`
	Load      *wireLoad      `msg:"load"`
	LSTM      wireLSTM       `msg:"lstm"`
	RBM       wireRBM        `msg:"rbm"`
	KMeans    wireKMeans     `msg:"kmeans"`
	Published *wirePublished `msg:"published"`
}

type wireInput struct {
	Name        string  `msg:"name"`
	Harm        uint8   `msg:"harm"`
	Slack       float32 `msg:"slack"`
	FollowsLoad bool    `msg:"follows_load"`
	Centre      float32 `msg:"centre"`
	Spread      float32 `msg:"spread"`
	Low         float32 `msg:"low"`
	High        float32 `msg:"high"`
}

type wireLoad struct {
	Input int       `msg:"input"`
	Peak  float32   `msg:"peak"`
	Costs []float32 `msg:"costs,omitempty"` // only in version 1
}

type wireLSTM struct {
	Steps      int       `msg:"steps"`
	Layers     int       `msg:"layers"`
	Cells      int       `msg:"cells"`
	Heads      []int     `msg:"heads"`
	Weights    []float32 `msg:"weights,limit=1048576"`
	Tolerances []float32 `msg:"tolerances"`
}

type wireRBM struct {
	Visible    int       `msg:"visible"`
	Hidden     int       `msg:"hidden"`
	Gaussian   bool      `msg:"gaussian"`
	Weights    []float32 `msg:"weights,limit=1048576"`
	Tolerances []float32 `msg:"tolerances"`
}

type wireKMeans struct {
	K          int       `msg:"k"`
	Dimensions int       `msg:"dimensions"`
	Centroids  []float32 `msg:"centroids,limit=1048576"`
	Tolerances []float32 `msg:"tolerances"`
}

type wirePublished struct {
	Motion   wireMotion `msg:"motion"`
	Moving   []int      `msg:"moving"`
	Energy   wireBand   `msg:"energy"`
	Nearest  float32    `msg:"nearest"`
	Farthest float32    `msg:"farthest"`
}

type wireMotion struct {
	Difference int `msg:"difference"`
	Smooth     int `msg:"smooth"`
	Lags       int `msg:"lags"`
}

type wireBand struct {
	Origin float64 `msg:"origin"`
	Level  float64 `msg:"level"`
	Slope  float64 `msg:"slope"`
	Margin float64 `msg:"margin"`
}

type wireTrainingSet struct {
	Key      wireKey       `msg:"key"`
	Raw      bool          `msg:"published"`
	Names    []string      `msg:"names"`
	Episodes []wireEpisode `msg:"episodes,limit=65536"`
}

type wireEpisode struct {
	Entity  string    `msg:"entity"`
	First   float64   `msg:"first"`
	Last    float64   `msg:"last"`
	Columns []uint16  `msg:"columns"`
	Values  []float32 `msg:"values,limit=65536"`
}

type wireState struct {
	Key      wireKey      `msg:"key"`
	Entities []wireEntity `msg:"entities,limit=65536"`
	Habits   wireHabits   `msg:"habits"`
}

type wireEntity struct {
	Name     string      `msg:"name"`
	Started  int64       `msg:"started_unix_ms"`
	Origin   int64       `msg:"origin_unix_ms"`
	Latest   int64       `msg:"latest_unix_ms"`
	Trends   []wireTrend `msg:"trends,limit=16"`
	LiveSet  float64     `msg:"live_set"`
	Warning  string      `msg:"warning"`
	Since    int64       `msg:"since_unix_ms"`
	Urgent   bool        `msg:"urgent"`
	Work     float64     `msg:"work"`
	Climbs   []wireClimb `msg:"climbs,limit=16"`
	Restarts []int64     `msg:"restarts_unix_ms,limit=16"`

	Baselines []wireBaseline `msg:"baselines,omitempty"`
	Busiest   float32        `msg:"busiest,omitempty"`
}

type wireBaseline struct {
	Signal string  `msg:"signal"`
	Best   float32 `msg:"best"`
	Lately float32 `msg:"lately"`
}

type wireTrend struct {
	Signal  string    `msg:"signal"`
	Seconds []float32 `msg:"seconds"`
	Values  []float32 `msg:"values"`
	Work    []float32 `msg:"work,omitempty"`
}

type wireClimb struct {
	Signal string    `msg:"signal"`
	From   wirePoint `msg:"from"`
	Top    wirePoint `msg:"top"`
	IsLeak bool      `msg:"leak"`
}

type wirePoint struct {
	At    float32 `msg:"seconds"`
	Work  float32 `msg:"work"`
	Value float32 `msg:"value"`
}

type wireHabits struct {
	Bouts   []wireBout `msg:"bouts"`
	Load    []float32  `msg:"load,omitempty"`
	Seconds []float32  `msg:"seconds,omitempty"`

	CountsRequests bool `msg:"counts_requests,omitempty"`
}

type wireBout struct {
	Signal  string  `msg:"signal"`
	Level   float32 `msg:"level"`
	Seconds float32 `msg:"seconds"`
	Limit   float32 `msg:"limit"`
	Ended   int64   `msg:"ended_unix_ms"`
}
