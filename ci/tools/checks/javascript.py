"""Runs ESLint on the dashboard's scripts, joined as in the page, since they share one scope."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from ci.tools.program import ROOT

DASHBOARD = ROOT / "reports" / "dashboard"


def scripts_in_page() -> list[Path]:
    names = re.findall(r"set\(scripts (.*?)\)", (DASHBOARD / "embed.cmake").read_text(), re.DOTALL)
    return [DASHBOARD / "page" / f"{name}.js" for name in names[0].split()]


def main() -> int:
    scripts = scripts_in_page()
    found = [
        f"{path.relative_to(ROOT)}: error: embed.cmake leaves it out of the page"
        for path in sorted(set(DASHBOARD.rglob("*.js")) - set(scripts))
    ]
    lines = [
        (f"{path.relative_to(ROOT)}:{number}", line)
        for path in scripts
        for number, line in enumerate(path.read_text().splitlines(), 1)
    ]
    eslint = subprocess.run(
        ["eslint", "--stdin", "--format=json"],
        input="\n".join(line for _, line in lines),
        stdout=subprocess.PIPE,
        text=True,
        cwd=ROOT,
        # Only Debian's own Node.js looks there by itself.
        env={**os.environ, "NODE_PATH": "/usr/share/nodejs"},
        check=False,
    )
    if eslint.returncode > 1 or not eslint.stdout:
        return 2
    for each in json.loads(eslint.stdout)[0]["messages"]:
        place = lines[each["line"] - 1][0]
        found.append(f"{place}:{each['column']}: error: {each['message']} [{each['ruleId']}]")
    print(*found, f"{len(scripts)} scripts, {len(found)} findings", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
