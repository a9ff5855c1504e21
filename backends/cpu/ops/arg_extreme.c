// Argmax and argmin of long rows. Frameworks spell their regions in many ways, which differ on ties
// and on NaN. So vector kernels only find the elements that can matter, and the region itself
// decides among those.
#include <string.h>

#include "backends/cpu/ops/ops.h"

enum { VALUE, INDEX, BOOLEAN, SHORTEST_ROW = 128 };

// A scalar of a region that only compares and chooses, which sees no more of it than its rank.
typedef struct {
  int kind, rank;
} token;

static bool holds(irg_direction direction, int a, int b) {
  const bool answers[] = {[IRG_EQ] = a == b, [IRG_NE] = a != b, [IRG_GE] = a >= b,
                          [IRG_GT] = a > b,  [IRG_LE] = a <= b, [IRG_LT] = a < b};
  return answers[direction];
}

// False for any other op, and for those that tell the two zeros apart.
static bool apply(const irg_op *op, const token *in, token *out) {
  int a = in[0].rank, b = in[1].rank;
  bool are_indices = in[0].kind == INDEX && in[1].kind == INDEX;
  *out = in[0];
  switch (op->opcode) {
    case IRG_OP_SELECT: *out = in[a ? 1 : 2]; return in[0].kind == BOOLEAN;
    case IRG_OP_NOT: out->rank = !a; return in[0].kind == BOOLEAN;
    case IRG_OP_AND: out->rank = a && b; return in[0].kind == BOOLEAN && in[1].kind == BOOLEAN;
    case IRG_OP_OR: out->rank = a || b; return in[0].kind == BOOLEAN && in[1].kind == BOOLEAN;
    case IRG_OP_MAXIMUM: out->rank = IRG_MAX(a, b); return are_indices;
    case IRG_OP_MINIMUM: out->rank = IRG_MIN(a, b); return are_indices;
    case IRG_OP_COMPARE:
      *out = (token){BOOLEAN, holds((irg_direction)irg_op_integer(op, IRG_ATTR_DIRECTION), a, b)};
      return in[0].kind == in[1].kind &&
             irg_op_integer(op, IRG_ATTR_COMPARE_TYPE) != IRG_COMPARE_TOTALORDER;
    default: return false;
  }
}

enum { PARAMETERS = 4, MOST_OPS = 32 };

// `tokens` has one for each parameter, and then one for each op.
static bool look_up(const irg_region *region, const token *tokens, irg_value value, token *out) {
  for (int i = 0; i < PARAMETERS + region->op_count; i++) {
    if (value !=
        (i < PARAMETERS ? region->parameters[i] : region->ops[i - PARAMETERS].first_result))
      continue;
    *out = tokens[i];
    return true;
  }
  return false;
}

static bool interpret(const irg_region *region, token *tokens, token *out_yields) {
  for (int i = 0; i < region->op_count; i++) {
    const irg_op *op = &region->ops[i];
    token in[3] = {0};
    IRG_TRY(op->operand_count <= IRG_COUNT_OF(in));
    for (int k = 0; k < op->operand_count; k++)
      IRG_TRY(look_up(region, tokens, op->operands[k], &in[k]));
    IRG_TRY(apply(op, in, &tokens[PARAMETERS + i]));
  }
  return look_up(region, tokens, region->yields[VALUE], &out_yields[VALUE]) &&
         look_up(region, tokens, region->yields[INDEX], &out_yields[INDEX]);
}

// Whether the better value always wins with its index, and a tie gives a value and an index.
static bool prefers(const irg_region *region, irg_opcode extreme) {
  IRG_TRY(region->parameter_count == PARAMETERS && region->op_count <= MOST_OPS);
  for (int value = -1; value <= 1; value++) {
    for (int index = -1; index <= 1; index++) {
      token tokens[PARAMETERS + MOST_OPS] = {
          {VALUE, 0}, {INDEX, 0}, {VALUE, value}, {INDEX, index}};
      token yields[2];
      IRG_TRY(interpret(region, tokens, yields) && yields[VALUE].kind == VALUE &&
              yields[INDEX].kind == INDEX);
      const token *winner = (value > 0) == (extreme == IRG_OP_MAXIMUM) ? tokens + 2 : tokens;
      IRG_TRY(value == 0 || (yields[VALUE].rank == winner[VALUE].rank &&
                             yields[INDEX].rank == winner[INDEX].rank));
    }
  }
  return true;
}

// Then only the first and the last of equal values can win.
static bool counts_up(cpu_builder *builder, cpu_node *indices) {
  int last = indices->shape.rank - 1;
  IRG_TRY(indices->buffer && indices->constant &&
          irg_element_is(indices->element, IRG_KIND_INTEGER));
  for (int d = 0; d < last; d++) {
    IRG_TRY(indices->shape.dims[d] == 1 || indices->strides[d] == 0);
    indices = cpu_slice(builder, indices, d, 0, 1, 1);
  }
  const int64_t *row = (const int64_t *)cpu_constant_data(builder, cpu_index(builder, indices));
  for (int64_t i = 0; row && i < indices->shape.dims[last]; i++) IRG_TRY(row[i] == i);
  return row != NULL;
}

typedef struct {
  cpu_formula elements;  // Values, indices, and the values in their wide type.
  cpu_formula combine;
  cpu_row_kernel *extreme;
  cpu_kernel *equals;
  int wide_bytes;
  cpu_stream totals[2];  // Dense.
  int64_t length, row_count, rows_per_task;
} search_step;

