#include "reference/rounding.h"

#include <float.h>
#include <math.h>

#include "base/parallel.h"
#include "base/random.h"
#include "reference/elementwise/block.h"

static double power_below(double magnitude) {
  return irg_real_of(irg_bits_of(magnitude) & UINT64_C(0x7FF) << 52);
}

// Its magnitude moves, and only between its two powers of two: no sine passes 1, and nothing
// changes sign.
static double moved(double value, double move, double largest) {
  double magnitude = fabs(value), power = power_below(magnitude);
  double ceiling = IRG_MIN(2 * power, largest);
  return copysign(IRG_CLAMP(magnitude + move, power, ceiling), value);
}

static bool is_inexact(double value) {
  return ((double)(float)value != value) & (fabs(value) >= DBL_MIN);
}

static bool has_inexact(const double *values, int count) {
  int64_t found = 0;
  for (int i = 0; i < count; i++) found += is_inexact(values[i]);
  return found;
}

// A processor overlaps the rounds of short loops better.
IRG_VECTORIZED static void draw_shares(uint64_t key, const double *restrict values, int count,
                                       double *restrict out_shares) {
  uint64_t bits[IRG_LANES];
  for (int i = 0; i < count; i++) bits[i] = irg_mix_first(irg_bits_of(fabs(values[i])) ^ key);
  for (int i = 0; i < count; i++)
    out_shares[i] = irg_signed_fraction(irg_mix_rest(bits[i]) ^ UINT64_C(1) << 63);
}

void irg_shares_by_magnitude(uint64_t key, const double *values, int count, double *out_shares) {
  draw_shares(key, values, count, out_shares);
}

IRG_VECTORIZED static void jitter_block(uint64_t key, double relative_reach, double *values,
                                        int count) {
  enum { FIRST_FEW = 16 };
  // Whole blocks are often exact, and the first few values mostly show it if one is not.
  if (!has_inexact(values, IRG_MIN(count, FIRST_FEW)) && !has_inexact(values, count)) return;
  double shares[IRG_LANES];
  irg_shares_by_magnitude(key, values, count, shares);
  for (int i = 0; i < count; i++) {
    double value = values[i], reach = relative_reach * power_below(fabs(value));
    double other = moved(value, shares[i] * reach, DBL_MAX);
    values[i] = is_inexact(value) ? other : value;
  }
}

void irg_jitter(const irg_reference_options *options, irg_element declared, irg_accuracy accuracy,
                double *values, int64_t count) {
  if (!options->jitter_seed || accuracy == IRG_EXACT) return;
  double epsilon = irg_element_part(declared) == IRG_F64 ? DBL_EPSILON : FLT_EPSILON;
  for (int64_t first = 0; first < count; first += IRG_LANES) {
    jitter_block(irg_random_mix(options->jitter_seed), (double)accuracy * epsilon, values + first,
                 irg_block_size(count - first));
  }
}

IRG_VECTORIZED static void dither_block(uint64_t key, irg_element element,
                                        const double *restrict rounded, double *restrict values,
                                        int count) {
  double largest = irg_float_largest(element), smallest = irg_float_smallest_normal(element);
  double half_epsilon = irg_float_ulp(element, 1) / 2;
  double shares[IRG_LANES];
  irg_shares_by_magnitude(key, values, count, shares);
  for (int i = 0; i < count; i++) {
    double value = values[i], magnitude = fabs(value), nearest = rounded[i];
    double normal = moved(value, shares[i] * (half_epsilon * power_below(magnitude)), largest);
    double subnormal =
        value + shares[i] * copysign(IRG_MIN(half_epsilon * smallest, magnitude), value);
    double other = magnitude >= smallest ? normal : subnormal;
    values[i] = (nearest != value) & (magnitude <= largest) ? other : nearest;
  }
}

void irg_dither(uint64_t seed, irg_element element, double *values, int64_t count) {
  double rounded[IRG_LANES];
  for (int64_t first = 0; first < count; first += IRG_LANES) {
    int size = irg_block_size(count - first);
    memcpy(rounded, values + first, size * sizeof *values);
    irg_floats_round(element, rounded, size);
    dither_block(irg_random_mix(~seed), element, rounded, values + first, size);
  }
}

double irg_least_unflushed(const irg_reference_options *options, irg_element declared) {
  irg_element part = irg_element_part(declared);
  if (!options->flush_subnormals) return 0;
  return part == IRG_F64 ? DBL_MIN : part == IRG_F32 || part == IRG_BF16 ? FLT_MIN : 0;
}

IRG_VECTORIZED static void flush_below(double least, double *values, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    values[i] = copysign(fabs(values[i]) < least ? 0 : values[i], values[i]);
}

IRG_VECTORIZED static bool has_below(double least, const double *values, int64_t count) {
  int64_t found = 0;
  for (int64_t i = 0; i < count; i++) found += (fabs(values[i]) < least) & (values[i] != 0);
  return found;
}

bool irg_would_flush(const irg_reference_options *options, irg_element declared,
                     const double *values, int64_t count) {
  double least = irg_least_unflushed(options, declared);
  return least > 0 && has_below(least, values, count);
}

void irg_flush(const irg_reference_options *options, irg_element declared, double *values,
               int64_t count) {
  double least = irg_least_unflushed(options, declared);
  if (least > 0) flush_below(least, values, count);
}

typedef struct {
  const irg_tensor *source;
  irg_tensor *target;
  double least;
} conversion;

static void convert_range(void *context, int64_t first, int64_t end) {
  const conversion *self = context;
  irg_element from = self->source->element;
  irg_block loaded;
  irg_block converted;
  for (; first < end; first += IRG_LANES) {
    int count = irg_block_size(end - first);
    irg_block_load(&loaded, self->source, first, count);
    if (self->least > 0) flush_below(self->least, loaded.reals, irg_part_count(from, count));
    irg_block_convert(&loaded, from, self->target->element, count, &converted);
    irg_block_store(&converted, self->target, first, count);
  }
}

// Of a tensor of f32, whose subnormals are all that is ever flushed of it.
IRG_VECTORIZED static bool has_subnormals(const irg_tensor *tensor) {
  const float *values = tensor->data;
  int found = 0;
  for (int64_t i = 0; i < tensor->count; i++)
    found |= (fabsf(values[i]) < FLT_MIN) & (values[i] != 0);
  return found;
}

irg_tensor *irg_converted_operand(const irg_reference_options *options, irg_tensor *source,
                                  irg_element declared, irg_element element, irg_error *error) {
  double least = irg_element_is(source->element, IRG_KIND_INEXACT)
                     ? irg_least_unflushed(options, declared)
                     : 0;
  if (source->element == element && (least == 0 || (element == IRG_F32 && !has_subnormals(source))))
    return irg_tensor_retain(source);
  irg_tensor *target = irg_tensor_new(element, &source->shape, error);
  if (!target) return NULL;
  irg_share_out(source->count, IRG_ELEMENT_GRAIN, convert_range,
                &(conversion){source, target, least});
  return target;
}

irg_tensor *irg_converted(irg_tensor *source, irg_element element, irg_error *error) {
  static const irg_reference_options plain = {0};
  return irg_converted_operand(&plain, source, source->element, element, error);
}
