#include "verdict/tolerance.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "verdict/check.h"
#include "verdict/mismatch.h"
#include "verdict/tolerance_state.h"

enum {
  ELEMENT_MULTIPLE = 6,  // Of the noise, for one element.
  NORM_MULTIPLE = 3,     // Of the noise, in norm.
  FLOOR_SAMPLES = 32,    // So many of the smallest elements that deviate set the least bound.
  FLIP_MULTIPLE = 256,   // Of the median relative noise: beyond it lies no rounding error.
  STRAY_MULTIPLE = 3,    // Of the most flips that a single variant had to itself.
};

typedef enum {
  STEADY,
  FLIPS,        // It jumps between variants, as an argmax near a tie does.
  OVERFLOWING,  // It is finite in some variants only.
} behaviour;

irg_tensor *irg_tensor_rounded(irg_tensor *tensor, irg_element element, irg_error *error) {
  if (tensor->element == element) return irg_tensor_retain(tensor);
  irg_tensor *rounded = irg_tensor_new(element, &tensor->shape, error);
  if (!rounded) return NULL;
  double block[256];
  int64_t count = irg_tensor_scalar_count(tensor);
  for (int64_t first = 0; first < count; first += IRG_COUNT_OF(block)) {
    int64_t length = IRG_MIN(count - first, IRG_COUNT_OF(block));
    irg_tensor_load_reals(tensor, first, length, block);
    irg_tensor_store_reals(rounded, first, length, block);
  }
  return rounded;
}

static int binade_of(double magnitude) {
  uint64_t bits;
  memcpy(&bits, &magnitude, sizeof bits);
  return (int)(bits >> 52 & (IRG_BINADES - 1));
}

// The size of a scalar's truth, or 0 if it is not finite. Both parts of a complex number have the
// size of the larger, because their errors do.
static double magnitude_at(const irg_tolerance *tolerance, int64_t position) {
  const irg_tensor *truth = tolerance->expected;
  double magnitude = fabs(irg_tensor_number(truth, position));
  if (irg_element_is(truth->element, IRG_KIND_COMPLEX)) {
    double other = fabs(irg_tensor_number(truth, position ^ 1));
    if (isfinite(other) && other > magnitude) magnitude = other;
  }
  return isfinite(magnitude) ? magnitude : 0;
}

// The root mean square of the truth's finite, nonzero scalars; 1 if there is none.
static double find_typical_magnitude(const irg_tolerance *tolerance) {
  double largest = 0, squares = 0, count = 0;
  for (int64_t i = 0; i < tolerance->count; i++) {
    double magnitude = magnitude_at(tolerance, i);
    if (magnitude == 0) continue;
    if (magnitude > largest) {
      squares *= (largest / magnitude) * (largest / magnitude);
      largest = magnitude;
    }
    squares += (magnitude / largest) * (magnitude / largest);
    count++;
  }
  return count > 0 ? fmax(largest * sqrt(squares / count), DBL_MIN) : 1;
}

static double square_in_units(const irg_tolerance *tolerance, double value) {
  double scaled = value / tolerance->typical_magnitude;
  return scaled * scaled;
}

static double flip_scale(const irg_tolerance *tolerance, int64_t position) {
  if (!tolerance->is_inexact) return 1;
  return fmax(magnitude_at(tolerance, position), tolerance->typical_magnitude);
}

static double distance_from_truth(const irg_tolerance *tolerance, const irg_tensor *tensor,
                                  int64_t position) {
  if (!tolerance->is_inexact) return irg_scalar_distance(tensor, tolerance->truth, position);
  // A truth beyond the declared type's range counts as what it rounds to.
  double truth = irg_tensor_number(tolerance->expected, position);
  if (isfinite(truth)) truth = irg_tensor_number(tolerance->truth, position);
  return irg_distance(irg_tensor_number(tensor, position), truth);
}

irg_tolerance *irg_tolerance_new(irg_tensor *truth, irg_element element, irg_error *error) {
  irg_tensor *expected = irg_tensor_rounded(truth, element, error);
  if (!expected) return NULL;
  irg_tolerance *tolerance = IRG_NEW(irg_tolerance, 1);
  tolerance->truth = irg_tensor_retain(truth);
  tolerance->expected = expected;
  tolerance->count = irg_tensor_scalar_count(truth);
  tolerance->is_inexact = irg_element_is(element, IRG_KIND_INEXACT);
  tolerance->typical_magnitude = find_typical_magnitude(tolerance);
  return tolerance;
}

void irg_tolerance_free(irg_tolerance *tolerance) {
  if (!tolerance) return;
  irg_tensor_release(tolerance->truth);
  irg_tensor_release(tolerance->expected);
  free(tolerance->deviations);
  free(tolerance->behaviours);
  free(tolerance->noise);
  free(tolerance);
}

irg_tensor *irg_tolerance_expected(const irg_tolerance *tolerance) { return tolerance->expected; }

void irg_tolerance_override(irg_tolerance *tolerance, irg_bounds bounds) {
  tolerance->override = bounds;
}

int64_t irg_tolerance_flip_count(const irg_tolerance *tolerance) {
  return tolerance->override.given ? 0 : tolerance->flip_count;
}

