"""Times the loss, forward and backward, against the direct formula. Needs a C++ compiler, and uses any GPU."""

import math
import statistics
import subprocess
import sys
from collections.abc import Callable
from itertools import accumulate

import torch
from timing import measure_median_seconds, save_results

from robust_uncertainty import generalized_gaussian_nll_loss
from robust_uncertainty.studies import published_results

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
INSTRUCTION_SET = torch.backends.cpu.get_cpu_capability() if DEVICE == "cpu" else DEVICE
# Prints the time to import the loss, as a fraction of the time to import torch
IMPORT_SCRIPT = """
import time
start = time.perf_counter()
import torch
torch_end = time.perf_counter()
from robust_uncertainty import generalized_gaussian_nll_loss
print((time.perf_counter() - torch_end) / (torch_end - start))
"""


def compute_unchecked_loss(input, target, scale, power):
    scale = scale.clamp(min=1e-6)
    power = power.clamp(min=1e-6)
    residual_term = ((input - target).abs() / scale) ** power
    return (residual_term - power.log() + torch.log(2 * scale) + torch.lgamma(1 / power)).mean()


def compute_baseline_loss(input, target, scale, power):
    if (scale <= 0).any() or (power <= 0).any():
        raise ValueError("scale and power must be positive")
    return compute_unchecked_loss(input, target, scale, power)


def compute_gaussian_loss(input, target, scale, _):
    return torch.nn.functional.gaussian_nll_loss(input, target, scale)


def build_runner(
    loss: Callable[..., torch.Tensor], element_count: int, call_count: int
) -> Callable[[], object]:
    """Return a warmed-up function that computes `loss` and its gradients `call_count` times."""
    loc, scale, power = ((0.5 + torch.rand(element_count, device=DEVICE)).requires_grad_() for _ in range(3))
    target = torch.randn(element_count, device=DEVICE)

    def run_calls() -> float:
        for _ in range(call_count):
            gradients = torch.autograd.grad(
                loss(loc, target, scale, power), [loc, scale, power], allow_unused=True
            )
        return gradients[0][0].item()  # waits for the device

    run_calls()
    return run_calls


def measure_peak_bytes(call: Callable[[], object]) -> int:
    with torch.profiler.profile(profile_memory=True) as profile:
        call()
    events = [event for event in profile.profiler.kineto_results.events() if event.name() == "[memory]"]
    events.sort(key=lambda event: event.start_ns())
    return max(accumulate(event.nbytes() for event in events))


def measure_losses(element_count: int) -> dict[str, object]:
    torch.compiler.reset()
    losses = {
        "baseline": compute_baseline_loss,
        "eager": generalized_gaussian_nll_loss,
        "compiled": torch.compile(generalized_gaussian_nll_loss, fullgraph=True),
        "compiled baseline": torch.compile(compute_unchecked_loss, fullgraph=True),
        "gaussian": compute_gaussian_loss,
    }
    call_count = min(300, math.ceil(1e7 / element_count))
    runners = {name: build_runner(loss, element_count, call_count) for name, loss in losses.items()}
    seconds = measure_median_seconds(runners, repeats=9)
    eager_bytes = measure_peak_bytes(build_runner(losses["eager"], element_count, 1))
    baseline_bytes = measure_peak_bytes(build_runner(losses["baseline"], element_count, 1))
    return {
        "instructions": INSTRUCTION_SET,
        "elements": element_count,
        "plain µs": 1e6 * seconds["baseline"] / call_count,
        "eager": seconds["baseline"] / seconds["eager"],
        "compiled": seconds["baseline"] / seconds["compiled"],
        "compiled, over the compiled plain": seconds["compiled baseline"] / seconds["compiled"],
        "compiled, over gaussian_nll_loss": seconds["gaussian"] / seconds["compiled"],
        "eager memory, as a share": eager_bytes / baseline_bytes,
    }


if __name__ == "__main__":
    torch.manual_seed(0)
    # The rows of other instruction sets are kept. `ATEN_CPU_CAPABILITY=avx2` turns AVX-512 off.
    other_rows = published_results("loss_speed").query("instructions != @INSTRUCTION_SET").to_dict("records")
    save_results("loss_speed", [measure_losses(count) for count in (256, 65_536, 4_000_000)] + other_rows)
    fractions = [float(subprocess.check_output([sys.executable, "-c", IMPORT_SCRIPT])) for _ in range(5)]
    save_results("import_speed", [{"% added to importing torch": 100 * statistics.median(fractions)}])
