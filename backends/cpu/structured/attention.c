// Attention. A task takes a band of queries through both products, so the scores exist only in its
// scratch memory. What follows the second product is ordinary elementwise work.
#include <cblas.h>
#include <limits.h>
#include <math.h>

#include "backends/cpu/compiler/bands.h"
#include "backends/cpu/ops/product.h"
#include "backends/cpu/structured/structured.h"

enum {
  BAND_SCORES = 1 << 17,  // As many as stay in the cache.
  LEAST_BAND = 24,        // A whole number of tiles.
  MOST_BAND = 4 * LEAST_BAND,
  MOST_KEPT_BIASES = 1 << 18,
};

// The keys or the values: dense with the keys outermost, or else packed.
typedef struct {
  cpu_stream firsts;  // By batch.
  bool is_packed, is_transposed;
  cpu_blocking blocking;
} right_factor;

typedef struct {
  irg_element element;
  int bytes;
  int64_t query_count, key_count, depth, value_count, band;
  cpu_stream queries;  // Dense.
  right_factor keys, values;
  cpu_stream weighted, maxima, sums;  // Dense. The last two hold their first values.
  cpu_formula score;                  // From a product of a query and a key.
  cpu_formula weight;                 // From a score and its row's maximum.
  cpu_row_kernel *maximum, *sum;
} attention_step;

static void multiply(irg_element element, void *out, const char *lhs, int m,
                     const right_factor *factor, int64_t batch, cpu_gemm_scratch *scratch) {
  int n = (int)factor->blocking.n;
  int k = (int)factor->blocking.k;
  const void *rhs = cpu_stream_locate(&factor->firsts, batch);
  CBLAS_TRANSPOSE transpose = factor->is_transposed ? CblasTrans : CblasNoTrans;
  int rhs_row = factor->is_transposed ? k : n;
  if (n == 0 || k == 0) {
    memset(out, 0, (size_t)m * n * irg_element_bytes(element));
  } else if (factor->is_packed) {
    for (int i = 0; i < m; i++) scratch->rows[i] = lhs + sizeof(float) * i * k;
    cpu_gemm gemm = {
        .blocking = &factor->blocking, .row_count = m, .end_column = n, .packed = rhs, .out = out};
    cpu_gemm_run(&gemm, scratch);
  } else if (element == IRG_F32) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, transpose, m, n, k, 1, (const float *)lhs, k, rhs,
                rhs_row, 0, out, n);
  } else {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, transpose, m, n, k, 1, (const double *)lhs, k, rhs,
                rhs_row, 0, out, n);
  }
}

static char *at(const cpu_stream *dense, int64_t position, const cpu_worker *worker) {
  return cpu_stream_origin(dense) +
         (position * dense->element_bytes + cpu_stream_shift(dense, worker->band));
}

// A kernel may not write over its own operand.
static bool ends_apart_from_scores(const cpu_formula *formula) {
  IRG_TRY(formula->call_count > 0);
  const cpu_call *last = &formula->calls[formula->call_count - 1];
  for (int i = 0; i < last->operand_count; i++) IRG_TRY(last->operands[i] != 0);
  return true;
}

// Replaces rows with the formula's results, which it also combines into `totals`. If there are
// several, they fit in one block.
static void sweep(const attention_step *step, const cpu_frame *frame, int64_t position, char *first,
                  int rows, cpu_row_kernel *combine, void *totals) {
  bool is_direct = ends_apart_from_scores(frame->formula);
  for (int64_t done = 0; done < step->key_count; done += CPU_BLOCK) {
    int length = (int)IRG_MIN(step->key_count - done, CPU_BLOCK);
    char *block = first + done * step->bytes;
    frame->values[0] = block;
    cpu_frame_evaluate(frame, position + done, rows * length, is_direct ? block : NULL);
    const void *result = cpu_frame_result(frame, 0);
    if (result != block) memcpy(block, result, (size_t)rows * length * step->bytes);
    combine(totals, block, rows, length);
  }
}

