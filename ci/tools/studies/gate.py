"""Measures `gate` and `compare` on real timings. It needs a machine that is doing nothing else.

Usage: python -m ci.tools.studies.gate [sequence] [quiet] [compare] [speed] [--runs N]
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from ci.tools.program import ROOT, Argument, Checklist, call, cores, irgate, json_of
from ci.tools.studies.timing import LEAST_HISTORY, busy_machine, run_timed

SIMULATOR = ROOT / "build" / "harness" / "gate" / "irgate_simulate"
SUITES = ROOT / "suites"
MIXED_CASES = [
    SUITES / "conformance" / "convolution.mlir",
    SUITES / "conformance" / "tanh.mlir",
    SUITES / "models" / "attention_fp8.mlir",
    SUITES / "models" / "linear_loop.mlir",
]


def write_cases(folder: Path, size: int) -> Path:
    """One case for each of three ops, so that a fault can be planted in one."""
    suite = folder / f"ops{size}"
    suite.mkdir(exist_ok=True)
    tensor = f"tensor<{size}xf32>"
    for op in ("add", "multiply", "subtract"):
        (suite / f"{op}.mlir").write_text(
            f"func.func @main(%x: {tensor}, %y: {tensor}) -> {tensor} {{\n"
            f"  %0 = stablehlo.{op} %x, %y : {tensor}\n  return %0 : {tensor}\n}}\n"
        )
    return suite


def report(*arguments: Argument) -> dict[str, Any]:
    return json_of(*arguments, codes=(0, 1))


def regressions(document: dict[str, Any]) -> list[str]:
    return sorted(f"{Path(each['case']).name} {each['kind']}" for each in document["regressions"])


def study_sequence(folder: Path, checks: Checklist) -> None:
    suite = write_cases(folder, 100_000)
    history = folder / "sequence.db"

    def night(backend: str) -> dict[str, Any]:
        run_timed(suite, "--backend", backend, "--branch", "main", "--db", history)
        return report("gate", "--db", history)

    for _ in range(10):
        night("faulty")
    with busy_machine():
        verdict = night("faulty")
    checks.claim(verdict["passed"] and verdict["slow_machine"], f"busy: {verdict['summary']}")
    for when in ("that night", "the next night"):
        found = regressions(night("faulty:fault=slow,op=add"))
        checks.claim(found == ["add latency"], f"a slow op, {when}: {found}")
    irgate("history", "accept", "*/add", "--reason", "planted", "--db", history)
    found = regressions(night("faulty:fault=slow"))
    checks.claim(
        found == ["multiply latency", "subtract latency"], f"all slow, add accepted: {found}"
    )


def study_quiet(folder: Path, runs: int, checks: Checklist) -> None:
    history = folder / "quiet.db"
    for _ in range(runs + LEAST_HISTORY):
        run_timed(*MIXED_CASES, "--backend", "cpu", "--branch", "main", "--db", history)
    verdict = report("gate", "--replay", "--db", history)
    failed = sum(not each["passed"] for each in verdict["replay"])
    checks.claim(
        failed <= runs / 100,
        f"cpu against itself, {verdict['series']} series: {failed} of {runs} runs fail the gate",
        [
            f"{each['case']}: {each['summary']}, runs {each['detected']} to {each.get('ended', '')}"
            for each in verdict["changes"]
        ],
    )


def study_compare(folder: Path, runs: int, checks: Checklist) -> None:
    small = write_cases(folder, 100_000)

    def trial(name: str, cases: list[Path], a: str, b: str) -> dict[str, Any]:
        history = folder / f"{name}.db"
        run_timed(*cases, "--backend", f"a={a}", "--backend", f"b={b}", "--db", history)
        return report("compare", "a", "b", "--db", history)

    for backend, cases in (("cpu", MIXED_CASES), ("faulty", [small])):
        trials = [trial(backend, cases, backend, backend) for _ in range(runs)]
        changed = [
            each["summary"]
            for each in trials
            if each["verdict"] not in ("unchanged", "inconclusive")
        ]
        checks.claim(
            len(changed) <= runs / 20,
            f"{backend} against itself, {len(trials[0]['cases'])} cases: "
            f"a change in {len(changed)} of {runs}",
            changed,
        )
    planted = "faulty:fault=slow,factor=1.1,op=add"
    found = sum(
        regressions(trial("slow", [small], "faulty", planted)) == ["add latency"]
        for _ in range(runs)
    )
    checks.claim(found >= 0.8 * runs, f"10% in one of 3 cases: found in {found} of {runs}")


def study_speed(folder: Path, checks: Checklist) -> None:
    history = folder / "year.db"
    call(SIMULATOR, "write", history, "365", "5000")
    outcomes = [irgate("gate", "--db", history, codes=(1,)) for _ in range(5)]
    seconds = statistics.median(each.seconds for each in outcomes)
    megabytes = outcomes[0].peak_bytes / 1e6
    checks.claim(
        seconds < 2,
        f"365 nights of 5,000 series: {seconds:.2f} s and {megabytes:.0f} MB on {cores()} cores",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=["sequence", "quiet", "compare", "speed"])
    parser.add_argument("--runs", type=int, default=100)
    arguments = parser.parse_args()
    checks = Checklist()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        studies = {
            "sequence": lambda: study_sequence(folder, checks),
            "quiet": lambda: study_quiet(folder, arguments.runs, checks),
            "compare": lambda: study_compare(folder, arguments.runs, checks),
            "speed": lambda: study_speed(folder, checks),
        }
        for study in arguments.studies:
            if study not in studies:
                parser.error(f"there is no study '{study}'")
            studies[study]()
    return checks.exit_code


if __name__ == "__main__":
    sys.exit(main())
