// reduce and dot_general.
#include "backends/hip/ops/ops.h"

// Puts the dimensions in `leading` first, those in `trailing` last, and the rest between.
static hip_view arrange(const hip_view *view, irg_list leading, irg_list trailing) {
  int64_t order[IRG_MAX_RANK];
  int count = 0;
  for (int i = 0; i < leading.count; i++) order[count++] = leading.items[i];
  for (int d = 0; d < view->shape.rank; d++) {
    if (!irg_list_has(leading, d) && !irg_list_has(trailing, d)) order[count++] = d;
  }
  for (int i = 0; i < trailing.count; i++) order[count++] = trailing.items[i];
  return hip_view_transpose(view, order);
}

// The region must be one op that commutes, on its two parameters.
static bool find_combiner(const irg_region *region, hip_operation *out_operation) {
  const irg_op *op = region->ops;
  IRG_TRY(region->parameter_count == 2 && region->op_count == 1 && op->operand_count == 2 &&
          hip_find_operation(op->opcode, out_operation) && region->yields[0] == op->first_result);
  int side = op->operands[0] == region->parameters[1];
  IRG_TRY(op->operands[side] == region->parameters[0] &&
          op->operands[1 - side] == region->parameters[1]);
  switch (*out_operation) {
    case HIP_ADD:
    case HIP_MULTIPLY:
    case HIP_MAXIMUM:
    case HIP_MINIMUM:
    case HIP_AND:
    case HIP_OR:
    case HIP_XOR: return true;
    default: return false;
  }
}

void hip_lower_reduce(const hip_op *op) {
  hip_operation operation;
  if (!find_combiner(op->source->regions, &operation)) {
    hip_refuse(op->plan, "with a body other than add, multiply, maximum, minimum, and, or or xor");
    return;
  }
  irg_element element = op->result_types->element;
  irg_list dimensions = irg_op_list(op->source, IRG_ATTR_DIMENSIONS);
  hip_view input = hip_convert(op->plan, op->operands[0], element);
  hip_view initial = hip_convert(op->plan, op->operands[1], element);
  *op->results = hip_reduce(op->plan, operation, arrange(&input, (irg_list){0}, dimensions),
                            input.shape.rank - dimensions.count, &initial);
}

static hip_view factor(const hip_op *op, int index, irg_key batching, irg_key contracting) {
  irg_list batch = irg_op_list(op->source, batching), depth = irg_op_list(op->source, contracting);
  hip_view view = arrange(&op->operands[index], batch, depth);
  return hip_as_matrices(op->plan, view, batch.count, view.shape.rank - batch.count - depth.count);
}

void hip_lower_dot(const hip_op *op) {
  const irg_type *type = op->result_types;
  if (irg_op_attribute(op->source, IRG_ATTR_ACCUMULATION_TYPE)) {
    hip_refuse(op->plan, "with an algorithm");
  }
  hip_view a = factor(op, 0, IRG_ATTR_LHS_BATCHING, IRG_ATTR_LHS_CONTRACTING);
  hip_view b = factor(op, 1, IRG_ATTR_RHS_BATCHING, IRG_ATTR_RHS_CONTRACTING);
  hip_view sums = hip_matmul(op->plan, a, b);
  irg_element_kind kind = sums.element == IRG_I32 ? IRG_KIND_INTEGER : IRG_KIND_FLOAT;
  if (!irg_element_is(type->element, kind) || irg_element_bytes(type->element) > 4) {
    hip_refuse(op->plan, "from %s to %s", irg_element_name(a.element),
               irg_element_name(type->element));
  }
  *op->results = hip_convert(op->plan, hip_reshape(op->plan, sums, &type->shape), type->element);
}