static size_t fixed_scratch_bytes(const attention_step *step) {
  return step->score.frame_bytes + step->weight.frame_bytes + CPU_BLOCK_BYTES +
         sizeof(cpu_gemm_scratch);
}

// The rows count through all batches, and these lie in one.
static void attend(const attention_step *step, int64_t first, int rows, const cpu_worker *worker) {
  int64_t batch = first / step->query_count;
  int64_t keys = step->key_count;
  cpu_frame score = cpu_frame_open(&step->score, worker->scratch);
  cpu_frame weight = cpu_frame_open(&step->weight, score.memory + step->score.frame_bytes);
  char *maxima = weight.memory + step->weight.frame_bytes;
  cpu_gemm_scratch *scratch = (cpu_gemm_scratch *)(maxima + CPU_BLOCK_BYTES);
  char *scores = worker->scratch + fixed_scratch_bytes(step);
  score.band = worker->band;
  weight.values[1] = maxima;

  multiply(step->element, scores, at(&step->queries, first * step->depth, worker), rows,
           &step->keys, batch, scratch);
  int64_t rows_per_block = IRG_MAX(CPU_BLOCK / IRG_MAX(keys, 1), 1);
  for (int64_t r = 0; r < rows; r += rows_per_block) {
    int count = (int)IRG_MIN(rows - r, rows_per_block);
    char *row = scores + r * keys * step->bytes;
    char *maximum = at(&step->maxima, first + r, worker);
    sweep(step, &score, (first + r) * keys, row, count, step->maximum, maximum);
    cpu_repeat_each(maximum, count, IRG_MIN(keys, CPU_BLOCK), step->bytes, maxima);
    sweep(step, &weight, 0, row, count, step->sum, at(&step->sums, first + r, worker));
  }
  multiply(step->element, at(&step->weighted, first * step->value_count, worker), scores, rows,
           &step->values, batch, scratch);
}

static void run_rows(const void *context, int64_t first, int64_t end, const cpu_worker *worker) {
  const attention_step *step = context;
  for (int64_t rows = 0; first < end; first += rows) {
    rows = IRG_MIN(IRG_MIN(end - first, step->band), step->query_count - first % step->query_count);
    attend(step, first, (int)rows, worker);
  }
}

static void run_band(const void *context, int64_t task, const cpu_worker *worker) {
  const attention_step *step = context;
  int64_t bands = IRG_CEIL_DIV(step->query_count, step->band), query = task % bands * step->band;
  attend(step, task / bands * step->query_count + query,
         (int)IRG_MIN(step->query_count - query, step->band), worker);
}

// So that the queries are widened, and the results divided, while they are in the cache. The last
// bits of OpenBLAS would depend on how the rows are cut.
static void offer_rows(cpu_builder *builder, const attention_step *step, int64_t rows) {
  if (!step->keys.is_packed || !step->values.is_packed) return;
  int64_t grain = step->query_count <= 4 * MOST_BAND ? step->query_count : step->band;
  cpu_offer_step(builder, (cpu_division){run_rows, rows, grain, grain});
  cpu_offer_access(builder, &step->queries, rows * step->depth, false);
  cpu_offer_access(builder, &step->keys.firsts, 0, false);
  cpu_offer_access(builder, &step->values.firsts, 0, false);
  cpu_offer_loads(builder, &step->score, rows * step->key_count);
  cpu_offer_loads(builder, &step->weight, 0);
  cpu_offer_access(builder, &step->maxima, rows, true);
  cpu_offer_access(builder, &step->sums, rows, true);
  cpu_offer_access(builder, &step->weighted, rows * step->value_count, true);
}

typedef struct {
  const cpu_op *op;
  irg_attention form;
  irg_shape loops;
  irg_element element;  // f32 or f64.
  cpu_dims rows, outputs;
} lowering;

static cpu_node *operand_over(cpu_builder *builder, const lowering *self, int operand,
                              cpu_dims order) {
  return cpu_loop_view(builder, self->op, operand, self->op->operands[operand], &order);
}

