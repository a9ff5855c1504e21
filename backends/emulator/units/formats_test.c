// The emulator's formats against the reference's codec, with which they share no code.
#include "base/testing.h"

#include <math.h>

#include "backends/emulator/units/formats.h"
#include "base/random.h"
#include "tensor/float_codec.h"

static const struct {
  gfx_format format;
  irg_element element;
  uint32_t code_count;
} FORMATS[] = {
    {GFX_FP8, IRG_F8E4M3FNUZ, 256},
    {GFX_BF8, IRG_F8E5M2FNUZ, 256},
    {GFX_HALF, IRG_F16, 65536},
};

static void expect_same(double actual, double expected) {
  if (isnan(actual) && isnan(expected)) return;
  assert_int_equal(gfx_double_bits(actual), gfx_double_bits(expected));
}

static void expect_narrowing(int index, float value) {
  irg_element element = FORMATS[index].element;
  expect_same(irg_float_decode(element, gfx_narrow(FORMATS[index].format, value)),
              irg_float_round(element, value));
}

static void every_code_widens_exactly(void **state) {
  (void)state;
  for (int i = 0; i < IRG_COUNT_OF(FORMATS); i++) {
    for (uint32_t code = 0; code < FORMATS[i].code_count; code++) {
      expect_same(gfx_widen(FORMATS[i].format, code), irg_float_decode(FORMATS[i].element, code));
    }
  }
}

static void every_value_and_tie_rounds_to_nearest_even(void **state) {
  (void)state;
  for (int i = 0; i < IRG_COUNT_OF(FORMATS); i++) {
    for (uint32_t code = 0; code < FORMATS[i].code_count; code++) {
      double value = irg_float_decode(FORMATS[i].element, code);
      expect_narrowing(i, (float)value);
      if (!isfinite(value)) continue;
      float tie = (float)(value + copysign(irg_float_ulp(FORMATS[i].element, value) / 2, value));
      expect_narrowing(i, tie);
      expect_narrowing(i, nextafterf(tie, 0));
      expect_narrowing(i, nextafterf(tie, 2 * tie));
    }
  }
}

static void any_float_rounds_as_the_reference_does(void **state) {
  (void)state;
  irg_random random = irg_random_stream(1, 0);
  for (int n = 0; n < 100000; n++) {
    expect_narrowing(n % IRG_COUNT_OF(FORMATS), gfx_float_of((uint32_t)irg_random_bits(&random)));
  }
}

static void fp8_has_amds_limits(void **state) {
  (void)state;
  assert_true(gfx_widen(GFX_FP8, 0x7F) == 240 && gfx_widen(GFX_BF8, 0x7F) == 57344);
  assert_int_equal(gfx_narrow(GFX_FP8, 248), 0x80);
  assert_int_equal(gfx_narrow(GFX_BF8, -INFINITY), 0x80);
  assert_int_equal(gfx_narrow(GFX_FP8, -0.0F), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_code_widens_exactly),
      cmocka_unit_test(every_value_and_tie_rounds_to_nearest_even),
      cmocka_unit_test(any_float_rounds_as_the_reference_does),
      cmocka_unit_test(fp8_has_amds_limits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
