// Loops and branches in an eager builder, where each round is lowered anew for its own shapes.
#include "backends/cpu/compiler/eager.h"
#include "backends/cpu/ops/ops.h"

static irg_tensor **tensors_of(cpu_builder *builder, cpu_node **nodes, int count) {
  irg_tensor **tensors = IRG_NEW(irg_tensor *, count);
  for (int i = 0; i < count; i++) tensors[i] = cpu_tensor_of(builder, nodes[i]);
  return tensors;
}

static void give(cpu_builder *builder, irg_tensor **tensors, int count, cpu_node **out_nodes) {
  for (int i = 0; i < count && !builder->failed; i++)
    out_nodes[i] = cpu_node_of(builder, tensors[i]);
}

void cpu_evaluate_once(cpu_builder *builder, const cpu_op *op, const irg_region *region) {
  irg_tensor **arguments = tensors_of(builder, op->operands, region->parameter_count);
  irg_tensor **yields = IRG_NEW(irg_tensor *, region->yield_count);
  cpu_evaluate_region(op->scope, region, arguments, yields);
  give(builder, yields, region->yield_count, op->results);
  irg_tensors_free(arguments, region->parameter_count);
  irg_tensors_free(yields, region->yield_count);
}

void cpu_evaluate_while(cpu_builder *builder, const cpu_op *op) {
  const irg_region *regions = op->source->regions;
  int count = op->source->result_count;
  irg_tensor **state = tensors_of(builder, op->operands, count);
  for (irg_tensor *answer = NULL; cpu_evaluate_region(op->scope, &regions[0], state, &answer);) {
    bool proceeds = *(const uint8_t *)answer->data;
    irg_tensor_release(answer);
    if (!proceeds) break;
    irg_tensor **next = IRG_NEW(irg_tensor *, count);
    cpu_evaluate_region(op->scope, &regions[1], state, next);
    irg_tensors_free(state, count);
    state = next;
  }
  give(builder, state, count, op->results);
  irg_tensors_free(state, count);
}

void cpu_evaluate_scan(cpu_builder *builder, const cpu_op *op) {
  const irg_op *source = op->source;
  int dimension = (int)irg_op_integer(source, IRG_ATTR_DIMENSION);
  int input_count = irg_op_scan_input_count(op->scope->function, source);
  int carry_count = source->operand_count - input_count;
  int output_count = source->result_count - carry_count;
  irg_tensor **arguments = tensors_of(builder, op->operands, source->operand_count);
  irg_tensor **yields = IRG_NEW(irg_tensor *, source->result_count);
  for (int i = 0; i < output_count; i++)
    op->results[i] = cpu_allocate(builder, op->result_types[i].element, &op->result_types[i].shape);

  int64_t length = op->operands[0]->shape.dims[dimension];
  for (int64_t round = 0; round < length && !builder->failed; round++) {
    int64_t index = irg_op_integer(source, IRG_ATTR_IS_REVERSE) ? length - 1 - round : round;
    irg_tensors_release(arguments, input_count);
    for (int i = 0; i < input_count; i++) {
      irg_shape shape = cpu_shape_without(&op->operands[i]->shape, dimension);
      cpu_node *slice = cpu_slice(builder, op->operands[i], dimension, index, 1, 1);
      arguments[i] = cpu_tensor_of(builder, cpu_reshape(builder, slice, &shape));
    }
    if (!cpu_evaluate_region(op->scope, source->regions, arguments, yields)) break;
    for (int i = 0; i < output_count; i++) {
      irg_shape shape = cpu_shape_without(&op->results[i]->shape, dimension);
      if (!irg_shape_equal(&shape, &yields[i]->shape))
        cpu_invalid(builder, "the outputs of a scan change their shapes");
      cpu_store(builder, cpu_slice(builder, op->results[i], dimension, index, 1, 1),
                cpu_literal(builder, yields[i]->element, &shape, yields[i]->data));
    }
    irg_tensors_release(arguments + input_count, carry_count);
    for (int i = 0; i < carry_count; i++)
      arguments[input_count + i] = irg_tensor_retain(yields[output_count + i]);
    irg_tensors_release(yields, source->result_count);
  }
  give(builder, arguments + input_count, carry_count, op->results + output_count);
  irg_tensors_free(arguments, source->operand_count);
  free(yields);
}
