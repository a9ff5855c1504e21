// The builder collects the buffers and steps of an executable.
//
// Its first failure is kept and the calls after it stay harmless, so code that builds need not
// check each one.
#ifndef IRGATE_CPU_COMPILER_BUILDER_H
#define IRGATE_CPU_COMPILER_BUILDER_H

#include "backends/cpu/compiler/plan.h"
#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/runtime/pool.h"
#include "base/memory.h"
#include "tensor/shape.h"

typedef enum {
  CPU_BUFFER_PLANNED,
  CPU_BUFFER_INPUT,     // Gets its address at each bind.
  CPU_BUFFER_CONSTANT,  // Holds its data while compiling.
} cpu_buffer_kind;

typedef struct {
  cpu_buffer_kind kind;
  char *data;
  bool used;  // By a step that runs later, or as an output.
  cpu_lifetime lifetime;
  int depth;         // Of the region whose ops may overwrite it.
  int needed_until;  // The position of the last op that reads it through some IR value.
} cpu_buffer;

typedef struct {
  cpu_step *first, *last;
} cpu_sequence;

typedef IRG_VECTOR(void *) cpu_allocations;

typedef struct {
  const cpu_kernels *kernels;
  cpu_pool *pool;
  irg_arena *arena;     // Lives as long as the executable.
  irg_arena temporary;  // Lives while compiling.
  irg_error *error;
  bool failed;

  // While set, new buffers are constants and steps run at once.
  bool folding;
  int depth;  // Of the region being compiled.
  cpu_sequence sequence;
  int step_count;
  IRG_VECTOR(cpu_buffer *) planned;
  IRG_VECTOR(cpu_buffer *) folded;  // Constants on the heap that no step uses yet.
  cpu_allocations allocations;      // What the executable must free.
} cpu_builder;

#define CPU_FAIL(builder, kind, ...)                                                 \
  ((builder)->failed ? (void)0 : irg_error_set((builder)->error, kind, __VA_ARGS__), \
   (void)((builder)->failed = true))
#define cpu_unsupported(builder, ...) CPU_FAIL(builder, IRG_ERROR_UNSUPPORTED, __VA_ARGS__)
#define cpu_invalid(builder, ...) CPU_FAIL(builder, IRG_ERROR_INVALID, __VA_ARGS__)

// A buffer for steps to fill. While folding, its data exists at once, unless the builder has
// failed.
cpu_buffer *cpu_buffer_new(cpu_builder *builder, irg_element element, const irg_shape *shape);

// A buffer that no step writes.
cpu_buffer *cpu_buffer_borrow(cpu_builder *builder, cpu_buffer_kind kind, const void *data);

// Notes that the next step to be emitted reads or writes the buffer.
void cpu_buffer_use(cpu_builder *builder, cpu_buffer *buffer);

// Adds a step, with a copy of `context`. A step of no tasks is dropped.
void cpu_emit(cpu_builder *builder, cpu_task *run, const void *context, size_t context_bytes,
              int64_t task_count, size_t scratch_bytes);

// The steps from `first_step` on will repeat: what they read from before must outlast them all.
void cpu_builder_close_loop(cpu_builder *builder, int first_step);

// Frees the folded constants that no step uses and no op after `position` needs.
void cpu_builder_sweep(cpu_builder *builder, int position);

// Gives the planned buffers their memory, unless the builder has failed, and frees all but
// `allocations` and the arena.
void cpu_builder_finish(cpu_builder *builder);

#endif
