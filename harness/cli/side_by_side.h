// One case on two builds: the time of each kernel, the counts that differ, and a diff of the IR.
#ifndef IRGATE_CLI_SIDE_BY_SIDE_H
#define IRGATE_CLI_SIDE_BY_SIDE_H

#include "reports/format/console.h"
#include "triage/rivalry.h"

// An object with `breakdown`, `counts`, `diff` and `excuses`: see docs/guides/triage.md.
json_t *irg_side_by_side(const irg_rivalry *rivalry, const irg_prepared *prepared);

void irg_report_side_by_side(const irg_console *console, const irg_rivalry *rivalry,
                             const json_t *sides);

#endif
