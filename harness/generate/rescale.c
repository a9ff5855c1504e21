// A deep model without normalisation overflows or dies out unless each layer's gain is just right.
// So one run measures the result of every op that an elided weight scales, and rescales that result
// on the spot, as if the weight had been so from the start. The weights follow once it is over.
#include <math.h>

#include "generate/generate.h"
#include "generate/use.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"

enum { BLOCK = 256, FACTOR_BITS = 4, FEWEST_ROWS = 8 };

typedef struct {
  int *inputs;      // By value: 1 more than the weight that scales it, or 0.
  double *factors;  // By input; 0 until it is measured.
} sweep;

static double root_mean_square(const irg_tensor *tensor) {
  int64_t count = irg_tensor_scalar_count(tensor);
  double block[BLOCK], squares = 0;
  for (int64_t first = 0; first < count; first += BLOCK) {
    int64_t length = IRG_MIN(count - first, BLOCK);
    irg_tensor_load_reals(tensor, first, length, block);
    for (int64_t i = 0; i < length; i++) squares += block[i] * block[i];
  }
  return sqrt(squares / (double)IRG_MAX(count, 1));
}

// The share of a tensor's mean square that lies in the differences between its rows.
static double variety(const irg_tensor *tensor, double size) {
  int64_t count = irg_tensor_scalar_count(tensor);
  int64_t width = tensor->shape.rank ? tensor->shape.dims[tensor->shape.rank - 1] : count;
  int64_t rows = count / width;
  if (rows < FEWEST_ROWS) return 1;
  double *sums = IRG_NEW(double, 2 * width), *row = sums + width, common = 0;
  for (int64_t r = 0; r < rows; r++) {
    irg_tensor_load_reals(tensor, r * width, width, row);
    for (int64_t i = 0; i < width; i++) sums[i] += row[i];
  }
  for (int64_t i = 0; i < width; i++) {
    double mean = sums[i] / (double)rows / size;
    common += mean * mean / (double)width;
  }
  free(sums);
  return 1 - common;
}

static void rescale(irg_tensor *tensor, double factor) {
  int64_t count = irg_tensor_scalar_count(tensor);
  double block[BLOCK], largest = irg_float_largest(irg_element_part(tensor->element));
  for (int64_t first = 0; first < count; first += BLOCK) {
    int64_t length = IRG_MIN(count - first, BLOCK);
    irg_tensor_load_reals(tensor, first, length, block);
    for (int64_t i = 0; i < length; i++) block[i] = IRG_CLAMP(block[i] * factor, -largest, largest);
    irg_tensor_store_reals(tensor, first, length, block);
  }
}

// Coarse, so that the last bits of another machine's math library do not change it.
static double quantise(double factor) {
  int exponent;
  double fraction = frexp(factor, &exponent);
  return ldexp(round(ldexp(fraction, FACTOR_BITS)), exponent - FACTOR_BITS);
}

static void observe(void *context, const irg_op *op, irg_tensor *const *results) {
  sweep *self = context;
  int input = op->result_count ? self->inputs[op->first_result] - 1 : -1;
  if (input < 0 || !irg_element_is(results[0]->element, IRG_KIND_INEXACT)) return;
  double size = root_mean_square(results[0]);
  if (!isnormal(size)) return;
  // What is much the same for every row, as an average over keys is, gets less weight. Otherwise
  // it would add up along the residual path until it drowns the input.
  double target = 1;
  if (op->opcode == IRG_OP_DOT_GENERAL) target = fmax(variety(results[0], size), 0.125);
  self->factors[input] = quantise(target / size);
  if (self->factors[input] != 1) rescale(results[0], self->factors[input]);
}

bool irg_find_weight_factors(const irg_generation *generation, const irg_reference *reference,
                             irg_tensor *const *inputs, double *out_factors, irg_error *error) {
  const irg_program *program = generation->program;
  irg_use *uses = irg_find_uses(program, IRG_DEFAULT_DIM);
  sweep self = {IRG_NEW(int, program->main->value_count), out_factors};
  bool has_weights = false;
  for (int i = 0; i < program->inputs.count; i++) {
    out_factors[i] = 0;
    bool scales = uses[i].op && (uses[i].kind == IRG_USE_MATRIX || uses[i].kind == IRG_USE_GAIN);
    // An 8-bit float has no range to spare.
    bool has_range = irg_element_is(inputs[i]->element, IRG_KIND_INEXACT) &&
                     irg_elements[inputs[i]->element].bits > 8;
    if (!scales || !has_range || program->inputs.items[i].role != IRG_INPUT_ELIDED) continue;
    self.inputs[uses[i].op->first_result] = i + 1;
    has_weights = true;
  }

  int output_count = program->main->body.yield_count;
  irg_tensor **outputs = IRG_NEW(irg_tensor *, output_count);
  irg_reference_options options = {.observer = observe, .observer_context = &self};
  bool ok = !has_weights || irg_reference_run(reference, &options, inputs, outputs, error);
  irg_tensors_free(outputs, output_count);
  free(self.inputs);
  free(uses);
  return ok;
}

void irg_rescale_weights(irg_tensor *const *inputs, const double *factors, int count) {
  for (int i = 0; i < count; i++) {
    if (factors[i] != 0 && factors[i] != 1) rescale(inputs[i], factors[i]);
  }
}
