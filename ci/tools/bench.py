"""Measures speed and memory on two cores, against fixed targets and against XLA:CPU."""

import os
import platform
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from ci.tools.harness import MOBILEBERT_DUMP, PRINTER, SHARED, call, irgate, printed, run
from suites.generate import xla
from suites.generate.elements import ELEMENTS, Array

CORES = 2
PEER_SAMPLES = 9


@dataclass
class Target:
    what: str
    measured: float
    limit: float
    unit: str

    @property
    def is_met(self) -> bool:
        return self.measured <= self.limit


def argument(tensor: Any) -> Array:
    """Data for XLA that stays finite through a deep model. Its time depends on no more."""
    element = next(each for each in ELEMENTS if each.spelling == str(tensor.element_type))
    shape = tuple(tensor.shape)
    if element.is_inexact:
        deviation = shape[0] ** -0.5 if len(shape) == 2 else 0.5
        return element(np.random.default_rng(0).normal(0, deviation, shape))
    return np.random.default_rng(0).integers(0, 1000, shape).astype(element.scalar)


def peer_seconds(text: str) -> float:
    module = xla.parse(text)
    main = next(op for op in module.body.operations if op.sym_name.value == "main")
    execute = xla.load(module, [argument(each.type) for each in main.arguments])
    samples = []
    for _ in range(1 + PEER_SAMPLES):
        start = time.perf_counter()
        execute()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples[1:])


@dataclass
class Timing:
    """Median seconds of one program. A backend is timed only if its result matched."""

    name: str
    reference: float
    cpu: float
    peer: float
    peak_bytes: int


def time_program(name: str, path: Path, peer_text: str) -> Timing:
    print(f"timing {name}", file=sys.stderr)
    outcome = run(path, "--backend", "reference", "--backend", "cpu", "--timeout", "600")
    seconds = {}
    for result in outcome.results:
        # The reference is `weak` here, having only itself to be compared with.
        if result["status"] != {"reference": "weak", "cpu": "pass"}[result["backend"]]:
            sys.exit(f"{name} on {result['backend']}: {result['status']}: {result['message']}")
        seconds[result["backend"]] = result["latency_ns"]["median"] / 1e9
    peer = peer_seconds(peer_text)
    return Timing(name, seconds["reference"], seconds["cpu"], peer, outcome.peak_bytes)


def mobilebert_targets(timing: Timing) -> list[Target]:
    reading = min(call(PRINTER, MOBILEBERT_DUMP, "--read-only").seconds for _ in range(5))
    return [
        Target("MobileBERT on `reference`", timing.reference, 5, "s"),
        Target("MobileBERT on `cpu`", timing.cpu, 0.6, "s"),
        Target("MobileBERT, reading the file", reading * 1e3, 50, "ms"),
        Target("MobileBERT, the largest process", timing.peak_bytes / 1e6, 1000, "MB"),
    ]


def testdata_target() -> Target:
    files = sorted((SHARED / "corpus" / "stablehlo" / "testdata").glob("*.mlir"))
    seconds = run(*files, "--backend", "reference", "--no-bench").seconds
    return Target(f"{len(files):,} StableHLO test files on `reference`", seconds, 10, "s")


SCALED_PROGRAM = """
func.func @main(%x: tensor<ROWSx256xf32>, %w: tensor<256x256xf32>) -> tensor<256xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.dot %x, %w : (tensor<ROWSx256xf32>, tensor<256x256xf32>) -> tensor<ROWSx256xf32>
  %1 = stablehlo.tanh %0 : tensor<ROWSx256xf32>
  %2 = stablehlo.multiply %1, %x : tensor<ROWSx256xf32>
  %3 = stablehlo.transpose %2, dims = [1, 0] : (tensor<ROWSx256xf32>) -> tensor<256xROWSxf32>
  %4 = stablehlo.reduce(%3 init: %zero) applies stablehlo.add across dimensions = [1]
      : (tensor<256xROWSxf32>, tensor<f32>) -> tensor<256xf32>
  return %4 : tensor<256xf32>
}
"""


