// Hands a custom call to read/xla.
#include "read/mlir/parser.h"
#include "read/xla/call.h"

// It takes two elements of each operand that has a result.
static irg_region call_comparator(mlir_parser *parser, const mlir_op *op,
                                  const irg_attribute *callee) {
  irg_values parameters = {0};
  for (int i = 0; i < 2 * op->result_types.count; i++) {
    irg_element element = op->result_types.items[i / 2]->element;
    IRG_PUSH(parameters,
             irg_builder_value(&parser->builder,
                               irg_module_tensor_type(parser->module, element, &(irg_shape){0})));
  }
  irg_builder_open_region(&parser->builder);
  irg_value result =
      mlir_emit(parser, IRG_OP_CALL, op->location, parameters.items, parameters.count, callee,
                irg_module_tensor_type(parser->module, IRG_BOOL, &(irg_shape){0}));
  irg_region region =
      irg_builder_close_region(&parser->builder, parameters.items, parameters.count, &result, 1);
  free(parameters.items);
  return region;
}

bool mlir_lower_xla_call(mlir_parser *parser, mlir_op *op, irg_view target, irg_values *results) {
  const mlir_attribute *called = mlir_take_item(&op->attributes, "called_computations");
  irg_region comparator;
  bool compares = called && called->first && irg_view_is(target, "ApproxTopK");
  if (compares) {
    irg_attribute callee;
    IRG_TRY(mlir_convert_attribute(parser, called, IRG_ATTR_CALLEE, &callee));
    comparator = call_comparator(parser, op, &callee);
  }
  irg_text config = {0};
  irg_text_append(&config, "{");
  for (const mlir_attribute *each = op->attributes.first; each; each = each->next) {
    if (!irg_view_among(each->name, "backend_config mhlo.backend_config")) continue;
    for (const mlir_attribute *entry = each->first; entry; entry = entry->next) {
      if (!entry->name.length || !entry->text.length) continue;
      irg_text_format(&config, "%.*s = %.*s, ", IRG_VIEW_ARGS(entry->name),
                      IRG_VIEW_ARGS(entry->text));
    }
  }
  xla_call call = {{&parser->builder, op->location, .error = parser->error},
                   target,
                   {config.data, config.length},
                   op->operands.items,
                   op->operands.count,
                   op->result_types.items,
                   op->result_types.count,
                   compares ? &comparator : NULL,
                   .minor_dimension = -1,
                   .results = results};
  bool ok = xla_lower_call(&call) || irg_fail_at(parser->error, op->location);
  free(config.data);
  return ok;
}
