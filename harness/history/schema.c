// The tables, as a list of migrations. One that has been released never changes: add another, and
// a fixture of the new version in testdata/.
#include "history/database.h"

static const char *const migrations[] = {
    // A run is what the gate judges. It has one shard for each `irgate run` that took part.
    "CREATE TABLE runs (\n"
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,\n"
    "  time TEXT NOT NULL,\n"
    "  commit_id TEXT,\n"
    "  branch TEXT NOT NULL,\n"
    "  run_key TEXT,\n"
    "  shard_count INTEGER NOT NULL DEFAULT 1\n"
    ");\n"
    "CREATE INDEX runs_by_branch ON runs (branch, time);\n"
    "CREATE INDEX runs_by_key ON runs (run_key);\n"

    "CREATE TABLE shards (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  uid TEXT NOT NULL UNIQUE,\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
    "  number INTEGER NOT NULL DEFAULT 1,\n"
    "  machine TEXT NOT NULL,\n"
    "  started TEXT NOT NULL,\n"
    "  finished TEXT,\n"
    "  irgate_version TEXT NOT NULL,\n"
    "  seed INTEGER NOT NULL,\n"
    "  dim INTEGER,\n"
    "  filter TEXT,\n"
    "  calibration_ns INTEGER,\n"
    "  UNIQUE (run, number)\n"
    ");\n"

    "CREATE TABLE backends (\n"
    "  shard INTEGER NOT NULL REFERENCES shards ON DELETE CASCADE,\n"
    "  label TEXT NOT NULL,\n"
    "  kind TEXT NOT NULL,\n"
    "  options TEXT NOT NULL,\n"
    "  version TEXT NOT NULL,\n"
    "  execution TEXT NOT NULL,\n"
    "  PRIMARY KEY (shard, label)\n"
    ");\n"

    "CREATE TABLE series (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  case_name TEXT NOT NULL,\n"
    "  backend TEXT NOT NULL,\n"
    "  machine TEXT NOT NULL,\n"
    "  UNIQUE (case_name, backend, machine)\n"
    ");\n"

    "CREATE TABLE programs (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  fingerprint TEXT NOT NULL,\n"
    "  generator_version INTEGER NOT NULL,\n"
    "  ops TEXT NOT NULL,\n"
    "  UNIQUE (fingerprint, generator_version)\n"
    ");\n"

    // Clustered by shard: a night's results are appended, and recent nights are read in one sweep.
    // What that sweep reads comes first, because SQLite decodes a row only as far as it must.
    "CREATE TABLE results (\n"
    "  shard INTEGER NOT NULL REFERENCES shards ON DELETE CASCADE,\n"
    "  series INTEGER NOT NULL REFERENCES series,\n"
    "  program INTEGER REFERENCES programs,\n"
    "  status TEXT NOT NULL,\n"
    "  expected INTEGER NOT NULL,\n"
    "  budget_used REAL,\n"
    "  compile_ns INTEGER,\n"
    "  peak_memory_bytes INTEGER,\n"
    "  latency_quartile_ns INTEGER,\n"
    "  metrics TEXT,\n"
    "  latency_ns INTEGER,\n"
    "  phase TEXT NOT NULL,\n"
    "  file TEXT NOT NULL,\n"
    "  oracle TEXT,\n"
    "  max_abs REAL,\n"
    "  batch INTEGER,\n"
    "  samples_ns TEXT,\n"
    "  source TEXT,\n"
    "  generated TEXT,\n"
    "  expectation TEXT,\n"
    "  message TEXT,\n"
    "  reproduce TEXT,\n"
    "  localize TEXT,\n"
    "  PRIMARY KEY (shard, series)\n"
    ") WITHOUT ROWID;\n"
    "CREATE INDEX results_by_series ON results (series, shard);\n"

    // It names its run by branch and time, which survive a merge and outlive a pruned run.
    "CREATE TABLE acceptances (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  uid TEXT NOT NULL UNIQUE,\n"
    "  series INTEGER NOT NULL REFERENCES series,\n"
    "  kind TEXT NOT NULL,\n"
    "  metric TEXT,\n"
    "  branch TEXT NOT NULL,\n"
    "  run_time TEXT NOT NULL,\n"
    "  status TEXT,\n"
    "  value REAL,\n"
    "  time TEXT NOT NULL,\n"
    "  reason TEXT NOT NULL\n"
    ");\n"

    "CREATE VIEW measurements AS\n"
    "  SELECT run, time, commit_id, branch, series.machine, case_name, backend, version, options,\n"
    "         status, phase, max_abs, budget_used, compile_ns, peak_memory_bytes, latency_ns,\n"
    "         latency_quartile_ns, samples_ns, metrics, fingerprint, message\n"
    "  FROM results\n"
    "  JOIN shards ON shards.id = results.shard\n"
    "  JOIN runs ON runs.id = shards.run\n"
    "  JOIN series ON series.id = results.series\n"
    "  JOIN backends ON backends.shard = results.shard AND backends.label = series.backend\n"
    "  LEFT JOIN programs ON programs.id = results.program;\n",

    // Version 2: how sharp a result was, what its `budget_used` is a share of, what code ran, and
    // how it did against a control and when timed again. No row is rewritten, and the view's
    // earlier columns keep their places.
    "ALTER TABLE results ADD COLUMN yardstick TEXT;\n"
    "ALTER TABLE results ADD COLUMN detects REAL;\n"
    "ALTER TABLE results ADD COLUMN needed TEXT;\n"
    "ALTER TABLE results ADD COLUMN input_set TEXT;\n"
    "ALTER TABLE results ADD COLUMN code TEXT;\n"
    "ALTER TABLE results ADD COLUMN control_ratio REAL;\n"
    "ALTER TABLE results ADD COLUMN takes TEXT;\n"
    "ALTER TABLE backends ADD COLUMN runtime TEXT;\n"
    "ALTER TABLE shards ADD COLUMN control TEXT;\n"
    "ALTER TABLE acceptances ADD COLUMN yardstick TEXT;\n"
    "DROP VIEW IF EXISTS measurements;\n"
    "CREATE VIEW measurements AS\n"
    "  SELECT run, time, commit_id, branch, series.machine, case_name, backend, version, options,\n"
    "         status, phase, max_abs, budget_used, compile_ns, peak_memory_bytes, latency_ns,\n"
    "         latency_quartile_ns, samples_ns, metrics, fingerprint, message,\n"
    "         detects, needed, input_set, yardstick, code, runtime, control, control_ratio, takes\n"
    "  FROM results\n"
    "  JOIN shards ON shards.id = results.shard\n"
    "  JOIN runs ON runs.id = shards.run\n"
    "  JOIN series ON series.id = results.series\n"
    "  JOIN backends ON backends.shard = results.shard AND backends.label = series.backend\n"
    "  LEFT JOIN programs ON programs.id = results.program;\n",

    // Version 3: the time of each dispatch or fusion.
    "ALTER TABLE results ADD COLUMN breakdown TEXT;\n",
};

