#include <ctype.h>
#include <string.h>

#include "read/mlir/parser.h"

static bool parse_scalar_type(mlir_parser *parser, irg_element *out_element) {
  mlir_cursor *cursor = &parser->cursor;
  irg_location location = mlir_location(cursor);
  irg_view name = mlir_take_word(cursor);
  if (name.length == 0) return mlir_expected(parser, "a type");
  if (irg_view_is(name, "complex")) {
    IRG_TRY(mlir_expect(parser, "<"));
    irg_view part = mlir_take_word(cursor);
    IRG_TRY(mlir_expect(parser, ">"));
    *out_element = irg_view_is(part, "f32") ? IRG_C64 : IRG_C128;
    return irg_view_among(part, "f32 f64") ||
           mlir_unsupported_at(parser, location, "the type complex<%.*s> is not supported",
                               IRG_VIEW_ARGS(part));
  }
  return irg_element_from_name(name, out_element) ||
         mlir_unsupported_at(parser, location, "the type %.*s is not supported",
                             IRG_VIEW_ARGS(name));
}

// `i8<-127:127>`. Unsigned storage is spelled `u8` here.
static bool parse_storage(mlir_parser *parser, irg_type *type, irg_quantization *quantization) {
  irg_location location = mlir_location(&parser->cursor);
  irg_view name = mlir_take_word(&parser->cursor);
  bool is_unsigned = irg_view_consume(&name, "ui") || irg_view_consume(&name, "u");
  char *spelled = irg_format("%s%.*s", is_unsigned ? "ui" : "", IRG_VIEW_ARGS(name));
  bool known = irg_element_from_name(irg_view_of(spelled), &type->element) &&
               irg_element_is(type->element, IRG_KIND_INTEGER) &&
               irg_elements[type->element].bits <= 32;
  free(spelled);
  if (!known) {
    return mlir_unsupported_at(
        parser, location,
        "quantized storage other than an integer of up to 32 bits is not supported");
  }
  int64_t least = quantization->storage_min = irg_element_min(type->element);
  int64_t most = quantization->storage_max = (int64_t)irg_element_max(type->element);
  if (!mlir_accept(&parser->cursor, "<")) return true;
  IRG_TRY(mlir_parse_integer(parser, &quantization->storage_min) && mlir_expect(parser, ":") &&
          mlir_parse_integer(parser, &quantization->storage_max) && mlir_expect(parser, ">"));
  return (least <= quantization->storage_min &&
          quantization->storage_min < quantization->storage_max &&
          quantization->storage_max <= most) ||
         mlir_fail_at(parser, location, "the storage range does not fit the storage type");
}

static bool parse_scale(mlir_parser *parser, irg_element storage, double *out_scale,
                        int64_t *out_zero) {
  irg_location location = mlir_location(&parser->cursor);
  mlir_attribute number = {0};
  irg_attribute scale;
  IRG_TRY(mlir_parse_attribute(parser, false, &number) &&
          mlir_convert_attribute(parser, &number, IRG_ATTR_ATOL, &scale));
  *out_scale = scale.real;
  if (mlir_accept(&parser->cursor, ":")) IRG_TRY(mlir_parse_integer(parser, out_zero));
  if (scale.real <= 0) return mlir_fail_at(parser, location, "a scale must be positive");
  return (*out_zero >= irg_element_min(storage) &&
          *out_zero <= (int64_t)irg_element_max(storage)) ||
         mlir_fail_at(parser, location, "the zero point does not fit the storage type");
}

static bool parse_scales(mlir_parser *parser, irg_element storage, irg_quantization *quantization) {
  IRG_VECTOR(double) scales = {0};
  IRG_VECTOR(int64_t) zeros = {0};
  bool ok = true;
  do {
    IRG_PUSH(scales, 0);
    IRG_PUSH(zeros, 0);
    ok = parse_scale(parser, storage, &scales.items[scales.count - 1],
                     &zeros.items[zeros.count - 1]);
  } while (ok && quantization->axis >= 0 && mlir_accept(&parser->cursor, ","));
  quantization->count = scales.count;
  quantization->scales = IRG_ARENA_COPY(&parser->module->arena, scales.items, scales.count);
  quantization->zero_points = IRG_ARENA_COPY(&parser->module->arena, zeros.items, zeros.count);
  free(scales.items);
  free(zeros.items);
  return ok;
}