bool irg_tolerance_observe(irg_tolerance *tolerance, const irg_tensor *variant, int gain,
                           irg_error *error) {
  if (!irg_shape_equal(&variant->shape, &tolerance->truth->shape)) {
    return irg_fail(error, "the shape of an output depends on rounding: %s or %s",
                    irg_shape_label(&variant->shape).text,
                    irg_shape_label(&tolerance->truth->shape).text);
  }
  double squares = 0;
  for (int64_t i = 0; i < tolerance->count; i++) {
    double distance = distance_from_truth(tolerance, variant, i) / gain;
    if (distance == 0) continue;
    if (!tolerance->deviations) {
      tolerance->deviations = calloc((size_t)tolerance->count, sizeof(irg_deviation));
      if (!tolerance->deviations) return irg_fail(error, "out of memory for tolerances");
    }
    irg_deviation *seen = &tolerance->deviations[i];
    if (distance > seen->largest) {
      *seen = (irg_deviation){distance, seen->largest, (uint8_t)tolerance->variant_count};
    } else if (distance > seen->second) {
      seen->second = distance;
    }
    if (isfinite(distance)) squares += square_in_units(tolerance, distance);
  }
  tolerance->worst_variant_norm = fmax(tolerance->worst_variant_norm, sqrt(squares));
  tolerance->exaggerates[tolerance->variant_count++] = gain > 1;
  return true;
}

// The deviation, relative to `flip_scale`, beyond which a scalar has flipped.
static double find_flip_threshold(const irg_tolerance *tolerance) {
  if (!tolerance->is_inexact) return 0;
  int64_t histogram[IRG_BINADES] = {0}, total = 0;
  for (int64_t i = 0; i < tolerance->count; i++) {
    double largest = tolerance->deviations[i].largest;
    double magnitude = magnitude_at(tolerance, i);
    if (isinf(largest) || (largest == 0 && magnitude == 0)) continue;
    histogram[binade_of(largest / (magnitude > 0 ? magnitude : tolerance->typical_magnitude))]++;
    total++;
  }
  int median = 0;
  for (int64_t below = histogram[0]; 2 * below < total; below += histogram[median]) median++;
  double epsilon = irg_float_ulp(irg_element_part(tolerance->expected->element), 1);
  return FLIP_MULTIPLE * fmax(ldexp(1, median - (DBL_MAX_EXP - 1)), epsilon);
}

// A flip that only one honest variant had shows that the next implementation may have flips that
// none of ours had, and about how many.
static void set_flips_aside(irg_tolerance *tolerance) {
  double threshold = find_flip_threshold(tolerance);
  int64_t own_flips[IRG_MAX_VARIANTS] = {0};
  for (int64_t i = 0; i < tolerance->count; i++) {
    irg_deviation seen = tolerance->deviations[i];
    double scale = flip_scale(tolerance, i);
    if (seen.largest / scale <= threshold) continue;
    tolerance->flip_count++;
    tolerance->behaviours[i] = isinf(seen.largest) ? OVERFLOWING : FLIPS;
    if (isinf(seen.largest)) continue;
    tolerance->largest_flip = fmax(tolerance->largest_flip, seen.largest / scale);
    if (seen.second / scale > threshold || tolerance->exaggerates[seen.variant]) continue;
    own_flips[seen.variant]++;
    tolerance->stray_allowance =
        IRG_MAX(tolerance->stray_allowance, STRAY_MULTIPLE * own_flips[seen.variant]);
  }
}

// The noise of a binade is the largest deviation in it or below it. The lowest binades have too few
// samples for that, so they share the noise of the first few dozen.
static void measure_noise(irg_tolerance *tolerance) {
  double *noise = tolerance->noise;
  int64_t samples[IRG_BINADES] = {0};
  double squares = 0;
  for (int64_t i = 0; i < tolerance->count; i++) {
    double largest = tolerance->deviations[i].largest;
    if (largest == 0 || tolerance->behaviours[i] != STEADY) continue;
    int binade = binade_of(magnitude_at(tolerance, i));
    noise[binade] = fmax(noise[binade], largest);
    samples[binade]++;
    squares += square_in_units(tolerance, largest);
  }
  int64_t sampled = 0;
  for (int b = 0; b < IRG_BINADES && sampled < FLOOR_SAMPLES; b++) {
    noise[0] = fmax(noise[0], noise[b]);
    sampled += samples[b];
  }
  for (int b = 1; b < IRG_BINADES; b++) noise[b] = fmax(noise[b], noise[b - 1]);
  tolerance->norm_bound = NORM_MULTIPLE * fmin(tolerance->worst_variant_norm, sqrt(squares));
}

static double element_bound(const irg_tolerance *tolerance, int64_t position) {
  if (!tolerance->noise || tolerance->noise[0] == 0) return 0;
  double magnitude = magnitude_at(tolerance, position);
  // An output that is rounded at all may be rounded the other way anywhere.
  double ulp = irg_float_ulp(irg_element_part(tolerance->expected->element), magnitude);
  return fmax(ELEMENT_MULTIPLE * tolerance->noise[binade_of(magnitude)], 2 * ulp);
}

