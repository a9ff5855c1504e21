// Recording a run as it goes.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "history/values.h"

// A time that the run states, spelled so that times sort as text; else the present.
#define TIME_OR_NOW(parameter) "strftime('%Y-%m-%dT%H:%M:%fZ', coalesce(" parameter ", 'now'))"

static int shard_number(const irg_run *run) { return IRG_MAX(run->shard_number, 1); }
static int shard_count(const irg_run *run) { return IRG_MAX(run->shard_count, 1); }

typedef struct {
  int64_t id;
  int shard_count;
  bool same_commit, same_branch, is_taken, is_stale;
} keyed_run;

static void read_keyed_run(sqlite3_stmt *row, void *out_run) {
  *(keyed_run *)out_run = (keyed_run){sqlite3_column_int64(row, 0), sqlite3_column_int(row, 1),
                                      sqlite3_column_int(row, 2),   sqlite3_column_int(row, 3),
                                      sqlite3_column_int(row, 4),   sqlite3_column_int(row, 5)};
}

// Such a key is the same every night that the compiler has not changed.
static bool has_fallback_key(const irg_run *run) {
  return strcmp(run->run_key, run->commit ? run->commit : "local") == 0;
}

// Leaves `run->id` at 0 if this is the first shard with its key.
static bool find_keyed_run(irg_history *history, irg_run *run, irg_error *error) {
  if (!run->run_key) return irg_fail(error, "a shard needs a run key; give --run-key");
  keyed_run found = {0};
  IRG_TRY(irg_database_query(history,
                             "SELECT id, shard_count, commit_id IS ?, branch IS ?,"
                             "  EXISTS (SELECT 1 FROM shards WHERE run = runs.id AND number = ?),"
                             "  abs(julianday(time) - julianday(coalesce(?, 'now'))) > 0.5 "
                             "FROM runs WHERE run_key = ? AND shard_count > 1",
                             IRG_SQL_VALUES(IRG_SQL_TEXT(run->commit), IRG_SQL_TEXT(run->branch),
                                            IRG_SQL_INTEGER(shard_number(run)),
                                            IRG_SQL_TEXT(run->time), IRG_SQL_TEXT(run->run_key)),
                             read_keyed_run, &found, error));
  if (!found.id) return true;
  const char *clash = found.shard_count != shard_count(run)     ? "another number of shards"
                      : !found.same_commit                      ? "another commit"
                      : !found.same_branch                      ? "another branch"
                      : found.is_taken                          ? "a different shard of that number"
                      : found.is_stale && has_fallback_key(run) ? "a start more than 12 hours away"
                                                                : NULL;
  if (clash) {
    return irg_fail(error,
                    "shard %d/%d cannot join run %" PRId64
                    " of %s, which has the same key, '%s', and %s; give each run its own --run-key",
                    shard_number(run), shard_count(run), found.id, history->path, run->run_key,
                    clash);
  }
  run->id = found.id;
  return true;
}

bool irg_database_join_run(irg_history *history, irg_run *run, irg_error *error) {
  run->id = 0;
  IRG_TRY(shard_count(run) == 1 || find_keyed_run(history, run, error));
  return run->id ||
         irg_database_run(history,
                          "INSERT INTO runs (time, commit_id, branch, run_key, shard_count) "
                          "VALUES (" TIME_OR_NOW("?") ", ?, ?, ?, ?) RETURNING id",
                          IRG_SQL_VALUES(IRG_SQL_TEXT(run->time), IRG_SQL_TEXT(run->commit),
                                         IRG_SQL_TEXT(run->branch), IRG_SQL_TEXT(run->run_key),
                                         IRG_SQL_INTEGER(shard_count(run))),
                          &run->id, error);
}

