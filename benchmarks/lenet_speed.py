"""Times LeNet's training against the textbook PyTorch loop, with the same initial weights, batches and steps."""

from dataclasses import replace
from itertools import product

import numpy as np
import torch
from timing import measure_median_seconds, save_results
from torch import nn

from robust_uncertainty import LeNet
from robust_uncertainty.studies.images import BATCH_SIZE, Images, load_images, train_classifier

EPOCH_COUNT = 5
LEARNING_RATE = 0.01
SEED_COUNT = 3


def build_network(images: Images, seed: int) -> LeNet:
    torch.manual_seed(seed)
    _, height, _, channel_count = images.x_train.shape
    return LeNet(len(images.classes), channel_count, height)


def train_baseline(images: Images, seed: int) -> float:
    """Train with the textbook float32 loop, and return the test error rate."""
    lenet = build_network(images, seed)
    layers = list(lenet.features)
    for index in range(1, len(layers) - 1, 3):  # the textbook order: ReLU, then pooling
        layers.insert(index, layers.pop(index + 1))
    network = nn.Sequential(*layers, lenet.head)
    mean = images.x_train.mean((0, 1, 2))
    std = images.x_train.std((0, 1, 2))
    x_train, x_test = (
        torch.tensor((pixels - mean) / std).float().permute(0, 3, 1, 2).contiguous()
        for pixels in (images.x_train, images.x_test)
    )
    y_train = torch.tensor(images.y_train)
    generator = torch.Generator().manual_seed(seed)
    optimizer = torch.optim.SGD(network.parameters(), LEARNING_RATE, momentum=0.9)
    milestones = [EPOCH_COUNT * percent // 100 for percent in (40, 60, 80)]
    scheduler = torch.optim.lr_scheduler.MultiStepLR(optimizer, milestones)
    for _ in range(EPOCH_COUNT):
        for rows in torch.randperm(len(x_train), generator=generator).split(BATCH_SIZE):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(x_train[rows]), y_train[rows]).backward()
            optimizer.step()
        scheduler.step()
    with torch.no_grad():
        predicted = torch.cat([network(batch).argmax(1) for batch in x_test.split(128)])
    return float((predicted.numpy() != images.y_test).mean())


def train_optimized(images: Images, seed: int) -> float:
    """Train with the package's loop, and return the test error rate."""
    network = build_network(images, seed)
    return train_classifier(network, images, epochs=EPOCH_COUNT, learning_rate=LEARNING_RATE, seed=seed)


def compare_loops(dataset: str, thread_count: int) -> dict[str, object]:
    torch.set_num_threads(thread_count)
    images = load_images(dataset)
    images = replace(
        images,
        x_train=images.x_train[:3000],
        y_train=images.y_train[:3000],
        x_test=images.x_test[:1000],
        y_test=images.y_test[:1000],
    )
    baseline_errors: list[float] = []
    our_errors: list[float] = []
    seconds = measure_median_seconds(
        {
            "baseline": lambda: baseline_errors.append(train_baseline(images, seed=len(baseline_errors))),
            "ours": lambda: our_errors.append(train_optimized(images, seed=len(our_errors))),
        },
        repeats=SEED_COUNT,
    )
    return {
        "data": dataset,
        "threads": thread_count,
        "plain seconds": seconds["baseline"],
        "our seconds": seconds["ours"],
        "times faster": seconds["baseline"] / seconds["ours"],
        "plain error %": 100 * np.mean(baseline_errors),
        "our error %": 100 * np.mean(our_errors),
    }


if __name__ == "__main__":
    cases = product(("mnist", "cifar10_subset"), (1, 2))
    save_results("lenet_speed", [compare_loops(dataset, thread_count) for dataset, thread_count in cases])
