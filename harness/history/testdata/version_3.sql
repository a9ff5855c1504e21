-- A history as version 3 of the schema wrote it. Every later release must open it: never edit it.
PRAGMA application_id = 1230128980;
PRAGMA user_version = 3;
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time TEXT NOT NULL,
  commit_id TEXT,
  branch TEXT NOT NULL,
  run_key TEXT,
  shard_count INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX runs_by_branch ON runs (branch, time);
CREATE INDEX runs_by_key ON runs (run_key);
CREATE TABLE shards (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE,
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  number INTEGER NOT NULL DEFAULT 1,
  machine TEXT NOT NULL,
  started TEXT NOT NULL,
  finished TEXT,
  irgate_version TEXT NOT NULL,
  seed INTEGER NOT NULL,
  dim INTEGER,
  filter TEXT,
  calibration_ns INTEGER, control TEXT,
  UNIQUE (run, number)
);
CREATE TABLE backends (
  shard INTEGER NOT NULL REFERENCES shards ON DELETE CASCADE,
  label TEXT NOT NULL,
  kind TEXT NOT NULL,
  options TEXT NOT NULL,
  version TEXT NOT NULL,
  execution TEXT NOT NULL, runtime TEXT,
  PRIMARY KEY (shard, label)
);
CREATE TABLE series (
  id INTEGER PRIMARY KEY,
  case_name TEXT NOT NULL,
  backend TEXT NOT NULL,
  machine TEXT NOT NULL,
  UNIQUE (case_name, backend, machine)
);
CREATE TABLE programs (
  id INTEGER PRIMARY KEY,
  fingerprint TEXT NOT NULL,
  generator_version INTEGER NOT NULL,
  ops TEXT NOT NULL,
  UNIQUE (fingerprint, generator_version)
);
CREATE TABLE results (
  shard INTEGER NOT NULL REFERENCES shards ON DELETE CASCADE,
  series INTEGER NOT NULL REFERENCES series,
  program INTEGER REFERENCES programs,
  status TEXT NOT NULL,
  expected INTEGER NOT NULL,
  budget_used REAL,
  compile_ns INTEGER,
  peak_memory_bytes INTEGER,
  latency_quartile_ns INTEGER,
  metrics TEXT,
  latency_ns INTEGER,
  phase TEXT NOT NULL,
  file TEXT NOT NULL,
  oracle TEXT,
  max_abs REAL,
  batch INTEGER,
  samples_ns TEXT,
  source TEXT,
  generated TEXT,
  expectation TEXT,
  message TEXT,
  reproduce TEXT,
  localize TEXT, yardstick TEXT, detects REAL, needed TEXT, input_set TEXT, code TEXT, control_ratio REAL, takes TEXT, breakdown TEXT,
  PRIMARY KEY (shard, series)
) WITHOUT ROWID;
CREATE INDEX results_by_series ON results (series, shard);
CREATE TABLE acceptances (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE,
  series INTEGER NOT NULL REFERENCES series,
  kind TEXT NOT NULL,
  metric TEXT,
  branch TEXT NOT NULL,
  run_time TEXT NOT NULL,
  status TEXT,
  value REAL,
  time TEXT NOT NULL,
  reason TEXT NOT NULL
, yardstick TEXT);
CREATE VIEW measurements AS
  SELECT run, time, commit_id, branch, series.machine, case_name, backend, version, options,
         status, phase, max_abs, budget_used, compile_ns, peak_memory_bytes, latency_ns,
         latency_quartile_ns, samples_ns, metrics, fingerprint, message,
         detects, needed, input_set, yardstick, code, runtime, control, control_ratio, takes
  FROM results
  JOIN shards ON shards.id = results.shard
  JOIN runs ON runs.id = shards.run
  JOIN series ON series.id = results.series
  JOIN backends ON backends.shard = results.shard AND backends.label = series.backend
  LEFT JOIN programs ON programs.id = results.program;

INSERT INTO runs VALUES
  (1, '2026-01-05T02:00:00.000Z', '5d41402abc4b2a76b9719d911017c592aaaaaaaa', 'main', NULL, 1),
  (2, '2026-01-06T02:00:00.000Z', NULL, 'local', NULL, 1);
INSERT INTO shards VALUES
  (1, '0f1e2d3c4b5a69788796a5b4c3d2e1f0', 1, 1, 'AMD EPYC, 2 cores', '2026-01-05T02:00:00.000Z',
   '2026-01-05T02:00:09.000Z', '0.1.0', 0, NULL, NULL, 9800000, 'cpu 0.1.0'),
  (2, '00112233445566778899aabbccddeeff', 2, 1, 'AMD EPYC, 2 cores', '2026-01-06T02:00:00.000Z',
   NULL, '0.1.0', 7, 16, 'ops/*', NULL, NULL);
INSERT INTO backends VALUES
  (1, 'serial', 'cpu', 'threads=1', '0.1.0', 'hardware', '9e107d9d372bb682'),
  (2, 'serial', 'cpu', 'threads=1', '0.1.0', 'hardware', NULL);
INSERT INTO series VALUES
  (1, 'ops/add', 'serial', 'AMD EPYC, 2 cores'),
  (2, 'ops/broken', 'serial', 'AMD EPYC, 2 cores');
INSERT INTO programs VALUES
  (1, '2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae', 1, '{"add":["f32"]}');
INSERT INTO results VALUES
  (1, 1, 1, 'pass', 1, 0.25, 41000, 4096000, 199, '{"artifact_bytes":2048}', 200, 'compare',
   'ops/add.mlir', 'reference', 1.0e-7, 50, '[199,200,204]', 'original', 'input 0', NULL, NULL, NULL,
   NULL, '2 tf32', 0.004, 'tf32', NULL, 'e4d909c290d0fb1c', 1.01,
   '{"latency":[260,199],"compile_time":[41000,43000],"control_ratio":[1.04,0.98]}',
   '[{"name":"add_fusion","calls":1.0,"ns":150}]'),
  (1, 2, NULL, 'error', 1, NULL, NULL, NULL, NULL, NULL, NULL, 'read', 'ops/broken.mlir', NULL, NULL, NULL,
   NULL, NULL, NULL, 'not exported yet', 'ops/broken.mlir: error: the file is empty', NULL, NULL,
   NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (2, 1, 1, 'fail', 0, 9e999, NULL, NULL, NULL, NULL, NULL, 'compare', 'ops/add.mlir', 'reference', 3.5,
   NULL, NULL, NULL, NULL, NULL, 'output 0: 1 of 4 elements differ', 'irgate run ops/add.mlir',
   'irgate localize ops/add.mlir --backend cpu', '2 tf32', NULL, NULL, 'large', NULL, NULL,
   NULL, NULL);
INSERT INTO acceptances VALUES
  (1, 'ffeeddccbbaa99887766554433221100', 1, 'latency', NULL, 'main', '2026-01-05T02:00:00.000Z',
   NULL, 200, '2026-01-05T09:30:00.000Z', 'Bounds checks are on by default', NULL),
  (2, '0123456789abcdef0123456789abcdef', 1, 'accuracy', NULL, 'main', '2026-01-05T02:00:00.000Z',
   NULL, 0.25, '2026-01-05T09:31:00.000Z', 'Sums are split', '2 tf32');
