#include "read/mlir/parser.h"

#include "ir/print.h"

bool mlir_expect_group(mlir_parser *parser) {
  irg_location start = mlir_location(&parser->cursor);
  return mlir_skip_group(&parser->cursor) ||
         mlir_fail_at(parser, start, "expected brackets that are closed");
}

bool mlir_parse_integer(mlir_parser *parser, int64_t *out_value) {
  mlir_attribute number = {.kind = MLIR_NUMBER, .location = mlir_location(&parser->cursor)};
  number.text = mlir_take_number(&parser->cursor);
  if (number.text.length == 0) return mlir_expected(parser, "an integer");
  return mlir_read_integer(parser, &number, out_value);
}

bool mlir_descend(mlir_parser *parser) {
  if (parser->nesting >= parser->most_nesting) {
    irg_past_limit(parser->error, IRG_LIMIT_NESTING, "this nesting");
    return irg_fail_at(parser->error, mlir_location(&parser->cursor));
  }
  parser->nesting++;
  return true;
}

bool mlir_parse_trailing_location(mlir_parser *parser, irg_location *location) {
  if (!mlir_accept_word(&parser->cursor, "loc")) return true;
  if (!mlir_accept(&parser->cursor, "(\"" IRG_SOURCE_LOCATION_NAME "\":")) {
    return mlir_expect_group(parser);
  }
  int64_t line = 0;
  int64_t column = 0;
  IRG_TRY(mlir_parse_integer(parser, &line) && mlir_expect(parser, ":") &&
          mlir_parse_integer(parser, &column) && mlir_expect(parser, ")"));
  *location = (irg_location){(int32_t)IRG_CLAMP(line, 0, INT32_MAX),
                             (int32_t)IRG_CLAMP(column, 1, INT32_MAX)};
  return true;
}

int mlir_open_scope(mlir_parser *parser) {
  int outer = parser->scope_start;
  parser->scope_start = parser->bindings.count;
  return outer;
}

void mlir_close_scope(mlir_parser *parser, int outer) {
  while (parser->bindings.count > parser->scope_start) {
    const mlir_binding *binding = &parser->bindings.items[--parser->bindings.count];
    irg_map_put(&parser->bindings_by_name, binding->name, binding->shadowed);
    parser->slots.count = binding->first_slot;
  }
  parser->scope_start = outer;
}

bool mlir_define(mlir_parser *parser, irg_view name, irg_location location, const irg_value *values,
                 int count) {
  int shadowed = irg_map_get(&parser->bindings_by_name, name);
  if (shadowed >= parser->scope_start) {
    return mlir_fail_at(parser, location, "%%%.*s is defined twice", IRG_VIEW_ARGS(name));
  }
  irg_map_put(&parser->bindings_by_name, name, parser->bindings.count);
  IRG_PUSH(parser->bindings, (mlir_binding){name, parser->slots.count, count, shadowed});
  for (int i = 0; i < count; i++) IRG_PUSH(parser->slots, values[i]);
  return true;
}

bool mlir_parse_operand(mlir_parser *parser, irg_values *operands) {
  irg_location location = mlir_location(&parser->cursor);
  irg_view name = mlir_take_name(&parser->cursor, '%');
  if (name.length == 0) return mlir_expected(parser, "a value such as %0");
  int64_t index = 0;
  bool is_numbered = parser->cursor.at < parser->cursor.end && *parser->cursor.at == '#';
  if (is_numbered) IRG_TRY(mlir_expect(parser, "#") && mlir_parse_integer(parser, &index));
  int found = irg_map_get(&parser->bindings_by_name, name);
  if (found == IRG_ABSENT) {
    return mlir_fail_at(parser, location, "%%%.*s is not defined", IRG_VIEW_ARGS(name));
  }
  const mlir_binding *binding = &parser->bindings.items[found];
  if (index < 0 || index >= binding->count) {
    return mlir_fail_at(parser, location, "%%%.*s has only %d results", IRG_VIEW_ARGS(name),
                        binding->count);
  }
  IRG_PUSH(*operands, parser->slots.items[binding->first_slot + index]);
  return true;
}

bool mlir_parse_operands(mlir_parser *parser, irg_values *operands) {
  if (mlir_peek(&parser->cursor) != '%') return true;
  do {
    IRG_TRY(mlir_parse_operand(parser, operands));
  } while (mlir_accept(&parser->cursor, ","));
  return true;
}
