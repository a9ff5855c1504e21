// Independent jobs on a few threads.
#ifndef IRGATE_BASE_PARALLEL_H
#define IRGATE_BASE_PARALLEL_H

#include <stdint.h>

// How many threads are worth starting for this many results or values.
int irg_threads_for(int64_t work);

// Calls `run` for each job in [0, `job_count`). `thread` is below `thread_count`, and 0 is the
// caller.
void irg_parallel_for(int job_count, int thread_count,
                      void (*run)(void *context, int job, int thread), void *context);

#endif
