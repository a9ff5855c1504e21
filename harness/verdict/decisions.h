// A decision turns floats into a choice: a comparison, a rounding to a whole number, an argmax.
// Near a tie it falls either way, and what follows from it jumps. Taken for noise, one such jump
// would widen every bound. So the truth's decisions are recorded, and a variant can be made to take
// the same ones, which leaves its noise alone, or to take its own, which shows the jumps.
#ifndef IRGATE_VERDICT_DECISIONS_H
#define IRGATE_VERDICT_DECISIONS_H

#include "verdict/liberty.h"

typedef struct irg_decisions irg_decisions;

irg_decisions *irg_decisions_new(const irg_function *function);
void irg_decisions_free(irg_decisions *decisions);

// For each op of the wide run.
void irg_decisions_record(irg_decisions *decisions, const irg_op *op, irg_tamper_stage stage,
                          irg_tensor *const *tensors);

// One variant's way through the record. Several may go at once.
typedef struct {
  const irg_decisions *decisions;
  int *cursors;  // By an op's first result. To free.
  bool strays;   // Some decision had other operands than in the truth.
} irg_replay;

irg_replay irg_replay_of(const irg_decisions *decisions);

// For each op of a variant: applies its `decision_gain`.
IRG_MUST_USE bool irg_replay_op(irg_replay *replay, const irg_occasion *occasion,
                                irg_tamper_stage stage);

#endif
