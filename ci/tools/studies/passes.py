"""Measures `localize --passes` on real dumps of XLA and IREE, as they are and with one op altered.

usage: python -m ci.tools.studies.passes [--seed N] [--programs N] [--keep FOLDER] [FOLDER]

The programs are drawn from FOLDER, by default ../shared/field/honest. Each gives a folder of XLA's
dumps and a log of IREE's. No pass may be named in those. Then one float op is made another, from a
random dump onwards, and that dump's pass must be named.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ci.tools.program import SHARED, Checklist, compiler_spec, irgate, run

# Each op that can be altered, as a pattern whose group is its name, and what it becomes. Not a
# subtraction: most take the maximum from a softmax's scores, and adding it gives the same result.
HLO_OPS = r"= (?:f32|f16|bf16)\[\d[\d,]*\]\S* (add|multiply|exponential|tanh)\("
MLIR_OPS = r"= (?:stablehlo\.(add|multiply)(?= .*x(?:f32|f16|bf16)>)|arith\.(addf|mulf)) "
ALTERED = {
    "add": "subtract",
    "multiply": "add",
    "exponential": "tanh",
    "tanh": "sine",
    "addf": "subf",
    "mulf": "addf",
}


@dataclass
class Dumps:
    path: Path
    passes: list[str]
    texts: list[str]
    pattern: str
    write: Callable[[list[str]], object]


def xla_dumps(folder: Path) -> Dumps:
    last = max(path.name.split(".")[0] for path in folder.iterdir())
    files = sorted(folder.glob(f"{last}.*.[0-9][0-9][0-9][0-9].*.txt"))
    passes = [re.findall(r"\.after_([^.]*)", path.name)[-1] for path in files]

    def write(texts: list[str]) -> None:
        for path, text in zip(files, texts, strict=True):
            path.write_text(text)

    return Dumps(folder, passes, [path.read_text() for path in files], HLO_OPS, write)


def iree_dumps(folder: Path) -> Dumps:
    log = folder / "passes.log"
    texts = re.split(r"(?m)^(?=// -----// IR Dump)", log.read_text())[1:]
    texts = [text for text in texts if "iree.consteval" not in text]  # Those are not its own.
    passes = [re.findall(r": ([\w-]+)", text)[0] for text in texts]
    return Dumps(log, passes, texts, MLIR_OPS, lambda texts: log.write_text("".join(texts)))


def alter(text: str, pattern: str, share: float) -> str:
    matches = list(re.finditer(pattern, text))
    if not matches:
        return text
    match = matches[int(share * len(matches))]
    start, end = match.span(match.lastindex or 0)
    return text[:start] + ALTERED[text[start:end]] + text[end:]


def named_pass(path: Path) -> tuple[str | None, int, int]:
    """The pass at fault, how many dumps were checked, and how many there are."""
    outcome = irgate("localize", path, "--passes", "--json", "-", codes=(0, 2))
    if outcome.code:
        print(outcome.log, file=sys.stderr)
        return None, 0, 0
    report = json.loads(outcome.output)
    return report["pass"], report["passes"]["checked"], report["passes"]["dumps"]


def study(kind: str, programs: list[Path], folder: Path, seed: int, checks: Checklist) -> None:
    chance = random.Random(seed)
    accused, unsearched, missed = [], [], []
    honest = planted = checked = total = 0
    for program in programs:
        place = folder / f"{kind}-{program.stem}"
        spec = f"{compiler_spec(kind)},dump={place}"
        results = run(program, "--backend", spec, "--no-bench", "--stages=none").results
        if results[0]["status"] != "pass":
            continue
        dumps = (xla_dumps if kind == "xla" else iree_dumps)(place)
        name, own_checked, own_total = named_pass(dumps.path)
        if own_checked:
            honest, checked, total = honest + 1, checked + own_checked, total + own_total
        else:
            unsearched.append(program.stem)
        if name:
            accused.append(f"{program.stem}: {name}")
        choices = [i for i, text in enumerate(dumps.texts) if i and re.search(dumps.pattern, text)]
        if not choices:
            continue
        first, share = chance.choice(choices), chance.random()
        later = [alter(text, dumps.pattern, share) for text in dumps.texts[first:]]
        dumps.write(dumps.texts[:first] + later)
        planted += 1
        if (name := named_pass(dumps.path)[0]) != dumps.passes[first]:
            missed.append(f"{program.stem}: {name}, not {dumps.passes[first]} (dump {first})")
    checks.claim(
        not unsearched, f"{kind}: no dump was checked in {len(unsearched)} pipelines", unsearched
    )
    checks.claim(
        honest > 0 and not accused,
        f"{kind}: a pass is named in {len(accused)} of {honest} honest pipelines, "
        f"of whose {total} dumps {checked} were checked",
        accused,
    )
    claim = f"{kind}: {planted - len(missed)} of {planted} are named"
    checks.claim(planted > 0 and not missed, claim, missed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED / "field" / "honest")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--programs", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a new folder, for the altered dumps")
    options = parser.parse_args()
    everything = sorted(options.folder.glob("*.mlir"))
    programs = random.Random(options.seed).sample(
        everything, min(options.programs, len(everything))
    )
    checks = Checklist()
    with tempfile.TemporaryDirectory() as name:
        for kind in ("xla", "iree"):
            study(kind, programs, options.keep or Path(name), options.seed, checks)
    return checks.exit_code


if __name__ == "__main__":
    sys.exit(main())
