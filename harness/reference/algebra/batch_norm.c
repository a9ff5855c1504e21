// The batch norms, as the spec decomposes them, with each step rounded to the type of sums.
#include <math.h>

#include "reference/algebra/algebra.h"
#include "reference/algebra/matrix.h"
#include "reference/rounding.h"

enum { MOST_TENSORS = 10 };

// Every tensor is seen as a matrix with a column for each feature.
typedef struct {
  irg_step *step;
  irg_element element;
  int64_t order[IRG_MAX_RANK];  // The operand's dimensions, with the features last.
  irg_shape shape;              // In that order.
  int64_t samples, features;
  irg_tensor *tensors[MOST_TENSORS];  // Released at the end. The operands come first.
  int tensor_count;
} normalization;

static double get(const irg_tensor *tensor, int64_t position) {
  return tensor->element == IRG_F32 ? ((const float *)tensor->data)[position]
                                    : ((const double *)tensor->data)[position];
}

static void set(irg_tensor *tensor, int64_t position, double value) {
  if (tensor->element == IRG_F32) {
    ((float *)tensor->data)[position] = (float)value;
  } else {
    ((double *)tensor->data)[position] = value;
  }
}

static double rounded(const normalization *n, double value) {
  const irg_reference_options *options = n->step->options;
  if (options->jitter_seed) {
    irg_jitter(options, n->step->result_types[0]->element, IRG_BASIC, &value, 1);
  }
  return n->element == IRG_F32 ? (float)value : value;
}

static irg_tensor *keep(normalization *n, irg_tensor *tensor) {
  return n->tensors[n->tensor_count++] = tensor;
}

static irg_tensor *new_full(normalization *n) {
  return keep(n, irg_tensor_zeros(n->element, &n->shape, n->step->error));
}

static irg_tensor *new_by_feature(normalization *n) {
  return keep(n, irg_tensor_zeros(n->element, &(irg_shape){1, {n->features}}, n->step->error));
}

static bool give(normalization *n, int index, irg_tensor *value) {
  irg_tensor_retain(value);
  return index == 0 ? irg_give_permuted(n->step, index, value, n->order)
                    : irg_step_give_rounded(n->step, index, value);
}

// Adds up each feature's samples, as their product with a row of ones.
static void add_samples(const normalization *n, const irg_tensor *values, irg_tensor *sums) {
  float one_f32 = 1;
  double one_f64 = 1;
  void *one = n->element == IRG_F32 ? (void *)&one_f32 : (void *)&one_f64;
  irg_matrix_add_product(n->step->options, (irg_matrix){n->element, one, 1, .columns = n->samples},
                         irg_matrix_of(values, 0, n->samples, n->features),
                         irg_matrix_of(sums, 0, 1, n->features));
}

static void average_samples(const normalization *n, const irg_tensor *values, irg_tensor *means) {
  add_samples(n, values, means);
  for (int64_t f = 0; f < n->features; f++) {
    set(means, f, rounded(n, get(means, f) / (double)n->samples));
  }
}

static double centered(const normalization *n, const irg_tensor *mean, int64_t position) {
  return rounded(n, get(n->tensors[0], position) - get(mean, position % n->features));
}

// The variance plus epsilon.
static double padded(const normalization *n, const irg_tensor *variance, int64_t feature) {
  return rounded(n, get(variance, feature) + irg_op_real_or(n->step->op, IRG_ATTR_EPSILON, 0));
}

static irg_tensor *standard_deviations(normalization *n, const irg_tensor *variance) {
  irg_tensor *deviations = new_by_feature(n);
  for (int64_t f = 0; deviations && f < n->features; f++) {
    set(deviations, f, rounded(n, sqrt(padded(n, variance, f))));
  }
  return deviations;
}

