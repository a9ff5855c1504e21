#include "reference/algebra/tile.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "reference/layout.h"

// Asks for one cache line of each next row, since only a few can be on their way at once. Returns
// the term at which to ask for more.
__attribute__((always_inline)) static inline int64_t fetch_lines(const irg_tile_job *job,
                                                                 int64_t term) {
  const irg_matrix *next = &job->next;
  if (!next->rows) return job->depth;
  for (int64_t row = 0; row < next->rows; row++)
    __builtin_prefetch(irg_matrix_at(next, row, term), 0, 2);
  return IRG_MIN(term + job->terms_in_line, job->depth);
}

// A tile is two vectors wide. With one row of the panel and a factor, it fits in the registers.
#define DEFINE_MULTIPLY(name, scalar, vector, rows, multiply_add)                 \
  static void name(const irg_tile_job *job) {                                     \
    const scalar *factors = job->strip;                                           \
    const vector *terms = job->panel;                                             \
    scalar *sums = job->sums;                                                     \
    int64_t depth = job->depth, sums_stride = job->sums_stride;                   \
    static const vector zeros[2];                                                 \
    const scalar *start = job->is_blank ? (const scalar *)zeros : sums;           \
    vector left[rows], right[rows];                                               \
    for (int i = 0; i < (rows); i++, start += job->is_blank ? 0 : sums_stride) {  \
      left[i] = ((const vector *)start)[0];                                       \
      right[i] = ((const vector *)start)[1];                                      \
    }                                                                             \
    for (int64_t k = 0; k < depth;) {                                             \
      for (int64_t end = fetch_lines(job, k); k < end; k++) {                     \
        vector left_terms = terms[2 * k], right_terms = terms[2 * k + 1];         \
        for (int i = 0; i < (rows); i++) {                                        \
          left[i] = multiply_add(factors[i * depth + k], left_terms, left[i]);    \
          right[i] = multiply_add(factors[i * depth + k], right_terms, right[i]); \
        }                                                                         \
      }                                                                           \
    }                                                                             \
    for (int i = 0; i < (rows); i++) {                                            \
      vector *row = (vector *)(sums + i * sums_stride);                           \
      row[0] = left[i];                                                           \
      row[1] = right[i];                                                          \
    }                                                                             \
  }
#define UNFUSED(a, b, sum) ((sum) + (a) * (b))
#define VECTOR(bytes) __attribute__((vector_size(bytes), aligned(1), may_alias))

// A transposition goes a few columns at a time, so that their cache lines are used in full. Where
// they lie along the rows of `from`, it weaves them.
#define DEFINE_TRANSFER(name, scalar)                                                        \
  IRG_VECTORIZED static void name##_across(const irg_matrix *from, const irg_matrix *to) {   \
    const scalar *source = from->data;                                                       \
    for (int64_t top = 0; top < to->rows; top += IRG_WOVEN_STRETCH) {                        \
      irg_weave(sizeof(scalar), (const char *)(source + top), from->column_stride,           \
                (char *)((scalar *)to->data + top * to->row_stride), to->row_stride);        \
    }                                                                                        \
  }                                                                                          \
  IRG_VECTORIZED static void name(const irg_matrix *from, const irg_matrix *to, bool adds) { \
    if (!adds && from->row_stride == 1 && to->column_stride == 1 &&                          \
        to->columns == IRG_WOVEN_ROWS && to->rows % IRG_WOVEN_STRETCH == 0) {                \
      name##_across(from, to);                                                               \
      return;                                                                                \
    }                                                                                        \
    int64_t from_step = from->column_stride, to_step = to->column_stride;                    \
    int64_t band = from_step == 1 && to_step == 1 ? to->columns : IRG_TILE_MOST_ROWS;        \
    for (int64_t left = 0; left < to->columns; left += band) {                               \
      int64_t width = IRG_MIN(to->columns - left, band);                                     \
      for (int64_t i = 0; i < to->rows; i++) {                                               \
        const scalar *source =                                                               \
            (const scalar *)from->data + i * from->row_stride + left * from_step;            \
        scalar *target = (scalar *)to->data + i * to->row_stride + left * to_step;           \
        if (from_step == 1 && to_step == 1) {                                                \
          for (int64_t j = 0; j < width; j++)                                                \
            target[j] = adds ? target[j] + source[j] : source[j];                            \
          continue;                                                                          \
        }                                                                                    \
        for (int64_t j = 0; j < width; j++, source += from_step, target += to_step)          \
          *target = adds ? *target + *source : *source;                                      \
      }                                                                                      \
    }                                                                                        \
  }

