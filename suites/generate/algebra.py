"""Contractions, batch normalisation and random numbers, from NumPy and XLA.

Operands are small whole numbers wherever they can be, so that any order of summing is exact.
"""

from typing import Any

import numpy as np

from .case import EQUAL, OPEN_CORNER, Case, Cases, Within, block, one_op, scaled
from .elements import (
    BF16,
    BOOL,
    C64,
    COMPLEX,
    E4M3FNUZ,
    E8M0,
    F16,
    F32,
    F64,
    I8,
    I32,
    INTEGERS,
    NARROW_FLOATS,
    U8,
    U16,
    U32,
    U64,
    WIDE_FLOATS,
    Array,
    Element,
    Shape,
    element_of,
)
from .mlir import struct
from .operands import padding
from .xla import answered


def dot(name: str, formula: str, a: Array, b: Array, result: Element, **extra: Any) -> Case:
    """`formula` is an einsum, whose result has the batch, then the free dimensions in order."""
    left, right, out = formula.replace("->", ",").split(",")
    batch = [each for each in out if each in left and each in right]
    summed = sorted(set(left) - set(out))
    numbers = struct(
        "stablehlo.dot",
        lhs_batching_dimensions=[left.index(each) for each in batch],
        rhs_batching_dimensions=[right.index(each) for each in batch],
        lhs_contracting_dimensions=[left.index(each) for each in summed],
        rhs_contracting_dimensions=[right.index(each) for each in summed],
    )
    wide = {"complex": complex, "float": float}.get(element_of(a).kind, np.int64)
    expected = result(np.einsum(formula, a.astype(wide), b.astype(wide)))
    return one_op(
        "dot_general", name, [a, b], expected, EQUAL, dot_dimension_numbers=numbers, **extra
    )


def dots() -> Cases:
    product = "mk,kn->mn"
    for element in [BOOL, *INTEGERS, *WIDE_FLOATS, *COMPLEX]:
        yield dot(element.name, product, element.sample(2, 3), element.sample(3, 4), element)
    mixed = [(I8, I32), (U8, U32), (BF16, F32), (F16, F32), (F32, F64)]
    for element, result in mixed + [(each, F32) for each in NARROW_FLOATS if each is not E8M0]:
        a, b = element.sample(2, 3), element.sample(3, 4)
        yield dot(f"{element.name}_to_{result.name}", product, a, b, result)

    layouts: dict[str, tuple[str, Shape, Shape]] = {
        "inner": ("k,k->", (5,), (5,)),
        "outer": ("m,n->mn", (2,), (3,)),
        "scalars": (",->", (), ()),
        "matrix_vector": ("mk,k->m", (3, 4), (4,)),
        "both_transposed": ("km,nk->mn", (3, 2), (4, 3)),
        "batch": ("bmk,bkn->bmn", (2, 2, 3), (2, 3, 2)),
        "batch_inside": ("mcbk,bknc->bcmn", (2, 3, 2, 2), (2, 2, 1, 3)),
        "two_contractions": ("jmk,knj->mn", (2, 2, 3), (3, 2, 2)),
        "past_a_tile": (product, (7, 9), (9, 17)),
        "empty_contraction": (product, (2, 0), (0, 3)),
        "empty": (product, (0, 2), (2, 3)),
    }
    for name, (formula, left, right) in layouts.items():
        yield dot(name, formula, F32.sample(*left), F32.sample(*right, seed=1), F32)

    yield dot("i8_wraps", "k,k->", I8([127, -128, 100]), I8([127, -128, 3]), I8)
    yield dot("i8_to_i32_extremes", "k,k->", I8([-128] * 4), I8([-128] * 4), I32)
    # A running sum in bf16 would stall at 256.
    terms, ones = BF16([256] + [1] * 8), BF16([1] * 9)
    yield dot("bf16_sums_in_f32_open", "k,k->", terms, ones, BF16).noting(OPEN_CORNER)
    fp8 = E4M3FNUZ([240, -240, 240])
    yield dot("f8E4M3FNUZ_to_f32_extremes", "k,k->", fp8, fp8, F32)
    with np.errstate(invalid="ignore"):
        yield dot("zero_times_infinity", product, F32([[0, 1], [1, 1]]), F32([[np.inf], [2]]), F32)
    highest = "[#stablehlo<precision HIGHEST>, #stablehlo<precision HIGHEST>]"
    yield dot("highest", "k,k->", F32([1 + 2**-20, 1]), F32([1, -1]), F32, precision_config=highest)
    algorithm = struct(
        "stablehlo.dot_algorithm",
        lhs_precision_type="bf16",
        rhs_precision_type="bf16",
        accumulation_type="f32",
        lhs_component_count=1,
        rhs_component_count=1,
        num_primitive_operations=1,
        allow_imprecise_accumulation="false",
    )
    yield dot("algorithm", product, F32.sample(2, 3), F32.sample(3, 2), F32, algorithm=algorithm)

    a, b = F32.sample(2, 3), F32.sample(3, 4)
    yield one_op("dot", "matrices", [a, b], a @ b, EQUAL)
    yield one_op("dot", "vectors", [a[0], a[1]], a[0] @ a[1], EQUAL)


