"""Times fits to synthetic tables of 50 columns, each in its own process so that its peak memory can be read."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from timing import get_peak_gigabytes, save_results

from robust_uncertainty import RobustRegressor
from robust_uncertainty.evaluation import crps, interval_coverage
from robust_uncertainty.likelihood.config import OUTLIER_THRESHOLD
from robust_uncertainty.studies import spoil_labels

TEST_SIZE = 50_000


def measure_fit(train_size: int) -> dict[str, object]:
    rng = np.random.default_rng(0)
    X = rng.random((train_size + TEST_SIZE, 50), dtype=np.float32)
    mean = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3]
    noise_std = 0.5 + X[:, 4]
    y = mean + rng.normal(0, noise_std)
    recorded, is_corrupted = spoil_labels(y[:train_size], 0.1)
    X_test = X[train_size:]
    y_test = y[train_size:]
    optimal_crps = noise_std.mean() / np.sqrt(np.pi)

    fit_start = time.perf_counter()
    model = RobustRegressor(random_state=0, progress=False).fit(X[:train_size], recorded)
    fit_end = time.perf_counter()
    interval = model.predict_interval(X_test)
    return {
        "rows": train_size,
        "fit seconds": fit_end - fit_start,
        "µs a predicted row": 1e6 * (time.perf_counter() - fit_end) / TEST_SIZE,
        "peak GB": get_peak_gigabytes(),
        "CRPS over the truth's": crps(model.predict_dist(X_test), y_test) / optimal_crps,
        "90% coverage": interval_coverage(interval, y_test),
        "rows judged rightly": np.mean((model.outlier_probability_ > OUTLIER_THRESHOLD) == is_corrupted),
    }


if __name__ == "__main__":
    rows = []
    for train_size in (100_000, 1_000_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            rows.append(pool.submit(measure_fit, train_size).result())
    save_results("large_table", rows)
