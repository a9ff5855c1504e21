// How far each scalar of an output has deviated, over runs of one kind.
#ifndef IRGATE_VERDICT_RUN_RECORD_H
#define IRGATE_VERDICT_RUN_RECORD_H

#include "verdict/tolerance_state.h"

// The two largest deviations of one scalar, and the run that had the largest.
typedef struct {
  double largest, second;
  uint8_t run;
} irg_deviation;

// Zero-initialise it, and free `largest`.
typedef struct {
  // The parts of each scalar's deviation, in one allocation. NULL while nothing has deviated.
  double *largest, *second;
  uint8_t *runs;
  int run_count;
  bool exaggerates[IRG_MAX_VARIANTS];
  double worst_norm, worst_bias;
} irg_run_record;

// Adds a run, whose distances from `base` were exaggerated `gain` times.
IRG_MUST_USE bool irg_record_run(const irg_tolerance *tolerance, irg_run_record *record,
                                 const irg_tensor *variant, const irg_tensor *base, double gain,
                                 irg_error *error);

static inline irg_deviation irg_deviation_at(const irg_run_record *record, int64_t position) {
  if (!record->largest) return (irg_deviation){0};
  return (irg_deviation){record->largest[position], record->second[position],
                         record->runs[position]};
}

#endif
