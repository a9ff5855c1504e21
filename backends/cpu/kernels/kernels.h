// The table of kernels: all that the backend knows of an instruction set.
//
// Arithmetic exists for booleans and for the types of 32 bits and more. The compiler widens the
// others around each op, and takes an f64 or complex<f64> kernel where a narrower one is missing.
#ifndef IRGATE_CPU_KERNELS_KERNELS_H
#define IRGATE_CPU_KERNELS_KERNELS_H

#include "base/error.h"
#include "ir/opcode.h"

enum {
  CPU_DIRECTION_COUNT = IRG_LT + 1,
  CPU_WIDEST_ELEMENT = 16,  // In bytes.
};

// Computes `count` elements from up to three dense operands, none of which overlaps `out`.
// `parameter` is the narrow type of a conversion, `cpu_precision` for reduce_precision, and
// otherwise the op's element type before widening.
typedef void cpu_kernel(void *out, const void *first, const void *second, const void *third,
                        int count, int parameter);

// Combines each of `rows` consecutive rows into its element of `totals`. The order depends on
// `length` alone.
typedef void cpu_row_kernel(void *totals, const void *values, int rows, int length);

// Combines each value, in order, into `target` at its position, unless that is negative.
typedef void cpu_scatter_kernel(void *target, const int64_t *positions, const void *values,
                                int count);

// The third operand of a kernel for out[m, n] = lhs[m, k] * rhs[k, n], summed in index order.
typedef struct {
  int64_t m, n, k;
  int64_t lhs_row, lhs_column, rhs_row, rhs_column, out_row;  // Strides, in elements.
} cpu_product;

enum {
  CPU_TILE_MOST_ROWS = 8,
  CPU_TILE_MOST_COLUMNS = 32,
  CPU_TILE_MOST_SPAN = 4,
  CPU_STREAMS = 8
};

// A few rows times a panel, in f32. Multiply-adds are fused where the processor can fuse them.
typedef struct {
  const float *const *rows;
  const float *panel;  // [depth, columns], dense.
  int64_t depth;
  float *out;
  int64_t out_row;
  bool adds;  // To what `out` holds.
} cpu_tile;

typedef struct {
  int rows, columns;
  void (*multiply[CPU_TILE_MOST_ROWS + 1])(const cpu_tile *tile);  // By the number of rows.
  // One or two rows have too few sums to keep the processor busy. These take several consecutive
  // panels: CPU_TILE_MOST_SPAN over the number of rows.
  void (*multiply_wide[CPU_TILE_MOST_ROWS + 1])(const cpu_tile *tile);
  // Deals a row out to panels that are `panel_size` apart, and fills the last one up with zeros.
  void (*spread_row)(float *panels, int64_t panel_size, const float *row, int count);
  // Fills a whole panel from columns that lie `stride` bytes apart.
  void (*spread_columns)(float *panel, const char *columns, int64_t stride, int64_t depth);
  // For a single row, which would not repay packing. Each takes CPU_STREAMS lines of the right
  // factor: its columns, and gives their products with `row`; or its rows, and adds them to `out`,
  // each times its factor.
  void (*dot_columns)(float *out, const float *row, const float *const *columns, int64_t depth);
  void (*add_rows)(float *out, const float *factors, const float *const *rows, int64_t width);
} cpu_tile_kernels;

typedef struct {
  const char *isa;
  cpu_kernel *op[IRG_OP_COUNT][IRG_ELEMENT_COUNT];
  cpu_kernel *compare[CPU_DIRECTION_COUNT][IRG_ELEMENT_COUNT];
  cpu_kernel *convert[IRG_ELEMENT_COUNT][IRG_ELEMENT_COUNT];  // [from][to]
  // To f32, rounding to odd, so that a second rounding to a narrow float is the right one.
  cpu_kernel *convert_to_odd[IRG_ELEMENT_COUNT];
  cpu_kernel *round_to[IRG_ELEMENT_COUNT];  // From the wide type and back, where that is quicker.
  cpu_kernel *select[CPU_WIDEST_ELEMENT + 1];  // By bytes.
  cpu_row_kernel *reduce_rows[IRG_OP_COUNT][IRG_ELEMENT_COUNT];
  cpu_scatter_kernel *scatter[IRG_OP_COUNT][IRG_ELEMENT_COUNT];
  // Their parameter is the bytes of an element. The second takes those at a list of i64 positions.
  cpu_kernel *copy, *take;
  cpu_kernel *product[IRG_ELEMENT_COUNT];
  cpu_tile_kernels tile;
} cpu_kernels;

static inline int cpu_precision(int64_t exponent_bits, int64_t mantissa_bits) {
  return (int)(IRG_MIN(exponent_bits, 64) << 8 | IRG_MIN(mantissa_bits, 64));
}

// The type that arithmetic on `element` is done in.
irg_element cpu_wide_element(irg_element element);

// `isa` is "generic", "avx2", "avx512", or NULL for the best that this processor has.
IRG_MUST_USE bool cpu_kernels_load(const char *isa, cpu_kernels *out_kernels, irg_error *error);

#endif
