"""The accuracy benchmark's cases, and the scoring that every model shares."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from robust_uncertainty.evaluation import interval_coverage, interval_score
from robust_uncertainty.studies import load_regression_set, load_uci, spoil_labels, standard_splits
from robust_uncertainty.studies.datasets import UCI_TABLES, get_cache_directory


class Corruption(NamedTuple):
    """The arguments of `spoil_labels`."""

    rate: float
    kind: str


CORRUPTIONS = {
    "clean": Corruption(0.0, "gross"),
    "gross": Corruption(0.1, "gross"),
    "gross30": Corruption(0.3, "gross"),
    "one-sided": Corruption(0.1, "one-sided"),
    "swapped": Corruption(0.1, "swapped"),
    "sentinel": Corruption(0.05, "sentinel"),
    "slipped": Corruption(0.1, "slipped"),
    "unit": Corruption(0.1, "unit"),
}
# Tables with skew, ties, categories and missing values, and each one's number of splits with clean labels
EVERYDAY_TABLES = {
    "bike_sharing": 5,
    "house_prices": 3,
    "communities_crime": 3,
    "air_quality": 1,
    "superconductivity_subset": 1,
    "appliances_energy": 1,
    "car_claims": 1,
    "doctor_visits": 2,
    "hotel_rates": 1,
    "lecture_ratings": 1,
    "pension_participation": 3,
    "soil_spectra": 3,
}
# The target column of each table from an R package. The accuracy page says how to save these in the cache.
R_TABLE_TARGETS = {
    "car_claims": "claimcst0",
    "doctor_visits": "visits",
    "hotel_rates": "avg_price_per_room",
    "lecture_ratings": "rating",
    "pension_participation": "prate",
    "soil_spectra": "Ciso",
}

# Every model predicts the quantiles at `LEVELS`. The CRPS is twice the mean pinball loss over `CRPS_LEVELS`.
CRPS_LEVELS = np.arange(0.5, 100) / 100
LEVELS = np.unique(np.r_[CRPS_LEVELS, 0.05, 0.1, 0.25, 0.75, 0.9, 0.95].round(3))
MAX_ONE_HOT_LEVELS = 30


@cache
def load_table(table: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the features and the correct labels."""
    if table in R_TABLE_TARGETS:
        X = pd.read_csv(get_cache_directory() / "targets" / f"{table}.csv.gz")
        y = X.pop(R_TABLE_TARGETS[table])
        return X, y.to_numpy(float)
    X, y = load_uci(table) if table in UCI_TABLES else load_regression_set(table)
    return pd.DataFrame(X), np.asarray(y)


class CaseKey(NamedTuple):
    """The arguments of `make_case`."""

    table: str
    split: int
    labels: str  # A key of `CORRUPTIONS`


@dataclass
class Case:
    """One split of a table, with corrupted training labels and correct test labels."""

    table: str
    split: int
    X: pd.DataFrame
    y: np.ndarray
    is_corrupted: np.ndarray
    X_test: pd.DataFrame
    y_test: np.ndarray


def make_case(table: str, split: int, labels: str) -> Case:
    X, y = load_table(table)
    train, test = standard_splits(len(y), split + 1)[split]
    recorded, is_corrupted = spoil_labels(y[train], *CORRUPTIONS[labels], seed=split)
    return Case(table, split, X.iloc[train], recorded, is_corrupted, X.iloc[test], y[test])


def encode_features(case: Case) -> tuple[np.ndarray, np.ndarray]:
    """Return the peers' training and test features: one-hot or target-encoded text, and median imputation."""
    X = case.X.copy()
    X_test = case.X_test.copy()
    encoded_columns = [
        name for name in X.select_dtypes(exclude="number") if X[name].nunique() > MAX_ONE_HOT_LEVELS
    ]
    if encoded_columns:
        encoder = TargetEncoder(target_type="continuous", cv=KFold(5, shuffle=True, random_state=0))
        X[encoded_columns] = encoder.fit_transform(X[encoded_columns], case.y)
        X_test[encoded_columns] = encoder.transform(X_test[encoded_columns])
    train = pd.get_dummies(X, dtype=float)
    test = pd.get_dummies(X_test, dtype=float).reindex(columns=train.columns, fill_value=0)
    medians = train.median()
    return train.fillna(medians).to_numpy(float), test.fillna(medians).to_numpy(float)


def standardize_features(table: str, train: np.ndarray) -> np.ndarray:
    """Return every row's features for a network: one-hot text, imputed and standardized by the `train` rows."""
    X, _ = load_table(table)
    X = pd.get_dummies(X, dtype=float)
    X = X.fillna(X.iloc[train].median())
    std = X.iloc[train].std().where(X.nunique() > 2, 1).replace(0, 1)
    return ((X - X.iloc[train].mean()) / std).to_numpy(np.float32)


def list_compared_cases() -> list[CaseKey]:
    """Return the cases on which the peers are run too."""
    uci_cases = [
        CaseKey(table, split, labels)
        for split in range(5)
        for table in UCI_TABLES
        for labels in CORRUPTIONS
        if split == 0 or (table != "protein" and labels not in ("slipped", "unit"))
    ]
    everyday_cases = [
        CaseKey(table, split, labels)
        for labels in CORRUPTIONS
        for table, split_count in EVERYDAY_TABLES.items()
        for split in range(split_count if labels == "clean" else 1)
    ]
    return everyday_cases + uci_cases


def select_interval(quantiles: np.ndarray, coverage: float) -> np.ndarray:
    """Return the central interval from `quantiles`, shape `(n, 2)`."""
    return quantiles[:, np.isclose(np.abs(2 * LEVELS - 1), coverage)]


def score_quantiles(quantiles: np.ndarray, y: np.ndarray) -> dict[str, float]:
    """Return the CRPS and the 90% interval's scores for `quantiles`, which has shape `(n, len(LEVELS))`."""
    residual = y[:, None] - quantiles[:, np.isin(LEVELS, CRPS_LEVELS.round(3))]
    pinball_loss = np.maximum(CRPS_LEVELS * residual, (CRPS_LEVELS - 1) * residual)
    interval = select_interval(quantiles, 0.9)
    return {
        "crps": 2 * float(pinball_loss.mean()),
        "interval_score": interval_score(interval, y),
        "cover90": interval_coverage(interval, y),
    }
