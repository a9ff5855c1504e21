// The engine's complex functions against their textbook definitions, worked out by MPFR with so
// many digits that no cancellation matters.
#include "reference/math/accuracy_testing.h"

#include "reference/math/complex_math.h"

enum { PRECISION = 512, LIMBS = PRECISION / GMP_NUMB_BITS };

// An MPFR number that owns its digits, so that formulas can pass it by value.
typedef struct {
  int kind;
  mpfr_exp_t exponent;
  mp_limb_t digits[LIMBS];
} real;

static mpfr_ptr view(real *x, mpfr_ptr number) {
  mpfr_custom_init_set(number, x->kind, x->exponent, PRECISION, x->digits);
  return number;
}

static void settle(real *x, mpfr_srcptr number) {
  x->kind = mpfr_custom_get_kind(number);
  x->exponent = mpfr_regular_p(number) ? mpfr_get_exp(number) : 0;
}

static real number(double value) {
  real result = {0};
  mpfr_t out;
  mpfr_set_d(view(&result, out), value, MPFR_RNDN);
  settle(&result, out);
  return result;
}

static real unary(int (*f)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), real x) {
  mpfr_t out;
  view(&x, out);
  f(out, out, MPFR_RNDN);
  settle(&x, out);
  return x;
}

static real binary(int (*f)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), real x, real y) {
  mpfr_t out, other;
  view(&x, out);
  f(out, out, view(&y, other), MPFR_RNDN);
  settle(&x, out);
  return x;
}

typedef struct {
  real x, y;
} exact;

static exact of(double x, double y) { return (exact){number(x), number(y)}; }
static exact conjugate(exact z) { return (exact){z.x, unary(mpfr_neg, z.y)}; }
static exact add(exact a, exact b) {
  return (exact){binary(mpfr_add, a.x, b.x), binary(mpfr_add, a.y, b.y)};
}
static exact multiply(exact a, exact b) {
  return (exact){binary(mpfr_sub, binary(mpfr_mul, a.x, b.x), binary(mpfr_mul, a.y, b.y)),
                 binary(mpfr_add, binary(mpfr_mul, a.x, b.y), binary(mpfr_mul, a.y, b.x))};
}
static exact times(double x, double y, exact z) { return multiply(of(x, y), z); }
static exact plus(double x, exact z) { return add(of(x, 0), z); }
static exact divide(exact a, exact b) {
  exact top = multiply(a, conjugate(b));
  real norm = multiply(b, conjugate(b)).x;
  return (exact){binary(mpfr_div, top.x, norm), binary(mpfr_div, top.y, norm)};
}
static exact exact_exp(exact z) {
  return multiply((exact){unary(mpfr_exp, z.x), number(0)},
                  (exact){unary(mpfr_cos, z.y), unary(mpfr_sin, z.y)});
}
static exact exact_log(exact z) {
  return (exact){unary(mpfr_log, binary(mpfr_hypot, z.x, z.y)), binary(mpfr_atan2, z.y, z.x)};
}

static exact power(exact a, exact b) { return exact_exp(multiply(b, exact_log(a))); }
static exact square(exact z) { return multiply(z, z); }
static exact exact_sqrt(exact z) { return power(z, of(0.5, 0)); }
static exact exact_rsqrt(exact z) { return power(z, of(-0.5, 0)); }
static exact exact_cbrt(exact z) { return power(z, divide(of(1, 0), of(3, 0))); }
static exact exact_sign(exact z) { return exact_exp((exact){number(0), exact_log(z).y}); }
static exact exact_expm1(exact z) { return plus(-1, exact_exp(z)); }
static exact exact_log1p(exact z) { return exact_log(plus(1, z)); }
static exact exact_logistic(exact z) {
  return divide(of(1, 0), plus(1, exact_exp(times(-1, 0, z))));
}
static exact exact_cosh(exact z) {
  return times(0.5, 0, add(exact_exp(z), exact_exp(times(-1, 0, z))));
}
static exact exact_sinh(exact z) { return add(exact_exp(z), times(-1, 0, exact_cosh(z))); }
static exact exact_tanh(exact z) { return divide(exact_sinh(z), exact_cosh(z)); }
static exact exact_cos(exact z) { return exact_cosh(times(0, 1, z)); }
static exact exact_sin(exact z) { return times(0, -1, exact_sinh(times(0, 1, z))); }
static exact exact_tan(exact z) { return times(0, -1, exact_tanh(times(0, 1, z))); }
static exact exact_asinh(exact z) { return exact_log(add(z, exact_sqrt(plus(1, square(z))))); }
static exact exact_asin(exact z) { return times(0, -1, exact_asinh(times(0, 1, z))); }
static exact exact_acosh(exact z) {
  return exact_log(add(z, multiply(exact_sqrt(plus(1, z)), exact_sqrt(plus(-1, z)))));
}
static exact exact_acos(exact z) {
  exact root = exact_sqrt(plus(1, times(-1, 0, square(z))));
  return times(0, -1, exact_log(add(z, times(0, 1, root))));
}
static exact exact_atanh(exact z) {
  return times(0.5, 0, exact_log(divide(plus(1, z), plus(1, times(-1, 0, z)))));
}
static exact exact_atan(exact z) { return times(0, -1, exact_atanh(times(0, 1, z))); }
static exact exact_atan2(exact y, exact x) {
  exact radius = exact_sqrt(add(square(x), square(y)));
  return times(0, -1, exact_log(divide(add(x, times(0, 1, y)), radius)));
}

typedef struct {
  irg_opcode opcode;
  double reach;  // Of each part of an argument.
  exact (*unary)(exact);
  exact (*binary)(exact, exact);
} function;

