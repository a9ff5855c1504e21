// Pretty forms, each described by directives that are separated by spaces:
//
//   %  %*        an operand; any number of them, with commas
//   T  T0  T1    the types of the latest operands; of the first; of the second
//   R  _         the results' types; a type that says nothing new
//   D  d         `{%a, %b}` behind a type, as operands; the same, dropped
//   {}  keys     attributes in braces; as `name = value`
//   =NAME        the value of an attribute
//   []NAME       a list of numbers and operands
//   flags        `fastmath<fast>` and the like
//   body  args   a region; the same behind `(%a: f32, ...)`
//   payload      `{ arith.addf }`, which stands for a region
//   <for>        what scf.for has behind its name, up to its region; <while> likewise
//   group        anything in brackets, which is dropped; `string` likewise, if one is next
//   @NAME        a symbol, which may be nested
//   assumptions  `%a<umin = 1>, %b<udiv = 4>`
//   ties         results that may take over operands: `(%a{%n}, %b as T, U{%m})`
//   dispatch     `args`, whose region yields what each argument holds in the end
//   ?WORD ... ;  directives that are there if WORD is. `?{` leaves the brace to them, and `??[` any
//                other bracket.
//
// Anything else stands for itself.
#include <ctype.h>

#include "read/mlir/dialect/site.h"

static bool check_type(mlir_parser *parser, const mlir_op *op, int operand,
                       const irg_type *written) {
  if (operand < 0 || operand >= op->operands.count) {
    return mlir_fail_at(parser, op->location, "%.*s has more types than operands",
                        IRG_VIEW_ARGS(op->name));
  }
  const irg_type *actual = irg_builder_type(&parser->builder, op->operands.items[operand]);
  return irg_types_agree(actual, written) ||
         mlir_fail_at(parser, op->location, "operand %d of %.*s is %s, but is written as %s",
                      operand, IRG_VIEW_ARGS(op->name), irg_type_label(actual).text,
                      irg_type_label(written).text);
}

static bool parse_operand_types(mlir_parser *parser, mlir_op *op, irg_view directive) {
  const irg_type *type = NULL;
  if (directive.length == 2)
    return mlir_parse_type(parser, &type) && check_type(parser, op, directive.data[1] - '0', type);
  irg_types types = {0};
  bool ok = mlir_parse_types(parser, &types);
  for (int i = 0; ok && i < types.count; i++)
    ok = check_type(parser, op, op->operands.count - types.count + i, types.items[i]);
  free(types.items);
  return ok;
}

static bool parse_results(mlir_parser *parser, mlir_op *op) {
  bool is_group = mlir_peek(&parser->cursor) == '(';
  return (is_group ? mlir_parse_type_group : mlir_parse_types)(parser, &op->result_types);
}

static bool parse_sizes(mlir_parser *parser, mlir_op *op, bool keeps) {
  mlir_cursor ahead = parser->cursor;
  if (!mlir_accept(&ahead, "{") || mlir_peek(&ahead) != '%') return true;
  int before = op->operands.count;
  parser->cursor = ahead;
  IRG_TRY(mlir_parse_operands(parser, &op->operands));
  if (!keeps) op->operands.count = before;
  return mlir_expect(parser, "}");
}

static bool parse_value(mlir_parser *parser, mlir_op *op, irg_view name) {
  return mlir_parse_attribute(parser, false, mlir_add_item(parser, &op->attributes, name));
}

static bool parse_keys(mlir_parser *parser, mlir_op *op) {
  for (;;) {
    mlir_cursor ahead = parser->cursor;
    irg_view key = mlir_take_word(&ahead);
    if (key.length == 0 || !mlir_accept(&ahead, "=")) return true;
    parser->cursor = ahead;
    IRG_TRY(irg_view_is(key, "attrs") ? mlir_parse_dictionary(parser, &op->attributes)
                                      : parse_value(parser, op, key));
  }
}

