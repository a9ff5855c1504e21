"""Checks irgate against jaxlib on the built-in models: their results, and the text we print."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from ci.tools.harness import ROOT, Checklist, execute, irgate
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
    module = xla.parse((ROOT / "suites" / "models" / f"{model.name}.mlir").read_text())
    weights = iter(model.weights)
    xla.fill_elided(module, lambda _: next(weights))
    (folder / "model.mlir").write_text(str(module))
    for index, array in enumerate(model.inputs):
        np.save(folder / f"input_{index}.npy", array)
    expected = xla.run(module, model.inputs)

    for backend in ("reference", "cpu"):
        error = distance(execute(folder, "--backend", backend), expected)
        checklist.claim(error < TOLERANCE, f"{model.name}: {backend} is {error:.1e} from XLA")

    printed = xla.parse(irgate("convert", folder / "model.mlir").output)
    error = distance(xla.run(printed, model.inputs), expected)
    checklist.claim(error < TOLERANCE, f"{model.name}: XLA on our text is {error:.1e} from XLA")


def main() -> int:
    checklist = Checklist()
    for model in models():
        with tempfile.TemporaryDirectory() as folder:
            check_model(model, Path(folder), checklist)
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
