// Float kernels that the compiler vectorises by itself.
#include "backends/cpu/kernels/define.h"

// A format without a mantissa has no NaN, and gives infinity for it.
#define DEFINE_REDUCE_PRECISION(T, Bits, own_exponent_bits, own_mantissa_bits)                \
  static inline cpu_##T reduce_precision_##T(cpu_##T value, int precision) {                  \
    int exponent_bits = precision >> 8;                                                       \
    int dropped = own_mantissa_bits - (precision & 0xFF);                                     \
    Bits sign = cpu_bits_##T(value) & (Bits)1 << (own_exponent_bits + own_mantissa_bits);     \
    Bits bits = cpu_bits_##T(value) ^ sign;                                                   \
    if (dropped > 0) {                                                                        \
      bits += ((Bits)1 << (dropped - 1)) - 1 + (bits >> dropped & 1);                         \
      bits = bits >> dropped << dropped;                                                      \
    }                                                                                         \
    if (exponent_bits < own_exponent_bits) {                                                  \
      int exponent = (int)(bits >> own_mantissa_bits) - ((1 << (own_exponent_bits - 1)) - 1); \
      int bias = (1 << (exponent_bits - 1)) - 1;                                              \
      bits = exponent > bias ? cpu_bits_##T(INFINITY) : exponent <= -bias ? 0 : bits;         \
    }                                                                                         \
    cpu_##T nan = dropped == own_mantissa_bits ? INFINITY : value;                            \
    return isnan(value) ? nan : cpu_from_bits_##T(bits | sign);                               \
  }
DEFINE_REDUCE_PRECISION(F32, uint32_t, 8, 23)
DEFINE_REDUCE_PRECISION(F64, uint64_t, 11, 52)

// clang-format off
// `f` is the suffix of the C library's functions for T.
#define FLOAT_OPS(X, T, f) \
  X(BINARY, ADD,                T, T,    a + b) \
  X(BINARY, SUBTRACT,           T, T,    a - b) \
  X(BINARY, MULTIPLY,           T, T,    a * b) \
  X(BINARY, DIVIDE,             T, T,    a / b) \
  X(BINARY, REMAINDER,          T, T,    fmod##f(a, b)) \
  X(BINARY, MAXIMUM,            T, T,    cpu_maximum_##T(a, b)) \
  X(BINARY, MINIMUM,            T, T,    cpu_minimum_##T(a, b)) \
  X(UNARY,  NEGATE,             T, T,    -a) \
  X(UNARY,  ABS,                T, T,    fabs##f(a)) \
  X(UNARY,  SIGN,               T, T,    a > 0 ? 1 : a < 0 ? -1 : a) \
  X(UNARY,  CEIL,               T, T,    ceil##f(a)) \
  X(UNARY,  FLOOR,              T, T,    floor##f(a)) \
  X(UNARY,  ROUND_NEAREST_AFZ,  T, T,    round##f(a)) \
  X(UNARY,  ROUND_NEAREST_EVEN, T, T,    nearbyint##f(a)) \
  X(UNARY,  SQRT,               T, T,    sqrt##f(a)) \
  X(UNARY,  RSQRT,              T, T,    1 / sqrt##f(a)) \
  X(UNARY,  REDUCE_PRECISION,   T, T,    reduce_precision_##T(a, parameter)) \
  X(UNARY,  IS_FINITE,          T, BOOL, fabs##f(a) < INFINITY) \
  X(UNARY,  IS_INF,             T, BOOL, fabs##f(a) == INFINITY) \
  X(UNARY,  IS_NEG_INF,         T, BOOL, a == -INFINITY) \
  X(UNARY,  IS_POS_INF,         T, BOOL, a == INFINITY)

#define ALL_OPS(X) FLOAT_OPS(X, F32, f) FLOAT_OPS(X, F64, )
#define ALL_COMPARISONS(X) CPU_COMPARISONS(X, F32) CPU_COMPARISONS(X, F64)

ALL_OPS(CPU_DEFINE_OP)
ALL_COMPARISONS(CPU_DEFINE_OP)

void CPU_INSTALLER(float)(cpu_kernels *kernels) {
  ALL_OPS(CPU_INSTALL_OP)
  ALL_COMPARISONS(CPU_INSTALL_COMPARISON)
}
// clang-format on
