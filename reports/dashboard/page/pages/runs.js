// The runs behind the report, newest first.

function runResults(run) {
  return html(
    ".run-testbeds",
    [...run.testbeds]
      .sort((a, b) => a.testbed.name.localeCompare(b.testbed.name))
      .map(({ testbed, counts }) =>
        html("div", testbedLabel(testbed), stateBar(tallyOfCounts(counts))),
      ),
  );
}

function runNotes(run) {
  return [
    html("div", capitalized(runPhrase(run))),
    run.shifts.map((shift) => html(".reason", shiftPhrase(shift))),
    run.testbeds
      .flatMap(({ testbed }) => versionMarkers(testbed))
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
                "span.testbed",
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
