// What honest compilers disagree on about zeros, NaN and infinity: the sign of one that was
// computed, how far one that is not finite spreads, and whether a reduction overflows on its way.
#include <math.h>

#include "reference/region/lanes.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "verdict/liberty.h"
#include "verdict/mismatch.h"

static bool is_zero(double value) { return value == 0; }
static bool is_nonfinite(double value) { return !isfinite(value); }
static bool is_zero_or_nan(double value) { return value == 0 || isnan(value); }

static bool has_any(const irg_tensor *tensor, bool (*matches)(double value)) {
  double block[256];
  int64_t count =
      irg_element_is(tensor->element, IRG_KIND_INEXACT) ? irg_tensor_scalar_count(tensor) : 0;
  for (int64_t first = 0; first < count; first += IRG_COUNT_OF(block)) {
    int64_t length = IRG_MIN(count - first, IRG_COUNT_OF(block));
    irg_tensor_load_reals(tensor, first, length, block);
    for (int64_t i = 0; i < length; i++) {
      if (matches(block[i])) return true;
    }
  }
  return false;
}

// What an op reads the sign of in one operand, or NULL.
typedef bool value_test(double value);
static value_test *signs_read(const irg_occasion *occasion, int operand) {
  const irg_op *op = occasion->op;
  bool is_complex = irg_element_is(occasion->tensors[operand]->element, IRG_KIND_COMPLEX);
  switch (op->opcode) {
    case IRG_OP_ATAN2:
    case IRG_OP_RSQRT: return is_zero;
    case IRG_OP_DIVIDE: return operand == 1 ? is_zero : NULL;
    case IRG_OP_LOG:
    case IRG_OP_POWER:
    case IRG_OP_SQRT: return is_complex ? is_zero : NULL;
    case IRG_OP_COMPARE:
      return irg_op_integer(op, IRG_ATTR_COMPARE_TYPE) == IRG_COMPARE_TOTALORDER ? is_zero_or_nan
                                                                                 : NULL;
    case IRG_OP_BITCAST_CONVERT:
    case IRG_OP_SORT:
    case IRG_OP_TOP_K: return is_zero_or_nan;
    default: return NULL;
  }
}

typedef struct {
  const irg_occasion *occasion;
  value_test *matches;
  uint64_t key;
} negation;

// First all, then those of each operand, and then some.
static void negate(const void *context, double *values, int64_t position, int64_t count) {
  const negation *self = context;
  uint64_t seed = self->occasion->variant->corners->seed;
  for (int64_t i = 0; i < count; i++) {
    uint64_t key = (uint64_t)(position + i) << 8 | seed << 4 | self->key;
    bool chosen = seed <= 3 ? seed == 1 || seed % 2 == self->key % 2
                            : irg_occasion_draw(self->occasion, key) < 0;
    if (chosen && self->matches(values[i])) values[i] = -values[i];
  }
}

static void clear_nonfinite(const void *context, double *values, int64_t position, int64_t count) {
  (void)context, (void)position;
  for (int64_t i = 0; i < count; i++) values[i] = isfinite(values[i]) ? values[i] : 0;
}

static void spoil_zeros(const void *context, double *values, int64_t position, int64_t count) {
  (void)context, (void)position;
  for (int64_t i = 0; i < count; i++) values[i] = values[i] == 0 ? NAN : values[i];
}

static bool is_contraction(const irg_op *op) {
  return op->opcode == IRG_OP_DOT_GENERAL || op->opcode == IRG_OP_RAGGED_DOT ||
         op->opcode == IRG_OP_CONVOLUTION;
}

