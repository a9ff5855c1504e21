"""Checks that includes run one way, and that the CPU backend shares nothing that computes."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from ci.tools.program import ROOT

CORE = {"base", "tensor", "ir"}
READER = CORE | {"read"}
ENGINE = READER | {"reference", "kernel"}
CASES = ENGINE | {"import", "result", "verdict", "generate", "case"}
SUITES = CASES | {"net", "suite"}
RECORDS = {"base", "result", "history", "gate"}

# What each folder may include, besides itself and the backend ABI.
ALLOWED = {
    "include": set(),
    "base": set(),
    "tensor": {"base"},
    "ir": {"base", "tensor"},
    "read": CORE,
    "import": READER,
    "reference": CORE,
    "kernel": READER | {"reference"},
    "net": {"base"},
    "result": {"base"},
    "verdict": CORE | {"reference", "result"},
    "generate": CORE | {"reference"},
    "case": CASES,
    "suite": SUITES,
    "history": {"base", "result"},
    "gate": RECORDS,
    "bisect": RECORDS,
    "reports": RECORDS | {"bisect"},
    "run": SUITES,
    "builds": SUITES | RECORDS | {"bisect", "run"},
    "triage": SUITES | {"run"},
    "fuzz": SUITES | {"run", "triage"},
    "cli": SUITES | RECORDS | {"bisect", "reports", "run", "builds", "triage", "fuzz"},
    "backends/example": set(),
    "backends/faulty": ENGINE,
    "backends/emulator": {"base", "tensor"},
    "backends/hip": READER | {"backends/emulator"},
    "backends/adapter": READER,
    "backends/iree": READER | {"backends/adapter", "backends/emulator"},
    "backends/pjrt": READER | {"backends/adapter"},
    "backends/xla": READER | {"backends/adapter"},
    "backends/contract": {"base", "tensor", "cli", "backends/pjrt"},
    "backends/cpu": READER,
    "backends/reference": ENGINE,
    "suites": READER,
}

# The reference rounds and converts through these; a bug in them must not reach both engines.
COMPUTING_HEADERS = {"tensor/float_codec.h", "tensor/access.h"}


def folder_of(path: Path) -> str:
    top, second, *_ = path.relative_to(ROOT).parts
    return {"harness": second, "backends": f"backends/{second}"}.get(top, top)


def find(header: str, source: Path) -> Path | None:
    """None for a header of the system."""
    places = [source.parent, ROOT / "harness", ROOT / "harness" / "include", ROOT]
    return next(((p / header).resolve() for p in places if (p / header).is_file()), None)


def includes(source: Path) -> Iterator[tuple[int, Path]]:
    for number, line in enumerate(source.read_text().splitlines(), 1):
        match = re.match(r'\s*#\s*include\s*["<](.+?)[">]', line)
        if match and (header := find(match[1], source)):
            yield number, header


def reaches_computing_header(header: Path, seen: set[Path]) -> bool:
    if any(header == ROOT / "harness" / name for name in COMPUTING_HEADERS):
        return True
    seen.add(header)
    return any(
        each not in seen and reaches_computing_header(each, seen) for _, each in includes(header)
    )


def violations(source: Path) -> Iterator[str]:
    folder, name = folder_of(source), source.relative_to(ROOT)
    if folder not in ALLOWED:
        yield f"{name}: error: {folder} has no place in ci/tools/checks/includes.py"
        return
    allowed = ALLOWED[folder] | {folder, "include"}
    is_test = source.stem.endswith(("_test", "testing")) or source.parent.name == "testing"
    if is_test and "ir" in allowed:
        allowed |= {"read"}  # Tests write their programs as text.
    if is_test and folder == "backends/cpu":
        allowed |= {"fuzz", "verdict"}  # They grow random programs, and judge them.
    for number, header in includes(source):
        if is_test and header.parent.name == "testing":
            continue  # Any test may drive the program.
        if folder_of(header) not in allowed:
            yield f"{name}:{number}: error: {folder} may not include {folder_of(header)}"
        elif folder == "backends/cpu" and not is_test and reaches_computing_header(header, set()):
            yield f"{name}:{number}: error: the CPU backend may not share the reference's codecs"


def main() -> int:
    folders = ("harness", "backends", "reports", "suites")
    sources = sorted(path for folder in folders for path in (ROOT / folder).rglob("*.[ch]"))
    found = [line for source in sources for line in violations(source)]
    print(*found, f"{len(sources)} files, {len(found)} includes out of order", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
