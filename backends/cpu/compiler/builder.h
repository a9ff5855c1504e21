// The builder collects the buffers and steps of an executable.
//
// Its first failure is kept and the calls after it stay harmless, so code that builds need not
// check each one.
#ifndef IRGATE_CPU_COMPILER_BUILDER_H
#define IRGATE_CPU_COMPILER_BUILDER_H

#include "backends/cpu/compiler/plan.h"
#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/runtime/machine_code.h"
#include "backends/cpu/runtime/pool.h"
#include "base/memory.h"
#include "tensor/tensor.h"

typedef enum {
  CPU_BUFFER_PLANNED,
  CPU_BUFFER_INPUT,     // Gets its address at each bind.
  CPU_BUFFER_CONSTANT,  // Holds its data while compiling.
} cpu_buffer_kind;

// What can be switched off.
typedef enum {
  CPU_FOLDING,
  CPU_FUSION,
  CPU_BANDS,
  CPU_PACKING,
  CPU_LAYOUTS,
  CPU_HOISTING,
  CPU_TAPES,
  CPU_REUSE,
  CPU_OPTIMISATION_COUNT,
} cpu_optimisation;

typedef struct cpu_buffer {
  cpu_memory memory;
  cpu_buffer_kind kind;
  bool used;  // By a step that runs later, or as an output.
  cpu_lifetime lifetime;
  int depth;         // Of the region whose ops may overwrite it.
  int needed_until;  // The position of the last op that reads it through some IR value.
  bool is_shared;    // A step reads or writes all of it, though others around it run in bands.
  const struct cpu_buffer *host;  // The buffer that it is a part of, if any.
} cpu_buffer;

static inline cpu_buffer *cpu_buffer_of(const cpu_memory *memory) { return (cpu_buffer *)memory; }

typedef struct {
  cpu_step *first, *last;
  struct cpu_tape_entry *last_entry;  // If the last step is a tape.
} cpu_sequence;

// The loop whose body is being compiled.
typedef struct {
  cpu_sequence *outer;  // What runs before it.
  int first_step, depth;
} cpu_loop;

typedef IRG_VECTOR(void *) cpu_allocations;
void cpu_allocations_free(cpu_allocations *allocations);

typedef struct {
  int64_t channel;
  irg_tensor *tensor;  // NULL once it is received.
} cpu_message;

// What lasts for one run.
typedef struct {
  uint64_t bindings;           // How often the inputs have moved.
  atomic_uint_fast64_t draws;  // Of `rng`.
  IRG_VECTOR(cpu_message) messages;
  IRG_VECTOR(cpu_machine_code) translations;  // Of tapes, for the addresses of this binding.
  atomic_bool failed;                         // In a region that a step evaluated eagerly.
  irg_error error;
} cpu_run_state;

typedef struct {
  const cpu_kernels *kernels;
  cpu_pool *pool;
  irg_arena *arena;     // Lives as long as the executable.
  irg_arena temporary;  // Lives while compiling.
  cpu_run_state *run;
  irg_error *error;
  bool failed;
  unsigned disabled, applied;  // A bit for each optimisation.

  // While set, new buffers are constants and steps run at once.
  bool folding;
  bool is_eager, needs_eager;  // See eager.h.
  int depth;                   // Of the region being compiled.
  cpu_sequence sequence;
  int step_count;
  IRG_VECTOR(cpu_buffer *) planned;
  IRG_VECTOR(cpu_buffer *) folded;  // Constants on the heap that no step uses yet.
  cpu_allocations allocations;      // What the executable must free.

  cpu_loop loop;
  bool hoisting;  // Steps go before the loop.
  IRG_VECTOR(struct cpu_offer *) offers;
  struct cpu_offer *open_offer;
  struct cpu_packed_step *last_weighted;  // It prefetches the weights of the next such product.
  int64_t packed_weights;                 // In elements.
} cpu_builder;

static inline bool cpu_may(const cpu_builder *builder, cpu_optimisation optimisation) {
  return !(builder->disabled >> optimisation & 1);
}

static inline void cpu_note(cpu_builder *builder, cpu_optimisation optimisation) {
  builder->applied |= 1U << optimisation;
}

// A builder that folds everything, with the kernels, threads and options of another.
cpu_builder cpu_eager_builder(const cpu_builder *model, irg_arena *arena);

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

// Adds a step, with a copy of `context`, which it returns. It returns NULL if the step has run at
// once, or has no tasks and was dropped.
void *cpu_emit(cpu_builder *builder, cpu_task *run, const void *context, size_t context_bytes,
               int64_t task_count, size_t scratch_bytes);

// Whether the buffer is a constant, or the same in each round of the loop being compiled.
bool cpu_is_known_early(const cpu_builder *builder, const cpu_buffer *buffer);

typedef struct {
  bool was_folding, hoists;
  int first_buffer;
} cpu_detour;

// The steps between these two read only `buffer`, and run as early as it is known.
cpu_detour cpu_begin_early(cpu_builder *builder, const cpu_buffer *buffer);
void cpu_end_early(cpu_builder *builder, const cpu_detour *detour);

// The steps from `first_step` on will repeat: what they read from before must outlast them all.
void cpu_builder_close_loop(cpu_builder *builder, int first_step);

// Frees the folded constants that no step uses and no op after `position` needs.
void cpu_builder_sweep(cpu_builder *builder, int position);

// Gives the planned buffers their memory, unless the builder has failed, and frees all but
// `allocations` and the arena.
void cpu_builder_finish(cpu_builder *builder);

#endif
