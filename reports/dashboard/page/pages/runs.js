// The runs behind the report, newest first.

function runResults(run) {
  return html(
    ".run-lanes",
    [...run.lanes]
      .sort((a, b) => a.lane.name.localeCompare(b.lane.name))
      .map(({ lane, counts }) => html("div", laneLabel(lane), stateBar(tallyOfCounts(counts)))),
  );
}

function runNotes(run) {
  return [
    html("div", capitalized(runPhrase(run))),
    run.shifts.map((shift) => html(".reason", shiftPhrase(shift))),
    run.lanes
      .flatMap(({ lane }) => versionMarkers(lane))
      .filter((marker) => marker.run === run.index)
      .map(({ note }) => html(".reason", note)),
  ];
}

function runsPage() {
  return [
    pageHeading("Runs", [
      `${plural(runs.length, "run")}: the latest, and those before it on `,
      html("code", summary.baseline),
      ".",
    ]),
    html(
      ".card",
      table(
        [
          {
            title: "Run",
            cell: (run) =>
              html(
                "span.lane",
                html("i.swatch", { class: `tone-${runTone(run)}` }),
                html("b", String(run.id)),
              ),
          },
          { title: "Time", cell: (run) => formatTime(run.date) },
          { title: "Commit", cell: commitLabel },
          { title: "Outcome", class: "words", cell: runNotes },
          { title: "Results", class: "words", cell: runResults },
        ],
        [...runs].reverse(),
      ),
    ),
  ];
}
