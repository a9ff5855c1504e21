// A settled tolerance as bytes, for the same build of the program to read back.
#include <string.h>

#include "verdict/tolerance_state.h"

typedef struct {
  irg_element wide, declared;
  irg_shape shape;
  irg_derived derived;
  double typical_magnitude, nonzero_count;
  int64_t nonfinite_count, deviates;
} header;

static size_t padding_after(size_t length) { return -length % sizeof(double); }

static void add(irg_byte_parts *parts, const void *data, size_t length) {
  static const char zeros[sizeof(double)];
  IRG_PUSH(*parts, (irg_view){data, length});
  IRG_PUSH(*parts, (irg_view){zeros, padding_after(length)});
}

// Gives where they lie, or NULL.
static const char *pass_over(irg_view *bytes, size_t length) {
  const char *start = bytes->data;
  length += padding_after(length);
  if (length > bytes->length) return NULL;
  *bytes = (irg_view){start + length, bytes->length - length};
  return start;
}

void irg_tolerance_save(const irg_tolerance *tolerance, irg_arena *arena, irg_byte_parts *parts) {
  const irg_tensor *truth = tolerance->truth;
  header *head = IRG_ARENA_NEW(arena, header, 1);
  head->wide = truth->element;
  head->declared = tolerance->expected->element;
  for (int d = 0; d < truth->shape.rank; d++) irg_shape_append(&head->shape, truth->shape.dims[d]);
  head->derived = tolerance->derived;
  head->typical_magnitude = tolerance->typical_magnitude;
  head->nonzero_count = tolerance->nonzero_count;
  head->nonfinite_count = tolerance->nonfinite_count;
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

irg_tolerance *irg_tolerance_load(irg_tensor *entry, irg_view *bytes) {
  header head;
  if (!irg_bytes_take(bytes, &head, sizeof head) || !is_sane(&head)) return NULL;
  irg_tensor *truth = irg_tensor_within(entry, head.wide, &head.shape, bytes->data);
  irg_tolerance *tolerance = pass_over(bytes, irg_tensor_bytes(truth))
                                 ? irg_tolerance_around(truth, head.declared, &(irg_error){0})
                                 : NULL;
  irg_tensor_release(truth);
  if (!tolerance) return NULL;
  tolerance->derived = head.derived;
  tolerance->typical_magnitude = head.typical_magnitude;
  tolerance->nonzero_count = head.nonzero_count;
  tolerance->nonfinite_count = head.nonfinite_count;
  if (!head.deviates) return tolerance;
  const char *behaviours = pass_over(bytes, tolerance->count);
  tolerance->behaviours = IRG_NEW(uint8_t, tolerance->count);
  tolerance->noise = IRG_NEW(double, IRG_BINADES);
  if (behaviours &&
      irg_bytes_take(bytes, tolerance->noise, IRG_BINADES * sizeof *tolerance->noise)) {
    memcpy(tolerance->behaviours, behaviours, tolerance->count);
    return tolerance;
  }
  irg_tolerance_free(tolerance);
  return NULL;
}
