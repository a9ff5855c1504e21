"""Checks `localize` and `reduce` on real bugs of jaxlib 0.10.2 and IREE 3.14.

usage: python -m ci.tools.checks.triage XLA_SPEC IREE_SPEC
"""

import json
import sys
import tempfile
from pathlib import Path

from ci.tools.program import ROOT, Checklist, call, irgate, run

TESTDATA = ROOT / "harness" / "triage" / "testdata"


def check(checklist: Checklist, name: str, spec: str, site: tuple[str, int], op_count: int) -> None:
    arguments = (TESTDATA / name, "--backend", spec)
    finding = json.loads(irgate("localize", *arguments, "--json", "-").output)
    holds = (finding["op"], finding["line"]) == site
    checklist.claim(holds, f"{name}: localize names the {site[0]}", [str(finding)])
    with tempfile.TemporaryDirectory() as folder:
        irgate("reduce", *arguments, "--output-dir", folder)
        model = (Path(folder) / "model.mlir").read_text()
        checklist.claim(model.count(' = "') == op_count, f"reduce leaves {op_count}", [model])
        results = run(folder, "--backend", spec, "--backend", "cpu", "--no-bench").results
        holds = [result["status"] for result in results] == [finding["status"], "pass"]
        checklist.claim(holds, "which fails on that compiler and passes on cpu", [str(results)])
        shown = call(Path(folder) / "reproduce.sh", codes=(0, 1))
        checklist.claim(shown.code == 1, "and fails without irgate", [shown.output])


def main() -> int:
    xla, iree = sys.argv[1:]
    checklist = Checklist()
    check(checklist, "network_with_loop.mlir", xla, ("while", 7), 6)
    check(checklist, "running_maximum.mlir", iree, ("reduce_window", 8), 3)
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
