// fft, as a plain Fourier sum along each dimension, in f64. That takes time in proportion to the
// square of the length.
#include <math.h>

#include "backends/hip/ops/ops.h"

// e^(sign 2 pi i j k / length), as [j, k].
static hip_parts twiddles(hip_plan *plan, const irg_shape *shape, int64_t length, int sign) {
  hip_view angles =
      hip_binary(plan, HIP_MULTIPLY, hip_iota(plan, IRG_F64, &(irg_shape){1, {length}}, 0),
                 hip_real(plan, sign * 2 * M_PI / (double)length));
  hip_view steps = hip_binary(plan, HIP_MULTIPLY, hip_iota(plan, IRG_I64, shape, 0),
                              hip_iota(plan, IRG_I64, shape, 1));
  steps =
      hip_in_memory(plan, hip_convert(plan, hip_with(plan, HIP_REMAINDER, steps, length), IRG_I32));
  return (hip_parts){hip_take(plan, hip_unary(plan, HIP_COSINE, angles), steps),
                     hip_take(plan, hip_unary(plan, HIP_SINE, angles), steps)};
}

static hip_view swap_with_last(const hip_view *view, int dimension) {
  int64_t order[IRG_MAX_RANK];
  int last = view->shape.rank - 1;
  for (int d = 0; d <= last; d++) order[d] = d == dimension ? last : d == last ? dimension : d;
  return hip_view_transpose(view, order);
}

static hip_view sum_along(hip_plan *plan, hip_view part, int dimension, hip_view factors) {
  part = swap_with_last(&part, dimension);
  irg_shape shape = part.shape;
  shape.dims[shape.rank - 1] = factors.shape.dims[0];
  hip_view sums = hip_matmul(plan, hip_as_matrices(plan, part, 0, shape.rank - 1), factors);
  sums = hip_reshape(plan, sums, &shape);
  return swap_with_last(&sums, dimension);
}

static hip_parts transform(hip_plan *plan, hip_parts x, int dimension, int64_t length,
                           int64_t count, int sign) {
  hip_parts w =
      twiddles(plan, &(irg_shape){2, {count, x.real.shape.dims[dimension]}}, length, sign);
  return (hip_parts){hip_binary(plan, HIP_SUBTRACT, sum_along(plan, x.real, dimension, w.real),
                                sum_along(plan, x.imaginary, dimension, w.imaginary)),
                     hip_binary(plan, HIP_ADD, sum_along(plan, x.real, dimension, w.imaginary),
                                sum_along(plan, x.imaginary, dimension, w.real))};
}

static hip_parts scale(hip_plan *plan, hip_parts x, hip_view factor) {
  return (hip_parts){hip_binary(plan, HIP_MULTIPLY, x.real, factor),
                     hip_binary(plan, HIP_MULTIPLY, x.imaginary, factor)};
}

// Each frequency of half a spectrum also stands for its mirror image, unless it is its own.
static hip_parts count_mirrors(hip_plan *plan, hip_parts x, int64_t length) {
  const irg_shape *shape = &x.real.shape;
  hip_view twice = hip_with(plan, HIP_MULTIPLY, hip_iota(plan, IRG_I64, shape, shape->rank - 1), 2);
  hip_view has_mirror = hip_convert(plan, hip_with(plan, HIP_REMAINDER, twice, length), IRG_BOOL);
  return scale(plan, x, hip_select(plan, has_mirror, hip_real(plan, 2), hip_real(plan, 1)));
}

void hip_lower_fft(const hip_op *op) {
  hip_plan *plan = op->plan;
  const irg_shape *shape = &op->result_types->shape;
  irg_list lengths = irg_op_list(op->source, IRG_ATTR_FFT_LENGTH);
  int64_t type = irg_op_integer(op->source, IRG_ATTR_FFT_TYPE);
  bool is_inverse = type == IRG_IFFT || type == IRG_IRFFT;
  if (irg_element_part(op->operands->element) != IRG_F32)
    hip_refuse(plan, "on %s", irg_element_name(op->operands->element));
  if (irg_shape_count(&op->operands->shape) == 0) hip_refuse(plan, "on a tensor without elements");
  hip_parts x = hip_parts_of(plan, op->operands[0]);
  for (int i = 0; i < lengths.count && !plan->failed; i++) {
    int dimension = shape->rank - lengths.count + i;
    if (type == IRG_IRFFT && i == lengths.count - 1) x = count_mirrors(plan, x, lengths.items[i]);
    x = transform(plan, x, dimension, lengths.items[i], shape->dims[dimension],
                  is_inverse ? 1 : -1);
    if (is_inverse) x = scale(plan, x, hip_real(plan, 1 / (double)lengths.items[i]));
  }
  *op->results = type == IRG_IRFFT ? hip_convert(plan, x.real, IRG_F32) : hip_complex(plan, x);
}
