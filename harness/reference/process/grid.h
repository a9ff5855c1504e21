// A grid of simulated processes, and the two ways in which they talk: meetings and queues.
//
// Each process has a thread, but only one runs at a time, until it must wait. So a grid's results
// never depend on the scheduler, and when nobody can run, that is a deadlock and an error.
#ifndef IRGATE_REFERENCE_PROCESS_GRID_H
#define IRGATE_REFERENCE_PROCESS_GRID_H

#include "reference/step.h"

// Processes are numbered replica * partition_count + partition.
typedef struct {
  int replica, partition;
  int replica_count, partition_count;
} irg_grid_place;

// Outside a grid, a step is the only process of a grid of one.
irg_grid_place irg_grid_place_of(const irg_step *step);

static inline int irg_process_number(irg_grid_place place) {
  return place.replica * place.partition_count + place.partition;
}

typedef IRG_VECTOR(int) irg_process_group;

// Waits until each member of the group, this process among them, has come to an op like this one
// with operands like these. Operand i of member m is then `(*out_operands)[i * count + m]`. Free
// them with `irg_tensors_free`.
IRG_MUST_USE bool irg_grid_meet(irg_step *step, const irg_process_group *group,
                                irg_tensor ***out_operands);

enum { IRG_ANY_PROCESS = -1 };

// Names a first-in, first-out queue of tensors.
typedef struct {
  irg_opcode opcode;  // Of the op that reads it.
  int64_t channel;
  int source, target;
} irg_route;

// Never waits. Outside a grid there is nobody to receive, so this does nothing.
void irg_grid_send(irg_step *step, irg_route route, irg_tensor *tensor);

// Waits for a tensor, and makes it result `index` if it is of that type.
IRG_MUST_USE bool irg_grid_receive(irg_step *step, irg_route route, int index);

// The queue that a grid's last operands fill, and that all its processes share.
static inline irg_route irg_infeed_route(void) {
  return (irg_route){IRG_OP_INFEED, 0, IRG_ANY_PROCESS, IRG_ANY_PROCESS};
}

irg_evaluator irg_evaluate_process_grid;

#endif
