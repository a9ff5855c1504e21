// Names, shapes, and the extent of attributes.
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/limits.h"
#include "read/hlo/parser.h"

irg_view hlo_take_name(mlir_cursor *cursor) {
  mlir_accept(cursor, "%");
  const char *begin = cursor->at;
  while (cursor->at < cursor->end &&
         (isalnum((unsigned char)*cursor->at) || (*cursor->at && strchr("_.-", *cursor->at)))) {
    cursor->at++;
  }
  return irg_view_between(begin, cursor->at);
}

bool hlo_take_integer(mlir_cursor *cursor, int64_t *out_value) {
  bool negative = mlir_accept(cursor, "-");
  const char *begin = cursor->at;
  int64_t value = 0;
  for (; cursor->at < cursor->end && isdigit((unsigned char)*cursor->at); cursor->at++) {
    value = IRG_MIN(10 * value + (*cursor->at - '0'),
                    2 * IRG_MAX_ELEMENTS);  // The verifier refuses this.
  }
  *out_value = negative ? -value : value;
  return cursor->at > begin;
}

static bool element_from_name(irg_view name, irg_element *out_element) {
  static const char *const names[IRG_ELEMENT_COUNT] = {
      [IRG_BOOL] = "pred", [IRG_I2] = "s2",   [IRG_I4] = "s4",    [IRG_I8] = "s8",
      [IRG_I16] = "s16",   [IRG_I32] = "s32", [IRG_I64] = "s64",  [IRG_U2] = "u2",
      [IRG_U4] = "u4",     [IRG_U8] = "u8",   [IRG_U16] = "u16",  [IRG_U32] = "u32",
      [IRG_U64] = "u64",   [IRG_C64] = "c64", [IRG_C128] = "c128"};
  for (int element = IRG_ELEMENT_COUNT - 1; element >= 0; element--) {
    const char *known =
        names[element] ? names[element] : irg_element_name(element);  // Floats differ only in case.
    if (strlen(known) != name.length || strncasecmp(known, name.data, name.length) != 0) continue;
    *out_element = element;
    return true;
  }
  return false;
}

bool hlo_starts_shape(mlir_cursor cursor) {
  while (mlir_accept(&cursor, "(")) {
    if (mlir_accept(&cursor, ")")) return true;
  }
  return mlir_take_word(&cursor).length && cursor.at < cursor.end && *cursor.at == '[';
}

// `[2, <=8, ?]`
static bool parse_sizes(hlo_parser *parser, irg_type *type) {
  mlir_cursor *cursor = &parser->cursor;
  irg_shape bounds = {0};
  IRG_TRY(hlo_expect(parser, "["));
  while (!mlir_accept(cursor, "]")) {
    if (bounds.rank == IRG_MAX_RANK)
      return hlo_fail(parser, "the rank is past the limit of %d", IRG_MAX_RANK);
    if (bounds.rank) IRG_TRY(hlo_expect(parser, ","));
    bool bounded = mlir_accept(cursor, "<=");
    int64_t size = IRG_DYNAMIC;
    if (!mlir_accept(cursor, "?") && !(hlo_take_integer(cursor, &size) && size >= 0))
      return hlo_expected(parser, "a size");
    irg_shape_append(&type->shape, bounded ? IRG_DYNAMIC : size);
    irg_shape_append(&bounds, bounded ? size : IRG_DYNAMIC);
    if (bounded) type->bounds = bounds.dims;
  }
  if (type->bounds) type->bounds = IRG_ARENA_COPY(&parser->module->arena, bounds.dims, bounds.rank);
  return irg_shape_is_sane(&type->shape) ||
         hlo_fail(parser, "the shape is past the limit of 2^48 elements");
}

static bool parse_shape(hlo_parser *parser, int depth, hlo_shape *out_shape);

static bool parse_members(hlo_parser *parser, int depth, irg_type *tuple, irg_view *out_layout) {
  if (depth > 0 && depth >= irg_limit_value(IRG_LIMIT_NESTING)) {
    irg_past_limit(parser->error, IRG_LIMIT_NESTING, "this tuple");
    return irg_fail_at(parser->error, parser->location);
  }
  irg_types members = {0};
  bool ok = true;
  while (ok && !mlir_accept(&parser->cursor, ")")) {
    hlo_shape member = {0};
    ok = (members.count == 0 || hlo_expect(parser, ",")) && parse_shape(parser, depth + 1, &member);
    if (members.count == 0) *out_layout = member.layout;
    IRG_PUSH(members, member.type);
  }
  tuple->kind = IRG_TYPE_TUPLE;
  tuple->member_count = members.count;
  tuple->members = IRG_ARENA_COPY(&parser->module->arena, members.items, members.count);
  free(members.items);
  return ok;
}

static bool parse_shape(hlo_parser *parser, int depth, hlo_shape *out_shape) {
  mlir_cursor *cursor = &parser->cursor;
  irg_type *type = IRG_ARENA_NEW(&parser->module->arena, irg_type, 1);
  *out_shape = (hlo_shape){.type = type};
  if (!hlo_starts_shape(*cursor)) return hlo_expected(parser, "a shape");
  if (mlir_accept(cursor, "(")) return parse_members(parser, depth, type, &out_shape->layout);
  irg_view name = mlir_take_word(cursor);
  IRG_TRY(parse_sizes(parser, type));
  if (cursor->at < cursor->end && *cursor->at == '{') {
    const char *begin = cursor->at + 1;
    if (!mlir_skip_group(cursor)) return hlo_expected(parser, "the end of a layout");
    out_shape->layout = irg_view_between(begin, cursor->at - 1);
  }
  if (irg_view_is(name, "token")) out_shape->type = &irg_token_type;
  return irg_view_is(name, "token") || element_from_name(name, &type->element) ||
         hlo_unsupported(parser, "the type %.*s is not supported", IRG_VIEW_ARGS(name));
}

bool hlo_parse_shape(hlo_parser *parser, hlo_shape *out_shape) {
  return parse_shape(parser, 0, out_shape);
}

// A value runs to the first comma or space outside brackets and strings. Some go on with ` {...}`.
static bool skip_value(mlir_cursor *cursor) {
  while (cursor->at < cursor->end) {
    char c = *cursor->at;
    if (c == '"') {
      IRG_TRY(mlir_take_string(cursor, &(irg_view){0}));
    } else if (strchr("({[", c) ||
               irg_view_starts_with(irg_view_between(cursor->at, cursor->end), " {")) {
      IRG_TRY(mlir_skip_group(cursor));
    } else if (isspace((unsigned char)c) || c == ',' || c == '}') {
      break;
    } else {
      cursor->at++;
    }
  }
  return true;
}

bool hlo_parse_attributes(mlir_cursor *cursor, hlo_attributes *attributes) {
  attributes->count = 0;
  while (mlir_accept(cursor, ",")) {
    hlo_attribute attribute = {.name = hlo_take_name(cursor)};
    IRG_TRY(attribute.name.length && mlir_accept(cursor, "=") && mlir_peek(cursor));
    const char *begin = cursor->at;
    IRG_TRY(skip_value(cursor));
    attribute.text = irg_view_between(begin, cursor->at);
    IRG_PUSH(*attributes, attribute);
  }
  return true;
}
