// Reductions of rows, and scatters.
#include "backends/cpu/kernels/define.h"

// Partial totals of a row. Their number is the same for every instruction set, and so is the
// result.
enum { LANES = 32 };

// The lanes stay in memory, so most terms meet each other first and a lane is seldom waited for.
#define DEFINE_ROWS(opcode, T, expression)                                                    \
  static inline cpu_##T opcode##_##T(cpu_##T a, cpu_##T b) { return (cpu_##T)(expression); }  \
  static inline cpu_##T opcode##_##T##_two(const cpu_##T *terms) {                            \
    return opcode##_##T(terms[0], terms[LANES]);                                              \
  }                                                                                           \
  static inline cpu_##T opcode##_##T##_four(const cpu_##T *terms) {                           \
    return opcode##_##T(opcode##_##T##_two(terms), opcode##_##T##_two(terms + 2 * LANES));    \
  }                                                                                           \
  static inline cpu_##T opcode##_##T##_eight(const cpu_##T *terms) {                          \
    return opcode##_##T(opcode##_##T##_four(terms), opcode##_##T##_four(terms + 4 * LANES));  \
  }                                                                                           \
  static inline cpu_##T opcode##_##T##_lanes(const cpu_##T *row, int length) {                \
    const cpu_##T *end = row + length;                                                        \
    cpu_##T lanes[LANES];                                                                     \
    EACH_LANE(i, LANES) lanes[i] = opcode##_##T##_two(row + i);                               \
    for (row += 2 * LANES; end - row >= 8 * LANES; row += 8 * LANES)                          \
      EACH_LANE(i, LANES) lanes[i] = opcode##_##T(lanes[i], opcode##_##T##_eight(row + i));   \
    for (; end - row >= 2 * LANES; row += 2 * LANES)                                          \
      EACH_LANE(i, LANES) lanes[i] = opcode##_##T(lanes[i], opcode##_##T##_two(row + i));     \
    for (int count = 0; row < end; row += count) {                                            \
      count = (int)IRG_MIN(end - row, LANES);                                                 \
      for (int i = 0; i < count; i++) lanes[i] = opcode##_##T(lanes[i], row[i]);              \
    }                                                                                         \
    EACH_LANE(i, 16) lanes[i] = opcode##_##T(lanes[i], lanes[i + 16]);                        \
    EACH_LANE(i, 8) lanes[i] = opcode##_##T(lanes[i], lanes[i + 8]);                          \
    EACH_LANE(i, 4) lanes[i] = opcode##_##T(lanes[i], lanes[i + 4]);                          \
    return opcode##_##T(opcode##_##T(lanes[0], lanes[2]), opcode##_##T(lanes[1], lanes[3]));  \
  }                                                                                           \
  static void opcode##_##T##_rows(void *totals, const void *values, int rows, int length) {   \
    const cpu_##T *row = values;                                                              \
    for (cpu_##T *total = totals; total < (cpu_##T *)totals + rows; total++, row += length) { \
      cpu_##T sum = *total;                                                                   \
      if (length >= 2 * LANES) sum = opcode##_##T(sum, opcode##_##T##_lanes(row, length));    \
      for (int i = 0; length < 2 * LANES && i < length; i++) sum = opcode##_##T(sum, row[i]); \
      *total = sum;                                                                           \
    }                                                                                         \
  }
// GCC would unroll these short loops before it tries to vectorise them, and then fail to.
#define EACH_LANE(i, count) _Pragma("GCC unroll 2") for (int i = 0; i < (count); i++)
#define INSTALL_ROWS(opcode, T, expression)                             \
  kernels->reduce_rows[IRG_OP_##opcode][IRG_##T] = opcode##_##T##_rows; \
  kernels->scatter[IRG_OP_##opcode][IRG_##T] = opcode##_##T##_scatter;

enum { SCATTER_LOOKAHEAD = 32 };
#define DEFINE_SCATTER(opcode, T, expression)                                                    \
  static void opcode##_##T##_scatter(void *target, const int64_t *positions, const void *values, \
                                     int count) {                                                \
    cpu_##T *elements = target;                                                                  \
    for (int i = 0; i < count; i++) {                                                            \
      int64_t at = positions[i], later = positions[IRG_MIN(i + SCATTER_LOOKAHEAD, count - 1)];   \
      __builtin_prefetch(elements + IRG_MAX(later, 0), 1);                                       \
      if (at >= 0) elements[at] = opcode##_##T(elements[at], ((const cpu_##T *)values)[i]);      \
    }                                                                                            \
  }

// clang-format off
#define FLOAT_REDUCTIONS(X, T) \
  X(ADD, T, a + b) X(MULTIPLY, T, a * b) \
  X(MAXIMUM, T, cpu_maximum_##T(a, b)) X(MINIMUM, T, cpu_minimum_##T(a, b))
#define INTEGER_REDUCTIONS(X, T, U) \
  X(ADD, T, (U)a + (U)b) X(MAXIMUM, T, IRG_MAX(a, b)) X(MINIMUM, T, IRG_MIN(a, b))
#define ALL_REDUCTIONS(X) \
  FLOAT_REDUCTIONS(X, F32) FLOAT_REDUCTIONS(X, F64) \
  INTEGER_REDUCTIONS(X, I32, uint32_t) INTEGER_REDUCTIONS(X, I64, uint64_t) \
  X(AND, BOOL, a & b) X(OR, BOOL, a | b)

ALL_REDUCTIONS(DEFINE_ROWS)
ALL_REDUCTIONS(DEFINE_SCATTER)
// clang-format on

void CPU_INSTALLER(reduce)(cpu_kernels *kernels) { ALL_REDUCTIONS(INSTALL_ROWS) }
