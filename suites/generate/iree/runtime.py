"""What IREE puts around a computation: views, fences, globals, assertions and dispatches."""

from collections.abc import Iterator

import numpy as np

from .case import case, eighths, type_of

X = np.arange(-3, 9, dtype=np.int32).reshape(3, 4)
T = type_of(X)


def views() -> str:
    body = """
%none = util.null : !hal.fence
%device = hal.devices.get %c0 : !hal.device
%done = hal.fence.create device(%device : !hal.device) flags("None") : !hal.fence
%ready = hal.fence.join at([%none, %done]) flags("None") -> !hal.fence
%view = hal.tensor.export %x "x" : $x -> !hal.buffer_view
%n = hal.buffer_view.dim<%view : !hal.buffer_view>[1] : index
%four = util.assume.int %n<umin = 2, umax = 8, udiv = 2> : index
%is_four = arith.cmpi eq, %four, %c4 : index
cf.assert %is_four, "four columns"
%a = hal.tensor.import wait(%ready) => %view : !hal.buffer_view -> $x
%b = iree_tensor_ext.compute_barrier.start %a : $x -> $x
%c = arith.muli %b, %b : $x
%d = iree_tensor_ext.compute_barrier.end %c : $x -> $x
%e = hal.tensor.alias wait(%ready) => %d : $x to %view : !hal.buffer_view
%r0 = hal.tensor.barrier join(%e : $x) => %done : !hal.fence
hal.fence.signal<%done : !hal.fence>
%forever = arith.constant -1 : i32
%status = hal.fence.await until([%done]) timeout_millis(%forever) flags("None") : i32"""
    return case("views_and_fences", body, [X * X], x=X)


def globals_() -> Iterator[str]:
    yield f"""util.global private mutable @state : {T}
util.initializer {{
  %threes = arith.constant dense<3> : {T}
  util.global.store %threes, @state : {T}
  util.return
}}
"""
    body = """
%r0 = util.global.load @state : $x
%sum = arith.addi %r0, %x : $x
util.global.store %sum, @state : $x
%r1 = util.global.load @state : $x
flow.variable.store %x, @state : $x
%r2 = util.global.load @state : $x"""
    yield case("globals", body, [np.full_like(X, 3), X + 3, X], x=X)


def dispatches() -> Iterator[str]:
    whole = "offsets = [0, 0], sizes = [3, 4], strides = [1, 1]"
    source = f"!flow.dispatch.tensor<readonly:{T}>"
    target = f"!flow.dispatch.tensor<writeonly:{T}>"
    yield f"""flow.executable private @square {{
  flow.executable.export public @entry
  builtin.module {{
    func.func @entry(%in: {source}, %out: {target}) {{
      %a = flow.dispatch.tensor.load %in, {whole} : {source} -> {T}
      %b = arith.muli %a, %a : {T}
      flow.dispatch.tensor.store %b, %out, {whole} : {T} -> {target}
      return
    }}
  }}
}}
"""
    both, row = "!iree_tensor_ext.dispatch.tensor<readwrite:$x>", "tensor<4xi32>"
    body = f"""
%r0 = flow.dispatch @square::@entry[%c1](%x) : ($x) -> $x
%r1 = flow.dispatch.workgroups[%c2](%x, %c2) : ($x, index) -> %x = (%io: {both}, %at: index) {{
  %i = iree_tensor_ext.dispatch.workload.ordinal %at, 0 : index
  %j = flow.dispatch.workload.ordinal %i, 0 : index
  %tied = flow.dispatch.tie_shape %io : {both}
  %a = iree_tensor_ext.dispatch.tensor.load %tied,
    offsets = [%j, 0], sizes = [1, 4], strides = [1, 1] : {both} -> {row}
  iree_tensor_ext.dispatch.tensor.store %a, %tied,
    offsets = [0, 0], sizes = [1, 4], strides = [1, 1] : {row} -> {both}
  flow.return
}}
%r2 = flow.dispatch.region -> ($x) {{
  %a = arith.addi %x, %r0 : $x
  flow.return %a : $x
}}"""
    yield case("dispatches", body, [X * X, X[[2, 1, 2]], X + X * X], x=X)


def mixed_outputs() -> str:
    body = """
%r0, %r1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>,
  affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
  iterator_types = ["parallel", "reduction"]} ins(%x : $x) outs(%x, %start : $x, $start) {
^bb0(%a: i32, %old: i32, %total: i32):
  %square = arith.muli %a, %a : i32
  %sum = arith.addi %total, %square : i32
  linalg.yield %square, %sum : i32, i32
} -> ($r0, $r1)"""
    sums = X[:, 0] + (X * X).sum(1, np.int32)
    return case("mixed_outputs", body, [X * X, sums], x=X, start=X[:, 0])


def complex_bitcasts() -> str:
    parts = eighths(3, 3, 2)
    numbers = parts.view(np.complex64)[:, 0]
    body = """
%r0 = iree_tensor_ext.bitcast %z : $z -> $r0
%r1 = iree_tensor_ext.bitcast %x : $x -> $r1"""
    return case("complex_bitcasts", body, [parts, numbers], x=parts, z=numbers)


def check_behind_blocks() -> str:
    body = """
cf.br ^head(%c0, %x : index, $x)
^head(%i: index, %r0: $x):
%more = arith.cmpi slt, %i, %c3 : index
cf.cond_br %more, ^body, ^done
^body:
%twice = arith.addi %r0, %r0 : $x
%next = arith.addi %i, %c1 : index
cf.br ^head(%next, %twice : index, $x)
^done:"""
    return case("check_behind_blocks", body, [8 * X], x=X)


def cases() -> Iterator[str]:
    yield views()
    yield from globals_()
    yield from dispatches()
    yield mixed_outputs()
    yield complex_bitcasts()
    yield check_behind_blocks()
