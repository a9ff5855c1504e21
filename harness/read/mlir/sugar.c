// Ops that are shorthand for others. None of these rewrites changes how a value is rounded.
#include "read/mlir/parser.h"
#include "tensor/access.h"

static const irg_type *operand_type(const mlir_parser *parser, const mlir_op *op, int operand) {
  return irg_builder_type(&parser->builder, op->operands.items[operand]);
}

// Adds the list attribute [first, last).
static mlir_attribute *add_range(mlir_parser *parser, mlir_op *op, irg_key key, int64_t first,
                                 int64_t last) {
  mlir_attribute *list = mlir_add_list(parser, &op->attributes, irg_keys[key].name);
  for (int64_t i = first; i < last; i++) mlir_add_integer(parser, list, "", i);
  return list;
}

bool mlir_lower_without_attributes(mlir_parser *parser, mlir_op *op, irg_values *results) {
  op->attributes = (mlir_attribute){0};
  return mlir_lower_directly(parser, op, results);
}

// Gives a bare number, such as `1.0 : f32` or `true`, a tensor of rank 0.
static bool box_scalar(mlir_parser *parser, irg_element fallback, mlir_attribute *value) {
  if (value->kind == MLIR_DENSE) return true;
  if (value->kind != MLIR_NUMBER && value->kind != MLIR_WORD) {
    return mlir_unsupported_at(parser, value->location, "this form of constant is not supported");
  }
  irg_element element = value->type ? value->type->element : fallback;
  value->type = irg_module_tensor_type(parser->module, element, &(irg_shape){0});
  value->tensor = irg_tensor_zeros(element, &(irg_shape){0}, parser->error);
  IRG_TRY(value->tensor);
  irg_module_keep(parser->module, value->tensor);
  return irg_tensor_parse_scalar(value->tensor, 0, value->text, parser->error) ||
         irg_fail_at(parser->error, value->location);
}

bool mlir_lower_constant(mlir_parser *parser, mlir_op *op, irg_values *results) {
  mlir_attribute *value = mlir_take_item(&op->attributes, "value -");
  if (!value)
    return mlir_fail_at(parser, op->location, "%.*s has no value", IRG_VIEW_ARGS(op->name));
  if (mlir_names_weight(value))
    return mlir_lower_named_weight(parser, value, op->location, results);
  IRG_TRY(box_scalar(parser, IRG_BOOL, value));
  if (op->result_types.count == 0) IRG_PUSH(op->result_types, value->type);
  IRG_TRY(mlir_require_tensors(parser, op, 0, 1));
  // The result may add quantization to the data's type, or hide its sizes.
  irg_type type = *op->result_types.items[0];
  if (type.element != value->type->element || !irg_type_admits(&type, &value->type->shape)) {
    return mlir_fail_at(parser, op->location,
                        "constant: the value is %s, but the result %s (constraint C1)",
                        irg_type_label(value->type).text, irg_type_label(&type).text);
  }
  type.shape = value->type->shape;
  type.bounds = NULL;
  irg_attribute data = {.key = IRG_ATTR_VALUE, .tensor = value->tensor};
  IRG_PUSH(*results, mlir_emit(parser, value->tensor ? op->meaning.opcode : IRG_OP_CONSTANT,
                               op->location, NULL, 0, value->tensor ? &data : NULL,
                               irg_module_copy_type(parser->module, &type)));
  return true;
}

// A global is read as a function that returns its initial value.
bool mlir_lower_global_load(mlir_parser *parser, mlir_op *op, irg_values *results) {
  mlir_attribute *symbol = op->attributes.first;
  while (symbol && symbol->kind != MLIR_SYMBOL) symbol = symbol->next;
  if (!symbol)
    return mlir_fail_at(parser, op->location, "%.*s names no global", IRG_VIEW_ARGS(op->name));
  symbol->name = (irg_view){0};
  symbol->next = NULL;
  op->attributes.first = op->attributes.last = symbol;
  return mlir_lower_directly(parser, op, results);
}

bool mlir_lower_async_done(mlir_parser *parser, mlir_op *op, irg_values *results) {
  for (int i = 0; i < op->result_types.count; i++) {
    irg_attribute index = irg_module_integer(parser->module, IRG_ATTR_INDEX, i);
    IRG_PUSH(*results, mlir_emit(parser, IRG_OP_GET_TUPLE_ELEMENT, op->location, op->operands.items,
                                 op->operands.count, &index, op->result_types.items[i]));
  }
  return true;
}

