"""Fits scikit-learn's form of a regressor to the job on standard input."""

import json
import sys
import time
import warnings

import numpy as np
from sklearn.ensemble import BaggingRegressor, GradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

warnings.simplefilter("ignore", ConvergenceWarning)  # the epochs are given
job = json.load(sys.stdin)
p = job["params"]
past, future = (np.reshape(job[part]["X"]["Data"], (-1, job[part]["X"]["Cols"])) for part in ("past", "future"))

if p["Kind"] == "boosting":
    model = GradientBoostingRegressor(
        n_estimators=p["Trees"], learning_rate=p["Rate"], max_depth=p["Depth"], min_samples_leaf=10, random_state=0
    )
elif p["Kind"] == "bagging":
    tree = DecisionTreeRegressor(max_depth=p["Depth"], min_samples_leaf=10)
    model = BaggingRegressor(tree, n_estimators=p["Trees"], max_samples=p["Share"], random_state=0)
else:
    model = make_pipeline(StandardScaler(), MLPRegressor(hidden_layer_sizes=p["Hidden"], max_iter=p["Epochs"], batch_size=64, learning_rate_init=0.01, random_state=0))

before = time.process_time()
model.fit(past, job["past"]["Y"])
seconds = time.process_time() - before
json.dump({"Seconds": seconds, "Rises": model.predict(future).tolist()}, sys.stdout)
