// One case on one backend: its result, how to see it again, and its history.

// The history holds a command for what did not pass. For a pass, the same is made here.
function reproducingCommand(series, detail) {
  if (detail.reproduce) return detail.reproduce;
  const build = buildAt(series.testbed, runs[detail.run]);
  if (!detail.file || !detail.fingerprint || !build) return null; // It was imported.
  const words = ["irgate", "run", detail.file, "--backend", backendSpec(series.testbed, build)];
  if (series.name.includes("#")) words.push("--filter", `*#${series.name.split("#").at(-1)}`);
  if (detail.seed !== "0") words.push("--seed", detail.seed);
  if (detail.dim) words.push("--dim", String(detail.dim));
  const numerics = detail.yardstick?.split(" ")[1];
  if (numerics) words.push("--numerics", numerics);
  return [...words, "--no-db"].map(shellWord).join(" ");
}

function acceptingCommand({ series, kind, metric }) {
  const words = ["irgate", "history", "accept", series.name, "--backend", series.testbed.backend];
  if (series.testbed.name !== series.testbed.backend)
    words.push("--machine", series.testbed.machine);
  words.push(...(kind === "metric" ? ["--metric", metric] : ["--kind", kind]));
  if (summary.baseline !== "main") words.push("--baseline", summary.baseline);
  return `${words.map(shellWord).join(" ")} --reason ''`;
}

function regressionNotice(change) {
  const firstRun = runs[change.firstAfter];
  const since = change.isNew ? "It is new in this run." : `It has stood since run ${firstRun.id}.`;
  return html(
    "li.tone-bad",
    icon("cross"),
    html(
      "details",
      html(
        "summary",
        { "data-more": "Intended?" },
        html(
          "span",
          html("strong", capitalized(change.phrase)),
          ", ",
          changeRange(change),
          `. ${since}`,
        ),
      ),
      commandBlock(acceptingCommand(change)),
    ),
  );
}

function sampleDots(samples) {
  const [low, high] = [Math.min(...samples), Math.max(...samples)];
  return html(
    ".samples",
    html(
      ".dots",
      samples.map((sample) =>
        html("i", { style: `left: ${high > low ? (100 * (sample - low)) / (high - low) : 50}%` }),
      ),
    ),
    html(".ends", html("span", formatDuration(low)), html("span", formatDuration(high))),
  );
}

function figureTiles(series, detail) {
  const tile = (title, value, note, kind) =>
    html(
      ".card.tile",
      html("span.muted", title),
      html(
        "span.figure",
        { class: value ? hasRegression(series, kind) && "regressed" : "muted" },
        value || "–",
      ),
      html(".muted", value ? note : "not measured"),
    );
  const isCompared = detail.budget_used !== undefined;
  return (
    (isCompared || detail.latency_ns > 0 || COSTS.some(({ key }) => detail[key] > 0)) &&
    html(
      ".tiles",
      tile(
        "Latency",
        series.latency > 0 && formatDuration(series.latency),
        latencyRatio(series) > 0
          ? `lower quartile, ${formatRatio(latencyRatio(series))} vs usual ${formatDuration(series.usual)}`
          : "lower quartile",
        "latency",
      ),
      tile(
        "Tolerance used",
        isCompared &&
          (detail.max_abs === 0 && detail.budget_used === 0
            ? "exact"
            : formatShare(detail.budget_used ?? Infinity)),
        detail.max_abs > 0 && `worst element; largest error ${significant(detail.max_abs)}`,
        "accuracy",
      ),
      detail.detects !== undefined &&
        tile("Detects", formatRelativeError(detail.detects), "a smaller error may pass"),
      COSTS.map(({ title, key, format, kind, statistic }) =>
        tile(title, detail[key] && format(detail[key]), statistic, kind),
      ),
      detail.samples_ns?.length > 1 &&
        html(
          ".card.tile",
          { class: series.testbed.colour },
          html(
            "span.muted",
            `${plural(detail.samples_ns.length, "sample")}, median ${formatDuration(detail.latency_ns)}`,
          ),
          sampleDots(detail.samples_ns),
        ),
    )
  );
}

