"""Compiles an fp8 matrix product with Triton for gfx942, which needs no card.

Usage: python triton_kernel.py CODE_OBJECT BLOCK_M BLOCK_N BLOCK_K WAVES STAGES
It prints the bytes of LDS that a launch must ask for.
"""

import os
import shutil
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

BLOCKS = ("block_m", "block_n", "block_k")


def matmul(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, m: tl.tensor, n: tl.tensor, k: tl.tensor,
    block_m: tl.constexpr, block_n: tl.constexpr, block_k: tl.constexpr,
) -> None:  # fmt: skip
    rows = (tl.program_id(0) * block_m + tl.arange(0, block_m))[:, None]
    columns = (tl.program_id(1) * block_n + tl.arange(0, block_n))[None, :]
    sums = tl.zeros((block_m, block_n), tl.float32)
    for first in range(0, k, block_k):
        depth = first + tl.arange(0, block_k)
        left = tl.load(a + rows * k + depth[None, :], (rows < m) & (depth[None, :] < k), 0.0)
        right = tl.load(b + depth[:, None] * n + columns, (depth[:, None] < k) & (columns < n), 0.0)
        sums = tl.dot(left, right, sums)
    tl.store(c + rows * n + columns, sums, (rows < m) & (columns < n))


def main() -> None:
    os.environ.setdefault("TRITON_HIP_LLD_PATH", shutil.which("ld.lld-19") or "")
    *blocks, waves, stages = map(int, sys.argv[2:])
    signature = {"a": "*fp8e4b8", "b": "*fp8e4b8", "c": "*fp32", "m": "i32", "n": "i32", "k": "i32"}
    aligned = {(i,): [["tt.divisibility", 16]] for i in range(len(signature))}
    signature |= dict.fromkeys(BLOCKS, "constexpr")
    constants = dict(zip(BLOCKS, blocks, strict=True))
    kernel = triton.compile(
        triton.compiler.ASTSource(triton.jit(matmul), signature, constants, aligned),
        GPUTarget("hip", "gfx942", 64),
        {"num_warps": waves, "num_stages": stages},
    )
    Path(sys.argv[1]).write_bytes(kernel.asm["hsaco"])
    print(kernel.metadata.shared)


if __name__ == "__main__":
    main()
