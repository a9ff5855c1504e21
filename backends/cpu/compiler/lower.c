#include "backends/cpu/compiler/lower.h"

#include "backends/cpu/compiler/eager.h"
#include "backends/cpu/structured/structured.h"
#include "ir/verify.h"

// Longer chains are cut, which bounds recursion over nodes.
enum { MOST_FUSED_CALLS = 256 };

static void keep_until_last_use(const cpu_scope *scope, irg_value value) {
  cpu_buffer *buffer = scope->nodes[value]->buffer;
  if (buffer) buffer->needed_until = IRG_MAX(buffer->needed_until, scope->facts[value].last_use);
}

void cpu_bind(cpu_scope *scope, irg_value value, cpu_node *node) {
  const irg_type *type = scope->function->types[value];
  if (!irg_type_admits(type, &node->shape)) {
    cpu_invalid(scope->builder, "a value of shape %s does not fit %s",
                irg_shape_label(&node->shape).text, irg_type_label(type).text);
  }
  if (!scope->facts[value].fused || node->height > MOST_FUSED_CALLS ||
      !cpu_may(scope->builder, CPU_FUSION))
    cpu_lay_out(scope->builder, node);
  if (node->constant && !cpu_may(scope->builder, CPU_FOLDING) && !scope->facts[value].sets_size) {
    node = cpu_node_clone(scope->builder, cpu_materialize(scope->builder, node));
    node->constant = false;
  }
  if (!node->buffer) cpu_note(scope->builder, CPU_FUSION);
  scope->nodes[value] = node;
  keep_until_last_use(scope, value);
}

cpu_node *cpu_writable_operand(cpu_builder *builder, const cpu_op *op, int index) {
  cpu_node *operand = cpu_materialize(builder, op->operands[index]);
  const cpu_buffer *buffer = operand->buffer;
  bool is_spare = buffer->kind == CPU_BUFFER_PLANNED && buffer->depth == builder->depth &&
                  buffer->needed_until <= op->position && cpu_is_dense(operand) &&
                  cpu_may(builder, CPU_REUSE);
  for (int i = 0; i < op->source->operand_count; i++) {
    is_spare &= cpu_materialize(builder, op->operands[i])->buffer != buffer || i == index;
  }
  if (is_spare) cpu_note(builder, CPU_REUSE);
  return is_spare ? operand : cpu_copy(builder, operand);
}

static bool reads_only_constants(const irg_op *op, void *context) {
  const cpu_scope *scope = context;
  for (int i = 0; i < op->operand_count; i++) {
    const cpu_node *operand = scope->nodes[op->operands[i]];
    if (operand && !operand->constant) return false;
  }
  for (int r = 0; r < op->region_count; r++) {
    for (int i = 0; i < op->regions[r].yield_count; i++) {
      const cpu_node *yielded = scope->nodes[op->regions[r].yields[i]];
      if (yielded && !yielded->constant) return false;
    }
  }
  return true;
}

// Loops never fold, as compiling must end. Nor does rng, which draws anew each time.
static bool folds_alone(const irg_op *op, void *context) {
  return !irg_opcode_has(op->opcode, IRG_TRAIT_PASSES) && op->opcode != IRG_OP_SCAN &&
         op->opcode != IRG_OP_RNG && reads_only_constants(op, context);
}

static bool can_fold(cpu_scope *scope, const irg_op *op) {
  bool foldable = folds_alone(op, scope);
  for (int r = 0; r < op->region_count; r++)
    foldable = foldable && irg_region_walk(&op->regions[r], folds_alone, scope);
  return foldable;
}

// Every shape is fixed by the inputs' shapes, provided that sizes fold to constants.
static void specialize(cpu_builder *builder, cpu_op *op, irg_type *out_types) {
  const irg_op *source = op->source;
  int first_size = irg_op_first_size_operand(source);
  irg_tensor **operands = IRG_NEW(irg_tensor *, source->operand_count);
  for (int i = 0; i < source->operand_count; i++) {
    cpu_node *node = op->operands[i];
    const char *data = NULL;
    if (i >= first_size && (node->constant || cpu_require_eager(builder)))
      data = cpu_constant_data(builder, node);
    operands[i] = irg_tensor_borrow(node->element, &node->shape, data);
  }
  irg_op *fixed = IRG_ARENA_NEW(&builder->temporary, irg_op, 1);
  builder->failed =
      builder->failed || !irg_op_specialize(op->scope->function, source, operands,
                                            &builder->temporary, fixed, out_types, builder->error);
  irg_tensors_free(operands, source->operand_count);
  op->source = fixed;
}

static cpu_op prepare(cpu_scope *scope, const irg_op *source, irg_type **out_types) {
  cpu_builder *builder = scope->builder;
  *out_types = IRG_ARENA_NEW(&builder->temporary, irg_type, source->result_count);
  cpu_op op = {
      .scope = scope,
      .source = source,
      .operands = cpu_node_array(builder, source->operand_count),
      .results = cpu_node_array(builder, source->result_count),
      .result_types = *out_types,
      .position = source->result_count ? scope->facts[source->first_result].position : 0,
  };
  for (int i = 0; i < source->operand_count; i++)
    op.operands[i] = scope->nodes[source->operands[i]];
  for (int i = 0; i < source->result_count; i++)
    (*out_types)[i] = *scope->function->types[source->first_result + i];
  return op;
}

