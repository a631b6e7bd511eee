"""Measures the time and the CRPS of the regressor and every peer, on the first rows of each UCI table.

Run with OMP_NUM_THREADS=1: NGBoost has one thread, so every model gets one. Needs the `bench` extra.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from cases import LEVELS, Case, make_case, score_quantiles
from peers import QuantilePrediction, run_catboost, run_mapie, run_ngboost
from realmlp import predict_realmlp_quantiles
from timing import save_results

from robust_uncertainty import RobustRegressor
from robust_uncertainty.studies.datasets import UCI_TABLES

MAX_ROWS = 2000  # RealMLP takes minutes on the larger tables


def run_regressor(case: Case, budget: float = 1) -> Iterator[QuantilePrediction]:
    model = RobustRegressor(budget=budget, random_state=0, progress=False).fit(case.X, case.y)
    yield QuantilePrediction(f"budget={budget:g}", model.predict_quantiles(case.X_test, LEVELS))


def run_realmlp(case: Case) -> Iterator[QuantilePrediction]:
    yield QuantilePrediction("RealMLP", predict_realmlp_quantiles(case))


def make_uci_case(table: str, labels: str) -> Case:
    case = make_case(table, 0, labels)
    # No row is marked as corrupted, or `run_mapie` would run cleanlab too.
    return replace(case, X=case.X[:MAX_ROWS], y=case.y[:MAX_ROWS], is_corrupted=np.zeros(1, bool))


def make_fingerprint_case(train_size: int = 123, column_count: int = 1107) -> Case:
    """Return synthetic molecules: each column says whether a fragment is present, and 20 affect the label."""
    rng = np.random.default_rng(0)
    activations = rng.normal(size=(train_size + 1000, 40)) @ rng.normal(size=(40, column_count))
    has_fragment = activations > rng.uniform(0, 12, column_count)
    X = pd.DataFrame(has_fragment.astype(float))
    y = has_fragment[:, :20] @ rng.normal(size=20) + 0.5 * rng.normal(size=len(X))
    return Case(
        "fingerprints", 0, X[:train_size], y[:train_size], np.zeros(1, bool), X[train_size:], y[train_size:]
    )


def measure_models(
    case: Case, runners: Sequence[Callable[[Case], Iterator[QuantilePrediction]]], **extra_columns: object
) -> list[dict[str, object]]:
    """Return a row for each prediction, timed from the same runner's previous one."""
    rows = []
    for run_model in runners:
        start = time.perf_counter()
        for prediction in run_model(case):
            seconds = time.perf_counter() - start
            crps = score_quantiles(prediction.quantiles, case.y_test)["crps"]
            rows.append(
                {
                    "table": case.table,
                    **extra_columns,
                    "model": prediction.model,
                    "seconds": seconds,
                    "crps": crps,
                }
            )
            start = time.perf_counter()
    return rows


if __name__ == "__main__":
    runners = [
        run_regressor,
        partial(run_regressor, budget=0.3),
        run_ngboost,
        run_catboost,
        run_mapie,
        run_realmlp,
    ]
    measure_models(make_uci_case("yacht", "clean"), runners)  # warm-up, which loads every library

    wide_rows = []
    for case in (make_fingerprint_case(), make_case("soil_spectra", 0, "clean")):
        wide_rows += measure_models(case, [run_regressor, run_ngboost], size="{} × {}".format(*case.X.shape))
    save_results("wide_speed", wide_rows)

    uci_rows = []
    for table, labels in product(UCI_TABLES, ("clean", "gross")):
        case = make_uci_case(table, labels)
        uci_rows += measure_models(case, runners, labels=labels, rows=len(case.y))
    save_results("fit_speed", uci_rows)