bool mlir_lower_broadcast(mlir_parser *parser, mlir_op *op, irg_values *results) {
  IRG_TRY(mlir_require_tensors(parser, op, 1, 1));
  int rank = op->result_types.items[0]->shape.rank;
  mlir_take_item(&op->attributes, "broadcast_sizes sizes");
  add_range(parser, op, IRG_ATTR_BROADCAST_DIMENSIONS,
            rank - operand_type(parser, op, 0)->shape.rank, rank);
  return mlir_lower_directly(parser, op, results);
}

bool mlir_lower_dot(mlir_parser *parser, mlir_op *op, irg_values *results) {
  IRG_TRY(mlir_require_tensors(parser, op, 2, 1));
  int rank = operand_type(parser, op, 0)->shape.rank;
  add_range(parser, op, IRG_ATTR_LHS_CONTRACTING, rank - 1, rank);
  add_range(parser, op, IRG_ATTR_RHS_CONTRACTING, 0, 1);
  return mlir_lower_directly(parser, op, results);
}

// MLIR checks the window only once the padding is known, so modules exist that repeat a stride more
// often than they have spatial dimensions. While all are equal, there is no doubt what they mean.
bool mlir_lower_dynamic_conv(mlir_parser *parser, mlir_op *op, irg_values *results) {
  IRG_TRY(mlir_require_tensors(parser, op, 3, 1));
  const mlir_attribute *given =
      mlir_take_item(&op->attributes, irg_keys[IRG_ATTR_WINDOW_STRIDES].name);
  if (given) {
    irg_attribute strides;
    IRG_TRY(mlir_convert_attribute(parser, given, IRG_ATTR_WINDOW_STRIDES, &strides));
    irg_list list = strides.list;
    bool uniform = true;
    for (int i = 1; i < list.count; i++) uniform &= list.items[i] == list.items[0];
    if (uniform) list.count = IRG_MIN(list.count, operand_type(parser, op, 0)->shape.rank - 2);
    mlir_attribute *kept = add_range(parser, op, IRG_ATTR_WINDOW_STRIDES, 0, 0);
    for (int i = 0; i < list.count; i++) mlir_add_integer(parser, kept, "", list.items[i]);
  }
  return mlir_lower_directly(parser, op, results);
}

// A dimension of a tensor of this rank, which may count from the end.
static bool take_dimension(mlir_parser *parser, mlir_op *op, const char *name, int rank,
                           int64_t *out_dimension) {
  const mlir_attribute *attribute = mlir_take_item(&op->attributes, name);
  *out_dimension = 0;
  if (attribute) IRG_TRY(mlir_read_integer(parser, attribute, out_dimension));
  if (*out_dimension < 0) *out_dimension += rank;
  return (*out_dimension >= 0 && *out_dimension <= rank) ||
         mlir_fail_at(parser, op->location, "%s is outside a rank of %d", name, rank);
}

bool mlir_lower_index_select(mlir_parser *parser, mlir_op *op, irg_values *results) {
  IRG_TRY(mlir_require_tensors(parser, op, 2, 1));
  const irg_shape *operand = &operand_type(parser, op, 0)->shape;
  int index_rank = operand_type(parser, op, 1)->shape.rank;
  int64_t axis = 0;
  int64_t batch = 0;
  IRG_TRY(take_dimension(parser, op, "dim", operand->rank, &axis) &&
          take_dimension(parser, op, "batch_dims", index_rank, &batch));
  mlir_attribute *offsets = add_range(parser, op, IRG_ATTR_OFFSET_DIMS, batch, axis);
  mlir_attribute *sizes = add_range(parser, op, IRG_ATTR_SLICE_SIZES, 0, 0);
  for (int d = 0; d < operand->rank; d++) {
    bool dropped = d < batch || d == axis;
    if (!dropped && operand->dims[d] == IRG_DYNAMIC) {
      return mlir_unsupported_at(parser, op->location,
                                 "torch_index_select of dynamic slices is not supported");
    }
    mlir_add_integer(parser, sizes, "", dropped ? operand->dims[d] != 0 : operand->dims[d]);
    if (d > axis) mlir_add_integer(parser, offsets, "", d - 1 + index_rank - batch);
  }
  add_range(parser, op, IRG_ATTR_COLLAPSED_SLICE_DIMS, axis, axis + 1);
  add_range(parser, op, IRG_ATTR_START_INDEX_MAP, axis, axis + 1);
  add_range(parser, op, IRG_ATTR_OPERAND_BATCHING, 0, batch);
  add_range(parser, op, IRG_ATTR_START_INDICES_BATCHING, 0, batch);
  mlir_add_integer(parser, &op->attributes, irg_keys[IRG_ATTR_INDEX_VECTOR_DIM].name, index_rank);
  return mlir_lower_directly(parser, op, results);
}
