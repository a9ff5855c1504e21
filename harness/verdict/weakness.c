#include "verdict/weakness.h"

#include <math.h>

#include "tensor/access.h"
#include "verdict/mismatch.h"

static irg_tensor *expected_of(const irg_criterion *criterion, irg_tensor *const *stored,
                               int output) {
  return stored ? stored[output] : irg_tolerance_expected(criterion->tolerances[output]);
}

// What a backend that computes nothing gives: zeros, or NaN in every float output.
static irg_tensor *blank_like(irg_tensor *expected, double value, irg_error *error) {
  if (value == 0) return irg_tensor_zeros(expected->element, &expected->shape, error);
  if (!irg_element_is(expected->element, IRG_KIND_INEXACT)) return irg_tensor_retain(expected);
  irg_tensor *blank = irg_tensor_new(expected->element, &expected->shape, error);
  for (int64_t i = 0; blank && i < irg_tensor_scalar_count(blank); i++) {
    irg_tensor_store_reals(blank, i, 1, &value);
  }
  return blank;
}

static bool accepts_blanks(const irg_criterion *criterion, irg_tensor *const *stored, double value,
                           bool *out_accepts, irg_error *error) {
  irg_tensor **blanks = IRG_NEW(irg_tensor *, criterion->output_count);
  bool ok = true;
  for (int i = 0; ok && i < criterion->output_count; i++) {
    blanks[i] = blank_like(expected_of(criterion, stored, i), value, error);
    ok = blanks[i] != NULL;
  }
  *out_accepts = ok && irg_criterion_accepts(criterion, blanks, stored);
  irg_tensors_free(blanks, criterion->output_count);
  return ok;
}

static bool output_accepts(const irg_criterion *criterion, irg_tensor *const *stored, int output,
                           double value) {
  irg_criterion alone = {.output_count = 1, .tolerances = &criterion->tolerances[output]};
  bool accepts = false;
  return accepts_blanks(&alone, stored ? &stored[output] : NULL, value, &accepts,
                        &(irg_error){0}) &&
         accepts;
}

// Zeros that are expected are a real test, beside other outputs.
static bool is_lost_in_its_bound(const irg_criterion *criterion, irg_tensor *const *stored,
                                 int output) {
  return irg_has_nonzero(expected_of(criterion, stored, output)) &&
         output_accepts(criterion, stored, output, 0);
}

// Explicit bounds leave booleans exact, and `rtol` and `ulp` integers too. A match of those must
// not vouch for floats that may be anything.
static bool loses_all_floats(const irg_criterion *criterion, irg_tensor *const *stored) {
  bool loses_some = false;
  for (int i = 0; i < criterion->output_count; i++) {
    const irg_tensor *expected = expected_of(criterion, stored, i);
    if (!irg_element_is(expected->element, IRG_KIND_INEXACT) || !irg_has_nonzero(expected))
      continue;
    if (!output_accepts(criterion, stored, i, 0)) return false;
    loses_some = true;
  }
  return loses_some;
}

void irg_criterion_note_weak_outputs(const irg_criterion *criterion, irg_tensor *const *stored,
                                     irg_verdict *verdict) {
  for (int i = 0; criterion->output_count > 1 && i < criterion->output_count; i++) {
    const irg_tensor *expected = expected_of(criterion, stored, i);
    bool may_be_nan = expected->count && isnan(irg_tensor_number(expected, 0));
    if (may_be_nan && output_accepts(criterion, stored, i, NAN)) {
      irg_verdict_say(verdict, "output %d proves nothing: all NaN would pass", i);
    } else if (is_lost_in_its_bound(criterion, stored, i)) {
      irg_verdict_say(verdict, "output %d proves nothing: all zeros would pass", i);
    }
  }
}

bool irg_criterion_mostly_flips(const irg_criterion *criterion) {
  int64_t scalars = 0, flips = 0;
  for (int i = 0; i < criterion->output_count; i++) {
    scalars += irg_tensor_scalar_count(irg_tolerance_expected(criterion->tolerances[i]));
    flips += irg_tolerance_flip_count(criterion->tolerances[i]);
  }
  return 2 * flips > scalars;
}

bool irg_criterion_find_weakness(const irg_criterion *criterion, irg_tensor *const *stored,
                                 const char **out_reason, irg_error *error) {
  int64_t scalars = 0;
  bool has_floats = false;
  for (int i = 0; i < criterion->output_count; i++) {
    const irg_tensor *expected = irg_tolerance_expected(criterion->tolerances[i]);
    scalars += irg_tensor_scalar_count(expected);
    has_floats |= expected->count > 0 && irg_element_is(expected->element, IRG_KIND_INEXACT);
  }
  bool accepts_zeros = false, accepts_nan = false;
  IRG_TRY(accepts_blanks(criterion, stored, 0, &accepts_zeros, error));
  if (has_floats) IRG_TRY(accepts_blanks(criterion, stored, NAN, &accepts_nan, error));

  *out_reason = NULL;
  if (!scalars) {
    *out_reason = "there is nothing to compare: no check, and no output with an element";
  } else if (accepts_nan) {
    *out_reason = "outputs that are all NaN would pass";
  } else if (accepts_zeros) {
    *out_reason = "outputs that are all zeros would pass";
  } else if (criterion->is_overridden && loses_all_floats(criterion, stored)) {
    *out_reason = "the bounds are so wide that zeros would pass for every float output";
  } else if (irg_criterion_mostly_flips(criterion)) {
    *out_reason = "rounding flips most of the values";
  }
  return true;
}
