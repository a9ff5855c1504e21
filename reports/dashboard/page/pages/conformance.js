// The matrix of ops, element types and backends.

// Booleans, signed and unsigned integers, floats, complex numbers.
function familyOf(type) {
  return type === "i1" ? 0 : ({ i: 1, u: 2, c: 4 }[type[0]] ?? 3);
}

function compareTypes(a, b) {
  const width = (type) => Number(type.match(/\d+/)?.[0] ?? 0);
  return familyOf(a) - familyOf(b) || width(a) - width(b) || a.localeCompare(b);
}

// op → type → testbed → the series that use that pair.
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
        series.testbed,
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

function matrixCell(op, type, testbed, seriesList) {
  return html(
    "td",
    { class: type.startsFamily && "family-start" },
    seriesList &&
      supportMark(seriesList, {
        href: href("cases", { op, type: type.name, ...testbedParameters(testbed) }),
        "aria-label": `${op} on ${type.name}, ${testbed.name}: ${bestAndWorst(seriesList).best.name}`,
        ...tip(() => [
          html(".tip-heading", html("strong", op), html("code", type.name), testbedLabel(testbed)),
          stateLegend(tally(seriesList)),
        ]),
      }),
  );
}

// A row for each backend that has met the op.
function opRows(op, byType, types, shownTestbeds) {
  const { backend, machine } = currentRoute().parameters;
  const tested = shownTestbeds.filter((testbed) =>
    [...byType.values()].some((byTestbed) => byTestbed.has(testbed)),
  );
  return html(
    "tbody",
    tested.map((testbed, i) =>
      html(
        "tr",
        html(
          "th",
          { scope: "row" },
          html(
            "div",
            i === 0 && html("a", { href: href("cases", { op, backend, machine }) }, op),
            shownTestbeds.length > 1 && testbedLabel(testbed),
          ),
        ),
        types.map((type) => matrixCell(op, type, testbed, byType.get(type.name)?.get(testbed))),
      ),
    ),
  );
}

function matrix(rows, shownTestbeds) {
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
      rows.map(([op, byType]) => opRows(op, byType, types, shownTestbeds)),
    ),
  );
}

function supportSummary(testbed, cells) {
  const counts = tally(
    cells
      .filter((byTestbed) => byTestbed.has(testbed))
      .map((byTestbed) => ({ state: bestAndWorst(byTestbed.get(testbed)).best })),
  );
  return html(
    "section.card.testbed-card",
    html(
      "h3",
      html("a", { href: href("conformance", testbedParameters(testbed)) }, testbedLabel(testbed)),
      html("span.muted", "pairs of op and type"),
    ),
    stateBar(counts),
    stateLegend(counts),
  );
}

function conformanceView() {
  const chosen = new Set(testbeds.filter(isTestbedChosen));
  const seriesList = liveSeries.filter((series) => chosen.has(series.testbed));
  const words = parameter("q").toLowerCase().split(/\s+/).filter(Boolean);
  const cellsOf = (byType) => [...byType.values()];
  const named = [...supportOf(seriesList)]
    .filter(([op]) => !words.length || words.some((word) => op.includes(word)))
    .sort(([a], [b]) => a.localeCompare(b));
  const rows = named.filter(
    ([, byType]) =>
      parameter("show") !== "gaps" ||
      cellsOf(byType).some((byTestbed) => [...byTestbed.values()].some(hasGap)),
  );
  const cells = named.flatMap(([, byType]) => cellsOf(byType));
  const shownTestbeds = testbedsByName.filter((testbed) =>
    cells.some((byTestbed) => byTestbed.has(testbed)),
  );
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
      ".testbed-grid",
      shownTestbeds.map((testbed) => supportSummary(testbed, cells)),
    ),
    rows.length === 0
      ? html(".card.empty", "No op matches.")
      : card({ title: plural(rows.length, "op"), action: key }, matrix(rows, shownTestbeds)),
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
        ...testbedControls,
        segmentControl("show", [
          ["", "All ops"],
          ["gaps", "With gaps"],
        ]),
      ],
      conformanceView,
    ),
  ];
}
