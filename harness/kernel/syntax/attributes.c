#include "kernel/syntax/attributes.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "read/mlir/dense.h"
#include "tensor/access.h"

irg_view gpu_take_item(mlir_cursor *cursor) {
  mlir_peek(cursor);
  const char *begin = cursor->at;
  const char *end = begin;
  for (char c = mlir_peek(cursor); c && !strchr(",)]}>", c); c = mlir_peek(cursor)) {
    if (strchr("([{<", c)) {
      mlir_skip_group(cursor);
    } else if (!mlir_accept(cursor, "->") && !mlir_take_string(cursor, &(irg_view){0})) {
      cursor->at++;
    }
    end = cursor->at;
  }
  return irg_view_between(begin, end);
}

mlir_cursor gpu_items_of(irg_view text) {
  irg_view_split(&text, '[');
  return mlir_cursor_on(text);
}

// The next word or number; empty at the end.
static irg_view next_token(mlir_cursor *cursor) {
  while (mlir_peek(cursor)) {
    irg_view token = mlir_take_word(cursor);
    if (!token.length) token = mlir_take_number(cursor);
    if (token.length) return token;
    cursor->at++;
  }
  return irg_view_of("");
}

static bool is_number(irg_view token) {
  return !isalpha((unsigned char)token.data[0]) && token.data[0] != '_';
}

irg_view gpu_last_word(irg_view text) {
  mlir_cursor cursor = mlir_cursor_on(text);
  irg_view last = irg_view_of("");
  for (irg_view token = next_token(&cursor); token.length; token = next_token(&cursor)) {
    if (!is_number(token)) last = token;
  }
  return last;
}

irg_view gpu_field(irg_view text, const char *key) {
  mlir_cursor cursor = mlir_cursor_on(text);
  for (irg_view token = next_token(&cursor); token.length; token = next_token(&cursor)) {
    if (!irg_view_is(token, key) || !mlir_accept(&cursor, "=")) continue;
    mlir_cursor group = cursor;
    if (mlir_peek(&cursor) == '[' && mlir_skip_group(&group)) {
      return irg_view_between(cursor.at, group.at);
    }
    return gpu_take_item(&cursor);
  }
  return irg_view_of("");
}

// Gives false at the end, where `*out_token` is empty, and for a number that is no integer.
static bool next_integer(mlir_cursor *cursor, irg_view *out_token, int64_t *out_value) {
  while ((*out_token = next_token(cursor)).length) {
    if (is_number(*out_token)) return irg_view_to_integer(*out_token, out_value);
    if (!irg_view_among(*out_token, "true false")) continue;
    *out_value = irg_view_is(*out_token, "true");
    return true;
  }
  return false;
}

bool gpu_parse_integers(irg_view text, irg_arena *arena, irg_list *out_list, irg_error *error) {
  IRG_VECTOR(int64_t) values = {0};
  mlir_cursor cursor = mlir_cursor_on(text);
  irg_view token;
  for (int64_t value = 0; next_integer(&cursor, &token, &value);) IRG_PUSH(values, value);
  *out_list = (irg_list){values.count, IRG_ARENA_COPY(arena, values.items, values.count)};
  free(values.items);
  return !token.length || irg_fail(error, "'%.*s' is not an integer", IRG_VIEW_ARGS(token));
}

int64_t gpu_integer_in(irg_view text, int64_t fallback) {
  mlir_cursor cursor = mlir_cursor_on(text);
  int64_t value = 0;
  return next_integer(&cursor, &(irg_view){0}, &value) ? value : fallback;
}

irg_view gpu_attribute_text(const gpu_op *op, const char *name) {
  for (int i = 0; i < op->attribute_count; i++) {
    if (irg_view_is(op->attributes[i].name, name)) return op->attributes[i].text;
  }
  return irg_view_of("");
}

bool gpu_attribute_choice(const gpu_op *op, const char *name, const char *words, int *out_choice,
                          irg_error *error) {
  irg_view word = gpu_last_word(gpu_attribute_text(op, name));
  irg_view rest = irg_view_of(words);
  for (*out_choice = 0; rest.length; ++*out_choice) {
    if (irg_view_equal(irg_view_split(&rest, ' '), word)) return true;
  }
  return irg_fail(error, "%s is '%.*s', not one of: %s", name, IRG_VIEW_ARGS(word), words);
}

bool gpu_parse_constant(irg_view text, const irg_shape *shape, irg_tensor *tensor,
                        irg_error *error) {
  if (irg_view_starts_with(text, "dense_resource")) {
    return irg_unsupported(error, "a constant in a resource is not supported in a kernel");
  }
  bool is_dense = irg_view_consume(&text, "dense<");
  mlir_cursor cursor = mlir_cursor_on(irg_view_split(&text, is_dense ? '>' : ':'));
  irg_type type = {.element = tensor->element, .shape = *shape};
  irg_tensor *literal = mlir_parse_literal(cursor, (irg_location){0}, &type, error);
  if (!literal) {
    // The place in an attribute's text is none in the file, so a count must do in its stead.
    error->location = (irg_location){0};
    int64_t count = 0;
    while (next_token(&cursor).length) count++;
    return count > 1 && count != tensor->count &&
           irg_fail(error, "the value has %" PRId64 " elements, but its type has %" PRId64, count,
                    tensor->count);
  }
  for (int64_t i = 0; i < tensor->count; i++) {
    irg_tensor_set_code(tensor, i, irg_tensor_code(literal, literal->shape.rank ? i : 0));
  }
  irg_tensor_release(literal);
  return true;
}
