#include "tensor/shape.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

bool irg_shape_is_sane(const irg_shape *shape) {
  int64_t product = 1;
  for (int d = 0; d < shape->rank; d++) {
    int64_t size = shape->dims[d];
    if (size < IRG_DYNAMIC || size > IRG_MAX_ELEMENTS / product) return false;
    if (size > 0) product *= size;
  }
  return true;
}

bool irg_shape_is_static(const irg_shape *shape) {
  for (int d = 0; d < shape->rank; d++) {
    if (shape->dims[d] == IRG_DYNAMIC) return false;
  }
  return true;
}

bool irg_shape_equal(const irg_shape *a, const irg_shape *b) {
  if (a->rank != b->rank) return false;
  for (int d = 0; d < a->rank; d++) {
    if (a->dims[d] != b->dims[d]) return false;
  }
  return true;
}

bool irg_shapes_agree(const irg_shape *a, const irg_shape *b) {
  if (a->rank != b->rank) return false;
  for (int d = 0; d < a->rank; d++) {
    if (!irg_sizes_agree(a->dims[d], b->dims[d])) return false;
  }
  return true;
}

int64_t irg_shape_product(const irg_shape *shape, int first, int last) {
  int64_t product = 1;
  for (int d = first; d < last; d++) product *= shape->dims[d];
  return product;
}

void irg_shape_strides(const irg_shape *shape, int64_t out_strides[IRG_MAX_RANK]) {
  int64_t stride = 1;
  for (int d = shape->rank - 1; d >= 0; d--) {
    out_strides[d] = stride;
    stride *= shape->dims[d];
  }
}

irg_label irg_shape_label(const irg_shape *shape) {
  irg_label label = {"["};
  char *cursor = label.text + 1;
  for (int d = 0; d < shape->rank; d++) {
    if (d > 0) cursor += sprintf(cursor, ", ");
    cursor += shape->dims[d] == IRG_DYNAMIC ? sprintf(cursor, "?")
                                            : sprintf(cursor, "%" PRId64, shape->dims[d]);
  }
  *cursor = ']';
  return label;
}

irg_label irg_position_label(const irg_shape *shape, int64_t position) {
  irg_shape coordinates = {.rank = shape->rank};
  for (int d = shape->rank - 1; d >= 0; d--) {
    coordinates.dims[d] = position % shape->dims[d];
    position /= shape->dims[d];
  }
  return irg_shape_label(&coordinates);
}

bool irg_take_dimensions(irg_view *text, irg_shape *out_shape, irg_error *error) {
  *out_shape = (irg_shape){0};
  while (text->length && (isdigit((unsigned char)text->data[0]) || text->data[0] == '?')) {
    irg_view digits = irg_view_split(text, 'x');
    int64_t size = IRG_DYNAMIC;
    if (!irg_view_is(digits, "?") &&
        (!irg_view_to_integer(digits, &size) || size > IRG_MAX_ELEMENTS)) {
      return irg_fail(error, "\"%.*s\" is not a size", IRG_VIEW_ARGS(digits));
    }
    if (out_shape->rank == IRG_MAX_RANK) {
      return irg_unsupported(error, "more than %d dimensions are not supported", IRG_MAX_RANK);
    }
    irg_shape_append(out_shape, size);
  }
  return irg_shape_is_sane(out_shape) || irg_fail(error, "the shape is too large");
}
