// A global becomes a function that returns its first value. Extraction follows the stores to it.
#include "read/mlir/parser.h"
#include "tensor/access.h"

// MLIR escapes a byte as two hexadecimal digits.
static const char *unescape(mlir_parser *parser, irg_view text) {
  char *plain = irg_arena_text(&parser->module->arena, text.data, text.length);
  char *to = plain;
  for (const char *from = plain; *from; from++) {
    char *end = NULL;
    char digits[3] = {from[1], (char)(from[1] ? from[2] : 0)};
    long byte = *from == '\\' ? strtol(digits, &end, 16) : 0;
    from += end == digits + 2 ? 2 : *from == '\\' && from[1];
    *to++ = (char)(end == digits + 2 ? byte : *from);
  }
  *to = '\0';
  return plain;
}

// `"scope"::"key"`, or the key alone.
static bool read_weight_name(mlir_parser *parser, const mlir_attribute *named,
                             irg_attribute *out_name) {
  mlir_cursor cursor = mlir_cursor_on(named->text);
  irg_view scope = irg_view_of("");
  irg_view key;
  bool ok = mlir_take_string(&cursor, &key);
  if (ok && mlir_accept(&cursor, "::")) {
    scope = key;
    ok = mlir_take_string(&cursor, &key);
  }
  if (!ok) return mlir_fail_at(parser, named->location, "expected \"scope\"::\"key\"");
  const char *words[] = {unescape(parser, scope), unescape(parser, key)};
  *out_name = (irg_attribute){IRG_ATTR_PARAMETER, .list.count = 2, .columns = 2,
                              .words = IRG_ARENA_COPY(&parser->module->arena, words, 2)};
  return true;
}

static bool is_plain_and_static(const irg_type *type) {
  return type && type->kind == IRG_TYPE_TENSOR && irg_shape_is_static(&type->shape);
}

static bool emit_first_value(mlir_parser *parser, const mlir_attribute *value, const irg_type *type,
                             irg_location location, irg_value *out_value) {
  irg_attribute data = {IRG_ATTR_VALUE, .tensor = value->tensor};
  irg_opcode opcode = IRG_OP_CONSTANT;
  if (type && type->kind == IRG_TYPE_TUPLE && !type->member_count) {
    opcode = IRG_OP_TUPLE;
  } else if (mlir_names_weight(value) && is_plain_and_static(type)) {
    opcode = IRG_OP_NAMED_WEIGHT;
    IRG_TRY(read_weight_name(parser, value, &data));
  } else if (value->kind == MLIR_UNIT && is_plain_and_static(type)) {
    return mlir_emit_splat(parser, location, type, 0, out_value);
  } else if (value->kind == MLIR_NUMBER && is_plain_and_static(type) && !type->shape.rank) {
    data.tensor = irg_tensor_zeros(type->element, &type->shape, parser->error);
    IRG_TRY(data.tensor && irg_tensor_parse_scalar(irg_module_keep(parser->module, data.tensor), 0,
                                                   value->text, parser->error));
  } else if (value->kind != MLIR_DENSE) {
    return mlir_unsupported_at(parser, location,
                               "a global that starts as neither data nor a named weight, and that "
                               "nothing has stored to, is not supported");
  }
  *out_value =
      mlir_emit(parser, opcode, location, NULL, 0, data.tensor || data.words ? &data : NULL, type);
  return true;
}

bool mlir_parse_global(mlir_parser *parser, irg_view *out_name, irg_function *out_function) {
  mlir_cursor *cursor = &parser->cursor;
  *out_function = (irg_function){.location = mlir_location(cursor), .is_called = true};
  while (mlir_take_word(cursor).length) continue;
  *out_name = mlir_take_name(cursor, '@');
  mlir_attribute value = {0};
  mlir_attribute attributes = {0};
  const irg_type *type = NULL;
  mlir_accept_word(cursor, "mutable");
  IRG_TRY(mlir_parse_dictionary(parser, &attributes));
  mlir_accept(cursor, "=");
  bool parenthesised = mlir_accept(cursor, "(");
  IRG_TRY(mlir_peek(cursor) == ':' || mlir_parse_attribute(parser, true, &value));
  IRG_TRY((!parenthesised || mlir_expect(parser, ")")) &&
          (!mlir_accept(cursor, ":") || mlir_parse_type(parser, &type)));
  if (mlir_accept_word(cursor, "attributes")) IRG_TRY(mlir_expect_group(parser));

  irg_value result = 0;
  irg_builder_open_region(&parser->builder);
  if (emit_first_value(parser, &value, value.type ? value.type : type, out_function->location,
                       &result)) {
    irg_builder_finish(&parser->builder,
                       irg_builder_close_region(&parser->builder, NULL, 0, &result, 1),
                       out_function);
  } else {
    irg_error_locate(parser->error, out_function->location);
    out_function->failure = IRG_ARENA_COPY(&parser->module->arena, parser->error, 1);
    irg_builder_discard(&parser->builder);
  }
  return true;
}

bool mlir_lower_named_weight(mlir_parser *parser, const mlir_attribute *named,
                             irg_location location, irg_values *results) {
  IRG_PUSH(*results, IRG_ABSENT);
  return emit_first_value(parser, named, named->type, location,
                          &results->items[results->count - 1]);
}
