// Derives a tolerance from what the variants did.
#include "verdict/tolerance.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "reference/rounding.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "verdict/mismatch.h"
#include "verdict/run_record.h"

enum {
  NORM_MULTIPLE = 3,       // Of the noise, in norm.
  FLOOR_SAMPLES = 32,      // So many of the smallest elements that deviate set the least bound.
  OUTLIER_MULTIPLE = 256,  // Of the median relative noise: beyond it lies no rounding error.
  STRAY_MULTIPLE = 3,      // Of the most flips that a single variant had to itself.
  FEWEST_FOR_A_BIAS = 32,
  BLOCK = 256,
};

// Approximations of functions lean one way by about this much, however little noise they make.
static const double least_relative_bias = 0x1p-14;

typedef struct irg_evidence {
  irg_run_record noise, jumps, honest_jumps, corners;
  double largest_truth;  // By `irg_magnitude_at`.
} evidence;

static void round_range(void *context, int64_t first, int64_t end) {
  irg_tensor *const *pair = context;
  double block[BLOCK];
  for (; first < end; first += IRG_COUNT_OF(block)) {
    int64_t length = IRG_MIN(end - first, IRG_COUNT_OF(block));
    irg_tensor_load_reals(pair[0], first, length, block);
    irg_tensor_store_reals(pair[1], first, length, block);
  }
}

irg_tensor *irg_tensor_rounded(irg_tensor *tensor, irg_element element, irg_error *error) {
  if (tensor->element == element) return irg_tensor_retain(tensor);
  irg_tensor *pair[] = {tensor, irg_tensor_new(element, &tensor->shape, error)};
  if (pair[1])
    irg_share_out(irg_tensor_scalar_count(tensor), IRG_ELEMENT_GRAIN, round_range, (void *)pair);
  return pair[1];
}

static int binade_of(double magnitude) {
  return (int)(irg_bits_of(magnitude) >> 52 & (IRG_BINADES - 1));
}

// Those that `irg_magnitude_at` gives, of one block. Returns how many it has.
IRG_VECTORIZED static int load_magnitudes(const irg_tolerance *tolerance, int64_t first,
                                          double out_magnitudes[BLOCK]) {
  int count = (int)IRG_MIN(tolerance->count - first, BLOCK);
  if (!irg_element_is(tolerance->truth->element, IRG_KIND_FLOAT)) {
    for (int i = 0; i < count; i++) out_magnitudes[i] = irg_magnitude_at(tolerance, first + i);
    return count;
  }
  irg_tensor_load_reals(tolerance->truth, first, count, out_magnitudes);
  double limit = tolerance->largest_magnitude;
  for (int i = 0; i < count; i++)
    out_magnitudes[i] = fabs(out_magnitudes[i]) <= limit ? fabs(out_magnitudes[i]) : 0;
  return count;
}

// The root mean square of the truth's finite, nonzero scalars; 1 if there is none.
IRG_VECTORIZED static void find_typical_magnitude(irg_tolerance *tolerance) {
  double magnitudes[BLOCK], largest = 0, squares = 0;
  int64_t nonzeros = 0;
  for (int64_t first = 0; first < tolerance->count; first += BLOCK) {
    int count = load_magnitudes(tolerance, first, magnitudes);
    // Magnitudes are in the order of their bits, and integers have a maximum on vectors.
    uint64_t bits = irg_bits_of(largest);
    for (int i = 0; i < count; i++) bits = IRG_MAX(bits, irg_bits_of(magnitudes[i]));
    if (!bits) continue;
    squares *= (largest / irg_real_of(bits)) * (largest / irg_real_of(bits));
    largest = irg_real_of(bits);
    for (int i = 0; i < count; i++) {
      squares += (magnitudes[i] / largest) * (magnitudes[i] / largest);
      nonzeros += magnitudes[i] != 0;
    }
  }
  tolerance->evidence->largest_truth = largest;
  tolerance->nonzero_count = (double)nonzeros;
  tolerance->typical_magnitude =
      nonzeros ? fmax(largest * sqrt(squares / (double)nonzeros), DBL_MIN) : 1;
}

double irg_flip_scale(const irg_tolerance *tolerance, int64_t position) {
  if (!tolerance->is_inexact) return 1;
  double magnitude = irg_magnitude_at(tolerance, position);
  return IRG_MAX(magnitude, tolerance->typical_magnitude);
}

