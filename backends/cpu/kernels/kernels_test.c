// Each instruction set's kernels, against the C library and the corners that XLA defines.
#include "base/testing.h"

#include <float.h>
#include <math.h>

#include "backends/cpu/kernels/kernels.h"
#include "base/random.h"

enum { COUNT = 4099, EDGE_COUNT = 10 };

static const cpu_kernels *load(void **state) {
  static cpu_kernels kernels;
  irg_error error;
  if (!cpu_kernels_load(*state, &kernels, &error)) skip();
  return &kernels;
}

// Edge values, then alternately moderate ones and ones of any size.
static double sample(irg_random *random, int index, int most_exponent) {
  static const double edges[EDGE_COUNT] = {0.0,       -0.0, 1,       -1,       INFINITY,
                                           -INFINITY, NAN,  FLT_MAX, -FLT_MAX, FLT_TRUE_MIN};
  if (index < EDGE_COUNT) return edges[index];
  int range = index % 2 ? 6 : most_exponent;
  return ldexp(2 * irg_random_uniform(random) - 1, (int)irg_random_between(random, -range, range));
}

static void assert_within_ulps(const char *name, double operand, long double actual,
                               long double exact, bool single) {
  long double rounded = single ? (float)exact : (double)exact;
  bool close = false;
  if (isnan(rounded)) {
    close = isnan(actual);
  } else if (isinf(rounded) || exact == 0) {
    close = actual == rounded && !signbit(actual) == !signbit(rounded);
  } else {
    long double ulp = fmaxl(ldexpl(single ? FLT_EPSILON : DBL_EPSILON, ilogbl(exact)),
                            single ? FLT_TRUE_MIN : DBL_TRUE_MIN);
    close = fabsl(actual - exact) <= 1.01 * ulp;
  }
  if (!close)
    irg_test_fail("%s(%a) of %s is %La, not %La", name, operand, single ? "f32" : "f64", actual,
                  exact);
}

static void vector_math_is_within_one_ulp(void **state) {
  static const struct {
    irg_opcode opcode;
    long double (*exact)(long double);
  } functions[] = {
      {IRG_OP_EXPONENTIAL, expl}, {IRG_OP_EXPONENTIAL_MINUS_ONE, expm1l},
      {IRG_OP_LOG, logl},         {IRG_OP_SINE, sinl},
      {IRG_OP_COSINE, cosl},      {IRG_OP_TAN, tanl},
      {IRG_OP_TANH, tanhl},       {IRG_OP_ASIN, asinl},
      {IRG_OP_ACOS, acosl},       {IRG_OP_ATAN, atanl},
      {IRG_OP_CBRT, cbrtl},       {IRG_OP_ERF, erfl},
  };
  const cpu_kernels *kernels = load(state);
  static float singles[2][COUNT];
  static double doubles[2][COUNT];
  irg_random random = irg_random_stream(0, 0);
  for (int i = 0; i < COUNT; i++) {
    singles[0][i] = (float)sample(&random, i, FLT_MAX_EXP - 1);
    doubles[0][i] = sample(&random, i, DBL_MAX_EXP - 1);
  }
  for (int f = 0; f < IRG_COUNT_OF(functions); f++) {
    irg_opcode opcode = functions[f].opcode;
    kernels->op[opcode][IRG_F32](singles[1], singles[0], NULL, NULL, COUNT, IRG_F32);
    kernels->op[opcode][IRG_F64](doubles[1], doubles[0], NULL, NULL, COUNT, IRG_F64);
    for (int i = 0; i < COUNT; i++) {
      assert_within_ulps(irg_opcode_name(opcode), singles[0][i], singles[1][i],
                         functions[f].exact(singles[0][i]), true);
      assert_within_ulps(irg_opcode_name(opcode), doubles[0][i], doubles[1][i],
                         functions[f].exact(doubles[0][i]), false);
    }
  }
}

// Newton's method, from the C library's erf.
static double erf_inverse(double y) {
  if (!(fabs(y) < 1)) return fabs(y) == 1 ? y * INFINITY : NAN;
  double x = 0;
  for (int i = 0; i < 30; i++) x -= (erf(x) - fabs(y)) / (M_2_SQRTPI * exp(-x * x));
  return copysign(x, y);
}

// Over every binade of either sign, at a stride that is prime.
static void fitted_functions_are_within_one_ulp(void **state) {
  enum { STRIDE = 104729, SWEEP = UINT32_MAX / STRIDE };
  static const struct {
    irg_opcode opcode;
    double (*exact)(double);
  } functions[] = {{IRG_OP_EXPONENTIAL, exp},    {IRG_OP_LOG, log}, {IRG_OP_LOG_PLUS_ONE, log1p},
                   {IRG_OP_TANH, tanh},          {IRG_OP_ERF, erf}, {IRG_OP_ERFC, erfc},
                   {IRG_OP_ERF_INV, erf_inverse}};
  const cpu_kernels *kernels = load(state);
  static float values[2][SWEEP];
  irg_random random = irg_random_stream(0, 2);
  for (uint32_t i = 0; i < SWEEP; i++)
    memcpy(&values[0][i], &(uint32_t){i * STRIDE}, sizeof(float));
  for (int i = 0; i < EDGE_COUNT; i++) values[0][i] = (float)sample(&random, i, 0);
  for (int f = 0; f < IRG_COUNT_OF(functions); f++) {
    irg_opcode opcode = functions[f].opcode;
    kernels->op[opcode][IRG_F32](values[1], values[0], NULL, NULL, SWEEP, IRG_F32);
    for (int i = 0; i < SWEEP; i++)
      assert_within_ulps(irg_opcode_name(opcode), values[0][i], values[1][i],
                         functions[f].exact(values[0][i]), true);
  }
}

