"""Measures speed and memory on two cores, against fixed targets and against other compilers."""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from ci.tools.benchmarks import compilers
from ci.tools.benchmarks.emulator import emulator_targets
from ci.tools.benchmarks.fuzz import fuzz_targets
from ci.tools.benchmarks.growth import growth_targets
from ci.tools.benchmarks.kinds import kind_targets
from ci.tools.benchmarks.timings import (
    CORES,
    MOBILEBERT,
    Target,
    print_table,
    print_targets,
    programs,
    seconds,
    time_in_turns,
)
from ci.tools.benchmarks.verdicts import verdict_targets
from ci.tools.program import MOBILEBERT_DUMP, PRINTER, SHARED, call, cores, irgate, run


def reference_targets(xla: str) -> list[Target]:
    """The reference is `weak` here, having only itself to be compared with, but it is timed."""
    texts = {name: path.read_text() for name, path in programs().items()}
    paths = {
        n: path for n, path in programs().items() if n == MOBILEBERT or "stablehlo." in texts[n]
    }
    results = time_in_turns(paths, "reference", f"{xla},threads={CORES}")
    rows, targets = [], []
    for name, each in results.items():
        ours, peer = seconds(each["reference"]), seconds(each["xla"])
        ratio = ours / peer if peer < float("inf") else peer
        rows.append([name, f"{ours * 1e3:,.1f}", f"{peer * 1e3:,.1f}", f"{ratio:.1f}"])
        if name == MOBILEBERT:
            targets.append(Target("MobileBERT on `reference`", ours, 5, "s"))
        else:
            limit = 100 if "stablehlo.while" in texts[name] else 30
            targets.append(Target(f"{name} on `reference`, to `xla`", ratio, limit, "times"))
    print_table(["Program", "`reference`, ms", "`xla`, ms", "to `xla`"], rows)
    return [*targets, *default_run_targets(), testdata_target(), *scaling_targets()]


def default_run_targets() -> list[Target]:
    outcome = run(MOBILEBERT_DUMP, "--no-cache")
    return [
        Target("MobileBERT on `cpu`", seconds(outcome.results[0]), 0.6, "s"),
        Target("MobileBERT, the largest process", outcome.peak_bytes / 1e6, 1000, "MB"),
    ]


def testdata_target() -> Target:
    files = sorted((SHARED / "corpus" / "stablehlo" / "testdata").glob("*.mlir"))
    elapsed = run(*files, "--backend", "reference", "--no-bench").seconds
    return Target(f"{len(files):,} StableHLO test files on `reference`", elapsed, 10, "s")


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
        elapsed, peak_bytes = reading_cost(path)
        times = []
        for count in (100_000, 1_000_000):
            ops = (f"%{i + 1} = stablehlo.add %{i}, %0 : tensor<4xf32>\n" for i in range(count))
            write_chain(path, ops)
            times.append(reading_cost(path)[0])
    dump = min(call(PRINTER, MOBILEBERT_DUMP, "--read-only").seconds for _ in range(5))
    return [
        Target("Reading MobileBERT", dump * 1e3, 50, "ms"),
        Target("Reading 200 MB of hex weights, time", elapsed, size / 200e6, "s"),
        Target("Reading 200 MB of hex weights, memory to size", peak_bytes / size, 2, "times"),
        Target("Reading ten times the ops, time", times[1] / times[0], 15, "times"),
        *growth_targets(),
    ]


def describe_machine(peers: Iterable[str]) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "small.mlir"
        path.write_text(SCALED_PROGRAM.replace("ROWS", "1"))
        options = [word for each in ("cpu", *peers) for word in ("--backend", each)]
        backends = json.loads(run(path, *options, "--no-bench").output)["backends"]
    versions = "".join(f" `{each['label']}`: {each['version']}." for each in backends)
    return f"{model[1] if model else platform.machine()}, {cores()} cores.{versions}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parts: dict[str, Callable[[], list[Target]]] = {
        "compilers": lambda: compilers.compare(options.xla, options.iree),
        "kinds": lambda: kind_targets(options.xla),
        "verdicts": lambda: verdict_targets(options.xla),
        "emulator": lambda: emulator_targets(options.xla, options.iree),
        "fuzz": lambda: fuzz_targets(options.xla, options.iree),
        "reference": lambda: reference_targets(options.xla),
        "reading": reading_targets,
    }
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--xla", metavar="SPEC")
    parser.add_argument("--iree", metavar="SPEC")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])

    print(describe_machine(filter(None, [options.xla, options.iree])), flush=True)
    is_met = True
    for part in options.parts:
        targets = parts[part]()
        print_targets(targets)
        is_met &= all(target.is_met for target in targets)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
