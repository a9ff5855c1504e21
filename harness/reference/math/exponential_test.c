#include "reference/math/accuracy_testing.h"

#include <float.h>

#include "reference/math/exponential.h"

enum { COUNT = 203 };

static void assert_close(double x, double actual) {
  mpfr_t exact;
  mpfr_init2(exact, 160);
  mpfr_set_d(exact, x, MPFR_RNDN);
  mpfr_exp(exact, exact, MPFR_RNDN);
  double error = irg_ulp_error(IRG_F64, actual, exact, 0);
  mpfr_clear(exact);
  if (error > 2) irg_test_fail("exp(%a) is %a, which is off by %g ULP", x, actual, error);
}

static void each_is_within_two_ulp_whatever_its_neighbours(void **state) {
  (void)state;
  static const double edges[] = {NAN,  INFINITY, -INFINITY, -1e9,   -DBL_MAX, DBL_MAX, 700,
                                 -700, 709.7,    709.8,     -708.5, -745.1,   -746,    0x1p-1074};
  irg_random random = irg_random_stream(1, 0);
  for (int round = 0; round < 4 * IRG_COUNT_OF(edges); round++) {
    double exponents[COUNT], powers[COUNT], reach = round % 2 ? 750 : 30;
    for (int i = 0; i < COUNT; i++)
      exponents[i] = irg_sample(&random, (irg_range){-reach, reach}, IRG_F64);
    exponents[irg_random_between(&random, 0, COUNT - 1)] = edges[round / 4];
    irg_exponentials(exponents, COUNT, powers);
    for (int i = 0; i < COUNT; i++) {
      double alone = 0;
      irg_exponentials(&exponents[i], 1, &alone);
      assert_memory_equal(&alone, &powers[i], sizeof alone);
      assert_close(exponents[i], powers[i]);
    }
  }
}

static void erfc_is_within_64_ulp(void **state) {
  (void)state;
  static const double edges[] = {NAN,  INFINITY, -INFINITY, 6,         -6,
                                 6.01, -6.01,    27,        0x1p-1074, -DBL_MAX};
  irg_random random = irg_random_stream(2, 0);
  mpfr_t exact;
  mpfr_init2(exact, 160);
  for (int round = 0; round < IRG_COUNT_OF(edges); round++) {
    double operands[COUNT], results[COUNT];
    for (int i = 0; i < COUNT; i++) operands[i] = irg_sample(&random, (irg_range){-7, 7}, IRG_F64);
    operands[round] = edges[round];
    irg_error_complements(operands, COUNT, results);
    for (int i = 0; i < COUNT; i++) {
      mpfr_set_d(exact, operands[i], MPFR_RNDN);
      mpfr_erfc(exact, exact, MPFR_RNDN);
      double error = irg_ulp_error(IRG_F64, results[i], exact, 0);
      if (error > 64) irg_test_fail("erfc(%a) is off by %g ULP", operands[i], error);
    }
  }
  mpfr_clear(exact);
}

// A variant jitters whatever looks inexact.
static void zero_gives_exactly_one(void **state) {
  (void)state;
  double powers[2];
  irg_exponentials((double[]){0.0, -0.0}, 2, powers);
  assert_true(powers[0] == 1 && powers[1] == 1);
  irg_error_complements((double[]){0.0, -0.0}, 2, powers);
  assert_true(powers[0] == 1 && powers[1] == 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_is_within_two_ulp_whatever_its_neighbours),
      cmocka_unit_test(erfc_is_within_64_ulp),
      cmocka_unit_test(zero_gives_exactly_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
