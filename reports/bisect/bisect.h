// What `irgate bisect` found.
#ifndef IRGATE_REPORTS_BISECT_BISECT_H
#define IRGATE_REPORTS_BISECT_BISECT_H

#include "bisect/search.h"
#include "reports/format/console.h"

typedef struct {
  const irg_build_row *builds;
  const irg_evidence *evidence;
  irg_bisect_steps steps, suspects;
  irg_strings commands;  // By step: one that takes it further, or NULL.
} irg_bisect_report;

// As short as it can be, for a line of text.
irg_phrase irg_build_phrase(const irg_build_row *builds, int index);

void irg_report_bisect(const irg_console *console, const irg_bisect_report *report);
json_t *irg_bisect_json(const irg_bisect_report *report);

#endif
