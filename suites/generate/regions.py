"""Ops that apply a region to elements, and sorting. Expected values come from NumPy and XLA."""

import math
from typing import Any

import numpy as np

from .case import EQUAL, EXACT, Case, Cases, Rule, block, one_op
from .elements import (
    BF16,
    BOOL,
    COMPLEX,
    E8M0,
    F32,
    F64,
    FLOATS,
    I8,
    I32,
    INTEGERS,
    U8,
    WIDE_FLOATS,
    Array,
    Element,
    Shape,
    element_of,
)
from .mlir import applying, comparing, region, tensor
from .operands import counting, padding
from .xla import answered


def reduce(
    name: str, op: str, x: Array, init: Any, axes: list[int], expected: Any, rule: Rule = EQUAL
) -> Case:
    element = element_of(x)
    inputs, body = [x, element(init)], applying(op, element)
    return one_op("reduce", name, inputs, element(expected), rule, [body], dimensions=axes)


def reductions() -> Cases:
    for element in [*INTEGERS, *WIDE_FLOATS, *COMPLEX]:
        x = element.sample(2, 5)
        sums = x.astype(complex if element.kind == "complex" else float).sum(1)
        yield reduce(f"sum_{element.name}", "add", x, 0, [1], sums)
    for element in [*INTEGERS, *FLOATS]:
        x = element.sample(3, 2)
        lowest = element.limits.min if element is not E8M0 else 2**-8
        yield reduce(f"maximum_{element.name}", "maximum", x, lowest, [0], x.astype(float).max(0))
    flags = BOOL([[1, 1], [1, 0], [0, 0]])
    yield reduce("all", "and", flags, True, [1], flags.all(1))
    yield reduce("any", "or", flags, False, [1], flags.any(1))

    x = counting(2, 3, 4)
    for name, axes in (
        ("outer", [0]),
        ("middle", [1]),
        ("apart", [2, 0]),
        ("whole", [0, 1, 2]),
        ("no_dimension", []),
    ):
        yield reduce(name, "add", x, 0, axes, x.sum(tuple(axes)))
    yield reduce("product", "multiply", F32([1.5, -2, 4, 0.25]), 1, [0], -3)
    # An init that is no identity may be applied any number of times, which a maximum cannot show.
    yield reduce("init_is_no_identity", "maximum", I32([[1, 2], [9, 3]]), 5, [1], [5, 9])
    yield reduce("past_a_vector", "add", F32(counting(67)), 0, [0], 67 * 34)
    yield reduce("empty_dimension", "maximum", F32.sample(2, 0), -math.inf, [1], [-math.inf] * 2)
    yield reduce("empty", "add", F32.sample(0, 2), 0, [1], [])
    yield reduce("maximum_nan", "maximum", F32([1, math.nan, 3]), -math.inf, [0], math.nan)
    yield reduce("opposite_infinities", "add", F32([math.inf, 1, -math.inf]), 0, [0], math.nan)
    zeros = F32([[-0.0, 0.0], [0.0, -0.0], [-0.0, -0.0]])
    yield reduce("maximum_zeros", "maximum", zeros, -math.inf, [1], [0.0, 0.0, -0.0], EXACT)

    # In their own types these sums would stall at 256, and wrap.
    for x, wide, total in ((BF16([256] + [1] * 8), F32, 264), (I8([100] * 3), I32, 300)):
        inputs, name = [x, element_of(x)(0)], f"promoted_to_{wide.name}"
        yield one_op(
            "reduce", name, inputs, wide(total), EXACT, [applying("add", wide)], dimensions=[0]
        )

    first_largest = region(
        [F32, I32, F32, I32],
        "%above = stablehlo.compare GT, %a, %c : (tensor<f32>, tensor<f32>) -> tensor<i1>",
        "%tied = stablehlo.compare EQ, %a, %c : (tensor<f32>, tensor<f32>) -> tensor<i1>",
        "%earlier = stablehlo.compare LT, %b, %d : (tensor<i32>, tensor<i32>) -> tensor<i1>",
        "%wins_tie = stablehlo.and %tied, %earlier : tensor<i1>",
        "%keep = stablehlo.or %above, %wins_tie : tensor<i1>",
        "%value = stablehlo.select %keep, %a, %c : tensor<i1>, tensor<f32>",
        "%index = stablehlo.select %keep, %b, %d : tensor<i1>, tensor<i32>",
        "stablehlo.return %value, %index : tensor<f32>, tensor<i32>",
    )
    x = F32([[1, 7, 7, 2], [-3, -5, -4, -1]])
    inputs = [x, I32(np.indices(x.shape)[1]), F32(-math.inf), I32(0)]
    expected = [x.max(1), I32(x.argmax(1))]
    yield one_op("reduce", "argmax", inputs, expected, EXACT, [first_largest], dimensions=[1])


