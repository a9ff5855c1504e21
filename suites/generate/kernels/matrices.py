"""Matrix products, by each MFMA shape. NumPy multiplies whole matrices, and knows no layout."""

from collections.abc import Iterator

import numpy as np

from suites.generate.elements import Array, Shape
from suites.generate.kernels.builder import Kernel, Value, array, cast, segments, vector


def factor(k: Kernel, shape: Shape, element: str) -> Array:
    """Small integers, so that the product is exact in whatever order it is summed."""
    return cast(k.random.integers(-7, 8, shape), element)


def product(a: Array, b: Array, total: str) -> Array:
    return cast(a.astype(float) @ b.astype(float), total)


def mfma(k: Kernel, side: int, depth: int, *operands: Value) -> Value:
    sizes = f"blocks = 1 : i32, k = {depth} : i32, m = {side} : i32, n = {side} : i32"
    return k.op("amdgpu.mfma", *operands, properties=sizes)


def instruction(side: int, depth: int, left: str, right: str, total: str) -> Kernel:
    name = f"mfma_{side}x{side}x{depth}_{left}" + (f"_{right}" if right != left else "")
    k = Kernel(name, "One wave multiplies two matrices with two instructions.")
    a, b = factor(k, (side, 2 * depth), left), factor(k, (2 * depth, side), right)
    lhs, rhs, out = k.input(a), k.input(b), k.output(product(a, b, total))
    group, line = k.split(k.place("gpu.lane_id"), 64 // side, side)
    held, sums = depth * side // 64, side * side // 64
    result = k.constant("0" if total == "i32" else "0.0", vector((sums,), total))
    for step in range(2):
        start = k.affine(f"d0 * {held} + {step * depth}", group)
        x, y = k.read(lhs, [line, start], (held,)), k.read(rhs, [start, line], (held,), [0])
        if held == 1:
            x, y = k.extract(x, left, 0), k.extract(y, right, 0)
        result = mfma(k, side, depth, x, y, result)
    for r in range(sums):
        row = f"d0 + {4 * r}" if total == "f64" else f"d0 * 4 + {8 * (r // 4) + r % 4}"
        k.store(k.extract(result, total, r), out, k.affine(row, group), line)
    return k


def tiled_matmul() -> Kernel:
    purpose = "Two workgroups of four waves multiply fp8 matrices, through workgroup memory."
    k = Kernel("matmul_fp8", purpose, (128, 2, 1))
    fp8 = "f8E4M3FNUZ"
    a, b = (cast(k.random.normal(size=shape), fp8) for shape in [(64, 96), (96, 32)])
    lhs, rhs, out = k.input(a), k.input(b), k.output(product(a, b, "f32"))
    tiles = [k.allocate((32, 32), fp8) for _ in range(2)]
    thread = k.op(
        "affine.linearize_index",
        k.place("gpu.thread_id", "y"),
        k.place("gpu.thread_id", "x"),
        properties=f"disjoint, {segments(2, 0)}, static_basis = {array([2, 128])}",
    )
    row, quad = k.split(thread, 32, 8)
    column = k.affine("d0 * 4", quad)
    wave_row, wave_column, group, line = k.split(thread, 2, 2, 4, 16)
    own_column = k.affine("d0 * 16 + d1", wave_column, line)

    def workgroup(top: Value) -> None:
        def step(depth: Value, total: Value) -> list[Value]:
            x = k.read(lhs, [k.op("arith.addi", top, row), k.op("arith.addi", depth, column)], (4,))
            y = k.read(rhs, [k.op("arith.addi", depth, row), column], (4,))
            k.barrier()
            k.write(x, tiles[0], [row, column])
            k.write(y, tiles[1], [row, column])
            k.ops("amdgpu.lds_barrier", [], [])
            start = k.affine("d0 * 8", group)
            x = k.read(tiles[0], [k.affine("d0 * 16 + d1", wave_row, line), start], (8,))
            return [mfma(k, 16, 32, x, k.read(tiles[1], [start, own_column], (8,), [0]), total)]

        (total,) = k.loop([0, 96, 32], [k.constant("0.0", "vector<4xf32>")], step)
        first = k.affine("d0 + d1 * 16 + d2 * 4", top, wave_row, group)
        k.write(total, out, [first, own_column], [0])

    k.workgroups([64], (32,), workgroup)
    for tile in tiles:
        k.ops("memref.dealloc", [tile], [])
    return k


def inner_tiled() -> Kernel:
    k = Kernel("inner_tiled", "A loop nest of virtual instructions, and its transpose.")
    a, b = factor(k, (32, 64), "f16"), factor(k, (16, 64), "f16")
    lhs, rhs = k.input(a.reshape(2, 16, 2, 32)), k.input(b.reshape(1, 16, 2, 32))
    group, line = k.split(k.place("gpu.lane_id"), 4, 16)
    at: list[Value | int] = [0, line, 0, k.affine("d0 * 8", group)]
    x, y = k.read(lhs, at, (2, 2, 8), [0, 2, 3]), k.read(rhs, at, (1, 2, 8), [0, 2, 3])
    maps = ", ".join(f"affine_map<(m, n, k) -> ({each})>" for each in ["m, k", "n, k", "m, n"])
    quad = k.affine("d0 * 4", group)
    for flag in ["", ", col_major = true"]:
        total = k.op(
            "iree_codegen.inner_tiled",
            x,
            y,
            k.constant("0.0", "vector<2x1x4xf32>"),
            properties=f"indexing_maps = [{maps}], "
            f"kind = #iree_gpu.virtual_mma_layout<VMFMA_F32_16x16x32_F16{flag}>",
        )
        out = k.output(product(a, b.T, "f32").reshape(2, 1, 16, 16))
        if flag:
            k.write(total, out, [0, 0, line, quad], [0, 1, 3])
        else:
            k.write(total, out, [0, 0, quad, line], [0, 1, 2])
    return k


def contraction() -> Kernel:
    k = Kernel("contraction", "Each thread multiplies two small matrices.", (4, 1, 1))
    a, b = factor(k, (4, 2, 3), "f16"), factor(k, (4, 5, 3), "f16")
    thread = k.place("gpu.thread_id", "x")
    x, y = k.read(k.input(a), [thread, 0, 0], (2, 3)), k.read(k.input(b), [thread, 0, 0], (5, 3))
    maps = ", ".join(f"affine_map<(m, n, k) -> ({each})>" for each in ["m, k", "n, k", "m, n"])
    ones = k.constant("1.0", "vector<2x5xf32>")
    total = k.op("vector.contract", x, y, ones, properties=f"indexing_maps = [{maps}]")
    k.write(total, k.output(product(a, b.swapaxes(1, 2), "f32") + np.float32(1)), [thread, 0, 0])
    return k


def kernels() -> Iterator[Kernel]:
    e4m3, e5m2 = "f8E4M3FNUZ", "f8E5M2FNUZ"
    yield instruction(16, 32, e5m2, e4m3, "f32")
    yield instruction(32, 16, e4m3, e4m3, "f32")
    yield instruction(16, 16, "f16", "f16", "f32")
    yield instruction(32, 8, "bf16", "bf16", "f32")
    yield instruction(16, 32, "i8", "i8", "i32")
    yield instruction(32, 2, "f32", "f32", "f32")
    yield instruction(16, 4, "f64", "f64", "f64")
    yield tiled_matmul()
    yield inner_tiled()
    yield contraction()
