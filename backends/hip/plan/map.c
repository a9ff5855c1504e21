// Launches of map.hip and transpose.hip.
#include "backends/hip/plan/kernels.h"
#include "backends/hip/plan/program.h"

static hip_axes swap_axes(hip_axes axes, int a, int b) {
  hip_axes swapped = axes;
  swapped.sizes[a] = axes.sizes[b];
  swapped.sizes[b] = axes.sizes[a];
  for (int i = 0; i < 2; i++) {
    swapped.strides[i][a] = axes.strides[i][b];
    swapped.strides[i][b] = axes.strides[i][a];
  }
  return swapped;
}

// False unless the two are adjacent along different axes, both long enough to be worth a tile.
static bool emit_transposition(hip_plan *plan, const hip_view *from, const hip_view *to,
                               hip_axes axes) {
  int inner = axes.rank - 1;
  while (inner > 0 && axes.strides[0][inner] != 1) inner--;
  IRG_TRY(inner > 0 && axes.strides[1][0] == 1 && irg_element_bytes(to->element) <= 4 &&
          IRG_MIN(axes.sizes[0], axes.sizes[inner]) >= HIP_TRANSPOSE_TILE / 4);
  axes = swap_axes(axes, 1, inner);
  hip_transpose_arguments arguments = {.output = hip_operand_of(to, &axes, 1),
                                       .input = hip_operand_of(from, &axes, 0)};
  hip_axes as_read = swap_axes(axes, 0, 1);
  arguments.input.is_wide = hip_runs_are_whole(from, &as_read, 0);
  for (int d = 0; d < 2; d++) {
    arguments.sizes[d] = (uint32_t)axes.sizes[d];
    axes.sizes[d] = IRG_CEIL_DIV(axes.sizes[d], HIP_TRANSPOSE_TILE);
  }
  arguments.tiles = hip_space_of(&axes);
  hip_emit(plan, "transpose", to->buffer->is_constant, arguments.tiles.count, 1, &arguments,
           sizeof arguments);
  return true;
}

static void emit_draft(hip_plan *plan, const hip_draft *draft, bool is_constant);

// With more axes than a kernel takes, there is a launch for each index of the shortest.
static void emit_slices(hip_plan *plan, const hip_draft *draft, bool is_constant) {
  const irg_shape *shape = &draft->views->shape;
  int shortest = -1;
  for (int d = 0; d < shape->rank; d++) {
    if (shape->dims[d] > 1 && (shortest < 0 || shape->dims[d] < shape->dims[shortest]))
      shortest = d;
  }
  hip_draft *slice = IRG_NEW(hip_draft, 1);
  for (int64_t index = 0; shortest >= 0 && index < shape->dims[shortest] && !plan->failed;
       index++) {
    *slice = *draft;
    for (int i = 0; i < slice->view_count; i++)
      hip_view_narrow(&slice->views[i], shortest, index, 1, 1);
    emit_draft(plan, slice, is_constant);
  }
  free(slice);
}

static void emit_draft(hip_plan *plan, const hip_draft *draft, bool is_constant) {
  hip_axes axes = hip_merge_axes(draft->views, draft->view_count, 0, draft->views->shape.rank);
  if (axes.rank > HIP_MAX_RANK) {
    emit_slices(plan, draft, is_constant);
    return;
  }
  bool only_copies = draft->step_count == 2 && draft->steps[0].operation == HIP_LOAD &&
                     draft->steps[1].operation == HIP_STORE;
  if (only_copies && emit_transposition(plan, &draft->views[0], &draft->views[1], axes)) return;
  hip_program program;
  hip_finish_program(draft, axes, &program);
  hip_emit(plan, only_copies ? "move" : "map", is_constant,
           IRG_CEIL_DIV((int64_t)program.space.count, HIP_THREADS), 1, &program, sizeof program);
}

static void launch(hip_plan *plan, hip_goal goal, const irg_shape *shape) {
  if (plan->failed || irg_shape_count(shape) == 0) return;
  goal.is_constant = goal.targets->buffer->is_constant;
  hip_draft *draft = hip_draft_program(plan, &goal);
  if (!plan->failed) emit_draft(plan, draft, goal.is_constant);
  free(draft);
}

void hip_copy(hip_plan *plan, hip_view from, hip_view to) {
  from = hip_view_broadcast(&from, &to.shape, NULL);
  launch(plan, (hip_goal){&from, .targets = &to}, &to.shape);
}

void hip_put(hip_plan *plan, hip_view values, hip_view offsets, hip_view to) {
  offsets = hip_view_broadcast(&offsets, &values.shape, NULL);
  launch(plan, (hip_goal){&values, &offsets, .targets = &to}, &values.shape);
}

hip_view hip_in_memory(hip_plan *plan, hip_view view) {
  hip_buffer *buffer = view.buffer;
  const hip_recipe *recipe = buffer->recipe;
  if (recipe && recipe->varies) hip_refuse(plan, "with such a body");
  if (!recipe || plan->failed) return view;
  hip_buffer unstored = *buffer;
  unstored.wanted_until = 0;
  hip_allocate(plan, buffer);
  hip_copy(plan, hip_view_dense(&unstored, recipe->element, &recipe->shape),
           hip_view_dense(buffer, recipe->element, &recipe->shape));
  return view;
}

hip_view hip_clone(hip_plan *plan, hip_view view, bool is_constant) {
  hip_view clone = hip_new(plan, view.element, &view.shape, is_constant);
  hip_copy(plan, view, clone);
  return clone;
}

hip_view hip_dense(hip_plan *plan, hip_view view) {
  return hip_view_is_dense(&view) ? hip_in_memory(plan, view)
                                  : hip_clone(plan, view, view.buffer->is_constant);
}

hip_view hip_reshape(hip_plan *plan, hip_view view, const irg_shape *shape) {
  hip_view result;
  if (hip_view_reshape(&view, shape, &result)) return result;
  return hip_view_dense(hip_clone(plan, view, view.buffer->is_constant).buffer, view.element,
                        shape);
}

void hip_run_loop(hip_plan *plan, const hip_loop *loop, hip_view *out_results) {
  bool is_constant = loop->again.buffer->is_constant;
  for (int i = 0; i < loop->count; i++)
    is_constant &= loop->initial[i].buffer->is_constant && loop->next[i].buffer->is_constant;
  const irg_shape *shape = &loop->carried->shape;
  for (int i = 0; i < loop->count; i++)
    out_results[i] = hip_new(plan, loop->carried[i].element, shape, is_constant);
  launch(plan, (hip_goal){.loop = loop, .targets = out_results}, shape);
}
