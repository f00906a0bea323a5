"""Times one of Foreshock's peers on one thread. `make bench` calls this with
the name of a function and a number of columns, and writes rows of float32 to it."""

import os
import sys
import time

for pool in "OMP", "MKL", "OPENBLAS":
    os.environ[pool + "_NUM_THREADS"] = "1"
# Where these are set, they hold OpenBLAS to the kernels of an older processor.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np

INPUTS, STEPS, LAYERS, CELLS, HEADS, EPOCHS = 12, 4, 2, 8, 3, 20


def seconds(work, warm_up=None):
    """The mean CPU time of work, repeated for at least a second."""
    (warm_up or work)()
    runs, start = 1, time.process_time()
    work()
    while (used := time.process_time() - start) < 1:
        for _ in range(runs):
            work()
        runs *= 2
    return used / runs


def network():
    import torch

    class Network(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm = torch.nn.LSTM(INPUTS, CELLS, LAYERS)
            self.heads = torch.nn.Linear(CELLS, HEADS)

        def forward(self, x):
            return self.heads(self.lstm(x)[0][-1])

    torch.manual_seed(1)
    return Network()


def windows(series):
    """The rows before each target, as step x target x input."""
    return np.stack([series[step : step - STEPS] for step in range(STEPS)])


def predict(series):
    import io
    import warnings

    import onnxruntime
    import torch

    x, model = windows(series), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network(), torch.from_numpy(x), model, input_names=["x"], output_names=["y"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.getvalue(), options, providers=["CPUExecutionProvider"])
    # Bound buffers keep Python's conversions out of the time.
    binding = session.io_binding()
    binding.bind_cpu_input("x", x)
    binding.bind_output("y")
    return seconds(lambda: session.run_with_iobinding(binding)) / x.shape[1]


def train_lstm(series):
    """Every epoch does the same work, so one is timed and stands for all."""
    import torch

    x, y = torch.from_numpy(windows(series)), torch.from_numpy(series[STEPS:, :HEADS])
    model = network()
    adam = torch.optim.Adam(model.parameters(), lr=0.001, fused=True)

    def epoch(samples=len(y)):
        for batch in torch.randperm(samples).split(8):
            adam.zero_grad()
            torch.nn.functional.mse_loss(model(x[:, batch]), y[batch]).backward()
            adam.step()

    return EPOCHS * seconds(epoch, warm_up=lambda: epoch(100))


def train_rbm(series):
    from sklearn.neural_network import BernoulliRBM

    rbm = BernoulliRBM(INPUTS, learning_rate=0.01, batch_size=10, n_iter=EPOCHS, random_state=1)
    return seconds(lambda: rbm.fit(series), warm_up=lambda: rbm.fit(series[:100]))


def elbow(series):
    from sklearn.cluster import KMeans

    # This tolerance ends the search after about as many rounds as Foreshock's rule does.
    fits = [KMeans(k, n_init=1, max_iter=50, tol=0.003, random_state=1) for k in range(1, 11)]
    return seconds(lambda: [each.fit(series) for each in fits])


def boost(series):
    from sklearn.ensemble import HistGradientBoostingRegressor

    x, y = series[:-1], series[1:, 0]
    trees = HistGradientBoostingRegressor(
        max_iter=15, learning_rate=0.4, max_depth=3, max_bins=128, min_samples_leaf=10, early_stopping=False
    )
    return seconds(lambda: trees.fit(x, y))


if __name__ == "__main__":
    series = np.frombuffer(sys.stdin.buffer.read(), "<f4").reshape(-1, int(sys.argv[2])).copy()
    print(globals()[sys.argv[1]](series) * 1e9, "cpu-ns/op")
