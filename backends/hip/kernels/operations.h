// What the steps of a program compute, for the four elements of a thread.
#ifndef IRGATE_BACKENDS_HIP_KERNELS_OPERATIONS_H
#define IRGATE_BACKENDS_HIP_KERNELS_OPERATIONS_H

#include "elements.h"
#include "special.h"

using codes = several<uint64_t, HIP_MAP_WIDTH>;
using reals = several<double, HIP_MAP_WIDTH>;

// A long function's code stands once, and the elements take turns at it.
template <typename T, typename Function>
DEVICE several<T, HIP_MAP_WIDTH> in_turns(Function function, several<T, HIP_MAP_WIDTH> a,
                                          several<T, HIP_MAP_WIDTH> b) {
  ROLLED for (int turn = 0; turn < HIP_MAP_WIDTH; turn++) {
    a = {a.at[1], a.at[2], a.at[3], function(a.at[0], b.at[0])};
    b = {b.at[1], b.at[2], b.at[3], b.at[0]};
  }
  return a;
}

// Saturates, and takes NaN to 0.
DEVICE uint64_t to_integer(double value, hip_type to) {
  bool is_signed = to.format == HIP_SIGNED, is_negative = value < 0;
  uint64_t largest = ones_of(to) >> is_signed;
  uint64_t limit = !is_negative ? largest : is_signed ? largest + 1 : 0;
  double size = value == value ? __builtin_fabs(value) : 0;
  uint64_t magnitude = size < 0x1p64 ? least(uint64_t(size), limit) : limit;
  return (is_negative ? -magnitude : magnitude) & ones_of(to);
}

// Unless f64 is the goal, what it cannot hold is rounded to odd, as in `round_to_odd`.
DEVICE double to_real(uint64_t value, hip_type from, hip_type to) {
  bool is_negative = from.format == HIP_SIGNED && int64_t(value) < 0;
  uint64_t magnitude = is_negative ? -value : value;
  bool is_inexact = to.format != HIP_F64 && magnitude >> 53;
  magnitude = is_inexact ? (magnitude | ((magnitude & 0x7FF) + 0x7FF)) & ~0x7FFul : magnitude;
  return is_negative ? -double(magnitude) : double(magnitude);
}

template <typename T>
DEVICE bool holds(uint32_t relations, T a, T b) {
  return relations & (a < b ? HIP_LESS : a == b ? HIP_EQUAL : a > b ? HIP_GREATER : HIP_UNORDERED);
}

// As C's `fmod`. Each round takes off up to 40 bits of the quotient, exactly.
DEVICE double remainder_of(double x, double y) {
  double rest = __builtin_fabs(x), divisor = __builtin_fabs(y);
  rest = rest < INFINITE && divisor > 0 ? rest : NOT_A_NUMBER;
  while (in_any_lane(rest >= divisor)) {
    int gap = __builtin_amdgcn_frexp_exp(rest) - __builtin_amdgcn_frexp_exp(divisor);
    double part = __builtin_ldexp(divisor, gap > 40 ? gap - 40 : 0);
    double left = __builtin_fma(-__builtin_trunc(rest / part), part, rest);
    rest = rest >= divisor ? (left < 0 ? left + part : left) : rest;
  }
  return __builtin_copysign(rest, x);
}

DEVICE double function_of(uint32_t operation, double x, double y) {
  switch (operation) {
    case HIP_REMAINDER: return remainder_of(x, y);
    case HIP_POWER: return power(x, y);
    case HIP_RSQRT: return reciprocal_root(x);
    case HIP_CBRT: return cube_root(x);
    case HIP_EXP: return exponentiate(x).value;
    case HIP_EXPM1: return exponentiate(x).minus_one;
    case HIP_LOG: return logarithm(x);
    case HIP_LOG1P: return logarithm_of_one_plus(x);
    case HIP_LOGISTIC: return logistic(x);
    case HIP_SINE:
    case HIP_COSINE: return sine(x, operation == HIP_COSINE);
    case HIP_TAN: return quotient(sine(x, 0), sine(x, 1));
    case HIP_ASIN: return angle_of(x, other_leg(x));
    case HIP_ACOS: return angle_of(other_leg(x), x);
    case HIP_ATAN: return angle_of(x, 1);
    case HIP_ATAN2: return angle_of(x, y);
    case HIP_SINH: return hyperbolic_sine(x);
    case HIP_COSH: return hyperbolic_cosine(x);
    case HIP_TANH: return hyperbolic_tangent(x);
    case HIP_ASINH: return area_sine(x);
    case HIP_ACOSH: return area_cosine(x);
    case HIP_ATANH: return area_tangent(x);
    case HIP_ERF: return __builtin_copysign(mass_of(__builtin_fabs(x)).within, x);
    case HIP_ERFC: {
      normal_mass mass = mass_of(__builtin_fabs(x));
      return x < 0 ? 1 + mass.within : mass.beyond;
    }
    case HIP_ERF_INV: return inverse_error_function(x);
    case HIP_LGAMMA: return log_gamma(x);
    default: return digamma(x);
  }
}

// A row of a switch over operations: its result for each x of `a` and y of `b`.
#define EACH(type, expression) each([&](type x, type y) -> type { return expression; }, a, b)

