// Integer and boolean kernels, and select. Nothing traps: the open corners get XLA's answers.
#include "backends/cpu/kernels/define.h"
#include "backends/cpu/runtime/stream.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

// A narrow integer arrives extended to 32 bits, and some ops need its own width.
#define WIDTH (irg_elements[parameter].bits)
#define OWN_BITS(U, x) ((U)(x) & (U) ~(U)0 >> (8 * (int)sizeof(U) - WIDTH))
#define SIGN_EXTENDED(U, S, x) \
  ((S)((U)(x) << (8 * (int)sizeof(U) - WIDTH)) >> (8 * (int)sizeof(U) - WIDTH))

static inline uint64_t unsigned_power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent; exponent >>= 1, base *= base) {
    if (exponent & 1) result *= base;
  }
  return result;
}

static inline uint64_t signed_power(int64_t base, int64_t exponent) {
  if (exponent >= 0) return unsigned_power(base, exponent);
  return base == 1 || base == -1 ? unsigned_power(base, exponent & 1) : 0;
}

// A double holds the quotient of 32-bit integers closely enough to truncate, and has a vector form.
static inline int32_t quotient_I32(int32_t a, int32_t b) {
  uint32_t regular = (uint32_t)b + 1 > 1 ? ~0U : 0;
  uint32_t quotient = (uint32_t)(int32_t)((double)a / (int32_t)((b & regular) | (1 & ~regular)));
  uint32_t corner = (0 - (uint32_t)a) | (b == 0 ? ~0U : 0);
  return (int32_t)((quotient & regular) | (corner & ~regular));
}

static inline int64_t quotient_I64(int64_t a, int64_t b) {
  return b == 0 ? -1 : b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
}

// clang-format off
// U and S are the unsigned and signed C types of T's width.
#define INTEGER_OPS(X, T, U, S) \
  X(BINARY, ADD,                    T, T, (U)a + (U)b) \
  X(BINARY, SUBTRACT,               T, T, (U)a - (U)b) \
  X(BINARY, MULTIPLY,               T, T, (U)a * (U)b) \
  X(BINARY, MAXIMUM,                T, T, IRG_MAX(a, b)) \
  X(BINARY, MINIMUM,                T, T, IRG_MIN(a, b)) \
  X(BINARY, AND,                    T, T, a & b) \
  X(BINARY, OR,                     T, T, a | b) \
  X(BINARY, XOR,                    T, T, a ^ b) \
  X(BINARY, SHIFT_LEFT,             T, T, (U)b < (U)WIDTH ? (U)a << b : 0) \
  X(BINARY, SHIFT_RIGHT_LOGICAL,    T, T, (U)b < (U)WIDTH ? OWN_BITS(U, a) >> b : 0) \
  X(BINARY, SHIFT_RIGHT_ARITHMETIC, T, T, SIGN_EXTENDED(U, S, a) >> IRG_MIN((U)b, (U)WIDTH - 1)) \
  X(UNARY,  NOT,                    T, T, ~a) \
  X(UNARY,  NEGATE,                 T, T, 0 - (U)a) \
  X(UNARY,  POPCNT,                 T, T, __builtin_popcountll(OWN_BITS(U, a))) \
  X(UNARY,  COUNT_LEADING_ZEROS,    T, T, a ? __builtin_clzll(OWN_BITS(U, a)) - (64 - WIDTH) : WIDTH)

