// What `irgate localize` found, in the terminal and as JSON.
#ifndef IRGATE_CLI_LOCALIZE_REPORT_H
#define IRGATE_CLI_LOCALIZE_REPORT_H

#include "cli/triage.h"
#include "triage/nonfinite.h"
#include "triage/passes.h"

typedef struct {
  irg_triage triage;
  irg_culprit culprit;
  irg_birth birth;
  bool has_finding;  // With --passes.
  irg_pass_finding finding;
  json_t *sides;  // With --against.
} irg_localization;

void irg_report_localization(const irg_console *console, const irg_localization *self);
json_t *irg_localization_json(const irg_localization *self);

// The document for the dumps at `path`, without a backend.
json_t *irg_dumps_json(const char *path, const irg_pass_finding *finding);

#endif
