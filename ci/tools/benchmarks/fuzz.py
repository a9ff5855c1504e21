"""How fast `fuzz` goes on `cpu`, and how much of its time on a real compiler is irgate's own."""

import contextlib
import os
import tempfile
from pathlib import Path

from ci.tools.benchmarks.timings import Target, watching
from ci.tools.program import PROGRAM, irgate

SEED = 1000


def search_seconds(backend: str, programs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return irgate(
            *("fuzz", "--backend", backend, "--output-dir", folder),
            *("--seed", str(SEED), "--programs", str(programs)),
            codes=(0, 1),
        ).seconds


def note_processor_seconds(by_process: dict[str, float]) -> None:
    """Of each process that is irgate or one of its workers, without its children."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # It has ended, or is another user's.
            if (process / "exe").samefile(PROGRAM):
                user, system = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
                by_process[process.name] = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def share_target(label: str, backend: str, programs: int) -> Target:
    by_process: dict[str, float] = {}
    with watching(lambda: note_processor_seconds(by_process)):
        elapsed = search_seconds(backend, programs)
    what = f"{programs} programs on `{label}` ({elapsed:.0f} s), irgate's share"
    return Target(what, 100 * sum(by_process.values()) / elapsed, 20, "%")


def fuzz_targets(xla: str, iree: str) -> list[Target]:
    programs = 5000
    return [
        Target("A program on `cpu`", 1e3 * search_seconds("cpu", programs) / programs, 10, "ms"),
        share_target("xla", xla, 400),
        share_target("iree", iree, 30),
    ]
