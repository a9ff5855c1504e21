"""Plants a fault at each of 30 kinds of op, and measures whether `fuzz` finds it."""

import argparse
import json
import sys
import tempfile

from ci.tools.program import Checklist, irgate

KINDS = (
    *("add", "multiply", "divide", "maximum", "exponential", "tanh", "rsqrt", "xor", "shift_left"),
    *("select", "compare", "clamp", "convert", "iota", "reshape", "transpose", "slice", "pad"),
    *("concatenate", "broadcast_in_dim", "dynamic_update_slice", "gather", "scatter", "reduce"),
    *("reduce_window", "sort", "dot_general", "convolution", "fft", "while"),
)
FAULTS = ("scale", "zeros", "drop_tail")
MOST_OPS = 3
LEAST_FOUND = 28


def shortfall(kind: str, fault: str, seed: int, programs: int) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        outcome = irgate(
            *("fuzz", "--backend", f"faulty:fault={fault},op={kind}", "--output-dir", folder),
            *("--seed", str(seed), "--programs", str(programs), "--json", "-"),
            codes=(0, 1),
        )
    findings = json.loads(outcome.output)["findings"]
    found = ", ".join(f"{each['name']} of {each['op_count']} ops" for each in findings) or "nothing"
    line = f"{fault} at {kind}: {found}"
    print(f"{outcome.seconds:.0f} s: {line}", file=sys.stderr, flush=True)
    is_found = (
        len(findings) == 1
        and findings[0]["op_count"] <= MOST_OPS
        and kind in findings[0]["ops"].split(", ")
    )
    return None if is_found else line


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--programs", type=int, default=500)
    options = parser.parse_args()
    attempts = (
        shortfall(kind, FAULTS[index % len(FAULTS)], options.seed + index, options.programs)
        for index, kind in enumerate(KINDS)
    )
    missed = [each for each in attempts if each]
    found = len(KINDS) - len(missed)
    checks = Checklist()
    checks.claim(
        found >= LEAST_FOUND,
        f"{found} of {len(KINDS)} faults are found as one group of at most {MOST_OPS} ops",
        missed,
    )
    return checks.exit_code


if __name__ == "__main__":
    sys.exit(main())
