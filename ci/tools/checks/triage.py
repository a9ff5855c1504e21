"""Checks `localize` and `reduce` on real bugs of jaxlib 0.10.2 and IREE 3.14.

usage: python -m ci.tools.checks.triage XLA_SPEC IREE_SPEC
"""

import runpy
import sys
import tempfile
from pathlib import Path

import ml_dtypes
import numpy as np

from ci.tools.program import PROGRAM, ROOT, Checklist, call, irgate, json_of, run, untimed

TESTDATA = ROOT / "harness" / "triage" / "testdata"


def check_bug(
    checklist: Checklist, name: str, spec: str, site: tuple[str, int], op_count: int
) -> None:
    arguments = (TESTDATA / name, "--backend", spec)
    finding = json_of("localize", *arguments)
    holds = (finding["op"], finding["line"]) == site
    checklist.claim(holds, f"{name}: localize names the {site[0]}", [str(finding)])
    with tempfile.TemporaryDirectory() as folder:
        irgate("reduce", *arguments, "--output-dir", folder)
        model = (Path(folder) / "model.mlir").read_text()
        checklist.claim(model.count(' = "') == op_count, f"reduce leaves {op_count}", [model])
        results = untimed(folder, "--backend", spec, "--backend", "cpu")
        holds = [result["status"] for result in results] == [finding["status"], "pass"]
        checklist.claim(holds, "which fails on that compiler and passes on cpu", [str(results)])
        shown = call(Path(folder) / "reproduce.sh", codes=(0, 1))
        checklist.claim(shown.code == 1, "and fails without irgate", [shown.output])
        if finding["phase"] == "compile":
            mended = call("env", "IREE_COMPILE=true", Path(folder) / "reproduce.sh", codes=(0, 1))
            checklist.claim(mended.code == 0, "but no longer once it compiles", [mended.log])


# A large output that is right, and a small one in which the importer below makes a mistake.
TWO_SCALES = """HloModule two_scales

ENTRY main {
  x = f32[64] parameter(0)
  b = f32[] constant(1e9)
  big = f32[64] broadcast(b), dimensions={}
  m = f32[] constant(1e-3)
  small = f32[64] broadcast(m), dimensions={}
  e = f32[64] exponential(x)
  large = f32[64] multiply(e, big)
  s = f32[64] sine(x)
  tiny = f32[64] multiply(s, small)
  ROOT both = (f32[64], f32[64]) tuple(large, tiny)
}
"""

FAULTY_IMPORTER = """from jaxlib import _hlo
parse = _hlo.hlo_module_from_text
_hlo.hlo_module_from_text = lambda text: parse(text.replace(" sine(", " cosine("))
"""


def check_original_hlo(checklist: Checklist, xla: str) -> None:
    """No smaller program passes through the importer of HLO, so none fails."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a.hlo").write_text(TWO_SCALES)
        (folder / "sitecustomize.py").write_text(FAULTY_IMPORTER)
        faulty, bug = ("env", f"PYTHONPATH={folder}"), folder / "bug"
        call(*faulty, PROGRAM, "reduce", folder / "a.hlo", "--backend", xla, "--output-dir", bug)
        checklist.claim((bug / "model.hlo").exists(), "reduce keeps HLO that fails only as written")
        shown = call(*faulty, bug / "reproduce.sh", codes=(0, 1, 125))
        checklist.claim(shown.code == 1, "its script shows the fault", [shown.output, shown.log])
        mended = call(bug / "reproduce.sh", codes=(0, 1, 125))
        checklist.claim(mended.code == 0, "and passes without it", [mended.output, mended.log])


def check_script_decodes(checklist: Checklist) -> None:
    """The script for IREE has no NumPy, so it decodes narrow floats itself."""
    floats = runpy.run_path(str(ROOT / "backends" / "iree" / "compare.py"))["floats"]
    codes = np.arange(1 << 16, dtype=np.uint16).tobytes()
    for name in ("bf16", "f8E4M3FN", "f8E4M3FNUZ", "f8E5M2", "f8E5M2FNUZ", "f8E8M0FNU"):
        dtype = getattr(ml_dtypes, "bfloat16" if name == "bf16" else f"float8_{name[2:].lower()}")
        wanted = np.frombuffer(codes, dtype).astype(np.float32)
        holds = np.array_equal(floats(codes, name), wanted, equal_nan=True)
        checklist.claim(bool(holds), f"compare.py reads every {name} as ml_dtypes does")


def check_passes(checklist: Checklist, xla: str, iree: str) -> None:
    loop = TESTDATA / "network_with_loop.mlir"
    found = json_of("localize", loop, "--backend", xla, "--passes")
    holds = (found["pass"], found["passes"]["disabling"]) == ("simplify-while-loops", "mends")
    checklist.claim(holds, "--passes names XLA's pass, and disabling it mends", [str(found)])
    with tempfile.TemporaryDirectory() as folder:
        run(loop, "--backend", f"{xla},dump={folder}/x", "--backend", f"{iree},dump={folder}/i")
        found = json_of("localize", f"{folder}/x", "--passes")
        checklist.claim(found["pass"] == "simplify-while-loops", "in dumps alone too", [str(found)])
        found = json_of("localize", f"{folder}/i", "--passes")
        holds = found["pass"] is None and not found["passes"]["unchecked"]
        checklist.claim(holds, "every dump of IREE's runs, and none is blamed", [str(found)])
    found = json_of("localize", TESTDATA / "fp8_underflow.mlir", "--backend", iree, "--passes")
    holds = found["pass"] is None and (found["dispatch"] or "").startswith("main_dispatch_1_")
    checklist.claim(holds, "--passes names the second of IREE's dispatches", [str(found)])
    found = json_of("localize", TESTDATA / "running_maximum.mlir", "--backend", iree, "--passes")
    checklist.claim(found["passes"]["failed"], "and the pass that fails to compile", [str(found)])
    found = json_of("localize", TESTDATA / "embedding.mlir", "--backend", iree, "--passes")
    holds = found["pass"] == "iree-stablehlo-to-stablehlo-preprocessing"
    checklist.claim(holds, "and the pass that leaves an index unchecked", [str(found)])


def check_breakdown(checklist: Checklist, spec: str) -> None:
    """The loop's one trip is made 5, so that a kernel is called that often."""
    text = (TESTDATA / "network_with_loop.mlir").read_text()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "loop.mlir"
        path.write_text(
            text.replace("<1> : tensor<i32>", "<5> : tensor<i32>").replace("<9>", "<1>")
        )
        report = json_of(
            "localize", path, "--backend", spec, "--against", spec, "--kind", "accuracy"
        )
    sides = report["against"]
    rows = sides["breakdown"]
    holds = bool(rows) and all(row["before_calls"] == row["after_calls"] for row in rows)
    holds = holds and max(row["after_calls"] for row in rows) == 5 and sides["diff"] == ""
    checklist.claim(holds, f"{spec.partition(':')[0]} times its kernels", [str(sides)])


def main() -> int:
    xla, iree = sys.argv[1:]
    checklist = Checklist()
    check_bug(checklist, "network_with_loop.mlir", xla, ("while", 7), 6)
    check_bug(checklist, "running_maximum.mlir", iree, ("reduce_window", 8), 3)
    check_passes(checklist, xla, iree)
    check_breakdown(checklist, xla)
    check_breakdown(checklist, iree)
    check_original_hlo(checklist, xla)
    check_script_decodes(checklist)
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
