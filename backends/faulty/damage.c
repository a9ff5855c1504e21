#include "backends/faulty/damage.h"

#include <math.h>
#include <string.h>

#include "reference/fp8.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"

// Changes a tensor that has elements, in place.
typedef void spoiler(irg_tensor *tensor, double factor);

static void store(irg_tensor *tensor, int64_t position, double value) {
  double largest = irg_float_largest(irg_element_part(tensor->element));
  if (isfinite(value)) value = IRG_CLAMP(value, -largest, largest);
  irg_tensor_store_reals(tensor, position, 1, &value);
}

// An integer other than 0 moves by at least 1.
static void scale_integer(irg_tensor *tensor, int64_t position, double factor) {
  double change = irg_tensor_number(tensor, position) * (factor - 1);
  change = copysign(fmin(ceil(fabs(change)), 0x1p62), change);
  uint64_t value = 0;
  irg_tensor_load_integers(tensor, position, 1, &value);
  value += (uint64_t)(int64_t)change;
  irg_tensor_store_integers(tensor, position, 1, &value);
}

static void scale(irg_tensor *tensor, double factor) {
  for (int64_t i = 0; i < irg_tensor_scalar_count(tensor); i++) {
    if (irg_element_is(tensor->element, IRG_KIND_INEXACT)) {
      store(tensor, i, irg_tensor_number(tensor, i) * factor);
    } else if (irg_element_is(tensor->element, IRG_KIND_INTEGER)) {
      scale_integer(tensor, i, factor);
    }
  }
}

static void fill_with_zeros(irg_tensor *tensor, double factor) {
  (void)factor;
  memset(tensor->data, 0, irg_tensor_bytes(tensor));
}

static void fill_with_nan(irg_tensor *tensor, double factor) {
  (void)factor;
  if (!irg_element_is(tensor->element, IRG_KIND_INEXACT)) return;
  for (int64_t i = 0; i < irg_tensor_scalar_count(tensor); i++) store(tensor, i, NAN);
}

// The rows of a tensor that has only one are its elements.
static int64_t row_length(const irg_tensor *tensor) {
  int64_t length = tensor->shape.rank ? tensor->shape.dims[tensor->shape.rank - 1] : 1;
  return length < tensor->count ? length : 1;
}

static void drop_tail(irg_tensor *tensor, double factor) {
  (void)factor;
  enum { SHARE = 16 };
  int64_t length = row_length(tensor);
  int64_t dropped = IRG_CEIL_DIV(tensor->count / length, SHARE) * length;
  memset(irg_tensor_at(tensor, tensor->count - dropped), 0,
         dropped * irg_element_bytes(tensor->element));
}

// The first row and the last that differs from it.
static void swap_rows(irg_tensor *tensor, double factor) {
  (void)factor;
  size_t bytes = row_length(tensor) * irg_element_bytes(tensor->element);
  char *first = tensor->data, *last = first + irg_tensor_bytes(tensor) - bytes;
  while (last > first && memcmp(first, last, bytes) == 0) last -= bytes;
  for (size_t i = 0; i < bytes; i++) {
    char kept = first[i];
    first[i] = last[i];
    last[i] = kept;
  }
}

// The largest element has the widest bound, so it is where a wrong one hides best.
static void nudge(irg_tensor *tensor, double factor) {
  if (!irg_element_is(tensor->element, IRG_KIND_INEXACT)) return;
  double norm = 0, largest = 0, count = 0;
  int64_t position = 0;
  for (int64_t i = 0; i < irg_tensor_scalar_count(tensor); i++) {
    double value = irg_tensor_number(tensor, i);
    if (!isfinite(value)) continue;
    norm = hypot(norm, value);
    count++;
    if (fabs(value) <= fabs(largest)) continue;
    largest = value;
    position = i;
  }
  if (norm > 0) store(tensor, position, largest - copysign(factor * norm / sqrt(count), largest));
}

static void round_to_bf16(irg_tensor *tensor, double factor) {
  (void)factor;
  irg_element part = irg_element_part(tensor->element);
  for (int64_t i = 0; (part == IRG_F32 || part == IRG_F64) && i < irg_tensor_scalar_count(tensor);
       i++) {
    store(tensor, i, irg_float_round(IRG_BF16, irg_tensor_number(tensor, i)));
  }
}

static void read_as_twin(irg_tensor *tensor, double factor) {
  (void)factor;
  irg_element twin = irg_fp8_twin(tensor->element);
  for (int64_t i = 0; twin != tensor->element && i < tensor->count; i++) {
    store(tensor, i, irg_float_decode(twin, irg_tensor_code(tensor, i)));
  }
}

static void write_as_twin(irg_tensor *tensor, double factor) {
  (void)factor;
  irg_element twin = irg_fp8_twin(tensor->element);
  for (int64_t i = 0; twin != tensor->element && i < tensor->count; i++) {
    irg_tensor_set_code(tensor, i, irg_float_encode(twin, irg_tensor_number(tensor, i)));
  }
}

bool fault_damage(const planted_fault *fault, irg_tamper_stage stage, irg_tensor **tensors,
                  int count, irg_error *error) {
  static spoiler *const spoilers[FAULT_KIND_COUNT][2] = {
      [FAULT_SCALE] = {[IRG_TAMPER_RESULTS] = scale},
      [FAULT_ZEROS] = {[IRG_TAMPER_RESULTS] = fill_with_zeros},
      [FAULT_NAN] = {[IRG_TAMPER_RESULTS] = fill_with_nan},
      [FAULT_DROP_TAIL] = {[IRG_TAMPER_RESULTS] = drop_tail},
      [FAULT_SWAP] = {[IRG_TAMPER_RESULTS] = swap_rows},
      [FAULT_NUDGE] = {[IRG_TAMPER_RESULTS] = nudge},
      [FAULT_BF16] = {[IRG_TAMPER_OPERANDS] = round_to_bf16, [IRG_TAMPER_RESULTS] = round_to_bf16},
      [FAULT_FP8_FLAVOUR] =
          {[IRG_TAMPER_OPERANDS] = read_as_twin, [IRG_TAMPER_RESULTS] = write_as_twin},
  };
  spoiler *spoil = spoilers[fault->kind][stage];
  for (int i = 0; spoil && i < count; i++) {
    bool is_spared = stage == IRG_TAMPER_RESULTS && fault->result >= 0 && fault->result != i;
    if (is_spared || !tensors[i]->count) continue;
    irg_tensor *copy = irg_tensor_clone(tensors[i], error);
    IRG_TRY(copy);
    spoil(copy, fault->factor);
    irg_tensor_release(tensors[i]);
    tensors[i] = copy;
  }
  return true;
}

bool fault_shows(const irg_tensor *damaged, const irg_tensor *sound, double share) {
  if (!irg_shape_equal(&damaged->shape, &sound->shape)) return true;
  bool is_inexact = irg_element_is(sound->element, IRG_KIND_INEXACT);
  double largest = 0, difference = 0;
  for (int64_t i = 0; i < irg_tensor_scalar_count(sound); i++) {
    double a = irg_tensor_number(damaged, i), b = irg_tensor_number(sound, i);
    if (isfinite(b)) largest = fmax(largest, fabs(b));
    if (irg_tensor_code(damaged, i) == irg_tensor_code(sound, i) || (isnan(a) && isnan(b)))
      continue;
    if (!is_inexact || !isfinite(a - b)) return true;
    difference = fmax(difference, fabs(a - b));
  }
  return difference > share * largest;
}
