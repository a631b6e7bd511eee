"""Times the classifier against cleanlab around default CatBoost, and on a large embedding.

Needs the `bench` extra, and the tables that `class_cases.py` lists. Both sides use every core.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from class_cases import make_class_case
from timing import get_peak_gigabytes, measure_median_seconds, save_results

from robust_uncertainty import RobustClassifier

TABLES = ("credit_g", "vehicle", "dna_splice", "adult", "dry_bean")
# The embedding's size
TRAIN_SIZE = 50_000
TEST_SIZE = 5000
COLUMN_COUNT = 512
CLASS_COUNT = 10


def compare_with_cleanlab(table: str) -> dict[str, object]:
    # Imported here, so that they do not count towards the memory of `measure_embedding`'s process.
    from catboost import CatBoostClassifier
    from class_peers import encode_features
    from cleanlab.classification import CleanLearning

    case = make_class_case(table, "uniform")
    X, _ = encode_features(case, vocabulary_size=None)
    peer = CatBoostClassifier(verbose=False, allow_writing_files=False)
    seconds = measure_median_seconds(
        {
            "RobustClassifier": lambda: RobustClassifier(random_state=0, progress=False).fit(case.X, case.y),
            "cleanlab": lambda: CleanLearning(peer.copy(), seed=0).fit(X, case.y),
        },
        repeats=1,
    )
    return {"table": table, "rows": len(X), "classes": case.y.max() + 1} | seconds


def measure_embedding() -> dict[str, object]:
    rng = np.random.default_rng(0)
    correct = rng.integers(CLASS_COUNT, size=TRAIN_SIZE + TEST_SIZE)
    X = rng.standard_normal((len(correct), COLUMN_COUNT), np.float32)
    X += 0.15 * rng.standard_normal((CLASS_COUNT, COLUMN_COUNT), np.float32)[correct]
    is_redrawn = rng.random(TRAIN_SIZE) < 0.2
    recorded = np.where(is_redrawn, rng.integers(CLASS_COUNT, size=TRAIN_SIZE), correct[:TRAIN_SIZE])

    fit_start = time.perf_counter()
    model = RobustClassifier(random_state=0, progress=False).fit(X[:TRAIN_SIZE], recorded)
    fit_end = time.perf_counter()
    accuracy = model.score(X[TRAIN_SIZE:], correct[TRAIN_SIZE:])
    return {
        "table": f"{TRAIN_SIZE:,} rows of {COLUMN_COUNT} columns",
        "fit seconds": fit_end - fit_start,
        "µs a predicted row": 1e6 * (time.perf_counter() - fit_end) / TEST_SIZE,
        "peak GB": get_peak_gigabytes(),
        "accuracy": accuracy,
    }


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        save_results("class_embedding", [pool.submit(measure_embedding).result()])
    save_results("class_speed", [compare_with_cleanlab(table) for table in TABLES])
