"""Measures how often verdicts are wrong: false alarms, and planted faults that are missed.

    .venv/bin/python -m ci.tools.studies.fault_rates [--full] [alarms] [faults] [elements]

Without --full it takes a sample that is small enough for CI. The programs in ../shared are left out
if that folder is absent.
"""

import argparse
import os
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ci.tools.program import (
    CORPUS,
    MOBILEBERT_DUMP,
    ROOT,
    SHARED,
    Checklist,
    Result,
    describe,
    json_of,
    run,
)

FAULTS = ("scale", "zeros", "nan", "drop_tail", "swap", "bf16", "fp8_flavour")
LEAST_CAUGHT = 0.98
BACKENDS_AT_A_TIME = 8  # Each is a process, with its own copy of the program.
LARGE_FLOPS = 1e8
LENGTH = "512"  # Of dynamic dimensions.
# Attention may round its probabilities to the type of its values.
ROUNDS_NARROWLY = re.compile(r"convert .*-> tensor<[^>]*(f16|f8E)|iree_linalg_ext\.attention")
JAX = CORPUS / "jax"


@dataclass(frozen=True)
class Effort:
    seeds: int
    large_seeds: int
    faults: int | None  # For each small program; None for every fault at every kind of op.
    large_faults: int


SAMPLE = Effort(seeds=2, large_seeds=0, faults=12, large_faults=0)
FULL = Effort(seeds=20, large_seeds=3, faults=None, large_faults=16)


@dataclass(frozen=True)
class Program:
    path: Path
    ops: list[str]
    results: list[str]
    is_large: bool

    @classmethod
    def read(cls, path: Path) -> "Program":
        report = json_of("inspect", path)
        entry = report["modules"][0]["functions"][0]
        is_large = entry["flops"] > LARGE_FLOPS or path.parent.name == "workloads"
        return cls(path, sorted(entry["ops"]), entry["results"], is_large)

    @property
    def name(self) -> str:
        path = self.path.parent if self.path.stem == "model" else self.path.with_suffix("")
        return f"{path.parent.name}/{path.name}"

    def seeds(self, effort: Effort) -> range:
        is_stored = self.path.stem == "model"
        return range(1 if is_stored else effort.large_seeds if self.is_large else effort.seeds)

    def judge(self, backends: Iterable[str], seed: int = 0) -> list[Result]:
        specs = [f"--backend=b{index}={spec}" for index, spec in enumerate(backends)]
        results: list[Result] = []
        for first in range(0, len(specs), BACKENDS_AT_A_TIME):
            some = specs[first : first + BACKENDS_AT_A_TIME]
            results += run(
                self.path, *some, "--no-bench", f"--seed={seed}", "--dim", LENGTH
            ).results
        return sorted(results, key=lambda result: int(result["backend"][1:]))


def find_programs(effort: Effort, scratch: Path) -> list[Program]:
    """Each JAX program counts twice: with its stored data, and with generated data."""
    paths = [*(ROOT / "suites").glob("models/*.mlir"), *(ROOT / "suites").glob("dialects/*.mlir")]
    paths += SHARED.glob("workloads/*.mlir")
    (scratch / "jax").mkdir()
    for model in JAX.glob("stablehlo/*/model.mlir"):
        paths += [model, shutil.copyfile(model, scratch / "jax" / f"{model.parent.name}.mlir")]
    paths += [MOBILEBERT_DUMP] if MOBILEBERT_DUMP.exists() else []
    programs = map(Program.read, sorted(paths))
    return [program for program in programs if effort.large_seeds or not program.is_large]


def claim_all_pass(checklist: Checklist, results: Sequence[Result], subject: str) -> None:
    alarms = [describe(result) for result in results if result["status"] != "pass"]
    used = max(result.get("error", {}).get("budget_used") or 0 for result in results)
    claim = f"{subject}: {len(alarms)} false alarms in {len(results)}, most budget used {used:.2f}"
    checklist.claim(not alarms, claim, alarms)


def measure_alarms(checklist: Checklist, programs: Sequence[Program], effort: Effort) -> None:
    if JAX.is_dir():
        stored = run(JAX / "stablehlo", JAX / "hlo", "--backend=reference", "--no-bench").results
        claim_all_pass(checklist, stored, "XLA's stored outputs")
    for size, seeds in (("small", effort.seeds), ("large", effort.large_seeds)):
        chosen = [program for program in programs if program.is_large == (size == "large")]
        results = [
            {**result, "case": f"{program.name}, seed {seed}"}
            for program in chosen
            for seed in program.seeds(effort)
            for result in program.judge(["cpu"], seed)
        ]
        if results:
            claim_all_pass(checklist, results, f"cpu, {len(chosen)} {size} programs, {seeds} seeds")


