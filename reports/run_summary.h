// A run as CI systems show it.
#ifndef IRGATE_REPORTS_RUN_SUMMARY_H
#define IRGATE_REPORTS_RUN_SUMMARY_H

#include "history/record.h"

// A suite for each backend and a test for each case. Exactly the unexpected results are failures
// or errors, and only a pass on hardware is a pass: the rest are skipped.
IRG_MUST_USE bool irg_run_write_junit(const irg_run *run, const char *path, irg_error *error);

IRG_MUST_USE bool irg_run_write_markdown(const irg_run *run, const char *path, irg_error *error);

#endif
