// Reads a function in MLIR's generic form, and has each op verified as soon as it is whole.
#include <inttypes.h>

#include "base/limits.h"
#include "kernel/ops/ops.h"
#include "kernel/syntax/aliases.h"
#include "kernel/syntax/types.h"

// A name such as %x, which stands for one value or for several.
typedef struct {
  irg_view name;
  gpu_value *values;
  int count;
} binding;

typedef IRG_VECTOR(binding) bindings;

typedef struct {
  mlir_cursor cursor;
  irg_dispatch *dispatch;
  irg_arena *arena;
  irg_error *error;
  gpu_aliases aliases;
  irg_map bindings_by_name, types_by_text;
  bindings scope;
  IRG_VECTOR(const gpu_type *) types;
  IRG_VECTOR(gpu_op *) open_ops;  // By depth.
  int64_t most_nesting, rows_left;
} parser;

// An op's parts, while it is being read.
typedef struct {
  bindings results;
  IRG_VECTOR(gpu_value *) operands;
  IRG_VECTOR(gpu_attribute) attributes;
  IRG_VECTOR(gpu_region) regions;
  IRG_VECTOR(const gpu_type *) types;  // Of the operands, then of the results.
} draft;

static bool expected(parser *self, const char *what) {
  mlir_describe_expected(&self->cursor, what, self->error);
  return false;
}

static bool expect(parser *self, const char *punctuation) {
  return mlir_require(&self->cursor, punctuation, self->error);
}

static bool skip_location(parser *self) {
  return !mlir_accept_word(&self->cursor, "loc") || mlir_skip_group(&self->cursor) ||
         expected(self, "a location");
}

static const gpu_type *parse_type(parser *self) {
  mlir_cursor *cursor = &self->cursor;
  irg_location location = mlir_location(cursor);
  const char *begin = cursor->at;
  mlir_accept(cursor, "!");
  if (!mlir_take_word(cursor).length ||
      (cursor->at < cursor->end && *cursor->at == '<' && !mlir_skip_group(cursor))) {
    expected(self, "a type");
    return NULL;
  }
  irg_view text = irg_view_between(begin, cursor->at);
  int known = irg_map_get(&self->types_by_text, text);
  if (known != IRG_ABSENT) return self->types.items[known];
  gpu_type *type = IRG_ARENA_NEW(self->arena, gpu_type, 1);
  if (!gpu_parse_type(text, type, self->error)) {
    irg_error_locate(self->error, location);
    return NULL;
  }
  irg_map_put(&self->types_by_text, text, self->types.count);
  IRG_PUSH(self->types, type);
  return type;
}

// One type, or any number in parentheses.
static bool parse_types(parser *self, draft *parts) {
  bool is_list = mlir_accept(&self->cursor, "(");
  if (is_list && mlir_accept(&self->cursor, ")")) return true;
  do {
    const gpu_type *type = parse_type(self);
    IRG_TRY(type);
    IRG_PUSH(parts->types, type);
  } while (is_list && mlir_accept(&self->cursor, ","));
  return !is_list || expect(self, ")");
}

static bool define(parser *self, binding named, gpu_op *definer) {
  if (irg_map_get(&self->bindings_by_name, named.name) != IRG_ABSENT) {
    return irg_fail(self->error, "%%%.*s is defined twice", IRG_VIEW_ARGS(named.name));
  }
  for (gpu_value *value = named.values; value < named.values + named.count; value++) {
    value->number = self->dispatch->value_count++;
    value->name = named.name;
    value->definer = value->last_use = definer;
    value->depth = self->open_ops.count - (definer != NULL);
    // Plans take memory by the element, so those are what is counted.
    self->rows_left -= value->type->rows;
    if (self->rows_left < 0) return irg_past_limit(self->error, IRG_LIMIT_VALUES, "this kernel");
  }
  irg_map_put(&self->bindings_by_name, named.name, self->scope.count);
  IRG_PUSH(self->scope, named);
  return true;
}

// Forgets the names from `first` on, and tells each op which of their values end with it.
static void close_scope(parser *self, int first) {
  while (self->scope.count > first) {
    binding named = self->scope.items[--self->scope.count];
    irg_map_put(&self->bindings_by_name, named.name, IRG_ABSENT);
    for (gpu_value *value = named.values; value < named.values + named.count; value++) {
      if (!value->last_use) continue;
      value->next_dying = value->last_use->first_dying;
      value->last_use->first_dying = value;
    }
  }
}

