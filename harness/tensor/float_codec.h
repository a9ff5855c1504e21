// Converts between doubles and the codes of every float type, driven by the table of formats.
#ifndef IRGATE_TENSOR_FLOAT_CODEC_H
#define IRGATE_TENSOR_FLOAT_CODEC_H

#include <math.h>
#include <string.h>

#include "tensor/element.h"

// Exact. A NaN keeps its sign and payload.
double irg_float_decode(irg_element element, uint64_t code);

// Rounds once, to nearest even. What is too large becomes infinity; failing that NaN; and in the
// formats that have neither, the largest value.
uint64_t irg_float_encode(irg_element element, double value);

// The value of that code.
double irg_float_round(irg_element element, double value);

// The same three for runs of values, on vectors. Codes are of at most 16 bits, as a tensor holds
// them. As a float, a signalling NaN may become a quiet one.
void irg_floats_decode(irg_element element, const void *codes, int64_t count, float *out_values);
void irg_floats_encode(irg_element element, const double *values, int64_t count, void *out_codes);
void irg_floats_round(irg_element element, double *values, int64_t count);

// A shortcut to the codes of `factor` times each value. False if it is not sure of them all, as
// for about one in ten thousand, and then they are unspecified.
IRG_MUST_USE bool irg_bf16_try_encode_products(const float *values, double factor, int64_t count,
                                               void *out_codes);

int64_t irg_floats_nonfinite_count(const double *values, int64_t count);

// A code's place among the format's numbers: neighbours differ by one, and both zeros are 0.
int64_t irg_float_ordinal(irg_element element, uint64_t code);

// The distance between neighbouring values of the format around a finite `value`.
double irg_float_ulp(irg_element element, double value);

double irg_float_largest(irg_element element);
double irg_float_smallest_normal(irg_element element);

static inline double irg_real_of(uint64_t bits) {
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint64_t irg_bits_of(double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline float irg_single_of_bf16(uint16_t code) {
  float value = 0;
  memcpy(&value, &(uint32_t){(uint32_t)code << 16}, sizeof value);
  return value;
}

// The core of `irg_float_ulp`, for loops on vectors: they look up the type's two numbers once.
static inline double irg_ulp_at(double value, double smallest_normal, double epsilon) {
  double magnitude = fabs(value) > smallest_normal ? fabs(value) : smallest_normal;
  return irg_real_of(irg_bits_of(magnitude) >> 52 << 52) * epsilon;
}

#endif
