"""Checks on the files in ../shared that irgate reads IR as people really have it."""

import csv
import gzip
import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from ci.tools.checks.agreement import distance
from ci.tools.program import (
    CORPUS,
    MOBILEBERT_DUMP,
    SHARED,
    TRANSCRIPT,
    Checklist,
    describe,
    execute,
    irgate,
    run,
    untimed,
)
from suites.generate import xla
from suites.generate.elements import SPELLED, Array

FRAGMENT = SHARED / "samples" / "jax_train_step_fragment.txt"

# Its dump elides a constant, without which no engine can reach the stored outputs.
ELIDED_CASE = "optimized/sampled_softmax_step"

# Relative to the largest element. XLA keeps bf16 and f16 intermediates in f32.
TOLERANCES = {"float16": 2e-2, "bfloat16": 5e-2}


def inspect(path: Path) -> list[dict[str, Any]]:
    outcome = irgate("inspect", path, "--json", "-", codes=(0, 2))
    return [] if outcome.code else list(json.loads(outcome.output)["modules"])


def save_inputs(arrays: list[Array], folder: Path) -> list[str]:
    for index, array in enumerate(arrays):
        np.save(folder / f"{index}.npy", array)
    return [f"--input=@{folder}/{index}.npy" for index in range(len(arrays))]


def transcript_inputs() -> list[Array]:
    generator = np.random.default_rng(0)
    floats = [generator.normal(size=shape).astype(np.float32) for shape in ((20, 10), (20,))]
    return [*floats, np.array(7), *(np.array([each], np.int32) for each in (1, 1, 0, 52))]


def check_transcript(checklist: Checklist, scratch: Path) -> None:
    results = untimed(TRANSCRIPT)
    checklist.claim_status(results, "pass", "the transcript's four modules pass", count=4)
    inputs = save_inputs(transcript_inputs(), scratch)
    count, looped, direct = (execute(TRANSCRIPT, "--module", n, *inputs) for n in "123")
    holds = count[0].tolist() == [53] and distance(looped, direct) < 1e-6
    checklist.claim(holds, "module 1 counts to 53, and modules 2 and 3 agree")


def check_stored_outputs(checklist: Checklist) -> None:
    folders = [CORPUS / each for each in ("jax/hlo", "jax/optimized", "attention")]
    results = untimed(*folders, "--backend", "reference", "--backend", "cpu")
    misses = [result for result in results if result["status"] != "pass"]
    holds = all(each["case"] == ELIDED_CASE and "elided" in each["message"] for each in misses)
    claim = f"{len(results) - len(misses)} of {len(results)} results on HLO and attention pass"
    checklist.claim(holds, f"{claim}, and the rest lack data", list(map(describe, misses)))


def does_as_listed(path: Path, expected: str) -> bool:
    modules = [module for module in inspect(path) if module["complete"]]
    if expected == "refuses":
        return not modules and irgate("exec", path, codes=(0, 2)).code == 2
    if not modules or any(module["errors"] for module in modules):
        return False
    if expected == "reads":
        return True
    functions = modules[0]["functions"]
    if any(function.get("checks") for function in functions):
        return run(path, "--backend", "reference", "--no-bench").code == 0
    choices = (["--backend", "cpu", "--function", function["name"]] for function in functions)
    return all(irgate("exec", path, *choice, codes=(0, 2)).code == 0 for choice in choices)


def check_wild(checklist: Checklist) -> None:
    with (CORPUS / "wild" / "SOURCES.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    wrong = [
        f"{row['file']}: listed as {row['expected']}"
        for row in rows
        if not does_as_listed(CORPUS / "wild" / row["file"], row["expected"])
    ]
    claim = f"{len(rows) - len(wrong)} of {len(rows)} files from the wild run, read or are refused"
    checklist.claim(not wrong, f"{claim} as listed", wrong)

    (fragment,) = inspect(FRAGMENT)
    message = fragment["errors"][0]["message"]
    holds = not fragment["complete"] and "%1139" in message and "18, 20, 26, 53, 54" in message
    checklist.claim(holds, "the fragment is reported with what it lacks and where it is cut")


