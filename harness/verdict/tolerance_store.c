// A settled tolerance as bytes, for the same build of the program to read back.
#include <string.h>

#include "verdict/tolerance_state.h"

typedef struct {
  irg_element wide, declared;
  irg_shape shape;
  irg_derived derived;
  int64_t deviates;
} header;

static void add(irg_byte_parts *parts, const void *data, size_t length) {
  IRG_PUSH(*parts, (irg_view){data, length});
}

void irg_tolerance_save(const irg_tolerance *tolerance, irg_arena *arena, irg_byte_parts *parts) {
  const irg_tensor *truth = tolerance->truth;
  header *head = IRG_ARENA_NEW(arena, header, 1);
  head->wide = truth->element;
  head->declared = tolerance->expected->element;
  for (int d = 0; d < truth->shape.rank; d++) irg_shape_append(&head->shape, truth->shape.dims[d]);
  head->derived = tolerance->derived;
  head->deviates = tolerance->noise != NULL;
  add(parts, head, sizeof *head);
  add(parts, truth->data, irg_tensor_bytes(truth));
  if (!tolerance->noise) return;
  add(parts, tolerance->behaviours, tolerance->count);
  add(parts, tolerance->noise, IRG_BINADES * sizeof *tolerance->noise);
}

bool irg_bytes_take(irg_view *bytes, void *out_data, size_t length) {
  IRG_TRY(length <= bytes->length);
  if (length) memcpy(out_data, bytes->data, length);
  *bytes = (irg_view){bytes->data + length, bytes->length - length};
  return true;
}

static bool is_sane(const header *head) {
  return (unsigned)head->wide < IRG_ELEMENT_COUNT && (unsigned)head->declared < IRG_ELEMENT_COUNT &&
         irg_elements[head->wide].kind == irg_elements[head->declared].kind &&
         (unsigned)head->shape.rank <= IRG_MAX_RANK && irg_shape_is_sane(&head->shape) &&
         irg_shape_is_static(&head->shape);
}

irg_tolerance *irg_tolerance_load(irg_view *bytes) {
  header head;
  if (!irg_bytes_take(bytes, &head, sizeof head) || !is_sane(&head)) return NULL;
  irg_error ignored;
  irg_tensor *truth = irg_tensor_new(head.wide, &head.shape, &ignored);
  irg_tolerance *tolerance = truth && irg_bytes_take(bytes, truth->data, irg_tensor_bytes(truth))
                                 ? irg_tolerance_new(truth, head.declared, &ignored)
                                 : NULL;
  irg_tensor_release(truth);
  if (!tolerance) return NULL;
  irg_tolerance_settle(tolerance);
  tolerance->derived = head.derived;
  if (!head.deviates) return tolerance;
  tolerance->behaviours = IRG_NEW(uint8_t, tolerance->count);
  tolerance->noise = IRG_NEW(double, IRG_BINADES);
  if (irg_bytes_take(bytes, tolerance->behaviours, tolerance->count) &&
      irg_bytes_take(bytes, tolerance->noise, IRG_BINADES * sizeof *tolerance->noise)) {
    return tolerance;
  }
  irg_tolerance_free(tolerance);
  return NULL;
}
