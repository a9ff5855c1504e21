// Sliding windows are a view of the padded operand, with overlapping strides.
#include "backends/cpu/ops/ops.h"

cpu_node *cpu_windows(cpu_builder *builder, cpu_node *node, cpu_node *value,
                      const irg_window_axis *axes, int *out_window_rank) {
  int rank = node->shape.rank;
  int64_t low[IRG_MAX_RANK] = {0};
  int64_t interior[IRG_MAX_RANK] = {0};
  irg_shape positions = {0};
  irg_shape reached = {0};
  irg_shape shape = {0};
  for (int d = 0; d < rank; d++) {
    const irg_window_axis *axis = &axes[d];
    int64_t count = irg_window_count(axis, node->shape.dims[d]);
    low[d] = axis->padding_low;
    interior[d] = axis->base_dilation - 1;
    irg_shape_append(&positions, count);
    irg_shape_append(&reached,
                     count && axis->size
                         ? (count - 1) * axis->stride + (axis->size - 1) * axis->window_dilation + 1
                         : 0);
    if (axis->size != 1) irg_shape_append(&shape, axis->size);
  }
  *out_window_rank = shape.rank;
  bool fits = shape.rank + rank <= IRG_MAX_RANK;
  for (int d = 0; d < rank && fits; d++) irg_shape_append(&shape, positions.dims[d]);
  if (!fits || !irg_shape_is_sane(&shape) || !irg_shape_is_sane(&reached)) {
    cpu_unsupported(builder,
                    "the cpu backend lacks windows this large, or of this many dimensions");
    *out_window_rank = 0;
    return cpu_splat(builder, value, &positions);
  }

  cpu_node *padded =
      cpu_materialize(builder, cpu_pad(builder, node, value, low, interior, &reached));
  cpu_node *windows = cpu_node_clone(builder, padded);
  windows->shape = shape;
  for (int d = 0, w = 0; d < rank; d++) {
    int64_t stride = padded->strides[d];
    if (axes[d].size != 1)
      windows->strides[w++] = reached.dims[d] ? stride * axes[d].window_dilation : 0;
    windows->strides[*out_window_rank + d] = positions.dims[d] > 1 ? stride * axes[d].stride : 0;
  }
  return windows;
}

static void read_axes(const cpu_op *op, irg_window_axis *out_axes) {
  for (int d = 0; d < op->operands[0]->shape.rank; d++)
    out_axes[d] = irg_op_window_axis(op->source, d, NULL);
}

void cpu_lower_reduce_window(cpu_builder *builder, const cpu_op *op) {
  int count = op->source->result_count;
  irg_window_axis axes[IRG_MAX_RANK] = {0};
  read_axes(op, axes);
  cpu_node **totals = op->operands + count;
  cpu_reducer wide = cpu_reducer_of_region(op->scope, &op->source->regions[0]);
  cpu_node *cumulative = cpu_cumulative(builder, &wide, op->operands[0], totals[0], axes);
  if (cumulative) {
    op->results[0] = cpu_convert(builder, cumulative, op->result_types[0].element);
    return;
  }
  cpu_node **windows = cpu_node_array(builder, count);
  int window_rank = 0;
  for (int i = 0; i < count; i++)
    windows[i] = cpu_windows(builder, op->operands[i], totals[i], axes, &window_rank);
  // Unlike reduce, this rounds every partial result to its type, as XLA does.
  cpu_reducer reducer = {cpu_lambda_of_region(op->scope, &op->source->regions[0]), IRG_OP_COUNT};
  cpu_fold(builder, &reducer, windows, window_rank, totals);
  for (int i = 0; i < count; i++)
    op->results[i] = cpu_convert(builder, totals[i], op->result_types[i].element);
}

// Carries the chosen element and its position. Padding is at -1, and loses to everything.
static cpu_reducer chooser(cpu_builder *builder, const cpu_op *op) {
  irg_element element = op->operands[0]->element;
  cpu_lambda lambda =
      cpu_lambda_new(builder, (irg_element[]){element, IRG_I64, element, IRG_I64}, 4, 2);
  cpu_node **chosen = lambda.parameters;
  cpu_node **next = lambda.parameters + 2;
  cpu_node *stays = NULL;
  cpu_inline_region(op->scope, &op->source->regions[0], (cpu_node *[]){chosen[0], next[0]}, &stays);
  stays = cpu_binary(builder, IRG_OP_AND, stays, cpu_compare_with(builder, IRG_GE, chosen[1], 0));
  stays = cpu_binary(builder, IRG_OP_OR, stays, cpu_compare_with(builder, IRG_LT, next[1], 0));
  for (int i = 0; i < 2; i++) lambda.results[i] = cpu_select(builder, stays, chosen[i], next[i]);
  return (cpu_reducer){lambda, IRG_OP_COUNT};
}

void cpu_lower_select_and_scatter(cpu_builder *builder, const cpu_op *op) {
  irg_window_axis axes[IRG_MAX_RANK] = {0};
  read_axes(op, axes);
  cpu_node *operand = op->operands[0];
  const irg_shape *shape = &op->result_types[0].shape;
  cpu_node *positions =
      cpu_reshape(builder, cpu_iota(builder, IRG_I64, CPU_SHAPE(cpu_count(operand)), 0), shape);
  cpu_node *chosen[] = {cpu_integer(builder, operand->element, 0),
                        cpu_integer(builder, IRG_I64, -1)};
  int window_rank = 0;
  cpu_node *windows[2];
  windows[0] = cpu_windows(builder, operand, chosen[0], axes, &window_rank);
  windows[1] = cpu_windows(builder, positions, chosen[1], axes, &window_rank);
  cpu_reducer reducer = chooser(builder, op);
  cpu_fold(builder, &reducer, windows, window_rank, chosen);

  cpu_lambda combine = cpu_lambda_of_region(op->scope, &op->source->regions[1]);
  irg_element element = combine.parameters[0]->element;
  cpu_node *source = cpu_convert(builder, op->operands[1], element);
  op->results[0] =
      cpu_copy(builder, cpu_splat(builder, cpu_convert(builder, op->operands[2], element), shape));
  cpu_scatter(builder, &combine, op->results, chosen[1], &source);
}
