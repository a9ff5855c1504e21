#include "reference/rounding.h"

#include <float.h>
#include <math.h>

#include "base/random.h"
#include "reference/elementwise/block.h"

void irg_jitter(const irg_reference_options *options, irg_element declared, irg_accuracy accuracy,
                double *values, int64_t count) {
  if (!options->jitter_seed || accuracy == IRG_EXACT) return;
  const uint64_t exponent_mask = UINT64_C(0x7FF) << 52;
  uint64_t key = irg_random_mix(options->jitter_seed);
  double epsilon = irg_element_part(declared) == IRG_F64 ? DBL_EPSILON : FLT_EPSILON;
  double reach = (double)accuracy * epsilon * 0x1p-63;
  for (int64_t i = 0; i < count; i++) {
    double value = values[i];
    double magnitude = fabs(value);
    if ((double)(float)value == value || isnan(value) || magnitude < DBL_MIN) continue;
    // A value stays between its two powers of two: no sine passes 1, and nothing changes sign.
    uint64_t bits = irg_bits_of(magnitude);
    double power = irg_real_of(bits & exponent_mask);
    double moved = magnitude + (double)(int64_t)irg_random_mix(bits ^ key) * reach * power;
    double ceiling = IRG_MIN(2 * power, DBL_MAX);
    values[i] = copysign(IRG_CLAMP(moved, power, ceiling), value);
  }
}

static bool flushes(const irg_reference_options *options, irg_element declared) {
  irg_element part = irg_element_part(declared);
  return options->flush_subnormals && (part == IRG_F32 || part == IRG_BF16 || part == IRG_F64);
}

void irg_flush(const irg_reference_options *options, irg_element declared, double *values,
               int64_t count) {
  if (!flushes(options, declared)) return;
  double smallest = irg_element_part(declared) == IRG_F64 ? DBL_MIN : FLT_MIN;
  for (int64_t i = 0; i < count; i++) {
    values[i] = copysign(fabs(values[i]) < smallest ? 0 : values[i], values[i]);
  }
}

irg_tensor *irg_converted_operand(const irg_reference_options *options, irg_tensor *source,
                                  irg_element declared, irg_element element, irg_error *error) {
  bool flush = flushes(options, declared) && irg_element_is(source->element, IRG_KIND_INEXACT);
  if (source->element == element && !flush) return irg_tensor_retain(source);
  irg_tensor *target = irg_tensor_new(element, &source->shape, error);
  if (!target) return NULL;
  irg_block loaded;
  irg_block converted;
  for (int64_t first = 0; first < source->count; first += IRG_LANES) {
    int count = irg_block_size(source->count - first);
    irg_block_load(&loaded, source, first, count);
    if (flush) irg_flush(options, declared, loaded.reals, irg_part_count(source->element, count));
    irg_block_convert(&loaded, source->element, element, count, &converted);
    irg_block_store(&converted, target, first, count);
  }
  return target;
}

irg_tensor *irg_converted(irg_tensor *source, irg_element element, irg_error *error) {
  static const irg_reference_options plain = {0};
  return irg_converted_operand(&plain, source, source->element, element, error);
}
