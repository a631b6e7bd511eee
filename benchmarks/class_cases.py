"""The class benchmarks' tables, and the scoring that every classifier shares.

They need these files in the data cache, which the project cannot redistribute:

- `classes/NAME.csv.gz`, for each of `TARGET_COLUMNS`.
- `real_mistakes/NAME.csv.gz`, with a `given_label` and a `true_label` beside the features, for each of
  `REAL_NOISE_TABLES`, and `NAME_test.csv.gz` where the source has a test set.
- `real_mistakes/cifar10n_subset.npz`: the first 10,000 CIFAR-10 training images `x`, their `true_label`, and
  CIFAR-10N's `aggregate`, `random1` and `worst` labels. Their features are cached in `results/`.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.stats import rankdata
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score, f1_score

from robust_uncertainty.studies.datasets import get_cache_directory

# The tables that get synthetic noise
TARGET_COLUMNS = {
    "adult": "income",
    "credit_g": "default",
    "dna_splice": "Class",
    "dry_bean": "Class",
    "letter": "lettr",
    "mammography": "class",
    "vehicle": "Class",
}
NOISE_KINDS = ("clean", "uniform", "one-way", "ambiguous")
REAL_NOISE_TABLES = ("noisy_ag_news", "music_genre", "wilms_histology")
CIFAR_LABEL_SETS = ("aggregate", "random1", "worst")
CASES = [
    *product(TARGET_COLUMNS, NOISE_KINDS),
    *((table, "real") for table in REAL_NOISE_TABLES),
    *((f"cifar10n {label_set}", "real") for label_set in CIFAR_LABEL_SETS),
]
MAX_ROWS = 5000  # In each split of a table with synthetic noise: cleanlab fits each peer six times
TRAINING_FRACTION = 0.75
RARE_CLASS_FREQUENCY = 0.05


def embed_images(pixels: np.ndarray) -> np.ndarray:
    """Return a pretrained ResNet18's features for uint8 `pixels` `(n, height, width, 3)`, shape `(n, 512)`."""
    import timm

    network = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0)
    network.eval().requires_grad_(False)
    mean = torch.tensor(network.pretrained_cfg["mean"]).view(3, 1, 1)
    std = torch.tensor(network.pretrained_cfg["std"]).view(3, 1, 1)
    features = []
    for batch in torch.from_numpy(pixels).permute(0, 3, 1, 2).split(50):
        resized = torch.nn.functional.interpolate(batch / 255, 160, mode="bilinear")
        features.append(network((resized - mean) / std))
    return torch.cat(features).numpy()


@cache
def load_cifar() -> dict[str, np.ndarray]:
    """Return CIFAR-10N's arrays, with pretrained features in place of the images `x`."""
    arrays = dict(np.load(get_cache_directory() / "real_mistakes/cifar10n_subset.npz"))
    features_path = Path("results/cifar10n.npy")
    if not features_path.exists():
        features_path.parent.mkdir(exist_ok=True)
        np.save(features_path, embed_images(arrays["x"]))
    return arrays | {"x": np.load(features_path)}


def corrupt_classes(X: pd.DataFrame, correct: np.ndarray, kind: str, seed: int) -> np.ndarray:
    """Return the recorded classes under one of `NOISE_KINDS`, shape `(n,)`."""
    rng = np.random.default_rng(seed)
    class_count = correct.max() + 1
    row_count = len(correct)
    flip_rate: float | np.ndarray = 0.0 if kind == "clean" else 0.2
    replacement = (correct + rng.integers(1, class_count, row_count)) % class_count
    if kind == "one-way":  # 30% of each even class is recorded as the next
        flip_rate = 0.3 * (correct % 2 == 0)
        replacement = (correct + 1) % class_count
    elif kind == "ambiguous":  # 20% overall, from 0 at the largest margin to 50% at the smallest
        forest = RandomForestClassifier(60, min_samples_leaf=3, oob_score=True, random_state=seed)
        votes = forest.fit(pd.get_dummies(X).to_numpy(float), correct).oob_decision_function_
        votes = votes + rng.random(votes.shape) / 1e6  # breaks ties
        replacement = np.where(np.arange(class_count) == correct[:, None], -1, votes).argmax(1)
        margin = np.diff(np.sort(votes)[:, -2:])[:, 0]
        flip_rate = 0.5 * (rankdata(-margin) / row_count) ** 1.5
    return np.where(rng.random(row_count) < flip_rate, replacement, correct)


