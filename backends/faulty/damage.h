// What the faults do to tensors.
#ifndef IRGATE_FAULTY_DAMAGE_H
#define IRGATE_FAULTY_DAMAGE_H

#include "backends/faulty/fault.h"
#include "reference/reference.h"

// Replaces those of an op's operands, or of its results, that the fault spoils. A whole program
// counts as one op. `scale` and `nudge` need their factor set.
IRG_MUST_USE bool fault_damage(const planted_fault *fault, irg_tamper_stage stage,
                               irg_tensor **tensors, int count, irg_error *error);

// Whether two tensors of one type differ as numbers, by more than a share of the largest of them.
bool fault_shows(const irg_tensor *damaged, const irg_tensor *sound, double share);

#endif
