"""Views, and the ways to read and write through them."""

from collections.abc import Iterator, Sequence

import numpy as np

from suites.generate.kernels.builder import (
    GLOBAL,
    SHARED,
    Index,
    Kernel,
    Value,
    array,
    cast,
    dynamic,
    segments,
)


def window(k: Kernel, name: str, source: Value, to: str, *lists: Sequence[Index]) -> Value:
    """`lists` are the offsets, sizes and strides."""
    keys = ["offsets", "sizes", "strides"]
    static = ", ".join(
        f"static_{key} = {array(each)}" for key, each in zip(keys, lists, strict=True)
    )
    properties = f"{segments(1, *(len(dynamic(each)) for each in lists))}, {static}"
    operands = [value for each in lists for value in dynamic(each)]
    return k.op(f"memref.{name}", source, *operands, to=f"memref<{to}>", properties=properties)


def transpose() -> Kernel:
    purpose = "Transposes a ragged matrix of dynamic size, 5 GiB into its binding, tile by tile."
    k = Kernel("transpose", purpose, (128, 1, 1))
    offset = (5 << 30) + 4090
    k.launch["constants"] = [offset % 2**32, offset >> 32, 45]
    low, high, rows = (
        k.op(
            "arith.index_castui",
            k.op("hal.interface.constant.load", to="i32", properties=f"ordinal = {i} : index"),
            to="index",
        )
        for i in range(3)
    )
    assumptions = "assumptions = [[#util.int.assumption<umin = 1, umax = 4096>]]"
    rows = k.op("util.assume.int", rows, properties=assumptions)
    x = cast(k.random.normal(size=(45, 37)), "bf16")
    start = k.op("arith.ori", low, k.op("arith.shli", high, 32))
    source, out = k.input(x, (start, offset), rows), k.output(x.T)
    padded = k.allocate((32, 33), "bf16")
    tile = window(
        k, "subview", padded, f"32x32xbf16, strided<[33, 1]>, {SHARED}", [0, 0], [32, 32], [1, 1]
    )
    line, part = k.split(k.place("gpu.thread_id", "x"), 32, 4)
    first = k.affine("d0 * 8", part)

    def workgroup(top: Value, left: Value) -> None:
        at = [k.op("arith.addi", top, line), k.op("arith.addi", left, first)]
        k.write(k.read(source, at, (1, 8), padding=k.constant("0.0", "bf16")), tile, [line, first])
        k.barrier()
        at = [k.op("arith.addi", left, line), k.op("arith.addi", top, first)]
        k.write(k.read(tile, [first, line], (1, 8), [1, 0]), out, at, in_bounds=False)

    k.workgroups([k.op("memref.dim", source, 0), 37], (32, 32), workgroup)
    return k


def views() -> Kernel:
    k = Kernel("views", "Reads one array through each kind of view.", (4, 1, 1))
    x = cast(k.random.integers(-999, 999, (8, 12)), "i32")
    source = k.op("memref.assume_alignment", k.input(x), properties="alignment = 64 : i32")
    thread = k.place("gpu.thread_id", "x")

    def keep(values: Value, expected: object) -> None:
        k.write(values, k.output(cast(expected, "i32")), [thread] + [0] * values.type.count("x"))

    layout = f"strided<[3], offset: ?>, {GLOBAL}"
    row = window(
        k, "subview", source, f"3xi32, {layout}", [k.affine("d0 * 2", thread), 1], [1, 3], [1, 3]
    )
    keep(k.read(row, [0], (3,)), x[::2, 1:10:3])
    own = k.allocate((3,), "i32", "#gpu.address_space<private>")
    k.ops("memref.copy", [row, own], [])
    keep(k.op("vector.load", own, 1, to="vector<2xi32>"), x[::2, 4:10:3])

    groups = f"reassociation = [[0, 1], [2, 3]], static_output_shape = {array([4, 2, 3, 4])}"
    fine = k.op(
        "memref.expand_shape", source, to=f"memref<4x2x3x4xi32, {GLOBAL}>", properties=groups
    )
    keep(k.read(fine, [thread, 1, 0, 2], (3,), [2]), x.reshape(4, 2, 3, 4)[:, 1, :, 2])
    groups = "reassociation = [[0], [1, 2, 3]]"
    coarse = k.op(
        "memref.collapse_shape", fine, to=f"memref<4x24xi32, {GLOBAL}>", properties=groups
    )
    coarse = k.op("memref.cast", coarse, to=f"memref<4x?xi32, {GLOBAL}>")
    keep(
        k.read(coarse, [thread, 10], (2, 4), [-1, 1]),
        [[each[10:14]] * 2 for each in x.reshape(4, 24)],
    )
    layout = f"strided<[1, 12], offset: 5>, {GLOBAL}"
    turned = window(k, "reinterpret_cast", source, f"4x8xi32, {layout}", [5], [4, 8], [1, 12])
    keep(k.read(turned, [thread, 0], (8,)), x.T[5:9])

    # A transfer's mask has the memref's order of dimensions, not the vector's.
    mask = k.op(
        "vector.constant_mask", to="vector<2x3xi1>", properties=f"mask_dim_sizes = {array([1, 2])}"
    )
    masked = k.read(source, [thread, 0], (3, 2), [1, 0], padding=k.constant(7, "i32"), mask=mask)
    keep(masked, [[[x[t, 0], 7], [x[t, 1], 7], [7, 7]] for t in range(4)])

    raw = k.allocate((64,), "i8")
    words = k.op("memref.view", raw, 16, to=f"memref<4xi32, {SHARED}>")
    k.store(k.load(source, thread, 0), words, thread)
    k.barrier()
    pieces = k.read(raw, [k.affine("28 - d0 * 4", thread)], (4,))
    keep(k.op("vector.bitcast", pieces, to="vector<1xi32>"), x[3::-1, :1])
    return k


def gather() -> Kernel:
    k = Kernel("gather", "Masked loads, stores, gathers and scatters.", (8, 1, 1))
    x, order = cast(k.random.normal(size=32), "f16"), cast(k.random.permutation(32), "i32")
    order[29:] = 1000  # Masked off, and so never followed.
    source, thread = k.input(x), k.place("gpu.thread_id", "x")
    start = k.affine("d0 * 4", thread)
    length = k.affine("4, 29 - d0", start, op="min")
    mask = k.op("vector.create_mask", length, to="vector<4xi1>")
    offsets = k.op("vector.load", k.input(order), start, to="vector<4xi32>")
    fill = k.constant("[1.0, 2.0, 3.0, 4.0]", "vector<4xf16>")

    gathered = k.op("vector.gather", source, 0, offsets, mask, fill)
    out = k.output(cast([*x[order[:29]], 2, 3, 4], "f16"))
    k.ops("vector.store", [gathered, out, start], [])
    loaded = k.op("vector.maskedload", source, start, mask, fill)
    k.ops("vector.maskedstore", [k.output(x[:29]), start, mask, loaded], [])
    expected = np.zeros(32, np.float16)
    expected[order[:29]] = x[:29]
    out = k.output(expected)
    k.write(k.constant("0.0", fill.type), out, [start])
    k.barrier()
    k.ops("vector.scatter", [out, 0, offsets, mask, loaded], [])
    return k


def kernels() -> Iterator[Kernel]:
    yield from (transpose(), views(), gather())
