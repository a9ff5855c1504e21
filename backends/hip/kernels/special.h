// The error and gamma functions, to the same accuracy as those of functions.h.
#ifndef IRGATE_BACKENDS_HIP_KERNELS_SPECIAL_H
#define IRGATE_BACKENDS_HIP_KERNELS_SPECIAL_H

#include "functions.h"

constexpr double TWO_OVER_ROOT_PI = 0x1.20dd750429b6dp0;

// Of an x that is not negative.
struct normal_mass {
  double within, beyond;  // erf and erfc.
  double slope;           // Of erf.
};

// Below 2 a series without cancellation gives the first, and from there on a continued fraction the
// second. From 14 on, that has vanished in every type.
DEVICE normal_mass mass_of(double x) {
  x = x > 14 ? 14 : x;
  double slope = TWO_OVER_ROOT_PI * exponentiate(-x * x).value;
  double within = slope * x * series<28>(x * x, [](int n) { return 2.0 / (2 * n + 1); });
  double above = x, below = 1;
  UNROLL for (int n = 44; n > 0; n--) {
    double next = __builtin_fma(x, above, n / 2.0 * below);
    below = above;
    above = next;
  }
  double beyond = slope / 2 * quotient(below, above);
  return {x < 2 ? within : 1 - beyond, x < 2 ? 1 - within : beyond, slope};
}

// Halley's method, from Winitzki's estimate.
DEVICE double inverse_error_function(double y) {
  constexpr double A = 0.147;
  double size = __builtin_fabs(y), w = -logarithm_of_one_plus(-y * y), b = 2 / (PI * A) - w / 2;
  double x = __builtin_sqrt(w / A / (__builtin_sqrt(b * b + w / A) + b));
  ROLLED for (int i = 0; i < 2; i++) {
    normal_mass mass = mass_of(x);
    double excess =
        quotient(size < 0.5 ? mass.within - size : (1 - size) - mass.beyond, mass.slope);
    x -= quotient(excess, 1 + x * excess);
  }
  return __builtin_copysign(size == 1 ? INFINITE : x, y);
}

// Both gamma functions reflect what is below 1/2, step up to where Stirling's series holds, and
// take the steps back out.
constexpr int GAMMA_STEPS = 12;

struct gamma_parts {
  double z, inverse;     // Where the series is taken.
  double product, rate;  // Of the steps, and its derivative.
  double sine, cosine;   // Of pi x, up to a common sign.
};

DEVICE gamma_parts gamma_parts_of(double x) {
  double z = x < 0.5 ? 1 - x : x, product = 1, rate = 0;
  UNROLL for (int i = 0; i < GAMMA_STEPS; i++) {
    rate = __builtin_fma(rate, z + i, product);
    product *= z + i;
  }
  bool is_small = z < GAMMA_STEPS;
  z += is_small ? GAMMA_STEPS : 0;
  double angle = PI * (x - __builtin_rint(x)), square = angle * angle;
  return {z,
          quotient(1, z),
          is_small ? product : 1,
          is_small ? rate : 0,
          angle * series<11>(square, [](int n) { return -1.0 / (2 * n * (2 * n + 1)); }),
          series<11>(square, [](int n) { return -1.0 / (2 * n * (2 * n - 1)); })};
}

// The sum over n of B(2n) / `divisor(n)` * x^(n - 1), with Bernoulli's numbers.
template <typename Divisor>
DEVICE double bernoulli_series(double x, Divisor divisor) {
  constexpr double NUMBERS[] = {1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730};
  double sum = 0;
  UNROLL for (int n = 6; n > 0; n--) sum = __builtin_fma(sum, x, NUMBERS[n - 1] / divisor(n));
  return sum;
}

DEVICE double log_gamma(double x) {
  constexpr double LOG_ROOT_TWO_PI = 0x1.d67f1c864beb5p-1;
  gamma_parts at = gamma_parts_of(x);
  double tail =
      bernoulli_series(at.inverse * at.inverse, [](int n) { return 2 * n * (2 * n - 1); });
  double stirling = (at.z - 0.5) * logarithm(at.z) - at.z + LOG_ROOT_TWO_PI + at.inverse * tail;
  double result = x < 0.5 ? logarithm(PI * at.product / __builtin_fabs(at.sine)) - stirling
                          : stirling - logarithm(at.product);
  return __builtin_fabs(x) == INFINITE ? INFINITE : x == 1 || x == 2 ? 0 : result;
}

DEVICE double digamma(double x) {
  gamma_parts at = gamma_parts_of(x);
  double square = at.inverse * at.inverse;
  double result = logarithm(at.z) - at.inverse / 2 - quotient(at.rate, at.product) -
                  square * bernoulli_series(square, [](int n) { return 2 * n; });
  double reflected = at.sine == 0 ? NOT_A_NUMBER : result - PI * at.cosine / at.sine;
  return x == INFINITE ? x : x < 0.5 ? reflected : result;
}

#endif
