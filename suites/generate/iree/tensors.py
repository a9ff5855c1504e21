"""The tensor, flow.tensor, affine and scf dialects."""

from collections.abc import Iterator

import numpy as np

from ..elements import Array
from .case import case

X = np.arange(24, dtype=np.int32).reshape(4, 6)
U = -np.arange(1, 5, dtype=np.int32).reshape(2, 2)


def updated(where: tuple[slice | int, ...], update: Array | int) -> Array:
    result = X.copy()
    result[where] = update
    return result


def parts() -> Iterator[str]:
    body = """
%r0 = tensor.extract_slice %x[1, %c1] [2, 3] [1, 2] : $x to $r0
%r1 = tensor.extract_slice %x[%c2, 1] [1, %c4] [1, 1] : $x to tensor<?xi32>
%r2 = tensor.insert_slice %u into %x[%c1, 3] [2, 2] [1, 1] : $u into $x
%r3 = tensor.insert_slice %u into %x[0, 1] [2, 2] [3, %c2] : $u into $x
%e = tensor.extract %x[%c2, %c3] : $x
%r4 = tensor.insert %e into %x[%c0, %c1] : $x
%r5 = tensor.pad %u low[1, %c2] high[0, 1] {
^bb0(%i: index, %j: index):
  tensor.yield %e : i32
} : $u to $r5
%r6 = linalg.pad_tensor %u nofold low[0, 0] high[1, 0] {
^bb0(%i: index, %j: index):
  linalg.yield %e : i32
} : $u to $r6
%r7 = tensor.concat dim(1) %u, %u : ($u, $u) -> $r7"""
    expected = [X[1:3, 1::2], X[2, 1:5], updated(np.s_[1:3, 3:5], U)]
    expected += [updated(np.s_[::3, 1:4:2], U), updated((0, 1), 15)]
    expected += [
        np.pad(U, pads, constant_values=15) for pads in ([(1, 0), (2, 1)], [(0, 1), (0, 0)])
    ]
    for name in ("parts", "parts_dynamic"):
        yield case(name, body, [*expected, np.hstack([U, U])], x=X, u=U)
    body = """
%r0 = flow.tensor.slice %x[%c1, %c2 for %c2, %c3] : $x -> tensor<?x3xi32>{%c2}
%r1 = flow.tensor.update %u, %x[%c2, %c1] : $u -> %x as $x
%e = flow.tensor.load %x[%c3, %c1] : $x
%r2 = flow.tensor.store %e, %x[%c0, %c4] : $x
%r3 = flow.tensor.splat %e : tensor<?xi32>{%c3}
%a = flow.tensor.clone %x : $x
%b = flow.tensor.tie_shape %a : $x
%c = flow.tensor.transfer %b : $x to #hal.device.promise<@there>
%d = flow.tensor.barrier %c : $x on #hal.device.promise<@there>
%r4 = flow.tensor.reshape %d : $x -> tensor<?x8xi32>{%c3}
%r5 = flow.tensor.bitcast %u : $u -> $r5
%r6 = iree_tensor_ext.bitcast %u : $u -> $r6
%r7 = "flow.tensor.update"(%x, %c2, %c1, %u) : ($x, index, index, $u) -> $x"""
    placed = updated(np.s_[2:, 1:3], U)
    expected = [X[1:3, 2:5], placed, updated((0, 4), 19), np.full(3, 19, np.int32), X.reshape(3, 8)]
    expected += [U.view(np.int8).ravel(), U.view(np.int64).ravel(), placed]
    yield case("flow", body, expected, x=X, u=U)


def shapes() -> Iterator[str]:
    body = """
%r0 = tensor.collapse_shape %x [[0, 1]] : $x into $r0
%r1 = tensor.expand_shape %x [[0], [1, 2]] output_shape [%c4, %c2, 3] : $x into tensor<?x?x3xi32>
%r2 = tensor.expand_shape %r0 [[0, 1]] : $r0 into tensor<?x2xi32>
%n = tensor.dim %x, %c1 : $x
%k = tensor.rank %x : $x
%r3 = tensor.from_elements %n, %k, %k : tensor<3xindex>
%r4 = tensor.reshape %x(%r3) : ($x, tensor<3xindex>) -> $r4
%r5 = tensor.splat %n[%k] : tensor<?xindex>
%r6 = tensor.generate %n {
^bb0(%i: index, %j: index):
  %a = affine.apply affine_map<(i)[j] -> ((i - 3) floordiv 2 + (i - 4) mod 3 * 10 - j)>(%i)[%j]
  %b = affine.min affine_map<(a) -> (a, 19)>(%a)
  %c = affine.max affine_map<(b, i) -> (b, i ceildiv 2)>(%b, %i)
  tensor.yield %c : index
} : tensor<?x2xindex>"""
    i, j = np.indices((6, 2))
    made = np.maximum(np.minimum((i - 3) // 2 + (i - 4) % 3 * 10 - j, 19), -(-i // 2))
    expected = [X.ravel(), X.reshape(4, 2, 3), X.reshape(12, 2), np.array([6, 2, 2])]
    for name in ("shapes", "shapes_dynamic"):
        yield case(name, body, [*expected, X.reshape(6, 2, 2), np.array([6, 6]), made], x=X)
    tiles = np.pad(X, [(0, 0), (0, 2)], constant_values=9).reshape(2, 2, 2, 4).transpose(2, 0, 3, 1)
    tiling = "outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 2]"
    for dialect, empty in (
        ("linalg", "flow.tensor.empty"),
        ("tensor", "linalg.init_tensor [4, 6]"),
    ):
        body = f"""
%nine = arith.constant 9 : i32
%p = tensor.empty() : $r0
%r0 = {dialect}.pack %x padding_value(%nine : i32) {tiling} into %p : $x -> $r0
%q = {empty} : $x
%r1 = {dialect}.unpack %r0 {tiling} into %q : $r0 -> $x"""
        yield case(f"{dialect}_pack", body, [tiles, X], x=X)


def control() -> Iterator[str]:
    body = """
%r0 = scf.for %i = %c1 to %c4 step %c2 iter_args(%t = %x) -> ($x) {
  %above = arith.subi %i, %c1 : index
  %row = tensor.extract_slice %t[%above, 0] [1, 6] [1, 1] : $x to tensor<6xi32>
  %first = arith.cmpi eq, %i, %c1 : index
  %new = scf.if %first -> (tensor<6xi32>) {
    scf.yield %row : tensor<6xi32>
  } else {
    %twice = arith.addi %row, %row : tensor<6xi32>
    scf.yield %twice : tensor<6xi32>
  }
  %next = tensor.insert_slice %new into %t[%i, 0] [1, 6] [1, 1] : tensor<6xi32> into $x
  scf.yield %next : $x
}
%r1, %n = scf.while (%k = %c0, %t = %u) : (index, $u) -> ($u, index) {
  %twice = arith.addi %t, %t : $u
  %goes = arith.cmpi ult, %k, %c2 : index
  scf.condition(%goes) %twice, %k : $u, index
} do {
^bb0(%t: $u, %k: index):
  %sum = arith.addi %t, %u : $u
  %next = arith.addi %k, %c1 : index
  scf.yield %next, %sum : index, $u
}"""
    yield case("loops", body, [np.stack([X[0], X[0], X[2], 2 * X[2]]), 14 * U], x=X, u=U)


def cases() -> Iterator[str]:
    for group in (parts, shapes, control):
        yield from group()
