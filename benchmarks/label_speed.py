"""Times the two losses and the two calibrators against baselines: `python benchmarks/label_speed.py`.

Needs the `bench` extra.
"""

import multiprocessing
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from cleanlab.filter import find_label_issues
from plain_training import Loss
from scipy.special import softmax
from timing import measure_median_seconds, save_results
from torch import nn
from torch.nn.functional import cross_entropy, mse_loss

from robust_uncertainty import MLP, ClassCalibrator, IntervalCalibrator, LeNet, NoisyLabelLoss, RobustLoss
from robust_uncertainty.studies import spoil_labels

STEP_COUNT = 50


def build_training_loop(
    network: nn.Module, loss: Loss, x: torch.Tensor, y: torch.Tensor
) -> Callable[[], None]:
    """Return a function that takes `STEP_COUNT` steps of Adam on one batch."""
    optimizer = torch.optim.Adam(network.parameters())

    def run_steps() -> None:
        for _ in range(STEP_COUNT):
            optimizer.zero_grad()
            loss(network(x), y).backward()
            optimizer.step()

    return run_steps


def build_depth_network(out_channels: int) -> nn.Module:
    layers = [nn.Conv2d(1, 16, 3, padding=1), nn.SiLU(), nn.Conv2d(16, 16, 3, padding=1), nn.SiLU()]
    return nn.Sequential(*layers, nn.Conv2d(16, out_channels, 1))


def compare_times(
    task: str, baseline_name: str, ours: Callable, baseline: Callable, step_count: int = 1, repeats: int = 5
) -> dict[str, object]:
    """Return a row with the milliseconds of each side, divided by `step_count`."""
    seconds = measure_median_seconds({"ours": ours, "baseline": baseline}, repeats)
    return {
        "work": task,
        "beside": baseline_name,
        "our ms": 1e3 * seconds["ours"] / step_count,
        "its ms": 1e3 * seconds["baseline"] / step_count,
    }


def measure_robust_loss(
    task: str,
    build_network: Callable[[int], nn.Module],
    x: torch.Tensor,
    y: torch.Tensor,
    is_compiled: bool = False,
) -> dict[str, object]:
    criterion = torch.compile(RobustLoss(y)) if is_compiled else RobustLoss(y)
    ours = build_training_loop(build_network(2), criterion, x, y)
    baseline = build_training_loop(build_network(1), mse_loss, x, y)
    if is_compiled:
        ours()  # compiles before the timing
    return compare_times(f"RobustLoss: {task}", "squared error", ours, baseline, STEP_COUNT)


def measure_losses() -> list[dict[str, object]]:
    images = torch.randn(8, 1, 24, 24)
    depths = torch.randn(8, 1, 24, 24)
    return [
        measure_robust_loss(
            "a step of an MLP, 64 rows", partial(MLP, 10), torch.randn(64, 10), torch.randn(64, 1)
        ),
        measure_robust_loss("a step of the depth network, 8 maps", build_depth_network, images, depths),
        measure_robust_loss(
            "the same, with the loss compiled", build_depth_network, images, depths, is_compiled=True
        ),
        measure_noisy_label_loss(),
    ]


def measure_noisy_label_loss() -> dict[str, object]:
    images = torch.randn(32, 1, 28, 28)
    labels = torch.randint(10, (32,))
    ours = build_training_loop(LeNet(), NoisyLabelLoss(10), images, labels)
    baseline = build_training_loop(LeNet(), cross_entropy, images, labels)
    return compare_times(
        "NoisyLabelLoss: a step of LeNet, 32 images", "cross-entropy", ours, baseline, STEP_COUNT
    )


def measure_calibrators() -> list[dict[str, object]]:
    rng = np.random.default_rng(0)
    rows = []
    for row_count in (1000, 10**6):
        predicted = rng.normal(size=row_count)
        y, _ = spoil_labels(predicted + 0.3 * rng.normal(size=row_count))
        ours = partial(IntervalCalibrator().fit, predicted, y)
        baseline = partial(np.quantile, abs(y - predicted), 0.9)
        task = f"IntervalCalibrator.fit: {row_count:,} rows"
        rows.append(compare_times(task, "split conformal", ours, baseline, repeats=3))
    for row_count, class_count in [(10_000, 10), (10**6, 100)]:
        correct = rng.integers(class_count, size=row_count)
        logits = 3 * rng.standard_normal((row_count, class_count), np.float32)
        logits[np.arange(row_count), correct] += 9
        y = np.where(rng.random(row_count) < 0.2, rng.integers(class_count, size=row_count), correct)
        probabilities = softmax(logits, 1)
        ours = partial(ClassCalibrator().fit, probabilities, y)
        baseline = partial(find_label_issues, y, probabilities)
        task = f"ClassCalibrator.fit: {row_count:,} rows of {class_count}"
        rows.append(compare_times(task, "cleanlab", ours, baseline, repeats=3))
    return rows


if __name__ == "__main__":
    multiprocessing.set_start_method("fork")  # or cleanlab's time is mostly that of starting its workers
    save_results("label_speed", measure_losses() + measure_calibrators())
