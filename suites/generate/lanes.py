"""Cases of elementwise ops, from a function of Python numbers."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from .case import EXACT, Cases, Rule, one_op
from .elements import E8M0, F32, WIDE_FLOATS, Element

Lane = Sequence[Any]  # An element of each operand.
Formula = Callable[..., Any]


def ieee(function: Formula) -> Formula:
    """A NumPy function in float64, which gives infinity or NaN where Python would raise."""

    def quietly(*values: float) -> float:
        with np.errstate(all="ignore"):
            return float(function(*map(np.float64, values)))

    return quietly


def pairs(values: Sequence[Any], strides: Iterable[int] = (0, 1, -1, 4)) -> list[Lane]:
    """Each value beside a few of the others, on either side."""
    count = len(values)
    chosen = {(index, (index + stride) % count) for stride in strides for index in range(count)}
    return [(values[first], values[second]) for first, second in sorted(chosen)]


def _group(lane: Lane, value: Any, element: Element, result: Element) -> str:
    """Backends often flush subnormals or disregard NaN, so those get cases of their own."""
    is_tiny = any(map(element.is_subnormal, lane)) or result.is_subnormal(value)
    if is_tiny and element in (*WIDE_FLOATS, E8M0):
        return "_subnormal"
    if element in WIDE_FLOATS and any(map(math.isnan, (*lane, value))):
        return "_nan"
    return ""


def lane_cases(
    op: str,
    element: Element,
    lanes: Iterable[Lane],
    formula: Formula,
    rule: Rule = EXACT,
    result: Element | None = None,
    suffix: str = "",
    **attributes: Any,
) -> Cases:
    """Leaves out the lanes whose result has no one right answer in the result's type."""
    result = result or element
    groups = defaultdict(list)
    for lane in lanes:
        value = formula(*lane)
        if result.kind != "float" or result.reaches(value):
            groups[_group(lane, value, element, result)].append((*lane, value))
    for group, members in sorted(groups.items()):
        *operands, values = zip(*members, strict=True)
        inputs = [element(operand) for operand in operands]
        name = element.name + suffix + group
        yield one_op(op, name, inputs, result(values), rule, **attributes)


def empty_case(
    op: str, arity: int, element: Element = F32, result: Element | None = None, **attributes: Any
) -> Cases:
    inputs = [element.sample(2, 0)] * arity
    yield one_op(op, "empty", inputs, (result or element).sample(2, 0), **attributes)
