// Every code of every narrow float, and every boundary between two codes, in each instruction set.
#include "base/testing.h"

#include <float.h>
#include <math.h>

#include "backends/cpu/kernels/kernels.h"

typedef struct {
  irg_element element;
  uint32_t largest_code;
  double largest, smallest;  // Positive values, from each format's definition.
  uint32_t overflow_code;
} format;

static const format formats[] = {
    {IRG_F4E2M1FN, 0x07, 6, 0.5, 0x07},
    {IRG_F6E2M3FN, 0x1F, 7.5, 0.125, 0x1F},
    {IRG_F6E3M2FN, 0x1F, 28, 0.0625, 0x1F},
    {IRG_F8E3M4, 0x6F, 15.5, 0x1p-6, 0x70},
    {IRG_F8E4M3, 0x77, 240, 0x1p-9, 0x78},
    {IRG_F8E4M3FN, 0x7E, 448, 0x1p-9, 0x7F},
    {IRG_F8E4M3FNUZ, 0x7F, 240, 0x1p-10, 0x80},
    {IRG_F8E4M3B11FNUZ, 0x7F, 30, 0x1p-13, 0x80},
    {IRG_F8E5M2, 0x7B, 57344, 0x1p-16, 0x7C},
    {IRG_F8E5M2FNUZ, 0x7F, 57344, 0x1p-17, 0x80},
    {IRG_BF16, 0x7F7F, 0x1.FEp127, 0x1p-133, 0x7F80},
    {IRG_F16, 0x7BFF, 65504, 0x1p-24, 0x7C00},
};

// Enough copies of a value to take it through both a kernel's vector loop and its remainder.
enum { COPIES = 65 };

static float decode(const cpu_kernels *kernels, irg_element element, uint32_t code) {
  uint8_t bytes[COPIES];
  uint16_t halves[COPIES];
  float values[COPIES];
  for (int i = 0; i < COPIES; i++) bytes[i] = (uint8_t)(halves[i] = (uint16_t)code);
  kernels->convert[element][IRG_F32](values,
                                     irg_element_bytes(element) == 1 ? (void *)bytes : halves, NULL,
                                     NULL, COPIES, (int)element);
  assert_memory_equal(values, values + COPIES - 1, sizeof *values);
  return values[0];
}

static uint32_t encode(const cpu_kernels *kernels, irg_element element, float value) {
  float values[COPIES];
  uint16_t codes[COPIES];
  size_t bytes = irg_element_bytes(element);
  for (int i = 0; i < COPIES; i++) values[i] = value;
  kernels->convert[IRG_F32][element](codes, values, NULL, NULL, COPIES, (int)element);
  assert_memory_equal(codes, (char *)codes + (COPIES - 1) * bytes, bytes);
  return bytes == 1 ? codes[0] & 0xFF : codes[0];
}

static uint32_t encode_wide(const cpu_kernels *kernels, irg_element element, irg_element wide,
                            const void *value) {
  float odd = 0;
  kernels->convert_to_odd[wide](&odd, value, NULL, NULL, 1, 0);
  return encode(kernels, element, odd);
}

// What the code would mean if the format had no largest number.
static double value_of(const format *f, uint32_t code) {
  int mantissa_bits = irg_elements[f->element].mantissa_bits;
  int exponent = (int)(code >> mantissa_bits);
  uint32_t mantissa = code % (1U << mantissa_bits);
  return exponent ? ldexp(((1U << mantissa_bits) + mantissa) * f->smallest, exponent - 1)
                  : mantissa * f->smallest;
}

static uint32_t signed_code(const format *f, uint32_t code, int sign) {
  const irg_element_info *info = &irg_elements[f->element];
  if (code > f->largest_code) code = f->overflow_code;
  bool is_unsigned_zero = code == 0 && info->specials == IRG_SPECIALS_NAN_SIGN_ONLY;
  return sign > 0 || is_unsigned_zero ? code : code | 1U << (info->bits - 1);
}