def pool(name: str, op: str, x: Array, shape: Shape, sizes: Shape, **window: Any) -> Case:
    element = element_of(x)
    inputs = [x, element(0 if op == "add" else element.limits.min)]
    typed, body = element.sample(*shape), applying(op, element)
    return answered(
        one_op(
            "reduce_window", name, inputs, typed, EQUAL, [body], window_dimensions=sizes, **window
        )
    )


def window_reductions() -> Cases:
    for element in (I8, U8, I32, *WIDE_FLOATS):
        x = element.sample(4, 4)
        yield pool(element.name, "maximum", x, (2, 2), (2, 2), window_strides=[2, 2])
    x = counting(6)
    yield pool("overlapping", "add", x, (4,), (3,))
    yield pool("prefix_sums", "add", x, (6,), (6,), padding=padding((5, 0)))
    yield pool("negative_padding", "add", x, (4,), (2,), padding=padding((-2, 1)))
    yield pool("dilated_window", "add", x, (3,), (2,), window_dilations=[3])
    yield pool("dilated_base", "add", x, (9,), (3,), base_dilations=[2])
    yield pool("empty", "add", x, (0,), (7,))
    yield pool("nan", "maximum", F32([1, math.nan, 3, 4]), (3,), (2,))
    yield pool(
        "everything",
        "add",
        counting(3, 5),
        (3, 2),
        (2, 2),
        window_strides=[2, 2],
        base_dilations=[2, 1],
        window_dilations=[1, 3],
        padding=padding((1, 1), (0, 1)),
    )
    both = region(
        [I32, F32, I32, F32],
        "%sum = stablehlo.add %a, %c : tensor<i32>",
        "%least = stablehlo.minimum %b, %d : tensor<f32>",
        "stablehlo.return %sum, %least : tensor<i32>, tensor<f32>",
    )
    inputs, expected = (
        [I32([1, 2, 4]), F32([3, -1, 2]), I32(0), F32(math.inf)],
        [I32([3, 6]), F32([-1, -1])],
    )
    yield one_op(
        "reduce_window", "two_operands", inputs, expected, EXACT, [both], window_dimensions=[2]
    )


def unpool(
    name: str, x: Array, shape: Shape, sizes: Shape, direction: str = "GE", **window: Any
) -> Case:
    element = element_of(x)
    inputs = [x, element(counting(*shape)), element(0)]
    bodies = [comparing(direction, element), applying("add", element)]
    return answered(
        one_op(
            "select_and_scatter", name, inputs, x, EQUAL, bodies, window_dimensions=sizes, **window
        )
    )


def window_scatters() -> Cases:
    for element in (I32, BF16, F32, F64):
        yield unpool(element.name, element.sample(4, 4), (2, 2), (2, 2), window_strides=[2, 2])
    yield unpool("overlapping", F32([1, 9, 2, 3, 8]), (3,), (3,))
    yield unpool("ties_go_first", F32([5, 5, 5, 5]), (3,), (2,))
    yield unpool("ties_go_last", F32([5, 5, 5, 5]), (3,), (2,), "GT")
    yield unpool(
        "padding_is_never_selected", F32([-3, -1, -2]), (4,), (2,), padding=padding((1, 1))
    )


