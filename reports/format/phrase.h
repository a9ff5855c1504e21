// Numbers, statuses and changes in the words that every report uses for them.
#ifndef IRGATE_REPORTS_FORMAT_PHRASE_H
#define IRGATE_REPORTS_FORMAT_PHRASE_H

#include <stdint.h>

#include "base/macros.h"
#include "result/measure.h"
#include "result/status.h"

// Returned by value: `irg_duration_phrase(ns).text`.
typedef struct {
  char text[200];
} irg_phrase;

irg_phrase irg_phrase_of(const char *format, ...) IRG_PRINTF(1, 2);
irg_phrase irg_duration_phrase(int64_t ns);                       // "1.25 ms"
irg_phrase irg_bytes_phrase(int64_t bytes);                       // "312 MB"
irg_phrase irg_count_phrase(int64_t count, const char *noun);     // "1 case", "2 cases"
irg_phrase irg_count_clause(int64_t count, const char *noun);     // ", 2 cases"; nothing for none
irg_phrase irg_tally_phrase(const int counts[IRG_STATUS_COUNT]);  // "1 fail, 12 pass"
irg_phrase irg_commit_phrase(const char *commit);                 // "5d41402abc4b"

// "1.20 ms", "312 MB", "12%"; nothing for NaN.
irg_phrase irg_measure_phrase(irg_measure measure, double value);

// "latency rose 15.2%, from 1.20 ms to 1.38 ms".
irg_phrase irg_movement_phrase(irg_measure measure, const char *metric, double before,
                               double after);

// "pass became fail". Equal statuses differ in whether they were emulated.
irg_phrase irg_status_change_phrase(irg_status before, irg_status after, bool is_worse);

// "peak memory", or the metric's own name.
irg_phrase irg_measure_title(irg_measure measure, const char *metric);
irg_phrase irg_capitalized(irg_phrase phrase);

#endif
