"""What the parts of the benchmark share: programs, timings, targets and tables."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ci.tools.program import MOBILEBERT_DUMP, SHARED, call, describe, run

CORES = 2
DYNAMIC_SIZE = 128  # IREE takes many seconds for each run of a longer attention in fp8.
MOBILEBERT = "MobileBERT"

Result = dict[str, Any]


def programs() -> dict[str, Path]:
    workloads = sorted((SHARED / "workloads").glob("*.mlir"))
    return {MOBILEBERT: MOBILEBERT_DUMP} | {path.stem: path for path in workloads}


def export_programs(xla: str, folder: Path) -> dict[str, Path]:
    """The benchmark's own programs by name, written with the JAX of that backend."""
    call(xla.removeprefix("xla:python="), Path(__file__).with_name("export.py"), folder)
    return {path.stem: path for path in folder.glob("*.mlir")}


def time_in_turns(paths: dict[str, Path], *backends: str) -> dict[str, dict[str, Result]]:
    """Results by program and backend, from one `irgate run`, in which the backends take turns."""
    options = [word for backend in backends for word in ("--backend", backend)]
    outcome = run(*paths.values(), *options, "--dim", str(DYNAMIC_SIZE), "--timeout", "600")
    names = {path.name: name for name, path in paths.items()}
    results: dict[str, dict[str, Result]] = {name: {} for name in paths}
    for result in outcome.results:
        results[names[Path(result["file"]).name]][result["backend"]] = result
        if not is_timed(result):
            print(f"{result['backend']}: {describe(result)}", file=sys.stderr)
    return results


def is_timed(result: Result) -> bool:
    """Only a result that matched is."""
    return result.get("latency_ns") is not None


def seconds(result: Result) -> float:
    """The median. What did not match takes for ever, and so misses its targets."""
    return float(result["latency_ns"]["median"]) / 1e9 if is_timed(result) else float("inf")


@contextlib.contextmanager
def watching(look: Callable[[], None]) -> Iterator[None]:
    """Calls `look` 20 times a second meanwhile."""
    is_over = threading.Event()

    def watch() -> None:
        while not is_over.wait(0.05):
            look()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()


@dataclass
class Target:
    what: str
    measured: float
    limit: float
    unit: str

    @property
    def is_met(self) -> bool:
        return self.measured <= self.limit


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_targets(targets: Sequence[Target]) -> None:
    print_table(
        ["Target", "Measured", "Limit", "Verdict"],
        (
            [
                each.what,
                f"{each.measured:.3g} {each.unit}",
                f"{each.limit:g} {each.unit}",
                "met" if each.is_met else "MISSED",
            ]
            for each in targets
        ),
    )