// `<i8:f32, 0.5:-3>`, or `<i8:f32:1, {0.5:-3, 0.25}>` for a scale for each index of an axis.
static bool parse_quantized(mlir_parser *parser, irg_type *type) {
  mlir_cursor *cursor = &parser->cursor;
  irg_location location = mlir_location(cursor);
  irg_quantization *quantization = IRG_ARENA_NEW(&parser->module->arena, irg_quantization, 1);
  type->quantization = quantization;
  IRG_TRY(mlir_expect(parser, "<") && parse_storage(parser, type, quantization) &&
          mlir_expect(parser, ":") && parse_scalar_type(parser, &quantization->expressed));
  if (!irg_element_is(quantization->expressed, IRG_KIND_FLOAT)) {
    return mlir_fail_at(parser, location, "a quantized type must express a float");
  }
  bool per_axis = mlir_accept(cursor, ":");
  if (mlir_peek(cursor) == '{')
    return mlir_unsupported_at(parser, location, "sub-channel quantization is not supported");
  int64_t axis = 0;
  if (per_axis) IRG_TRY(mlir_parse_integer(parser, &axis));
  if (axis < 0 || axis >= IRG_MAX_RANK)
    return mlir_fail_at(parser, location, "the quantized axis is out of range");
  quantization->axis = per_axis ? (int)axis : -1;
  return mlir_expect(parser, ",") && (!per_axis || mlir_expect(parser, "{")) &&
         parse_scales(parser, type->element, quantization) &&
         (!per_axis || mlir_expect(parser, "}")) && mlir_expect(parser, ">");
}

static bool parse_size(mlir_parser *parser, int64_t *out_size) {
  mlir_cursor *cursor = &parser->cursor;
  *out_size = IRG_DYNAMIC;
  if (mlir_accept(cursor, "?")) return true;
  if (!isdigit((unsigned char)mlir_peek(cursor))) return mlir_expected(parser, "a size");
  for (*out_size = 0; cursor->at < cursor->end && isdigit((unsigned char)*cursor->at);
       cursor->at++) {
    *out_size = IRG_MIN(10 * *out_size + (*cursor->at - '0'), 2 * IRG_MAX_ELEMENTS);
  }
  return true;
}

static bool parse_shape(mlir_parser *parser, irg_shape *shape) {
  mlir_cursor *cursor = &parser->cursor;
  irg_location location = mlir_location(cursor);
  if (mlir_peek(cursor) == '*')
    return mlir_unsupported_at(parser, location, "a tensor of unknown rank is not supported");
  while (mlir_peek(cursor) == '?' || isdigit((unsigned char)mlir_peek(cursor))) {
    if (shape->rank == IRG_MAX_RANK)
      return mlir_fail_at(parser, location, "the rank is past the limit of %d", IRG_MAX_RANK);
    IRG_TRY(parse_size(parser, &shape->dims[shape->rank++]) && mlir_expect(parser, "x"));
  }
  return irg_shape_is_sane(shape) ||
         mlir_fail_at(parser, location, "the shape is past the limit of 2^48 elements");
}

// Bounds are the one encoding that bears on values.
static bool parse_encoding(mlir_parser *parser, irg_type *type) {
  mlir_attribute encoding = {0};
  IRG_TRY(mlir_parse_attribute(parser, false, &encoding));
  if (encoding.kind != MLIR_LIST) return true;
  int64_t *bounds = IRG_ARENA_NEW(&parser->module->arena, int64_t, type->shape.rank);
  int count = 0;
  for (const mlir_attribute *bound = encoding.first; bound; bound = bound->next, count++) {
    if (count >= type->shape.rank) continue;
    bounds[count] = IRG_DYNAMIC;
    if (bound->kind == MLIR_NUMBER) IRG_TRY(mlir_read_integer(parser, bound, &bounds[count]));
  }
  type->bounds = count ? bounds : NULL;
  return count == type->shape.rank ||
         mlir_fail_at(parser, encoding.location, "there must be a bound for each dimension");
}