def ragged_dots() -> Cases:
    numbers = struct(
        "chlo.ragged_dot",
        lhs_contracting_dimensions=[1],
        rhs_contracting_dimensions=[1],
        lhs_ragged_dimensions=[0],
        rhs_group_dimensions=[0],
    )
    for name, element, sizes in (("f32", F32, [2, 1, 2]), ("empty_group", I32, [3, 0, 2])):
        a, b = element.sample(5, 3), element.sample(3, 3, 2)
        expected = np.einsum("mk,mkn->mn", a, np.repeat(b, sizes, 0))
        inputs = [a, b, I32(sizes)]
        yield one_op(
            "chlo.ragged_dot", name, inputs, expected, EQUAL, ragged_dot_dimension_numbers=numbers
        )


def ragged_contractions() -> Cases:
    numbers = struct(
        "chlo.ragged_dot",
        lhs_contracting_dimensions=[1],
        rhs_contracting_dimensions=[0],
        lhs_ragged_dimensions=[1],
    )
    a, b = F32.sample(2, 5), F32.sample(5, 3)
    inputs, expected = [a, b, I32([2, 3])], np.stack([a[:, :2] @ b[:2], a[:, 2:] @ b[2:]])
    yield one_op(
        "chlo.ragged_dot",
        "contraction",
        inputs,
        expected,
        EQUAL,
        ragged_dot_dimension_numbers=numbers,
    )


def convolution(
    name: str,
    layout: str,
    shapes: tuple[Shape, Shape, Shape],
    element: Element = F32,
    result: Element | None = None,
    **window: Any,
) -> Case:
    image, kernel, out = shapes
    window = {"feature_group_count": 1, "batch_group_count": 1, **window}
    inputs, expected = (
        [element.sample(*image), element.sample(*kernel)],
        (result or element).sample(*out),
    )
    numbers = f"#stablehlo.conv<{layout}>"
    return answered(
        one_op("convolution", name, inputs, expected, EQUAL, dimension_numbers=numbers, **window)
    )


def convolutions() -> Cases:
    line, plane = "[b, 0, f]x[0, i, o]->[b, 0, f]", "[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]"
    plain = ((1, 5, 2), (3, 2, 2), (1, 3, 2))
    for element in (I32, BF16, F16, F32, F64, C64):
        yield convolution(element.name, line, plain, element)
    for element, result in ((I8, I32), (BF16, F32), (E4M3FNUZ, F32)):
        yield convolution(f"{element.name}_to_{result.name}", line, plain, element, result)

    def along(name: str, length: int, **window: Any) -> Case:
        return convolution(name, line, ((1, 6, 1), (3, 1, 1), (1, length, 1)), **window)

    yield along("strided", 2, window_strides=[2])
    yield along("padded", 7, padding=padding((1, 2)))
    yield along("negative_padding", 4, padding=padding((-1, 1)))
    yield along("dilated_kernel", 2, rhs_dilation=[2])
    yield along("transposed", 13, lhs_dilation=[2], padding=padding((2, 2)))
    yield along("reversed", 4, window_reversal="array<i1: true>")
    yield along("empty", 0, rhs_dilation=[4])
    yield convolution(
        "feature_groups", line, ((1, 3, 4), (2, 2, 4), (1, 2, 4)), feature_group_count=2
    )
    yield convolution("depthwise", line, ((1, 3, 3), (2, 1, 6), (1, 2, 6)), feature_group_count=3)
    yield convolution("batch_groups", line, ((4, 3, 1), (2, 1, 4), (2, 2, 4)), batch_group_count=2)
    yield convolution("no_spatial_dimension", "[b, f]x[i, o]->[b, f]", ((2, 3), (3, 2), (2, 2)))
    yield convolution("no_features", line, ((1, 3, 0), (2, 0, 2), (1, 2, 2)))
    yield convolution(
        "everything_in_two_dimensions",
        plane,
        ((2, 3, 5, 2), (2, 2, 1, 2), (2, 5, 2, 2)),
        window_strides=[1, 2],
        padding=padding((1, 0), (0, 1)),
        lhs_dilation=[2, 1],
        rhs_dilation=[1, 2],
        window_reversal="array<i1: false, true>",
        feature_group_count=2,
    )
    shuffled = "[f, 1, b, 0]x[o, 0, i, 1]->[1, b, 0, f]"
    yield convolution("shuffled_layout", shuffled, ((2, 4, 1, 3), (3, 2, 2, 1), (4, 1, 2, 3)))
    volume = "[b, f, 0, 1, 2]x[o, i, 0, 1, 2]->[b, f, 0, 1, 2]"
    yield convolution("volume", volume, ((1, 1, 3, 2, 3), (2, 1, 2, 2, 2), (1, 2, 2, 1, 2)))


