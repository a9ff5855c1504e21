#include <string.h>

#include "backends/hip/plan/kernels.h"

// A longer chain is cut, so that planning takes time in proportion to the ops.
enum { MOST_DEPTH = 40, MOST_CHEAP_DEPTH = 4 };

static hip_format format_of(hip_plan *plan, irg_element element) {
  if (irg_element_is(element, IRG_KIND_SIGNED)) return HIP_SIGNED;
  if (irg_element_is(element, IRG_KIND_UNSIGNED)) return HIP_UNSIGNED;
  switch (element) {
    case IRG_BOOL: return HIP_BOOL;
    case IRG_F8E4M3FNUZ: return HIP_E4M3;
    case IRG_F8E5M2FNUZ: return HIP_E5M2;
    case IRG_F8E4M3FN: return HIP_OCP_E4M3;
    case IRG_F8E5M2: return HIP_OCP_E5M2;
    case IRG_F16: return HIP_F16;
    case IRG_BF16: return HIP_BF16;
    case IRG_F32: return HIP_F32;
    case IRG_F64: return HIP_F64;
    default: hip_refuse(plan, "on %s", irg_element_name(element)); return HIP_UNSIGNED;
  }
}

hip_type hip_type_of(hip_plan *plan, irg_element element) {
  return (hip_type){(uint8_t)format_of(plan, element), (uint8_t)irg_elements[element].bits};
}

static hip_view declare(hip_plan *plan, hip_recipe recipe) {
  bool is_constant = !recipe.place.buffer || recipe.place.buffer->is_constant;
  recipe.is_cheap = recipe.operation != HIP_TAKE && recipe.operation < HIP_POWER && !recipe.varies;
  for (hip_view *each = recipe.operands; each < recipe.operands + recipe.operand_count; each++) {
    *each = hip_view_broadcast(each, &recipe.shape, NULL);
    const hip_recipe *inner = each->buffer->recipe;
    if (inner && inner->depth >= MOST_DEPTH && !inner->varies)
      inner = hip_in_memory(plan, *each).buffer->recipe;
    is_constant &= each->buffer->is_constant;
    recipe.is_cheap &= inner && inner->is_cheap && inner->depth < MOST_CHEAP_DEPTH;
    recipe.varies |= inner && inner->varies;
    if (inner) recipe.depth = IRG_MAX(recipe.depth, inner->depth + 1);
  }
  hip_view view = hip_declare(plan, recipe.element, &recipe.shape, is_constant);
  view.buffer->recipe = IRG_ARENA_COPY(&plan->arena, &recipe, 1);
  return view;
}

static hip_recipe recipe_for(hip_plan *plan, hip_operation operation, irg_element element,
                             const hip_view *inputs, int count) {
  hip_recipe recipe = {operation, .element = element, .operand_count = count};
  for (int i = 0; i < count; i++) {
    recipe.operands[i] = inputs[i];
    if (inputs[i].shape.rank > 0) recipe.shape = inputs[i].shape;
  }
  if (operation > HIP_SELECT) {
    recipe.from = hip_type_of(plan, inputs->element);
    recipe.to = hip_type_of(plan, element);
  }
  return recipe;
}

// What a broadcast repeats in every input is computed once.
static hip_view declare_distinct(hip_plan *plan, hip_recipe recipe) {
  irg_shape whole = recipe.shape;
  for (int d = 0; d < whole.rank && irg_shape_count(&whole) > 0; d++) {
    bool repeats = true;
    for (int i = 0; i < recipe.operand_count; i++)
      repeats &= recipe.operands[i].shape.rank == 0 || recipe.operands[i].strides[d] == 0;
    if (repeats) recipe.shape.dims[d] = 1;
  }
  hip_view distinct = declare(plan, recipe);
  return hip_view_broadcast(&distinct, &whole, NULL);
}

hip_view hip_map(hip_plan *plan, hip_operation operation, irg_element element,
                 const hip_view *inputs, int count) {
  return declare_distinct(plan, recipe_for(plan, operation, element, inputs, count));
}

