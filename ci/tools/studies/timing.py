"""What the studies of real timings share: programs to time, and other work beside them."""

import multiprocessing
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ci.tools.program import ROOT, Argument, Outcome, describe, run

BUILD = ROOT / "build"
PACED = f"plugin:path={BUILD}/harness/cli/paced.so"
LEAST_HISTORY = 5  # The gate's IRG_LEAST_HISTORY.

# Each is the body of a function of %x and %w, on tensors of ROWS x 256 and 256 x 256 floats.
DOT = "stablehlo.dot_general {}, %w, contracting_dims = [1] x [{}] : (X, W) -> X"
PROGRAMS = {
    "planted": (
        1280,
        f"%h = {DOT.format('%x', 0)}\n %s = stablehlo.logistic %h : X\n"
        " %y = stablehlo.multiply %s, %h : X",
    ),
    "residual": (
        192,
        f"%h = {DOT.format('%x', 0)}\n %r = stablehlo.add %h, %x : X\n %y = {DOT.format('%r', 0)}",
    ),
    "thin_dot": (16, f"%y = {DOT.format('%x', 0)}"),
    "transposed_dot": (512, f"%y = {DOT.format('%x', 1)}"),
    "softplus": (1024, "%e = stablehlo.exponential %x : X\n %y = stablehlo.log_plus_one %e : X"),
    "magnitude": (1536, "%a = stablehlo.abs %x : X\n %y = stablehlo.sqrt %a : X"),
}


def write_suite(folder: Path) -> Path:
    suite = folder / "six"
    suite.mkdir(parents=True, exist_ok=True)
    for name, (rows, body) in PROGRAMS.items():
        text = f"func.func @main(%x: X, %w: W) -> X {{\n {body}\n return %y : X\n}}\n"
        text = text.replace("X", f"tensor<{rows}x256xf32>").replace("W", "tensor<256x256xf32>")
        (suite / f"{name}.mlir").write_text(text)
    return suite


def run_timed(*arguments: Argument) -> Outcome:
    """Ends the study if a case has no time, since it could not give a false alarm."""
    outcome = run(*arguments)
    if untimed := [describe(each) for each in outcome.results if "latency_ns" not in each]:
        sys.exit("\n".join(["These cases were not timed:", *untimed]))
    return outcome


def burst_for_ever() -> None:
    """Busy half of the time, in stretches of 0.05 to 2 s."""
    while True:
        end = time.monotonic() + 0.05 * 40 ** random.random()
        while time.monotonic() < end:
            pass
        time.sleep(0.05 * 40 ** random.random())


@contextmanager
def neighbour() -> Iterator[None]:
    process = multiprocessing.Process(target=burst_for_ever, daemon=True)
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


@contextmanager
def busy_machine() -> Iterator[None]:
    spinners = []
    for core in list(os.sched_getaffinity(0)) * 2:
        spinners.append(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
        os.sched_setaffinity(spinners[-1].pid, {core})
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
