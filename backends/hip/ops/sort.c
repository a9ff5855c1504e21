// sort and top_k, by a bitonic network on the elements' offsets.
#include "backends/hip/ops/ops.h"

// Each column meets the one whose number differs in the bits of `mask`, unless that is past the
// end. Both of a pair ask the same question, so whatever the answer the offsets stay a permutation.
// Asking whether the later element comes first makes the sort stable.
static hip_view exchange(hip_plan *plan, hip_view order, int64_t mask, hip_order precedes,
                         const void *context) {
  const irg_shape *shape = &order.shape;
  hip_view column = hip_iota(plan, IRG_I32, shape, 1),
           partner = hip_with(plan, HIP_XOR, column, mask);
  partner = hip_select(
      plan, hip_compare(plan, partner, HIP_LESS, hip_number(plan, IRG_I32, shape->dims[1])),
      partner, column);
  hip_view row_starts =
      hip_offsets(plan, &(hip_view){.shape = *shape, .strides = {shape->dims[1]}});
  hip_view other = hip_take(plan, order, hip_binary(plan, HIP_ADD, row_starts, partner));
  hip_view earlier = hip_binary(plan, HIP_MINIMUM, order, other),
           later = hip_binary(plan, HIP_MAXIMUM, order, other);
  hip_view takes_later = hip_compare(plan, hip_compare(plan, column, HIP_LESS, partner), HIP_EQUAL,
                                     precedes(context, later, earlier));
  return hip_select(plan, takes_later, later, earlier);
}

hip_view hip_sort_offsets(hip_plan *plan, int64_t rows, int64_t columns, hip_order precedes,
                          const void *context) {
  hip_view order = hip_view_dense(NULL, IRG_I32, &(irg_shape){2, {rows, columns}}), turns[2];
  order = hip_dense(plan, hip_offsets(plan, &order));
  int count = 0;
  for (int64_t run = 1; run < columns && rows > 0; run *= 2) {
    for (int64_t gap = run; gap > 0 && !plan->failed; gap /= 2, count++) {
      hip_view next = exchange(plan, order, gap == run ? 2 * run - 1 : gap, precedes, context);
      if (count < 2) turns[count] = hip_new(plan, IRG_I32, &order.shape, next.buffer->is_constant);
      order = turns[count % 2];
      hip_copy(plan, next, order);
    }
  }
  return order;
}

typedef struct {
  const hip_op *op;
  hip_view *keys;  // Dense, with the sorted dimension last.
} sorting;

static hip_view ask_comparator(const void *context, hip_view left, hip_view right) {
  const sorting *self = context;
  const hip_op *op = self->op;
  hip_view *arguments = IRG_NEW(hip_view, 2 * (size_t)op->source->operand_count), answer;
  for (int i = 0; i < 2 * op->source->operand_count; i++)
    arguments[i] = hip_take(op->plan, self->keys[i / 2], i % 2 ? right : left);
  hip_apply_region(op->scope, op->source->regions, arguments, &answer);
  free(arguments);
  return answer;
}

static hip_view is_larger(const void *context, hip_view left, hip_view right) {
  const sorting *self = context;
  hip_plan *plan = self->op->plan;
  return hip_compare(plan, hip_take(plan, *self->keys, left), HIP_GREATER,
                     hip_take(plan, *self->keys, right));
}

static hip_view sort_last_dimension(const sorting *self, hip_order precedes) {
  const irg_shape *shape = &self->keys->shape;
  int last = shape->rank - 1;
  hip_plan *plan = self->op->plan;
  return hip_reshape(
      plan,
      hip_sort_offsets(plan, irg_shape_product(shape, 0, last), shape->dims[last], precedes, self),
      shape);
}

void hip_lower_sort(const hip_op *op) {
  int count = op->source->operand_count, rank = op->operands->shape.rank;
  int64_t dimension = irg_op_sort_dimension(op->source, rank), places[IRG_MAX_RANK];
  for (int d = 0; d < rank; d++) places[d] = d == rank - 1 ? dimension : d + (d >= dimension);
  sorting self = {op, IRG_NEW(hip_view, count)};
  for (int i = 0; i < count; i++)
    self.keys[i] = hip_dense(op->plan, hip_view_transpose(&op->operands[i], places));
  hip_view order = sort_last_dimension(&self, ask_comparator);
  for (int i = 0; i < count; i++) {
    hip_view sorted = hip_take(op->plan, self.keys[i], order);
    op->results[i] = hip_view_broadcast(&sorted, &op->operands->shape, places);
  }
  free(self.keys);
}

void hip_lower_top_k(const hip_op *op) {
  hip_plan *plan = op->plan;
  hip_view values = hip_dense(plan, op->operands[0]),
           keys = hip_dense(plan, hip_total_order(plan, values));
  hip_view order = sort_last_dimension(&(sorting){op, &keys}, is_larger);
  int last = values.shape.rank - 1;
  hip_view_narrow(&order, last, 0, op->result_types->shape.dims[last], 1);
  op->results[0] = hip_take(plan, values, order);
  op->results[1] = hip_convert(plan, hip_with(plan, HIP_REMAINDER, order, values.shape.dims[last]),
                               op->result_types[1].element);
}
