// Convolution: windows are copied into the rows of a matrix, a few at a time, and multiplied by the
// kernel. Padding and the holes of a dilation are zeros that take part, as the spec has it.
#include <string.h>

#include "base/parallel.h"
#include "ir/geometry.h"
#include "reference/algebra/algebra.h"
#include "reference/algebra/dot_algorithm.h"

enum {
  PATCH_ELEMENTS = 1 << 17,  // About how many are copied at a time.
  FEWEST_WINDOWS = 48,
  OUTSIDE = -1,
};

typedef struct {
  irg_tensor *input;   // [batch, spatial..., feature]
  irg_tensor *kernel;  // [spatial..., input feature, output feature]
  irg_tensor *sums;    // [batch, spatial..., feature]
  irg_window_axis axes[IRG_MAX_RANK];
  int spatial_rank;
  int64_t feature_groups, batch_groups;
  int64_t taps;      // The places in a window.
  int64_t features;  // Of the input, in one group.
} convolution;

// Lists the dimension under `first`, the spatial ones, and the one under `last`.
static void spatial_between(const irg_op *op, irg_key first, irg_key spatial, irg_key last,
                            int64_t *out_order) {
  irg_list list = irg_op_list(op, spatial);
  out_order[0] = irg_op_integer(op, first);
  for (int i = 0; i < list.count; i++) out_order[i + 1] = list.items[i];
  out_order[list.count + 1] = irg_op_integer(op, last);
}

// The input's index under a tap of a window, along one axis.
static int64_t tapped_index(const irg_window_axis *axis, int64_t size, int64_t window,
                            int64_t tap) {
  if (axis->reversed) tap = axis->size - 1 - tap;
  int64_t index = window * axis->stride + tap * axis->window_dilation - axis->padding_low;
  if (axis->base_dilation > 1) {
    if (index % axis->base_dilation != 0) return OUTSIDE;
    index /= axis->base_dilation;
  }
  return index >= 0 && index < size ? index : OUTSIDE;
}

// The input's pixel under each tap of the window at `window`, an index into the sums.
static void locate_taps(const convolution *c, const int64_t *window, int64_t *out_pixels) {
  out_pixels[0] = window[0];
  int64_t count = 1;
  for (int d = 0; d < c->spatial_rank; d++) {
    // Each place so far becomes one for each tap of this axis; last first, to do so in place.
    int64_t size = c->input->shape.dims[d + 1], taps = c->axes[d].size;
    for (int64_t i = count - 1; i >= 0; i--) {
      int64_t outer = out_pixels[i];
      for (int64_t tap = 0; tap < taps; tap++) {
        int64_t index = tapped_index(&c->axes[d], size, window[d + 1], tap);
        out_pixels[i * taps + tap] =
            outer == OUTSIDE || index == OUTSIDE ? OUTSIDE : outer * size + index;
      }
    }
    count *= taps;
  }
}

// Copies one group's features of each pixel.
static void copy_patches(const convolution *c, int64_t group, const int64_t *pixels, int64_t count,
                         char *out_patches) {
  int64_t first =
      c->batch_groups > 1 ? group * (c->input->count / c->batch_groups) : group * c->features;
  int64_t bytes = c->features * irg_element_bytes(c->input->element);
  for (int64_t i = 0; i < count; i++, out_patches += bytes) {
    if (pixels[i] == OUTSIDE) {
      memset(out_patches, 0, bytes);
    } else {
      int64_t position = first + pixels[i] * c->features * c->feature_groups;
      memcpy(out_patches, irg_tensor_at(c->input, position), bytes);
    }
  }
}

typedef struct {
  const convolution *c;
  const irg_step *step;
  irg_shape windows;
  atomic_flag has_failed;
} sweep;

