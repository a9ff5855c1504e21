// Conversions: among the wide types, and between each narrow type and its wide one.
#include "backends/cpu/kernels/define.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

enum {
  F32_MANTISSA_BITS = 23,
  F32_BIAS = 127,
  F32_MAGNITUDE = 0x7FFFFFFF,
  F32_INFINITY = 0x7F800000,
  F32_NAN = 0x7FC00000,
};

// A float format with a sign and a narrower range than f32's. Codes here are without their sign.
typedef struct {
  int sign_position;
  int dropped_bits;  // Of f32's mantissa.
  uint32_t rebias;   // What turns its exponent into f32's, in place.
  uint32_t smallest_normal, largest, overflow, nan;
  uint32_t unsigned_zero;  // All ones if the code of -0 means NaN.
  uint32_t has_infinity;   // All ones or zero.
  float quantum;           // The smallest subnormal.
} float_format;

static float_format format_of(int element) {
  const irg_element_info *info = &irg_elements[element];
  uint32_t sign = 1U << (info->bits - 1);
  float_format format = {
      .sign_position = info->bits - 1,
      .dropped_bits = F32_MANTISSA_BITS - info->mantissa_bits,
      .rebias = (uint32_t)(F32_BIAS - info->bias) << F32_MANTISSA_BITS,
      .smallest_normal = 1U << info->mantissa_bits,
      .largest = sign - 1,
      .overflow = sign - 1,
      .nan = sign,
      .quantum = cpu_from_bits_F32((uint32_t)(F32_BIAS + 1 - info->bias - info->mantissa_bits)
                                   << F32_MANTISSA_BITS),
  };
  if (info->specials == IRG_SPECIALS_IEEE) {
    format.overflow = sign - format.smallest_normal;
    format.largest = format.overflow - 1;
    format.nan = format.overflow | format.smallest_normal >> 1;
    format.has_infinity = ~0U;
  } else if (info->specials == IRG_SPECIALS_NAN_ALL_ONES) {
    format.largest = sign - 2;
    format.nan = sign - 1;
  } else if (info->specials == IRG_SPECIALS_NAN_SIGN_ONLY) {
    format.overflow = sign;
    format.unsigned_zero = ~0U;
  }
  return format;
}

// Masks in place of branches keep these loops vectorisable.
static inline uint32_t mask_if(bool condition) { return 0 - (uint32_t)condition; }
static inline uint32_t blend(uint32_t mask, uint32_t on, uint32_t off) {
  return (on & mask) | (off & ~mask);
}

static inline float decode(uint32_t code, float_format format) {
  uint32_t sign = code >> format.sign_position;
  uint32_t magnitude = code ^ sign << format.sign_position;
  uint32_t aligned = magnitude << format.dropped_bits;
  uint32_t subnormal = cpu_bits_F32((float)(int32_t)magnitude * format.quantum);
  uint32_t bits =
      blend(mask_if(magnitude < format.smallest_normal), subnormal, aligned + format.rebias);
  bits = blend(mask_if(magnitude > format.largest),
               blend(format.has_infinity, aligned | F32_INFINITY, F32_NAN), bits);
  bits = blend(format.unsigned_zero & mask_if(code == format.nan), F32_NAN, bits);
  return cpu_from_bits_F32(bits | sign << 31);
}

