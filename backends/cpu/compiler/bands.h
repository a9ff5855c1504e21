// Fusion across steps. Consecutive steps of which each row needs only the same row of the steps
// before are run a band of rows at a time, with no barrier between them. What only they read is
// never whole in memory: each thread has room for one band of it, which stays in the cache.
//
// This gives a product its epilogue, makes one pass of a softmax or a normalisation, and keeps the
// scores of attention out of memory. It changes no result.
#ifndef IRGATE_CPU_COMPILER_BANDS_H
#define IRGATE_CPU_COMPILER_BANDS_H

#include "backends/cpu/compiler/builder.h"
#include "backends/cpu/runtime/formula.h"

// Runs units [first, end) of a step, shifting each stream by `worker->band`.
typedef void cpu_range_task(const void *context, int64_t first, int64_t end,
                            const cpu_worker *worker);

typedef struct {
  // NULL for a step that cannot run in parts but may run early, before steps that it does not read.
  cpu_range_task *run;
  int64_t units;         // Its elements or rows.
  int64_t grain, least;  // A part should be a multiple of the first, and no less than the second.
} cpu_division;

// Offers the step that was just emitted for banding. Every buffer that it touches must follow.
void cpu_offer_step(cpu_builder *builder, cpu_division division);

// The offered step goes through `count` elements of the stream, evenly over its units. A count of 0
// says that any unit may touch any element.
void cpu_offer_access(cpu_builder *builder, const cpu_stream *stream, int64_t count, bool writes);
void cpu_offer_loads(cpu_builder *builder, const cpu_formula *formula, int64_t count);

// Joins offered steps, and shrinks their private buffers. It comes before the buffer plan.
void cpu_form_bands(cpu_builder *builder);

#endif
