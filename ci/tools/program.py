"""Calls the built program, for the checks, benchmarks and studies."""

import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "irgate"
PRINTER = ROOT / "build" / "suites" / "print_programs"
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"
TRANSCRIPT = SHARED / "samples" / "torch_xla_fori_loop_transcript.txt"
MOBILEBERT_DUMP = SHARED / "samples" / "mobilebert_2021_ir_dump.txt"

Argument = str | Path
Result = dict[str, Any]  # One of the results in the JSON of `irgate run`.


def cores() -> int:
    return len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Outcome:
    code: int
    output: str
    log: str
    seconds: float
    peak_bytes: int  # Of the largest single process, workers included.

    @property
    def results(self) -> list[Result]:
        return list(json.loads(self.output)["results"])


def call(*arguments: Argument, codes: Sequence[int] = (0,)) -> Outcome:
    """Ends the script if the exit code is not one of `codes`."""
    command = [str(each) for each in arguments]
    # A child inherits its parent's peak memory, so its parent must be smaller than Python.
    with tempfile.NamedTemporaryFile("r") as kibibytes:
        meter = ["time", "--quiet", "--format=%M", f"--output={kibibytes.name}"]
        start = time.perf_counter()
        done = subprocess.run(meter + command, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        peak_bytes = int(kibibytes.read()) * 1024
    if done.returncode not in codes:
        sys.exit(f"{done.stderr[-4000:]}\n{' '.join(command[:8])}: exit code {done.returncode}")
    return Outcome(done.returncode, done.stdout, done.stderr, seconds, peak_bytes)


def irgate(*arguments: Argument, codes: Sequence[int] = (0,)) -> Outcome:
    return call(PROGRAM, *arguments, codes=codes)


def json_of(*arguments: Argument, codes: Sequence[int] = (0,)) -> dict[str, Any]:
    """The report of a command of irgate."""
    return dict(json.loads(irgate(*arguments, "--json", "-", codes=codes).output))


@functools.cache
def compiler_spec(kind: str) -> str:
    """The SPEC of the release that the project is tested with, which is installed if need be."""
    return call(ROOT / "ci" / "compilers", kind).output.splitlines()[-1]


def printed(path: Path) -> dict[str, str]:
    """The text that a backend gets for each case of a file, by function."""
    parts = ("\n" + call(PRINTER, path).output).split("\n// case ")[1:]
    return {name: text for name, _, text in (part.partition("\n") for part in parts)}


def run(*arguments: Argument) -> Outcome:
    """`irgate run`, whose results may be failures. With none, a claim of them all would hold."""
    history = [] if "--db" in arguments else ["--no-db"]
    outcome = irgate("run", *arguments, *history, "--json", "-", codes=(0, 1))
    if not outcome.results:
        sys.exit(f"{outcome.log[-4000:]}\nirgate run {arguments[0]}: there is no case")
    return outcome


def untimed(*arguments: Argument) -> list[Result]:
    return run(*arguments, "--no-bench").results


def execute(path: Path, *arguments: Argument) -> list[npt.NDArray[Any]]:
    """The outputs of `irgate exec`."""
    with tempfile.TemporaryDirectory() as folder:
        irgate("exec", path, *arguments, "--output-dir", folder)
        count = len(list(Path(folder).glob("output_*.npy")))
        return [np.load(Path(folder) / f"output_{index}.npy") for index in range(count)]


def describe(result: Result) -> str:
    headline = result["message"].partition("\n")[0]
    return f"{result['case']}: {result['status']}: {headline}"


class Checklist:
    """Prints each claim as it is judged, so that one failure does not hide the next."""

    def __init__(self) -> None:
        self.held: list[bool] = []

    @property
    def exit_code(self) -> int:
        if not self.held:
            print("FAILED  nothing was checked")
        return 0 if self.held and all(self.held) else 1

    def claim(self, holds: bool, text: str, details: Sequence[str] = ()) -> None:
        print(f"{'ok    ' if holds else 'FAILED'}  {text}", flush=True)
        self.held.append(holds)
        if not holds:
            print("".join(f"          {line}\n" for line in details), end="", flush=True)

    def claim_status(
        self, results: Sequence[Result], statuses: str, text: str, count: int | None = None
    ) -> None:
        """That there are results, or just `count`, and each has one of the words of `statuses`."""
        others = [
            f"{each['backend']}: {describe(each)}"
            for each in results
            if each["status"] not in statuses.split()
        ]
        is_complete = bool(results) and count in (None, len(results))
        self.claim(is_complete and not others, text, [f"{len(results)} results", *others])
