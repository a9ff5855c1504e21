// rng_bit_generator: Philox and ThreeFry, with XLA's counters and order of outputs.
#include "backends/cpu/ops/ops.h"

typedef struct {
  cpu_stream state, next_state, blocks;
  int state_size;
  int64_t block_count;
  bool is_philox;
} random_step;

static void philox(uint64_t key, uint64_t low, uint64_t high, uint32_t *out) {
  uint32_t keys[] = {(uint32_t)key, (uint32_t)(key >> 32)};
  uint32_t x[] = {(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)};
  for (int round = 0; round < 10; round++) {
    uint64_t first = (uint64_t)x[0] * 0xD2511F53;
    uint64_t second = (uint64_t)x[2] * 0xCD9E8D57;
    x[0] = (uint32_t)(second >> 32) ^ x[1] ^ keys[0];
    x[1] = (uint32_t)second;
    x[2] = (uint32_t)(first >> 32) ^ x[3] ^ keys[1];
    x[3] = (uint32_t)first;
    keys[0] += 0x9E3779B9;
    keys[1] += 0xBB67AE85;
  }
  memcpy(out, x, sizeof x);
}

static void three_fry(uint64_t key, uint64_t counter, uint32_t *out) {
  static const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  uint32_t keys[] = {(uint32_t)key, (uint32_t)(key >> 32),
                     (uint32_t)(key ^ key >> 32) ^ 0x1BD11BDA};
  uint32_t x = (uint32_t)counter + keys[0];
  uint32_t y = (uint32_t)(counter >> 32) + keys[1];
  for (uint32_t group = 1; group <= 5; group++) {
    for (int i = 0; i < 4; i++) {
      int rotation = rotations[(group - 1) % 2 * 4 + i];
      x += y;
      y = (y << rotation | y >> (32 - rotation)) ^ x;
    }
    x += keys[group % 3];
    y += keys[(group + 1) % 3] + group;
  }
  out[0] = x;
  out[1] = y;
}

static void run_random(const void *context, int64_t task, const cpu_worker *worker) {
  (void)worker;
  const random_step *step = context;
  // A key, then a counter. Without a third word, the key is also the counter's high half.
  uint64_t state[3];
  cpu_stream_read(&step->state, 0, 0, step->state_size, state);
  if (step->state_size * step->state.element_bytes == 16) state[2] = state[0];

  uint32_t *words = (uint32_t *)cpu_stream_origin(&step->blocks);
  int64_t end = IRG_MIN(step->block_count, (task + 1) * CPU_BLOCK);
  for (int64_t i = task * CPU_BLOCK; i < end; i++) {
    uint64_t low = state[1] + i;
    if (step->is_philox) {
      philox(state[0], low, state[2] + (low < state[1]), words + 4 * i);
    } else {
      three_fry(state[0], low, words + 2 * i);
    }
  }
  if (task > 0) return;
  state[1] += step->block_count;
  state[2] += state[1] < (uint64_t)step->block_count;
  cpu_stream_write(&step->next_state, 0, 0, step->state_size, state);
}

// Sets the op's new state, and returns at least `count` values of u32 or u64.
static cpu_node *generate(cpu_builder *builder, const cpu_op *op, bool is_philox,
                          irg_element element, int64_t count) {
  cpu_node *state = cpu_materialize(builder, op->operands[0]);
  int per_block = (is_philox ? 16 : 8) / irg_element_bytes(element);
  int64_t block_count = IRG_CEIL_DIV(count, per_block);
  cpu_node *values = cpu_allocate(builder, element, CPU_SHAPE(block_count * per_block));
  op->results[0] = cpu_allocate(builder, state->element, &state->shape);
  random_step step = {
      .state = cpu_stream_of(builder, state),
      .next_state = cpu_stream_of(builder, op->results[0]),
      .blocks = cpu_stream_of(builder, values),
      .state_size = (int)cpu_count(state),
      .block_count = block_count,
      .is_philox = is_philox,
  };
  cpu_emit(builder, run_random, &step, sizeof step,
           IRG_MAX(IRG_CEIL_DIV(block_count, CPU_BLOCK), 1), 0);
  return cpu_slice(builder, values, 0, 0, count, 1);
}

// The two words of a ThreeFry block are neighbours along the first even dimension, or the longest.
static cpu_node *three_fry_words(cpu_builder *builder, const cpu_op *op, const irg_shape *shape) {
  if (shape->rank == 0) return generate(builder, op, false, IRG_U32, 1);
  int split = 0;
  for (int d = 1; d < shape->rank && shape->dims[split] % 2; d++) {
    if (shape->dims[d] % 2 == 0 || shape->dims[d] > shape->dims[split]) split = d;
  }
  int64_t outer = irg_shape_product(shape, 0, split);
  int64_t inner = irg_shape_product(shape, split + 1, shape->rank);
  int64_t pairs = IRG_CEIL_DIV(shape->dims[split], 2);
  cpu_node *words = generate(builder, op, false, IRG_U32, outer * pairs * inner * 2);
  words = cpu_transpose(builder, cpu_reshape(builder, words, CPU_SHAPE(outer, pairs, inner, 2)),
                        CPU_LIST(0, 1, 3, 2));
  return cpu_slice(builder, cpu_reshape(builder, words, CPU_SHAPE(outer, 2 * pairs, inner)), 1, 0,
                   shape->dims[split], 1);
}

void cpu_lower_rng_bit_generator(cpu_builder *builder, const cpu_op *op) {
  const irg_type *type = &op->result_types[1];
  const cpu_node *state = op->operands[0];
  bool is_philox = irg_op_integer(op->source, IRG_ATTR_RNG_ALGORITHM) != IRG_RNG_THREE_FRY;
  int64_t state_bytes = cpu_count(state) * cpu_bytes(state);
  if (cpu_bytes(state) < 4 || (state_bytes != 16 && state_bytes != 24) ||
      irg_element_is(type->element, IRG_KIND_COMPLEX)) {
    cpu_unsupported(builder, "the cpu backend lacks rng_bit_generator of %s from a state of %s",
                    irg_element_name(type->element),
                    irg_tensor_type_label(state->element, &state->shape).text);
    return;
  }
  irg_element element = irg_element_bytes(type->element) == 8 ? IRG_U64 : IRG_U32;
  cpu_node *bits = is_philox || element == IRG_U64
                       ? generate(builder, op, is_philox, element, irg_shape_count(&type->shape))
                       : three_fry_words(builder, op, &type->shape);
  bits = cpu_binary_with(builder, IRG_OP_AND, cpu_reshape(builder, bits, &type->shape),
                         (int64_t)(UINT64_MAX >> (64 - irg_elements[type->element].bits)));
  op->results[1] = cpu_bitcast(
      builder, cpu_convert(builder, bits, cpu_unsigned_like(type->element)), type->element);
}
