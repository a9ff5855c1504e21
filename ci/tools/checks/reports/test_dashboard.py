"""The dashboard, opened from a file in Chromium."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from typing import ClassVar
from urllib.parse import urlencode
from xml.etree import ElementTree

from selenium.webdriver import ActionChains, Keys  # type: ignore[import-not-found]

from ci.tools.checks.reports.browser import Browser
from ci.tools.checks.reports.fixtures import (
    AWKWARD_NAMES,
    PROGRAM,
    SLOW_NIGHT,
    STEP_NIGHT,
    Workspace,
)

PAGES = (
    "",
    "cases",
    "conformance",
    "trends",
    "trends?measure=accuracy",
    "changes",
    "compare",
    "runs",
)
STEP_PAGE = "case?name=models/step"


class Dashboard(Workspace):
    browser: ClassVar[Browser]

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.complaints(), [])

    def report(self, *arguments: str) -> None:
        self.irgate("report", "--output-dir", "out", *arguments)
        self.show("")

    def show(self, route: str) -> None:
        self.browser.open(self.folder / "out", route)
        self.assertEqual(self.browser.texts(".problem"), [], route)

    def assert_shows(self, selector: str, *texts: str) -> None:
        self.assertEqual(self.browser.texts(selector), list(texts))

    def assert_gate_names(self, *cases: str) -> None:
        """The terminal, JUnit and the dashboard name just these."""
        terminal = self.irgate("gate", "--junit", "gate.xml", code=1 if cases else 0)
        failed = ElementTree.parse(self.folder / "gate.xml").findall(".//testcase[failure]")
        self.assertEqual(len(failed), len(cases))
        for case, test in zip(cases, failed, strict=True):
            self.assertIn(case, terminal)
            self.assertIn(case, test.attrib["name"])
        self.report()
        self.assert_shows(".regression h3", *cases)

    def test_a_wrong_result_is_red_until_it_is_accepted(self) -> None:
        for name, op in (("sum", "add"), ("total", "add"), ("product", "multiply")):
            self.write_case(name, op)
        run = ("run", "suite", "--branch", "main", "--no-bench", "--backend")
        for _ in range(10):
            self.irgate(*run, "faulty")
        self.assert_gate_names()
        self.assert_shows(".banner.tone-good h1", "No regressions")
        for _ in range(2):
            self.irgate(*run, "faulty:fault=scale,op=add", code=1)
            self.assert_gate_names("suite/sum", "suite/total")
        self.assert_shows(".banner.tone-bad h1", "2 regressions: 2 standing")
        self.assert_shows(".testbed-card .excused")

        self.show("case?name=suite/total")
        self.assertEqual(self.run_shown_command(".notices", "'<b>meant</b>'").returncode, 0)
        self.assert_gate_names("suite/sum")
        self.assert_shows(".reason", "<b>meant</b>")

        self.browser.follow(".regression h3 a")
        self.assertIn("of 4096 elements", self.browser.texts(".message")[0])
        self.assertIn("input set", self.browser.texts(".card h2")[0])
        again = self.run_shown_command(".card")
        self.assertEqual(again.returncode, 1)
        self.assertIn(self.browser.texts(".message")[0].splitlines()[1], again.stdout)

    def test_a_history_without_main_is_shown_by_its_own_branch(self) -> None:
        self.write_case("sum", "add")
        run = ("run", "suite", "--branch", "master", "--no-bench", "--backend")
        self.irgate(*run, "faulty")
        self.irgate(*run, "faulty:fault=zeros", code=1)
        self.report()
        self.assertIn("against master", self.browser.texts(".banner")[0])
        self.assert_shows(".regression h3", "suite/sum")
        self.show("case?name=suite/sum")
        self.assertEqual(self.run_shown_command(".notices", "meant").returncode, 0)

    def run_shown_command(self, place: str, ending: str = "") -> subprocess.CompletedProcess[str]:
        command = self.browser.texts(f"{place} .command pre")[0] + ending
        path = {"PATH": f"{PROGRAM.parent}:/usr/bin:/bin"}
        return subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            env=path,
            capture_output=True,
            text=True,
            check=False,
        )

    def test_a_step_is_drawn_with_its_envelope_commits_and_versions(self) -> None:
        self.write_nights(30)
        self.report("--repository", "https://example.com/compiler.git")
        self.assert_shows(".regression h3", "models/step")
        link = self.browser.element(".cause > header a").get_attribute("href")
        self.assertEqual(
            link, f"https://example.com/compiler/compare/c{STEP_NIGHT - 1}...c{STEP_NIGHT}"
        )

        trend = float(self.browser.texts(".testbed-trend")[0].rstrip("%"))
        self.assertAlmostEqual(trend, 100 * (1.3**0.5 - 1), delta=2.5)  # One series of two rose.

        self.show(STEP_PAGE)
        latency = "main .stack > .card .chart"
        self.assertRegex(
            " ".join(self.browser.texts(f"{latency} .marker")),
            r"^\+(29|30|31)\.\d% slow machine 2\.0$",
        )
        self.assertEqual(len(self.browser.texts(f"{latency} .dot.over")), 31 - STEP_NIGHT)
        self.assertTrue(self.browser.texts(f"{latency} .envelope"))
        chart = self.browser.element(f"{latency} svg")
        self.browser.evaluate("arguments[0].focus({preventScroll: true})", chart)
        ActionChains(self.browser.driver).send_keys(Keys.LEFT).perform()
        self.assertRegex(
            self.browser.texts(".tooltip")[0],
            r"Run 29c2929 Jan 2026.*(12\.[89]|13\.[01])\d msUsual (9\.9\d|10\.[01]) ms",
        )
        ActionChains(self.browser.driver).drag_and_drop_by_offset(chart, 300, 0).perform()
        self.assertRegex(self.browser.route(), r"range=1\d-2\d")

        self.report("--run", str(SLOW_NIGHT))
        self.assert_shows(".banner h1", "No regressions, on a slow machine")

    def change_history(self, script: str) -> None:
        with closing(sqlite3.connect(self.folder / "irgate.db")) as history, history:
            history.executescript(script)

    def test_steps_are_grouped_by_commit_and_keep_their_versions(self) -> None:
        self.write_nights(30)
        self.change_history(
            "UPDATE backends SET version = 'a build with a long name, of night ' || shard;"
            "UPDATE results SET latency_quartile_ns = 2 * latency_quartile_ns WHERE shard = 30"
        )
        self.report()
        self.assert_shows(".banner h1", "3 regressions: 2 new, 1 standing")
        self.assert_shows(".cause > header .pill", "new", "standing")
        self.assert_shows(".cause > header code", "c29..c30", f"c{STEP_NIGHT - 1}..c{STEP_NIGHT}")
        self.show("changes")
        self.assert_shows(".card h2", "2 changes", "1 change")
        self.show(STEP_PAGE)
        self.assert_shows(
            "main .stack > .card .marker.version:not(:first-of-type) text",
            "slow machine",
            *(f"a build with a long name, of night {night}" for night in (30, STEP_NIGHT)),
        )

    def test_suspects_and_blind_series_are_not_green(self) -> None:
        self.write_nights(22)
        self.change_history(
            "UPDATE results SET latency_quartile_ns = latency_quartile_ns * "
            "iif(shard = 22, 4, 1 + shard % 3) WHERE series = 2"
        )
        self.report()
        self.assert_shows(".banner.tone-warn h1", "No regressions, but 1 suspect, 1 series blind")
        self.assert_shows(".regression h3", "models/steady")
        for status in ("suspect", "blind"):
            self.show(f"cases?status={status}")
            self.assert_shows("a.case", "models/steady")
        self.assertIn("lower quartile", self.browser.texts("th .statistic"))

    def test_any_two_runs_or_commits_are_compared(self) -> None:
        self.write_nights(30)
        self.change_history(
            "UPDATE runs SET commit_id = 'abcdef12' WHERE id IN (27, 28, 29);"
            "UPDATE results SET status = 'error' WHERE shard = 3 AND series = 3;"
            "DELETE FROM results WHERE shard = 2 AND series = 1;"
            "UPDATE results SET latency_quartile_ns = CASE shard WHEN 3 THEN 1e7"
            " WHEN 27 THEN 1.31e7 WHEN 28 THEN 1.3e7 ELSE 1.29e7 END"
            " WHERE series = 1 AND shard IN (3, 27, 28, 29)"
        )
        self.report()
        self.browser.follow(".cause > header a")
        self.assertEqual(self.browser.route(), f"compare?a={STEP_NIGHT - 1}&b={STEP_NIGHT}")
        self.show("compare?a=3&b=abcd")
        self.assertEqual(self.browser.texts("td[data-title=A]")[:2], ["error expected", "10.0 ms"])
        self.assertEqual(self.browser.texts("td[data-title='B vs A']")[0], "+30.0%")
        step, steady = self.browser.texts("td.words")
        self.assertIn(f"c{STEP_NIGHT - 1}..c{STEP_NIGHT}", step)
        self.assertEqual(steady, "no step found")
        self.show("compare?a=3&b=abcd&measure=accuracy&q=steady")
        self.assertIn("not comparable", self.browser.texts("td.words")[0])
        self.show("compare?a=3&b=nothing")
        self.assertIn("no single run or commit", self.browser.texts(".empty")[0])

    def test_blunt_passes_can_be_found_and_new_bounds_are_marked(self) -> None:
        self.write_nights(22)
        self.assert_gate_names()
        self.show("cases?backend=gpu&sort=detects")
        self.assert_shows("a.case", "models/steady", "models/step")
        self.assert_shows("td[data-title=Detects]", "4.2%", "3e-07")
        self.browser.follow("a.case")
        self.assertIn("needed tf32", self.browser.texts(".card h2")[0])
        self.assertIn("--numerics tf32", self.browser.texts(".command pre")[0])
        self.assertIn("4.2%", self.browser.texts(".tile .figure"))
        self.assertEqual(self.browser.texts(".marker").count("new bounds"), 1)
        self.assert_shows(".dot.over")

    def test_a_breakdown_stands_beside_that_from_before_the_step(self) -> None:
        self.write_nights(30)
        with closing(sqlite3.connect(self.folder / "irgate.db")) as history, history:
            history.execute(
                "UPDATE results SET breakdown = json_array("
                "  json_object('name', 'steady', 'calls', 1, 'ns', 9e6),"
                "  json_object('name', '<b>dot.' || shard, 'calls', 2,"
                "              'ns', iif(shard < ?, 1e6, 4e6))"
                ") WHERE series = 1",
                [STEP_NIGHT],
            )
        self.assert_gate_names("models/step")
        self.show("case?name=models/step")
        self.assert_shows('td[data-title="Dispatch or fusion"]', "<b>dot.30", "steady")
        before = self.browser.texts(f'td[data-title="Run {STEP_NIGHT - 1}"]')
        self.assertEqual(before, ["1.00 ms in 2 calls", "9.00 ms"])
        self.assert_shows("td[data-title=Ratio]", "4.00", "1.00")

    def test_only_a_pass_on_hardware_is_shown_as_a_pass(self) -> None:
        self.write_nights(8)
        self.report()
        self.assert_shows(
            ".testbed-card .legend", "1compiled", "1emulated", "2pass", "1unsupported"
        )
        self.assert_shows(".testbed-card .excused", "1 expected failure")
        self.show("cases?status=pass")
        self.assert_shows("tbody .testbed", "gpu", "gpu")
        self.show("conformance")
        self.assertEqual(len(self.browser.texts(".matrix .mark")), 4)
        self.assert_shows(".matrix tr:has(.mark.tone-good) .testbed", "gpu")
        for backend in ("emulator", "cross", "lacking"):
            self.show(f"case?name=models/steady&backend={backend}")
            self.assert_shows("main > :not(.siblings) .tone-good, [aria-current] .tone-good")

    def test_an_imported_timing_is_not_a_pass(self) -> None:
        row = {"name": "BM_gemm", "iterations": 9, "real_time": 2.5, "time_unit": "ms"}
        (self.folder / "timings.json").write_text(json.dumps({"benchmarks": [row]}))
        self.irgate("history", "import", "timings.json", "--label", "outside", "--branch", "main")
        self.report()
        self.assert_shows(".testbed-card .legend", "1imported")
        self.browser.follow("a.case")
        self.assertEqual(self.browser.texts(".tile .figure")[0], "2.50 ms")
        self.assert_shows(".command")

    def test_a_first_run_and_a_vanished_case_are_not_green(self) -> None:
        self.write_case("sum", "add")
        self.write_case("product", "multiply")
        run = ("run", "suite", "--branch", "main", "--no-bench", "--backend", "faulty")
        self.irgate(*run)
        self.report()
        self.assertIn("too little history", self.browser.texts(".banner h1")[0])
        for route in PAGES:
            self.show(route)
        (self.folder / "suite" / "sum.mlir").unlink()
        self.irgate(*run)
        self.assert_gate_names("suite/sum")
        self.assert_shows(".testbed-card .legend > *", "1pass", "1missing")
        self.irgate("history", "accept", "suite/sum", "--reason", "removed")
        self.assert_gate_names()
        self.assert_shows(".testbed-card .legend > *", "1pass")

    def test_users_text_stays_text(self) -> None:
        markup = "</script><img src=x onerror=alert(1)>"
        for name in AWKWARD_NAMES:
            self.write_case(name, "add")
        run = (
            "run",
            "suite",
            "--no-bench",
            "--commit",
            markup,
            "--machine",
            markup,
            "--branch",
            markup,
            "--backend",
        )
        self.irgate(*run, "faulty")
        self.irgate(*run, "faulty:fault=nan", code=1)
        self.report("--title", markup, "--baseline", markup)
        for route in (*PAGES, "cases?" + urlencode({"q": markup, "op": markup, "status": markup})):
            self.show(route)
            self.assert_shows("img, main script")
        self.assert_shows(".brand span", markup)
        self.show("cases")
        links = self.browser.evaluate(
            "[...document.querySelectorAll('a.case')].map((a) => a.hash.slice(2))"
        )
        titles = []
        for link in links:
            self.show(link)
            titles += self.browser.texts("h1")
            self.assertEqual(len(self.browser.texts(".message")), 1)
        self.assertCountEqual(titles, [f"suite/{shown}" for shown in AWKWARD_NAMES.values()])

    def test_search_and_filters_are_in_the_link(self) -> None:
        self.write_nights(8)
        self.report()
        self.browser.element("body").send_keys("/")
        self.browser.driver.switch_to.active_element.send_keys("MOD*step")
        self.assert_shows(".suggestions .case", "models/step")
        self.browser.follow(".suggestions a")
        self.assert_shows("h1", "models/step")

        self.show("cases")
        self.browser.element(".filters input").send_keys("models -emulator -cross -lacking")
        self.browser.element("th.number button").click()
        self.assert_shows("a.case", "models/step", "models/steady")
        self.browser.element("th.number button").click()
        self.show(self.browser.route())
        self.assert_shows("a.case", "models/steady", "models/step")

        self.show("conformance")
        self.browser.follow(".matrix .mark.tone-idle")
        self.assert_shows("tbody .testbed", "lacking")

    def test_every_page_fits_a_phone_and_has_both_themes(self) -> None:
        self.write_nights(30)
        self.report("--title", "A title that is far too long for the screen of a phone")
        self.addCleanup(self.browser.emulate)
        self.browser.emulate(width=375, theme="dark")
        for route in (*PAGES, STEP_PAGE):
            self.show(route)
            overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
            self.assertEqual(self.browser.evaluate(overflow), 0, route)
        scheme = "getComputedStyle(document.documentElement).colorScheme"
        self.assertEqual(self.browser.evaluate(scheme), "dark")
        self.browser.element("#theme").click()
        self.show("")
        self.assertEqual(self.browser.evaluate(scheme), "light")
        self.browser.element("#theme").click()

    def test_a_large_history_loads_its_parts_or_says_why_not(self) -> None:
        self.write_nights(12, padding=4000)
        self.report()
        late_case = "case?name=padding/2500"
        self.show(late_case)
        self.assertTrue(self.browser.texts(".chart .line"))
        shutil.rmtree(self.folder / "out" / "data")
        self.browser.open(self.folder / "out", late_case)
        self.assertIn("Keep the data folder", self.browser.texts(".problem")[0])
        self.assertEqual(len(self.browser.complaints()), 1)
