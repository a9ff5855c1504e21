// Google Benchmark's JSON as a run, so that timings from other tools can be gated and drawn.
#ifndef IRGATE_HISTORY_IMPORT_H
#define IRGATE_HISTORY_IMPORT_H

#include "history/history.h"

// An instant as the history stores it.
typedef struct {
  char text[40];
} irg_timestamp;

// Takes an ISO 8601 date, with or without a time and a zone. Without a zone it is in UTC.
IRG_MUST_USE bool irg_timestamp_parse(const char *text, irg_timestamp *out_timestamp);

// Adds a result on the run's first backend for each benchmark. Gives the file's date as it is
// written, or NULL; free it.
IRG_MUST_USE bool irg_read_benchmarks(const char *path, irg_run *run, char **out_date,
                                      irg_error *error);

// Records the run and sets its id, unless the history already has the same timings under the same
// names and time. Counting a night twice would hide its noise.
IRG_MUST_USE bool irg_history_import(irg_history *history, irg_run *run, bool *out_is_new,
                                     irg_error *error);

#endif
