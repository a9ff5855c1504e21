// Elementwise ops on whole tensors.
#include "base/parallel.h"
#include "reference/elementwise/kernel.h"
#include "reference/evaluators.h"
#include "reference/layout.h"
#include "reference/repeats.h"

IRG_FOR_EACH_WIDTH void select_each(int64_t width, const irg_step *step) {
  const uint8_t *predicates = step->operands[0]->data;
  const char *choices[] = {step->operands[2]->data, step->operands[1]->data};
  char *target = step->results[0]->data;
  int64_t count = step->results[0]->count;
  for (int64_t i = 0; i < count; i++) {
    memcpy(target + i * width, choices[predicates[i] != 0] + i * width, width);
  }
}

// It moves bytes, so that even a signalling NaN arrives as it was.
static bool evaluate_select(irg_step *step) {
  if (step->operands[0]->count == 1) {
    bool predicate = *(const uint8_t *)step->operands[0]->data;
    return irg_step_give(step, 0, irg_tensor_retain(step->operands[predicate ? 1 : 2]));
  }
  IRG_TRY(irg_step_allocate(step, 0));
  IRG_WITH_CONSTANT_WIDTH(irg_element_bytes(step->results[0]->element), select_each, step);
  return true;
}

// Writing over an operand that is about to die keeps the result in the cache.
static irg_tensor *reuse_or_allocate(irg_step *step) {
  const irg_type *type = step->result_types[0];
  for (int k = 0; k < step->op->operand_count; k++) {
    irg_tensor *operand = step->operands[k];
    if (operand->element == irg_storage_element(step->options, type->element) &&
        irg_shape_equal(&operand->shape, &type->shape) && irg_tensor_is_exclusive(operand)) {
      step->results[0] = irg_tensor_retain(operand);
      return operand;
    }
  }
  return irg_step_allocate(step, 0);
}

typedef struct {
  const irg_step *step;
  const irg_block_function *kernel;
} pass;

static void evaluate_range(void *context, int64_t start, int64_t end) {
  const pass *self = context;
  const irg_step *step = self->step;
  irg_tensor *result = step->results[0];
  irg_block in[IRG_BLOCK_OPERANDS];
  irg_block out;
  const irg_block *const operands[] = {&in[0], &in[1], &in[2]};
  for (int64_t first = start; first < end; first += IRG_LANES) {
    int count = irg_block_size(end - first);
    for (int k = 0; k < step->op->operand_count; k++) {
      const irg_tensor *operand = step->operands[k];
      if (operand->count == result->count) {
        irg_block_load(&in[k], operand, first, count);
        irg_block_prefetch(operand, first + IRG_LOOKAHEAD);
      } else if (operand->count > 1) {
        irg_load_repeated(operand, &result->shape, first, count, in[k].reals);
      } else if (first == start) {
        irg_block_load(&in[k], operand, 0, 1);
        irg_block_spread(&in[k], operand->element, count);
      }
    }
    irg_block_function_run(self->kernel, operands, &out, count);
    irg_block_store(&out, result, first, count);
  }
}

bool irg_evaluate_elementwise(irg_step *step) {
  const irg_op *op = step->op;
  if (op->opcode == IRG_OP_SELECT) return evaluate_select(step);
  irg_element element = step->operand_types[op->operand_count - 1]->element;
  irg_block_function kernel;
  if (!irg_block_function_select(op, step->options, element, step->result_types[0]->element,
                                 &kernel)) {
    return irg_unsupported(step->error, "not defined for %s", irg_element_name(element));
  }
  irg_tensor *result = reuse_or_allocate(step);
  IRG_TRY(result);
  irg_share_out(result->count, IRG_ELEMENT_GRAIN, evaluate_range, &(pass){step, &kernel});
  return true;
}
