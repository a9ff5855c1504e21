// The document that `irgate run --json` writes. docs/commands.md describes it, and its members keep
// their meaning in every later release.
#ifndef IRGATE_REPORTS_RUN_JSON_H
#define IRGATE_REPORTS_RUN_JSON_H

#include "history/history.h"

json_t *irg_run_json(const irg_run *run);

// That of `irgate history list --json`.
json_t *irg_run_list_json(const irg_run_list *list);

#endif
