"""Ops whose sizes are operands, and types whose sizes are unknown or only bounded."""

import numpy as np

from .case import EQUAL, Case, Cases, block, one_op
from .elements import F32, I32, I64
from .indexing import ROW_GATHER
from .mlir import struct
from .movement import padded
from .operands import counting


def sized_ops() -> Cases:
    x = counting(2, 3)
    for index in (I32, I64):
        name = f"{index.name}_sizes"
        yield one_op("dynamic_reshape", name, [x, index([3, 1, 2])], x.reshape(3, 1, 2))
        iota = F32(np.indices((2, 3))[1])
        yield one_op("dynamic_iota", name, [index([2, 3])], iota, iota_dimension=1)

        inputs, expected = [x[:, :1], index([2, 2, 3])], np.broadcast_to(x[:, :1], (2, 2, 3))
        yield one_op(
            "dynamic_broadcast_in_dim", name, inputs, expected, broadcast_dimensions=[1, 2]
        )

        edges = [(1, 0, 0), (-1, 2, 1)]
        inputs = [x, I32(0), *map(index, zip(*edges, strict=True))]
        yield one_op("dynamic_pad", name, inputs, padded(x, I32(0), *edges))

        inputs = [x, index([1, 0]), index([2, 3]), index([1, 2])]
        yield one_op("real_dynamic_slice", name, inputs, x[1:2, 0:3:2])

        numbers = struct("stablehlo.gather", **ROW_GATHER)
        inputs = [x, I32([[1], [0]]), index([1, 2])]
        yield one_op("dynamic_gather", name, inputs, x[[1, 0], :2], dimension_numbers=numbers)

        signal, taps = F32([1, 2, 3, 4]), F32([2, -1])
        sums = F32(np.correlate(np.pad(signal, (1, 2)), taps))
        inputs = [signal[None, :, None], taps[:, None, None], index([[1, 2]])]
        yield one_op(
            "dynamic_conv",
            name,
            inputs,
            sums[None, :, None],
            EQUAL,
            dimension_numbers="#stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>",
            feature_group_count=1,
            batch_group_count=1,
        )
    yield one_op("dynamic_reshape", "empty", [counting(0, 3), I32([2, 0])], counting(2, 0))
    yield one_op("dynamic_iota", "empty", [I32([0])], counting(0), iota_dimension=0)


def unknown_sizes() -> Cases:
    x = F32.sample(2, 3)
    body = block("""
        %any = tensor.cast %x0 : tensor<2x3xf32> to tensor<?x?xf32>
        %sum = stablehlo.add %any, %any : tensor<?x?xf32>
        %r = tensor.cast %sum : tensor<?x?xf32> to tensor<2x3xf32>
    """)
    yield Case("cast", "through_unknown_sizes", [x], body, [x + x])

    body = block("""
        %any = tensor.cast %x0 : tensor<2x3xf32> to tensor<?x3xf32>
        %rows = stablehlo.get_dimension_size %any, dim = 0 : (tensor<?x3xf32>) -> tensor<i32>
        %three = stablehlo.constant dense<3> : tensor<i32>
        %count = stablehlo.multiply %rows, %three : tensor<i32>
        %shape = stablehlo.reshape %count : (tensor<i32>) -> tensor<1xi32>
        %flat = stablehlo.dynamic_reshape %any, %shape
            : (tensor<?x3xf32>, tensor<1xi32>) -> tensor<?xf32>
        %r = tensor.cast %flat : tensor<?xf32> to tensor<6xf32>
    """)
    yield Case("dynamic_reshape", "computed_sizes", [x], body, [x.ravel()])


def bounded_sizes() -> Cases:
    bounded = "tensor<?xi32, #stablehlo.bounds<4>>"
    types = f"(tensor<4xi32>, tensor<i32>) -> {bounded}"
    head = f"%part = stablehlo.set_dimension_size %x0, %x1, dim = 0 : {types}\n"
    total = block(f"""
        %zero = stablehlo.constant dense<0> : tensor<i32>
        %squares = stablehlo.multiply %part, %part : {bounded}
        %r = stablehlo.reduce(%squares init: %zero) applies stablehlo.add across dimensions = [0]
            : ({bounded}, tensor<i32>) -> tensor<i32>
    """)
    x = I32([1, 2, 10, 100])
    for name, size in (("part", 2), ("whole", 4), ("empty", 0)):
        expected = I32(np.square(x[:size]).sum())
        yield Case("set_dimension_size", name, [x, I32(size)], head + total, [expected])
    measure = f"%r = stablehlo.get_dimension_size %part, dim = 0 : ({bounded}) -> tensor<i32>"
    yield Case("get_dimension_size", "bounded", [x, I32(3)], head + measure, [I32(3)])


def cases() -> Cases:
    yield from sized_ops()
    yield from unknown_sizes()
    yield from bounded_sizes()
