"""linalg.generic and the named ops."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from ..elements import Array
from .case import case, eighths, in_double

CONTRACTIONS = {
    "dot": "k,k->",
    "matvec": "ik,k->i",
    "vecmat": "k,kj->j",
    "matmul": "ik,kj->ij",
    "matmul_transpose_a": "ki,kj->ij",
    "matmul_transpose_b": "ik,jk->ij",
    "batch_matvec": "bik,bk->bi",
    "batch_vecmat": "bk,bkj->bj",
    "batch_matmul": "bik,bkj->bij",
    "batch_matmul_transpose_a": "bki,bkj->bij",
    "batch_matmul_transpose_b": "bik,bjk->bij",
    "batch_reduce_matmul": "bik,bkj->ij",
    "mmt4d": "ikpr,jkqr->ijpq",
    "batch_mmt4d": "bikpr,bjkqr->bijpq",
    "quantized_matmul": "ik,kj->ij",
    "quantized_batch_matmul": "bik,bkj->bij",
}
CONVOLUTIONS = """conv_1d conv_2d conv_3d conv_1d_nwc_wcf conv_1d_ncw_fcw conv_2d_nhwc_hwcf
conv_2d_nhwc_fhwc conv_2d_nchw_fchw conv_2d_ngchw_fgchw conv_2d_ngchw_gfchw conv_2d_nhwgc_gfhwc
conv_3d_ndhwc_dhwcf conv_3d_ncdhw_fcdhw conv_2d_nhwc_hwcf_q conv_2d_nhwc_fhwc_q conv_2d_nchw_fchw_q
depthwise_conv_1d_nwc_wc depthwise_conv_1d_ncw_cw depthwise_conv_2d_nhwc_hwc
depthwise_conv_2d_nchw_chw depthwise_conv_2d_nhwc_hwcm depthwise_conv_2d_nhwc_hwc_q
depthwise_conv_2d_nhwc_hwcm_q"""


def whole(seed: int, letters: str, **sizes: int) -> Array:
    shape = [sizes.get(letter, 2) for letter in letters]
    return np.asarray(np.random.default_rng(seed).integers(-9, 10, shape), np.int8)


def named(op: str, a: Array, b: Array, out: Array, result: Array, attributes: str = "") -> str:
    """The quantized forms get the zero points 1 and -2."""
    body, more, types = "", "", ""
    if is_quantized(op):
        body = "%p = arith.constant 1 : i32\n%q = arith.constant -2 : i32\n"
        more, types = ", %p, %q", ", i32, i32"
    body += f"%r0 = linalg.{op} {attributes}ins(%a, %b{more} : $a, $b{types}) outs(%o : $o) -> $o"
    return case(op, body, [np.asarray(result, out.dtype)], a=a, b=b, o=out)


def is_quantized(op: str) -> bool:
    return op.startswith("quantized") or op.endswith("_q")


def centred(op: str, a: Array, b: Array) -> tuple[Array, Array]:
    return a.astype(np.int32) - is_quantized(op), b.astype(np.int32) + 2 * is_quantized(op)


def contractions() -> Iterator[str]:
    for op, formula in CONTRACTIONS.items():
        a, b, out = (whole(i, x, k=3) for i, x in enumerate(formula.replace("->", ",").split(",")))
        yield named(op, a, b, out.astype(np.int32), out + np.einsum(formula, *centred(op, a, b)))
    a, b, out = whole(0, "ik"), whole(1, "kj"), whole(2, "ij").astype(np.int32)
    product = a.view(np.uint8).astype(np.int32) @ b.view(np.uint8)
    yield named("matmul_unsigned", a, b, out, out + product)
    maps = ", ".join(f"affine_map<(i, j, k) -> ({each})>" for each in ("k, i", "k, j", "j, i"))
    attributes = f"indexing_maps = [{maps}] {{cast = #linalg.type_fn<cast_unsigned>}} "
    yield named("contract", a.T, b, out, out + product.T, attributes)


def windows(layout: str, steps: bool) -> tuple[Array, Array, str, str]:
    """An input, its windows of two along each spatial letter, those letters, and the attributes."""
    spatial = "".join(letter for letter in layout if letter in "dhw")
    strides = [1 + (steps and letter == "w") for letter in spatial]
    dilations = [1 + (steps and letter == "h") for letter in spatial]
    x = whole(0, layout, n=1, d=3, h=4, w=4)
    axes: Any = tuple(layout.index(letter) for letter in spatial)
    view = np.lib.stride_tricks.sliding_window_view(x, [1 + each for each in dilations], axes)
    index = [slice(None, None, 1 + (steps and letter == "w")) for letter in layout]
    view = view[(*index, *(slice(None, None, each) for each in dilations))]
    kind = f"tensor<{len(spatial)}xi64>"
    attributes = (
        f"{{strides = dense<{strides}> : {kind}, dilations = dense<{dilations}> : {kind}}} "
    )
    return x, view, spatial, attributes if steps else ""


def convolutions() -> Iterator[str]:
    for op in CONVOLUTIONS.split():
        has_layouts = len(op) > len("conv_1d")
        plain = "" if has_layouts else "dhw"[-int(op[-2]) :]
        layout, kernel = op.removesuffix("_q").split("_")[-2:] if has_layouts else (plain, plain)
        x, view, spatial, attributes = windows(layout, has_layouts)
        output = layout.replace("c", "f") if "f" in kernel else layout + "m" * ("m" in kernel)
        weights = whole(1, kernel, f=3)
        taps = "".join(letter.upper() if letter in spatial else letter for letter in kernel)
        formula = f"{layout}{spatial.upper()},{taps}->{output}"
        result = np.einsum(formula, *centred(op, view, weights))
        yield named(op, x, weights, np.ones_like(result), 1 + result, attributes)
    for layout in ("nwc", "ncw", "nhwc", "nchw", "ndhwc"):
        x, view, spatial, attributes = windows(layout, True)
        view = view.reshape(*view.shape[: x.ndim], -1)
        bits = view.view(np.uint8)
        table = {"sum": view.sum(-1) + 3, "max": view.max(-1, initial=3)}
        table |= {"min": view.min(-1, initial=3), "max_unsigned": bits.max(-1, initial=3)}
        for kind, result in (table | {"min_unsigned": bits.min(-1, initial=3)}).items():
            out = np.full(result.shape, 3, np.int32)
            yield named(f"pooling_{layout}_{kind}", x, whole(1, spatial), out, result, attributes)


def elementwise() -> Iterator[str]:
    a, b = np.abs(eighths(0, 2, 3)) + 0.5, eighths(1, 2, 3) + 2
    names = ("ceil", "exp", "floor", "log", "sqrt", "tanh")
    unary = {name: in_double(getattr(np, name))(a) for name in names}
    unary |= {"copy": a, "abs": a, "erf": special.erf(a), "negf": -a, "reciprocal": 1 / a}
    unary |= {"round": np.floor(a + 0.5), "rsqrt": in_double(lambda x: x**-0.5)(a), "square": a * a}
    for op, result in unary.items():
        body = f"%r0 = linalg.{op} ins(%a : $a) outs(%b : $b) -> $b"
        yield case(op, body, [result], 2e-6, a=a, b=b)
    binary = {
        "add": a + b,
        "sub": a - b,
        "mul": a * b,
        "div": a / b,
        "powf": in_double(np.power)(a, b),
    }
    for op, result in (binary | {"max": np.maximum(a, b), "min": np.minimum(a, b)}).items():
        body = f"%r0 = linalg.{op} ins(%a, %b : $a, $b) outs(%b : $b) -> $b"
        yield case(op, body, [result], 2e-6, a=a, b=b)
    n = np.array([-2, 9], np.int8)
    yield named("div_unsigned", n, n[::-1], n, np.array([254 // 9, 0]))
    body = """
