#include "backends/cpu/structured/structured.h"

irg_shape cpu_op_loops(const cpu_op *op) {
  irg_shape loops = {0};
  for (int i = 0; i < op->source->operand_count; i++) {
    irg_affine_find_sizes(irg_op_map(op->scope->function, op->source, i), &op->operands[i]->shape,
                          &loops);
  }
  return loops;
}

cpu_dims cpu_loop_order(irg_loop_set first, irg_loop_set second, irg_loop_set third) {
  cpu_dims order = {0};
  order.count = irg_loops_append(first, order.items, 0);
  order.count = irg_loops_append(second, order.items, order.count);
  order.count = irg_loops_append(third, order.items, order.count);
  return order;
}

irg_shape cpu_loop_shape(const irg_shape *loops, const cpu_dims *order) {
  irg_shape shape = {0};
  for (int d = 0; d < order->count; d++) irg_shape_append(&shape, loops->dims[order->items[d]]);
  return shape;
}

cpu_node *cpu_loop_view(cpu_builder *builder, const cpu_op *op, int operand, cpu_node *node,
                        const cpu_dims *order) {
  irg_shape loops = cpu_op_loops(op);
  cpu_node *view = cpu_node_clone(builder, cpu_materialize(builder, node));
  int64_t strides[IRG_MAX_RANK];
  view->offset += irg_affine_strides(irg_op_map(op->scope->function, op->source, operand),
                                     node->strides, strides);
  view->shape = cpu_loop_shape(&loops, order);
  for (int d = 0; d < order->count; d++)
    view->strides[d] = view->shape.dims[d] > 1 ? strides[order->items[d]] : 0;
  return view;
}

// Each element of `tables` is the address of the same stream.
static void take_kernel(void *out, const void *positions, const void *tables, const void *unused,
                        int count, int bytes) {
  (void)unused;
  const cpu_stream *table = *(const cpu_stream *const *)tables;
  cpu_take(out, cpu_stream_origin(table), positions, count, bytes);
}

static cpu_node *look_up(const cpu_scope *scope, cpu_node *table, const irg_value *indices) {
  cpu_builder *builder = scope->builder;
  cpu_node *zero = cpu_integer(builder, IRG_I64, 0);
  cpu_node *position = zero;
  for (int d = 0; d < table->shape.rank; d++) {
    cpu_node *index = cpu_clamp(builder, zero, cpu_index(builder, scope->nodes[indices[d]]),
                                cpu_integer(builder, IRG_I64, table->shape.dims[d] - 1));
    position = cpu_binary(builder, IRG_OP_ADD, position,
                          cpu_binary_with(builder, IRG_OP_MULTIPLY, index, table->strides[d]));
  }
  cpu_stream *stream = IRG_ARENA_NEW(builder->arena, cpu_stream, 1);
  *stream = cpu_stream_of(builder, table);
  // Whichever step evaluates this also loads the table's first element, which keeps it alive.
  cpu_node *first = cpu_first_element(builder, table);
  return cpu_apply(builder, take_kernel, cpu_bytes(table), table->element, position,
                   cpu_integer(builder, IRG_I64, (int64_t)(intptr_t)stream), first);
}

bool cpu_inline_table_op(cpu_scope *scope, const irg_op *op) {
  IRG_TRY(op->opcode == IRG_OP_DYNAMIC_SLICE || op->opcode == IRG_OP_GET_DIMENSION_SIZE);
  cpu_node *table = scope->nodes[op->operands[0]];
  cpu_node **result = &scope->nodes[op->first_result];
  // What the region computes has the shape of its lanes, and is no table.
  const irg_shape *declared = &scope->function->types[op->operands[0]]->shape;
  IRG_TRY(table->buffer && irg_shapes_agree(declared, &table->shape));
  if (op->opcode == IRG_OP_GET_DIMENSION_SIZE) {
    int64_t size = table->shape.dims[irg_op_integer(op, IRG_ATTR_DIMENSION)];
    *result = cpu_integer(scope->builder, IRG_I32, size);
    return true;
  }
  irg_list sizes = irg_op_list(op, IRG_ATTR_SLICE_SIZES);
  for (int d = 0; d < sizes.count; d++) IRG_TRY(sizes.items[d] == 1);
  IRG_TRY(cpu_count(table) > 0);
  *result = look_up(scope, table, op->operands + 1);
  return true;
}
