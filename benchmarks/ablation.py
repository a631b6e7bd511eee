"""Measures each component's contribution to the regressor: `python benchmarks/ablation.py [--jobs N]`.

Each variant changes one argument or constant, on four of the development tables.
"""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

import numpy as np
from cases import LEVELS, make_case, score_quantiles
from plain_training import run_and_save
from sklearn.metrics import average_precision_score

from robust_uncertainty import DisturbValue, RobustRegressor
from robust_uncertainty.likelihood.config import OUTLIER_THRESHOLD
from robust_uncertainty.studies.runner import ResultRows

TABLES = ("wine", "pension_participation", "power", "naval")
MAX_ROWS = 1500


@dataclass(frozen=True)
class Variant:
    """One change to the default regressor."""

    arguments: dict[str, Any] = field(default_factory=dict)  # Of `RobustRegressor`
    # Keyed by the dotted path, within the package, of a module's attribute or of a config's field
    overrides: dict[str, Any] = field(default_factory=dict)


VARIANTS = {
    "default": Variant(),
    "no mistakes": Variant(arguments={"outliers": False}),
    "Gaussian likelihood": Variant(arguments={"likelihood": "gaussian"}),
    "any real number": Variant(arguments={"target": "number"}),
    "no forest": Variant(arguments={"trees": 0}),
    "no scout": Variant(
        overrides={
            "ensemble.cross_fit.CROSS_FIT.pilot_step_fraction": 1e-9,
            "ensemble.cross_fit.CROSS_FIT.min_step_fraction": 1,
        }
    ),
    "no absolute error in the loss": Variant(overrides={"estimators.objectives.OBJECTIVE.l1_weight": 0}),
    "no guard on ties": Variant(overrides={"estimators.objectives.TIE_WIDTH": 0}),
    "no clearing of predictable suspects": Variant(
        overrides={"estimators.regression_fit.find_predictable_suspects": lambda _, side, *__: side != side}
    ),
    "no doubt of a kind of mistake": Variant(
        overrides={
            f"calibration.regression_noise.TARGET_NOISE.{kind}_confidence": 1e-9
            for kind in ("wild", "misplaced", "rescaled")
        }
    ),
    "no presumed right rows": Variant(
        overrides={"calibration.regression_noise.TARGET_NOISE.prior_row_count": 0}
    ),
    "with DisturbValue(0.2)": Variant(arguments={"disturb": DisturbValue(0.2)}),
}


@contextmanager
def apply_overrides(overrides: dict[str, Any]) -> Iterator[None]:
    """Replace the attributes that `overrides` names, within this block."""
    with ExitStack() as stack:
        for path, value in overrides.items():
            owner_path, _, name = f"robust_uncertainty.{path}".rpartition(".")
            attributes = vars(resolve_name(owner_path))  # a frozen config refuses `setattr`
            if name not in attributes:
                raise AttributeError(f"cannot override {path!r}: {owner_path} has no attribute {name!r}")
            stack.enter_context(patch.dict(attributes, {name: value}))
        yield


def score_variant(variant: str, table: str, labels: str) -> ResultRows:
    case = make_case(table, 0, labels)
    case = replace(case, X=case.X[:MAX_ROWS], y=case.y[:MAX_ROWS], is_corrupted=case.is_corrupted[:MAX_ROWS])
    model = RobustRegressor(random_state=0, progress=False, **VARIANTS[variant].arguments)
    with apply_overrides(VARIANTS[variant].overrides):
        outlier_probability = model.fit(case.X, case.y).outlier_probability_
    scores = score_quantiles(model.predict_quantiles(case.X_test, LEVELS), case.y_test)
    scores["flagged"] = float(np.mean(outlier_probability[~case.is_corrupted] > OUTLIER_THRESHOLD))
    scores["precision"] = (
        average_precision_score(case.is_corrupted, outlier_probability)
        if case.is_corrupted.any()
        else math.nan
    )
    return [{"table": table, "labels": labels, "model": variant, **scores}]


if __name__ == "__main__":
    parts = [
        {"variant": variant, "table": table, "labels": labels}
        for variant, table, labels in product(VARIANTS, TABLES, ("clean", "gross", "swapped"))
    ]
    run_and_save("accuracy_ablation", score_variant, parts, __doc__)
