#include "verdict/sharpness.h"

#include <math.h>

#include "base/parallel.h"
#include "reference/rounding.h"
#include "tensor/access.h"
#include "verdict/check.h"
#include "verdict/tolerance_state.h"

// Errors are tried from 1 down, in so many steps for each halving.
enum { STEPS_PER_HALVING = 4, STEP_COUNT = 56 * STEPS_PER_HALVING };

// An output whose noise is this many times its size is a computed zero.
static const double zero_noise = 4;

typedef struct {
  const irg_tensor *expected;
  const irg_tolerance *tolerance;  // With `stored`,
  const irg_tensor *stored;
  const irg_check *check;  // or this.
} comparison;

typedef struct {
  const irg_tensor *expected;
  irg_tensor *scaled;
  double factor;
} scaling;

IRG_VECTORIZED static void scale_range(void *context, int64_t first, int64_t end) {
  const scaling *self = context;
  double block[256], factor = self->factor;
  for (; first < end; first += IRG_COUNT_OF(block)) {
    int64_t length = IRG_MIN(end - first, IRG_COUNT_OF(block));
    irg_tensor_load_reals(self->expected, first, length, block);
    for (int64_t i = 0; i < length; i++) block[i] *= fabs(block[i]) < INFINITY ? factor : 1;
    irg_tensor_store_reals(self->scaled, first, length, block);
  }
}

static bool accepts_factor(const comparison *self, irg_tensor *scaled, double factor) {
  int64_t count = irg_tensor_scalar_count(scaled);
  irg_share_out(count, IRG_ELEMENT_GRAIN, scale_range, &(scaling){self->expected, scaled, factor});
  if (self->check) return irg_check_accepts(self->check, scaled, self->expected);
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_tolerance_judge(self->tolerance, NULL, scaled, self->stored, &verdict);
  return verdict.status == IRG_STATUS_PASS && 2 * verdict.unjudged_count <= count;
}

static double error_of(int step) { return exp2(-(double)step / STEPS_PER_HALVING); }

static bool notices(const comparison *self, irg_tensor *room, int step) {
  return !accepts_factor(self, room, 1 - error_of(step)) &&
         !accepts_factor(self, room, 1 + error_of(step));
}

static int step_of(double error) {
  return error < 1 ? (int)lround(-log2(error) * STEPS_PER_HALVING) : 0;
}

static double search(const comparison *self, double enough, double known) {
  irg_tensor *room =
      irg_tensor_new(self->expected->element, &self->expected->shape, &(irg_error){0});
  int noticed = step_of(known), finest = enough > 0 ? step_of(enough) : STEP_COUNT;
  if (!room) return error_of(noticed);
  if (finest > noticed && finest < STEP_COUNT && notices(self, room, finest)) noticed = finest;
  int missed = noticed < finest && notices(self, room, noticed + 1) ? finest : noticed + 1;
  while (missed - noticed > 1) {
    int middle = (noticed + missed) / 2;
    *(notices(self, room, middle) ? &noticed : &missed) = middle;
  }
  irg_tensor_release(room);
  return error_of(noticed);
}

static bool has_scale(const irg_tensor *tensor) {
  if (!irg_element_is(tensor->element, IRG_KIND_INEXACT)) return false;
  for (int64_t i = 0; i < irg_tensor_scalar_count(tensor); i++) {
    double value = irg_tensor_number(tensor, i);
    if (value != 0 && isfinite(value)) return true;
  }
  return false;
}

double irg_tolerance_detects(const irg_tolerance *tolerance, const irg_tensor *stored,
                             double enough, double known) {
  if (tolerance->derived.sharpness != 0 && !stored && !tolerance->override.given && enough == 0 &&
      known == 1)
    return tolerance->derived.sharpness;
  const irg_tensor *expected = stored ? stored : irg_tolerance_expected(tolerance);
  if (!has_scale(expected) || irg_tolerance_relative_noise(tolerance) > zero_noise) return NAN;
  double detects = search(&(comparison){expected, tolerance, stored, NULL}, enough, known);
  return detects >= IRG_BLUNT && irg_tolerance_is_exact(tolerance) ? NAN : detects;
}

void irg_tolerance_learn_sharpness(irg_tolerance *tolerance) {
  if (!tolerance->override.given)
    tolerance->derived.sharpness = irg_tolerance_detects(tolerance, NULL, 0, 1);
}

double irg_check_detects(const irg_check *check, const irg_tensor *expected) {
  if (!has_scale(expected)) return NAN;
  return search(&(comparison){expected, .check = check}, 0, 1);
}
