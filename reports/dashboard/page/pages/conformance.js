// The matrix of ops, element types and backends.

// Booleans, signed and unsigned integers, floats, complex numbers.
function familyOf(type) {
  return type === "i1" ? 0 : ({ i: 1, u: 2, c: 4 }[type[0]] ?? 3);
}

function compareTypes(a, b) {
  const width = (type) => Number(type.match(/\d+/)?.[0] ?? 0);
  return familyOf(a) - familyOf(b) || width(a) - width(b) || a.localeCompare(b);
}

// op → type → lane → the series that use that pair.
function supportOf(seriesList) {
  const within = (map, key, make) => map.get(key) ?? map.set(key, make()).get(key);
  const support = new Map();
  for (const series of seriesList) {
    for (const { op, type } of series.uses ?? []) {
      within(
        within(
          within(support, op, () => new Map()),
          type,
          () => new Map(),
        ),
        series.lane,
        () => [],
      ).push(series);
    }
  }
  return support;
}

// A case uses many ops, so its failure convicts none of them, while its pass vouches for all.
function bestAndWorst(seriesList) {
  const states = [...tally(seriesList).keys()];
  return { best: states.at(-1), worst: states[0] };
}

const hasGap = (seriesList) => fallsShort(bestAndWorst(seriesList).worst);

function supportMark(seriesList, attributes) {
  const { best, worst } = bestAndWorst(seriesList);
  return html(
    attributes ? "a.mark" : "span.mark",
    { class: `tone-${best.tone}`, ...attributes },
    best.glyph,
    worst !== best && html("b", { class: `tone-${worst.tone}` }),
  );
}

function matrixCell(op, type, lane, seriesList) {
  return html(
    "td",
    { class: type.startsFamily && "family-start" },
    seriesList &&
      supportMark(seriesList, {
        href: href("cases", { op, type: type.name, ...laneParameters(lane) }),
        "aria-label": `${op} on ${type.name}, ${lane.name}: ${bestAndWorst(seriesList).best.name}`,
        ...tip(() => [
          html(".tip-heading", html("strong", op), html("code", type.name), laneLabel(lane)),
          stateLegend(tally(seriesList)),
        ]),
      }),
  );
}

// A row for each backend that has met the op.
function opRows(op, byType, types, shownLanes) {
  const { backend, machine } = currentRoute().parameters;
  const tested = shownLanes.filter((lane) =>
    [...byType.values()].some((byLane) => byLane.has(lane)),
  );
  return html(
    "tbody",
    tested.map((lane, i) =>
      html(
        "tr",
        html(
          "th",
          { scope: "row" },
          html(
            "div",
            i === 0 && html("a", { href: href("cases", { op, backend, machine }) }, op),
            shownLanes.length > 1 && laneLabel(lane),
          ),
        ),
        types.map((type) => matrixCell(op, type, lane, byType.get(type.name)?.get(lane))),
      ),
    ),
  );
}

function matrix(rows, shownLanes) {
  const names = [...new Set(rows.flatMap(([, byType]) => [...byType.keys()]))].sort(compareTypes);
  const types = names.map((name, i) => ({
    name,
    startsFamily: i === 0 || familyOf(name) !== familyOf(names[i - 1]),
  }));
  return html(
    ".matrix-frame",
    html(
      "table.matrix",
      html(
        "thead",
        html(
          "tr",
          html("th", { scope: "col" }, "Op"),
          types.map((type) =>
            html(
              "th",
              { scope: "col", class: type.startsFamily && "family-start" },
              html("span", type.name),
            ),
          ),
        ),
      ),
      rows.map(([op, byType]) => opRows(op, byType, types, shownLanes)),
    ),
  );
}

function supportSummary(lane, cells) {
  const counts = tally(
    cells
      .filter((byLane) => byLane.has(lane))
      .map((byLane) => ({ state: bestAndWorst(byLane.get(lane)).best })),
  );
  return html(
    "section.card.lane-card",
    html(
      "h3",
      html("a", { href: href("conformance", laneParameters(lane)) }, laneLabel(lane)),
      html("span.muted", "pairs of op and type"),
    ),
    stateBar(counts),
    stateLegend(counts),
  );
}

function conformanceView() {
  const chosen = new Set(lanes.filter(isLaneChosen));
  const seriesList = liveSeries.filter((series) => chosen.has(series.lane));
  const words = parameter("q").toLowerCase().split(/\s+/).filter(Boolean);
  const cellsOf = (byType) => [...byType.values()];
  const named = [...supportOf(seriesList)]
    .filter(([op]) => !words.length || words.some((word) => op.includes(word)))
    .sort(([a], [b]) => a.localeCompare(b));
  const rows = named.filter(
    ([, byType]) =>
      parameter("show") !== "gaps" ||
      cellsOf(byType).some((byLane) => [...byLane.values()].some(hasGap)),
  );
  const cells = named.flatMap(([, byType]) => cellsOf(byType));
  const shownLanes = lanesByName.filter((lane) => cells.some((byLane) => byLane.has(lane)));
  const unread = seriesList.filter((series) => !series.uses).length;
  const key = html(
    ".legend",
    [...tally(seriesList).keys()]
      .reverse()
      .map((state) => html("span", supportMark([{ state }]), state.name)),
    html(
      "span",
      supportMark([{ state: PASS }, { state: stateNamed("fail") }]),
      "some cases did worse",
    ),
  );
  return [
    html(
      ".lane-grid",
      shownLanes.map((lane) => supportSummary(lane, cells)),
    ),
    rows.length === 0
      ? html(".card.empty", "No op matches.")
      : card({ title: plural(rows.length, "op"), action: key }, matrix(rows, shownLanes)),
    unread > 0 &&
      html(
        "p.muted",
        `This leaves out ${plural(unread, "series", "series")} whose ops are not known: imported, or never read.`,
      ),
  ];
}

async function conformancePage() {
  await loadUses();
  return [
    pageHeading(
      "Conformance",
      "Each cell has the best status among the cases that use an op on an element type. An empty cell has no case.",
    ),
    filtered(
      [
        textControl("Filter ops"),
        ...laneControls,
        segmentControl("show", [
          ["", "All ops"],
          ["gaps", "With gaps"],
        ]),
      ],
      conformanceView,
    ),
  ];
}