static bool parse_operand(parser *self, draft *parts) {
  irg_location location = mlir_location(&self->cursor);
  irg_view name = mlir_take_name(&self->cursor, '%');
  if (!name.length) return expected(self, "a value");
  int64_t index = 0;
  if (mlir_accept(&self->cursor, "#") &&
      !irg_view_to_integer(mlir_take_number(&self->cursor), &index)) {
    return expected(self, "the number of a result");
  }
  int place = irg_map_get(&self->bindings_by_name, name);
  if (place == IRG_ABSENT || index < 0 || index >= self->scope.items[place].count) {
    irg_fail(self->error, "%%%.*s %s", IRG_VIEW_ARGS(name),
             place == IRG_ABSENT ? "is not defined" : "has no such result");
    return irg_fail_at(self->error, location);
  }
  gpu_value *value = &self->scope.items[place].values[index];
  value->last_use = self->open_ops.items[value->depth];
  value->use_count++;
  IRG_PUSH(parts->operands, value);
  return true;
}

static bool parse_dictionary(parser *self, draft *parts) {
  mlir_cursor *cursor = &self->cursor;
  IRG_TRY(expect(self, "{"));
  if (mlir_accept(cursor, "}")) return true;
  do {
    gpu_attribute attribute = {mlir_take_word(cursor), irg_view_of("unit")};
    if (!attribute.name.length && !mlir_take_string(cursor, &attribute.name)) {
      return expected(self, "an attribute's name");
    }
    if (mlir_accept(cursor, "=")) attribute.text = gpu_take_item(cursor);
    IRG_TRY(gpu_expand_aliases(&self->aliases, self->arena, &attribute.text, self->error));
    IRG_PUSH(parts->attributes, attribute);
  } while (mlir_accept(cursor, ","));
  return expect(self, "}");
}

static bool parse_parameters(parser *self, gpu_region *region) {
  mlir_cursor *cursor = &self->cursor;
  IRG_VECTOR(gpu_value) parameters = {0};
  bool ok = true;
  if (mlir_accept(cursor, "(") && !mlir_accept(cursor, ")")) {
    do {
      gpu_value parameter = {.name = mlir_take_name(cursor, '%')};
      ok = expect(self, ":") && (parameter.type = parse_type(self)) != NULL && skip_location(self);
      IRG_PUSH(parameters, parameter);
    } while (ok && mlir_accept(cursor, ","));
    ok = ok && expect(self, ")");
  }
  region->parameter_count = parameters.count;
  region->parameters = IRG_ARENA_COPY(self->arena, parameters.items, parameters.count);
  free(parameters.items);
  for (int i = 0; ok && i < region->parameter_count; i++) {
    ok = define(self, (binding){region->parameters[i].name, &region->parameters[i], 1}, NULL);
  }
  return ok && expect(self, ":");
}

static gpu_op *parse_op(parser *self);

static bool parse_region(parser *self, draft *parts) {
  mlir_cursor *cursor = &self->cursor;
  if (self->open_ops.count >= self->most_nesting) {
    return irg_past_limit(self->error, IRG_LIMIT_NESTING, "the nesting of regions");
  }
  gpu_region region = {0};
  int outer = self->scope.count;
  IRG_TRY(expect(self, "{"));
  if (mlir_take_name(cursor, '^').length) IRG_TRY(parse_parameters(self, &region));
  while (!mlir_accept(cursor, "}")) {
    if (region.last && gpu_is_terminator(region.last)) return expected(self, "the region's end");
    gpu_op *op = parse_op(self);
    IRG_TRY(op);
    *(region.last ? &region.last->next : &region.first) = op;
    region.last = op;
  }
  close_scope(self, outer);
  IRG_PUSH(parts->regions, region);
  return true;
}

static bool parse_head(parser *self, gpu_op *op, draft *parts) {
  mlir_cursor *cursor = &self->cursor;
  while (mlir_peek(cursor) == '%') {
    irg_view name = mlir_take_name(cursor, '%');
    int64_t count = 1;
    if (mlir_accept(cursor, ":") && (!irg_view_to_integer(mlir_take_number(cursor), &count) ||
                                     count < 1 || count > GPU_MOST_VECTOR_ELEMENTS)) {
      return expected(self, "a number of results");
    }
    IRG_PUSH(parts->results, (binding){.name = name, .count = (int)count});
    if (!mlir_accept(cursor, ",")) break;
  }
  IRG_TRY(!parts->results.count || expect(self, "="));
  op->location = mlir_location(cursor);
  irg_view name;
  if (!mlir_take_string(cursor, &name)) {
    mlir_cursor ahead = *cursor;
    if (!irg_view_contains(mlir_take_word(&ahead), ".")) return expected(self, "an op");
    return irg_unsupported(self->error,
                           "a kernel must be in the generic form. Print it with "
                           "--mlir-print-op-generic, which iree-compile and iree-opt take");
  }
  op->info = gpu_find_op(name);
  return op->info || irg_unsupported(self->error, "the op %.*s is not supported in a kernel",
                                     IRG_VIEW_ARGS(name));
}

