package main

// row is one piece of work, done by Foreshock and perhaps by a peer.
type row struct {
	work       string
	ours, peer figure
	target     string
}

const connector = "./connector/foreshockconnector"

var rows = []row{
	{"published LSTM, a prediction in a batch of 1,000", goBenchmark("./bench", "Predict/published/1000", cpuTime), python("ONNX Runtime", "predict", 1000+4, 12), "2x"},
	{"published LSTM, one prediction at a time", goBenchmark("./bench", "Predict/published/1", cpuTime), python("ONNX Runtime", "predict", 1+4, 12), "5x"},
	{"published LSTM, training: 45,801 samples, 20 epochs", goBenchmark("./bench", "TrainLSTM/published", cpuTime), python("PyTorch, 1 epoch x 20", "train_lstm", 45_801, 12), "75x"},
	{"RBM training: 45,801 x 12, 20 epochs", goBenchmark("./bench", "TrainRBM/published", cpuTime), python("scikit-learn", "train_rbm", 45_801, 12), "5x"},
	{"k-means elbow: 3,600 x 6, k from 1 to 10", goBenchmark("./bench", "TrainKMeans/published", cpuTime), python("scikit-learn", "elbow", 3600, 6), "2x"},
	{"boosting: 19,440 x 12, 15 trees", goBenchmark("./bench", "Boost", cpuTime), python("scikit-learn, histograms", "boost", 19_440+1, 12), "2x"},
	{"the connector, 1,000 JVMs x 40 points", goBenchmark(connector, "Batch/score", "ns/op"), goBenchmark(connector, "Batch/decode", "ns/op"), "2x"},
	{"sidecar, one JVM each second: CPU", goBenchmark("./bench", "Sidecar", "%-of-a-core"), figure{}, "0.5"},
	{"sidecar: peak resident memory", goBenchmark("./bench", "Sidecar", "MiB"), figure{}, "55"},
	{"gateway, 50,000 JVMs in 1,000 workloads every 15 s: CPU", goBenchmark("./bench", "Gateway", "cores"), figure{}, "1"},
	{"gateway: peak resident memory", goBenchmark("./bench", "Gateway", "MiB"), figure{}, "1,536"},
	{"gateway: from a restart until its 1,000 models are in use", goBenchmark("./bench", "Gateway", "s-to-restart"), figure{}, ""},
}
