// The pretty forms of ops. Nearly all are one loose grammar of operands, `key = value` pairs and
// dictionaries before a signature; what that lets through, the verifier refuses.
#include "read/mlir/dialect/site.h"

// `[0:4, 2:8:2]`
static bool parse_slice_ranges(mlir_parser *parser, mlir_op *op) {
  mlir_cursor *cursor = &parser->cursor;
  mlir_attribute *starts =
      mlir_add_list(parser, &op->attributes, irg_keys[IRG_ATTR_START_INDICES].name);
  mlir_attribute *limits =
      mlir_add_list(parser, &op->attributes, irg_keys[IRG_ATTR_LIMIT_INDICES].name);
  mlir_attribute *strides = mlir_add_list(parser, &op->attributes, irg_keys[IRG_ATTR_STRIDES].name);
  IRG_TRY(mlir_expect(parser, "["));
  if (mlir_accept(cursor, "]")) return true;
  do {
    int64_t start = 0;
    int64_t limit = 0;
    int64_t stride = 1;
    IRG_TRY(mlir_parse_integer(parser, &start) && mlir_expect(parser, ":") &&
            mlir_parse_integer(parser, &limit));
    if (mlir_accept(cursor, ":")) IRG_TRY(mlir_parse_integer(parser, &stride));
    mlir_add_integer(parser, starts, "", start);
    mlir_add_integer(parser, limits, "", limit);
    mlir_add_integer(parser, strides, "", stride);
  } while (mlir_accept(cursor, ","));
  return mlir_expect(parser, "]");
}

static bool parse_named(mlir_parser *parser, mlir_op *op, const char *name) {
  return mlir_parse_attribute(parser, false,
                              mlir_add_item(parser, &op->attributes, irg_view_of(name)));
}

// `[0] x [1]`
static bool parse_pair(mlir_parser *parser, mlir_op *op, irg_key lhs, irg_key rhs) {
  return parse_named(parser, op, irg_keys[lhs].name) && mlir_expect(parser, "x") &&
         parse_named(parser, op, irg_keys[rhs].name);
}

// `e5m10`
static bool parse_float_format(mlir_parser *parser, mlir_op *op) {
  irg_location location = mlir_location(&parser->cursor);
  irg_view mantissa = mlir_take_word(&parser->cursor);
  if (!irg_view_consume(&mantissa, "e"))
    return mlir_fail_at(parser, location, "expected a format such as e5m10");
  irg_view exponent = irg_view_split(&mantissa, 'm');
  for (int i = 0; i < 2; i++) {
    irg_key key = i ? IRG_ATTR_MANTISSA_BITS : IRG_ATTR_EXPONENT_BITS;
    mlir_attribute *bits = mlir_add_item(parser, &op->attributes, irg_view_of(irg_keys[key].name));
    bits->kind = MLIR_NUMBER;
    bits->text = i ? mantissa : exponent;
  }
  return true;
}

static bool parse_keyed_value(mlir_parser *parser, mlir_op *op, irg_view key) {
  if (irg_view_is(key, "batching_dims"))
    return parse_pair(parser, op, IRG_ATTR_LHS_BATCHING, IRG_ATTR_RHS_BATCHING);
  if (irg_view_is(key, "contracting_dims"))
    return parse_pair(parser, op, IRG_ATTR_LHS_CONTRACTING, IRG_ATTR_RHS_CONTRACTING);
  if (irg_view_is(key, "dim_numbers"))
    return mlir_parse_convolution_layout(parser, &op->attributes);
  if (irg_view_is(key, "format")) return parse_float_format(parser, op);
  return mlir_parse_attribute(parser, false, mlir_add_item(parser, &op->attributes, key));
}

static bool parse_braces(mlir_parser *parser, mlir_op *op) {
  mlir_cursor ahead = parser->cursor;
  if (!mlir_accept(&ahead, "{") || mlir_peek(&ahead) != '^')
    return mlir_parse_dictionary(parser, &op->attributes);
  irg_region region;
  IRG_TRY(mlir_parse_region(parser, &(irg_values){0}, &region));
  IRG_PUSH(op->regions, region);
  return true;
}

