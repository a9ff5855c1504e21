// The three batch_norm ops, in f64 but for their results.
#include "backends/hip/ops/ops.h"

typedef struct {
  hip_plan *plan;
  const irg_shape *shape;
  int64_t feature;
} batch;

static hip_view spread(const batch *self, hip_view by_feature) {
  return hip_view_broadcast(&by_feature, self->shape, &self->feature);
}

static hip_view total(const batch *self, hip_view view) {
  hip_view zero = hip_real(self->plan, 0);
  return hip_reduce(self->plan, HIP_ADD,
                    hip_arrange(&view, (irg_list){1, &self->feature}, (irg_list){0}), 1, &zero);
}

static hip_view average(const batch *self, hip_view sum) {
  double count = (double)irg_shape_count(self->shape) / (double)self->shape->dims[self->feature];
  return hip_binary(self->plan, HIP_DIVIDE, sum, hip_real(self->plan, count));
}

static hip_view times(const batch *self, hip_view a, hip_view b) {
  return hip_binary(self->plan, HIP_MULTIPLY, a, b);
}
static hip_view minus(const batch *self, hip_view a, hip_view b) {
  return hip_binary(self->plan, HIP_SUBTRACT, a, b);
}

void hip_lower_batch_norm(const hip_op *op) {
  hip_plan *plan = op->plan;
  irg_opcode opcode = op->source->opcode;
  batch self = {plan, &op->operands->shape, irg_op_integer(op->source, IRG_ATTR_FEATURE_INDEX)};
  hip_view given[5] = {0}, *results = op->results;
  for (int i = 0; i < op->source->operand_count; i++)
    given[i] = hip_convert(plan, op->operands[i], IRG_F64);
  bool trains = opcode == IRG_OP_BATCH_NORM_TRAINING,
       is_gradient = opcode == IRG_OP_BATCH_NORM_GRAD;
  hip_view mean = trains ? average(&self, total(&self, given[0])) : given[is_gradient ? 2 : 3];
  hip_view centred = minus(&self, given[0], spread(&self, mean));
  hip_view variance = trains ? average(&self, total(&self, times(&self, centred, centred)))
                             : given[is_gradient ? 3 : 4];
  hip_view epsilon = hip_real(plan, irg_op_real_or(op->source, IRG_ATTR_EPSILON, 0));
  hip_view deviation = hip_unary(plan, HIP_SQRT, hip_binary(plan, HIP_ADD, variance, epsilon));
  hip_view normal = hip_binary(plan, HIP_DIVIDE, centred, spread(&self, deviation));
  if (is_gradient) {
    results[1] = total(&self, times(&self, given[4], normal));
    results[2] = total(&self, given[4]);
    hip_view rest = minus(&self, given[4], spread(&self, average(&self, results[2])));
    rest = minus(&self, rest, times(&self, normal, spread(&self, average(&self, results[1]))));
    results[0] =
        times(&self, rest, spread(&self, hip_binary(plan, HIP_DIVIDE, given[1], deviation)));
  } else {
    results[0] = hip_binary(plan, HIP_ADD, times(&self, normal, spread(&self, given[1])),
                            spread(&self, given[2]));
  }
  if (trains) {
    results[1] = mean;
    results[2] = variance;
  }
  for (int i = 0; i < op->source->result_count; i++)
    results[i] = hip_convert(plan, results[i], op->result_types[i].element);
}
