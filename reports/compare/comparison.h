// What `irgate compare` found. The terminal and Markdown share their rows, so they say the same.
#ifndef IRGATE_REPORTS_COMPARE_COMPARISON_H
#define IRGATE_REPORTS_COMPARE_COMPARISON_H

#include "gate/comparison.h"
#include "reports/format/console.h"

// "slower" or "faster" for a time, else "higher" or "lower"; "unchanged" or "inconclusive".
const char *irg_conclusion_word(irg_measure measure, irg_conclusion conclusion);

// "B is worse: 2 regressions", "No change found" and the like.
irg_phrase irg_comparison_headline(const irg_comparison *comparison);

void irg_report_comparison(const irg_console *console, const irg_comparison *comparison);
json_t *irg_comparison_json(const irg_comparison *comparison);

// Free it.
char *irg_comparison_markdown(const irg_comparison *comparison);

#endif
