"""Follows docs/tutorial.md in an empty folder, and checks what each command prints.

Each line that the page shows must come, in order. Numbers, their units and `...` match anything. A
command must exit with 1 if the page shows it as FAILED, and otherwise with 0.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from ci.tools.program import PROGRAM, ROOT, Checklist

# A version, and a count of 1, are part of the story.
VARYING = re.compile(r"\.\.\.|(?<![\w.])(?!1 )\d+(?:\.\d+)?(?:e-\d+)?(?![\w.])(?: [µm]?s\b)?")


def pattern(line: str) -> str:
    return ".*".join(r"\s+".join(map(re.escape, part.split())) for part in VARYING.split(line))


def follow(command: str, shown: list[str], folder: Path, checks: Checklist) -> None:
    environment = os.environ | {
        "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
        "IRGATE_CACHE_DIR": str(folder / "cache"),
    }
    done = subprocess.run(
        ["bash", "-c", f"exec 2>&1; {command}"],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    printed = iter(done.stdout.splitlines())
    is_as_shown = all(any(re.search(pattern(line), each) for each in printed) for line in shown)
    code = int(any(line.startswith("FAILED") for line in shown))
    details = [*done.stdout.splitlines(), f"exit code {done.returncode}"]
    checks.claim(is_as_shown and done.returncode == code, command, details)


def main() -> int:
    page = (ROOT / "docs" / "tutorial.md").read_text()
    checks = Checklist()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
            if language == "python":
                (folder / block.partition("\n")[0].removeprefix("# ")).write_text(block)
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                command, *shown = step.splitlines()
                follow(command, shown, folder, checks)
    return checks.exit_code


if __name__ == "__main__":
    sys.exit(main())
