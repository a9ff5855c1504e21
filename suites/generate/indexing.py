"""Ops that take their positions from data. Expected values come from NumPy and XLA."""

from typing import Any

import numpy as np

from .case import EQUAL, Case, Cases, one_op
from .elements import BF16, C64, F32, I8, I32, I64, U8, U32, U64, Array, Shape, element_of
from .mlir import applying, region, struct, tensor
from .operands import counting, each_width
from .xla import answered


def window(x: Array, starts: Array, sizes: Shape) -> tuple[slice, ...]:
    """A start is clamped so that the window fits."""
    triples = zip(starts, sizes, x.shape, strict=True)
    clamped = [min(max(int(start), 0), bound - size) for start, size, bound in triples]
    return tuple(slice(start, start + size) for start, size in zip(clamped, sizes, strict=True))


def windows() -> Cases:
    grid = counting(3, 4)
    rows = [(name, x, I32([1, 1]), (2, 2)) for name, _, x in each_width(3, 4)]
    rows += [
        ("clamped", grid, I32([-1, 3]), (2, 2)),
        ("extreme_starts", grid, I64([2**63 - 1, -(2**63)]), (2, 2)),
        ("unsigned_starts", grid, U8([255, 1]), (1, 2)),
        ("unsigned_32_starts", grid, U32([0, 2**32 - 1]), (1, 2)),
        ("whole", grid, I8([1, 1]), (3, 4)),
        ("empty", grid, I32([1, 1]), (0, 2)),
    ]
    for name, x, starts, sizes in rows:
        scalars, place = [np.asarray(start) for start in starts], window(x, starts, sizes)
        yield one_op("dynamic_slice", name, [x, *scalars], x[place], slice_sizes=sizes)
        update, updated = element_of(x).sample(*sizes, seed=1), x.copy()
        updated[place] = update
        yield one_op("dynamic_update_slice", name, [x, update, *scalars], updated)


ROW_GATHER = {
    "offset_dims": [1],
    "collapsed_slice_dims": [0],
    "start_index_map": [0],
    "index_vector_dim": 1,
}


def gather(
    name: str, x: Array, indices: Array, expected: Array, sizes: Shape, **numbers: Any
) -> Case:
    attribute = struct("stablehlo.gather", **numbers)
    inputs = [x, indices]
    return one_op("gather", name, inputs, expected, dimension_numbers=attribute, slice_sizes=sizes)


def gathers() -> Cases:
    for name, _, x in each_width(4, 2):
        yield gather(name, x, I32([[3], [0], [3]]), x[[3, 0, 3]], (1, 2), **ROW_GATHER)
    x = counting(4, 2)
    for name, indices, picked in (
        ("implicit_index_vector", I64([2, 1]), [2, 1]),
        ("clamped", I32([-1, 4, 2**31 - 1, -(2**31)]), [0, 3, 3, 0]),
        ("unsigned_indices", U8([255, 1]), [3, 1]),
        ("unsigned_64_indices", U64([2**64 - 1, 1]), [3, 1]),
        ("empty", I32([]), []),
    ):
        yield gather(name, x, indices, x[picked], (1, 2), **ROW_GATHER)

    x, points = counting(3, 4), I32([[2, 0, 1], [3, 1, 0]])
    numbers = {"collapsed_slice_dims": [0, 1], "start_index_map": [0, 1], "index_vector_dim": 0}
    yield gather("points", x, points, x[points[0], points[1]], (1, 1), **numbers)
    yield answered(
        gather(
            "windows_around_the_batch",
            x,
            I32([[1, 0], [9, 1]]),
            counting(2, 2, 3),
            (2, 3),
            offset_dims=[0, 2],
            start_index_map=[1, 0],
            index_vector_dim=1,
        )
    )
    yield answered(
        gather(
            "batching",
            counting(3, 2, 2),
            I32([[[2], [0]], [[1], [1]], [[0], [2]]]),
            counting(3, 2, 2),
            (1, 1, 2),
            offset_dims=[2],
            collapsed_slice_dims=[0],
            operand_batching_dims=[1],
            start_indices_batching_dims=[1],
            start_index_map=[0],
            index_vector_dim=2,
        )
    )
    picks = I32([[3, 0], [1, 1]])
    yield one_op("torch_index_select", "i32", [x, picks], x[:, picks], dim=1, batch_dims=0)


