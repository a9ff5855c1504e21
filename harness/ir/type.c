#include "ir/type.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const irg_type irg_token_type = {.kind = IRG_TYPE_TOKEN, .element = IRG_BOOL, .shape = {1, {0}}};

bool irg_types_agree(const irg_type *a, const irg_type *b) {
  if (a->kind != b->kind || a->member_count != b->member_count) return false;
  for (int i = 0; i < a->member_count; i++) IRG_TRY(irg_types_agree(a->members[i], b->members[i]));
  return a->element == b->element && irg_type_expressed(a) == irg_type_expressed(b) &&
         irg_shapes_agree(&a->shape, &b->shape);
}

bool irg_type_admits(const irg_type *type, const irg_shape *shape) {
  IRG_TRY(irg_shapes_agree(&type->shape, shape));
  for (int d = 0; type->bounds && d < shape->rank; d++) {
    if (type->bounds[d] != IRG_DYNAMIC && shape->dims[d] > type->bounds[d]) return false;
  }
  const irg_quantization *quantization = type->quantization;
  return !quantization || quantization->axis < 0 ||
         irg_sizes_agree(shape->dims[quantization->axis], quantization->count);
}

static void print_size(int64_t size, irg_text *text) {
  if (size == IRG_DYNAMIC) {
    irg_text_append(text, "?");
  } else {
    irg_text_format(text, "%" PRId64, size);
  }
}

static void print_quantized_element(const irg_type *type, irg_text *text) {
  const irg_quantization *quantization = type->quantization;
  bool per_axis = quantization->axis >= 0;
  irg_text_format(text, "!quant.uniform<%c%d<%" PRId64 ":%" PRId64 ">:%s",
                  irg_element_is(type->element, IRG_KIND_SIGNED) ? 'i' : 'u',
                  irg_elements[type->element].bits, quantization->storage_min,
                  quantization->storage_max, irg_element_name(quantization->expressed));
  if (per_axis) irg_text_format(text, ":%d", quantization->axis);
  irg_text_append(text, per_axis ? ", {" : ", ");
  for (int i = 0; i < quantization->count; i++) {
    irg_text_format(text, "%s%.16e:%" PRId64, i ? ", " : "", quantization->scales[i],
                    quantization->zero_points[i]);
  }
  irg_text_append(text, per_axis ? "}>" : ">");
}

static void print_tensor(const irg_type *type, irg_text *text) {
  irg_text_append(text, "tensor<");
  for (int d = 0; d < type->shape.rank; d++) {
    print_size(type->shape.dims[d], text);
    irg_text_append(text, "x");
  }
  if (type->quantization) {
    print_quantized_element(type, text);
  } else {
    irg_text_append(text, irg_element_name(type->element));
  }
  for (int d = 0; type->bounds && d < type->shape.rank; d++) {
    irg_text_append(text, d ? ", " : ", #stablehlo.bounds<");
    print_size(type->bounds[d], text);
  }
  irg_text_append(text, type->bounds ? ">>" : ">");
}

void irg_type_print(const irg_type *type, irg_text *text) {
  switch (type->kind) {
    case IRG_TYPE_TENSOR: print_tensor(type, text); break;
    case IRG_TYPE_TOKEN: irg_text_append(text, "!stablehlo.token"); break;
    case IRG_TYPE_OPAQUE: irg_text_append(text, "!hal.buffer_view"); break;
    case IRG_TYPE_TUPLE:
      irg_text_append(text, "tuple<");
      for (int i = 0; i < type->member_count; i++) {
        if (i) irg_text_append(text, ", ");
        irg_type_print(type->members[i], text);
      }
      irg_text_append(text, ">");
  }
}

irg_label irg_type_label(const irg_type *type) {
  irg_text text = {0};
  irg_type_print(type, &text);
  irg_label label;
  snprintf(label.text, sizeof label.text, "%s", text.data);
  free(text.data);
  return label;
}
