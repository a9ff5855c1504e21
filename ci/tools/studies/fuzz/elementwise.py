"""StableHLO's and CHLO's elementwise ops, in NumPy. Integers wrap around."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from suites.generate.elements import Array, Element, Shape


class UndecidedError(Exception):
    """The specification leaves the result open, or this evaluator does not cover the program."""


@dataclass(frozen=True)
class Declared:
    """What the text says of an op's types. Its arrays may be held in wider ones."""

    operand: Element
    result: Element
    shape: Shape


def require(holds: Any, otherwise: str) -> None:
    if not np.all(holds):
        raise UndecidedError(otherwise)


def bits_as(kind: str, x: Array) -> Array:
    require(x.dtype.kind in "iuf", f"the bits of {x.dtype} are not covered")
    return x.view(f"{kind}{x.itemsize}")


def unbounded(function: Callable[..., int], *operands: Array) -> Array:
    """Computes on Python's integers, and keeps the low bits."""
    low_bits = np.vectorize(lambda *each: function(*map(int, each)) % 2**64, otypes=[np.uint64])
    return np.asarray(low_bits(*operands)).astype(operands[0].dtype)


def total_order(x: Array) -> Array:
    """Keys that put -0 before 0, and NaN at the ends."""
    if x.dtype.kind != "f":
        return x
    bits = bits_as("i", x)
    return np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)


def maximum(x: Array, y: Array) -> Array:
    return np.where((total_order(x) > total_order(y)) & ~np.isnan(y) | np.isnan(x), x, y)


def minimum(x: Array, y: Array) -> Array:
    return np.where((total_order(x) < total_order(y)) & ~np.isnan(y) | np.isnan(x), x, y)


def remainder(x: Array, y: Array) -> Any:
    require(y.dtype.kind == "f" or y != 0, "an integer is divided by 0")
    return np.fmod(x, y)


def divide(x: Array, y: Array) -> Any:
    return x / y if x.dtype.kind in "fc" else (x - remainder(x, y)) // y


def integer_power(base: int, exponent: int) -> int:
    if exponent >= 0 or abs(base) == 1:
        return pow(base, abs(exponent), 2**64)
    require(base != 0, "the integer 0 is raised to a negative power")
    return 0


def count_leading_zeros(x: Array) -> Array:
    return unbounded(lambda number: 8 * x.itemsize - number.bit_length(), bits_as("u", x))


def shift_right_arithmetic(x: Array, distance: Array) -> Any:
    most = 8 * x.itemsize - 1
    return bits_as("i", x) >> bits_as("i", np.minimum(bits_as("u", distance), most))


def round_nearest_afz(x: Array) -> Any:
    fraction, whole = np.modf(x)
    return whole + np.copysign(abs(fraction) >= 0.5, x)


COMPARISONS = {
    "EQ": np.equal,
    "NE": np.not_equal,
    "LT": np.less,
    "LE": np.less_equal,
    "GT": np.greater,
    "GE": np.greater_equal,
}


def compare(x: Array, y: Array, *, comparison_direction: str, compare_type: str = "") -> Any:
    if compare_type == "TOTALORDER":
        x, y = total_order(x), total_order(y)
    return COMPARISONS[comparison_direction](x, y)


def convert(types: Declared, x: Array) -> Array:
    """The evaluator casts every result to its type, so little is left to do."""
    if types.operand.is_inexact and types.result.kind in ("signed", "unsigned"):
        whole, limits = np.trunc(x), types.result.limits
        fits = (whole >= float(limits.min)) & (whole < float(limits.max + 1))
        require(fits, f"a float is out of the range of {types.result.spelling}")
        return np.asarray(whole, np.int64 if types.result.kind == "signed" else np.uint64)
    # ml_dtypes has no casts between some pairs of its types.
    return x.astype(np.int8) if types.operand.bits < 8 and not types.operand.is_inexact else x


def bitcast_convert(types: Declared, x: Array) -> Any:
    require(
        types.operand.bits == types.result.bits, "bitcast_convert between widths is not covered"
    )
    return x.astype(types.operand.scalar).view(types.result.scalar)


def next_after(types: Declared, x: Array, y: Array) -> Any:
    return np.nextafter(x.astype(types.result.scalar), y.astype(types.result.scalar))


def reduce_precision(types: Declared, x: Array, *, exponent_bits: int, mantissa_bits: int) -> Any:
    limits = types.result.limits
    exponent = np.maximum(np.frexp(x)[1] - 1, limits.minexp)
    step = np.ldexp(1.0, exponent - min(mantissa_bits, limits.nmant))
    size = np.rint(abs(x) / step) * step
    if exponent_bits < limits.nexp:
        bias = 2 ** (exponent_bits - 1) - 1
        size = np.select([size < 2.0 ** (1 - bias), size >= 2.0 ** (bias + 1)], [0, np.inf], size)
    return np.copysign(size, x)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "acos": np.acos,
    "acosh": np.acosh,
    "add": np.add,
    "and": np.bitwise_and,
    "asin": np.asin,
    "asinh": np.asinh,
    "atan": np.atan,
    "atan2": np.atan2,
    "atanh": np.atanh,
    "bessel_i1e": special.i1e,
    "cbrt": np.cbrt,
    "ceil": np.ceil,
    "clamp": lambda low, x, high: minimum(maximum(x, low), high),
    "compare": compare,
    "complex": np.vectorize(complex),
    "conj": np.conj,
    "cosh": np.cosh,
    "cosine": np.cos,
    "count_leading_zeros": count_leading_zeros,
    "digamma": special.digamma,
    "divide": divide,
    "erf": special.erf,
    "erf_inv": special.erfinv,
    "erfc": special.erfc,
    "exponential": np.exp,
    "exponential_minus_one": np.expm1,
    "floor": np.floor,
    "imag": np.imag,
    "lgamma": special.gammaln,
    "log": np.log,
    "log_plus_one": np.log1p,
    "logistic": special.expit,
    "maximum": maximum,
    "minimum": minimum,
    "mulhi": lambda x, y: unbounded(lambda a, b: a * b >> 8 * x.itemsize, x, y),
    "multiply": np.multiply,
    "negate": np.negative,
    "not": np.invert,
    "or": np.bitwise_or,
    "polygamma": special.polygamma,
    "popcnt": lambda x: np.bitwise_count(bits_as("u", x)),
    "power": lambda x, y: x**y if x.dtype.kind in "fc" else unbounded(integer_power, x, y),
    "real": np.real,
    "remainder": remainder,
    "round_nearest_afz": round_nearest_afz,
    "round_nearest_even": np.rint,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "select": np.where,
    "shift_left": lambda x, distance: bits_as("u", x) << bits_as("u", distance),
    "shift_right_arithmetic": shift_right_arithmetic,
    "shift_right_logical": lambda x, distance: bits_as("u", x) >> bits_as("u", distance),
    "sign": lambda x: np.where(x == 0, x, np.sign(x)),
    "sine": np.sin,
    "sinh": np.sinh,
    "sqrt": np.sqrt,
    "square": np.square,
    "subtract": np.subtract,
    "tan": np.tan,
    "tanh": np.tanh,
    "xor": np.bitwise_xor,
    "zeta": special.zeta,
}

# These take the declared types before their operands.
TYPED_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "bitcast_convert": bitcast_convert,
    "convert": convert,
    "next_after": next_after,
    "reduce_precision": reduce_precision,
}