// Each algorithm for these spreads a NaN in a way of its own, or makes one of an infinity.
static bool spreads_at_will(const irg_occasion *occasion) {
  const irg_op *op = occasion->op;
  switch (op->opcode) {
    case IRG_OP_ATTENTION:
    case IRG_OP_BATCH_NORM_GRAD:
    case IRG_OP_BATCH_NORM_INFERENCE:
    case IRG_OP_BATCH_NORM_TRAINING:
    case IRG_OP_CHOLESKY:
    case IRG_OP_FFT:
    case IRG_OP_ONLINE_ATTENTION:
    case IRG_OP_SELECT_AND_SCATTER:
    case IRG_OP_TRIANGULAR_SOLVE: return true;
    case IRG_OP_CONVOLUTION: return occasion->variant->numerics & IRG_FAST_CONVOLUTION;
    default:
      return op->operand_count && !irg_opcode_has(op->opcode, IRG_TRAIT_MOVES | IRG_TRAIT_PASSES) &&
             irg_element_is(occasion->tensors[0]->element, IRG_KIND_COMPLEX);
  }
}

// Weights are often of this type, whose range alone rules nothing out.
IRG_VECTORIZED static double largest_finite_bf16(const uint16_t *codes, int64_t count) {
  enum { MAGNITUDE = 0x7FFF, INFINITE = 0x7F80 };
  uint16_t largest = 0;
  for (int64_t i = 0; i < count; i++) {
    uint16_t magnitude = codes[i] & MAGNITUDE;
    magnitude &= (uint16_t) - (magnitude < INFINITE);
    largest = IRG_MAX(largest, magnitude);
  }
  return irg_float_decode(IRG_BF16, largest);
}

// Magnitudes are in the order of their bits, and integers have a maximum on vectors.
IRG_VECTORIZED static double largest_finite(const irg_tensor *tensor) {
  if (tensor->element == IRG_BF16) return largest_finite_bf16(tensor->data, tensor->count);
  double block[256];
  int64_t largest = 0, infinity = (int64_t)irg_bits_of(INFINITY);
  int64_t count = irg_element_is(tensor->element, IRG_KIND_FLOAT) ? tensor->count : 0;
  for (int64_t first = 0; first < count; first += IRG_COUNT_OF(block)) {
    int64_t length = IRG_MIN(count - first, IRG_COUNT_OF(block));
    irg_tensor_load_reals(tensor, first, length, block);
    for (int64_t i = 0; i < length; i++) {
      int64_t bits = (int64_t)(irg_bits_of(block[i]) & INT64_MAX);
      bits &= -(int64_t)(bits < infinity);
      largest = IRG_MAX(largest, bits);
    }
  }
  return irg_real_of((uint64_t)largest);
}

// Whether some order of a sum or a product is likely to leave the type's range, though another may
// not. The terms of each result are taken to be like all the others'.
static bool may_overflow_midway(const irg_occasion *occasion) {
  const irg_op *op = occasion->op;
  bool reduces = op->opcode == IRG_OP_REDUCE || op->opcode == IRG_OP_REDUCE_WINDOW;
  const irg_op *body = reduces ? irg_region_sole_op(op->regions) : NULL;
  if (!body || (body->opcode != IRG_OP_ADD && body->opcode != IRG_OP_MULTIPLY)) return false;
  const irg_tensor *terms = occasion->tensors[0];
  irg_element element = irg_declared(occasion, op->first_result);
  if (!irg_element_is(element, IRG_KIND_FLOAT) || !irg_element_is(terms->element, IRG_KIND_FLOAT))
    return false;
  irg_list sizes = irg_op_list(
      op, op->opcode == IRG_OP_REDUCE ? IRG_ATTR_DIMENSIONS : IRG_ATTR_WINDOW_DIMENSIONS);
  double length = 1, doublings = 0;
  for (int d = 0; d < sizes.count; d++) {
    length *=
        (double)(op->opcode == IRG_OP_REDUCE ? terms->shape.dims[sizes.items[d]] : sizes.items[d]);
  }
  if (body->opcode == IRG_OP_ADD)
    return largest_finite(terms) * fmin(length, 2 * sqrt(length)) > irg_float_largest(element);
  for (int64_t i = 0; i < terms->count; i++) {
    double magnitude = fabs(irg_tensor_number(terms, i));
    if (isnormal(magnitude)) doublings += fabs(log2(magnitude)) / (double)terms->count;
  }
  return 1.5 * doublings * length > log2(irg_float_largest(element));
}

