"""Measures `bisect` on real timings, beside a neighbour that keeps a core busy in bursts.

usage: python -m ci.tools.studies.bisect [--trials N] [--quiet-trials N] [--seed N]

Each trial has a new repository of 64 commits, of which six do not build. A commit's build is the
test plugin `paced` around `cpu`. From one random commit on it scales the measured times by 1.1, and
from a later one it is around `faulty`. A quiet trial has neither.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
from pathlib import Path

from ci.tools.program import Checklist, call, irgate
from ci.tools.studies.timing import BUILD, PACED, neighbour, write_suite

COMMITS = 64

Step = tuple[str, str, int, int]


def write_repository(folder: Path, slow: int, wrong: int, unbuilt: list[int]) -> list[str]:
    git = ("git", "-C", folder, "-c", "user.name=study", "-c", "user.email=study@example.invalid")
    call("git", "init", "--quiet", folder)
    for number in range(COMMITS):
        library = "faulty.so\nfault=scale" if number >= wrong else "cpu.so"
        settings = f"library={BUILD}/backends/{library}\nslow={1.1 if number >= slow else 1}\n"
        (folder / "source").write_text(settings)
        (folder / "build.sh").write_text("exit 1" if number in unbuilt else "cp source settings")
        call(*git, "add", "--all")
        call(*git, "commit", "--quiet", "--allow-empty", f"--message=Change {number}")
    return call(*git, "rev-list", "--reverse", "HEAD").output.split()


def trial(chance: random.Random, is_quiet: bool) -> tuple[list[Step], list[Step], float, int]:
    """The steps that there are and those that were found, the seconds, and the builds run."""
    unbuilt = chance.sample(range(1, COMMITS - 1), 6)
    built = [number for number in range(COMMITS) if number not in unbuilt]
    slow, wrong = (COMMITS, COMMITS) if is_quiet else sorted(chance.sample(built[1:], 2))
    planted = [
        (kind, "worse", built[built.index(number) - 1], number)
        for kind, number in (("status", wrong), ("latency", slow))
        if not is_quiet
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commits = write_repository(folder / "compiler", slow, wrong, unbuilt)
        outcome = irgate(
            *("bisect", write_suite(folder) / "planted.mlir", "--git", folder / "compiler"),
            *("--good", commits[0], "--bad", commits[-1], "--build", "sh build.sh", "--json", "-"),
            *("--backend", f"{PACED},settings=settings"),
        )
    report = json.loads(outcome.output)
    found = [
        (
            each["kind"],
            each["direction"],
            commits.index(each["before"]),
            commits.index(each["after"]),
        )
        for each in report["steps"]
    ]
    print(f"{outcome.seconds:.0f} s: {report['summary']}", file=sys.stderr, flush=True)
    return planted, found, outcome.seconds, report["runs"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--quiet-trials", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    checks = Checklist()
    with neighbour():
        for what, count in (("planted", options.trials), ("quiet", options.quiet_trials)):
            trials = [trial(chance, what == "quiet") for _ in range(count)]
            wrong = [f"{found}, not {planted}" for planted, found, *_ in trials if found != planted]
            checks.claim(
                len(wrong) <= count // 20,
                f"{what}: {count - len(wrong)} of {count} name exactly the steps that there are; "
                f"the median takes {statistics.median(each[2] for each in trials):.0f} s "
                f"and {statistics.median(each[3] for each in trials):.0f} builds",
                wrong,
            )
    return checks.exit_code


if __name__ == "__main__":
    sys.exit(main())
