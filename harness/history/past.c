// Reading a past out of the history.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/map.h"
#include "history/database.h"
#include "history/series.h"

typedef struct {
  int64_t id;
  int index;
} series_entry;

typedef struct {
  irg_past *past;
  IRG_VECTOR(series_entry) by_id;
  int cursor;      // Into `by_id`: rows come in the same order.
  int run, shard;  // Being read.
  IRG_VECTOR(const char *) metrics;
  irg_map metric_indices;
} reader;

static const char *text_at(reader *self, sqlite3_stmt *row, int column) {
  return irg_column_text(&self->past->arena, row, column);
}

static void read_run(sqlite3_stmt *row, void *context) {
  reader *self = context;
  IRG_PUSH(self->past->runs, (irg_past_run){sqlite3_column_int64(row, 0), text_at(self, row, 1),
                                            text_at(self, row, 2), text_at(self, row, 3),
                                            .shard_count = sqlite3_column_int(row, 4)});
}

static void read_shard(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_past_shard shard = {
      .id = sqlite3_column_int64(row, 0),
      .run = self->run,
      .number = sqlite3_column_int(row, 1),
      .machine = text_at(self, row, 2),
      .filter = text_at(self, row, 3),
      .finished = sqlite3_column_int(row, 4) != 0,
      .calibration_ns = sqlite3_column_int64(row, 5),
  };
  IRG_PUSH(self->past->shards, shard);
}

static void read_backend(sqlite3_stmt *row, void *context) {
  reader *self = context;
  IRG_PUSH(self->past->shards.items[self->shard].backends,
           (irg_backend_record){.label = text_at(self, row, 0),
                                .kind = text_at(self, row, 1),
                                .options = text_at(self, row, 2),
                                .version = text_at(self, row, 3),
                                .emulated = sqlite3_column_int(row, 4) != 0});
}

static void read_series(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_series series = {.id = sqlite3_column_int64(row, 0),
                       .case_name = text_at(self, row, 1),
                       .backend = text_at(self, row, 2),
                       .machine = text_at(self, row, 3)};
  IRG_PUSH(self->by_id, (series_entry){series.id, self->past->series.count});
  IRG_PUSH(self->past->series, series);
}

static int by_id(const void *left, const void *right) {
  int64_t a = ((const series_entry *)left)->id;
  int64_t b = ((const series_entry *)right)->id;
  return (a > b) - (a < b);
}

static irg_series *seek_series(reader *self, int64_t id) {
  while (self->cursor < self->by_id.count && self->by_id.items[self->cursor].id < id)
    self->cursor++;
  if (self->cursor == self->by_id.count || self->by_id.items[self->cursor].id != id) return NULL;
  return &self->past->series.items[self->by_id.items[self->cursor].index];
}

static const char *intern_metric(reader *self, irg_view name) {
  int index = irg_map_get(&self->metric_indices, name);
  if (index != IRG_ABSENT) return self->metrics.items[index];
  const char *copy = irg_arena_text(&self->past->arena, name.data, name.length);
  irg_map_put(&self->metric_indices, irg_view_of(copy), self->metrics.count);
  IRG_PUSH(self->metrics, copy);
  return copy;
}

// Takes {"name":1,"other":2.5} as irgate writes it. A year has millions of these, and building a
// tree for each would take longer than all the rest of the gate.
static bool read_plain_metrics(reader *self, irg_series *series, const char *text) {
  for (char separator = '{'; text[0] == separator && text[1] == '"'; separator = ',') {
    irg_view name = {text + 2, strcspn(text + 2, "\"\\")};
    const char *rest = name.data + name.length;
    if (rest[0] != '"' || rest[1] != ':') return false;
    char *end = NULL;
    double value = strtod(rest + 2, &end);
    if (end == rest + 2) return false;
    irg_series_measure(series, IRG_KIND_METRIC, intern_metric(self, name), value);
    text = end;
  }
  return text[0] == '}';
}