enum { USUAL_BYTES = 32, USUAL_ROWS = 6, WIDE_BYTES = 64, WIDE_ROWS = IRG_TILE_MOST_ROWS };

#define DEFINE_REAL(name, scalar)                                              \
  typedef scalar vector_##name VECTOR(USUAL_BYTES);                            \
  IRG_ALSO_FOR("avx2")                                                         \
  DEFINE_MULTIPLY(multiply_##name, scalar, vector_##name, USUAL_ROWS, UNFUSED) \
  DEFINE_TRANSFER(transfer_##name, scalar)

#define DEFINE_COMPLEX(name, scalar)                           \
  DEFINE_MULTIPLY(multiply_##name, scalar, scalar, 1, UNFUSED) \
  DEFINE_TRANSFER(transfer_##name, scalar)

DEFINE_REAL(f32, float)
DEFINE_REAL(f64, double)
DEFINE_REAL(ui32, uint32_t)
DEFINE_REAL(ui64, uint64_t)
DEFINE_COMPLEX(c64, float complex)
DEFINE_COMPLEX(c128, double complex)

// For processors that cannot fuse. The product is exact in double, and so is the sum wherever terms
// cancel. Elsewhere rounding twice changes a last bit once in a long while.
typedef float quartet VECTOR(4 * sizeof(float));
typedef double wide_quartet VECTOR(4 * sizeof(double));
#define WIDENED(values) __builtin_convertvector(values, wide_quartet)
#define IN_DOUBLE(a, b, sum) __builtin_convertvector((double)(a)*WIDENED(b) + WIDENED(sum), quartet)
DEFINE_MULTIPLY(multiply_in_double, float, quartet, USUAL_ROWS, IN_DOUBLE)

#ifdef __x86_64__
#define DEFINE_WIDE(name, scalar)                \
  typedef scalar wide_##name VECTOR(WIDE_BYTES); \
  __attribute__((target("avx512f")))             \
  DEFINE_MULTIPLY(multiply_wide_##name, scalar, wide_##name, WIDE_ROWS, UNFUSED)

DEFINE_WIDE(f32, float)
DEFINE_WIDE(f64, double)

#define FUSED(a, b, sum) _mm256_fmadd_ps(_mm256_set1_ps(a), b, sum)
#define FUSED_WIDE(a, b, sum) _mm512_fmadd_ps(_mm512_set1_ps(a), b, sum)
#define DEFINE_FUSED(name, instructions, vector, rows, multiply_add) \
  __attribute__((target(instructions))) DEFINE_MULTIPLY(name, float, vector, rows, multiply_add)

DEFINE_FUSED(multiply_fused, "fma", vector_f32, USUAL_ROWS, FUSED)
DEFINE_FUSED(multiply_fused_wide, "avx512f", wide_f32, WIDE_ROWS, FUSED_WIDE)
#endif

static irg_tile fused_tile(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return (irg_tile){WIDE_ROWS, 2 * WIDE_BYTES / sizeof(float), multiply_fused_wide, transfer_f32};
  if (__builtin_cpu_supports("fma"))
    return (irg_tile){USUAL_ROWS, 2 * USUAL_BYTES / sizeof(float), multiply_fused, transfer_f32};
#endif
  return (irg_tile){USUAL_ROWS, 2 * sizeof(quartet) / sizeof(float), multiply_in_double,
                    transfer_f32};
}

irg_tile irg_tile_for(irg_element working, bool fuses) {
  if (fuses && working == IRG_F32) return fused_tile();
  int bytes = irg_element_bytes(working), columns = 2 * USUAL_BYTES / bytes;
#ifdef __x86_64__
  if (working == IRG_F32 && __builtin_cpu_supports("avx512f"))
    return (irg_tile){WIDE_ROWS, 2 * WIDE_BYTES / bytes, multiply_wide_f32, transfer_f32};
  if (working == IRG_F64 && __builtin_cpu_supports("avx512f"))
    return (irg_tile){WIDE_ROWS, 2 * WIDE_BYTES / bytes, multiply_wide_f64, transfer_f64};
#endif
  switch (working) {
    case IRG_F32: return (irg_tile){USUAL_ROWS, columns, multiply_f32, transfer_f32};
    case IRG_F64: return (irg_tile){USUAL_ROWS, columns, multiply_f64, transfer_f64};
    case IRG_U32: return (irg_tile){USUAL_ROWS, columns, multiply_ui32, transfer_ui32};
    case IRG_U64: return (irg_tile){USUAL_ROWS, columns, multiply_ui64, transfer_ui64};
    case IRG_C64: return (irg_tile){1, 2, multiply_c64, transfer_c64};
    default: return (irg_tile){1, 2, multiply_c128, transfer_c128};
  }
}
