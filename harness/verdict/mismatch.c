#include "verdict/mismatch.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"

double irg_scalar_distance(const irg_tensor *a, const irg_tensor *b, int64_t position) {
  double distance = irg_distance(irg_tensor_number(a, position), irg_tensor_number(b, position));
  if (distance > 0 || irg_element_is(a->element, IRG_KIND_INEXACT)) return distance;
  uint64_t left, right;
  irg_tensor_load_integers(a, position, 1, &left);
  irg_tensor_load_integers(b, position, 1, &right);
  return (double)IRG_MIN(left - right, right - left);
}

uint64_t irg_ulp_distance(const irg_tensor *a, const irg_tensor *b, int64_t position) {
  irg_element part = irg_element_part(a->element);
  int64_t left = irg_float_ordinal(part, irg_tensor_code(a, position));
  int64_t right = irg_float_ordinal(part, irg_tensor_code(b, position));
  return (uint64_t)IRG_MAX(left, right) - (uint64_t)IRG_MIN(left, right);
}

bool irg_has_nonzero(const irg_tensor *tensor) {
  for (int64_t i = 0; i < irg_tensor_scalar_count(tensor); i++) {
    if (irg_tensor_number(tensor, i) != 0) return true;
  }
  return false;
}

int64_t irg_nonfinite_count(const irg_tensor *tensor) {
  if (!irg_element_is(tensor->element, IRG_KIND_INEXACT)) return 0;
  double block[256];
  int64_t found = 0, count = irg_tensor_scalar_count(tensor);
  for (int64_t first = 0; first < count; first += IRG_COUNT_OF(block)) {
    int64_t length = IRG_MIN(count - first, IRG_COUNT_OF(block));
    irg_tensor_load_reals(tensor, first, length, block);
    found += irg_floats_nonfinite_count(block, length);
  }
  return found;
}

static bool is_worse(irg_miss a, irg_miss b) {
  return a.share > b.share || (a.share == b.share && a.difference > b.difference);
}

void irg_mismatches_add(irg_mismatches *mismatches, int64_t position, double share) {
  bool is_complex = irg_element_is(mismatches->actual->element, IRG_KIND_COMPLEX);
  irg_miss miss = {is_complex ? position / 2 : position, position, share,
                   irg_scalar_distance(mismatches->actual, mismatches->expected, position)};
  if (irg_mismatches_has(mismatches, miss.element)) return;
  if (!mismatches->missed) mismatches->missed = IRG_NEW(uint8_t, mismatches->actual->count / 8 + 1);
  mismatches->missed[miss.element / 8] |= (uint8_t)(1 << miss.element % 8);

  int64_t place = IRG_MIN(mismatches->count, IRG_WORST_SHOWN);
  mismatches->count++;
  for (; place > 0 && is_worse(miss, mismatches->worst[place - 1]); place--) {
    if (place < IRG_WORST_SHOWN) mismatches->worst[place] = mismatches->worst[place - 1];
  }
  if (place < IRG_WORST_SHOWN) mismatches->worst[place] = miss;
}

void irg_mismatches_free(irg_mismatches *mismatches) {
  free(mismatches->missed);
  mismatches->missed = NULL;
}

bool irg_verdict_require_type(irg_verdict *verdict, const char *subject, const irg_tensor *actual,
                              irg_element element, const irg_shape *shape) {
  if (actual->element == element && irg_shapes_agree(&actual->shape, shape)) return true;
  verdict->status = IRG_STATUS_FAIL;
  verdict->budget_used = INFINITY;
  if (!subject) return false;
  irg_verdict_say(verdict, "%s: got %s, expected %s", subject, irg_tensor_label(actual).text,
                  irg_tensor_type_label(element, shape).text);
  return false;
}
