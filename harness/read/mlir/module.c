// The top level: modules, functions, globals and aliases.
#include "ir/verify.h"
#include "read/mlir/mlir.h"
#include "read/mlir/parser.h"

typedef enum {
  NO_ITEM,
  MODULE,
  FUNCTION,
  GLOBAL,
  INITIALIZER,
  EXECUTABLE,
  ALIAS,
  RESOURCES,
  MESH
} item_kind;

// The module being read, and what is known of its symbols.
typedef struct {
  mlir_parser parser;
  irg_map functions;    // Name to index.
  irg_map called;       // A set of names.
  irg_view executable;  // The name of the one that is being read, whose functions are dispatches.
} reader;

// Prose may start with the same words, so each needs the token that follows it too.
static item_kind classify(mlir_cursor cursor) {
  char first = mlir_peek(&cursor);
  if (mlir_accept(&cursor, "{-#")) return RESOURCES;
  if (first == '#' || first == '!') {
    return mlir_take_name(&cursor, first).length && mlir_accept(&cursor, "=") ? ALIAS : NO_ITEM;
  }
  irg_view name;
  bool generic = mlir_take_string(&cursor, &name);
  if (!generic) name = mlir_take_word(&cursor);
  char next = mlir_peek(&cursor);
  irg_view modifier = mlir_take_word(&cursor);
  bool has_symbol = generic
                        ? next == '('
                        : next == '@' || irg_view_among(modifier, "public private nested mutable");
  if (irg_view_among(name, "module builtin.module")) {
    return has_symbol || next == '{' || irg_view_is(modifier, "attributes") ? MODULE : NO_ITEM;
  }
  if (irg_view_is(name, "util.initializer") && (next == '{' || irg_view_is(modifier, "attributes")))
    return INITIALIZER;
  if (!has_symbol) return NO_ITEM;
  if (irg_view_among(name, "func func.func builtin.func util.func")) return FUNCTION;
  if (irg_view_is(name, "sdy.mesh")) return MESH;
  if (generic) return NO_ITEM;
  if (irg_view_among(name, "flow.variable util.global ml_program.global")) return GLOBAL;
  return irg_view_is(name, "flow.executable") ? EXECUTABLE : NO_ITEM;
}

bool mlir_starts_item(mlir_cursor cursor) { return classify(cursor) != NO_ITEM; }

static bool add_function(reader *read, irg_view name, const irg_function *parsed) {
  irg_module *module = read->parser.module;
  if (read->executable.length) {
    name = irg_view_of(irg_arena_adopt(
        &read->parser.scratch, irg_format("%.*s::%.*s", (int)read->executable.length,
                                          read->executable.data, (int)name.length, name.data)));
  }
  if (irg_map_get(&read->functions, name) != IRG_ABSENT) {
    return mlir_fail_at(&read->parser, parsed->location, "@%.*s is defined twice",
                        IRG_VIEW_ARGS(name));
  }
  irg_map_put(&read->functions, name, module->functions.count);
  irg_function *function = irg_module_add_function(module, name, parsed->location);
  const char *kept_name = function->name;
  *function = *parsed;
  function->name = kept_name;
  function->is_called |= read->executable.length > 0;
  module->has_initializers |= function->is_initializer;
  return true;
}

static void keep_failure(mlir_parser *parser, irg_function *function) {
  function->failure = IRG_ARENA_COPY(&parser->module->arena, parser->error, 1);
  irg_builder_discard(&parser->builder);
}

// Taken from the text, so that the callees of a function that cannot be read are known too.
static void note_callees(reader *read, mlir_cursor body, irg_view own_name) {
  for (char c = mlir_peek(&body); c; c = mlir_peek(&body)) {
    irg_view text = mlir_take_name(&body, '@');
    if (text.length && !irg_view_equal(text, own_name)) irg_map_put(&read->called, text, true);
    if (c != '@' && !mlir_take_string(&body, &text)) body.at++;
  }
}

static bool check_returns(mlir_parser *parser, const irg_function *function,
                          const irg_types *declared) {
  const irg_region *body = &function->body;
  if (body->yield_count != declared->count) {
    return mlir_fail_at(parser, function->location,
                        "the function declares %d results, but returns %d", declared->count,
                        body->yield_count);
  }
  for (int i = 0; i < declared->count; i++) {
    const irg_type *returned = function->types[body->yields[i]];
    if (irg_types_agree(returned, declared->items[i])) continue;
    return mlir_fail_at(parser, function->location,
                        "result %d is declared %s, but the function returns %s", i,
                        irg_type_label(declared->items[i]).text, irg_type_label(returned).text);
  }
  return true;
}

