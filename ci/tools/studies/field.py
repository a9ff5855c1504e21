"""Measures verdicts on programs that are not irgate's own: honest ones, and ones with a bug.

    .venv/bin/python -m ci.tools.studies.field honest --backend SPEC [--seeds FIRST COUNT]
    .venv/bin/python -m ci.tools.studies.field bugs [--seeds FIRST COUNT]
    .venv/bin/python -m ci.tools.studies.field numerics    # which bugs does each one excuse?
    .venv/bin/python -m ci.tools.studies.field allowed --backend SPEC

`--folder` is ../shared/field, or what ci.tools.studies.unseen has written.
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ci.tools.program import (
    PROGRAM,
    ROOT,
    SHARED,
    Argument,
    Checklist,
    Result,
    call,
    describe,
    irgate,
    run,
)

MOST_WEAK = 0.02
LEAST_CAUGHT = 0.95
LEAST_CAUGHT_OF_A_TYPE = 0.90

# By how their names start, the bugs that are no more than what each numerics allows.
DESCRIBED_BUGS = {
    "tf32": (),
    "bf16_passes": (),
    "narrow_dot": ("acc_bf16_",),
    "truncating_dot": (),
    "fast_convolution": (),
    "approximate_math": (),
    # The last changes nothing that bf16 can show, except what becomes of an infinity.
    "finite_only": ("nan_lost_", "cond_overflow_branch", "drop_weight_decay_bf16"),
}


@dataclass(frozen=True)
class Study:
    folder: Path
    backends: Sequence[str]
    seeds: range
    jobs: Sequence[str]
    checklist: Checklist

    def judge(self, path: Path, backend: str, *flags: Argument) -> list[Result]:
        return [
            {**result, "name": Path(result["case"]).name, "case": f"{result['case']}, seed {seed}"}
            for seed in self.seeds
            for result in run(
                path, f"--backend={backend}", f"--seed={seed}", "--no-bench", *self.jobs, *flags
            ).results
        ]


def show(results: Sequence[Result]) -> None:
    for result in results:
        print(f"          {describe(result)[:240]}")


def measure_honest(study: Study) -> None:
    """One run has all the backends, so that each bound is derived once."""
    first, *others = (f"b{index}={spec}" for index, spec in enumerate(study.backends))
    every = study.judge(study.folder / "honest", first, *(f"--backend={each}" for each in others))
    for index, backend in enumerate(study.backends):
        results = [result for result in every if result["backend"] == f"b{index}"]
        counts = Counter(result["status"] for result in results)
        ran = len(results) - counts["unsupported"]
        matched = counts["pass"] + counts["weak"]
        holds = 0 < matched == ran and counts["weak"] <= MOST_WEAK * len(results)
        tally = ", ".join(f"{count} {status}" for status, count in counts.most_common())
        study.checklist.claim(holds, f"{backend}: {tally}")
        show([result for result in results if result["status"] not in ("pass", "unsupported")])


def build_broken_compiler(study: Study, scratch: Path) -> str:
    """The spec of a backend that runs each program's buggy twin in its place."""
    plugin, twins = scratch / "twin.so", scratch / "twins"
    source = SHARED / "tools" / "twin.c"
    call("cc", "-shared", "-fPIC", "-I", ROOT / "harness" / "include", source, "-o", plugin, "-ldl")
    twins.mkdir()
    for buggy in (study.folder / "bugs" / "buggy").glob("*.mlir"):
        irgate("convert", buggy, "--lifted", "-o", twins / buggy.name)
    return f"plugin:path={plugin},engine={PROGRAM.parent}/backends/reference.so,twins={twins}"


def claim_caught(study: Study, results: Sequence[Result], subject: str, least: float) -> None:
    caught = sum(result["status"] == "fail" for result in results)
    share = caught / len(results)
    study.checklist.claim(
        share >= least, f"{subject}: {caught} of {len(results)} fail, {share:.1%}"
    )


def measure_bugs(study: Study) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        backend = build_broken_compiler(study, Path(scratch))
        results = study.judge(study.folder / "bugs" / "original", backend)
    claim_caught(study, results, "all bugs", LEAST_CAUGHT)
    for suffix in sorted({result["name"].rpartition("_")[2] for result in results}):
        chosen = [result for result in results if result["name"].endswith(f"_{suffix}")]
        claim_caught(study, chosen, suffix, LEAST_CAUGHT_OF_A_TYPE)
    show([result for result in results if result["status"] != "fail"])


def measure_numerics(study: Study) -> None:
    originals = study.folder / "bugs" / "original"
    with tempfile.TemporaryDirectory() as scratch:
        backend = build_broken_compiler(study, Path(scratch))
        strict = study.judge(originals, backend)
        # Only a bug that is caught can be excused.
        claim_caught(study, strict, "without numerics", LEAST_CAUGHT)
        for numerics, described in DESCRIBED_BUGS.items():
            lenient = study.judge(originals, backend, f"--numerics={numerics}")
            excused = sorted(
                {
                    before["name"]
                    for before, after in zip(strict, lenient, strict=True)
                    if before["status"] == "fail" and after["status"] != "fail"
                }
            )
            holds = all(name.startswith(described) for name in excused)
            study.checklist.claim(holds, f"{numerics} excuses: {', '.join(excused) or 'none'}")


def measure_allowed(study: Study) -> None:
    """Stored outputs stand for other implementations."""
    allowed = study.folder / "allowed"
    for backend in study.backends:
        always = study.judge(allowed / "always", backend)
        study.checklist.claim_status(
            always, "pass weak", f"{backend}: what is always allowed does not fail"
        )
        blunt = study.judge(study.folder / "blunt", backend)
        study.checklist.claim_status(
            blunt, "fail weak", f"{backend}: 1.5 times the right output is no pass"
        )
        # The stored outputs of narrow_dot are exact, and it is IREE that departs from them.
        departs = backend.startswith("iree")
        for name in DESCRIBED_BUGS:
            if not (allowed / name).is_dir() or departs != (name == "narrow_dot"):
                continue
            strict = study.judge(allowed / name, backend)
            names_it = all(each["status"] == "fail" and name in each["message"] for each in strict)
            details = [describe(each) for each in strict]
            study.checklist.claim(names_it, f"{backend}: a failure names {name}", details)
            lenient = study.judge(allowed / name, backend, f"--numerics={name}")
            study.checklist.claim_status(lenient, "pass", f"{backend}: it passes with {name}")


STUDIES = {
    "honest": measure_honest,
    "bugs": measure_bugs,
    "numerics": measure_numerics,
    "allowed": measure_allowed,
}


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("studies", nargs="+", choices=list(STUDIES))
    parser.add_argument("--folder", type=Path, default=SHARED / "field")
    parser.add_argument("--backend", action="append", help="default: cpu")
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 1), metavar=("FIRST", "COUNT"))
    parser.add_argument("--jobs", help="as for irgate run")
    arguments = parser.parse_args()
    first, count = arguments.seeds
    study = Study(
        arguments.folder,
        arguments.backend or ["cpu"],
        range(first, first + count),
        [f"--jobs={arguments.jobs}"] if arguments.jobs else [],
        Checklist(),
    )
    for name in arguments.studies:
        STUDIES[name](study)
    return study.checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