static bool parse_tensor(mlir_parser *parser, irg_type *type) {
  irg_location location = mlir_location(&parser->cursor);
  const irg_type *element = NULL;
  IRG_TRY(mlir_expect(parser, "<") && parse_shape(parser, &type->shape) &&
          mlir_parse_type(parser, &element));
  if (element->kind != IRG_TYPE_TENSOR || element->shape.rank) {
    return mlir_unsupported_at(parser, location, "a tensor of %s is not supported",
                               irg_type_label(element).text);
  }
  type->element = element->element;
  type->quantization = element->quantization;
  if (mlir_accept(&parser->cursor, ",")) IRG_TRY(parse_encoding(parser, type));
  if ((type->quantization && type->quantization->axis >= type->shape.rank) ||
      !irg_type_admits(type, &type->shape)) {
    return mlir_fail_at(parser, location, "the scales or the bounds do not fit the shape %s",
                        irg_shape_label(&type->shape).text);
  }
  return mlir_expect(parser, ">");
}

static bool parse_members(mlir_parser *parser, irg_type *type) {
  irg_types members = {0};
  bool ok = mlir_expect(parser, "<") &&
            (mlir_peek(&parser->cursor) == '>' || mlir_parse_types(parser, &members)) &&
            mlir_expect(parser, ">");
  type->kind = IRG_TYPE_TUPLE;
  type->member_count = members.count;
  type->members = IRG_ARENA_COPY(&parser->module->arena, members.items, members.count);
  free(members.items);
  return ok;
}

// `<[2,?],f32>`. No op of torch's is read, but an opaque case needs its signature.
static bool parse_torch_tensor(mlir_parser *parser, irg_type *type) {
  mlir_cursor *cursor = &parser->cursor;
  irg_location location = mlir_location(cursor);
  if (!mlir_accept(cursor, "<") || !mlir_accept(cursor, "["))
    return mlir_unsupported_at(parser, location,
                               "a !torch.vtensor of unknown rank is not supported");
  while (!mlir_accept(cursor, "]")) {
    if (type->shape.rank == IRG_MAX_RANK)
      return mlir_fail_at(parser, location, "the rank is past the limit of %d", IRG_MAX_RANK);
    IRG_TRY(parse_size(parser, &type->shape.dims[type->shape.rank++]));
    mlir_accept(cursor, ",");
  }
  return (irg_shape_is_sane(&type->shape) ||
          mlir_fail_at(parser, location, "the shape is past the limit of 2^48 elements")) &&
         mlir_expect(parser, ",") && parse_scalar_type(parser, &type->element) &&
         mlir_expect(parser, ">");
}

static bool parse_dialect_type(mlir_parser *parser, irg_type *type) {
  irg_location location = mlir_location(&parser->cursor);
  irg_view name = mlir_take_name(&parser->cursor, '!');
  const irg_type *same = NULL;
  int alias = irg_map_get(&parser->types_by_text, (irg_view){name.data - 1, name.length + 1});
  if (alias != IRG_ABSENT) {
    same = parser->types.items[alias];
  } else if (irg_view_among(name, "stablehlo.token mhlo.token")) {
    same = &irg_token_type;
  } else if (irg_view_among(name, "util.ptr iree.ptr")) {
    // A global's address is only ever loaded from, so it can stand for the value.
    IRG_TRY(mlir_expect(parser, "<") && mlir_parse_type(parser, &same) && mlir_expect(parser, ">"));
  } else if (irg_view_is(name, "hal.buffer_view")) {
    type->kind = IRG_TYPE_OPAQUE;
  } else if (irg_view_among(name, "hal.fence hal.device")) {
    type->kind = IRG_TYPE_TUPLE;  // Of nothing, since it bears on no value.
  } else if (irg_view_among(name, "flow.dispatch.tensor iree_tensor_ext.dispatch.tensor")) {
    IRG_TRY(mlir_expect(parser, "<"));
    mlir_take_word(&parser->cursor);
    IRG_TRY(mlir_expect(parser, ":") && mlir_parse_type(parser, &same) && mlir_expect(parser, ">"));
  } else if (irg_view_among(name, "torch.vtensor torch.tensor")) {
    return parse_torch_tensor(parser, type);
  } else if (irg_view_is(name, "quant.uniform")) {
    return parse_quantized(parser, type);
  } else if (irg_view_is(name, "stablehlo.future")) {
    return parse_members(parser, type);
  } else if (irg_view_contains(name, ".")) {
    return mlir_unsupported_at(parser, location, "the type !%.*s is not supported",
                               IRG_VIEW_ARGS(name));
  } else {
    return mlir_fail_at(parser, location, "the type alias !%.*s is not defined",
                        IRG_VIEW_ARGS(name));
  }
  if (same) *type = *same;
  return true;
}

