"""Runs the kernels that IREE generates for gfx942 on the reference, against their source programs.

usage: python -m ci.tools.checks.kernels IREE_COMPILE [--all] [--keep DIR] [NAME...]
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ci.tools.program import Checklist, describe, irgate, untimed
from suites.generate.elements import SPELLED, Array

# The flags of each point at which a kernel is taken.
STAGES = {
    "distributed": [
        "--iree-codegen-llvmgpu-use-tile-and-fuse-matmul=false",
        "--mlir-print-ir-after=iree-llvmgpu-vector-distribute",
    ],
    "lowered": ["--mlir-print-ir-after=iree-llvmgpu-lower-executable-target"],
}
BOTH = ("distributed", "lowered")
LOWERED = ("lowered",)


@dataclass(frozen=True)
class Program:
    """One dispatch, whose bindings are the arguments and then the result."""

    name: str
    arguments: list[str]  # Such as 64x32xf16; the body calls them %a, %b and %c.
    result: str
    body: str  # It defines %r, and spells the types A, B, C and R with a $.
    stages: tuple[str, ...] = LOWERED
    tolerance: dict[str, float] = field(default_factory=dict)

    def text(self) -> str:
        types = dict(zip("ABC", self.arguments, strict=False)) | {"R": self.result}
        parameters = ", ".join(f"%{name.lower()}: ${name}" for name in types if name != "R")
        text = f"func.func @main({parameters}) -> $R {{\n{self.body}\n  return %r : $R\n}}\n"
        for name, spelling in types.items():
            text = text.replace(f"${name}", f"tensor<{spelling}>")
        return text


def matmul(
    m: int, n: int, k: int, left: str, total: str, stages: tuple[str, ...] = BOTH, right: str = ""
) -> Program:
    zero = "0" if total.startswith("i") else "0.0"
    body = f"""  %zero = arith.constant {zero} : {total}
  %empty = tensor.empty() : $R
  %zeros = linalg.fill ins(%zero : {total}) outs(%empty : $R) -> $R
  %r = linalg.matmul ins(%a, %b : $A, $B) outs(%zeros : $R) -> $R"""
    arguments = [f"{m}x{k}x{left}", f"{k}x{n}x{right or left}"]
    name = f"matmul_{m}x{n}x{k}_{left}" + (f"_{right}" if right else "")
    return Program(name, arguments, f"{m}x{n}x{total}", body, stages)


def reduction(op: str, rows: int, columns: int, start: str, stages: tuple[str, ...]) -> Program:
    body = f"""  %start = stablehlo.constant dense<{start}> : tensor<f32>
  %r = stablehlo.reduce(%a init: %start) applies stablehlo.{op} across dimensions = [1]
      : ($A, tensor<f32>) -> $R"""
    return Program(f"{op}_{rows}x{columns}", [f"{rows}x{columns}xf32"], f"{rows}xf32", body, stages)


def attention(element: str, tolerance: float) -> Program:
    rows = ["b, m, d", "b, k, d", "b, k, n", "", "b, m, n"]
    maps = ", ".join(f"affine_map<(b, m, n, d, k) -> ({row})>" for row in rows)
    body = f"""  %scale = arith.constant 0.125 : f32
  %empty = tensor.empty() : $R
  %r = "iree_linalg_ext.attention"(%a, %b, %c, %scale, %empty) <{{indexing_maps = [{maps}]}}> ({{
  ^bb0(%score: f32):
    "iree_linalg_ext.yield"(%score) : (f32) -> ()
  }}) : ($A, $B, $C, f32, $R) -> $R"""
    arguments = [f"2x{length}x64x{element}" for length in (64, 128, 128)]
    # The kernel rounds its probabilities to the narrow type, which the source does not ask for.
    return Program(
        f"attention_{element}", arguments, "2x64x64xf32", body, BOTH, {"atol": tolerance}
    )


SOFTMAX = """  %empty = tensor.empty() : $R
  %r = linalg.softmax dimension(1) ins(%a : $A) outs(%empty : $R) -> $R"""
ELEMENTWISE = """  %t = stablehlo.transpose %b, dims = [1, 0] : ($B) -> $A
  %h = stablehlo.tanh %a : $A
  %r = stablehlo.multiply %h, %t : $R"""
QUANTIZE = """  %high = stablehlo.constant dense<240.0> : $A
  %low = stablehlo.negate %high : $A
  %s = stablehlo.multiply %a, %high : $A
  %c = stablehlo.clamp %low, %s, %high : $A
  %r = stablehlo.convert %c : ($A) -> $R"""
CONVOLUTION = """  %r = stablehlo.convolution(%a, %b)
      dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : ($A, $B) -> $R"""
BATCHED = """  %r = stablehlo.dot_general %a, %b, batching_dims = [0] x [0],
      contracting_dims = [2] x [2] : ($A, $B) -> $R"""
NORMALIZE = """  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %w = stablehlo.convert %a : ($A) -> tensor<8x2048xf32>
  %q = stablehlo.multiply %w, %w : tensor<8x2048xf32>
  %s = stablehlo.reduce(%q init: %zero) applies stablehlo.add across dimensions = [1]
      : (tensor<8x2048xf32>, tensor<f32>) -> tensor<8xf32>
  %i = stablehlo.rsqrt %s : tensor<8xf32>
  %f = stablehlo.broadcast_in_dim %i, dims = [0] : (tensor<8xf32>) -> $R
  %r = stablehlo.multiply %w, %f : $R"""
TRANSPOSE = "  %r = stablehlo.transpose %a, dims = [1, 0] : ($A) -> $R"

USUAL = [
    matmul(128, 128, 256, "f8E4M3FNUZ", "f32"),
    matmul(128, 64, 128, "f16", "f32", ("distributed",)),
    matmul(100, 70, 90, "bf16", "f32", LOWERED),
    Program("softmax", ["8x1024xf32"], "8x1024xf32", SOFTMAX, ("distributed",)),
    Program("elementwise", ["33x70xf16", "70x33xf16"], "33x70xf16", ELEMENTWISE),
]
FURTHER = [
    matmul(256, 256, 512, "f8E5M2FNUZ", "f32"),
    matmul(64, 64, 128, "f8E4M3FNUZ", "f32", right="f8E5M2FNUZ"),
    matmul(77, 45, 130, "f8E4M3FNUZ", "f32", LOWERED),
    matmul(512, 512, 512, "f16", "f32"),
    matmul(64, 128, 64, "bf16", "f32"),
    matmul(64, 64, 128, "i8", "i32"),
    matmul(64, 64, 64, "f32", "f32"),
    matmul(32, 32, 32, "f64", "f64", LOWERED),
    matmul(1, 256, 1024, "f16", "f32", LOWERED),
    matmul(4, 128, 512, "f16", "f32", LOWERED),
    matmul(3, 5, 7, "f32", "f32", LOWERED),
    reduction("add", 6, 1000, "0.0", LOWERED),
    reduction("add", 4, 8192, "0.0", BOTH),
    reduction("maximum", 16, 512, "0xFF800000", BOTH),
    Program("softmax_ragged", ["5x333xf32"], "5x333xf32", SOFTMAX),
    Program("quantize", ["64x100xf32"], "64x100xf8E4M3FNUZ", QUANTIZE),
    Program("transpose", ["128x96xf32"], "96x128xf32", TRANSPOSE),
    Program("batched", ["3x64x128xf16", "3x48x128xf16"], "3x64x48xf32", BATCHED),
    Program("convolution", ["1x18x18x32xf16", "3x3x32x64xf16"], "1x16x16x64xf32", CONVOLUTION),
    Program("normalize", ["8x2048xbf16"], "8x2048xf32", NORMALIZE, BOTH),
    matmul(100, 72, 256, "f8E4M3FNUZ", "f32", LOWERED),
    matmul(200, 136, 320, "f8E4M3FNUZ", "f32", LOWERED),
    matmul(16, 256, 512, "f8E4M3FNUZ", "f32"),
    matmul(8, 256, 512, "f8E4M3FNUZ", "f32", LOWERED),
    matmul(1, 128, 1024, "f8E4M3FNUZ", "f32", LOWERED),
    matmul(1024, 1024, 256, "f8E4M3FNUZ", "f32"),
    attention("f16", 1e-3),
    attention("f8E4M3FNUZ", 0.04),
]


def draw(spelling: str, generator: np.random.Generator) -> Array:
    *sizes, name = spelling.split("x")
    element = SPELLED[name]
    shape = [int(size) for size in sizes]
    values = generator.normal(size=math.prod(shape)).reshape(shape)
    return element(values if element.is_inexact else np.round(30 * values))


def write_case(program: Program, stage: str, compiler: Path, folder: Path) -> None:
    """The model is the compiler's log as it comes. The outputs are those of the source program."""
    folder.mkdir(parents=True)
    source = folder.with_suffix(".source")
    source.write_text(program.text())
    generator = np.random.default_rng(0)
    for index, spelling in enumerate(program.arguments):
        np.save(folder / f"input_{index}.npy", draw(spelling, generator))
    count = len(program.arguments)
    inputs = [f"--input=@{folder}/input_{index}.npy" for index in range(count)]
    irgate("exec", source, *inputs, "--output-dir", folder)

    launch = {
        "inputs": [{"binding": index, "value": f"@input_{index}.npy"} for index in range(count)],
        "outputs": [{"binding": count, "type": program.result, **program.tolerance}],
    }
    (folder / "launch.json").write_text(json.dumps(launch))
    flags = [
        "--iree-hal-target-device=hip",
        "--iree-rocm-target=gfx942",
        "--iree-input-demote-f64-to-f32=false",
        "--compile-to=executable-targets",
        "--mlir-print-op-generic",
        "--mlir-disable-threading",
        *STAGES[stage],
    ]
    with (folder / "model.log").open("w") as log:
        subprocess.run(
            [compiler, source, *flags], stdout=subprocess.DEVNULL, stderr=log, check=False
        )


