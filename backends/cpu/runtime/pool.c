#include "backends/cpu/runtime/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"

// Long enough to bridge the serial steps of a run, since waking a thread costs more than most
// steps.
enum { SPIN_NS = 200 * 1000, SPINS_PER_YIELD = 64 };

// Each thread starts on the same share of every step, whose data is then likely in its cache, and
// goes on to what is left of the others' shares.
typedef struct {
  atomic_int_fast64_t next_task;
  int64_t end_task;
  cpu_worker worker;
  pthread_t thread;
  char against_false_sharing[2 * CPU_ALIGNMENT];
} member;

struct cpu_pool {
  int thread_count;
  member *members;  // The first is the caller.
  size_t scratch_bytes;
  cpu_set_t cores;  // That the process may use.
  int callers_core;

  _Atomic(const cpu_step *) open_step;  // NULL once all its tasks are taken.
  atomic_uint generation;               // Counts the steps that were opened.
  atomic_int working, sleeping;
  atomic_bool stopping;
  pthread_mutex_t mutex;
  pthread_cond_t wake;
};

static void relax(unsigned spins) {
  if (spins % SPINS_PER_YIELD == 0) sched_yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

static void take_tasks(cpu_pool *pool, const cpu_step *step, const member *self) {
  for (int i = 0; i < pool->thread_count; i++) {
    member *owner = &pool->members[(self - pool->members + i) % pool->thread_count];
    while (owner->next_task < owner->end_task) {
      int64_t task = owner->next_task++;
      if (task < owner->end_task) step->run(step->context, task, &self->worker);
    }
  }
}

static void await_generation_after(cpu_pool *pool, unsigned seen) {
  int64_t deadline = irg_now_ns() + SPIN_NS;
  for (unsigned spins = 1; pool->generation == seen; spins++) {
    relax(spins);
    if (spins % SPINS_PER_YIELD != 0 || irg_now_ns() < deadline) continue;
    pthread_mutex_lock(&pool->mutex);
    pool->sleeping++;
    while (pool->generation == seen) pthread_cond_wait(&pool->wake, &pool->mutex);
    pool->sleeping--;
    pthread_mutex_unlock(&pool->mutex);
  }
}

static void *serve(void *argument) {
  const member *self = argument;
  cpu_pool *pool = self->worker.pool;
  for (unsigned seen = 0;;) {
    await_generation_after(pool, seen);
    seen = pool->generation;
    if (pool->stopping) return NULL;
    // Announced before looking, so the caller either waits for us or has already closed the step.
    pool->working++;
    const cpu_step *step = pool->open_step;
    if (step) take_tasks(pool, step, self);
    pool->working--;
  }
}

// Linux may wake a thread on the core that woke it, and leave the two there for milliseconds.
static void keep_off_callers_core(cpu_pool *pool) {
  int core = sched_getcpu();
  if (core == pool->callers_core || core < 0 || core >= CPU_SETSIZE ||
      CPU_COUNT(&pool->cores) < pool->thread_count)
    return;
  pool->callers_core = core;
  cpu_set_t others = pool->cores;
  CPU_CLR(core, &others);
  for (int i = 1; i < pool->thread_count; i++)
    pthread_setaffinity_np(pool->members[i].thread, sizeof others, &others);
}

static void start_generation(cpu_pool *pool) {
  pool->generation++;
  if (!pool->sleeping) return;
  pthread_mutex_lock(&pool->mutex);
  pthread_cond_broadcast(&pool->wake);
  pthread_mutex_unlock(&pool->mutex);
}

static void run_in_parallel(cpu_pool *pool, const cpu_step *step) {
  for (int i = 0; i < pool->thread_count; i++) {
    pool->members[i].next_task = step->task_count * i / pool->thread_count;
    pool->members[i].end_task = step->task_count * (i + 1) / pool->thread_count;
  }
  keep_off_callers_core(pool);
  pool->open_step = step;
  start_generation(pool);
  take_tasks(pool, step, &pool->members[0]);
  pool->open_step = NULL;
  for (unsigned spins = 1; pool->working; spins++) relax(spins);
}

void cpu_pool_run(cpu_pool *pool, const cpu_step *first) {
  for (const cpu_step *step = first; step; step = step->next) {
    if (step->task_count == 1) {
      step->run(step->context, 0, &pool->members[0].worker);
    } else {
      run_in_parallel(pool, step);
    }
  }
}

cpu_pool *cpu_pool_new(int thread_count, irg_error *error) {
  cpu_pool *pool = IRG_NEW(cpu_pool, 1);
  pool->members = IRG_NEW(member, thread_count);
  pool->callers_core = -1;
  if (sched_getaffinity(0, sizeof pool->cores, &pool->cores) != 0) CPU_ZERO(&pool->cores);
  pthread_mutex_init(&pool->mutex, NULL);
  pthread_cond_init(&pool->wake, NULL);
  for (int i = 0; i < thread_count; i++) {
    member *added = &pool->members[i];
    added->worker = (cpu_worker){.pool = pool, .index = i};
    int failure = i == 0 ? 0 : pthread_create(&added->thread, NULL, serve, added);
    if (failure) {
      irg_fail(error, "cannot start thread %d of %d: %s", i + 1, thread_count, strerror(failure));
      cpu_pool_free(pool);
      return NULL;
    }
    pool->thread_count++;
  }
  return pool;
}

void cpu_pool_free(cpu_pool *pool) {
  if (!pool) return;
  pool->stopping = true;
  start_generation(pool);
  for (int i = 0; i < pool->thread_count; i++) {
    if (i > 0) pthread_join(pool->members[i].thread, NULL);
    free(pool->members[i].worker.scratch);
  }
  pthread_cond_destroy(&pool->wake);
  pthread_mutex_destroy(&pool->mutex);
  free(pool->members);
  free(pool);
}

int cpu_pool_thread_count(const cpu_pool *pool) { return pool->thread_count; }

bool cpu_pool_reserve(cpu_pool *pool, size_t bytes, irg_error *error) {
  if (bytes <= pool->scratch_bytes) return true;
  for (int i = 0; i < pool->thread_count; i++) {
    char *scratch = aligned_alloc(CPU_ALIGNMENT, cpu_aligned(bytes));
    if (!scratch) return irg_fail(error, "out of memory for %zu bytes on each thread", bytes);
    free(pool->members[i].worker.scratch);
    pool->members[i].worker.scratch = scratch;
  }
  pool->scratch_bytes = bytes;
  return true;
}