// Terms of both signs that overflow sum to NaN. With a fused multiply-add, only their sum
// overflows, and it keeps the sign of the first. Narrow types are multiplied in f32.
static bool terms_may_overflow(const irg_occasion *occasion) {
  IRG_TRY(is_contraction(occasion->op));
  bool is_wide = irg_declared(occasion, occasion->op->first_result) == IRG_F64;
  double limit = irg_float_largest(is_wide ? IRG_F64 : IRG_F32);
  // A weight of a small type need not be read.
  int larger = occasion->tensors[1]->count > occasion->tensors[0]->count;
  const irg_tensor *weight = occasion->tensors[larger];
  double other = largest_finite(occasion->tensors[1 - larger]);
  return irg_element_is(weight->element, IRG_KIND_FLOAT) &&
         other * irg_float_largest(weight->element) > limit &&
         other * largest_finite(weight) > limit;
}

bool irg_vary_special_operands(const irg_occasion *occasion) {
  const irg_op *op = occasion->op;
  irg_corners *corners = occasion->variant->corners;
  bool overflows = may_overflow_midway(occasion);
  if (overflows || terms_may_overflow(occasion) || irg_rewrite_may_change_range(occasion))
    corners->met |= IRG_CORNER_MIDWAY;
  // A product that has overflowed by the time it meets a zero is NaN.
  if (overflows && irg_region_sole_op(op->regions)->opcode == IRG_OP_MULTIPLY &&
      has_any(occasion->tensors[0], is_zero) && irg_corner_met(corners, IRG_CORNER_SPREAD)) {
    IRG_TRY(irg_occasion_edit(occasion, 0, spoil_zeros, NULL));
  }
  for (int k = 0; k < op->operand_count; k++) {
    const irg_tensor *operand = occasion->tensors[k];
    // The mask of attention, and what comes after it, may well hold minus infinity.
    if (k < 3 && spreads_at_will(occasion) && has_any(operand, is_nonfinite)) {
      corners->met |= IRG_CORNER_UNDEFINED;
    }
    value_test *matches = signs_read(occasion, k);
    if (matches && !occasion->provenance[op->operands[k]].is_given && has_any(operand, matches) &&
        irg_corner_met(corners, IRG_CORNER_SIGN)) {
      IRG_TRY(irg_occasion_edit(occasion, k, negate, &(negation){occasion, matches, k % 16}));
    }
    // A compiler may leave out the terms that a mask or padding makes zero.
    if (corners->seed && k < 2 && is_contraction(op) &&
        has_any(occasion->tensors[k], is_nonfinite)) {
      bool pads = k == 1 && op->opcode == IRG_OP_CONVOLUTION;
      if (!pads && !has_any(occasion->tensors[1 - k], is_zero)) continue;
      IRG_TRY(irg_occasion_edit(occasion, k, clear_nonfinite, NULL));
    }
  }
  return true;
}

// Partial sums seldom grow to more than a few times the largest whole one.
static bool narrow_sums_may_overflow(const irg_occasion *occasion) {
  const irg_op *op = occasion->op;
  irg_numerics numerics = occasion->variant->numerics & irg_numerics_of_op(occasion->function, op);
  if (!(numerics & IRG_NARROW_DOT)) return false;
  irg_element declared = irg_declared(occasion, op->first_result);
  double room = irg_float_largest(irg_elements[declared].bits < 16 ? IRG_F16 : declared) / 8;
  const irg_tensor *sums = occasion->tensors[0];
  for (int64_t i = 0; i < sums->count; i++) {
    if (fabs(irg_tensor_number(sums, i)) > room) return true;
  }
  return false;
}

void irg_note_special_results(const irg_occasion *occasion) {
  if (!is_contraction(occasion->op)) return;
  _Atomic unsigned *met = &occasion->variant->corners->met;
  if (irg_nonfinite_count(occasion->tensors[0])) *met |= IRG_CORNER_SPREAD | IRG_CORNER_NONFINITE;
  if (narrow_sums_may_overflow(occasion)) *met |= IRG_CORNER_UNDEFINED;
}
