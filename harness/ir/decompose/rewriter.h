// What the files that spell structured ops out in StableHLO share. They work on whole tensors whose
// dimensions are some of the op's loops.
#ifndef IRGATE_IR_DECOMPOSE_REWRITER_H
#define IRGATE_IR_DECOMPOSE_REWRITER_H

#include "ir/builder.h"
#include "ir/structured.h"

// The loop that each dimension of a tensor is.
typedef struct {
  int count;
  int64_t loops[IRG_MAX_RANK];
} rw_layout;

// The op that is being rewritten, within its function.
typedef struct {
  irg_builder *builder;
  const irg_function *function;
  irg_value *whole;  // By scalar of a region: 1 more than the tensor that stands for it.
  bool for_iree;
  bool *failed;  // To allocate a constant. The function then stays as it was.
  const irg_op *op;
  irg_shape loops;
  irg_loop_set counted;              // The loops that a `while` around this point runs,
  irg_value counters[IRG_MAX_RANK];  // and by loop, their indices as scalars of i64.
} rw_state;

static inline const irg_type *rw_type_of(const rw_state *self, irg_value value) {
  return irg_builder_type(self->builder, value);
}

static inline irg_affine_map rw_map(const rw_state *self, int operand) {
  return irg_op_map(self->function, self->op, operand);
}

static inline int rw_input_count(const rw_state *self) {
  return self->op->operand_count - self->op->result_count;
}

// ---- ../decompose.c

// Appends an op of the function, spelled out if it is structured. Its results keep their numbers.
void rw_rewrite_op(const rw_state *outer, const irg_op *op);

// ---- emit.c

rw_layout rw_layout_of(irg_loop_set first, irg_loop_set second, irg_loop_set third);
const irg_type *rw_type_over(rw_state *self, irg_element element, const rw_layout *order);

// Where the loops of `part` are in `order`.
irg_attribute rw_places(rw_state *self, irg_key key, rw_layout part, const rw_layout *order);

irg_value rw_emit(rw_state *self, irg_op op, const irg_type *type);
irg_value rw_binary(rw_state *self, irg_opcode opcode, irg_value lhs, irg_value rhs);
irg_value rw_convert(rw_state *self, irg_value value, irg_element element);
irg_value rw_reshape(rw_state *self, irg_value value, const irg_shape *shape);

// A float gets `real`, and any other type `integer`.
irg_value rw_constant(rw_state *self, const irg_type *type, double real, uint64_t integer);
irg_value rw_index(rw_state *self, int64_t number);
irg_value rw_identity(rw_state *self, irg_opcode opcode, const irg_type *type);
irg_value rw_with_number(rw_state *self, irg_opcode opcode, irg_value value, double number);
irg_value rw_spread(rw_state *self, irg_value value, rw_layout from, const rw_layout *to);

// `initial` is a scalar. The loops of `kept` come in `order` as they do there.
irg_value rw_reduce(rw_state *self, irg_opcode opcode, irg_value value, irg_value initial,
                    const rw_layout *order, const rw_layout *kept);

// The latest op's result takes over a number of the function, so that its users need no change.
void rw_renumber(rw_state *self, irg_value number);

// ---- access.c. Each loop that a map depends on is in `order`, or is counted.

irg_value rw_operand_over(rw_state *self, int operand, const rw_layout *order);

// The elements of a static tensor at these row-major positions.
irg_value rw_gather(rw_state *self, irg_value tensor, irg_value positions);

// A row of a map as a scalar, with the loops that are not counted at 0.
irg_value rw_row_start(rw_state *self, irg_affine_map map, int dimension, int64_t offset);

// Makes `value` the elements of a result that its map reaches.
void rw_give(rw_state *self, int result, irg_value value, rw_layout order);

// ---- body.c

// Whether the op's region can run on whole tensors.
bool rw_can_vectorize(const rw_state *self);

// Runs the first ops of the region on whole tensors. Its parameters have theirs already.
void rw_vectorize(rw_state *self, int op_count, const rw_layout *order);
irg_value rw_whole_of(rw_state *self, irg_value scalar, const rw_layout *order);

// ---- loop.c

// One trip, which replaces each of `carried`.
typedef void rw_trip(rw_state *self, irg_value *carried);

// Runs `trip` for each index of some loops in order, as a `while` that carries one value for each
// of the op's results. No loops make one trip.
void rw_count_through(rw_state *self, irg_loop_set loops, rw_trip *trip, irg_value *carried);

// ---- generic.c, scalar.c and attention.c

// These two need static shapes and a region that can be vectorized.
void rw_decompose_generic(rw_state *self);
void rw_decompose_attention(rw_state *self);

// Any generic op, one element at a time.
void rw_decompose_to_scalars(rw_state *self);

#endif
