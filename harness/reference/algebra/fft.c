// The fft op: a transform along each of the last dimensions in turn.
#include "reference/algebra/algebra.h"
#include "reference/algebra/fourier.h"

// Copies a line into the plan. One that is too short is the first half of a real signal's
// spectrum, and the rest mirrors it.
static void load_line(const irg_fourier *plan, const double complex *first, int64_t count,
                      int64_t stride) {
  for (int64_t k = 0; k < plan->length; k++) {
    plan->line[k] = k < count ? first[k * stride] : conj(first[(plan->length - k) * stride]);
  }
}

// These terms of a real signal's spectrum are their own mirror images.
static void make_ends_real(const irg_fourier *plan) {
  plan->line[0] = creal(plan->line[0]);
  if (plan->length % 2 == 0) plan->line[plan->length / 2] = creal(plan->line[plan->length / 2]);
}

// Transforms `source` along `axis`, where the result has `kept` values of `length`.
static irg_tensor *transformed(const irg_step *step, const irg_tensor *source, int axis,
                               int64_t length, int64_t kept) {
  int64_t type = irg_op_integer(step->op, IRG_ATTR_FFT_TYPE);
  bool is_last = axis == source->shape.rank - 1;
  irg_shape shape = source->shape;
  shape.dims[axis] = kept;
  irg_fourier plan;
  if (!irg_fourier_plan(step->options, step->result_types[0]->element, length, &plan,
                        step->error)) {
    return NULL;
  }
  irg_tensor *target = irg_tensor_new(IRG_C128, &shape, step->error);

  int64_t given = source->shape.dims[axis];
  int64_t stride = irg_shape_product(&shape, axis + 1, shape.rank);
  for (int64_t line = 0; target && line < target->count / kept; line++) {
    int64_t outer = line / stride * stride, inner = line % stride;
    load_line(&plan, (const double complex *)source->data + outer * given + inner, given, stride);
    if (is_last && type == IRG_IRFFT) make_ends_real(&plan);
    irg_fourier_transform(&plan, type == IRG_IFFT || type == IRG_IRFFT);
    if (is_last && type == IRG_RFFT) make_ends_real(&plan);
    double complex *first = (double complex *)target->data + outer * kept + inner;
    for (int64_t k = 0; k < kept; k++) first[k * stride] = plan.line[k];
  }
  irg_fourier_free(&plan);
  return target;
}

bool irg_evaluate_fft(irg_step *step) {
  const irg_shape *shape = &step->result_types[0]->shape;
  if (step->operands[0]->count == 0) {
    return irg_step_give_rounded(step, 0, irg_tensor_zeros(IRG_F64, shape, step->error));
  }
  irg_list lengths = irg_op_list(step->op, IRG_ATTR_FFT_LENGTH);
  // The real dimension is the last: it is transformed first on the way in, and last on the way out.
  bool ends_real = irg_op_integer(step->op, IRG_ATTR_FFT_TYPE) == IRG_IRFFT;
  irg_tensor *values = irg_working_operand(step, 0, IRG_C128, NULL);
  for (int i = 0; values && i < lengths.count; i++) {
    int axis = ends_real ? shape->rank - lengths.count + i : shape->rank - 1 - i;
    int64_t length = IRG_MAX(values->shape.dims[axis], shape->dims[axis]);
    irg_replace(&values, transformed(step, values, axis, length, shape->dims[axis]));
  }
  return values && irg_step_give_rounded(step, 0, values);
}
