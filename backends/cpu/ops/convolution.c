// Convolution, as a matrix product with a view of the input's windows on the left.
#include "backends/cpu/ops/ops.h"

// The order [first, spatial..., last] of an operand's or the result's dimensions.
static cpu_dims layout(const irg_op *source, irg_key first, irg_key spatial, irg_key last) {
  cpu_dims order = {0};
  cpu_dims_append(&order, CPU_LIST(irg_op_integer(source, first)));
  cpu_dims_append(&order, irg_op_list(source, spatial));
  cpu_dims_append(&order, CPU_LIST(irg_op_integer(source, last)));
  return order;
}

static void append_dimension(cpu_node *view, int64_t size, int64_t stride) {
  view->strides[view->shape.rank] = stride;
  irg_shape_append(&view->shape, size);
}

// The windows of the input, as [window..., batch, positions..., feature].
static cpu_node *input_windows(cpu_builder *builder, const cpu_op *op, const irg_window_axis *axes,
                               int *out_window_rank) {
  cpu_dims order =
      layout(op->source, IRG_ATTR_INPUT_BATCH, IRG_ATTR_INPUT_SPATIAL, IRG_ATTR_INPUT_FEATURE);
  cpu_node *input = cpu_transpose(builder, op->operands[0], cpu_dims_list(&order));
  // Features must lie next to each other. Padding makes a copy in which they do.
  bool is_padded = false;
  for (int d = 0; d < order.count; d++) is_padded |= axes[d].padding_low > 0;
  if (!is_padded && input->buffer && input->strides[order.count - 1] != 1)
    input = cpu_dense(builder, input);
  return cpu_windows(builder, input, cpu_integer(builder, input->element, 0), axes,
                     out_window_rank);
}

// The windows as [group, batch, positions..., window..., feature]: a row for each output position.
static cpu_node *patches(cpu_builder *builder, const cpu_op *op, const cpu_node *windows,
                         int window_rank) {
  int batch = window_rank;
  int feature = windows->shape.rank - 1;
  int64_t batch_groups = irg_op_integer(op->source, IRG_ATTR_BATCH_GROUP_COUNT);
  int64_t feature_groups = irg_op_integer(op->source, IRG_ATTR_FEATURE_GROUP_COUNT);
  int64_t batch_size = windows->shape.dims[batch] / batch_groups;
  int64_t feature_count = windows->shape.dims[feature] / feature_groups;

  cpu_node *rows = cpu_node_clone(builder, windows);
  rows->shape.rank = 0;
  append_dimension(rows, batch_groups * feature_groups,
                   batch_groups > 1 ? batch_size * windows->strides[batch]
                                    : feature_count * windows->strides[feature]);
  append_dimension(rows, batch_size, windows->strides[batch]);
  for (int d = batch + 1; d < feature; d++)
    append_dimension(rows, windows->shape.dims[d], windows->strides[d]);
  for (int d = 0; d < batch; d++)
    append_dimension(rows, windows->shape.dims[d], windows->strides[d]);
  append_dimension(rows, feature_count, windows->strides[feature]);
  return rows;
}

// The kernel as [group, window..., input feature, output feature].
static cpu_node *filters(cpu_builder *builder, const cpu_op *op, const irg_window_axis *axes,
                         int64_t groups) {
  cpu_dims order = layout(op->source, IRG_ATTR_KERNEL_OUTPUT_FEATURE, IRG_ATTR_KERNEL_SPATIAL,
                          IRG_ATTR_KERNEL_INPUT_FEATURE);
  cpu_node *kernel =
      cpu_materialize(builder, cpu_transpose(builder, op->operands[1], cpu_dims_list(&order)));
  int last = kernel->shape.rank - 1;
  for (int d = 1; d < last; d++) {
    if (axes[d].reversed)
      kernel = cpu_slice(builder, kernel, d, axes[d].size - 1, axes[d].size, -1);
  }
  int64_t outputs = kernel->shape.dims[0] / groups;
  cpu_node *columns = cpu_node_clone(builder, kernel);
  columns->shape.rank = 0;
  append_dimension(columns, groups, outputs * kernel->strides[0]);
  for (int d = 1; d <= last; d++) {
    if (d == last || axes[d].size != 1)
      append_dimension(columns, kernel->shape.dims[d], kernel->strides[d]);
  }
  append_dimension(columns, outputs, kernel->strides[0]);
  return columns;
}

