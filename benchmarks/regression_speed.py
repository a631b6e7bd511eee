"""Times the regression study, per network, against the textbook PyTorch loop over the same networks and steps.

The study is timed whole: all ten methods, 20 runs, scaling and scoring included. The baseline is timed on
two networks of each method, one before and one after, weighted by how many the study trains with that method.
"""

import math
import resource
import time
from collections.abc import Callable

import joblib
import numpy as np
import torch
from joblib.externals.loky import get_reusable_executor
from timing import get_peak_gigabytes, save_results
from torch import Tensor, nn

from robust_uncertainty.studies import load_regression_set, regression_study
from robust_uncertainty.studies.regression import (
    MAX_DEFAULT_JOBS,
    METHOD_GRIDS,
    choose_epoch_count,
    to_numeric_table,
)
from robust_uncertainty.studies.regression_training import (
    BATCH_SIZE,
    Hyperparameters,
    compute_split_sizes,
    shuffle_and_scale,
)


def train_baseline(table: np.ndarray, method: str, setting: Hyperparameters) -> float:
    """Train one network with the textbook loop, and return its mean squared error on the scaled test rows."""
    feature_count = table.shape[1] - 1
    sizes = compute_split_sizes(len(table))
    scaled = torch.from_numpy(shuffle_and_scale(table, seed=0).values)
    x, y = (columns.contiguous() for columns in scaled.split(feature_count, dim=1))
    dropout = [nn.Dropout(setting.dropout)] if setting.dropout else []
    network = nn.Sequential(
        nn.Linear(feature_count, feature_count),
        nn.ReLU(),
        *dropout,
        nn.Linear(feature_count, 5),
        nn.ReLU(),
        *dropout,
        nn.Linear(5, 1),
    )
    optimizer = torch.optim.Adam(network.parameters(), 0.001, weight_decay=setting.l2)
    laplace = torch.distributions.Laplace(0, 0.5**0.5)
    sample_noise: Callable[..., Tensor] = laplace.sample if method == "dv-laplace" else torch.randn
    order = torch.cat([torch.randperm(sizes.training) for _ in range(choose_epoch_count(len(table)))])
    batches = order.split(BATCH_SIZE)
    for step, rows in enumerate(batches):
        output = network(x[rows])
        target = y[rows]
        rate = setting.rate
        if method == "dv-cosine":
            rate = 0.01 + (rate - 0.01) * (1 + math.cos(math.pi * step / len(batches))) / 2
        if setting.boundary:
            target = target + 0.01 * sample_noise(target.shape) * ((output - target).abs() < setting.boundary)
        if rate:
            target = target + 0.01 * sample_noise(target.shape) * (torch.rand(target.shape) < rate)
        optimizer.zero_grad()
        nn.functional.mse_loss(output, target).backward()
        optimizer.step()
    return nn.functional.mse_loss(network.eval()(x[-sizes.test :]), y[-sizes.test :]).item()


def measure_baseline_seconds(table: np.ndarray) -> float:
    """Return the baseline's mean time for one network."""
    seconds = []
    for method, grid in METHOD_GRIDS.items():
        start = time.perf_counter()
        train_baseline(table, method, grid[0])
        seconds.append(time.perf_counter() - start)
    return float(np.average(seconds, weights=[len(grid) for grid in METHOD_GRIDS.values()]))


def compare_with_baseline(dataset: str) -> dict[str, object]:
    X, y = load_regression_set(dataset)
    table = to_numeric_table(X, y)
    train_baseline(table[:50], "none", Hyperparameters())  # warm-up, for torch's lazy imports
    seconds_before = measure_baseline_seconds(table)
    start = time.perf_counter()
    network_count = len(regression_study(X, y, progress=False))
    our_seconds = (time.perf_counter() - start) / network_count
    baseline_seconds = (seconds_before + measure_baseline_seconds(table)) / 2
    # Workers report their memory only once they exit, and the next table must start its own.
    get_reusable_executor().shutdown()
    worker_count = min(MAX_DEFAULT_JOBS, joblib.cpu_count())
    return {
        "data": dataset,
        "columns": X.shape[1],
        "networks": network_count,
        "plain ms each": 1000 * baseline_seconds,
        "our ms each": 1000 * our_seconds,
        "times faster": baseline_seconds / our_seconds,
        "peak GB": get_peak_gigabytes() + worker_count * get_peak_gigabytes(resource.RUSAGE_CHILDREN),
    }


if __name__ == "__main__":
    save_results(
        "regression_speed", [compare_with_baseline(dataset) for dataset in ("boston", "communities_crime")]
    )
