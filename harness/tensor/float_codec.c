#include "tensor/float_codec.h"

#include <float.h>
#include <math.h>

#include "base/macros.h"

enum { DOUBLE_MANTISSA_BITS = 52, DOUBLE_BIAS = 1023 };

static uint64_t low_bits(int count) { return (UINT64_C(1) << count) - 1; }

static double power_of_two(int exponent) {
  return irg_real_of((uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_MANTISSA_BITS);
}

static int magnitude_bits(const irg_element_info *format) {
  return format->exponent_bits + format->mantissa_bits;
}

static uint64_t infinity_code(const irg_element_info *format) {
  return low_bits(format->exponent_bits) << format->mantissa_bits;
}

static uint64_t largest_code(const irg_element_info *format) {
  uint64_t all_ones = low_bits(magnitude_bits(format));
  switch (format->specials) {
    case IRG_SPECIALS_IEEE: return infinity_code(format) - 1;
    case IRG_SPECIALS_NAN_ALL_ONES:
    case IRG_SPECIALS_EXPONENT_ONLY: return all_ones - 1;
    default: return all_ones;
  }
}

double irg_float_decode(irg_element element, uint64_t code) {
  if (element == IRG_F64) return irg_real_of(code);
  const irg_element_info *format = &irg_elements[element];
  if (format->specials == IRG_SPECIALS_EXPONENT_ONLY) {
    return code > largest_code(format) ? (double)NAN : power_of_two((int)code - format->bias);
  }
  uint64_t sign = (code >> magnitude_bits(format) & 1) << 63;
  uint64_t magnitude = code & low_bits(magnitude_bits(format));
  uint64_t mantissa = code & low_bits(format->mantissa_bits);
  if (magnitude > largest_code(format)) {
    uint64_t payload = mantissa << (DOUBLE_MANTISSA_BITS - format->mantissa_bits);
    return irg_real_of(sign | irg_bits_of(INFINITY) | payload);
  }
  if (sign && !magnitude && format->specials == IRG_SPECIALS_NAN_SIGN_ONLY) return NAN;

  int exponent = (int)(magnitude >> format->mantissa_bits);
  if (exponent) mantissa |= UINT64_C(1) << format->mantissa_bits;
  double unit = power_of_two(IRG_MAX(exponent, 1) - format->bias - format->mantissa_bits);
  return irg_real_of(sign | irg_bits_of((double)(int64_t)mantissa * unit));
}

static uint64_t encode_nan(const irg_element_info *format, uint64_t sign, uint64_t double_bits) {
  uint64_t all_ones = low_bits(magnitude_bits(format));
  switch (format->specials) {
    case IRG_SPECIALS_IEEE: {
      uint64_t payload = double_bits >> (DOUBLE_MANTISSA_BITS - format->mantissa_bits);
      uint64_t quiet = UINT64_C(1) << format->mantissa_bits >> 1;
      return sign | infinity_code(format) | quiet | (payload & low_bits(format->mantissa_bits));
    }
    case IRG_SPECIALS_NAN_ALL_ONES: return sign | all_ones;
    case IRG_SPECIALS_EXPONENT_ONLY: return all_ones;
    default: return all_ones + 1;  // The sign alone. Where that is no NaN it is -0, as in XLA.
  }
}

static uint64_t encode_overflow(const irg_element_info *format, uint64_t sign) {
  if (format->specials == IRG_SPECIALS_IEEE) return sign | infinity_code(format);
  if (format->specials == IRG_SPECIALS_NONE) return sign | largest_code(format);
  return encode_nan(format, sign, 0);
}

// Powers of two only: 1.5 rounds up, and what is not positive is NaN.
static uint64_t encode_exponent_only(const irg_element_info *format, double value) {
  if (value <= 0) return encode_nan(format, 0, 0);
  uint64_t half = UINT64_C(1) << (DOUBLE_MANTISSA_BITS - 1);
  int code =
      (int)((irg_bits_of(value) + half) >> DOUBLE_MANTISSA_BITS) - DOUBLE_BIAS + format->bias;
  return code > (int)largest_code(format) ? encode_nan(format, 0, 0) : (uint64_t)IRG_MAX(code, 0);
}

uint64_t irg_float_encode(irg_element element, double value) {
  uint64_t bits = irg_bits_of(value);
  if (element == IRG_F64) return bits;
  const irg_element_info *format = &irg_elements[element];
  uint64_t sign = bits >> 63 << magnitude_bits(format);
  if (isnan(value)) return encode_nan(format, sign, bits);
  if (format->specials == IRG_SPECIALS_EXPONENT_ONLY) return encode_exponent_only(format, value);

  // The significand is shifted so that its unit is the format's last place, subnormals included.
  int exponent = (int)(bits >> DOUBLE_MANTISSA_BITS & 0x7FF) - DOUBLE_BIAS + format->bias;
  uint64_t significand = (bits & low_bits(DOUBLE_MANTISSA_BITS)) | UINT64_C(1)
                                                                       << DOUBLE_MANTISSA_BITS;
  int shift = IRG_MIN(DOUBLE_MANTISSA_BITS - format->mantissa_bits + IRG_MAX(1 - exponent, 0), 63);
  uint64_t rounded = (significand + low_bits(shift - 1) + (significand >> shift & 1)) >> shift;

  // The leading one, or a carry out of the mantissa, adds itself to the exponent field.
  uint64_t magnitude = ((uint64_t)IRG_MAX(exponent - 1, 0) << format->mantissa_bits) + rounded;
  if (magnitude > largest_code(format)) return encode_overflow(format, sign);
  if (magnitude == 0 && format->specials == IRG_SPECIALS_NAN_SIGN_ONLY) return 0;
  return sign | magnitude;
}

// Well within the normal range, rounding only drops the low bits of the double.
double irg_float_round(irg_element element, double value) {
  if (element == IRG_F64) return value;
  const irg_element_info *format = &irg_elements[element];
  uint64_t bits = irg_bits_of(value);
  int exponent = (int)(bits >> DOUBLE_MANTISSA_BITS & 0x7FF) - DOUBLE_BIAS + format->bias;
  int dropped = DOUBLE_MANTISSA_BITS - format->mantissa_bits;
  if (!format->mantissa_bits || exponent < 1 ||
      exponent >= (int)low_bits(format->exponent_bits) - 1) {
    return irg_float_decode(element, irg_float_encode(element, value));
  }
  return irg_real_of((bits + low_bits(dropped - 1) + (bits >> dropped & 1)) >> dropped << dropped);
}

int64_t irg_float_ordinal(irg_element element, uint64_t code) {
  int width = magnitude_bits(&irg_elements[element]);
  int64_t magnitude = (int64_t)(code & low_bits(width));
  return code >> width & 1 ? -magnitude : magnitude;
}

double irg_float_ulp(irg_element element, double value) {
  return irg_ulp_at(value, irg_float_smallest_normal(element),
                    power_of_two(-irg_elements[element].mantissa_bits));
}

double irg_float_largest(irg_element element) {
  return irg_float_decode(element, largest_code(&irg_elements[element]));
}

double irg_float_smallest_normal(irg_element element) {
  const irg_element_info *format = &irg_elements[element];
  return power_of_two((format->specials != IRG_SPECIALS_EXPONENT_ONLY) - format->bias);
}

static float single_of(uint32_t bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static uint32_t code_at(const irg_element_info *format, const void *codes, int64_t index) {
  return format->bytes == 1 ? ((const uint8_t *)codes)[index] : ((const uint16_t *)codes)[index];
}

// Takes every code for a number, and returns whether all are.
IRG_VECTORIZED static bool decode_numbers(irg_element element, const void *restrict codes,
                                          int64_t count, float *restrict out_values) {
  const irg_element_info format = irg_elements[element];
  const uint32_t mask = (uint32_t)low_bits(magnitude_bits(&format));
  const uint32_t largest = (uint32_t)largest_code(&format);
  const uint32_t nan = format.specials == IRG_SPECIALS_NAN_SIGN_ONLY ? mask + 1 : UINT32_MAX;
  const uint32_t least_normal = 1U << format.mantissa_bits;
  const uint32_t rebias = (uint32_t)(FLT_MAX_EXP - 1 - format.bias) << (FLT_MANT_DIG - 1);
  const int shift = FLT_MANT_DIG - 1 - format.mantissa_bits;
  const float unit = (float)power_of_two(1 - format.bias - format.mantissa_bits);
  uint32_t specials = 0;
  for (int64_t i = 0; i < count; i++) {
    uint32_t code = code_at(&format, codes, i), magnitude = code & mask;
    float value = magnitude < least_normal ? (float)(int32_t)magnitude * unit
                                           : single_of((magnitude << shift) + rebias);
    out_values[i] = code & (mask + 1) ? -value : value;
    specials |= (uint32_t)(magnitude > largest) | (uint32_t)(code == nan);
  }
  return !specials;
}

IRG_VECTORIZED static void decode_bf16(const uint16_t *restrict codes, int64_t count,
                                       float *restrict out_values) {
  for (int64_t i = 0; i < count; i++) out_values[i] = irg_single_of_bf16(codes[i]);
}

void irg_floats_decode(irg_element element, const void *codes, int64_t count, float *out_values) {
  const irg_element_info *format = &irg_elements[element];
  if (element == IRG_BF16) {
    decode_bf16(codes, count, out_values);
  } else if (!format->mantissa_bits || !decode_numbers(element, codes, count, out_values)) {
    for (int64_t i = 0; i < count; i++)
      out_values[i] = (float)irg_float_decode(element, code_at(format, codes, i));
  }
}

// Whether the vector loops below can take these values: none is NaN, and none overflows.
IRG_VECTORIZED static bool are_in_range(irg_element element, const double *values, int64_t count) {
  enum { FEWEST_FOR_VECTORS = 8 };
  if (count < FEWEST_FOR_VECTORS || !irg_elements[element].mantissa_bits) return false;
  double largest = irg_float_largest(element);
  uint64_t misses = 0;
  for (int64_t i = 0; i < count; i++) misses |= (uint64_t) !(fabs(values[i]) <= largest);
  return !misses;
}

// The power of two whose last place, as a double, is that of `magnitude` in the format. Adding the
// two makes the processor round to that place.
static double anchor_of(double magnitude, double least_normal, int mantissa_bits) {
  uint64_t power =
      irg_bits_of(magnitude > least_normal ? magnitude : least_normal) >> DOUBLE_MANTISSA_BITS;
  return irg_real_of((power + DOUBLE_MANTISSA_BITS - mantissa_bits) << DOUBLE_MANTISSA_BITS);
}

IRG_VECTORIZED static void encode_numbers(irg_element element, const double *restrict values,
                                          int64_t count, void *restrict out_codes) {
  const irg_element_info format = irg_elements[element];
  const double least = irg_float_smallest_normal(element);
  const uint64_t least_anchor = irg_bits_of(anchor_of(0, least, format.mantissa_bits));
  const uint64_t signs_zero = format.specials != IRG_SPECIALS_NAN_SIGN_ONLY;
  const uint64_t shift = DOUBLE_MANTISSA_BITS - format.mantissa_bits;
  const uint64_t sign = UINT64_C(1) << magnitude_bits(&format);
  for (int64_t i = 0; i < count; i++) {
    double magnitude = fabs(values[i]), anchor = anchor_of(magnitude, least, format.mantissa_bits);
    // The leading one, or a carry out of the mantissa, adds itself to the exponent field.
    uint64_t code = ((irg_bits_of(anchor) - least_anchor) >> shift) +
                    (irg_bits_of(anchor + magnitude) - irg_bits_of(anchor));
    code |= (code | signs_zero) ? sign & -(irg_bits_of(values[i]) >> 63) : 0;
    if (format.bytes == 1) {
      ((uint8_t *)out_codes)[i] = (uint8_t)code;
    } else {
      ((uint16_t *)out_codes)[i] = (uint16_t)code;
    }
  }
}

// Rounds a float that stands for a value within `slack` places of it. Returns whether the value
// might round otherwise, being near a tie, or is too large.
static uint32_t encode_near_bf16(float value, uint32_t slack, uint16_t *out_code) {
  enum { HALF = 0x8000, MAGNITUDE = 0x7FFFFFFF, LARGEST = 0x7F7F0000 };
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  *out_code = (uint16_t)((bits + HALF) >> 16);
  return (uint32_t)((int32_t)((bits + HALF + slack) % (2 * HALF)) <= (int32_t)(2 * slack)) |
         (uint32_t)((int32_t)(bits & MAGNITUDE) > LARGEST);
}

// These two go by way of f32, and return whether that was harmless.
IRG_VECTORIZED static bool encode_bf16(const double *restrict values, int64_t count,
                                       uint16_t *restrict out_codes) {
  uint32_t misses = 0;
  for (int64_t i = 0; i < count; i++)
    misses |= encode_near_bf16((float)values[i], 0, &out_codes[i]);
  return !misses;
}

IRG_VECTORIZED static bool encode_bf16_products(const float *restrict values, float factor,
                                                int64_t count, uint16_t *restrict out_codes) {
  enum { SLACK = 2 };  // The factor has been rounded, and so is each product.
  uint32_t misses = 0;
  for (int64_t i = 0; i < count; i++)
    misses |= encode_near_bf16(values[i] * factor, SLACK, &out_codes[i]);
  return !misses;
}

bool irg_bf16_try_encode_products(const float *values, double factor, int64_t count,
                                  void *out_codes) {
  return isnormal((float)factor) && encode_bf16_products(values, (float)factor, count, out_codes);
}

void irg_floats_encode(irg_element element, const double *values, int64_t count, void *out_codes) {
  if (element == IRG_BF16 && encode_bf16(values, count, out_codes)) return;
  if (are_in_range(element, values, count)) {
    encode_numbers(element, values, count, out_codes);
  } else if (irg_elements[element].bytes == 1) {
    for (int64_t i = 0; i < count; i++)
      ((uint8_t *)out_codes)[i] = (uint8_t)irg_float_encode(element, values[i]);
  } else {
    for (int64_t i = 0; i < count; i++)
      ((uint16_t *)out_codes)[i] = (uint16_t)irg_float_encode(element, values[i]);
  }
}

IRG_VECTORIZED static void round_numbers(irg_element element, double *values, int64_t count) {
  const irg_element_info format = irg_elements[element];
  const double least = irg_float_smallest_normal(element);
  const double zero = format.specials == IRG_SPECIALS_NAN_SIGN_ONLY ? 0.0 : -0.0;
  for (int64_t i = 0; i < count; i++) {
    double magnitude = fabs(values[i]), anchor = anchor_of(magnitude, least, format.mantissa_bits);
    values[i] = copysign(anchor + magnitude - anchor, values[i]) + zero;
  }
}

IRG_VECTORIZED static void round_to_singles(double *values, int64_t count) {
  for (int64_t i = 0; i < count; i++) values[i] = (float)values[i];
}

void irg_floats_round(irg_element element, double *values, int64_t count) {
  if (element == IRG_F64) return;
  if (element == IRG_F32) {
    round_to_singles(values, count);
  } else if (are_in_range(element, values, count)) {
    round_numbers(element, values, count);
  } else {
    for (int64_t i = 0; i < count; i++) values[i] = irg_float_round(element, values[i]);
  }
}

IRG_VECTORIZED static int64_t count_nonfinite(const double *values, int64_t count) {
  int64_t found = 0;
  for (int64_t i = 0; i < count; i++) found += !(fabs(values[i]) <= DBL_MAX);
  return found;
}

int64_t irg_floats_nonfinite_count(const double *values, int64_t count) {
  return count_nonfinite(values, count);
}
