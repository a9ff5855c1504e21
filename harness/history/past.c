// Reading a past out of the history.
#include <inttypes.h>
#include <string.h>

#include "history/database.h"
#include "history/points.h"

typedef struct {
  irg_past *past;
  IRG_VECTOR(irg_series *) by_id;
  irg_series_cursor cursor;
  int run, shard;  // Being read.
} reader;

static const char *text_at(reader *self, sqlite3_stmt *row, int column) {
  return irg_column_text(&self->past->arena, row, column);
}

static void read_run(sqlite3_stmt *row, void *context) {
  reader *self = context;
  IRG_PUSH(self->past->runs, (irg_past_run){sqlite3_column_int64(row, 0), text_at(self, row, 1),
                                            text_at(self, row, 2), text_at(self, row, 3),
                                            .shard_count = sqlite3_column_int(row, 4),
                                            .age_hours = sqlite3_column_double(row, 5)});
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
      .control = text_at(self, row, 6),
      .seed = sqlite3_column_int64(row, 7),
      .dim = sqlite3_column_int64(row, 8),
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
                                .emulated = sqlite3_column_int(row, 4) != 0,
                                .runtime = text_at(self, row, 5)});
}

static void read_series(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_series series = {.id = sqlite3_column_int64(row, 0),
                       .case_name = text_at(self, row, 1),
                       .backend = text_at(self, row, 2),
                       .machine = text_at(self, row, 3)};
  IRG_PUSH(self->past->series, series);
}

static int by_id(const void *left, const void *right) {
  int64_t a = (*(irg_series *const *)left)->id;
  int64_t b = (*(irg_series *const *)right)->id;
  return (a > b) - (a < b);
}

static irg_series_cursor all_series(const reader *self) {
  return (irg_series_cursor){self->by_id.items, self->by_id.count};
}

static void read_explanation(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_series *series = irg_series_seek(&self->cursor, sqlite3_column_int64(row, 0));
  if (!series) return;
  series->message = text_at(self, row, 1);
  series->reproduce = text_at(self, row, 2);
  series->file = text_at(self, row, 3);
}

static void read_slow_takes(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_series *series = irg_series_seek(&self->cursor, sqlite3_column_int64(row, 0));
  if (series) series->twice_reached_ns = sqlite3_column_double(row, 1);
}

// The run after which an acceptance takes effect, or -1. One made on another branch than the
// baseline holds for that branch alone. Imported runs may share a time: of those, it never covers
// one after `last_known`, the last that had been recorded when it was made.
static int accepted_run(const irg_past *past, const char *branch, const char *run_time,
                        int64_t last_known) {
  int run = past->runs.count - 1;
  const irg_past_run *runs = past->runs.items;
  if (!branch || !run_time || strcmp(run_time, runs[run].time) > 0) return -1;
  if (strcmp(branch, past->baseline) != 0) return strcmp(branch, runs[run].branch) == 0 ? run : -1;
  for (; run >= 0; run--) {
    int order = strcmp(runs[run].time, run_time);
    bool is_later = order > 0 || (order == 0 && last_known && runs[run].id > last_known);
    if (!is_later && irg_past_is_baseline(past, run)) break;
  }
  return run;
}

// The baseline's first run after another branch's, or -1.
static int run_after(const irg_past *past, const char *branch, const char *run_time) {
  if (!branch || !run_time || strcmp(branch, past->baseline) == 0) return -1;
  for (int run = 0; run < past->runs.count; run++) {
    if (irg_past_is_baseline(past, run) && strcmp(past->runs.items[run].time, run_time) > 0)
      return run;
  }
  return -1;
}

static void read_acceptance(sqlite3_stmt *row, void *context) {
  reader *self = context;
  irg_series *series = irg_series_seek(&self->cursor, sqlite3_column_int64(row, 0));
  irg_acceptance acceptance = {
      .series = sqlite3_column_int64(row, 0),
      .metric = text_at(self, row, 2),
      .run = accepted_run(self->past, text_at(self, row, 3), text_at(self, row, 4),
                          sqlite3_column_int64(row, 9)),
      .status = irg_column_status(row, 5),
      .value = sqlite3_column_double(row, 6),
      .time = text_at(self, row, 7),
      .reason = text_at(self, row, 8),
      .yardstick = text_at(self, row, 10),
  };
  acceptance.is_foreign = acceptance.run < 0;
  if (acceptance.is_foreign)
    acceptance.run = run_after(self->past, text_at(self, row, 3), text_at(self, row, 4));
  const char *measure = text_at(self, row, 1);
  if (series && acceptance.run >= 0 && measure &&
      irg_measure_from_name(measure, &acceptance.measure)) {
    IRG_PUSH(series->acceptances, acceptance);
  }
}

