// The evaluators of this folder, and what they share.
#ifndef IRGATE_REFERENCE_ALGEBRA_ALGEBRA_H
#define IRGATE_REFERENCE_ALGEBRA_ALGEBRA_H

#include "reference/step.h"

irg_evaluator irg_evaluate_dot_general, irg_evaluate_ragged_dot, irg_evaluate_convolution;
irg_evaluator irg_evaluate_cholesky, irg_evaluate_triangular_solve, irg_evaluate_fft;
irg_evaluator irg_evaluate_batch_norm_grad, irg_evaluate_batch_norm_inference,
    irg_evaluate_batch_norm_training;
irg_evaluator irg_evaluate_rng, irg_evaluate_rng_bit_generator;

// The type that the step's arithmetic runs in: the narrowest of matrix.h's working types that holds
// its first two operands and its first result. Integers wrap in it as they would in the result.
irg_element irg_working_element(const irg_step *step);

// An operand in another type, with its dimensions permuted unless `permutation` is NULL. The caller
// releases it, and does not write to it.
IRG_MUST_USE irg_tensor *irg_working_operand(irg_step *step, int index, irg_element element,
                                             const int64_t *permutation);

// Gives a result whose dimension `order[d]` is dimension d of `value`, and releases `value`.
IRG_MUST_USE bool irg_give_permuted(irg_step *step, int index, irg_tensor *value,
                                    const int64_t *order);

#endif
