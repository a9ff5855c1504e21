// The first page: what is red, and what changed.

const { verdict } = summary;
const regressions = verdict.regressions.map(changeOf);
const warnings = verdict.warnings.map(changeOf);
const suspects = verdict.suspects.map(changeOf);
const otherRegressions = (() => {
  const key = ({ series, kind, metric }) => `${series.index} ${kind} ${metric}`;
  const counted = new Set([...regressions, ...warnings].map(key));
  return standing.filter((change) => !counted.has(key(change)));
})();
const unexpectedSeries = liveSeries.filter(
  (series) => !series.expected && series.state !== MISSING,
);

const olderWords =
  lastRun.branch === summary.baseline ? "standing" : `already on ${summary.baseline}`;

// What a verdict leaves open.
const doubts = [
  warnings.length && plural(warnings.length, "warning"),
  suspects.length && plural(suspects.length, "suspect"),
  verdict.blind.length && `${plural(verdict.blind.length, "series", "series")} blind`,
  verdict.sameCodeCount && `${formatCount(verdict.sameCodeCount)} slower with the same code`,
  verdict.mutedCount && `${formatCount(verdict.mutedCount)} turned off`,
].filter(Boolean);

function regressionWords() {
  const fresh = regressions.filter(({ isNew }) => isNew).length;
  const older = regressions.length - fresh;
  const parts = [
    fresh && `${formatCount(fresh)} new`,
    older && `${formatCount(older)} ${olderWords}`,
  ];
  return `${plural(regressions.length, "regression")}: ${[...parts, ...doubts].filter(Boolean).join(", ")}`;
}

// Green only when something was judged and nothing at all is amiss.
function headline() {
  const unexpected = plural(unexpectedSeries.length, "unexpected result");
  if (regressions.length) return { tone: "bad", icon: "cross", words: regressionWords() };
  if (!lastRun.isWhole) return { tone: "bad", icon: "cross", words: "The run is incomplete" };
  if (!lastRun.testbeds.length)
    return { tone: "bad", icon: "cross", words: "The run has no results" };
  if (!verdict.passes) return { tone: "bad", icon: "cross", words: "The gate fails" };
  if (otherRegressions.length) {
    return {
      tone: "warn",
      icon: "alert",
      words: `${plural(otherRegressions.length, "regression")} outside this run`,
    };
  }
  if (unexpectedSeries.length)
    return { tone: "warn", icon: "alert", words: [unexpected, ...doubts].join(", ") };
  if (doubts.length)
    return { tone: "warn", icon: "alert", words: `No regressions, but ${doubts.join(", ")}` };
  if (verdict.unjudged.length >= verdict.seriesCount) {
    return {
      tone: "compiled",
      icon: "info",
      words: "Nothing unexpected; too little history to judge",
    };
  }
  return { tone: "good", icon: "check", words: "No regressions" };
}

function runTone(run) {
  if (run.regressions || !run.isWhole || !run.testbeds.length) return "bad";
  return run.testbeds.some((testbed) => testbed.unexpected) ? "warn" : "good";
}

function runPhrase(run) {
  const unexpected = run.testbeds.reduce((sum, testbed) => sum + testbed.unexpected, 0);
  return (
    [
      run.regressions && plural(run.regressions, "standing regression"),
      unexpected && plural(unexpected, "unexpected result"),
      !run.isWhole && "incomplete",
      !run.testbeds.length && "no results",
    ]
      .filter(Boolean)
      .join(", ") || "nothing unexpected"
  );
}

function runStrip() {
  const shown = runs.slice(-40);
  return (
    shown.length > 1 &&
    html(
      "a.run-strip",
      { href: href("runs"), "aria-label": "All runs" },
      html(
        ".bars",
        shown.map((run) =>
          html("i", {
            class: `tone-${runTone(run)}`,
            ...tip(() => [runHeading(run), capitalized(runPhrase(run))]),
          }),
        ),
      ),
      html("span.muted", `Last ${shown.length} runs`),
    )
  );
}

