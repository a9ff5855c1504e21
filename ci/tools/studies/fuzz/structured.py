"""The ops that move, contract or reduce tensors, in NumPy.

Each takes its declared types, its regions, its operands, and then its attributes by name.
A region over single elements is called on whole arrays.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg

from suites.generate.elements import Array, Shape

from .elementwise import Declared, require, total_order

Region = Callable[..., list[Array]]
Sizes = Sequence[int]

MOST_TRIPS = 100_000


def other_axes(rank: int, *axes: int) -> list[int]:
    return [axis for axis in range(rank) if axis not in axes]


# Movement


def broadcast_in_dim(types: Declared, x: Array, *, broadcast_dimensions: Sizes) -> Array:
    added = other_axes(len(types.shape), *broadcast_dimensions)
    ordered = x.transpose(np.argsort(broadcast_dimensions))
    return np.broadcast_to(np.expand_dims(ordered, added), types.shape)


def padded(x: Array, filler: Any, edges: Iterable[Sizes], dilations: Iterable[int]) -> Array:
    for axis, ((low, high), dilation) in enumerate(zip(edges, dilations, strict=True)):
        rows = np.moveaxis(x, axis, 0)
        places = low + dilation * np.arange(len(rows))
        length = places[-1] + 1 + high
        spread = np.full((length, *rows.shape[1:]), filler, x.dtype)
        is_kept = (places >= 0) & (places < length)
        spread[places[is_kept]] = rows[is_kept]
        x = np.moveaxis(spread, 0, axis)
    return x


def pad(
    _: Declared,
    x: Array,
    filler: Array,
    *,
    edge_padding_low: Sizes,
    edge_padding_high: Sizes,
    interior_padding: Sizes,
) -> Array:
    edges = zip(edge_padding_low, edge_padding_high, strict=True)
    return padded(x, filler, edges, np.add(interior_padding, 1))


def clamped_box(shape: Shape, starts: Sequence[Array], sizes: Sizes) -> tuple[slice, ...]:
    corner = np.clip([int(start) for start in starts], 0, np.subtract(shape, sizes))
    return tuple(map(slice, corner, corner + sizes))


def dynamic_update_slice(_: Declared, x: Array, update: Array, *starts: Array) -> Array:
    result = x.copy()
    result[clamped_box(x.shape, starts, update.shape)] = update
    return result


def indexed_places(
    shape: Shape,
    indices: Array,
    vector_axis: int,
    indexed: Sizes,
    window_axes: Sizes,
    dropped: Sizes,
) -> tuple[Array, Array]:
    """For each element of `shape`: where its window starts in the operand, and its offset there."""
    if vector_axis == indices.ndim:
        indices = indices[..., None]
    vectors = np.moveaxis(indices, vector_axis, -1)
    rank = len(window_axes) + len(dropped)
    starts, offsets = np.zeros((2, *shape, rank), np.int64)
    starts[..., indexed] = np.expand_dims(vectors, tuple(window_axes))
    for own, operand_axis in zip(window_axes, other_axes(rank, *dropped), strict=True):
        offsets[..., operand_axis] = np.indices(shape, sparse=True)[own]
    return starts, offsets


def gather(
    types: Declared, x: Array, indices: Array, *, dimension_numbers: Any, slice_sizes: Sizes
) -> Any:
    axes = dimension_numbers
    require(not axes.operand_batching_dims, "gather with batching dimensions is not covered")
    starts, offsets = indexed_places(
        types.shape,
        indices,
        axes.index_vector_dim,
        axes.start_index_map,
        axes.offset_dims,
        axes.collapsed_slice_dims,
    )
    places = np.clip(starts, 0, np.subtract(x.shape, slice_sizes)) + offsets
    return x[*np.moveaxis(places, -1, 0)]


def windows(x: Array, sizes: Sizes, strides: Sizes, dilations: Sizes) -> Array:
    """The axes of the windows' positions, then those within a window."""
    spans = (np.subtract(sizes, 1) * dilations + 1).tolist()
    return sliding_window_view(x, spans)[*(slice(None, None, by) for by in (*strides, *dilations))]


# Algebra


def contract(types: Declared, x: Array, x_axes: Sizes, y: Array, y_axes: Sizes, out: Sizes) -> Any:
    """Narrow factors are summed in the result's type, if that is wider."""
    total = np.result_type(x, y, types.result.scalar)
    return np.einsum(x.astype(total), x_axes, y.astype(total), y_axes, out)


def dot_general(types: Declared, x: Array, y: Array, *, dot_dimension_numbers: Any) -> Any:
    axes = dot_dimension_numbers
    x_paired = axes.lhs_batching_dimensions + axes.lhs_contracting_dimensions
    y_paired = axes.rhs_batching_dimensions + axes.rhs_contracting_dimensions
    partners = dict(zip(y_paired, x_paired, strict=True))
    y_axes = [partners.get(axis, x.ndim + axis) for axis in range(y.ndim)]
    free = other_axes(x.ndim, *x_paired) + [axis for axis in y_axes if axis >= x.ndim]
    return contract(types, x, range(x.ndim), y, y_axes, axes.lhs_batching_dimensions + free)


