// irgate history
#include "cli/history_flags.h"
#include "reports/run/run.h"

static irg_exit list(const irg_arguments *arguments, irg_error *error) {
  irg_report_files files;
  if (!irg_history_report_files(arguments, &files, error)) return IRG_EXIT_UNABLE;
  const char *path = irg_flag_text(arguments, "db", IRG_DEFAULT_HISTORY);
  irg_history *history = irg_history_open(path, IRG_HISTORY_READ, error);
  irg_run_list runs = {0};
  bool ok = history && irg_history_list_runs(history, &runs, error);
  irg_history_close(history);
  ok = ok && (!files.json || irg_json_write(files.json, irg_run_list_json(&runs), error));
  if (ok) irg_report_run_list(&files.console, &runs);
  irg_run_list_free(&runs);
  return ok ? IRG_EXIT_OK : IRG_EXIT_UNABLE;
}

static const irg_flag list_flags[] = {IRG_DB_FLAG, IRG_JSON_FLAG, {0}};

const irg_command irg_history_list_command = {
    .name = "history list",
    .operands = "",
    .summary = "List the recorded runs",
    .details = "The latest comes last. One that is still going, or was killed, is unfinished.",
    .flags = list_flags,
    .examples = "irgate history list --db nightly.db",
    .run = list,
};