static void check_numbers(const cpu_kernels *kernels, const format *f, int sign) {
  irg_element element = f->element;
  assert_true(value_of(f, f->largest_code) == f->largest);
  for (uint32_t code = 0; code <= f->largest_code; code++) {
    uint32_t below = signed_code(f, code, sign);
    uint32_t above = signed_code(f, code + 1, sign);
    float value = (float)(sign * value_of(f, code));
    float decoded = decode(kernels, element, below);
    assert_true(decoded == value && !signbit(decoded) == (below == code));
    assert_int_equal(encode(kernels, element, value), below);

    double tie = sign * (value_of(f, code) + value_of(f, code + 1)) / 2;
    assert_int_equal(encode(kernels, element, (float)tie), code % 2 ? above : below);
    assert_int_equal(encode(kernels, element, nextafterf((float)tie, 0)), below);
    assert_int_equal(encode(kernels, element, nextafterf((float)tie, (float)sign * INFINITY)),
                     above);
    assert_int_equal(encode_wide(kernels, element, IRG_F64, &(double){nextafter(tie, 0)}), below);
    assert_int_equal(encode_wide(kernels, element, IRG_F64, &(double){nextafter(tie, 2 * tie)}),
                     above);
  }
  uint32_t overflow = signed_code(f, f->largest_code + 1, sign);
  assert_int_equal(encode(kernels, element, (float)sign * FLT_MAX), overflow);
  assert_int_equal(encode(kernels, element, (float)sign * INFINITY), overflow);
  assert_int_equal(encode_wide(kernels, element, IRG_F64, &(double){sign * DBL_MAX}), overflow);
}

static void check_specials(const cpu_kernels *kernels, const format *f, int sign) {
  const irg_element_info *info = &irg_elements[f->element];
  if (info->specials == IRG_SPECIALS_NONE) return;
  uint32_t sign_bit = 1U << (info->bits - 1);
  for (uint32_t code = f->largest_code + 1; code < sign_bit || code == f->overflow_code; code++) {
    float decoded = decode(kernels, f->element, sign < 0 ? code | sign_bit : code);
    bool is_infinity = info->specials == IRG_SPECIALS_IEEE && code == f->overflow_code;
    assert_true(is_infinity ? decoded == (float)sign * INFINITY : isnan(decoded));
  }
  assert_true(
      isnan(decode(kernels, f->element, encode(kernels, f->element, copysignf(NAN, (float)sign)))));
}

static void check_powers_of_two(const cpu_kernels *kernels) {
  for (int code = 0; code < 0xFF; code++) {
    float value = ldexpf(1, code - 127);
    assert_true(decode(kernels, IRG_F8E8M0FNU, code) == value);
    assert_int_equal(encode(kernels, IRG_F8E8M0FNU, value), code);
    assert_int_equal(encode(kernels, IRG_F8E8M0FNU, nextafterf(1.5F * value, 0)), code);
    assert_int_equal(encode(kernels, IRG_F8E8M0FNU, 1.5F * value), code + 1);
  }
  assert_true(isnan(decode(kernels, IRG_F8E8M0FNU, 0xFF)));
  assert_int_equal(encode(kernels, IRG_F8E8M0FNU, -1), 0xFF);
}

static void conversions_are_exact(void **state) {
  static cpu_kernels kernels;
  irg_error error;
  if (!cpu_kernels_load(*state, &kernels, &error)) skip();
  for (int i = 0; i < IRG_COUNT_OF(formats); i++) {
    for (int sign = -1; sign <= 1; sign += 2) {
      check_numbers(&kernels, &formats[i], sign);
      check_specials(&kernels, &formats[i], sign);
    }
  }
  check_powers_of_two(&kernels);
  // Just past a tie, by less than f64 can tell.
  int64_t integer = (INT64_C(1) << 60) + (INT64_C(1) << 52) + 1;
  assert_true(decode(&kernels, IRG_BF16, encode_wide(&kernels, IRG_BF16, IRG_I64, &integer)) ==
              0x1.02p60F);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(conversions_are_exact, (void *)"generic"),
      cmocka_unit_test_prestate(conversions_are_exact, (void *)"avx2"),
      cmocka_unit_test_prestate(conversions_are_exact, (void *)"avx512"),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
