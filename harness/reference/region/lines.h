// Sums and extremes of floats whose terms lie next to each other, as in a softmax or a norm. They
// give the bits that folding rows would, without turning the terms into rows first.
#ifndef IRGATE_REFERENCE_REGION_LINES_H
#define IRGATE_REFERENCE_REGION_LINES_H

#include "reference/region/fold.h"

// Whether the fold is one of those, and its lines are long enough.
bool irg_suits_lines(const irg_fold *fold, int64_t length);

// Folds each `length` consecutive terms into an accumulator of their own.
IRG_MUST_USE bool irg_fold_lines(irg_fold *fold, int64_t length);

#endif