#define SIGNED_OPS(X, T, U, Product) \
  X(BINARY, DIVIDE,    T, T, quotient_##T(a, b)) \
  X(BINARY, REMAINDER, T, T, (U)a - (U)quotient_##T(a, b) * (U)b) \
  X(BINARY, POWER,     T, T, signed_power(a, b)) \
  X(BINARY, MULHI,     T, T, (Product)a * b >> WIDTH) \
  X(UNARY,  ABS,       T, T, a < 0 ? 0 - (U)a : (U)a) \
  X(UNARY,  SIGN,      T, T, (a > 0) - (a < 0))

#define UNSIGNED_OPS(X, T, Product) \
  X(BINARY, DIVIDE,    T, T, b ? a / b : ~b) \
  X(BINARY, REMAINDER, T, T, b ? a % b : a) \
  X(BINARY, POWER,     T, T, unsigned_power(a, b)) \
  X(BINARY, MULHI,     T, T, (Product)a * b >> WIDTH)

#define ALL_OPS(X) \
  INTEGER_OPS(X, I32, uint32_t, int32_t) SIGNED_OPS(X, I32, uint32_t, int64_t) \
  INTEGER_OPS(X, I64, uint64_t, int64_t) SIGNED_OPS(X, I64, uint64_t, int128) \
  INTEGER_OPS(X, U32, uint32_t, int32_t) UNSIGNED_OPS(X, U32, uint64_t) \
  INTEGER_OPS(X, U64, uint64_t, int64_t) UNSIGNED_OPS(X, U64, uint128) \
  X(BINARY, AND, BOOL, BOOL, a & b) \
  X(BINARY, OR,  BOOL, BOOL, a | b) \
  X(BINARY, XOR, BOOL, BOOL, a ^ b) \
  X(UNARY,  NOT, BOOL, BOOL, a ^ 1)

#define ALL_COMPARISONS(X) \
  CPU_COMPARISONS(X, BOOL) CPU_COMPARISONS(X, I32) CPU_COMPARISONS(X, U32) \
  CPU_COMPARISONS(X, I64) CPU_COMPARISONS(X, U64)

ALL_OPS(CPU_DEFINE_OP)
ALL_COMPARISONS(CPU_DEFINE_OP)
// clang-format on

#define DEFINE_SELECT(name, T)                                                                     \
  CPU_KERNEL(name) {                                                                               \
    CPU_FOR_EACH(i, count, T on_true = ((const T *)second)[i]; T on_false = ((const T *)third)[i]; \
                 ((T *)out)[i] = ((const uint8_t *)first)[i] ? on_true : on_false;)                \
  }
DEFINE_SELECT(select_1, uint8_t)
DEFINE_SELECT(select_2, uint16_t)
DEFINE_SELECT(select_4, uint32_t)
DEFINE_SELECT(select_8, uint64_t)
DEFINE_SELECT(select_16, cpu_C128)

// For the small arrays of a tape.
CPU_KERNEL(copy) {
  typedef char whole CPU_VECTOR(CPU_VECTOR_BYTES);
  typedef char half CPU_VECTOR(CPU_VECTOR_BYTES / 2);
  const char *from = first;
  char *to = out;
  size_t at = 0, bytes = (size_t)count * parameter;
  for (; at + sizeof(whole) <= bytes; at += sizeof(whole)) {
    *(whole *)(to + at) = *(const whole *)(from + at);
    __asm__("");  // Or the loop would become a call of memcpy.
  }
  if (at + sizeof(half) <= bytes) {
    *(half *)(to + at) = *(const half *)(from + at);
    at += sizeof(half);
  }
  if (at < bytes) memcpy(to + at, from + at, bytes - at);
}

CPU_KERNEL(take) { cpu_take(out, first, second, count, parameter); }

void CPU_INSTALLER(integer)(cpu_kernels *kernels) {
  ALL_OPS(CPU_INSTALL_OP)
  ALL_COMPARISONS(CPU_INSTALL_COMPARISON)
  kernels->op[IRG_OP_ADD][IRG_BOOL] = kernels->op[IRG_OP_MAXIMUM][IRG_BOOL] = OR_BOOL;
  kernels->op[IRG_OP_MULTIPLY][IRG_BOOL] = kernels->op[IRG_OP_MINIMUM][IRG_BOOL] = AND_BOOL;
  kernels->copy = copy;
  kernels->take = take;
  kernels->select[1] = select_1;
  kernels->select[2] = select_2;
  kernels->select[4] = select_4;
  kernels->select[8] = select_8;
  kernels->select[16] = select_16;
}
