// Recording a run as it goes.
#include "history/database.h"

#define NOW "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"

static bool insert_run(irg_history *history, irg_run *run, irg_error *error) {
  IRG_TRY(irg_database_run(
      history, "INSERT INTO runs (time, commit_id, branch) VALUES (" NOW ", ?, ?) RETURNING id",
      IRG_SQL_VALUES(IRG_SQL_TEXT(run->commit), IRG_SQL_TEXT(run->branch)), &run->id, error));
  IRG_TRY(irg_database_run(
      history,
      "INSERT INTO shards (uid, run, machine, started, irgate_version, seed, dim, filter) "
      "VALUES (lower(hex(randomblob(16))), ?, ?, " NOW ", ?, ?, ?, ?) RETURNING id",
      IRG_SQL_VALUES(IRG_SQL_INTEGER(run->id), IRG_SQL_TEXT(run->machine),
                     IRG_SQL_TEXT(IRGATE_VERSION), IRG_SQL_INTEGER(run->seed),
                     irg_sql_nonzero(run->dim), IRG_SQL_TEXT(run->filter)),
      &history->shard, error));
  for (int i = 0; i < run->backends.count; i++) {
    const irg_backend_record *backend = &run->backends.items[i];
    IRG_TRY(irg_database_run(
        history,
        "INSERT INTO backends (shard, label, kind, options, version, execution) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        IRG_SQL_VALUES(IRG_SQL_INTEGER(history->shard), IRG_SQL_TEXT(backend->label),
                       IRG_SQL_TEXT(backend->kind), IRG_SQL_TEXT(backend->options),
                       IRG_SQL_TEXT(backend->version),
                       IRG_SQL_TEXT(irg_backend_execution(backend))),
        NULL, error));
  }
  return true;
}

bool irg_history_begin_run(irg_history *history, irg_run *run, irg_error *error) {
  IRG_TRY(irg_database_begin(history, error));
  return irg_database_end(history, insert_run(history, run, error), error);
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
  bool timed = result->samples_ns.count > 0;
  char *samples = timed ? format_samples(result) : NULL;
  const irg_sql_value values[] = {
      IRG_SQL_INTEGER(history->shard),
      IRG_SQL_INTEGER(series),
      irg_sql_nonzero(program),
      IRG_SQL_TEXT(result->file),
      IRG_SQL_TEXT(irg_status_name(result->status)),
      IRG_SQL_TEXT(irg_phase_name(result->phase)),
      IRG_SQL_INTEGER(result->expected),
      IRG_SQL_TEXT(result->oracle),
      IRG_SQL_REAL(result->max_abs),
      IRG_SQL_REAL(result->budget_used),
      irg_sql_nonzero(result->compile_ns),
      irg_sql_nonzero(result->peak_memory_bytes),
      irg_sql_nonzero(timed ? irg_result_median_ns(result) : 0),
      irg_sql_nonzero(result->batch),
      IRG_SQL_TEXT(samples),
      IRG_SQL_TEXT(result->message),
  };
  bool ok = irg_database_run(
      history,
      "INSERT INTO results (shard, series, program, file, status, phase, expected, oracle, "
      "max_abs, "
      "budget_used, compile_ns, peak_memory_bytes, latency_ns, batch, samples_ns, message) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      values, IRG_COUNT_OF(values), NULL, error);
  free(samples);
  return ok;
}

bool irg_history_add_result(irg_history *history, const irg_run *run, const irg_result *result,
                            irg_error *error) {
  IRG_TRY(irg_database_begin(history, error));
  return irg_database_end(history, insert_result(history, run, result, error), error);
}

bool irg_history_finish_run(irg_history *history, irg_error *error) {
  return irg_database_run(history, "UPDATE shards SET finished = " NOW " WHERE id = ?",
                          IRG_SQL_VALUES(IRG_SQL_INTEGER(history->shard)), NULL, error);
}