function outcomeTitle({ state, phase, input_set: inputSet, needed }) {
  return [
    capitalized(state.meaning),
    fallsShort(state) && phase && html("span.muted", ` · ${phase} phase`),
    inputSet && html("span.muted", ` · input set ${inputSet}`),
    needed && html("span.muted", ` · needed ${numericsNames(needed)}`),
  ];
}

function resultCard(series, detail) {
  const run = runs[detail.run];
  const command = reproducingCommand(series, detail);
  return card(
    {
      title: outcomeTitle(detail),
      action: html(
        "p.meta",
        html("span", `Run ${run.id}`),
        run.commit && html("span", commitLabel(run)),
        html("span", formatTime(run.date)),
      ),
    },
    html(
      ".card-body.stack",
      detail.expectation &&
        html(
          "p",
          detail.expected
            ? ["Expected: ", detail.expectation]
            : html("strong.regressed", capitalized(detail.expectation)),
        ),
      detail.message && html("pre.message", detail.message),
      command && commandBlock(command),
      detail.localize && commandBlock(detail.localize),
    ),
  );
}

function resultStrip({ results }, { from, to }) {
  const byRun = new Map(results.map((result) => [result.run, result]));
  const bars = runs.slice(from, to + 1).map((run) => {
    const result = byRun.get(run.index);
    return html("i", {
      class: result && `tone-${result.state.tone}`,
      ...tip(() => [runHeading(run), result ? statePill(result) : "Not in this run"]),
    });
  });
  return html(
    ".card-body",
    html(".result-strip", { class: bars.length > 120 && "dense" }, bars),
    html(
      ".ends",
      html("span", `Run ${runs[from].id}, ${formatDate(runs[from].date)}`),
      html("span", `Run ${runs[to].id}, ${formatDate(runs[to].date)}`),
    ),
  );
}

function historyCharts(history, apply) {
  const range = chosenRange();
  range.from = Math.max(range.from, Math.min(history.results[0].run, range.to));
  const order = [...Object.keys(MEASURES), "metric"];
  const tracks = history.tracks
    .filter(({ points }) => points.some(({ value }) => value)) // An error of 0 throughout needs no chart.
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  const cards = tracks.map((track, i) =>
    card(
      { ...measureOf(track), action: i === 0 && chartKey() },
      html(
        ".card-body",
        trackChart(history, track, {
          ...range,
          height: i ? 190 : 280,
          onZoom: (text) => apply({ range: text }),
        }),
      ),
    ),
  );
  const counts = tally(history.results.filter(({ run }) => run >= range.from && run <= range.to));
  return [
    cards[0],
    cards.length > 1 &&
      html(".chart-grid", { class: cards.length % 3 !== 1 && "pairs" }, cards.slice(1)),
    card({ title: "Results", action: stateLegend(counts) }, resultStrip(history, range)),
  ];
}

function earlierFailures(details) {
  return (
    details.length > 0 &&
    card(
      { title: "Earlier failures" },
      details.map((detail) =>
        html(
          "details",
          html(
            "summary",
            statePill(detail),
            `Until run ${runs[detail.run].id}, ${formatDate(runs[detail.run].date)}`,
            detail.input_set && `, on the input set ${detail.input_set}`,
          ),
          html(
            ".stack",
            detail.message && html("pre.message", detail.message),
            detail.reproduce && commandBlock(detail.reproduce),
          ),
        ),
      ),
    )
  );
}

