"""Measures `check` and the nightly gate on real compilers. It needs an idle machine.

Usage: python -m ci.tools.studies.confirmation {check,nightly} [--backend KIND]... [--neighbour]
           [--trials N] [--steps N] [--no-control] [--keep FOLDER]

The compilers are those that `ci/compilers` installs. Each is wrapped in the test plugin `paced`,
which hides its runtime, so that no verdict comes from the hash of the code and all rests on timing.
It also plants a slowdown, by scaling the times that the compiler really took.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ci.tools.program import Argument, Checklist, compiler_spec, irgate
from ci.tools.studies.timing import BUILD, LEAST_HISTORY, PACED, neighbour, run_timed, write_suite

# A night's budget does not depend on them, and they tell nothing of timing.
NO_SETS = "--input-sets=none"


def spec(kind: str, slowdown: float = 1) -> str:
    options = "" if kind == "cpu" else compiler_spec(kind).partition(":")[2] + ","
    return f"{PACED},library={BUILD}/backends/{kind}.so,{options}only=planted.mlir,slow={slowdown}"


@dataclass(frozen=True)
class Verdict:
    is_red: bool
    regressions: list[str]
    suspects: int
    seconds: float

    @property
    def finds_planted(self) -> bool:
        return any(each.startswith("six/planted: latency") for each in self.regressions)


def verdict_of(*arguments: Argument, keep: Path) -> Verdict:
    outcome = irgate(*arguments, "--json", "-", codes=(0, 1))
    keep.write_text(outcome.output)
    print(f"{keep.stem}: {outcome.seconds:.0f} s", file=sys.stderr, flush=True)
    report: dict[str, Any] = json.loads(outcome.output)
    if report["failing"]:
        sys.exit(f"{keep.stem}: these cases fail, and so are not timed: {report['failing']}")
    regressions = [f"{each['case']}: {each['summary']}" for each in report["regressions"]]
    return Verdict(outcome.code != 0, regressions, len(report["suspects"]), outcome.seconds)


def claim_quiet(what: str, verdicts: list[Verdict], most: float, checks: Checklist) -> None:
    red = sum(each.is_red for each in verdicts)
    doubtful = sum(bool(each.suspects) for each in verdicts)
    checks.claim(
        red <= most * len(verdicts),
        f"{what}: {red} of {len(verdicts)} are red, and {doubtful} have a suspect",
        [line for each in verdicts for line in each.regressions],
    )


def claim_found(what: str, verdicts: list[Verdict], least: float, checks: Checklist) -> None:
    found = sum(each.finds_planted for each in verdicts)
    checks.claim(found >= least * len(verdicts), f"{what}: found in {found} of {len(verdicts)}")


def study_check(folder: Path, options: argparse.Namespace, checks: Checklist) -> None:
    suite = write_suite(folder)

    def trials(kind: str, slowdown: float, count: int) -> list[Verdict]:
        sides = ["--base", spec(kind), "--head", spec(kind, slowdown)]
        return [
            verdict_of("check", suite, *sides, keep=folder / f"{kind}-{slowdown}-{trial}.json")
            for trial in range(count)
        ]

    unchanged: list[Verdict] = []
    for kind in options.backend:
        sides = ["--backend", f"a={spec(kind)}", "--backend", f"b={spec(kind)}"]
        run_timed(suite, *sides)  # It fills the cache.
        plain = statistics.median(run_timed(suite, *sides).seconds for _ in range(3))
        verdicts: list[Verdict] = []
        steps = options.steps or 10
        for slowdown, count in ((1.05, 0 if options.neighbour else 2 * steps), (1.1, steps)):
            if not count:
                continue
            slower = trials(kind, slowdown, count)
            claim_found(f"{kind}, one case {slowdown - 1:.0%} slower", slower, 0.95, checks)
            verdicts += slower
        quiet = trials(kind, 1, options.trials or 30)
        unchanged += quiet
        ratios = [each.seconds / plain for each in verdicts + quiet]
        checks.claim(
            max(ratios) < 3,
            f"{kind}: a check takes {statistics.median(ratios):.1f} times a run of both sides "
            f"({plain:.0f} s), and at most {max(ratios):.1f} times",
        )
    claim_quiet("checks of a build against itself", unchanged, 1 / 60, checks)


def study_nightly(folder: Path, kind: str, options: argparse.Namespace, checks: Checklist) -> None:
    suite = write_suite(folder)
    control = [] if options.no_control else ["--control", spec(kind)]

    def night(history: Path, slowdown: float, name: str) -> Verdict:
        backends = ["--backend", spec(kind, slowdown), *control, NO_SETS]
        run_timed(suite, *backends, "--branch", "main", "--db", history)
        return verdict_of("gate", "--db", history, keep=folder / f"{kind}-{name}.json")

    history = folder / f"{kind}.db"
    nights = [
        night(history, 1, f"night{i}") for i in range(LEAST_HISTORY + (options.trials or 100))
    ]
    what = f"{kind} {'without' if options.no_control else 'with'} a control"
    claim_quiet(f"{what}, unchanged nights", nights[LEAST_HISTORY:], 0.01, checks)
    steps = []
    for step in range(options.steps or 10):
        # Each follows the same quiet nights.
        copy = shutil.copy(history, folder / f"{kind}-step.db")
        steps.append(night(Path(copy), 1.05, f"step{step}"))
    claim_found(f"{what}, a step of 5% on its first night", steps, 0.9, checks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["check", "nightly"])
    parser.add_argument("--backend", action="append", choices=["xla", "iree", "cpu"])
    parser.add_argument("--neighbour", action="store_true", help="keep a core busy in bursts")
    parser.add_argument("--trials", type=int, help="unchanged: 30 checks a backend, or 100 nights")
    parser.add_argument(
        "--steps", type=int, help="trials of a slowdown: 10; a check's 5%% gets twice that"
    )
    parser.add_argument("--no-control", action="store_true")
    parser.add_argument("--keep", type=Path, help="a new folder, for every report and history")
    options = parser.parse_args()
    options.backend = options.backend or ["xla", "iree"]
    checks = Checklist()
    with tempfile.TemporaryDirectory() as name, neighbour() if options.neighbour else nullcontext():
        folder = options.keep or Path(name)
        if options.study == "check":
            study_check(folder, options, checks)
        else:
            for kind in options.backend:
                study_nightly(folder, kind, options, checks)
    return checks.exit_code


if __name__ == "__main__":
    sys.exit(main())