ROW_SCATTER = {
    "update_window_dims": [1],
    "inserted_window_dims": [0],
    "scatter_dims_to_operand_dims": [0],
    "index_vector_dim": 1,
}


def scatter(
    name: str, inputs: list[Array], expected: list[Array], body: str, **numbers: Any
) -> Case:
    attribute = struct("stablehlo.scatter", **numbers)
    return one_op(
        "scatter", name, inputs, expected, EQUAL, [body], scatter_dimension_numbers=attribute
    )


def scatters() -> Cases:
    for name, element, x in each_width(4, 2):
        updates, expected = element.sample(2, 2), x.copy()
        expected[[3, 1]] = updates
        assign = region([element] * 2, f"stablehlo.return %b : {tensor((), element.spelling)}")
        yield scatter(name, [x, I32([[3], [1]]), updates], [expected], assign, **ROW_SCATTER)

    for element in (I8, BF16, F32, C64):
        x, updates = element.sample(3, 2), element.sample(4, 2)
        expected = x.copy()
        np.add.at(expected, [2, 0, 2, 2], updates)
        inputs, add = [x, I64([2, 0, 2, 2]), updates], applying("add", element)
        yield scatter(f"{element.name}_repeated_indices", inputs, [expected], add, **ROW_SCATTER)

    x, add = counting(3, 2), applying("add", I32)
    outside = [x, I32([-1, 3, 1, 2**31 - 1]), 10 * counting(4, 2)]
    yield scatter("outside", outside, [I32([[1, 2], [53, 64], [5, 6]])], add, **ROW_SCATTER)
    yield scatter("empty", [x, I32([]), counting(0, 2)], [x], add, **ROW_SCATTER)
    yield scatter(
        "window_partly_outside",
        [counting(4), I32([[3], [-1]]), 10 * counting(2, 2)],
        [I32([41, 2, 3, 14])],
        add,
        update_window_dims=[1],
        scatter_dims_to_operand_dims=[0],
        index_vector_dim=1,
    ).noting("StableHLO drops the elements that fall outside, where HLO drops their whole window.")
    yield answered(
        scatter(
            "overlapping_windows",
            [counting(3, 4), I32([[1, 0], [2, 1]]), 10 * counting(2, 2, 2)],
            [counting(3, 4)],
            add,
            update_window_dims=[0, 2],
            scatter_dims_to_operand_dims=[1, 0],
            index_vector_dim=1,
        )
    )
    yield answered(
        scatter(
            "batching",
            [counting(2, 3), I32([[[2], [0]], [[1], [1]]]), 10 * counting(2, 2)],
            [counting(2, 3)],
            add,
            inserted_window_dims=[1],
            input_batching_dims=[0],
            scatter_indices_batching_dims=[0],
            scatter_dims_to_operand_dims=[1],
            index_vector_dim=2,
        )
    )
    both = region(
        [I32, F32, I32, F32],
        "%difference = stablehlo.subtract %a, %c : tensor<i32>",
        "%product = stablehlo.multiply %b, %d : tensor<f32>",
        "stablehlo.return %difference, %product : tensor<i32>, tensor<f32>",
    )
    inputs = [x, F32(x), I32([2]), I32([[10, 20]]), F32([[0.5, -1]])]
    results = [I32([[1, 2], [3, 4], [-5, -14]]), F32([[1, 2], [3, 4], [2.5, -6.0]])]
    yield scatter("two_operands", inputs, results, both, **ROW_SCATTER)


def cases() -> Cases:
    yield from windows()
    yield from gathers()
    yield from scatters()