// A wrong body is kept as the function's failure, and skipped. Only one that never ends fails here.
static bool parse_body(reader *read, irg_view name, const irg_values *parameters,
                       const irg_types *declared, irg_function *function) {
  mlir_parser *parser = &read->parser;
  mlir_cursor start = parser->cursor;
  int nesting = parser->nesting;
  irg_region body;
  if (read->executable.length) declared = NULL;
  if ((read->executable.length ? mlir_parse_dispatch_region : mlir_parse_region)(parser, parameters,
                                                                                 &body)) {
    irg_builder_finish(&parser->builder, body, function);
    if (!irg_verify_function(function, parser->error) ||
        (declared && !check_returns(parser, function, declared))) {
      keep_failure(parser, function);
    }
  } else {
    keep_failure(parser, function);
    parser->cursor = start;
    parser->nesting = nesting;
    IRG_TRY(mlir_skip_group(&parser->cursor));
  }
  start.end = parser->cursor.at;
  note_callees(read, start, name);
  return true;
}

static bool parse_empty_signature(mlir_parser *parser) {
  return mlir_expect(parser, ":") && mlir_expect_group(parser) && mlir_expect(parser, "->") &&
         mlir_expect_group(parser);
}

// So that `inspect` can show the signature of a function whose body it cannot read.
static void keep_signature(mlir_parser *parser, const irg_types *parameters,
                           const irg_types *results, irg_function *function) {
  irg_values values = {0};
  for (int i = 0; i < parameters->count + results->count; i++) {
    const irg_type *type =
        i < parameters->count ? parameters->items[i] : results->items[i - parameters->count];
    IRG_PUSH(values, irg_builder_value(&parser->builder, type));
  }
  IRG_PUSH(values, IRG_ABSENT);  // So that there is an array even for none.
  irg_builder_open_region(&parser->builder);
  irg_region body = irg_builder_close_region(&parser->builder, values.items, parameters->count,
                                             values.items + parameters->count, results->count);
  irg_builder_finish(&parser->builder, body, function);
  free(values.items);
}

static void keep_generic_signature(mlir_parser *parser, const mlir_attribute *type,
                                   irg_function *function) {
  if (!type || type->kind != MLIR_FUNCTION_TYPE) return;
  irg_types parameters = {0};
  irg_types results = {0};
  for (const mlir_attribute *item = type->first->first; item; item = item->next)
    IRG_PUSH(parameters, item->type);
  for (const mlir_attribute *item = type->last->first; item; item = item->next)
    IRG_PUSH(results, item->type);
  keep_signature(parser, &parameters, &results, function);
  free(parameters.items);
  free(results.items);
}

// `"func.func"() <{...}> ({ ... }) {...} : () -> ()`
static bool parse_generic_function(reader *read, irg_function *function) {
  mlir_parser *parser = &read->parser;
  mlir_attribute attributes = {0};
  IRG_TRY(mlir_expect_group(parser) && mlir_parse_dictionary(parser, &attributes) &&
          mlir_expect(parser, "(") &&
          parse_body(read, (irg_view){0}, &(irg_values){0}, NULL, function) &&
          mlir_expect(parser, ")") && mlir_parse_dictionary(parser, &attributes) &&
          parse_empty_signature(parser));
  if (function->failure)
    keep_generic_signature(parser, mlir_take_item(&attributes, "function_type"), function);
  const mlir_attribute *name = mlir_take_item(&attributes, "sym_name");
  const mlir_attribute *visibility = mlir_take_item(&attributes, "sym_visibility");
  function->is_public = !visibility || irg_view_is(visibility->text, "public");
  return name ? add_function(read, name->text, function)
              : mlir_fail_at(parser, function->location, "the function has no sym_name");
}

static bool skip_attributes(mlir_parser *parser) {
  return !mlir_accept_word(&parser->cursor, "attributes") || mlir_expect_group(parser);
}

static bool parse_function_head(mlir_parser *parser, irg_values *parameters, irg_types *results) {
  mlir_cursor *cursor = &parser->cursor;
  mlir_cursor ahead = *cursor;
  if (mlir_accept(&ahead, "(") && mlir_peek(&ahead) != '%') {
    IRG_TRY(mlir_expect_group(parser));  // It has no parameters, or is a declaration.
  } else {
    IRG_TRY(mlir_expect(parser, "("));
    do {
      IRG_TRY(mlir_parse_parameter(parser, parameters));
    } while (mlir_accept(cursor, ","));
    IRG_TRY(mlir_expect(parser, ")"));
  }
  return (!mlir_accept(cursor, "->") || mlir_parse_type_group(parser, results)) &&
         skip_attributes(parser);
}