// The quick way is taken only if it suits the whole block.
static void an_exponential_does_not_depend_on_its_neighbours(void **state) {
  cpu_kernel *exponential = load(state)->op[IRG_OP_EXPONENTIAL][IRG_F32];
  for (int i = -1200; i < 1000; i++) {
    float operands[] = {(float)i / 10, -95}, alone = 0, together[2];
    exponential(&alone, operands, NULL, NULL, 1, IRG_F32);
    exponential(together, operands, NULL, NULL, 2, IRG_F32);
    assert_within_ulps("exponential", operands[0], alone, expl(operands[0]), true);
    assert_memory_equal(&alone, together, sizeof alone);
  }
}

// Each pair of edge values, then random bases with whole exponents and with others.
static void power_is_within_one_ulp(void **state) {
  const cpu_kernels *kernels = load(state);
  static float values[3][COUNT];
  irg_random random = irg_random_stream(0, 3);
  for (int i = 0; i < COUNT; i++) {
    int side = 2 * EDGE_COUNT;
    values[0][i] = (float)sample(&random, i < side * side ? i / side : i, FLT_MAX_EXP - 1);
    values[1][i] = (float)sample(&random, i < side * side ? i % side : i, 4);
    if (i % 3 == 0) values[1][i] = nearbyintf(values[1][i]);
  }
  kernels->op[IRG_OP_POWER][IRG_F32](values[2], values[0], values[1], NULL, COUNT, IRG_F32);
  for (int i = 0; i < COUNT; i++)
    assert_within_ulps("power", values[0][i], values[2][i], powl(values[0][i], values[1][i]), true);
}

static void division_is_exact_and_never_traps(void **state) {
  const cpu_kernels *kernels = load(state);
  static const int32_t edges[] = {0, 1, -1, 2, 7, INT32_MIN, INT32_MAX, INT32_MAX - 1};
  static int32_t lhs[COUNT];
  static int32_t rhs[COUNT];
  static int32_t results[2][COUNT];
  irg_random random = irg_random_stream(0, 1);
  for (int i = 0; i < COUNT; i++) {
    lhs[i] = i < 64 ? edges[i / 8] : (int32_t)irg_random_bits(&random);
    rhs[i] = i < 64 ? edges[i % 8] : (int32_t)irg_random_bits(&random) >> i % 32;
  }
  kernels->op[IRG_OP_DIVIDE][IRG_I32](results[0], lhs, rhs, NULL, COUNT, IRG_I32);
  kernels->op[IRG_OP_REMAINDER][IRG_I32](results[1], lhs, rhs, NULL, COUNT, IRG_I32);
  for (int i = 0; i < COUNT; i++) {
    assert_int_equal(results[0][i], rhs[i] ? (int32_t)((int64_t)lhs[i] / rhs[i]) : -1);
    assert_int_equal(results[1][i], rhs[i] ? (int64_t)lhs[i] % rhs[i] : lhs[i]);
  }
}

// Wherever the one odd element is in a row, it decides the result.
static void extremes_see_nan_and_the_sign_of_zero(void **state) {
  const cpu_kernels *kernels = load(state);
  static const struct {
    irg_opcode opcode;
    float rest, odd;
  } cases[] = {{IRG_OP_MAXIMUM, -0.0F, 0},      {IRG_OP_MINIMUM, 0, -0.0F},
               {IRG_OP_MAXIMUM, INFINITY, NAN}, {IRG_OP_MINIMUM, -1, NAN},
               {IRG_OP_MAXIMUM, -3, -2},        {IRG_OP_ADD, -0.0F, 5}};
  enum { LENGTH = 64 + 256 + 64 + 37 };  // Each size of group that a row is taken in.
  for (int c = 0; c < IRG_COUNT_OF(cases); c++) {
    for (int at = 0; at < LENGTH; at++) {
      float row[LENGTH];
      for (int i = 0; i < LENGTH; i++) row[i] = i == at ? cases[c].odd : cases[c].rest;
      float total = cases[c].rest;
      kernels->reduce_rows[cases[c].opcode][IRG_F32](&total, row, 1, LENGTH);
      assert_within_ulps(irg_opcode_name(cases[c].opcode), at, total, cases[c].odd, true);
    }
  }
}

#define TESTS_FOR(isa)                                                                          \
  cmocka_unit_test_prestate(vector_math_is_within_one_ulp, (void *)isa),                        \
      cmocka_unit_test_prestate(fitted_functions_are_within_one_ulp, (void *)isa),              \
      cmocka_unit_test_prestate(an_exponential_does_not_depend_on_its_neighbours, (void *)isa), \
      cmocka_unit_test_prestate(power_is_within_one_ulp, (void *)isa),                          \
      cmocka_unit_test_prestate(division_is_exact_and_never_traps, (void *)isa),                \
      cmocka_unit_test_prestate(extremes_see_nan_and_the_sign_of_zero, (void *)isa)

int main(void) {
  const struct CMUnitTest tests[] = {TESTS_FOR("generic"), TESTS_FOR("avx2"), TESTS_FOR("avx512")};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