static cpu_node *working_over(cpu_builder *builder, const lowering *self, int operand,
                              cpu_dims order) {
  return cpu_convert(builder, operand_over(builder, self, operand, order), self->element);
}

static cpu_node *times(cpu_builder *builder, cpu_node *node, double factor) {
  return cpu_binary(builder, IRG_OP_MULTIPLY, node, cpu_real(builder, node->element, factor));
}

static cpu_node *apply_region(cpu_builder *builder, const lowering *self, cpu_node *score,
                              const cpu_dims *order) {
  const irg_region *region = self->op->source->regions;
  if (region->yields[0] == region->parameters[0]) return score;
  irg_list indices = irg_op_list(self->op->source, IRG_ATTR_SCORE_INDICES);
  irg_shape shape = cpu_loop_shape(&self->loops, order);
  cpu_node **arguments = cpu_node_array(builder, region->parameter_count);
  arguments[0] =
      cpu_convert(builder, score, self->op->scope->function->types[region->parameters[0]]->element);
  for (int i = 0; i < indices.count; i++)
    arguments[1 + i] = cpu_iota(builder, IRG_I64, &shape, (int)indices.items[i]);
  cpu_inline_region(self->op->scope, region, arguments, &score);
  return cpu_convert(builder, score, self->element);
}

static cpu_node *mask_bias(cpu_builder *builder, const lowering *self, cpu_node *mask) {
  if (irg_element_is(mask->element, IRG_KIND_FLOAT))
    return times(builder, cpu_convert(builder, mask, self->element), self->form.unit);
  if (mask->element != IRG_BOOL)
    mask = cpu_convert(builder, cpu_binary_with(builder, IRG_OP_AND, mask, 1), IRG_BOOL);
  return cpu_select(builder, mask, cpu_real(builder, self->element, 0),
                    cpu_real(builder, self->element, -INFINITY));
}

// A mask that the heads share is turned into a bias once, if that stays in the cache.
static cpu_node *bias_over(cpu_builder *builder, const lowering *self, const cpu_dims *order) {
  cpu_node *mask = self->op->operands[IRG_MASK];
  irg_shape scores = cpu_loop_shape(&self->loops, order);
  if (cpu_count(mask) > MOST_KEPT_BIASES || cpu_count(mask) >= irg_shape_count(&scores))
    return mask_bias(builder, self, operand_over(builder, self, IRG_MASK, *order));
  return cpu_loop_view(builder, self->op, IRG_MASK, mask_bias(builder, self, mask), order);
}

static cpu_lambda score_lambda(cpu_builder *builder, const lowering *self) {
  const irg_attention *form = &self->form;
  cpu_dims order = cpu_loop_order(form->batch, form->queries, form->keys);
  cpu_node *scale = cpu_convert(builder, self->op->operands[IRG_SCALE], self->element);
  cpu_node *factor = cpu_materialize(builder, times(builder, scale, form->unit));
  cpu_node *bias = form->has_mask ? bias_over(builder, self, &order) : NULL;
  cpu_lambda lambda = cpu_lambda_new(builder, &self->element, 1, 1);
  cpu_node *score = lambda.parameters[0];
  if (!form->scales_last) score = cpu_binary(builder, IRG_OP_MULTIPLY, score, factor);
  score = apply_region(builder, self, score, &order);
  if (form->scales_last) score = cpu_binary(builder, IRG_OP_MULTIPLY, score, factor);
  if (bias) score = cpu_binary(builder, IRG_OP_ADD, score, bias);
  lambda.results[0] = score;
  return lambda;
}

static cpu_node *weight_of(cpu_builder *builder, const lowering *self, cpu_node *score,
                           cpu_node *maximum) {
  cpu_node *below = cpu_binary(builder, IRG_OP_SUBTRACT, score, maximum);
  return cpu_unary(builder, IRG_OP_EXPONENTIAL, times(builder, below, 1 / self->form.unit));
}

