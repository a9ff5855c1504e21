"""A conformance case: inputs, a few ops, expected values and the rule that compares them."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .elements import Array, element_of
from .mlir import attributes, dense, real, type_of, types_of


@dataclass(frozen=True)
class Exact:
    """The same value. Zeros of a real type must agree in sign, unless a NaN is expected too."""


@dataclass(frozen=True)
class Equal:
    """Equal as numbers, for sums whose zeros have a sign that depends on their order."""


@dataclass(frozen=True)
class Ulps:
    count: int


@dataclass(frozen=True)
class Within:
    tolerance: float


Rule = Exact | Equal | Ulps | Within
EXACT, EQUAL = Exact(), Equal()

OPEN_CORNER = "The specification leaves this open. These are XLA's answers."


def scaled(epsilons: int, expected: Array) -> Within:
    """A bound relative to the largest element, for results that may cancel."""
    epsilon = float(element_of(expected).limits.eps)
    largest = float(np.abs(expected.astype(complex)).max(initial=1))
    return Within(float(f"{epsilons * epsilon * largest:.1e}"))


def _check(value: str, expected: Array, rule: Rule) -> str:
    kind, tensor = element_of(expected).kind, type_of(expected)
    if isinstance(rule, Within):
        tolerance = f"{{tolerance = {real(rule.tolerance)} : f64}}"
        return f"check.expect_almost_eq_const {value}, {dense(expected)} {tolerance}"
    if kind == "float" and (isinstance(rule, Ulps) or np.isnan(expected).any()):
        wanted = "%expected" + value.removeprefix("%r").lstrip("#")
        bound = f"max_ulp_difference = {rule.count if isinstance(rule, Ulps) else 0}"
        return (
            f"{wanted} = stablehlo.constant {dense(expected)}\n"
            f"check.expect_close {value}, {wanted}, {bound} : {tensor}, {tensor}"
        )
    if kind == "float" and rule == EXACT:
        # IREE's form of this check compares bytes; StableHLO's takes -0 for +0.
        return f"check.expect_eq_const({value}, {dense(expected)}) : {tensor}"
    return f"check.expect_eq_const {value}, {dense(expected)}"


def operand_names(count: int) -> list[str]:
    return [f"%x{index}" for index in range(count)]


@dataclass(frozen=True)
class Case:
    """`body` reads %x0, %x1, ... and defines %r, which has a result for each expected array."""

    file: str
    name: str
    inputs: Sequence[Array]
    body: str
    expected: Sequence[Array]
    rule: Rule = EXACT
    helpers: str = ""  # Private functions.
    note: str = ""

    @property
    def results(self) -> list[str]:
        count = len(self.expected)
        return ["%r"] if count == 1 else [f"%r#{index}" for index in range(count)]

    def noting(self, note: str) -> "Case":
        return replace(self, note=note)

    def as_test(self) -> str:
        """A self-checking function."""
        named = zip(operand_names(len(self.inputs)), self.inputs, strict=True)
        lines = [f"{name} = util.unfoldable_constant {dense(array)}" for name, array in named]
        lines.append(self.body)
        checked = zip(self.results, self.expected, strict=True)
        lines += [_check(value, expected, self.rule) for value, expected in checked]
        comment = "".join(f"// {line}\n" for line in textwrap.wrap(self.note, 97))
        return comment + function(f"@{self.name}()", *lines, "return") + self.helpers

    def as_program(self) -> str:
        """A plain module without checks, which any StableHLO compiler can take."""
        outputs = types_of(self.expected)
        signature = f"@main({parameters(self.inputs)}) -> ({outputs})"
        last = f"return {', '.join(self.results)} : {outputs}"
        return function(signature, self.body, last) + self.helpers


Cases = Iterator[Case]


def block(text: str) -> str:
    """The text of an indented triple-quoted string."""
    return textwrap.dedent(text).strip()


def function(signature: str, *lines: str) -> str:
    body = textwrap.indent("\n".join(lines), "  ")
    return f"func.func {signature} {{\n{body}\n}}\n"


def parameters(inputs: Sequence[Array]) -> str:
    return ", ".join(f"%x{index}: {type_of(array)}" for index, array in enumerate(inputs))


def define(count: int) -> str:
    return "%r" if count == 1 else f"%r:{count}"


def generic(
    op: str,
    inputs: Sequence[Array],
    outputs: Sequence[Array],
    regions: Sequence[str] = (),
    **values: Any,
) -> str:
    """One op on all the inputs, in generic form. Its dialect is StableHLO unless it names one."""
    name = op if "." in op else f"stablehlo.{op}"
    bodies = f" ({', '.join(regions)})" if regions else ""
    results = types_of(outputs) if len(outputs) == 1 else f"({types_of(outputs)})"
    return (
        f'{define(len(outputs))} = "{name}"({", ".join(operand_names(len(inputs)))}){bodies}'
        f"{attributes(**values)} : ({types_of(inputs)}) -> {results}"
    )


def one_op(
    op: str,
    name: str,
    inputs: Sequence[Array],
    expected: Array | Sequence[Array],
    rule: Rule = EXACT,
    regions: Sequence[str] = (),
    **values: Any,
) -> Case:
    outputs = list(expected) if isinstance(expected, list | tuple) else [np.asarray(expected)]
    body = generic(op, inputs, outputs, regions, **values)
    return Case(op.rpartition(".")[2], name, inputs, body, outputs, rule)
