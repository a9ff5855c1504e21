// Reductions of rows, scatters, and the matrix products that BLAS lacks or is too slow to start
// for.
#include "backends/cpu/kernels/define.h"

// Partial totals of a row. Their number is the same for every instruction set, and so is the
// result.
enum { LANES = 32 };

#define DEFINE_ROWS(opcode, T, expression)                                                      \
  static inline cpu_##T opcode##_##T(cpu_##T a, cpu_##T b) { return (cpu_##T)(expression); }    \
  static inline cpu_##T opcode##_##T##_lanes(const cpu_##T *row, int length) {                  \
    cpu_##T lanes[LANES];                                                                       \
    memcpy(lanes, row, sizeof lanes);                                                           \
    for (int at = LANES; at < length; at += LANES) {                                            \
      KEEP_LOOP for (int i = 0; i < LANES; i++) lanes[i] = opcode##_##T(lanes[i], row[at + i]); \
    }                                                                                           \
    KEEP_LOOP for (int i = 0; i < 16; i++) lanes[i] = opcode##_##T(lanes[i], lanes[i + 16]);    \
    KEEP_LOOP for (int i = 0; i < 8; i++) lanes[i] = opcode##_##T(lanes[i], lanes[i + 8]);      \
    KEEP_LOOP for (int i = 0; i < 4; i++) lanes[i] = opcode##_##T(lanes[i], lanes[i + 4]);      \
    return opcode##_##T(opcode##_##T(lanes[0], lanes[2]), opcode##_##T(lanes[1], lanes[3]));    \
  }                                                                                             \
  static void opcode##_##T##_rows(void *totals, const void *values, int rows, int length) {     \
    int whole = length < 2 * LANES ? 0 : length - length % LANES;                               \
    const cpu_##T *row = values;                                                                \
    for (int r = 0; r < rows; r++, row += length) {                                             \
      cpu_##T total = ((cpu_##T *)totals)[r];                                                   \
      if (whole) total = opcode##_##T(total, opcode##_##T##_lanes(row, whole));                 \
      for (int i = whole; i < length; i++) total = opcode##_##T(total, row[i]);                 \
      ((cpu_##T *)totals)[r] = total;                                                           \
    }                                                                                           \
  }
// GCC would unroll these short loops before it tries to vectorise them, and then fail to.
#define KEEP_LOOP _Pragma("GCC unroll 2")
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

// Sums that are in progress at once, to hide the latency of an addition.
enum { CHAINS = 4, WIDE = 16 };

#define DEFINE_PRODUCT(T)                                                                         \
  CPU_INLINED void columns_##T(cpu_##T *out, const cpu_##T *a, const cpu_##T *b,                  \
                               const cpu_product *p, int width) {                                 \
    cpu_##T sums[WIDE] = {0};                                                                     \
    for (int64_t k = 0; k < p->k; k++, a += p->lhs_column, b += p->rhs_row) {                     \
      KEEP_LOOP for (int j = 0; j < width; j++) sums[j] += *a * b[j];                             \
    }                                                                                             \
    memcpy(out, sums, width * sizeof *out);                                                       \
  }                                                                                               \
  static inline void by_rows_##T(cpu_##T *out, const cpu_##T *a, const cpu_##T *b,                \
                                 const cpu_product *p) {                                          \
    for (int64_t i = 0; i < p->m; i++, out += p->out_row, a += p->lhs_row) {                      \
      int64_t j = 0;                                                                              \
      for (; j + WIDE <= p->n; j += WIDE) columns_##T(out + j, a, b + j, p, WIDE);                \
      for (; j + CHAINS <= p->n; j += CHAINS) columns_##T(out + j, a, b + j, p, CHAINS);          \
      for (; j < p->n; j++) columns_##T(out + j, a, b + j, p, 1);                                 \
    }                                                                                             \
  }                                                                                               \
  static inline void by_chains_##T(cpu_##T *out, const cpu_##T *a, const cpu_##T *b,              \
                                   const cpu_product *p, int rows) {                              \
    for (int64_t j = 0; j < p->n; j++, b += p->rhs_column) {                                      \
      cpu_##T sums[CHAINS] = {0};                                                                 \
      for (int64_t k = 0; k < p->k; k++) {                                                        \
        for (int i = 0; i < rows; i++)                                                            \
          sums[i] += a[i * p->lhs_row + k * p->lhs_column] * b[k * p->rhs_row];                   \
      }                                                                                           \
      for (int i = 0; i < rows; i++) out[i * p->out_row + j] = sums[i];                           \
    }                                                                                             \
  }                                                                                               \
  CPU_KERNEL(product_##T) {                                                                       \
    (void)count;                                                                                  \
    const cpu_product *p = third;                                                                 \
    const cpu_##T *a = first;                                                                     \
    cpu_##T *sums = out;                                                                          \
    if (p->n >= CHAINS && p->rhs_column == 1) {                                                   \
      by_rows_##T(sums, a, second, p);                                                            \
      return;                                                                                     \
    }                                                                                             \
    int64_t i = 0;                                                                                \
    for (; i + CHAINS <= p->m; i += CHAINS)                                                       \
      by_chains_##T(sums + i * p->out_row, a + i * p->lhs_row, second, p, CHAINS);                \
    for (; i < p->m; i++) by_chains_##T(sums + i * p->out_row, a + i * p->lhs_row, second, p, 1); \
  }
DEFINE_PRODUCT(U32)
DEFINE_PRODUCT(U64)
DEFINE_PRODUCT(F32)
DEFINE_PRODUCT(F64)
DEFINE_PRODUCT(C64)
DEFINE_PRODUCT(C128)

void CPU_INSTALLER(reduce)(cpu_kernels *kernels) {
  ALL_REDUCTIONS(INSTALL_ROWS)
  kernels->product[IRG_I32] = kernels->product[IRG_U32] = product_U32;
  kernels->product[IRG_I64] = kernels->product[IRG_U64] = product_U64;
  kernels->product[IRG_F32] = product_F32;
  kernels->product[IRG_F64] = product_F64;
  kernels->product[IRG_C64] = product_C64;
  kernels->product[IRG_C128] = product_C128;
}