@dataclass
class ClassCase:
    """One split of a table. Classes are numbered from 0."""

    X: pd.DataFrame
    y: np.ndarray  # As recorded
    correct: np.ndarray
    X_test: pd.DataFrame
    y_test: np.ndarray


def _read_table(table: str) -> pd.DataFrame:
    """Return the features, `true_label`, and `given_label` if the noise is real."""
    if table.startswith("cifar10n"):
        arrays = load_cifar()
        _, label_set = table.split()
        labels = {"true_label": arrays["true_label"], "given_label": arrays[label_set]}
        return pd.DataFrame(arrays["x"]).add_prefix("x").join(pd.DataFrame(labels))
    if table in TARGET_COLUMNS:
        frame = pd.read_csv(get_cache_directory() / f"classes/{table}.csv.gz")
        return frame.rename(columns={TARGET_COLUMNS[table]: "true_label"})
    paths = sorted((get_cache_directory() / "real_mistakes").glob(f"{table}*.csv.gz"))
    return pd.concat(map(pd.read_csv, paths), ignore_index=True)


def make_class_case(table: str, labels: str, seed: int = 0) -> ClassCase:
    X = _read_table(table).sample(frac=1, random_state=seed, ignore_index=True)
    correct, classes = pd.factorize(X.pop("true_label"), sort=True)
    crowd_labels = X.pop("given_label") if labels == "real" else None
    if crowd_labels is not None and crowd_labels.isna().any():  # the source's own test set has none
        train = np.flatnonzero(crowd_labels.notna())
        test = np.flatnonzero(crowd_labels.isna())
    else:
        splits = np.split(np.arange(len(X)), [round(TRAINING_FRACTION * len(X))])
        max_rows = MAX_ROWS if table in TARGET_COLUMNS else None
        train, test = (rows[:max_rows] for rows in splits)
    if crowd_labels is None:
        recorded = corrupt_classes(X.iloc[train], correct[train], labels, seed)
    else:
        recorded = classes.get_indexer(crowd_labels.iloc[train])
    return ClassCase(X.iloc[train], recorded, correct[train], X.iloc[test], correct[test])


def score_predictions(case: ClassCase, probabilities: np.ndarray) -> dict[str, float]:
    """Return the log loss and the error rate on the test rows."""
    row_count, class_count = probabilities.shape
    # Smoothed, so that a forest's probability of 0 has a finite loss.
    correct_probability = 0.999 * probabilities[np.arange(row_count), case.y_test] + 0.001 / class_count
    return {
        "log_loss": float(-np.log(correct_probability).mean()),
        "error": float(np.mean(probabilities.argmax(1) != case.y_test)),
    }


def score_flags(case: ClassCase, outlier_score: np.ndarray, is_flagged: np.ndarray) -> dict[str, float]:
    """Return the detection scores on the training rows, or the false positive rates if no label is wrong."""
    is_wrong = case.y != case.correct
    if is_wrong.any():
        return {
            "precision": average_precision_score(is_wrong, outlier_score),
            "f1": f1_score(is_wrong, is_flagged),
        }
    class_sizes = np.bincount(case.y)
    flagged_by_class = np.bincount(case.y, is_flagged) / class_sizes
    is_rare = class_sizes < RARE_CLASS_FREQUENCY * len(is_flagged)
    return {
        "flagged": float(is_flagged.mean()),
        "rare_flagged": float(max(flagged_by_class[is_rare], default=np.nan)),
    }
