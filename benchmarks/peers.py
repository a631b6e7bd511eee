"""The regressor's peers, each from its own package. Each runner yields a prediction for each of its models."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import lightgbm
import numpy as np
import torch
from cases import LEVELS, Case, encode_features
from catboost import CatBoostRegressor
from cleanlab.regression.rank import get_label_quality_scores
from mapie.regression import CrossConformalRegressor
from ngboost import NGBRegressor
from ngboost.distns import Laplace, Normal
from scipy import stats
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold, cross_val_predict, train_test_split

from robust_uncertainty import GaussianNet, Member, train_stacked
from robust_uncertainty.training.optimizer import compute_one_cycle_factor

VALIDATION_FRACTION = 0.15  # For early stopping
LIGHTGBM_OBJECTIVES = {"bike_sharing": "Poisson", "doctor_visits": "Poisson", "car_claims": "Tweedie"}


@dataclass
class QuantilePrediction:
    """One model's prediction for a case's test rows."""

    model: str
    quantiles: np.ndarray  # `(n, len(LEVELS))`
    extra_scores: dict[str, float] = field(default_factory=dict)


def split_for_early_stopping(X: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    return train_test_split(X, y, test_size=VALIDATION_FRACTION, random_state=0)


def tune_tree_count(model: lightgbm.LGBMRegressor, X: np.ndarray, y: np.ndarray) -> None:
    """Set `model`'s `n_estimators` by early stopping."""
    X_train, X_validation, y_train, y_validation = split_for_early_stopping(X, y)
    callbacks = [lightgbm.early_stopping(30, verbose=False)]
    model.fit(X_train, y_train, eval_set=[(X_validation, y_validation)], callbacks=callbacks)
    model.set_params(n_estimators=model.best_iteration_)


def run_ngboost(case: Case) -> Iterator[QuantilePrediction]:
    X, X_test = encode_features(case)
    # The labels are standardized, since NGBoost's tolerance is absolute.
    mean = case.y.mean()
    std = case.y.std()
    X_train, X_validation, y_train, y_validation = split_for_early_stopping(X, (case.y - mean) / std)
    for name, family in [("NGBoost normal", Normal), ("NGBoost Laplace", Laplace)]:
        model = NGBRegressor(
            family,
            n_estimators=1000,
            learning_rate=0.04,
            minibatch_frac=min(1.0, 2000 / len(X_train)),
            verbose=False,
            random_state=0,
        )
        model.fit(X_train, y_train, X_validation, y_validation, early_stopping_rounds=30)
        if model.best_val_loss_itr is None:  # its loss was never finite, as when most labels are equal
            continue
        predicted = model.pred_dist(X_test, max_iter=model.best_val_loss_itr + 1)
        yield QuantilePrediction(name, mean + std * predicted.dist.ppf(LEVELS[:, None]).T)


def run_catboost(case: Case) -> Iterator[QuantilePrediction]:
    X, X_test = encode_features(case)
    X_train, X_validation, y_train, y_validation = split_for_early_stopping(X, case.y)
    model = CatBoostRegressor(
        loss_function="RMSEWithUncertainty",
        iterations=2000,
        learning_rate=0.05,
        early_stopping_rounds=50,
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    )
    mean, variance = model.fit(X_train, y_train, eval_set=(X_validation, y_validation)).predict(X_test).T
    yield QuantilePrediction("CatBoost", stats.norm.ppf(LEVELS, mean[:, None], np.sqrt(variance)[:, None]))