// Returns a view whose first dimensions are the batch. `inner` and `columns` are the product's.
static cpu_node *lay_out_factor(cpu_builder *builder, const lowering *self, int operand,
                                irg_loop_set inner, irg_loop_set columns,
                                right_factor *out_factor) {
  const irg_attention *form = &self->form;
  int64_t k = irg_loops_volume(&self->loops, inner);
  int64_t n = irg_loops_volume(&self->loops, columns);
  *out_factor = (right_factor){.is_transposed = operand == IRG_KEY, .blocking = {.k = k, .n = n}};
  out_factor->is_packed = self->element == IRG_F32 && cpu_count(self->op->operands[operand]) > 0 &&
                          irg_loops_volume(&self->loops, form->batch) > 0 &&
                          cpu_may(builder, CPU_PACKING);
  if (!out_factor->is_packed) {
    cpu_dims order = cpu_loop_order(form->batch, form->keys, operand == IRG_KEY ? inner : columns);
    return cpu_dense(builder, working_over(builder, self, operand, order));
  }
  out_factor->blocking = cpu_blocking_of(&builder->kernels->tile, k, n, CPU_GEMM_USUAL_DEPTH);
  cpu_node *view =
      operand_over(builder, self, operand, cpu_loop_order(form->batch, inner, columns));
  return cpu_pack(builder, &out_factor->blocking, cpu_factor(builder, view, IRG_F32),
                  __builtin_popcount(form->batch), __builtin_popcount(inner));
}

// Adds to `maxima` and `sums`, and returns the weighted sum of the values for each query.
static cpu_node *emit_bands(cpu_builder *builder, const lowering *self, cpu_node *maxima,
                            cpu_node *sums) {
  const irg_attention *form = &self->form;
  cpu_lambda score = score_lambda(builder, self);
  cpu_node *queries =
      cpu_dense(builder, working_over(builder, self, IRG_QUERY,
                                      cpu_loop_order(form->batch, form->queries, form->depth)));
  right_factor keys;
  right_factor values;
  cpu_node *key_view = lay_out_factor(builder, self, IRG_KEY, form->depth, form->keys, &keys);
  cpu_node *value_view =
      lay_out_factor(builder, self, IRG_VALUE, form->keys, form->values, &values);
  irg_shape shape = cpu_loop_shape(&self->loops, &self->outputs);
  cpu_node *weighted = cpu_allocate(builder, self->element, &shape);
  cpu_lambda weight = cpu_lambda_new(builder, (irg_element[]){self->element, self->element}, 2, 1);
  weight.results[0] = weight_of(builder, self, weight.parameters[0], weight.parameters[1]);

  keys.firsts = cpu_stream_of_dims(builder, key_view, 0, __builtin_popcount(form->batch));
  values.firsts = cpu_stream_of_dims(builder, value_view, 0, __builtin_popcount(form->batch));
  attention_step step = {
      .element = self->element,
      .bytes = irg_element_bytes(self->element),
      .query_count = irg_loops_volume(&self->loops, form->queries),
      .key_count = irg_loops_volume(&self->loops, form->keys),
      .depth = irg_loops_volume(&self->loops, form->depth),
      .value_count = irg_loops_volume(&self->loops, form->values),
      .queries = cpu_stream_of(builder, queries),
      .keys = keys,
      .values = values,
      .weighted = cpu_stream_of(builder, weighted),
      .maxima = cpu_stream_of(builder, maxima),
      .sums = cpu_stream_of(builder, sums),
      .score = cpu_formula_of_lambda(builder, &score),
      .weight = cpu_formula_of_lambda(builder, &weight),
      .maximum = builder->kernels->reduce_rows[IRG_OP_MAXIMUM][self->element],
      .sum = builder->kernels->reduce_rows[IRG_OP_ADD][self->element],
  };
  if (step.key_count > INT_MAX || step.depth > INT_MAX || step.value_count > INT_MAX)
    cpu_unsupported(builder, "the cpu backend lacks attention with a size of 2^31 or more");
  step.band = IRG_CLAMP(BAND_SCORES / IRG_MAX(step.key_count, 1), LEAST_BAND, MOST_BAND);
  step.band -= step.band % LEAST_BAND;
  int64_t rows = IRG_MIN(step.band, step.query_count);
  int64_t batch_count = irg_loops_volume(&self->loops, form->batch);
  cpu_emit(builder, run_band, &step, sizeof step,
           batch_count * IRG_CEIL_DIV(step.query_count, step.band),
           fixed_scratch_bytes(&step) + (size_t)rows * step.key_count * step.bytes);
  offer_rows(builder, &step, batch_count * step.query_count);
  return weighted;
}

