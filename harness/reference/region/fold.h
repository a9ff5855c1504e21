// What reduce and reduce_window share: folding rows of elements into one row of accumulators.
#ifndef IRGATE_REFERENCE_REGION_FOLD_H
#define IRGATE_REFERENCE_REGION_FOLD_H

#include "reference/region/lanes.h"

typedef enum {
  IRG_FOLD_IN_ORDER,
  IRG_FOLD_ANY_ORDER,  // One op that gives the same answer in any order, such as a maximum.
  IRG_FOLD_SUM,        // A plain sum of floats, which runs in f32 or f64 and as the options say.
} irg_fold_kind;

typedef struct {
  irg_step *step;
  irg_fold_kind kind;
  int width;  // How many inputs are folded side by side.
  irg_lanes lanes;
  // For each input, in the types that the fold runs in.
  irg_tensor **inputs;
  irg_tensor **initials;
  irg_tensor **accumulators;  // Of the results' shape, and filled with the initial values.
} irg_fold;

// The step's operands are the inputs, then their initial values. Close the fold in either case.
IRG_MUST_USE bool irg_fold_open(irg_step *step, irg_fold *out_fold);

// Folds `row_count` dense rows of `length` elements, from each of `rows`, into as many accumulators
// from `first` on.
IRG_MUST_USE bool irg_fold_rows(irg_fold *fold, irg_tensor *const *rows, int64_t row_count,
                                int64_t length, int64_t first);

// Makes row i of the accumulators the fold of rows 0 to i; of rows i to the last, if `backwards`.
IRG_MUST_USE bool irg_fold_running(irg_fold *fold, irg_tensor *const *rows, int64_t row_count,
                                   int64_t length, bool backwards);

// If `ok`, the accumulators become the step's results. Returns whether they did.
IRG_MUST_USE bool irg_fold_close(irg_fold *fold, bool ok);

#endif
