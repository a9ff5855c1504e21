// Mathematical functions of an f32, worked out in f64 to about 1e-11, so that nearly every result
// rounds correctly. The card's own f32 instructions are too coarse to be judged by ULP.
#ifndef IRGATE_BACKENDS_HIP_KERNELS_FUNCTIONS_H
#define IRGATE_BACKENDS_HIP_KERNELS_FUNCTIONS_H

#include "device.h"

constexpr double LN_2 = 0x1.62e42fefa39efp-1;
constexpr double HALF_PI = 0x1.921fb54442d18p0, PI = 2 * HALF_PI;
constexpr double INFINITE = __builtin_inf();
constexpr double NOT_A_NUMBER = __builtin_nan("");

// 1 + r(1) x + r(1) r(2) x^2 + ..., where r(n) is the ratio of a coefficient to the one before.
template <int TERMS, typename Ratio>
DEVICE double series(double x, Ratio ratio) {
  double coefficients[TERMS] = {1};
  UNROLL for (int n = 1; n < TERMS; n++) coefficients[n] = coefficients[n - 1] * ratio(n);
  double sum = coefficients[TERMS - 1];
  UNROLL for (int n = TERMS - 2; n >= 0; n--) sum = __builtin_fma(sum, x, coefficients[n]);
  return sum;
}

// For a finite divisor that is far from zero.
DEVICE double quotient(double a, double b) {
  double inverse = __builtin_amdgcn_rcp(b);
  return a * __builtin_fma(__builtin_fma(-b, inverse, 1), inverse, inverse);
}

DEVICE double reciprocal_root(double x) {
  double y = __builtin_amdgcn_rsq(x);
  double refined = __builtin_fma(__builtin_fma(-x * y, y, 1), y / 2, y);
  return refined == refined ? refined : y;
}

struct exponential {
  double value, minus_one;
};

// Beyond 200, every type that this serves has overflowed or vanished.
DEVICE exponential exponentiate(double x) {
  x = __builtin_fabs(x) > 200 ? __builtin_copysign(200.0, x) : x;
  double twos = __builtin_rint(x * (1 / LN_2));
  double rest = __builtin_fma(twos, -LN_2, x);
  double small = rest * series<10>(rest, [](int n) { return 1.0 / (n + 1); });
  double value = __builtin_ldexp(1 + small, x == x ? int(twos) : 0);
  return {value, twos != 0 ? value - 1 : x == 0 ? x : small};
}

DEVICE double logarithm(double x) {
  int twos = __builtin_amdgcn_frexp_exp(x * 0x1.6a09e667f3bcdp-1);
  double near_one = __builtin_ldexp(x, -twos);
  double s = quotient(near_one - 1, near_one + 1);
  double atanh = s * series<8>(s * s, [](int n) { return (2.0 * n - 1) / (2 * n + 1); });
  double result = __builtin_fma(double(twos), LN_2, 2 * atanh);
  return x == 0 ? -INFINITE : x == INFINITE ? x : x > 0 ? result : NOT_A_NUMBER;
}

DEVICE double logarithm_of_one_plus(double x) {
  return __builtin_fabs(x) < 0x1p-20 ? x * (1 - x / 2) : logarithm(1 + x);
}

DEVICE double logistic(double x) { return quotient(1, 1 + exponentiate(-x).value); }

DEVICE double hyperbolic_tangent(double x) {
  double grown = exponentiate(2 * x).minus_one;
  return quotient(grown, grown + 2);
}

// sin(x + quarters * pi / 2). An f32 times a piece of 2 / pi is exact, so whole turns drop out of
// even the largest arguments without error.
DEVICE double sine(double x, double quarters) {
  constexpr double PIECES[] = {0xA2F9836p-28,  0xE4E4415p-56,  0x29FC275p-84, 0x7D1F534p-112,
                               0xDDC0DB6p-140, 0x295993Cp-168, 0x439041Fp-196};
  double rest = 0;
  UNROLL for (double piece : PIECES) {
    double product = x * piece;
    rest += __builtin_fma(__builtin_rint(product / 4), -4, product);
    double whole = __builtin_rint(rest);
    quarters += whole;
    rest -= whole;
  }
  double angle = x == 0 ? x : rest * HALF_PI, square = angle * angle;
  double odd = angle * series<7>(square, [](int n) { return -1.0 / (2 * n * (2 * n + 1)); });
  double even = series<7>(square, [](int n) { return -1.0 / (2 * n * (2 * n - 1)); });
  int quadrant = quarters == quarters ? int(quarters) : 0;
  double result = quadrant & 1 ? even : odd;
  return quadrant & 2 ? -result : result;
}

// As C's `pow`.
DEVICE double power(double x, double y) {
  bool is_whole = __builtin_rint(y) == y, is_odd = is_whole && __builtin_rint(y / 2) != y / 2;
  double size = __builtin_fabs(x);
  double result =
      y == 0 || (size == 1 && is_whole) || x == 1 ? 1 : exponentiate(y * logarithm(size)).value;
  if (x < 0 && x > -INFINITE && !is_whole) return NOT_A_NUMBER;
  return is_odd ? __builtin_copysign(result, x) : result;
}

DEVICE double cube_root(double x) {
  return __builtin_copysign(exponentiate(logarithm(__builtin_fabs(x)) * (1.0 / 3)).value, x);
}

// As C's `atan2`. Halving the angle twice leaves a short series.
DEVICE double angle_of(double y, double x) {
  double across = __builtin_fabs(x), up = __builtin_fabs(y);
  double t = across == up ? up != 0 : up < across ? up / across : across / up;
  UNROLL for (int i = 0; i < 2; i++) t = quotient(t, 1 + __builtin_sqrt(1 + t * t));
  double angle = 4 * t * series<9>(t * t, [](int n) { return (1.0 - 2 * n) / (2 * n + 1); });
  angle = up > across ? HALF_PI - angle : angle;
  return __builtin_copysign(__builtin_signbit(x) ? PI - angle : angle, y);
}

DEVICE double other_leg(double x) { return __builtin_sqrt((1 - x) * (1 + x)); }

DEVICE double hyperbolic_sine(double x) {
  exponential grown = exponentiate(__builtin_fabs(x));
  return __builtin_copysign((grown.minus_one + quotient(grown.minus_one, grown.value)) / 2, x);
}

DEVICE double hyperbolic_cosine(double x) {
  double grown = exponentiate(__builtin_fabs(x)).value;
  return (grown + quotient(1, grown)) / 2;
}

DEVICE double area_sine(double x) {
  double size = __builtin_fabs(x), rise = quotient(x * x, 1 + __builtin_sqrt(1 + x * x));
  return size == INFINITE ? x : __builtin_copysign(logarithm_of_one_plus(size + rise), x);
}

DEVICE double area_cosine(double x) {
  return x < 1 ? NOT_A_NUMBER : logarithm_of_one_plus(x - 1 + __builtin_sqrt((x - 1) * (x + 1)));
}

DEVICE double area_tangent(double x) {
  double size = __builtin_fabs(x);
  return __builtin_copysign(logarithm_of_one_plus(2 * size / (1 - size)) / 2, x);
}

#endif
