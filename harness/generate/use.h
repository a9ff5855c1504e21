// What a program does with each input, which decides the data that makes a real test of it.
#ifndef IRGATE_GENERATE_USE_H
#define IRGATE_GENERATE_USE_H

#include "ir/program.h"

// Where a value has several uses, the one that is latest in this list counts.
typedef enum {
  IRG_USE_ANY,
  IRG_USE_BITS,           // Shuffled bit by bit, as the key of a generator is.
  IRG_USE_BIAS,           // Broadcast and added.
  IRG_USE_GAIN,           // Broadcast and multiplied.
  IRG_USE_LOGITS,         // On its way into a softmax.
  IRG_USE_MATRIX,         // The weights of a contraction.
  IRG_USE_COMPARED,       // With numbers in [low, high].
  IRG_USE_TRUNCATED,      // Converted to an integer.
  IRG_USE_POSITIVE,       // The domain of log, sqrt or a divisor,
  IRG_USE_ABOVE_TWO,      // of acosh or zeta, or of lgamma clear of its roots,
  IRG_USE_UNIT,           // of asin or atanh,
  IRG_USE_DEFINITE,       // and of cholesky.
  IRG_USE_ADDITIVE_MASK,  // Added to attention scores.
  IRG_USE_MASK,           // Zero or one.
  IRG_USE_WHOLE,          // A divisor, a shift or an exponent in [low, high].
  IRG_USE_INDEX,          // In [low, high].
  IRG_USE_LOOP_BOUND,     // In [low, high].
  IRG_USE_SIZE,           // Of a dynamic dimension.
  IRG_USE_START,          // Of a slice that may be as large as its operand: 0.
} irg_use_kind;

typedef struct {
  irg_use_kind kind;
  int64_t low, high;
  // Of a matrix, the deviation that keeps its product near 1. Of logits, the one that they want.
  // Of a gain, its size, or 0 for about 1.
  double deviation;
  // Of an index, the gather or scatter whose index vectors these are, if they still lie as it takes
  // them. Of a matrix or a gain, the op whose result grows in proportion to it.
  const irg_op *op;
  bool is_sorted, is_unique;
  bool makes_logits;  // Of a matrix.
} irg_use;

// One for each input, to free. `dynamic_size` stands for every dynamic dimension.
irg_use *irg_find_uses(const irg_program *program, int64_t dynamic_size);

// Where a module states what it assumes, its sizes differ from one another, and no one number
// stands for them. This gives the uses as indices the ranges that follow from the inputs' `shapes`.
void irg_fit_index_uses(const irg_program *program, const irg_shape *shapes, irg_use *uses);

// How many starts, from 0, keep the window of a gather or scatter in bounds along one component of
// its index vectors. They are `*out_step` apart, so that unique windows do not overlap.
int64_t irg_index_choices(const irg_function *function, const irg_op *op, int component,
                          int64_t dynamic_size, int64_t *out_step);

#endif
