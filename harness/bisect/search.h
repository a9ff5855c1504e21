// Which two builds to compare next, and what the steps are once there is nothing left to compare.
// It runs nothing, and keeps no state: the same evidence always leads to the same request.
#ifndef IRGATE_BISECT_SEARCH_H
#define IRGATE_BISECT_SEARCH_H

#include "bisect/evidence.h"
#include "bisect/row.h"

// Two builds between which a measure changed, or may have.
typedef struct {
  const irg_trail *trail;
  irg_opinion opinion;  // The latest that shows it, with the takes of all that do.
  bool is_gradual;      // Builds between the two were measured, and none of them is a step.
} irg_bisect_step;

typedef IRG_VECTOR(irg_bisect_step) irg_bisect_steps;

typedef struct {
  const irg_build_row *builds;
  const irg_evidence *evidence;
  // So many builds, evenly spread, are compared whatever they show. The ends alone would miss a
  // change that a later build undoes.
  int survey_size;
} irg_bisection;

// False if the search is over. The builds need not have been prepared: if one is then skipped, ask
// again.
bool irg_bisection_next(const irg_bisection *bisection, irg_bisect_request *out_request);

// Both lists are by measure, then by case, and then oldest first. Free their `items`.
void irg_bisection_conclude(const irg_bisection *bisection, irg_bisect_steps *out_steps,
                            irg_bisect_steps *out_suspects);

#endif