def convolution(
    types: Declared,
    image: Array,
    kernel: Array,
    *,
    dimension_numbers: Any,
    window_strides: Sizes,
    padding: Sequence[Sizes],
    lhs_dilation: Sizes,
    rhs_dilation: Sizes,
    feature_group_count: int,
    batch_group_count: int,
) -> Any:
    require(batch_group_count == 1, "convolution with batch groups is not covered")
    axes = dimension_numbers
    image = image.transpose(
        axes.input_batch_dimension, axes.input_feature_dimension, *axes.input_spatial_dimensions
    )
    kernel = kernel.transpose(
        axes.kernel_output_feature_dimension,
        axes.kernel_input_feature_dimension,
        *axes.kernel_spatial_dimensions,
    )
    image = padded(image, 0, [(0, 0), (0, 0), *padding], [1, 1, *lhs_dilation])
    patches = windows(
        image, [1, 1, *kernel.shape[2:]], [1, 1, *window_strides], [1, 1, *rhs_dilation]
    )
    count, _, *positions = patches.shape[: image.ndim]
    inputs, taps = kernel.shape[1], math.prod(kernel.shape[2:])
    patches = patches.reshape(count, feature_group_count, inputs, -1, taps)
    filters = kernel.reshape(feature_group_count, -1, inputs, taps)
    batch, group, feature, position, tap, output = range(6)
    result = contract(
        types,
        *(patches, [batch, group, feature, position, tap]),
        *(filters, [group, output, feature, tap]),
        [batch, group, output, position],
    )
    order = axes.output_batch_dimension, axes.output_feature_dimension
    return np.moveaxis(
        result.reshape(count, -1, *positions),
        range(image.ndim),
        [*order, *axes.output_spatial_dimensions],
    )


def triangular_solve(
    _: Declared,
    a: Array,
    b: Array,
    *,
    left_side: bool,
    lower: bool,
    unit_diagonal: bool,
    transpose_a: str,
) -> Any:
    if transpose_a != "NO_TRANSPOSE":
        a, lower = a.mT.conj() if transpose_a == "ADJOINT" else a.mT, not lower
    if left_side:
        return linalg.solve_triangular(a, b, lower=lower, unit_diagonal=unit_diagonal)
    return linalg.solve_triangular(a.mT, b.mT, lower=not lower, unit_diagonal=unit_diagonal).mT


def fft(_: Declared, x: Array, *, fft_type: str, fft_length: Sizes) -> Any:
    transforms: dict[str, Callable[..., Any]] = {
        "FFT": np.fft.fftn,
        "IFFT": np.fft.ifftn,
        "RFFT": np.fft.rfftn,
        "IRFFT": np.fft.irfftn,
    }
    return transforms[fft_type](x, fft_length, range(-len(fft_length), 0))


def batch_norm_inference(
    _: Declared, x: Array, *by_feature: Array, epsilon: float, feature_index: int
) -> Any:
    axes = other_axes(x.ndim, feature_index)
    scale, offset, mean, variance = (np.expand_dims(each, axes) for each in by_feature)
    return (x - mean) / np.sqrt(variance + epsilon) * scale + offset


def batch_norm_training(
    types: Declared, x: Array, scale: Array, offset: Array, *, epsilon: float, feature_index: int
) -> list[Array]:
    axes = tuple(other_axes(x.ndim, feature_index))
    mean, variance = x.mean(axes), x.var(axes)
    normalised = batch_norm_inference(
        types, x, scale, offset, mean, variance, epsilon=epsilon, feature_index=feature_index
    )
    return [normalised, mean, variance]


def top_k(_: Declared, x: Array, *, k: int) -> list[Array]:
    # The complement reverses the order of any integer type, where a negation could overflow.
    order = np.argsort(~total_order(x), stable=True)[..., :k]
    return [np.take_along_axis(x, order, -1), order]


# Regions


def reduce(types: Declared, body: Region, *operands: Array, dimensions: Sizes) -> list[Array]:
    count = len(operands) // 2
    totals = [np.broadcast_to(initial, types.shape) for initial in operands[count:]]
    terms = [
        np.moveaxis(x, sorted(dimensions), range(len(dimensions))).reshape(-1, *types.shape)
        for x in operands[:count]
    ]
    for term in zip(*terms, strict=True):
        totals = body(*totals, *term)
    return totals


def reduce_window(
    types: Declared,
    body: Region,
    x: Array,
    initial: Array,
    *,
    window_dimensions: Sizes,
    window_strides: Sizes,
    window_dilations: Sizes = (),
    padding: Sequence[Sizes],
) -> list[Array]:
    ones = [1] * x.ndim
    x = padded(x, initial, padding, ones)
    terms = windows(x, window_dimensions, window_strides, window_dilations or ones)
    return reduce(types, body, terms, initial, dimensions=range(x.ndim, terms.ndim))


