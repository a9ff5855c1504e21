"""Checks verdicts on whole programs: fp8 attention, a MobileBERT that proves nothing, the cache.

    .venv/bin/python -m ci.tools.checks.verdicts [--full]

--full takes the MobileBERT sample in ../shared in place of the shorter built-in one.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import ml_dtypes
import numpy as np
import numpy.typing as npt

from ci.tools.program import (
    CORPUS,
    MOBILEBERT_DUMP,
    ROOT,
    Checklist,
    describe,
    run,
    untimed,
)

FP8 = ml_dtypes.float8_e4m3fnuz
KEY_BLOCK = 16
ELIDED = re.compile(r'(dense_resource<__elided__>|opaque<"_", "0xDEADBEEF">)(?= : tensor<\S*f32>)')

Reals = npt.NDArray[np.float64]


def attend(inputs: list[Reals], fp8_range: float) -> Reals:
    """As a kernel does: block by block, with probabilities that are scaled and rounded to fp8."""
    queries, keys, values, scale, mask = inputs
    scores = queries @ keys.swapaxes(-1, -2) * scale + mask
    largest, total, sums = np.full((1,), -np.inf), np.zeros(1), np.zeros(1)
    for first in range(0, scores.shape[-1], KEY_BLOCK):
        block = scores[..., first : first + KEY_BLOCK]
        raised = np.maximum(largest, block.max(-1, keepdims=True))
        weights, decay, largest = np.exp(block - raised), np.exp(largest - raised), raised
        total = total * decay + weights.sum(-1, keepdims=True)
        rounded = (weights * fp8_range).astype(FP8).astype(np.float64) / fp8_range
        sums = sums * decay + rounded @ values[..., first : first + KEY_BLOCK, :]
    return sums / total


def attention_kernels(inputs: list[Reals]) -> dict[str, tuple[Reals, str]]:
    queries, keys, values, scale, mask = inputs
    kept = (keys.shape[-2] - 1) // KEY_BLOCK * KEY_BLOCK
    late_mask = np.concatenate([mask[:, :1], mask[:, :-1]], axis=1)
    early_mask = np.concatenate([mask[:1], mask[:-1]])
    faults = {
        "a missing scale": [queries, keys, values, np.ones(()), mask],
        "a mask that shows one key too many": [queries, keys, values, scale, late_mask],
        "a mask that hides one key too many": [queries, keys, values, scale, early_mask],
        "a dropped last block of keys": [
            *(queries, keys[..., :kept, :], values[..., :kept, :]),
            *(scale, mask[:, :kept]),
        ],
    }
    return {
        "probabilities in fp8": (attend(inputs, 1), "pass"),
        "probabilities in the whole range of fp8": (attend(inputs, 240), "pass"),
        **{name: (attend(faulty, 240), "fail") for name, faulty in faults.items()},
    }


def check_attention(checklist: Checklist, scratch: Path) -> None:
    """Each kernel's output is stored, and the truth is judged against it."""
    sources = sorted((CORPUS / "attention").glob("*/"))
    if not sources:
        print("Skipped fp8 attention: there is no ../shared/corpus/attention.")
    for source in sources:
        folder = shutil.copytree(source, scratch / source.name, copy_function=shutil.copyfile)
        folder.chmod(0o755)
        arrays = [np.load(folder / f"input_{index}.npy") for index in range(5)]
        inputs = [(a.view(FP8) if a.dtype.kind == "V" else a).astype(np.float64) for a in arrays]
        for name, (output, status) in attention_kernels(inputs).items():
            np.save(folder / "output_0.npy", output.astype(np.float32))
            (result,) = untimed(folder, "--backend=reference:precision=wide")
            claim = f"{source.name} with {name}: {status}, {result['error']['budget_used']:.2f}"
            checklist.claim(
                result["status"] == status, f"{claim} of the budget", [describe(result)]
            )


def check_constants(checklist: Checklist, scratch: Path, model: Path) -> None:
    for value in ("0.02", "1.0"):  # The first makes the output constant, the second NaN.
        path = scratch / f"mobilebert{model.suffix}"
        path.write_text(ELIDED.sub(f"dense<{value}>", model.read_text()))
        (result,) = untimed(path)
        claim = f"MobileBERT with every weight {value} is {describe(result).partition(': ')[2]}"
        checklist.claim(result["status"] == "weak", claim)


def check_cache(checklist: Checklist, model: Path) -> None:
    first, second = (run(model, "--no-bench") for _ in range(2))
    holds = first.results[0]["status"] == "pass" and "from the cache" in second.log
    holds &= first.results[0]["error"] == second.results[0]["error"]
    times = f"{first.seconds:.1f} s, and the same from the cache in {second.seconds:.1f} s"
    checklist.claim(holds, f"MobileBERT has a verdict in {times}", [first.log, second.log])


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--full", action="store_true")
    built_in = ROOT / "suites" / "models" / "mobilebert.mlir"
    model = MOBILEBERT_DUMP if parser.parse_args().full else built_in
    checklist = Checklist()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["IRGATE_CACHE_DIR"] = folder
        check_attention(checklist, Path(folder))
        check_cache(checklist, model)
        check_constants(checklist, Path(folder), model)
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
