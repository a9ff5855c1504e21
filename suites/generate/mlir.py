"""MLIR's spelling of types, constants and attributes."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from .elements import F32, F64, Array, Element, element_of


def tensor(shape: Iterable[int | str], element: str) -> str:
    return "tensor<" + "".join(f"{size}x" for size in shape) + element + ">"


def type_of(array: Array) -> str:
    return tensor(array.shape, element_of(array).spelling)


def types_of(arrays: Iterable[Array]) -> str:
    return ", ".join(map(type_of, arrays))


def real(value: float, digits: int | None = None) -> str:
    """MLIR takes a number without a point for an integer, even if it has an exponent."""
    text = repr(value) if digits is None else f"{value:.{digits}g}"
    mantissa, mark, exponent = text.partition("e")
    return mantissa + ("" if "." in mantissa else ".0") + mark + exponent


def _scalar(value: Any, element: Element) -> str:
    if element.kind == "bool":
        return "true" if value else "false"
    if element.kind == "complex":
        part = F32 if element.bits == 64 else F64
        return f"({_scalar(value.real, part)}, {_scalar(value.imag, part)})"
    if element.kind != "float":
        return str(int(value))
    number = float(value)
    if math.isfinite(number):
        return real(number, None if element is F64 else 9)
    # The NaN that a computation yields has a sign that depends on the processor.
    stored = element(math.nan if math.isnan(number) else number)
    return f"0x{int(stored.view(f'u{stored.itemsize}')):X}"


def _nested(array: Array, element: Element) -> str:
    if array.ndim == 0:
        return _scalar(array[()], element)
    return "[" + ", ".join(_nested(np.asarray(row), element) for row in array) + "]"


def dense(array: Array) -> str:
    """A constant with its type."""
    values = _nested(array, element_of(array)) if array.size else ""
    return f"dense<{values}> : {type_of(array)}"


def attributes(**values: Any) -> str:
    """Lists become arrays of i64, arrays become constants, and strings stand as they are."""

    def spell(value: Any) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, int):
            return f"{value} : i64"
        if isinstance(value, list | tuple):
            return f"array<i64: {', '.join(map(str, value))}>" if value else "array<i64>"
        return dense(value) if isinstance(value, np.ndarray) else str(value)

    pairs = ", ".join(f"{name} = {spell(value)}" for name, value in values.items())
    return f" {{{pairs}}}" if values else ""


def struct(mnemonic: str, **fields: Any) -> str:
    return f"#{mnemonic}<" + ", ".join(f"{name} = {value}" for name, value in fields.items()) + ">"


def region(parameters: Iterable[Element], *lines: str) -> str:
    """A region over the scalars %a, %b, ..."""
    named = zip("abcdefgh", parameters, strict=False)
    header = ", ".join(f"%{name}: tensor<{element.spelling}>" for name, element in named)
    return f"{{\n^bb0({header}):\n" + "".join(f"  {line}\n" for line in lines) + "}"


def applying(op: str, element: Element) -> str:
    """The region of a reduction by one op."""
    scalar = tensor((), element.spelling)
    return region(
        [element, element],
        f"%v = stablehlo.{op} %a, %b : {scalar}",
        f"stablehlo.return %v : {scalar}",
    )


def comparing(direction: str, element: Element, order: str = "", *payload: Element) -> str:
    """A region that compares its first two parameters, and ignores a pair for each payload."""
    scalar = tensor((), element.spelling)
    operands = "%a, %b" + (f", {order}" if order else "")
    return region(
        [each for each in (element, *payload) for _ in range(2)],
        f"%v = stablehlo.compare {direction}, {operands} : ({scalar}, {scalar}) -> tensor<i1>",
        "stablehlo.return %v : tensor<i1>",
    )
