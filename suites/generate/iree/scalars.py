"""The arith, math and complex dialects."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import special

from ..elements import Array
from .case import case, in_double, type_of

Table = dict[str, Callable[..., Any]]

A = np.array([7, -7, 7, -7, -128, 127, 0, 6], np.int8)
B = np.array([2, 2, -2, -2, 3, -1, 5, 6], np.int8)
X = np.array([1.5, -2.5, np.nan, 3, np.nan, 0.25], np.float32)
Y = np.array([2, -2.5, 1, np.nan, np.nan, -4], np.float32)
UNIT = np.array([0.125, 0.5, 0.875], np.float32)
MIXED = np.array([-2.5, -0.75, 0.5, 1.5, 2.25], np.float32)


def unsigned(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *xs: function(*(x.view(np.uint8).astype(np.int64) for x in xs))


def each(dialect: str, table: Table, *inputs: Array, atol: float = 0) -> Iterator[str]:
    named = dict(zip("abc", inputs, strict=False))
    operands = ", ".join(f"%{key}" for key in named)
    for names, function in table.items():
        result = np.asarray(function(*inputs))
        if result.dtype != bool and np.iscomplexobj(result) == np.iscomplexobj(inputs[0]):
            result = result.astype(inputs[0].dtype)
        for op in (f"{dialect}.{name}" for name in names.split()):
            body = f"%r0 = {op} {operands} : $a"
            yield case(op, body, [result], atol * (result.dtype != bool), **named)


def integers() -> Iterator[str]:
    table: Table = {
        "addi": np.add,
        "subi": np.subtract,
        "muli": np.multiply,
        "divsi": lambda a, b: np.trunc(a / b),
        "remsi": np.fmod,
        "floordivsi": np.floor_divide,
        "ceildivsi": lambda a, b: np.ceil(a / b),
        "divui": unsigned(np.floor_divide),
        "remui": unsigned(np.remainder),
        "ceildivui": unsigned(lambda a, b: -(-a // b)),
        "maxsi": np.maximum,
        "minsi": np.minimum,
        "maxui": unsigned(np.maximum),
        "minui": unsigned(np.minimum),
        "andi": np.bitwise_and,
        "ori": np.bitwise_or,
        "xori": np.bitwise_xor,
    }
    yield from each("arith", table, A, B)
    table = {"shli": np.left_shift, "shrsi": np.right_shift, "shrui": unsigned(np.right_shift)}
    yield from each("arith", table, A, np.abs(B))
    table = {
        "absi": np.abs,
        "ctpop": unsigned(np.bitwise_count),
        "ctlz": unsigned(lambda a: [8 - int(x).bit_length() for x in a]),
        "cttz": unsigned(lambda a: [f"1{x:08b}"[::-1].index("1") for x in a]),
    }
    yield from each("math", table, A)
    yield from each("math", {"ipowi": np.power}, B, np.abs(B) % 4)
    wide = {"mulsi": A.astype(np.int64) * B, "mului": unsigned(np.multiply)(A, B)}
    for name, product in wide.items():
        halves = [product.astype(np.int8), (product >> 8).astype(np.int8)]
        yield case(name, f"%r0, %r1 = arith.{name}_extended %a, %b : $a", halves, a=A, b=B)
    body = "%r0, %r1 = arith.addui_extended %a, %b : $a, $r1"
    yield case("addui", body, [A + B, unsigned(np.add)(A, B) > 255], a=A, b=B)
    p, q = np.array([False, True, False, True]), np.array([False, False, True, True])
    body = """
