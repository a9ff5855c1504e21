"""The cpu backend beside XLA:CPU and IREE, on as many threads each."""

import json
import math
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from ci.tools.benchmarks.timings import (
    CORES,
    MOBILEBERT,
    Result,
    Target,
    is_timed,
    print_table,
    programs,
    seconds,
    time_in_turns,
)
from ci.tools.program import irgate

PEAK_SIZE = 1024
PEAK_PROGRAM = f"""
!m = tensor<{PEAK_SIZE}x{PEAK_SIZE}xf32>
func.func @main(%a: !m, %b: !m) -> !m {{
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (!m, !m) -> !m
  return %0 : !m
}}
"""

Results = dict[str, dict[str, Result]]


def gemm_peak(*backends: str) -> float:
    """FLOP/s in the quickest sample of one large product, on any of the backends."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "peak.mlir"
        path.write_text(PEAK_PROGRAM)
        results = time_in_turns({"peak": path}, *backends)["peak"].values()
    best = min(min(each["latency_ns"]["samples"]) for each in results if is_timed(each))
    return 2 * PEAK_SIZE**3 / (float(best) / 1e9)


def share_of_peak(path: Path, result: Result, peak: float) -> str:
    """There is none where the work depends on a loop's rounds or on a dynamic size."""
    modules = json.loads(irgate("inspect", path, "--json", "-").output)["modules"]
    function = next(each for each in modules if each["complete"])["functions"][0]
    return "" if function["lower_bound"] else f"{function['flops'] / seconds(result) / peak:.0%}"


def compile_seconds(result: Result) -> float:
    return float(result["compile_ns"]) / 1e9 if is_timed(result) else math.inf


def peak_bytes(result: Result) -> float:
    return float(result["peak_memory_bytes"]) if is_timed(result) else math.inf


def ratios(results: Results, peer: str, figure: Callable[[Result], float]) -> dict[str, float]:
    """Ours over the peer's, for the programs that the peer gets right."""
    return {
        name: figure(each["cpu"]) / figure(each[peer])
        for name, each in results.items()
        if is_timed(each[peer])
    }


def cell(result: Result, value: float) -> str:
    return f"{value:,.1f}" if is_timed(result) else f"`{result['status']}`"


def print_latencies(results: Results, peak: float) -> None:
    to_peers = [ratios(results, peer, seconds) for peer in ("xla", "iree")]
    rows = [
        [
            name,
            *(cell(each[key], seconds(each[key]) * 1e3) for key in ("cpu", "xla", "iree")),
            *(f"{to_peer[name]:.3f}" if name in to_peer else "" for to_peer in to_peers),
            share_of_peak(programs()[name], each["cpu"], peak),
        ]
        for name, each in results.items()
    ]
    heads = ["Program", "`cpu`, ms", "`xla`, ms", "`iree`, ms", "to `xla`", "to `iree`"]
    print_table([*heads, f"Share of {peak / 1e9:.0f} GFLOP/s"], rows)


def print_costs(results: Results) -> None:
    keys = ("cpu", "xla", "iree")
    rows = [
        [
            name,
            *(cell(each[key], compile_seconds(each[key]) * 1e3) for key in keys),
            *(cell(each[key], peak_bytes(each[key]) / 1e6) for key in keys),
        ]
        for name, each in results.items()
    ]
    heads = [f"{what} `{key}`" for what in ("Compile ms,", "Peak MB,") for key in keys]
    print_table(["Program", *heads], rows)


def summary(
    what: str, values: dict[str, float], combine: Callable[[list[float]], float], limit: float
) -> Target:
    measured = combine(list(values.values())) if values else math.inf
    return Target(f"{what} of {len(values)}", measured, limit, "times")


def compare(xla: str, iree: str) -> list[Target]:
    cpu, xla = f"cpu:threads={CORES}", f"{xla},threads={CORES}"
    iree += f",threads={CORES},run_flag=--device_allocator=caching"
    peak = gemm_peak(cpu, f"blas={cpu},disable=packing", xla)
    results = time_in_turns(programs(), cpu, xla, iree)
    print_latencies(results, peak)
    print_costs(results)

    to_xla = ratios(results, "xla", seconds)
    mean = statistics.geometric_mean
    misses = sum(each["cpu"]["status"] != "pass" for each in results.values())
    return [
        Target("Programs that `cpu` does not pass", misses, 0, "programs"),
        Target("Time to `xla`, MobileBERT", to_xla.get(MOBILEBERT, math.inf), 0.9, "times"),
        summary("Time to `xla`, geometric mean", to_xla, mean, 0.6),
        summary("Time to `xla`, worst", to_xla, max, 1.25),
        summary("Time to `iree`, geometric mean", ratios(results, "iree", seconds), mean, 1),
        summary("Compile time to `xla`, worst", ratios(results, "xla", compile_seconds), max, 0.2),
        summary("Peak memory to `xla`, worst", ratios(results, "xla", peak_bytes), max, 1),
    ]