// Where each feature is a group with one output, there is no matrix: each position of the window
// adds one elementwise product. `columns` is [feature, window..., 1, 1].
static cpu_node *depthwise(cpu_builder *builder, cpu_node *windows, const cpu_node *columns,
                           int window_rank) {
  cpu_node *weights = cpu_node_clone(builder, columns);
  weights->shape.rank = 1 + window_rank;
  cpu_dims order = cpu_dimension_last(weights->shape.rank, 0);
  weights = cpu_dense_early(builder, cpu_transpose(builder, weights, cpu_dims_list(&order)));
  cpu_dims places = cpu_leading_dims(window_rank);
  cpu_dims_append(&places, CPU_LIST(windows->shape.rank - 1));
  cpu_node *terms =
      cpu_binary(builder, IRG_OP_MULTIPLY, windows,
                 cpu_broadcast(builder, weights, &windows->shape, cpu_dims_list(&places)));
  cpu_reducer sum = cpu_reducer_of_op(builder, IRG_OP_ADD, terms->element);
  cpu_node *totals = cpu_integer(builder, terms->element, 0);
  cpu_fold(builder, &sum, &terms, window_rank, &totals);
  return totals;
}

void cpu_lower_convolution(cpu_builder *builder, const cpu_op *op) {
  const irg_type *type = &op->result_types[0];
  int rank = type->shape.rank;
  if (2 * rank - 1 > IRG_MAX_RANK) {
    cpu_unsupported(builder, "the cpu backend lacks convolution over %d dimensions", rank - 2);
    return;
  }
  irg_window_axis axes[IRG_MAX_RANK] = {0};
  for (int d = 0; d < rank; d++) {
    irg_window_axis whole = {.size = 1, .stride = 1, .base_dilation = 1, .window_dilation = 1};
    axes[d] = d == 0 || d == rank - 1
                  ? whole
                  : irg_op_window_axis(op->source, d - 1, &op->operands[1]->shape);
  }
  int64_t outputs =
      op->operands[1]->shape.dims[irg_op_integer(op->source, IRG_ATTR_KERNEL_OUTPUT_FEATURE)];
  irg_element sums =
      cpu_prepare_factors(builder, op, cpu_count(op->operands[1]) / IRG_MAX(outputs, 1));
  int window_rank = 0;
  cpu_node *windows = input_windows(builder, op, axes, &window_rank);
  if (builder->failed) return;
  cpu_node *rows = patches(builder, op, windows, window_rank);
  int64_t groups = rows->shape.dims[0];
  cpu_node *columns = filters(builder, op, axes, groups);
  bool is_depthwise = groups > 1 && groups == outputs &&
                      groups == windows->shape.dims[windows->shape.rank - 1] &&
                      irg_op_integer(op->source, IRG_ATTR_BATCH_GROUP_COUNT) == 1;
  cpu_node *product =
      is_depthwise
          ? depthwise(builder, windows, columns, window_rank)
          : cpu_transpose(builder,
                          cpu_matmul(builder, rows, columns, 1, window_rank + 1, window_rank > 0),
                          CPU_LIST(1, 0, 2));

  cpu_dims order =
      layout(op->source, IRG_ATTR_OUTPUT_BATCH, IRG_ATTR_OUTPUT_SPATIAL, IRG_ATTR_OUTPUT_FEATURE);
  irg_shape shape = {0};
  for (int d = 0; d < rank; d++) irg_shape_append(&shape, type->shape.dims[order.items[d]]);
  product = cpu_convert(builder, cpu_convert(builder, product, sums), type->element);
  op->results[0] =
      cpu_untranspose(builder, cpu_reshape(builder, product, &shape), cpu_dims_list(&order));
}
