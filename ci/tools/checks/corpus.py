"""Checks irgate on the public test files and samples in ../shared."""

import re
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from ci.tools.program import (
    CORPUS,
    MOBILEBERT_DUMP,
    ROOT,
    SHARED,
    Checklist,
    describe,
    execute,
    irgate,
    run,
    untimed,
)

TESTDATA = CORPUS / "stablehlo" / "testdata"
MISSES = ROOT / "ci" / "corpus_misses.txt"
LEAST_TESTDATA_SHARE = 0.994
DYNAMIC_SIZE = 4


def check_mobilebert(checklist: Checklist, scratch: Path) -> None:
    database = scratch / "history.db"
    outcome = run(MOBILEBERT_DUMP, "--db", database)
    (result,) = outcome.results
    holds = (result["status"], result["oracle"]) == ("pass", "reference")
    checklist.claim(holds, "MobileBERT passes on cpu against the reference", [describe(result)])
    checklist.claim("cut off" in outcome.log, "its second dump draws a warning", [outcome.log])
    with closing(sqlite3.connect(database)) as history:
        recorded = history.execute("SELECT backend FROM measurements WHERE latency_ns > 0")
        holds = recorded.fetchall() == [("cpu",)]
    checklist.claim(holds, "its latency is in the history")

    def logits(first_token: int) -> Any:
        rows = [[0] * 384, [1] * 384, range(first_token, first_token + 384)]
        inputs = [f"--input=1x384xi32={' '.join(map(str, row))}" for row in rows]
        return np.stack(execute(MOBILEBERT_DUMP, "--backend", "cpu", *inputs))

    first, second = logits(1000), logits(2000)
    holds = bool(np.isfinite([first, second]).all() and np.std(first - second) > np.std(first) / 10)
    checklist.claim(holds, "its outputs are finite, and change with the tokens")


def check_stored_outputs(checklist: Checklist, scratch: Path) -> None:
    backends = ["--backend", "reference", "--backend", "cpu"]
    for name in ("sampled_softmax_step", "decoder_layer", "attention_fp8", "linear_loop"):
        source = CORPUS / "jax" / "stablehlo" / name
        altered = shutil.copytree(source, scratch / name, copy_function=shutil.copyfile)
        output = np.load(altered / "output_0.npy")
        output.flat[output.size // 2] += np.abs(output).max() / 50
        np.save(altered / "output_0.npy", output)
        for folder, status, claim in (
            (source, "pass", f"{name} passes on both backends"),
            (altered, "fail", "and fails on both when one stored element is off by 2%"),
        ):
            results = untimed(folder, *backends)
            checklist.claim_status(results, status, claim, count=2)


def check_iree_dialects(checklist: Checklist) -> None:
    wild = [*(CORPUS / "wild").glob("iree*attention*"), *(CORPUS / "wild").glob("*small_float*")]
    checked = [CORPUS / "attention", CORPUS / "iree" / "dynamic_attention.mlir", *wild]
    generated = [
        *(CORPUS / "wild").glob("ikb*"),
        SHARED / "workloads" / "llama_attention_fp8.mlir",
    ]
    for paths, backend in ((checked, "reference"), (checked + generated, "cpu")):
        results = untimed(*paths, "--backend", backend, "--dim", "128")
        claim = f"{len(results)} cases of attention and linalg pass on {backend}"
        checklist.claim_status(results, "pass", claim)


def known_misses() -> set[str]:
    lines = (line.strip() for line in MISSES.read_text().splitlines())
    return {line.split()[0] for line in lines if line and not line.startswith("#")}


def check_reference(checklist: Checklist) -> None:
    folders = [CORPUS / each for each in ("stablehlo", "corners", "jax/stablehlo", "iree")]
    results = [
        result
        for folder in folders
        for result in untimed(folder, "--backend", "reference")
        if Path(result["file"]).parent != TESTDATA / "dynamic"
    ]
    misses = {result["case"]: result for result in results if result["status"] != "pass"}
    known = known_misses()
    surprises = [describe(result) for name, result in misses.items() if name not in known]
    surprises += [f"{name}: listed, but did not miss" for name in sorted(known - set(misses))]
    claim = f"{len(results) - len(misses)} of {len(results)} cases pass on the reference"
    checklist.claim(not surprises, f"{claim}, and {MISSES.name} lists the rest", surprises)

    files = set(TESTDATA.glob("*.mlir"))
    passed = {Path(result["file"]) for result in results} & files
    passed -= {Path(result["file"]) for result in misses.values()}
    share = len(passed) / len(files)
    claim = f"{len(passed)} of {len(files)} top-level testdata files pass: {share:.2%}"
    checklist.claim(share >= LEAST_TESTDATA_SHARE, claim)


def check_dynamic(checklist: Checklist) -> None:
    """Each of these takes its dimension variables as its first arguments."""
    paths, failures = sorted((TESTDATA / "dynamic").glob("*.mlir")), []
    for path in paths:
        variables = re.findall(
            r"@main\(%arg0: tensor<i64>(, %arg1: tensor<i64>)?", path.read_text()
        )
        sizes = [f"--input=i64={DYNAMIC_SIZE}"] * (2 if variables[0] else 1)
        outcome = irgate("exec", path, "--dim", str(DYNAMIC_SIZE), *sizes, codes=(0, 1, 2))
        if outcome.code:
            failures.append(outcome.log.partition("\n")[0])
    claim = f"{len(paths) - len(failures)} of {len(paths)} modules with dynamic shapes run"
    checklist.claim(bool(paths) and not failures, claim, failures)


def main() -> int:
    checklist = Checklist()
    with tempfile.TemporaryDirectory() as folder:
        check_mobilebert(checklist, Path(folder))
        check_stored_outputs(checklist, Path(folder))
    check_reference(checklist)
    check_dynamic(checklist)
    check_iree_dialects(checklist)
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
