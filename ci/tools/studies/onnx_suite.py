"""Holds irgate's verdicts on iree-test-suites' `onnx_ops` against those of IREE's own tools.

Usage: python -m ci.tools.studies.onnx_suite IREE_BIN [REPORT]

Each case is compiled and run as the suite itself does it, with the flags of its config. REPORT is
the JSON of irgate's run on `iree` with that config; without it, that run is made too.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ci.tools.program import SHARED, Result, cores, describe, run

SUITE = SHARED / "field" / "iree-test-suites" / "onnx_ops"
CONFIG = SUITE / "configs" / "onnx_ops_cpu_llvm_sync_O2.json"
FLAGS = "run_module_io_flags.txt"


def succeeds(folder: Path, *command: str | Path) -> bool:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120, check=False)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def own_verdict(tools: Path, folder: Path) -> str:
    config = json.loads(CONFIG.read_text())
    with tempfile.TemporaryDirectory() as scratch:
        module = f"{scratch}/module.vmfb"
        flags = [*config["iree_compile_flags"], "-o", module]
        if not succeeds(folder, tools / "iree-compile", "model.mlir", *flags):
            return "does not compile"
        flags = [*config["iree_run_module_flags"], f"--module={module}", f"--flagfile={FLAGS}"]
        return "passes" if succeeds(folder, tools / "iree-run-module", *flags) else "fails"


def verdict_of(result: Result) -> str:
    if result["status"] in ("pass", "weak"):
        return "passes"
    return "does not compile" if result["phase"] in ("read", "compile") else "fails"


def main() -> None:
    tools = Path(sys.argv[1]).resolve()
    if len(sys.argv) > 2:
        results = json.loads(Path(sys.argv[2]).read_text())["results"]
    else:
        results = run(SUITE, "--no-bench", f"--backend=iree:bin={tools},config={CONFIG}").results
    with ThreadPoolExecutor(cores()) as pool:
        theirs = list(
            pool.map(lambda each: own_verdict(tools, SUITE.parent / each["case"]), results)
        )
    pairs = Counter(zip(theirs, map(verdict_of, results), strict=True))
    for (their, our), count in sorted(pairs.items()):
        print(f"{count:4}  with IREE's tools it {their}; with irgate it {our}")
    for their, result in zip(theirs, results, strict=True):
        if their != verdict_of(result):
            print(f"{their}, but {describe(result)}")


if __name__ == "__main__":
    main()