def batch_norms() -> Cases:
    epsilon = 2**-6
    for name, element, feature in (("f32", F32, 2), ("f64", F64, 2), ("feature_first", F32, 0)):
        x, slope = F64.sample(2, 4, 2), F64.sample(2, 4, 2, seed=1)
        others = tuple(axis for axis in range(3) if axis != feature)
        scale, offset = (np.expand_dims(each, others) for each in ([0.5, -2], [1, 0.25]))
        mean, variance = x.mean(others, keepdims=True), x.var(others, keepdims=True)
        deviation = np.sqrt(variance + epsilon)
        normal = (x - mean) / deviation
        y = normal * scale + offset

        d_offset = slope.sum(others, keepdims=True)
        d_scale = (slope * (x - mean)).sum(others, keepdims=True) / deviation
        d_x = scale / deviation * (slope - (d_offset + normal * d_scale) / 8)

        for op, inputs, outputs in (
            ("inference", [x, scale, offset, mean, variance], [y]),
            ("training", [x, scale, offset], [y, mean, variance]),
            ("grad", [x, scale, mean, variance, slope], [d_x, d_scale, d_offset]),
        ):
            operands, expected = (
                [element(a.squeeze()) for a in each] for each in (inputs, outputs)
            )
            rule = scaled(32, np.concatenate(expected, None))
            constants = {"epsilon": f"{epsilon} : f32", "feature_index": feature}
            yield one_op(f"batch_norm_{op}", name, operands, expected, rule, (), **constants)


def random_bits() -> Cases:
    def generate(name: str, algorithm: str, words: list[int], output: Array) -> Case:
        state, attribute = U64(words), f"#stablehlo<rng_algorithm {algorithm}>"
        name = f"{algorithm.lower()}_{name}"
        return answered(
            one_op("rng_bit_generator", name, [state], [state, output], rng_algorithm=attribute)
        )

    key = 0x0123456789ABCDEF
    for algorithm, state in (("THREE_FRY", [key, 7]), ("PHILOX", [key, 7, 9])):
        for element in (U8, U16, U32, U64):
            yield generate(element.name, algorithm, state, element.sample(2, 4))
        yield generate("odd_sizes", algorithm, state, U32.sample(3, 5))
        yield generate("scalar", algorithm, state, U32.sample())
        yield generate("counter_carries", algorithm, [key, 2**64 - 1, *state[2:]], U32.sample(9))
    yield generate("short_state", "PHILOX", [key, 7], U32.sample(6))
    yield generate("open", "DEFAULT", [key, 7, 9], U32.sample(6)).noting(OPEN_CORNER)


def random_numbers() -> Cases:
    # The bounds are more than six standard errors wide.
    for distribution, a, b, mean, square in (
        ("UNIFORM", -1, 3, 1, 7 / 3),
        ("NORMAL", 1, 0.5, 1, 1.25),
    ):
        body = block(f"""
            %shape = stablehlo.constant dense<65536> : tensor<1xi64>
            %draws = stablehlo.rng %x0, %x1, %shape, distribution = {distribution}
                : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<65536xf32>
            %squares = stablehlo.multiply %draws, %draws : tensor<65536xf32>
            %both = stablehlo.concatenate %draws, %squares, dim = 0
                : (tensor<65536xf32>, tensor<65536xf32>) -> tensor<131072xf32>
            %rows = stablehlo.reshape %both : (tensor<131072xf32>) -> tensor<2x65536xf32>
            %weights = stablehlo.constant dense<1.52587890625e-05> : tensor<65536xf32>
            %r = stablehlo.dot %rows, %weights
                : (tensor<2x65536xf32>, tensor<65536xf32>) -> tensor<2xf32>
        """)
        name, moments = f"{distribution.lower()}_moments", F32([mean, square])
        yield Case("rng", name, [F32(a), F32(b)], body, [moments], Within(0.07))

    body = block("""
        %shape = stablehlo.constant dense<1000> : tensor<1xi64>
        %draws = stablehlo.rng %x0, %x1, %shape, distribution = UNIFORM
            : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<1000xi32>
        %r = stablehlo.reduce(%draws init: %x0) applies stablehlo.maximum across dimensions = [0]
            : (tensor<1000xi32>, tensor<i32>) -> tensor<i32>
    """)
    yield Case("rng", "upper_bound_is_excluded", [I32(-2), I32(3)], body, [I32(2)])


def cases() -> Cases:
    yield from dots()
    yield from ragged_dots()
    yield from ragged_contractions()
    yield from convolutions()
    yield from batch_norms()
    yield from random_bits()
    yield from random_numbers()
