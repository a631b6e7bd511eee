"""Times the steps of the `fit` command, on synthetic tables of 12 columns with 5% of the prices off by ten times."""

import io
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from timing import save_results

from robust_uncertainty import RobustRegressor
from robust_uncertainty.cli import fit as fit_command

# For each step, a module or class and the names of its functions that count towards that step
STEPS = {
    "reading": (fit_command, ("open_sheet", "choose_columns", "parse_sheet", "describe_column")),
    "fitting": (RobustRegressor, ("fit",)),
    "the audit": (fit_command, ("list_table_warnings", "summarize_audit", "write_suspects", "render_report")),
}


def generate_table(row_count: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(row_count, 7)).round(3)).add_prefix("x")
    price = 1e4 * np.exp(0.6 * table.x0 + 0.3 * table.x1 * table.x2 + 0.1 * rng.normal(size=row_count))
    table["town"] = rng.choice(list("abcdefgh"), row_count)
    dates = pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=row_count), "D")
    return table.assign(
        day=dates.strftime("%d/%m/%Y"),
        area=[f"{area} sq ft" for area in rng.integers(300, 3000, row_count)],
        id=[f"F{index}" for index in range(row_count)],
        price=(price * rng.choice([1, 10, 0.1], row_count, p=[0.95, 0.03, 0.02])).round(),
    )


def measure_steps(row_count: int) -> dict[str, object]:
    seconds: Counter[str] = Counter()

    def add_timer(step: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call_with_timer(*args: Any, **kwargs: Any) -> Any:
            start = time.perf_counter()
            result = function(*args, **kwargs)
            seconds[step] += time.perf_counter() - start
            return result

        return call_with_timer

    with tempfile.TemporaryDirectory() as directory, ExitStack() as stack, redirect_stdout(io.StringIO()):
        table_path = Path(directory, "table.csv")
        generate_table(row_count).to_csv(table_path, index=False)
        for step, (owner, names) in STEPS.items():
            for name in names:
                stack.enter_context(patch.object(owner, name, add_timer(step, getattr(owner, name))))
        add_timer("total", fit_command.fit)(table_path, "price", Path(directory), progress=False)
        report_megabytes = Path(directory, "report.html").stat().st_size / 1e6
    total_seconds = seconds.pop("total")
    other_seconds = total_seconds - sum(seconds.values())
    return {
        "rows": row_count,
        **seconds,
        "the other files": other_seconds,
        "report.html, MB": report_megabytes,
    }


if __name__ == "__main__":
    save_results("audit_speed", [measure_steps(row_count) for row_count in (1000, 10_000, 200_000)])
