// Products in f32 on the backend's own tiles: how their factors are laid out, and their work cut.
#include "backends/cpu/compiler/bands.h"
#include "backends/cpu/ops/product.h"

enum {
  FEW_ROWS = 16,             // They are bound by memory, which is quickest along long rows:
  FEW_ROWS_DEPTH = 32,       // so their blocks are shallow and wide.
  LEAST_RUN = 48,            // Of consecutive terms, to be read where they lie.
  LEAST_BAND_ROWS = 48,      // Fewer do not repay bringing the right factor into the cache.
  LEAST_PACKING_ROWS = 256,  // Fewer do not repay packing it.
  MOST_BAND_FACTOR = 1 << 19,
  MOST_PACKED_WEIGHTS = 1 << 27,  // Of a program. Past that, a copy would crowd the machine.
  LEAST_TASK_WORK = 1 << 18,      // In multiply-adds.
  TASKS_PER_THREAD = 8,
};

// A batch of right factors as they lie.
typedef struct {
  cpu_stream firsts;
  cpu_matrix matrix;
} matrices;

static cpu_matrix matrix_at(const matrices *all, int64_t batch) {
  cpu_matrix matrix = all->matrix;
  matrix.data = cpu_stream_locate(&all->firsts, batch);
  return matrix;
}

static cpu_node *stored_form(cpu_builder *builder, cpu_node *factor, cpu_widening *out_widening) {
  cpu_kernel *kernel =
      factor->element == IRG_F32 ? NULL : builder->kernels->convert[factor->element][IRG_F32];
  *out_widening = (cpu_widening){kernel, (int)factor->element};
  return cpu_materialize(builder, factor);
}

static bool find_strides(const cpu_node *view, int batch_rank, int middle, cpu_matrix *matrix) {
  IRG_TRY(cpu_merged_stride(view, batch_rank, middle, &matrix->row_stride) &&
          cpu_merged_stride(view, middle, view->shape.rank, &matrix->column_stride));
  IRG_TRY(matrix->row_stride == 1 || matrix->column_stride == 1);
  // A single column is best read along its length.
  if (matrix->row_stride == 1 && irg_shape_product(&view->shape, middle, view->shape.rank) == 1)
    matrix->column_stride = 0;
  matrix->row_stride *= matrix->element_bytes;
  matrix->column_stride *= matrix->element_bytes;
  return true;
}

// Returns the view that `out_matrix` describes.
static cpu_node *as_matrix(cpu_builder *builder, cpu_node *rhs, int batch_rank, int middle,
                           cpu_matrix *out_matrix) {
  *out_matrix = (cpu_matrix){.element_bytes = cpu_bytes(rhs)};
  rhs = stored_form(builder, rhs, &out_matrix->widening);
  if (find_strides(rhs, batch_rank, middle, out_matrix)) return rhs;
  rhs = cpu_dense(builder, rhs);
  find_strides(rhs, batch_rank, middle, out_matrix);
  return rhs;
}

typedef struct {
  cpu_blocking blocking;
  matrices source;
  cpu_stream packed;
  int64_t block_count, blocks_per_task;
} pack_step;

static void run_pack(const void *context, int64_t task, const cpu_worker *worker) {
  const pack_step *step = context;
  int64_t blocks = cpu_block_count(&step->blocking);
  int64_t end = IRG_MIN((task + 1) * step->blocks_per_task, step->block_count);
  for (int64_t block = task * step->blocks_per_task; block < end; block++) {
    cpu_matrix matrix = matrix_at(&step->source, block / blocks);
    float *packed = (float *)cpu_stream_origin(&step->packed);
    cpu_pack_block(&step->blocking, &matrix, block % blocks,
                   packed + block / blocks * cpu_packed_size(&step->blocking),
                   (cpu_gemm_scratch *)worker->scratch);
  }
}