static bool parse_function(reader *read) {
  mlir_parser *parser = &read->parser;
  mlir_cursor *cursor = &parser->cursor;
  irg_function function = {.location = mlir_location(cursor)};
  irg_view name;
  if (mlir_take_string(cursor, &name)) return parse_generic_function(read, &function);
  mlir_take_word(cursor);
  function.is_public = !irg_view_among(mlir_take_word(cursor), "private nested");
  name = mlir_take_name(cursor, '@');
  if (name.length == 0) return mlir_expected(parser, "a function's @name");

  irg_values parameters = {0};
  irg_types results = {0};
  int outer = mlir_open_scope(parser);
  bool ok = parse_function_head(parser, &parameters, &results);
  irg_types parameter_types = {0};
  for (int i = 0; i < parameters.count; i++)
    IRG_PUSH(parameter_types, irg_builder_type(&parser->builder, parameters.items[i]));
  // An inliner leaves a private function with its parameters' names, and without a body.
  bool ends_there = mlir_peek(cursor) == '}' || mlir_starts_item(*cursor);
  if (ok && (mlir_peek(cursor) == '{' || function.is_public || (parameters.count && !ends_there))) {
    ok = mlir_peek(cursor) == '{' ? parse_body(read, name, &parameters, &results, &function)
                                  : mlir_expected(parser, "the function's body");
  } else if (ok) {
    mlir_unsupported_at(parser, function.location, "@%.*s is only declared", IRG_VIEW_ARGS(name));
    keep_failure(parser, &function);
    function.is_called = true;
  }
  if (function.failure) keep_signature(parser, &parameter_types, &results, &function);
  mlir_close_scope(parser, outer);
  free(parameter_types.items);
  free(parameters.items);
  free(results.items);
  return ok && add_function(read, name, &function);
}

static bool parse_global(reader *read) {
  irg_view name;
  irg_function function;
  return mlir_parse_global(&read->parser, &name, &function) && add_function(read, name, &function);
}

static bool parse_initializer(reader *read) {
  mlir_parser *parser = &read->parser;
  irg_function function = {
      .location = mlir_location(&parser->cursor), .is_called = true, .is_initializer = true};
  mlir_take_word(&parser->cursor);
  irg_view name = irg_view_of(irg_arena_adopt(
      &parser->scratch, irg_format("initializer %d", parser->module->functions.count)));
  return skip_attributes(parser) &&
         parse_body(read, name, &(irg_values){0}, &(irg_types){0}, &function) &&
         add_function(read, name, &function);
}

static bool parse_alias(mlir_parser *parser) {
  char sigil = mlir_peek(&parser->cursor);
  irg_view name = mlir_take_name(&parser->cursor, sigil);
  IRG_TRY(mlir_expect(parser, "="));
  if (sigil == '!') {
    const irg_type *type = NULL;
    mlir_accept_word(&parser->cursor, "type");
    IRG_TRY(mlir_parse_type(parser, &type));
    mlir_define_type_alias(parser, (irg_view){name.data - 1, name.length + 1}, type);
    return true;
  }
  mlir_attribute *attribute = IRG_ARENA_NEW(&parser->scratch, mlir_attribute, 1);
  IRG_TRY(mlir_parse_attribute(parser, true, attribute));
  irg_map_put(&parser->attribute_aliases, name, parser->aliased_attributes.count);
  IRG_PUSH(parser->aliased_attributes, attribute);
  return true;
}

static bool take_process_count(mlir_parser *parser, mlir_attribute *attributes, const char *name,
                               int *count) {
  const mlir_attribute *given = mlir_take_item(attributes, name);
  int64_t value = *count;
  if (given) IRG_TRY(mlir_read_integer(parser, given, &value));
  *count = (int)IRG_CLAMP(value, 1, INT16_MAX);
  return true;
}

static bool parse_item(reader *read, item_kind kind);

static bool parse_module(reader *read) {
  mlir_parser *parser = &read->parser;
  mlir_cursor *cursor = &parser->cursor;
  mlir_attribute attributes = {0};
  bool generic = mlir_take_string(cursor, &(irg_view){0});
  if (generic) {
    IRG_TRY(mlir_expect_group(parser) && mlir_parse_dictionary(parser, &attributes) &&
            mlir_expect(parser, "("));
  } else {
    mlir_take_word(cursor);
    mlir_take_name(cursor, '@');
    if (mlir_accept_word(cursor, "attributes")) IRG_TRY(mlir_parse_dictionary(parser, &attributes));
  }
  IRG_TRY(mlir_expect(parser, "{") && mlir_descend(parser));
  while (!mlir_accept(cursor, "}")) IRG_TRY(parse_item(read, classify(*cursor)));
  parser->nesting--;
  if (generic) {
    IRG_TRY(mlir_expect(parser, ")") && mlir_parse_dictionary(parser, &attributes) &&
            parse_empty_signature(parser));
  }
  return take_process_count(parser, &attributes, "mhlo.num_replicas",
                            &parser->module->replica_count) &&
         take_process_count(parser, &attributes, "mhlo.num_partitions",
                            &parser->module->partition_count);
}

