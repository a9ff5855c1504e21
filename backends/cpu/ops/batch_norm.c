// Batch normalisation, from reductions and elementwise ops in the wide type.
#include "backends/cpu/ops/ops.h"

typedef struct {
  cpu_builder *builder;
  const cpu_op *op;
  int feature;
  irg_shape shape;
} normalization;

static normalization begin(cpu_builder *builder, const cpu_op *op) {
  for (int i = 0; i < op->source->operand_count; i++)
    op->operands[i] = cpu_widen(builder, op->operands[i]);
  return (normalization){builder, op, (int)irg_op_integer(op->source, IRG_ATTR_FEATURE_INDEX),
                         op->operands[0]->shape};
}

static void set_result(const normalization *n, int index, cpu_node *node) {
  n->op->results[index] = cpu_convert(n->builder, node, n->op->result_types[index].element);
}

// Combines each element with its feature's value.
static cpu_node *with_features(const normalization *n, irg_opcode opcode, cpu_node *whole,
                               cpu_node *features) {
  return cpu_binary(n->builder, opcode, whole,
                    cpu_broadcast(n->builder, features, &n->shape, CPU_LIST(n->feature)));
}

static cpu_node *sum_by_feature(const normalization *n, cpu_node *whole) {
  cpu_dims others = {0};
  cpu_dims_append_others(&others, n->shape.rank, CPU_LIST(n->feature), (irg_list){0});
  cpu_reducer reducer = cpu_reducer_of_op(n->builder, IRG_OP_ADD, whole->element);
  cpu_node *sum = cpu_integer(n->builder, whole->element, 0);
  cpu_reduce(n->builder, &reducer, &whole, cpu_dims_list(&others), &sum);
  return sum;
}

static cpu_node *per_element(const normalization *n, cpu_node *sums) {
  int64_t count = irg_shape_product(&n->shape, 0, n->feature) *
                  irg_shape_product(&n->shape, n->feature + 1, n->shape.rank);
  return cpu_binary_with(n->builder, IRG_OP_DIVIDE, sums, count);
}

static cpu_node *deviation(const normalization *n, cpu_node *variance) {
  cpu_node *epsilon =
      cpu_real(n->builder, variance->element, irg_op_real_or(n->op->source, IRG_ATTR_EPSILON, 0));
  return cpu_unary(n->builder, IRG_OP_SQRT, cpu_binary(n->builder, IRG_OP_ADD, variance, epsilon));
}

static cpu_node *standardize(const normalization *n, cpu_node *mean, cpu_node *variance) {
  return with_features(n, IRG_OP_DIVIDE,
                       with_features(n, IRG_OP_SUBTRACT, n->op->operands[0], mean),
                       deviation(n, variance));
}

static cpu_node *normalize(const normalization *n, cpu_node *mean, cpu_node *variance) {
  cpu_node *scaled =
      with_features(n, IRG_OP_MULTIPLY, standardize(n, mean, variance), n->op->operands[1]);
  return with_features(n, IRG_OP_ADD, scaled, n->op->operands[2]);
}

void cpu_lower_batch_norm_inference(cpu_builder *builder, const cpu_op *op) {
  normalization n = begin(builder, op);
  set_result(&n, 0, normalize(&n, op->operands[3], op->operands[4]));
}

void cpu_lower_batch_norm_training(cpu_builder *builder, const cpu_op *op) {
  normalization n = begin(builder, op);
  cpu_node *mean = per_element(&n, sum_by_feature(&n, op->operands[0]));
  cpu_node *centred = with_features(&n, IRG_OP_SUBTRACT, op->operands[0], mean);
  cpu_node *variance =
      per_element(&n, sum_by_feature(&n, cpu_binary(builder, IRG_OP_MULTIPLY, centred, centred)));
  set_result(&n, 0, normalize(&n, mean, variance));
  set_result(&n, 1, mean);
  set_result(&n, 2, variance);
}

void cpu_lower_batch_norm_grad(cpu_builder *builder, const cpu_op *op) {
  normalization n = begin(builder, op);
  cpu_node *gradient = op->operands[4];
  cpu_node *standard = standardize(&n, op->operands[2], op->operands[3]);
  cpu_node *scale_gradient =
      sum_by_feature(&n, cpu_binary(builder, IRG_OP_MULTIPLY, gradient, standard));
  cpu_node *offset_gradient = sum_by_feature(&n, gradient);

  cpu_node *residual =
      cpu_binary(builder, IRG_OP_SUBTRACT,
                 with_features(&n, IRG_OP_SUBTRACT, gradient, per_element(&n, offset_gradient)),
                 with_features(&n, IRG_OP_MULTIPLY, standard, per_element(&n, scale_gradient)));
  cpu_node *gain =
      cpu_binary(builder, IRG_OP_DIVIDE, op->operands[1], deviation(&n, op->operands[3]));
  set_result(&n, 0, with_features(&n, IRG_OP_MULTIPLY, residual, gain));
  set_result(&n, 1, scale_gradient);
  set_result(&n, 2, offset_gradient);
}
