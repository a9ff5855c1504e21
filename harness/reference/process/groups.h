// Which processes an op's `replica_groups` or `source_target_pairs` speak of.
#ifndef IRGATE_REFERENCE_PROCESS_GROUPS_H
#define IRGATE_REFERENCE_PROCESS_GROUPS_H

#include "reference/process/grid.h"

// The group that holds the step's process, in the spec's order; empty if none does. An op that
// lists no groups has one of everybody. Free its items, even on failure.
IRG_MUST_USE bool irg_find_group(const irg_step *step, irg_process_group *out_group);

enum { IRG_NO_PROCESS = -2 };

// Whom the step's process receives from and sends to.
typedef struct {
  int source, target;
} irg_neighbours;

IRG_MUST_USE bool irg_find_neighbours(const irg_step *step, irg_neighbours *out_neighbours);

#endif