static const function functions[] = {
    {IRG_OP_ACOS, 1e9, .unary = exact_acos},
    {IRG_OP_ACOSH, 1e9, .unary = exact_acosh},
    {IRG_OP_ASIN, 1e9, .unary = exact_asin},
    {IRG_OP_ASINH, 1e9, .unary = exact_asinh},
    {IRG_OP_ATAN, 1e9, .unary = exact_atan},
    {IRG_OP_ATAN2, 100, .binary = exact_atan2},
    {IRG_OP_ATANH, 1e9, .unary = exact_atanh},
    {IRG_OP_CBRT, 1e9, .unary = exact_cbrt},
    {IRG_OP_COSH, 80, .unary = exact_cosh},
    {IRG_OP_COSINE, 80, .unary = exact_cos},
    {IRG_OP_DIVIDE, 1e9, .binary = divide},
    {IRG_OP_EXPONENTIAL, 80, .unary = exact_exp},
    {IRG_OP_EXPONENTIAL_MINUS_ONE, 80, .unary = exact_expm1},
    {IRG_OP_LOG, 1e9, .unary = exact_log},
    {IRG_OP_LOG_PLUS_ONE, 1e9, .unary = exact_log1p},
    {IRG_OP_LOGISTIC, 80, .unary = exact_logistic},
    {IRG_OP_MULTIPLY, 1e9, .binary = multiply},
    {IRG_OP_POWER, 8, .binary = power},
    {IRG_OP_RSQRT, 1e9, .unary = exact_rsqrt},
    {IRG_OP_SIGN, 1e9, .unary = exact_sign},
    {IRG_OP_SINE, 80, .unary = exact_sin},
    {IRG_OP_SINH, 80, .unary = exact_sinh},
    {IRG_OP_SQRT, 1e9, .unary = exact_sqrt},
    {IRG_OP_SQUARE, 1e9, .unary = square},
    {IRG_OP_TAN, 80, .unary = exact_tan},
    {IRG_OP_TANH, 80, .unary = exact_tanh},
};

// Of the worse part. Where a part can cancel, it is measured in the last place of the larger one.
static double error_of(const function *f, irg_element element, const double x[2],
                       const double y[2]) {
  double actual[2];
  irg_run_once(f->opcode, element, x, y, actual);
  exact z = f->binary ? f->binary(of(x[0], x[1]), of(y[0], y[1])) : f->unary(of(x[0], x[1]));
  bool cancels =
      f->binary || f->opcode == IRG_OP_EXPONENTIAL_MINUS_ONE || f->opcode == IRG_OP_LOGISTIC;
  double least = cancels ? fmax(fabs(actual[0]), fabs(actual[1])) : 0;
  irg_element part = irg_element_part(element);
  mpfr_t first, second;
  return fmax(irg_ulp_error(part, actual[0], view(&z.x, first), least),
              irg_ulp_error(part, actual[1], view(&z.y, second), least));
}

static double worst_error(const function *f, irg_element element) {
  irg_random random = irg_random_stream(1, 0);
  double worst = 0;
  for (long i = irg_sample_count(); i > 0; i--) {
    double parts[4];
    for (int p = 0; p < 4; p++) {
      parts[p] = irg_sample(&random, (irg_range){-f->reach, f->reach}, irg_element_part(element));
    }
    worst = fmax(worst, error_of(f, element, parts, parts + 2));
  }
  return worst;
}

static void functions_are_within_one_ulp(void **state) {
  (void)state;
  bool ok = true;
  for (const function *f = functions; f < functions + IRG_COUNT_OF(functions); f++) {
    ok &= irg_report_accuracy(f->opcode, worst_error(f, IRG_C64), worst_error(f, IRG_C128), 1);
  }
  mpfr_free_cache();
  assert_true(ok);
}

static void log1p_keeps_its_real_part_where_that_nearly_vanishes(void **state) {
  (void)state;
  const function f = {IRG_OP_LOG_PLUS_ONE, .unary = exact_log1p};
  for (int i = 0; i < 200; i++) {
    double angle = 3 * pow(0.9, i), z[] = {-2 * pow(sin(angle / 2), 2), sin(angle)};
    assert_true(error_of(&f, IRG_C128, z, z) < 1);
  }
  mpfr_free_cache();
}

static void atan2_is_accurate_beside_its_poles(void **state) {
  (void)state;
  const function f = {IRG_OP_ATAN2, .binary = exact_atan2};
  for (int exponent = -50; exponent < 0; exponent++) {
    double y[] = {0.3, 0.7}, x[] = {0.7 + ldexp(1, exponent), -0.3 + ldexp(1, exponent - 1)};
    assert_true(error_of(&f, IRG_C128, y, x) < 1);
  }
  mpfr_free_cache();
}

static void nothing_overflows_on_the_way(void **state) {
  (void)state;
  double complex huge = irg_complex(0x1p1023, 0x1p1023);
  assert_true(irg_complex_divide(huge, huge) == 1);
  assert_true(creal(irg_complex_square(huge)) == 0);
  assert_true(irg_complex_sign(huge) == irg_complex(M_SQRT1_2, M_SQRT1_2));
  assert_true(irg_complex_logistic(irg_complex(-1e5, 1)) == 0);
  assert_true(irg_complex_expm1(irg_complex(-INFINITY, 1)) == -1);
  assert_true(irg_complex_power(0, 0) == 1 && irg_complex_power(0, 2) == 0);
  assert_true(irg_complex_remainder(irg_complex(7, -5), 3) == irg_complex(1, -2));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(functions_are_within_one_ulp),
      cmocka_unit_test(log1p_keeps_its_real_part_where_that_nearly_vanishes),
      cmocka_unit_test(atan2_is_accurate_beside_its_poles),
      cmocka_unit_test(nothing_overflows_on_the_way),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