cpu_node *cpu_pack(cpu_builder *builder, const cpu_blocking *blocking, cpu_node *rhs,
                   int batch_rank, int inner_rank) {
  // A matrix that the batch only repeats is packed once.
  irg_shape batch = {0};
  rhs = cpu_node_clone(builder, cpu_materialize(builder, rhs));
  for (int d = 0; d < batch_rank; d++) {
    irg_shape_append(&batch, rhs->shape.dims[d]);
    if (rhs->strides[d] == 0) rhs->shape.dims[d] = 1;
  }
  irg_shape shape = rhs->shape;
  shape.rank = batch_rank;
  int64_t batch_count = irg_shape_count(&shape);

  cpu_detour detour = cpu_begin_early(builder, rhs->buffer);
  pack_step step = {.blocking = *blocking, .block_count = batch_count * cpu_block_count(blocking)};
  rhs = as_matrix(builder, rhs, batch_rank, batch_rank + inner_rank, &step.source.matrix);
  cpu_node *packed =
      cpu_allocate(builder, IRG_F32, CPU_SHAPE(batch_count, cpu_packed_size(blocking)));
  step.source.firsts = cpu_stream_of_dims(builder, rhs, 0, batch_rank);
  step.packed = cpu_stream_of(builder, packed);
  step.blocks_per_task = IRG_CEIL_DIV(CPU_TASK_ELEMENTS, blocking->depth * blocking->width);
  cpu_emit(builder, run_pack, &step, sizeof step,
           IRG_CEIL_DIV(step.block_count, step.blocks_per_task), sizeof(cpu_gemm_scratch));
  cpu_offer_step(builder, (cpu_division){.units = 1});
  cpu_offer_access(builder, &step.source.firsts, 0, false);
  cpu_offer_access(builder, &step.packed, 0, true);
  cpu_end_early(builder, &detour);

  cpu_node *firsts = cpu_reshape(builder, cpu_slice(builder, packed, 1, 0, 1, 1), &shape);
  cpu_dims all = cpu_leading_dims(batch_rank);
  return cpu_broadcast(builder, firsts, &batch, cpu_dims_list(&all));
}

typedef struct cpu_packed_step {
  cpu_blocking blocking;
  int64_t m, row_count;  // Of one matrix, and of the batch.
  cpu_stream rows;       // The first element of each.
  cpu_stream terms;      // The first row.
  bool copies_rows;
  cpu_widening widening;
  matrices rhs;
  bool is_packed, is_streamed;
  cpu_stream out;
  int64_t task_rows, task_columns, column_tasks;
  const struct cpu_packed_step *following;  // The next product with weights.
} product_step;

static cpu_lookahead first_weights(const product_step *step) {
  return cpu_lookahead_of(cpu_stream_origin(&step->rhs.firsts),
                          cpu_packed_size(&step->blocking) * (int64_t)sizeof(float));
}

static void multiply(const product_step *step, int64_t row, int64_t end, cpu_gemm *gemm,
                     const cpu_worker *worker) {
  cpu_gemm_scratch *scratch = (cpu_gemm_scratch *)worker->scratch;
  gemm->blocking = &step->blocking;
  gemm->terms = &step->terms;
  gemm->copies_rows = step->copies_rows;
  gemm->widening = step->widening;
  if (step->following) gemm->after = first_weights(step->following);
  for (; row < end; row += gemm->row_count) {
    gemm->row_count = (int)IRG_MIN(IRG_MIN(end - row, step->m - row % step->m), CPU_GEMM_MOST_ROWS);
    cpu_stream_addresses(&step->rows, cpu_stream_shift(&step->rows, worker->band), row,
                         gemm->row_count, scratch->rows);
    gemm->matrix = matrix_at(&step->rhs, row / step->m);
    gemm->packed = step->is_packed ? (const float *)gemm->matrix.data : NULL;
    gemm->out =
        (float *)(cpu_stream_origin(&step->out) + (row * step->blocking.n * (int64_t)sizeof(float) +
                                                   cpu_stream_shift(&step->out, worker->band)));
    (step->is_streamed ? cpu_gemm_stream : cpu_gemm_run)(gemm, scratch);
  }
}

static void run_rows(const void *context, int64_t first, int64_t end, const cpu_worker *worker) {
  const product_step *step = context;
  cpu_gemm gemm = {.end_column = step->blocking.n};
  multiply(step, first, end, &gemm, worker);
}