static bool parse_mixed_list(mlir_parser *parser, mlir_op *op, irg_view name) {
  mlir_attribute *list = mlir_add_item(parser, &op->attributes, name);
  list->kind = MLIR_LIST;
  IRG_TRY(mlir_expect(parser, "["));
  if (mlir_accept(&parser->cursor, "]")) return true;
  do {
    int64_t number = SITE_UNKNOWN;
    IRG_TRY(mlir_peek(&parser->cursor) == '%' ? mlir_parse_operand(parser, &op->operands)
                                              : mlir_parse_integer(parser, &number));
    mlir_add_integer(parser, list, "", number);
  } while (mlir_accept(&parser->cursor, ","));
  return mlir_expect(parser, "]");
}

static bool parse_flags(mlir_parser *parser, mlir_op *op) {
  for (;;) {
    mlir_cursor ahead = parser->cursor;
    irg_view word = mlir_take_word(&ahead);
    if (word.length == 0) return true;
    parser->cursor = ahead;
    if (irg_view_among(word, "fastmath overflow")) {
      IRG_TRY(mlir_expect_group(parser));
    } else if (!irg_view_among(word, "exact nneg to_nearest_even")) {
      return mlir_unsupported_at(parser, op->location, "%.*s: the mode %.*s is not supported",
                                 IRG_VIEW_ARGS(op->name), IRG_VIEW_ARGS(word));
    }
  }
}

static bool parse_body(mlir_parser *parser, mlir_op *op, const irg_values *parameters) {
  irg_region region;
  IRG_TRY(mlir_parse_region(parser, parameters, &region));
  IRG_PUSH(op->regions, region);
  return true;
}

static bool parse_arguments_and_body(mlir_parser *parser, mlir_op *op, bool is_dispatch) {
  if (!mlir_accept(&parser->cursor, "(")) return true;
  irg_values parameters = {0};
  int outer = mlir_open_scope(parser);
  bool ok = true;
  while (ok && mlir_peek(&parser->cursor) == '%') {
    ok = mlir_parse_parameter(parser, &parameters);
    mlir_accept(&parser->cursor, ",");
  }
  irg_region region;
  ok = ok && mlir_expect(parser, ")") &&
       (is_dispatch ? mlir_parse_dispatch_region : mlir_parse_region)(parser, &parameters, &region);
  if (ok) IRG_PUSH(op->regions, region);
  mlir_close_scope(parser, outer);
  free(parameters.items);
  return ok;
}

static bool parse_payload(mlir_parser *parser, mlir_op *op) {
  if (!mlir_accept(&parser->cursor, "{")) return true;
  mlir_attribute *payload = mlir_add_item(parser, &op->attributes, irg_view_of("payload"));
  payload->text = mlir_take_word(&parser->cursor);
  return mlir_parse_dictionary(parser, payload) && mlir_expect(parser, "}");
}

static bool parse_assumptions(mlir_parser *parser, mlir_op *op) {
  do {
    IRG_TRY(mlir_parse_operand(parser, &op->operands) &&
            parse_value(parser, op, irg_view_of("assumption")));
  } while (mlir_accept(&parser->cursor, ","));
  return true;
}

static bool parse_symbol(mlir_parser *parser, mlir_op *op, irg_view name) {
  irg_text path = {0};
  do {
    irg_view part = mlir_take_name(&parser->cursor, '@');
    irg_text_format(&path, "%s%.*s", path.length ? "::" : "", (int)part.length, part.data);
  } while (mlir_accept(&parser->cursor, "::"));
  mlir_attribute *symbol = mlir_add_item(parser, &op->attributes, name);
  symbol->kind = MLIR_SYMBOL;
  symbol->text = irg_view_of(irg_arena_adopt(&parser->scratch, irg_text_take(&path)));
  return symbol->text.length || mlir_expected(parser, "a symbol such as @name");
}

