// Modules, computations and instructions.
#include <ctype.h>
#include <inttypes.h>

#include "ir/verify.h"
#include "read/hlo/hlo.h"
#include "read/hlo/parser.h"

// A computation, as far as it has been read.
typedef struct {
  irg_values parameters;  // By number; IRG_ABSENT for those not yet seen.
  irg_value root;
  bool has_root;
  irg_error *unsupported;  // The first such instruction, or NULL.
} computation;

enum { MAX_PARAMETERS = 1 << 20 };

// Moves to the opening brace if `[ENTRY] name [(parameters) -> shape]` is next.
static bool take_heading(mlir_cursor *cursor, irg_view *out_name, bool *out_is_entry) {
  *out_is_entry = mlir_accept_word(cursor, "ENTRY");
  *out_name = hlo_take_name(cursor);
  int line = cursor->line;
  IRG_TRY(out_name->length);
  if (mlir_peek(cursor) == '(') {
    // Looking no further than the line keeps a scan of prose linear.
    mlir_cursor ahead = *cursor;
    IRG_TRY(irg_view_contains(mlir_take_line(&ahead), "->") || *out_is_entry);
    IRG_TRY(mlir_skip_group(cursor) && mlir_accept(cursor, "->") && hlo_starts_shape(*cursor));
    mlir_take_word(cursor);
    IRG_TRY(mlir_skip_group(cursor));
    line = cursor->line;
    if (cursor->at < cursor->end &&
        *cursor->at == '{') {  // A layout, unless the body is all that follows.
      ahead = *cursor;
      if (mlir_skip_group(&ahead) && mlir_peek(&ahead) == '{') *cursor = ahead;
    }
  }
  return mlir_peek(cursor) == '{' && cursor->line <= line + 1;
}

static bool starts_computation(mlir_cursor cursor) {
  bool is_entry = false;
  IRG_TRY(take_heading(&cursor, &(irg_view){0}, &is_entry) && mlir_accept(&cursor, "{"));
  mlir_accept_word(&cursor, "ROOT");
  IRG_TRY(hlo_take_name(&cursor).length && mlir_accept(&cursor, "=") && hlo_starts_shape(cursor));
  irg_view line = mlir_take_line(&cursor);
  return !irg_view_contains(irg_view_split(&line, '('), "::");  // That is torch_xla's own IR.
}

// The tables of source locations that follow the module's line.
static void skip_tables(mlir_cursor *cursor) {
  for (mlir_cursor ahead = *cursor;
       isdigit((unsigned char)mlir_peek(&ahead)) ||
       irg_view_among(mlir_take_word(&ahead), "FileNames FunctionNames FileLocations StackFrames");
       *cursor = ahead) {
    mlir_take_line(&ahead);
  }
}

bool hlo_starts_module(mlir_cursor cursor) {
  if (!mlir_accept_word(&cursor, "HloModule")) return starts_computation(cursor);
  int line = cursor.line;
  IRG_TRY(hlo_take_name(&cursor).length && cursor.line == line);
  return mlir_peek(&cursor) == ',' || cursor.line > line || cursor.at == cursor.end ||
         starts_computation(cursor);
}

static bool parse_operands(hlo_parser *parser) {
  mlir_cursor *cursor = &parser->cursor;
  while (mlir_peek(cursor) != ')') {
    if (parser->operands.count) IRG_TRY(hlo_expect(parser, ","));
    if (hlo_starts_shape(*cursor)) IRG_TRY(hlo_parse_shape(parser, &(hlo_shape){0}));
    irg_location location = mlir_location(cursor);
    irg_view name = hlo_take_name(cursor);
    if (name.length == 0) return hlo_expected(parser, "an operand");
    int found = irg_map_get(&parser->names, name);
    if (found == IRG_ABSENT) {
      irg_fail(parser->error, "%.*s is not defined", IRG_VIEW_ARGS(name));
      return irg_fail_at(parser->error, location);
    }
    if (parser->operands.count == 0) parser->first_layout = parser->defined.items[found].layout;
    IRG_PUSH(parser->operands, parser->defined.items[found].value);
  }
  return true;
}

