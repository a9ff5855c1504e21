// The data of constants: nested lists, splats, hex blobs, resources, and their elided forms.
#include "read/mlir/dense.h"

#include <inttypes.h>
#include <string.h>

#include "read/mlir/parser.h"
#include "tensor/access.h"

static bool parse_scalar(mlir_cursor *cursor, irg_tensor *tensor, int64_t position,
                         irg_error *error) {
  irg_location location = mlir_location(cursor);
  irg_view text = mlir_take_number(cursor);
  if (text.length == 0) text = mlir_take_word(cursor);
  if (text.length == 0) {
    mlir_describe_expected(cursor, "a number", error);
    return false;
  }
  if (irg_view_ends_with(text, "nan") && mlir_peek(cursor) == '(')
    mlir_skip_group(cursor);  // XLA's payload.
  return irg_tensor_parse_scalar(tensor, position, text, error) || irg_fail_at(error, location);
}

bool mlir_parse_element(mlir_cursor *cursor, irg_tensor *tensor, int64_t position,
                        irg_error *error) {
  if (!irg_element_is(tensor->element, IRG_KIND_COMPLEX))
    return parse_scalar(cursor, tensor, position, error);
  return mlir_require(cursor, "(", error) && parse_scalar(cursor, tensor, 2 * position, error) &&
         mlir_require(cursor, ",", error) &&
         parse_scalar(cursor, tensor, 2 * position + 1, error) && mlir_require(cursor, ")", error);
}

static bool parse_nested(mlir_parser *parser, irg_tensor *tensor, int dimension,
                         int64_t *position) {
  if (dimension == tensor->shape.rank)
    return mlir_parse_element(&parser->cursor, tensor, (*position)++, parser->error);
  irg_location location = mlir_location(&parser->cursor);
  int64_t size = tensor->shape.dims[dimension];
  int64_t count = 0;
  IRG_TRY(mlir_expect(parser, "["));
  for (; count < size && mlir_peek(&parser->cursor) != ']'; count++) {
    IRG_TRY((count == 0 || mlir_expect(parser, ",")) &&
            parse_nested(parser, tensor, dimension + 1, position));
  }
  return (count == size && mlir_accept(&parser->cursor, "]")) ||
         mlir_fail_at(parser, location,
                      "this list must have %" PRId64 " items, as dimension %d of %s has", size,
                      dimension, irg_tensor_label(tensor).text);
}

static bool allocate(mlir_parser *parser, const irg_shape *shape, mlir_attribute *attribute) {
  attribute->tensor = irg_tensor_new(attribute->type->element, shape, parser->error);
  return attribute->tensor || irg_fail_at(parser->error, attribute->location);
}

// Without branches, so that it vectorises: weights are most of a large module's bytes.
static bool decode_hex(const char *digits, size_t byte_count, uint8_t *restrict out_bytes) {
  unsigned invalid = 0;
  for (size_t i = 0; i < byte_count; i++) {
    uint8_t byte = 0;
    for (size_t half = 0; half < 2; half++) {
      uint8_t c = (uint8_t)digits[2 * i + half];
      invalid |= ((uint8_t)(c - '0') > 9) & ((uint8_t)((c | 0x20) - 'a') > 5);
      byte = (uint8_t)(byte << 4 | ((c & 0xF) + 9 * (c >> 6)));
    }
    out_bytes[i] = byte;
  }
  return !invalid;
}

// Brings elements of under a byte to their form in memory. Older MLIR packs booleans by eights.
static void unpack_bits(irg_tensor *tensor, bool packed) {
  uint8_t *bytes = tensor->data;
  for (int64_t i = tensor->count - 1; i >= 0; i--) {
    irg_tensor_set_code(tensor, i, packed ? (uint64_t)bytes[i / 8] >> i % 8 : bytes[i]);
  }
}

static bool read_blob(mlir_parser *parser, irg_view digits, mlir_attribute *attribute) {
  const irg_type *type = attribute->type;
  size_t count = irg_shape_count(&type->shape);
  size_t width = irg_element_bytes(type->element);
  size_t bytes = digits.length / 2;
  bool packed = type->element == IRG_BOOL && count > 1 && bytes == IRG_CEIL_DIV(count, 8);
  bool splat = !packed && bytes == width && count != 1;
  if (digits.length % 2 || (!packed && !splat && bytes != count * width)) {
    return mlir_fail_at(parser, attribute->location, "%s takes %zu hex digits, but has %zu",
                        irg_type_label(type).text, 2 * count * width, digits.length);
  }
  IRG_TRY(allocate(parser, splat ? &(irg_shape){0} : &type->shape, attribute));
  if (!decode_hex(digits.data, bytes, attribute->tensor->data)) {
    return mlir_fail_at(parser, attribute->location,
                        "the data holds a character that is no hex digit");
  }
  if (irg_elements[type->element].bits < 8) unpack_bits(attribute->tensor, packed);
  return true;
}

