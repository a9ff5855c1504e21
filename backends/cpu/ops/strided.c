// Products of factors as they lie, cut into tiles. Each is one single-threaded call of OpenBLAS, or
// of a plain kernel if it is small or of integers.
#include <cblas.h>
#include <limits.h>

#include "backends/cpu/compiler/tape.h"
#include "backends/cpu/ops/product.h"

// Work is counted in multiply-adds.
enum {
  LEAST_TASK_WORK = 1 << 18,
  ENOUGH_TASKS = 32,
  LEAST_TILE_ROWS = 96,  // Each call packs its operands anew, which only large tiles repay.
  LEAST_TILE_COLUMNS = 256,
  TILE_MULTIPLE = 16,
  MOST_PACKED_ELEMENTS = 1 << 17,
};

typedef struct {
  irg_element element;
  cpu_product product;  // Of one whole matrix of the batch.
  cpu_kernel *kernel;   // NULL for BLAS.
  cpu_stream lhs, rhs;  // The first element of each matrix; but all of a packed lhs.
  cpu_stream out;
  bool packs_lhs;  // Its strides are no matrix's, so each tile copies its rows first.
  int64_t tile_rows, tile_columns, row_tiles, column_tiles;
  int64_t tile_count, tiles_per_task;
} matmul_step;

static void call_blas(irg_element element, void *out, const void *lhs, const void *rhs,
                      const cpu_product *p) {
  bool lhs_by_rows = p->lhs_column == 1 && p->lhs_row >= p->k;
  bool rhs_by_rows = p->rhs_column == 1 && p->rhs_row >= p->n;
#define GEMM(routine, one, zero)                                                              \
  routine(CblasRowMajor, lhs_by_rows ? CblasNoTrans : CblasTrans,                             \
          rhs_by_rows ? CblasNoTrans : CblasTrans, (int)p->m, (int)p->n, (int)p->k, one, lhs, \
          (int)(lhs_by_rows ? p->lhs_row : p->lhs_column), rhs,                               \
          (int)(rhs_by_rows ? p->rhs_row : p->rhs_column), zero, out, (int)p->out_row)
  switch (element) {
    case IRG_F32: GEMM(cblas_sgemm, 1, 0); break;
    case IRG_F64: GEMM(cblas_dgemm, 1, 0); break;
    case IRG_C64: GEMM(cblas_cgemm, ((float[]){1, 0}), ((float[]){0, 0})); break;
    default: GEMM(cblas_zgemm, ((double[]){1, 0}), ((double[]){0, 0}));
  }
#undef GEMM
}

static void multiply_tile(const matmul_step *step, int64_t batch, int64_t row, int64_t column,
                          char *scratch) {
  const cpu_product *whole = &step->product;
  int bytes = step->out.element_bytes;
  cpu_product tile = *whole;
  tile.m = IRG_MIN(step->tile_rows, whole->m - row);
  tile.n = IRG_MIN(step->tile_columns, whole->n - column);
  const char *lhs = scratch;
  if (step->packs_lhs) {
    cpu_stream_read(&step->lhs, 0, (batch * whole->m + row) * whole->k, tile.m * tile.k, scratch);
  } else {
    lhs = cpu_stream_span(&step->lhs, batch, 1) + row * whole->lhs_row * bytes;
  }
  const char *rhs = cpu_stream_span(&step->rhs, batch, 1) + column * whole->rhs_column * bytes;
  char *out =
      cpu_stream_origin(&step->out) + ((batch * whole->m + row) * whole->n + column) * bytes;
  if (step->kernel) {
    step->kernel(out, lhs, rhs, &tile, 0, 0);
  } else {
    call_blas(step->element, out, lhs, rhs, &tile);
  }
}

static void run_matmul(const void *context, int64_t task, const cpu_worker *worker) {
  const matmul_step *step = context;
  int64_t end = IRG_MIN(step->tile_count, (task + 1) * step->tiles_per_task);
  for (int64_t tile = task * step->tiles_per_task; tile < end; tile++) {
    int64_t band = tile / step->column_tiles;
    multiply_tile(step, band / step->row_tiles, band % step->row_tiles * step->tile_rows,
                  tile % step->column_tiles * step->tile_columns, worker->scratch);
  }
}

// The strides of the matrix in dimensions [first, middle) by [middle, end), if BLAS can take them.
static bool matrix_strides(const cpu_node *view, int first, int middle, int64_t *out_row,
                           int64_t *out_column) {
  int64_t rows = irg_shape_product(&view->shape, first, middle);
  int64_t columns = irg_shape_product(&view->shape, middle, view->shape.rank);
  IRG_TRY(cpu_merged_stride(view, first, middle, out_row));
  IRG_TRY(cpu_merged_stride(view, middle, view->shape.rank, out_column));
  if (rows == 1 && *out_column == 1) *out_row = columns;
  return (*out_column == 1 && *out_row >= columns) || (*out_row == 1 && *out_column >= rows);
}

