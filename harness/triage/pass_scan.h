// The part of passes.h that logs and live compilers share: going through the dumps of a pipeline.
#ifndef IRGATE_TRIAGE_PASS_SCAN_H
#define IRGATE_TRIAGE_PASS_SCAN_H

#include "triage/dump_program.h"
#include "triage/dumps.h"
#include "triage/passes.h"

typedef struct {
  const irg_pipeline *pipeline;
  int next;               // The dump to go on with.
  irg_text module;        // As the one before that left it.
  irg_text good;          // The last module whose result was right; empty if there is none.
  bool is_abroad;         // The dumps at hand are of another module.
  bool blames_narrowing;  // See `irg_pass_finding.narrowing`.
  bool blames_straying;   // See `irg_pass_finding.strays`.
} irg_scan;

irg_scan irg_scan_copy(const irg_scan *scan);
void irg_scan_free(irg_scan *scan);

// Goes on to the first dump whose result breaks the criterion, and puts it in the finding. With
// `stops_at_stranger`, it also stops behind one that reads but takes other data, from which the
// caller can start again.
IRG_MUST_USE bool irg_scan_for_pass(irg_scan *scan, const irg_forebear *forebear,
                                    const irg_criterion *criterion, bool stops_at_stranger,
                                    irg_pass_finding *finding, irg_error *error);

// Names the first pass that itself failed, if one did.
bool irg_find_failed_pass(const irg_pipeline *pipeline, irg_pass_finding *finding);

#endif
