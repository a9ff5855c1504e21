"""Ops that move elements by a fixed pattern. Expected values come from NumPy."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .case import Case, Cases, one_op
from .elements import E8M0, ELEMENTS, F32, I32, NUMBERS, Array
from .mlir import type_of
from .operands import counting, each_width


def constants() -> Cases:
    for element in ELEMENTS:
        if element.bits >= 8:
            # The check spells these values in decimal, so each spelling tests the other.
            values = element(element.edges())
            literal = f'dense<"0x{values.tobytes().hex().upper()}"> : {type_of(values)}'
            yield Case("constant", element.name, [], f"%r = stablehlo.constant {literal}", [values])
    for name, literal, expected in (
        ("splat", "1.5", F32(np.full((2, 3), 1.5))),
        ("scalar", "0x40490FDB", F32(math.pi)),
        ("empty", "", F32.sample(0, 3)),
    ):
        body = f"%r = stablehlo.constant dense<{literal}> : {type_of(expected)}"
        yield Case("constant", name, [], body, [expected])
    body = "%r = chlo.constant dense<7> : tensor<2xi32>"
    yield Case("constant", "chlo", [], body, [I32([7, 7])])


def iotas() -> Cases:
    for element in NUMBERS:
        if element is not E8M0:
            count = 2 if element.bits == 2 else 4
            yield one_op("iota", element.name, [], element(np.arange(count)), iota_dimension=0)
    for axis, indices in enumerate(np.indices((2, 3, 2))):
        yield one_op("iota", f"dimension_{axis}", [], I32(indices), iota_dimension=axis)
    yield one_op("iota", "empty", [], F32.sample(3, 0), iota_dimension=0)


def broadcasts() -> Cases:
    def broadcast(name: str, x: Array, dimensions: list[int], expected: Array) -> Case:
        return one_op("broadcast_in_dim", name, [x], expected, broadcast_dimensions=dimensions)

    for name, _, x in each_width(3):
        yield broadcast(name, x, [1], np.broadcast_to(x, (2, 3)))
    x = counting(2, 3)
    yield broadcast("scalar", F32(-0.0), [], F32(np.full((2, 2), -0.0)))
    yield broadcast("stretched", x[:, :1], [0, 1], np.broadcast_to(x[:, :1], (2, 4)))
    yield broadcast("permuted", x, [2, 0], np.broadcast_to(x.T[:, None], (3, 2, 2)))
    yield broadcast("empty", x[:1], [0, 1], x[:0])
    yield one_op("broadcast", "i32", [x], np.stack([x, x]), broadcast_sizes=[2])


def reorderings() -> Cases:
    for element in ELEMENTS:
        x = element(np.resize(np.array(element.edges(), object), (3, 5)))
        yield one_op("transpose", element.name, [x], x.T, permutation=[1, 0])
    for name, x, permutation in (
        ("rank_4", counting(2, 3, 1, 4), [3, 0, 2, 1]),
        ("identity", counting(2, 3), [0, 1]),
        ("scalar", counting(), []),
        ("empty", counting(0, 3), [1, 0]),
        ("past_a_tile", counting(9, 17), [1, 0]),
    ):
        yield one_op("transpose", name, [x], x.transpose(permutation), permutation=permutation)

    for name, _, x in each_width(2, 3):
        yield one_op("reshape", name, [x], x.reshape(3, 2))
        yield one_op("reverse", name, [x], x[:, ::-1], dimensions=[1])
    yield one_op("reshape", "to_scalar", [counting(1, 1)], counting())
    yield one_op("reshape", "empty", [counting(0, 3)], counting(5, 0, 2))
    for name, x, axes in (
        ("two_dimensions", counting(2, 3, 2), [2, 0]),
        ("no_dimension", counting(3), []),
        ("empty", counting(2, 0), [0, 1]),
    ):
        yield one_op("reverse", name, [x], np.flip(x, tuple(axes)), dimensions=axes)


def concatenations() -> Cases:
    def concatenate(name: str, axis: int, *parts: Array) -> Case:
        return one_op("concatenate", name, parts, np.concatenate(parts, axis), dimension=axis)

    for name, element, x in each_width(2, 3):
        yield concatenate(name, 1, x, element.sample(2, 1))
    yield concatenate("one_operand", 0, counting(3))
    yield concatenate("middle", 1, counting(2, 1, 2), -counting(2, 2, 2), 10 * counting(2, 1, 2))
    yield concatenate("empty_operand", 0, counting(0, 2), counting(2, 2), counting(0, 2))
    yield concatenate("empty", 0, counting(1, 0), counting(2, 0))


def slices() -> Cases:
    def take(name: str, x: Array, *ranges: tuple[int, int, int]) -> Case:
        starts, limits, strides = zip(*ranges, strict=True)
        expected = x[tuple(slice(*each) for each in ranges)]
        bounds: dict[str, Any] = {
            "start_indices": starts,
            "limit_indices": limits,
            "strides": strides,
        }
        return one_op("slice", name, [x], expected, **bounds)

    for name, _, x in each_width(3, 4):
        yield take(name, x, (1, 3, 1), (1, 4, 2))
    yield take("uneven_stride", counting(8), (0, 8, 3))
    yield take("stride_past_the_end", counting(4), (1, 4, 100))
    yield take("empty", counting(2, 3), (2, 2, 1), (0, 3, 1))


def padded(x: Array, value: Array, *edges: Sequence[int]) -> Array:
    """`edges` holds the low, high and interior padding of each dimension."""
    for axis, (low, high, interior) in enumerate(edges):
        x = np.moveaxis(x, axis, 0)
        size = low + len(x) + max(len(x) - 1, 0) * interior + high
        result = np.full((size, *x.shape[1:]), value, x.dtype)
        for index, row in enumerate(x):
            if 0 <= (place := low + index * (interior + 1)) < size:
                result[place] = row
        x = np.moveaxis(result, 0, axis)
    return x


def pads() -> Cases:
    def pad(name: str, x: Array, value: Array, *edges: tuple[int, int, int]) -> Case:
        low, high, interior = zip(*edges, strict=True)
        amounts: dict[str, Any] = {
            "edge_padding_low": low,
            "edge_padding_high": high,
            "interior_padding": interior,
        }
        return one_op("pad", name, [x, value], padded(x, value, *edges), **amounts)

    for name, element, x in each_width(2, 2):
        yield pad(name, x, element(1), (0, 1, 0), (1, 0, 1))
    yield pad("negative", counting(3, 4), I32(0), (-1, 0, 0), (1, -2, 0))
    yield pad("negative_into_interior", counting(4), I32(0), (-2, -1, 2))
    yield pad("shifted_out", counting(2), I32(-1), (-3, 4, 0))
    yield pad("nan", F32([1, 2]), F32(math.nan), (1, 1, 0))
    yield pad("empty_operand", counting(0, 2), I32(7), (1, 1, 3), (0, 0, 0))
    yield pad("empty", counting(2), I32(7), (-1, -1, 0))


def cases() -> Cases:
    yield from constants()
    yield from iotas()
    yield from broadcasts()
    yield from reorderings()
    yield from concatenations()
    yield from slices()
    yield from pads()
    for name, x in (("static", counting(2, 3)), ("empty", counting(2, 0))):
        yield one_op("get_dimension_size", name, [x], I32(x.shape[1]), dimension=1)
