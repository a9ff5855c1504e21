"""Mathematical functions. mpmath gives the values; NumPy and SciPy give poles, limits and NaN."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import mpmath as mp
import numpy as np
from scipy import special

from .case import Cases, Ulps, one_op, scaled
from .elements import C64, COMPLEX, E4M3FN, E4M3FNUZ, E5M2, F32, FLOATS, WIDE_FLOATS, Element
from .lanes import Formula, Lane, empty_case, ieee, lane_cases

PRECISION_BITS = 200
COMMON_FLOATS = [E4M3FN, E4M3FNUZ, E5M2, *WIDE_FLOATS]

INF, NAN = math.inf, math.nan
EDGES = [INF, -INF, NAN]
ANYWHERE = [-3, -1, -0.3, 0.0001, 0.5, 1, 2, 4, 9.5, 0.0, *EDGES]
ANGLES = [*ANYWHERE, 1.5708, 22, 355, 1e6]
POSITIVE = [0.001, 0.25, 0.9, 1, 1.1, 2, 4, 27, 1000, 1e30, 0.0, -0.0, -1, *EDGES]
UNIT = [-1, -0.9, -0.5, 0.0001, 0.25, 0.5, 0.99, 1, 2, 0.0, *EDGES]

# In every quadrant, and away from branch cuts.
COMPLEX_POINTS = [0.5 + 0.25j, -1.5 + 2j, -0.75 - 0.5j, 2 - 1j]


@dataclass(frozen=True)
class Function:
    op: str
    exact: Formula
    limit: Formula
    points: Sequence[float] | Sequence[Lane]
    ulps: int = 4  # In f32 and f64.
    keeps_zero: bool = False  # f(-0) is -0.

    def value(self, *lane: float) -> float:
        rough = float(ieee(self.limit)(*lane))
        if not all(math.isfinite(x) and x != 0 for x in (*lane, rough)):
            return rough
        with mp.workprec(PRECISION_BITS):
            return float(self.exact(*map(mp.mpf, lane)))

    def complex_value(self, *lane: complex) -> complex:
        with mp.workprec(PRECISION_BITS):
            return complex(self.exact(*map(mp.mpc, lane)))

    @property
    def is_chlo(self) -> bool:
        return self.op.startswith("chlo.")

    @property
    def lanes(self) -> list[Lane]:
        return [point if isinstance(point, Sequence) else (point,) for point in self.points]


def cbrt(x: mp.mpf) -> mp.mpf:
    return mp.cbrt(x) if isinstance(x, mp.mpc) else mp.sign(x) * mp.cbrt(abs(x))


def atan2(y: mp.mpf, x: mp.mpf) -> mp.mpf:
    if isinstance(x, mp.mpc):
        return -1j * mp.log((x + 1j * y) / mp.sqrt(x * x + y * y))
    return mp.atan2(y, x)


QUADRANTS = [(1, 1), (1, -2), (-3, -0.5), (-0.25, 4), (0.0, -1), (-0.0, -1), (0.0, 0.0), (1, 0.0)]
QUADRANTS += [(0.0, -0.0), (INF, INF), (-INF, -INF), (1, -INF), (-INF, 1), (NAN, 1), (1, NAN)]
POWERS = [(2, 2), (-2, 3), (-2, 2), (4, 0.5), (1.5, -2.5), (10, 3.3), (-2, 0.5), (0.0, 0.0)]
POWERS += [(0.0, -1), (-0.0, -1), (NAN, 0.0), (1, NAN), (-1, INF), (0.5, INF), (2, INF), (-INF, 3)]

FUNCTIONS = [
    Function("sqrt", mp.sqrt, np.sqrt, POSITIVE, ulps=1, keeps_zero=True),
    Function("rsqrt", lambda x: 1 / mp.sqrt(x), lambda x: 1 / np.sqrt(x), POSITIVE),
    Function("cbrt", cbrt, np.cbrt, POSITIVE, keeps_zero=True),
    Function("exponential", mp.exp, np.exp, [*ANYWHERE, -80, 80, 1000, -1000]),
    Function("exponential_minus_one", mp.expm1, np.expm1, [*ANYWHERE, 1e-20, -80], keeps_zero=True),
    Function("log", mp.log, np.log, POSITIVE),
    Function("log_plus_one", mp.log1p, np.log1p, [*ANYWHERE, 1e-20, 1e30], keeps_zero=True),
    Function("logistic", lambda x: 1 / (1 + mp.exp(-x)), special.expit, [*ANYWHERE, -60, 1000]),
    Function("sine", mp.sin, np.sin, ANGLES, keeps_zero=True),
    Function("cosine", mp.cos, np.cos, ANGLES),
    Function("tan", mp.tan, np.tan, ANGLES, keeps_zero=True),
    Function("tanh", mp.tanh, np.tanh, [*ANYWHERE, 1000, -1000], keeps_zero=True),
    Function("atan2", atan2, np.arctan2, QUADRANTS),
    Function("power", mp.power, np.power, POWERS),
    Function("chlo.acos", mp.acos, np.arccos, UNIT),
    Function("chlo.asin", mp.asin, np.arcsin, UNIT, keeps_zero=True),
    Function("chlo.atan", mp.atan, np.arctan, [*ANYWHERE, 1e30], keeps_zero=True),
    Function("chlo.acosh", mp.acosh, np.arccosh, POSITIVE),
    Function("chlo.asinh", mp.asinh, np.arcsinh, [*ANYWHERE, -1e30], keeps_zero=True),
    Function("chlo.atanh", mp.atanh, np.arctanh, UNIT, keeps_zero=True),
    Function("chlo.cosh", mp.cosh, np.cosh, [*ANYWHERE, -1000], ulps=16),
    Function("chlo.sinh", mp.sinh, np.sinh, [*ANYWHERE, -1000], ulps=16, keeps_zero=True),
]

# No standard bounds these, and the usual series lose several bits.
SPECIAL_FUNCTIONS = [
    Function("chlo.erf", mp.erf, special.erf, ANYWHERE, ulps=8, keeps_zero=True),
    Function("chlo.erfc", mp.erfc, special.erfc, [-3, -1, 0.0, 0.25, 1, 2, 4, *EDGES], ulps=32),
    Function("chlo.erf_inv", mp.erfinv, special.erfinv, UNIT, ulps=32, keeps_zero=True),
    Function(
        "chlo.bessel_i1e", lambda x: mp.besseli(1, x) / mp.exp(abs(x)), special.i1e, ANYWHERE, 32
    ),
    Function(
        "chlo.lgamma",
        lambda x: mp.log(abs(mp.gamma(x))),
        special.gammaln,
        [-1.5, 0.25, 0.5, 4, 9.5, 100, 0.0, -2, INF, NAN],
        64,
    ),
    Function(
        "chlo.digamma", mp.digamma, special.digamma, [-0.25, 0.25, 0.5, 4, 9.5, 100, -2, NAN], 64
    ),
    Function(
        "chlo.polygamma",
        mp.psi,
        special.polygamma,
        [(1, 0.5), (1, 4), (2, 1), (3, 2.5), (2, NAN)],
        64,
    ),
    Function(
        "chlo.zeta",
        mp.zeta,
        special.zeta,
        [(2, 1), (1.5, 2), (4, 0.5), (3, 10), (1, 2), (0.5, 1)],
        64,
    ),
]


def near_tie(value: float, element: Element) -> bool:
    """Whether a backend that computes in f16 could round the other way."""
    return element(value * (1 - 2**-9)).tobytes() != element(value * (1 + 2**-9)).tobytes()


def real_cases(function: Function, element: Element) -> Cases:
    lanes = dict.fromkeys(
        tuple(repr(float(element(x))) for x in lane)
        for lane in function.lanes
        if all(map(element.reaches, lane))
    )
    rounded = [tuple(map(float, lane)) for lane in lanes]

    if element.bits >= 32:
        ulps = function.ulps
    elif element.bits == 16 or function.is_chlo:
        ulps = 1  # A CHLO function may be expanded into several ops that each round.
    else:
        # One step of so short a type would hide most faults: ask for the nearest value.
        ulps = 0
        rounded = [lane for lane in rounded if not near_tie(function.value(*lane), element)]
    yield from lane_cases(function.op, element, rounded, function.value, Ulps(ulps))
    if function.keeps_zero and element.name == "f32":
        zeros = element([0.0, -0.0])
        yield one_op(function.op, "signed_zero", [zeros], zeros)


def complex_cases(function: Function) -> Cases:
    operands = [COMPLEX_POINTS, COMPLEX_POINTS[::-1]][: len(function.lanes[0])]
    values = [function.complex_value(*lane) for lane in zip(*operands, strict=True)]
    for element in COMPLEX:
        inputs, expected = list(map(element, operands)), element(values)
        yield one_op(function.op, element.name, inputs, expected, scaled(16, expected))


def broadcast_cases(function: Function) -> Cases:
    column, row = [2, 3], [0.5, 1, 4]
    expected = F32([[function.value(a, b) for b in row] for a in column])
    op, inputs = (
        f"chlo.broadcast_{function.op.removeprefix('chlo.')}",
        [F32(column)[:, None], F32(row)],
    )
    yield one_op(op, "f32", inputs, expected, Ulps(function.ulps))


def cases() -> Cases:
    for function in FUNCTIONS + SPECIAL_FUNCTIONS:
        for element in COMMON_FLOATS if function.is_chlo else FLOATS:
            yield from real_cases(function, element)
        if function in FUNCTIONS:
            yield from complex_cases(function)
        if len(function.lanes[0]) == 2:
            yield from broadcast_cases(function)
        yield from empty_case(function.op, len(function.lanes[0]))

    # The sign of a zero says which side of the cut a number lies on.
    cut = C64([complex(-4, 0.0), complex(-4, -0.0)])
    yield one_op("sqrt", "branch_cut", [cut], C64([2j, -2j]), scaled(4, cut))
    logs = C64([complex(math.log(4), math.pi), complex(math.log(4), -math.pi)])
    yield one_op("log", "branch_cut", [cut], logs, scaled(4, logs))
