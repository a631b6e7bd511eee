"""Times every public function and command, once warm, on a small input and a large one."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from matplotlib.figure import Figure
from timing import save_results

import robust_uncertainty as ru
from robust_uncertainty import evaluation, studies

Calls = dict[str, Callable[[], object]]


def bind_methods(instance: object, **arguments_by_method: tuple[object, ...]) -> Calls:
    return {
        f"{type(instance).__name__}.{name}": partial(getattr(instance, name), *arguments)
        for name, arguments in arguments_by_method.items()
    }


def bind_command(*arguments: object) -> Callable[[], object]:
    """Return a function that runs `robust-uncertainty` with `arguments`."""
    program = Path(sys.executable).with_name("robust-uncertainty")
    return partial(subprocess.run, [program, *map(str, arguments)], check=True, capture_output=True)


def build_tensor_calls(size: int) -> Calls:
    loc = torch.randn(size, requires_grad=True)
    y = torch.randn(size)
    level = torch.rand(size)
    scale, power = 0.5 + torch.rand(2, size)
    logits = torch.randn(size, 10)
    classes = torch.randint(10, (size,))
    inlier = ru.GeneralizedGaussian(loc.detach(), scale, power)
    mixture = ru.OutlierMixture(inlier, torch.distributions.Cauchy(0.0, 3.0), 0.1)
    networks = ru.GeneralizedGaussianHead, ru.MLP, ru.GaussianNet, ru.GeneralizedGaussianNet
    return {
        "loss and gradient": lambda: ru.generalized_gaussian_nll_loss(loc, y, scale, power).backward(),
        **bind_methods(inlier, log_prob=(y,), cdf=(y,), icdf=(level,), sample=()),
        **bind_methods(mixture, log_prob=(y,), cdf=(y,), icdf=(level,), sample=(), outlier_probability=(y,)),
        "DisturbLabel": partial(ru.DisturbLabel(0.2), classes, logits),
        "DirectionalDisturbLabel": partial(ru.DirectionalDisturbLabel(0.2), classes, logits),
        "DisturbValue": partial(ru.DisturbValue(0.2), y),
        "DisturbError": partial(ru.DisturbError(0.1), y, loc),
        "generalized_cross_entropy": partial(ru.generalized_cross_entropy, logits, classes),
        "generalized_log_loss": partial(ru.generalized_log_loss, logits, classes),
        **{network.__name__: partial(network(10), logits) for network in networks},
        "spoil_labels": partial(studies.spoil_labels, y.numpy()),
    }


def build_label_calls(size: int) -> Calls:
    predicted = torch.randn(size)
    logits = 3 * torch.randn(size, 10)
    recorded, _ = studies.spoil_labels((predicted + 0.3 * torch.randn(size)).numpy())
    y = torch.from_numpy(recorded).float()
    probabilities = logits.softmax(1)
    output = torch.stack([predicted, 0 * predicted], 1).requires_grad_()
    classes = ru.DisturbLabel(0.2)(probabilities.multinomial(1)[:, 0], logits)
    robust_loss = ru.RobustLoss(y)
    noisy_label_loss = ru.NoisyLabelLoss(10)
    interval_calibrator = ru.IntervalCalibrator().fit(predicted, y)
    class_calibrator = ru.ClassCalibrator().fit(probabilities, classes)
    return {
        "RobustLoss and gradient": lambda: robust_loss(output, y).backward(),
        "NoisyLabelLoss and gradient": lambda: noisy_label_loss(logits.requires_grad_(), classes).backward(),
        **bind_methods(robust_loss, calibrate=(output, y), outlier_probability=(output, y)),
        **bind_methods(noisy_label_loss, outlier_probability=(logits, classes)),
        **bind_methods(
            interval_calibrator,
            fit=(predicted, y),
            predict_interval=(predicted,),
            outlier_probability=(predicted, y),
        ),
        **bind_methods(
            class_calibrator,
            fit=(probabilities, classes),
            predict_proba=(probabilities,),
            predict_set=(probabilities,),
            outlier_probability=(probabilities, classes),
        ),
    }


def build_image_calls(image_count: int) -> Calls:
    images = torch.randn(image_count, 1, 28, 28)
    return {"LeNet": partial(ru.LeNet(), images), "ResNet18": partial(ru.ResNet18(in_channels=1), images)}


def build_table_calls(row_count: int, directory: Path) -> Calls:
    """Return the calls in the order that they must run: `save` writes the file that later ones read."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(row_count, 10)).round(4)).add_prefix("x")
    X["kind"] = rng.choice(list("abcdef"), row_count)
    X["day"] = pd.date_range("2000", periods=row_count, freq="h")
    y, _ = studies.spoil_labels(X.x0 * X.x1 + (X.kind == "a") + 0.3 * rng.normal(size=row_count))
    table_path = directory / "table.csv"
    model_path = directory / "model.safetensors"
    X.assign(y=y).to_csv(table_path, index=False)
    model = ru.RobustRegressor(random_state=0, progress=False).fit(X, y)
    classes = np.digitize(y, [0, 1])
    classifier = ru.RobustClassifier(random_state=0, progress=False).fit(X, classes)
    predicted = model.predict_dist(X)
    interval = model.predict_interval(X)
    score_functions = (
        evaluation.negative_log_likelihood,
        evaluation.crps,
        evaluation.calibration_curve,
        evaluation.all_scores,
    )

    def save_plot() -> None:
        evaluation.plot_fit(predicted, y, ax=Figure().subplots()).figure.savefig(directory / "fit.png")

    return {
        "read_table": partial(ru.read_table, table_path),
        **bind_methods(classifier, predict_proba=(X,), predict_set=(X,), predict_table=(X, classes)),
        **bind_methods(model, predict=(X,), predict_interval=(X,), predict_dist=(X,), predict_table=(X, y)),
        **bind_methods(model, predict_quantiles=(X, np.arange(1, 20) / 20), outlier_probability=(X, y)),
        **bind_methods(model, out_of_fold_table=(y,), similar_rows=(X, range(100)), save=(model_path,)),
        "RobustRegressor.load": partial(ru.RobustRegressor.load, model_path),
        **{function.__name__: partial(function, predicted, y) for function in score_functions},
        "interval_score": partial(evaluation.interval_score, interval, y),
        "plot_fit": save_plot,
        "regression_study, 2 runs of 1 epoch": partial(
            studies.regression_study, X, y, methods=["dv"], runs=2, epochs=1
        ),
        "command: fit": bind_command("fit", table_path, "--target", "y", "--out", directory),
        "command: predict": bind_command("predict", model_path, table_path, "--out", directory / "new.csv"),
    }


def measure_milliseconds(call: Callable[[], object]) -> float:
    """Return the best of three timings, or of as many as start within a second."""
    durations: list[float] = []
    while len(durations) < 3 and sum(durations) < 1:
        start = time.perf_counter()
        call()
        durations.append(time.perf_counter() - start)
    return 1000 * min(durations)


def measure_all_calls(directory: Path) -> list[dict[str, object]]:
    small_calls = build_tensor_calls(100) | build_label_calls(100) | build_image_calls(2)
    small_calls |= build_table_calls(200, directory)
    small_calls["command: --help"] = bind_command("--help")
    small_calls["command: demo"] = bind_command("demo", "--out", directory)
    rows = {
        name: {"call": name, "small ms": measure_milliseconds(call)} for name, call in small_calls.items()
    }

    # Built only now, since the large table overwrites the small one's files.
    large_calls = build_tensor_calls(1_000_000) | build_label_calls(1_000_000) | build_image_calls(256)
    large_calls |= build_table_calls(50_000, directory)
    for name, call in large_calls.items():
        rows[name]["large ms"] = measure_milliseconds(call)
    return list(rows.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        save_results("breadth", measure_all_calls(Path(directory)))
