// rng_bit_generator, bit for bit as XLA. The generators are those of Salmon et al., "Parallel
// random numbers: as easy as 1, 2, 3"; the layout of the state and of the output is XLA's.
#include <string.h>

#include "reference/algebra/algebra.h"
#include "reference/rounding.h"
#include "tensor/access.h"

// The state's 64-bit words. A state of only two lends its key to the top of Philox's counter.
typedef struct {
  uint64_t key, counter, counter_high;
} generator;

static uint64_t joined(uint32_t low, uint32_t high) { return (uint64_t)high << 32 | low; }

// Threefry-2x32 with 20 rounds.
static uint64_t three_fry(uint64_t key, uint64_t counter) {
  static const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  uint32_t keys[] = {(uint32_t)key, (uint32_t)(key >> 32),
                     (uint32_t)(key ^ key >> 32) ^ 0x1BD11BDA};
  uint32_t low = (uint32_t)counter + keys[0], high = (uint32_t)(counter >> 32) + keys[1];
  for (uint32_t injection = 1; injection <= 5; injection++) {
    for (int round = 0; round < 4; round++) {
      int rotation = rotations[(injection - 1) % 2 * 4 + round];
      low += high;
      high = (high << rotation | high >> (32 - rotation)) ^ low;
    }
    low += keys[injection % 3];
    high += keys[(injection + 1) % 3] + injection;
  }
  return joined(low, high);
}

// Philox-4x32 with 10 rounds, in place on a counter of two 64-bit words.
static void philox(uint64_t key, uint64_t block[2]) {
  uint32_t key_low = (uint32_t)key, key_high = (uint32_t)(key >> 32);
  for (int round = 0; round < 10; round++, key_low += 0x9E3779B9, key_high += 0xBB67AE85) {
    uint64_t first = (block[0] & UINT32_MAX) * 0xD2511F53;
    uint64_t second = (block[1] & UINT32_MAX) * 0xCD9E8D57;
    block[0] = joined((uint32_t)((second ^ block[0]) >> 32) ^ key_low, (uint32_t)second);
    block[1] = joined((uint32_t)((first ^ block[1]) >> 32) ^ key_high, (uint32_t)first);
  }
}

// An element takes as many low bits as it has.
static void store_bits(irg_tensor *output, int64_t position, uint64_t bits) {
  bits &= UINT64_MAX >> (64 - irg_elements[output->element].bits);
  if (irg_element_is(output->element, IRG_KIND_BITS)) {
    irg_tensor_store_integers(output, position, 1, &bits);
  } else {
    irg_tensor_set_code(output, position, bits);
  }
}

static void fill_by_philox(generator *state, irg_tensor *output) {
  int width = irg_elements[output->element].bits == 64 ? 64 : 32;
  for (int64_t position = 0; position < output->count;) {
    uint64_t block[] = {state->counter, state->counter_high};
    philox(state->key, block);
    if (++state->counter == 0) state->counter_high++;
    for (int bit = 0; bit < 128 && position < output->count; bit += width) {
      store_bits(output, position++, block[bit / 64] >> bit % 64);
    }
  }
}

// The first dimension of even size; failing that, the first of the largest.
static int paired_dimension(const irg_shape *shape) {
  int largest = 0;
  for (int d = 0; d < shape->rank; d++) {
    if (shape->dims[d] % 2 == 0) return d;
    if (shape->dims[d] > shape->dims[largest]) largest = d;
  }
  return largest;
}

// The two halves of a block go to neighbours along one dimension.
static void fill_pairs_by_three_fry(generator *state, irg_tensor *output) {
  irg_shape shape = output->shape.rank == 0 ? (irg_shape){1, {1}} : output->shape;
  int dimension = paired_dimension(&shape);
  int64_t size = shape.dims[dimension];
  int64_t stride = irg_shape_product(&shape, dimension + 1, shape.rank);
  for (int64_t start = 0; start < output->count; start += size * stride) {
    for (int64_t index = 0; index < size; index += 2) {
      for (int64_t inner = 0; inner < stride; inner++) {
        uint64_t block = three_fry(state->key, state->counter++);
        int64_t position = start + index * stride + inner;
        store_bits(output, position, block);
        if (index + 1 < size) store_bits(output, position + stride, block >> 32);
      }
    }
  }
}

static void fill_by_three_fry(generator *state, irg_tensor *output) {
  if (irg_elements[output->element].bits < 64) {
    fill_pairs_by_three_fry(state, output);
    return;
  }
  for (int64_t i = 0; i < output->count; i++) {
    store_bits(output, i, three_fry(state->key, state->counter++));
  }
}

bool irg_evaluate_rng_bit_generator(irg_step *step) {
  const irg_tensor *initial = step->operands[0];
  size_t bytes = irg_tensor_bytes(initial);
  if (irg_elements[initial->element].bits < 32 || (bytes != 16 && bytes != 24)) {
    return irg_unsupported(step->error, "the state must have 128 or 192 bits, but is %s",
                           irg_tensor_label(initial).text);
  }
  generator state = {0};
  memcpy(&state, initial->data, bytes);
  if (bytes == 16) state.counter_high = state.key;

  const irg_type *type = step->result_types[1];
  irg_tensor *final = irg_step_allocate(step, 0);
  irg_tensor *output = final ? irg_tensor_new(type->element, &type->shape, step->error) : NULL;
  if (!output) return false;
  if (irg_op_integer(step->op, IRG_ATTR_RNG_ALGORITHM) == IRG_RNG_THREE_FRY) {
    fill_by_three_fry(&state, output);
  } else {
    fill_by_philox(&state, output);
  }
  memcpy(final->data, &state, bytes);
  irg_tensor *stored =
      irg_converted(output, irg_storage_element(step->options, type->element), step->error);
  irg_tensor_release(output);
  return irg_step_give(step, 1, stored);
}
