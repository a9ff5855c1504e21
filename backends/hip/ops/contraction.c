// dot_general and convolution.
#include "backends/hip/ops/ops.h"

static hip_view multiply_complex(hip_plan *plan, hip_view a, hip_view b) {
  hip_parts x = hip_parts_of(plan, a), y = hip_parts_of(plan, b);
  hip_parts sums = {hip_binary(plan, HIP_SUBTRACT, hip_matmul(plan, x.real, y.real),
                               hip_matmul(plan, x.imaginary, y.imaginary)),
                    hip_binary(plan, HIP_ADD, hip_matmul(plan, x.real, y.imaginary),
                               hip_matmul(plan, x.imaginary, y.real))};
  return hip_complex(plan, sums);
}

static bool sums_in_f64(const hip_op *op) {
  const irg_attribute *type = irg_op_attribute(op->source, IRG_ATTR_ACCUMULATION_TYPE);
  return op->result_types->element == IRG_F64 ||
         (type && irg_view_is(irg_view_of(type->words[0]), "f64"));
}

// As `hip_matmul`, with the op's result type.
static hip_view multiply(const hip_op *op, hip_view a, hip_view b) {
  hip_plan *plan = op->plan;
  irg_element element = op->result_types->element;
  if (element == IRG_C64) return multiply_complex(plan, a, b);
  bool is_real = irg_element_is(element, IRG_KIND_FLOAT);
  if (is_real != irg_element_is(a.element, IRG_KIND_FLOAT) ||
      is_real != irg_element_is(b.element, IRG_KIND_FLOAT)) {
    a = hip_convert(plan, a, is_real && element != IRG_F64 ? IRG_F32 : element);
    b = hip_convert(plan, b, a.element);
  }
  if (sums_in_f64(op) || irg_element_bytes(element) == 8)
    a = hip_convert(plan, a, is_real ? IRG_F64 : IRG_I64);
  return hip_convert(plan, hip_matmul(plan, a, b), element);
}

// An algorithm of one product has its operands rounded to its types. One that splits them into
// parts, or that names tf32, stands for a product in f32 or less, and gets f32.
static hip_view at_precision(const hip_op *op, int index, hip_view view) {
  const irg_attribute *type = irg_op_attribute(
      op->source, index ? IRG_ATTR_RHS_PRECISION_TYPE : IRG_ATTR_LHS_PRECISION_TYPE);
  irg_element element;
  bool rounds = type && irg_op_integer(op->source, IRG_ATTR_PRIMITIVE_OPERATIONS) <= 1 &&
                irg_op_integer(op->source, index ? IRG_ATTR_RHS_COMPONENT_COUNT
                                                 : IRG_ATTR_LHS_COMPONENT_COUNT) <= 1 &&
                irg_element_from_name(irg_view_of(type->words[0]), &element) &&
                irg_element_is(element, IRG_KIND_FLOAT) &&
                irg_element_is(view.element, IRG_KIND_FLOAT) && irg_elements[element].bits % 8 == 0;
  return rounds ? hip_convert(op->plan, view, element) : view;
}

static hip_view factor(const hip_op *op, int index, irg_key batching, irg_key contracting) {
  irg_list batch = irg_op_list(op->source, batching), depth = irg_op_list(op->source, contracting);
  hip_view view = at_precision(op, index, op->operands[index]);
  view = hip_arrange(&view, batch, depth);
  return hip_as_matrices(op->plan, view, batch.count, view.shape.rank - batch.count - depth.count);
}

void hip_lower_dot(const hip_op *op) {
  hip_view a = factor(op, 0, IRG_ATTR_LHS_BATCHING, IRG_ATTR_LHS_CONTRACTING);
  hip_view b = factor(op, 1, IRG_ATTR_RHS_BATCHING, IRG_ATTR_RHS_CONTRACTING);
  *op->results = hip_reshape(op->plan, multiply(op, a, b), &op->result_types->shape);
}

// The dimensions of the input, the kernel or the output, as [first label, spatial..., second
// label].
static void find_order(const irg_op *source, int which, int64_t *out_order) {
  irg_list spatial = irg_op_list(source, irg_convolution_labels[which][2]);
  out_order[0] = irg_op_integer(source, irg_convolution_labels[which][0]);
  for (int d = 0; d < spatial.count; d++) out_order[1 + d] = spatial.items[d];
  out_order[1 + spatial.count] = irg_op_integer(source, irg_convolution_labels[which][1]);
}

static hip_view in_order(const hip_op *op, int which) {
  int64_t order[IRG_MAX_RANK];
  find_order(op->source, which, order);
  return hip_view_transpose(&op->operands[which], order);
}