// One number for each query, repeated along the values.
static cpu_node *along_values(cpu_builder *builder, const lowering *self, cpu_node *node) {
  irg_shape shape = cpu_loop_shape(&self->loops, &self->outputs);
  cpu_dims leading = {0};
  cpu_dims_append_others(&leading, self->rows.count, (irg_list){0}, (irg_list){0});
  return cpu_broadcast(builder, node, &shape, cpu_dims_list(&leading));
}

static void give(cpu_builder *builder, const lowering *self, int result, cpu_node *node,
                 const cpu_dims *order) {
  const cpu_op *op = self->op;
  irg_affine_map map = irg_op_map(op->scope->function, op->source, self->form.output + result);
  irg_shape shape = cpu_loop_shape(&self->loops, order);
  cpu_dims permutation = {.count = map.rank};
  for (int d = 0; d < map.rank; d++)
    permutation.items[d] = irg_list_find(cpu_dims_list(order), irg_affine_plain_loop(map, d));
  node = cpu_reshape(builder, cpu_convert(builder, node, op->result_types[result].element), &shape);
  op->results[result] = cpu_transpose(builder, node, cpu_dims_list(&permutation));
}

static cpu_node *filled(cpu_builder *builder, const lowering *self, cpu_node *value) {
  irg_shape shape = cpu_loop_shape(&self->loops, &self->rows);
  cpu_node *node = cpu_allocate(builder, self->element, &shape);
  cpu_store(builder, node, value);
  return node;
}

static cpu_node *add_decayed(cpu_builder *builder, cpu_node *node, cpu_node *earlier,
                             cpu_node *decay) {
  return cpu_binary(builder, IRG_OP_ADD, node,
                    cpu_binary(builder, IRG_OP_MULTIPLY, earlier, decay));
}

void cpu_lower_attention(cpu_builder *builder, const cpu_op *op) {
  lowering self = {op, irg_op_attention(op->scope->function, op->source), cpu_op_loops(op),
                   .element = IRG_F32};
  const irg_attention *form = &self.form;
  for (int i = 0; i < op->source->operand_count; i++) {
    if (i != IRG_SCALE && op->operands[i]->element == IRG_F64) self.element = IRG_F64;
  }
  self.rows = cpu_loop_order(form->batch, form->queries, 0);
  self.outputs = cpu_loop_order(form->batch, form->queries, form->values);
  cpu_node *before = form->is_online ? working_over(builder, &self, form->output + 1, self.rows)
                                     : cpu_real(builder, self.element, -INFINITY);
  cpu_node *maxima = filled(builder, &self, before);
  cpu_node *sums = filled(builder, &self, cpu_real(builder, self.element, 0));
  cpu_node *weighted = emit_bands(builder, &self, maxima, sums);
  if (!form->is_online) {
    weighted = cpu_binary(builder, IRG_OP_DIVIDE, weighted, along_values(builder, &self, sums));
    give(builder, &self, 0, weighted, &self.outputs);
    return;
  }
  cpu_node *decay = cpu_materialize(builder, weight_of(builder, &self, before, maxima));
  weighted =
      add_decayed(builder, weighted, working_over(builder, &self, form->output, self.outputs),
                  along_values(builder, &self, decay));
  sums =
      add_decayed(builder, sums, working_over(builder, &self, form->output + 2, self.rows), decay);
  give(builder, &self, 0, weighted, &self.outputs);
  give(builder, &self, 1, maxima, &self.rows);
  give(builder, &self, 2, sums, &self.rows);
}
