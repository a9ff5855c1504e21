"""Runs cases on the real compilers, whose SPECs are its arguments: IREE, XLA, PJRT."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from ci.tools.program import (
    CORPUS,
    MOBILEBERT_DUMP,
    PROGRAM,
    ROOT,
    TRANSCRIPT,
    Checklist,
    irgate,
    run,
    untimed,
)

EXPECTATIONS = ROOT / "ci" / "expectations"


# It asks for its argument to be donated, which must not keep it from being timed.
DONATING = """
func.func @main(%x: tensor<4xf32> {tf.aliasing_output = 0 : i32}) -> tensor<4xf32> {
  %0 = stablehlo.add %x, %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
"""

# Neither compiler has a lowering for it.
COMPLEX_ROOT = """
func.func @main(%x: tensor<3x3xcomplex<f32>>) -> tensor<3x3xcomplex<f32>> {
  %0 = stablehlo.cbrt %x : tensor<3x3xcomplex<f32>>
  return %0 : tensor<3x3xcomplex<f32>>
}
"""


def backends(*specs: str) -> list[str]:
    return [word for spec in specs for word in ("--backend", spec)]


def shell(command: str) -> subprocess.CompletedProcess[str]:
    """As a user would paste it, with irgate and JAX at hand."""
    path = f"{PROGRAM.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    return subprocess.run(
        command, shell=True, env=environment, capture_output=True, text=True, check=False
    )


def check_figures(checks: Checklist, folder: Path, specs: list[str]) -> None:
    (folder / "donating.mlir").write_text(DONATING)
    results = run(folder / "donating.mlir", *backends(*specs)).results
    checks.claim_status(
        results, "pass", "a program that donates its argument is timed", count=len(specs)
    )
    for result in results:
        figures = [
            result.get("compile_ns", 0),
            result.get("peak_memory_bytes", 0),
            result.get("latency_ns", {}).get("median", 0),
            result.get("metrics", {}).get("artifact_bytes", 0),
        ]
        holds = min(figures) > 0 and result.get("source") == "original"
        checks.claim(holds, f"{result['backend']} has all figures of the original", [str(result)])


def check_refusal(checks: Checklist, folder: Path, specs: list[str]) -> None:
    (folder / "a refusal.mlir").write_text(COMPLEX_ROOT)
    for result in untimed(folder / "a refusal.mlir", *backends(*specs)):
        cause = result["message"].partition("\n")[0].split(": ")[-1]
        again = shell(result["reproduce"])
        holds = result["phase"] == "compile" and again.returncode != 0
        holds = holds and bool(cause) and cause in again.stderr
        claim = f"{result['backend']}'s refusal comes with a command that repeats it"
        checks.claim(holds, claim, [str(result), again.stderr[-500:]])


def check_reproducer(checks: Checklist, folder: Path, case: Path, spec: str) -> None:
    kind = spec.partition(":")[0]
    reduced = folder / f"reduced for {kind}"
    irgate("reduce", case, "--backend", spec, "--output-dir", reduced)
    script = f"'{reduced}/reproduce.sh'"
    shown = shell(script)
    checks.claim(shown.returncode == 1, f"{kind}'s script shows the failure", [shown.stderr])

    # With what the compiler gives as the expected outputs, the same script must be content.
    irgate("exec", reduced, "--backend", spec, "--output-dir", reduced / "given")
    for given in (reduced / "given").glob("output_*.npy"):
        np.load(given).tofile((reduced / given.name).with_suffix(".bin"))
        given.replace(reduced / given.name)
    content = shell(script)
    details = [content.stdout, content.stderr]
    checks.claim(content.returncode == 0, f"{kind}'s script can also succeed", details)


def check_shared(checks: Checklist, folder: Path, iree: str, xla: str, pjrt: str) -> None:
    results = untimed(MOBILEBERT_DUMP, *backends(iree, xla))
    checks.claim_status(results, "pass", "MobileBERT passes on iree and xla", count=2)

    checks.claim_status(
        untimed(TRANSCRIPT, *backends(xla)), "pass", "the transcript passes on xla", count=4
    )

    results = untimed(CORPUS / "jax" / "stablehlo", *backends(xla, pjrt))
    checks.claim_status(results, "pass", "the JAX programs pass on xla and pjrt", count=34)
    checks.claim(all(each.get("source") == "original" for each in results), "as they are written")

    loop = CORPUS / "corners" / "while_single_trip_from_zero.mlir"
    checks.claim_status(
        untimed(loop, *backends(xla)), "fail", "XLA's wrong loop is a fail", count=1
    )
    mended = xla + ",flag=--xla_disable_hlo_passes=simplify-while-loops"
    checks.claim_status(
        untimed(loop, *backends(mended)), "pass", "and passes without the pass at fault", count=1
    )
    check_reproducer(checks, folder, loop, xla)
    # The wrong answer must be the same each time, which that of a read out of bounds is not.
    ties = CORPUS / "stablehlo" / "testdata" / "top_k_int8_5_3_chlo.mlir"
    check_reproducer(checks, folder, ties, iree)

    gpu = f"gfx942={iree},target=gfx942,mode=compile"
    results = untimed(
        CORPUS / "attention", *backends(iree, gpu), "--expect", EXPECTATIONS / "attention.json"
    )
    on_cpu = [each for each in results if each["backend"] == "iree"]
    checks.claim_status(on_cpu, "pass", "fp8 attention passes on IREE's CPU target", count=2)
    checks.claim_status(
        [each for each in results if each not in on_cpu],
        "compiled",
        "and compiles for gfx942",
        count=2,
    )


def check_emitted(checks: Checklist, iree: str, xla: str, pjrt: str) -> None:
    suite = ROOT / "suites" / "jax"
    results = untimed(suite, *backends(xla))
    checks.claim_status(
        results, "pass", "XLA meets suites/jax", count=len(list(suite.rglob("model.*")))
    )
    sharded = [each for each in results if "sharded/" in each["case"]]
    checks.claim(
        bool(sharded)
        and all(each["source"] == "original" and not each["message"] for each in sharded),
        "and gets the sharded programs as they are written",
    )
    (timed,) = run(suite / "sharded" / "constraints", *backends(xla)).results
    checks.claim(timed["metrics"].get("devices") == 4, "and runs them on four devices")
    results = untimed(
        suite / "sharded" / "collectives", *backends(iree, pjrt, f"{xla},source=converted")
    )
    checks.claim_status(results, "pass", "a shard_map passes on one device", count=3)
    checks.claim(
        all("without its shardings" in each["message"] for each in results), "and says that it did"
    )


def main(iree: str, xla: str, pjrt: str) -> int:
    checks = Checklist()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        check_figures(checks, folder, [iree, xla, pjrt])
        check_refusal(checks, folder, [iree, xla])
        check_emitted(checks, iree, xla, pjrt)
        model = ROOT / "suites" / "models" / "linear_loop.mlir"
        results = untimed(model, *backends(f"{iree},weights=constants", f"{xla},threads=1", pjrt))
        checks.claim_status(results, "pass", "a built-in model passes on all three", count=3)
        if CORPUS.is_dir():
            check_shared(checks, folder, iree, xla, pjrt)
        else:
            print("Skipped the public files: there is no ../shared/corpus.")
    return checks.exit_code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
