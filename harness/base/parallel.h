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

typedef void irg_range_job(void *context, int64_t first, int64_t end);

// Calls `run` for ranges that cover [0, `count`) and begin at multiples of `grain`. They are spread
// over the cores that no other such call in this process is using, so calls may nest. A grain
// should be worth starting a thread for: 100 microseconds or more.
void irg_share_out(int64_t count, int64_t grain, irg_range_job *run, void *context);

#endif