// The cursor spans what stands between the angle brackets.
static bool parse_literal(mlir_parser *parser, mlir_attribute *attribute) {
  mlir_cursor *cursor = &parser->cursor;
  const irg_shape *shape = &attribute->type->shape;
  irg_view blob;
  if (mlir_take_string(cursor, &blob)) {
    if (!irg_view_consume(&blob, "0x"))
      return mlir_fail_at(parser, attribute->location, "hex data must start with 0x");
    IRG_TRY(read_blob(parser, blob, attribute));
  } else if (!mlir_peek(cursor) && irg_shape_count(shape) == 0) {
    IRG_TRY(allocate(parser, shape, attribute));
  } else if (mlir_peek(cursor) != '[') {
    IRG_TRY(allocate(parser, &(irg_shape){0}, attribute) &&
            mlir_parse_element(&parser->cursor, attribute->tensor, 0, parser->error));
  } else if (irg_shape_count(shape) > cursor->end - cursor->at) {
    return mlir_fail_at(parser, attribute->location, "this list is too short for %s",
                        irg_type_label(attribute->type).text);
  } else {
    IRG_TRY(allocate(parser, shape, attribute) &&
            parse_nested(parser, attribute->tensor, 0, &(int64_t){0}));
  }
  return !mlir_peek(cursor) || mlir_expected(parser, "'>'");
}

irg_tensor *mlir_parse_literal(mlir_cursor body, irg_location location, const irg_type *type,
                               irg_error *error) {
  mlir_attribute literal = {.location = location, .type = type};
  if (!parse_literal(&(mlir_parser){body, .error = error}, &literal))
    irg_tensors_release(&literal.tensor, 1);
  return literal.tensor;
}

// Resources follow the module, as `{-# dialect_resources: {builtin: {NAME: "0x...", ...}} #-}`.
static void seek_resources(mlir_parser *parser) {
  mlir_cursor cursor = parser->cursor;
  parser->has_sought_resources = true;
  cursor.at = memmem(cursor.at, cursor.end - cursor.at, "{-#", 3);
  while (cursor.at && mlir_peek(&cursor) && !mlir_accept(&cursor, "#-}")) {
    irg_view name = mlir_take_word(&cursor);
    irg_view blob;
    if (name.length == 0 && !mlir_take_string(&cursor, &name)) {
      cursor.at++;
    } else if (mlir_accept(&cursor, ":") && mlir_take_string(&cursor, &blob)) {
      irg_map_put(&parser->resources_by_name, name, parser->resources.count);
      IRG_PUSH(parser->resources, blob);
    }
  }
}

// MLIR drops the blobs of large resources when asked to elide, so a missing one is elided data.
static bool read_resource(mlir_parser *parser, mlir_cursor body, mlir_attribute *attribute) {
  enum { PREFIX_LENGTH = 10 };  // "0x", then four bytes of alignment.
  irg_view name = mlir_take_word(&body);
  if (name.length == 0) mlir_take_string(&body, &name);
  if (!parser->has_sought_resources) seek_resources(parser);
  int found = irg_map_get(&parser->resources_by_name, name);
  if (found == IRG_ABSENT) return true;
  irg_view blob = parser->resources.items[found];
  size_t skipped = IRG_MIN(blob.length, PREFIX_LENGTH);
  return read_blob(parser, (irg_view){blob.data + skipped, blob.length - skipped}, attribute);
}

bool mlir_parse_elements(mlir_parser *parser, irg_view keyword, mlir_attribute *attribute) {
  mlir_cursor *cursor = &parser->cursor;
  attribute->kind = MLIR_DENSE;
  // The data comes before the type that says how to read it.
  if (mlir_peek(cursor) != '<') return mlir_expected(parser, "'<'");
  mlir_cursor body = *cursor;
  IRG_TRY(mlir_expect_group(parser));
  body.at++;
  body.end = cursor->at - 1;
  IRG_TRY(mlir_expect(parser, ":") && mlir_parse_type(parser, &attribute->type));
  if (attribute->type->kind != IRG_TYPE_TENSOR || !irg_shape_is_static(&attribute->type->shape)) {
    return mlir_fail_at(parser, attribute->location, "data needs a static tensor type, not %s",
                        irg_type_label(attribute->type).text);
  }
  if (irg_view_is(keyword, "opaque")) {
    return irg_view_contains(irg_view_between(body.at, body.end), "\"0xDEADBEEF\"") ||
           mlir_unsupported_at(parser, attribute->location,
                               "a dialect's opaque data is not supported");
  }
  bool ok = irg_view_is(keyword, "dense_resource")
                ? read_resource(parser, body, attribute)
                : (attribute->tensor = mlir_parse_literal(body, attribute->location,
                                                          attribute->type, parser->error)) != NULL;
  if (attribute->tensor) irg_module_keep(parser->module, attribute->tensor);
  return ok;
}
