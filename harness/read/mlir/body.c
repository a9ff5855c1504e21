// Regions, their statements, and the generic form of ops.
#include "read/mlir/dialect/site.h"

// `%a` or `%a:2` before an op's `=`.
typedef struct {
  irg_view name;
  int64_t count;
} result_group;

typedef IRG_VECTOR(result_group) result_groups;

static bool check_operand_types(mlir_parser *parser, const mlir_op *op, const irg_types *written) {
  if (written->count != op->operands.count) {
    return mlir_fail_at(parser, op->location, "%.*s has %d operands, but types for %d",
                        IRG_VIEW_ARGS(op->name), op->operands.count, written->count);
  }
  for (int i = 0; i < written->count; i++) {
    const irg_type *actual = irg_builder_type(&parser->builder, op->operands.items[i]);
    if (irg_types_agree(actual, written->items[i])) continue;
    return mlir_fail_at(parser, op->location, "operand %d of %.*s is %s, but is written as %s", i,
                        IRG_VIEW_ARGS(op->name), irg_type_label(actual).text,
                        irg_type_label(written->items[i]).text);
  }
  return true;
}

// A bare list of types, whose last is the result's unless the op has one for each operand, or none.
static bool assign_bare_types(mlir_parser *parser, mlir_op *op, const irg_types *written) {
  int result_count = irg_ops[op->meaning.opcode].result_count;
  if (result_count == IRG_MANY) {
    for (int i = 0; i < written->count; i++) IRG_PUSH(op->result_types, written->items[i]);
  } else if (result_count > 0) {
    IRG_PUSH(op->result_types, written->items[written->count - 1]);
  }
  bool are_operands = result_count != 1 && written->count == op->operands.count;
  return !are_operands || check_operand_types(parser, op, written);
}

static bool parse_signature(mlir_parser *parser, mlir_op *op, irg_types *written) {
  mlir_cursor *cursor = &parser->cursor;
  if (mlir_peek(cursor) == '(') {
    IRG_TRY(mlir_parse_type_group(parser, written) && mlir_expect(parser, "->"));
  } else {
    IRG_TRY(mlir_parse_types(parser, written));
    if (!mlir_accept(cursor, "->") && !mlir_accept_word(cursor, "into") &&
        !mlir_accept_word(cursor, "to")) {
      return assign_bare_types(parser, op, written);
    }
  }
  return check_operand_types(parser, op, written) &&
         mlir_parse_type_group(parser, &op->result_types);
}

bool mlir_parse_signature(mlir_parser *parser, mlir_op *op) {
  irg_types written = {0};
  bool ok = mlir_expect(parser, ":") && parse_signature(parser, op, &written);
  free(written.items);
  return ok;
}

// `(operands) <{properties}> (regions) {attributes} : signature`
static bool parse_generic_op(mlir_parser *parser, mlir_op *op) {
  mlir_cursor *cursor = &parser->cursor;
  IRG_TRY(mlir_expect(parser, "(") && mlir_parse_operands(parser, &op->operands) &&
          mlir_expect(parser, ")") && mlir_parse_dictionary(parser, &op->attributes));
  if (mlir_accept(cursor, "(")) {
    do {
      irg_region region;
      IRG_TRY(mlir_parse_region(parser, &(irg_values){0}, &region));
      IRG_PUSH(op->regions, region);
    } while (mlir_accept(cursor, ","));
    IRG_TRY(mlir_expect(parser, ")"));
  }
  return mlir_parse_dictionary(parser, &op->attributes) && mlir_parse_signature(parser, op);
}

static bool parse_pretty_return(mlir_parser *parser, mlir_op *op) {
  if (irg_view_is(op->name, "scf.condition"))
    return mlir_parse_syntax(parser, op, "( % ) {} %* ?: T ;");
  IRG_TRY(mlir_parse_dictionary(parser, &op->attributes) &&
          mlir_parse_operands(parser, &op->operands) &&
          mlir_parse_dictionary(parser, &op->attributes));
  if (op->operands.count == 0) return true;
  irg_types written = {0};
  bool ok = mlir_expect(parser, ":") && mlir_parse_types(parser, &written) &&
            check_operand_types(parser, op, &written);
  free(written.items);
  return ok;
}

static bool parse_result_groups(mlir_parser *parser, result_groups *groups) {
  mlir_cursor *cursor = &parser->cursor;
  if (mlir_peek(cursor) != '%') return true;
  do {
    result_group group = {mlir_take_name(cursor, '%'), 1};
    if (group.name.length == 0) return mlir_expected(parser, "a result's name");
    if (mlir_accept(cursor, ":")) IRG_TRY(mlir_parse_integer(parser, &group.count));
    group.count = IRG_CLAMP(group.count, 0, INT32_MAX);
    IRG_PUSH(*groups, group);
  } while (mlir_accept(cursor, ","));
  return mlir_expect(parser, "=");
}

static bool define_results(mlir_parser *parser, const mlir_op *op, const result_groups *groups,
                           const irg_values *results) {
  int64_t named = 0;
  for (int i = 0; i < groups->count; i++) named += groups->items[i].count;
  if (groups->count && (named != results->count || named == 0)) {
    return mlir_fail_at(parser, op->location, "%.*s has %d results, but names for %d",
                        IRG_VIEW_ARGS(op->name), results->count, (int)named);
  }
  const irg_value *values = results->items;
  for (const result_group *group = groups->items; named > 0; named -= group->count, group++) {
    IRG_TRY(mlir_define(parser, group->name, op->location, values, (int)group->count));
    values += group->count;
  }
  return true;
}

