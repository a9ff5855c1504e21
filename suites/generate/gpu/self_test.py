"""What the kernels and the emulator assume of the card, as cases with one exact answer each."""

from collections.abc import Sequence

import numpy as np

from ..case import EQUAL, Case, Cases, function
from ..elements import BF16, F16, F32, U8, Array, Element, element_of
from ..mlir import dense, tensor, type_of
from .program import FP8, PRODUCTS, attention_op

CODES = np.arange(256, dtype=np.uint8)


def small_integers(seed: int, *shape: int) -> Array:
    """Every format holds them."""
    return np.random.default_rng(seed).integers(-7, 8, shape)


def repeated(name: str, value: str, table: Array, rows: int, columns: int) -> str:
    """Defines `name` as `value`, which is like `table`, repeated down and across."""
    (height, width), spelling = table.shape, element_of(table).spelling
    down, across = -(-rows // height), -(-columns // width)
    copies = tensor([down, height, across, width], spelling)
    whole = tensor([down * height, across * width], spelling)
    return (
        f"{name}_copies = stablehlo.broadcast_in_dim {value}, dims = [1, 3]"
        f" : ({type_of(table)}) -> {copies}\n"
        f"{name}_whole = stablehlo.reshape {name}_copies : ({copies}) -> {whole}\n"
        f"{name} = stablehlo.slice {name}_whole [0:{rows}, 0:{columns}]"
        f" : ({whole}) -> {tensor([rows, columns], spelling)}"
    )


def dot(left: str, right: str, types: Sequence[str]) -> str:
    op = f"stablehlo.dot_general {left}, {right}, contracting_dims = [1] x [1]"
    return f"%r = {op} : ({types[0]}, {types[1]}) -> {types[2]}"


def periodic(
    name: str, inputs: Sequence[Array], lines: Sequence[str], table: Array, *size: int
) -> str:
    """A test that %r repeats `table`. Periods are odd, so no confusion of lanes preserves them."""
    result = tensor(size, element_of(table).spelling)
    return function(
        f"@{name}()",
        *(f"%x{i} = util.unfoldable_constant {dense(each)}" for i, each in enumerate(inputs)),
        *lines,
        f"%table = stablehlo.constant {dense(table)}",
        repeated("%expected", "%table", table, *size),
        f"check.expect_eq %r, %expected : {result}",
        "return",
    )


def tiled_product(name: str, left: Element, right: Element, total: Element) -> str:
    m, n, k = 131, 133, 136 * 8 // left.bits
    a, b = small_integers(1, 5, k), small_integers(2, 7, k)
    types = [tensor(s, e.spelling) for s, e in (([m, k], left), ([n, k], right), ([m, n], total))]
    lines = [
        repeated("%a", "%x0", left(a), m, k),
        repeated("%b", "%x1", right(b), n, k),
        dot("%a", "%b", types),
    ]
    return periodic(f"gemm_{name}", [left(a), right(b)], lines, total(a @ b.T), m, n)


def copying_attention(name: str, element: Element, head: int) -> str:
    """Query i matches key i alone, and by so much that no other has any weight."""
    values = element(small_integers(3, 5, 7))
    square, flags, indices, result = (
        tensor([head, head], each) for each in (element.spelling, "i1", "i32", "f32")
    )
    lines = [
        f"%rows = stablehlo.iota dim = 0 : {indices}",
        f"%columns = stablehlo.iota dim = 1 : {indices}",
        f"%same = stablehlo.compare EQ, %rows, %columns : ({indices}, {indices}) -> {flags}",
        f"%identity = stablehlo.convert %same : ({flags}) -> {square}",
        repeated("%values", "%x0", values, head, head),
        "%scale = arith.constant 256.0 : f32",
        attention_op(
            "mndk",
            ["md", "kd", "kn", "", "mn"],
            ["%identity", "%identity", "%values", "%scale"],
            [square, square, square, "f32", result],
        ),
    ]
    return periodic(f"attention_{name}_{head}", [values], lines, F32(values), head, head)


def layout() -> list[str]:
    products = [tiled_product(name, *elements) for name, elements in PRODUCTS.items()]
    return products + [copying_attention(*each, head) for each in FP8.items() for head in (64, 128)]


def from_codes(element: Element, *shape: int) -> str:
    """Defines %codes from %x0, so that no parser or printer of fp8 is relied on."""
    types = f"({tensor(shape, U8.spelling)}) -> {tensor(shape, element.spelling)}"
    return f"%codes = stablehlo.bitcast_convert %x0 : {types}"


def narrowing(name: str, element: Element, values: Array) -> Case:
    narrow, codes = tensor(values.shape, element.spelling), element(values).view(np.uint8)
    body = (
        f"%narrow = stablehlo.convert %x0 : ({type_of(values)}) -> {narrow}\n"
        f"%r = stablehlo.bitcast_convert %narrow : ({narrow}) -> {type_of(codes)}"
    )
    return Case("", name, [values], body, [codes])


def conversion_cases(name: str, element: Element) -> Cases:
    values = CODES.view(element.scalar).astype(np.float32)
    narrow = tensor([256], element.spelling)
    widen = f"%r = stablehlo.convert %codes : ({narrow}) -> {type_of(values)}"
    yield Case("", f"{name}_every_code", [CODES], f"{from_codes(element, 256)}\n{widen}", [values])
    yield narrowing(f"{name}_every_value", element, values)

    steps = np.append(values[:128], 2 * values[127] - values[126])
    ties = (steps[:-1] + steps[1:]) / 2
    near = np.concatenate([np.nextafter(ties, F32(0)), ties, np.nextafter(ties, F32(np.inf))])
    yield narrowing(f"{name}_around_every_tie", element, np.concatenate([near, -near]))
    edges = narrowing(f"{name}_edges", element, F32([np.inf, -np.inf, 3e38, -0.0, -1e-30, 1e-40]))
    yield edges.noting("What is too large becomes NaN, and there is no -0.")

    one, column = element([[1]]), values.reshape(256, 1)
    types = [tensor([256, 1], element.spelling), type_of(one), type_of(column)]
    body = f"{from_codes(element, 256, 1)}\n{dot('%codes', '%x1', types)}"
    yield Case("", f"{name}_every_code_times_one", [CODES.reshape(256, 1), one], body, [column])


def conversion() -> list[str]:
    return [case.as_test() for each in FP8.items() for case in conversion_cases(*each)]


def exact_sum(
    name: str, element: Element, a: list[float], b: list[float], repeats: int = 1
) -> Case:
    left, right, depth = element([a]), element([b]), len(a) * repeats
    total = repeats * (left.astype(float) @ right.astype(float).T)
    assert F32.holds(total.item())
    row = tensor([1, depth], element.spelling)
    lines = [
        repeated("%a", "%x0", left, 1, depth),
        repeated("%b", "%x1", right, 1, depth),
        dot("%a", "%b", [row, row, "tensor<1x1xf32>"]),
    ]
    return Case("", name, [left, right], "\n".join(lines), [F32(total)], EQUAL)


def accumulation_cases(name: str, element: Element) -> Cases:
    long = exact_sum(f"{name}_long_sum", element, [1, 3, 5], [1, 1, 1], 1365)
    yield long.noting("An accumulator of 12 bits or fewer would stall.")
    small = exact_sum(f"{name}_small_terms", element, [128, 1 / 16], [128, 1 / 16], 2)
    yield small.noting("Products that lie 22 bits apart both count.")
    yield exact_sum(f"{name}_cancellation", element, [224, 1, -224], [224, 1, 224], 11)
    least = float(element.limits.smallest_subnormal)
    yield exact_sum(f"{name}_subnormal", element, [least, 3 * least], [128, 128])


def accumulation() -> list[str]:
    formats = FP8 | {"f16": F16, "bf16": BF16, "f32": F32}
    cases = [case for each in formats.items() for case in accumulation_cases(*each)]
    return [case.as_test() for case in cases]