// Adds to "ties" the operand that the result takes over, or -1. The dynamic sizes of one that takes
// over none become operands.
static bool parse_tied_result(mlir_parser *parser, mlir_op *op, mlir_attribute *ties) {
  const irg_type *type = NULL;
  int tie = -1;
  if (mlir_peek(&parser->cursor) == '%') {
    IRG_TRY(mlir_parse_operand(parser, &op->operands));
    irg_value tied = op->operands.items[--op->operands.count];
    for (tie = op->operands.count - 1; tie >= 0 && op->operands.items[tie] != tied;) tie--;
    if (tie < 0) return mlir_fail_at(parser, op->location, "a result is tied to no operand");
    type = irg_builder_type(&parser->builder, tied);
  }
  if (!type || mlir_accept_word(&parser->cursor, "as")) IRG_TRY(mlir_parse_type(parser, &type));
  IRG_PUSH(op->result_types, type);
  mlir_add_integer(parser, ties, "", tie);
  return parse_sizes(parser, op, tie < 0);
}

static bool parse_tied_results(mlir_parser *parser, mlir_op *op) {
  mlir_add_integer(parser, &op->attributes, "argument_count", op->operands.count);
  mlir_attribute *ties = mlir_add_list(parser, &op->attributes, "ties");
  if (!mlir_accept(&parser->cursor, "(")) return parse_tied_result(parser, op, ties);
  while (!mlir_accept(&parser->cursor, ")")) {
    IRG_TRY(parse_tied_result(parser, op, ties));
    mlir_accept(&parser->cursor, ",");
  }
  return true;
}

typedef IRG_VECTOR(irg_view) name_list;

static bool parse_assignment(mlir_parser *parser, mlir_op *op, name_list *names) {
  IRG_PUSH(*names, mlir_take_name(&parser->cursor, '%'));
  return mlir_expect(parser, "=") && mlir_parse_operand(parser, &op->operands);
}

// `(%a = %x, %b = %y)`
static bool parse_assignments(mlir_parser *parser, mlir_op *op, name_list *names) {
  IRG_TRY(mlir_expect(parser, "("));
  while (mlir_peek(&parser->cursor) == '%') {
    IRG_TRY(parse_assignment(parser, op, names));
    mlir_accept(&parser->cursor, ",");
  }
  return mlir_expect(parser, ")");
}

static bool parse_named_body(mlir_parser *parser, mlir_op *op, const name_list *names,
                             const irg_types *types) {
  if (names->count != types->count) {
    return mlir_fail_at(parser, op->location, "%.*s needs a type for each value that it carries",
                        IRG_VIEW_ARGS(op->name));
  }
  irg_values parameters = {0};
  int outer = mlir_open_scope(parser);
  bool ok = true;
  for (int i = 0; ok && i < names->count; i++) {
    IRG_PUSH(parameters, irg_builder_value(&parser->builder, types->items[i]));
    ok = mlir_define(parser, names->items[i], op->location, &parameters.items[i], 1);
  }
  ok = ok && parse_body(parser, op, &parameters);
  mlir_close_scope(parser, outer);
  free(parameters.items);
  return ok;
}

// `%i = %low to %high step %step iter_args(%a = %x) -> (types) : i32 { ... }`
static bool parse_for(mlir_parser *parser, mlir_op *op, name_list *names, irg_types *types) {
  if (mlir_accept_word(&parser->cursor, "unsigned"))
    mlir_add_item(parser, &op->attributes, irg_view_of("unsignedCmp"));
  IRG_TRY(parse_assignment(parser, op, names) && mlir_parse_syntax(parser, op, "to % step %"));
  if (!mlir_accept_word(&parser->cursor, "iter_args"))
    return mlir_unsupported_at(parser, op->location, "scf.for without results is not supported");
  IRG_TRY(parse_assignments(parser, op, names) && mlir_parse_syntax(parser, op, "-> R ?: T0 ;"));
  IRG_PUSH(*types, irg_builder_type(&parser->builder, op->operands.items[0]));
  for (int i = 0; i < op->result_types.count; i++) IRG_PUSH(*types, op->result_types.items[i]);
  return parse_named_body(parser, op, names, types);
}

// `(%a = %x) : (types) -> types { ... }`
static bool parse_while(mlir_parser *parser, mlir_op *op, name_list *names, irg_types *types) {
  if (mlir_peek(&parser->cursor) == '(') IRG_TRY(parse_assignments(parser, op, names));
  return mlir_expect(parser, ":") && mlir_parse_type_group(parser, types) &&
         mlir_parse_syntax(parser, op, "-> R") && parse_named_body(parser, op, names, types);
}