static bool parse_parameter(hlo_parser *parser, computation *current, irg_value *out_value) {
  int64_t number = 0;
  if (!hlo_take_integer(&parser->cursor, &number) || number < 0 || number >= MAX_PARAMETERS) {
    return hlo_fail(parser, "a parameter needs a number below %d", MAX_PARAMETERS);
  }
  while (current->parameters.count <= number) IRG_PUSH(current->parameters, IRG_ABSENT);
  if (current->parameters.items[number] != IRG_ABSENT)
    return hlo_fail(parser, "parameter %" PRId64 " is defined twice", number);
  *out_value = current->parameters.items[number] =
      irg_builder_value(&parser->builder, parser->shape.type);
  return true;
}

// An unsupported instruction does not stop the reading, so that the signature is still known.
static bool lower_or_note(hlo_parser *parser, computation *current, irg_value *out_value) {
  if (hlo_lower(parser, out_value)) return true;
  if (parser->error->kind != IRG_ERROR_UNSUPPORTED) return false;
  if (!current->unsupported)
    current->unsupported = IRG_ARENA_COPY(&parser->module->arena, parser->error, 1);
  *out_value = irg_builder_value(&parser->builder, parser->shape.type);
  return true;
}

// `[ROOT] name = shape opcode(operands), attributes`
static bool parse_instruction(hlo_parser *parser, computation *current) {
  mlir_cursor *cursor = &parser->cursor;
  bool is_root = mlir_accept_word(cursor, "ROOT");
  parser->location = mlir_location(cursor);
  irg_view name = hlo_take_name(cursor);
  if (name.length == 0) return hlo_expected(parser, "an instruction");
  if (irg_map_get(&parser->names, name) != IRG_ABSENT)
    return hlo_fail(parser, "%.*s is defined twice", IRG_VIEW_ARGS(name));
  IRG_TRY(hlo_expect(parser, "=") && hlo_parse_shape(parser, &parser->shape));
  parser->location = mlir_location(cursor);
  parser->opcode = hlo_take_name(cursor);
  parser->operands.count = parser->converted.count = parser->regions.count = 0;

  irg_value value = IRG_ABSENT;
  IRG_TRY(hlo_expect(parser, "("));
  if (irg_view_is(parser->opcode, "parameter")) {
    IRG_TRY(parse_parameter(parser, current, &value));
  } else if (irg_view_is(parser->opcode, "constant")) {
    IRG_TRY(hlo_parse_literal(parser, parser->shape.type, &value));
  } else {
    IRG_TRY(parse_operands(parser));
  }
  IRG_TRY(hlo_expect(parser, ")"));
  if (!hlo_parse_attributes(cursor, &parser->attributes))
    return hlo_fail(parser, "cannot read the attributes of %.*s", IRG_VIEW_ARGS(name));
  irg_view sharding;
  if (hlo_take_attribute(parser, "sharding", &sharding) && irg_view_contains(sharding, "devices="))
    parser->module->omissions |= IRG_OMITS_SHARDINGS;
  if (value == IRG_ABSENT) IRG_TRY(lower_or_note(parser, current, &value));

  irg_map_put(&parser->names, name, parser->defined.count);
  IRG_PUSH(parser->defined, (hlo_operand){value, parser->shape.layout});
  if (is_root || !current->has_root) current->root = value;
  current->has_root |= is_root;
  return true;
}

