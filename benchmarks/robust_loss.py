"""Scores one MLP under `RobustLoss` and its peers: `python benchmarks/robust_loss.py [--jobs N]`."""

from itertools import product

import numpy as np
import torch
from cases import Corruption, load_table, standardize_features
from plain_training import run_and_save, train_regressor
from torch import Tensor
from torch.nn.functional import l1_loss, mse_loss

from robust_uncertainty import RobustLoss
from robust_uncertainty.evaluation import central_interval, interval_coverage, interval_width
from robust_uncertainty.studies import spoil_labels, standard_splits
from robust_uncertainty.studies.datasets import UCI_TABLES
from robust_uncertainty.studies.runner import ResultRows
from robust_uncertainty.utils.statistics import compute_label_scaling

PEER_LOSSES = {"squared": mse_loss, "absolute": l1_loss}
# "dropped" leaves the corrupted rows out, which is the best that detecting them could do.
CORRUPTIONS = {
    "clean": Corruption(0.0, "gross"),
    "gross": Corruption(0.1, "gross"),
    "rescaled": Corruption(0.1, "rescaled"),
    "dropped": Corruption(0.1, "gross"),
}


def compute_rmse(prediction: Tensor, y: Tensor) -> float:
    return (prediction - y).square().mean().sqrt().item()


def score_losses(table: str, split: int, labels: str) -> ResultRows:
    _, correct = load_table(table)
    development, test = standard_splits(len(correct), split + 1)[split]
    held_out, train = np.split(development, [round(0.15 * len(development))])
    recorded, is_corrupted = spoil_labels(correct, *CORRUPTIONS[labels], seed=split)
    x = torch.from_numpy(standardize_features(table, train))
    y = torch.tensor(recorded).float()
    y_test = torch.tensor(correct[test])
    if labels == "dropped":
        held_out = held_out[~is_corrupted[held_out]]
        train = train[~is_corrupted[train]]

    criterion = RobustLoss(y[train])
    network = train_regressor(criterion, criterion.out_features, x[train], y[train], split)
    test_output = network(x[test])
    predicted = criterion.distribution(test_output)
    interval = central_interval(predicted)
    scores = {
        "rmse": compute_rmse(predicted.mean, y_test),
        "share": criterion.share.item(),
        "width": interval_width(interval),
        "coverage": interval_coverage(interval, y_test),
    }
    criterion.calibrate(network(x[held_out]), y[held_out])
    interval = central_interval(criterion.distribution(test_output))
    scores["calibrated_width"] = interval_width(interval)
    scores["calibrated_coverage"] = interval_coverage(interval, y_test)
    case = {"table": table, "split": split, "labels": labels}
    rows = [case | {"loss": "RobustLoss", **scores}]
    if labels == "dropped":
        return rows

    location, scale = compute_label_scaling(recorded[train])  # the peers get robustly scaled targets too
    for name, loss in PEER_LOSSES.items():
        network = train_regressor(loss, 1, x[train], (y[train, None] - location) / scale, split)
        prediction = location + scale * network(x[test])[:, 0]
        rows.append(case | {"loss": name, "rmse": compute_rmse(prediction, y_test)})
    return rows


if __name__ == "__main__":
    parts = []
    for table in (*UCI_TABLES, "house_prices"):
        _, y = load_table(table)
        split_count = 6 if len(y) < 2000 else 2
        for split, labels in product(range(split_count), CORRUPTIONS):
            parts.append({"table": table, "split": split, "labels": labels})
    run_and_save("robust_loss", score_losses, parts, __doc__)
