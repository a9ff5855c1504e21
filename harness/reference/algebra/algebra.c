#include "reference/algebra/algebra.h"

#include "reference/layout.h"
#include "reference/rounding.h"

irg_evaluator *const irg_algebra_evaluators[IRG_OP_COUNT] = {
    [IRG_OP_DOT_GENERAL] = irg_evaluate_dot_general,
    [IRG_OP_RAGGED_DOT] = irg_evaluate_ragged_dot,
    [IRG_OP_CONVOLUTION] = irg_evaluate_convolution,
    [IRG_OP_CHOLESKY] = irg_evaluate_cholesky,
    [IRG_OP_TRIANGULAR_SOLVE] = irg_evaluate_triangular_solve,
    [IRG_OP_FFT] = irg_evaluate_fft,
    [IRG_OP_BATCH_NORM_GRAD] = irg_evaluate_batch_norm_grad,
    [IRG_OP_BATCH_NORM_INFERENCE] = irg_evaluate_batch_norm_inference,
    [IRG_OP_BATCH_NORM_TRAINING] = irg_evaluate_batch_norm_training,
    [IRG_OP_RNG] = irg_evaluate_rng,
    [IRG_OP_RNG_BIT_GENERATOR] = irg_evaluate_rng_bit_generator,
};

irg_element irg_working_element(const irg_step *step) {
  irg_element result = step->result_types[0]->element;
  irg_element elements[] = {step->operand_types[0]->element,
                            step->operand_types[step->op->operand_count > 1]->element, result};
  unsigned kinds = 0;
  bool is_double = step->options->wide;
  for (int i = 0; i < IRG_COUNT_OF(elements); i++) {
    kinds |= irg_elements[elements[i]].kind;
    is_double |= irg_element_part(elements[i]) == IRG_F64;
  }
  if (kinds & IRG_KIND_COMPLEX) return is_double ? IRG_C128 : IRG_C64;
  if (kinds & IRG_KIND_FLOAT) return is_double ? IRG_F64 : IRG_F32;
  // A boolean sum counts its true terms, and that must never wrap to zero.
  return result == IRG_BOOL || irg_elements[result].bits > 32 ? IRG_U64 : IRG_U32;
}

irg_tensor *irg_working_operand(irg_step *step, int index, irg_element element,
                                const int64_t *permutation) {
  irg_tensor *operand = step->operands[index];
  irg_tensor *arranged =
      permutation ? irg_transposed(operand, permutation, step->error) : irg_tensor_retain(operand);
  if (!arranged) return NULL;
  irg_tensor *converted = irg_converted_operand(
      step->options, arranged, step->operand_types[index]->element, element, step->error);
  irg_tensor_release(arranged);
  return converted;
}

bool irg_give_permuted(irg_step *step, int index, irg_tensor *value, const int64_t *order) {
  int64_t inverse[IRG_MAX_RANK] = {0};
  for (int d = 0; d < value->shape.rank; d++) inverse[order[d]] = d;
  irg_tensor *result = irg_transposed(value, inverse, step->error);
  irg_tensor_release(value);
  return irg_step_give_rounded(step, index, result);
}
