// The matrix products that BLAS lacks or is too slow to start for.
#include "backends/cpu/kernels/define.h"

// Sums that are in progress at once, to hide the latency of an addition.
enum { CHAINS = 4 };

// Takes the columns from `j` on, `count` pieces at a time. Returns the first that is left.
#define DEFINE_COLUMNS(name, T, Piece, count)                                              \
  CPU_INLINED int64_t name##_##T(cpu_##T *out, const cpu_##T *row, const cpu_##T *right,   \
                                 const cpu_product *p, int64_t j) {                        \
    const int64_t width = sizeof(Piece) / sizeof(cpu_##T);                                 \
    for (; j + (count)*width <= p->n; j += (count)*width) {                                \
      Piece sums[count] = {0};                                                             \
      const cpu_##T *a = row, *b = right + j;                                              \
      for (int64_t k = 0; k < p->k; k++, a += p->lhs_column, b += p->rhs_row) {            \
        for (int i = 0; i < (count); i++) sums[i] += *a * *(const Piece *)(b + i * width); \
      }                                                                                    \
      for (int i = 0; i < (count); i++) *(Piece *)(out + j + i * width) = sums[i];         \
    }                                                                                      \
    return j;                                                                              \
  }

#define DEFINE_PRODUCT(T, Whole, Half)                                                            \
  DEFINE_COLUMNS(by_pairs, T, Whole, 2)                                                           \
  DEFINE_COLUMNS(by_wholes, T, Whole, 1)                                                          \
  DEFINE_COLUMNS(by_halves, T, Half, 1)                                                           \
  DEFINE_COLUMNS(by_ones, T, cpu_##T, 1)                                                          \
  CPU_INLINED void by_rows_##T(cpu_##T *out, const cpu_##T *a, const cpu_##T *b,                  \
                               const cpu_product *p) {                                            \
    int64_t j = by_wholes_##T(out, a, b, p, by_pairs_##T(out, a, b, p, 0));                       \
    by_ones_##T(out, a, b, p, by_halves_##T(out, a, b, p, j));                                    \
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
  /* Apart, so that a single row does not pay for setting up these loops. */                      \
  __attribute__((noinline)) static void any_##T(cpu_##T *out, const cpu_##T *a, const cpu_##T *b, \
                                                const cpu_product *p) {                           \
    int64_t i = 0;                                                                                \
    for (; has_rows(p) && i < p->m; i++)                                                          \
      by_rows_##T(out + i * p->out_row, a + i * p->lhs_row, b, p);                                \
    for (; i + CHAINS <= p->m; i += CHAINS)                                                       \
      by_chains_##T(out + i * p->out_row, a + i * p->lhs_row, b, p, CHAINS);                      \
    for (; i < p->m; i++) by_chains_##T(out + i * p->out_row, a + i * p->lhs_row, b, p, 1);       \
  }                                                                                               \
  CPU_KERNEL(product_##T) {                                                                       \
    (void)count;                                                                                  \
    const cpu_product *p = third;                                                                 \
    if (p->m == 1 && has_rows(p)) {                                                               \
      by_rows_##T(out, first, second, p);                                                         \
    } else {                                                                                      \
      any_##T(out, first, second, p);                                                             \
    }                                                                                             \
  }

// Whether vectors can run along the rows of the right factor.
static inline bool has_rows(const cpu_product *p) { return p->n >= CHAINS && p->rhs_column == 1; }

#define DEFINE_REAL_PRODUCT(T)                               \
  typedef cpu_##T whole_##T CPU_VECTOR(CPU_VECTOR_BYTES);    \
  typedef cpu_##T half_##T CPU_VECTOR(CPU_VECTOR_BYTES / 2); \
  DEFINE_PRODUCT(T, whole_##T, half_##T)

DEFINE_REAL_PRODUCT(U32)
DEFINE_REAL_PRODUCT(U64)
DEFINE_REAL_PRODUCT(F32)
DEFINE_REAL_PRODUCT(F64)
DEFINE_PRODUCT(C64, cpu_C64, cpu_C64)
DEFINE_PRODUCT(C128, cpu_C128, cpu_C128)

void CPU_INSTALLER(product)(cpu_kernels *kernels) {
  kernels->product[IRG_I32] = kernels->product[IRG_U32] = product_U32;
  kernels->product[IRG_I64] = kernels->product[IRG_U64] = product_U64;
  kernels->product[IRG_F32] = product_F32;
  kernels->product[IRG_F64] = product_F64;
  kernels->product[IRG_C64] = product_C64;
  kernels->product[IRG_C128] = product_C128;
}
