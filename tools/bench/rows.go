package main

const (
	connector = "./connector/foreshockconnector"
	exporter  = "./exporter/foreshockprometheusexporter"
)

var targets = []target{
	{"published LSTM, a prediction in a batch of 1,000", goBenchmark("./tools/bench", "Predict/published/1000", cpuTime), python("ONNX Runtime", "predict", 1000+4, 12), "2x"},
	{"published LSTM, one prediction at a time", goBenchmark("./tools/bench", "Predict/published/1", cpuTime), python("ONNX Runtime", "predict", 1+4, 12), "5x"},
	{"published LSTM, training: 45,801 samples, 20 epochs", goBenchmark("./tools/bench", "TrainLSTM/published", cpuTime), python("PyTorch, 1 epoch x 20", "train_lstm", 45_801, 12), "75x"},
	{"RBM training: 45,801 x 12, 20 epochs", goBenchmark("./tools/bench", "TrainRBM/published", cpuTime), python("scikit-learn", "train_rbm", 45_801, 12), "5x"},
	{"k-means elbow: 3,600 x 6, k from 1 to 10", goBenchmark("./tools/bench", "TrainKMeans/published", cpuTime), python("scikit-learn", "elbow", 3600, 6), "2x"},
	{"boosting: 19,440 x 12, 15 trees", goBenchmark("./tools/bench", "Boost", cpuTime), python("scikit-learn, histograms", "boost", 19_440+1, 12), "2x"},
	{"the connector, 1,000 JVMs x 40 points", goBenchmark(connector, "Batch/score", wallTime), goBenchmark(connector, "Batch/decode", wallTime), "2x"},
	{"sidecar, one JVM each second: CPU", goBenchmark("./tools/bench", "SidecarCPU", "%-of-a-core"), figure{}, "0.5"},
	{"sidecar: peak resident memory", goBenchmark("./tools/bench", "SidecarMemory", "MiB"), figure{}, "55"},
	{"gateway, 50,000 JVMs in 1,000 workloads every 15 s: CPU", goBenchmark("./tools/bench", "Gateway", "cores"), figure{}, "1"},
	{"gateway: peak resident memory", goBenchmark("./tools/bench", "Gateway", "MiB"), figure{}, "1,536"},
}

var interfaces = []sizes{
	{"OTLP in: a gRPC request", "./tools/bench", "Export", "1 JVM", "200 JVMs"},
	{"the connector: emitting", "./internal/pipeline", "Emit", "10 JVMs", "1,000 JVMs"},
	{"the exporter: taking in results", exporter, "Fleet/consume", "100 entities", "50,000 entities"},
	{"`/metrics`, gzipped", exporter, "Fleet/metrics", "100 entities", "50,000 entities"},
	{"the status page's overview", exporter, "Fleet/overview", "100 entities", "50,000 entities"},
	{"start-up, until the models are in use", "./tools/bench", "Start", "1 model", "1,000 models"},
	{"`train`", "./tools/bench", "TrainCommand", "720 samples", "48,000 samples in 20 workloads"},
	{"`replay --models`", "./tools/bench", "ReplayModels", "the same", "the same"},
	{"`replay --html`, learning", "./tools/bench", "ReplayReport", "the same", "the same"},
	{"`replay` of a table, learning", "./tools/bench", "ReplayTable", "5 series, 1 day", "40 series, 14 days"},
	{"`eval`, all methods", "./tools/bench", "EvalCommand", "4 runs", "200 runs of 10 services"},
	{"`simulate`", "./tools/bench", "SimulateCommand", "2 days", "90 days"},
}