irg_tolerance *irg_tolerance_around(irg_tensor *truth, irg_element element, irg_error *error) {
  irg_tensor *expected = irg_tensor_rounded(truth, element, error);
  if (!expected) return NULL;
  irg_tolerance *tolerance = IRG_NEW(irg_tolerance, 1);
  tolerance->truth = irg_tensor_retain(truth);
  tolerance->expected = expected;
  tolerance->count = irg_tensor_scalar_count(truth);
  tolerance->is_inexact = irg_element_is(element, IRG_KIND_INEXACT);
  tolerance->largest_magnitude =
      tolerance->is_inexact ? fmin(2 * irg_float_largest(irg_element_part(element)), DBL_MAX)
                            : DBL_MAX;
  return tolerance;
}

irg_tolerance *irg_tolerance_new(irg_tensor *truth, irg_element element, irg_error *error) {
  irg_tolerance *tolerance = irg_tolerance_around(truth, element, error);
  if (!tolerance) return NULL;
  tolerance->evidence = IRG_NEW(evidence, 1);
  find_typical_magnitude(tolerance);
  tolerance->nonfinite_count = irg_nonfinite_count(tolerance->expected);
  return tolerance;
}

static void forget_evidence(irg_tolerance *tolerance) {
  evidence *seen = tolerance->evidence;
  if (!seen) return;
  free(seen->noise.largest);
  free(seen->jumps.largest);
  free(seen->honest_jumps.largest);
  free(seen->corners.largest);
  free(seen);
  tolerance->evidence = NULL;
}

void irg_tolerance_free(irg_tolerance *tolerance) {
  if (!tolerance) return;
  irg_tensor_release(tolerance->truth);
  irg_tensor_release(tolerance->expected);
  forget_evidence(tolerance);
  free(tolerance->behaviours);
  free(tolerance->noise);
  free(tolerance);
}

irg_tensor *irg_tolerance_expected(const irg_tolerance *tolerance) { return tolerance->expected; }

int64_t irg_tolerance_nonfinite_count(const irg_tolerance *tolerance) {
  return tolerance->nonfinite_count;
}

void irg_tolerance_override(irg_tolerance *tolerance, irg_bounds bounds) {
  tolerance->override = bounds;
}

int64_t irg_tolerance_flip_count(const irg_tolerance *tolerance) {
  return tolerance->override.given ? 0 : tolerance->derived.flip_count;
}

bool irg_tolerance_observe(irg_tolerance *tolerance, const irg_tensor *variant, int gain,
                           irg_error *error) {
  irg_run_record *record = &tolerance->evidence->noise;
  record->exaggerates[record->run_count] = gain > 1;
  // A choice is not half made.
  return irg_record_run(tolerance, record, variant, tolerance->truth,
                        tolerance->is_inexact ? gain : 1, error);
}

bool irg_tolerance_observe_jumps(irg_tolerance *tolerance, const irg_tensor *variant,
                                 const irg_tensor *pinned, bool exaggerates, irg_error *error) {
  evidence *seen = tolerance->evidence;
  seen->jumps.exaggerates[seen->jumps.run_count] = exaggerates;
  return irg_record_run(tolerance, &seen->jumps, variant, pinned, 1, error) &&
         (exaggerates || irg_record_run(tolerance, &seen->honest_jumps, variant, pinned, 1, error));
}

bool irg_tolerance_observe_corners(irg_tolerance *tolerance, const irg_tensor *other,
                                   const irg_tensor *usual, irg_error *error) {
  return irg_record_run(tolerance, &tolerance->evidence->corners, other, usual, 1, error);
}

// The deviation, relative to `irg_flip_scale`, beyond which a scalar has flipped at a decision that
// could not be pinned, such as one within a region.
static double find_outlier_threshold(const irg_tolerance *tolerance) {
  if (!tolerance->is_inexact) return 0;
  int64_t histogram[IRG_BINADES] = {0}, total = 0;
  for (int64_t i = 0; i < tolerance->count; i++) {
    double largest = irg_deviation_at(&tolerance->evidence->noise, i).largest;
    double magnitude = irg_magnitude_at(tolerance, i);
    if (isinf(largest) || (largest == 0 && magnitude == 0)) continue;
    histogram[binade_of(largest / (magnitude > 0 ? magnitude : tolerance->typical_magnitude))]++;
    total++;
  }
  int median = 0;
  for (int64_t below = histogram[0]; 2 * below < total; below += histogram[median]) median++;
  double epsilon = irg_float_ulp(irg_element_part(tolerance->expected->element), 1);
  return OUTLIER_MULTIPLE * fmax(ldexp(1, median - (DBL_MAX_EXP - 1)), epsilon);
}

