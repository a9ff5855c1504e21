// Ops that take sizes as operands. What depends on the sizes is checked when `irg_op_specialize`
// applies the rule of the static twin.
#include "ir/rules/rule.h"

static bool require_sizes(const irg_rule *rule, int operand, const irg_shape *shape) {
  REQUIRE(irg_shapes_agree(irg_rule_shape(rule, operand), shape), NULL,
          "operand %d must have the shape %s, not %s", operand, SHAPE(shape),
          SHAPE(irg_rule_shape(rule, operand)));
  return irg_require_integers(rule, operand);
}

static bool require_size_vectors(const irg_rule *rule, int length) {
  for (int i = irg_op_first_size_operand(rule->op); i < rule->op->operand_count; i++) {
    IRG_TRY(require_sizes(rule, i, &(irg_shape){1, {length}}));
  }
  return true;
}

static bool check_dynamic_gather(const irg_rule *rule) {
  int rank = irg_rule_shape(rule, 0)->rank;
  return require_size_vectors(rule, rank) && irg_check_gather(rule, (irg_list){rank, NULL});
}

static bool check_dynamic_broadcast(const irg_rule *rule) {
  const irg_shape *operand = irg_rule_shape(rule, 0);
  const irg_shape *result = &rule->results->shape;
  IRG_TRY(irg_require_length(rule, IRG_ATTR_BROADCAST_DIMENSIONS, operand->rank, "C2"));
  IRG_TRY(
      irg_require_dimensions(rule, IRG_ATTR_BROADCAST_DIMENSIONS, result->rank, "C3", "C4", NULL));
  irg_list dimensions = irg_op_list(rule->op, IRG_ATTR_BROADCAST_DIMENSIONS);
  for (int d = 0; d < operand->rank; d++) {
    REQUIRE(operand->dims[d] == 1 ||
                irg_sizes_agree(operand->dims[d], result->dims[dimensions.items[d]]),
            "C5", "cannot stretch dimension %d of %s to %s", d, SHAPE(operand), SHAPE(result));
  }
  return true;
}

bool irg_rule_dynamic(const irg_rule *rule) {
  int rank = rule->results->shape.rank;
  int operand_rank = irg_rule_shape(rule, 0)->rank;
  switch (rule->op->opcode) {
    case IRG_OP_DYNAMIC_GATHER: return check_dynamic_gather(rule);
    case IRG_OP_DYNAMIC_CONV:
      return irg_check_convolution(rule, false) &&
             require_sizes(rule, 2, &(irg_shape){2, {rank - 2, 2}});
    case IRG_OP_DYNAMIC_IOTA:
      return require_size_vectors(rule, rank) &&
             irg_require_dimension(rule, IRG_ATTR_IOTA_DIMENSION, rank, "C1");
    case IRG_OP_DYNAMIC_BROADCAST_IN_DIM: IRG_TRY(check_dynamic_broadcast(rule)); break;
    case IRG_OP_DYNAMIC_RESHAPE: break;
    default:
      REQUIRE(rank == operand_rank, NULL, "the result has rank %d, not %d", rank, operand_rank);
  }
  return require_size_vectors(rule, rank) &&
         irg_require_same_storage(rule, rule->operands[0], rule->results, "C1");
}

bool irg_rule_set_dimension_size(const irg_rule *rule) {
  irg_shape shape = *irg_rule_shape(rule, 0);
  IRG_TRY(irg_require_dimension(rule, IRG_ATTR_DIMENSION, shape.rank, NULL));
  shape.dims[irg_op_integer(rule->op, IRG_ATTR_DIMENSION)] = IRG_DYNAMIC;
  return irg_require_scalar(rule, 1, IRG_KIND_INTEGER) &&
         irg_require_same_storage(rule, rule->operands[0], rule->results, NULL) &&
         irg_require_result(rule, 0, &shape, NULL);
}

bool irg_rule_rng(const irg_rule *rule) {
  bool normal = irg_op_integer(rule->op, IRG_ATTR_RNG_DISTRIBUTION) == IRG_RNG_NORMAL;
  REQUIRE(irg_element_is(rule->results->element, IRG_KIND_FLOAT | (normal ? 0 : IRG_KIND_BITS)) &&
              !rule->results->quantization,
          "C2", "this distribution cannot fill %s", TYPE(rule->results));
  return irg_require_scalar(rule, 0, IRG_KIND_ANY) && irg_require_scalar(rule, 1, IRG_KIND_ANY) &&
         irg_require_same_element(rule, rule->operands[0], rule->operands[1], "C1") &&
         irg_require_same_element(rule, rule->operands[0], rule->results, "C1") &&
         require_size_vectors(rule, rule->results->shape.rank);
}