static bool normalize(normalization *n, const irg_tensor *mean, const irg_tensor *variance,
                      irg_tensor *output) {
  const irg_tensor *scale = n->tensors[1], *offset = n->tensors[2];
  const irg_tensor *deviations = standard_deviations(n, variance);
  if (!deviations) return false;
  for (int64_t i = 0; i < output->count; i++) {
    int64_t f = i % n->features;
    double normalized = rounded(n, centered(n, mean, i) / get(deviations, f));
    set(output, i, rounded(n, get(scale, f) * normalized) + get(offset, f));
  }
  return give(n, 0, output);
}

static bool infer(normalization *n) {
  irg_tensor *output = new_full(n);
  return output && normalize(n, n->tensors[3], n->tensors[4], output);
}

static bool train(normalization *n) {
  irg_tensor *mean = new_by_feature(n), *variance = new_by_feature(n), *work = new_full(n);
  if (!mean || !variance || !work) return false;
  average_samples(n, n->tensors[0], mean);
  for (int64_t i = 0; i < work->count; i++) {
    double difference = centered(n, mean, i);
    set(work, i, difference * difference);
  }
  average_samples(n, work, variance);
  return normalize(n, mean, variance, work) && give(n, 1, mean) && give(n, 2, variance);
}

static bool differentiate(normalization *n) {
  const irg_tensor *scale = n->tensors[1], *mean = n->tensors[2], *variance = n->tensors[3];
  const irg_tensor *gradient = n->tensors[4], *deviations = standard_deviations(n, variance);
  irg_tensor *scale_gradient = new_by_feature(n), *offset_gradient = new_by_feature(n);
  irg_tensor *moments = new_by_feature(n), *work = new_full(n);
  if (!deviations || !scale_gradient || !offset_gradient || !moments || !work) return false;

  add_samples(n, gradient, offset_gradient);
  for (int64_t i = 0; i < work->count; i++) {
    double normalized = rounded(n, centered(n, mean, i) / get(deviations, i % n->features));
    set(work, i, get(gradient, i) * normalized);
  }
  add_samples(n, work, scale_gradient);
  for (int64_t i = 0; i < work->count; i++) set(work, i, get(gradient, i) * centered(n, mean, i));
  add_samples(n, work, moments);

  double samples = (double)n->samples;
  for (int64_t i = 0; i < work->count; i++) {
    int64_t f = i % n->features;
    double through_mean = rounded(n, get(gradient, i) * samples) - get(offset_gradient, f);
    double through_variance =
        rounded(n, get(moments, f) * centered(n, mean, i)) / padded(n, variance, f);
    double gain = rounded(n, get(scale, f) / get(deviations, f)) / samples;
    double change = rounded(n, through_mean) - rounded(n, through_variance);
    set(work, i, rounded(n, gain) * rounded(n, change));
  }
  return give(n, 0, work) && give(n, 1, scale_gradient) && give(n, 2, offset_gradient);
}

static bool evaluate(irg_step *step, int operand_count, bool (*compute)(normalization *n)) {
  const irg_shape *shape = &step->operands[0]->shape;
  int feature = (int)irg_op_integer(step->op, IRG_ATTR_FEATURE_INDEX);
  normalization n = {step, irg_working_element(step), .features = shape->dims[feature]};
  for (int d = 0; d < shape->rank; d++) {
    n.order[d] = d == shape->rank - 1 ? feature : d + (d >= feature);
    irg_shape_append(&n.shape, shape->dims[n.order[d]]);
  }
  n.samples = n.features == 0 ? 0 : irg_shape_count(shape) / n.features;

  bool ok = true;
  for (int i = 0; ok && i < operand_count; i++) {
    const int64_t *order = step->operands[i]->shape.rank > 1 ? n.order : NULL;
    ok = keep(&n, irg_working_operand(step, i, n.element, order)) != NULL;
  }
  ok = ok && compute(&n);
  irg_tensors_release(n.tensors, n.tensor_count);
  return ok;
}

bool irg_evaluate_batch_norm_inference(irg_step *step) { return evaluate(step, 5, infer); }
bool irg_evaluate_batch_norm_training(irg_step *step) { return evaluate(step, 3, train); }
bool irg_evaluate_batch_norm_grad(irg_step *step) { return evaluate(step, 5, differentiate); }