// Sets a scalar aside if it deviates by more than `threshold`. A flip that only one honest variant
// had shows that the next implementation may have flips that none of ours had, and about how many.
static bool set_aside(irg_tolerance *tolerance, const irg_run_record *record, int64_t position,
                      double threshold, int64_t *own_flips) {
  irg_derived *derived = &tolerance->derived;
  irg_deviation seen = irg_deviation_at(record, position);
  if (seen.largest <= threshold || tolerance->behaviours[position] == IRG_OVERFLOWING) return false;
  tolerance->behaviours[position] = isinf(seen.largest) ? IRG_OVERFLOWING : IRG_FLIPS;
  if (isinf(seen.largest)) return true;
  derived->largest_flip =
      fmax(derived->largest_flip, seen.largest / irg_flip_scale(tolerance, position));
  if (seen.second <= threshold && !record->exaggerates[seen.run]) {
    own_flips[seen.run]++;
    derived->stray_allowance =
        IRG_MAX(derived->stray_allowance, STRAY_MULTIPLE * own_flips[seen.run]);
  }
  return true;
}

static void set_outliers_aside(irg_tolerance *tolerance) {
  const irg_run_record *noise = &tolerance->evidence->noise;
  double threshold = find_outlier_threshold(tolerance);
  int64_t own_flips[IRG_MAX_VARIANTS] = {0};
  double least = threshold * (tolerance->is_inexact ? tolerance->typical_magnitude : 1);
  for (int64_t i = 0; i < tolerance->count; i++) {
    if (irg_deviation_at(noise, i).largest <= least) continue;
    tolerance->derived.flip_count +=
        set_aside(tolerance, noise, i, threshold * irg_flip_scale(tolerance, i), own_flips);
  }
  // These jumps have no record of their own, by which to bound them together.
  if (tolerance->derived.largest_flip > 0) tolerance->derived.flip_norm = INFINITY;
}

// The noise of a binade is the largest deviation in it or below it. The lowest binades have too few
// samples for that, so they share the noise of the first few dozen.
static void measure_noise(irg_tolerance *tolerance) {
  const irg_run_record *record = &tolerance->evidence->noise;
  double *noise = tolerance->noise;
  int64_t samples[IRG_BINADES] = {0};
  double squares = 0;
  for (int64_t i = 0; i < tolerance->count; i++) {
    double largest = irg_deviation_at(record, i).largest;
    if (largest == 0 || tolerance->behaviours[i] != IRG_STEADY) continue;
    int binade = binade_of(irg_magnitude_at(tolerance, i));
    noise[binade] = IRG_MAX(noise[binade], largest);
    samples[binade]++;
    squares += irg_square_in_units(tolerance, largest);
  }
  int64_t sampled = 0;
  for (int b = 0; b < IRG_BINADES && sampled < FLOOR_SAMPLES; b++) {
    noise[0] = fmax(noise[0], noise[b]);
    sampled += samples[b];
  }
  for (int b = 1; b < IRG_BINADES; b++) noise[b] = fmax(noise[b], noise[b - 1]);
  tolerance->derived.noise_norm = fmin(record->worst_norm, sqrt(squares));
}

static double bound_for(const irg_tolerance *tolerance, double magnitude) {
  if (!irg_has_noise(tolerance)) return 0;
  irg_element element = irg_element_part(tolerance->expected->element);
  // What is computed at all may be rounded the other way anywhere, in the type it is computed in.
  double ulp = irg_float_ulp(irg_is_narrow(element) ? IRG_F32 : element, magnitude);
  return IRG_MAX(IRG_ELEMENT_MULTIPLE * tolerance->noise[binade_of(magnitude)], 2 * ulp);
}

double irg_element_bound(const irg_tolerance *tolerance, int64_t position) {
  return bound_for(tolerance, irg_magnitude_at(tolerance, position));
}

