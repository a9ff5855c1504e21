#include "verdict/criterion.h"

#include <math.h>
#include <stdio.h>

#include "tensor/access.h"
#include "verdict/mismatch.h"
#include "verdict/shake.h"

// What the variants of one case may cost together: about half a second.
static const double work_budget = 2e9;

enum {
  FEWEST_VARIANTS = 3,
  // An output with few elements shows little of its noise in one run.
  SMALL_OUTPUT = 64,
  FEWEST_VARIANTS_FOR_SMALL_OUTPUT = 8,
  WORK_PER_COMPARED_SCALAR = 64,
};

bool irg_criterion_find_truth(irg_criterion *criterion, const irg_function *function,
                              const irg_reference *reference, irg_tensor *const *inputs,
                              irg_error *error) {
  int count = function->body.yield_count;
  *criterion =
      (irg_criterion){.output_count = count, .tolerances = IRG_NEW(irg_tolerance *, count)};
  irg_tensor **truths = IRG_NEW(irg_tensor *, count);
  irg_trip_meter trips = {0};
  irg_reference_options options = {.wide = true, .trips = &trips};
  bool ok = irg_reference_run(reference, &options, inputs, truths, error);
  criterion->trip_count = trips.count;
  for (int i = 0; ok && i < count; i++) {
    irg_element element = function->types[function->body.yields[i]]->element;
    criterion->tolerances[i] = irg_tolerance_new(truths[i], element, error);
    ok = criterion->tolerances[i] != NULL;
  }
  irg_tensors_free(truths, count);
  return ok;
}

// None sums in plain order: over a long axis that is worse than any real backend.
static irg_reference_options variant_options(int variant, irg_shaker *shaker) {
  *shaker = (irg_shaker){.seed = (uint64_t)variant};
  return (irg_reference_options){
      .summation = variant % 2 ? IRG_SUM_BLOCKED_BACKWARDS : IRG_SUM_BLOCKED,
      .jitter_seed = (uint64_t)variant,
      .flush_subnormals = variant % 4 == 1,
      .observer = variant % 3 == 2 ? irg_shake : NULL,
      .observer_context = shaker,
      .observes_regions = true,
  };
}

static int count_variants(const irg_criterion *criterion, double work) {
  int fewest = FEWEST_VARIANTS;
  for (int i = 0; i < criterion->output_count; i++) {
    const irg_tensor *expected = irg_tolerance_expected(criterion->tolerances[i]);
    work += WORK_PER_COMPARED_SCALAR * (double)expected->count;
    if (expected->count < SMALL_OUTPUT && irg_element_is(expected->element, IRG_KIND_INEXACT)) {
      fewest = FEWEST_VARIANTS_FOR_SMALL_OUTPUT;
    }
  }
  return (int)fmin(fmax(work_budget / fmax(work, 1), fewest), IRG_MAX_VARIANTS);
}

bool irg_criterion_find_tolerances(irg_criterion *criterion, const irg_reference *reference,
                                   irg_tensor *const *inputs, double work, irg_error *error) {
  irg_tensor **outputs = IRG_NEW(irg_tensor *, criterion->output_count);
  int variant_count = count_variants(criterion, work);
  bool ok = true;
  for (int variant = 0; ok && variant < variant_count; variant++) {
    irg_shaker shaker;
    irg_reference_options options = variant_options(variant, &shaker);
    ok = irg_reference_run(reference, &options, inputs, outputs, error);
    for (int i = 0; ok && i < criterion->output_count; i++) {
      ok = irg_tolerance_observe(criterion->tolerances[i], outputs[i],
                                 shaker.has_shaken ? IRG_SHAKE_GAIN : 1, error);
    }
    irg_tensors_release(outputs, criterion->output_count);
  }
  free(outputs);
  for (int i = 0; ok && i < criterion->output_count; i++)
    irg_tolerance_settle(criterion->tolerances[i]);
  return ok;
}