static inline uint32_t round_off(uint32_t bits, int dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

static inline uint32_t encode(float value, float_format format) {
  uint32_t magnitude = cpu_bits_F32(value) & F32_MAGNITUDE;
  // Adding a number whose ULP is the quantum lets the hardware round a subnormal.
  float anchor = format.quantum * 0x1p23F;
  uint32_t subnormal = cpu_bits_F32(fabsf(value) + anchor) - cpu_bits_F32(anchor);
  uint32_t normal = round_off(magnitude - format.rebias, format.dropped_bits);
  uint32_t code =
      blend(mask_if(magnitude < format.rebias + (1U << F32_MANTISSA_BITS)), subnormal, normal);
  code = blend(mask_if(code > format.largest), format.overflow, code);
  code = blend(mask_if(magnitude > F32_INFINITY), format.nan, code);
  uint32_t sign = cpu_bits_F32(value) >> 31 << format.sign_position;
  return code | (sign & ~(format.unsigned_zero & mask_if(code == 0)));
}

#define DEFINE_CODEC(name, Code)                                                                  \
  CPU_KERNEL(decode_##name) {                                                                     \
    float_format format = format_of(parameter);                                                   \
    for (int i = 0; i < count; i++) ((float *)out)[i] = decode(((const Code *)first)[i], format); \
  }                                                                                               \
  CPU_KERNEL(encode_##name) {                                                                     \
    float_format format = format_of(parameter);                                                   \
    for (int i = 0; i < count; i++)                                                               \
      ((Code *)out)[i] = (Code)encode(((const float *)first)[i], format);                         \
  }
DEFINE_CODEC(byte, uint8_t)

#ifdef __F16C__
enum { HALVES = 8 };

// With its fields moved to those of an f16, a code is off by a power of two, subnormal or not.
CPU_KERNEL(decode_byte_by_f16) {
  enum { GROUP = 2 * HALVES, F16_MANTISSA_BITS = 10, F16_SIGN = 15, F16_LARGEST = 0x7BFF };
  const float_format format = format_of(parameter);
  const int shift = F16_MANTISSA_BITS - (F32_MANTISSA_BITS - format.dropped_bits);
  const __m256i mask = _mm256_set1_epi16((short)((1 << format.sign_position) - 1));
  const __m256i largest =
      _mm256_set1_epi16((short)IRG_MIN((int)format.largest, F16_LARGEST >> shift));
  const __m256i nan = _mm256_set1_epi16((short)(format.unsigned_zero ? (int)format.nan : -1));
  const float scale = cpu_from_bits_F32(format.rebias + (15U << F32_MANTISSA_BITS));
  const uint8_t *codes = first;
  float *values = out;
  for (; count >= GROUP; count -= GROUP, codes += GROUP, values += GROUP) {
    __m256i code = _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)codes));
    __m256i magnitude = code & mask;
    if (_mm256_movemask_epi8(_mm256_cmpgt_epi16(magnitude, largest) |
                             _mm256_cmpeq_epi16(code, nan)))
      break;
    __m256i halves = _mm256_slli_epi16(magnitude, shift) |
                     _mm256_slli_epi16(code ^ magnitude, F16_SIGN - format.sign_position);
    _mm256_storeu_ps(values, scale * _mm256_cvtph_ps(_mm256_castsi256_si128(halves)));
    _mm256_storeu_ps(values + HALVES, scale * _mm256_cvtph_ps(_mm256_extracti128_si256(halves, 1)));
  }
  if (count) decode_byte(values, codes, NULL, NULL, count, parameter);
}
#define DECODE_BYTE decode_byte_by_f16

CPU_KERNEL(decode_f16) {
  const uint16_t *in = first;
  int i = 0;
  for (; i + HALVES <= count; i += HALVES)
    _mm256_storeu_ps((float *)out + i, _mm256_cvtph_ps(_mm_loadu_si128((const void *)(in + i))));
  for (; i < count; i++) ((float *)out)[i] = _cvtsh_ss(in[i]);
}

CPU_KERNEL(encode_f16) {
  const float *in = first;
  uint16_t *codes = out;
  int i = 0;
  for (; i + HALVES <= count; i += HALVES)
    _mm_storeu_si128((void *)(codes + i),
                     _mm256_cvtps_ph(_mm256_loadu_ps(in + i), _MM_FROUND_TO_NEAREST_INT));
  for (; i < count; i++)
    codes[i] =
        (uint16_t)_mm_extract_epi16(_mm_cvtps_ph(_mm_set_ss(in[i]), _MM_FROUND_TO_NEAREST_INT), 0);
}
#else
DEFINE_CODEC(f16, uint16_t)
#define DECODE_BYTE decode_byte
#endif

CPU_UNARY(decode_bf16, uint16_t, uint32_t, (uint32_t)a << 16)
static inline uint32_t bf16_code(uint32_t bits) {
  return (int32_t)(bits & F32_MAGNITUDE) > F32_INFINITY ? bits >> 16 | 0x40 : round_off(bits, 16);
}
CPU_UNARY(encode_bf16, uint32_t, uint16_t, bf16_code(a))
CPU_UNARY(round_to_bf16, uint32_t, uint32_t, bf16_code(a) << 16)

// E8M0 has only positive powers of two, the least of which is subnormal in f32. Ties go up.
static inline uint32_t nearest_power_of_two(uint32_t bits) {
  if (bits == 0 || bits >= F32_INFINITY) return 0xFF;
  return bits < 0x600000 ? 0 : (bits + 0x400000) >> F32_MANTISSA_BITS;
}
CPU_UNARY(decode_e8m0, uint8_t, uint32_t,
          a == 0xFF ? F32_NAN
          : a == 0  ? 0x400000
                    : a << F32_MANTISSA_BITS)
CPU_UNARY(encode_e8m0, uint32_t, uint8_t, nearest_power_of_two(a))

