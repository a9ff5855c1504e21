// What `irgate inspect` found, for people. It is drawn from the JSON, so it says nothing more.
#ifndef IRGATE_REPORTS_INSPECT_INSPECTION_H
#define IRGATE_REPORTS_INSPECT_INSPECTION_H

#include "base/json.h"
#include "reports/format/console.h"

// `inspection` is the document that `inspect --json` writes.
void irg_report_inspection(const irg_console *console, const json_t *inspection);

#endif
