"""Attention in its forms, against softmax in float64."""

from collections.abc import Iterator

import ml_dtypes
import numpy as np
from scipy import special

from ..elements import Array
from .case import case, eighths

Q, K, V = eighths(0, 2, 3, 4) * 2, eighths(1, 2, 5, 4) * 2, eighths(2, 2, 5, 2)
OUT = np.ones((2, 3, 2), np.float32)
PRODUCTS = np.einsum("bmd,bkd->bmk", Q, K, dtype=float)
KEEP = np.tri(3, 5, 1, dtype=bool)
BIAS = eighths(3, 3, 5) * 4
PLAIN = ["b, m, d", "b, k, d", "b, k, n", ""]
IDENTITY = "{\n^bb0(%score: f32):\n  iree_linalg_ext.yield %score : f32\n} "
SCALE = "%s = arith.constant 0.5 : f32\n"


def attended(scores: Array) -> Array:
    return np.asarray(special.softmax(scores, -1) @ V, np.float32)


def maps(*results: str) -> str:
    listed = ",\n    ".join(f"affine_map<(b, m, n, d, k) -> ({each})>" for each in results)
    return f"indexing_maps = [{listed}]"


def attention(attributes: str, region: str = IDENTITY, masked: bool = False) -> str:
    operands = (
        "%q, %k, %v, %s, %m : $q, $k, $v, f32, $m" if masked else "%q, %k, %v, %s : $q, $k, $v, f32"
    )
    op = f"iree_linalg_ext.attention {{{attributes}}}\n    ins({operands}) outs(%o : $o)"
    return f"{SCALE}%r0 = {op} {region}-> $o"


def check(name: str, body: str, *expected: Array, **changes: Array) -> str:
    return case(name, body, expected, 1e-5, **({"q": Q, "k": K, "v": V, "o": OUT} | changes))


def older_forms() -> Iterator[str]:
    body = "%r0 = iree_linalg_ext.attention ins(%q, %k, %v : $q, $k, $v) outs(%o : $o) -> $o"
    yield check("without_scale", body, attended(PRODUCTS))
    result = attended(PRODUCTS / 2)
    yield check("transpose_v", attention("transpose_v = true", ""), result, v=V.swapaxes(1, 2))
    yield check("scale_without_map", attention(maps(*PLAIN[:3], "b, m, n"), ""), result)


def masks() -> Iterator[str]:
    body = attention(maps(*PLAIN, "m, k", "b, m, n"), masked=True)
    kept = attended(np.where(KEEP, PRODUCTS / 2, -np.inf))
    yield check("boolean_mask", body, kept, m=KEEP)
    yield check("integer_mask", body, kept, m=KEEP.astype(np.int8) + 2)
    yield check("additive_mask_dynamic", body, attended(PRODUCTS / 2 + BIAS), m=BIAS)
    given = {"q": Q, "k": K, "v": V, "m": BIAS}
    narrow = {key: x.astype(ml_dtypes.float8_e4m3fnuz) for key, x in given.items()}
    yield check("fp8_dynamic", body, attended(PRODUCTS / 2 + BIAS), **narrow)
    row = np.array([[True], [False], [True]])
    result = np.where(row, kept, np.float32(np.nan))
    yield check("query_without_keys", body, result, m=KEEP & row)


def layouts() -> Iterator[str]:
    body = attention(maps("d, m, b", "k, d", "n, b, k", "", "n, b, m"))
    result = attended(np.einsum("bmd,kd->bmk", Q, K[0], dtype=float) / 2).transpose(2, 0, 1)
    changes = {"q": Q.T, "k": K[0], "v": V.transpose(2, 0, 1), "o": OUT.transpose(2, 0, 1)}
    yield check("shared_keys_in_any_order", body, result, **changes)
    region = """{
^bb0(%score: f32):
  %query = iree_linalg_ext.index 1 : index
  %key = iree_linalg_ext.index 2 : index
  %apart = arith.subi %query, %key : index
  %whole = arith.index_cast %apart : index to i32
  %slope = arith.sitofp %whole : i32 to f32
  %capped = math.tanh %score : f32
  %new = arith.mulf %capped, %slope : f32
  iree_linalg_ext.yield %new : f32
} """
    query, key = np.indices((3, 5))
    scores = np.tanh(PRODUCTS / 2 / np.log(2)) * (query - key) * np.log(2)
    yield check("score_region", attention(maps(*PLAIN, "b, m, n"), region), attended(scores))


def online() -> Iterator[str]:
    before, total = eighths(4, 3, 2) * 3, eighths(5, 2, 3) + 2
    config = ", decomposition_config = {use_exp2 = false}"
    for name, base, setting in (("online", 2, ""), ("online_in_base_e", np.e, config)):
        attributes = maps(*PLAIN, "b, m, n", "m, b", "b, m") + setting
        body = f"""{SCALE}%r0, %r1, %r2 = iree_linalg_ext.online_attention {{{attributes}}}
    ins(%q, %k, %v, %s : $q, $k, $v, f32) outs(%o, %x, %t : $o, $x, $t) {IDENTITY}-> $o, $x, $t"""
        scores = PRODUCTS / 2 / np.log(base)
        most = np.maximum(scores.max(-1), before.T)
        weights, decay = base ** (scores - most[..., None]), base ** (before.T - most)
        results = weights @ V + decay[..., None] * OUT, most.T, weights.sum(-1) + decay * total
        yield check(name, body, *(x.astype(np.float32) for x in results), x=before, t=total)


def long() -> Iterator[str]:
    """More queries and keys than the engines take at once, made from their indices."""
    body = ""
    arrays = {}
    for name, rows, step in (("a", 130, 3), ("b", 1100, 5)):
        arrays[name] = np.sin(np.arange(rows) * step).reshape(1, rows, 1)
        body += f"""%{name} = tensor.generate {{
^bb0(%batch: index, %row: index, %depth: index):
  %whole = affine.apply affine_map<(row) -> (row * {step})>(%row)
  %real = arith.sitofp %whole : i64 to f32
  %wave = math.sin %real : f32
  tensor.yield %wave : f32
}} : tensor<1x{rows}x1xf32>
"""
    keys = "tensor<1x1100x1xf32>"
    body += f"""%s = arith.constant 4.0 : f32
%r0 = iree_linalg_ext.attention ins(%a, %b, %b, %s : $r0, {keys}, {keys}, f32)
    outs(%a : $r0) -> $r0"""
    result = special.softmax(4 * arrays["a"] @ arrays["b"].swapaxes(1, 2), -1) @ arrays["b"]
    yield case("long", body, [result.astype(np.float32)], 1e-5)


def cases() -> Iterator[str]:
    for group in (older_forms, masks, layouts, online, long):
        yield from group()