%r0 = linalg.select ins(%p, %a, %b : $p, $a, $b) outs(%b : $b) -> $b
%r1 = linalg.elementwise kind=#linalg.elementwise_kind<sub> indexing_maps = [
    affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>]
    ins(%a, %v : $a, $v) outs(%b : $b) -> $b
%r2 = linalg.map { arith.subf } ins(%a, %b : $a, $b) outs(%b : $b)
%r3 = linalg.reduce { arith.subf } ins(%a : $a) outs(%v : $v) dimensions = [1]
%r4 = linalg.reduce ins(%a : $a) outs(%v : $v) dimensions = [1] (%x: f32, %total: f32) {
  %sum = arith.addf %x, %total : f32
  linalg.yield %sum : f32
}
%r5 = linalg.transpose ins(%a : $a) outs(%t : $t) permutation = [1, 0]
%r6 = linalg.broadcast ins(%v : $v) outs(%t : $t) dimensions = [0]
%two = arith.constant 2.0 : f32
%r7 = linalg.fill ins(%two : f32) outs(%v : $v) -> $v
%r8 = linalg.softmax dimension(0) ins(%a : $a) outs(%b : $b) -> $b"""
    v, p = b[:, 0], a > 1
    expected = [np.where(p, a, b), a - v[:, None], a - b, v - a.sum(1), v + a.sum(1), a.T]
    expected += [np.tile(v, (3, 1)), np.full_like(v, 2), special.softmax(a, 0)]
    for name in ("others", "others_dynamic"):
        yield case(name, body, expected, 2e-6, a=a, b=b, v=v, p=p, t=b.T)


def generic(maps: list[str], operands: str, body: str, results: str) -> str:
    listed = ", ".join(f"affine_map<(i, j) -> ({each})>" for each in maps)
    second = "parallel" if "j" in maps[-1] else "reduction"
    attributes = f'indexing_maps = [{listed}], iterator_types = ["parallel", "{second}"]'
    return f"linalg.generic {{{attributes}}}\n    {operands} {{{body}\n}} -> {results}"


def generics() -> Iterator[str]:
    x, v = eighths(2, 3, 5), eighths(3, 12)
    body = """
