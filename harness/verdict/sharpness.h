// How sharp a comparison is: the least relative error of a whole output that it would not accept.
#ifndef IRGATE_VERDICT_SHARPNESS_H
#define IRGATE_VERDICT_SHARPNESS_H

#include "ir/program.h"
#include "verdict/tolerance.h"

// A pass that would accept an error of this much is weak.
#define IRG_BLUNT 0.25

// Each is found by trying, to a fifth or so, and is at most 1; `known` saves the search for
// anything greater, and `enough` for anything less. It is NaN for an output that has no relative
// error to speak of: of integers, of zeros to within their noise, or exact in a type as coarse as
// f4.
double irg_tolerance_detects(const irg_tolerance *tolerance, const irg_tensor *stored,
                             double enough, double known);
double irg_check_detects(const irg_check *check, const irg_tensor *expected);

// Does that search now, so that it is saved with the tolerance.
void irg_tolerance_learn_sharpness(irg_tolerance *tolerance);

#endif
