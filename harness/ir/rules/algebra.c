// Solvers, transforms, batch norms and random bits.
#include "ir/rules/rule.h"

static bool require_square(const irg_rule *rule, const char *rank_constraint,
                           const char *constraint) {
  const irg_shape *shape = irg_rule_shape(rule, 0);
  REQUIRE(shape->rank >= 2, rank_constraint, "%s is not a matrix", SHAPE(shape));
  REQUIRE(irg_sizes_agree(shape->dims[shape->rank - 1], shape->dims[shape->rank - 2]), constraint,
          "the matrices of %s are not square", SHAPE(shape));
  return true;
}

bool irg_rule_cholesky(const irg_rule *rule) {
  return require_square(rule, "C2", "C3") && irg_rule_same_type(rule);
}

bool irg_rule_triangular_solve(const irg_rule *rule) {
  IRG_TRY(require_square(rule, "C2", "C3"));
  const irg_shape *a = irg_rule_shape(rule, 0);
  const irg_shape *b = irg_rule_shape(rule, 1);
  irg_shape wanted = *a;
  wanted.dims[a->rank - (irg_op_integer(rule->op, IRG_ATTR_LEFT_SIDE) ? 1 : 2)] = IRG_DYNAMIC;
  REQUIRE(irg_shapes_agree(&wanted, b), "C3", "a of %s needs b of %s, not %s", SHAPE(a),
          SHAPE(&wanted), SHAPE(b));
  return irg_require_same_element(rule, rule->operands[0], rule->operands[1], "C1") &&
         irg_require_same_element(rule, rule->operands[1], rule->results, "C4") &&
         irg_require_result(rule, 0, b, "C4");
}

bool irg_rule_fft(const irg_rule *rule) {
  irg_list length = irg_op_list(rule->op, IRG_ATTR_FFT_LENGTH);
  int64_t type = irg_op_integer(rule->op, IRG_ATTR_FFT_TYPE);
  irg_element from = rule->operands[0]->element;
  irg_element to = rule->results->element;
  irg_shape full = *irg_rule_shape(rule, 0);
  REQUIRE(length.count >= 1 && length.count <= 3, "C3", "fft_length has %d items", length.count);
  REQUIRE(length.count <= full.rank, "C1", "fft_length is longer than the rank");
  REQUIRE(irg_element_part(from) == irg_element_part(to) &&
              irg_element_is(from, type == IRG_RFFT ? IRG_KIND_FLOAT : IRG_KIND_COMPLEX) &&
              irg_element_is(to, type == IRG_IRFFT ? IRG_KIND_FLOAT : IRG_KIND_COMPLEX),
          "C2", "%s does not go from %s to %s", irg_key_spelling(IRG_ATTR_FFT_TYPE)->words[type],
          irg_element_name(from), irg_element_name(to));
  if (type == IRG_FFT || type == IRG_IFFT) return irg_require_result(rule, 0, &full, "C5");

  for (int i = 0; i < length.count; i++) {
    REQUIRE(length.items[i] >= 0, "C4", "fft_length is negative");
    full.dims[full.rank - length.count + i] = length.items[i];
  }
  irg_shape half = full;
  int64_t *last = &half.dims[half.rank - 1];
  *last = *last ? *last / 2 + 1 : 0;
  const irg_shape *operand = type == IRG_RFFT ? &full : &half;
  REQUIRE(irg_shapes_agree(operand, irg_rule_shape(rule, 0)), "C4",
          "this fft_length needs an operand of %s, not %s", SHAPE(operand),
          SHAPE(irg_rule_shape(rule, 0)));
  return irg_require_result(rule, 0, type == IRG_RFFT ? &half : &full, "C5");
}

bool irg_rule_batch_norm(const irg_rule *rule) {
  const irg_op *op = rule->op;
  const irg_shape *shape = irg_rule_shape(rule, 0);
  IRG_TRY(irg_require_dimension(rule, IRG_ATTR_FEATURE_INDEX, shape->rank, "C1"));
  irg_shape features = {1, {shape->dims[irg_op_integer(op, IRG_ATTR_FEATURE_INDEX)]}};
  for (int i = 1; i < op->operand_count; i++) {
    bool is_gradient = op->opcode == IRG_OP_BATCH_NORM_GRAD && i == 4;
    const irg_shape *wanted = is_gradient ? shape : &features;
    REQUIRE(irg_shapes_agree(wanted, irg_rule_shape(rule, i)), "C3",
            "operand %d must have the shape %s, not %s", i, SHAPE(wanted),
            SHAPE(irg_rule_shape(rule, i)));
    IRG_TRY(irg_require_same_element(rule, rule->operands[0], rule->operands[i], "C2"));
  }
  for (int i = 0; i < op->result_count; i++) {
    IRG_TRY(irg_require_same_element(rule, rule->operands[0], &rule->results[i], "C2"));
    IRG_TRY(irg_require_result(rule, i, i == 0 ? shape : &features, NULL));
  }
  return true;
}

bool irg_rule_rng_bit_generator(const irg_rule *rule) {
  const irg_type *state = rule->operands[0];
  const irg_type *output = &rule->results[1];
  REQUIRE(state->shape.rank == 1, "I2", "the state must be a vector, not %s", TYPE(state));
  int64_t bits = state->shape.dims[0] * irg_elements[state->element].bits;
  bool three_fry = irg_op_integer(rule->op, IRG_ATTR_RNG_ALGORITHM) == IRG_RNG_THREE_FRY;
  REQUIRE(bits < 0 || (irg_elements[state->element].bits >= 32 &&
                       (bits == 128 || (bits == 192 && !three_fry))),
          "C2", "the state must be %s words of 64 bits, not %s", three_fry ? "2" : "2 or 3",
          TYPE(state));
  REQUIRE(irg_element_is(output->element, IRG_KIND_INTEGER | IRG_KIND_FLOAT) &&
              !output->quantization && irg_shape_is_static(&output->shape),
          NULL, "cannot fill %s", TYPE(output));
  return irg_require_same_element(rule, state, rule->results, "C1") &&
         irg_require_result(rule, 0, &state->shape, "C1");
}

bool irg_rule_top_k(const irg_rule *rule) {
  irg_shape shape = *irg_rule_shape(rule, 0);
  int64_t k = irg_op_integer(rule->op, IRG_ATTR_K);
  REQUIRE(shape.rank > 0, NULL, "the operand must not be a scalar");
  int64_t *last = &shape.dims[shape.rank - 1];
  REQUIRE(k >= 0 && (*last == IRG_DYNAMIC || k <= *last), NULL,
          "k is %" PRId64 ", outside the last dimension of %s", k, SHAPE(&shape));
  *last = k;
  REQUIRE(irg_type_expressed(&rule->results[1]) == IRG_I32, NULL, "indices are i32, not %s",
          TYPE(&rule->results[1]));
  return irg_require_same_element(rule, rule->operands[0], rule->results, NULL) &&
         irg_require_result(rule, 0, &shape, NULL) && irg_require_result(rule, 1, &shape, NULL);
}
