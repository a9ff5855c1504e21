#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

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
