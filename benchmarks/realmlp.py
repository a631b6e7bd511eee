"""Scores RealMLP as a peer: `python benchmarks/realmlp.py [--jobs N] [--device cuda] [--out DIR]`.

It has pytabkit's tuned defaults, and is trained and stopped on the pinball loss at `LEVELS`. Finished cases
are saved in the directory `--out`, so an interrupted run resumes. Needs the `bench` extra.
"""

import argparse

import numpy as np
import torch
from cases import (
    EVERYDAY_TABLES,
    LEVELS,
    Case,
    CaseKey,
    encode_features,
    list_compared_cases,
    make_case,
    score_quantiles,
)

from robust_uncertainty.studies.results import RESULTS_DIRECTORY
from robust_uncertainty.studies.runner import ResultRows, run_parts

PINBALL_METRIC = f"multi_pinball({','.join(map(str, LEVELS))})"
# A step costs a GPU about the same at any batch size, so past this many rows the batch grows with the table.
MAX_FIXED_BATCH_ROWS = 10_000
# Every table is scored with these, and they run first.
MAIN_LABEL_KINDS = ("clean", "gross")


def predict_realmlp_quantiles(case: Case, device: str = "cpu") -> np.ndarray:
    """Fit RealMLP, and return its test quantiles, shape `(n, len(LEVELS))`."""
    if not hasattr(torch.jit, "script"):  # which pytabkit imports, and the latest torch has dropped
        torch.jit.script = lambda function: function
    from pytabkit import RealMLP_TD_Regressor

    X, X_test = encode_features(case)
    model = RealMLP_TD_Regressor(
        train_metric_name=PINBALL_METRIC,
        val_metric_name=PINBALL_METRIC,
        batch_size=max(256, 256 * len(X) // MAX_FIXED_BATCH_ROWS),
        device=device,
        n_threads=1,
        random_state=case.split,
    )
    return np.sort(model.fit(X, case.y).predict(X_test), 1).astype(float)


def score_realmlp(table: str, split: int, labels: str, device: str) -> ResultRows:
    case = make_case(table, split, labels)
    scores = score_quantiles(predict_realmlp_quantiles(case, device), case.y_test)
    return [{"table": table, "split": split, "labels": labels, "model": "RealMLP", **scores}]


def list_scored_cases() -> list[CaseKey]:
    keys = [
        key
        for key in list_compared_cases()
        if key.table in EVERYDAY_TABLES or (key.split == 0 and key.labels in MAIN_LABEL_KINDS)
    ]
    return sorted(keys, key=lambda key: key.labels not in MAIN_LABEL_KINDS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="results/realmlp")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    parts = [{**key._asdict(), "device": options.device} for key in list_scored_cases()]
    scores = run_parts(score_realmlp, parts, out=options.out, jobs=options.jobs)
    scores.to_csv(RESULTS_DIRECTORY / "accuracy_realmlp.csv", index=False, float_format="%.5g")
