"""Ranks real wrong numbers with the regressor and with cleanlab: `python benchmarks/real_mistakes.py [--jobs N]`.

The tables are read from `real_mistakes/` in the data cache. Needs the `bench` extra.
"""

import numpy as np
import pandas as pd
from cleanlab.regression.rank import get_label_quality_scores
from lightgbm import LGBMRegressor
from plain_training import run_and_save
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict

from robust_uncertainty import RobustRegressor
from robust_uncertainty.studies.datasets import get_cache_directory
from robust_uncertainty.studies.runner import ResultRows

TABLES = ("air_co", "flights_arrival", "movie_reviews", "politeness_stack")
MAX_CATEGORY_LENGTH = 40  # A column whose mean length in characters is greater holds free text
TEXT_COMPONENT_COUNT = 50


def encode_features(X: pd.DataFrame) -> np.ndarray:
    """Return features for LightGBM: one-hot categories, and a truncated SVD of each free text's TF-IDF."""
    X = X.copy()
    for name in X.select_dtypes(exclude="number"):
        if X[name].str.len().mean() > MAX_CATEGORY_LENGTH:
            tfidf = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(X.pop(name).fillna(""))
            components = TruncatedSVD(TEXT_COMPONENT_COUNT, random_state=0).fit_transform(tfidf)
            X = X.join(pd.DataFrame(components).add_prefix(f"{name}_"))
    return pd.get_dummies(X, dtype=float).to_numpy()


def score_rankings(name: str) -> ResultRows:
    table = pd.read_csv(get_cache_directory() / "real_mistakes" / f"{name}.csv.gz")
    X = table.drop(columns=[column for column in table if column.startswith(("meta_", "true_", "given_"))])
    y = table.given_label.to_numpy(float)
    is_wrong = table.true_error
    groups = table.get("meta_flight")
    regressor = RobustRegressor(random_state=0, progress=False).fit(X, y, groups=groups)
    out_of_fold = cross_val_predict(
        LGBMRegressor(n_jobs=1, verbose=-1),
        encode_features(X),
        y,
        groups=groups,
        cv=KFold(5, shuffle=True, random_state=0) if groups is None else GroupKFold(5),
    )
    outlier_scores = {
        "RobustRegressor": regressor.outlier_probability_,
        "cleanlab": -get_label_quality_scores(y, out_of_fold),
    }
    return [
        {
            "table": name,
            "model": model,
            "wrong": float(np.mean(is_wrong)),
            "precision": average_precision_score(is_wrong, outlier_score),
            "auc": roc_auc_score(is_wrong, outlier_score),
        }
        for model, outlier_score in outlier_scores.items()
    ]


if __name__ == "__main__":
    run_and_save("real_mistakes", score_rankings, [{"name": name} for name in TABLES], __doc__)
