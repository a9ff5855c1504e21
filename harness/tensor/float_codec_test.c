// Every code of every format up to 16 bits, against a model that knows only the formats' published
// parameters and works by search, where the codec shifts bits.
#include "base/testing.h"

#include <float.h>
#include <math.h>

#include "base/random.h"
#include "tensor/float_codec.h"

typedef struct {
  irg_element element;
  int bits, digits;
  double smallest, largest;  // Of the positive numbers.
  double overflow;           // What a number beyond the largest becomes.
  bool has_negative_zero;
} format;

static const format formats[] = {
    {IRG_F4E2M1FN, 4, 2, 0.5, 6, 6, true},
    {IRG_F6E2M3FN, 6, 4, 0.125, 7.5, 7.5, true},
    {IRG_F6E3M2FN, 6, 3, 0.0625, 28, 28, true},
    {IRG_F8E3M4, 8, 5, 0x1p-6, 15.5, INFINITY, true},
    {IRG_F8E4M3, 8, 4, 0x1p-9, 240, INFINITY, true},
    {IRG_F8E4M3FN, 8, 4, 0x1p-9, 448, NAN, true},
    {IRG_F8E4M3FNUZ, 8, 4, 0x1p-10, 240, NAN, false},
    {IRG_F8E4M3B11FNUZ, 8, 4, 0x1p-13, 30, NAN, false},
    {IRG_F8E5M2, 8, 3, 0x1p-16, 57344, INFINITY, true},
    {IRG_F8E5M2FNUZ, 8, 3, 0x1p-17, 57344, NAN, false},
    {IRG_BF16, 16, 8, 0x1p-133, 0x1.FEp127, INFINITY, true},
    {IRG_F16, 16, 11, 0x1p-24, 65504, INFINITY, true},
};

static double gap_above(const format *f, double value) {
  double gap = f->smallest;
  while (value >= ldexp(gap, f->digits)) gap *= 2;
  return gap;
}

static void assert_same(irg_element element, double given, double actual, double expected) {
  if (isnan(expected) ? isnan(actual)
                      : actual == expected && !signbit(actual) == !signbit(expected)) {
    return;
  }
  irg_test_fail("%s: %a gives %a, not %a", irg_element_name(element), given, actual, expected);
}

// With either sign.
static void assert_rounds(const format *f, double value, double expected) {
  if (expected > f->largest) expected = f->overflow;
  assert_same(f->element, value, irg_float_round(f->element, value), expected);
  assert_same(f->element, -value, irg_float_round(f->element, -value),
              expected == 0 && !f->has_negative_zero ? 0 : -expected);
}

static void codes_count_up_through_the_numbers(void **state) {
  (void)state;
  for (const format *f = formats; f < formats + IRG_COUNT_OF(formats); f++) {
    uint64_t sign = UINT64_C(1) << (f->bits - 1), code = 0;
    for (double value = 0; code < sign && value <= f->largest; code++) {
      assert_same(f->element, value, irg_float_decode(f->element, code), value);
      assert_int_equal(irg_float_encode(f->element, value), code);
      assert_int_equal(irg_float_ordinal(f->element, code), code);
      assert_same(f->element, value, irg_float_ulp(f->element, value), gap_above(f, value));
      bool is_nan = code == 0 && !f->has_negative_zero;
      assert_same(f->element, -value, irg_float_decode(f->element, sign | code),
                  is_nan ? NAN : -value);
      assert_int_equal(irg_float_encode(f->element, -value), is_nan ? 0 : sign | code);
      assert_int_equal(irg_float_ordinal(f->element, sign | code), -code);
      value += gap_above(f, value);
    }
    assert_true(irg_float_decode(f->element, code - 1) == f->largest);
    assert_true(irg_float_largest(f->element) == f->largest);
    assert_true(irg_float_smallest_normal(f->element) == ldexp(f->smallest, f->digits - 1));
    for (uint64_t first = code; code < sign; code++) {
      double expected = code == first ? f->overflow : NAN;
      assert_same(f->element, 0, irg_float_decode(f->element, code), expected);
      assert_same(f->element, 0, irg_float_decode(f->element, sign | code), -expected);
    }
  }
}

// A double's last place on either side of a tie is what rounding by way of f32 would lose.
static void every_gap_rounds_to_nearest_even(void **state) {
  (void)state;
  for (const format *f = formats; f < formats + IRG_COUNT_OF(formats); f++) {
    double low = 0;
    for (bool is_even = true; low <= f->largest; is_even = !is_even) {
      double high = low + gap_above(f, low), tie = (low + high) / 2;
      assert_rounds(f, nextafter(low, tie), low);
      assert_rounds(f, nextafter(tie, low), low);
      assert_rounds(f, tie, is_even ? low : high);
      assert_rounds(f, nextafter(tie, high), high);
      assert_rounds(f, nextafter(high, tie), high);
      low = high;
    }
    assert_rounds(f, DBL_MIN, 0);
    assert_rounds(f, DBL_MAX, INFINITY);
    assert_rounds(f, INFINITY, INFINITY);
  }
}

static void nan_stays_nan_where_there_is_one(void **state) {
  (void)state;
  double low_payload = irg_float_decode(IRG_F64, 0x7FF0000000000001);
  for (const format *f = formats; f < formats + IRG_COUNT_OF(formats); f++) {
    double expected = isfinite(f->overflow) ? -0.0 : NAN;
    assert_same(f->element, NAN, irg_float_round(f->element, NAN), expected);
    assert_same(f->element, NAN, irg_float_round(f->element, low_payload), expected);
  }
}

