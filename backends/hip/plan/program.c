#include "backends/hip/plan/program.h"

#include <string.h>

#include "backends/hip/plan/kernels.h"

enum { NO_STEP = -1 };

// A step, whose sources are earlier steps until slots are dealt out.
typedef struct {
  hip_step step;
  int sources[3];
  int home;  // The step whose slot it overwrites, or NO_STEP.
  int last_use;
  hip_view value;  // Without a buffer if it stands for none.
  int size;        // How many steps were added for its sake.
} node;

typedef struct {
  hip_plan *plan;
  const hip_goal *goal;
  hip_draft *draft;
  bool is_full;
  int count;
  node nodes[HIP_MOST_STEPS];
} writer;

static int add_step(writer *self, hip_step step, int a, int b, int c) {
  self->is_full |= self->count == HIP_MOST_STEPS;
  if (self->is_full) return 0;
  node *added = &self->nodes[self->count];
  *added = (node){step, {a, b, c}, NO_STEP, .last_use = self->count};
  for (int i = 0; i < 3; i++) {
    if (added->sources[i] != NO_STEP) self->nodes[added->sources[i]].last_use = self->count;
  }
  return self->count++;
}

static int add_access(writer *self, hip_operation operation, hip_view view, int a, int b) {
  hip_draft *draft = self->draft;
  self->is_full |= draft->view_count == HIP_MOST_OPERANDS;
  if (self->is_full) return 0;
  draft->views[draft->view_count] = view;
  return add_step(self, (hip_step){.operation = operation & 0xFF, .detail = draft->view_count++}, a,
                  b, NO_STEP);
}

// For a step that finds its own offsets.
static hip_view start_of(const hip_view *view, const irg_shape *shape) {
  return (hip_view){view->buffer, view->element, *shape, .offset = view->offset};
}

// The recipe's views, as this launch goes through them.
static bool see_through(const hip_view *view, const hip_recipe *recipe, hip_view *out_views) {
  if (recipe->operation == HIP_OFFSETS) return hip_view_through(view, &recipe->place, out_views);
  for (int i = 0; i < recipe->operand_count; i++)
    IRG_TRY(hip_view_through(view, &recipe->operands[i], &out_views[i]));
  return true;
}

static bool is_worth_fusing(const writer *self, const hip_view *view, const hip_recipe *recipe) {
  return recipe->is_cheap || recipe->varies ||
         (view->buffer->is_constant == self->goal->is_constant &&
          irg_shape_count(&view->shape) <= irg_shape_count(&recipe->shape));
}

static int add_value(writer *self, const hip_view *view);

static int add_recipe(writer *self, const hip_recipe *recipe, const hip_view *views) {
  if (recipe->operation == HIP_OFFSETS)
    return add_access(self, HIP_OFFSETS, views[0], NO_STEP, NO_STEP);
  int sources[] = {NO_STEP, NO_STEP, NO_STEP};
  for (int i = 0; i < recipe->operand_count; i++) sources[i] = add_value(self, &views[i]);
  if (recipe->operation == HIP_TAKE)
    return add_access(self, HIP_TAKE, start_of(&recipe->place, &views->shape), sources[0], NO_STEP);
  hip_step step = {.operation = recipe->operation & 0xFF,
                   .from = recipe->from,
                   .to = recipe->to,
                   .detail = recipe->detail};
  return add_step(self, step, sources[0], sources[1], sources[2]);
}

static int add_value(writer *self, const hip_view *view) {
  if (self->is_full || self->plan->failed) return 0;
  for (int i = 0; i < self->count; i++) {
    if (hip_views_match(&self->nodes[i].value, view)) return i;
  }
  const hip_recipe *recipe = view->buffer->recipe;
  hip_view views[3];
  int first = self->count;
  int step = recipe && is_worth_fusing(self, view, recipe) && see_through(view, recipe, views)
                 ? add_recipe(self, recipe, views)
                 : add_access(self, HIP_LOAD, hip_in_memory(self->plan, *view), NO_STEP, NO_STEP);
  if (self->is_full) return 0;
  self->nodes[step].value = *view;
  self->nodes[step].size = self->count - first;
  return step;
}

static int add_copy(writer *self, int source) {
  return add_step(self, (hip_step){.operation = HIP_COPY}, source, NO_STEP, NO_STEP);
}

static void add_loop(writer *self, const hip_loop *loop) {
  int homes[HIP_MOST_CARRIED], next[HIP_MOST_CARRIED];
  for (int i = 0; i < loop->count; i++) {
    homes[i] = add_copy(self, add_value(self, &loop->initial[i]));
    self->nodes[homes[i]].value = loop->carried[i];
  }
  int top = self->count;
  for (int i = 0; i < loop->count; i++) next[i] = add_value(self, &loop->next[i]);
  hip_view again = hip_view_broadcast(&loop->again, &loop->carried->shape, NULL);
  int condition = add_value(self, &again);
  for (int i = 0; i < loop->count; i++) self->nodes[add_copy(self, next[i])].home = homes[i];
  int bottom = add_step(self, (hip_step){.operation = HIP_REPEAT, .detail = top}, condition,
                        NO_STEP, NO_STEP);
  // What the loop reads must outlast all its rounds.
  for (int i = 0; i < top; i++) {
    if (self->nodes[i].last_use >= top) self->nodes[i].last_use = bottom + 1;
  }
  for (int i = 0; i < loop->count; i++)
    add_access(self, HIP_STORE, self->goal->targets[i], homes[i], NO_STEP);
}

