// Lazy elementwise nodes, for every element type, from the kernels of the wide ones.
#include "backends/cpu/compiler/node.h"

static cpu_node *new_call(cpu_builder *builder, cpu_node result, cpu_node **operands) {
  result.operands = IRG_ARENA_COPY(&builder->temporary, operands, result.operand_count);
  result.shape = operands[0]->shape;
  for (int i = 0; i < result.operand_count; i++) {
    const cpu_node *operand = result.operands[i];
    bool is_larger = cpu_count(operand) != 1 || operand->shape.rank > result.shape.rank;
    if (cpu_count(&result) == 1 && is_larger) result.shape = operand->shape;
    result.constant &= operand->constant;
    result.height = IRG_MAX(result.height, operand->height + 1);
  }
  return cpu_node_clone(builder, &result);
}

cpu_node *cpu_apply(cpu_builder *builder, cpu_kernel *kernel, int parameter, irg_element element,
                    cpu_node *first, cpu_node *second, cpu_node *third) {
  cpu_node result = {.element = element,
                     .constant = true,
                     .kernel = kernel,
                     .operand_count = 1 + (second != NULL) + (third != NULL),
                     .parameter = parameter};
  return new_call(builder, result, (cpu_node *[]){first, second, third});
}

cpu_node *cpu_apply_routine(cpu_builder *builder, const cpu_routine *routine, irg_element element,
                            cpu_node **operands, int count) {
  return new_call(builder,
                  (cpu_node){.element = element, .routine = routine, .operand_count = count},
                  operands);
}

static cpu_node *scalar(cpu_builder *builder, irg_element given, const void *value,
                        irg_element element) {
  void *kept = irg_arena_copy(builder->arena, value, 1, irg_element_bytes(given));
  cpu_node *literal = cpu_literal(builder, given, CPU_SCALAR_SHAPE, kept);
  return cpu_materialize(builder, cpu_convert(builder, literal, element));
}

cpu_node *cpu_integer(cpu_builder *builder, irg_element element, int64_t value) {
  return scalar(builder, IRG_I64, &value, element);
}

cpu_node *cpu_real(cpu_builder *builder, irg_element element, double value) {
  return scalar(builder, IRG_F64, &value, element);
}

// Between two types that have a kernel.
static cpu_node *convert_directly(cpu_builder *builder, cpu_node *node, irg_element element) {
  if (node->element == element) return node;
  irg_element narrower = cpu_bytes(node) < irg_element_bytes(element) ? node->element : element;
  return cpu_apply(builder, builder->kernels->convert[node->element][element], (int)narrower,
                   element, node, NULL, NULL);
}

static bool is_constant_splat(const cpu_node *node) {
  IRG_TRY(node->buffer && node->constant && cpu_count(node) > 1);
  for (int d = 0; d < node->shape.rank; d++)
    IRG_TRY(node->strides[d] == 0 || node->shape.dims[d] == 1);
  return true;
}

cpu_node *cpu_widen(cpu_builder *builder, cpu_node *node) {
  irg_element wide = cpu_wide_element(node->element);
  if (wide == node->element) return node;
  if (is_constant_splat(node))
    return cpu_splat(builder, cpu_widen(builder, cpu_first_element(builder, node)), &node->shape);
  cpu_kernel *round_trip = builder->kernels->round_to[node->element];
  if (!round_trip || node->kernel != builder->kernels->convert[wide][node->element])
    return convert_directly(builder, node, wide);
  cpu_node *rounded = cpu_apply(builder, round_trip, 0, wide, node->operands[0], NULL, NULL);
  rounded->shape = node->shape;
  return rounded;
}

cpu_node *cpu_convert(cpu_builder *builder, cpu_node *node, irg_element element) {
  if (node->element == element) return node;
  bool to_complex = irg_element_is(element, IRG_KIND_COMPLEX);
  if (irg_element_is(node->element, IRG_KIND_COMPLEX)) {
    if (to_complex) return convert_directly(builder, node, element);
    return cpu_convert(builder, cpu_unary(builder, IRG_OP_REAL, node), element);
  }
  if (to_complex) {
    return cpu_binary_with(builder, IRG_OP_COMPLEX,
                           cpu_convert(builder, node, irg_element_part(element)), 0);
  }

  node = cpu_widen(builder, node);
  irg_element wide = cpu_wide_element(element);
  if (element == wide || element == IRG_BOOL) return convert_directly(builder, node, element);
  if (wide == IRG_F32 && node->element != IRG_F32) {
    node = cpu_apply(builder, builder->kernels->convert_to_odd[node->element], 0, wide, node, NULL,
                     NULL);
  } else if (wide != IRG_F32 && irg_element_is(node->element, IRG_KIND_FLOAT)) {
    node = cpu_clamp(builder, cpu_integer(builder, node->element, irg_element_min(element)), node,
                     cpu_integer(builder, node->element, (int64_t)irg_element_max(element)));
  }
  return convert_directly(builder, convert_directly(builder, node, wide), element);
}

