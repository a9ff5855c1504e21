// The errors of math functions beyond their last bit or two. Compilers build most of them from exp
// and log, which turns an error in an exponent, or in a term that cancels, into one of the result.
#include <float.h>
#include <math.h>

#include "base/random.h"
#include "reference/elementwise/kernel.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"
#include "verdict/liberty.h"

// Each is in units of the working type's epsilon.
typedef struct {
  double relative;
  double per_exponent;  // Relative, for each power of e that the result is from 1.
  double absolute;
  bool saturates;  // At 1, which it may fall short of and never passes.
} error_model;

static const error_model usual[IRG_OP_COUNT] = {
    [IRG_OP_ACOSH] = {2, .absolute = 0.5},
    [IRG_OP_ASINH] = {2},
    [IRG_OP_ATANH] = {4},
    [IRG_OP_BESSEL_I1E] = {4},
    [IRG_OP_CBRT] = {1, 0.5},
    [IRG_OP_COSH] = {1, 0.5},
    [IRG_OP_DIGAMMA] = {4, .absolute = 4},
    [IRG_OP_ERF] = {1, .saturates = true},
    [IRG_OP_ERF_INV] = {8},
    [IRG_OP_ERFC] = {2, 1},
    [IRG_OP_EXPONENTIAL] = {0, 0.5},
    [IRG_OP_LGAMMA] = {4, .absolute = 8},
    [IRG_OP_LOGISTIC] = {1, 0.5, .saturates = true},
    [IRG_OP_POLYGAMMA] = {8, 1},
    [IRG_OP_POWER] = {1, 1},
    [IRG_OP_RSQRT] = {0.5},
    [IRG_OP_SINH] = {2, 0.5},
    [IRG_OP_TANH] = {1, .saturates = true},
    [IRG_OP_ZETA] = {8, 1},
};

// What the instructions and the fast libraries of GPUs are documented to keep.
static error_model approximate(irg_opcode opcode) {
  switch (opcode) {
    case IRG_OP_ERF:
    case IRG_OP_TANH: return (error_model){0x1p12, .saturates = true};
    case IRG_OP_LOGISTIC: return (error_model){0, .absolute = 0x1p11, .saturates = true};
    case IRG_OP_COSINE:
    case IRG_OP_EXPONENTIAL_MINUS_ONE:
    case IRG_OP_LOG:
    case IRG_OP_LOG_PLUS_ONE:
    case IRG_OP_SINE:
    case IRG_OP_TAN: return (error_model){16, .absolute = 8};
    default: return (error_model){16, .per_exponent = 2};
  }
}

typedef struct {
  error_model model;
  double exact_zero;  // 0 if a result of zero is always right, and else no magnitude.
  double epsilon;
  uint64_t key;
  double shared;  // An approximation errs the same way over whole ranges.
} library;

// As `ilogb` of a positive number.
static double exponent_of(double magnitude) {
  double scale = magnitude < DBL_MIN ? DBL_MANT_DIG : 0;
  uint64_t bits = irg_bits_of(magnitude < DBL_MIN ? magnitude * 0x1p53 : magnitude);
  double biased = irg_real_of(irg_bits_of(0x1p52) | bits >> (DBL_MANT_DIG - 1)) - 0x1p52;
  return biased - (DBL_MAX_EXP - 1) - scale;
}

static double miscomputed(const library *self, double value, double own_share, double more_reach) {
  const error_model *model = &self->model;
  double exact_one = model->saturates ? -1 : 1, ceiling = model->saturates ? 1 : INFINITY;
  double magnitude = fabs(value);
  double exponent = magnitude > 0 ? M_LN2 * fabs(exponent_of(magnitude)) : 0;
  double reach =
      model->absolute + magnitude * (model->relative + model->per_exponent * exponent) + more_reach;
  double share = (self->shared + 3 * own_share) / 4;
  double wrong = fabs(magnitude + share * reach * self->epsilon);
  bool errs = (magnitude != self->exact_zero) & (magnitude != exact_one) & (magnitude < INFINITY);
  return errs ? copysign(wrong > ceiling ? ceiling : wrong, value) : value;
}

IRG_VECTORIZED static void miscompute(const void *context, double *values, int64_t position,
                                      int64_t count) {
  (void)position;
  const library self = *(const library *)context;
  double shares[IRG_LANES];
  irg_shares_by_magnitude(self.key, values, (int)count, shares);
  for (int64_t i = 0; i < count; i++) values[i] = miscomputed(&self, values[i], shares[i], 0);
}

// Its approximations turn the rounding of 1 - x into their error.
static void miscompute_erf_inv(const void *context, double *values, int64_t position,
                               int64_t count) {
  (void)position;
  const library *self = context;
  double shares[IRG_LANES];
  irg_shares_by_magnitude(self->key, values, (int)count, shares);
  for (int64_t i = 0; i < count; i++)
    values[i] = miscomputed(self, values[i], shares[i], expm1(values[i] * values[i]) / 2);
}

typedef struct {
  const irg_occasion *occasion;
  double reach;
  const bool *is_silent;  // Of an FFT, by line: whether it is all zeros, as any method leaves it.
  int64_t line_length;
  bool is_spectrum;  // Of a real signal. The terms at its ends are real by any method.
} transform;

