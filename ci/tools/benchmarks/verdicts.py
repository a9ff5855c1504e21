"""The time and the memory that a whole verdict takes, beside XLA's compile and one run."""

import math
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ci.tools.benchmarks.timings import (
    CORES,
    MOBILEBERT,
    Target,
    export_programs,
    is_timed,
    print_table,
    seconds,
    watching,
)
from ci.tools.program import MOBILEBERT_DUMP, ROOT, SHARED, Argument, run

LARGE = SHARED / "field" / "large"
WEIGHT_BYTES = {"Llama 1B": 2.47e9, "Llama 8B": 8.03e9}
# A dot in the 23rd of its 32 layers.
PLANTED_IN_8B = "faulty:fault=scale,factor=1.05,op=dot_general,line=3866"


def bytes_in_use() -> int:
    """By all processes of the machine, with what they share counted once."""
    sizes = re.findall(
        r"^(?:AnonPages|Shmem): *(\d+)", Path("/proc/meminfo").read_text(), re.MULTILINE
    )
    return 1024 * sum(map(int, sizes))


@dataclass(frozen=True)
class Cost:
    seconds: float  # Infinite, unless the result had the status that it should.
    peak_bytes: int


def cost_of(*arguments: Argument, status: str = "pass") -> Cost:
    readings = [bytes_in_use()]
    with watching(lambda: readings.append(bytes_in_use())):
        outcome = run(*arguments, "--no-bench")
    is_right = outcome.results[0]["status"] == status
    return Cost(outcome.seconds if is_right else math.inf, max(readings) - readings[0])


def peer_seconds(path: Path, xla: str) -> float:
    backend = f"{xla},threads={CORES}"
    result = run(path, "--backend", backend, "--input-sets=none", "--stages=none").results[0]
    return result["compile_ns"] / 1e9 + seconds(result) if is_timed(result) else math.nan


def memory_target(name: str, cost: Cost) -> Target:
    limit = round(1.5 * WEIGHT_BYTES[name] / 1e9 + 1, 1)
    return Target(f"{name}, all processes together", cost.peak_bytes / 1e9, limit, "GB")


def model_targets(name: str, path: Path, xla: str, rows: list[list[str]]) -> list[Target]:
    first, again = cost_of(path), cost_of(path)
    peer = peer_seconds(path, xla)
    rows.append([name, *(f"{each:.2f}" for each in (first.seconds, again.seconds, peer))])
    return [
        Target(f"{name}, first verdict, to `xla`", first.seconds / peer, 5, "times"),
        Target(f"{name}, from the cache, to `xla`", again.seconds / peer, 1, "times"),
        *([memory_target(name, first)] if name in WEIGHT_BYTES else []),
    ]


def largest_targets() -> list[Target]:
    path = LARGE / "llama_8b_fp8.mlir"
    honest = cost_of(path)
    faulty = cost_of(path, "--backend", PLANTED_IN_8B, status="fail")
    return [
        Target("Llama 8B, first `pass`", honest.seconds, 600, "s"),
        memory_target("Llama 8B", honest),
        Target("Llama 8B, `fail` for a 5% fault in one layer", faulty.seconds, 600, "s"),
    ]


def verdict_targets(xla: str) -> list[Target]:
    rows: list[list[str]] = []
    with tempfile.TemporaryDirectory() as name:
        os.environ["IRGATE_CACHE_DIR"] = f"{name}/cache"
        models = {
            MOBILEBERT: MOBILEBERT_DUMP,
            "SmolLM2": ROOT / ".tools" / "smollm",
            "ResNet-50": SHARED / "corpus" / "wild" / "xla_bench_resnet50_keras.hlo",
            "Encoder": export_programs(xla, Path(name))["encoder"],
            "Llama 1B": LARGE / "llama_1b_bf16.mlir",
        }
        targets = [each for model in models.items() for each in model_targets(*model, xla, rows)]
        targets += largest_targets()
        del os.environ["IRGATE_CACHE_DIR"]
    print_table(
        ["Program", "First verdict, s", "From the cache, s", "`xla`'s compile and run, s"], rows
    )
    return targets