static void run_product(const void *context, int64_t task, const cpu_worker *worker) {
  const product_step *step = context;
  int64_t first = task / step->column_tasks * step->task_rows;
  cpu_gemm gemm = {.first_column = task % step->column_tasks * step->task_columns};
  gemm.end_column = IRG_MIN(gemm.first_column + step->task_columns, step->blocking.n);
  multiply(step, first, IRG_MIN(first + step->task_rows, step->row_count), &gemm, worker);
}

// Whole matrices if there are enough. Then columns, where each task would pack its own; else rows.
static int64_t cut_into_tasks(product_step *step, int thread_count) {
  const cpu_blocking *blocking = &step->blocking;
  double work = (double)step->row_count * (double)blocking->n * (double)blocking->k;
  int64_t wanted = (int64_t)IRG_CLAMP(work / LEAST_TASK_WORK, 1, thread_count * TASKS_PER_THREAD);
  // Memory is quickest in long pieces.
  if (step->is_streamed) wanted = IRG_MIN(wanted, thread_count);
  int64_t batch_count = step->row_count / step->m;
  int64_t column_blocks = IRG_CEIL_DIV(blocking->n, blocking->width);
  int64_t parts = IRG_CEIL_DIV(wanted, batch_count);
  int64_t column_parts = IRG_MIN(parts, column_blocks);
  int64_t least_rows = step->is_packed ? LEAST_BAND_ROWS : LEAST_PACKING_ROWS;
  int64_t row_parts = IRG_MIN(IRG_CEIL_DIV(parts, column_parts), IRG_MAX(step->m / least_rows, 1));
  int64_t others = batch_count * column_parts;
  // Few tasks must divide evenly among the threads.
  while (others * row_parts < IRG_MIN(wanted, 3 * thread_count) &&
         others * row_parts % thread_count != 0 && row_parts < step->m / blocking->tile.rows)
    row_parts++;

  step->task_columns = IRG_CEIL_DIV(column_blocks, column_parts) * blocking->width;
  step->column_tasks = IRG_CEIL_DIV(blocking->n, step->task_columns);
  step->task_rows =
      row_parts == 1 ? IRG_CEIL_DIV(batch_count, wanted) * step->m
                     : IRG_CEIL_DIV(step->m, row_parts * blocking->tile.rows) * blocking->tile.rows;
  return IRG_CEIL_DIV(step->row_count, step->task_rows) * step->column_tasks;
}

// The terms of a row that lie next to each other.
static int64_t consecutive_terms(const cpu_node *lhs, int middle) {
  int first = lhs->shape.rank;
  int64_t stride = 0;
  while (first > middle && cpu_merged_stride(lhs, first - 1, lhs->shape.rank, &stride) &&
         stride == 1)
    first--;
  return irg_shape_product(&lhs->shape, first, lhs->shape.rank);
}

// A divisor of `run` that makes a good depth, or 0.
static int depth_within(int64_t run) {
  for (int depth = (int)IRG_MIN(run, CPU_GEMM_MOST_DEPTH); depth >= LEAST_RUN; depth--) {
    if (run % depth == 0) return depth;
  }
  return 0;
}

static void choose_blocks(cpu_builder *builder, const cpu_factors *factors, int64_t run,
                          bool streams_rows, product_step *step) {
  int depth = streams_rows ? FEW_ROWS_DEPTH : CPU_GEMM_USUAL_DEPTH;
  if (factors->k <= CPU_GEMM_MOST_DEPTH && !streams_rows) depth = (int)factors->k;
  int segment = run < factors->k ? depth_within(run) : depth;
  step->copies_rows = step->widening.kernel || segment == 0;
  step->blocking =
      cpu_blocking_of(&builder->kernels->tile, factors->k, factors->n, segment ? segment : depth);

  // Narrower blocks give every thread some columns of a product that has few rows.
  int64_t shares = IRG_CEIL_DIV(cpu_pool_thread_count(builder->pool), factors->batch_count);
  int columns = step->blocking.tile.columns;
  if (factors->m >= 2 * LEAST_BAND_ROWS) return;
  int64_t blocks = IRG_CEIL_DIV(IRG_CEIL_DIV(factors->n, step->blocking.width), shares) * shares;
  step->blocking.width = (int)IRG_CEIL_DIV(factors->n, blocks * columns) * columns;
}

