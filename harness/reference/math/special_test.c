// The engine's real functions, the C library's among them, against MPFR.
#include "reference/math/accuracy_testing.h"

#include <float.h>

#include "reference/math/special.h"

enum { PRECISION = 320 };

typedef int unary_oracle(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int binary_oracle(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

static int exact_logistic(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t mode) {
  mpfr_neg(y, x, mode);
  mpfr_exp(y, y, mode);
  mpfr_add_ui(y, y, 1, mode);
  return mpfr_ui_div(y, 1, y, mode);
}

static int exact_lgamma(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t mode) {
  int sign = 0;
  return mpfr_lgamma(y, &sign, x, mode);
}

// Newton's method, which from zero climbs to the root without passing it.
static int exact_erf_inv(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t mode) {
  MPFR_DECL_INIT(step, PRECISION / 2);
  mpfr_set_zero(y, 1);
  do {
    double near = mpfr_get_d(y, mode);
    mpfr_erf(step, y, mode);
    mpfr_sub(step, x, step, mode);
    mpfr_mul_d(step, step, exp(near * near) / M_2_SQRTPI, mode);
    mpfr_add(y, y, step, mode);
  } while (fabs(mpfr_get_d(step, mode)) > 0x1p-70 * fabs(mpfr_get_d(y, mode)));
  return 0;
}

static int exact_bessel_i1e(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t mode) {
  MPFR_DECL_INIT(term, PRECISION);
  mpfr_abs(term, x, mode);
  mpfr_neg(term, term, mode);
  mpfr_exp(term, term, mode);
  mpfr_mul(term, term, x, mode);
  mpfr_div_ui(term, term, 2, mode);
  mpfr_set(y, term, mode);
  for (unsigned long k = 1; mpfr_get_exp(term) > mpfr_get_exp(y) - 100; k++) {
    mpfr_mul(term, term, x, mode);
    mpfr_mul(term, term, x, mode);
    mpfr_div_ui(term, term, 4 * k * (k + 1), mode);
    mpfr_add(y, y, term, mode);
  }
  return 0;
}

// The nth difference of digamma, in steps of 2^-72 of the way to the nearest pole.
static int exact_polygamma(mpfr_ptr y, mpfr_srcptr n, mpfr_srcptr x, mpfr_rnd_t mode) {
  MPFR_DECL_INIT(term, PRECISION + 64);
  MPFR_DECL_INIT(sum, PRECISION + 64);
  long order = mpfr_get_si(n, mode), weight = 1;
  double place = mpfr_get_d(x, mode), reach = place > 0 ? place : fabs(place - round(place));
  if (reach == 0) return mpfr_set_d(y, order % 2 ? INFINITY : NAN, mode);
  int scale = ilogb(reach) - 72;
  mpfr_set_zero(sum, 1);
  for (long k = 0; k <= order; weight = -weight * (order - k) / (k + 1), k++) {
    mpfr_add_d(term, x, ldexp((double)(order - 2 * k), scale - 1), mode);
    mpfr_digamma(term, term, mode);
    mpfr_mul_si(term, term, weight, mode);
    mpfr_add(sum, sum, term, mode);
  }
  return mpfr_div_2si(y, sum, order * scale, mode);
}

// For a whole q: Riemann's zeta without its first terms.
static int exact_zeta(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr q, mpfr_rnd_t mode) {
  MPFR_DECL_INIT(term, PRECISION);
  mpfr_zeta(y, x, mode);
  for (unsigned long k = 1; k < mpfr_get_ui(q, mode); k++) {
    mpfr_ui_pow(term, k, x, mode);
    mpfr_ui_div(term, 1, term, mode);
    mpfr_sub(y, y, term, mode);
  }
  return 0;
}

typedef struct {
  irg_opcode opcode;
  double bound;  // In ULPs of f64.
  irg_range x;
  unary_oracle *unary;
  binary_oracle *binary;
  irg_range y;
} function;

// The bounds of the C library's functions leave room for its other versions.
static const function functions[] = {
    {IRG_OP_ACOS, 1, {-1, 1}, .unary = mpfr_acos},
    {IRG_OP_ACOSH, 3, {1, 1e30}, .unary = mpfr_acosh},
    {IRG_OP_ASIN, 1, {-1, 1}, .unary = mpfr_asin},
    {IRG_OP_ASINH, 3, {-1e30, 1e30}, .unary = mpfr_asinh},
    {IRG_OP_ATAN, 1, {-1e30, 1e30}, .unary = mpfr_atan},
    {IRG_OP_ATAN2, 1, {-1e9, 1e9}, .binary = mpfr_atan2, {-1e9, 1e9}},
    {IRG_OP_ATANH, 3, {-1, 1}, .unary = mpfr_atanh},
    {IRG_OP_BESSEL_I1E, 0.6, {-200, 200}, .unary = exact_bessel_i1e},
    {IRG_OP_CBRT, 4, {-1e30, 1e30}, .unary = mpfr_cbrt},
    {IRG_OP_COSH, 3, {-720, 720}, .unary = mpfr_cosh},
    {IRG_OP_COSINE, 1, {-1e30, 1e30}, .unary = mpfr_cos},
    {IRG_OP_DIGAMMA, 1, {-20, 100}, .unary = mpfr_digamma},
    {IRG_OP_ERF, 2, {-6, 6}, .unary = mpfr_erf},
    {IRG_OP_ERF_INV, 0.6, {-1, 1}, .unary = exact_erf_inv},
    {IRG_OP_ERFC, 5, {-6, 28}, .unary = mpfr_erfc},
    {IRG_OP_EXPONENTIAL, 1, {-750, 720}, .unary = mpfr_exp},
    {IRG_OP_EXPONENTIAL_MINUS_ONE, 2, {-50, 720}, .unary = mpfr_expm1},
    {IRG_OP_LGAMMA, 0.6, {-50, 200}, .unary = exact_lgamma},
    {IRG_OP_LOG, 1, {0, 1e30}, .unary = mpfr_log},
    {IRG_OP_LOG_PLUS_ONE, 2, {-1, 1e30}, .unary = mpfr_log1p},
    {IRG_OP_LOGISTIC, 3, {-750, 50}, .unary = exact_logistic},
    {IRG_OP_POLYGAMMA, 1, {1, 4}, .binary = exact_polygamma, {-20, 100}},
    {IRG_OP_POWER, 1, {0, 1e3}, .binary = mpfr_pow, {-100, 100}},
    {IRG_OP_RSQRT, 2, {0, 1e30}, .unary = mpfr_rec_sqrt},
    {IRG_OP_SINE, 1, {-1e30, 1e30}, .unary = mpfr_sin},
    {IRG_OP_SINH, 3, {-720, 720}, .unary = mpfr_sinh},
    {IRG_OP_SQRT, 0.5, {0, 1e30}, .unary = mpfr_sqrt},
    {IRG_OP_TAN, 1, {-1e30, 1e30}, .unary = mpfr_tan},
    {IRG_OP_TANH, 3, {-20, 20}, .unary = mpfr_tanh},
    {IRG_OP_ZETA, 0.6, {1, 40}, .binary = exact_zeta, {1, 30}},
};

static double worst_error(const function *f, irg_element element) {
  MPFR_DECL_INIT(first, 53);
  MPFR_DECL_INIT(second, 53);
  MPFR_DECL_INIT(exact, PRECISION);
  irg_random random = irg_random_stream(1, 0);
  double worst = 0;
  for (long i = irg_sample_count(); i > 0; i--) {
    double x[2] = {irg_sample(&random, f->x, element)}, y[2] = {0}, actual[2];
    if (f->binary) y[0] = irg_sample(&random, f->y, element);
    if (f->opcode == IRG_OP_POLYGAMMA) x[0] = floor(x[0]);
    if (f->opcode == IRG_OP_ZETA) y[0] = floor(y[0]);
    irg_run_once(f->opcode, element, x, y, actual);
    mpfr_set_d(first, x[0], MPFR_RNDN);
    mpfr_set_d(second, y[0], MPFR_RNDN);
    if (f->binary) {
      f->binary(exact, first, second, MPFR_RNDN);
    } else {
      f->unary(exact, first, MPFR_RNDN);
    }
    // Digamma's negative roots are differences of terms of about 1.
    double least = f->opcode == IRG_OP_DIGAMMA && x[0] < 0 ? 0x1p-4 : 0;
    worst = fmax(worst, irg_ulp_error(element, actual[0], exact, least));
  }
  return worst;
}

static void functions_are_within_their_bounds(void **state) {
  (void)state;
  bool ok = true;
  for (const function *f = functions; f < functions + IRG_COUNT_OF(functions); f++) {
    ok &=
        irg_report_accuracy(f->opcode, worst_error(f, IRG_F32), worst_error(f, IRG_F64), f->bound);
  }
  mpfr_free_cache();
  assert_true(ok);
}

static void digamma_is_accurate_at_every_distance_from_its_root(void **state) {
  (void)state;
  MPFR_DECL_INIT(exact, PRECISION);
  for (int exponent = -54; exponent < 0; exponent++) {
    double x = 1.4616321449683622 + ldexp(exponent % 2 ? 1.9 : -1.9, exponent);
    mpfr_set_d(exact, x, MPFR_RNDN);
    mpfr_digamma(exact, exact, MPFR_RNDN);
    assert_true(irg_ulp_error(IRG_F64, irg_digamma(x), exact, 0) < 1);
  }
  mpfr_free_cache();
}

static void erf_inv_is_accurate_up_to_the_last_double_below_one(void **state) {
  (void)state;
  MPFR_DECL_INIT(x, 53);
  MPFR_DECL_INIT(exact, PRECISION);
  for (int exponent = -53; exponent < 0; exponent++) {
    mpfr_set_d(x, 1 - ldexp(1, exponent), MPFR_RNDN);
    exact_erf_inv(exact, x, MPFR_RNDN);
    assert_true(irg_ulp_error(IRG_F64, irg_erf_inv(mpfr_get_d(x, MPFR_RNDN)), exact, 0) < 0.6);
  }
  mpfr_free_cache();
}

static void poles_and_limits_are_those_of_chlo(void **state) {
  (void)state;
  assert_true(irg_erf_inv(-1) == -INFINITY && isnan(irg_erf_inv(1.5)) && isnan(irg_erf_inv(NAN)));
  assert_true(irg_erf_inv(-0.0) == 0 && signbit(irg_erf_inv(-0.0)));
  assert_true(irg_logistic(-INFINITY) == 0 && irg_logistic(INFINITY) == 1);
  assert_true(irg_bessel_i1e(INFINITY) == 0 && irg_bessel_i1e(0) == 0);
  assert_true(irg_lgamma(-3) == INFINITY && irg_lgamma(-INFINITY) == INFINITY);
  assert_true(isnan(irg_digamma(0)) && isnan(irg_digamma(-2)) && isnan(irg_digamma(-INFINITY)));
  assert_true(irg_digamma(INFINITY) == INFINITY);
  assert_true(isnan(irg_polygamma(-1, 2)) && isnan(irg_polygamma(1.5, 2)));
  assert_true(irg_polygamma(0, 2) == irg_digamma(2));
  assert_true(irg_zeta(1, 2) == INFINITY && isnan(irg_zeta(0.5, 2)) && isnan(irg_zeta(2.5, -0.5)));
  assert_true(irg_zeta(2, -3) == INFINITY && isnan(irg_zeta(3, -3)));
}

static void no_argument_takes_long(void **state) {
  (void)state;
  assert_true(irg_zeta(1e300, 1) == 1 && irg_zeta(INFINITY, 1) == 1 && irg_zeta(1e9, 1e8) == 0);
  assert_true(irg_zeta(1e300, 0.5) == INFINITY && irg_zeta(2, INFINITY) == 0);
  assert_true(fabs(irg_zeta(2, 0.5 - 0x1p50) - M_PI * M_PI) < 1e-14);
  assert_true(fabs(irg_bessel_i1e(1e300) * sqrt(2 * M_PI * 1e300) - 1) < 4 * DBL_EPSILON);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(functions_are_within_their_bounds),
      cmocka_unit_test(digamma_is_accurate_at_every_distance_from_its_root),
      cmocka_unit_test(erf_inv_is_accurate_up_to_the_last_double_below_one),
      cmocka_unit_test(poles_and_limits_are_those_of_chlo),
      cmocka_unit_test(no_argument_takes_long),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
