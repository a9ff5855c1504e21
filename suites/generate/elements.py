"""The 30 element types, and values of them that are worth testing."""

import math
import random
from dataclasses import dataclass
from typing import Any, Literal

import ml_dtypes
import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Element:
    spelling: str
    scalar: Any  # The NumPy or ml_dtypes class.
    kind: Literal["bool", "signed", "unsigned", "float", "complex"]

    @property
    def name(self) -> str:
        """A spelling that can be part of a symbol."""
        return f"c{self.bits}" if self.kind == "complex" else self.spelling

    @property
    def is_inexact(self) -> bool:
        return self.kind in ("float", "complex")

    @property
    def limits(self) -> Any:
        return ml_dtypes.finfo(self.scalar) if self.is_inexact else ml_dtypes.iinfo(self.scalar)

    @property
    def bits(self) -> int:
        if self.kind == "bool":
            return 1
        return int(self.limits.bits) * (2 if self.kind == "complex" else 1)

    def __call__(self, values: Any) -> Array:
        """The nearest values of this type. Integers wrap."""
        if self.kind in ("signed", "unsigned"):
            exact = np.array(np.asarray(values, object))
            low, span = int(self.limits.min), 1 << self.bits
            wrapped = [(int(value) - low) % span + low for value in exact.flat]
            widest = np.int64 if self.kind == "signed" else np.uint64
            return np.array(wrapped, widest).reshape(exact.shape).astype(self.scalar)
        with np.errstate(all="ignore"):
            return np.asarray(values, complex if self.kind == "complex" else float).astype(
                self.scalar
            )

    def holds(self, value: float) -> bool:
        """Whether a float type has exactly this value, with its sign."""
        return repr(float(self(value))) == repr(float(value))

    def reaches(self, value: float) -> bool:
        """Whether rounding `value` to a float type has one right answer."""
        if not math.isfinite(value) or self is E8M0:
            return self.holds(value)
        return self.holds(math.inf) or abs(value) <= float(self.limits.max)

    def is_subnormal(self, value: float) -> bool:
        """E8M0 has no subnormals, but its least value is one in the f32 that computes for it."""
        limits = (F32 if self is E8M0 else self).limits if self.kind == "float" else None
        return limits is not None and 0 < abs(value) < float(limits.smallest_normal)

    def edges(self) -> list[Any]:
        """Ordinary and extreme values, as Python numbers."""
        if self.kind == "bool":
            return [False, True]
        if self.kind == "complex":
            return [0j, 1 + 0j, 0 - 2j, 1.5 - 2j, -3 + 4j, 0.25 + 8j]
        low, high = self.limits.min, self.limits.max
        if self.kind != "float":
            whole = [0, 1, -1, 2, 7, -7, 0x5A5A5A5A5A5A5A5A & high, high - 1, high, low]
            return list(dict.fromkeys(value for value in whole if low <= value <= high))
        tiny = float(self.limits.smallest_normal)
        values = [0.0, -0.0, 0.5, 1.0, -1.0, 1.5, -2.5, 4.0, float(high), float(low), tiny]
        values += [-tiny / 2, math.inf, -math.inf, math.nan]
        return list({repr(value): value for value in values if self.holds(value)}.values())

    def sample(self, *shape: int, seed: int = 0) -> Array:
        """Small whole numbers, so that sums and products are exact in any order."""
        generator = random.Random(f"{shape} {seed}")
        low = -4 if self.kind in ("signed", "float", "complex") else 0
        draws = np.array([generator.randint(low, 4) for _ in range(2 * math.prod(shape))])
        first, second = draws.reshape(2, *shape)
        if self.kind == "complex":
            return self(first + 1j * second)
        if self.kind == "bool":
            return self(first % 2)
        return self(2.0**first if self is E8M0 else first)


BOOL = Element("i1", np.bool_, "bool")
I2 = Element("i2", ml_dtypes.int2, "signed")
I4 = Element("i4", ml_dtypes.int4, "signed")
I8 = Element("i8", np.int8, "signed")
I16 = Element("i16", np.int16, "signed")
I32 = Element("i32", np.int32, "signed")
I64 = Element("i64", np.int64, "signed")
U2 = Element("ui2", ml_dtypes.uint2, "unsigned")
U4 = Element("ui4", ml_dtypes.uint4, "unsigned")
U8 = Element("ui8", np.uint8, "unsigned")
U16 = Element("ui16", np.uint16, "unsigned")
U32 = Element("ui32", np.uint32, "unsigned")
U64 = Element("ui64", np.uint64, "unsigned")
E4M3FN = Element("f8E4M3FN", ml_dtypes.float8_e4m3fn, "float")
E4M3FNUZ = Element("f8E4M3FNUZ", ml_dtypes.float8_e4m3fnuz, "float")
E5M2 = Element("f8E5M2", ml_dtypes.float8_e5m2, "float")
E5M2FNUZ = Element("f8E5M2FNUZ", ml_dtypes.float8_e5m2fnuz, "float")
E8M0 = Element("f8E8M0FNU", ml_dtypes.float8_e8m0fnu, "float")
BF16 = Element("bf16", ml_dtypes.bfloat16, "float")
F16 = Element("f16", np.float16, "float")
F32 = Element("f32", np.float32, "float")
F64 = Element("f64", np.float64, "float")
C64 = Element("complex<f32>", np.complex64, "complex")
C128 = Element("complex<f64>", np.complex128, "complex")

SIGNED = [I2, I4, I8, I16, I32, I64]
INTEGERS = [*SIGNED, U2, U4, U8, U16, U32, U64]
NARROW_FLOATS = [
    Element("f4E2M1FN", ml_dtypes.float4_e2m1fn, "float"),
    Element("f6E2M3FN", ml_dtypes.float6_e2m3fn, "float"),
    Element("f6E3M2FN", ml_dtypes.float6_e3m2fn, "float"),
    Element("f8E3M4", ml_dtypes.float8_e3m4, "float"),
    Element("f8E4M3", ml_dtypes.float8_e4m3, "float"),
    E4M3FN,
    E4M3FNUZ,
    Element("f8E4M3B11FNUZ", ml_dtypes.float8_e4m3b11fnuz, "float"),
    E5M2,
    E5M2FNUZ,
    E8M0,
]
WIDE_FLOATS = [BF16, F16, F32, F64]
FLOATS = [*NARROW_FLOATS, *WIDE_FLOATS]
COMPLEX = [C64, C128]
NUMBERS = [*INTEGERS, *FLOATS, *COMPLEX]
ELEMENTS = [BOOL, *NUMBERS]

# An op that only moves elements needs one type of each width.
WIDTHS = [BOOL, I4, E4M3FNUZ, BF16, F32, I64, C128]

SPELLED = {element.spelling: element for element in ELEMENTS}
_BY_DTYPE = {np.dtype(element.scalar): element for element in ELEMENTS}


def element_of(array: Array) -> Element:
    return _BY_DTYPE[array.dtype]