function banner() {
  const { tone, icon: name, words } = headline();
  return html(
    "section.banner",
    { class: `tone-${tone}` },
    html(".badge", icon(name)),
    html(
      ".banner-text",
      html("h1", words, verdict.wasMachineSlow && ", on a slow machine"),
      html(
        "p.meta",
        html("span", `Run ${lastRun.id}`),
        html(
          "span",
          html("code", lastRun.branch),
          (lastRun.branch !== summary.baseline || summary.baseline !== "main") && [
            " against ",
            html("code", summary.baseline),
          ],
        ),
        lastRun.commit && html("span", commitLabel(lastRun)),
        html("span", formatTime(lastRun.date)),
        html("span", verdict.passes ? "The gate passes" : "The gate fails"),
      ),
    ),
    runStrip(),
  );
}

function remarkNotice({ tone, text, details, count }) {
  const more = count - details.length;
  return html(
    "li",
    { class: `tone-${tone}` },
    icon("alert"),
    count === 0
      ? text
      : html(
          "details",
          html("summary", { "data-more": "Which?" }, text),
          html(
            "ul",
            details.map((line) => html("li", line)),
            more > 0 && html("li.muted", `and ${formatCount(more)} more`),
          ),
        ),
  );
}

function notices() {
  const patterns = verdict.filter?.replaceAll("\n", " or ");
  return html(
    "ul.notices",
    verdict.remarks.map(remarkNotice),
    verdict.filter &&
      html(
        "li.tone-compiled",
        icon("info"),
        html("span", "This run took only the cases that match ", html("code", patterns), "."),
      ),
  );
}

const firstLines = (text, count) => text.split("\n").slice(0, count).join("\n");

const withoutPlace = (line) => line.replace(/^.*?:\d+:\d+: (error: )?/, "");

function regressionEvidence(change, history) {
  const track = history.tracks.find(isOfTrack(change));
  if (track) {
    const from = Math.max(Math.min(lastRun.index - 45, change.earliest - 15), track.points[0].run);
    return trackChart(history, track, { from, to: lastRun.index, height: 132 });
  }
  const { message } = history.details[0];
  return html(
    ".evidence",
    stateStrip(change.series.letters),
    change.kind === "status" && message && html("pre.message", firstLines(message, 3)),
  );
}

const toneOf = (change) => (change.state === "suspect" || change.onlyWarns ? "warn" : "bad");

function regressionRow(change) {
  const { series, earliest, latest, lastBefore, firstAfter } = change;
  return html(
    "article.regression",
    html(
      ".regression-text",
      html("h3", caseLink(series)),
      html("p", pill(toneOf(change), changeSize(change)), capitalized(change.phrase)),
      html(
        "p.meta",
        testbedLabel(series.testbed),
        (earliest !== lastBefore || latest !== firstAfter) &&
          html("span", "given the noise, anywhere in ", changeRange(change)),
      ),
    ),
    later(loadHistory(series), (history) => regressionEvidence(change, history)),
  );
}

function cause(group) {
  const isNew = group.changes.some((change) => change.isNew);
  return html(
    "section.cause",
    html(
      "header",
      isNew ? pill(toneOf(group.changes[0]), "new") : pill("idle", olderWords),
      html("b", plural(group.changes.length, "change")),
      groupFacts(group),
    ),
    pagedList("div", group.changes, 3, regressionRow),
  );
}

function regressionCard(title, note, changes) {
  return (
    changes.length > 0 &&
    card(
      {
        title: [title, html("span.count", formatCount(changes.length))],
        note: `${note}. Values are medians of the runs on either side`,
      },
      pagedList("div", groupsByCommit(changes), 4, cause),
    )
  );
}

function unexpectedCard() {
  const list = unexpectedSeries
    .filter((series) => !series.regressions.some((change) => change.kind === "status"))
    .sort((a, b) => a.state.rank - b.state.rank);
  const why = (series) =>
    later(loadHistory(series), ({ details: [{ expectation, message }] }) =>
      html("span.clipped", expectation || withoutPlace(firstLines(message ?? "", 1))),
    );
  return (
    list.length > 0 &&
    card(
      {
        title: ["Unexpected results", html("span.count", formatCount(list.length))],
        note: "They fail their run, but are not regressions",
      },
      table(
        [
          { title: "Status", cell: statePill },
          { title: "Case", class: "name", cell: caseLink },
          { title: "Backend", cell: ({ testbed }) => testbedLabel(testbed) },
          { title: "Why", class: "words", cell: why },
        ],
        list,
        6,
      ),
    )
  );
}

