// The history for other tools. docs/reference/history.md describes both formats.
#ifndef IRGATE_HISTORY_EXPORT_H
#define IRGATE_HISTORY_EXPORT_H

#include <stdio.h>

#include "history/history.h"

// Which results. What is 0 or NULL does not narrow them.
typedef struct {
  int64_t run;
  const char *branch, *backend;
  const char *filter;  // A glob for the names of cases.
} irg_export_scope;

// A row for each result, oldest first. No text in it is a formula to a spreadsheet.
IRG_MUST_USE bool irg_history_export_csv(irg_history *history, irg_export_scope scope, FILE *stream,
                                         irg_error *error);

// One run, by default the branch's latest, as Google Benchmark's JSON.
IRG_MUST_USE bool irg_history_export_benchmark(irg_history *history, irg_export_scope scope,
                                               FILE *stream, irg_error *error);

#endif
