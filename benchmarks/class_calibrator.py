"""Scores `ClassCalibrator` against cleanlab: `python benchmarks/class_calibrator.py [--jobs N]`.

Needs the `bench` extra, and the files that `class_cases.py` lists.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from class_cases import CIFAR_LABEL_SETS, REAL_NOISE_TABLES, TARGET_COLUMNS, load_cifar
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from lightgbm import LGBMClassifier
from noisy_label_loss import flip_labels
from plain_training import run_and_save
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from robust_uncertainty import ClassCalibrator
from robust_uncertainty.likelihood.config import OUTLIER_THRESHOLD
from robust_uncertainty.studies.datasets import get_cache_directory
from robust_uncertainty.studies.runner import ResultRows

TABLES = ("adult", "dna_splice", "letter")
SYNTHETIC_NOISE_KINDS = ("clean", "symmetric 20%", "one-way")
MAX_ROWS = 10_000


class CalibratorCase(NamedTuple):
    features: Any  # Dense or sparse
    recorded: np.ndarray
    correct: np.ndarray


def load_case(data: str, labels: str) -> CalibratorCase:
    if data.startswith("cifar10n"):
        rows = slice(5000 if data.endswith("second half") else 0, None)
        features = scale(load_cifar()["x"][rows])
        correct = load_cifar()["true_label"][rows].astype(int)
        if labels in CIFAR_LABEL_SETS:
            return CalibratorCase(features, load_cifar()[labels][rows].astype(int), correct)
    elif data in REAL_NOISE_TABLES:
        table = pd.read_csv(get_cache_directory() / f"real_mistakes/{data}.csv.gz")
        correct, classes = pd.factorize(table.pop("true_label"), sort=True)
        recorded = classes.get_indexer(table.pop("given_label"))
        if "text" in table:
            features = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(table.text)
        else:
            features = scale(table)
        return CalibratorCase(features, recorded, correct)
    else:
        table = pd.read_csv(get_cache_directory() / f"classes/{data}.csv.gz")
        table = table.sample(frac=1, random_state=0)[:MAX_ROWS]
        correct, _ = pd.factorize(table.pop(TARGET_COLUMNS[data]), sort=True)
        features = pd.get_dummies(table).to_numpy(float)
    if labels == "one-way":  # 30% of each even class is recorded as the next
        recorded = np.where(correct % 2, correct, flip_labels(correct, "pairwise 30%", seed=0))
    else:
        recorded = flip_labels(correct, labels, seed=0)
    return CalibratorCase(features, recorded, correct)


def score_calibrator(data: str, labels: str) -> ResultRows:
    features, recorded, correct = load_case(data, labels)
    if data in TABLES:
        model = LGBMClassifier(n_estimators=100, num_leaves=15, learning_rate=0.07, n_jobs=1, verbose=-1)
    else:
        model = LogisticRegressionCV(Cs=np.logspace(-3, 1, 5), cv=2, scoring="neg_log_loss", max_iter=100)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    probabilities = cross_val_predict(model, features, recorded, cv=folds, method="predict_proba")
    calibrator = ClassCalibrator().fit(probabilities, recorded)
    outlier_probability = calibrator.outlier_probability_
    is_flagged = outlier_probability > OUTLIER_THRESHOLD
    is_flagged_by_cleanlab = find_label_issues(recorded, probabilities, n_jobs=1)
    is_wrong = recorded != correct
    rows = np.arange(len(recorded))
    # Sets are scored on rows that did not choose their threshold.
    sets = ClassCalibrator().fit(probabilities[::2], recorded[::2]).predict_set(probabilities[1::2])
    scores = {
        "wrong": is_wrong.mean(),
        "share": calibrator.outlier_share_,
        "flagged": is_flagged.mean(),
        "cleanlab_flagged": is_flagged_by_cleanlab.mean(),
        "log_loss": -np.log(calibrator.predict_proba(probabilities)[rows, correct]).mean(),
        "model_log_loss": -np.log(probabilities[rows, correct]).mean(dtype=float),
        "set_coverage": sets[np.arange(len(sets)), correct[1::2]].mean(),
        "set_size": sets.sum(1).mean(),
    }
    if is_wrong.any():
        label_quality = get_label_quality_scores(recorded, probabilities)
        is_in_bin = np.abs(outlier_probability - 0.7) < 0.1
        scores |= {
            "precision": average_precision_score(is_wrong, outlier_probability),
            "cleanlab_precision": average_precision_score(is_wrong, -label_quality),
            "f1": f1_score(is_wrong, is_flagged),
            "cleanlab_f1": f1_score(is_wrong, is_flagged_by_cleanlab),
            "wrong_at_70": is_wrong[is_in_bin].mean() if is_in_bin.sum() >= 20 else np.nan,
        }
    return [{"data": data, "labels": labels, **scores}]


if __name__ == "__main__":
    load_cifar()  # caches the features before the workers start
    cases = [
        *product(("cifar10n", "cifar10n, second half"), CIFAR_LABEL_SETS),
        *product(REAL_NOISE_TABLES, ["real"]),
        *product(("cifar10n", *TABLES), SYNTHETIC_NOISE_KINDS),
    ]
    parts = [{"data": data, "labels": labels} for data, labels in cases]
    run_and_save("class_calibrator", score_calibrator, parts, __doc__)