function recentCard() {
  return (
    summary.recent.length > 0 &&
    card(
      {
        title: "Also changed",
        note: `In the last ${Math.min(summary.recentRuns, runs.length)} runs`,
        action: html("a", { href: href("changes") }, "All changes"),
      },
      table(changeColumns({ withCase: true }), summary.recent.map(changeOf), 6),
    )
  );
}

function testbedTrend(testbed) {
  const trend = trendOf(testbed, "latency")
    .slice(-30)
    .map((point) => point.value);
  return (
    trend.length > 1 &&
    html(
      "a.testbed-trend.muted",
      {
        href: href("trends", testbedParameters(testbed)),
        title: `Latency over ${trend.length} runs, as a geometric mean`,
      },
      sparkline(trend, testbed.colour, 64, 20),
      formatRatio(trend.at(-1) / trend[0]),
    )
  );
}

// The best that a testbed can show, which is not always a pass.
const SUCCESS_WORDS = {
  pass: "pass",
  emulated: "match on an emulator",
  compiled: "compile, none run",
  imported: "timed, none checked",
};

function testbedCard(testbed) {
  const counts = tally(testbed.series);
  const build = testbed.versions.at(-1);
  const best =
    Object.keys(SUCCESS_WORDS)
      .map(stateNamed)
      .find((state) => counts.has(state)) ?? PASS;
  const excused = testbed.series.filter(({ state, expected }) => expected && fallsShort(state));
  return html(
    "section.card.testbed-card",
    html(
      "h3",
      html(
        "a",
        { href: href("cases", testbedParameters(testbed)) },
        html("i.swatch", { class: testbed.colour }),
        testbed.backend,
      ),
      build?.emulated && pill("emulated", "emulated"),
      testbed.lastRun === lastRun
        ? testbedTrend(testbed)
        : html("span.muted", `as of run ${testbed.lastRun.id}, ${formatDay(testbed.lastRun.date)}`),
    ),
    html(
      "p.muted.clipped",
      { title: `${build?.version}\n${testbed.machine}` },
      [build?.version, testbed.machine].filter(Boolean).join(" · "),
    ),
    html(
      "div",
      html("span.figure", formatCount(counts.get(best) ?? 0)),
      html("span.muted", ` of ${formatCount(testbed.series.length)} ${SUCCESS_WORDS[best.name]}`),
    ),
    stateBar(counts),
    stateLegend(counts, testbedParameters(testbed)),
    excused.length > 0 && html("p.muted.excused", plural(excused.length, "expected failure")),
  );
}

// A young history has no trend yet, but it has tonight's timings.
function performanceCard() {
  const timed = timedTestbeds(testbedsByName, "latency");
  if (timed.length) {
    return card(
      {
        title: "Latency",
        note: "Geometric mean over each backend's cases",
        action: testbedLegend(timed),
      },
      html(".card-body", trendChart(timed, "latency", chosenRange())),
    );
  }
  const slowest = liveSeries
    .filter((series) => series.latency > 0)
    .sort((a, b) => b.latency - a.latency);
  return (
    slowest.length > 0 &&
    card(
      { title: "Timings", note: "The slowest first" },
      table(usefulColumns(slowest), slowest, 10),
    )
  );
}

function overviewPage() {
  return [
    banner(),
    notices(),
    regressionCard(
      "Regressions",
      "Each fails the gate until it is mended or accepted",
      regressions,
    ),
    regressionCard("Warnings", "The configuration lets them pass", warnings),
    regressionCard("Suspects", "Neither confirmed nor ruled out", suspects),
    regressionCard(
      "Regressions outside this run",
      "In series that this run left out",
      otherRegressions,
    ),
    unexpectedCard(),
    recentCard(),
    html(
      ".testbed-grid",
      testbedsByName.filter((testbed) => testbed.series.length).map(testbedCard),
    ),
    performanceCard(),
  ];
}
