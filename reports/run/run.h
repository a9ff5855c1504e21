// What `irgate run` says of a run: in the terminal, as JSON, and as CI systems show it. All work
// from the run in memory, so they come out whole even where the history could not be written.
#ifndef IRGATE_REPORTS_RUN_RUN_H
#define IRGATE_REPORTS_RUN_RUN_H

#include "history/history.h"
#include "reports/format/console.h"

// What went wrong, worst first, and then a table of what matched.
void irg_report_results(const irg_console *console, const irg_run *run);

// The slowest kernels of each timed result, for `--breakdown`.
void irg_report_breakdowns(const irg_console *console, const irg_run *run);

// Each backend's counts, and the verdict. `history_path` is where it is recorded, or NULL.
void irg_report_summary(const irg_console *console, const irg_run *run, const char *history_path);

// docs/reference/commands.md describes it, and its members keep their meaning in every later
// release.
json_t *irg_run_json(const irg_run *run);
// One of its backends, without the counts.
json_t *irg_backend_json(const irg_backend_record *backend);

// A suite for each backend and a test for each case. Exactly the unexpected results are failures
// or errors, and only a pass on hardware is a pass: the rest are skipped. `trouble` is why the
// command exits with 2, or NULL. Free the texts.
char *irg_run_junit(const irg_run *run, const char *trouble);
char *irg_run_markdown(const irg_run *run);

// For `irgate history list`.
void irg_report_run_list(const irg_console *console, const irg_run_list *list);
json_t *irg_run_list_json(const irg_run_list *list);

#endif
