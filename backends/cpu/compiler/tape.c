#include "backends/cpu/compiler/tape.h"

typedef struct {
  const cpu_memory *memory;
  int64_t offset;
} reference;

typedef struct cpu_tape_entry {
  cpu_bound_call
      call;  // Its addresses are those of `places`, as they were at the tape's `binding`.
  reference places[4];
} entry;

typedef struct {
  cpu_run_state *run;
  const cpu_kernels *kernels;
  uint64_t binding;
  cpu_translation *translation;  // Or NULL.
  entry first;
} tape;

static void bind_tape(tape *self) {
  self->binding = self->run->bindings + 1;
  for (entry *at = &self->first; at; at = (entry *)at->call.next) {
    for (int i = 0; i < IRG_COUNT_OF(at->places); i++)
      at->call.addresses[i] = at->places[i].memory->data + at->places[i].offset;
  }
  cpu_machine_code code = cpu_translate(self->kernels, &self->first.call);
  IRG_PUSH(self->run->translations, code);
  self->translation = code.run;
}

// A tape is a single task, so nothing else reads it meanwhile.
static void run_tape(const void *context, int64_t task, const cpu_worker *worker) {
  (void)task;
  (void)worker;
  tape *self = (tape *)context;
  if (self->binding != self->run->bindings + 1) bind_tape(self);
  if (self->translation) {
    self->translation();
    return;
  }
  for (const cpu_bound_call *at = &self->first.call; at; at = at->next) {
    at->kernel(at->addresses[0], at->addresses[1], at->addresses[2], at->addresses[3], at->count,
               at->parameter);
  }
}

cpu_translation *cpu_translation_of(const cpu_step *first) {
  if (!first || first->next || first->run != run_tape) return NULL;
  tape *self = (tape *)first->context;
  if (self->binding != self->run->bindings + 1) bind_tape(self);
  return self->translation;
}

bool cpu_takes_tape(const cpu_builder *builder) {
  return builder->depth > 0 && !builder->folding && !builder->hoisting && !builder->failed &&
         cpu_may(builder, CPU_TAPES);
}

static reference refer_to(cpu_builder *builder, const cpu_node *view) {
  cpu_buffer_use(builder, view->buffer);
  return (reference){&view->buffer->memory, view->offset * cpu_bytes(view)};
}

void cpu_tape_call(cpu_builder *builder, cpu_kernel *kernel, const cpu_node *out,
                   cpu_node *const operands[3], int count, int parameter) {
  if (builder->failed) return;
  cpu_note(builder, CPU_TAPES);
  entry call = {{kernel, .count = count, .parameter = parameter}, {refer_to(builder, out)}};
  for (int i = 0; i < 3; i++)
    call.places[1 + i] = operands[i] ? refer_to(builder, operands[i]) : call.places[0];
  cpu_sequence *sequence = &builder->sequence;
  if (!sequence->last || sequence->last->run != run_tape) {
    cpu_emit(builder, run_tape, &(tape){builder->run, builder->kernels, .first = call},
             sizeof(tape), 1, 0);
    sequence->last_entry = &((tape *)sequence->last->context)->first;
    return;
  }
  entry *added = IRG_ARENA_COPY(builder->arena, &call, 1);
  sequence->last_entry->call.next = &added->call;
  sequence->last_entry = added;
  builder->step_count++;
}

static bool is_ready(const cpu_node *view, int count) {
  return cpu_count(view) == count && cpu_is_dense(view);
}

static void put(void *out, const void *values, const void *positions, const void *unused, int count,
                int bytes) {
  (void)unused;
  const int64_t *at = positions;
  CPU_WITH_WIDTH(bytes, for (int i = 0; i < count; i++) if (at[i] >= 0) memcpy(
                            (char *)out + at[i] * width, (const char *)values + i * width, width))
}

void cpu_tape_take(cpu_builder *builder, const cpu_node *destination, cpu_node *source,
                   cpu_node *positions) {
  cpu_tape_call(builder, builder->kernels->take, destination,
                (cpu_node *[3]){source, cpu_dense(builder, positions)}, (int)cpu_count(destination),
                cpu_bytes(source));
}

void cpu_tape_put(cpu_builder *builder, const cpu_node *target, cpu_node *positions,
                  cpu_node *values) {
  positions = cpu_dense(builder, positions);
  cpu_tape_call(builder, put, target, (cpu_node *[3]){cpu_dense(builder, values), positions},
                (int)cpu_count(positions), cpu_bytes(target));
}

cpu_node *cpu_positions_of(cpu_builder *builder, const cpu_node *view, int64_t count) {
  cpu_node *positions = cpu_allocate_constant(builder, IRG_I64, CPU_SHAPE(count));
  int64_t index[IRG_MAX_RANK] = {0};
  for (int64_t i = 0; !builder->failed && i < count;
       i++, irg_shape_next_index(&view->shape, index)) {
    int64_t position = 0;
    for (int d = 0; d < view->shape.rank; d++) position += index[d] * view->strides[d];
    ((int64_t *)positions->buffer->memory.data)[i] = position;
  }
  return positions;
}

static cpu_node *spelled_out(cpu_builder *builder, cpu_node *view, int count) {
  if (is_ready(view, count)) return view;
  if (!view->constant) {
    cpu_node *copy = cpu_allocate(builder, view->element, CPU_SHAPE(count));
    cpu_tape_take(builder, copy, view, cpu_positions_of(builder, view, count));
    return copy;
  }
  cpu_node *copy = cpu_allocate_constant(builder, view->element, CPU_SHAPE(count));
  builder->folding = true;
  cpu_store(builder, copy, view);
  builder->folding = false;
  return copy;
}

bool cpu_tape_store(cpu_builder *builder, const cpu_node *destination, cpu_node *node) {
  IRG_TRY(cpu_takes_tape(builder) && cpu_is_dense(destination) && cpu_count(destination) > 0 &&
          cpu_count(destination) <= CPU_TAPE_ELEMENTS);
  int count = (int)cpu_count(destination);
  cpu_schedule order = cpu_schedule_of(&node, 1);
  bool fits = !order.has_routine;
  for (int i = 0; i < order.loads.count; i++)
    fits &= order.loads.items[i]->constant || is_ready(order.loads.items[i], count) ||
            count <= CPU_TAPE_LISTED;

  cpu_node **views = cpu_node_array(builder, order.loads.count + order.calls.count);
  for (int i = 0; fits && i < order.loads.count; i++) {
    cpu_node load = *order.loads.items[i];
    load.number = 0;
    views[i] = spelled_out(builder, cpu_node_clone(builder, &load), count);
  }
  for (int i = 0; fits && i < order.calls.count; i++) {
    const cpu_node *call = order.calls.items[i];
    cpu_node *operands[3] = {0};
    for (int j = 0; j < call->operand_count; j++)
      operands[j] = views[call->operands[j]->number - 1];
    views[call->number - 1] = cpu_allocate(builder, call->element, CPU_SHAPE(count));
    cpu_tape_call(builder, call->kernel, call == node ? destination : views[call->number - 1],
                  operands, count, call->parameter);
  }
  if (fits && node->buffer) {
    cpu_tape_call(builder, builder->kernels->copy, destination, (cpu_node *[3]){views[0]}, count,
                  cpu_bytes(node));
  }
  cpu_schedule_free(&order);
  return fits;
}
