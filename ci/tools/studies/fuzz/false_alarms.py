"""Asks NumPy for a second opinion on each wrong result that `fuzz` reports.

Integers and booleans must be exact. A float output is wrong if its largest distance from NumPy's
float64 result is over 8 times that of NumPy in the declared types, and also spoils over half of
the digits of the largest element. The rule is generous, so it errs towards false alarms.
"""

import argparse
import json
import math
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from jaxlib.mlir import ir

from ci.tools.program import Checklist, irgate
from suites.generate.elements import Array, Element

from .elementwise import UndecidedError, require
from .evaluator import Program, as_declared, as_float64

MARGIN = 8

Verdict = Literal["confirmed", "false alarm", "not judged"]


def distance(x: Array, y: Array) -> float:
    """The largest difference, where NaN is infinitely far from anything."""
    largest = float(abs(x - y).max(initial=0))
    return math.inf if math.isnan(largest) else largest


@dataclass(frozen=True)
class Answer:
    """NumPy's two results for one output."""

    element: Element
    declared: Array
    wide: Array

    def allowance(self) -> float:
        own_error = distance(self.declared, self.wide)
        # Programs are grown to stay finite, so this is rather an overflow within SciPy.
        require(math.isfinite(own_error), "NumPy's own result is not finite")
        largest = abs(self.wide).max(initial=0)
        return max(MARGIN * own_error, math.sqrt(self.element.limits.eps) * float(largest))

    def compare(self, output: Array) -> tuple[bool, str]:
        """Whether the output is wrong, and the evidence."""
        if self.element.is_inexact:
            error = distance(as_float64(output, self.element), self.wide)
            allowance = self.allowance()
            return error > allowance, f"off by {error:.2g}, where {allowance:.2g} is allowed"
        require(self.declared == self.wide, "an integer depends on how floats are rounded")
        count = np.count_nonzero(output != self.wide)
        return bool(count), f"{count} of {output.size} elements differ"


def load(folder: Path, stem: str, elements: Sequence[Element]) -> list[Array]:
    """The files hold raw bytes for the types that NumPy lacks."""
    return [
        np.load(folder / f"{stem}_{index}.npy").view(element.scalar)
        for index, element in enumerate(elements)
    ]


def backend_outputs(case: Path, backend: str, elements: Sequence[Element]) -> list[Array]:
    with tempfile.TemporaryDirectory() as folder:
        outcome = irgate("exec", case, "--backend", backend, "--output-dir", folder, codes=(0, 2))
        require(outcome.code == 0, outcome.log.partition("\n")[0])
        return load(Path(folder), "output", elements)


def compare_all(answers: Sequence[Answer], outputs: Sequence[Array]) -> tuple[bool, str]:
    """The evidence is that of the wrong outputs, if there are any."""
    each = [answer.compare(output) for answer, output in zip(answers, outputs, strict=True)]
    is_any_wrong = any(is_wrong for is_wrong, _ in each)
    return is_any_wrong, "; ".join(
        f"output {index}: {evidence}"
        for index, (is_wrong, evidence) in enumerate(each)
        if is_wrong == is_any_wrong
    )


def answers_of(program: Program, inputs: Sequence[Array]) -> list[Answer]:
    declared, wide = program.evaluate(inputs, as_declared), program.evaluate(inputs, as_float64)
    return list(map(Answer, program.outputs, declared, wide))


@dataclass(frozen=True)
class Opinion:
    name: str
    verdict: Verdict
    evidence: str
    dispute: str | None = None  # How irgate's expected outputs are wrong by NumPy.

    def __str__(self) -> str:
        flag = f"; irgate's expected values are disputed: {self.dispute}" if self.dispute else ""
        return f"{self.verdict:<12} {self.name}: {self.evidence}{flag}"


def judge(finding: dict[str, Any], backend: str) -> Opinion:
    name, case, dispute = finding["name"], Path(finding["folder"]), None
    try:
        program = Program((case / "model.mlir").read_text())
        answers = answers_of(program, load(case, "input", program.inputs))
        expected = load(case, "output", program.outputs)
        is_disputed, how = compare_all(answers, expected)
        dispute = how if is_disputed else None
        outputs = backend_outputs(case, backend, program.outputs)
        is_wrong, evidence = compare_all(answers, outputs)
        # Outputs other than those that failed say nothing about the alarm.
        is_as_expected = all(map(np.array_equal, outputs, expected))
        did_repeat = not is_as_expected and (is_wrong or finding["ops"] is not None)
        require(did_repeat, "the failure does not come again")
    except (UndecidedError, ir.MLIRError, np.linalg.LinAlgError, OSError) as error:
        return Opinion(name, "not judged", " ".join(str(error).split()), dispute)
    return Opinion(name, "confirmed" if is_wrong else "false alarm", evidence, dispute)


def review(report: dict[str, Any], backend: str) -> int:
    opinions = []
    for finding in report["findings"]:
        if finding["status"] == "fail":
            opinions.append(judge(finding, backend))
            print(opinions[-1], flush=True)
        else:
            print(f"{'no result':<12} {finding['name']}")

    statuses = ", ".join(f"{count} {name}" for name, count in report["statuses"].items() if count)
    counts = Counter(opinion.verdict for opinion in opinions)
    verdicts = ", ".join(f"{verdict}: {counts[verdict]}" for verdict in get_args(Verdict))
    print(f"{report['programs']} programs on {report['version']}: {statuses}")
    print(f"findings: {len(report['findings'])}, of a wrong result: {len(opinions)}, {verdicts}")

    checks = Checklist()
    for claim, exceptions in {
        "no finding is a false alarm": [o.name for o in opinions if o.verdict == "false alarm"],
        "every wrong result is judged": [o.name for o in opinions if o.verdict == "not judged"],
        "NumPy disputes none of irgate's expected outputs": [o.name for o in opinions if o.dispute],
    }.items():
        checks.claim(not exceptions, claim, exceptions)
    return checks.exit_code


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", required=True, metavar="SPEC")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--programs", type=int, default=1000)
    parser.add_argument("--report", type=Path, help="the JSON of a finished run on that backend")
    options = parser.parse_args()
    if options.report:
        return review(json.loads(options.report.read_text()), options.backend)
    with tempfile.TemporaryDirectory() as folder:
        outcome = irgate(
            *("fuzz", "--backend", options.backend, "--output-dir", folder, "--json", "-"),
            *("--seed", str(options.seed), "--programs", str(options.programs)),
            codes=(0, 1),
        )
        return review(json.loads(outcome.output), options.backend)


if __name__ == "__main__":
    sys.exit(main())