^bb0(%x_: f32, %best: f32, %at: i64):
  %j = linalg.index 1 : index
  %here = arith.index_cast %j : index to i64
  %wins = arith.cmpf ogt, %x_, %best : f32
  %most = arith.maximumf %x_, %best : f32
  %place = arith.select %wins, %here, %at : i64
  linalg.yield %most, %place : f32, i64"""
    operands = "ins(%x : $x) outs(%low, %none : $low, $none)"
    text = "%r0, %r1 = " + generic(["i, j", "i", "i"], operands, body, "($low, $none)")
    body = """
^bb0(%a: f32, %b: f32, %k: i64, %old: f32):
  %at = arith.index_cast %k : i64 to index
  %found = tensor.extract %v[%at] : $v
  %product = arith.mulf %a, %b : f32
  %sum = arith.addf %product, %found : f32
  linalg.yield %sum : f32"""
    maps = ["11 - i * 2 - j", "(i + j) floordiv 2", "i", "j, i"]
    text += "\n%r2 = " + generic(maps, "ins(%v, %v, %r1 : $v, $v, $r1) outs(%t : $t)", body, "$t")
    i, j = np.indices(x.shape)
    mixed = v[11 - 2 * i - j] * v[(i + j) // 2] + v[x.argmax(1)][i]
    inputs = {"x": x, "v": v, "t": x.T, "low": np.full(3, -9, np.float32), "none": np.full(3, -1)}
    for name in ("generic", "generic_dynamic"):
        yield case(name, text, [x.max(1), x.argmax(1), mixed.T], 1e-9, **inputs)
    body = """
%r0 = "linalg.generic"(%a, %v) <{
    indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i + 1)>],
    iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 1, 1>}> ({
^bb0(%x: f32, %old: f32):
  %new = "arith.subf"(%old, %x) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
  "linalg.yield"(%new) : (f32) -> ()
}) : ($a, $v) -> $v"""
    result = v.copy()
    result[1:10:2] -= x[0]
    yield case("generic_form", body, [result], 1e-9, a=x[0], v=v)


def cases() -> Iterator[str]:
    for group in (generics, elementwise, contractions, convolutions):
        yield from group()