def scaling_targets() -> list[Target]:
    """Both sizes are past the caches. The limit of 15 leaves room for noise, not for n squared."""
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        for rows in (10_000, 100_000):
            path = Path(folder) / "scaled.mlir"
            path.write_text(SCALED_PROGRAM.replace("ROWS", str(rows)))
            outcomes.append(irgate("exec", path))
    small, large = outcomes
    return [
        Target("Ten times the elements, time", large.seconds / small.seconds, 15, "times"),
        Target("Ten times the elements, memory", large.peak_bytes / small.peak_bytes, 15, "times"),
    ]


def reading_cost(path: Path) -> tuple[float, int]:
    outcomes = [call(PRINTER, path, "--read-only") for _ in range(3)]
    return min(each.seconds for each in outcomes), outcomes[0].peak_bytes


def write_chain(path: Path, lines: Iterable[str]) -> None:
    path.write_text("func.func @main(%0: tensor<4xf32>) {\n" + "".join(lines) + "return\n}\n")


def reading_targets() -> list[Target]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "read.mlir"
        blob = np.random.default_rng(0).bytes(4_000_000).hex()
        weight = f'stablehlo.constant dense<"0x{blob}"> : tensor<1000000xf32>'
        write_chain(path, (f"%{index + 1} = {weight}\n" for index in range(25)))
        size = path.stat().st_size
        seconds, peak_bytes = reading_cost(path)
        times = []
        for count in (100_000, 1_000_000):
            ops = (f"%{i + 1} = stablehlo.add %{i}, %0 : tensor<4xf32>\n" for i in range(count))
            write_chain(path, ops)
            times.append(reading_cost(path)[0])
    return [
        Target("Reading 200 MB of hex weights, time", seconds, size / 200e6, "s"),
        Target("Reading 200 MB of hex weights, memory to size", peak_bytes / size, 2, "times"),
        Target("Reading ten times the ops, time", times[1] / times[0], 15, "times"),
    ]


def print_report(timings: list[Timing], targets: list[Target]) -> None:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    machine = model[1] if model else platform.machine()
    print(f"{machine}, {len(os.sched_getaffinity(0))} cores, jaxlib {metadata.version('jaxlib')}\n")
    print("| Program | XLA:CPU, ms | `cpu`, ms | to XLA | `reference`, ms | to XLA |")
    print("|---|--:|--:|--:|--:|--:|")
    for each in timings:
        ours = [f"{s * 1e3:.1f} | {s / each.peer:.2f}" for s in (each.cpu, each.reference)]
        print(f"| {each.name} | {each.peer * 1e3:.1f} | {' | '.join(ours)} |")
    print("\n| Target | Measured | Limit | Verdict |\n|---|--:|--:|---|")
    for target in targets:
        figures = f"{target.measured:.3g} {target.unit} | {target.limit:g} {target.unit}"
        print(f"| {target.what} | {figures} | {'met' if target.is_met else 'MISSED'} |")


def main() -> int:
    # Before XLA starts its threads; irgate inherits it.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])

    # No compiler of today reads the dump's dialects, so XLA gets our text of it.
    (text,) = printed(MOBILEBERT_DUMP).values()
    timings = [time_program("MobileBERT", MOBILEBERT_DUMP, text)]
    targets = mobilebert_targets(timings[0])
    for path in sorted((SHARED / "workloads").glob("*.mlir")):
        if "stablehlo." in (text := path.read_text()):
            timing = time_program(path.stem, path, text)
            ratio, limit = timing.reference / timing.peer, 100 if "stablehlo.while" in text else 30
            timings.append(timing)
            targets.append(Target(f"{path.stem} on `reference`, to XLA", ratio, limit, "times"))
    targets += [testdata_target(), *scaling_targets(), *reading_targets()]
    print_report(timings, targets)
    return 0 if all(target.is_met for target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
