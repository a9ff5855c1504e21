// Complex kernels. All but the simplest work in complex<f64>.
#include <complex.h>

#include "backends/cpu/kernels/define.h"

// From its parts, without the arithmetic that would turn an infinite one into NaN.
#define DEFINE_PAIR(T, Part)                                  \
  static inline cpu_##T pair_##T(Part real, Part imaginary) { \
    cpu_##T value;                                            \
    memcpy(&value, (Part[]){real, imaginary}, sizeof value);  \
    return value;                                             \
  }
DEFINE_PAIR(C64, float)
DEFINE_PAIR(C128, double)

static bool is_before(cpu_C128 a, cpu_C128 b) {
  return creal(a) < creal(b) || (creal(a) == creal(b) && cimag(a) < cimag(b));
}

static bool has_nan(cpu_C128 z) { return isnan(creal(z)) || isnan(cimag(z)); }

static cpu_C128 sign(cpu_C128 z) {
  if (has_nan(z)) return pair_C128(NAN, NAN);
  return z == 0 ? z : pair_C128(creal(z) / cabs(z), cimag(z) / cabs(z));
}

// As a product of the sum and the difference, the real part neither cancels nor overflows early.
static cpu_C128 square(cpu_C128 z) {
  double x = creal(z);
  double y = cimag(z);
  return pair_C128(isfinite(x) && fabs(x) == fabs(y) ? 0 : (x - y) * (x + y), 2 * (x * y));
}

static cpu_C128 exp_minus_one(cpu_C128 z) {
  double x = creal(z);
  double y = cimag(z);
  if (!(fabs(x) < 1)) return cexp(z) - 1;
  long double half_sine = sinl(y / 2.0L);
  return pair_C128((double)(expm1l(x) * cosl(y) - 2 * half_sine * half_sine), exp(x) * sin(y));
}

static cpu_C128 log_plus_one(cpu_C128 z) {
  long double x = creal(z);
  long double y = cimag(z);
  if (!(cabs(z) < 0.5)) return (cpu_C128)clogl((long double _Complex)z + 1);
  return pair_C128((double)(log1pl(x * (2 + x) + y * y) / 2), (double)atan2l(y, 1 + x));
}

static cpu_C128 power(cpu_C128 base, cpu_C128 exponent) {
  if (exponent == 0 || base == 1) return 1;
  if (base == 0 && creal(exponent) > 0) return 0;
  return (cpu_C128)cpowl(base, exponent);
}

// Each part of the quotient is cut to a whole number.
static cpu_C128 remainder_of(cpu_C128 a, cpu_C128 b) {
  long double _Complex exact = (long double _Complex)a / b;
  return (cpu_C128)(a - b * (truncl(creall(exact)) + truncl(cimagl(exact)) * I));
}

static cpu_C128 logistic(cpu_C128 z) {
  if (creal(z) >= 0) return 1 / (1 + cexp(-z));
  return cexp(z) / (1 + cexp(z));
}

static cpu_C128 cube_root(cpu_C128 z) {
  double radius = cbrt(cabs(z));
  return pair_C128(radius * cos(carg(z) / 3),
                   cimag(z) == 0 && creal(z) > 0 ? cimag(z) : radius * sin(carg(z) / 3));
}

static cpu_C128 arc_tangent(cpu_C128 y, cpu_C128 x) {
  long double _Complex wide_x = x;
  long double _Complex wide_y = y;
  return (cpu_C128)(-I * clogl((wide_x + I * wide_y) / csqrtl(wide_x * wide_x + wide_y * wide_y)));
}

// clang-format off
#define BASIC_OPS(X, T, Part) \
  X(BINARY, ADD,      T,    T,    a + b) \
  X(BINARY, SUBTRACT, T,    T,    a - b) \
  X(BINARY, MULTIPLY, T,    T,    a * b) \
  X(BINARY, COMPLEX,  Part, T,    pair_##T(a, b)) \
  X(UNARY,  NEGATE,   T,    T,    -a) \
  X(UNARY,  CONJ,     T,    T,    conj(a)) \
  X(UNARY,  REAL,     T,    Part, creal(a)) \
  X(UNARY,  IMAG,     T,    Part, cimag(a))

#define ALL_OPS(X) \
  BASIC_OPS(X, C64, F32) BASIC_OPS(X, C128, F64) \
  X(BINARY, DIVIDE,                C128, C128, a / b) \
  X(BINARY, MAXIMUM,               C128, C128, has_nan(a) || is_before(b, a) ? a : b) \
  X(BINARY, MINIMUM,               C128, C128, has_nan(a) || is_before(a, b) ? a : b) \
  X(BINARY, REMAINDER,             C128, C128, remainder_of(a, b)) \
  X(BINARY, POWER,                 C128, C128, power(a, b)) \
  X(BINARY, ATAN2,                 C128, C128, arc_tangent(a, b)) \
  X(UNARY,  ABS,                   C128, F64,  cabs(a)) \
  X(UNARY,  SIGN,                  C128, C128, sign(a)) \
  X(UNARY,  SQUARE,                C128, C128, square(a)) \
  X(UNARY,  SQRT,                  C128, C128, csqrt(a)) \
  X(UNARY,  RSQRT,                 C128, C128, 1 / csqrt(a)) \
  X(UNARY,  CBRT,                  C128, C128, cube_root(a)) \
  X(UNARY,  EXPONENTIAL,           C128, C128, cexp(a)) \
  X(UNARY,  EXPONENTIAL_MINUS_ONE, C128, C128, exp_minus_one(a)) \
  X(UNARY,  LOG,                   C128, C128, clog(a)) \
  X(UNARY,  LOG_PLUS_ONE,          C128, C128, log_plus_one(a)) \
  X(UNARY,  LOGISTIC,              C128, C128, logistic(a)) \
  X(UNARY,  SINE,                  C128, C128, csin(a)) \
  X(UNARY,  COSINE,                C128, C128, ccos(a)) \
  X(UNARY,  TAN,                   C128, C128, ctan(a)) \
  X(UNARY,  SINH,                  C128, C128, csinh(a)) \
  X(UNARY,  COSH,                  C128, C128, ccosh(a)) \
  X(UNARY,  TANH,                  C128, C128, ctanh(a)) \
  X(UNARY,  ASIN,                  C128, C128, casin(a)) \
  X(UNARY,  ACOS,                  C128, C128, cacos(a)) \
  X(UNARY,  ATAN,                  C128, C128, catan(a)) \
  X(UNARY,  ASINH,                 C128, C128, casinh(a)) \
  X(UNARY,  ACOSH,                 C128, C128, cacosh(a)) \
  X(UNARY,  ATANH,                 C128, C128, catanh(a))

// The order is that of the real parts, then of the imaginary ones.
#define COMPARISONS(X) \
  X(BINARY, EQ, C128, BOOL, a == b) \
  X(BINARY, NE, C128, BOOL, a != b) \
  X(BINARY, GE, C128, BOOL, is_before(b, a) || a == b) \
  X(BINARY, GT, C128, BOOL, is_before(b, a)) \
  X(BINARY, LE, C128, BOOL, is_before(a, b) || a == b) \
  X(BINARY, LT, C128, BOOL, is_before(a, b))

ALL_OPS(CPU_DEFINE_OP)
COMPARISONS(CPU_DEFINE_OP)

void cpu_install_complex(cpu_kernels *kernels) {
  ALL_OPS(CPU_INSTALL_OP)
  COMPARISONS(CPU_INSTALL_COMPARISON)
}
// clang-format on
