// From the ops of the IR to kernels.
#ifndef IRGATE_BACKENDS_HIP_OPS_OPS_H
#define IRGATE_BACKENDS_HIP_OPS_OPS_H

#include "backends/hip/plan/kernels.h"
#include "ir/module.h"

typedef struct {
  hip_plan *plan;
  const irg_function *function;
  hip_view *values;
} hip_scope;

// An op with static shapes. `results` are for its lowering to set, unless the plan fails.
typedef struct {
  const hip_scope *scope;
  hip_plan *plan;
  const irg_op *source;
  const hip_view *operands;
  const irg_type *result_types;
  hip_view *results;
} hip_op;

// Plans the function, whose parameters are in `scope->values`. Yielded buffers are never reused.
void hip_lower_function(const hip_scope *scope);

// Plans a region of elementwise ops on scalars for whole tensors at once. Its parameters are in
// `scope->values`, and each value that it defines has their shape or none.
void hip_lower_scalar_region(const hip_scope *scope, const irg_region *region);

// False if no kernel has the opcode.
bool hip_find_operation(irg_opcode opcode, hip_operation *out_operation);

// These return false for an opcode that is not theirs.
bool hip_lower_elementwise(const hip_op *op);
bool hip_lower_movement(const hip_op *op);

void hip_lower_reduce(const hip_op *op);
void hip_lower_dot(const hip_op *op);
void hip_lower_generic(const hip_op *op);
void hip_lower_attention(const hip_op *op);

#endif
