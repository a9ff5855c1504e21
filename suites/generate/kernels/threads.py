"""Threads that work together, and threads that part ways."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from suites.generate.kernels.builder import Kernel, Value, cast


def subgroup_reduce(k: Kernel, kind: str, value: Value, cluster: str = "") -> Value:
    return k.op(
        "gpu.subgroup_reduce", value, properties=f"{cluster}op = #gpu<all_reduce_op {kind}>"
    )


def softmax() -> Kernel:
    k = Kernel("softmax", "Two waves share each row, whose end is masked.", (128, 1, 1))
    x = cast(3 * k.random.normal(size=(3, 301)), "f32")
    powers = np.exp(x.astype(float))
    source, out = k.input(x), k.output(cast(powers / powers.sum(1, keepdims=True), "f32"))
    partials = k.allocate((2,), "f32")
    start = k.affine("d0 * 4", k.place("gpu.thread_id", "x"))
    mask = k.op("vector.create_mask", k.affine("-d0 + 301", start), to="vector<4xi1>")

    def over_row(kind: str, values: Value) -> Value:
        properties = f"kind = #vector.kind<{kind}>"
        own = k.op("vector.reduction", values, to="f32", properties=properties)
        of_wave = subgroup_reduce(k, kind, own)
        k.barrier()
        is_first = k.compare("eq", k.place("gpu.lane_id"), 0)
        k.when(is_first, lambda: k.store(of_wave, partials, k.place("gpu.subgroup_id")))
        k.barrier()
        whole = k.op(
            "vector.reduction", k.read(partials, [0], (2,)), to="f32", properties=properties
        )
        return k.op("vector.broadcast", whole, to=values.type)

    def workgroup(row: Value) -> None:
        values = k.read(
            source, [row, start], (4,), padding=k.constant("0xFF800000", "f32"), mask=mask
        )
        values = k.op("math.exp", k.op("arith.subf", values, over_row("maximumf", values)))
        k.write(k.op("arith.divf", values, over_row("add", values)), out, [row, start], mask=mask)

    k.workgroups([3], (1,), workgroup)
    return k


def clusters() -> Kernel:
    k = Kernel("clusters", "Every kind of reduction, over strided clusters of lanes.", (128, 1, 1))
    thread = k.place("gpu.thread_id", "x")
    whole = cast(k.random.integers(-9, 10, 128), "i32")
    real = cast(k.random.integers(-9, 10, 128) / 4, "f32")
    real[5] = np.nan
    of_integers: dict[str, Any] = {"add": np.add, "mul": np.multiply, "xor": np.bitwise_xor}
    of_integers |= {"and": np.bitwise_and, "or": np.bitwise_or}
    of_integers |= {f"min{x}i": np.minimum for x in "su"} | {f"max{x}i": np.maximum for x in "su"}
    of_floats: dict[str, Any] = {"add": np.add, "mul": np.multiply, "minnumf": np.fmin}
    of_floats |= {"maxnumf": np.fmax, "minimumf": np.minimum, "maximumf": np.maximum}
    for data, kinds in [(whole, of_integers), (real, of_floats)]:
        rows = []
        for kind, function in kinds.items():
            groups = data.view(np.uint32 if kind.endswith("ui") else data.dtype).reshape(4, 4, 8)
            reduced = function.reduce(groups, 1, keepdims=True).astype(data.dtype)
            rows.append(np.broadcast_to(reduced, groups.shape).ravel())
        own, out = k.load(k.input(data), thread), k.output(np.stack(rows))
        for row, kind in enumerate(kinds):
            cluster = "cluster_size = 4 : i32, cluster_stride = 8 : i32, "
            k.store(subgroup_reduce(k, kind, own, cluster), out, row, thread)
    return k


def shuffles() -> Kernel:
    k = Kernel("shuffles", "A prefix sum by shuffles, and each other exchange.", (128, 1, 1))
    x = cast(k.random.integers(-99, 100, (2, 64)), "i32")
    lanes = np.arange(64)
    givers = [lanes ^ 5, np.where(lanes < 61, lanes + 3, lanes), 63 - lanes, 0 * lanes + 9]
    wave, lane = k.place("gpu.subgroup_id"), k.place("gpu.lane_id")
    own = k.load(k.input(x), wave, lane)
    out = k.output(cast([x.cumsum(1), *(x[:, giver] for giver in givers)], "i32"))
    width = k.op("arith.index_cast", k.place("gpu.subgroup_size"), to="i32")

    def shuffle(mode: str, value: Value, offset: Value) -> list[Value]:
        properties = f"mode = #gpu<shuffle_mode {mode}>"
        return k.ops("gpu.shuffle", [value, offset, width], ["i32", "i1"], properties)

    total = own
    for power in range(6):
        lower, is_valid = shuffle("up", total, k.constant(2**power, "i32"))
        total = k.op("arith.select", is_valid, k.op("arith.addi", total, lower), total)
    mirror = k.op("arith.index_cast", k.op("arith.subi", 63, lane), to="i32")
    kind = "broadcast_type = #gpu<broadcast specific_lane>"
    results = [
        total,
        shuffle("xor", own, k.constant(5, "i32"))[0],
        shuffle("down", own, k.constant(3, "i32"))[0],
        shuffle("idx", own, mirror)[0],
        k.op("gpu.subgroup_broadcast", own, k.constant(9, "i32"), properties=kind),
    ]
    for row, result in enumerate(results):
        k.store(result, out, row, wave, lane)
    return k


def collatz_steps(n: int) -> int:
    return 0 if n == 1 else 1 + collatz_steps(3 * n + 1 if n % 2 else n // 2)


def divergence() -> Kernel:
    k = Kernel("divergence", "Each thread takes its own branches and trips.", (96, 1, 1))
    thread = k.place("gpu.thread_id", "x")
    odd_sums = [sum(range(1, 64, 2))] * 64 + [sum(range(65, 96, 2))] * 32
    expected = [
        [collatz_steps(n + 1) for n in range(96)],
        [sum(range(n % 5, n, n % 3 + 1)) for n in range(96)],
        [odd_sums[n] if n % 2 else n for n in range(96)],
    ]
    out = k.output(cast(expected, "i64"))

    def by_parity(n: Value, if_odd: Any, if_even: Any) -> Value:
        is_odd = k.op("arith.index_cast", n, to="i1")
        regions = [k.region([], if_odd), k.region([], if_even)]
        return k.ops("scf.if", [is_odd], ["index"], regions=regions)[0]

    def advance(n: Value, count: Value) -> list[Value]:
        after = by_parity(
            n, lambda: [k.affine("d0 * 3 + 1", n)], lambda: [k.affine("d0 floordiv 2", n)]
        )
        return [after, k.op("arith.addi", count, 1)]

    pair = ["index", "index"]
    test = k.region(pair, lambda n, count: [k.compare("ne", n, 1), n, count], "scf.condition")
    regions = [test, k.region(pair, advance)]
    _, steps = k.ops("scf.while", [k.op("arith.addi", thread, 1), 0], pair, regions=regions)
    bounds = [k.affine("d0 mod 5", thread), thread, k.affine("d0 mod 3 + 1", thread)]
    (total,) = k.loop(bounds, [k.value(0)], lambda i, sum_: [k.op("arith.addi", sum_, i)])
    among_odd = by_parity(thread, lambda: [subgroup_reduce(k, "add", thread)], lambda: [thread])
    for row, result in enumerate([steps, total, among_odd]):
        k.store(k.op("arith.index_cast", result, to="i64"), out, row, thread)
    return k


def grid() -> Kernel:
    k = Kernel("grid", "Each thread of a grid of 3x2 workgroups says where it is.", (4, 3, 2))
    k.launch["workgroups"] = [3, 2, 1]
    names = ["gpu.block_id y", "gpu.block_id x", *(f"gpu.thread_id {axis}" for axis in "zyx")]
    at = [k.place(*name.split()) for name in names]
    places = np.indices((2, 3, 2, 3, 4))
    facts = [
        (
            k.affine("d0 * 1000 + d1 * 100 + d2 * 10 + d3", *at[1:]),
            np.tensordot([1000, 100, 10, 1], places[1:], 1),
        ),
        (
            k.op("hal.interface.workgroup.id", to="index", properties="dimension = 1 : index"),
            places[0],
        ),
        (k.op("hal.interface.workgroup.count", to="index", properties="dimension = 0 : index"), 3),
        (k.op("hal.interface.workgroup.size", to="index", properties="dimension = 2 : index"), 2),
        (k.place("gpu.grid_dim", "y"), 2),
        (k.place("gpu.block_dim", "x"), 4),
        (k.place("gpu.num_subgroups"), 1),
        (
            k.affine("(d0 - 2) ceildiv 2, -1", at[4], op="max"),
            np.maximum(-((2 - places[4]) // 2), -1),
        ),
    ]
    out = k.output(cast([np.broadcast_to(fact, places[0].shape) for _, fact in facts], "i16"))
    for row, (value, _) in enumerate(facts):
        k.store(k.op("arith.index_cast", value, to="i16"), out, row, *at)
    return k


def kernels() -> Iterator[Kernel]:
    yield from (softmax(), clusters(), shuffles(), divergence(), grid())