// Its exports only say how many workgroups there are, so all but its module is passed over.
static bool parse_executable(reader *read) {
  mlir_parser *parser = &read->parser;
  mlir_cursor *cursor = &parser->cursor;
  if (read->executable.length) return mlir_expected(parser, "a function");
  while (mlir_take_word(cursor).length) continue;
  read->executable = mlir_take_name(cursor, '@');
  bool ok = (read->executable.length || mlir_expected(parser, "an executable's @name")) &&
            skip_attributes(parser) && mlir_expect(parser, "{");
  while (ok && !mlir_accept(cursor, "}")) {
    char next = mlir_peek(cursor);
    if (classify(*cursor) == MODULE) {
      ok = parse_item(read, MODULE);
    } else if (next == '{' || next == '(' || !next) {
      ok = mlir_expect_group(parser);
    } else if (!mlir_take_word(cursor).length && !mlir_take_name(cursor, '@').length) {
      cursor->at++;
    }
  }
  read->executable.length = 0;
  return ok;
}

static bool refuse_item(mlir_parser *parser) {
  mlir_cursor ahead = parser->cursor;
  irg_location location = mlir_location(&ahead);
  irg_view name = mlir_take_word(&ahead);
  if (name.length == 0) mlir_take_string(&ahead, &name);
  if (!irg_view_contains(name, ".")) return mlir_expected(parser, "a function");
  return mlir_unsupported_at(parser, location, "%.*s outside a function is not supported",
                             IRG_VIEW_ARGS(name));
}

static bool parse_item(reader *read, item_kind kind) {
  mlir_parser *parser = &read->parser;
  switch (kind) {
    case MODULE: IRG_TRY(parse_module(read)); break;
    case FUNCTION: IRG_TRY(parse_function(read)); break;
    case GLOBAL: IRG_TRY(parse_global(read)); break;
    case INITIALIZER: IRG_TRY(parse_initializer(read)); break;
    case EXECUTABLE: IRG_TRY(parse_executable(read)); break;
    case ALIAS: return parse_alias(parser);
    case RESOURCES: return mlir_expect_group(parser);  // Constants have looked ahead for them.
    case MESH: mlir_parse_mesh(parser); return true;
    case NO_ITEM: return refuse_item(parser);
  }
  return mlir_parse_trailing_location(parser, &(irg_location){0});
}

static bool parse_items(reader *read) {
  mlir_cursor *cursor = &read->parser.cursor;
  bool closed = false;
  for (item_kind kind = classify(*cursor); kind != NO_ITEM; kind = classify(*cursor)) {
    // Behind a module, only its locations and resources still belong to it.
    mlir_cursor ahead = *cursor;
    if (closed && kind != RESOURCES && !mlir_accept(&ahead, "#loc")) break;
    if (kind == MODULE && read->parser.module->functions.count) break;
    IRG_TRY(parse_item(read, kind));
    closed |= kind == MODULE;
  }
  return true;
}

static void free_reader(reader *read) {
  mlir_parser *parser = &read->parser;
  irg_map *maps[] = {&read->functions,           &read->called,
                     &parser->meanings_by_name,  &parser->types_by_text,
                     &parser->attribute_aliases, &parser->resources_by_name,
                     &parser->bindings_by_name};
  void *vectors[] = {
      parser->meanings.items,  parser->types.items,    parser->aliased_attributes.items,
      parser->resources.items, parser->bindings.items, parser->slots.items,
      parser->meshes.items};
  for (int i = 0; i < IRG_COUNT_OF(maps); i++) irg_map_free(maps[i]);
  for (int i = 0; i < IRG_COUNT_OF(vectors); i++) free(vectors[i]);
  irg_builder_discard(&parser->builder);
  irg_arena_free(&parser->scratch);
}

irg_module *mlir_read_module(mlir_cursor *cursor, irg_error *error) {
  irg_module *module = irg_module_new();
  reader read = {
      .parser = {.cursor = *cursor, .error = error, .module = module, .builder.module = module}};
  read.parser.most_nesting = (int)irg_limit_value(IRG_LIMIT_NESTING);
  mlir_learn_dialects(&read.parser);
  bool ok = parse_items(&read);
  for (int i = 0; i < module->functions.count; i++) {
    irg_function *function = module->functions.items[i];
    function->is_called |= irg_map_get(&read.called, irg_view_of(function->name)) != IRG_ABSENT;
  }
  // Before Shardy there were no meshes, only strings among the attributes that are passed over.
  if (irg_view_contains(irg_view_between(cursor->at, read.parser.cursor.at), "{devices=["))
    module->omissions |= IRG_OMITS_SHARDINGS;
  *cursor = read.parser.cursor;
  free_reader(&read);
  if (ok) return module;
  irg_module_free(module);
  return NULL;
}
