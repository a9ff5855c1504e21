// Booleans and integers. Results wrap when they are stored, and a boolean is true unless it is 0.
#include "reference/elementwise/kernel.h"

__extension__ typedef unsigned __int128 uint128;

static uint64_t width(const irg_block_function *kernel) {
  return irg_elements[kernel->operand].bits;
}

static uint64_t own_bits(const irg_block_function *kernel, uint64_t x) {
  return x & UINT64_MAX >> (64 - width(kernel));
}

static bool is_negative(const irg_block_function *kernel, uint64_t x) {
  return kernel->is_signed && x >> 63;
}

static bool is_less(const irg_block_function *kernel, uint64_t x, uint64_t y) {
  return kernel->is_signed ? (int64_t)x < (int64_t)y : x < y;
}

static uint64_t maximum(const irg_block_function *kernel, uint64_t x, uint64_t y) {
  return is_less(kernel, x, y) ? y : x;
}

static uint64_t minimum(const irg_block_function *kernel, uint64_t x, uint64_t y) {
  return is_less(kernel, x, y) ? x : y;
}

static uint64_t quotient(const irg_block_function *kernel, uint64_t x, uint64_t y) {
  if (y == 0) return UINT64_MAX;
  if (!kernel->is_signed) return x / y;
  return y == UINT64_MAX ? -x : (uint64_t)((int64_t)x / (int64_t)y);
}

static uint64_t power(const irg_block_function *kernel, uint64_t base, uint64_t exponent) {
  if (is_negative(kernel, exponent) && base != 1 && base != UINT64_MAX) return 0;
  uint64_t result = 1;
  for (; exponent; exponent >>= 1, base *= base) {
    if (exponent & 1) result *= base;
  }
  return result;
}

// The top bit is a sign even in an unsigned type.
static uint64_t shift_right_arithmetic(const irg_block_function *kernel, uint64_t x,
                                       uint64_t amount) {
  uint64_t fill = x >> (width(kernel) - 1) & 1 ? UINT64_MAX : 0;
  return amount < width(kernel) ? (own_bits(kernel, x ^ fill) >> amount) ^ fill : fill;
}

static uint64_t leading_zeros(const irg_block_function *kernel, uint64_t x) {
  return x ? __builtin_clzll(own_bits(kernel, x)) - (64 - width(kernel)) : width(kernel);
}

static uint128 extended(const irg_block_function *kernel, uint64_t x) {
  return is_negative(kernel, x) ? -(uint128)-x : x;
}

static uint64_t high_product(const irg_block_function *kernel, uint64_t x, uint64_t y) {
  return (uint64_t)(extended(kernel, x) * extended(kernel, y) >> width(kernel));
}

// clang-format off
#define INTEGER_LOOPS(X) \
  X(ABS,                    is_negative(kernel, x) ? -x : x) \
  X(ADD,                    x + y) \
  X(AND,                    x & y) \
  X(CLAMP,                  minimum(kernel, maximum(kernel, y, x), z)) \
  X(COUNT_LEADING_ZEROS,    leading_zeros(kernel, x)) \
  X(DIVIDE,                 quotient(kernel, x, y)) \
  X(MAXIMUM,                maximum(kernel, x, y)) \
  X(MINIMUM,                minimum(kernel, x, y)) \
  X(MULHI,                  high_product(kernel, x, y)) \
  X(MULTIPLY,               x * y) \
  X(NEGATE,                 -x) \
  X(NOT,                    own_bits(kernel, ~x)) \
  X(OR,                     x | y) \
  X(POPCNT,                 __builtin_popcountll(own_bits(kernel, x))) \
  X(POWER,                  power(kernel, x, y)) \
  X(REMAINDER,              x - quotient(kernel, x, y) * y) \
  X(SHIFT_LEFT,             y < width(kernel) ? x << y : 0) \
  X(SHIFT_RIGHT_ARITHMETIC, shift_right_arithmetic(kernel, x, y)) \
  X(SHIFT_RIGHT_LOGICAL,    y < width(kernel) ? own_bits(kernel, x) >> y : 0) \
  X(SIGN,                   is_negative(kernel, x) ? UINT64_MAX : x != 0) \
  X(SQUARE,                 x * x) \
  X(SUBTRACT,               x - y) \
  X(XOR,                    x ^ y)
// clang-format on

#define DEFINE(opcode, expression) IRG_DEFINE_LOOP(opcode, bits, bits, expression)
#define ENTRY(opcode, expression) [IRG_OP_##opcode] = {loop_##opcode, IRG_EXACT},

INTEGER_LOOPS(DEFINE)

const irg_loop_entry irg_integer_loops[IRG_OP_COUNT] = {INTEGER_LOOPS(ENTRY)};