def fit_conformal_lightgbm(X: np.ndarray, y: np.ndarray, X_test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the test quantiles, and the out-of-fold predictions."""
    trees = lightgbm.LGBMRegressor(
        objective="l1", n_estimators=1000, learning_rate=0.1, min_child_samples=10, n_jobs=1, verbose=-1
    )
    tune_tree_count(trees, X, y)
    coverages = (2 * LEVELS[LEVELS > 0.5] - 1).round(3).tolist()
    # CV+ sorts a training × test matrix for each level, which only small tables can afford.
    method = "plus" if len(X) * len(X_test) < 400_000 else "base"
    model = CrossConformalRegressor(
        trees, coverages, method=method, cv=KFold(5, shuffle=True, random_state=0)
    )
    _, bounds = model.fit_conformalize(X, y).predict_interval(X_test)
    out_of_fold = model._mapie_regressor.estimator_.predict_calib(X)  # saves five more fits
    return np.sort(bounds.reshape(len(X_test), -1), 1), out_of_fold


def run_mapie(case: Case) -> Iterator[QuantilePrediction]:
    """Yield conformal LightGBM, and then the "expert", which refits it without the rows of large residual."""
    X, X_test = encode_features(case)
    quantiles, out_of_fold = fit_conformal_lightgbm(X, case.y, X_test)
    extra_scores = {}
    # cleanlab's time is quadratic in the row count.
    if case.is_corrupted.any() and case.split == 0 and len(X) < 20_000:
        label_quality = get_label_quality_scores(case.y, out_of_fold)
        extra_scores["precision"] = average_precision_score(case.is_corrupted, -label_quality)
    yield QuantilePrediction("MAPIE", quantiles, extra_scores)

    residual = case.y - out_of_fold
    is_inlier = np.abs(residual - np.median(residual)) <= 5 * stats.median_abs_deviation(
        residual, scale="normal"
    )
    quantiles, _ = fit_conformal_lightgbm(X[is_inlier], case.y[is_inlier], X_test)
    yield QuantilePrediction("expert", quantiles)


def run_deep_ensemble(case: Case) -> Iterator[QuantilePrediction]:
    """Yield Lakshminarayanan et al.'s (2017) model, which has no package: five networks, merged by their moments."""
    X, X_test = encode_features(case)
    feature_std = X.std(0) + (np.ptp(X, 0) == 0)
    x, x_test = (torch.tensor((features - X.mean(0)) / feature_std).float() for features in (X, X_test))
    targets = torch.tensor((case.y - case.y.mean()) / case.y.std()).float()[:, None]

    def compute_row_loss(output: tuple[torch.Tensor, ...], target: torch.Tensor) -> torch.Tensor:
        mean, variance = output
        return (mean - target).square() / variance + variance.log()

    torch.manual_seed(0)
    members = []
    for seed in range(5):
        train, validation = train_test_split(range(len(X)), test_size=VALIDATION_FRACTION, random_state=seed)
        members.append(Member(GaussianNet(X.shape[1]), train, validation, seed=seed, learning_rate=0.01))
    trained = train_stacked(
        members,
        (x, targets),
        compute_row_loss,
        steps=2500,
        schedule=compute_one_cycle_factor,
        max_grad_norm=5.0,
        progress=False,
    )
    outputs = trained.stack(x_test.expand(len(members), -1, -1))
    mean, variance = (output.detach().double().numpy() for output in outputs)
    quantiles = stats.norm.ppf(LEVELS, mean.mean(0), np.sqrt(variance.mean(0) + mean.var(0)))
    yield QuantilePrediction("deep ensemble", case.y.mean() + case.y.std() * quantiles)


def run_lightgbm_mean(case: Case) -> Iterator[QuantilePrediction]:
    """Yield the Poisson or Tweedie mean, times the quantiles of label / mean in that quintile of held-out means."""
    if case.table not in LIGHTGBM_OBJECTIVES:
        return
    objective = LIGHTGBM_OBJECTIVES[case.table]
    X, X_test = encode_features(case)
    is_valid = case.y >= 0  # these objectives reject negative labels
    X = X[is_valid]
    y = case.y[is_valid]
    trees = lightgbm.LGBMRegressor(
        objective=objective.lower(), n_estimators=1000, learning_rate=0.05, n_jobs=1, verbose=-1
    )
    tune_tree_count(trees, X, y)
    out_of_fold = cross_val_predict(trees, X, y, cv=KFold(5, shuffle=True, random_state=0))
    bin_edges = np.quantile(out_of_fold, [0.2, 0.4, 0.6, 0.8])
    bin_indices = bin_edges.searchsorted(out_of_fold)
    ratios = np.stack([np.quantile((y / out_of_fold)[bin_indices == index], LEVELS) for index in range(5)])
    mean = trees.fit(X, y).predict(X_test)
    quantiles = mean[:, None] * ratios[bin_edges.searchsorted(mean)]
    yield QuantilePrediction(
        f"LightGBM {objective}", quantiles.round() if objective == "Poisson" else quantiles
    )


PEERS = {
    "ngboost": run_ngboost,
    "catboost": run_catboost,
    "mapie": run_mapie,
    "deep_ensemble": run_deep_ensemble,
    "lightgbm_mean": run_lightgbm_mean,
}
