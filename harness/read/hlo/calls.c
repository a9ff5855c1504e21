// Instructions that name computations. A computation is a function, and a region is a call of it.
#include "read/hlo/parser.h"

static bool find_computation(hlo_parser *parser, irg_view name, const irg_function **out_function) {
  name = irg_view_trim(name);
  irg_view_consume(&name, "%");
  if (irg_view_starts_with(name, "{"))
    return hlo_unsupported(parser, "a computation written in place is not supported");
  int index = irg_map_get(&parser->computations, name);
  if (index == IRG_ABSENT)
    return hlo_fail(parser, "there is no computation %.*s before this", IRG_VIEW_ARGS(name));
  *out_function = parser->module->functions.items[index];
  if ((*out_function)->failure) *parser->error = *(*out_function)->failure;
  return !(*out_function)->failure;
}

static irg_value emit_call(hlo_parser *parser, const irg_function *callee,
                           const irg_value *operands, int count) {
  irg_attribute name = {IRG_ATTR_CALLEE, .list.count = 1, .words = &callee->name};
  return hlo_emit(parser, IRG_OP_CALL, operands, count, &name,
                  callee->types[callee->body.yields[0]]);
}

bool hlo_add_region(hlo_parser *parser, const char *attribute, bool unpacks_tuple) {
  irg_view name;
  const irg_function *callee = NULL;
  if (!hlo_take_attribute(parser, attribute, &name)) return true;
  IRG_TRY(find_computation(parser, name, &callee));

  irg_values parameters = {0};
  irg_values yields = {0};
  for (int i = 0; i < callee->body.parameter_count; i++) {
    IRG_PUSH(parameters,
             irg_builder_value(&parser->builder, callee->types[callee->body.parameters[i]]));
  }
  irg_builder_open_region(&parser->builder);
  irg_value result = emit_call(parser, callee, parameters.items, parameters.count);
  const irg_type *type = irg_builder_type(&parser->builder, result);
  for (int i = 0; unpacks_tuple && i < type->member_count; i++) {
    irg_attribute index = irg_module_integer(parser->module, IRG_ATTR_INDEX, i);
    IRG_PUSH(yields,
             hlo_emit(parser, IRG_OP_GET_TUPLE_ELEMENT, &result, 1, &index, type->members[i]));
  }
  if (yields.count == 0) IRG_PUSH(yields, result);
  IRG_PUSH(parser->regions, irg_builder_close_region(&parser->builder, parameters.items,
                                                     parameters.count, yields.items, yields.count));
  free(parameters.items);
  free(yields.items);
  return true;
}

// A fusion of any kind computes what its computation does.
bool hlo_lower_call(hlo_parser *parser, irg_value *out_value) {
  irg_view name;
  const irg_function *callee = NULL;
  if (!hlo_take_attribute(parser, "to_apply", &name) &&
      !hlo_take_attribute(parser, "calls", &name)) {
    return hlo_fail(parser, "%.*s names no computation", IRG_VIEW_ARGS(parser->opcode));
  }
  IRG_TRY(find_computation(parser, name, &callee));
  IRG_PUSH(parser->converted,
           (irg_attribute){IRG_ATTR_CALLEE, .list.count = 1, .words = &callee->name});
  return hlo_finish_op(parser, IRG_OP_CALL, out_value);
}

// Each branch gets an operand of its own.
static bool add_branch(hlo_parser *parser, irg_view name) {
  const irg_function *callee = NULL;
  int operand = parser->regions.count + 1;
  if (operand >= parser->operands.count)
    return hlo_fail(parser, "conditional: a branch has no operand");
  IRG_TRY(find_computation(parser, name, &callee));
  irg_builder_open_region(&parser->builder);
  irg_value result = emit_call(parser, callee, &parser->operands.items[operand], 1);
  IRG_PUSH(parser->regions, irg_builder_close_region(&parser->builder, NULL, 0, &result, 1));
  return true;
}

bool hlo_lower_conditional(hlo_parser *parser, irg_value *out_value) {
  irg_view names;
  if (hlo_take_attribute(parser, "true_computation", &names)) IRG_TRY(add_branch(parser, names));
  if (hlo_take_attribute(parser, "false_computation", &names)) IRG_TRY(add_branch(parser, names));
  if (hlo_take_attribute(parser, "branch_computations", &names) && irg_view_consume(&names, "{")) {
    names = irg_view_split(&names, '}');
    while (names.length) IRG_TRY(add_branch(parser, irg_view_split(&names, ',')));
  }
  if (parser->operands.count != parser->regions.count + 1)
    return hlo_fail(parser, "conditional: needs a branch for each operand");
  parser->operands.count = 1;
  return hlo_finish_op(parser,
                       hlo_operand_type(parser, 0)->element == IRG_BOOL ? IRG_OP_IF : IRG_OP_CASE,
                       out_value);
}
