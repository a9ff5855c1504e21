#include "ir/geometry.h"

static int64_t item_or(const irg_op *op, irg_key key, int index, int64_t fallback) {
  irg_list list = irg_op_list(op, key);
  return index < list.count ? list.items[index] : fallback;
}

irg_window_axis irg_op_window_axis(const irg_op *op, int axis, const irg_shape *kernel) {
  return (irg_window_axis){
      .size = kernel ? kernel->dims[item_or(op, IRG_ATTR_KERNEL_SPATIAL, axis, 0)]
                     : item_or(op, IRG_ATTR_WINDOW_DIMENSIONS, axis, 1),
      .stride = item_or(op, IRG_ATTR_WINDOW_STRIDES, axis, 1),
      .padding_low = item_or(op, IRG_ATTR_PADDING, 2 * axis, 0),
      .padding_high = item_or(op, IRG_ATTR_PADDING, 2 * axis + 1, 0),
      .base_dilation =
          item_or(op, kernel ? IRG_ATTR_LHS_DILATION : IRG_ATTR_BASE_DILATIONS, axis, 1),
      .window_dilation =
          item_or(op, kernel ? IRG_ATTR_RHS_DILATION : IRG_ATTR_WINDOW_DILATIONS, axis, 1),
      .reversed = item_or(op, IRG_ATTR_WINDOW_REVERSAL, axis, false),
  };
}

static int64_t dilated(int64_t size, int64_t dilation) {
  return size == 0 ? 0 : (size - 1) * dilation + 1;
}

int64_t irg_window_count(const irg_window_axis *axis, int64_t input_size) {
  if (input_size == IRG_DYNAMIC || axis->size == IRG_DYNAMIC) return IRG_DYNAMIC;
  int64_t padded =
      axis->padding_low + dilated(input_size, axis->base_dilation) + axis->padding_high;
  int64_t extent = dilated(axis->size, axis->window_dilation);
  return padded <= 0 || extent > padded ? 0 : (padded - extent) / axis->stride + 1;
}

irg_indexing irg_op_indexing(const irg_op *op) {
  bool scatter = op->opcode == IRG_OP_SCATTER;
  return (irg_indexing){
      irg_op_list(op, scatter ? IRG_ATTR_UPDATE_WINDOW_DIMS : IRG_ATTR_OFFSET_DIMS),
      irg_op_list(op, scatter ? IRG_ATTR_INSERTED_WINDOW_DIMS : IRG_ATTR_COLLAPSED_SLICE_DIMS),
      irg_op_list(op, scatter ? IRG_ATTR_INPUT_BATCHING : IRG_ATTR_OPERAND_BATCHING),
      irg_op_list(op,
                  scatter ? IRG_ATTR_SCATTER_INDICES_BATCHING : IRG_ATTR_START_INDICES_BATCHING),
      irg_op_list(op, scatter ? IRG_ATTR_SCATTER_DIMS_TO_OPERAND : IRG_ATTR_START_INDEX_MAP),
      irg_op_integer(op, IRG_ATTR_INDEX_VECTOR_DIM),
  };
}

int irg_op_sort_dimension(const irg_op *op, int rank) {
  int dimension = (int)irg_op_integer_or(op, IRG_ATTR_DIMENSION, -1);
  return dimension < 0 ? dimension + rank : dimension;
}

int irg_op_scan_input_count(const irg_function *function, const irg_op *op) {
  // The body sees a scanned operand without the scanned dimension, and a carry whole.
  int count = 0;
  while (count < op->operand_count &&
         function->types[op->operands[count]]->shape.rank !=
             function->types[op->regions[0].parameters[count]]->shape.rank) {
    count++;
  }
  return count;
}

const irg_key irg_convolution_labels[3][3] = {
    {IRG_ATTR_INPUT_BATCH, IRG_ATTR_INPUT_FEATURE, IRG_ATTR_INPUT_SPATIAL},
    {IRG_ATTR_KERNEL_INPUT_FEATURE, IRG_ATTR_KERNEL_OUTPUT_FEATURE, IRG_ATTR_KERNEL_SPATIAL},
    {IRG_ATTR_OUTPUT_BATCH, IRG_ATTR_OUTPUT_FEATURE, IRG_ATTR_OUTPUT_SPATIAL}};
