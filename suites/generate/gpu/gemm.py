"""Matrix products whose sizes fall on, before and after the edges of tiles."""

from collections.abc import Iterator

from ..mlir import tensor
from .program import PRODUCTS, program

# m, n and k. A tile is 128 x 128, and 128 bytes deep; a load is 16 bytes.
SIZES = [(1, 130, 1), (31, 33, 17), (128, 128, 128), (129, 65, 144), (257, 3, 261)]


def product(name: str, formula: str, types: list[str], **sizes: int) -> str:
    """`formula` names the dimensions of the two operands, as in an einsum."""
    left, right = formula.split(",")
    shared = [each for each in left if each in right]
    batch = [each for each in shared if each in "abc"]
    depth = [each for each in shared if each not in batch]
    result = batch + [each for each in left + right if each not in shared]
    a, b, c = (
        tensor([sizes[each] for each in dimensions], element)
        for dimensions, element in zip((left, right, result), types, strict=True)
    )

    def pairs(names: list[str]) -> str:
        return f"{[left.index(each) for each in names]} x {[right.index(each) for each in names]}"

    batching = f"batching_dims = {pairs(batch)}, " if batch else ""
    op = f"stablehlo.dot_general %x0, %x1, {batching}contracting_dims = {pairs(depth)}"
    return program(name, [a, b], c, f"%r = {op}\n    : ({a}, {b}) -> {c}")


def cases() -> Iterator[str]:
    for name, elements in PRODUCTS.items():
        types = [each.spelling for each in elements]
        for m, n, k in SIZES:
            yield product(f"{name}_{m}x{n}x{k}", "mk,nk", types, m=m, n=n, k=k)
        yield product(f"{name}_batched", "bmk,bkn", types, b=3, m=37, n=131, k=50)

    fp8 = [each.spelling for each in PRODUCTS["e4m3_e4m3"]]
    yield product("both_transposed", "km,kn", fp8, m=70, n=45, k=100)
    yield product("heads_inside_rows", "ambk,anbk", fp8, a=2, b=3, m=21, n=35, k=32)
    yield product("two_depths", "mjk,knj", fp8, m=19, n=23, j=5, k=7)
    yield product("bf16_result", "mk,kn", [*fp8[:2], "bf16"], m=40, n=50, k=60)
    yield product("f16_by_f32", "mk,kn", ["f16", "f32", "f32"], m=40, n=50, k=60)