def check_sabotage(folder: Path, checklist: Checklist) -> None:
    """The same kernel must be caught once it is made wrong."""
    model = folder / "model.log"
    original = model.read_text()
    lines = original.splitlines(keepends=True)
    sabotages = {
        "without its barriers": ("".join(x for x in lines if "gpu.barrier" not in x), "in a race"),
        "with A and B swapped": (
            original.replace("_F8E4M3FNUZ>,", "_F8E4M3FNUZ, col_major = true>,"),
            "off by more than a step",
        ),
    }
    for name, (text, complaint) in sabotages.items():
        model.write_text(text)
        (result,) = untimed(folder, "--backend", "reference")
        checklist.claim(complaint in result["message"], f"{name}, {describe(result)[:150]}")
    model.write_text(original)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path)
    parser.add_argument("names", nargs="*", help="only the programs whose names hold one of these")
    parser.add_argument("--all", action="store_true", help="more types, shapes and ops")
    parser.add_argument("--keep", type=Path, help="leave the case folders here")
    options = parser.parse_intermixed_args()
    checklist = Checklist()
    with tempfile.TemporaryDirectory() as scratch:
        root = options.keep or Path(scratch)
        for program in USUAL + FURTHER if options.all or options.names else USUAL:
            if options.names and not any(name in program.name for name in options.names):
                continue
            for stage in program.stages:
                folder = root / f"{program.name}_{stage}"
                write_case(program, stage, options.compiler, folder)
                (result,) = untimed(folder, "--backend", "reference")
                error = result.get("error", {}).get("max_abs")
                claim = f"{folder.name} agrees with its source program, to {error}"
                checklist.claim(result["status"] == "pass", claim, result["message"].splitlines())
                if program is USUAL[0] and stage == "distributed":
                    check_sabotage(folder, checklist)
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
