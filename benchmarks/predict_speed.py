"""Times the regressor's predictions against CatBoost's, the `predict` command, and a fit on a busy machine.

Needs the `bench` extra.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import torch
from breadth import bind_command
from cases import make_case
from catboost import CatBoostRegressor
from timing import measure_median_seconds, save_results

from robust_uncertainty import RobustRegressor

TABLES = ("wine", "power", "pension_participation", "house_prices")
LARGE_BATCH_SIZE = 100_000


def measure_predictions(table: str) -> dict[str, object]:
    case = make_case(table, 0, "gross")
    text_columns = list(case.X.select_dtypes(exclude="number"))
    X, X_test = (frame.fillna(dict.fromkeys(text_columns, "unknown")) for frame in (case.X, case.X_test))
    model = RobustRegressor(random_state=0, progress=False).fit(X, case.y)
    peer = CatBoostRegressor(
        loss_function="RMSEWithUncertainty",
        cat_features=text_columns,
        verbose=False,
        allow_writing_files=False,
    ).fit(X, case.y)
    result: dict[str, object] = {"table": table, "columns": X.shape[1]}
    large_batch = X_test.sample(LARGE_BATCH_SIZE, replace=True, random_state=0)
    for heading, batch, repeats, units_per_second in [
        ("one row, ms", X_test[:1], 101, 1e3),
        ("many, µs each", large_batch, 3, 1e6),
    ]:
        calls = {"ours": partial(model.predict_interval, batch), "CatBoost": partial(peer.predict, batch)}
        for name, seconds in measure_median_seconds(calls, repeats).items():
            result[f"{heading}: {name}"] = units_per_second * seconds / len(batch)
    return result


def measure_predict_command() -> dict[str, float]:
    case = make_case("wine", 0, "gross")
    X = case.X.add_prefix("x")
    with tempfile.TemporaryDirectory() as directory:
        model_path = Path(directory, "model")
        table_path = Path(directory, "new.csv")
        RobustRegressor(progress=False).fit(X, case.y).save(model_path)
        X[:100].to_csv(table_path, index=False)
        import_torch = partial(subprocess.run, [sys.executable, "-c", "import torch"])
        run_predict = bind_command("predict", model_path, table_path, "--out", Path(directory, "out.csv"))
        calls = {
            "a program that only imports torch": import_torch,
            "the predict command, on 100 rows": run_predict,
        }
        return measure_median_seconds(calls, repeats=5)


def measure_fit_under_load() -> dict[str, float]:
    case = make_case("wine", 0, "gross")

    def fit_model(thread_count: int) -> None:
        torch.set_num_threads(thread_count)
        RobustRegressor(random_state=0, progress=False).fit(case.X, case.y)

    fit_on_all_threads = partial(fit_model, torch.get_num_threads())
    seconds = measure_median_seconds(
        {"a fit on one thread": partial(fit_model, 1), "a fit on all": fit_on_all_threads}
    )
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy_process:
        try:
            seconds |= measure_median_seconds(
                {"the same, while another program uses a core": fit_on_all_threads}
            )
        finally:
            busy_process.kill()
    return seconds


if __name__ == "__main__":
    save_results("predict_speed", [measure_predictions(table) for table in TABLES])
    seconds_by_task = measure_predict_command() | measure_fit_under_load()
    save_results("waiting", [{"work": task, "seconds": seconds} for task, seconds in seconds_by_task.items()])