static void lower_op(cpu_scope *scope, const irg_op *source) {
  cpu_builder *builder = scope->builder;
  builder->folding = builder->is_eager || can_fold(scope, source);
  for (int i = 0; i < source->operand_count && !builder->folding; i++) {
    cpu_node *operand = scope->nodes[source->operands[i]];
    if (operand->constant) cpu_materialize(builder, operand);
    keep_until_last_use(scope, source->operands[i]);
  }
  if (builder->folding && source->operand_count > 0) cpu_note(builder, CPU_FOLDING);
  irg_type *types = NULL;
  cpu_op op = prepare(scope, source, &types);
  if (irg_op_is_dynamic(scope->function, source)) specialize(builder, &op, types);
  if (!builder->failed) cpu_lower(builder, &op);
  for (int i = 0; i < source->result_count && !builder->failed; i++) {
    cpu_bind(scope, source->first_result + i, op.results[i]);
  }
  for (int i = 0; i < source->operand_count; i++) keep_until_last_use(scope, source->operands[i]);
  builder->folding = builder->is_eager;
  if (builder->depth == 0) cpu_builder_sweep(builder, op.position);
}

static bool is_dropped(const cpu_scope *scope, const irg_op *op) {
  return op->result_count > 0 && scope->facts[op->first_result].position == 0;
}

void cpu_lower_region(cpu_scope *scope, const irg_region *region) {
  for (int i = 0; i < region->op_count && !scope->builder->failed; i++) {
    const irg_op *op = &region->ops[i];
    if (!is_dropped(scope, op)) lower_op(scope, op);
    if (scope->builder->failed) irg_error_locate(scope->builder->error, op->location);
  }
}

static bool is_single(const cpu_scope *scope, irg_value value) {
  const irg_shape *shape = &scope->function->types[value]->shape;
  return irg_shape_is_static(shape) && irg_shape_count(shape) == 1;
}

static bool is_identity(irg_opcode opcode) {
  return opcode == IRG_OP_RESHAPE || opcode == IRG_OP_BROADCAST_IN_DIM ||
         opcode == IRG_OP_TRANSPOSE;
}

// False if the op is not one that works on each element alone.
static bool inline_op(cpu_scope *scope, const irg_op *source) {
  irg_opcode opcode = source->opcode;
  if (cpu_inline_table_op(scope, source)) return true;
  IRG_TRY(is_identity(opcode) || irg_opcode_has(opcode, IRG_TRAIT_ELEMENTWISE) ||
          opcode == IRG_OP_CONSTANT || opcode == IRG_OP_BITCAST_CONVERT);
  IRG_TRY(is_single(scope, source->first_result));
  for (int i = 0; i < source->operand_count; i++) {
    IRG_TRY(is_single(scope, source->operands[i]) &&
            scope->nodes[source->operands[i]]->height < 16 * MOST_FUSED_CALLS);
  }
  irg_type *types = NULL;
  cpu_op op = prepare(scope, source, &types);
  if (!is_identity(opcode)) cpu_lower(scope->builder, &op);
  scope->nodes[source->first_result] = is_identity(opcode) ? op.operands[0] : op.results[0];
  return true;
}

static bool inline_ops(cpu_scope *scope, const irg_region *region) {
  for (int i = 0; i < region->op_count && !scope->builder->failed; i++) {
    const irg_op *op = &region->ops[i];
    IRG_TRY(is_dropped(scope, op) || inline_op(scope, op));
    if (scope->builder->failed) irg_error_locate(scope->builder->error, op->location);
  }
  return true;
}

void cpu_inline_region(cpu_scope *scope, const irg_region *region, cpu_node **arguments,
                       cpu_node **out_results) {
  cpu_builder *builder = scope->builder;
  const irg_type *const *types = scope->function->types;
  cpu_node **stored = cpu_node_array(builder, region->parameter_count);
  for (int i = 0; i < region->parameter_count; i++) {
    irg_value parameter = region->parameters[i];
    stored[i] = scope->nodes[parameter] = cpu_quantize(builder, arguments[i], types[parameter]);
  }
  bool is_inlined = inline_ops(scope, region);
  if (!is_inlined) cpu_call_region(scope, region, stored, out_results);
  for (int i = 0; i < region->yield_count; i++) {
    const irg_type *type = types[region->yields[i]];
    cpu_node *result = builder->failed ? cpu_integer(builder, type->element, 0)
                       : is_inlined    ? scope->nodes[region->yields[i]]
                                       : out_results[i];
    out_results[i] = cpu_dequantize(builder, result, type);
  }
}

cpu_lambda cpu_lambda_of_region(cpu_scope *scope, const irg_region *region) {
  irg_element *elements =
      IRG_ARENA_NEW(&scope->builder->temporary, irg_element, region->parameter_count);
  for (int i = 0; i < region->parameter_count; i++)
    elements[i] = irg_type_expressed(scope->function->types[region->parameters[i]]);
  cpu_lambda lambda =
      cpu_lambda_new(scope->builder, elements, region->parameter_count, region->yield_count);
  cpu_inline_region(scope, region, lambda.parameters, lambda.results);
  return lambda;
}