static bool insert_run(irg_history *history, irg_run *run, const char *listing, irg_error *error) {
  IRG_TRY(irg_database_join_run(history, run, error));
  history->sharded_run = shard_count(run) > 1 ? run->id : 0;
  IRG_TRY(irg_database_run(
      history,
      "INSERT INTO shards (uid, run, number, machine, irgate_version, seed, dim, filter, "
      "calibration_ns, control, started) "
      "VALUES (lower(hex(randomblob(16))) || coalesce('.' || ?, ''), ?, ?, ?, ?, ?, ?, ?, "
      "?, ?, " TIME_OR_NOW("?") ") RETURNING id",
      IRG_SQL_VALUES(IRG_SQL_TEXT(history->sharded_run ? listing : NULL), IRG_SQL_INTEGER(run->id),
                     IRG_SQL_INTEGER(shard_number(run)), IRG_SQL_TEXT(run->machine),
                     IRG_SQL_TEXT(IRGATE_VERSION), IRG_SQL_INTEGER(run->seed),
                     irg_sql_nonzero(run->dim), IRG_SQL_TEXT(run->filter),
                     irg_sql_nonzero(run->calibration_ns), IRG_SQL_TEXT(run->control),
                     IRG_SQL_TEXT(run->time)),
      &history->shard, error));
  for (int i = 0; i < run->backends.count; i++) {
    const irg_backend_record *backend = &run->backends.items[i];
    IRG_TRY(irg_database_run(
        history,
        "INSERT INTO backends (shard, label, kind, options, version, execution, runtime) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        IRG_SQL_VALUES(IRG_SQL_INTEGER(history->shard), IRG_SQL_TEXT(backend->label),
                       IRG_SQL_TEXT(backend->kind), IRG_SQL_TEXT(backend->options),
                       IRG_SQL_TEXT(backend->version), IRG_SQL_TEXT(irg_backend_execution(backend)),
                       IRG_SQL_TEXT(backend->runtime)),
        NULL, error));
  }
  return !history->sharded_run || irg_database_check_shard_fits(history, history->shard, error);
}

bool irg_history_begin_shard(irg_history *history, irg_run *run, const char *listing,
                             irg_error *error) {
  IRG_TRY(irg_database_begin(history, error));
  return irg_database_end(history, insert_run(history, run, listing, error), error);
}

static bool intern_series(irg_history *history, const irg_run *run, const irg_result *result,
                          int64_t *out_id, irg_error *error) {
  const irg_sql_value key[] = {IRG_SQL_TEXT(result->case_name),
                               IRG_SQL_TEXT(run->backends.items[result->backend].label),
                               IRG_SQL_TEXT(run->machine)};
  IRG_TRY(irg_database_run(
      history, "SELECT id FROM series WHERE case_name = ? AND backend = ? AND machine = ?", key,
      IRG_COUNT_OF(key), out_id, error));
  return *out_id ||
         irg_database_run(
             history,
             "INSERT INTO series (case_name, backend, machine) VALUES (?, ?, ?) RETURNING id", key,
             IRG_COUNT_OF(key), out_id, error);
}

static bool intern_program(irg_history *history, const irg_result *result, int64_t *out_id,
                           irg_error *error) {
  irg_sql_value fingerprint = IRG_SQL_TEXT(result->fingerprint);
  irg_sql_value generator = IRG_SQL_INTEGER(result->generator_version);
  IRG_TRY(irg_database_run(
      history, "SELECT id FROM programs WHERE fingerprint = ? AND generator_version = ?",
      IRG_SQL_VALUES(fingerprint, generator), out_id, error));
  if (*out_id) return true;
  char *ops = json_dumps(result->ops, JSON_COMPACT);
  bool ok = irg_database_run(
      history,
      "INSERT INTO programs (fingerprint, generator_version, ops) VALUES (?, ?, ?) RETURNING id",
      IRG_SQL_VALUES(fingerprint, generator, IRG_SQL_TEXT(ops ? ops : "{}")), out_id, error);
  free(ops);
  return ok;
}

static char *format_samples(const irg_result *result) {
  json_t *samples = irg_result_samples_json(result);
  char *text = json_dumps(samples, JSON_COMPACT);
  json_decref(samples);
  return text;
}