// A long double holds every 64-bit integer.
#define DEFINE_TO_ODD(T, Exact)                                           \
  static inline uint32_t to_odd_##T(Exact value) {                        \
    float nearest = (float)value;                                         \
    if (nearest == value || isnan(nearest)) return cpu_bits_F32(nearest); \
    bool rounded_away = value < 0 ? nearest < value : nearest > value;    \
    return (cpu_bits_F32(nearest) - rounded_away) | 1;                    \
  }                                                                       \
  CPU_UNARY(T##_to_odd, cpu_##T, uint32_t, to_odd_##T(a))
DEFINE_TO_ODD(I32, double)
DEFINE_TO_ODD(U32, double)
DEFINE_TO_ODD(F64, double)
DEFINE_TO_ODD(I64, long double)
DEFINE_TO_ODD(U64, long double)

#define SPARE_BITS (32 - irg_elements[parameter].bits)
CPU_UNARY(extend_signed_byte, uint8_t, int32_t, (int32_t)((uint32_t)a << SPARE_BITS) >> SPARE_BITS)
CPU_UNARY(extend_unsigned_byte, uint8_t, uint32_t, a)
CPU_UNARY(extend_i16, int16_t, int32_t, a)
CPU_UNARY(extend_u16, uint16_t, uint32_t, a)
CPU_UNARY(truncate_to_byte, uint32_t, uint8_t, a & ~0U >> SPARE_BITS)
CPU_UNARY(truncate_to_16, uint32_t, uint16_t, a)

#define SATURATED(T, low, high) \
  (isnan(a) ? 0 : a <= (double)(low) ? (low) : a >= (double)(high) ? (high) : (cpu_##T)a)

// clang-format off
#define FROM_ANY(X, T) X(T, BOOL, a != 0) X(T, F32, a) X(T, F64, a)
#define FROM_INTEGER(X, T) FROM_ANY(X, T) X(T, I32, a) X(T, U32, a) X(T, I64, a) X(T, U64, a)
#define FROM_FLOAT(X, T) \
  FROM_ANY(X, T) \
  X(T, I32, SATURATED(I32, INT32_MIN, INT32_MAX)) X(T, U32, SATURATED(U32, 0, UINT32_MAX)) \
  X(T, I64, SATURATED(I64, INT64_MIN, INT64_MAX)) X(T, U64, SATURATED(U64, 0, UINT64_MAX))
#define WIDE_CONVERSIONS(X) \
  FROM_INTEGER(X, I32) FROM_INTEGER(X, U32) FROM_INTEGER(X, I64) FROM_INTEGER(X, U64) \
  FROM_FLOAT(X, F32) FROM_FLOAT(X, F64) X(C64, C128, a) X(C128, C64, a)

#define DEFINE_CONVERSION(T, R, expression) CPU_UNARY(T##_to_##R, cpu_##T, cpu_##R, expression)
#define INSTALL_CONVERSION(T, R, expression) kernels->convert[IRG_##T][IRG_##R] = T##_to_##R;
WIDE_CONVERSIONS(DEFINE_CONVERSION)
// clang-format on

static void install_narrow(cpu_kernels *kernels, irg_element element, cpu_kernel *widen,
                           cpu_kernel *narrow) {
  kernels->convert[element][cpu_wide_element(element)] = widen;
  kernels->convert[cpu_wide_element(element)][element] = narrow;
}

void CPU_INSTALLER(convert)(cpu_kernels *kernels) {
  for (irg_element element = 0; element <= IRG_C128; element++) {
    if (irg_element_bytes(element) > 1) continue;
    if (irg_element_is(element, IRG_KIND_FLOAT)) {
      install_narrow(kernels, element, DECODE_BYTE, encode_byte);
    } else {
      bool is_signed = irg_element_is(element, IRG_KIND_SIGNED);
      install_narrow(kernels, element, is_signed ? extend_signed_byte : extend_unsigned_byte,
                     truncate_to_byte);
    }
  }
  install_narrow(kernels, IRG_F8E8M0FNU, decode_e8m0, encode_e8m0);
  install_narrow(kernels, IRG_BF16, decode_bf16, encode_bf16);
  kernels->round_to[IRG_BF16] = round_to_bf16;
  install_narrow(kernels, IRG_F16, decode_f16, encode_f16);
  install_narrow(kernels, IRG_I16, extend_i16, truncate_to_16);
  install_narrow(kernels, IRG_U16, extend_u16, truncate_to_16);
  WIDE_CONVERSIONS(INSTALL_CONVERSION)
  kernels->convert_to_odd[IRG_I32] = I32_to_odd;
  kernels->convert_to_odd[IRG_U32] = U32_to_odd;
  kernels->convert_to_odd[IRG_I64] = I64_to_odd;
  kernels->convert_to_odd[IRG_U64] = U64_to_odd;
  kernels->convert_to_odd[IRG_F64] = F64_to_odd;
}
