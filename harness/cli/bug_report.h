// The Markdown that `reduce` leaves beside its case, to be pasted into a compiler's bug tracker.
#ifndef IRGATE_CLI_BUG_REPORT_H
#define IRGATE_CLI_BUG_REPORT_H

#include "cli/triage.h"
#include "triage/passes.h"

typedef struct {
  const irg_triage *triage;
  const irg_symptom *symptom;   // Of the reduced case.
  const irg_subgraph *reduced;  // NULL if the text was kept whole.
  const irg_pass_finding *finding;
  const json_t *sides;  // As `irg_side_by_side` gives them; NULL without a rival.
  const char *model;    // Its path.
  const char *command;  // That shows the failure with irgate, in the folder.
  bool has_script;
} irg_bug;

// Free it.
char *irg_bug_report(const irg_bug *bug);

#endif
