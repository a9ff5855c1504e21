"""Conversions between element types. Roundings come from ml_dtypes, or are worked out here."""

import itertools
import math
from typing import Any

import numpy as np

from .case import OPEN_CORNER, Case, Cases, one_op
from .elements import (
    BF16,
    BOOL,
    C64,
    C128,
    E4M3FN,
    E4M3FNUZ,
    E5M2,
    E8M0,
    F16,
    F32,
    F64,
    FLOATS,
    I4,
    I8,
    I16,
    I32,
    I64,
    INTEGERS,
    NARROW_FLOATS,
    NUMBERS,
    U4,
    U8,
    U16,
    U32,
    U64,
    WIDE_FLOATS,
    Array,
    Element,
    element_of,
)
from .lanes import empty_case, lane_cases
from .xla import answered


def convert(source: Array, expected: Array, suffix: str = "") -> Case:
    name = f"{element_of(source).name}_to_{element_of(expected).name}{suffix}"
    return one_op("convert", name, [source], expected)


def every_value(element: Element) -> list[float]:
    codes = np.arange(1 << element.bits, dtype=np.uint8)
    return [float(value) for value in codes.view(element.scalar)]


def narrow_floats() -> Cases:
    for element in NARROW_FLOATS:
        values = [x for x in every_value(element) if not F32.is_subnormal(x)]
        numbers = [x for x in values if not math.isnan(x)]
        yield convert(element(numbers), F32(numbers))
        if element.holds(math.nan):
            yield convert(element([math.nan]), F32([math.nan]), "_nan")
        if element is E8M0:
            powers = numbers[::23]
            yield convert(F32(powers), element(powers))
            continue

        # Each tie and the f32 on either side of it, at the bottom, around 1 and at the top.
        ladder = sorted({abs(x) for x in numbers if math.isfinite(x)})
        one = ladder.index(1)
        rungs = sorted({0, 1, one - 1, one, one + 1, len(ladder) - 2})
        ties = F32([(ladder[rung] + ladder[rung + 1]) / 2 for rung in rungs])
        near = np.concatenate([np.nextafter(ties, F32(0)), ties, np.nextafter(ties, F32(np.inf))])
        both = np.concatenate([near, -near])
        yield convert(both, element(both))

    for element, inputs, outputs in (
        (E4M3FNUZ, [247, 248, math.inf, -math.inf, -0.0], [240, *[math.nan] * 3, 0]),
        (E4M3FN, [464, 465, math.inf, -math.inf], [448, math.nan, math.nan, math.nan]),
        (E5M2, [61439, 61440, -1e9, math.nan], [57344, math.inf, -math.inf, math.nan]),
    ):
        yield convert(F32(inputs), element(outputs), "_open").noting(OPEN_CORNER)


def wide_floats() -> Cases:
    for source, target in itertools.permutations(WIDE_FLOATS, 2):
        values = [*source.edges(), float(source(1 / 3)), float(source(-1000.7))]
        lanes, suffix = [(value,) for value in values], f"_to_{target.name}"
        yield from lane_cases("convert", source, lanes, float, result=target, suffix=suffix)

    # Just above a tie: by way of f32, the excess is lost and the tie then goes down to even.
    for target in (E4M3FN, E5M2, BF16, F16):
        step = float(target.limits.eps)
        yield convert(F64([1 + step / 2 + 2**-40]), target([1 + step]), "_rounds_once")
    yield convert(I64([2**60 + 2**36 + 1]), F32([2.0**60 + 2**37]), "_rounds_once")
    yield convert(U64([2**63 + 2**39 + 1]), F32([2.0**63 + 2**40]), "_rounds_once")


def integers() -> Cases:
    for element in INTEGERS:
        values = element.edges()
        low, high = element.limits.min, element.limits.max
        for other in (I64, U8):
            if other is not element:
                yield convert(element(values), other(values))
        if element is not I64 and element is not U8:
            yield convert(I64(I64.edges()), element(I64.edges()))
        yield convert(element(values), F32(values))

        fractions = [
            x for x in (-1.75, -0.75, -0.0, 0.5, 1.75, 2.5, 100.5) if low - 1 < x < high + 1
        ]
        yield convert(F32(fractions), element([math.trunc(x) for x in fractions]))
        beyond = F32([high + 1, 2 * low - 2, 1e30, -1e30, math.inf, -math.inf, math.nan])
        yield convert(beyond, element([high, low] * 3 + [0]), "_open").noting(OPEN_CORNER)
    for element in (BF16, F16, F64):
        whole = [0, -3, 257, 259, 2049, 2051, -65504]
        yield convert(I32(whole), element(whole))
        yield convert(element([-2.5, 0.75, 96]), I32([-2, 0, 96]))


def booleans_and_complex() -> Cases:
    for element in NUMBERS:
        if element is not E8M0:
            values = [x for x in element.edges() if not element.is_subnormal(x)]
            values = [x for x in values if element.kind != "complex" or x.real or not x]
            yield convert(element(values), BOOL([value != 0 for value in values]))
            yield convert(BOOL([True, False]), element([1, 0]))
    z = C128([1 / 3 - 2j, -0.1j])
    yield convert(z, C64(z))
    yield convert(C64(z), C128(C64(z)))
    yield convert(C64(z), F32(z.real))
    yield convert(F32([1.5, -2]), C64([1.5, -2]))
    yield convert(I32([7, -2]), C128([7, -2]))
    yield from empty_case("convert", 1, result=I32)


def bitcasts() -> Cases:
    def bitcast(source: Array, expected: Array) -> Case:
        name = f"{element_of(source).name}_to_{element_of(expected).name}"
        return one_op("bitcast_convert", name, [source], expected)

    unsigned = {8: U8, 16: U16, 32: U32, 64: U64}
    for element in FLOATS:
        if element.bits in unsigned:
            x = element([value for value in element.edges() if not math.isnan(value)])
            bits = x.view(unsigned[element.bits].scalar)
            yield bitcast(x, bits)
            yield bitcast(bits, x)
    yield bitcast(I4([-8, -1, 7]), U4([8, 15, 7]))

    # The parts of a wider element are in little-endian order.
    for wide, part in ((I32, I8), (I64, I16), (F64, U32)):
        x = wide([0x01234567, -2])
        parts = x.view(part.scalar).reshape(2, -1)
        yield bitcast(x, parts)
        yield bitcast(parts, x)
    yield bitcast(U8([0x21, 0xF0]), U4([[1, 2], [0, 15]]))
    yield bitcast(U4([[1, 2], [0, 15]]), U8([0x21, 0xF0]))
    yield from empty_case("bitcast_convert", 1, result=I32)


def reduced_precision() -> Cases:
    values = [
        0.0,
        -0.0,
        1.0625,
        1.1875,
        -1 / 3,
        100.7,
        65504,
        65520,
        1e-3,
        1e-6,
        math.inf,
        math.nan,
    ]
    for element in WIDE_FLOATS:
        for exponent, mantissa in ((5, 10), (8, 7), (4, 3), (2, 1), (11, 52)):
            x, name = element(values), f"{element.name}_e{exponent}m{mantissa}"
            widths: dict[str, Any] = {
                "exponent_bits": f"{exponent} : i32",
                "mantissa_bits": f"{mantissa} : i32",
            }
            yield answered(one_op("reduce_precision", name, [x], x, **widths))


def cases() -> Cases:
    yield from narrow_floats()
    yield from wide_floats()
    yield from integers()
    yield from booleans_and_complex()
    yield from bitcasts()
    yield from reduced_precision()
