// A dot's `algorithm`, or a target's numerics, let a backend work in less precision than the types
// have. That is a licence and no promise, so only jittered runs use it, where it widens the
// tolerance.
#ifndef IRGATE_REFERENCE_ALGEBRA_DOT_ALGORITHM_H
#define IRGATE_REFERENCE_ALGEBRA_DOT_ALGORITHM_H

#include "reference/algebra/matrix.h"
#include "reference/step.h"

// Replaces `*operand`, the step's operand `index` in the working type, with what the algorithm
// keeps of it. On failure it becomes NULL.
IRG_MUST_USE bool irg_algorithm_coarsen(irg_step *step, int index, irg_tensor **operand);

// `irg_matrix_add_product`, with partial sums as the algorithm or the numerics keep them.
void irg_algorithm_add_product(const irg_step *step, irg_matrix a, irg_matrix b, irg_matrix sums);

// Whether `irg_algorithm_coarsen` might change the step's operand, were that in the working type.
bool irg_algorithm_coarsens(const irg_step *step, int index, irg_element working);

#endif
