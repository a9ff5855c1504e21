// linalg.generic. Without reduction loops its region is fused elementwise work. With them it is a
// reduction if the region ends in one commutative op, and otherwise a fold in index order.
#include "backends/cpu/structured/structured.h"

typedef struct {
  const cpu_op *op;
  irg_shape loops;
  irg_loop_set parallel, reduced;
  cpu_dims kept;  // The parallel loops.
  int input_count;
  cpu_node **totals;  // By result, over the parallel loops: first the initial values.
} nest;

static cpu_node **operand_views(cpu_builder *builder, const nest *self, const cpu_dims *order) {
  const cpu_op *op = self->op;
  cpu_node **views = cpu_node_array(builder, op->source->operand_count);
  for (int i = 0; i < op->source->operand_count; i++)
    views[i] = cpu_loop_view(builder, op, i, op->operands[i], order);
  return views;
}

// What depends on no operand is a single element.
static cpu_node *spread(cpu_builder *builder, cpu_node *node, const irg_shape *shape) {
  if (cpu_count(node) == 1)
    return cpu_splat(builder, cpu_reshape(builder, node, CPU_SCALAR_SHAPE), shape);
  return cpu_reshape(builder, node, shape);
}

static void map(cpu_builder *builder, const nest *self) {
  cpu_inline_region(self->op->scope, self->op->source->regions,
                    operand_views(builder, self, &self->kept), self->totals);
}

// The terms are made as they are summed only if they lie in rows, or come straight from an operand.
// Otherwise they are stored first, which is done only if some operand is as large.
static bool reduce(cpu_builder *builder, const nest *self) {
  const cpu_op *op = self->op;
  irg_region body = op->source->regions[0];
  irg_value term = 0;
  const irg_op *combiner = irg_generic_combiner(&body, &term);
  int64_t largest = 0;
  for (int i = 0; i < self->input_count; i++)
    largest = IRG_MAX(largest, cpu_count(op->operands[i]));
  if (!combiner || irg_shape_count(&self->loops) > largest) return false;

  cpu_dims all = cpu_loop_order(self->parallel | self->reduced, 0, 0);
  cpu_dims reduced = cpu_loop_order(self->reduced, 0, 0);
  body.op_count--;
  body.yields = &term;
  cpu_node *terms = NULL;
  cpu_inline_region(op->scope, &body, operand_views(builder, self, &all), &terms);
  terms = spread(builder, terms, &self->loops);
  irg_element element = terms->element;
  cpu_reducer reducer = cpu_reducer_of_op(
      builder, combiner->opcode, element == IRG_BOOL ? element : cpu_wide_element(element));
  // A long reduction takes its initial values as one row.
  irg_shape row = {1, {cpu_count(self->totals[0])}};
  self->totals[0] = cpu_reshape(builder, self->totals[0], &row);
  cpu_reduce(builder, &reducer, &terms, cpu_dims_list(&reduced), self->totals);
  self->totals[0] = cpu_convert(builder, self->totals[0], element);
  return true;
}

typedef struct {
  cpu_formula body;          // From the totals to their next values. It loads the inputs itself.
  const cpu_stream *totals;  // Dense.
  int64_t width, length;
} fold_step;

enum { FOLD_BLOCK = CPU_BLOCK / 4, FOLD_BLOCK_BYTES = FOLD_BLOCK * CPU_WIDEST_ELEMENT };

static void run_fold(const void *context, int64_t task, const cpu_worker *worker) {
  const fold_step *step = context;
  int count = step->body.result_count;
  int64_t first = task * FOLD_BLOCK;
  int block = (int)IRG_MIN(step->width - first, FOLD_BLOCK);
  cpu_frame frame = cpu_frame_open(&step->body, worker->scratch);
  for (int i = 0; i < count; i++) frame.values[i] = cpu_stream_span(&step->totals[i], first, block);
  for (int64_t r = 0; r < step->length; r++) {
    // Two sets of blocks take turns, since a result may be another total as it was.
    char *next = frame.memory + step->body.frame_bytes + r % 2 * count * FOLD_BLOCK_BYTES;
    cpu_frame_evaluate(&frame, r * step->width + first, block, NULL);
    for (int64_t i = 0; i < count; i++) {
      memcpy(next + i * FOLD_BLOCK_BYTES, cpu_frame_result(&frame, (int)i),
             (size_t)block * step->totals[i].element_bytes);
    }
    for (int64_t i = 0; i < count; i++) frame.values[i] = next + i * FOLD_BLOCK_BYTES;
  }
  for (int i = 0; i < count; i++)
    cpu_stream_write(&step->totals[i], 0, first, block, frame.values[i]);
}