static void read_metrics(reader *self, irg_series *series, const char *text) {
  if (!text || read_plain_metrics(self, series, text)) return;
  json_t *metrics = json_loads(text, 0, NULL);
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(metrics, name, value) {
    if (!json_is_number(value)) continue;
    irg_series_measure(series, IRG_KIND_METRIC, intern_metric(self, irg_view_of(name)),
                       json_number_value(value));
  }
  json_decref(metrics);
}

static const char results_query[] =
    "SELECT series, program, status, expected, budget_used, latency_quartile_ns, compile_ns,"
    "  peak_memory_bytes, metrics FROM results WHERE shard = ? ORDER BY series";

enum { SERIES, PROGRAM, STATUS, EXPECTED, BUDGET, LATENCY, COMPILE, MEMORY, METRICS };

static void read_cost(irg_series *series, irg_kind kind, sqlite3_stmt *row, int column) {
  double value = sqlite3_column_double(row, column);
  if (value > 0) irg_series_measure(series, kind, NULL, value);
}

static void read_result(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_series *series = seek_series(self, sqlite3_column_int64(row, SERIES));
  if (!series) return;
  irg_point point = {self->past->shards.items[self->shard].run, self->shard,
                     sqlite3_column_int(row, PROGRAM), (uint8_t)irg_column_status(row, STATUS),
                     sqlite3_column_int(row, EXPECTED) != 0};
  if (series->points.count) {
    // Shards that overlap give a series twice. The worse status counts.
    irg_point *latest = &series->points.items[series->points.count - 1];
    if (latest->run == point.run) {
      if (point.status < latest->status) *latest = point;
      return;
    }
  }
  irg_series_add_point(series, point);
  if (point.status < IRG_STATUS_WEAK) return;  // What a failure cost says nothing.
  if (sqlite3_column_type(row, BUDGET) != SQLITE_NULL) {
    irg_series_measure(series, IRG_KIND_ACCURACY, NULL, fabs(sqlite3_column_double(row, BUDGET)));
  }
  read_cost(series, IRG_KIND_LATENCY, row, LATENCY);
  read_cost(series, IRG_KIND_COMPILE_TIME, row, COMPILE);
  read_cost(series, IRG_KIND_MEMORY, row, MEMORY);
  read_metrics(self, series, (const char *)sqlite3_column_text(row, METRICS));
}

static void read_explanation(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_series *series = seek_series(self, sqlite3_column_int64(row, 0));
  if (!series) return;
  series->message = text_at(self, row, 1);
  series->reproduce = text_at(self, row, 2);
}

// The run after which an acceptance takes effect, or -1. One made on another branch than the
// baseline holds for that branch alone.
static int accepted_run(const irg_past *past, const char *branch, const char *run_time) {
  int run = past->runs.count - 1;
  const irg_past_run *runs = past->runs.items;
  if (!branch || !run_time || strcmp(run_time, runs[run].time) > 0) return -1;
  if (strcmp(branch, past->baseline) != 0) return strcmp(branch, runs[run].branch) == 0 ? run : -1;
  while (run >= 0 && (strcmp(runs[run].time, run_time) > 0 || !irg_past_is_baseline(past, run)))
    run--;
  return run;
}

static void read_acceptance(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_series *series = seek_series(self, sqlite3_column_int64(row, 0));
  irg_acceptance acceptance = {
      .metric = text_at(self, row, 2),
      .run = accepted_run(self->past, text_at(self, row, 3), text_at(self, row, 4)),
      .status = irg_column_status(row, 5),
      .value = sqlite3_column_double(row, 6),
      .time = text_at(self, row, 7),
      .reason = text_at(self, row, 8),
  };
  const char *kind = text_at(self, row, 1);
  if (series && acceptance.run >= 0 && kind && irg_kind_from_name(kind, &acceptance.kind)) {
    IRG_PUSH(series->acceptances, acceptance);
  }
}

