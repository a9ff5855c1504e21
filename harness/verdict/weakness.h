// Whether passing a criterion would prove anything.
#ifndef IRGATE_VERDICT_WEAKNESS_H
#define IRGATE_VERDICT_WEAKNESS_H

#include "verdict/criterion.h"

// Sets `out_reason` to why passing the criterion would prove nothing, or to NULL.
IRG_MUST_USE bool irg_criterion_find_weakness(const irg_criterion *criterion,
                                              irg_tensor *const *stored, const char **out_reason,
                                              irg_error *error);

// Names each output that proves nothing, for a pass that the others have earned.
void irg_criterion_note_weak_outputs(const irg_criterion *criterion, irg_tensor *const *stored,
                                     irg_verdict *verdict);

// Whether rounding flips most of the values, which is one such reason.
bool irg_criterion_mostly_flips(const irg_criterion *criterion);

#endif
