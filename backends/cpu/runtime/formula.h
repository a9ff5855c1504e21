// The blocked vector interpreter. A formula is fused elementwise work: it is evaluated a block of
// elements at a time, one kernel call for each op, on registers that stay in the cache.
#ifndef IRGATE_CPU_RUNTIME_FORMULA_H
#define IRGATE_CPU_RUNTIME_FORMULA_H

#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/runtime/stream.h"

enum {
  CPU_BLOCK = 1024,                    // The most elements in one evaluation.
  CPU_TASK_ELEMENTS = 16 * CPU_BLOCK,  // About as little as is worth handing to another thread.
  CPU_BLOCK_BYTES = CPU_BLOCK * CPU_WIDEST_ELEMENT,
};

// Values are numbered: the parameters, then the loads, then the calls.
typedef struct {
  cpu_stream stream;
  size_t register_offset;  // Its own, so that a block that repeats is read only once.
} cpu_load;

// A function of any number of blocks, which are `values[operands[i]]`.
typedef struct cpu_routine {
  void (*run)(const struct cpu_routine *routine, void *out, const void *const *values,
              const int *operands, int count);
} cpu_routine;

typedef struct {
  cpu_kernel *kernel;
  const cpu_routine *routine;  // Where there is no kernel.
  const int *operands;         // At least three: the first stands in for those that it lacks.
  int operand_count;
  int parameter;
  size_t register_offset;
} cpu_call;

typedef struct {
  int parameter_count, load_count, call_count, result_count;
  const cpu_load *loads;
  const cpu_call *calls;
  const int *results;
  size_t frame_bytes;  // A multiple of the alignment.
} cpu_formula;

// One thread's state for one formula.
typedef struct {
  const cpu_formula *formula;
  char *memory;
  const void **values;  // The caller sets those of the parameters.
  struct cpu_loaded {
    int64_t phase, count;
  } * loaded;  // What each load's register holds.
  cpu_band band;
} cpu_frame;

// The bytes of a frame that come before its registers.
size_t cpu_frame_header_bytes(const cpu_formula *formula);

// `memory` has `frame_bytes`, and is aligned.
static inline cpu_frame cpu_frame_open(const cpu_formula *formula, void *memory) {
  struct cpu_loaded *loaded = memory;
  for (int i = 0; i < formula->load_count; i++) loaded[i].count = 0;
  return (cpu_frame){formula, memory, (const void **)(loaded + formula->load_count), loaded, {0}};
}

// Evaluates `count` elements, from `position` on in each stream. If `last_out` is not NULL, the
// last call writes there and not to its register.
void cpu_frame_evaluate(const cpu_frame *frame, int64_t position, int count, void *last_out);

static inline const void *cpu_frame_result(const cpu_frame *frame, int result) {
  return frame->values[frame->formula->results[result]];
}

#endif
