// rng_bit_generator, with XLA's counters and order of words.
#include "backends/hip/ops/ops.h"

// Sets the op's new state, and gives a row of at least `count` words of u32 or u64.
static hip_view generate(const hip_op *op, bool is_philox, irg_element word, int64_t count) {
  hip_plan *plan = op->plan;
  hip_view state = hip_dense(plan, op->operands[0]);
  bool is_constant = state.buffer->is_constant;
  int64_t in_a_block = (is_philox ? 16 : 8) / irg_element_bytes(word),
          blocks = IRG_CEIL_DIV(count, in_a_block);
  hip_view words = hip_new(plan, word, &(irg_shape){1, {blocks * in_a_block}}, is_constant);
  op->results[0] = hip_new(plan, state.element, &state.shape, is_constant);
  hip_random_arguments arguments = {
      hip_address(&state), hip_address(&op->results[0]),
      hip_address(&words), (uint32_t)(op->results[0].buffer->size / 8),
      (uint32_t)blocks,    is_philox};
  hip_emit(plan, "random_bits", is_constant, IRG_MAX(IRG_CEIL_DIV(blocks, HIP_THREADS), 1), 1,
           &arguments, sizeof arguments);
  return words;
}

// The two words of a block are neighbours along the first even dimension, or else the longest.
static hip_view three_fry_words(const hip_op *op, const irg_shape *shape) {
  int split = 0;
  for (int d = shape->rank - 1; d >= 0; d--) {
    if (shape->dims[d] >= shape->dims[split]) split = d;
  }
  for (int d = shape->rank - 1; d >= 0; d--) {
    if (shape->dims[d] % 2 == 0) split = d;
  }
  int64_t outer = irg_shape_product(shape, 0, split), pairs = IRG_CEIL_DIV(shape->dims[split], 2);
  int64_t inner = irg_shape_product(shape, split + 1, shape->rank);
  hip_view words = generate(op, false, IRG_U32, outer * pairs * inner * 2);
  words = (hip_view){words.buffer,
                     IRG_U32,
                     {4, {outer, pairs, 2, inner}},
                     .strides = {pairs * inner * 2, inner * 2, 1, 2}};
  words = hip_reshape(op->plan, words, &(irg_shape){3, {outer, 2 * pairs, inner}});
  hip_view_narrow(&words, 1, 0, shape->dims[split], 1);
  return words;
}

void hip_lower_random_bits(const hip_op *op) {
  hip_plan *plan = op->plan;
  const irg_type *type = &op->result_types[1];
  const hip_view *state = op->operands;
  int64_t state_bytes = irg_shape_count(&state->shape) * irg_element_bytes(state->element);
  if (irg_element_bytes(state->element) < 4 || (state_bytes != 16 && state_bytes != 24))
    hip_refuse(plan, "from a state of %s",
               irg_tensor_type_label(state->element, &state->shape).text);
  if (irg_element_is(type->element, IRG_KIND_COMPLEX))
    hip_refuse(plan, "of %s", irg_element_name(type->element));
  if (plan->failed) return;
  bool is_philox = irg_op_integer(op->source, IRG_ATTR_RNG_ALGORITHM) != IRG_RNG_THREE_FRY;
  int bytes = irg_element_bytes(type->element);
  int64_t count = irg_shape_count(&type->shape);
  hip_view words;
  if (is_philox || bytes == 8 || type->shape.rank == 0) {
    words = generate(op, is_philox, bytes == 8 ? IRG_U64 : IRG_U32, count);
    hip_view_narrow(&words, 0, 0, count, 1);
  } else {
    words = three_fry_words(op, &type->shape);
  }
  words = hip_reshape(plan, words, &type->shape);
  int bits = irg_elements[type->element].bits;
  if (bits < 32)
    words = hip_convert(plan, hip_with(plan, HIP_AND, words, (1 << bits) - 1),
                        bytes == 1   ? IRG_U8
                        : bytes == 2 ? IRG_U16
                                     : IRG_U32);
  op->results[1] = hip_as(words, type->element);
}
