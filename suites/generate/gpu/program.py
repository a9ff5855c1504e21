"""What the generators of suites/gpu share."""

from collections.abc import Sequence

from ..case import function
from ..elements import BF16, E4M3FNUZ, E5M2FNUZ, F16, F32, I8, I32

FP8 = {"e4m3": E4M3FNUZ, "e5m2": E5M2FNUZ}

# The operands and the sum of each product that the matrix cores have.
PRODUCTS = {f"{a}_{b}": (FP8[a], FP8[b], F32) for a in FP8 for b in FP8} | {
    "f16": (F16, F16, F32),
    "bf16": (BF16, BF16, F32),
    "f32": (F32, F32, F32),
    "i8": (I8, I8, I32),
}


def program(name: str, inputs: Sequence[str], result: str, *lines: str) -> str:
    """`lines` read %x0, %x1, ... and define %r."""
    parameters = ", ".join(f"%x{index}: {each}" for index, each in enumerate(inputs))
    return function(f"@{name}({parameters}) -> {result}", *lines, f"return %r : {result}")


def attention_op(
    loops: str, maps: Sequence[str], values: Sequence[str], types: Sequence[str]
) -> str:
    """Defines %r. The scale is the fourth operand, and the last map and type are the result's."""
    listed = ",\n    ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(m)})>" for m in maps)
    *inputs, result = types
    return (
        f"%empty = tensor.empty() : {result}\n"
        f"%r = iree_linalg_ext.attention {{indexing_maps = [\n    {listed}]}}\n"
        f"    ins({', '.join(values)} : {', '.join(inputs)})\n"
        f"    outs(%empty : {result}) {{\n"
        "^bb0(%score: f32):\n"
        "  iree_linalg_ext.yield %score : f32\n"
        f"}} -> {result}"
    )