def plan_faults(program: Program, effort: Effort) -> list[str]:
    places = ["", *(f",op={op}" for op in program.ops)]
    has_fp8 = "f8E" in program.path.read_text()
    faults = [fault for fault in FAULTS if fault != "fp8_flavour" or has_fp8]
    every = [f"fault={fault}{place}" for fault in faults for place in places]
    count = effort.large_faults if program.is_large else effort.faults or len(every)
    return random.Random(program.name).sample(every, min(count, len(every)))


def is_missed(result: Result) -> bool:
    """A fault in a loop's counter or an index may stop the run instead, which is as loud."""
    return result["status"] in ("pass", "weak")


def is_planted(result: Result) -> bool:
    """`faulty` refuses a fault that changes no output."""
    return bool(result["status"] != "unsupported")


def claim_caught(checklist: Checklist, outcomes: dict[str, Result], subject: str) -> None:
    planted = {name: result for name, result in outcomes.items() if is_planted(result)}
    misses = {name: result for name, result in planted.items() if is_missed(result)}
    unrun = [
        f"{name}: {describe(result)}"
        for name, result in planted.items()
        if result["phase"] not in ("execute", "compare")
    ]
    checklist.claim(not unrun, f"{subject}: {len(unrun)} runs end before their fault", unrun)
    count = len(planted) - len(unrun)
    caught = count - len(misses)
    share = caught / max(count, 1)
    claim = f"{subject}: {caught} of {count} faults that change a result are caught: {share:.2%}"
    checklist.claim(share >= LEAST_CAUGHT, claim)
    for name, result in misses.items():
        print(f"          missed {name}: {result['error']['budget_used']:.2f} of the budget")


def measure_faults(checklist: Checklist, programs: Sequence[Program], effort: Effort) -> None:
    """A fault that passes is run again in double precision. If it changes no output there, it only
    moved roundings, and the backend's answer is as right as any."""
    outcomes, neutral = {}, 0
    for program in programs:
        faults = plan_faults(program, effort)
        results = program.judge(f"faulty:{fault},changes=bits" for fault in faults)
        for fault, result in zip(faults, results, strict=True):
            if is_missed(result):
                (again,) = program.judge([f"faulty:{fault},changes=truth"])
                if not is_planted(again):
                    neutral += 1
                    continue
            outcomes[f"{program.name}, {fault}"] = result
    claim_caught(checklist, outcomes, f"{len(programs)} programs")
    print(f"          {neutral} more only moved roundings, and passed")

    if effort is FULL:
        specs = [f"--backend={fault}=faulty:fault={fault},changes=bits" for fault in FAULTS]
        suites = [ROOT / "suites" / "conformance", ROOT / "suites" / "iree"]
        results = run(*suites, *specs, "--no-bench").results
        outcomes = {f"{result['case']}, {result['backend']}": result for result in results}
        claim_caught(checklist, outcomes, "the built-in cases with checks, at the result")


def measure_elements(checklist: Checklist, programs: Sequence[Program], effort: Effort) -> None:
    """Bounds grow with magnitude, so a nudge of the largest element stands for every other, as long
    as none is set aside."""
    count, least, misses = 0, float("inf"), []
    for program in programs:
        if ROUNDS_NARROWLY.search(program.path.read_text()):
            continue
        floats = [i for i, each in enumerate(program.results) if re.search("f(32|64)", each)]
        nudges = [f"faulty:fault=nudge,result={index}" for index in floats]
        for seed in program.seeds(effort):
            clean, *results = program.judge(["faulty", *nudges], seed)
            for index, result in zip(floats, results, strict=True):
                count += 1
                least = min(least, result.get("error", {}).get("budget_used") or float("inf"))
                if result["status"] != "fail" or f"output {index}: set aside" in clean["message"]:
                    misses.append(f"{program.name}, seed {seed}, output {index}")
    claim = (
        f"one element off by 5% of the RMS is caught in {count - len(misses)} of {count} outputs"
    )
    checklist.claim(count > 0 and not misses, f"{claim}, at {least:.0f} times the bound", misses)


STUDIES = {"alarms": measure_alarms, "faults": measure_faults, "elements": measure_elements}


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--full", action="store_true", help="every program, seed and kind of op")
    parser.add_argument("studies", nargs="*", help="of alarms, faults and elements; default: all")
    arguments = parser.parse_args()
    if unknown := set(arguments.studies) - set(STUDIES):
        parser.error(f"no such study: {', '.join(sorted(unknown))}")
    os.environ.setdefault("IRGATE_CACHE_DIR", str(ROOT / "build" / "cache"))
    os.environ["IRGATE_MAX_LOOP_SECONDS"] = "2"  # A fault in its counter makes a loop endless.
    effort = FULL if arguments.full else SAMPLE
    checklist = Checklist()
    with tempfile.TemporaryDirectory() as scratch:
        programs = find_programs(effort, Path(scratch))
        for study in arguments.studies or STUDIES:
            STUDIES[study](checklist, programs, effort)
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
