// ragged_dot, as one whole product for each group, with what lies outside the group masked.
#include "backends/cpu/ops/ops.h"

typedef struct {
  cpu_builder *builder;
  cpu_node *sizes;  // [prefix..., group], as i64. The prefix may be absent.
  int64_t length;   // Of the ragged dimension.
  int next;
  cpu_node *start, *end;  // Of the current group, for each prefix.
} group_cursor;

static bool next_group(group_cursor *group) {
  cpu_builder *builder = group->builder;
  int last = group->sizes->shape.rank - 1;
  if (builder->failed || group->next == group->sizes->shape.dims[last]) return false;
  irg_shape prefix = cpu_shape_without(&group->sizes->shape, last);
  cpu_node *zero = cpu_integer(builder, IRG_I64, 0);
  cpu_node *size =
      cpu_reshape(builder, cpu_slice(builder, group->sizes, last, group->next++, 1, 1), &prefix);
  size = cpu_clamp(builder, zero, size, cpu_integer(builder, IRG_I64, group->length));
  group->start = group->end ? group->end : cpu_splat(builder, zero, &prefix);
  group->end = cpu_binary(builder, IRG_OP_ADD, group->start, size);
  return true;
}

// `node` within the group, and `outside` elsewhere. `dims` are the node's dimensions for the
// prefix, and `dims[ragged]` is its ragged one.
static cpu_node *masked(const group_cursor *group, cpu_node *node, cpu_node *outside,
                        const cpu_dims *dims, int ragged) {
  cpu_builder *builder = group->builder;
  irg_list prefix = {group->start->shape.rank, dims->items};
  cpu_node *index = cpu_iota(builder, IRG_I64, &node->shape, (int)dims->items[ragged]);
  cpu_node *reached = cpu_compare(builder, IRG_GE, index,
                                  cpu_broadcast(builder, group->start, &node->shape, prefix));
  cpu_node *not_passed =
      cpu_compare(builder, IRG_LT, index, cpu_broadcast(builder, group->end, &node->shape, prefix));
  return cpu_select(builder, cpu_binary(builder, IRG_OP_AND, reached, not_passed), node, outside);
}

// Each group of rows has its own rhs.
static cpu_node *by_rows(const cpu_op *op, group_cursor *group, int ragged) {
  cpu_builder *builder = group->builder;
  const irg_shape *shape = &op->result_types[0].shape;
  int group_dimension = (int)irg_op_integer(op->source, IRG_ATTR_RHS_GROUP);
  cpu_dims dims = cpu_leading_dims(shape->rank);
  cpu_node *result = cpu_splat(builder, cpu_integer(builder, op->operands[0]->element, 0), shape);
  for (int i = 0; next_group(group); i++) {
    cpu_node *rhs = cpu_slice(builder, op->operands[1], group_dimension, i, 1, 1);
    cpu_node *product = cpu_dot(builder, op->source, op->operands[0], rhs, shape);
    result = cpu_copy(builder, masked(group, product, result, &dims, ragged));
  }
  return result;
}

static cpu_dims summed_dims(const irg_op *source, irg_key batching, irg_key contracting) {
  cpu_dims dims = {0};
  cpu_dims_append(&dims, irg_op_list(source, batching));
  cpu_dims_append(&dims, irg_op_list(source, contracting));
  return dims;
}

// Each group of terms has its own result. Both factors are masked, as either may hold a NaN.
static cpu_node *by_terms(const cpu_op *op, group_cursor *group, int64_t lhs_ragged) {
  cpu_builder *builder = group->builder;
  cpu_dims lhs_dims = summed_dims(op->source, IRG_ATTR_LHS_BATCHING, IRG_ATTR_LHS_CONTRACTING);
  cpu_dims rhs_dims = summed_dims(op->source, IRG_ATTR_RHS_BATCHING, IRG_ATTR_RHS_CONTRACTING);
  int ragged = irg_list_find(cpu_dims_list(&lhs_dims), lhs_ragged);
  cpu_node *zero = cpu_integer(builder, op->operands[0]->element, 0);
  cpu_node *result = cpu_allocate(builder, zero->element, &op->result_types[0].shape);
  for (int i = 0; next_group(group); i++) {
    cpu_node *lhs = masked(group, op->operands[0], zero, &lhs_dims, ragged);
    cpu_node *rhs = masked(group, op->operands[1], zero, &rhs_dims, ragged);
    cpu_node *part = cpu_slice(builder, result, 0, i, 1, 1);
    cpu_store(builder, part, cpu_dot(builder, op->source, lhs, rhs, &part->shape));
  }
  return result;
}

void cpu_lower_ragged_dot(cpu_builder *builder, const cpu_op *op) {
  irg_list batching = irg_op_list(op->source, IRG_ATTR_LHS_BATCHING);
  int64_t lhs_ragged = irg_op_integer(op->source, IRG_ATTR_LHS_RAGGED);
  if (irg_list_has(batching, lhs_ragged)) {
    cpu_lower_dot_general(builder, op);  // Batches are apart, however they are grouped.
    return;
  }
  const irg_shape *lhs = &op->operands[0]->shape;
  cpu_dims rows = {0};
  cpu_dims_append(&rows, batching);
  cpu_dims_append_others(&rows, lhs->rank, batching,
                         irg_op_list(op->source, IRG_ATTR_LHS_CONTRACTING));
  int ragged_row = irg_list_find(cpu_dims_list(&rows), lhs_ragged);

  group_cursor group = {.builder = builder,
                        .sizes = cpu_index(builder, op->operands[2]),
                        .length = lhs->dims[lhs_ragged]};
  cpu_convert_factors(builder, op);
  cpu_node *result =
      ragged_row >= 0 ? by_rows(op, &group, ragged_row) : by_terms(op, &group, lhs_ragged);
  op->results[0] = cpu_convert(builder, result, op->result_types[0].element);
}