hip_view hip_unary(hip_plan *plan, hip_operation operation, hip_view input) {
  return hip_map(plan, operation, input.element, &input, 1);
}

hip_view hip_binary(hip_plan *plan, hip_operation operation, hip_view left, hip_view right) {
  return hip_map(plan, operation, left.element, (hip_view[]){left, right}, 2);
}

hip_view hip_compare(hip_plan *plan, hip_view left, unsigned relations, hip_view right) {
  hip_recipe recipe = recipe_for(plan, HIP_COMPARE, IRG_BOOL, (hip_view[]){left, right}, 2);
  recipe.detail = relations;
  return declare_distinct(plan, recipe);
}

hip_view hip_select(hip_plan *plan, hip_view choice, hip_view if_true, hip_view if_false) {
  return hip_map(plan, HIP_SELECT, if_true.element, (hip_view[]){choice, if_true, if_false}, 3);
}

hip_view hip_convert(hip_plan *plan, hip_view view, irg_element element) {
  return view.element == element ? view : hip_map(plan, HIP_CONVERT, element, &view, 1);
}

hip_view hip_number(hip_plan *plan, irg_element element, int64_t code) {
  uint64_t ones = UINT64_MAX >> (64 - IRG_MIN(irg_elements[element].bits, 64));
  return declare(plan, (hip_recipe){HIP_NUMBER, .detail = code & ones, .element = element});
}

hip_view hip_real(hip_plan *plan, double value) {
  int64_t code;
  memcpy(&code, &value, sizeof code);
  return hip_number(plan, IRG_F64, code);
}

hip_view hip_with(hip_plan *plan, hip_operation operation, hip_view left, int64_t code) {
  return hip_binary(plan, operation, left, hip_number(plan, left.element, code));
}

hip_view hip_offsets(hip_plan *plan, const hip_view *view) {
  hip_view place = hip_view_distinct(view);
  place.buffer = NULL;
  place.offset = 0;
  hip_view distinct = declare(
      plan, (hip_recipe){HIP_OFFSETS, .element = IRG_I32, .shape = place.shape, .place = place});
  return hip_view_broadcast(&distinct, &view->shape, NULL);
}

hip_view hip_iota(hip_plan *plan, irg_element element, const irg_shape *shape, int dimension) {
  hip_view place = {.shape = *shape};
  place.strides[dimension] = 1;
  return hip_convert(plan, hip_offsets(plan, &place), element);
}

hip_view hip_take(hip_plan *plan, hip_view from, hip_view offsets) {
  hip_recipe recipe = recipe_for(plan, HIP_TAKE, from.element, &offsets, 1);
  recipe.place = hip_in_memory(plan, from);
  if (irg_shape_count(&from.shape) == 0 && irg_shape_count(&offsets.shape) > 0)
    hip_refuse(plan, "from a tensor without elements");
  return declare_distinct(plan, recipe);
}

void hip_keep(hip_buffer *buffer, int position) {
  if (!buffer || buffer->needed_until >= position) return;
  buffer->needed_until = position;
  const hip_recipe *recipe = buffer->recipe;
  for (int i = 0; recipe && i < recipe->operand_count; i++)
    hip_keep(recipe->operands[i].buffer, position);
  if (recipe) hip_keep(recipe->place.buffer, position);
}

int hip_carry(hip_plan *plan, hip_loop *loop, const irg_shape *shape, hip_view initial) {
  if (loop->count == HIP_MOST_CARRIED) hip_refuse(plan, "on so many tensors at once");
  int place = loop->count < HIP_MOST_CARRIED ? loop->count++ : 0;
  loop->initial[place] = hip_view_broadcast(&initial, shape, NULL);
  loop->carried[place] = declare(
      plan, (hip_recipe){HIP_COPY, .element = initial.element, .shape = *shape, .varies = true});
  return place;
}