static bool parse_loop(mlir_parser *parser, mlir_op *op, bool is_for) {
  name_list names = {0};
  irg_types types = {0};
  bool ok = (is_for ? parse_for : parse_while)(parser, op, &names, &types);
  free(names.items);
  free(types.items);
  return ok;
}

static bool accept(mlir_parser *parser, irg_view literal) {
  char text[32] = {0};
  for (size_t i = 0; i < literal.length && i + 1 < sizeof text; i++) text[i] = literal.data[i];
  return (isalpha((unsigned char)text[0]) ? mlir_accept_word : mlir_accept)(&parser->cursor, text);
}

static bool expect(mlir_parser *parser, irg_view literal) {
  if (accept(parser, literal)) return true;
  char *quoted = irg_format("'%.*s'", IRG_VIEW_ARGS(literal));
  mlir_describe_expected(&parser->cursor, quoted, parser->error);
  free(quoted);
  return false;
}

static bool parse_directive(mlir_parser *parser, mlir_op *op, irg_view directive) {
  const irg_type *ignored = NULL;
  if (irg_view_is(directive, "%")) return mlir_parse_operand(parser, &op->operands);
  if (irg_view_is(directive, "%*")) return mlir_parse_operands(parser, &op->operands);
  if (irg_view_among(directive, "T T0 T1")) return parse_operand_types(parser, op, directive);
  if (irg_view_is(directive, "R")) return parse_results(parser, op);
  if (irg_view_is(directive, "_")) return mlir_parse_type(parser, &ignored);
  if (irg_view_among(directive, "D d")) return parse_sizes(parser, op, directive.data[0] == 'D');
  if (irg_view_is(directive, "{}")) return mlir_parse_dictionary(parser, &op->attributes);
  if (irg_view_is(directive, "keys")) return parse_keys(parser, op);
  if (irg_view_is(directive, "flags")) return parse_flags(parser, op);
  if (irg_view_is(directive, "body")) return parse_body(parser, op, &(irg_values){0});
  if (irg_view_among(directive, "args dispatch"))
    return parse_arguments_and_body(parser, op, directive.data[0] == 'd');
  if (irg_view_is(directive, "group")) return mlir_expect_group(parser);
  if (irg_view_is(directive, "assumptions")) return parse_assumptions(parser, op);
  if (irg_view_is(directive, "ties")) return parse_tied_results(parser, op);
  if (irg_view_is(directive, "string")) {
    mlir_take_string(&parser->cursor, &(irg_view){0});
    return true;
  }
  if (irg_view_consume(&directive, "@")) return parse_symbol(parser, op, directive);
  if (irg_view_is(directive, "payload")) return parse_payload(parser, op);
  if (irg_view_among(directive, "<for> <while>"))
    return parse_loop(parser, op, directive.data[1] == 'f');
  if (irg_view_consume(&directive, "[]")) return parse_mixed_list(parser, op, directive);
  if (!irg_view_among(directive, "= =>") && irg_view_consume(&directive, "="))
    return parse_value(parser, op, directive);
  return expect(parser, directive);
}

bool mlir_parse_syntax(mlir_parser *parser, mlir_op *op, const char *syntax) {
  int skipped = 0;  // The depth of the optional groups that are absent.
  for (irg_view rest = irg_view_of(syntax); rest.length;) {
    irg_view directive = irg_view_split(&rest, ' ');
    if (irg_view_is(directive, ";")) {
      skipped -= skipped > 0;
    } else if (irg_view_consume(&directive, "?")) {
      bool only_looks = irg_view_is(directive, "{") || irg_view_consume(&directive, "?");
      skipped += skipped || !(only_looks ? mlir_peek(&parser->cursor) == directive.data[0]
                                         : accept(parser, directive));
    } else if (!skipped) {
      IRG_TRY(parse_directive(parser, op, directive));
    }
  }
  return true;
}
