"""Checks that each link in the manual leads somewhere, and that the README lists each page."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from ci.tools.program import ROOT

README = ROOT / "README.md"


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page: Path) -> Iterator[tuple[Path, str]]:
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def faults(pages: list[Path]) -> Iterator[str]:
    listed = {README, *(target for target, _ in links(README))}
    for page in pages:
        name = page.relative_to(ROOT)
        if page not in listed:
            yield f"{name}: error: the README does not list it"
        for target, anchor in links(page):
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{name}: error: there is no {target.relative_to(ROOT)}#{anchor}"


def main() -> int:
    pages = [README, *sorted((ROOT / "docs").rglob("*.md"))]
    found = list(faults(pages))
    print(*found, f"{len(pages)} pages, {len(found)} faults", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
