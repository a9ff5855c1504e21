// CHLO's implicit broadcasts, made explicit.
#include "read/mlir/parser.h"

enum { MOST_OPERANDS = 3 };

// How the operands of one op lie in its result.
typedef struct {
  mlir_parser *parser;
  const mlir_op *op;
  irg_attribute dimensions[MOST_OPERANDS];
} alignment;

static irg_value emit(const alignment *aligned, irg_opcode opcode, const irg_value *operands,
                      int count, const irg_attribute *attribute, irg_element element,
                      irg_shape shape) {
  return mlir_emit(aligned->parser, opcode, aligned->op->location, operands, count, attribute,
                   irg_module_tensor_type(aligned->parser->module, element, &shape));
}

// The size of a result dimension at run time. Sizes agree unless one is 1, so it is the larger of
// them, unless the smaller is 0.
static irg_value emit_size(const alignment *aligned, int dimension) {
  irg_module *module = aligned->parser->module;
  const irg_shape scalar = {0};
  irg_value size = IRG_ABSENT;
  for (int i = 0; i < aligned->op->operands.count; i++) {
    int own = irg_list_find(aligned->dimensions[i].list, dimension);
    if (own < 0) continue;
    irg_attribute which = irg_module_integer(module, IRG_ATTR_DIMENSION, own);
    irg_value pair[] = {size, emit(aligned, IRG_OP_GET_DIMENSION_SIZE,
                                   &aligned->op->operands.items[i], 1, &which, IRG_I32, scalar)};
    if (size == IRG_ABSENT) {
      size = pair[1];
      continue;
    }
    irg_value smaller = emit(aligned, IRG_OP_MINIMUM, pair, 2, NULL, IRG_I32, scalar);
    irg_value factors[] = {emit(aligned, IRG_OP_MAXIMUM, pair, 2, NULL, IRG_I32, scalar), 0};
    factors[1] = emit(aligned, IRG_OP_SIGN, &smaller, 1, NULL, IRG_I32, scalar);
    size = emit(aligned, IRG_OP_MULTIPLY, factors, 2, NULL, IRG_I32, scalar);
  }
  return emit(aligned, IRG_OP_RESHAPE, &size, 1, NULL, IRG_I32, (irg_shape){1, {1}});
}

static irg_value emit_shape(const alignment *aligned, int rank) {
  irg_value sizes[IRG_MAX_RANK];
  for (int d = 0; d < rank; d++) sizes[d] = emit_size(aligned, d);
  irg_attribute axis = irg_module_integer(aligned->parser->module, IRG_ATTR_DIMENSION, 0);
  return emit(aligned, IRG_OP_CONCATENATE, sizes, rank, &axis, IRG_I32, (irg_shape){1, {rank}});
}

// Broadcasts `value` to the op's result. `sizes` is IRG_ABSENT if that is static.
static irg_value stretch(const alignment *aligned, irg_value value, const irg_attribute *dimensions,
                         irg_value sizes) {
  mlir_parser *parser = aligned->parser;
  irg_type type = *irg_builder_type(&parser->builder, value);
  const irg_type *result = aligned->op->result_types.items[0];
  if (sizes == IRG_ABSENT && irg_shape_equal(&type.shape, &result->shape)) return value;
  type.shape = result->shape;
  type.bounds = result->bounds;
  return mlir_emit(parser,
                   sizes == IRG_ABSENT ? IRG_OP_BROADCAST_IN_DIM : IRG_OP_DYNAMIC_BROADCAST_IN_DIM,
                   aligned->op->location, (irg_value[]){value, sizes}, sizes == IRG_ABSENT ? 1 : 2,
                   dimensions, irg_module_copy_type(parser->module, &type));
}

// An operand of lower rank lies where the op says, or else at the end, as in NumPy.
static bool align(alignment *aligned, const mlir_attribute *given, irg_value *out_sizes) {
  mlir_parser *parser = aligned->parser;
  const mlir_op *op = aligned->op;
  const irg_shape *result = &op->result_types.items[0]->shape;
  int highest = 0;
  for (int i = 0; i < op->operands.count; i++) {
    const irg_type *type = irg_builder_type(&parser->builder, op->operands.items[i]);
    int rank = type->shape.rank;
    if (type->quantization && type->quantization->axis >= 0) {
      return mlir_unsupported_at(
          parser, op->location,
          "an implicit broadcast of per-axis quantized values is not supported");
    }
    int64_t trailing[IRG_MAX_RANK];
    for (int d = 0; d < rank; d++) trailing[d] = result->rank - rank + d;
    aligned->dimensions[i] =
        irg_module_list(parser->module, IRG_ATTR_BROADCAST_DIMENSIONS, trailing, rank);
    if (given && rank > 0 && rank < result->rank) {
      IRG_TRY(mlir_convert_attribute(parser, given, IRG_ATTR_BROADCAST_DIMENSIONS,
                                     &aligned->dimensions[i]));
    }
    highest = IRG_MAX(highest, rank);
  }
  if (highest != result->rank) {
    return mlir_fail_at(parser, op->location, "%.*s: the result has rank %d, not %d",
                        IRG_VIEW_ARGS(op->name), result->rank, highest);
  }
  *out_sizes = irg_shape_is_static(result) ? IRG_ABSENT : emit_shape(aligned, result->rank);
  return true;
}

bool mlir_lower_broadcasting(mlir_parser *parser, mlir_op *op, irg_values *results) {
  alignment aligned = {.parser = parser, .op = op};
  irg_value sizes = IRG_ABSENT;
  IRG_TRY(mlir_require_tensors(parser, op, irg_ops[op->meaning.opcode].operand_count, 1) &&
          align(&aligned, mlir_take_item(&op->attributes, "broadcast_dimensions"), &sizes));
  for (int i = 0; i < op->operands.count; i++) {
    op->operands.items[i] = stretch(&aligned, op->operands.items[i], &aligned.dimensions[i], sizes);
  }
  return mlir_lower_directly(parser, op, results);
}

bool mlir_lower_constant_like(mlir_parser *parser, mlir_op *op, irg_values *results) {
  alignment aligned = {.parser = parser, .op = op};
  irg_value sizes = IRG_ABSENT;
  IRG_TRY(mlir_require_tensors(parser, op, 1, 1) && align(&aligned, NULL, &sizes));
  mlir_op scalar = {op->name, op->location, op->meaning, .attributes = op->attributes};
  bool ok = mlir_lower_constant(parser, &scalar, results);
  free(scalar.result_types.items);
  IRG_TRY(ok);
  irg_attribute none = irg_module_list(parser->module, IRG_ATTR_BROADCAST_DIMENSIONS, NULL, 0);
  results->items[0] = stretch(&aligned, results->items[0], &none, sizes);
  return irg_types_agree(irg_builder_type(&parser->builder, results->items[0]),
                         op->result_types.items[0]) ||
         mlir_fail_at(parser, op->location, "constant_like: the value's type is not the result's");
}
