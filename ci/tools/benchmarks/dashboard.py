"""Times `irgate report` on a history, and each page of the dashboard from a cold tab.

usage: /usr/bin/python3 -m ci.tools.benchmarks.dashboard HISTORY
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from ci.tools.checks.reports.browser import Browser
from ci.tools.checks.reports.fixtures import PROGRAM

REPEATS = 3
MOST_REPORT_SECONDS, MOST_FIRST_PAGE_SECONDS = 20, 1


def time_report(history: str, folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run([PROGRAM, "report", "--db", history, "--output-dir", folder], check=True)
    seconds = time.perf_counter() - start
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    page = (folder / "index.html").stat().st_size
    data = sum(part.stat().st_size for part in folder.glob("data/*"))
    print(f"report: {seconds:.1f} s, {memory / 1e6:.0f} MB of memory")
    print(f"index.html: {page / 1e6:.1f} MB, data: {data / 1e6:.1f} MB")
    return seconds


def time_pages(folder: Path) -> float:
    """Gives the first page's slowest opening, which is that of a new browser."""
    with closing(Browser()) as browser:
        times = {"": [browser.open(folder) for _ in range(REPEATS)]}
        browser.open(folder, "cases?sort=-name")
        last_case = browser.evaluate("document.querySelector('a.case').hash.slice(2)")
        for route in ("cases", "conformance", "trends?range=all", "changes", "runs", last_case):
            times[route] = [browser.open(folder, route) for _ in range(REPEATS)]
    for route, seconds in times.items():
        name = route.partition("?")[0] or "overview"
        print(f"{name}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")
    return max(times[""])


def main() -> int:
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        report, first_page = time_report(sys.argv[1], Path(name)), time_pages(Path(name))
    return int(report > MOST_REPORT_SECONDS or first_page > MOST_FIRST_PAGE_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
