"""Quantized types, by the specification's formulas. They enter and leave a case as integers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .case import EQUAL, Case, Cases
from .elements import F32, I4, I8, I16, I32, U8, Array, Element
from .mlir import attributes, struct, tensor, type_of


@dataclass(frozen=True)
class Quantization:
    """Scales are powers of two, so that only the last rounding is inexact."""

    storage: Element
    scales: Sequence[float]
    zero_points: Sequence[int]
    axis: int | None = None  # Always the last one here.
    limits: tuple[int, int] | None = None

    def type_of(self, array: Array) -> str:
        storage = self.storage.spelling.replace("ui", "u")
        storage += "<{}:{}>".format(*self.limits) if self.limits else ""
        pairs = ", ".join(f"{s}:{z}" for s, z in zip(self.scales, self.zero_points, strict=True))
        grid = f", {pairs}" if self.axis is None else f":{self.axis}, {{{pairs}}}"
        return tensor(array.shape, f"!quant.uniform<{storage}:f32{grid}>")

    def quantize(self, x: Array) -> Array:
        low, high = self.limits or (self.storage.limits.min, self.storage.limits.max)
        return self.storage(np.rint(np.clip(x / self.scales + self.zero_points, low, high)))

    def dequantize(self, stored: Array) -> Array:
        return F32((stored.astype(np.int64) - self.zero_points) * self.scales)

    def enter(self, index: int, stored: Array) -> str:
        types = f"({type_of(stored)}) -> {self.type_of(stored)}"
        return f"%q{index} = stablehlo.bitcast_convert %x{index} : {types}\n"

    def leave(self, stored: Array) -> str:
        return (
            f"\n%r = stablehlo.bitcast_convert %q : ({self.type_of(stored)}) -> {type_of(stored)}"
        )


QUANTIZATIONS = {
    "i8": Quantization(I8, [0.5], [-30]),
    "ui8": Quantization(U8, [0.25], [128]),
    "i4": Quantization(I4, [2.0], [0]),
    "i16": Quantization(I16, [0.125], [100]),
    "i32": Quantization(I32, [0.0625], [0]),
    "narrow_range": Quantization(I8, [0.5], [0], limits=(-127, 127)),
    "per_axis": Quantization(I8, [0.5, 2.0, 0.125], [-30, 0, 4], axis=1),
}
FINE, COARSE = Quantization(I8, [0.25], [2]), Quantization(I8, [0.5], [-4])


def conversions() -> Cases:
    x = F32([[0, 0.25, 0.75], [-1.3, 3, 5], [1000, -1000, -0.1]])
    for name, grid in QUANTIZATIONS.items():
        stored = grid.quantize(x)
        body = f"%q = stablehlo.uniform_quantize %x0 : ({type_of(x)}) -> {grid.type_of(x)}"
        yield Case("uniform_quantize", name, [x], body + grid.leave(stored), [stored])
        body = f"%r = stablehlo.uniform_dequantize %q0 : ({grid.type_of(x)}) -> {type_of(x)}"
        expected = [grid.dequantize(stored)]
        yield Case("uniform_dequantize", name, [stored], grid.enter(0, stored) + body, expected)


def quantized_op(
    op: str,
    stored: list[Array],
    formula: Callable[..., Array],
    result: Quantization,
    extra: str = "",
    source: Quantization = FINE,
) -> Case:
    """An op on quantized operands is the op on their real values, quantized again."""
    expected = result.quantize(formula(*map(source.dequantize, stored)))
    operands = ", ".join(f"%q{index}" for index in range(len(stored)))
    types = f"({', '.join(map(source.type_of, stored))}) -> {result.type_of(expected)}"
    body = "".join(source.enter(index, array) for index, array in enumerate(stored))
    body += f'%q = "stablehlo.{op}"({operands}){extra} : {types}' + result.leave(expected)
    return Case(op, "quantized", stored, body, [expected])


def cases() -> Cases:
    yield from conversions()
    a, b = I8([[2, -7, 127], [-128, 11, 40]]), I8([[5, 3, 127], [-100, -20, 9]])
    yield quantized_op("uniform_quantize", [a], np.positive, COARSE)
    yield quantized_op("add", [a, b], np.add, COARSE)
    yield quantized_op("multiply", [a, b], np.multiply, FINE)
    yield quantized_op("maximum", [a, b], np.maximum, FINE)
    yield quantized_op("negate", [a], np.negative, FINE)
    yield quantized_op("abs", [a], np.abs, FINE)
    yield quantized_op("transpose", [a], np.transpose, FINE, attributes(permutation=[1, 0]))

    symmetric = Quantization(I8, [0.25], [0])
    contraction = struct(
        "stablehlo.dot", lhs_contracting_dimensions=[1], rhs_contracting_dimensions=[0]
    )
    extra = attributes(dot_dimension_numbers=contraction)
    yield quantized_op("dot_general", [a, I8.sample(3, 2)], np.matmul, COARSE, extra, symmetric)
    extra = attributes(
        dimension_numbers="#stablehlo.conv<[b, f]x[i, o]->[b, f]>",
        feature_group_count=1,
        batch_group_count=1,
    )
    yield quantized_op("convolution", [a, I8.sample(3, 2)], np.matmul, COARSE, extra, symmetric)

    x, stored = F32.sample(4, 2), I8.sample(2, 3)
    for name, grid in (
        ("quantized_weights", Quantization(I8, [0.5], [0])),
        ("quantized_weights_per_axis", Quantization(I8, [0.5, 2.0, 0.25], [0, 0, 0], axis=1)),
    ):
        expected = x @ grid.dequantize(stored)
        types = f"({type_of(x)}, {grid.type_of(stored)}) -> {type_of(expected)}"
        body = f"%r = stablehlo.dot_general %x0, %q1, contracting_dims = [1] x [0] : {types}"
        yield Case(
            "dot_general", name, [x, stored], grid.enter(1, stored) + body, [expected], EQUAL
        )