static bool read_runs(irg_history *history, reader *self, int64_t run_id, irg_error *error) {
  irg_past *past = self->past;
  IRG_TRY(irg_database_query(
      history,
      "WITH judged AS (SELECT id, time FROM runs WHERE ?1 IN (0, id) "
      "                ORDER BY time DESC, id DESC LIMIT 1) "
      "SELECT runs.id, runs.time, branch, commit_id, shard_count FROM runs, judged "
      "WHERE runs.id = judged.id OR (branch = ?2 AND (runs.time, runs.id) < (judged.time, "
      "judged.id)) "
      "ORDER BY runs.time, runs.id",
      IRG_SQL_VALUES(IRG_SQL_INTEGER(run_id), IRG_SQL_TEXT(past->baseline)), read_run, self,
      error));
  if (past->runs.count == 0) {
    return run_id ? irg_fail(error, "%s has no run %" PRId64, history->path, run_id)
                  : irg_fail(error, "no run has been recorded in %s", history->path);
  }
  for (self->run = 0; self->run < past->runs.count; self->run++) {
    irg_past_run *run = &past->runs.items[self->run];
    run->first_shard = past->shards.count;
    IRG_TRY(irg_database_query(history,
                               "SELECT id, number, machine, filter, finished IS NOT NULL, "
                               "calibration_ns FROM shards WHERE run = ? ORDER BY number",
                               IRG_SQL_VALUES(IRG_SQL_INTEGER(run->id)), read_shard, self, error));
    run->end_shard = past->shards.count;
  }
  return true;
}

static bool read_contents(irg_history *history, reader *self, irg_error *error) {
  const irg_past_shard *shard = &self->past->shards.items[self->shard];
  irg_sql_value id = IRG_SQL_INTEGER(shard->id);
  IRG_TRY(irg_database_query(history,
                             "SELECT label, kind, options, version, execution = 'emulated' "
                             "FROM backends WHERE shard = ? ORDER BY rowid",
                             &id, 1, read_backend, self, error));
  self->cursor = 0;
  IRG_TRY(irg_database_query(history, results_query, &id, 1, read_result, self, error));
  self->cursor = 0;
  return shard->run < self->past->runs.count - 1 ||
         irg_database_query(history,
                            "SELECT series, message, reproduce FROM results "
                            "WHERE shard = ? AND status != 'pass' ORDER BY series",
                            &id, 1, read_explanation, self, error);
}

static bool read_all(irg_history *history, reader *self, int64_t run_id, irg_error *error) {
  IRG_TRY(read_runs(history, self, run_id, error));
  IRG_TRY(irg_database_query(
      history,
      "SELECT id, case_name, backend, machine FROM series ORDER BY case_name, backend, machine",
      NULL, 0, read_series, self, error));
  if (self->by_id.count) qsort(self->by_id.items, self->by_id.count, sizeof(series_entry), by_id);
  for (self->shard = 0; self->shard < self->past->shards.count; self->shard++) {
    IRG_TRY(read_contents(history, self, error));
  }
  self->cursor = 0;
  return irg_database_query(history,
                            "SELECT series, kind, metric, branch, run_time, status, value, time, "
                            "reason FROM acceptances ORDER BY series, time DESC",
                            NULL, 0, read_acceptance, self, error);
}

bool irg_history_read_past(irg_history *history, int64_t run_id, const char *baseline,
                           irg_past *out_past, irg_error *error) {
  *out_past = (irg_past){0};
  out_past->baseline = irg_arena_text(&out_past->arena, baseline, strlen(baseline));
  reader self = {.past = out_past};
  // One snapshot, whoever writes meanwhile.
  IRG_TRY(irg_database_script(history, "SAVEPOINT past", error));
  bool ok = read_all(history, &self, run_id, error);
  sqlite3_exec(history->connection, "RELEASE past", NULL, NULL, NULL);
  free(self.by_id.items);
  free(self.metrics.items);
  irg_map_free(&self.metric_indices);
  return ok;
}
