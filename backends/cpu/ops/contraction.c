// dot_general and convolution, as matrix products of views.
#include "backends/cpu/ops/ops.h"

static irg_element wider_float(irg_element element, irg_element operand) {
  if (irg_element_part(operand) != IRG_F64) return element;
  return element == IRG_F32 ? IRG_F64 : element == IRG_C64 ? IRG_C128 : element;
}

void cpu_convert_factors(cpu_builder *builder, const cpu_op *op) {
  cpu_node **operands = op->operands;
  irg_element result = op->result_types[0].element;
  irg_element element = wider_float(wider_float(cpu_wide_element(result), operands[0]->element),
                                    operands[1]->element);
  for (int i = 0; i < 2; i++) {
    irg_kind kind = irg_elements[operands[i]->element].kind;
    if (kind & IRG_KIND_INEXACT && kind > irg_elements[result].kind) {
      cpu_unsupported(builder, "the cpu backend lacks %s from %s to %s",
                      irg_opcode_name(op->source->opcode), irg_element_name(operands[i]->element),
                      irg_element_name(result));
    }
    operands[i] = cpu_convert(builder, operands[i], element);
  }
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
  cpu_convert_factors(builder, op);
  op->results[0] = cpu_convert(
      builder, cpu_dot(builder, op->source, op->operands[0], op->operands[1], &type->shape),
      type->element);
}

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

// The input as [group, batch, positions..., window..., feature]: a row for each output position.
static cpu_node *patches(cpu_builder *builder, const cpu_op *op, const irg_window_axis *axes,
                         int *out_window_rank) {
  cpu_dims order =
      layout(op->source, IRG_ATTR_INPUT_BATCH, IRG_ATTR_INPUT_SPATIAL, IRG_ATTR_INPUT_FEATURE);
  cpu_node *input = cpu_transpose(builder, op->operands[0], cpu_dims_list(&order));
  cpu_node *windows =
      cpu_windows(builder, input, cpu_integer(builder, input->element, 0), axes, out_window_rank);
  int batch = *out_window_rank;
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

void cpu_lower_convolution(cpu_builder *builder, const cpu_op *op) {
  const irg_type *type = &op->result_types[0];
  int rank = type->shape.rank;
  if (2 * rank - 1 > IRG_MAX_RANK) {
    cpu_unsupported(builder, "the cpu backend lacks convolution over %d dimensions", rank - 2);
    return;
  }
  irg_window_axis axes[IRG_MAX_RANK];
  for (int d = 0; d < rank; d++) {
    irg_window_axis whole = {.size = 1, .stride = 1, .base_dilation = 1, .window_dilation = 1};
    axes[d] = d == 0 || d == rank - 1
                  ? whole
                  : irg_op_window_axis(op->source, d - 1, &op->operands[1]->shape);
  }
  cpu_convert_factors(builder, op);
  int window_rank = 0;
  cpu_node *lhs = patches(builder, op, axes, &window_rank);
  if (builder->failed) return;
  cpu_node *product = cpu_matmul(builder, lhs, filters(builder, op, axes, lhs->shape.dims[0]), 1,
                                 window_rank + 1, window_rank > 0);

  cpu_dims order =
      layout(op->source, IRG_ATTR_OUTPUT_BATCH, IRG_ATTR_OUTPUT_SPATIAL, IRG_ATTR_OUTPUT_FEATURE);
  irg_shape shape = {0};
  for (int d = 0; d < rank; d++) irg_shape_append(&shape, type->shape.dims[order.items[d]]);
  product = cpu_transpose(builder, cpu_convert(builder, product, type->element), CPU_LIST(1, 0, 2));
  op->results[0] =
      cpu_untranspose(builder, cpu_reshape(builder, product, &shape), cpu_dims_list(&order));
}