cpu_node *cpu_bitcast(cpu_builder *builder, cpu_node *node, irg_element element) {
  // A placeholder is known by its address, so a clone would not do for it.
  if (!node->buffer && node->operand_count == 0)
    return cpu_apply(builder, builder->kernels->copy, cpu_bytes(node), element, node, NULL, NULL);
  cpu_node *result = cpu_node_clone(builder, node);
  result->element = element;
  return result;
}

static irg_element result_element(irg_opcode opcode, irg_element operand) {
  switch (opcode) {
    case IRG_OP_ABS:
    case IRG_OP_REAL:
    case IRG_OP_IMAG: return irg_element_part(operand);
    case IRG_OP_COMPLEX: return operand == IRG_F32 ? IRG_C64 : IRG_C128;
    case IRG_OP_IS_FINITE:
    case IRG_OP_IS_INF:
    case IRG_OP_IS_NEG_INF:
    case IRG_OP_IS_POS_INF: return IRG_BOOL;
    default: return operand;
  }
}

// The narrowest type from `element` up that has a kernel in the row, or else the widest.
static irg_element working_element(cpu_kernel *const *row, irg_element element) {
  if (!row[element]) element = cpu_wide_element(element);
  if (row[element]) return element;
  return element == IRG_F32 ? IRG_F64 : element == IRG_C64 ? IRG_C128 : element;
}

static cpu_node *apply(cpu_builder *builder, irg_opcode opcode, int parameter, cpu_node *lhs,
                       cpu_node *rhs) {
  cpu_kernel *const *row = builder->kernels->op[opcode];
  irg_element working = working_element(row, lhs->element);
  if (!row[working]) {
    cpu_unsupported(builder, "the cpu backend lacks %s of %s", irg_opcode_name(opcode),
                    irg_element_name(lhs->element));
    return lhs;
  }
  cpu_node *result = cpu_apply(builder, row[working], parameter, result_element(opcode, working),
                               cpu_convert(builder, lhs, working),
                               rhs ? cpu_convert(builder, rhs, working) : NULL, NULL);
  return cpu_convert(builder, result, result_element(opcode, lhs->element));
}

cpu_node *cpu_unary(cpu_builder *builder, irg_opcode opcode, cpu_node *operand) {
  return apply(builder, opcode, (int)operand->element, operand, NULL);
}

cpu_node *cpu_binary(cpu_builder *builder, irg_opcode opcode, cpu_node *lhs, cpu_node *rhs) {
  return apply(builder, opcode, (int)lhs->element, lhs, rhs);
}

cpu_node *cpu_binary_with(cpu_builder *builder, irg_opcode opcode, cpu_node *lhs, int64_t rhs) {
  return cpu_binary(builder, opcode, lhs, cpu_integer(builder, lhs->element, rhs));
}

cpu_node *cpu_reduce_precision(cpu_builder *builder, cpu_node *node, int precision) {
  return apply(builder, IRG_OP_REDUCE_PRECISION, precision, node, NULL);
}

cpu_node *cpu_compare(cpu_builder *builder, irg_direction direction, cpu_node *lhs, cpu_node *rhs) {
  cpu_kernel *const *row = builder->kernels->compare[direction];
  irg_element working = working_element(row, lhs->element);
  return cpu_apply(builder, row[working], 0, IRG_BOOL, cpu_convert(builder, lhs, working),
                   cpu_convert(builder, rhs, working), NULL);
}

cpu_node *cpu_compare_with(cpu_builder *builder, irg_direction direction, cpu_node *lhs,
                           int64_t rhs) {
  return cpu_compare(builder, direction, lhs, cpu_integer(builder, lhs->element, rhs));
}

cpu_node *cpu_select(cpu_builder *builder, cpu_node *predicate, cpu_node *on_true,
                     cpu_node *on_false) {
  return cpu_apply(builder, builder->kernels->select[cpu_bytes(on_true)], 0, on_true->element,
                   predicate, on_true, on_false);
}

cpu_node *cpu_clamp(cpu_builder *builder, cpu_node *low, cpu_node *node, cpu_node *high) {
  return cpu_binary(builder, IRG_OP_MINIMUM, cpu_binary(builder, IRG_OP_MAXIMUM, node, low), high);
}

cpu_node *cpu_order_key(cpu_builder *builder, cpu_node *node) {
  if (!irg_element_is(node->element, IRG_KIND_FLOAT)) return node;
  cpu_node *bits =
      cpu_bitcast(builder, cpu_widen(builder, node), node->element == IRG_F64 ? IRG_I64 : IRG_I32);
  cpu_node *signs = cpu_binary_with(builder, IRG_OP_SHIFT_RIGHT_ARITHMETIC, bits, 63);
  return cpu_binary(builder, IRG_OP_XOR, bits,
                    cpu_binary_with(builder, IRG_OP_SHIFT_RIGHT_LOGICAL, signs, 1));
}

cpu_lambda cpu_lambda_new(cpu_builder *builder, const irg_element *parameters, int parameter_count,
                          int result_count) {
  cpu_lambda lambda = {parameter_count, result_count, cpu_node_array(builder, parameter_count),
                       cpu_node_array(builder, result_count)};
  for (int i = 0; i < parameter_count; i++) {
    lambda.parameters[i] = cpu_node_clone(builder, &(cpu_node){.element = parameters[i]});
  }
  return lambda;
}
