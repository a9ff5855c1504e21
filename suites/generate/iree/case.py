"""Self-checking functions, written as MLIR text around named arrays."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from ..elements import Array, element_of
from ..mlir import tensor


def eighths(seed: int, *shape: int) -> Array:
    """Small multiples of 1/8, whose sums and products f32 holds exactly."""
    return (np.random.default_rng(seed).integers(-8, 9, shape) / 8).astype(np.float32)


def type_of(array: Array, dynamic: bool = False) -> str:
    return tensor("?" * array.ndim if dynamic else array.shape, element_of(array).spelling)


def literal(array: Array) -> str:
    if array.ndim:
        return "[" + ", ".join(literal(np.asarray(item)) for item in array) + "]"
    if array.dtype.kind in "bi":
        return str(array.item()).lower()
    if array.dtype.kind == "c":
        return f"({literal(array.real)}, {literal(array.imag)})"
    if not np.isfinite(float(array)):
        return f"0x{int(array.view(f'u{array.itemsize}')):X}"
    return np.format_float_positional(np.float32(array), trim="0")


def case(name: str, body: str, expected: Sequence[Array], atol: float = 0, **inputs: Array) -> str:
    """A function that checks the body's %r0, %r1, ... against `expected`.

    In the body, `$x` is the type of the input or result %x. A name that ends in "dynamic"
    hides the sizes of them all.
    """
    hides = name.endswith("dynamic")
    results = {f"r{i}": np.asarray(array) for i, array in enumerate(expected)}
    arrays = inputs | results
    lines = []
    for key, x in inputs.items():
        data = f"dense<{literal(x)}> : {type_of(x)}"
        if hides:
            lines.append(f"%{key}.data = flow.tensor.dynamic_constant {data} -> ${key}")
            lines.append(f"%{key} = util.optimization_barrier %{key}.data : ${key}")
        else:
            lines.append(f"%{key} = util.unfoldable_constant {data}")
    lines += [f"%c{n} = arith.constant {n} : index" for n in range(5) if f"%c{n}" in body]
    lines += body.strip().splitlines()
    for key, x in results.items():
        check, bound = ("almost_eq", f", atol {atol:.1e}") if atol else ("eq", "")
        data = f"dense<{literal(x)}> : {type_of(x)}"
        lines.append(f"check.expect_{check}_const(%{key}, {data}{bound}) : {type_of(x)}")
    text = "".join(f"  {line}\n" for line in lines)
    text = re.sub(r"\$(\w+)", lambda found: type_of(arrays[found[1]], hides), text)
    return f"func.func @{name.replace('.', '_')}() {{\n{text}  return\n}}\n"


def in_double(function: Callable[..., Array]) -> Callable[..., Array]:
    """NumPy's own f32 functions round differently on different processors."""
    return lambda *xs: function(*(x.astype(np.float64) for x in xs)).astype(np.float32)