static void convolve_windows(void *context, int64_t first, int64_t end) {
  sweep *self = context;
  const convolution *c = self->c;
  int64_t outputs = c->sums->shape.dims[self->windows.rank], count = end - first;
  int64_t groups = c->feature_groups * c->batch_groups, width = outputs / groups;
  int64_t terms = c->taps * c->features;
  irg_error error;
  irg_tensor *pixels = irg_tensor_new(IRG_I64, &(irg_shape){2, {count, c->taps}}, &error);
  irg_tensor *patches =
      pixels ? irg_tensor_new(c->sums->element, &(irg_shape){2, {count, terms}}, &error) : NULL;
  if (!patches && !atomic_flag_test_and_set(&self->has_failed)) *self->step->error = error;

  int64_t window[IRG_MAX_RANK] = {0};
  for (int64_t d = self->windows.rank - 1, rest = first; d >= 0; rest /= self->windows.dims[d--])
    window[d] = rest % self->windows.dims[d];
  for (int64_t i = 0; patches && i < count; i++, irg_shape_next_index(&self->windows, window))
    locate_taps(c, window, (int64_t *)pixels->data + i * c->taps);

  irg_matrix kernel = irg_matrix_of(c->kernel, 0, terms, outputs);
  irg_matrix sums = irg_matrix_of(c->sums, 0, irg_shape_count(&self->windows), outputs);
  for (int64_t group = 0; patches && group < groups; group++) {
    copy_patches(c, group, pixels->data, count * c->taps, patches->data);
    irg_algorithm_add_product(
        self->step, irg_matrix_of(patches, 0, count, terms),
        irg_matrix_columns(kernel, group * width, width),
        irg_matrix_columns(irg_matrix_rows(sums, first, count), group * width, width));
  }
  irg_tensor_release(pixels);
  irg_tensor_release(patches);
}

static bool convolve(const convolution *c, const irg_step *step) {
  sweep self = {c, step, c->sums->shape, ATOMIC_FLAG_INIT};
  self.windows.rank--;
  irg_share_out(irg_shape_count(&self.windows),
                IRG_MAX(PATCH_ELEMENTS / (c->taps * c->features), FEWEST_WINDOWS), convolve_windows,
                &self);
  return !atomic_flag_test_and_set(&self.has_failed);
}

bool irg_evaluate_convolution(irg_step *step) {
  const irg_op *op = step->op;
  const irg_shape *kernel_shape = &step->operands[1]->shape;
  irg_list kernel_spatial = irg_op_list(op, IRG_ATTR_KERNEL_SPATIAL);
  convolution c = {
      .spatial_rank = kernel_spatial.count,
      .feature_groups = irg_op_integer(op, IRG_ATTR_FEATURE_GROUP_COUNT),
      .batch_groups = irg_op_integer(op, IRG_ATTR_BATCH_GROUP_COUNT),
      .taps = 1,
      .features = kernel_shape->dims[irg_op_integer(op, IRG_ATTR_KERNEL_INPUT_FEATURE)],
  };
  int64_t input_order[IRG_MAX_RANK], kernel_order[IRG_MAX_RANK], output_order[IRG_MAX_RANK] = {0};
  for (int d = 0; d < c.spatial_rank; d++) {
    c.axes[d] = irg_op_window_axis(op, d, kernel_shape);
    c.taps *= c.axes[d].size;
    kernel_order[d] = kernel_spatial.items[d];
  }
  kernel_order[c.spatial_rank] = irg_op_integer(op, IRG_ATTR_KERNEL_INPUT_FEATURE);
  kernel_order[c.spatial_rank + 1] = irg_op_integer(op, IRG_ATTR_KERNEL_OUTPUT_FEATURE);
  spatial_between(op, IRG_ATTR_INPUT_BATCH, IRG_ATTR_INPUT_SPATIAL, IRG_ATTR_INPUT_FEATURE,
                  input_order);
  spatial_between(op, IRG_ATTR_OUTPUT_BATCH, IRG_ATTR_OUTPUT_SPATIAL, IRG_ATTR_OUTPUT_FEATURE,
                  output_order);
  irg_shape shape = {0};
  for (int d = 0; d < kernel_shape->rank; d++) {
    irg_shape_append(&shape, step->result_types[0]->shape.dims[output_order[d]]);
  }

  irg_element element = irg_working_element(step);
  c.input = irg_working_operand(step, 0, element, input_order);
  c.kernel = irg_working_operand(step, 1, element, kernel_order);
  c.sums = irg_tensor_zeros(element, &shape, step->error);
  bool ok = c.input && c.kernel && c.sums;
  if (ok && c.sums->count > 0 && c.kernel->count > 0) {
    ok = irg_algorithm_coarsen(step, 0, &c.input) && irg_algorithm_coarsen(step, 1, &c.kernel) &&
         convolve(&c, step);
  }
  irg_tensor_release(c.input);
  irg_tensor_release(c.kernel);
  if (!ok) irg_tensor_release(c.sums);
  return ok && irg_give_permuted(step, 0, c.sums, output_order);
}