static void smear(const void *context, double *values, int64_t position, int64_t count) {
  const transform *self = context;
  for (int64_t i = 0, at = position; i < count; i++, at++) {
    if (self->is_silent && values[i] == 0 &&
        (self->is_silent[at / self->line_length] || (self->is_spectrum && at % 2)))
      continue;
    values[i] += self->reach * irg_occasion_draw(self->occasion, (uint64_t)at);
  }
}

// An FFT's roots of unity come from the library's sine. A fast convolution rounds its transformed
// tiles to the operands' type.
static double transform_epsilon(const irg_occasion *occasion) {
  const irg_op *op = occasion->op;
  double ulp = irg_float_ulp(irg_element_part(irg_declared(occasion, op->operands[0])), 1);
  return op->opcode == IRG_OP_FFT ? 2 * ulp : fmax(64 * FLT_EPSILON, 2 * fmin(ulp, 0x1p-7));
}

// Winograd's and Fourier's methods mix neighbouring results, so each errs by the size of them all.
static bool add_transform_error(const irg_occasion *occasion) {
  const irg_tensor *result = occasion->tensors[0];
  int64_t count = irg_tensor_scalar_count(result);
  if (count == 0) return true;
  transform how = {.occasion = occasion};
  bool *is_silent = NULL;
  if (occasion->op->opcode == IRG_OP_FFT) {
    int64_t line_count = irg_shape_product(&result->shape, 0, result->shape.rank - 1);
    how.line_length = count / line_count;
    how.is_spectrum = irg_op_integer(occasion->op, IRG_ATTR_FFT_TYPE) == IRG_RFFT;
    how.is_silent = is_silent = IRG_NEW(bool, line_count);
    memset(is_silent, true, line_count);
  }
  double squares = 0;
  for (int64_t i = 0; i < count; i++) {
    double value = irg_tensor_number(result, i);
    if (isfinite(value)) squares += value * value / (double)count;
    if (is_silent && value != 0) is_silent[i / how.line_length] = false;
  }
  how.reach = transform_epsilon(occasion) * sqrt(squares);
  bool ok = irg_occasion_edit(occasion, 0, smear, &how);
  free(is_silent);
  return ok;
}

// Each part of a complex result is a sum of terms as large as the whole, so it errs by that size.
static void mix_parts(const void *context, double *values, int64_t position, int64_t count) {
  (void)position;
  const irg_occasion *occasion = context;
  irg_element part = irg_element_part(occasion->tensors[0]->element);
  double epsilon = irg_float_ulp(part, 1);
  for (double *pair = values; pair < values + count; pair += 2) {
    double reach = epsilon * hypot(pair[0], pair[1]);
    for (int k = 0; k < 2 && isfinite(reach); k++) {
      if (irg_looks_exact(part, pair[k])) continue;
      pair[k] += copysign(reach, pair[k]) * irg_occasion_draw(occasion, irg_bits_of(fabs(pair[k])));
    }
  }
}

static bool mixes_parts(const irg_occasion *occasion) {
  return irg_complex_loops[occasion->op->opcode].accuracy == IRG_LIBRARY &&
         irg_element_is(occasion->tensors[0]->element, IRG_KIND_COMPLEX);
}

static void blur(const void *context, double *values, int64_t position, int64_t count) {
  (void)position;
  for (int64_t i = 0; i < count; i++) {
    values[i] *= 1 + FLT_EPSILON * irg_occasion_draw(context, irg_bits_of(fabs(values[i])));
  }
}

bool irg_blur_angles(const irg_occasion *occasion) {
  const irg_op *op = occasion->op;
  const irg_variant *variant = occasion->variant;
  bool is_circular =
      op->opcode == IRG_OP_COSINE || op->opcode == IRG_OP_SINE || op->opcode == IRG_OP_TAN;
  if (!is_circular || !variant->number || occasion->tensors[0]->element != IRG_F32) return true;
  return !(variant->numerics & IRG_APPROXIMATE_MATH) ||
         irg_occasion_edit(occasion, 0, blur, occasion);
}

bool irg_add_library_error(const irg_occasion *occasion) {
  const irg_op *op = occasion->op;
  const irg_variant *variant = occasion->variant;
  if (!variant->number || !op->result_count) return true;
  irg_numerics numerics =
      variant->numerics ? variant->numerics & irg_numerics_of_op(occasion->function, op) : 0;
  if (numerics & IRG_FAST_CONVOLUTION || op->opcode == IRG_OP_FFT)
    return add_transform_error(occasion);
  if (mixes_parts(occasion)) return irg_occasion_edit(occasion, 0, mix_parts, occasion);
  error_model model = numerics & IRG_APPROXIMATE_MATH ? approximate(op->opcode) : usual[op->opcode];
  irg_element element = occasion->tensors[0]->element;
  if (model.relative + model.per_exponent + model.absolute == 0 ||
      (element != IRG_F32 && element != IRG_F64)) {
    return true;
  }
  library self = {
      model, op->opcode == IRG_OP_LGAMMA ? -1 : 0, element == IRG_F64 ? DBL_EPSILON : FLT_EPSILON,
      irg_random_mix((uint64_t)variant->number << 8), irg_occasion_draw(occasion, op->opcode)};
  return irg_occasion_edit(occasion, 0,
                           op->opcode == IRG_OP_ERF_INV ? miscompute_erf_inv : miscompute, &self);
}
