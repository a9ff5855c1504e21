// Elements decoded for arithmetic, a block at a time. Every op is written for these three forms,
// and so for all element types at once.
#ifndef IRGATE_REFERENCE_ELEMENTWISE_BLOCK_H
#define IRGATE_REFERENCE_ELEMENTWISE_BLOCK_H

#include <complex.h>

#include "tensor/float_codec.h"
#include "tensor/tensor.h"

enum { IRG_LANES = 256 };

typedef union {
  uint64_t bits[IRG_LANES];     // Booleans and integers, extended by their signedness.
  double reals[2 * IRG_LANES];  // Floats, or the parts of complex numbers.
  double complex complexes[IRG_LANES];
} irg_block;

static inline int irg_block_size(int64_t remaining) { return (int)IRG_MIN(remaining, IRG_LANES); }

// How many 64-bit words `count` decoded elements take.
static inline int irg_part_count(irg_element element, int count) {
  return element == IRG_C64 || element == IRG_C128 ? 2 * count : count;
}

// Orders doubles as IEEE 754's totalOrder does: -NaN, -inf, -0, +0, +inf, +NaN.
static inline int64_t irg_total_order_key(double value) {
  uint64_t bits = irg_bits_of(value);
  return (int64_t)(bits >> 63 ? bits ^ INT64_MAX : bits);
}

void irg_block_load(irg_block *block, const irg_tensor *tensor, int64_t first, int count);

// Memory would lie idle while a block is computed, so a pass asks for one this far ahead.
enum { IRG_LOOKAHEAD = 2 * IRG_LANES };

// Begins to fetch the block that starts there, if the tensor has one.
static inline void irg_block_prefetch(const irg_tensor *tensor, int64_t first) {
  enum { LINE_BYTES = 64 };
  if (first + IRG_LANES > tensor->count) return;
  const char *end = irg_tensor_at(tensor, first + IRG_LANES);
  for (const char *line = irg_tensor_at(tensor, first); line < end; line += LINE_BYTES)
    __builtin_prefetch(line);
}

// Rounds or wraps to the tensor's type.
void irg_block_store(const irg_block *block, irg_tensor *tensor, int64_t first, int count);

// What a store and a load would do.
void irg_block_round(irg_block *block, irg_element element, int count);

// Copies the first element to the others.
void irg_block_spread(irg_block *block, irg_element element, int count);

// Gives values that a store or `irg_block_round` turns into those of the `convert` op.
void irg_block_convert(const irg_block *block, irg_element from, irg_element to, int count,
                       irg_block *out_block);

#endif
