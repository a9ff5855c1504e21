#include "generate/fill.h"

#include <math.h>

#include "base/parallel.h"
#include "base/statistics.h"
#include "ir/geometry.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "tensor/store.h"

enum { BLOCK = 256, SHORTEST_MASK = 4, GRAIN = 1 << 21 };

static const double masked_logit = -10000;

static double uniform(irg_filler *filler, double low, double high) {
  return low + (high - low) * irg_random_uniform(&filler->random);
}

// Saturates, and rounds an integer towards zero.
IRG_VECTORIZED static void store_numbers(irg_tensor *tensor, int64_t first, int64_t count,
                                         double *numbers) {
  irg_element part = irg_element_part(tensor->element);
  bool is_float = irg_element_is(part, IRG_KIND_FLOAT);
  double high = is_float ? irg_float_largest(part) : fmin((double)irg_element_max(part), 0x1p62);
  double low = is_float ? -high : (double)irg_element_min(part);
  for (int64_t i = 0; i < count; i++) {
    if (part == IRG_F8E8M0FNU) numbers[i] = fabs(numbers[i]) + 0x1p-8;
    numbers[i] = IRG_CLAMP(numbers[i], low, high);
  }
  if (is_float) {
    irg_tensor_store_reals(tensor, first, count, numbers);
    return;
  }
  uint64_t integers[BLOCK];
  for (int64_t i = 0; i < count; i++) integers[i] = (uint64_t)(int64_t)numbers[i];
  irg_tensor_store_integers(tensor, first, count, integers);
}

static int64_t row_length(const irg_tensor *tensor) {
  return tensor->shape.rank ? tensor->shape.dims[tensor->shape.rank - 1] : 1;
}

// Every row keeps its first, and the first row drops its last: a mask masks some and not all.
static bool draw_mask(irg_filler *filler, const irg_tensor *tensor, int64_t position) {
  int64_t length = row_length(tensor);
  if (length < SHORTEST_MASK) return irg_random_bits(&filler->random) % 2 != 0;
  if (position % length == 0) return true;
  if (position == length - 1) return false;
  return irg_random_bits(&filler->random) % 4 != 0;
}

static double spread_of(const irg_filler *filler, double deviation) {
  static const double scales[IRG_DISTRIBUTION_COUNT] = {1, 1, 0.125, 8, 1};
  return deviation * scales[filler->distribution];
}

static double draw_free_real(irg_filler *filler, double deviation) {
  if (filler->distribution == IRG_DISTRIBUTION_SPARSE && irg_random_bits(&filler->random) % 2)
    return 0;
  if (filler->distribution == IRG_DISTRIBUTION_POSITIVE)
    return deviation * uniform(filler, 0.0625, 0.9375);
  return spread_of(filler, deviation) * irg_random_bell(&filler->random);
}

static double matrix_deviation(const irg_filler *filler, irg_element element) {
  double deviation = filler->use.deviation;
  if (irg_elements[element].bits <= 8 && !filler->keeps_to_fan_in) {
    // Below this, most values of an 8-bit float would be subnormal.
    deviation = fmax(deviation, fmin(32 * irg_float_smallest_normal(element), 1));
  }
  return filler->distribution == IRG_DISTRIBUTION_SMALL ? deviation / 2 : deviation;
}

// A lone factor stays clear of 1, where leaving it out would change little.
static double draw_gain(irg_filler *filler, const irg_tensor *tensor) {
  double size = filler->use.deviation > 0 ? filler->use.deviation : 1;
  if (tensor->count == 1) size = fmin(size, 0.625);
  return size * uniform(filler, 0.75, 1.25);
}

static double draw_real(irg_filler *filler, const irg_tensor *tensor, int64_t position) {
  switch (filler->use.kind) {
    case IRG_USE_BIAS: return draw_free_real(filler, 0.0625);
    case IRG_USE_GAIN: return draw_gain(filler, tensor);
    case IRG_USE_LOGITS: return draw_free_real(filler, fmin(filler->use.deviation, 16));
    case IRG_USE_MATRIX:
      return matrix_deviation(filler, tensor->element) * irg_random_bell(&filler->random);
    case IRG_USE_TRUNCATED: return uniform(filler, 0, 16);
    case IRG_USE_POSITIVE:
      return filler->distribution == IRG_DISTRIBUTION_CENTRED
                 ? uniform(filler, 0.25, 2)
                 : fabs(draw_free_real(filler, 1)) + 0x1p-6;
    case IRG_USE_ABOVE_TWO: return uniform(filler, 2.5, 6);
    case IRG_USE_UNIT: return uniform(filler, -0.875, 0.875);
    case IRG_USE_ADDITIVE_MASK: return draw_mask(filler, tensor, position) ? 0 : masked_logit;
    default: return draw_free_real(filler, 1);
  }
}