void irg_tolerance_settle(irg_tolerance *tolerance) {
  if (!tolerance->deviations) return;
  tolerance->behaviours = IRG_NEW(uint8_t, tolerance->count);
  tolerance->noise = IRG_NEW(double, IRG_BINADES);
  set_flips_aside(tolerance);
  measure_noise(tolerance);
  // Where a few elements make up the norm, it is no steadier than they are.
  for (int64_t i = 0; i < tolerance->count; i++) {
    double bound = element_bound(tolerance, i) / tolerance->typical_magnitude;
    tolerance->norm_bound = fmax(tolerance->norm_bound, bound);
  }
  free(tolerance->deviations);
  tolerance->deviations = NULL;
}

typedef struct {
  irg_verdict figures;
  irg_mismatches mismatches;
  double squares;
  int64_t strays;
} tally;

// A stray is a steady scalar that is off by no more than a flip.
static void count_misses(const irg_tolerance *tolerance, const irg_tensor *actual,
                         const irg_tensor *stored, bool allow_strays, tally *out_tally) {
  *out_tally = (tally){.mismatches = {actual, stored ? stored : tolerance->expected}};
  for (int64_t i = 0; i < tolerance->count; i++) {
    behaviour kind = tolerance->behaviours ? tolerance->behaviours[i] : STEADY;
    if (kind == OVERFLOWING) continue;
    double distance =
        stored ? irg_scalar_distance(actual, stored, i) : distance_from_truth(tolerance, actual, i);
    if (distance == 0) continue;
    double share = irg_budget_used(distance, element_bound(tolerance, i));
    if (kind == FLIPS || (share > 1 && allow_strays)) {
      double flip_bound = ELEMENT_MULTIPLE * tolerance->largest_flip * flip_scale(tolerance, i);
      if (distance <= flip_bound) {
        out_tally->strays += kind == STEADY;
        continue;
      }
    }
    irg_verdict_measure(&out_tally->figures, distance, share);
    if (share > 1) irg_mismatches_add(&out_tally->mismatches, i, share);
    if (kind == STEADY) out_tally->squares += square_in_units(tolerance, distance);
  }
}

// No element stands out, so the report is of those that have more than their share of the norm.
static void report_norm(const irg_tolerance *tolerance, const char *subject, double norm_share,
                        irg_mismatches *largest, irg_verdict *verdict) {
  const irg_tensor *actual = largest->actual;
  irg_verdict_say(verdict,
                  "%s (%s): each element is within its bound, but together they are off by %.3g "
                  "times the bound in norm",
                  subject, irg_tensor_label(actual).text, norm_share);
  double fair_square = tolerance->norm_bound * tolerance->norm_bound / (double)tolerance->count;
  for (int64_t i = 0; i < tolerance->count; i++) {
    double distance = irg_scalar_distance(actual, largest->expected, i);
    double share = irg_budget_used(distance, element_bound(tolerance, i));
    if (share <= 1 && square_in_units(tolerance, distance) > fair_square) {
      irg_mismatches_add(largest, i, share);
    }
  }
  irg_mismatches_detail(largest, verdict);
}

static void conclude(const irg_tolerance *tolerance, const char *subject, tally *found,
                     irg_verdict *verdict) {
  irg_verdict_measure(verdict, found->figures.max_abs, found->figures.budget_used);
  if (found->mismatches.count) {
    bool is_exact = !tolerance->noise || tolerance->noise[0] == 0;
    irg_mismatches_report(&found->mismatches, subject,
                          is_exact ? "differ, and must be exact" : "are out of tolerance", verdict);
    return;
  }
  double norm_share = irg_budget_used(sqrt(found->squares), tolerance->norm_bound);
  irg_verdict_measure(verdict, 0, norm_share);
  if (norm_share > 1) {
    verdict->status = IRG_STATUS_FAIL;
    if (subject) report_norm(tolerance, subject, norm_share, &found->mismatches, verdict);
  } else if (tolerance->flip_count && subject) {
    irg_verdict_say(verdict, "%s: set aside %" PRId64 " of %" PRId64 " values that rounding flips",
                    subject, tolerance->flip_count + found->strays, tolerance->count);
  }
}

void irg_tolerance_judge(const irg_tolerance *tolerance, const char *subject,
                         const irg_tensor *actual, const irg_tensor *stored, irg_verdict *verdict) {
  const irg_tensor *expected = tolerance->expected;
  if (!irg_verdict_require_type(verdict, subject, actual, expected->element, &expected->shape)) {
    return;
  }
  if (tolerance->override.given) {
    irg_bounds_judge(tolerance->override, subject, actual, stored ? stored : expected, verdict);
    return;
  }
  tally found;
  count_misses(tolerance, actual, stored, tolerance->stray_allowance > 0, &found);
  if (found.strays > tolerance->stray_allowance) {
    irg_mismatches_free(&found.mismatches);
    count_misses(tolerance, actual, stored, false, &found);
  }
  conclude(tolerance, subject, &found, verdict);
  irg_mismatches_free(&found.mismatches);
}