static void e8m0_holds_powers_of_two(void **state) {
  (void)state;
  for (int code = 0; code < 255; code++) {
    double power = ldexp(1, code - 127);
    assert_true(irg_float_decode(IRG_F8E8M0FNU, code) == power);
    assert_int_equal(irg_float_encode(IRG_F8E8M0FNU, power), code);
    assert_int_equal(irg_float_encode(IRG_F8E8M0FNU, nextafter(1.5 * power, 0)), code);
    assert_int_equal(irg_float_encode(IRG_F8E8M0FNU, 1.5 * power), code + 1);
  }
  assert_true(isnan(irg_float_decode(IRG_F8E8M0FNU, 255)));
  assert_int_equal(irg_float_encode(IRG_F8E8M0FNU, DBL_MIN), 0);
  const double outside[] = {0, -1, INFINITY, NAN};
  for (int i = 0; i < IRG_COUNT_OF(outside); i++) {
    assert_int_equal(irg_float_encode(IRG_F8E8M0FNU, outside[i]), 255);
  }
}

static void f32_agrees_with_the_processor(void **state) {
  (void)state;
  irg_random random = irg_random_stream(1, 0);
  for (int i = 0; i < 1000000; i++) {
    // Few digits, so that many values are ties; exponents from below the subnormals to overflow.
    double digits = (double)irg_random_between(&random, -(1 << 27), 1 << 27);
    double value = ldexp(digits, (int)irg_random_between(&random, -185, 110));
    float narrowed = (float)value;
    uint32_t code = 0;
    memcpy(&code, &narrowed, sizeof code);
    assert_int_equal(irg_float_encode(IRG_F32, value), code);
    assert_same(IRG_F32, value, irg_float_decode(IRG_F32, code), narrowed);
  }
}

static void check_runs_of(const format *f, uint32_t first) {
  enum { RUN = 16 };
  uint16_t wide[RUN], wide_again[RUN];
  uint8_t narrow[RUN], narrow_again[RUN];
  for (int i = 0; i < RUN; i++) narrow[i] = (uint8_t)(wide[i] = (uint16_t)(first + i));
  float decoded[RUN];
  irg_floats_decode(f->element, f->bits > 8 ? (void *)wide : narrow, RUN, decoded);
  for (int i = 0; i < RUN; i++)
    assert_same(f->element, wide[i], decoded[i], irg_float_decode(f->element, wide[i]));

  static const double steps[] = {0, 0.25, 0.5 - 0x1p-30, 0.5, 0.5 + 0x1p-30, -0.25, -0.5};
  for (int s = 0; s < IRG_COUNT_OF(steps); s++) {
    double values[RUN], rounded[RUN];
    for (int i = 0; i < RUN; i++) {
      double step = steps[s] == 0 || !isfinite(decoded[i])
                        ? -0.0
                        : steps[s] * irg_float_ulp(f->element, decoded[i]);
      rounded[i] = values[i] = decoded[i] + step;
    }
    irg_floats_round(f->element, rounded, RUN);
    irg_floats_encode(f->element, values, RUN, f->bits > 8 ? (void *)wide_again : narrow_again);
    for (int i = 0; i < RUN; i++) {
      assert_int_equal(irg_bits_of(rounded[i]),
                       irg_bits_of(irg_float_round(f->element, values[i])));
      assert_int_equal(f->bits > 8 ? wide_again[i] : narrow_again[i],
                       irg_float_encode(f->element, values[i]));
    }
  }
}

// The tests above hold the functions of single values to the model.
static void runs_agree_with_single_values(void **state) {
  (void)state;
  for (const format *f = formats; f < formats + IRG_COUNT_OF(formats); f++) {
    for (uint32_t first = 0; first + 16 <= 1U << f->bits; first += f->bits > 8 ? 8 : 1)
      check_runs_of(f, first);
  }
}

// Products are aimed at ties, from subnormal to past the largest value.
static void the_shortcut_for_products_is_right_or_declines(void **state) {
  (void)state;
  enum { TRIALS = 200000 };
  irg_random random = irg_random_stream(0, 1);
  int taken = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    double below = irg_float_decode(IRG_BF16, irg_random_between(&random, 0, 0x7F7F));
    double tie = below + irg_float_ulp(IRG_BF16, below) / 2;
    float value = (float)irg_random_bell(&random);
    double factor = tie * (1 + 0x1p-20 * irg_random_bell(&random)) / fabsf(value);
    uint16_t code = 0;
    if (!irg_bf16_try_encode_products(&value, factor, 1, &code)) continue;
    assert_int_equal(code, irg_float_encode(IRG_BF16, factor * value));
    taken++;
  }
  assert_true(taken > TRIALS / 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(codes_count_up_through_the_numbers),
      cmocka_unit_test(every_gap_rounds_to_nearest_even),
      cmocka_unit_test(nan_stays_nan_where_there_is_one),
      cmocka_unit_test(e8m0_holds_powers_of_two),
      cmocka_unit_test(f32_agrees_with_the_processor),
      cmocka_unit_test(runs_agree_with_single_values),
      cmocka_unit_test(the_shortcut_for_products_is_right_or_declines),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
