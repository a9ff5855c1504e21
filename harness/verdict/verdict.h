// Whether a backend's outputs are right. No fixed tolerance suits both a sum of two numbers and a
// deep model, so this folder derives one for each output from how far honest variants of the
// reference stray (criterion.h), applies a module's own checks, and words what went wrong.
#ifndef IRGATE_VERDICT_VERDICT_H
#define IRGATE_VERDICT_VERDICT_H

#include <stdint.h>

#include "base/macros.h"
#include "reference/numerics.h"
#include "result/status.h"

// The history records it, so that no change of ours is taken for a compiler's. Raise it with any
// change to the bounds that moves `budget_used`.
enum { IRG_BOUNDS_VERSION = 3 };

enum { IRG_SET_NAME_SIZE = 24 };

typedef struct {
  irg_status status;    // Pass, fail or weak; error if memory ran out.
  double max_abs;       // The largest absolute difference between finite values.
  double budget_used;   // The largest error as a share of its bound; infinite if that bound is 0.
  double widest_bound;  // Of an element, with its last rounding, if the bounds are derived.
  double factor;        // If an output is the expected one times a constant, that; else 0.
  int64_t unjudged_count;  // Of scalars that are left open, in outputs where some such differ.
  bool has_derived_bounds;
  irg_numerics allowed;  // Those that the bounds leave room for.
  irg_numerics needed;   // Those without which a pass would have failed.
  // These two are known once a sitting is over: see case/sitting.h.
  double detects;  // The least relative error of a float output that would have failed; or NaN.
  char input_set[IRG_SET_NAME_SIZE];  // That of a failure.
  char message[2048];  // May have several lines. A pass has one only if it left something unproved.
} irg_verdict;

// Adds a line to the message, or "..." once it is full.
void irg_verdict_say(irg_verdict *verdict, const char *format, ...) IRG_PRINTF(2, 3);

// Adds a line that must not be lost: earlier ones make room for it, from the last on.
void irg_verdict_add(irg_verdict *verdict, const char *format, ...) IRG_PRINTF(2, 3);

#define IRG_ORACLES_DISAGREE "the stored outputs and the reference disagree"

#endif
