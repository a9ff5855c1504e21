#include "kernel/syntax/types.h"

#include "kernel/syntax/attributes.h"

bool gpu_parse_shaped(irg_view text, irg_element *out_element, irg_shape *out_shape,
                      irg_error *error) {
  text = irg_view_trim(text);
  IRG_TRY(irg_take_dimensions(&text, out_shape, error));
  if (irg_element_from_name(text, out_element) && !irg_element_is(*out_element, IRG_KIND_COMPLEX)) {
    return true;
  }
  return irg_unsupported(error, "the element type '%.*s' is not supported in a kernel",
                         IRG_VIEW_ARGS(text));
}

// `rest` follows "strided<[". The offset is left out: the ops that make a view give that.
static bool parse_strides(irg_view *rest, gpu_type *type, irg_error *error) {
  irg_view list = irg_view_trim(irg_view_split(rest, ']'));
  irg_view_split(rest, '>');
  for (int d = 0; d < type->shape.rank; d++) {
    irg_view stride = irg_view_trim(irg_view_split(&list, ','));
    if (!irg_view_is(stride, "?") && !irg_view_to_integer(stride, &type->strides[d])) {
      return irg_fail(error, "a memref of rank %d needs as many strides", type->shape.rank);
    }
  }
  return true;
}

static bool parse_memref(irg_view inside, gpu_type *type, irg_error *error) {
  IRG_TRY(gpu_parse_shaped(irg_view_split(&inside, ','), &type->element, &type->shape, error));
  if (type->element != IRG_BOOL && irg_elements[type->element].bits < 8) {
    return irg_unsupported(error, "memory of %s is not supported", irg_element_name(type->element));
  }
  type->kind = GPU_MEMREF;
  type->rows = GPU_VIEW_HEADER_ROWS + 2 * type->shape.rank;
  for (int d = 0; d < type->shape.rank; d++) type->strides[d] = GPU_DYNAMIC;
  inside = irg_view_trim(inside);
  if (irg_view_consume(&inside, "strided<[")) {
    IRG_TRY(parse_strides(&inside, type, error));
    irg_view_consume(&inside, ",");
    inside = irg_view_trim(inside);
  }
  irg_view space = gpu_last_word(inside);
  type->is_resource = irg_view_is(space, "fat_raw_buffer");
  if (irg_view_is(space, "workgroup") || irg_view_is(inside, "3")) {
    type->space = GPU_WORKGROUP;
  } else if (!inside.length || irg_view_is(space, "private") || irg_view_is(inside, "5")) {
    type->space = GPU_PRIVATE;
  } else if (!irg_view_among(space, "storage_buffer uniform_buffer global fat_raw_buffer") &&
             !irg_view_is(inside, "1")) {
    return irg_unsupported(error, "the layout or address space '%.*s' is not supported",
                           IRG_VIEW_ARGS(inside));
  }
  return true;
}

bool gpu_parse_type(irg_view text, gpu_type *out_type, irg_error *error) {
  *out_type = (gpu_type){.text = text, .kind = GPU_SCALAR, .rows = 1};
  irg_view inside = {text.data, text.length - irg_view_ends_with(text, ">")};
  if (irg_view_consume(&inside, "memref<")) return parse_memref(inside, out_type, error);
  if (!irg_view_consume(&inside, "vector<")) {
    if (irg_element_from_name(text, &out_type->element) &&
        !irg_element_is(out_type->element, IRG_KIND_COMPLEX)) {
      return true;
    }
    return irg_unsupported(error, "the type %.*s is not supported in a kernel",
                           IRG_VIEW_ARGS(text));
  }
  IRG_TRY(gpu_parse_shaped(inside, &out_type->element, &out_type->shape, error));
  int64_t count = irg_shape_is_static(&out_type->shape) ? irg_shape_count(&out_type->shape) : 0;
  if (count == 0) return irg_fail(error, "a vector's sizes must be positive");
  if (count > GPU_MOST_VECTOR_ELEMENTS) {
    return irg_unsupported(error, "%.*s is past the limit of %d elements a thread",
                           IRG_VIEW_ARGS(text), GPU_MOST_VECTOR_ELEMENTS);
  }
  out_type->kind = GPU_VECTOR;
  out_type->rows = (int)count;
  return true;
}
