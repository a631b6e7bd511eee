"""Scores the regressor and its peers: `python benchmarks/accuracy.py peers|ours [--jobs N]`.

Finished cases are saved in the directory `--out`, so an interrupted run resumes: empty it after changing a
model. The peers' scores are committed, and need running again only if `peers.py` or `cases.py` changes. They
need the `bench` extra.
"""

import argparse
from itertools import product

import numpy as np
from cases import (
    CORRUPTIONS,
    LEVELS,
    Case,
    CaseKey,
    list_compared_cases,
    make_case,
    score_quantiles,
    select_interval,
)
from sklearn.metrics import average_precision_score

from robust_uncertainty import RobustRegressor
from robust_uncertainty.evaluation import interval_coverage, negative_log_likelihood
from robust_uncertainty.likelihood.config import OUTLIER_THRESHOLD
from robust_uncertainty.studies import spoil_labels
from robust_uncertainty.studies.datasets import UCI_TABLES
from robust_uncertainty.studies.results import RESULTS_DIRECTORY
from robust_uncertainty.studies.runner import ResultRows, run_parts

PEER_NAMES = ("mapie", "catboost", "ngboost", "deep_ensemble", "lightgbm_mean")


def score_peer(peer: str, table: str, split: int, labels: str) -> ResultRows:
    from peers import PEERS  # imported here, so that scoring the regressor needs no `bench` extra

    case = make_case(table, split, labels)
    rows = []
    for prediction in PEERS[peer](case):
        scores = score_quantiles(prediction.quantiles, case.y_test) | prediction.extra_scores
        rows.append({"table": table, "split": split, "labels": labels, "model": prediction.model, **scores})
    return rows


def score_calibration(
    model: RobustRegressor, case: Case, quantiles: np.ndarray, labels: str
) -> dict[str, float]:
    """Return the coverage at three more levels, in each third of the rows by width, and of recorded labels."""
    scores = {
        f"cover{percent}": interval_coverage(select_interval(quantiles, percent / 100), case.y_test)
        for percent in (50, 80, 95)
    }
    interval = select_interval(quantiles, 0.9)
    rows_by_width = np.array_split(np.ptp(interval, 1).argsort(), 3)
    for name, rows in zip(("narrow", "middle", "wide"), rows_by_width, strict=True):
        scores[name] = interval_coverage(interval[rows], case.y_test[rows])
    recorded, _ = spoil_labels(case.y_test, *CORRUPTIONS[labels], seed=99)
    scores["recorded"] = interval_coverage(model.predict_interval(case.X_test, labels="recorded"), recorded)
    return scores


def score_regressor(table: str, split: int, labels: str) -> ResultRows:
    case = make_case(table, split, labels)
    model = RobustRegressor(random_state=split, progress=False).fit(case.X, case.y)
    quantiles = model.predict_quantiles(case.X_test, LEVELS)
    outlier_probability = model.outlier_probability_
    is_flagged = outlier_probability > OUTLIER_THRESHOLD
    scores = score_quantiles(quantiles, case.y_test)
    scores["nll"] = negative_log_likelihood(model.predict_dist(case.X_test), case.y_test)
    scores["flagged"] = float(np.mean(is_flagged))
    if case.is_corrupted.any():
        scores["precision"] = average_precision_score(case.is_corrupted, outlier_probability)
        # The expected, actual and maximum numbers of wrong labels among the uncertain flags
        is_uncertain = is_flagged & (outlier_probability <= 0.9)
        scores["doubted_said"] = float(outlier_probability[is_uncertain].sum())
        scores["doubted_wrong"] = int(case.is_corrupted[is_uncertain].sum())
        scores["doubted"] = int(is_uncertain.sum())
    scores |= score_calibration(model, case, quantiles, labels)
    return [{"table": table, "split": split, "labels": labels, "model": "default", **scores}]


def list_peer_parts() -> list[dict[str, object]]:
    return [{"peer": peer, **key._asdict()} for key, peer in product(list_compared_cases(), PEER_NAMES)]


def list_regressor_parts() -> list[dict[str, object]]:
    keys = list_compared_cases()
    for table in UCI_TABLES:
        # The published log likelihoods are over 20 splits, 5 for protein, and leave out wine.
        split_count = {"protein": 5, "wine": 0}.get(table, 20)
        keys += [CaseKey(table, split, "clean") for split in range(split_count)]
    return [key._asdict() for key in dict.fromkeys(keys)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", choices=["peers", "ours"])
    parser.add_argument("--out", default="results/accuracy")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    if options.models == "peers":
        scores = run_parts(score_peer, list_peer_parts(), out=options.out, jobs=options.jobs)
    else:
        scores = run_parts(score_regressor, list_regressor_parts(), out=options.out, jobs=options.jobs)
    scores.to_csv(RESULTS_DIRECTORY / f"accuracy_{options.models}.csv", index=False, float_format="%.5g")