def combined_at(body: Region, x: Array, places: Array, updates: Array) -> Array:
    """Each round applies the first update that is left for each flat place."""
    result = x.flatten()
    while places.size:
        targets, firsts = np.unique(places, return_index=True)
        [result[targets]] = body(result[targets], updates[firsts])
        places, updates = np.delete(places, firsts), np.delete(updates, firsts)
    return result.reshape(x.shape)


def scatter(
    _: Declared,
    body: Region,
    x: Array,
    indices: Array,
    updates: Array,
    *,
    scatter_dimension_numbers: Any,
) -> Array:
    axes = scatter_dimension_numbers
    require(not axes.input_batching_dims, "scatter with batching dimensions is not covered")
    starts, offsets = indexed_places(
        updates.shape,
        indices,
        axes.index_vector_dim,
        axes.scattered_dims_to_operand_dims,
        axes.update_window_dims,
        axes.inserted_window_dims,
    )
    places = starts + offsets
    is_inside = ((places >= 0) & (places < x.shape)).all(-1)
    flat = np.ravel_multi_index(tuple(places[is_inside].T), x.shape)
    return combined_at(body, x, flat, updates[is_inside])


def select_and_scatter(
    _: Declared,
    keeps: Region,
    body: Region,
    x: Array,
    source: Array,
    initial: Array,
    *,
    window_dimensions: Sizes,
    window_strides: Sizes,
    padding: Sequence[Sizes],
) -> Array:
    nowhere, ones = -1, [1] * x.ndim
    places = padded(np.arange(x.size).reshape(x.shape), nowhere, padding, ones)
    candidates = windows(places, window_dimensions, window_strides, ones).reshape(source.size, -1)
    chosen = np.full(source.size, nowhere)
    for candidate in candidates.T:
        [is_kept] = keeps(x.take(chosen), x.take(candidate))
        chosen = np.where((candidate == nowhere) | is_kept & (chosen != nowhere), chosen, candidate)
    require(chosen != nowhere, "a window of select_and_scatter lies wholly in the padding")
    return combined_at(body, np.broadcast_to(initial, x.shape), chosen, source.ravel())


def sort(_: Declared, less: Region, *operands: Array, dimension: int = -1) -> list[Array]:
    """Ranks each element by counting those that precede it, which is stable."""
    rows = [np.moveaxis(x, dimension, 0) for x in operands]
    ranks = np.empty(rows[0].shape, np.int64)
    for index in range(len(ranks)):
        [is_after] = less(*(each for x in rows for each in (x[index], x[:index])))
        [is_before] = less(*(each for x in rows for each in (x[index:], x[index])))
        ranks[index] = (~is_after).sum(0) + is_before.sum(0)
    order = np.moveaxis(ranks.argsort(0), 0, dimension)
    return [np.take_along_axis(x, order, dimension) for x in operands]


def loop(_: Declared, goes_on: Region, body: Region, *initial: Array) -> list[Array]:
    state, trips = list(initial), 0
    while goes_on(*state)[0]:
        state, trips = body(*state), trips + 1
        require(trips <= MOST_TRIPS, f"a loop makes more than {MOST_TRIPS:,} trips")
    return state


def case(_: Declared, *branches_and_index: Any) -> Any:
    *branches, index = branches_and_index
    return branches[int(index) if 0 <= index < len(branches) else -1]()


OPS: dict[str, Callable[..., Any]] = {
    "batch_norm_inference": batch_norm_inference,
    "batch_norm_training": batch_norm_training,
    "broadcast_in_dim": broadcast_in_dim,
    "case": case,
    "cholesky": lambda _, a, lower=False: np.linalg.cholesky(a, upper=not lower),
    "concatenate": lambda _, *parts, dimension: np.concatenate(parts, dimension),
    "convolution": convolution,
    "dot_general": dot_general,
    "dynamic_slice": lambda _, x, *at, slice_sizes: x[clamped_box(x.shape, at, slice_sizes)],
    "dynamic_update_slice": dynamic_update_slice,
    "fft": fft,
    "gather": gather,
    "if": lambda _, then, otherwise, test: then() if test else otherwise(),
    "iota": lambda types, iota_dimension: np.indices(types.shape)[iota_dimension],
    "map": lambda types, body, *each, dimensions: np.broadcast_to(body(*each)[0], types.shape),
    "optimization_barrier": lambda _, *operands: list(operands),
    "pad": pad,
    "reduce": reduce,
    "reduce_window": reduce_window,
    "reshape": lambda types, x: x.reshape(types.shape),
    "reverse": lambda _, x, dimensions: np.flip(x, dimensions),
    "scatter": scatter,
    "select_and_scatter": select_and_scatter,
    "slice": lambda _, x, start_indices, limit_indices, strides: x[
        *map(slice, start_indices, limit_indices, strides)
    ],
    "sort": sort,
    "top_k": top_k,
    "transpose": lambda _, x, permutation: x.transpose(permutation),
    "triangular_solve": triangular_solve,
    "while": loop,
}
