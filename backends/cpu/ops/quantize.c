// Between the stored integers of quantized types and the floats that they express.
#include "backends/cpu/ops/ops.h"

// The scales or the zero points, one for each element of `node`.
static cpu_node *parameters(cpu_builder *builder, const irg_quantization *quantization,
                            irg_element stored, const void *values, irg_element element,
                            const cpu_node *node) {
  cpu_node *list = cpu_literal(builder, stored, CPU_SHAPE(quantization->count), values);
  if (quantization->count == 1) {
    return cpu_materialize(
        builder, cpu_convert(builder, cpu_reshape(builder, list, CPU_SCALAR_SHAPE), element));
  }
  if (quantization->count != node->shape.dims[quantization->axis]) {
    cpu_invalid(builder, "%d scales do not fit the shape %s", quantization->count,
                irg_shape_label(&node->shape).text);
  }
  return cpu_convert(
      builder, cpu_broadcast(builder, list, &node->shape, CPU_LIST(quantization->axis)), element);
}

cpu_node *cpu_dequantize(cpu_builder *builder, cpu_node *node, const irg_type *type) {
  const irg_quantization *q = type->quantization;
  if (!q) return node;
  cpu_node *centred = cpu_binary(builder, IRG_OP_SUBTRACT, cpu_convert(builder, node, IRG_I64),
                                 parameters(builder, q, IRG_I64, q->zero_points, IRG_I64, node));
  return cpu_binary(builder, IRG_OP_MULTIPLY, cpu_convert(builder, centred, q->expressed),
                    parameters(builder, q, IRG_F64, q->scales, q->expressed, node));
}

cpu_node *cpu_quantize(cpu_builder *builder, cpu_node *node, const irg_type *type) {
  const irg_quantization *q = type->quantization;
  if (!q) return node;
  node = cpu_binary(builder, IRG_OP_DIVIDE, cpu_convert(builder, node, q->expressed),
                    parameters(builder, q, IRG_F64, q->scales, q->expressed, node));
  node = cpu_binary(builder, IRG_OP_ADD, node,
                    parameters(builder, q, IRG_I64, q->zero_points, q->expressed, node));
  node = cpu_clamp(builder, cpu_integer(builder, q->expressed, q->storage_min), node,
                   cpu_integer(builder, q->expressed, q->storage_max));
  return cpu_convert(builder, cpu_unary(builder, IRG_OP_ROUND_NEAREST_EVEN, node), type->element);
}

cpu_node *cpu_zeros(cpu_builder *builder, const irg_type *type, const irg_shape *shape) {
  return cpu_quantize(
      builder, cpu_splat(builder, cpu_integer(builder, irg_type_expressed(type), 0), shape), type);
}