cpu_node *cpu_packed_product(cpu_builder *builder, const cpu_factors *factors) {
  cpu_note(builder, CPU_PACKING);
  product_step step = {.m = factors->m, .row_count = factors->batch_count * factors->m};
  int middle = factors->lhs->shape.rank - factors->inner_rank;
  cpu_node *lhs = factors->lhs;
  bool may_stream = factors->m <= CPU_GEMM_STREAMED_ROWS && !factors->lhs_overlaps;
  if ((may_stream || factors->n > CPU_GEMM_MOST_COLUMNS / 2) && !factors->lhs_overlaps)
    lhs = cpu_convert(builder, lhs, IRG_F32);  // Or each block of columns would widen it again.
  lhs = stored_form(builder, lhs, &step.widening);
  if (consecutive_terms(lhs, middle) < factors->k && !factors->lhs_overlaps)
    lhs = cpu_dense_early(builder, lhs);

  cpu_node *rhs = cpu_materialize(builder, factors->rhs);
  bool suits_bands =
      factors->m >= 2 * LEAST_BAND_ROWS && factors->k * factors->n <= MOST_BAND_FACTOR;
  // With few rows, a narrow weight is quicker to widen each time than to read as f32.
  bool packs_early = cpu_is_known_early(builder, rhs->buffer) &&
                     (rhs->element == IRG_F32 || factors->m > FEW_ROWS) &&
                     builder->packed_weights + factors->k * factors->n <= MOST_PACKED_WEIGHTS;
  if (packs_early) builder->packed_weights += factors->k * factors->n;
  step.is_packed = suits_bands || packs_early;
  if (!step.is_packed) {
    rhs = as_matrix(builder, rhs, factors->batch_rank, factors->batch_rank + factors->inner_rank,
                    &step.rhs.matrix);
  }
  step.is_streamed = may_stream && !step.is_packed;
  bool streams_rows = !step.is_packed && factors->m <= FEW_ROWS &&
                      step.rhs.matrix.column_stride == cpu_bytes(rhs) &&
                      factors->n >= CPU_GEMM_USUAL_DEPTH;
  choose_blocks(builder, factors, consecutive_terms(lhs, middle), streams_rows, &step);
  if (step.is_packed)
    rhs = cpu_pack(builder, &step.blocking, rhs, factors->batch_rank, factors->inner_rank);

  cpu_node *result =
      cpu_allocate(builder, IRG_F32, CPU_SHAPE(factors->batch_count, factors->m, factors->n));
  if (builder->failed) return result;
  step.rows = cpu_stream_of_dims(builder, lhs, 0, middle);
  step.terms = cpu_stream_of_dims(builder, lhs, middle, lhs->shape.rank);
  step.rhs.firsts = cpu_stream_of_dims(builder, rhs, 0, factors->batch_rank);
  step.out = cpu_stream_of(builder, result);
  cpu_stream whole_lhs = cpu_stream_of(builder, lhs);
  int64_t task_count = cut_into_tasks(&step, cpu_pool_thread_count(builder->pool));
  product_step *kept =
      cpu_emit(builder, run_product, &step, sizeof step, task_count, sizeof(cpu_gemm_scratch));
  if (kept && step.is_packed && rhs->constant) {
    if (builder->last_weighted) builder->last_weighted->following = kept;
    builder->last_weighted = kept;
  }
  if (!suits_bands) return result;
  cpu_offer_step(
      builder, (cpu_division){run_rows, step.row_count, step.blocking.tile.rows, LEAST_BAND_ROWS});
  cpu_offer_access(builder, &whole_lhs, cpu_count(lhs), false);
  cpu_offer_access(builder, &step.rhs.firsts, 0, false);
  cpu_offer_access(builder, &step.out, cpu_count(result), true);
  return result;
}
