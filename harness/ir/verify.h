// The verifier. What passes it cannot make an engine read or write out of bounds, provided that ops
// for which `irg_op_is_dynamic` holds go through `irg_op_specialize` first.
#ifndef IRGATE_IR_VERIFY_H
#define IRGATE_IR_VERIFY_H

#include "ir/module.h"

// Errors have the op's location, and cite the constraint of the specification that it breaks.
IRG_MUST_USE bool irg_verify_function(const irg_function *function, irg_error *error);

// Whether the op takes sizes as operands, or has an operand or a result of dynamic shape. It never
// holds for ops with the trait PASSES: an engine checks what those hand on with `irg_type_admits`.
bool irg_op_is_dynamic(const irg_function *function, const irg_op *op);

// Verifies a dynamic op against its actual operands, and gives the static op that it then is, with
// its results' static types. A SIZED op becomes its twin without the size operands (dynamic_pad a
// pad); set_dimension_size and rng stay as they are. Only shapes are read from `operands`, and the
// data of those that hold sizes. New attributes live in `arena`.
IRG_MUST_USE bool irg_op_specialize(const irg_function *function, const irg_op *op,
                                    irg_tensor *const *operands, irg_arena *arena, irg_op *out_op,
                                    irg_type *out_result_types, irg_error *error);

#endif