static int64_t half_tile(int64_t size) {
  return IRG_CEIL_DIV(size, 2 * TILE_MULTIPLE) * TILE_MULTIPLE;
}

// Rather halves rows than columns, so that a thread keeps the rows that it had in the steps before.
static void choose_tiles(matmul_step *step, int64_t batch_count) {
  const cpu_product *p = &step->product;
  int64_t rows = p->m;
  int64_t columns = p->n;
  for (int64_t tasks = batch_count; tasks < ENOUGH_TASKS; tasks *= 2) {
    if ((double)rows * (double)columns * (double)p->k < 2 * LEAST_TASK_WORK) break;
    bool rows_can = half_tile(rows) >= LEAST_TILE_ROWS;
    bool columns_can = half_tile(columns) >= LEAST_TILE_COLUMNS;
    if (rows_can && (!columns_can || 2 * rows >= columns)) {
      rows = half_tile(rows);
    } else if (columns_can || (tasks == 1 && columns > rows && columns > TILE_MULTIPLE)) {
      columns = half_tile(columns);
    } else if (tasks == 1 && rows > TILE_MULTIPLE) {
      rows = half_tile(rows);
    }
  }
  while (step->packs_lhs && rows > 1 && rows * p->k > MOST_PACKED_ELEMENTS)
    rows = IRG_CEIL_DIV(rows, 2);
  step->tile_rows = rows;
  step->tile_columns = columns;
  step->row_tiles = IRG_CEIL_DIV(p->m, rows);
  step->column_tiles = IRG_CEIL_DIV(p->n, columns);
  step->tile_count = batch_count * step->row_tiles * step->column_tiles;
  step->tiles_per_task = IRG_MAX(LEAST_TASK_WORK / 4 / rows / columns / p->k, 1);
}

static bool suits_blas(irg_element element, const cpu_product *p) {
  const int64_t sizes[] = {p->m, p->n, p->k, p->lhs_row, p->lhs_column, p->rhs_row, p->rhs_column};
  for (int i = 0; i < IRG_COUNT_OF(sizes); i++) IRG_TRY(sizes[i] <= INT_MAX);
  return irg_element_is(element, IRG_KIND_INEXACT) && p->m * p->n >= CPU_SMALL_PRODUCT / p->k;
}

cpu_node *cpu_strided_product(cpu_builder *builder, const cpu_factors *factors) {
  cpu_node *lhs = factors->lhs;
  cpu_node *rhs = factors->rhs;
  int batch_rank = factors->batch_rank;
  int lhs_middle = lhs->shape.rank - factors->inner_rank;
  int rhs_middle = batch_rank + factors->inner_rank;
  matmul_step step = {
      .element = lhs->element,
      .product = {.m = factors->m, .n = factors->n, .k = factors->k, .out_row = factors->n}};
  cpu_product *p = &step.product;
  step.packs_lhs = !matrix_strides(cpu_materialize(builder, lhs), batch_rank, lhs_middle,
                                   &p->lhs_row, &p->lhs_column);
  if (step.packs_lhs) {
    p->lhs_row = p->k;
    p->lhs_column = 1;
  }
  bool is_matrix = matrix_strides(cpu_materialize(builder, rhs), batch_rank, rhs_middle,
                                  &p->rhs_row, &p->rhs_column);
  // The plain kernels are quickest along the rows of the right factor.
  bool wants_rows = !suits_blas(step.element, p) && p->rhs_column != 1 &&
                    (cpu_is_known_early(builder, rhs->buffer) ||
                     (irg_element_is(step.element, IRG_KIND_INTEGER) && p->m > 1));
  if (!is_matrix || wants_rows) {
    rhs = cpu_dense_early(builder, rhs);
    p->rhs_row = p->n;
    p->rhs_column = 1;
  }
  cpu_node *result =
      cpu_allocate(builder, step.element, CPU_SHAPE(factors->batch_count, p->m, p->n));
  if (builder->failed) return result;
  if (!suits_blas(step.element, p)) step.kernel = builder->kernels->product[step.element];
  choose_tiles(&step, factors->batch_count);
  if (step.kernel && step.tile_count == 1 && !step.packs_lhs && cpu_takes_tape(builder)) {
    cpu_node *product =
        cpu_literal(builder, IRG_U8, CPU_SHAPE(sizeof *p), IRG_ARENA_COPY(builder->arena, p, 1));
    cpu_tape_call(builder, step.kernel, result, (cpu_node *[]){lhs, rhs, product}, 0, 0);
    return result;
  }
  step.lhs = cpu_stream_of_dims(builder, lhs, 0, step.packs_lhs ? lhs->shape.rank : batch_rank);
  step.rhs = cpu_stream_of_dims(builder, rhs, 0, batch_rank);
  step.out = cpu_stream_of(builder, result);
  cpu_emit(builder, run_matmul, &step, sizeof step,
           IRG_CEIL_DIV(step.tile_count, step.tiles_per_task),
           step.packs_lhs ? step.tile_rows * p->k * cpu_bytes(lhs) : 0);
  return result;
}
