"""Factorisation and solves, built backwards from their answers; Fourier transforms, from mpmath."""

import itertools

import mpmath as mp
import numpy as np

from .case import Case, Cases, block, one_op, scaled
from .elements import C64, C128, F32, F64, Array, Element, Shape, element_of
from .mlir import type_of


def adjoint(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2).conj()


def lower_factor(element: Element, *shape: int) -> Array:
    """Well conditioned, with a real and positive diagonal."""
    return element(np.tril(element.sample(*shape), -1) / 4 + 2 * np.eye(shape[-1]))


def cholesky(name: str, factor: Array, lower: bool = True) -> Case:
    """The other triangle holds junk on the way in, and is unspecified on the way out."""
    element, shape = element_of(factor), factor.shape
    keep = np.tri(shape[-1], dtype=bool) if lower else np.tri(shape[-1], dtype=bool).T
    matrix = element(np.where(keep, factor @ adjoint(factor), 99))
    expected = factor if lower else adjoint(factor)
    mask = np.broadcast_to(keep, shape)
    body = block(f"""
        %factor = stablehlo.cholesky %x0, lower = {str(lower).lower()} : {type_of(matrix)}
        %r = stablehlo.select %x1, %factor, %x2 : {type_of(mask)}, {type_of(matrix)}
    """)
    inputs = [matrix, mask, np.zeros_like(matrix)]
    return Case("cholesky", name, inputs, body, [expected], scaled(16, expected))


def choleskys() -> Cases:
    for element in (F32, F64, C64, C128):
        yield cholesky(element.name, lower_factor(element, 3, 3))
        yield cholesky(f"{element.name}_upper", lower_factor(element, 3, 3), lower=False)
    yield cholesky("batch", lower_factor(F32, 2, 4, 4))
    yield cholesky("one_by_one", lower_factor(F32, 1, 1))
    yield cholesky("empty", lower_factor(F32, 0, 2, 2))


def solve(
    name: str,
    factor: Array,
    left: bool = True,
    lower: bool = True,
    unit: bool = False,
    transpose: str = "NO_TRANSPOSE",
) -> Case:
    element, (*batch, size, _) = element_of(factor), factor.shape
    keep = np.tri(size, k=-1 if unit else 0, dtype=bool)
    if not lower:
        factor, keep = factor.swapaxes(-1, -2), keep.T
    stored = element(np.where(keep, factor, 99))
    meant = np.where(keep, factor, np.eye(size))
    applied = {
        "NO_TRANSPOSE": meant,
        "TRANSPOSE": meant.swapaxes(-1, -2),
        "ADJOINT": adjoint(meant),
    }[transpose]
    x = element.sample(*batch, *((size, 2) if left else (2, size)))
    b = element(applied @ x if left else x @ applied)
    return one_op(
        "triangular_solve",
        name,
        [stored, b],
        x,
        scaled(16, x),
        left_side=left,
        lower=lower,
        unit_diagonal=unit,
        transpose_a=f"#stablehlo<transpose {transpose}>",
    )


def solves() -> Cases:
    for element in (F32, F64, C64, C128):
        yield solve(element.name, lower_factor(element, 3, 3))
    for side, triangle, transpose in itertools.product(
        ("left", "right"), ("lower", "upper"), ("NO_TRANSPOSE", "TRANSPOSE", "ADJOINT")
    ):
        factor = lower_factor(C64 if transpose == "ADJOINT" else F32, 3, 3)
        name = f"{side}_{triangle}_{transpose.lower()}"
        yield solve(name, factor, side == "left", triangle == "lower", transpose=transpose)
    yield solve("unit_diagonal", lower_factor(F32, 3, 3), unit=True)
    yield solve("batch", lower_factor(F32, 2, 3, 3))
    yield solve("empty", lower_factor(F32, 0, 2, 2))


def fourier(x: Array, rank: int) -> Array:
    """The transform of the last `rank` dimensions, by its definition."""
    with mp.workprec(200):
        exact = np.vectorize(mp.mpc, [object])(x.astype(complex))
        for axis in range(-rank, 0):
            n = x.shape[axis]
            roots = [[mp.expjpi(mp.mpf(-2 * j * k) / n) for j in range(n)] for k in range(n)]
            exact = np.moveaxis(np.moveaxis(exact, axis, -1).dot(np.array(roots)), -1, axis)
        return np.vectorize(lambda z: complex(mp.chop(z, 1e-40)), [complex])(exact)  # type: ignore[no-any-return]


def transforms() -> Cases:
    def fft(kind: str, name: str, x: Array, expected: Array, lengths: Shape) -> Case:
        rule, attribute = scaled(32, expected), f"#stablehlo<fft_type {kind}>"
        name = f"{kind.lower()}_{name}"
        return one_op("fft", name, [x], expected, rule, fft_type=attribute, fft_length=lengths)

    shapes: dict[str, tuple[Shape, int]] = {
        "one": ((1,), 1),
        "power_of_two": ((8,), 1),
        "composite": ((12,), 1),
        "prime": ((17,), 1),
        "batch": ((2, 5), 1),
        "plane": ((3, 4), 2),
        "volume": ((2, 2, 3), 3),
        "empty": ((0, 4), 1),
    }
    rows = [(name, C64, F32, *each) for name, each in shapes.items()]
    for name, element, part, shape, rank in [*rows, ("double", C128, F64, (6,), 1)]:
        z, x, lengths = element.sample(*shape), part.sample(*shape), shape[-rank:]
        spectrum = element(fourier(z, rank))
        half = element(fourier(x, rank)[..., : shape[-1] // 2 + 1])
        yield fft("FFT", name, z, spectrum, lengths)
        yield fft("IFFT", name, spectrum, z, lengths)
        yield fft("RFFT", name, x, half, lengths)
        yield fft("IRFFT", name, half, x, lengths)


def cases() -> Cases:
    yield from choleskys()
    yield from solves()
    yield from transforms()
