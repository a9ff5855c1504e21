"""Elementwise ops with an exact or correctly rounded result, from Python's numbers and NumPy."""

import itertools
import math
import operator
from collections.abc import Callable, Iterable

import numpy as np

from .case import EQUAL, OPEN_CORNER, Case, Cases, block, one_op, scaled
from .elements import (
    BOOL,
    C64,
    C128,
    COMPLEX,
    ELEMENTS,
    F32,
    F64,
    FLOATS,
    I32,
    INTEGERS,
    SIGNED,
    WIDE_FLOATS,
    WIDTHS,
    Element,
)
from .lanes import Formula, Lane, empty_case, ieee, lane_cases, pairs


def singles(element: Element) -> list[Lane]:
    return [(value,) for value in element.edges()]


def doubles(element: Element) -> list[Lane]:
    return pairs(element.edges(), (0, 1, -1, 4) if element.bits == 32 else (1, -1, 4))


def family(op: str, arity: int, *formulas: tuple[Iterable[Element], Formula]) -> Cases:
    covered = []
    for elements, formula in formulas:
        for element in elements:
            covered.append(element)
            lanes = singles(element) if arity == 1 else doubles(element)
            yield from lane_cases(op, element, lanes, formula)
    yield from empty_case(op, arity, F32 if F32 in covered else I32)


