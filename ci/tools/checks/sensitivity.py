"""Checks that each conformance case can fail: one expected element is moved just past its bound."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ci.tools.checks.cross_check import meets
from ci.tools.program import Checklist, describe, untimed
from suites.generate.case import Case, Rule, Ulps, Within
from suites.generate.conformance import conformance_cases, conformance_files
from suites.generate.elements import Array, element_of


def neighbours(value: Array, rule: Rule) -> Iterator[Array]:
    """Other values of the type, the nearest to the edge of the rule first."""
    element = element_of(value)
    if isinstance(rule, Within):
        yield element(value + 2 * rule.tolerance)
    elif element.kind == "float":
        steps = rule.count + 1 if isinstance(rule, Ulps) else 1
        with np.errstate(all="ignore"):
            yield -value if value == 0 else value
            for toward in (element.limits.max, element.limits.min):
                moved = value
                for _ in range(steps):
                    moved = np.asarray(np.nextafter(moved, element(toward)))
                yield moved
    elif element.kind != "bool":
        yield element(value.item() + 1)
    yield from map(element, (0, 1, 2))


def altered(case: Case) -> Case:
    first, *others = case.expected
    for value in neighbours(np.asarray(first.flat[-1]), case.rule):
        wrong = first.copy()
        wrong.flat[-1] = value
        if not meets(first, wrong, case.rule):
            return replace(case, expected=[wrong, *others])
    raise ValueError(f"{case.file}#{case.name} accepts every value that was tried")


def due_status(name: str) -> str:
    """Each backend chooses its own DEFAULT random bits, so other bits are no wrong answer."""
    return "weak" if name.endswith("/rng_bit_generator#default_open") else "fail"


def main() -> int:
    cases = [altered(case) for case in conformance_cases() if case.expected[0].size]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in conformance_files(cases).items():
            (Path(folder) / f"{name}.mlir").write_text(text)
        results = untimed(folder, "--backend", "reference")
    survivors = [describe(each) for each in results if each["status"] != due_status(each["case"])]
    checklist = Checklist()
    claim = f"{len(results) - len(survivors)} of {len(cases)} altered cases no longer pass"
    checklist.claim(len(results) == len(cases) and not survivors, claim, survivors)
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