// Counts a tuple's members at every depth, but gives up once `*budget` is spent. Aliases can make
// a short text stand for a huge type.
static bool is_modest(const irg_type *type, int levels, int *budget) {
  for (int i = 0; i < type->member_count; i++) {
    IRG_TRY(--*budget >= 0 && levels > 0 && is_modest(type->members[i], levels - 1, budget));
  }
  return true;
}

static bool parse_new_type(mlir_parser *parser, irg_type *type) {
  enum { MAX_MEMBERS = 1 << 16 };
  mlir_cursor *cursor = &parser->cursor;
  irg_location location = mlir_location(cursor);
  if (mlir_accept_word(cursor, "tensor") || mlir_accept_word(cursor, "vector"))
    return parse_tensor(parser, type);
  if (mlir_peek(cursor) == '!') {
    IRG_TRY(parse_dialect_type(parser, type));
  } else if (mlir_accept_word(cursor, "tuple")) {
    IRG_TRY(parse_members(parser, type));
  } else {
    return parse_scalar_type(parser, &type->element);  // A scalar is a tensor of rank 0.
  }
  return is_modest(type, parser->most_nesting, &(int){MAX_MEMBERS}) ||
         mlir_fail_at(parser, location, "the tuple is past the limit of %d members or %d levels",
                      MAX_MEMBERS, parser->most_nesting);
}

// The text of a plain tensor type that starts here, or nothing. Most types are such repeats.
static irg_view plain_tensor_text(mlir_cursor *cursor) {
  enum { LONGEST = 80 };
  mlir_peek(cursor);
  irg_view text = {cursor->at, IRG_MIN((size_t)(cursor->end - cursor->at), LONGEST)};
  if (!irg_view_starts_with(text, "tensor<")) return (irg_view){0};
  size_t length = strlen("tensor<");
  while (length < text.length &&
         (isalnum((unsigned char)text.data[length]) || text.data[length] == '?'))
    length++;
  return length < text.length && text.data[length] == '>' ? (irg_view){text.data, length + 1}
                                                          : (irg_view){0};
}

void mlir_define_type_alias(mlir_parser *parser, irg_view name, const irg_type *type) {
  irg_map_put(&parser->types_by_text, name, parser->types.count);
  IRG_PUSH(parser->types, type);
}

bool mlir_parse_type(mlir_parser *parser, const irg_type **out_type) {
  irg_view text = plain_tensor_text(&parser->cursor);
  int known = text.length ? irg_map_get(&parser->types_by_text, text) : IRG_ABSENT;
  if (known != IRG_ABSENT) {
    parser->cursor.at += text.length;
    *out_type = parser->types.items[known];
    return true;
  }
  irg_type *type = IRG_ARENA_NEW(&parser->module->arena, irg_type, 1);
  IRG_TRY(mlir_descend(parser) && parse_new_type(parser, type));
  parser->nesting--;
  if (text.length) mlir_define_type_alias(parser, text, type);
  *out_type = type;
  return true;
}

static bool push_type(mlir_parser *parser, irg_types *types) {
  const irg_type *type = NULL;
  IRG_TRY(mlir_parse_type(parser, &type));
  IRG_PUSH(*types, type);
  return true;
}

bool mlir_parse_types(mlir_parser *parser, irg_types *types) {
  do {
    IRG_TRY(push_type(parser, types));
  } while (mlir_accept(&parser->cursor, ","));
  return true;
}

bool mlir_parse_type_group(mlir_parser *parser, irg_types *types) {
  if (!mlir_accept(&parser->cursor, "(")) return push_type(parser, types);
  if (mlir_accept(&parser->cursor, ")")) return true;
  do {
    IRG_TRY(push_type(parser, types));
    if (mlir_peek(&parser->cursor) == '{') IRG_TRY(mlir_expect_group(parser));
  } while (mlir_accept(&parser->cursor, ","));
  return mlir_expect(parser, ")");
}
