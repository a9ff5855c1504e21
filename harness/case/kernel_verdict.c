#include "case/kernel_verdict.h"

#include <math.h>
#include <stdio.h>

#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "verdict/check.h"
#include "verdict/mismatch.h"

// One in so many elements may have been rounded the other way.
enum { ELEMENTS_PER_FLIP = 100 };

// The power of two at or below the median magnitude, zeros apart. A mean would follow a mask's
// -1e38.
static double typical_magnitude(const irg_tensor *tensor) {
  enum { LOWEST = -1100, BINADES = 2200 };
  int64_t *counts = IRG_NEW(int64_t, BINADES);
  int64_t total = 0;
  for (int64_t i = 0; i < tensor->count; i++) {
    double value = irg_tensor_number(tensor, i);
    if (!isfinite(value) || value == 0) continue;
    counts[ilogb(value) - LOWEST]++;
    total++;
  }
  int binade = 0;
  for (int64_t seen = counts[0]; 2 * seen < total; seen += counts[binade]) binade++;
  free(counts);
  return ldexp(1, binade + LOWEST);
}

// Sums in another order move a result by a share of the terms' size. Rounding that to a narrow type
// moves a few elements by one step, and leaves the others equal.
static void judge_floats(const char *subject, const irg_tensor *actual, const irg_tensor *expected,
                         irg_verdict *verdict) {
  double noise = expected->element == IRG_F64 ? 0x1p-45 : 0x1p-16;
  double typical = typical_magnitude(expected);
  irg_mismatches wrong = {.actual = actual, .expected = expected};
  irg_mismatches flipped = wrong;
  for (int64_t i = 0; i < expected->count; i++) {
    double distance = irg_scalar_distance(actual, expected, i);
    double value = irg_tensor_number(expected, i);
    double slack = isfinite(value) ? noise * fmax(fabs(value), typical) : 0;
    double step = isfinite(value) ? irg_float_ulp(expected->element, value) : 0;
    double share = irg_budget_used(distance, slack + step);
    irg_verdict_measure(verdict, distance, share);
    if (distance > slack) irg_mismatches_add(share > 1 ? &wrong : &flipped, i, share);
  }
  irg_mismatches_report(&wrong, subject, "are off by more than a step", verdict);
  if (!wrong.count && flipped.count > IRG_CEIL_DIV(expected->count, ELEMENTS_PER_FLIP)) {
    irg_mismatches_report(&flipped, subject, "are off by a step, and only 1% may be", verdict);
  }
  irg_mismatches_free(&wrong);
  irg_mismatches_free(&flipped);
}

static void judge_output(const irg_launch *launch, int index, irg_bounds bounds,
                         const irg_tensor *actual, const irg_tensor *expected,
                         irg_verdict *verdict) {
  const irg_launch_output *output = &launch->outputs.items[index];
  char subject[32];
  snprintf(subject, sizeof subject, "output %d", index);
  if (!irg_verdict_require_type(verdict, subject, actual, expected->element, &expected->shape))
    return;
  bounds = irg_bounds_or(
      bounds, (irg_bounds){output->has_tolerance, output->atol, output->rtol, output->ulp});
  if (bounds.given || !irg_element_is(expected->element, IRG_KIND_FLOAT)) {
    bounds.given = true;
    irg_bounds_judge(bounds, subject, actual, expected, verdict);
  } else {
    judge_floats(subject, actual, expected, verdict);
  }
}

static bool has_finite_element(const irg_tensor *tensor) {
  for (int64_t i = 0; i < tensor->count; i++) {
    if (isfinite(irg_tensor_number(tensor, i))) return true;
  }
  return false;
}

// Whether a kernel that stored zeros here would be caught, by more than a NaN.
static bool proves_something(const irg_launch *launch, int index, irg_bounds bounds,
                             const irg_tensor *expected) {
  irg_error error;
  irg_tensor *zeros = irg_tensor_zeros(expected->element, &expected->shape, &error);
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  if (zeros) judge_output(launch, index, bounds, zeros, expected, &verdict);
  irg_tensor_release(zeros);
  return verdict.status == IRG_STATUS_FAIL && has_finite_element(expected);
}

void irg_judge_launch(const irg_launch *launch, irg_bounds bounds, irg_tensor *const *outputs,
                      irg_tensor *const *stored, irg_verdict *out_verdict) {
  *out_verdict = (irg_verdict){.status = IRG_STATUS_PASS};
  for (int i = 0; i < launch->outputs.count; i++) {
    judge_output(launch, i, bounds, outputs[i], stored[i], out_verdict);
  }
  if (out_verdict->status != IRG_STATUS_PASS) return;
  bool is_proof = false;
  for (int i = 0; i < launch->outputs.count; i++) {
    if (proves_something(launch, i, bounds, stored[i])) {
      is_proof = true;
    } else if (launch->outputs.count > 1 && irg_has_nonzero(stored[i])) {
      irg_verdict_say(
          out_verdict, "output %d proves nothing: %s", i,
          has_finite_element(stored[i]) ? "all zeros would pass" : "none of it is finite");
    }
  }
  if (is_proof) return;
  out_verdict->status = IRG_STATUS_WEAK;
  irg_verdict_say(out_verdict, "outputs of all zeros would pass, or none that is stored is finite");
}
