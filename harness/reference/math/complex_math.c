#include "reference/math/complex_math.h"

#include <math.h>
#include <stdbool.h>

#include "base/macros.h"

typedef long double complex extended;

static extended extended_of(long double real, long double imaginary) {
  return __builtin_complex(real, imaginary);
}

static double complex rounded(long double real, long double imaginary) {
  return irg_complex((double)real, (double)imaginary);
}

static bool is_finite(double complex z) { return isfinite(creal(z)) && isfinite(cimag(z)); }

#define FROM_THE_C_LIBRARY(name) \
  double complex irg_complex_##name(double complex z) { return (double complex)c##name##l(z); }

FROM_THE_C_LIBRARY(acos)
FROM_THE_C_LIBRARY(acosh)
FROM_THE_C_LIBRARY(asin)
FROM_THE_C_LIBRARY(asinh)
FROM_THE_C_LIBRARY(atan)
FROM_THE_C_LIBRARY(atanh)
FROM_THE_C_LIBRARY(cos)
FROM_THE_C_LIBRARY(cosh)
FROM_THE_C_LIBRARY(exp)
FROM_THE_C_LIBRARY(log)
FROM_THE_C_LIBRARY(sin)
FROM_THE_C_LIBRARY(sinh)
FROM_THE_C_LIBRARY(sqrt)
FROM_THE_C_LIBRARY(tan)
FROM_THE_C_LIBRARY(tanh)

double irg_complex_abs(double complex z) { return hypot(creal(z), cimag(z)); }

double complex irg_complex_cbrt(double complex z) {
  long double radius = cbrtl(cabsl(z)), angle = cargl(z) / 3;
  return rounded(radius * cosl(angle), angle == 0 ? angle : radius * sinl(angle));
}

double complex irg_complex_expm1(double complex z) {
  long double x = creal(z), y = cimag(z);
  if (y == 0) return rounded(expm1l(x), y);
  if (!is_finite(z) || fabsl(x) > 1) return (double complex)(cexpl(z) - 1);
  long double half_sine = sinl(y / 2);
  return rounded(expm1l(x) * cosl(y) - 2 * half_sine * half_sine, expl(x) * sinl(y));
}

// Three terms, each exact, whose sum is the square of `x`.
static void square_exactly(double x, long double out_terms[3]) {
  long double scaled = x * (0x1p32L + 1);
  long double high = scaled - (scaled - x), low = x - high;
  out_terms[0] = high * high;
  out_terms[1] = 2 * high * low;
  out_terms[2] = low * low;
}

// |1 + z|^2 - 1, whose terms cancel all along the circle around -1.
static long double shifted_norm_minus_one(double x, double y) {
  long double terms[6], sum = 2.0L * x, lost = 0;
  square_exactly(x, terms);
  square_exactly(y, terms + 3);
  for (int i = 0; i < IRG_COUNT_OF(terms); i++) {
    long double next = sum + terms[i], taken = next - sum;
    lost += (sum - (next - taken)) + (terms[i] - taken);
    sum = next;
  }
  return sum + lost;
}

double complex irg_complex_log1p(double complex z) {
  double x = creal(z), y = cimag(z);
  long double radius = hypotl(1.0L + x, y);
  bool near_circle = radius > 0.5L && radius < 2;
  return rounded(near_circle ? log1pl(shifted_norm_minus_one(x, y)) / 2 : logl(radius),
                 atan2l(y, 1.0L + x));
}

double complex irg_complex_logistic(double complex z) {
  // With e = exp(-|x|), the squared modulus of the denominator is (1 - e)^2 + 4e cos^2(y / 2), a
  // sum that does not cancel near the poles.
  long double x = creal(z), y = cimag(z);
  long double small = expl(-fabsl(x)), gap = -expm1l(-fabsl(x)), half_cosine = cosl(y / 2);
  long double cosine_plus_one = 2 * half_cosine * half_cosine;
  long double norm = gap * gap + 2 * small * cosine_plus_one;
  long double real = x < 0 ? small * (cosine_plus_one - gap) : gap + small * cosine_plus_one;
  return rounded(real / norm, small * sinl(y) / norm);
}

double complex irg_complex_rsqrt(double complex z) {
  long double radius = cabsl(z);
  if (radius == 0) return irg_complex(INFINITY, NAN);
  if (isinf(radius)) return irg_complex(0, copysign(0, -cimag(z)));
  return (double complex)(conjl(csqrtl(z)) / radius);
}

double complex irg_complex_sign(double complex z) {
  if (isnan(creal(z)) || isnan(cimag(z))) return irg_complex(NAN, NAN);
  long double radius = cabsl(z);
  return radius == 0 ? 0 : rounded(creal(z) / radius, cimag(z) / radius);
}

double complex irg_complex_square(double complex z) {
  long double x = creal(z), y = cimag(z);
  return rounded(isfinite(x) && fabsl(x) == fabsl(y) ? 0 : (x - y) * (x + y), 2 * x * y);
}

double complex irg_complex_atan2(double complex y, double complex x) {
  if (cimag(y) == 0 && cimag(x) == 0) return atan2(creal(y), creal(x));
  // The spec's -i log(u / sqrt(uv)), where u and v are x + iy and x - iy.
  extended iy = extended_of(-cimag(y), creal(y)), u = x + iy, v = x - iy;
  extended logarithm = clogl(u / csqrtl(u * v));
  if (!(fabsl(creall(logarithm)) < 0.25L)) return rounded(cimagl(logarithm), -creall(logarithm));

  // That loses the digits of a small result, so here it only chooses the branch of log(u / v) / 2.
  extended cross = conjl(x) * y;
  long double x_size = cabsl(x), y_size = cabsl(y), least = fminl(cabsl(u), cabsl(v));
  long double angle = atan2l(2 * creall(cross), (x_size - y_size) * (x_size + y_size)) / 2;
  long double half_turns = roundl((cimagl(logarithm) - angle) / M_PIl);
  long double growth = log1pl(4 * fabsl(cimagl(cross)) / (least * least)) / 4;
  return rounded(angle + half_turns * M_PIl, copysignl(growth, cimagl(cross)));
}

double complex irg_complex_divide(double complex a, double complex b) {
  return (double complex)((extended)a / b);
}

// The plain formula, as in XLA: C's operator would turn some NaNs back into infinities.
double complex irg_complex_multiply(double complex a, double complex b) {
  long double x = creal(a), y = cimag(a);
  return rounded(x * creal(b) - y * cimag(b), x * cimag(b) + y * creal(b));
}

double complex irg_complex_power(double complex base, double complex exponent) {
  if (exponent == 0 || base == 1) return 1;
  if (base == 0 && creal(exponent) > 0) return 0;
  if (cimag(base) == 0 && cimag(exponent) == 0 && creal(base) > 0) {
    return pow(creal(base), creal(exponent));
  }
  return (double complex)cexpl(exponent * clogl(base));
}

double complex irg_complex_remainder(double complex a, double complex b) {
  extended quotient = (extended)a / b;
  return (double complex)(a - extended_of(truncl(creall(quotient)), truncl(cimagl(quotient))) * b);
}
