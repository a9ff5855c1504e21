// Applies a settled tolerance to an output.
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reference/layout.h"
#include "reference/rounding.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "verdict/check.h"
#include "verdict/mismatch.h"
#include "verdict/tolerance_state.h"

enum { FLIP_MULTIPLE = 4 };  // Of the largest flip.

// How far from `truth` a value must have been before it was rounded to `actual`. The last rounding
// to bf16 or fp8 is far larger than all that comes before it, and would hide a fault there.
static double error_before_rounding(irg_element element, double actual, double truth) {
  if (!isfinite(truth)) return INFINITY;
  if (!isfinite(actual)) {
    double largest = irg_float_largest(element);
    bool is_overflow = irg_distance(actual, irg_float_round(element, 2 * largest * truth)) == 0;
    if (!is_overflow || fabs(truth) < largest / 2) return INFINITY;
    return fmax(largest + irg_float_ulp(element, largest) / 2 - fabs(truth), 0);
  }
  bool has_infinity = irg_elements[element].specials == IRG_SPECIALS_IEEE;
  if (!has_infinity && fabs(actual) == irg_float_largest(element) && truth / actual > 1) return 0;
  // Just below a power of two, the steps are half as large.
  double towards_truth =
      (actual > 0 ? truth < actual : truth > actual) ? actual * (1 - DBL_EPSILON) : actual;
  double error = fabs(actual - truth) - irg_float_ulp(element, towards_truth) / 2;
  return IRG_MAX(error, 0);
}

static double error_at(const irg_tolerance *tolerance, const irg_tensor *actual,
                       const irg_tensor *stored, int64_t position) {
  double distance = irg_scalar_distance(actual, stored ? stored : tolerance->expected, position);
  if (distance == 0 || !irg_has_noise(tolerance)) return distance;
  irg_element element = irg_element_part(actual->element);
  double value = irg_tensor_number(actual, position);
  if (stored) {
    if (!irg_is_narrow(element) || isinf(distance)) return distance;
    // Both have been rounded.
    double larger = fmax(fabs(value), fabs(irg_tensor_number(stored, position)));
    return fmax(distance - irg_float_ulp(element, nextafter(larger, 0)), 0);
  }
  double truth = irg_tensor_number(tolerance->truth, position);
  if (irg_is_narrow(element)) return error_before_rounding(element, value, truth);
  return isinf(distance) ? distance : irg_distance(value, truth);
}

typedef struct {
  irg_verdict figures;
  irg_mismatches mismatches;
  double squares, flip_squares, bias;
  int64_t flips, strays, other_answers;
} tally;

// A stray is a steady scalar that is off by no more than a flip.
static void count_scalar(const irg_tolerance *tolerance, int64_t position, double error,
                         bool allow_strays, tally *found) {
  irg_behaviour kind = tolerance->behaviours ? tolerance->behaviours[position] : IRG_STEADY;
  double share = irg_budget_used(error, irg_element_bound(tolerance, position));
  if (kind == IRG_OPEN || kind == IRG_OVERFLOWING) {
    *(kind == IRG_OPEN ? &found->other_answers : &found->flips) += share > 1;
    return;
  }
  const irg_mismatches *pair = &found->mismatches;
  double difference =
      irg_tensor_number(pair->actual, position) - irg_tensor_number(pair->expected, position);
  if (isfinite(error)) {
    found->bias += irg_away_from_zero(tolerance, position, copysign(error, difference));
  }
  if (kind == IRG_FLIPS || (share > 1 && allow_strays)) {
    double flip = tolerance->derived.largest_flip * irg_flip_scale(tolerance, position);
    if (error <= FLIP_MULTIPLE * flip + irg_element_bound(tolerance, position)) {
      if (kind == IRG_FLIPS) found->flip_squares += irg_square_in_units(tolerance, error);
      *(kind == IRG_FLIPS ? &found->flips : &found->strays) += share > 1;
      return;
    }
  }
  irg_verdict_measure(&found->figures, irg_scalar_distance(pair->actual, pair->expected, position),
                      share);
  if (share > 1) irg_mismatches_add(&found->mismatches, position, share);
  if (kind == IRG_STEADY) found->squares += irg_square_in_units(tolerance, error);
}