// The range of integers that no use pins down.
static void find_free_range(const irg_filler *filler, irg_element element, int64_t *out_low,
                            int64_t *out_high) {
  const irg_quantization *quantization = filler->type->quantization;
  static const int64_t reaches[IRG_DISTRIBUTION_COUNT] = {127, 9, 2, 1000, 1};
  int64_t reach = reaches[filler->distribution];
  int64_t centre = quantization ? quantization->zero_points[0] : 0;
  irg_use_kind kind = filler->use.kind;
  bool is_positive = filler->distribution == IRG_DISTRIBUTION_POSITIVE ||
                     kind == IRG_USE_POSITIVE || kind == IRG_USE_ABOVE_TWO;
  int64_t least = quantization ? quantization->storage_min : irg_element_min(element);
  int64_t most = quantization ? quantization->storage_max
                              : (int64_t)IRG_MIN(irg_element_max(element), INT64_MAX);
  *out_high = IRG_CLAMP(centre + (least == centre ? 2 * reach + 1 : reach), least, most);
  *out_low = IRG_CLAMP(is_positive ? centre + 1 : centre - reach - 1, least, *out_high);
}

static double draw(irg_filler *filler, const irg_tensor *tensor, int64_t position) {
  irg_use use = filler->use;
  if (use.kind == IRG_USE_MASK || tensor->element == IRG_BOOL) {
    return draw_mask(filler, tensor, position);
  }
  if (use.kind < IRG_USE_WHOLE && use.kind != IRG_USE_COMPARED) {
    if (irg_element_is(tensor->element, IRG_KIND_INEXACT)) {
      return draw_real(filler, tensor, position);
    }
    find_free_range(filler, tensor->element, &use.low, &use.high);
  } else if (irg_element_is(tensor->element, IRG_KIND_INTEGER)) {
    use.high = (int64_t)IRG_MIN((uint64_t)use.high, irg_element_max(tensor->element));
    use.low = IRG_MIN(use.low, use.high);
  }
  return (double)irg_random_between(&filler->random, use.low, use.high);
}

// What `draw` multiplies a bell by, where that is all it does, as for weights. Otherwise NaN.
static double bell_deviation(const irg_filler *filler, irg_element element) {
  if (!irg_element_is(element, IRG_KIND_INEXACT)) return NAN;
  if (filler->use.kind == IRG_USE_MATRIX) return matrix_deviation(filler, element);
  bool is_bell = filler->distribution != IRG_DISTRIBUTION_SPARSE &&
                 filler->distribution != IRG_DISTRIBUTION_POSITIVE;
  return filler->use.kind == IRG_USE_ANY && is_bell ? spread_of(filler, 1) : NAN;
}

// `fits` if no bell needs saturating.
IRG_VECTORIZED static void store_bells(irg_random *random, double deviation, bool fits,
                                       irg_tensor *tensor, int64_t first, int64_t count) {
  float bells[BLOCK];
  irg_random_bells(random, count, bells);
  if (fits && tensor->element == IRG_BF16 &&
      irg_bf16_try_encode_products(bells, deviation, count, irg_tensor_at(tensor, first)))
    return;
  double numbers[BLOCK];
  for (int64_t i = 0; i < count; i++) numbers[i] = deviation * bells[i];
  if (fits) {
    irg_tensor_store_reals(tensor, first, count, numbers);
  } else {
    store_numbers(tensor, first, count, numbers);
  }
}

typedef struct {
  const irg_filler *filler;
  irg_tensor *tensor;
} filling;

// Unless the range is the first, each earlier scalar must have taken one draw.
static void fill_range(void *context, int64_t first, int64_t end) {
  const filling *self = context;
  irg_tensor *tensor = self->tensor;
  irg_filler filler = *self->filler;
  filler.random = irg_random_after(filler.random, (uint64_t)first);
  int64_t parts = irg_tensor_scalar_count(tensor) / tensor->count;
  irg_store_prepare(tensor, first / parts, end / parts);
  double deviation = bell_deviation(&filler, tensor->element), numbers[BLOCK];
  irg_element part = irg_element_part(tensor->element);
  bool fits =
      !isnan(deviation) && part != IRG_F8E8M0FNU && 3 * fabs(deviation) <= irg_float_largest(part);
  for (; first < end; first += BLOCK) {
    int64_t length = IRG_MIN(end - first, BLOCK);
    if (isnan(deviation)) {
      for (int64_t i = 0; i < length; i++) numbers[i] = draw(&filler, tensor, first + i);
      store_numbers(tensor, first, length, numbers);
    } else {
      store_bells(&filler.random, deviation, fits, tensor, first, length);
    }
  }
}

static bool takes_one_draw_each(const irg_filler *filler, irg_element element) {
  irg_use_kind kind = filler->use.kind;
  return kind != IRG_USE_MASK && kind != IRG_USE_ADDITIVE_MASK && element != IRG_BOOL &&
         (filler->distribution != IRG_DISTRIBUTION_SPARSE || kind == IRG_USE_MATRIX);
}

static void fill_independently(const irg_filler *filler, irg_tensor *tensor) {
  int64_t count = irg_tensor_scalar_count(tensor);
  irg_share_out(count, takes_one_draw_each(filler, tensor->element) ? GRAIN : count, fill_range,
                &(filling){filler, tensor});
}

