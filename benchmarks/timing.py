"""Shared by the benchmark scripts: interleaved timing, peak memory, and saving a table of results."""

import resource
import statistics
import sys
import time
from collections.abc import Callable

import pandas as pd

from robust_uncertainty.studies.results import RESULTS_DIRECTORY


def measure_median_seconds(calls: dict[str, Callable[[], object]], repeats: int = 3) -> dict[str, float]:
    """Return each call's median time. Calls are interleaved, so that a change in load affects all of them."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(repeats):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(durations) for name, durations in seconds.items()}


def get_peak_gigabytes(who: int = resource.RUSAGE_SELF) -> float:
    """Return the peak resident memory. `who` is as for `resource.getrusage`."""
    return resource.getrusage(who).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def save_results(name: str, rows: list[dict[str, object]]) -> None:
    """Write `rows` as the published table `name`, and print them."""
    table = pd.DataFrame(rows)
    table.to_csv(RESULTS_DIRECTORY / f"{name}.csv", index=False, float_format="%.4g")
    print(table.to_string(index=False))
