// Changes to a history other than recording a run. It is open for writing, and each is all or
// nothing.
#ifndef IRGATE_HISTORY_UPKEEP_H
#define IRGATE_HISTORY_UPKEEP_H

#include "history/series.h"

// They are of the past's last run. Their `run` and `time` are not read.
IRG_MUST_USE bool irg_history_accept(irg_history *history, const irg_past *past,
                                     const irg_acceptance *acceptances, int count,
                                     irg_error *error);

// A run goes only if every rule that is set lets it.
typedef struct {
  int64_t keep;        // This many of each branch's latest runs stay.
  const char *before;  // An ISO 8601 date or time, or NULL.
  int64_t days;        // Runs younger than this stay.
  const char *branch;  // A glob, or NULL.
  const char *baseline;
  bool is_dry;
} irg_prune_rules;

typedef struct {
  int removed, left;
  int spared;         // Without them the gate would forget a regression.
  bool starves_gate;  // The baseline loses runs, and keeps too few to judge a measure by.
} irg_pruning;

// Sets `spared` and `starves_gate`, given that the rules doom the baseline's first `doomed` runs.
typedef void irg_sparing(const irg_past *baseline, int doomed, irg_pruning *pruning);

IRG_MUST_USE bool irg_history_prune(irg_history *history, const irg_prune_rules *rules,
                                    irg_sparing *spare, irg_pruning *out_pruning, irg_error *error);

// Gives the space that pruning freed back to the file system.
IRG_MUST_USE bool irg_history_compact(irg_history *history, irg_error *error);

#endif
