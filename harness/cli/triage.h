// What `localize` and `reduce` start from: one case, tried once on one backend.
#ifndef IRGATE_CLI_TRIAGE_H
#define IRGATE_CLI_TRIAGE_H

#include "cli/case_flags.h"
#include "cli/selection.h"
#include "reports/format/console.h"
#include "triage/localize.h"

// clang-format off
#define IRG_TRIAGE_FLAGS \
  {"backend", "SPEC", "The backend on which the case fails", false}, \
  {"against", "SPEC", "Count it as a failure to be slower or less accurate than this build", false}, \
  {"kind", "KIND", "Which of those: latency or accuracy (default: accuracy, else latency)", false}, \
  {"filter", "GLOB", "Which case of the file, by name (default: the first that fails)", true}, \
  IRG_MODULE_FLAG, \
  IRG_FUNCTION_FLAG, \
  IRG_TIMEOUT_FLAG, \
  IRG_CASE_FLAGS
// clang-format on

// Zero-initialise it. It must not move.
typedef struct {
  irg_backend_spec specs[IRG_RIVALRY_SIDES];  // The rival's only with --against.
  irg_backend backends[IRG_RIVALRY_SIDES];
  irg_rivalry rivalry;  // Its `backends` likewise.
  unsigned measures;    // In which the rival is tried: bit `1 << measure` for each.
  irg_sources sources;
  irg_case_file file;
  irg_case_options options;

  int tried_count;  // Of the file's cases. The last one is kept.
  char *name;
  irg_case *test;
  const irg_prepared *prepared;
  irg_original original;
  irg_subgraph whole;
  irg_status status;  // The case's own, whatever it is held against.
  irg_tester tester;  // Its `sought` is the case's outcome, which may be a pass.
  irg_console progress;
  bool is_quiet;  // It shows none.
} irg_triage;

// Close it in either case.
IRG_MUST_USE bool irg_triage_open(const irg_arguments *arguments, irg_triage *self,
                                  irg_error *error);
void irg_triage_close(irg_triage *self);

// The case, if what failed was the whole of it; NULL for a stage.
const irg_prepared *irg_triage_written(const irg_triage *self);

void irg_triage_show_step(const irg_triage *self, double share, const char *text);

// An observer of the tester, whose context is the triage.
void irg_triage_show_try(void *triage, const irg_subgraph *subgraph, const irg_symptom *symptom);

// Says that no case failed. Free it.
char *irg_triage_acquittal(const irg_triage *self);

// Why a case that fails has no part that does.
const char *irg_triage_why_no_part_fails(const irg_triage *self);

#endif
