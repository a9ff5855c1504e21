"""Holds the gfx942 emulator against other compilers' code. It needs ../shared.

Usage: python -m ci.tools.studies.emulator iree IREE_BIN [RUN_OPTION]...
       python -m ci.tools.studies.emulator triton PYTHON_WITH_TRITON

Both also compare the emulator's decoder with llvm-objdump on all the code that was compiled.
"""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ci.tools.program import CORPUS, ROOT, SHARED, Checklist, call, describe, run

HERE = Path(__file__).parent
EMULATOR = ROOT / "build" / "backends" / "emulator"
PROGRAMS = [CORPUS / "jax" / "stablehlo", SHARED / "field" / "honest"]
# Each is BLOCK_M, BLOCK_N, BLOCK_K, WAVES and STAGES.
TRITON_TILINGS = ["128 128 64 4 2", "64 32 128 4 1", "16 16 32 1 2", "256 128 64 8 2"]


def differences(code_object: Path) -> tuple[int, list[str]]:
    """How many instructions LLVM lists, and those that the emulator reads otherwise."""
    lines = call(EMULATOR / "irgate_gfx_list", code_object).output.splitlines()
    ours = dict(line.split(" ", 1) for line in lines)
    listing = call("llvm-objdump-19", "-d", code_object).output
    theirs = re.findall(r"^\t(.*?) *// 0*([0-9A-F]+):", listing, re.MULTILINE)
    return len(theirs), [
        f"{ours.get(at)} is not {text}" for text, at in theirs if ours.get(at) != text
    ]


def check_decoder(code_objects: Iterable[Path], checks: Checklist) -> None:
    compared = [differences(each) for each in code_objects]
    count = sum(each for each, _ in compared)
    wrong = [line for _, lines in compared for line in lines]
    checks.claim(
        count > 0 and not wrong,
        f"the decoder differs from llvm-objdump on {len(wrong)} of {count:,} instructions",
        sorted(set(wrong))[:50],
    )


def study_iree(folder: Path, tools: str, options: list[str], checks: Checklist) -> None:
    dumping = f"flag=--iree-hal-dump-executable-binaries-to={folder}"
    backend = f"iree:bin={tools},target=gfx942,device=emulator,{dumping}"
    results = run(*PROGRAMS, "--backend", backend, *options).results
    compiled = [each for each in results if each["phase"] not in ("read", "compile")]
    counts = Counter(each["status"] for each in compiled)
    checks.claim(
        counts["pass"] >= 0.9 * len(compiled) > 0,
        f"IREE compiles {len(compiled)} of {len(results)} programs: {dict(counts)}",
    )
    print(
        "".join(f"          {describe(each)}\n" for each in compiled if each["status"] != "pass"),
        end="",
    )
    check_decoder(folder.glob("*.hsaco"), checks)


def study_triton(folder: Path, python: str, checks: Checklist) -> None:
    host = EMULATOR / "irgate_triton_host"
    for index, tiling in enumerate(TRITON_TILINGS):
        code_object, sizes = folder / f"{index}.hsaco", tiling.split()
        lds_bytes = call(python, HERE / "triton_kernel.py", code_object, *sizes).output.strip()
        outcome = call(host, code_object, *sizes[:2], sizes[3], lds_bytes, codes=(0, 1, 2))
        checks.claim(outcome.code == 0, f"{tiling}: {(outcome.output + outcome.log).strip()}")
    check_decoder(folder.glob("*.hsaco"), checks)


def main() -> int:
    if len(sys.argv) < 3 or sys.argv[1] not in ("iree", "triton"):
        sys.exit(__doc__)
    checks = Checklist()
    with tempfile.TemporaryDirectory() as name:
        if sys.argv[1] == "iree":
            study_iree(Path(name), sys.argv[2], sys.argv[3:], checks)
        else:
            study_triton(Path(name), sys.argv[2], checks)
    return checks.exit_code


if __name__ == "__main__":
    sys.exit(main())
