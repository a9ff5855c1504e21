// How far a run has come: a bar on a terminal, and elsewhere a line now and then.
#ifndef IRGATE_REPORTS_RUN_PROGRESS_H
#define IRGATE_REPORTS_RUN_PROGRESS_H

#include "reports/format/console.h"
#include "result/result.h"

typedef struct {
  irg_console console;
  int file_count, files_done;
  int counts[IRG_STATUS_COUNT];
  int64_t shown_ns;
} irg_progress;

irg_progress irg_progress_start(FILE *stream, int file_count);

// Without a bar, an unexpected result is named at once: a CI job may be killed before the report.
void irg_progress_result(irg_progress *progress, const irg_run *run, const irg_result *result);
void irg_progress_warning(irg_progress *progress, const char *text);
void irg_progress_file_done(irg_progress *progress);

// For a search: a bar that is `share` full on a terminal, and elsewhere a line.
void irg_progress_step(const irg_console *console, double share, const char *text);
void irg_progress_erase(const irg_console *console);

// Removes the bar. Warnings may still follow.
void irg_progress_finish(irg_progress *progress);

#endif