def extremum(choose: Formula) -> Formula:
    """IEEE 754's maximum or minimum: NaN wins, and -0 is below +0."""

    def formula(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return math.nan
        return float(choose(a, b, key=lambda value: (value, math.copysign(1, value))))

    return formula


def lexicographic(choose: Formula) -> Formula:
    return lambda a, b: choose(a, b, key=lambda value: (value.real, value.imag))


def basic() -> Cases:
    exact = [*INTEGERS, *COMPLEX]
    add, subtract, multiply = operator.add, operator.sub, operator.mul
    yield from family("add", 2, ([BOOL], operator.or_), (exact, add), (FLOATS, ieee(add)))
    yield from family("subtract", 2, (exact, subtract), (FLOATS, ieee(subtract)))
    yield from family("multiply", 2, ([BOOL, *exact], multiply), (FLOATS, ieee(multiply)))
    for op, choose in (("maximum", max), ("minimum", min)):
        orders = [(FLOATS, extremum(choose)), (COMPLEX, lexicographic(choose))]
        yield from family(op, 2, ([BOOL, *INTEGERS], choose), *orders)
    yield from family("negate", 1, ([*exact, *FLOATS], operator.neg))
    yield from family("chlo.square", 1, ([*FLOATS, *COMPLEX], lambda x: x * x))
    yield from family("abs", 1, ([*SIGNED, *FLOATS], abs))
    yield from family("sign", 1, ([*SIGNED, *FLOATS], sign))


def sign(x: float) -> float:
    return 1 if x > 0 else -1 if x < 0 else x


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def division() -> Cases:
    yield from family("divide", 2, (FLOATS, ieee(operator.truediv)))
    yield from family("remainder", 2, (FLOATS, ieee(np.fmod)))
    for element in INTEGERS:
        low, high = element.limits.min, element.limits.max
        lanes = [(a, b) for a, b in pairs(element.edges()) if b != 0 and (a, b) != (low, -1)]
        yield from lane_cases("divide", element, lanes, quotient)
        yield from lane_cases("remainder", element, lanes, lambda a, b: a - b * quotient(a, b))

        by_zero = [(a, 0, -1, a) for a in (0, 1, low, high)]
        overflow = [(low, -1, low, 0)] if low else []
        a, b, quotients, remainders = map(element, zip(*by_zero, *overflow, strict=True))
        for op, expected in (("divide", quotients), ("remainder", remainders)):
            yield one_op(op, f"{element.name}_open", [a, b], expected).noting(OPEN_CORNER)
    for element in COMPLEX:
        divisors, answers = element([1, -2j, 3 + 4j, -0.25 + 8j]), element([2j, 1 + 1j, -3 + 2j, 0])
        inputs = [answers * divisors, divisors]
        yield one_op("divide", element.name, inputs, answers, scaled(8, answers))


def integer_power(base: int, exponent: int) -> int:
    return pow(base, abs(exponent), 1 << 64) if exponent >= 0 or abs(base) == 1 else 0


def powers() -> Cases:
    for element in INTEGERS:
        low, high = element.limits.min, element.limits.max
        lanes = [(0, 0), (0, 1), (1, 1), (-2, 1), (2, 3), (-3, 3), (3, 7), (high, 2), (3, 41)]
        lanes += [(1, -2), (-1, -1), (-1, -2), (2, -1), (-2, -1)]
        fitting = [lane for lane in lanes if low <= min(lane) and max(lane) <= high]
        yield from lane_cases("power", element, fitting, integer_power)


def bit_formulas(bits: int) -> dict[str, Formula]:
    """Operands come as the numbers that they stand for, and results are wrapped afterwards."""
    span = 1 << bits

    def signed(x: int) -> int:
        return (x + span // 2) % span - span // 2

    return {
        "popcnt": lambda x: (x % span).bit_count(),
        "count_leading_zeros": lambda x: bits - (x % span).bit_length(),
        "chlo.mulhi": lambda a, b: a * b >> bits,
        "shift_left": lambda x, by: x << min(by % span, bits),
        "shift_right_logical": lambda x, by: x % span >> min(by % span, bits),
        "shift_right_arithmetic": lambda x, by: signed(x) >> min(by % span, bits),
    }


def bitwise() -> Cases:
    for op, formula in (("and", operator.and_), ("or", operator.or_), ("xor", operator.xor)):
        yield from family(op, 2, ([BOOL, *INTEGERS], formula))
    yield from family("not", 1, ([BOOL], operator.not_), (INTEGERS, operator.invert))
    for op, arity in (("popcnt", 1), ("count_leading_zeros", 1), ("chlo.mulhi", 2)):
        yield from family(op, arity, *(([each], bit_formulas(each.bits)[op]) for each in INTEGERS))

    for op in ("shift_left", "shift_right_logical", "shift_right_arithmetic"):
        for element in INTEGERS:
            bits, shift = element.bits, bit_formulas(element.bits)[op]
            values = list(dict.fromkeys([1, *element.edges()[-3:], -1]))
            inside = itertools.product(values, sorted({0, 1, bits // 2, bits - 1}))
            yield from lane_cases(op, element, inside, shift)
            beyond = itertools.product([1, -1], [bits, bits + 1, -1])
            for case in lane_cases(op, element, beyond, shift, suffix="_open"):
                yield case.noting(OPEN_CORNER)
        yield from empty_case(op, 2, I32)


def away_from_zero(x: float) -> float:
    whole = np.trunc(x)
    return float(whole + math.copysign(1, x) if abs(x - whole) >= 0.5 else whole)


def rounding() -> Cases:
    formulas: dict[str, Formula] = {
        "ceil": np.ceil,
        "floor": np.floor,
        "round_nearest_even": np.rint,
        "round_nearest_afz": away_from_zero,
    }
    for op, formula in formulas.items():
        for element in FLOATS:
            # Adding a half and rounding down fails just below a half and on large odd numbers.
            epsilon = float(element.limits.eps)
            traps = [-0.5, 2.5, -1.5, 0.5 - epsilon / 4, 1 / epsilon + 1, 0.5 - 1 / epsilon]
            lanes = singles(element) + [(x,) for x in traps if element.holds(x)]
            yield from lane_cases(op, element, lanes, ieee(formula))
        yield from empty_case(op, 1)


def neighbours(element: Element) -> Formula:
    """Between equal numbers C takes the second, which matters for the zeros."""
    return lambda x, to: to if x == to else float(np.nextafter(element(x), element(to)))


def classification() -> Cases:
    predicates: dict[str, Callable[[float], bool]] = {
        "is_finite": math.isfinite,
        "chlo.is_inf": math.isinf,
        "chlo.is_neg_inf": lambda x: x == -math.inf,
        "chlo.is_pos_inf": lambda x: x == math.inf,
    }
    for op, predicate in predicates.items():
        for element in FLOATS:
            if op == "is_finite" or element.holds(math.inf):
                values = element.edges()
                expected = BOOL([predicate(value) for value in values])
                yield one_op(op, element.name, [element(values)], expected)
        yield from empty_case(op, 1, result=BOOL)
    with np.errstate(all="ignore"):
        yield from family("chlo.next_after", 2, *(([e], neighbours(e)) for e in WIDE_FLOATS))


def complex_parts() -> Cases:
    for element, part in ((C64, F32), (C128, F64)):
        z = element(element.edges())
        yield one_op("real", element.name, [z], z.real)
        yield one_op("imag", element.name, [z], z.imag)
        yield one_op("complex", part.name, [z.real, z.imag], z)
        yield one_op("chlo.conj", element.name, [z], z.conj())
        yield one_op("real", part.name, [z.imag], z.imag)
        yield one_op("imag", part.name, [z.imag], np.zeros_like(z.imag))
        yield one_op("chlo.conj", part.name, [z.imag], z.imag)

        triangles, lengths = element([0, -2j, 3 - 4j, -5 + 12j]), part([0, 2, 5, 13])
        yield one_op("abs", element.name, [triangles], lengths, scaled(2, lengths))
        scale = 2.0 ** (part.limits.maxexp - 5)  # The squares of the parts would overflow.
        huge = part(lengths * scale)
        yield one_op("abs", f"{element.name}_huge", [triangles * scale], huge, scaled(2, huge))
        units = element([0, -1j, 0.6 - 0.8j, complex(-5 / 13, 12 / 13)])
        yield one_op("sign", element.name, [triangles], units, scaled(4, units))


DIRECTIONS = {
    "EQ": operator.eq,
    "NE": operator.ne,
    "LT": operator.lt,
    "LE": operator.le,
    "GT": operator.gt,
    "GE": operator.ge,
}


def compare_case(name: str, element: Element, lanes: list[Lane], order: str, key: Formula) -> Case:
    directions = ["EQ", "NE"] if element.kind == "complex" else list(DIRECTIONS)
    count = len(lanes)
    operand, row = f"tensor<{count}x{element.spelling}>", f"tensor<{count}xi1>"
    lines = [
        f"%{each.lower()} = stablehlo.compare {each}, %x0, %x1{order} : "
        f"({operand}, {operand}) -> {row}"
        for each in directions
    ]
    names = ", ".join(f"%{each.lower()}" for each in directions)
    rows = ", ".join([row] * len(directions))
    joined = f"tensor<{count * len(directions)}xi1>"
    lines.append(f"%r = stablehlo.concatenate {names}, dim = 0 : ({rows}) -> {joined}")
    expected = [DIRECTIONS[each](key(a), key(b)) for each in directions for a, b in lanes]
    inputs = [element(side) for side in zip(*lanes, strict=True)]
    return Case("compare", name, inputs, "\n".join(lines), [BOOL(expected)])


def comparison() -> Cases:
    def total_order(x: float) -> tuple[float, float]:
        return (math.inf, 2) if math.isnan(x) else (x, math.copysign(1, x))

    for element in ELEMENTS:
        values = [value for value in element.edges() if not element.is_subnormal(value)]
        lanes = pairs(values, (0, 1, -1) if element.bits == 32 else (0, 1))
        yield compare_case(element.name, element, lanes, "", lambda x: x)
        if element in WIDE_FLOATS:
            name = f"{element.name}_total_order"
            yield compare_case(name, element, lanes, ", TOTALORDER", total_order)
    less = "#stablehlo<comparison_direction LT>"
    yield from empty_case("compare", 2, result=BOOL, comparison_direction=less)


def selection() -> Cases:
    for element in ELEMENTS:
        x = element(element.edges())
        mask = BOOL(np.arange(x.size) % 3 == 0)
        yield one_op("select", element.name, [mask, x, x[::-1]], np.where(mask, x, x[::-1]))
    for element in WIDTHS:
        a, b = element.sample(2, 3), element.sample(2, 3, seed=1)
        yield one_op("select", f"{element.name}_scalar_predicate", [BOOL(False), a, b], b)

    for element in [*INTEGERS, *FLOATS]:
        low, high = (-1, 0) if element.bits == 2 and element in SIGNED else (1, 2)
        values = element.edges()
        expected = element([x if math.isnan(x) else min(max(x, low), high) for x in values])
        inputs = [element(low), element(values), element(high)]
        yield one_op("clamp", element.name, inputs, expected)
    crossed = [I32([5, 5, 0]), I32([0, 9, 2]), I32([3, 3, 4])]
    yield one_op("clamp", "minimum_above_maximum", crossed, I32([3, 3, 2]))
    yield from empty_case("clamp", 3)


def implicit_broadcasts() -> Cases:
    formulas: dict[str, tuple[Element, Formula]] = {
        "add": (F32, np.add),
        "subtract": (F32, np.subtract),
        "multiply": (F32, np.multiply),
        "divide": (F32, np.divide),
        "remainder": (I32, np.fmod),
        "power": (I32, np.power),
        "maximum": (F32, np.maximum),
        "minimum": (I32, np.minimum),
        "and": (I32, np.bitwise_and),
        "or": (I32, np.bitwise_or),
        "xor": (I32, np.bitwise_xor),
        "shift_left": (I32, np.left_shift),
        "shift_right_arithmetic": (I32, np.right_shift),
        "shift_right_logical": (I32, lambda a, b: I32(a.view(np.uint32) >> b)),
        "next_after": (F32, np.nextafter),
        "complex": (F32, lambda a, b: C64(a + 1j * b)),
    }
    for name, (element, formula) in formulas.items():
        column, row = element([[-7], [5]]), element([1, 2, 4])
        expected = formula(column, row)
        yield one_op(f"chlo.broadcast_{name}", element.name, [column, row], expected, EQUAL)

    matrix, row = F32.sample(2, 3), F32([1, 0, -2])
    add = "chlo.broadcast_add"
    yield one_op(add, "scalar", [F32(0.5), matrix], matrix + 0.5)
    yield one_op(add, "named_dimensions", [matrix, row], matrix + row, broadcast_dimensions=[1])
    yield one_op(add, "empty", [F32.sample(0, 1), row], F32.sample(0, 3))
    less = "#chlo<comparison_direction LT>"
    op = "chlo.broadcast_compare"
    yield one_op(op, "f32", [matrix, row], matrix < row, comparison_direction=less)
    mask = BOOL([[True], [False]])
    yield one_op("chlo.broadcast_select", "f32", [mask, matrix, row], np.where(mask, matrix, row))

    body = block("""
        %half = "chlo.constant_like"(%x0) {value = 0.5 : f32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
        %r = stablehlo.add %x0, %half : tensor<2x3xf32>
    """)
    yield Case("constant_like", "f32", [matrix], body, [matrix + 0.5])


def cases() -> Cases:
    yield from basic()
    yield from division()
    yield from powers()
    yield from bitwise()
    yield from rounding()
    yield from classification()
    yield from complex_parts()
    yield from comparison()
    yield from selection()
    yield from implicit_broadcasts()
