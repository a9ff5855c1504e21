#include "reference/step.h"

#include "reference/elementwise/block.h"
#include "reference/rounding.h"

irg_tensor *irg_step_allocate(irg_step *step, int index) {
  const irg_type *type = step->result_types[index];
  irg_element element = irg_storage_element(step->options, type->element);
  step->results[index] = irg_tensor_new(element, &type->shape, step->error);
  return step->results[index];
}

bool irg_step_give(irg_step *step, int index, irg_tensor *value) {
  step->results[index] = value;
  return value != NULL;
}

// Stores floats or complex numbers as `result`, which is of the same kind.
static void store_perturbed(const irg_reference_options *options, irg_element declared,
                            const irg_tensor *value, irg_tensor *result) {
  irg_block block;
  for (int64_t first = 0; first < value->count; first += IRG_LANES) {
    int count = irg_block_size(value->count - first);
    irg_block_load(&block, value, first, count);
    irg_jitter(options, declared, IRG_BASIC, block.reals, irg_part_count(declared, count));
    irg_flush(options, declared, block.reals, irg_part_count(declared, count));
    irg_block_store(&block, result, first, count);
  }
}

bool irg_step_give_rounded(irg_step *step, int index, irg_tensor *value) {
  IRG_TRY(value);
  const irg_reference_options *options = step->options;
  const irg_type *type = step->result_types[index];
  bool perturbs = (options->jitter_seed || options->flush_subnormals) &&
                  irg_element_is(type->element, IRG_KIND_INEXACT) &&
                  irg_elements[type->element].kind == irg_elements[value->element].kind;
  irg_element storage = irg_storage_element(options, type->element);
  // Jitter leaves alone what f32 holds, so that is at most flushed.
  if (perturbs && !(value->element == IRG_F32 && storage == IRG_F32)) {
    irg_tensor *result = irg_step_allocate(step, index);
    if (result) store_perturbed(options, type->element, value, result);
  } else {
    irg_tensor *view = irg_tensor_view(value, 0, &type->shape);
    step->results[index] =
        perturbs ? irg_converted_operand(options, view, type->element, storage, step->error)
                 : irg_converted(view, storage, step->error);
    irg_tensor_release(view);
  }
  irg_tensor_release(value);
  return step->results[index] != NULL;
}

irg_tensor *irg_step_take_writable(irg_step *step, int index) {
  irg_tensor *operand = step->operands[index];
  step->operands[index] = NULL;
  if (irg_tensor_is_exclusive(operand)) return operand;
  irg_tensor *copy = irg_tensor_clone(operand, step->error);
  irg_tensor_release(operand);
  return copy;
}