def xla_agrees(path: Path, module: int, inputs: list[Array], scratch: Path) -> bool:
    """Both run the converted text. Without elided weights, the original must give the same."""
    converted = scratch / "converted.mlir"
    note = irgate("convert", path, "--module", str(module), "-o", converted).log
    program = xla.parse(converted.read_text())
    flags = save_inputs(inputs, scratch)
    ours = execute(converted, *flags)
    if "elided" not in note:
        original = execute(path, "--module", str(module), *flags)
        if [each.tobytes() for each in original] != [each.tobytes() for each in ours]:
            return False
    for actual, expected in zip(xla.run(program, inputs), ours, strict=True):
        theirs, own = (each.view(actual.dtype).astype(complex) for each in (actual, expected))
        tolerance = 0 if actual.dtype.kind in "biu" else TOLERANCES.get(actual.dtype.name, 1e-4)
        if not np.abs(theirs - own).max() <= tolerance * np.abs(own).max():
            return False
    return True


def stored_inputs(folder: Path) -> list[Array]:
    """NumPy stores bf16 and fp8 as raw bytes, so their types come from the signature."""
    arrays = []
    for index, spelling in enumerate(inspect(folder)[0]["functions"][0]["arguments"]):
        name = spelling.removeprefix("tensor<").removesuffix(">").rpartition("x")[2]
        array = np.load(folder / f"input_{index}.npy")
        arrays.append(array.view(SPELLED[name].scalar) if array.dtype.kind == "V" else array)
    return arrays


def check_conversion(checklist: Checklist, scratch: Path) -> None:
    tokens = [np.array([row], np.int32) for row in ([0] * 384, [1] * 384, range(384))]
    jobs = [(MOBILEBERT_DUMP, 0, tokens), (TRANSCRIPT, 0, transcript_inputs()[-2:])]
    jobs += [(TRANSCRIPT, module, transcript_inputs()) for module in (1, 2, 3)]
    for folder in sorted((CORPUS / "jax" / "optimized").iterdir()):
        jobs.append((folder / "model.hlo", 0, stored_inputs(folder)))
    wrong = [f"{job[0]}, module {job[1]}" for job in jobs if not xla_agrees(*job, scratch)]
    claim = f"XLA compiles {len(jobs)} converted modules, and agrees with the reference"
    checklist.claim(not wrong, claim, wrong)


def check_ways_of_saving(checklist: Checklist, scratch: Path) -> None:
    clean = TRANSCRIPT.read_bytes()
    lines = clean.splitlines(keepends=True)
    saved = {
        "CRLF": clean.replace(b"\n", b"\r\n"),
        "a BOM": b"\xef\xbb\xbf" + clean,
        "timestamps": b"".join(b"2026-01-02T03:04:05.1234567Z " + line for line in lines),
        "colour codes": clean.replace(b"ROOT", b"\x1b[1;32mROOT\x1b[0m"),
        "gzip": gzip.compress(clean),
    }
    wanted = execute(TRANSCRIPT, "--module", "2")[0].tobytes()
    for name, text in saved.items():
        (scratch / "saved.txt").write_bytes(text)
        holds = execute(scratch / "saved.txt", "--module", "2")[0].tobytes() == wanted
        checklist.claim(holds, f"the transcript gives the same result with {name}")


def check_cuts(checklist: Checklist, scratch: Path) -> None:
    """A cut file that is still whole may be a large model, so those are only inspected."""
    generator = random.Random(0)
    kinds = (".mlir", ".hlo", ".txt")
    paths = sorted(path for path in SHARED.rglob("*") if path.suffix in kinds)
    small, large = scratch / "small", scratch / "large"
    for index, path in enumerate(paths):
        text = path.read_bytes()
        folder = small if CORPUS / "stablehlo" in path.parents else large
        folder.mkdir(exist_ok=True)
        (folder / f"{index}.mlir").write_bytes(text[: generator.randrange(len(text))])
    for path in large.iterdir():
        inspect(path)
    results = run(small, "--backend", "reference", "--no-bench", "--timeout", "60").results
    wrong = [describe(result) for result in results if result["status"] in ("crash", "timeout")]
    checklist.claim(not wrong, f"{len(paths)} files cut at a random byte crash nothing", wrong)


def main() -> int:
    checklist = Checklist()
    check_stored_outputs(checklist)
    check_wild(checklist)
    for check in (check_transcript, check_conversion, check_ways_of_saving, check_cuts):
        with tempfile.TemporaryDirectory() as folder:
            check(checklist, Path(folder))
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
