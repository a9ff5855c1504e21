"""What a thread does on its own: arithmetic, conversions, and moves within vectors."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from suites.generate.elements import Array
from suites.generate.kernels.builder import Kernel, Value, array, cast, vector

COUNT = 8


def table(k: Kernel, element: str, rows: list[tuple[Value, Any]]) -> None:
    """One output, with a row for each result. Each thread has four columns of it."""
    out = k.output(np.stack([cast(expected, element) for _, expected in rows]).reshape(-1, 2, 4))
    thread = k.place("gpu.thread_id", "x")
    for row, (value, _) in enumerate(rows):
        k.write(value, out, [row, thread, 0])


def own(k: Kernel, values: Any, element: str) -> tuple[Value, Array]:
    data = cast(values, element)
    return k.read(k.input(data.reshape(2, 4)), [k.place("gpu.thread_id", "x"), 0], (4,)), data


def reals() -> Kernel:
    k = Kernel("reals", "Every op on floats.", (2, 1, 1))
    a, x = own(k, [0.5, -0.75, 2.5, -1.5, 0.0, 3.25, np.inf, np.nan], "f32")
    b, y = own(k, [2.0, 0.25, -3.0, -1.5, 1.0, np.nan, 2.0, 1.0], "f32")
    x, y = x.astype(float), y.astype(float)
    unary: dict[str, Callable[[Array], Any]] = {
        "absf": np.abs,
        "round": lambda v: np.trunc(v + np.copysign(0.5, v)),
        "roundeven": np.rint,
        "rsqrt": lambda v: v**-0.5,
        "erf": np.vectorize(math.erf),
        "erfc": np.vectorize(math.erfc),
    }
    same = (
        "ceil floor trunc sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh"
    )
    unary |= {name: getattr(np, name) for name in same.split()}
    unary |= {f"a{name}": getattr(np, f"arc{name}") for name in ["sin", "cos", "tan"]}
    binary: dict[str, Any] = {"addf": np.add, "subf": np.subtract, "mulf": np.multiply}
    binary |= {"divf": np.divide, "remf": np.fmod, "maximumf": np.maximum}
    binary |= {"minimumf": np.minimum, "maxnumf": np.fmax, "minnumf": np.fmin}
    low, high = k.constant("-1.0", a.type), k.constant("2.0", a.type)
    rows = [(k.op(f"math.{name}", a), function(x)) for name, function in unary.items()]
    rows += [(k.op(f"arith.{name}", a, b), function(x, y)) for name, function in binary.items()]
    rows += [
        (k.op("arith.negf", a), -x),
        (k.op("math.powf", a, b), x**y),
        (k.op("math.fpowi", a, k.constant(-3, "vector<4xi32>"), to=a.type), x**-3),
        (k.op("math.atan2", a, b), np.arctan2(x, y)),
        (k.op("math.copysign", b, low), -np.abs(y)),
        (k.op("math.fma", a, b, high), x * y + 2),
        (k.op("vector.fma", a, high, b), x * 2 + y),
        (k.op("math.clampf", a, low, high), np.clip(x, -1, 2)),
    ]
    table(k, "f32", rows)

    unordered = np.isnan(x) | np.isnan(y)
    ordered = [x == y, x > y, x >= y, x < y, x <= y, (x < y) | (x > y)]
    always = np.ones(COUNT, bool)
    truths = [~always, *ordered, ~unordered, *(each | unordered for each in ordered)]
    truths += [unordered, always]
    tests = [
        (k.op("arith.cmpf", a, b, to="vector<4xi1>", properties=f"predicate = {i} : i64"), truth)
        for i, truth in enumerate(truths)
    ]
    for name in ["isnan", "isinf", "isfinite"]:
        tests.append((k.op(f"math.{name}", a, to="vector<4xi1>"), getattr(np, name)(x)))
    table(k, "i8", [(k.op("arith.extui", test, to="vector<4xi8>"), truth) for test, truth in tests])
    return k


def integers() -> Kernel:
    k = Kernel("integers", "Every op on integers, as signed and as unsigned ones.", (2, 1, 1))
    a, narrow_x = own(k, [7, -7, 7, -7, 0, 127, -128, 96], "i8")
    b, narrow_y = own(k, [2, 2, -2, -2, 5, 127, 3, -1], "i8")
    s, shift = own(k, range(COUNT), "i8")
    x, y, shift = narrow_x.astype(int), narrow_y.astype(int), shift.astype(int)
    u, v = x % 256, y % 256
    binary = {"addi": x + y, "subi": x - y, "muli": x * y, "andi": x & y, "ori": x | y}
    binary |= {"xori": x ^ y, "maxsi": np.maximum(x, y), "minsi": np.minimum(x, y)}
    binary |= {"maxui": np.maximum(u, v), "minui": np.minimum(u, v), "divui": u // v}
    binary |= {"remui": u % v, "ceildivui": -(-u // v), "divsi": np.trunc(x / y)}
    binary |= {"remsi": np.fmod(x, y), "floordivsi": x // y, "ceildivsi": -(-x // y)}
    shifts = {"shli": x << shift, "shrui": u >> shift, "shrsi": x >> shift}
    bits = [f"{each:08b}" for each in u]
    unary = {
        "absi": np.abs(x),
        "ctpop": [each.count("1") for each in bits],
        "ctlz": [8 - len(each.lstrip("0")) for each in bits],
        "cttz": [8 - len(each.rstrip("0")) for each in bits],
    }
    rows: list[tuple[Value, Any]] = [(k.op(f"arith.{n}", a, b), each) for n, each in binary.items()]
    rows += [(k.op(f"arith.{name}", a, s), each) for name, each in shifts.items()]
    rows += [(k.op(f"math.{name}", a), each) for name, each in unary.items()]
    truths = [x == y, x != y, x < y, x <= y, x > y, x >= y, u < v, u <= v, u > v, u >= v]
    for i, truth in enumerate(truths):
        test = k.op("arith.cmpi", a, b, to="vector<4xi1>", properties=f"predicate = {i} : i64")
        rows.append((k.op("arith.extsi", test, to=a.type), -truth.astype(int)))
    table(k, "i8", rows)
    return k


def conversions() -> Kernel:
    k = Kernel("conversions", "Roundings, overflows and changes of width.", (2, 1, 1))
    a, x = own(k, [0.0009765625, -17.0, 19.0, 247.0, 248.0, -np.inf, 61440.0, -0.0], "f32")
    widened: list[tuple[Value, Any]] = []
    for element in ["f8E4M3FNUZ", "f8E5M2FNUZ", "f8E4M3FN", "f8E5M2", "bf16", "f16"]:
        narrow = k.op("arith.truncf", a, to=vector((4,), element))
        widened.append((k.op("arith.extf", narrow, to=a.type), cast(x, element).astype(float)))
    b, n = own(k, [0, 1, -1, 300, -129, 2**24 + 1, 2**31 - 1, -(2**31)], "i32")
    widened.append((k.op("arith.sitofp", b, to=a.type), n))
    widened.append((k.op("arith.uitofp", b, to=a.type), n.view(np.uint32)))
    table(k, "f32", widened)
    k.launch["outputs"][0]["ulp"] = 0

    c, y = own(k, [0.5, 1.5, 2.99, 100.0, 255.9, 0.0, 65536.0, 7.0], "f32")
    byte = k.op("arith.trunci", b, to="vector<4xi8>")
    rows = [
        (k.op("arith.fptosi", k.op("arith.negf", c), to=b.type), np.trunc(-y)),
        (k.op("arith.fptoui", c, to=b.type), np.trunc(y)),
        (k.op("arith.bitcast", a, to=b.type), x.view(np.int32)),
        (k.op("arith.extsi", byte, to=b.type), n.astype(np.int8)),
        (k.op("arith.extui", byte, to=b.type), n.astype(np.uint8)),
    ]
    table(k, "i32", rows)
    return k


def vectors() -> Kernel:
    k = Kernel("vectors", "Every rearrangement of a vector.", (2, 1, 1))
    x = cast(k.random.permutation(48).reshape(2, 2, 3, 4), "i16")
    thread = k.place("gpu.thread_id", "x")
    v = k.read(k.input(x), [thread, 0, 0, 0], (2, 3, 4))
    results: list[tuple[Value, Array]] = []

    def keep(name: str, operands: list[Value], expected: Any, properties: str = "") -> Value:
        data = cast(expected, "i16")
        value = k.op(
            f"vector.{name}", *operands, to=vector(data.shape[1:], "i16"), properties=properties
        )
        results.append((value, data))
        return value

    keep("transpose", [v], x.transpose(0, 3, 1, 2), f"permutation = {array([2, 0, 1])}")
    row = keep(
        "extract", [v, thread], [x[0, 1, 0], x[1, 1, 1]], f"static_position = {array([1, thread])}"
    )
    rows = np.stack([x[0, 1, 0], x[1, 1, 1]])
    changed = x.copy()
    changed[0, 0, 2], changed[1, 1, 2] = rows
    keep("insert", [row, v, thread], changed, f"static_position = {array([thread, 2])}")
    window = "offsets = [0, 1, 2], sizes = [2, 2, 1], strides = [1, 1, 1]"
    slab = keep("extract_strided_slice", [v], x[:, :, 1:, 2:3], window)
    keep("broadcast", [slab], np.broadcast_to(x[:, None, :, 1:, 2:3], (2, 2, 2, 2, 3)))
    changed = x.copy()
    changed[:, :, :2, 3:] = x[:, :, 1:, 2:3]
    keep("insert_strided_slice", [slab, v], changed, "offsets = [0, 0, 3], strides = [1, 1, 1]")
    steps = k.op("arith.index_cast", k.op("vector.step", to="vector<4xindex>"), to=row.type)
    both = np.concatenate([rows, [range(4)] * 2], 1)
    keep("shuffle", [row, steps], both[:, [7, 0, 0, 5, 2]], f"mask = {array([7, 0, 0, 5, 2])}")
    keep("interleave", [row, steps], both[:, [0, 4, 1, 5, 2, 6, 3, 7]])
    even, odd = k.ops("vector.deinterleave", [row], ["vector<2xi16>"] * 2)
    results += [(even, rows[:, ::2]), (odd, rows[:, 1::2])]
    scalars = k.ops("vector.to_elements", [row], ["i16"] * 4)
    keep("from_elements", scalars[::-1], rows[:, ::-1].reshape(2, 2, 2))
    keep("splat", [scalars[1]], rows[:, [1, 1]])
    hundreds = k.constant('"0x6400C8002C01"', "vector<3xi16>")
    properties = f"kind = #vector.kind<add>, reduction_dims = {array([0, 2])}"
    keep("multi_reduction", [v, hundreds], x.sum((1, 3)) + np.array([100, 200, 300]), properties)

    out = k.output(np.concatenate([data.reshape(2, -1) for _, data in results], 1))
    column = 0
    for value, data in results:
        flat = k.op("vector.shape_cast", value, to=vector((data[0].size,), "i16"))
        k.write(flat, out, [thread, column])
        column += data[0].size
    return k


def kernels() -> Iterator[Kernel]:
    with np.errstate(all="ignore"):
        yield from (reals(), integers(), conversions(), vectors())
