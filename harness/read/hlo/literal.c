// The data of constants.
#include <inttypes.h>

#include "read/hlo/parser.h"
#include "read/mlir/dense.h"

static bool parse_nested(hlo_parser *parser, irg_tensor *tensor, int dimension, int64_t *position) {
  if (dimension == tensor->shape.rank)
    return mlir_parse_element(&parser->cursor, tensor, (*position)++, parser->error);
  int64_t size = tensor->shape.dims[dimension];
  int64_t count = 0;
  IRG_TRY(hlo_expect(parser, "{"));
  for (; count < size && mlir_peek(&parser->cursor) != '}'; count++) {
    IRG_TRY(parse_nested(parser, tensor, dimension + 1, position));
    mlir_accept(&parser->cursor, ",");
  }
  return (count == size && mlir_accept(&parser->cursor, "}")) ||
         hlo_fail(parser, "a list must have %" PRId64 " items, as dimension %d of %s has", size,
                  dimension, irg_tensor_label(tensor).text);
}

static bool parse_tuple(hlo_parser *parser, const irg_type *type, bool elided,
                        irg_value *out_value);

static bool parse_data(hlo_parser *parser, const irg_type *type, bool elided,
                       irg_value *out_value) {
  mlir_cursor *cursor = &parser->cursor;
  elided = elided || mlir_accept(cursor, "{...}");
  if (type->kind == IRG_TYPE_TUPLE) return parse_tuple(parser, type, elided, out_value);
  irg_attribute value = {.key = IRG_ATTR_VALUE};
  if (!elided) {
    if (hlo_starts_shape(*cursor)) IRG_TRY(hlo_parse_shape(parser, &(hlo_shape){0}));
    if (!irg_shape_is_static(&type->shape) ||
        irg_shape_count(&type->shape) > cursor->end - cursor->at) {
      return hlo_fail(parser, "the data is too short for %s", irg_type_label(type).text);
    }
    value.tensor = irg_tensor_new(type->element, &type->shape, parser->error);
    IRG_TRY(value.tensor &&
            parse_nested(parser, irg_module_keep(parser->module, value.tensor), 0, &(int64_t){0}));
  }
  *out_value = hlo_emit(parser, IRG_OP_CONSTANT, NULL, 0, elided ? NULL : &value, type);
  return true;
}

static bool parse_tuple(hlo_parser *parser, const irg_type *type, bool elided,
                        irg_value *out_value) {
  irg_value *members = IRG_NEW(irg_value, type->member_count);
  bool ok = elided || hlo_expect(parser, "(");
  for (int i = 0; ok && i < type->member_count; i++) {
    ok = (elided || i == 0 || hlo_expect(parser, ",")) &&
         parse_data(parser, type->members[i], elided, &members[i]);
  }
  ok = ok && (elided || hlo_expect(parser, ")"));
  if (ok) *out_value = hlo_emit(parser, IRG_OP_TUPLE, members, type->member_count, NULL, type);
  free(members);
  return ok;
}

bool hlo_parse_literal(hlo_parser *parser, const irg_type *type, irg_value *out_value) {
  return parse_data(parser, type, false, out_value);
}
