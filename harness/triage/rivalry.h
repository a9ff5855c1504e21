// "Slower than that build" and "less accurate than that build" as failures, so that the searches
// for a wrong result can look for those too.
#ifndef IRGATE_TRIAGE_RIVALRY_H
#define IRGATE_TRIAGE_RIVALRY_H

#include "run/backend.h"

enum { IRG_SUSPECT, IRG_RIVAL, IRG_RIVALRY_SIDES };

// What each side gave: a time in nanoseconds, or the share of the tolerance that it used.
typedef struct {
  double values[IRG_RIVALRY_SIDES];
} irg_scores;

typedef struct {
  irg_backend *backends;  // By side.
  irg_measure measure;    // Latency or accuracy.
  irg_scores whole;
  int op_count;  // Of the whole.
  // A part must lose its share of the time that the whole does. That leads to the op that matters,
  // and not to the first that is slower. Once sizes shrink, the ratio alone counts.
  bool wants_share;
} irg_rivalry;

// Times the whole in turns and in fresh processes, until it is slower or not. Sets `whole`.
IRG_MUST_USE bool irg_rivalry_time_whole(irg_rivalry *rivalry, const irg_message *program,
                                         bool *out_is_slower, irg_error *error);

// Whether a part is slower by enough to explain the whole.
bool irg_rivalry_is_slower(const irg_rivalry *rivalry, const irg_message *program, int op_count,
                           irg_scores *out_scores);

bool irg_is_less_accurate(irg_scores scores);

// "it takes 10.2 ms, 23 times the 0.444 ms of old"
void irg_rivalry_describe(const irg_rivalry *rivalry, irg_scores scores, irg_error *out_detail);

#endif
