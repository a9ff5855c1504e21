// Steps, and the persistent threads that run them.
#ifndef IRGATE_CPU_RUNTIME_POOL_H
#define IRGATE_CPU_RUNTIME_POOL_H

#include <stddef.h>

#include "backends/cpu/runtime/stream.h"
#include "base/error.h"

enum { CPU_ALIGNMENT = 64 };

static inline size_t cpu_aligned(size_t bytes) {
  return IRG_CEIL_DIV(bytes, CPU_ALIGNMENT) * CPU_ALIGNMENT;
}

typedef struct cpu_pool cpu_pool;

typedef struct {
  cpu_pool *pool;
  char *scratch;  // This thread's own. It keeps nothing from one task to the next.
  int index;
  cpu_band band;
} cpu_worker;

// Runs one task of the step whose description is `context`.
typedef void cpu_task(const void *context, int64_t task, const cpu_worker *worker);

// Independent tasks. Where the cut between them could change a result, it depends on shapes
// alone, never on the number of threads. Only a step of one task may run other steps.
typedef struct cpu_step {
  cpu_task *run;
  const void *context;
  int64_t task_count;
  struct cpu_step *next;
} cpu_step;

// The calling thread is one of the `thread_count`. The others sleep while there is no work.
IRG_MUST_USE cpu_pool *cpu_pool_new(int thread_count, irg_error *error);
void cpu_pool_free(cpu_pool *pool);
int cpu_pool_thread_count(const cpu_pool *pool);

// Grows every thread's scratch memory to at least `bytes`. Not while steps run.
IRG_MUST_USE bool cpu_pool_reserve(cpu_pool *pool, size_t bytes, irg_error *error);

// Runs `first` and the steps that follow it, one after another.
void cpu_pool_run(cpu_pool *pool, const cpu_step *first);

#endif
