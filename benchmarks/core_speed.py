"""Times the distribution, the trainer and the regularizers, each against a baseline."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from scipy import stats
from timing import measure_median_seconds, save_results

import robust_uncertainty as ru

ELEMENT_COUNT = 1_000_000


class Comparison(NamedTuple):
    """Two implementations of the same work."""

    task: str
    case: str
    baseline: Callable[[], object]
    ours: Callable[[], object]


def build_distribution_comparisons() -> Iterator[Comparison]:
    for dtype, is_elementwise in product((torch.float32, torch.float64), (False, True)):
        levels = torch.rand(ELEMENT_COUNT, dtype=dtype)
        values = torch.randn(ELEMENT_COUNT, dtype=dtype)
        power = (
            0.5 + 3 * torch.rand(ELEMENT_COUNT, dtype=dtype)
            if is_elementwise
            else torch.tensor([1.5], dtype=dtype)
        )
        ours = ru.GeneralizedGaussian(0 * values, 1, power)
        baseline = stats.gennorm(power.numpy())
        case = f"{str(dtype).removeprefix('torch.')}, {'a power each' if is_elementwise else 'one power'}"
        yield Comparison("cdf", case, partial(baseline.cdf, values.numpy()), partial(ours.cdf, values))
        yield Comparison("icdf", case, partial(baseline.ppf, levels.numpy()), partial(ours.icdf, levels))
        yield Comparison(
            "sample", case, partial(baseline.rvs, len(values), np.random.default_rng(0)), ours.sample
        )


def build_trainer_comparison() -> Comparison:
    x = torch.randn(1000, 10)
    y = torch.randn(1000, 1)

    def compute_row_loss(output: tuple[torch.Tensor, ...], target: torch.Tensor) -> torch.Tensor:
        loc, scale, power = output
        return ru.generalized_gaussian_nll_loss(loc, target, scale, power, reduction="none")

    def train_sequentially() -> None:
        for _ in range(5):
            network = ru.GeneralizedGaussianNet(10)
            optimizer = torch.optim.AdamW(network.parameters())
            for rows in torch.randint(1000, (200, 128)):
                optimizer.zero_grad()
                compute_row_loss(network(x[rows]), y[rows]).mean().backward()
                optimizer.step()

    def train_as_stack() -> None:
        members = [ru.Member(ru.GeneralizedGaussianNet(10), range(1000), seed=seed) for seed in range(5)]
        ru.train_stacked(members, (x, y), compute_row_loss, steps=200)

    return Comparison("train", "five networks", train_sequentially, train_as_stack)


def measure_speedup(comparison: Comparison) -> dict[str, object]:
    seconds = measure_median_seconds({"baseline": comparison.baseline, "ours": comparison.ours}, repeats=3)
    return {
        "task": comparison.task,
        "case": comparison.case,
        "times faster": seconds["baseline"] / seconds["ours"],
    }


def measure_regularizers() -> list[dict[str, object]]:
    network = ru.LeNet()
    optimizer = torch.optim.SGD(network.parameters(), 1e-3, momentum=0.9)
    images = torch.randn(32, 1, 28, 28)
    labels = torch.randint(10, (32,))
    logits = torch.randn(32, 10)
    values = torch.rand(32)

    def run_step() -> None:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(network(images), labels).backward()
        optimizer.step()

    rows = []
    for disturb, target, output in [
        (ru.DisturbLabel(0.2), labels, logits),
        (ru.DirectionalDisturbLabel(0.2), labels, logits),
        (ru.DisturbValue(0.2), values, values),
        (ru.DisturbError(0.1), values, values),
    ]:
        # Each call follows a step, which leaves the processor's caches as cold as in real use.
        seconds = measure_median_seconds(
            {"step": run_step, "disturb": partial(disturb, target, output)}, repeats=500
        )
        rows.append(
            {
                "module": type(disturb).__name__,
                "% of a LeNet step": 100 * seconds["disturb"] / seconds["step"],
            }
        )
    return rows


if __name__ == "__main__":
    torch.manual_seed(0)
    comparisons = [*build_distribution_comparisons(), build_trainer_comparison()]
    save_results("core_speed", [measure_speedup(comparison) for comparison in comparisons])
    save_results("regularizer_speed", measure_regularizers())