static bool parse_body(hlo_parser *parser, computation *current, irg_function *function) {
  IRG_TRY(hlo_expect(parser, "{"));
  irg_builder_open_region(&parser->builder);
  do {
    IRG_TRY(parse_instruction(parser, current));
  } while (!mlir_accept(&parser->cursor, "}"));
  for (int i = 0; i < current->parameters.count; i++) {
    if (current->parameters.items[i] == IRG_ABSENT)
      return hlo_fail(parser, "the computation has no parameter %d", i);
  }
  irg_region body = irg_builder_close_region(&parser->builder, current->parameters.items,
                                             current->parameters.count, &current->root, 1);
  irg_builder_finish(&parser->builder, body, function);
  function->failure = current->unsupported;
  return function->failure || irg_verify_function(function, parser->error);
}

// A wrong body is kept as the function's failure, and skipped. Only one that never ends fails here.
static bool parse_computation(hlo_parser *parser, irg_view name, bool is_entry) {
  irg_module *module = parser->module;
  char *own_name = is_entry ? irg_duplicate("main")
                            : irg_format("%%%.*s.%d", IRG_VIEW_ARGS(name), module->functions.count);
  irg_function *function =
      irg_module_add_function(module, irg_view_of(own_name), mlir_location(&parser->cursor));
  free(own_name);
  function->is_public = is_entry;
  function->is_called = !is_entry;

  mlir_cursor start = parser->cursor;
  computation current = {0};
  bool ok = parse_body(parser, &current, function);
  if (!ok) {
    function->failure = IRG_ARENA_COPY(&module->arena, parser->error, 1);
    irg_builder_discard(&parser->builder);
    parser->cursor = start;
    ok = mlir_skip_group(&parser->cursor);
  }
  irg_map_put(&parser->computations, name, module->functions.count - 1);
  irg_map_free(&parser->names);
  irg_map_free(&parser->blocks_by_value);
  parser->defined.count = parser->blocks.count = 0;
  free(current.parameters.items);
  return ok && (hlo_parse_attributes(&parser->cursor, &parser->attributes) ||
                hlo_expected(parser, "an attribute"));
}

static void take_process_count(hlo_parser *parser, const char *name, int *count) {
  irg_view text;
  int64_t value = 1;
  if (!hlo_take_attribute(parser, name, &text)) return;
  hlo_take_integer(&(mlir_cursor){text.data, text.data + text.length, text.data, 1}, &value);
  *count = (int)IRG_CLAMP(value, 1, INT16_MAX);
}

// Dumps put the entry last, so a module without one was cut off.
static bool parse_module(hlo_parser *parser) {
  mlir_cursor *cursor = &parser->cursor;
  if (mlir_accept_word(cursor, "HloModule")) {
    hlo_take_name(cursor);
    if (!hlo_parse_attributes(cursor, &parser->attributes))
      return hlo_expected(parser, "an attribute");
    take_process_count(parser, "replica_count", &parser->module->replica_count);
    take_process_count(parser, "num_partitions", &parser->module->partition_count);
    hlo_learn_meshes(parser);
    skip_tables(cursor);
  }
  for (bool is_entry = false; !is_entry;) {
    irg_view name;
    if (!take_heading(cursor, &name, &is_entry))
      return hlo_expected(parser, "the ENTRY computation");
    IRG_TRY(parse_computation(parser, name, is_entry));
  }
  return true;
}

irg_module *hlo_read_module(mlir_cursor *cursor, irg_error *out_warning, irg_error *error) {
  irg_module *module = irg_module_new();
  hlo_parser parser = {*cursor, error, out_warning, module, .builder.module = module};
  out_warning->message[0] = '\0';
  hlo_learn_opcodes(&parser);
  bool ok = parse_module(&parser);
  *cursor = parser.cursor;
  irg_map_free(&parser.opcodes);
  irg_map_free(&parser.computations);
  void *vectors[] = {parser.defined.items,   parser.operands.items, parser.attributes.items,
                     parser.converted.items, parser.regions.items,  parser.meshes.items,
                     parser.blocks.items};
  for (int i = 0; i < IRG_COUNT_OF(vectors); i++) free(vectors[i]);
  if (ok) return module;
  irg_module_free(module);
  return NULL;
}
