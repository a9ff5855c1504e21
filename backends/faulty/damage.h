// What the faults do to tensors.
#ifndef IRGATE_FAULTY_DAMAGE_H
#define IRGATE_FAULTY_DAMAGE_H

#include "backends/faulty/fault.h"
#include "reference/reference.h"

// Replaces those of an op's operands, or of its results, that the fault spoils. A whole program
// counts as one op. `scale` needs its factor set.
IRG_MUST_USE bool fault_damage(const planted_fault *fault, irg_tamper_stage stage,
                               irg_tensor **tensors, int count, irg_error *error);

#endif
