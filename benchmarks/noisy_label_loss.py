"""Scores one MLP under `NoisyLabelLoss` and its peers: `python benchmarks/noisy_label_loss.py [--jobs N]`.

Needs the `bench` and `vision` extras.
"""

import math
from itertools import product

import numpy as np
import torch
from cleanlab.filter import find_label_issues
from plain_training import Loss, run_and_save, train_network
from sklearn.metrics import f1_score
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from robust_uncertainty import MLP, NoisyLabelLoss, generalized_cross_entropy
from robust_uncertainty.likelihood.config import OUTLIER_THRESHOLD
from robust_uncertainty.studies import load_images
from robust_uncertainty.studies.runner import ResultRows

TRAIN_SIZE = 8000
BATCH_SIZE = 128
EPOCH_COUNT = 30
FOLD_COUNT = 5
FOLD_EPOCH_COUNT = (
    5  # cleanlab's held-out probabilities are best before the networks memorize the wrong labels
)
NOISE_KINDS = ("clean", "symmetric 20%", "symmetric 40%", "pairwise 20%", "pairwise 40%")
PEER_LOSSES = {"cross-entropy": cross_entropy, "generalized cross-entropy": generalized_cross_entropy}


def flip_labels(y: np.ndarray, noise: str, seed: int) -> np.ndarray:
    """Return `y` under `noise`, such as "pairwise 20%". A flip is to the next class, or if symmetric to any other."""
    kind, _, percent = noise.partition(" ")
    rng = np.random.default_rng(seed)
    class_count = y.max() + 1
    is_flipped = rng.random(len(y)) < float(percent.rstrip("%") or 0) / 100
    offset = rng.integers(1, class_count, len(y)) if kind == "symmetric" else 1
    return (y + is_flipped * offset) % class_count


def train_mlp(loss: Loss, x: Tensor, y: Tensor, seed: int, epoch_count: int = EPOCH_COUNT) -> nn.Module:
    torch.manual_seed(seed)
    network = MLP(784, 10, (256, 256))
    step_count = epoch_count * math.ceil(len(x) / BATCH_SIZE)
    return train_network(
        network,
        loss,
        x,
        y,
        step_count=step_count,
        batch_size=BATCH_SIZE,
        learning_rate=1e-3,
        has_cosine_decay=False,
    )


def flag_with_cleanlab(x: Tensor, y: Tensor, seed: int) -> Tensor:
    """Return the mask of labels that cleanlab flags from out-of-fold probabilities, shape `(n,)`."""
    probabilities = torch.empty(len(x), 10)
    for fold in range(FOLD_COUNT):
        is_held_out = torch.arange(len(x)) % FOLD_COUNT == fold
        network = train_mlp(cross_entropy, x[~is_held_out], y[~is_held_out], seed, FOLD_EPOCH_COUNT)
        probabilities[is_held_out] = network(x[is_held_out]).softmax(1)
    return torch.from_numpy(find_label_issues(y.numpy(), probabilities.numpy(), n_jobs=1))


def score_losses(dataset: str, noise: str, seed: int) -> ResultRows:
    images = load_images(dataset)
    x = torch.tensor(images.x_train[:TRAIN_SIZE]).flatten(1) / 255
    x_test = torch.tensor(images.x_test).flatten(1) / 255
    correct = images.y_train[:TRAIN_SIZE]
    y = torch.from_numpy(flip_labels(correct, noise, seed))

    def score_network(method: str, network: nn.Module, is_flagged: Tensor) -> dict[str, object]:
        return {
            "images": dataset,
            "noise": noise,
            "seed": seed,
            "method": method,
            "accuracy": np.mean(network(x_test).argmax(1).numpy() == images.y_test),
            "flagged": is_flagged.double().mean().item(),
            "f1": f1_score(y.numpy() != correct, is_flagged, zero_division=0),
        }

    criterion = NoisyLabelLoss(10)
    network = train_mlp(criterion, x, y, seed)
    is_flagged = criterion.outlier_probability(network(x), y) > OUTLIER_THRESHOLD
    rows = [score_network("NoisyLabelLoss", network, is_flagged)]
    for method, loss in PEER_LOSSES.items():
        network = train_mlp(loss, x, y, seed)
        rows.append(score_network(method, network, network(x).argmax(1) != y))
    is_flagged = flag_with_cleanlab(x, y, seed)
    network = train_mlp(cross_entropy, x[~is_flagged], y[~is_flagged], seed)
    rows.append(score_network("cleanlab, retrained", network, is_flagged))
    return rows


if __name__ == "__main__":
    cases = product(["mnist", "fashion_mnist"], NOISE_KINDS, range(3))
    parts = [{"dataset": dataset, "noise": noise, "seed": seed} for dataset, noise, seed in cases]
    run_and_save("noisy_label_loss", score_losses, parts, __doc__)