static bool insert_result(irg_history *history, const irg_run *run, const irg_result *result,
                          irg_error *error) {
  int64_t series = 0;
  int64_t program = 0;
  IRG_TRY(intern_series(history, run, result, &series, error));
  IRG_TRY(!result->fingerprint || intern_program(history, result, &program, error));
  char *samples = result->samples_ns.count ? format_samples(result) : NULL;
  char *takes = json_dumps(result->takes, JSON_COMPACT | JSON_REAL_PRECISION(9));
  char *breakdown = json_dumps(result->breakdown, JSON_COMPACT | JSON_REAL_PRECISION(9));
  enum { FIRST_VALUE = 26 };
  irg_sql_value values[FIRST_VALUE + IRG_MEASURE_COUNT] = {
      IRG_SQL_INTEGER(history->shard),
      IRG_SQL_INTEGER(series),
      irg_sql_nonzero(program),
      IRG_SQL_TEXT(irg_status_name(result->status)),
      IRG_SQL_INTEGER(result->expected),
      IRG_SQL_TEXT(irg_phase_name(result->phase)),
      IRG_SQL_TEXT(result->file),
      IRG_SQL_TEXT(result->oracle),
      IRG_SQL_REAL(result->max_abs),
      irg_sql_nonzero(irg_result_median_ns(result)),
      irg_sql_nonzero(result->batch),
      IRG_SQL_TEXT(samples),
      IRG_SQL_TEXT(result->source),
      IRG_SQL_TEXT(result->generated),
      IRG_SQL_TEXT(result->expectation),
      IRG_SQL_TEXT(result->message),
      IRG_SQL_TEXT(result->reproduce),
      IRG_SQL_TEXT(result->localize),
      IRG_SQL_REAL(result->has_detects ? result->detects : NAN),
      IRG_SQL_TEXT(result->needed),
      IRG_SQL_TEXT(result->input_set),
      IRG_SQL_TEXT(result->yardstick),
      IRG_SQL_TEXT(result->code),
      IRG_SQL_REAL(result->control_ratio > 0 ? result->control_ratio : NAN),
      IRG_SQL_TEXT(takes),
      IRG_SQL_TEXT(breakdown),
  };
  char *metrics = NULL;
  int count = FIRST_VALUE + irg_bind_values(result, values + FIRST_VALUE, &metrics);
  bool ok = irg_database_run(history,
                             "INSERT INTO results (shard, series, program, " IRG_RESULT_COLUMNS
                             ") VALUES (?, ?, ?, " IRG_RESULT_PARAMETERS ")",
                             values, count, NULL, error);
  free(samples);
  free(takes);
  free(breakdown);
  free(metrics);
  return ok;
}

bool irg_history_add_result(irg_history *history, const irg_run *run, const irg_result *result,
                            irg_error *error) {
  IRG_TRY(irg_database_begin(history, error));
  return irg_database_end(history, insert_result(history, run, result, error), error);
}

bool irg_history_replace_result(irg_history *history, const irg_run *run, const irg_result *result,
                                irg_error *error) {
  IRG_TRY(irg_database_begin(history, error));
  int64_t series = 0;
  bool ok =
      intern_series(history, run, result, &series, error) &&
      irg_database_run(history, "DELETE FROM results WHERE shard = ? AND series = ?",
                       IRG_SQL_VALUES(IRG_SQL_INTEGER(history->shard), IRG_SQL_INTEGER(series)),
                       NULL, error) &&
      insert_result(history, run, result, error);
  return irg_database_end(history, ok, error);
}

bool irg_history_set_calibration(irg_history *history, int64_t calibration_ns, irg_error *error) {
  return irg_database_run(
      history, "UPDATE shards SET calibration_ns = ? WHERE id = ?",
      IRG_SQL_VALUES(irg_sql_nonzero(calibration_ns), IRG_SQL_INTEGER(history->shard)), NULL,
      error);
}

bool irg_history_finish_run(irg_history *history, irg_error *error) {
  IRG_TRY(!history->sharded_run ||
          irg_database_check_cases_differ(history, history->sharded_run, error));
  return irg_database_run(history, "UPDATE shards SET finished = " IRG_SQL_NOW " WHERE id = ?",
                          IRG_SQL_VALUES(IRG_SQL_INTEGER(history->shard)), NULL, error);
}

bool irg_history_add_run(irg_history *history, irg_run *run, irg_error *error) {
  IRG_TRY(irg_database_begin(history, error));
  bool ok = insert_run(history, run, NULL, error);
  for (int i = 0; ok && i < run->results.count; i++) {
    ok = insert_result(history, run, &run->results.items[i], error);
  }
  return irg_database_end(history, ok && irg_history_finish_run(history, error), error);
}