DEVICE reals compute_reals(const hip_step &step, const reals &a, const reals &b) {
  switch (step.operation) {
    case HIP_CONVERT: return a;
    case HIP_ADD: return EACH(double, x + y);
    case HIP_SUBTRACT: return EACH(double, x - y);
    case HIP_MULTIPLY: return EACH(double, x *y);
    case HIP_DIVIDE: return EACH(double, x / y);
    case HIP_MAXIMUM: return EACH(double, maximum(x, y));
    case HIP_MINIMUM: return EACH(double, minimum(x, y));
    case HIP_NEGATE: return EACH(double, -x);
    case HIP_ABS: return EACH(double, __builtin_fabs(x));
    case HIP_SIGN: return EACH(double, x > 0 ? 1 : x < 0 ? -1 : x);
    case HIP_COMPARE: return EACH(double, holds(uint32_t(step.detail), x, y));
    case HIP_FLOOR: return EACH(double, __builtin_floor(x));
    case HIP_CEIL: return EACH(double, __builtin_ceil(x));
    case HIP_ROUND_EVEN: return EACH(double, __builtin_rint(x));
    case HIP_ROUND_AWAY: return EACH(double, __builtin_round(x));
    case HIP_SQRT: return EACH(double, __builtin_sqrt(x));
    default:
      return in_turns([&](double x, double y) { return function_of(step.operation, x, y); }, a, b);
  }
}

// As XLA has it, x / 0 is all ones and x % 0 is x.
DEVICE uint64_t divide(uint64_t x, uint64_t y, bool is_signed, bool wants_remainder) {
  bool x_is_negative = is_signed && int64_t(x) < 0, y_is_negative = is_signed && int64_t(y) < 0;
  uint64_t size = (x_is_negative ? -x : x) / (y == 0 ? 1 : y_is_negative ? -y : y);
  uint64_t quotient = y == 0 ? ~uint64_t(0) : x_is_negative != y_is_negative ? -size : size;
  return wants_remainder ? x - quotient * y : quotient;
}

// A negative power is 0, unless it is one of 1 or -1.
DEVICE uint64_t whole_power(uint64_t x, uint64_t y, bool is_signed) {
  bool is_negative = is_signed && int64_t(y) < 0;
  uint64_t result = !is_negative || x == 1 || x == ~uint64_t(0);
  for (y = is_negative ? y & 1 : y; in_any_lane(y != 0); y /= 2, x *= x) result *= y & 1 ? x : 1;
  return result;
}

DEVICE uint64_t high_product(uint64_t x, uint64_t y, hip_type type) {
  uint64_t high = uint64_t((unsigned __int128)x * y >> 64);
  uint64_t of_signs = (int64_t(x) < 0 ? y : 0) + (int64_t(y) < 0 ? x : 0);
  return type.bits < 64 ? x * y >> type.bits : high - (type.format == HIP_SIGNED ? of_signs : 0);
}

DEVICE uint64_t long_integer_operation(const hip_step &step, uint64_t x, uint64_t y) {
  bool is_signed = step.from.format == HIP_SIGNED;
  switch (step.operation) {
    case HIP_POWER: return whole_power(x, y, is_signed);
    case HIP_MULTIPLY_HIGH: return high_product(x, y, step.from);
    default: return divide(x, y, is_signed, step.operation == HIP_REMAINDER);
  }
}

DEVICE codes compute_integers(const hip_step &step, const codes &a, const codes &b) {
  uint64_t bias = order_bias(step.from), bits = step.from.bits, ones = ones_of(step.from);
  switch (step.operation) {
    case HIP_CONVERT: return a;
    case HIP_ADD: return EACH(uint64_t, x + y);
    case HIP_SUBTRACT: return EACH(uint64_t, x - y);
    case HIP_MULTIPLY: return EACH(uint64_t, x * y);
    case HIP_MAXIMUM: return EACH(uint64_t, (x ^ bias) > (y ^ bias) ? x : y);
    case HIP_MINIMUM: return EACH(uint64_t, (x ^ bias) < (y ^ bias) ? x : y);
    case HIP_NEGATE: return EACH(uint64_t, -x);
    case HIP_ABS: return EACH(uint64_t, int64_t(x) < 0 ? -x : x);
    case HIP_SIGN: return EACH(uint64_t, int64_t(x) < 0 ? -1 : x != 0);
    case HIP_COMPARE: return EACH(uint64_t, holds(uint32_t(step.detail), x ^ bias, y ^ bias));
    case HIP_AND: return EACH(uint64_t, x & y);
    case HIP_OR: return EACH(uint64_t, x | y);
    case HIP_XOR: return EACH(uint64_t, x ^ y);
    case HIP_NOT: return EACH(uint64_t, x ^ ones);
    case HIP_SHIFT_LEFT: return EACH(uint64_t, y < bits ? x << y : 0);
    case HIP_SHIFT_RIGHT_LOGICAL: return EACH(uint64_t, y < bits ? (x & ones) >> y : 0);
    case HIP_SHIFT_RIGHT_ARITHMETIC:
      return EACH(uint64_t, sign_extend(x, bits) >> least(y, uint64_t(63)));
    case HIP_COUNT_ONES: return EACH(uint64_t, __builtin_popcountll(x & ones));
    case HIP_COUNT_LEADING_ZEROS:
      return EACH(uint64_t, x ? __builtin_clzll(x & ones) - (64 - bits) : bits);
    default:
      return in_turns([&](uint64_t x, uint64_t y) { return long_integer_operation(step, x, y); }, a,
                      b);
  }
}

// From codes to codes, for an operation from HIP_CONVERT on.
DEVICE codes compute(const hip_step &step, const codes &a, const codes &b) {
  reals values;
  if (is_real(step.from)) {
    values = compute_reals(step, decode_reals(step.from, a), decode_reals(step.from, b));
    if (!is_real(step.to) && step.to.format != HIP_BOOL)
      return each([&](double x) { return to_integer(x, step.to); }, values);
  } else {
    codes integers =
        compute_integers(step, decode_integers(step.from, a), decode_integers(step.from, b));
    if (!is_real(step.to)) return encode_integers(step.to, integers);
    values = each([&](uint64_t x) { return to_real(x, step.from, step.to); }, integers);
  }
  return encode_reals(step.to, values);
}

#endif
