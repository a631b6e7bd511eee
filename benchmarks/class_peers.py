"""The classifier's peers, each alone and inside cleanlab."""

from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from class_cases import ClassCase, make_class_case, score_flags, score_predictions
from cleanlab.classification import CleanLearning
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from robust_uncertainty.studies.runner import ResultRows

# Each peer's limit on TF-IDF words. With 3,000, CatBoost would take hours inside cleanlab.
VOCABULARY_SIZES = {"logistic regression": None, "LightGBM": 3000, "random forest": 3000, "CatBoost": 500}
PEERS = tuple(VOCABULARY_SIZES)
COLUMNS_PER_TREE = 40  # For boosted trees on a wide table, and at least a tenth of the columns


def encode_features(case: ClassCase, vocabulary_size: int | None) -> tuple[Any, Any]:
    """Return the training and test features: TF-IDF for text, or else scaled numbers and one-hot categories."""
    if "text" in case.X:
        vectorizer = TfidfVectorizer(min_df=2, sublinear_tf=True, max_features=vocabulary_size)
        return vectorizer.fit_transform(case.X.text), vectorizer.transform(case.X_test.text)
    train = pd.get_dummies(case.X, dtype=float)
    test = pd.get_dummies(case.X_test, dtype=float).reindex(columns=train.columns, fill_value=0)
    scaler = StandardScaler().fit(train)
    return scaler.transform(train), scaler.transform(test)


def tune_peer(peer: str, X: Any, y: np.ndarray) -> Any:
    """Return an unfitted model, with its tree count, leaf size or penalty chosen on 15% of the rows."""
    X_train, X_validation, y_train, y_validation = train_test_split(
        X, y, test_size=0.15, random_state=0, stratify=y
    )
    column_fraction = min(1, max(0.1, COLUMNS_PER_TREE / X.shape[1]))
    is_wide = column_fraction < 1
    if peer == "CatBoost":
        options = {
            "learning_rate": 0.12,
            "rsm": column_fraction,
            "border_count": 32 if is_wide else 254,
            "thread_count": 1,
            "verbose": False,
            "allow_writing_files": False,
        }
        model = CatBoostClassifier(iterations=1000, early_stopping_rounds=30, **options)
        model.fit(X_train, y_train, eval_set=(X_validation, y_validation))
        return CatBoostClassifier(iterations=model.tree_count_, **options)
    if peer == "LightGBM":
        model = lightgbm.LGBMClassifier(
            n_estimators=1000,
            colsample_bytree=column_fraction,
            max_bin=31 if is_wide else 255,
            n_jobs=1,
            verbose=-1,
        )
        callbacks = [lightgbm.early_stopping(20, verbose=False)]
        model.fit(X_train, y_train, eval_set=[(X_validation, y_validation)], callbacks=callbacks)
        return clone(model).set_params(n_estimators=model.best_iteration_)

    def compute_validation_loss(model: Any) -> float:
        return log_loss(y_validation, clone(model).fit(X_train, y_train).predict_proba(X_validation))

    candidates = {
        "random forest": [RandomForestClassifier(min_samples_leaf=size, random_state=0) for size in (1, 5)],
        "logistic regression": [LogisticRegression(C=C, max_iter=200) for C in np.logspace(-3, 2, 11)],
    }
    return min(candidates[peer], key=compute_validation_loss)


def score_peer(peer: str, table: str, labels: str) -> ResultRows:
    case = make_class_case(table, labels)
    X, X_test = encode_features(case, VOCABULARY_SIZES[peer])
    if peer == "CatBoost" and issparse(X):  # CatBoost is slow on sparse input
        X = X.toarray()
        X_test = X_test.toarray()
    model = tune_peer(peer, X, case.y)
    scores = score_predictions(case, clone(model).fit(X, case.y).predict_proba(X_test))
    cleanlab_model = CleanLearning(model, seed=0, find_label_issues_kwargs={"n_jobs": 1}).fit(X, case.y)
    issues = cleanlab_model.get_label_issues()
    cleanlab_scores = score_predictions(case, cleanlab_model.predict_proba(X_test))
    cleanlab_scores |= score_flags(case, -issues.label_quality.to_numpy(), issues.is_label_issue.to_numpy())
    return [
        {"table": table, "labels": labels, "model": peer, **scores},
        {"table": table, "labels": labels, "model": f"{peer} in cleanlab", **cleanlab_scores},
    ]