%r0 = arith.addi %p, %q overflow<none> : $p
%r1 = arith.cmpi slt, %p, %q : $p
%r2 = arith.extsi %p : $p to $r2
%r3 = arith.select %p, %q, %p : $p, $q"""
    yield case("one_bit", body, [p ^ q, p & ~q, -p.astype(np.int8), p & q], p=p, q=q)


def comparisons() -> Iterator[str]:
    orders: Table = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")}
    whole = {"eq": A == B, "ne": A != B} | {f"s{k}": f(A, B) for k, f in orders.items()}
    whole |= {f"u{k}": unsigned(f)(A, B) for k, f in orders.items()}
    nan = np.isnan(X + Y)
    holds = {"eq": X == Y} | {k: orders[k](X, Y) for k in ("gt", "ge", "lt", "le")} | {"ne": X != Y}
    real = {"false": nan & ~nan} | {f"o{k}": x & ~nan for k, x in holds.items()} | {"ord": ~nan}
    real |= {f"u{k}": x | nan for k, x in holds.items()} | {"uno": nan, "true": nan | ~nan}
    for op, table, a, b in (("arith.cmpi", whole, A, B), ("arith.cmpf", real, X, Y)):
        body = "\n".join(f"%r{i} = {op} {word}, %a, %b : $a" for i, word in enumerate(table))
        yield case(op, body, list(table.values()), a=a, b=b)
        form = '%r{0} = "{1}"(%a, %b) <{{predicate = {0} : i64}}> : ($a, $b) -> $r0'
        body = "\n".join(form.format(i, op) for i in range(len(table)))
        yield case(f"{op}_generic", body, list(table.values()), a=a, b=b)


def casts() -> Iterator[str]:
    big = np.array([200.75, 3.5], np.float32)
    table: list[tuple[str, Array, Array]] = [
        ("arith.extf", MIXED, MIXED.astype(np.float64)),
        ("arith.truncf", MIXED / 3, (MIXED / 3).astype(np.float16)),
        ("arith.extsi arith.index_cast", A, A.astype(np.int64)),
        ("arith.extui arith.index_castui", A, A.view(np.uint8).astype(np.int64)),
        ("arith.trunci", A, A % 2 == 1),
        ("arith.sitofp", A, A.astype(np.float32)),
        ("arith.uitofp", A, A.view(np.uint8).astype(np.float32)),
        ("arith.fptosi", MIXED, MIXED.astype(np.int8)),
        ("arith.fptoui", big, big.astype(np.uint8).view(np.int8)),
        ("arith.bitcast tensor.bitcast", MIXED, MIXED.view(np.int32)),
    ]
    for names, source, result in table:
        for op in names.split():
            target = type_of(result).replace("i64", "index") if "index" in op else "$r0"
            yield case(op, f"%r0 = {op} %a : $a to {target}", [result], a=source)


def floats() -> Iterator[str]:
    table: Table = {"addf": np.add, "subf": np.subtract, "mulf": np.multiply, "divf": np.divide}
    table |= {"remf": np.fmod, "maximumf maxf": np.maximum, "minimumf minf": np.minimum}
    yield from each("arith", table | {"maxnumf": np.fmax, "minnumf": np.fmin}, X, Y, atol=1e-6)
    yield from each("arith", {"negf": np.negative}, MIXED)
    names = "acos asin asinh atan atanh cbrt cos cosh exp exp2 expm1 log log10 log1p log2 sin"
    table = {name: getattr(np, name) for name in f"{names} sinh sqrt tan tanh".split()}
    table |= {"erf": special.erf, "erfc": special.erfc, "rsqrt": lambda x: x**-0.5}
    table = {name: in_double(function) for name, function in table.items()}
    yield from each("math", table, UNIT, atol=2e-6)
    yield from each("math", {"acosh": in_double(np.acosh)}, UNIT + 1, atol=2e-6)
    table = {"absf abs": np.abs, "ceil": np.ceil, "floor": np.floor, "trunc": np.trunc}
    table |= {"roundeven": np.rint, "round": lambda x: np.trunc(x + np.copysign(0.5, x))}
    yield from each("math", table, MIXED)
    table = {"isnan": np.isnan, "isinf": np.isinf, "isfinite": np.isfinite}
    yield from each("math", table, np.array([1, np.nan, -np.inf], np.float32))
    other = np.array([-0.0, 2, -1.5], np.float32)
    table = {"atan2": in_double(np.atan2), "powf": in_double(np.power), "copysign": np.copysign}
    yield from each("math", table, UNIT, other, atol=2e-6)
    near = np.array([1 + 2**-12], np.float32)
    yield from each(
        "math", {"fma": lambda a, b, c: a.astype(float) * b + c}, near, near, -(near**2)
    )
    n = np.array([3, -1, 2, 0, 1], np.int32)
    body = "%r0 = math.fpowi %a, %n fastmath<fast> : $a, $n"
    yield case("fpowi", body, [(MIXED**n).astype(np.float32)], 2e-6, a=MIXED, n=n)
    body = "%r0 = math.clampf %a to [%b, %c] : $a"
    yield case("clampf", body, [np.clip(other, -UNIT, UNIT)], 1e-9, a=other, b=-UNIT, c=UNIT)

    z = (UNIT + 1j * UNIT[::-1]).astype(np.complex64)
    table = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}
    yield from each("complex", table, z, z * z, atol=2e-6)
    table = {name: getattr(np, name) for name in ("abs", "conj", "exp", "log", "sqrt")}
    table |= {"neg": np.negative, "re": np.real, "im": np.imag}
    yield from each("complex", table, z, atol=2e-6)
    yield case("complex", "%r0 = complex.create %a, %b : $r0", [z], a=z.real, b=z.imag)


def cases() -> Iterator[str]:
    for group in (integers, comparisons, casts, floats):
        yield from group()