static bool parse_piece(mlir_parser *parser, mlir_op *op) {
  mlir_cursor *cursor = &parser->cursor;
  switch (mlir_peek(cursor)) {
    case '%': return mlir_parse_operand(parser, &op->operands);
    case '{': return parse_braces(parser, op);
    case '<': return mlir_expected(parser, "':'");
    case '[':
      if (op->meaning.opcode == IRG_OP_SLICE) return parse_slice_ranges(parser, op);
      if (op->meaning.opcode == IRG_OP_GET_TUPLE_ELEMENT) return parse_named(parser, op, "index");
      break;
    case '}':
    case '=':
    case '\0': return mlir_expected(parser, "':' and the op's types");
    default: break;
  }
  mlir_cursor ahead = *cursor;
  irg_view word = mlir_take_word(&ahead);
  if (irg_view_among(word, "attributes inits")) {
    *cursor = ahead;
    return true;
  }
  if (word.length && (mlir_accept(&ahead, "=") || irg_view_among(word, "atol rtol"))) {
    *cursor = ahead;
    return parse_keyed_value(parser, op, word);
  }
  bool is_constant = op->meaning.lower == mlir_lower_constant;
  return mlir_parse_attribute(parser, is_constant,
                              mlir_add_item(parser, &op->attributes, (irg_view){0}));
}

// Data ends in its own type, which then is the op's.
static bool ends_with_data(const mlir_op *op) {
  const mlir_attribute *last = op->attributes.last;
  if (!last || last->name.length) return false;
  return last->kind == MLIR_DENSE || op->meaning.lower == mlir_lower_constant;
}

static bool parse_loose_form(mlir_parser *parser, mlir_op *op) {
  mlir_cursor *cursor = &parser->cursor;
  op->has_parentheses = mlir_peek(cursor) == '(';
  for (int depth = 0; depth > 0 || mlir_peek(cursor) != ':';) {
    if (mlir_accept(cursor, "(")) {
      depth++;
    } else if (depth > 0 && mlir_accept(cursor, ")")) {
      depth--;
      if (op->meaning.opcode == IRG_OP_OPTIMIZATION_BARRIER && op->operands.count == 0) return true;
    } else if (!mlir_accept(cursor, ",")) {
      IRG_TRY(parse_piece(parser, op));
      if (depth > 0 || !ends_with_data(op)) continue;
      return mlir_accept(cursor, "->") ? mlir_parse_type_group(parser, &op->result_types)
                                       : mlir_parse_dictionary(parser, &op->attributes);
    }
  }
  return mlir_parse_signature(parser, op);
}

// The region of `applies stablehlo.add`.
static bool build_applied_region(mlir_parser *parser, mlir_op *op, irg_opcode opcode) {
  if (op->result_types.count != 1)
    return mlir_fail_at(parser, op->location, "reduce: `applies` takes one input");
  irg_type scalar = {.element = op->result_types.items[0]->element,
                     .quantization = op->result_types.items[0]->quantization};
  const irg_type *type = irg_module_copy_type(parser->module, &scalar);
  irg_value parameters[2];
  for (int i = 0; i < 2; i++) parameters[i] = irg_builder_value(&parser->builder, type);
  irg_builder_open_region(&parser->builder);
  irg_value result = mlir_emit(parser, opcode, op->location, parameters, 2, NULL, type);
  irg_region region = irg_builder_close_region(&parser->builder, parameters, 2, &result, 1);
  IRG_PUSH(op->regions, region);
  return true;
}

// `reducer(%a0: T, %b0: T) (%a1: U, %b1: U) { ... }`, whose block takes all the a's first.
static bool parse_reducer(mlir_parser *parser, mlir_op *op) {
  irg_values firsts = {0};
  irg_values seconds = {0};
  irg_region region;
  int outer = mlir_open_scope(parser);
  bool ok = mlir_expect(parser, "reducer");
  while (ok && mlir_accept(&parser->cursor, "(")) {
    ok = mlir_parse_parameter(parser, &firsts) && mlir_expect(parser, ",") &&
         mlir_parse_parameter(parser, &seconds) && mlir_expect(parser, ")");
  }
  for (int i = 0; i < seconds.count; i++) IRG_PUSH(firsts, seconds.items[i]);
  ok = ok && mlir_parse_region(parser, &firsts, &region);
  if (ok) IRG_PUSH(op->regions, region);
  mlir_close_scope(parser, outer);
  free(firsts.items);
  free(seconds.items);
  return ok;
}

