"""Scores the classifier and its peers: `python benchmarks/classes.py peers|ours [--jobs N]`.

Finished cases are saved in the directory `--out`, so an interrupted run resumes: empty it after changing a
model. `class_cases.py` lists the files that it needs. The peers, and CIFAR-10N's features, need the `bench` extra.
"""

import argparse

import numpy as np
from class_cases import CASES, load_cifar, make_class_case, score_flags, score_predictions

from robust_uncertainty import RobustClassifier
from robust_uncertainty.likelihood.config import OUTLIER_THRESHOLD
from robust_uncertainty.studies.results import RESULTS_DIRECTORY
from robust_uncertainty.studies.runner import ResultRows, run_parts


def score_classifier(table: str, labels: str) -> ResultRows:
    case = make_class_case(table, labels)
    model = RobustClassifier(random_state=0, progress=False).fit(case.X, case.y)
    probabilities = model.predict_proba(case.X_test)
    sets = model.predict_set(case.X_test)
    scores = score_predictions(case, probabilities)
    scores |= score_flags(case, model.outlier_probability_, model.outlier_probability_ > OUTLIER_THRESHOLD)
    scores |= {
        "confidence": float(probabilities.max(1).mean()),
        "set_coverage": float(sets[np.arange(len(sets)), case.y_test].mean()),
        "set_size": float(sets.sum(1).mean()),
        "share": model.outlier_share_,
        "wrong": float(np.mean(case.y != case.correct)),
    }
    return [{"table": table, "labels": labels, "model": "RobustClassifier", **scores}]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", choices=["peers", "ours"])
    parser.add_argument("--out", default="results/classes")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    load_cifar()  # caches the features before the workers start
    parts = [{"table": table, "labels": labels} for table, labels in CASES]
    if options.models == "peers":
        from class_peers import PEERS, score_peer

        peer_parts = [{"peer": peer, **part} for peer in PEERS for part in parts]
        scores = run_parts(score_peer, peer_parts, out=options.out, jobs=options.jobs)
    else:
        scores = run_parts(score_classifier, parts, out=options.out, jobs=options.jobs)
    scores.to_csv(RESULTS_DIRECTORY / f"classes_{options.models}.csv", index=False, float_format="%.4g")
