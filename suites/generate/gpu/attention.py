"""Attention over lengths that fall on, before and after the edges of tiles."""

from collections.abc import Iterator

from ..mlir import tensor
from .program import FP8, attention_op, program

# Queries and keys. A tile has 128 queries and 64 keys; a lane loads the mask of 16 keys.
LENGTHS = [(1, 200), (17, 15), (128, 64), (129, 65), (45, 193)]
PLAIN = ("hmd", "hkd", "hkn", "hmn")


def attention(
    name: str,
    element: str,
    mask: tuple[str, str] | None = None,
    layout: tuple[str, str, str, str] = PLAIN,
    result: str = "f32",
    **sizes: int,
) -> str:
    """Loops are named m for queries, k for keys, d for depth and n for values."""
    sizes = {"h": 2, "n": sizes["d"]} | sizes
    operands = [(each, element) for each in layout[:3]] + ([mask] if mask else [])
    types = [
        tensor([sizes[loop] for loop in loops], spelling)
        for loops, spelling in [*operands, (layout[3], result)]
    ]
    maps = [loops for loops, _ in operands]
    values = [f"%x{index}" for index in range(len(operands))]
    op = attention_op(
        "".join(sizes),
        [*maps[:3], "", *maps[3:], layout[3]],
        [*values[:3], "%scale", *values[3:]],
        [*types[:3], "f32", *types[3:]],
    )
    scale = f"%scale = arith.constant {sizes['d'] ** -0.5:.4f} : f32"
    return program(name, types[:-1], types[-1], scale, op)


def cases() -> Iterator[str]:
    for name, format_ in FP8.items():
        element = format_.spelling
        masks = [None, ("mk", element), ("hmk", "i1"), ("mk", "f32")]
        for turn, head in enumerate((64, 128)):
            for index, (m, k) in enumerate(LENGTHS):
                mask = masks[(index + turn) % len(masks)]
                yield attention(f"{name}_{head}_{m}x{k}", element, mask, m=m, k=k, d=head)

    fp8 = FP8["e4m3"].spelling
    yield attention("mask_of_keys", fp8, ("hk", "f16"), m=33, k=70, d=64)
    yield attention("mask_transposed", fp8, ("km", "i1"), m=33, k=70, d=64)
    grouped = ("hgmd", "hkd", "hkn", "hgmn")
    yield attention("grouped_queries", fp8, ("mk", fp8), grouped, g=3, m=50, k=80, d=128)
    inside = ("bmhd", "bkhd", "bkhn", "bmhn")
    yield attention("heads_inside_rows", fp8, None, inside, b=2, h=3, m=20, k=90, d=64)
    transposed = ("hmd", "hkd", "hnk", "hmn")
    yield attention("values_transposed", fp8, None, transposed, "bf16", m=20, k=77, d=64)
    yield attention("head_of_80", fp8, ("mk", fp8), m=35, k=67, d=80)
    yield attention("f16", "f16", ("mk", "i1"), result="f16", m=35, k=67, d=64)