static bool read_runs(irg_history *history, reader *self, int64_t run_id, irg_error *error) {
  irg_past *past = self->past;
  IRG_TRY(irg_database_query(
      history,
      "WITH judged AS (SELECT id, time FROM dated_runs WHERE ?1 IN (0, id) "
      "                ORDER BY time DESC, id DESC LIMIT 1) "
      "SELECT runs.id, runs.time, branch, commit_id, shard_count, "
      "  24 * (julianday('now') - julianday(runs.time)) FROM dated_runs AS runs, judged "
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
                               "calibration_ns, control, seed, dim "
                               "FROM shards WHERE run = ? ORDER BY number",
                               IRG_SQL_VALUES(IRG_SQL_INTEGER(run->id)), read_shard, self, error));
    run->end_shard = past->shards.count;
  }
  return true;
}

static bool read_details(irg_history *history, reader *self, irg_error *error) {
  const irg_past_shard *shard = &self->past->shards.items[self->shard];
  irg_sql_value id = IRG_SQL_INTEGER(shard->id);
  IRG_TRY(
      irg_database_query(history,
                         "SELECT label, kind, options, version, execution = 'emulated', runtime "
                         "FROM backends WHERE shard = ? ORDER BY rowid",
                         &id, 1, read_backend, self, error));
  if (shard->run < self->past->runs.count - 1) return true;
  self->cursor = all_series(self);
  IRG_TRY(irg_database_query(history,
                             "SELECT series, (SELECT value FROM json_each(takes, '$.latency') "
                             "  ORDER BY value DESC LIMIT 1 OFFSET 1) "
                             "FROM results WHERE shard = ? AND json_valid(takes) ORDER BY series",
                             &id, 1, read_slow_takes, self, error));
  self->cursor = all_series(self);
  return irg_database_query(history,
                            "SELECT series, iif(status != 'pass', message, NULL), "
                            "  iif(status != 'pass', reproduce, NULL), iif(program, file, NULL) "
                            "FROM results WHERE shard = ? ORDER BY series",
                            &id, 1, read_explanation, self, error);
}

static bool read_all(irg_history *history, reader *self, int64_t run_id, irg_error *error) {
  IRG_TRY(read_runs(history, self, run_id, error));
  IRG_TRY(irg_database_query(
      history,
      "SELECT id, case_name, backend, machine FROM series ORDER BY case_name, backend, machine",
      NULL, 0, read_series, self, error));
  for (int i = 0; i < self->past->series.count; i++)
    IRG_PUSH(self->by_id, &self->past->series.items[i]);
  if (self->by_id.count) qsort(self->by_id.items, self->by_id.count, sizeof(irg_series *), by_id);
  for (self->shard = 0; self->shard < self->past->shards.count; self->shard++) {
    IRG_TRY(read_details(history, self, error));
  }
  IRG_TRY(irg_read_points(history, self->past, all_series(self), error));
  self->cursor = all_series(self);
  return irg_database_query(
      history,
      "SELECT series, kind, metric, branch, coalesce(dated, run_time), status, value, time, "
      "reason, (SELECT max(run) FROM runs JOIN shards ON run = runs.id "
      "  WHERE runs.branch = acceptances.branch AND runs.time = run_time "
      "    AND finished <= acceptances.time), yardstick "
      "FROM acceptances LEFT JOIN (SELECT branch, stated_time AS run_time, min(time) AS dated"
      "  FROM dated_runs GROUP BY 1, 2) USING (branch, run_time) ORDER BY series, time DESC",
      NULL, 0, read_acceptance, self, error);
}

typedef struct {
  const char *commit;
  int64_t run_id;
} commit_search;

static void try_commit(sqlite3_stmt *row, void *context) {
  commit_search *search = context;
  if (irg_commits_agree(search->commit, (const char *)sqlite3_column_text(row, 1)))
    search->run_id = sqlite3_column_int64(row, 0);
}

bool irg_history_find_commit(irg_history *history, const char *commit, const char *branch,
                             int64_t *out_run_id, irg_error *error) {
  commit_search search = {commit, 0};
  IRG_TRY(irg_database_query(history,
                             "SELECT id, commit_id FROM dated_runs ORDER BY branch IS ?, time, id",
                             IRG_SQL_VALUES(IRG_SQL_TEXT(branch)), try_commit, &search, error));
  *out_run_id = search.run_id;
  return true;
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
  return ok;
}
