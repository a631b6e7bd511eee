"""Scores `IntervalCalibrator` against split conformal: `python benchmarks/interval_calibrator.py [--jobs N]`.

Needs the `bench` extra.
"""

import numpy as np
import torch
from cases import load_table, standardize_features
from lightgbm import LGBMRegressor
from plain_training import run_and_save, train_regressor
from torch.nn.functional import mse_loss

from robust_uncertainty import IntervalCalibrator
from robust_uncertainty.calibration.conformal import compute_conformal_bound
from robust_uncertainty.evaluation import interval_coverage, interval_width
from robust_uncertainty.studies import spoil_labels
from robust_uncertainty.studies.datasets import UCI_TABLES
from robust_uncertainty.studies.runner import ResultRows


def fit_and_predict(model: str, x: np.ndarray, y: np.ndarray, train: np.ndarray, seed: int) -> np.ndarray:
    """Fit `model` to the `train` rows, and return its prediction for every row, shape `(n,)`."""
    if model == "LightGBM":
        trees = LGBMRegressor(n_estimators=300, min_child_samples=10, n_jobs=1, verbose=-1, random_state=seed)
        return trees.fit(x[train], y[train]).booster_.predict(x)
    mean = y[train].mean()
    std = y[train].std()
    targets = torch.tensor((y[train, None] - mean) / std).float()
    network = train_regressor(mse_loss, 1, torch.from_numpy(x[train]), targets, seed)
    return mean + std * network(torch.from_numpy(x))[:, 0].double().numpy()


def score_calibrator(table: str, model: str, split: int) -> ResultRows:
    _, y = load_table(table)
    permutation = np.random.default_rng(split).permutation(len(y))
    train, held_out, test = np.split(permutation, [len(y) // 2, 3 * len(y) // 4])
    predicted = fit_and_predict(model, standardize_features(table, train), y, train, split)
    rows = []
    for labels in ("clean", "gross", "one-sided", "swapped", "rescaled", "sentinel"):
        recorded = y[held_out]
        if labels != "clean":
            recorded, _ = spoil_labels(recorded, 0.1, labels, seed=split)
        calibrator = IntervalCalibrator().fit(predicted[held_out], recorded)
        interval = calibrator.predict_interval(predicted[test])
        sorted_distances = torch.tensor(np.sort(np.abs(recorded - predicted[held_out])))
        half_width = compute_conformal_bound(sorted_distances, 0.9)
        conformal_interval = predicted[test, None] + [-half_width, half_width]
        rows.append(
            {
                "table": table,
                "model": model,
                "split": split,
                "labels": labels,
                "share": calibrator.outlier_share_,
                "width": interval_width(interval),
                "coverage": interval_coverage(interval, y[test]),
                "conformal_width": 2 * half_width,
                "conformal_coverage": interval_coverage(conformal_interval, y[test]),
            }
        )
    return rows


if __name__ == "__main__":
    parts = []
    for table in UCI_TABLES:
        _, y = load_table(table)
        split_count = 10 if len(y) < 2000 else 2
        for model in ("LightGBM", "network"):
            parts += [{"table": table, "model": model, "split": split} for split in range(split_count)]
    run_and_save("interval_calibrator", score_calibrator, parts, __doc__)
