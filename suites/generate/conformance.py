"""Gathers the cases of every family of ops into files."""

from collections import defaultdict

from . import (
    algebra,
    arithmetic,
    control,
    conversion,
    dynamic,
    functions,
    indexing,
    movement,
    process,
    quantized,
    regions,
    solvers,
)
from .case import Case

FAMILIES = (
    arithmetic,
    functions,
    conversion,
    quantized,
    movement,
    indexing,
    dynamic,
    algebra,
    solvers,
    regions,
    control,
    process,
)


def conformance_cases() -> list[Case]:
    return [case for family in FAMILIES for case in family.cases()]


def conformance_files(cases: list[Case]) -> dict[str, str]:
    files: dict[str, dict[str, str]] = defaultdict(dict)
    for case in cases:
        if case.name in files[case.file]:
            raise ValueError(f"two cases are named {case.file}#{case.name}")
        files[case.file][case.name] = case.as_test()
    return {name: "\n".join(tests.values()) for name, tests in files.items()}