static void fold(cpu_builder *builder, const nest *self) {
  const irg_op *source = self->op->source;
  int count = source->result_count;
  irg_element *elements = IRG_ARENA_NEW(&builder->temporary, irg_element, count);
  for (int i = 0; i < count; i++) {
    self->totals[i] = cpu_copy(builder, self->totals[i]);
    elements[i] = self->totals[i]->element;
  }
  cpu_dims order = cpu_loop_order(self->reduced, self->parallel, 0);
  cpu_node **arguments = operand_views(builder, self, &order);
  cpu_lambda lambda = cpu_lambda_new(builder, elements, count, count);
  for (int i = 0; i < count; i++) arguments[self->input_count + i] = lambda.parameters[i];
  cpu_inline_region(self->op->scope, source->regions, arguments, lambda.results);

  cpu_stream *totals = IRG_ARENA_NEW(builder->arena, cpu_stream, count);
  for (int i = 0; i < count; i++) totals[i] = cpu_stream_of(builder, self->totals[i]);
  fold_step step = {cpu_formula_of_lambda(builder, &lambda), totals,
                    irg_loops_volume(&self->loops, self->parallel),
                    irg_loops_volume(&self->loops, self->reduced)};
  cpu_emit(builder, run_fold, &step, sizeof step, IRG_CEIL_DIV(step.width, FOLD_BLOCK),
           step.body.frame_bytes + (size_t)2 * count * FOLD_BLOCK_BYTES);
}

// Elements of the output that its map never reaches keep their first values.
static cpu_node *place_result(cpu_builder *builder, const nest *self, int result) {
  const cpu_op *op = self->op;
  int operand = self->input_count + result;
  irg_affine_map map = irg_op_map(op->scope->function, op->source, operand);
  irg_shape shape = cpu_loop_shape(&self->loops, &self->kept);
  cpu_node *totals = spread(builder, self->totals[result], &shape);
  if (irg_affine_is_projection(map)) {
    cpu_dims permutation = {.count = map.rank};
    for (int d = 0; d < map.rank; d++)
      permutation.items[d] =
          irg_list_find(cpu_dims_list(&self->kept), irg_affine_plain_loop(map, d));
    return cpu_transpose(builder, totals, cpu_dims_list(&permutation));
  }
  cpu_node *whole = cpu_allocate(builder, totals->element, &op->operands[operand]->shape);
  cpu_store(builder, whole, op->operands[operand]);
  cpu_store(builder, cpu_loop_view(builder, op, operand, whole, &self->kept), totals);
  return whole;
}

void cpu_lower_generic(cpu_builder *builder, const cpu_op *op) {
  const irg_op *source = op->source;
  nest self = {
      .op = op,
      .loops = cpu_op_loops(op),
      .parallel =
          irg_affine_loops(irg_op_map(op->scope->function, source, source->operand_count - 1)),
      .input_count = source->operand_count - source->result_count,
  };
  if (irg_shape_count(&self.loops) == 0) {
    for (int i = 0; i < source->result_count; i++)
      op->results[i] = op->operands[self.input_count + i];
    return;
  }
  self.reduced = ((1U << self.loops.rank) - 1) & ~self.parallel;
  self.kept = cpu_loop_order(self.parallel, 0, 0);
  self.totals = operand_views(builder, &self, &self.kept) + self.input_count;
  if (!self.reduced) {
    map(builder, &self);
  } else if (!reduce(builder, &self)) {
    fold(builder, &self);
  }
  for (int i = 0; i < source->result_count && !builder->failed; i++)
    op->results[i] = place_result(builder, &self, i);
}
