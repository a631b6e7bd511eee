"""The baseline network and training loop in which the benchmarks swap only the loss, and their command line."""

import argparse
import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from robust_uncertainty import MLP
from robust_uncertainty.studies.results import RESULTS_DIRECTORY
from robust_uncertainty.studies.runner import ResultRows, run_parts

Loss = Callable[[Tensor, Tensor], Tensor]


def train_network(
    network: nn.Module,
    loss: Loss,
    x: Tensor,
    y: Tensor,
    *,
    step_count: int,
    batch_size: int,
    learning_rate: float,
    has_cosine_decay: bool,
) -> nn.Module:
    """Train `network` with Adam and no weight decay, clipping or early stopping, and return it frozen."""
    optimizer = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    epoch_count = math.ceil(step_count / math.ceil(len(x) / batch_size))
    batches = (rows for _ in range(epoch_count) for rows in torch.randperm(len(x)).split(batch_size))
    for step, rows in zip(range(step_count), batches, strict=False):
        if has_cosine_decay:
            optimizer.param_groups[0]["lr"] = learning_rate * (1 + math.cos(math.pi * step / step_count)) / 2
        optimizer.zero_grad()
        loss(network(x[rows]), y[rows]).backward()
        optimizer.step()
    return network.requires_grad_(False)


def train_regressor(loss: Loss, out_features: int, x: Tensor, y: Tensor, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    network = MLP(x.shape[1], out_features)
    return train_network(
        network, loss, x, y, step_count=3000, batch_size=64, learning_rate=3e-3, has_cosine_decay=True
    )


def run_and_save(
    name: str, function: Callable[..., ResultRows], parts: list[dict[str, object]], description: str | None
) -> None:
    """Run `parts` with the command line's options, and write the published table `name`.

    Finished parts are saved in `--out`, so an interrupted run resumes: empty it after changing a model.
    """
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", default=f"results/{name}")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    scores = run_parts(function, parts, out=options.out, jobs=options.jobs)
    scores.to_csv(RESULTS_DIRECTORY / f"{name}.csv", index=False, float_format="%.4g")
