"""Plants faults at random ops of the MobileBERT sample, and measures `localize` and `reduce`.

usage: python -m ci.tools.studies.triage [COUNT]    (default: 20)
"""

import json
import random
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ci.tools.program import MOBILEBERT_DUMP, Checklist, irgate, json_of, untimed

FAULTS = ("scale", "zeros", "nan", "drop_tail", "swap", "bf16")
OP_LINE = re.compile(r'\s*%\S+ = "?(?:mhlo|chlo)\.(?!constant)(?:broadcast_(?!in_dim))?(\w+)')
OUR_NAMES = {"dot": "dot_general", "torch_index_select": "gather"}


@dataclass(frozen=True)
class Trial:
    is_named: bool
    backend_runs: int
    seconds: float
    reduced_ops: int
    is_reproducer: bool


def op_lines() -> list[tuple[int, str]]:
    """The line and the name of each op in the sample's first, complete dump."""
    modules = json_of("inspect", MOBILEBERT_DUMP)["modules"]
    lines = MOBILEBERT_DUMP.read_text().split("\n")[: modules[1]["line"]]
    matches = ((number, OP_LINE.match(line)) for number, line in enumerate(lines, 1))
    return [(number, OUR_NAMES.get(match[1], match[1])) for number, match in matches if match]


def attempt(line: int, op: str, fault: str) -> Trial | None:
    """None if the fault does not make the case fail."""
    backend = ("--backend", f"faulty:fault={fault},line={line}")
    search = irgate("localize", MOBILEBERT_DUMP, *backend, "--json", "-")
    finding = json.loads(search.output)
    print(f"{fault} at {op}, line {line}: {finding['status']}", end="", flush=True)
    if finding["status"] != "fail":
        print()
        return None
    with tempfile.TemporaryDirectory() as folder:
        irgate("reduce", MOBILEBERT_DUMP, *backend, "--output-dir", folder)
        ops = (Path(folder) / "model.mlir").read_text().count(' = "')
        results = untimed(folder, *backend, "--backend", "cpu")
    statuses = [result["status"] for result in results]
    print(
        f"; {finding['op']} at {finding['line']}; {ops} ops; {' and '.join(statuses)}", flush=True
    )
    is_named = (finding["op"], finding["line"]) == (op, line)
    return Trial(
        is_named, finding["backend_runs"], search.seconds, ops, statuses == ["fail", "pass"]
    )


def main() -> int:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    sites = random.Random(0).sample(op_lines(), count)
    attempts = (attempt(*site, FAULTS[index % len(FAULTS)]) for index, site in enumerate(sites))
    trials = [trial for trial in attempts if trial]
    named = sum(trial.is_named for trial in trials)
    most_runs = max(trial.backend_runs for trial in trials)
    most_ops = max(trial.reduced_ops for trial in trials)
    checklist = Checklist()
    print(f"{len(trials)} of {count} faults fail the case.")
    checklist.claim(named >= 0.95 * len(trials), f"localize names {named} of {len(trials)} faults")
    checklist.claim(most_runs <= 25, f"in at most {most_runs} backend runs")
    checklist.claim(most_ops <= 5, f"reduce leaves at most {most_ops} ops")
    holds = all(trial.is_reproducer for trial in trials)
    checklist.claim(holds, "each reduced case fails on faulty and passes on cpu")
    print(f"The longest localize took {max(trial.seconds for trial in trials):.0f} s.")
    return checklist.exit_code


if __name__ == "__main__":
    sys.exit(main())
