// Reports for the terminal.
#ifndef IRGATE_REPORTS_TERMINAL_H
#define IRGATE_REPORTS_TERMINAL_H

#include "history/history.h"
#include "reports/console.h"

// What went wrong, worst first, and then a table of what matched.
void irg_report_results(const irg_console *console, const irg_run *run);

// Each backend's counts, and the verdict. `history_path` is where it is recorded, or NULL.
void irg_report_summary(const irg_console *console, const irg_run *run, const char *history_path);

void irg_report_run_list(const irg_console *console, const irg_run_list *list);

#endif