// For each older version, temporary views that hide its tables and have today's columns. If a
// writer upgrades the file meanwhile, `*` gains the real columns, and the first of a name counts.
static const char *const disguises[IRG_COUNT_OF(migrations) - 1] = {
    "CREATE TEMP VIEW results AS SELECT *, NULL AS yardstick, NULL AS detects, NULL AS needed,"
    "  NULL AS input_set, NULL AS code, NULL AS control_ratio, NULL AS takes,"
    "  NULL AS breakdown FROM main.results;"
    "CREATE TEMP VIEW backends AS SELECT *, NULL AS runtime, rowid AS rowid FROM main.backends;"
    "CREATE TEMP VIEW shards AS SELECT *, NULL AS control FROM main.shards;"
    "CREATE TEMP VIEW acceptances AS SELECT *, NULL AS yardstick FROM main.acceptances;",
    "CREATE TEMP VIEW results AS SELECT *, NULL AS breakdown FROM main.results;",
};

int irg_schema_version(void) { return IRG_COUNT_OF(migrations); }

bool irg_schema_disguise(irg_history *history, int version, irg_error *error) {
  return version == irg_schema_version() ||
         irg_database_script(history, disguises[version - 1], error);
}

bool irg_schema_migrate(irg_history *history, int version, irg_error *error) {
  for (; version < irg_schema_version(); version++) {
    IRG_TRY(irg_database_script(history, migrations[version], error));
  }
  char *stamp = irg_format("PRAGMA application_id = %d; PRAGMA user_version = %d",
                           IRG_HISTORY_APPLICATION_ID, version);
  bool ok = irg_database_script(history, stamp, error);
  free(stamp);
  return ok;
}
