#include "generate/input_set.h"

#include <math.h>
#include <string.h>

#include "generate/generate.h"
#include "generate/vary.h"
#include "tensor/access.h"

enum { MOST_CONSTANTS = 64 };

#define NAME(id, name, description) name,
#define DESCRIPTION(id, name, description) description,

const char *irg_input_set_name(irg_input_set set) {
  return ((const char *const[]){IRG_INPUT_SETS(NAME)})[set];
}

const char *irg_input_set_description(irg_input_set set) {
  return ((const char *const[]){IRG_INPUT_SETS(DESCRIPTION)})[set];
}

// What stands for "very negative" in a mask would only overflow.
static bool collect_constant(const irg_op *op, void *context) {
  irg_set_maker *maker = context;
  const irg_attribute *value = irg_op_attribute(op, IRG_ATTR_VALUE);
  if (!value || value->tensor->count != 1) return true;
  double constant = irg_tensor_number(value->tensor, 0);
  bool is_new = irg_element_is(value->tensor->element, IRG_KIND_BITS) || fabs(constant) <= 0x1p16;
  for (int i = 0; i < maker->constants.count; i++) is_new &= maker->constants.items[i] != constant;
  if (is_new) IRG_PUSH(maker->constants, constant);
  return maker->constants.count < MOST_CONSTANTS;
}

irg_set_maker irg_set_maker_for(const irg_program *program, irg_tensor *const *first,
                                const bool *is_varied, uint64_t seed) {
  int64_t dynamic_size = 0;
  for (int i = 0; i < program->argument_count && !dynamic_size; i++) {
    const irg_shape *declared = &irg_program_input_type(program, i)->shape;
    for (int d = 0; d < declared->rank && !dynamic_size; d++) {
      if (declared->dims[d] == IRG_DYNAMIC) dynamic_size = first[i]->shape.dims[d];
    }
  }
  irg_set_maker maker = {
      program, first, is_varied, seed,
      .uses = irg_find_uses(program, dynamic_size ? dynamic_size : IRG_DEFAULT_DIM)};
  irg_shape *shapes = IRG_NEW(irg_shape, program->inputs.count);
  for (int i = 0; i < program->inputs.count; i++) shapes[i] = first[i]->shape;
  irg_fit_index_uses(program, shapes, maker.uses);
  free(shapes);
  IRG_PUSH(maker.constants, 0);
  irg_region_walk(&program->main->body, collect_constant, &maker);
  return maker;
}

void irg_set_maker_free(irg_set_maker *maker) {
  free(maker->uses);
  free(maker->constants.items);
  *maker = (irg_set_maker){0};
}

static bool is_parameter(irg_use use) {
  return use.kind == IRG_USE_MATRIX || use.kind == IRG_USE_GAIN || use.kind == IRG_USE_BIAS;
}

// A program with no float but its parameters, such as a model of token ids, takes the first of
// them for its data. Changing them all would multiply the change in every layer.
static bool is_data(const irg_set_maker *maker, int input) {
  if (!is_parameter(maker->uses[input])) return true;
  for (int i = 0; i < maker->program->inputs.count; i++) {
    bool is_float =
        maker->is_varied[i] && irg_element_is(maker->first[i]->element, IRG_KIND_INEXACT);
    if (is_float && (i < input || !is_parameter(maker->uses[i]))) return false;
  }
  return true;
}

// Replaces `*tensor` with a changed copy, unless that is the same.
static bool vary(irg_variation *variation, irg_tensor **tensor, irg_error *error) {
  irg_tensor *copy = irg_tensor_clone(*tensor, error);
  IRG_TRY(copy);
  bool is_float = irg_element_is(copy->element, IRG_KIND_INEXACT);
  (is_float ? irg_vary_floats : irg_vary_integers)(variation, copy);
  bool is_same = memcmp(copy->data, (*tensor)->data, irg_tensor_bytes(copy)) == 0;
  irg_tensor_release(is_same ? copy : *tensor);
  if (!is_same) *tensor = copy;
  return true;
}

static bool may_vary(const irg_set_maker *maker, int input) {
  return maker->is_varied[input] && maker->first[input]->count &&
         !irg_program_input_type(maker->program, input)->quantization;
}

// A float scalar beside tensors is a setting, such as a temperature. At zero, or a millionth of its
// size, it would drown what the set is to show of them.
static bool is_spared(const irg_set_maker *maker, irg_input_set set, int input) {
  const irg_tensor *own = maker->first[input];
  IRG_TRY((set == IRG_SET_ZEROS || set == IRG_SET_MINUTE || set == IRG_SET_HUGE) &&
          own->count == 1 && irg_element_is(own->element, IRG_KIND_INEXACT));
  for (int i = 0; i < maker->program->inputs.count; i++) {
    if (may_vary(maker, i) && maker->first[i]->count > 1) return true;
  }
  return false;
}

// The streams of the first set have their top bit clear.
static irg_random stream_of(const irg_set_maker *maker, int set, int input) {
  return irg_random_stream(maker->seed, UINT64_C(1) << 63 | (uint64_t)set << 32 | (uint64_t)input);
}

bool irg_make_input_set(const irg_set_maker *maker, irg_input_set set, irg_tensor **out_inputs,
                        irg_error *error) {
  for (int i = 0; i < maker->program->inputs.count; i++) {
    out_inputs[i] = irg_tensor_retain(maker->first[i]);
    if (!may_vary(maker, i) || is_spared(maker, set, i)) continue;
    irg_variation variation = {
        maker, set, maker->uses[i], is_data(maker, i), stream_of(maker, set, i), .input = i};
    IRG_TRY(vary(&variation, &out_inputs[i], error));
  }
  return true;
}

// Mixtures stay finite. Integers are mostly compared with constants, or choose among few branches.
static irg_input_set draw_change(irg_variation *variation, const irg_tensor *tensor) {
  if (irg_element_is(tensor->element, IRG_KIND_INTEGER) && !irg_one_in(variation, 4)) {
    return IRG_SET_CONSTANTS;
  }
  int64_t set = irg_random_between(&variation->random, 0, IRG_SET_COUNT - 1);
  bool is_nonfinite =
      set == IRG_SET_ONE_NAN || set == IRG_SET_INFINITE || set == IRG_SET_OUT_OF_DOMAIN;
  return is_nonfinite ? IRG_SET_CONSTANTS : (irg_input_set)set;
}

bool irg_make_mixed_set(const irg_set_maker *maker, int draw, irg_tensor **out_inputs,
                        irg_error *error) {
  for (int i = 0; i < maker->program->inputs.count; i++) {
    out_inputs[i] = irg_tensor_retain(maker->first[i]);
    if (!may_vary(maker, i)) continue;
    irg_variation variation = {maker,           .use = maker->uses[i],
                               .is_data = true, .random = stream_of(maker, IRG_SET_COUNT + draw, i),
                               .input = i,      .is_mixed = true};
    for (int64_t changes = irg_random_between(&variation.random, 0, 3); changes > 0; changes--) {
      variation.set = draw_change(&variation, out_inputs[i]);
      IRG_TRY(vary(&variation, &out_inputs[i], error));
    }
  }
  return true;
}
