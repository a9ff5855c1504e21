"""Checks the fp8 attention kernel of the error log in ../shared. With --time, also times it."""

import json
import statistics
import struct
import sys
import tempfile
from pathlib import Path

import numpy as np

from ci.tools.program import CORPUS, SHARED, Checklist, irgate, json_of
from suites.generate.elements import E4M3FNUZ, Array

LOG = SHARED / "samples" / "llama_fp8_attention_error_log.txt"
DATA = CORPUS / "kernel"
SCALE_ORDINAL = 11
CULPRIT = '%365 = "arith.truncf"'


def load(path: Path) -> Array:
    return np.load(path).view(E4M3FNUZ.scalar)  # type: ignore[no-any-return]


def ordinals(values: Array) -> Array:
    codes = values.view(np.uint8).astype(int)
    return np.where(codes > 128, 128 - codes, np.where(codes == 128, 1000, codes))


def true_attention() -> Array:
    q, k, v = (load(DATA / f"{name}.npy").astype(float) for name in "qkv")
    bits = json.loads((DATA / "launch_open.json").read_text())["constants"][SCALE_ORDINAL]
    (scale,) = struct.unpack("f", struct.pack("I", bits))
    weights = np.exp(scale * q @ k.swapaxes(2, 3))
    return np.asarray(np.einsum("ghqk,kgd->qghd", weights / weights.sum(3, keepdims=True), v))


def check_launch(name: str, place: str, checklist: Checklist) -> None:
    with tempfile.TemporaryDirectory() as folder:
        done = irgate("exec", LOG, "--launch", DATA / f"launch_{name}.json", "--output-dir", folder)
        actual = load(Path(folder) / "output_0.npy")
    steps = np.abs(ordinals(actual) - ordinals(load(DATA / f"output_{name}.npy")))
    checklist.claim(
        np.mean(steps == 0) >= 0.99 and steps.max() <= 1,
        f"{name}: {np.count_nonzero(steps)} of {steps.size} elements differ, by {steps.max()} step",
    )
    warnings = [line for line in done.log.splitlines() if "warning" in line]
    if name == "causal":
        found = len(warnings) == 1 and place in warnings[0] and "%365" in warnings[0]
        checklist.claim(found, "causal: the one warning is of %365", warnings)
        return
    truth = true_attention()
    error = np.linalg.norm(actual.astype(float) - truth) / np.linalg.norm(truth)
    checklist.claim(bool(error <= 0.04), f"open: {error:.2%} from true attention, in norm")
    checklist.claim(not warnings, "open: no warning", warnings)


def main() -> int:
    if not LOG.exists():
        print(f"skipped: there is no {LOG}")
        return 0
    checklist = Checklist()
    lines = [n for n, line in enumerate(LOG.read_text().splitlines(), 1) if CULPRIT in line]
    for name in ["open", "causal"]:
        check_launch(name, f"{LOG.name}:{lines[0]}:", checklist)
    modules = json_of("inspect", LOG)["modules"]
    warned = [warning["line"] for module in modules for warning in module["warnings"]]
    checklist.claim(warned == lines, f"inspect warns at lines {warned}, of %365 alone")
    if "--time" in sys.argv:
        runs = [irgate("exec", LOG, "--launch", DATA / "launch_open.json") for _ in range(5)]
        seconds = statistics.median(each.seconds for each in runs)
        peak = max(each.peak_bytes for each in runs) / 1e6
        checklist.claim(seconds < 1, f"the open launch takes {seconds:.2f} s and {peak:.0f} MB")
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