IRG_FOR_EACH_WIDTH void skip_equal(int64_t width, const char *a, const char *b, int64_t count,
                                   int64_t *position) {
  int64_t i = *position;
  while (i < count && memcmp(a + i * width, b + i * width, width) == 0) i++;
  *position = i;
}

enum { BLOCK = 256, CHAINS = 8 };

// Counts a whole block as `count_scalar` would, if its scalars are all steady, far from overflow
// and within their bounds, as nearly all are. Otherwise it counts nothing.
IRG_VECTORIZED static bool count_calm_block(const irg_tolerance *tolerance,
                                            const irg_tensor *actual, int64_t first, tally *found) {
  static const uint8_t steady[BLOCK] = {IRG_STEADY};
  IRG_TRY(memcmp(tolerance->behaviours + first, steady, BLOCK) == 0);
  double values[BLOCK], expected[BLOCK], truths[BLOCK];
  irg_tensor_load_reals(actual, first, BLOCK, values);
  irg_tensor_load_reals(tolerance->expected, first, BLOCK, expected);
  irg_tensor_load_reals(tolerance->truth, first, BLOCK, truths);
  irg_element own = actual->element, working = irg_is_narrow(own) ? IRG_F32 : own;
  double own_least = irg_float_smallest_normal(own), least = irg_float_smallest_normal(working);
  double excused = irg_is_narrow(own) ? irg_float_ulp(own, 1) / 2 : 0,
         epsilon = irg_float_ulp(working, 1);
  double limit = tolerance->largest_magnitude / 4, unit = tolerance->typical_magnitude;
  const double *noise = tolerance->noise;
  double errors[BLOCK], shares[BLOCK], distances[BLOCK];
  int64_t unusual = 0;
  for (int i = 0; i < BLOCK; i++) {
    double value = values[i], truth = truths[i];
    bool is_beyond = ((value > 0) & (truth < value)) | ((value <= 0) & (truth > value));
    double error = fabs(value - truth) -
                   irg_ulp_at(value * (is_beyond ? 1 - DBL_EPSILON : 1), own_least, excused);
    error = (error > 0) & (value != expected[i]) ? error : 0;
    double bound = IRG_ELEMENT_MULTIPLE * noise[irg_bits_of(fabs(truth)) >> 52];
    double floor = 2 * irg_ulp_at(truth, least, epsilon);
    shares[i] = error / (bound > floor ? bound : floor);
    distances[i] = fabs(value - expected[i]);
    errors[i] = copysign(error, value - expected[i]) / unit;
    unusual += !((shares[i] <= 1) & (fabs(value) < limit) & (fabs(truth) < limit));
  }
  IRG_TRY(!unusual);
  double squares[CHAINS] = {0}, biases[CHAINS] = {0};
  // Magnitudes are in the order of their bits, and integers have a maximum on vectors.
  uint64_t share = 0, distance = 0;
  for (int i = 0; i < BLOCK; i++) {
    share = IRG_MAX(share, irg_bits_of(shares[i]));
    distance = IRG_MAX(distance, irg_bits_of(distances[i]));
  }
  for (int i = 0; i < BLOCK; i += CHAINS) {
    for (int k = 0; k < CHAINS; k++) {
      squares[k] += errors[i + k] * errors[i + k];
      biases[k] += errors[i + k] * ((truths[i + k] > 0) - (truths[i + k] < 0));
    }
  }
  for (int k = 0; k < CHAINS; k++) found->squares += squares[k], found->bias += biases[k];
  irg_verdict_measure(&found->figures, irg_real_of(distance), irg_real_of(share));
  return true;
}

static void count_misses(const irg_tolerance *tolerance, const irg_tensor *actual,
                         const irg_tensor *stored, bool allow_strays, int64_t enough,
                         tally *out_tally) {
  const irg_tensor *expected = stored ? stored : tolerance->expected;
  *out_tally = (tally){.mismatches = {actual, expected}};
  int bytes = irg_element_bytes(irg_element_part(actual->element));
  bool may_be_calm =
      !stored && irg_has_noise(tolerance) && irg_element_is(actual->element, IRG_KIND_FLOAT);
  for (int64_t first = 0; first < tolerance->count; first += BLOCK) {
    int64_t end = IRG_MIN(first + BLOCK, tolerance->count);
    if (may_be_calm && end - first == BLOCK &&
        count_calm_block(tolerance, actual, first, out_tally))
      continue;
    for (int64_t i = first;; i++) {
      IRG_WITH_CONSTANT_WIDTH(bytes, skip_equal, actual->data, expected->data, end, &i);
      if (i == end) break;
      count_scalar(tolerance, i, error_at(tolerance, actual, stored, i), allow_strays, out_tally);
      if (out_tally->mismatches.count >= enough) return;
    }
  }
}

