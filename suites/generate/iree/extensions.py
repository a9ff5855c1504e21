"""The ops of iree_linalg_ext, apart from attention."""

from collections.abc import Iterator

import numpy as np

from ..elements import Array
from .case import case, eighths

X = np.array([[5, -2, 9, 0, 9], [1, 7, -4, 3, 2]], np.int32)
Y = np.arange(10, dtype=np.int32).reshape(2, 5)


def region(op: str, result: str = "i32") -> str:
    return f"""{{
^bb0(%a: i32, %b: i32):
  %v = arith.{op} %a, %b : i32
  iree_linalg_ext.yield %v : {result}
}}"""


def ordering() -> Iterator[str]:
    greater = region("cmpi sgt,", "i1")
    order = np.argsort(-X, 1, kind="stable").astype(np.int32)
    descending = np.take_along_axis(X, order, 1)
    for suffix in ("", "_dynamic"):
        body = """
%r0, %r1 = iree_linalg_ext.sort dimension(0) outs(%x, %y : $x, $y) {
^bb0(%a: i32, %b: i32, %p: i32, %q: i32):
  %v = arith.cmpi slt, %a, %b : i32
  iree_linalg_ext.yield %v : i1
} -> $x, $y"""
        expected = [np.sort(X, 0), np.take_along_axis(Y, np.argsort(X, 0), 0)]
        yield case(f"sort{suffix}", body, expected, x=X, y=Y)
        body = f"""
%r0, %r1 = iree_linalg_ext.topk dimension(1) ins(%x : $x)
  outs(%low, %low : $low, $low) {greater} -> $r0, $r1"""
        low = np.full((2, 3), -99, np.int32)
        yield case(f"topk{suffix}", body, [descending[:, :3], order[:, :3]], x=X, low=low)
        body = f"""
%r0, %r1 = iree_linalg_ext.arg_compare dimension(1) ins(%x : $x)
  outs(%low, %low : $low, $low) index_base(%c3 : index) {greater} -> $r0, $r1"""
        yield case(f"arg_compare{suffix}", body, [X.max(1), order[:, 0] + 3], x=X, low=low[:, 0])
    start = np.array([10, 20], np.int32)
    sums = np.cumsum(X, 1, np.int32)
    for name, inclusive, totals in (
        ("inclusive", "true", sums),
        ("exclusive", "false", sums - X + start[:, None]),
    ):
        body = f"""
%r0, %r1 = iree_linalg_ext.scan dimension(1) inclusive({inclusive}) ins(%x : $x)
  outs(%x, %start : $x, $start) {region("addi")} -> $r0, $r1"""
        yield case(f"scan_{name}", body, [totals, totals[:, -1]], x=X, start=start)


def indexed() -> Iterator[str]:
    table = np.arange(20, dtype=np.int32).reshape(4, 5)
    rows = np.array([3, 1], np.int32)
    scattered = table.copy()
    scattered[rows] = X - table[rows]
    body = f"""
%r0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true)
  ins(%x, %rows : $x, $rows) outs(%table : $table) {region("subi")} -> $r0
%r1 = iree_linalg_ext.gather dimension_map = [0]
  ins(%table, %rows : $table, $rows) outs(%x : $x) -> $r1"""
    for name in ("rows", "rows_dynamic"):
        yield case(name, body, [scattered, table[rows]], x=X, rows=rows, table=table)
    points = np.array([[4, 0], [1, 3], [4, 0]], np.int32)
    terms = np.array([100, 200, 300], np.int32)
    summed = table.copy()
    np.add.at(summed, (points[:, 1], points[:, 0]), terms)
    body = f"""
%r0 = iree_linalg_ext.scatter dimension_map = [1, 0] unique_indices(false)
  ins(%terms, %points : $terms, $points) outs(%table : $table) {region("addi")} -> $r0
%r1 = iree_linalg_ext.gather dimension_map = [1, 0]
  ins(%table, %points : $table, $points) outs(%terms : $terms) -> $r1"""
    expected = [summed, table[points[:, 1], points[:, 0]]]
    yield case("points", body, expected, terms=terms, points=points, table=table)


def fft() -> str:
    real, imaginary = eighths(1, 2, 4), eighths(2, 2, 4)
    spectrum = np.fft.fft(real.astype(np.float64) + 1j * imaginary)
    body = """
%p, %q = iree_linalg_ext.fft ins(%c1 : index) outs(%x, %y : $x, $y) : $x, $y
%r0, %r1 = iree_linalg_ext.fft ins(%c2, %cos, %sin : index, $cos, $sin)
  outs(%p, %q : $x, $y) : $x, $y"""
    inputs: dict[str, Array] = {"x": real[:, [0, 2, 1, 3]], "y": imaginary[:, [0, 2, 1, 3]]}
    inputs |= {"cos": np.array([1, 0], np.float32), "sin": np.array([0, -1], np.float32)}
    parts = [spectrum.real.astype(np.float32), spectrum.imag.astype(np.float32)]
    return case("fft", body, parts, 1e-5, **inputs)


def affine() -> str:
    x = np.array([[0.25, 0.75, -0.25, 90], [-70, 3, 5, -1]], np.float32)
    scale = np.array([0.5, 2], np.float32)
    zero = np.array([128, 3], np.int32)
    codes = np.clip(np.rint(x / scale[:, None]) + zero[:, None], 0, 255)
    each, row = "affine_map<(i, j) -> (i, j)>", "affine_map<(i, j) -> (i)>"
    maps = f"indexing_maps = [{each}, {row}, {row}, {each}]"
    body = f"""
%empty = tensor.empty() : $r0
%r0 = iree_linalg_ext.quantize_affine <{maps}, quant_min = 0, quant_max = 255, storage_unsigned>
  ins(%x, %scale, %zero : $x, $scale, $zero) outs(%empty : $r0) -> $r0
%r1 = iree_linalg_ext.dequantize_affine <{maps}, input_unsigned>
  ins(%r0, %scale, %zero : $r0, $scale, $zero) outs(%x : $x) -> $r1"""
    restored = ((codes - zero[:, None]) * scale[:, None]).astype(np.float32)
    expected = [codes.astype(np.uint8).view(np.int8), restored]
    return case("affine_quantizers", body, expected, x=x, scale=scale, zero=zero)


def cases() -> Iterator[str]:
    yield from ordering()
    yield from indexed()
    yield fft()
    yield affine()
