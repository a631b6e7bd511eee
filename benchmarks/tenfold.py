"""Times both estimators on a synthetic table, and on ten times its rows, columns, classes or levels."""

import time
from typing import NamedTuple

import numpy as np
import pandas as pd
from timing import save_results

from robust_uncertainty import RobustClassifier, RobustRegressor


class TableSize(NamedTuple):
    """The counts of a table's parts. The field names appear in the published table."""

    rows: int = 2000
    columns: int = 20  # Numeric ones
    classes: int = 10
    levels: int = 100  # Of the one categorical column


def measure_estimators(size: TableSize) -> dict[str, object]:
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(size.rows, size.columns))).add_prefix("x")
    level = rng.integers(size.levels, size=size.rows)
    y = X.x0 * X.x1 + X.x2 + rng.normal(size=size.levels)[level] + 0.3 * rng.normal(size=size.rows)
    X = pd.concat([X, pd.Series(level.astype(str), name="kind").radd("k")], axis=1)
    seconds: dict[str, object] = {}
    for name, estimator, labels in [
        ("regressor", RobustRegressor, y),
        ("classifier", RobustClassifier, pd.qcut(y, size.classes, labels=False)),
    ]:
        fit_start = time.perf_counter()
        model = estimator(random_state=0, progress=False).fit(X, labels)
        fit_end = time.perf_counter()
        model.predict_table(X, labels)
        seconds[f"{name}: fit"] = fit_end - fit_start
        seconds[f"{name}: predict_table"] = time.perf_counter() - fit_end
    return seconds


if __name__ == "__main__":
    measure_estimators(
        TableSize(rows=200, columns=3, classes=2, levels=2)
    )  # warm-up, which loads every library
    sizes = {"usual": TableSize()}
    for name, count in TableSize()._asdict().items():
        sizes[f"{10 * count:,} {name}"] = TableSize(**{name: 10 * count})
    save_results("tenfold", [{"table": name} | measure_estimators(size) for name, size in sizes.items()])