typedef struct {
  const search_step *step;
  cpu_frame elements, combine;
  char *bests;  // A block of them, and after it one of booleans.
} search;

// Gives the region one element of the present block.
static void offer(const search *self, int64_t row, int64_t at) {
  const cpu_stream *totals = self->step->totals;
  for (int i = VALUE; i <= INDEX; i++) {
    self->combine.values[i] = cpu_stream_span(&totals[i], row, 1);
    self->combine.values[2 + i] =
        (const char *)cpu_frame_result(&self->elements, i) + at * totals[i].element_bytes;
  }
  cpu_frame_evaluate(&self->combine, 0, 1, NULL);
  for (int i = VALUE; i <= INDEX; i++) {
    memmove(cpu_stream_span(&totals[i], row, 1), cpu_frame_result(&self->combine, i),
            totals[i].element_bytes);
  }
}

static bool are_equal(const search_step *step, const void *a, const void *b) {
  uint8_t answer = 0;
  step->equals(&answer, a, b, NULL, 1, 0);
  return answer;
}

static void search_row(const search *self, int64_t row) {
  const search_step *step = self->step;
  _Alignas(CPU_WIDEST_ELEMENT) char best[CPU_WIDEST_ELEMENT], blocks_best[CPU_WIDEST_ELEMENT];
  for (int64_t first = 0; first < step->length; first += CPU_BLOCK) {
    int count = (int)IRG_MIN(step->length - first, CPU_BLOCK);
    cpu_frame_evaluate(&self->elements, row * step->length + first, count, NULL);
    const void *values = cpu_frame_result(&self->elements, 2);
    memcpy(blocks_best, values, step->wide_bytes);
    step->extreme(blocks_best, values, 1, count);
    if (first == 0) memcpy(best, blocks_best, step->wide_bytes);
    step->extreme(best, blocks_best, 1, 1);
    if (are_equal(step, best, blocks_best)) {
      char *is_best = self->bests + CPU_BLOCK_BYTES;
      cpu_repeat_each(best, 1, count, step->wide_bytes, self->bests);
      step->equals(is_best, values, self->bests, NULL, count, 0);
      offer(self, row, (char *)memchr(is_best, true, count) - is_best);
      offer(self, row, (char *)memrchr(is_best, true, count) - is_best);
    } else if (!are_equal(step, best, best)) {
      // From a NaN on, only the region knows what matters.
      for (int i = 0; i < count; i++) offer(self, row, i);
    }
  }
}

static void run_search(const void *context, int64_t task, const cpu_worker *worker) {
  const search_step *step = context;
  search self = {step, cpu_frame_open(&step->elements, worker->scratch),
                 cpu_frame_open(&step->combine, worker->scratch + step->elements.frame_bytes),
                 worker->scratch + step->elements.frame_bytes + step->combine.frame_bytes};
  int64_t end = IRG_MIN((task + 1) * step->rows_per_task, step->row_count);
  for (int64_t row = task * step->rows_per_task; row < end; row++) search_row(&self, row);
}

bool cpu_find_arg_extreme(cpu_builder *builder, const cpu_op *op, const cpu_lambda *combine,
                          cpu_node **totals) {
  const irg_region *region = op->source->regions;
  const irg_shape *shape = &op->operands[VALUE]->shape;
  irg_list dimensions = irg_op_list(op->source, IRG_ATTR_DIMENSIONS);
  IRG_TRY(dimensions.count == 1 && dimensions.items[0] == shape->rank - 1 &&
          shape->dims[shape->rank - 1] >= SHORTEST_ROW && irg_shape_count(shape) > 0);
  irg_opcode extreme = prefers(region, IRG_OP_MAXIMUM) ? IRG_OP_MAXIMUM : IRG_OP_MINIMUM;
  irg_element wide = cpu_wide_element(combine->parameters[VALUE]->element);
  IRG_TRY(prefers(region, extreme) && builder->kernels->reduce_rows[extreme][wide] &&
          combine->parameters[INDEX]->element == op->operands[INDEX]->element &&
          counts_up(builder, op->operands[INDEX]));

  irg_shape rows = cpu_shape_without(shape, shape->rank - 1);
  cpu_node *elements[3];
  for (int i = VALUE; i <= INDEX; i++) {
    irg_element element = combine->parameters[i]->element;
    elements[i] = cpu_convert(builder, cpu_for_reading(builder, op->operands[i]), element);
    totals[i] = cpu_fresh_totals(builder, cpu_convert(builder, totals[i], element), &rows);
  }
  elements[2] = cpu_widen(builder, elements[VALUE]);
  search_step step = {
      .elements = cpu_formula_of(builder, elements, IRG_COUNT_OF(elements)),
      .combine = cpu_formula_of_lambda(builder, combine),
      .extreme = builder->kernels->reduce_rows[extreme][wide],
      .equals = builder->kernels->compare[IRG_EQ][wide],
      .wide_bytes = irg_element_bytes(wide),
      .totals = {cpu_stream_of(builder, totals[VALUE]), cpu_stream_of(builder, totals[INDEX])},
      .length = shape->dims[shape->rank - 1],
      .row_count = irg_shape_count(&rows),
  };
  step.rows_per_task = IRG_CEIL_DIV(CPU_TASK_ELEMENTS, step.length);
  cpu_emit(builder, run_search, &step, sizeof step,
           IRG_CEIL_DIV(step.row_count, step.rows_per_task),
           step.elements.frame_bytes + step.combine.frame_bytes + CPU_BLOCK_BYTES + CPU_BLOCK);
  return true;
}
