// Cholesky factors and triangular systems, on OpenBLAS, a matrix to a task.
#include <cblas.h>
#include <f77blas.h>
#include <limits.h>

#include "backends/cpu/ops/ops.h"

typedef struct {
  irg_element element;
  cpu_stream triangles, solutions;  // Dense.
  int order, rows, columns;         // Of a triangle, and of a solution.
  enum CBLAS_SIDE side;
  enum CBLAS_UPLO half;
  enum CBLAS_TRANSPOSE transpose;
  enum CBLAS_DIAG diagonal;
} solve_step;

static void *matrix(const cpu_stream *stream, int64_t index, int rows, int columns) {
  return cpu_stream_origin(stream) + index * rows * columns * stream->element_bytes;
}

static void run_cholesky(const void *context, int64_t task, const cpu_worker *worker) {
  (void)worker;
  const solve_step *step = context;
  void *a = matrix(&step->triangles, task, step->order, step->order);
  char half = step->half == CblasLower ? 'U' : 'L';  // LAPACK sees the transpose.
  blasint order = step->order;
  blasint failure = 0;
  switch (step->element) {
    case IRG_F32: spotrf_(&half, &order, a, &order, &failure); break;
    case IRG_F64: dpotrf_(&half, &order, a, &order, &failure); break;
    case IRG_C64: cpotrf_(&half, &order, a, &order, &failure); break;
    default: zpotrf_(&half, &order, a, &order, &failure);
  }
  // All ones is a NaN: the factor of a matrix that is not positive definite.
  if (failure) memset(a, 0xFF, (size_t)order * order * step->triangles.element_bytes);
}

static void run_solve(const void *context, int64_t task, const cpu_worker *worker) {
  (void)worker;
  const solve_step *step = context;
  const void *a = matrix(&step->triangles, task, step->order, step->order);
  void *b = matrix(&step->solutions, task, step->rows, step->columns);
#define TRSM(routine, one)                                                                    \
  routine(CblasRowMajor, step->side, step->half, step->transpose, step->diagonal, step->rows, \
          step->columns, one, a, step->order, b, step->columns)
  switch (step->element) {
    case IRG_F32: TRSM(cblas_strsm, 1); break;
    case IRG_F64: TRSM(cblas_dtrsm, 1); break;
    case IRG_C64: TRSM(cblas_ctrsm, ((float[]){1, 0})); break;
    default: TRSM(cblas_ztrsm, ((double[]){1, 0}));
  }
#undef TRSM
}

static void emit_for_each_matrix(cpu_builder *builder, const cpu_op *op, cpu_task *run,
                                 const cpu_node *triangles, const cpu_node *solutions) {
  static const enum CBLAS_TRANSPOSE transposes[] = {[IRG_NO_TRANSPOSE] = CblasNoTrans,
                                                    [IRG_TRANSPOSE] = CblasTrans,
                                                    [IRG_ADJOINT] = CblasConjTrans};
  int last = triangles->shape.rank - 1;
  const int64_t *dims = solutions->shape.dims;
  if (cpu_count(solutions) == 0) return;
  if (IRG_MAX(dims[last - 1], dims[last]) > INT_MAX)
    cpu_unsupported(builder, "the cpu backend lacks matrices this long");
  solve_step step = {
      .element = triangles->element,
      .triangles = cpu_stream_of(builder, triangles),
      .solutions = cpu_stream_of(builder, solutions),
      .order = (int)triangles->shape.dims[last],
      .rows = (int)dims[last - 1],
      .columns = (int)dims[last],
      .side = irg_op_integer(op->source, IRG_ATTR_LEFT_SIDE) ? CblasLeft : CblasRight,
      .half = irg_op_integer(op->source, IRG_ATTR_LOWER) ? CblasLower : CblasUpper,
      .transpose = transposes[irg_op_integer(op->source, IRG_ATTR_TRANSPOSE_A)],
      .diagonal = irg_op_integer(op->source, IRG_ATTR_UNIT_DIAGONAL) ? CblasUnit : CblasNonUnit,
  };
  cpu_emit(builder, run, &step, sizeof step, irg_shape_product(&triangles->shape, 0, last - 1), 0);
}

void cpu_lower_cholesky(cpu_builder *builder, const cpu_op *op) {
  cpu_node *factors = cpu_copy(builder, cpu_widen(builder, op->operands[0]));
  emit_for_each_matrix(builder, op, run_cholesky, factors, factors);
  const irg_shape *shape = &factors->shape;
  cpu_node *in_triangle =
      cpu_compare(builder, irg_op_integer(op->source, IRG_ATTR_LOWER) ? IRG_GE : IRG_LE,
                  cpu_iota(builder, IRG_I32, shape, shape->rank - 2),
                  cpu_iota(builder, IRG_I32, shape, shape->rank - 1));
  factors = cpu_select(builder, in_triangle, factors, cpu_integer(builder, factors->element, 0));
  op->results[0] = cpu_convert(builder, factors, op->result_types[0].element);
}

void cpu_lower_triangular_solve(cpu_builder *builder, const cpu_op *op) {
  cpu_node *triangles = cpu_dense(builder, cpu_widen(builder, op->operands[0]));
  cpu_node *solutions = cpu_copy(builder, cpu_widen(builder, op->operands[1]));
  emit_for_each_matrix(builder, op, run_solve, triangles, solutions);
  op->results[0] = cpu_convert(builder, solutions, op->result_types[0].element);
}