// A jump that is lost in the noise, as where a ReLU flips, only adds to the norm.
static void bound_norms(irg_tolerance *tolerance) {
  const evidence *seen = tolerance->evidence;
  irg_derived *derived = &tolerance->derived;
  int64_t own_flips[IRG_MAX_VARIANTS] = {0};
  double small_squares = 0, largest = seen->largest_truth;
  // Bounds grow with the magnitude.
  double widest = bound_for(tolerance, largest);
  if (widest > 0)
    derived->widest =
        widest + irg_float_ulp(irg_element_part(tolerance->expected->element), largest);
  for (int64_t i = 0; (seen->jumps.largest || seen->corners.largest) && i < tolerance->count; i++) {
    double bound = irg_element_bound(tolerance, i);
    bool was_steady = tolerance->behaviours[i] == IRG_STEADY;
    if (set_aside(tolerance, &seen->jumps, i, bound / 2, own_flips)) {
      derived->flip_count +=
          was_steady && irg_deviation_at(&seen->honest_jumps, i).largest > bound / 2;
    } else if (was_steady) {
      small_squares += irg_square_in_units(tolerance, irg_deviation_at(&seen->jumps, i).largest);
    }
    if (irg_deviation_at(&seen->corners, i).largest > bound / IRG_ELEMENT_MULTIPLE) {
      tolerance->behaviours[i] = IRG_OPEN;
      derived->open_count++;
    }
  }
  // Where a few elements make up the norm, it is no steadier than they are.
  derived->norm = fmax(NORM_MULTIPLE * derived->noise_norm + sqrt(small_squares),
                       widest / tolerance->typical_magnitude);
  derived->flip_norm += derived->norm + NORM_MULTIPLE * seen->jumps.worst_norm;
}

// Errors that share a cause add up as a bias does, so the variants' own sums set the bound. The
// fewer they are, the less they tell: this multiple is passed by chance once in some 100,000 times.
static void bound_bias(irg_tolerance *tolerance) {
  const evidence *seen = tolerance->evidence;
  if (!tolerance->is_inexact || tolerance->count < FEWEST_FOR_A_BIAS) return;
  double total = 0;
  for (int64_t i = 0; i < tolerance->count; i++) {
    total += irg_magnitude_at(tolerance, i) / tolerance->typical_magnitude;
  }
  double multiple = 3 * pow(10, 4.0 / seen->noise.run_count);
  double by_chance = IRG_ELEMENT_MULTIPLE * (seen->noise.worst_norm + seen->jumps.worst_norm);
  double worst = fmax(seen->noise.worst_bias, seen->jumps.worst_bias);
  tolerance->derived.bias = fmax(fmax(multiple * worst, by_chance), least_relative_bias * total);
}

void irg_tolerance_settle(irg_tolerance *tolerance) {
  const evidence *seen = tolerance->evidence;
  if (seen->noise.largest || seen->jumps.largest || seen->corners.largest) {
    tolerance->behaviours = IRG_NEW(uint8_t, tolerance->count);
    tolerance->noise = IRG_NEW(double, IRG_BINADES);
    set_outliers_aside(tolerance);
    measure_noise(tolerance);
    bound_norms(tolerance);
    bound_bias(tolerance);
  }
  forget_evidence(tolerance);
}

void irg_tolerance_open_nonfinite(irg_tolerance *tolerance) {
  for (int64_t i = 0; tolerance->is_inexact && i < tolerance->count; i++) {
    if (isfinite(irg_tensor_number(tolerance->expected, i))) continue;
    if (!tolerance->noise) {
      tolerance->behaviours = IRG_NEW(uint8_t, tolerance->count);
      tolerance->noise = IRG_NEW(double, IRG_BINADES);
    }
    tolerance->derived.open_count += tolerance->behaviours[i] != IRG_OPEN;
    tolerance->behaviours[i] = IRG_OPEN;
  }
}

bool irg_tolerance_is_exact(const irg_tolerance *tolerance) {
  return !tolerance->override.given && !irg_has_noise(tolerance) &&
         tolerance->derived.largest_flip == 0;
}

// The norm of the truth is the square root of the number of its scalars that are not zero.
double irg_tolerance_relative_noise(const irg_tolerance *tolerance) {
  double noise = tolerance->derived.noise_norm;
  return noise == 0 ? 0 : noise / sqrt(tolerance->nonzero_count);
}
