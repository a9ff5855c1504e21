// Accepting regressions.
#include "history/database.h"
#include "history/upkeep.h"

static bool insert(irg_history *history, const irg_past_run *run, const irg_change *change,
                   const char *reason, irg_error *error) {
  const char *status =
      change->kind == IRG_KIND_STATUS ? irg_status_name(change->status_after) : NULL;
  return irg_database_run(
      history,
      "INSERT INTO acceptances (series, kind, metric, branch, run_time, status, value, reason, "
      "uid, time) VALUES (?, ?, ?, ?, ?, ?, ?, ?, lower(hex(randomblob(16))), " IRG_SQL_NOW ")",
      IRG_SQL_VALUES(IRG_SQL_INTEGER(change->series->id), IRG_SQL_TEXT(irg_kind_name(change->kind)),
                     IRG_SQL_TEXT(change->metric), IRG_SQL_TEXT(run->branch),
                     IRG_SQL_TEXT(run->time), IRG_SQL_TEXT(status), IRG_SQL_REAL(change->after),
                     IRG_SQL_TEXT(reason)),
      NULL, error);
}

bool irg_history_accept(irg_history *history, const irg_past *past, const irg_changes *regressions,
                        const char *reason, irg_error *error) {
  const irg_past_run *run = &past->runs.items[past->runs.count - 1];
  IRG_TRY(irg_database_begin(history, error));
  bool ok = true;
  for (int i = 0; ok && i < regressions->count; i++) {
    ok = insert(history, run, &regressions->items[i], reason, error);
  }
  return irg_database_end(history, ok, error);
}
