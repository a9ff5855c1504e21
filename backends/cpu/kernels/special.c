// Functions without a vector form, in f64. Narrower types are rounded from these.
#include "backends/cpu/kernels/define.h"

// B(2k), for k from 1.
static const double bernoulli[] = {
    1.0 / 6,       -1.0 / 30, 1.0 / 42,      -1.0 / 30,     5.0 / 66,
    -691.0 / 2730, 7.0 / 6,   -3617.0 / 510, 43867.0 / 798, -174611.0 / 330,
};

static double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

static double digamma(double x) {
  if (x <= 0) return x == floor(x) ? NAN : digamma(1 - x) - M_PI / tan(M_PI * (x - nearbyint(x)));
  // The recurrence and the series cancel near the root, which the extra bits absorb.
  long double y = x;
  long double sum = 0;
  while (y < 12) sum -= 1 / y++;
  long double series = 0;
  for (int k = IRG_COUNT_OF(bernoulli); k > 0; k--)
    series = (series + bernoulli[k - 1] / (2 * k)) / (y * y);
  return (double)(sum + logl(y) - 1 / (2 * y) - series);
}

// The sum of (q + k)^-s over k from 0, by the formula of Euler and Maclaurin; q is positive.
static double zeta_of_positive(double s, double q) {
  if (isinf(q)) return 0;
  enum { DIRECT_TERMS = 16 };
  double sum = 0;
  for (int k = DIRECT_TERMS - 1; k >= 0; k--) sum += pow(q + k, -s);
  double a = q + DIRECT_TERMS;
  double power = pow(a, -s);
  double tail = pow(a, 1 - s) / (s - 1) + power / 2;
  double factor = power;
  for (int k = 1; k <= IRG_COUNT_OF(bernoulli) && factor != 0; k++) {
    factor *=
        k == 1 ? s / (2 * a) : (s + 2 * k - 3) * (s + 2 * k - 2) / ((2 * k - 1) * (2 * k) * a * a);
    tail += bernoulli[k - 1] * factor;
  }
  return sum + tail;
}

static double zeta(double s, double q) {
  if (isnan(s) || isnan(q) || s < 1) return NAN;
  if (s == 1) return INFINITY;
  if (q > 0) return zeta_of_positive(s, q);
  if (s != floor(s)) return NAN;
  bool even = fmod(s, 2) == 0;
  if (q == floor(q)) return even ? INFINITY : NAN;
  // The negative terms, mirrored, are the difference of two such sums.
  double mirrored = zeta_of_positive(s, ceil(q) - q) - zeta_of_positive(s, 1 - q);
  return zeta_of_positive(s, q - floor(q)) + (even ? mirrored : -mirrored);
}

// n! zeta(n + 1, x) by logarithms, for orders at which one factor overflows or the other vanishes.
static double scaled_zeta(double n, double x) {
  long double log_factorial = lgammal_r(n + 1, &(int){0});
  long double sum = 0;
  long double term = 1;
  for (int k = 0; (double)term > (double)sum * 0x1p-60; k++) {
    term = expl(log_factorial - (n + 1) * logl((long double)x + k));
    sum += term;
  }
  return (double)sum;
}

static double polygamma(double n, double x) {
  enum { HIGH_ORDER = 100 };
  if (n == 0) return digamma(x);
  if (n < 0 || n != floor(n)) return NAN;
  double sign = fmod(n, 2) == 0 ? -1 : 1;
  return sign * (n >= HIGH_ORDER && x > 0 ? scaled_zeta(n, x) : tgamma(n + 1) * zeta(n + 1, x));
}

// Winitzki's closed form, refined by Halley's method.
static double erf_inverse(double y) {
  double target = fabs(y);
  if (!(target < 1)) return target == 1 ? y * INFINITY : NAN;
  if (target < 1e-9) return y / M_2_SQRTPI;
  double logarithm = log1p(-target) + log1p(target);
  double middle = M_2_PI / 0.147 + logarithm / 2;
  double x = target < 0.01 ? target / M_2_SQRTPI
                           : sqrt(sqrt(middle * middle - logarithm / 0.147) - middle);
  for (int i = 0; i < 3; i++) {
    double excess = target < 0.5 ? erf(x) - target : (1 - target) - erfc(x);
    x -= excess / (M_2_SQRTPI * exp(-x * x) + x * excess);
  }
  return copysign(x, y);
}

// exp(-|x|) I1(x): the power series, and for large arguments the asymptotic one.
static double bessel_i1e(double x) {
  long double a = fabs(x);
  long double term = 1;
  long double sum = 1;
  if (a < 25) {
    for (int k = 1; term > sum * 0x1p-64; k++) {
      term *= a * a / (4 * k * (k + 1));
      sum += term;
    }
    return copysign((double)(sum * a / 2 * expl(-a)), x);
  }
  for (int k = 1; k < 30; k++) {
    term *= ((2 * k - 1) * (2 * k - 1) - 4) / (8 * k * a);
    sum += term;
  }
  return copysign((double)(sum / sqrtl(2 * M_PI * a)), x);
}

// clang-format off
#define SPECIAL_OPS(X) \
  X(UNARY,  LOG_PLUS_ONE, F64, F64, log1p(a)) \
  X(UNARY,  SINH,         F64, F64, sinh(a)) \
  X(UNARY,  COSH,         F64, F64, cosh(a)) \
  X(UNARY,  ASINH,        F64, F64, asinh(a)) \
  X(UNARY,  ACOSH,        F64, F64, acosh(a)) \
  X(UNARY,  ATANH,        F64, F64, atanh(a)) \
  X(UNARY,  ERFC,         F64, F64, erfc(a)) \
  X(UNARY,  ERF_INV,      F64, F64, erf_inverse(a)) \
  X(UNARY,  LGAMMA,       F64, F64, log_gamma(a)) \
  X(UNARY,  DIGAMMA,      F64, F64, digamma(a)) \
  X(UNARY,  BESSEL_I1E,   F64, F64, bessel_i1e(a)) \
  X(BINARY, POWER,        F64, F64, pow(a, b)) \
  X(BINARY, ATAN2,        F64, F64, atan2(a, b)) \
  X(BINARY, ZETA,         F64, F64, zeta(a, b)) \
  X(BINARY, POLYGAMMA,    F64, F64, polygamma(a, b))

SPECIAL_OPS(CPU_DEFINE_OP)

void cpu_install_special(cpu_kernels *kernels) {
  SPECIAL_OPS(CPU_INSTALL_OP)
}
// clang-format on
