"""Runs the conformance cases on XLA:CPU, to show that an honest backend can meet them.

Every case that XLA refuses or fails must have a line in xla_departures.txt, and every line there
must still match such a case.
"""

import fnmatch
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from ci.tools.program import cores
from suites.generate import xla
from suites.generate.case import EXACT, Case, Rule, Ulps, Within
from suites.generate.conformance import conformance_cases
from suites.generate.elements import Array, element_of

DEPARTURES = Path(__file__).with_name("xla_departures.txt")


def ordinal(array: Array) -> Array:
    """Floats as integers that count the values between them."""
    sizes = np.abs(array).view(f"u{array.itemsize}").astype(object)
    return np.where(np.signbit(array), -sizes, sizes)


def meets(actual: Array, expected: Array, rule: Rule) -> bool:
    actual, expected = np.atleast_1d(actual, expected)
    if isinstance(rule, Within):
        error = actual.astype(complex) - expected.astype(complex)
        return bool((np.maximum(abs(error.real), abs(error.imag)) <= rule.tolerance).all())
    if element_of(expected).kind != "float":
        return np.array_equal(actual, expected)
    if rule == EXACT and not np.isnan(expected).any():
        return actual.tobytes() == expected.tobytes()
    finite = np.isfinite(actual) & np.isfinite(expected)
    near = abs(ordinal(actual) - ordinal(expected)) <= (rule.count if isinstance(rule, Ulps) else 0)
    same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    return bool(np.where(finite, near, same).all())


def complaint(case: Case) -> str | None:
    if "f6E" in case.name:
        return "has no 6-bit floats"
    try:
        outputs = xla.run(xla.parse(case.as_program()), case.inputs)
    except Exception as error:  # jaxlib raises several unrelated classes.
        return "refused: " + " ".join(str(error).split())[:300]
    for actual, expected in zip(outputs, case.expected, strict=True):
        if not meets(actual, expected, case.rule):
            return f"gave {actual.tolist()}, not {expected.tolist()}"
    return None


def main() -> int:
    lines = DEPARTURES.read_text().splitlines()
    patterns = [word for line in lines if not line.startswith("#") for word in line.split()]
    cases = conformance_cases()
    with ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn")) as pool:
        answers = zip(cases, pool.map(complaint, cases, chunksize=50), strict=True)
        complaints = {f"{case.file}#{case.name}": text for case, text in answers if text}

    explained = {name for pattern in patterns for name in fnmatch.filter(complaints, pattern)}
    problems = [f"{name}: XLA {text}" for name, text in complaints.items() if name not in explained]
    problems += [
        f"{DEPARTURES}: XLA meets every case that matches {pattern}"
        for pattern in patterns
        if not fnmatch.filter(complaints, pattern)
    ]
    print(*problems, f"XLA meets {len(cases) - len(complaints)} of {len(cases)} cases", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
