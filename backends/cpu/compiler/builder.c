#include "backends/cpu/compiler/builder.h"

#include <limits.h>
#include <sys/mman.h>

#include "backends/cpu/compiler/bands.h"

enum {
  SMALL_CONSTANT_BYTES = 256,  // Up to this size they live in the arena, and are never swept.
  HUGE_PAGE_BYTES = 2 << 20,
};

static char *allocate(cpu_builder *builder, size_t bytes) {
  size_t alignment = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : CPU_ALIGNMENT;
  void *data = NULL;
  if (posix_memalign(&data, alignment, IRG_MAX(bytes, 1)) != 0) {
    cpu_invalid(builder, "out of memory for %zu bytes of buffers", bytes);
    return NULL;
  }
  if (alignment == HUGE_PAGE_BYTES) madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

void cpu_allocations_free(cpu_allocations *allocations) {
  for (int i = 0; i < allocations->count; i++) free(allocations->items[i]);
  free(allocations->items);
  *allocations = (cpu_allocations){0};
}

cpu_builder cpu_eager_builder(const cpu_builder *model, irg_arena *arena) {
  return (cpu_builder){.kernels = model->kernels,
                       .pool = model->pool,
                       .arena = arena,
                       .run = model->run,
                       .error = model->error,
                       .disabled = model->disabled & ~(1U << CPU_FOLDING),
                       .folding = true,
                       .is_eager = true};
}

cpu_buffer *cpu_buffer_borrow(cpu_builder *builder, cpu_buffer_kind kind, const void *data) {
  cpu_buffer *buffer = IRG_ARENA_NEW(builder->arena, cpu_buffer, 1);
  *buffer = (cpu_buffer){.kind = kind, .memory.data = (char *)data, .depth = builder->depth};
  return buffer;
}

cpu_buffer *cpu_buffer_new(cpu_builder *builder, irg_element element, const irg_shape *shape) {
  cpu_buffer *buffer =
      cpu_buffer_borrow(builder, builder->folding ? CPU_BUFFER_CONSTANT : CPU_BUFFER_PLANNED, NULL);
  builder->failed = builder->failed || !irg_tensor_check_size(element, shape, builder->error);
  if (builder->failed) return buffer;

  size_t bytes = irg_shape_count(shape) * irg_element_bytes(element);
  buffer->lifetime.bytes = bytes;
  if (!builder->folding) {
    IRG_PUSH(builder->planned, buffer);
  } else if (bytes <= SMALL_CONSTANT_BYTES) {
    buffer->memory.data = irg_arena_allocate(builder->arena, IRG_MAX(bytes, 1), 1);
  } else {
    buffer->memory.data = allocate(builder, bytes);
    IRG_PUSH(builder->folded, buffer);
  }
  return buffer;
}

void cpu_buffer_use(cpu_builder *builder, cpu_buffer *buffer) {
  if (builder->folding) return;
  if (!buffer->used) buffer->lifetime.first_step = builder->step_count;
  buffer->lifetime.last_step = builder->step_count;
  buffer->used = true;
}

void *cpu_emit(cpu_builder *builder, cpu_task *run, const void *context, size_t context_bytes,
               int64_t task_count, size_t scratch_bytes) {
  if (builder->failed || task_count == 0) return NULL;
  builder->failed = !cpu_pool_reserve(builder->pool, scratch_bytes, builder->error);
  if (builder->failed) return NULL;
  cpu_step step = {.run = run, .context = context, .task_count = task_count};
  if (builder->folding) {
    cpu_pool_run(builder->pool, &step);
    return NULL;
  }
  void *kept = irg_arena_copy(builder->arena, context, 1, context_bytes);
  step.context = kept;
  cpu_step *added = IRG_ARENA_COPY(builder->arena, &step, 1);
  cpu_sequence *sequence = &builder->sequence;
  *(sequence->last ? &sequence->last->next : &sequence->first) = added;
  sequence->last = added;
  builder->step_count++;
  return kept;
}

// A loop's state has the depth of its body, as has all that the body makes.
static bool is_invariant(const cpu_builder *builder, const cpu_buffer *buffer) {
  return builder->loop.outer && builder->loop.depth == builder->depth &&
         buffer->depth < builder->depth && cpu_may(builder, CPU_HOISTING);
}

static bool can_fold(const cpu_builder *builder, const cpu_buffer *buffer) {
  return buffer->kind == CPU_BUFFER_CONSTANT && cpu_may(builder, CPU_FOLDING);
}

bool cpu_is_known_early(const cpu_builder *builder, const cpu_buffer *buffer) {
  return !builder->folding && (can_fold(builder, buffer) || is_invariant(builder, buffer));
}

static void switch_sequences(cpu_builder *builder) {
  cpu_sequence current = builder->sequence;
  builder->sequence = *builder->loop.outer;
  *builder->loop.outer = current;
  builder->hoisting = !builder->hoisting;
}

cpu_detour cpu_begin_early(cpu_builder *builder, const cpu_buffer *buffer) {
  cpu_detour detour = {.was_folding = builder->folding, .first_buffer = builder->planned.count};
  builder->folding |= can_fold(builder, buffer);
  detour.hoists = !builder->folding && !builder->hoisting && is_invariant(builder, buffer);
  if (detour.hoists) switch_sequences(builder);
  return detour;
}

void cpu_end_early(cpu_builder *builder, const cpu_detour *detour) {
  builder->folding = detour->was_folding;
  if (!detour->hoists) return;
  if (builder->planned.count > detour->first_buffer) cpu_note(builder, CPU_HOISTING);
  switch_sequences(builder);
  for (int i = detour->first_buffer; i < builder->planned.count; i++) {
    builder->planned.items[i]->lifetime.first_step = builder->loop.first_step - 1;
    builder->planned.items[i]->depth--;
  }
}

void cpu_builder_close_loop(cpu_builder *builder, int first_step) {
  for (int i = 0; i < builder->planned.count; i++) {
    cpu_buffer *buffer = builder->planned.items[i];
    cpu_lifetime *lifetime = &buffer->lifetime;
    if (buffer->used && lifetime->first_step < first_step && lifetime->last_step >= first_step) {
      lifetime->last_step = builder->step_count;
    }
  }
}

void cpu_builder_sweep(cpu_builder *builder, int position) {
  int kept = 0;
  for (int i = 0; i < builder->folded.count; i++) {
    cpu_buffer *buffer = builder->folded.items[i];
    if (buffer->used) {
      IRG_PUSH(builder->allocations, buffer->memory.data);
    } else if (buffer->needed_until > position) {
      builder->folded.items[kept++] = buffer;
    } else {
      free(buffer->memory.data);
      buffer->memory.data = NULL;
    }
  }
  builder->folded.count = kept;
}

static void place_buffers(cpu_builder *builder) {
  cpu_lifetime **lifetimes =
      IRG_ARENA_NEW(&builder->temporary, cpu_lifetime *, builder->planned.count);
  int count = 0;
  for (int i = 0; i < builder->planned.count; i++) {
    cpu_buffer *buffer = builder->planned.items[i];
    if (!buffer->used || buffer->host) continue;
    if (!cpu_may(builder, CPU_REUSE)) {
      buffer->lifetime.first_step = 0;
      buffer->lifetime.last_step = INT_MAX;
    }
    lifetimes[count++] = &buffer->lifetime;
  }
  char *block = allocate(builder, cpu_plan(lifetimes, count));
  if (!block) return;
  for (int i = 0; i < builder->planned.count; i++) {
    cpu_buffer *buffer = builder->planned.items[i];
    buffer->memory.data =
        block + buffer->lifetime.offset + (buffer->host ? buffer->host->lifetime.offset : 0);
  }
  IRG_PUSH(builder->allocations, block);
}

void cpu_builder_finish(cpu_builder *builder) {
  cpu_builder_sweep(builder, INT_MAX);
  if (!builder->failed) cpu_form_bands(builder);
  if (!builder->failed) place_buffers(builder);
  free(builder->offers.items);
  free(builder->planned.items);
  free(builder->folded.items);
  irg_arena_free(&builder->temporary);
}