// No element stands out, so the report is of those that have more than their share of the norm.
static void report_whole(const irg_tolerance *tolerance, const char *subject, const char *how,
                         double share, irg_mismatches *largest, irg_verdict *verdict) {
  const irg_tensor *actual = largest->actual;
  irg_verdict_say(verdict,
                  "%s (%s): each element is within its bound, but together they are off by %.3g "
                  "times the bound in %s",
                  subject, irg_tensor_label(actual).text, share, how);
  double fair_square = pow(tolerance->derived.noise_norm, 2) / (double)tolerance->count;
  for (int64_t i = 0; i < tolerance->count; i++) {
    double distance = irg_scalar_distance(actual, largest->expected, i);
    if (tolerance->behaviours[i] > IRG_FLIPS || isinf(distance)) continue;
    if (irg_square_in_units(tolerance, distance) > fair_square) {
      double own = irg_budget_used(distance, irg_element_bound(tolerance, i));
      irg_mismatches_add(largest, i, fmin(own, 1));
    }
  }
  irg_mismatches_detail(largest, verdict);
}

static void note_set_aside(const irg_tolerance *tolerance, const char *subject, const tally *found,
                           irg_verdict *verdict) {
  int64_t flips = IRG_MAX(tolerance->derived.flip_count, found->flips) + found->strays;
  if (flips) {
    irg_verdict_say(verdict, "%s: set aside %" PRId64 " of %" PRId64 " values that rounding flips",
                    subject, flips, tolerance->count);
  }
  if (found->other_answers) {
    irg_verdict_say(verdict,
                    "%s: set aside %" PRId64 " of %" PRId64
                    " values that the specification leaves open; %" PRId64 " of them differ",
                    subject, tolerance->derived.open_count, tolerance->count, found->other_answers);
  }
}

static void conclude(const irg_tolerance *tolerance, const char *subject, bool is_about_truth,
                     tally *found, irg_verdict *verdict) {
  const irg_derived *derived = &tolerance->derived;
  irg_verdict_measure(verdict, found->figures.max_abs, found->figures.budget_used);
  verdict->widest_bound = fmax(verdict->widest_bound, derived->widest);
  if (found->mismatches.count) {
    irg_mismatches_report(
        &found->mismatches, subject,
        irg_has_noise(tolerance) ? "are out of tolerance" : "differ, and must be exact", verdict);
    return;
  }
  double norm_share = fmax(irg_budget_used(sqrt(found->squares), derived->norm),
                           irg_budget_used(sqrt(found->flip_squares), derived->flip_norm));
  double bias_share = is_about_truth && derived->bias > 0 ? fabs(found->bias) / derived->bias : 0;
  irg_verdict_measure(verdict, 0, fmax(norm_share, bias_share));
  if (norm_share > 1 || bias_share > 1) {
    verdict->status = IRG_STATUS_FAIL;
    const char *how = norm_share > 1    ? "norm"
                      : found->bias > 0 ? "their mean signed error, away from zero"
                                        : "their mean signed error, towards zero";
    double share = norm_share > 1 ? norm_share : bias_share;
    if (subject) report_whole(tolerance, subject, how, share, &found->mismatches, verdict);
    return;
  }
  if (found->other_answers) verdict->unjudged_count += derived->open_count;
  if (subject) note_set_aside(tolerance, subject, found, verdict);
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
  int64_t enough = subject ? INT64_MAX : 1;
  count_misses(tolerance, actual, stored, tolerance->derived.stray_allowance > 0, enough, &found);
  if (found.strays > tolerance->derived.stray_allowance) {
    irg_mismatches_free(&found.mismatches);
    count_misses(tolerance, actual, stored, false, enough, &found);
  }
  conclude(tolerance, subject, !stored, &found, verdict);
  irg_mismatches_free(&found.mismatches);
}
