#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/memory.h"
#include "base/system.h"

enum { MOST_THREADS = 8, LEAST_WORK_PER_THREAD = 10000 };

int irg_threads_for(int64_t work) {
  int cores = irg_core_count();
  return (int)IRG_CLAMP(work / LEAST_WORK_PER_THREAD, 1, IRG_MIN(cores, MOST_THREADS));
}

typedef struct {
  void (*run)(void *context, int job, int thread);
  void *context;
  int job_count;
  atomic_int next_job, next_thread;
} crew;

static void work(crew *self, int thread) {
  for (int job = 0; (job = atomic_fetch_add(&self->next_job, 1)) < self->job_count;)
    self->run(self->context, job, thread);
}

static void *join_in(void *context) {
  crew *self = context;
  work(self, atomic_fetch_add(&self->next_thread, 1));
  return NULL;
}

void irg_parallel_for(int job_count, int thread_count,
                      void (*run)(void *context, int job, int thread), void *context) {
  crew self = {run, context, job_count, .next_thread = 1};
  pthread_t *threads = IRG_NEW(pthread_t, thread_count);
  int started = 0;
  // A thread that cannot be started leaves its jobs to the others.
  while (started + 1 < thread_count && pthread_create(&threads[started], NULL, join_in, &self) == 0)
    started++;
  work(&self, 0);
  while (started > 0) pthread_join(threads[--started], NULL);
  free(threads);
}

// The cores belong to the process, and so must the count of those that are free.
static atomic_int idle_cores;
static pthread_once_t cores_counted = PTHREAD_ONCE_INIT;

static void count_cores(void) { idle_cores = irg_core_count() - 1; }

static bool take_idle_core(void) {
  int idle = idle_cores;
  while (idle > 0) {
    if (atomic_compare_exchange_weak(&idle_cores, &idle, idle - 1)) return true;
  }
  return false;
}

typedef struct {
  irg_range_job *run;
  void *context;
  int64_t count, grain;
  _Atomic int64_t next;
  cpu_set_t cores;  // That the caller may use; none if that is unknown.
} ranges;

static bool run_next_range(ranges *self) {
  int64_t first = atomic_fetch_add(&self->next, self->grain);
  if (first >= self->count) return false;
  self->run(self->context, first, IRG_MIN(first + self->grain, self->count));
  return true;
}

static void *help(void *context) {
  ranges *all = context;
  sched_setaffinity(0, sizeof all->cores, &all->cores);
  while (run_next_range(all)) continue;
  idle_cores++;
  return NULL;
}

// Linux may start a thread on the core of its maker, and leave the two there for milliseconds.
static bool start_helper(ranges *all, pthread_t *out_helper) {
  cpu_set_t others = all->cores;
  CPU_CLR(sched_getcpu(), &others);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (CPU_COUNT(&others)) pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
  bool has_started = pthread_create(out_helper, &attributes, help, all) == 0;
  pthread_attr_destroy(&attributes);
  return has_started;
}

void irg_share_out(int64_t count, int64_t grain, irg_range_job *run, void *context) {
  if (count <= grain) {
    if (count > 0) run(context, 0, count);
    return;
  }
  pthread_once(&cores_counted, count_cores);
  ranges all = {run, context, count, .grain = grain};
  sched_getaffinity(0, sizeof all.cores, &all.cores);
  IRG_VECTOR(pthread_t) helpers = {0};
  do {
    while (all.next + (helpers.count + 1) * grain < count && take_idle_core()) {
      pthread_t helper;
      if (!start_helper(&all, &helper)) {
        idle_cores++;
        break;
      }
      IRG_PUSH(helpers, helper);
    }
  } while (run_next_range(&all));
  if (!helpers.count) return;
  idle_cores++;  // While it waits, a helper may share out its own range.
  for (int i = 0; i < helpers.count; i++) pthread_join(helpers.items[i], NULL);
  idle_cores--;
  free(helpers.items);
}