static bool parse_tail(parser *self, draft *parts) {
  mlir_cursor *cursor = &self->cursor;
  IRG_TRY(expect(self, "("));
  while (!mlir_accept(cursor, ")")) {
    IRG_TRY((!parts->operands.count || expect(self, ",")) && parse_operand(self, parts));
  }
  if (mlir_accept(cursor, "<")) IRG_TRY(parse_dictionary(self, parts) && expect(self, ">"));
  if (mlir_accept(cursor, "(")) {
    do {
      IRG_TRY(parse_region(self, parts));
    } while (mlir_accept(cursor, ","));
    IRG_TRY(expect(self, ")"));
  }
  if (mlir_peek(cursor) == '{') IRG_TRY(parse_dictionary(self, parts));
  IRG_TRY(expect(self, ":") && parse_types(self, parts));
  if (parts->types.count != parts->operands.count) {
    return irg_fail(self->error, "the op has %d operands, but types for %d", parts->operands.count,
                    parts->types.count);
  }
  return expect(self, "->") && parse_types(self, parts) && skip_location(self);
}

static bool assemble(parser *self, gpu_op *op, const draft *parts) {
  op->operand_count = parts->operands.count;
  op->operands = IRG_ARENA_COPY(self->arena, parts->operands.items, op->operand_count);
  op->attribute_count = parts->attributes.count;
  op->attributes = IRG_ARENA_COPY(self->arena, parts->attributes.items, op->attribute_count);
  op->region_count = parts->regions.count;
  op->regions = IRG_ARENA_COPY(self->arena, parts->regions.items, op->region_count);
  for (int i = 0; i < op->operand_count; i++) {
    const gpu_value *operand = op->operands[i];
    if (gpu_types_equal(operand->type, parts->types.items[i])) continue;
    return irg_fail(self->error, "%%%.*s is %.*s, not %.*s", IRG_VIEW_ARGS(operand->name),
                    IRG_VIEW_ARGS(operand->type->text), IRG_VIEW_ARGS(parts->types.items[i]->text));
  }

  int64_t named = 0;
  for (int i = 0; i < parts->results.count; i++) named += parts->results.items[i].count;
  op->result_count = parts->types.count - op->operand_count;
  if (named != op->result_count) {
    return irg_fail(self->error, "the op has %" PRId64 " results, but types for %d", named,
                    op->result_count);
  }
  gpu_value *next = op->results = IRG_ARENA_NEW(self->arena, gpu_value, op->result_count);
  for (int i = 0; i < op->result_count; i++) {
    op->results[i].type = parts->types.items[op->operand_count + i];
  }
  for (int i = 0; i < parts->results.count; i++) {
    binding result = parts->results.items[i];
    result.values = next;
    next += result.count;
    IRG_TRY(define(self, result, op));
  }
  return true;
}

static gpu_op *parse_op(parser *self) {
  gpu_op *op = IRG_ARENA_NEW(self->arena, gpu_op, 1);
  op->number = self->dispatch->ops.count;
  IRG_PUSH(self->dispatch->ops, op);
  IRG_PUSH(self->open_ops, op);
  draft parts = {0};
  bool ok = parse_head(self, op, &parts) && parse_tail(self, &parts) &&
            assemble(self, op, &parts) && gpu_verify(self->dispatch, op, self->error);
  self->open_ops.count--;
  free(parts.results.items);
  free(parts.operands.items);
  free(parts.attributes.items);
  free(parts.regions.items);
  free(parts.types.items);
  if (!ok) irg_error_locate(self->error, op->location);
  return ok ? op : NULL;
}

irg_dispatch *irg_dispatch_read(const irg_dispatch_site *site, irg_error *error) {
  enum { ROWS_PER_VALUE = 16 };
  irg_dispatch *dispatch = IRG_NEW(irg_dispatch, 1);
  const char *start = site->text.data + site->start;
  const char *line_start = start;
  while (line_start > site->text.data && line_start[-1] != '\n') line_start--;
  parser self = {
      .cursor = {start, site->text.data + site->text.length, line_start, site->line},
      .dispatch = dispatch,
      .arena = &dispatch->arena,
      .error = error,
      .aliases = {.unread = {site->text.data, site->start}},
      .most_nesting = irg_limit_value(IRG_LIMIT_NESTING),
      .rows_left = ROWS_PER_VALUE * irg_limit_value(IRG_LIMIT_VALUES),
  };
  const gpu_op *function = parse_op(&self);
  bool ok =
      function && (gpu_op_is(function, "func.func") || irg_fail(error, "expected a function"));
  gpu_aliases_free(&self.aliases);
  irg_map_free(&self.bindings_by_name);
  irg_map_free(&self.types_by_text);
  free(self.scope.items);
  free(self.types.items);
  free(self.open_ops.items);
  if (ok) return dispatch;
  irg_dispatch_free(dispatch);
  return NULL;
}
