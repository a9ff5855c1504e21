// All that is on screen is in the address, by names and run ids, so that a link can be shared and
// still holds in tomorrow's report: #/cases?q=dot&backend=cpu.

function href(page, parameters = {}) {
  const query = String(
    new URLSearchParams(Object.entries(parameters).filter(([, value]) => isPresent(value))),
  );
  return `#/${page}${query && `?${query}`}`;
}

function currentRoute() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { page, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

const parameter = (name) => currentRoute().parameters[name] ?? "";

// Records a filter without adding a step to the browser's history.
function setParameters(changes) {
  const { page, parameters } = currentRoute();
  history.replaceState(null, "", href(page, { ...parameters, ...changes }));
}

// A testbed's label alone would be ambiguous once a second machine joins.
const testbedParameters = (testbed) => ({ backend: testbed.backend, machine: testbed.machine });
const caseHref = (series) =>
  href("case", { name: series.name, ...testbedParameters(series.testbed) });

function isTestbedChosen(testbed) {
  const { backend, machine } = currentRoute().parameters;
  return (!backend || testbed.backend === backend) && (!machine || testbed.machine === machine);
}

// Whether a series passes the filters that every list has.
function commonFilter() {
  const matches = matcher(parameter("q"));
  const chosen = new Set(testbeds.filter(isTestbedChosen));
  return (series) => chosen.has(series.testbed) && matches(series);
}

const DEFAULT_RANGE = 90;

// `range` is "all", how many of the latest runs, or the ids of the first and the last: "12-40".
function chosenRange() {
  const text = parameter("range");
  const ends = text.split("-").map((id) => runs.findIndex((run) => run.id === Number(id)));
  if (ends.length === 2 && ends[0] >= 0 && ends[0] < ends[1]) return { from: ends[0], to: ends[1] };
  const count = text === "all" ? runs.length : Math.floor(Number(text));
  return {
    from: Math.max(runs.length - (count > 0 ? count : DEFAULT_RANGE), 0),
    to: lastRun.index,
  };
}
