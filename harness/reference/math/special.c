#include "reference/math/special.h"

#include <math.h>
#include <stdbool.h>

#include "base/macros.h"

// A term this much smaller than a sum does not change it.
#define NEGLIGIBLE 0x1p-66L

// B(2), B(4), ...
static const long double bernoulli[] = {
    1.0L / 6,       -1.0L / 30,       1.0L / 42,       -1.0L / 30,
    5.0L / 66,      -691.0L / 2730,   7.0L / 6,        -3617.0L / 510,
    43867.0L / 798, -174611.0L / 330, 854513.0L / 138, -236364091.0L / 2730,
};

static bool is_integer(double x) { return x == floor(x); }
static bool is_even(double x) { return fmod(x, 2) == 0; }

double irg_logistic(double x) {
  double small = exp(-fabs(x));
  return (x < 0 ? small : 1) / (1 + small);
}

double irg_erf_inv(double x) {
  double target = fabs(x);
  if (!(target < 1)) return target == 1 ? copysign(INFINITY, x) : NAN;

  // Winitzki's approximation is good to three digits, and each of Halley's steps triples them.
  const double shape = 0.147;
  double logarithm = log1p(-target * target);
  double middle = 2 / (M_PI * shape) + logarithm / 2;
  double y = sqrt(fmax(sqrt(middle * middle - logarithm / shape) - middle, 0));
  bool in_tail = target > 0.5;  // Where erf is too near 1 to tell.
  for (int i = 0; i < 2; i++) {
    double step = (in_tail ? 1 - target - erfc(y) : erf(y) - target) * exp(y * y) / M_2_SQRTPI;
    y -= step / (1 + y * step);
  }
  long double excess = in_tail ? 1 - target - erfcl(y) : erfl(y) - target;
  long double last_step = excess * exp(y * y) / M_2_SQRTPIl;
  return copysign((double)(y - last_step / (1 + y * last_step)), x);
}

double irg_bessel_i1e(double x) {
  if (isnan(x)) return x;
  long double size = fabs(x), term = 1, sum = 1;
  if (size < 25) {
    for (int k = 1; term > sum * NEGLIGIBLE; k++) {
      term *= size * size / (4 * k * (k + 1));
      sum += term;
    }
    return (double)(x * sum * expl(-size) / 2);
  }
  // Hankel's expansion diverges, but from here on not before its terms are negligible.
  for (int k = 1; fabsl(term) > NEGLIGIBLE; k++) {
    term *= ((2 * k - 1) * (2 * k - 1) - 4) / (8 * k * size);
    sum += term;
  }
  return copysign((double)(sum / sqrtl(2 * M_PIl * size)), x);
}

double irg_lgamma(double x) {
  int sign = 0;
  return (double)lgammal_r(x, &sign);
}

// For x > 1 and q > 0: the first terms one by one, and the rest by Euler and Maclaurin's formula.
static long double zeta_of_positive(long double x, long double q) {
  long double sum = 0, power = powl(q, -x);
  while (q < x + 20) {
    bool rest_is_negligible = power * (1 + q / (x - 1)) <= sum * NEGLIGIBLE;
    if (rest_is_negligible) return sum;
    sum += power;
    power = powl(++q, -x);
  }
  if (power == 0) return sum;
  long double rest = q / (x - 1) + 0.5L, factor = x / (2 * q);
  for (int k = 1; k <= IRG_COUNT_OF(bernoulli); k++) {
    rest += bernoulli[k - 1] * factor;
    factor *= (x + 2 * k - 1) * (x + 2 * k) / ((2 * k + 1) * (2 * k + 2) * q * q);
  }
  return sum + power * rest;
}

static long double zeta(double x, double q) {
  if (x == 1) return INFINITY;
  if (!(x > 1) || isnan(q)) return NAN;
  if (q > 0) return zeta_of_positive(x, q);
  if (is_integer(q)) return is_even(x) ? INFINITY : NAN;
  if (!is_integer(x)) return NAN;

  // The terms with a negative base, however many, are the difference of two mirrored series.
  long double above = (long double)q - floor(q), below = ceil(q) - (long double)q;
  long double sign = is_even(x) ? 1 : -1;
  return zeta_of_positive(x, above) + sign * zeta_of_positive(x, below) -
         sign * zeta_of_positive(x, 1.0L - q);
}

double irg_zeta(double x, double q) { return (double)zeta(x, q); }

static long double digamma_of_positive(long double x) {
  // Near the root everything below cancels, so use the Taylor series about it.
  const double root_high = 0x1.762d86356be3fp+0, root_low = 0x1.b86a722197829p-54;
  long double offset = x - root_high - root_low, sum = 0;
  if (fabsl(offset) < 0x1p-7L) {
    for (int k = 8; k > 0; k--) {
      sum = offset * (zeta_of_positive(k + 1, (long double)root_high + root_low) - sum);
    }
    return sum;
  }
  while (x < 10) sum += 1 / x++;
  long double series = 0;
  for (int k = IRG_COUNT_OF(bernoulli); k > 0; k--) {
    series = (series + bernoulli[k - 1] / (2 * k)) / (x * x);
  }
  return logl(x) - 1 / (2 * x) - series - sum;
}

double irg_digamma(double x) {
  if (x > 0) return (double)digamma_of_positive(x);
  if (isnan(x) || is_integer(x)) return NAN;
  return (double)(digamma_of_positive(1.0L - x) - M_PIl / tanl(M_PIl * (x - round(x))));
}

double irg_polygamma(double n, double x) {
  if (n < 0 || !is_integer(n)) return NAN;
  if (n == 0) return irg_digamma(x);
  return (double)((is_even(n) ? -1 : 1) * tgammal(n + 1) * zeta(n + 1, x));
}