def sort(name: str, inputs: list[Array], order: Array, body: str, axis: int = 0) -> Case:
    expected = [np.take_along_axis(x, order, axis) for x in inputs]
    return one_op("sort", name, inputs, expected, EXACT, [body], dimension=axis, is_stable=True)


def ordered_values(element: Element) -> list[Any]:
    values = [x for x in element.edges() if not math.isnan(x) and not element.is_subnormal(x)]
    return values[::-1]


def sorts() -> Cases:
    for element in [BOOL, *INTEGERS, *FLOATS]:
        values = ordered_values(element)
        order = np.array(sorted(range(len(values)), key=values.__getitem__))
        yield sort(element.name, [element(values)], order, comparing("LT", element))
    x, less = I32.sample(3, 4), comparing("LT", I32)
    yield sort("columns", [x], x.argsort(0, stable=True), less)
    yield sort("negative_dimension", [x], x.argsort(-1, stable=True), less, -1)
    yield sort("descending", [x], (-x).argsort(1, stable=True), comparing("GT", I32), 1)
    yield sort("empty", [x[:0]], x[:0], less)
    keys = I32.sample(40)
    stably = comparing("LT", I32, "", F32)
    yield sort("stable", [keys, F32(counting(40))], keys.argsort(stable=True), stably)
    inputs = [F32([math.nan, 0.0, math.inf, -0.0, -math.inf, 1]), counting(6)]
    total = comparing("LT", F32, "TOTALORDER", I32)
    yield sort("total_order", inputs, np.array([4, 3, 1, 5, 2, 0]), total)

    rows = [(each.name, each.sample(2, 6), 3) for each in (I8, U8, I32, *WIDE_FLOATS)]
    rows += [
        ("ties_go_first", F32([2, 5, 5, 2, 5]), 4),
        ("whole", F32([1, math.inf, -math.inf]), 3),
    ]
    for name, x, k in [*rows, ("empty", F32([1, 2]), 0)]:
        order = (-x.astype(float)).argsort(stable=True)[..., :k]
        yield one_op("chlo.top_k", name, [x], [np.take_along_axis(x, order, -1), I32(order)], k=k)


def maps() -> Cases:
    body = region(
        [F32, I32],
        "%factor = stablehlo.convert %b : (tensor<i32>) -> tensor<f32>",
        "%product = stablehlo.multiply %a, %factor : tensor<f32>",
        "stablehlo.return %product : tensor<f32>",
    )
    for name, shape in (("mixed_types", (2, 3)), ("scalar", ()), ("empty", (0,))):
        a, b = F32.sample(*shape), counting(*shape)
        yield one_op(
            "map", name, [a, b], F32(a * b), EXACT, [body], dimensions=list(range(len(shape)))
        )


def scans() -> Cases:
    for name, x, axis, backwards in (
        ("prefix_sums", counting(5), 0, False),
        ("reversed", counting(5), 0, True),
        ("rows", F32(counting(2, 3)), 1, False),
    ):
        element = element_of(x)
        step = -1 if backwards else 1
        sums = element(x[..., ::step].cumsum(axis)[..., ::step] + 10)
        init, last = element(np.full(x.shape[:-1], 10)), element(x.sum(axis) + 10)
        carry = tensor(init.shape, element.spelling)
        body = block(f"""
            {{
            ^bb0(%item: {carry}, %carry: {carry}):
              %sum = stablehlo.add %item, %carry : {carry}
              stablehlo.return %sum, %sum : {carry}, {carry}
            }}
        """)
        yield one_op(
            "chlo.scan",
            name,
            [x, init],
            [sums, last],
            EXACT,
            [body],
            dimension=axis,
            is_reverse=backwards,
            operandSegmentSizes="array<i32: 1, 1>",
            resultSegmentSizes="array<i32: 1, 1>",
        )


def cases() -> Cases:
    yield from reductions()
    yield from window_reductions()
    yield from window_scatters()
    yield from sorts()
    yield from maps()
    yield from scans()
