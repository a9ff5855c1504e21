// What `localize --passes` and a bug report say of a compiler's passes.
#ifndef IRGATE_CLI_PASS_REPORT_H
#define IRGATE_CLI_PASS_REPORT_H

#include "reports/format/console.h"
#include "triage/passes.h"

// Whole lines, of which the first names the pass or the dispatch. Free them.
char *irg_pass_story(const irg_pass_finding *finding);

void irg_report_pass(const irg_console *console, const irg_pass_finding *finding);

// The members `pass`, `dispatch` and `passes`.
json_t *irg_pass_json(const irg_pass_finding *finding);

// As much of it as suits a terminal, in colour.
void irg_print_diff(const irg_console *console, const char *diff);

#endif
