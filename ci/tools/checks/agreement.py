"""Checks irgate against jaxlib on the built-in suite: results, and the text that we print."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from jaxlib.mlir import ir

from ci.tools.program import ROOT, Checklist, execute, printed
from suites.generate import xla
from suites.generate.elements import Array
from suites.generate.models import Model, models

# Relative to the largest element. Two honest f32 runs of MobileBERT differ by about 1e-5.
TOLERANCE = 1e-4


def distance(actual: list[Array], expected: list[Array]) -> float:
    pairs = zip(actual, expected, strict=True)
    return float(np.max([np.abs(a - e).max() / np.abs(e).max() for a, e in pairs]))


def check_model(model: Model, folder: Path, checklist: Checklist) -> None:
    """Makes a case folder of the committed text, with data for its weights and inputs."""
    path = ROOT / "suites" / "models" / f"{model.name}.mlir"
    module = xla.parse(path.read_text())
    weights = iter(model.weights)
    xla.fill_elided(module, lambda _: next(weights))
    (folder / "model.mlir").write_text(str(module))
    for index, array in enumerate(model.inputs):
        np.save(folder / f"input_{index}.npy", array)
    expected = xla.run(module, model.inputs)

    for backend in ("reference", "cpu"):
        error = distance(execute(folder, "--backend", backend), expected)
        checklist.claim(error < TOLERANCE, f"{model.name}: {backend} is {error:.1e} from XLA")

    ours = xla.parse(printed(path)["main"])
    error = distance(xla.run(ours, model.inputs + model.weights), expected)
    checklist.claim(error < TOLERANCE, f"{model.name}: XLA on our text is {error:.1e} from XLA")


def check_printing(checklist: Checklist) -> None:
    """jaxlib has neither our grid of processes nor the dialect of quantized types."""
    count, refusals = 0, []
    for path in sorted((ROOT / "suites" / "conformance").glob("*.mlir")):
        for name, text in printed(path).items():
            if "irgate.process_grid" in text or "!quant." in text:
                continue
            count += 1
            try:
                xla.parse(text)
            except ir.MLIRError as error:
                refusals.append(f"{path.stem}#{name}: {' '.join(str(error).split())[:300]}")
    claim = f"jaxlib reads and verifies our text of {count} conformance cases"
    checklist.claim(count > 0 and not refusals, claim, refusals)


def main() -> int:
    checklist = Checklist()
    check_printing(checklist)
    for model in models():
        with tempfile.TemporaryDirectory() as folder:
            check_model(model, Path(folder), checklist)
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