void irg_criterion_free(irg_criterion *criterion) {
  for (int i = 0; i < criterion->output_count; i++) irg_tolerance_free(criterion->tolerances[i]);
  free(criterion->tolerances);
  *criterion = (irg_criterion){0};
}

void irg_criterion_override(irg_criterion *criterion, irg_bounds bounds) {
  criterion->is_overridden = bounds.given;
  for (int i = 0; i < criterion->output_count; i++)
    irg_tolerance_override(criterion->tolerances[i], bounds);
}

// Failures come first in the message, before the notes of outputs that passed.
void irg_criterion_judge(const irg_criterion *criterion, irg_tensor *const *outputs,
                         irg_tensor *const *stored, irg_verdict *verdict) {
  irg_verdict notes = {0};
  for (int i = 0; i < criterion->output_count; i++) {
    if (!outputs[i]) continue;
    char subject[32];
    (void)snprintf(subject, sizeof subject, "output %d", i);
    irg_verdict own = {.status = IRG_STATUS_PASS};
    irg_tolerance_judge(criterion->tolerances[i], subject, outputs[i], stored ? stored[i] : NULL,
                        &own);
    irg_verdict_measure(verdict, own.max_abs, own.budget_used);
    bool failed = own.status != IRG_STATUS_PASS;
    if (failed) verdict->status = own.status;
    if (verdict->factor == 0) verdict->factor = own.factor;
    if (own.message[0]) irg_verdict_say(failed ? verdict : &notes, "%s", own.message);
  }
  if (notes.message[0]) irg_verdict_say(verdict, "%s", notes.message);
}

bool irg_criterion_accepts(const irg_criterion *criterion, irg_tensor *const *outputs,
                           irg_tensor *const *stored) {
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  for (int i = 0; i < criterion->output_count && verdict.status == IRG_STATUS_PASS; i++) {
    irg_tolerance_judge(criterion->tolerances[i], NULL, outputs[i], stored ? stored[i] : NULL,
                        &verdict);
  }
  return verdict.status == IRG_STATUS_PASS;
}

double irg_criterion_nonfinite_share(const irg_criterion *criterion) {
  double worst = 0;
  for (int i = 0; i < criterion->output_count; i++) {
    const irg_tensor *expected = irg_tolerance_expected(criterion->tolerances[i]);
    int64_t count = irg_tensor_scalar_count(expected), nonfinite = 0;
    for (int64_t k = 0; k < count; k++) nonfinite += !isfinite(irg_tensor_number(expected, k));
    if (nonfinite) worst = fmax(worst, (double)nonfinite / (double)count);
  }
  return worst;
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
    irg_tensor *expected = stored ? stored[i] : irg_tolerance_expected(criterion->tolerances[i]);
    blanks[i] = blank_like(expected, value, error);
    ok = blanks[i] != NULL;
  }
  *out_accepts = ok && irg_criterion_accepts(criterion, blanks, stored);
  irg_tensors_free(blanks, criterion->output_count);
  return ok;
}

static irg_tensor *expected_of(const irg_criterion *criterion, irg_tensor *const *stored,
                               int output) {
  return stored ? stored[output] : irg_tolerance_expected(criterion->tolerances[output]);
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

bool irg_criterion_find_weakness(const irg_criterion *criterion, irg_tensor *const *stored,
                                 const char **out_reason, irg_error *error) {
  int64_t scalars = 0, flips = 0;
  bool has_floats = false;
  for (int i = 0; i < criterion->output_count; i++) {
    const irg_tensor *expected = irg_tolerance_expected(criterion->tolerances[i]);
    scalars += irg_tensor_scalar_count(expected);
    flips += irg_tolerance_flip_count(criterion->tolerances[i]);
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
  } else if (2 * flips > scalars) {
    *out_reason = "rounding flips most of the values";
  }
  return true;
}
