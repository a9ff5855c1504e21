"""JUnit through junitparser, and Markdown through GitHub's own renderer."""

import json
import subprocess
from typing import Any
from xml.etree import ElementTree

from junitparser import JUnitXml  # type: ignore[import-not-found]

from ci.tools.checks.reports.fixtures import AWKWARD_NAMES, Workspace

REPORTS = ("--junit", "report.xml", "--markdown", "report.md")
OWN_TAGS = {
    "div",
    "h2",
    "h3",
    "p",
    "code",
    "pre",
    "strong",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
}


class Summaries(Workspace):
    def junit(self) -> dict[str, Any]:
        suites = JUnitXml.fromfile(str(self.folder / "report.xml"))
        return {case.name: case for suite in suites for case in suite}

    def markdown(self) -> ElementTree.Element:
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
        page = subprocess.check_output(
            ["cmark-gfm", "--unsafe", *extensions, self.folder / "report.md"], text=True
        )
        return ElementTree.fromstring(f"<div>{page}</div>")

    def assert_names_stay_text(self) -> None:
        names = {f"suite/{shown}" for shown in AWKWARD_NAMES.values()}
        page = self.markdown()
        self.assertLessEqual({element.tag for element in page.iter()}, OWN_TAGS)
        for name in names:
            self.assertIn(name, "".join(page.itertext()))
            self.assertTrue(any(name in test for test in self.junit()), name)
        for table in page.iter("table"):
            self.assertEqual(len({len(row) for row in table.iter("tr")}), 1)

    def test_names_stay_text_in_passes_failures_and_the_gate(self) -> None:
        for name in AWKWARD_NAMES:
            self.write_case(name, "add")
        run = ("run", "suite", "--branch", "main", "--no-bench", *REPORTS)
        self.irgate(*run, "--backend", "faulty")
        self.irgate(*run, "--backend", "faulty:fault=nan", code=1)
        self.assert_names_stay_text()
        self.irgate("gate", *REPORTS, code=1)
        self.assert_names_stay_text()
        self.irgate(*run, "--backend", "faulty:fault=nan", "--allow", "fail")
        self.assert_names_stay_text()

    def test_a_known_failure_is_skipped_until_it_changes(self) -> None:
        self.write_case("sum", "add")
        run = ("run", "suite", "--no-db", "--no-bench", "--expect", "known.json", *REPORTS)
        self.irgate(*run, "--backend", "faulty:fault=crash", "--update-expect")
        known = json.loads((self.folder / "known.json").read_text())
        reason = "<b>www.example.com</b> *a|b* ~c~\n# https://example.com"
        known["backends"]["faulty"][0]["reason"] = reason
        (self.folder / "known.json").write_text(json.dumps(known))

        self.irgate(*run, "--backend", "faulty:fault=crash")
        (outcome,) = self.junit()["suite/sum"].result
        self.assertEqual(type(outcome).__name__, "Skipped")
        self.assertIn(reason, outcome.text)
        self.assertIn(reason.replace("\n", " "), [cell.text for cell in self.markdown().iter("td")])

        for backend, news in (("faulty:fault=nan", "but got fail"), ("faulty", "but it passed")):
            self.assertIn(news, self.irgate(*run, "--backend", backend, code=1))
            (outcome,) = self.junit()["suite/sum"].result
            self.assertEqual(type(outcome).__name__, "Failure")
            self.assertIn(news, outcome.message)
            self.assertIn(news, "".join(self.markdown().itertext()))