function breakdownCard({ breakdown, breakdownAgainst, run }) {
  if (!breakdown) return null;
  const earlier = runs[breakdownAgainst];
  const timeColumn = ({ id }, side) => ({
    title: `Run ${id}`,
    statistic: "mean",
    class: "number",
    cell: (row) => {
      const [ns, calls] = [row[`${side}_ns`], row[`${side}_calls`]];
      if (ns === undefined) return "";
      return calls > 1 ? `${formatDuration(ns)} in ${Math.round(calls)} calls` : formatDuration(ns);
    },
  });
  const ratio = (row) => row.after_ns / row.before_ns;
  const columns = [
    { title: "Dispatch or fusion", class: "name", cell: ({ name }) => html("code", name) },
    earlier && timeColumn(earlier, "before"),
    timeColumn(runs[run], "after"),
    earlier && {
      title: "Ratio",
      class: "number",
      cell: (row) => (Number.isFinite(ratio(row)) ? ratio(row).toFixed(2) : ""),
    },
  ];
  return card({ title: "Where the time goes" }, table(columns.filter(Boolean), breakdown, 10));
}

function takesWords(text) {
  const latencies = text && JSON.parse(text).latency;
  return latencies && `${latencies.map((ns) => formatDuration(ns)).join(", ")}; the best is shown`;
}

function aboutCard(series, detail) {
  const build = buildAt(series.testbed, runs[detail.run]);
  const code = (text) => text && html("code", text);
  const ops = Object.entries(detail.ops ?? {})
    .sort()
    .map(([op, types]) =>
      html(
        "a.chip",
        { href: href("cases", { op }) },
        html("code", op),
        html("span.muted", types.join(" ")),
      ),
    );
  return card(
    { title: "About this result" },
    html(
      ".card-body.stack",
      facts([
        ["File", code(detail.file)],
        ["Backend", build && code(backendSpec(series.testbed, build))],
        ["Version", build?.version],
        ["Machine", series.testbed.machine],
        [
          "Execution",
          detail.state.name === "compiled"
            ? "not run"
            : build && (build.emulated ? "emulated" : "hardware"),
        ],
        ["Expected values from", detail.oracle],
        ["Text compiled", detail.source],
        ["Generated data", detail.generated],
        ["Compiled code", code(detail.code)],
        ["Takes", takesWords(detail.takes)],
        ["Fingerprint", code(detail.fingerprint?.slice(0, 16))],
      ]),
      ops.length > 0 && html(".chips", ops),
    ),
  );
}

async function casePage() {
  const name = parameter("name");
  const siblings = allSeries.filter((series) => series.name === name);
  const chosen = siblings.filter((series) => isTestbedChosen(series.testbed));
  const series = chosen.find(isRed) ?? chosen[0];
  const heading = [
    html(
      ".page-heading",
      html("a.muted", { href: href("cases") }, "Cases"),
      html("h1.case", caseName(name)),
    ),
    html(
      "nav.siblings",
      { "aria-label": "Backends" },
      siblings.map((each) =>
        html(
          "a",
          { href: caseHref(each), "aria-current": each === series && "page" },
          testbedLabel(each.testbed),
          statePill(each),
          each.latency > 0 &&
            html(
              "span",
              {
                class: hasRegression(each, "latency") ? "regressed" : "muted",
                title: "Latency, lower quartile",
              },
              formatDuration(each.latency),
            ),
        ),
      ),
    ),
  ];
  if (!series)
    return [
      heading,
      html(
        ".card.empty",
        `This report has no result for that case${siblings.length ? " on that backend" : ""}.`,
      ),
    ];
  const history = await loadHistory(series);
  const [detail, ...earlier] = history.details;
  return [
    heading,
    series.regressions.length > 0 && html("ul.notices", series.regressions.map(regressionNotice)),
    resultCard(series, detail),
    figureTiles(series, detail),
    history.results.length > 1 &&
      filtered([() => html("h2", "History"), rangeControl], (apply) =>
        historyCharts(history, apply),
      ),
    history.changes.length > 0 &&
      card(
        { title: "Changes" },
        table(
          changeColumns({ withCase: false }),
          history.changes.sort((a, b) => b.firstAfter - a.firstAfter),
          10,
        ),
      ),
    breakdownCard(detail),
    earlierFailures(earlier),
    aboutCard(series, detail),
  ];
}
