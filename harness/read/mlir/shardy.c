// Shardy. Its ops say where the parts of a tensor lie, and leave the tensor as it is, but for
// `sdy.manual_computation`, whose body sees one device's part.
#include "read/mlir/parser.h"

void mlir_parse_mesh(mlir_parser *parser) {
  mlir_peek(&parser->cursor);
  irg_view line = mlir_take_line(&parser->cursor);
  const char *axes = irg_view_find(line, "<[");
  const char *symbol = irg_view_find(line, "sym_name = ");
  xla_mesh mesh;
  mlir_cursor text = mlir_cursor_on(line);
  if (axes) text.at = axes + 1;
  if (!axes || !xla_take_mesh(&text, &parser->scratch, &mesh)) {
    // Only a shard_map needs it, and one that names it is refused.
    parser->module->omissions |= IRG_OMITS_SHARDINGS;
    return;
  }
  text.at = symbol ? symbol : line.data;
  mlir_take_word(&text);
  if (!mlir_accept(&text, "=") || !mlir_take_string(&text, &mesh.name))
    mesh.name = mlir_take_name(&text, '@');
  IRG_PUSH(parser->meshes, mesh);
  if (mesh.device_count > 1) parser->module->omissions |= IRG_OMITS_SHARDINGS;
}

// `name=[...]` or `name={...}`, kept as the text that the generic form has too.
static bool parse_bracketed(mlir_parser *parser, mlir_op *op, const char *name) {
  IRG_TRY(mlir_expect(parser, name) && mlir_expect(parser, "="));
  const char *begin = parser->cursor.at;
  IRG_TRY(mlir_expect_group(parser));
  mlir_add_item(parser, &op->attributes, irg_view_of(name))->text =
      irg_view_between(begin, parser->cursor.at);
  return true;
}

// `(%a: T, ...) { ... } {attributes} : signature`
static bool parse_body(mlir_parser *parser, mlir_op *op) {
  irg_values parameters = {0};
  irg_region region;
  int outer = mlir_open_scope(parser);
  bool ok = mlir_expect(parser, "(");
  while (ok && !mlir_accept(&parser->cursor, ")")) {
    ok = (parameters.count == 0 || mlir_expect(parser, ",")) &&
         mlir_parse_parameter(parser, &parameters);
  }
  ok = ok && mlir_parse_region(parser, &parameters, &region);
  if (ok) IRG_PUSH(op->regions, region);
  mlir_close_scope(parser, outer);
  free(parameters.items);
  return ok && mlir_parse_dictionary(parser, &op->attributes) && mlir_parse_signature(parser, op);
}

bool mlir_parse_shardy_op(mlir_parser *parser, mlir_op *op) {
  mlir_cursor *cursor = &parser->cursor;
  if (op->meaning.opcode == IRG_OP_ON_DEVICES) {
    return mlir_expect(parser, "(") && mlir_parse_operands(parser, &op->operands) &&
           mlir_expect(parser, ")") && parse_bracketed(parser, op, "in_shardings") &&
           parse_bracketed(parser, op, "out_shardings") &&
           parse_bracketed(parser, op, "manual_axes") && parse_body(parser, op);
  }
  // Around the one operand, there are only axes and shardings.
  for (char next = mlir_peek(cursor); next != ':'; next = mlir_peek(cursor)) {
    if (next == '%') {
      IRG_TRY(mlir_parse_operand(parser, &op->operands));
    } else if (next == '<' || next == '[' || next == '{') {
      IRG_TRY(mlir_expect_group(parser));
    } else if (!mlir_accept(cursor, "=") && !mlir_take_word(cursor).length &&
               !mlir_take_number(cursor).length) {
      return mlir_expected(parser, "':' and the op's type");
    }
  }
  return mlir_parse_signature(parser, op);
}

static irg_view take_text(mlir_op *op, const char *name) {
  const mlir_attribute *found = mlir_take_item(&op->attributes, name);
  return found && found->text.length ? found->text : irg_view_of("");
}

static bool check_results(mlir_parser *parser, const mlir_op *op, const irg_values *results) {
  if (results->count != op->result_types.count) {
    return irg_fail(parser->error, "shard_map: gives %d results, not %d", results->count,
                    op->result_types.count);
  }
  for (int i = 0; i < results->count; i++) {
    const irg_type *actual = irg_builder_type(&parser->builder, results->items[i]);
    if (irg_types_agree(actual, op->result_types.items[i])) continue;
    return irg_fail(parser->error, "shard_map: gives %s, but is declared to give %s",
                    irg_type_label(actual).text, irg_type_label(op->result_types.items[i]).text);
  }
  return true;
}

static bool lower_manual(mlir_parser *parser, mlir_op *op, irg_values *results) {
  if (op->regions.count != 1) return irg_fail(parser->error, "shard_map: needs one region");
  irg_composer composer = {&parser->builder, op->location, .error = parser->error};
  irg_view axes = take_text(op, "manual_axes");
  xla_boundary in = {&parser->meshes, take_text(op, "in_shardings"), axes};
  xla_boundary out = {&parser->meshes, take_text(op, "out_shardings"), axes};
  xla_devices devices;
  IRG_TRY(xla_find_devices(&composer, op->operands.count ? in : out, &devices));
  int count = devices.count = IRG_MAX(devices.count, 1);
  irg_values given = {0}, yielded = {0};
  bool ok = xla_cut_blocks(&composer, in, &op->operands, count, &given) &&
            xla_run_on_devices(&composer, op->regions.items, &given, devices, &yielded) &&
            xla_join_blocks(&composer, out, &yielded, count, results);
  free(given.items);
  free(yielded.items);
  return ok && check_results(parser, op, results);
}

bool mlir_lower_shardy(mlir_parser *parser, mlir_op *op, irg_values *results) {
  if (op->meaning.opcode == IRG_OP_ON_DEVICES)
    return lower_manual(parser, op, results) || irg_fail_at(parser->error, op->location);
  return irg_view_is(op->name, "sdy.sharding_group") ||
         mlir_lower_without_attributes(parser, op, results);
}