// `(%x init: %c), (%y init: %d)`
static bool parse_reduce_operands(mlir_parser *parser, mlir_op *op) {
  irg_values initial = {0};
  bool ok = true;
  do {
    ok = mlir_expect(parser, "(") && mlir_parse_operand(parser, &op->operands) &&
         mlir_expect(parser, "init") && mlir_expect(parser, ":") &&
         mlir_parse_operand(parser, &initial) && mlir_expect(parser, ")");
  } while (ok && mlir_accept(&parser->cursor, ","));
  for (int i = 0; i < initial.count; i++) IRG_PUSH(op->operands, initial.items[i]);
  free(initial.items);
  return ok;
}

static bool parse_reduce(mlir_parser *parser, mlir_op *op) {
  mlir_cursor *cursor = &parser->cursor;
  mlir_meaning applied = {0};
  IRG_TRY(parse_reduce_operands(parser, op));
  if (mlir_accept_word(cursor, "applies")) {
    irg_location location = mlir_location(cursor);
    IRG_TRY(mlir_find_meaning(parser, mlir_take_word(cursor), location, &applied));
  }
  IRG_TRY(mlir_expect(parser, "across") && parse_loose_form(parser, op));
  return applied.lower ? build_applied_region(parser, op, applied.opcode)
                       : parse_reducer(parser, op);
}

typedef IRG_VECTOR(irg_view) name_list;

// Both regions of a loop name their parameters alike.
static bool parse_loop_region(mlir_parser *parser, mlir_op *op, const char *keyword,
                              const name_list *names) {
  irg_values parameters = {0};
  irg_region region;
  int outer = mlir_open_scope(parser);
  bool ok = mlir_expect(parser, keyword);
  for (int i = 0; ok && i < names->count; i++) {
    irg_value parameter = irg_builder_value(&parser->builder, op->result_types.items[i]);
    IRG_PUSH(parameters, parameter);
    ok = mlir_define(parser, names->items[i], op->location, &parameter, 1);
  }
  ok = ok && mlir_parse_region(parser, &parameters, &region);
  if (ok) IRG_PUSH(op->regions, region);
  mlir_close_scope(parser, outer);
  free(parameters.items);
  return ok;
}

// `(%i = %start, ...) : types cond { ... } do { ... }`
static bool parse_while(mlir_parser *parser, mlir_op *op, name_list *names) {
  mlir_cursor *cursor = &parser->cursor;
  IRG_TRY(mlir_expect(parser, "("));
  while (mlir_peek(cursor) == '%') {
    IRG_PUSH(*names, mlir_take_name(cursor, '%'));
    IRG_TRY(mlir_expect(parser, "=") && mlir_parse_operand(parser, &op->operands));
    mlir_accept(cursor, ",");
  }
  IRG_TRY(mlir_expect(parser, ")") && (names->count == 0 || mlir_parse_signature(parser, op)));
  if (op->result_types.count != names->count) {
    return mlir_fail_at(parser, op->location, "while: has %d operands, but %d types", names->count,
                        op->result_types.count);
  }
  if (mlir_accept_word(cursor, "attributes"))
    IRG_TRY(mlir_parse_dictionary(parser, &op->attributes));
  return parse_loop_region(parser, op, "cond", names) && parse_loop_region(parser, op, "do", names);
}

bool mlir_parse_pretty_op(mlir_parser *parser, mlir_op *op) {
  if (op->meaning.row) return mlir_parse_syntax(parser, op, op->meaning.row->syntax);
  if (op->meaning.lower == mlir_lower_shardy) return mlir_parse_shardy_op(parser, op);
  if (op->meaning.opcode == IRG_OP_REDUCE) return parse_reduce(parser, op);
  if (op->meaning.opcode != IRG_OP_WHILE) return parse_loose_form(parser, op);
  name_list names = {0};
  bool ok = parse_while(parser, op, &names);
  free(names.items);
  return ok;
}