static bool is_wanted_later(const writer *self, const hip_view *value) {
  const hip_buffer *buffer = value->buffer;
  const hip_recipe *recipe = buffer ? buffer->recipe : NULL;
  return recipe && !recipe->is_cheap && !recipe->varies &&
         buffer->wanted_until > self->plan->position &&
         hip_view_covers(value, irg_shape_count(&recipe->shape));
}

static void add_goal(writer *self) {
  const hip_goal *goal = self->goal;
  if (goal->loop) {
    add_loop(self, goal->loop);
    return;
  }
  int value = add_value(self, goal->value);
  if (goal->offsets) {
    add_access(self, HIP_PUT, start_of(goal->targets, &goal->value->shape), value,
               add_value(self, goal->offsets));
  } else if (goal->targets) {
    add_access(self, HIP_STORE, *goal->targets, value, NO_STEP);
  }
}

// Returns false if there are too few.
static bool deal_slots(writer *self, uint8_t *out_slots) {
  int busy_until[HIP_SLOTS] = {0};
  for (int i = 0; i < self->count; i++) {
    const node *each = &self->nodes[i];
    int slot = each->home == NO_STEP ? 0 : out_slots[each->home];
    while (each->home == NO_STEP && slot < HIP_SLOTS && busy_until[slot] > i) slot++;
    IRG_TRY(slot < HIP_SLOTS);
    out_slots[i] = (uint8_t)slot;
    busy_until[slot] = IRG_MAX(busy_until[slot], each->last_use);
  }
  return true;
}

// A value that is wanted later is stored straight after its step, while there is room.
static void write_steps(writer *self, const uint8_t *slots) {
  hip_draft *draft = self->draft;
  for (int i = 0; i < self->count; i++) {
    const node *each = &self->nodes[i];
    hip_step step = each->step;
    unsigned used[4];  // An absent source is read as the step's own slot.
    for (int k = 0; k < 4; k++)
      used[k] = slots[k < 3 && each->sources[k] != NO_STEP ? each->sources[k] : i];
    step.a = used[0] % HIP_SLOTS;
    step.b = used[1] % HIP_SLOTS;
    step.c = used[2] % HIP_SLOTS;
    step.result = used[3] % HIP_SLOTS;
    draft->steps[draft->step_count++] = step;
    if (self->goal->loop || !is_wanted_later(self, &each->value) ||
        draft->view_count == HIP_MOST_OPERANDS ||
        draft->step_count + self->count - i > HIP_MOST_STEPS)
      continue;
    hip_allocate(self->plan, each->value.buffer);
    draft->views[draft->view_count] = each->value;
    draft->steps[draft->step_count++] =
        (hip_step){HIP_STORE, step.result, step.result, .detail = draft->view_count++};
  }
}

// The part that can be launched by itself and is nearest to half of the steps.
static const hip_view *part_to_launch_first(const writer *self) {
  const node *best = NULL;
  for (const node *each = self->nodes; each < self->nodes + self->count; each++) {
    const hip_recipe *recipe = each->value.buffer ? each->value.buffer->recipe : NULL;
    bool is_part = recipe && !recipe->varies && each->size > 1 &&
                   (!self->goal->value || each->value.buffer != self->goal->value->buffer);
    if (is_part && (!best || abs(2 * each->size - self->count) < abs(2 * best->size - self->count)))
      best = each;
  }
  return best ? &best->value : NULL;
}

hip_draft *hip_draft_program(hip_plan *plan, const hip_goal *goal) {
  hip_draft *draft = IRG_NEW(hip_draft, 1);
  writer *self = IRG_NEW(writer, 1);
  uint8_t slots[HIP_MOST_STEPS];
  while (!plan->failed) {
    self->plan = plan;
    self->goal = goal;
    self->draft = draft;
    self->is_full = false;
    self->count = draft->view_count = 0;
    add_goal(self);
    if (!plan->failed && !self->is_full && deal_slots(self, slots)) {
      write_steps(self, slots);
      break;
    }
    const hip_view *part = part_to_launch_first(self);
    if (part) hip_in_memory(plan, *part);
    if (!part) hip_refuse(plan, "with so large a body");
  }
  free(self);
  return draft;
}

bool hip_runs_are_whole(const hip_view *view, const hip_axes *axes, int index) {
  int64_t remainders = view->offset | axes->sizes[0];
  for (int d = 1; d < axes->rank; d++) remainders |= axes->strides[index][d];
  return axes->strides[index][0] == 1 && remainders % HIP_MAP_WIDTH == 0;
}

hip_operand hip_operand_of(const hip_view *view, const hip_axes *axes, int index) {
  hip_operand operand = {
      .address = view->buffer ? hip_address(view) : (uint64_t)view->offset,
      .bytes = (uint32_t)irg_element_bytes(view->element),
      .is_wide = hip_runs_are_whole(view, axes, index),
  };
  for (int d = 0; d < axes->rank; d++) operand.strides[d] = (int32_t)axes->strides[index][d];
  return operand;
}

void hip_finish_program(const hip_draft *draft, hip_axes axes, hip_program *out_program) {
  *out_program = (hip_program){.row_length = (uint32_t)axes.sizes[0],
                               .step_count = (uint32_t)draft->step_count};
  memcpy(out_program->steps, draft->steps, draft->step_count * sizeof *draft->steps);
  for (int i = 0; i < draft->view_count; i++)
    out_program->operands[i] = hip_operand_of(&draft->views[i], &axes, i);
  axes.sizes[0] = IRG_CEIL_DIV(axes.sizes[0], HIP_MAP_WIDTH);
  out_program->space = hip_space_of(&axes);
}
