// dot_general, as a matrix product of views, and the types that contractions are summed in.
#include "backends/cpu/ops/product.h"

static irg_element summing_element(irg_element lhs, irg_element rhs, irg_element result) {
  unsigned kinds = irg_elements[lhs].kind | irg_elements[rhs].kind | irg_elements[result].kind;
  bool is_double = irg_element_part(lhs) == IRG_F64 || irg_element_part(rhs) == IRG_F64 ||
                   irg_element_part(result) == IRG_F64;
  if (kinds & IRG_KIND_COMPLEX) return is_double ? IRG_C128 : IRG_C64;
  if (kinds & IRG_KIND_FLOAT) return is_double ? IRG_F64 : IRG_F32;
  return cpu_wide_element(result);
}

void cpu_convert_factors(cpu_builder *builder, const cpu_op *op) {
  cpu_node **operands = op->operands;
  irg_element element =
      summing_element(operands[0]->element, operands[1]->element, op->result_types[0].element);
  for (int i = 0; i < 2; i++) operands[i] = cpu_convert(builder, operands[i], element);
}

static double largest_magnitude(irg_element element) {
  return IRG_MAX(-(double)irg_element_min(element), (double)irg_element_max(element));
}

// Floats multiply far faster than integers, and as exactly while every sum fits their mantissa.
irg_element cpu_prepare_factors(cpu_builder *builder, const cpu_op *op, int64_t terms) {
  cpu_node **operands = op->operands;
  const irg_type *type = &op->result_types[0];
  bool pays = (double)irg_shape_count(&type->shape) * (double)terms >= CPU_SMALL_PRODUCT &&
              cpu_may(builder, CPU_PACKING) && irg_element_is(type->element, IRG_KIND_INTEGER);
  double largest_sum = (double)terms;
  for (int i = 0; i < 2; i++) {
    pays = pays && irg_element_is(operands[i]->element, IRG_KIND_INTEGER);
    if (pays) largest_sum *= largest_magnitude(operands[i]->element);
  }
  if (!pays || largest_sum > 0x1p53) {
    cpu_convert_factors(builder, op);
    return operands[0]->element;
  }
  bool fits_single = largest_sum <= 0x1p24;
  for (int i = 0; i < 2; i++)
    operands[i] = cpu_convert(builder, operands[i], fits_single ? IRG_F32 : IRG_F64);
  return fits_single ? IRG_I32 : IRG_I64;
}

cpu_node *cpu_dot(cpu_builder *builder, const irg_op *source, cpu_node *lhs, cpu_node *rhs,
                  const irg_shape *shape) {
  irg_list lhs_batching = irg_op_list(source, IRG_ATTR_LHS_BATCHING);
  irg_list rhs_batching = irg_op_list(source, IRG_ATTR_RHS_BATCHING);
  irg_list lhs_contracting = irg_op_list(source, IRG_ATTR_LHS_CONTRACTING);
  irg_list rhs_contracting = irg_op_list(source, IRG_ATTR_RHS_CONTRACTING);
  cpu_dims lhs_order = {0};
  cpu_dims_append(&lhs_order, lhs_batching);
  cpu_dims_append_others(&lhs_order, lhs->shape.rank, lhs_batching, lhs_contracting);
  cpu_dims_append(&lhs_order, lhs_contracting);
  cpu_dims rhs_order = {0};
  cpu_dims_append(&rhs_order, rhs_batching);
  cpu_dims_append(&rhs_order, rhs_contracting);
  cpu_dims_append_others(&rhs_order, rhs->shape.rank, rhs_batching, rhs_contracting);

  irg_element element = lhs->element;
  lhs = cpu_transpose(builder, cpu_factor(builder, lhs, element), cpu_dims_list(&lhs_order));
  rhs = cpu_transpose(builder, cpu_factor(builder, rhs, element), cpu_dims_list(&rhs_order));
  return cpu_reshape(
      builder, cpu_matmul(builder, lhs, rhs, lhs_batching.count, lhs_contracting.count, false),
      shape);
}

void cpu_lower_dot_general(cpu_builder *builder, const cpu_op *op) {
  const irg_type *type = &op->result_types[0];
  irg_list contracting = irg_op_list(op->source, IRG_ATTR_LHS_CONTRACTING);
  int64_t terms = 1;
  for (int i = 0; i < contracting.count; i++)
    terms *= op->operands[0]->shape.dims[contracting.items[i]];
  irg_element sums = cpu_prepare_factors(builder, op, terms);
  cpu_node *product = cpu_dot(builder, op->source, op->operands[0], op->operands[1], &type->shape);
  op->results[0] = cpu_convert(builder, cpu_convert(builder, product, sums), type->element);
}
