// Structured ops: `linalg.generic` and attention. Each runs over a nest of loops, and an affine map
// for each operand says which element an iteration sees. The last operands, one for each result,
// give the results their types and first values.
//
// INDEXING_MAPS has a row for each dimension of each operand, in order: a coefficient for each
// loop, then a constant.
#ifndef IRGATE_IR_STRUCTURED_H
#define IRGATE_IR_STRUCTURED_H

#include "ir/module.h"

typedef unsigned irg_loop_set;  // Bit n stands for loop n.

typedef struct {
  int loop_count, rank;
  const int64_t *rows;
} irg_affine_map;

irg_affine_map irg_op_map(const irg_function *function, const irg_op *op, int operand);

static inline int irg_op_loop_count(const irg_op *op) {
  return irg_op_attribute(op, IRG_ATTR_INDEXING_MAPS)->columns - 1;
}

static inline const int64_t *irg_affine_row(irg_affine_map map, int dimension) {
  return map.rows + (ptrdiff_t)dimension * (map.loop_count + 1);
}

// The loop whose index is exactly that of the dimension, or -1.
int irg_affine_plain_loop(irg_affine_map map, int dimension);

// The loops that one dimension, or any, depends on.
irg_loop_set irg_affine_row_loops(irg_affine_map map, int dimension);
irg_loop_set irg_affine_loops(irg_affine_map map);

// Whether each dimension is a loop of its own.
bool irg_affine_is_projection(irg_affine_map map);

// Sets the sizes in `loops` that a tensor of this shape decides.
void irg_affine_find_sizes(irg_affine_map map, const irg_shape *shape, irg_shape *loops);

// From a stride for each dimension to one for each loop. Returns the first iteration's offset.
int64_t irg_affine_strides(irg_affine_map map, const int64_t *strides, int64_t *out_loop_strides);

// Appends the set's loops in ascending order, and returns the new count.
int irg_loops_append(irg_loop_set set, int64_t *loops, int count);

// The number of iterations of some of the loops.
int64_t irg_loops_volume(const irg_shape *loops, irg_loop_set set);

// `indexing_maps = [...]` as MLIR spells it, with the iterator types of a generic op.
void irg_print_indexing_maps(const irg_function *function, const irg_op *op, irg_text *text);

// The op with which a generic op's region folds a term into its one result, if that op commutes
// and nothing else reads the total. Otherwise NULL.
const irg_op *irg_generic_combiner(const irg_region *region, irg_value *out_term);

// Attention's first operands. Then come a mask if it has one, the output, and for online attention
// the running maximum and sum.
enum { IRG_QUERY, IRG_KEY, IRG_VALUE, IRG_SCALE, IRG_MASK };

// With c = `scale` * `unit`, a score is region(c * q.k) + `unit` * mask, and its weight is
// exp((score - maximum) / `unit`). These are IREE's rules: docs/reference/iree.md has the reasons.
typedef struct {
  irg_loop_set batch, queries, depth, keys, values;
  bool has_mask, is_online;
  bool scales_last;  // The score is c * region(q.k) + ... instead.
  double unit;
  int output;  // Its place among the operands.
} irg_attention;

irg_attention irg_op_attention(const irg_function *function, const irg_op *op);

// The loop that dimension `index` of the scores stands for; -1 if they have no such dimension. The
// region takes a score, then its index along each of the op's SCORE_INDICES.
int irg_attention_score_loop(const irg_attention *attention, int64_t index);

#endif
