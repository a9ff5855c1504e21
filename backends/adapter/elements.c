#include "backends/adapter/elements.h"

#include <string.h>

bool irg_reserve_output(irg_backend_sink *sink, irg_element element, const irg_shape *shape,
                        void **out_memory, irg_error *error) {
  *out_memory = sink->reserve(sink, element, shape->rank, shape->dims);
  return *out_memory || (irg_shape_is_sane(shape) && irg_shape_count(shape) == 0) ||
         irg_fail(error, "no room for an output of %s", irg_tensor_type_label(element, shape).text);
}

static int bits_of(irg_element element) {
  return element == IRG_BOOL ? 8 : irg_elements[element].bits;
}

static uint8_t mask_of(irg_element element) { return (uint8_t)((1U << bits_of(element)) - 1); }

void irg_clear_high_bits(irg_element element, void *elements, int64_t count) {
  uint8_t *bytes = elements;
  for (int64_t i = 0; bits_of(element) < 8 && i < count; i++) bytes[i] &= mask_of(element);
}

static int per_byte(irg_element element) { return IRG_MAX(8 / bits_of(element), 1); }

size_t irg_packed_bytes(irg_element element, int64_t count) {
  return IRG_CEIL_DIV(count, per_byte(element)) * irg_element_bytes(element);
}

void irg_pack(irg_element element, const void *elements, int64_t count, void *out_packed) {
  int sharing = per_byte(element);
  if (count && sharing == 1) memcpy(out_packed, elements, irg_packed_bytes(element, count));
  uint8_t *packed = out_packed;
  for (int64_t i = 0; sharing > 1 && i < count; i++) {
    if (i % sharing == 0) packed[i / sharing] = 0;
    packed[i / sharing] |=
        (uint8_t)(((const uint8_t *)elements)[i] << i % sharing * bits_of(element));
  }
}

void irg_unpack(irg_element element, const void *packed, int64_t count, void *out_elements) {
  int sharing = per_byte(element);
  if (count && sharing == 1) memcpy(out_elements, packed, irg_packed_bytes(element, count));
  uint8_t *elements = out_elements;
  for (int64_t i = 0; sharing > 1 && i < count; i++) {
    uint8_t byte = ((const uint8_t *)packed)[i / sharing];
    elements[i] = (uint8_t)(byte >> i % sharing * bits_of(element) & mask_of(element));
  }
}