static void fill_bits(irg_filler *filler, irg_tensor *tensor) {
  for (int64_t i = 0; i < tensor->count; i++) {
    uint64_t bits = irg_random_bits(&filler->random);
    irg_tensor_store_integers(tensor, i, 1, &bits);
  }
}

// Hermitian, with a diagonal that dominates: positive definite, and well conditioned.
static void fill_definite(irg_filler *filler, irg_tensor *tensor) {
  int64_t order = row_length(tensor), parts = irg_tensor_scalar_count(tensor) / tensor->count;
  for (int64_t element = 0; element < tensor->count; element++) {
    int64_t row = element / order % order, column = element % order;
    if (column > row) continue;
    for (int64_t part = 0; part < parts; part++) {
      double number = row == column ? (part ? 0 : uniform(filler, 1.5, 2.5))
                                    : uniform(filler, -1, 1) / (double)order;
      double mirrored = part ? 0 - number : number;
      store_numbers(tensor, parts * (element + (row - column) * (1 - order)) + part, 1, &mirrored);
      store_numbers(tensor, parts * element + part, 1, &number);
    }
  }
}

// `count` of [0, choices). Unique ones come one from each of `count` equal stretches; if there are
// too few choices for that, as with batches, they repeat as seldom as they can.
static int64_t *draw_choices(irg_filler *filler, int64_t count, int64_t choices) {
  int64_t *drawn = IRG_NEW(int64_t, count);
  int64_t run = IRG_MIN(count, choices), stretch = choices / run;
  for (int64_t i = 0; i < count; i++) {
    drawn[i] = filler->use.is_unique
                   ? i % run * stretch + irg_random_between(&filler->random, 0, stretch - 1)
                   : irg_random_between(&filler->random, 0, choices - 1);
  }
  if (filler->use.is_sorted) {
    if (!filler->use.is_unique) qsort(drawn, count, sizeof *drawn, irg_ascending_integers);
    return drawn;
  }
  for (int64_t i = 1; i < run; i++) {
    int64_t other = irg_random_between(&filler->random, 0, i), swapped = drawn[other];
    drawn[other] = drawn[i];
    drawn[i] = swapped;
  }
  for (int64_t i = run; filler->use.is_unique && i < count; i++) drawn[i] = drawn[i - run];
  return drawn;
}

// Each index vector is drawn as one number, whose digits are its components, so that order and
// uniqueness hold for the vectors.
static void fill_indices(irg_filler *filler, irg_tensor *tensor) {
  const irg_op *op = filler->use.op;
  int components = 1;
  int64_t inner = 1, choices[IRG_MAX_RANK] = {filler->use.high - filler->use.low + 1};
  int64_t steps[IRG_MAX_RANK] = {1};
  if (op) {
    irg_indexing indexing = irg_op_indexing(op);
    components = indexing.index_map.count;
    if (indexing.index_vector_dim < tensor->shape.rank) {
      inner =
          irg_shape_product(&tensor->shape, (int)indexing.index_vector_dim + 1, tensor->shape.rank);
    }
  }
  int64_t total = 1;
  for (int c = 0; c < components; c++) {
    if (op) {
      choices[c] = irg_index_choices(filler->function, op, c, filler->dynamic_size, &steps[c]);
    }
    if (irg_element_is(tensor->element, IRG_KIND_INTEGER)) {
      uint64_t most = irg_element_max(tensor->element) / (uint64_t)steps[c];
      choices[c] = (int64_t)IRG_MIN((uint64_t)choices[c] - 1, most) + 1;
    }
    choices[c] = IRG_CLAMP(choices[c], 1, IRG_MAX_ELEMENTS / total);
    total *= choices[c];
  }
  if (!components || tensor->count % (components * inner)) {
    fill_independently(filler, tensor);
    return;
  }
  int64_t vectors = tensor->count / components;
  int64_t *drawn = draw_choices(filler, vectors, total);
  for (int64_t v = 0; v < vectors; v++) {
    for (int c = components - 1; c >= 0; c--) {
      double index = (double)(filler->use.low + drawn[v] % choices[c] * steps[c]);
      drawn[v] /= choices[c];
      store_numbers(tensor, (v / inner * components + c) * inner + v % inner, 1, &index);
    }
  }
  free(drawn);
}

static bool is_square(const irg_shape *shape) {
  return shape->rank >= 2 && shape->dims[shape->rank - 1] == shape->dims[shape->rank - 2];
}

void irg_fill(irg_filler *filler, irg_tensor *tensor) {
  if (!tensor->count) return;
  irg_use use = filler->use;
  if (use.kind == IRG_USE_BITS && irg_element_is(tensor->element, IRG_KIND_INTEGER)) {
    fill_bits(filler, tensor);
  } else if (use.kind == IRG_USE_DEFINITE && is_square(&tensor->shape) &&
             irg_element_is(tensor->element, IRG_KIND_INEXACT)) {
    fill_definite(filler, tensor);
  } else if (use.kind == IRG_USE_INDEX && (use.op || use.is_sorted || use.is_unique)) {
    fill_indices(filler, tensor);
  } else {
    fill_independently(filler, tensor);
  }
}
