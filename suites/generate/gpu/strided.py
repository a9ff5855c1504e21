"""Reductions, copies and elementwise ops that are large enough to take each path of a kernel."""

from collections.abc import Iterator

from ..mlir import tensor
from .program import program

INITIAL = {"add": "3", "maximum": "-100", "minimum": "100", "xor": "5"}


def reduction(name: str, op: str, element: str, shape: list[int], dimensions: list[int]) -> str:
    given, scalar = tensor(shape, element), tensor((), element)
    result = tensor([size for d, size in enumerate(shape) if d not in dimensions], element)
    initial = INITIAL[op] + ("" if element.startswith("i") else ".0")
    return program(
        name,
        [given],
        result,
        f"%initial = stablehlo.constant dense<{initial}> : {scalar}",
        f"%r = stablehlo.reduce(%x0 init: %initial) applies stablehlo.{op}",
        f"    across dimensions = {dimensions} : ({given}, {scalar}) -> {result}",
    )


def transposition(name: str, element: str, shape: list[int], order: list[int]) -> str:
    given, result = tensor(shape, element), tensor([shape[d] for d in order], element)
    op = f"stablehlo.transpose %x0, dims = {order} : ({given}) -> {result}"
    return program(name, [given], result, f"%r = {op}")


def window(name: str, element: str, first: int, width: int) -> str:
    """Part of each row, plus a vector."""
    given, row, result = (tensor(shape, element) for shape in ([37, 72], [width], [37, width]))
    return program(
        name,
        [given, row],
        result,
        f"%part = stablehlo.slice %x0 [0:37, {first}:{first + width}] : ({given}) -> {result}",
        f"%rows = stablehlo.broadcast_in_dim %x1, dims = [1] : ({row}) -> {result}",
        f"%r = stablehlo.add %part, %rows : {result}",
    )


def cases() -> Iterator[str]:
    yield reduction("short_rows", "add", "f32", [301, 7], [1])
    yield reduction("aligned_rows", "maximum", "f16", [9, 1028], [1])
    yield reduction("rows_in_segments", "add", "i32", [2, 70001], [1])
    yield reduction("columns", "minimum", "bf16", [5, 259], [0])
    yield reduction("columns_in_segments", "add", "f32", [600, 67], [0])
    yield reduction("outer_and_inner", "xor", "i8", [6, 11, 12], [0, 2])
    yield reduction("six_axes_each", "add", "i64", [2] * 12, list(range(0, 12, 2)))
    yield transposition("matrix", "f8E4M3FNUZ", [67, 131], [1, 0])
    yield transposition("aligned_matrices", "f16", [68, 3, 132], [2, 1, 0])
    yield transposition("whole_rows", "bf16", [5, 7, 12], [1, 0, 2])
    yield transposition("seven_axes", "f32", [2, 3, 4, 2, 5, 3, 2], [6, 5, 4, 3, 2, 1, 0])
    for element in ("i8", "f16", "f32", "f64"):
        yield window(f"{element}_aligned_window", element, 4, 64)
    yield window("shifted_window", "f32", 3, 64)
    yield window("ragged_window", "f32", 4, 61)