static bool is_return(irg_view name) {
  return irg_view_among(name,
                        "return func.return stablehlo.return mhlo.return std.return util.return "
                        "sdy.return flow.return linalg.yield iree_linalg_ext.yield tensor.yield "
                        "scf.yield scf.condition");
}

static bool parse_statement(mlir_parser *parser, mlir_op *op, result_groups *groups,
                            irg_values *results) {
  mlir_cursor *cursor = &parser->cursor;
  IRG_TRY(parse_result_groups(parser, groups));
  op->location = op->attributes.location = mlir_location(cursor);
  op->is_pretty = !mlir_take_string(cursor, &op->name);
  if (op->is_pretty) op->name = mlir_take_word(cursor);
  if (op->name.length == 0) return mlir_expected(parser, "an op");
  if (is_return(op->name)) {
    return (op->is_pretty ? parse_pretty_return : parse_generic_op)(parser, op) &&
           mlir_parse_trailing_location(parser, &op->location);
  }
  return mlir_find_meaning(parser, op->name, op->location, &op->meaning) &&
         (op->is_pretty ? mlir_parse_pretty_op : parse_generic_op)(parser, op) &&
         mlir_parse_trailing_location(parser, &op->location) &&
         mlir_lower_any_year(parser, op, results) && define_results(parser, op, groups, results);
}

bool mlir_parse_statements(mlir_parser *parser, irg_values *yields, bool *out_returned) {
  bool ok = true;
  for (*out_returned = false; ok && !*out_returned && !mlir_starts_branch(parser->cursor);) {
    if (mlir_peek(&parser->cursor) == '}') return mlir_expected(parser, "a return");
    mlir_op op = {0};
    result_groups groups = {0};
    irg_values results = {0};
    ok = parse_statement(parser, &op, &groups, &results);
    *out_returned = is_return(op.name);
    for (int i = 0; *out_returned && i < op.operands.count; i++)
      IRG_PUSH(*yields, op.operands.items[i]);
    free(op.operands.items);
    free(op.result_types.items);
    free(op.regions.items);
    free(groups.items);
    free(results.items);
  }
  return ok;
}

bool mlir_parse_parameter(mlir_parser *parser, irg_values *parameters) {
  irg_location location = mlir_location(&parser->cursor);
  irg_view name = mlir_take_name(&parser->cursor, '%');
  const irg_type *type = NULL;
  if (name.length == 0) return mlir_expected(parser, "an argument such as %arg0");
  IRG_TRY(mlir_expect(parser, ":") && mlir_parse_type(parser, &type));
  if (mlir_peek(&parser->cursor) == '{') IRG_TRY(mlir_expect_group(parser));
  irg_value value = irg_builder_value(&parser->builder, type);
  IRG_PUSH(*parameters, value);
  return mlir_define(parser, name, location, &value, 1) &&
         mlir_parse_trailing_location(parser, &location);
}

bool mlir_parse_label(mlir_parser *parser, irg_view *out_label, irg_values *parameters) {
  mlir_cursor *cursor = &parser->cursor;
  *out_label = mlir_take_name(cursor, '^');
  if (out_label->length == 0) return true;
  if (mlir_accept(cursor, "(") && !mlir_accept(cursor, ")")) {
    do {
      IRG_TRY(mlir_parse_parameter(parser, parameters));
    } while (mlir_accept(cursor, ","));
    IRG_TRY(mlir_expect(parser, ")"));
  }
  return mlir_expect(parser, ":");
}

bool mlir_parse_region(mlir_parser *parser, const irg_values *parameters, irg_region *out_region) {
  IRG_TRY(mlir_expect(parser, "{") && mlir_descend(parser));
  irg_values labelled = {0};
  irg_values yields = {0};
  int outer = mlir_open_scope(parser);
  irg_builder_open_region(&parser->builder);
  bool returned = false;
  bool ok = mlir_parse_label(parser, &(irg_view){0}, &labelled) &&
            mlir_parse_statements(parser, &yields, &returned) &&
            (returned || mlir_parse_blocks(parser, &yields));
  if (labelled.count) parameters = &labelled;
  *out_region = irg_builder_close_region(&parser->builder, parameters->items, parameters->count,
                                         yields.items, yields.count);
  mlir_close_scope(parser, outer);
  parser->nesting--;
  free(labelled.items);
  free(yields.items);
  return ok && mlir_expect(parser, "}");
}

bool mlir_parse_dispatch_region(mlir_parser *parser, const irg_values *parameters,
                                irg_region *out_region) {
  mlir_dispatch *outer = parser->dispatch;
  mlir_dispatch own = {parameters,
                       IRG_ARENA_COPY(&parser->module->arena, parameters->items, parameters->count),
                       parser->builder.open.count + 1};
  parser->dispatch = &own;
  bool ok = mlir_parse_region(parser, parameters, out_region);
  parser->dispatch = outer;
  out_region->yields = own.contents;
  out_region->yield_count = parameters->count;
  return ok;
}