// As [group, batch, position..., window..., feature].
static hip_view patches_of(const hip_op *op, const irg_window_axis *axes) {
  int64_t batch_groups = irg_op_integer(op->source, IRG_ATTR_BATCH_GROUP_COUNT);
  int64_t feature_groups = irg_op_integer(op->source, IRG_ATTR_FEATURE_GROUP_COUNT);
  hip_view input = in_order(op, 0);
  hip_view all = hip_windows(op->plan, input, hip_number(op->plan, input.element, 0), axes),
           patches = all;
  int rank = input.shape.rank, last = rank - 1;
  int64_t batch = all.shape.dims[0] / batch_groups,
          features = all.shape.dims[last] / feature_groups;
  patches.shape.rank = 0;
  hip_view_append(&patches, batch_groups * feature_groups,
                  batch_groups > 1 ? batch * all.strides[0] : features * all.strides[last]);
  hip_view_append(&patches, batch, all.strides[0]);
  for (int d = 1; d < all.shape.rank - 1; d++) {
    if (d != last && d != rank) hip_view_append(&patches, all.shape.dims[d], all.strides[d]);
  }
  hip_view_append(&patches, features, all.strides[last]);
  return patches;
}

// As [group, output feature, window..., input feature].
static hip_view filters_of(const hip_op *op, const irg_window_axis *axes, int64_t groups) {
  hip_view kernel = in_order(op, 1);
  int last = kernel.shape.rank - 1;
  for (int d = 1; d < last; d++) {
    if (axes[d].reversed) hip_view_narrow(&kernel, d, axes[d].size - 1, axes[d].size, -1);
  }
  hip_view filters = kernel;
  int64_t outputs = kernel.shape.dims[last] / groups;
  filters.shape.rank = 0;
  hip_view_append(&filters, groups, outputs * kernel.strides[last]);
  hip_view_append(&filters, outputs, kernel.strides[last]);
  for (int d = 1; d <= last; d++)
    hip_view_append(&filters, kernel.shape.dims[d % last], kernel.strides[d % last]);
  return filters;
}

// A group with one output would fill a thirty-second of a matrix core, and needs no copy of its
// patches.
static hip_view convolve_depthwise(const hip_op *op, hip_view patches, hip_view filters, int kept) {
  hip_plan *plan = op->plan;
  int64_t places[IRG_MAX_RANK] = {0, 1};
  for (int d = 2; d < filters.shape.rank; d++) places[d] = kept + d - 2;
  filters = hip_view_broadcast(&filters, &patches.shape, places);
  hip_view terms = hip_binary(plan, HIP_MULTIPLY, hip_convert(plan, patches, IRG_F64),
                              hip_convert(plan, filters, IRG_F64));
  hip_view zero = hip_real(plan, 0);
  return hip_convert(plan, hip_reduce(plan, HIP_ADD, terms, kept, &zero),
                     op->result_types->element);
}

// A product of matrices, whose left one has a row for each position of the window.
void hip_lower_convolution(const hip_op *op) {
  hip_plan *plan = op->plan;
  int rank = op->operands->shape.rank, last = rank - 1;
  irg_window_axis axes[IRG_MAX_RANK] = {0};
  for (int d = 0; d < rank; d++) {
    axes[d] = d % last ? irg_op_window_axis(op->source, d - 1, &op->operands[1].shape)
                       : (irg_window_axis){1, 1, .base_dilation = 1, .window_dilation = 1};
  }
  hip_view patches = patches_of(op, axes);
  if (plan->failed) return;
  hip_view filters = filters_of(op, axes, patches.shape.dims[0]);
  irg_shape shape = patches.shape;
  shape.rank = rank;
  irg_shape_append(&shape, filters.shape.dims[1]);
  hip_view sums =
      filters.shape.dims[1] == 1 && irg_element_is(op->result_types->element, IRG_KIND_FLOAT)
          ? convolve_depthwise(op, patches, filters, rank)
          : multiply(op, hip_as_matrices(plan, patches, 1, last),
                     hip_as_matrices(plan, filters, 1, 1));
  sums = hip_reshape(plan, sums, &shape);
  sums = hip_arrange(&sums, (irg_list){0}, (irg_list){2, (int64_t[]){0, rank}});
  shape = sums.shape;
  shape.rank = rank;
  shape.dims[last] *= shape.dims[rank];
  sums = hip_reshape(plan, sums, &shape);
  int64_t order[IRG_MAX_RANK];
  find_order(op->source, 2, order);
  *op->results = hip_view_broadcast(&sums, &op->result_types->shape, order);
}
