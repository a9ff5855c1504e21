-- Fills the tables of history/testdata/version_1.sql with nights in which each thing happens that
-- the gate reports. Night 14 is the eventful one, 15 has a slow machine, and 16 lacks a shard.
DELETE FROM acceptances; DELETE FROM results; DELETE FROM backends; DELETE FROM shards;
DELETE FROM runs; DELETE FROM series;

WITH RECURSIVE nights (night) AS (VALUES (1) UNION ALL SELECT night + 1 FROM nights LIMIT 16)
INSERT INTO runs
SELECT night, printf('2026-01-%02dT02:00:00.000Z', night), printf('c0ffee%02d', night), 'main',
       printf('key%d', night), 1 + (night IN (1, 2, 16))
FROM nights;

INSERT INTO shards
SELECT id, printf('%032d', id), id, 1, 'box', time, time, '0.1.0', 0, NULL, NULL,
       iif(id = 15, 15000000, 10000000)
FROM runs;
INSERT INTO shards
SELECT id + 100, printf('%032d', id + 100), id, 2, 'spare', time, time, '0.1.0', 0, NULL, NULL, NULL
FROM runs WHERE id <= 2;

INSERT INTO backends
SELECT id, iif(number = 1, 'jit', 'aot'), 'plugin', '', iif(run < 14, '1.0', '2.0'), 'hardware'
FROM shards;
INSERT INTO programs VALUES (2, printf('%064d', 2), 1, '{"add":["f32"]}');

INSERT INTO series (case_name, backend, machine)
SELECT column1, 'jit', 'box'
FROM (VALUES ('steady'), ('costlier'), ('breaks'), ('vanishes'), ('gets_fixed'), ('mended'),
             ('rewritten'), ('newcomer'), ('never_worked'));
INSERT INTO series (case_name, backend, machine) VALUES ('left_broken', 'aot', 'spare');

CREATE TEMP VIEW plan AS
SELECT shard, series.id AS series, case_name,
       CASE WHEN case_name = 'breaks' AND shard >= 14 OR case_name = 'mended' AND shard = 13
                 OR case_name = 'gets_fixed' AND shard < 14 OR case_name = 'never_worked'
                 OR case_name = 'left_broken' AND shard = 102
            THEN 'fail' ELSE 'pass' END AS status,
       iif(case_name = 'costlier' AND shard >= 14, 4, 1) AS cost,
       (1 + 0.002 * (shard * 7 % 5)) * iif(shard = 15, 1.4, 1) AS speed
FROM backends JOIN series ON backend = label
WHERE NOT (case_name = 'vanishes' AND shard >= 14 OR case_name = 'newcomer' AND shard < 14);

INSERT INTO results (shard, series, program, status, expected, phase, file, oracle, max_abs,
                     budget_used, compile_ns, peak_memory_bytes, latency_ns, latency_quartile_ns,
                     batch, samples_ns, metrics, message, reproduce)
SELECT shard, series, 1 + (case_name = 'rewritten' AND shard >= 14), status, status = 'pass',
       'compare', case_name || '.mlir', 'reference', 1e-6, 0.2 * cost, 100 * ns, 100000000 * cost,
       ns, ns, 1, json_array(ns, ns, ns, ns), json_object('artifact_bytes', 2048 * cost),
       iif(status = 'fail', 'output 0 differs', NULL), iif(status = 'fail', 'irgate run x', NULL)
FROM (SELECT *, CAST(1000000 * cost * speed AS INTEGER) AS ns FROM plan);
