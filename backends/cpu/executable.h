// A compiled program: its steps, and all the memory that a run needs.
#ifndef IRGATE_CPU_EXECUTABLE_H
#define IRGATE_CPU_EXECUTABLE_H

#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/runtime/pool.h"

typedef struct cpu_executable cpu_executable;

// The kernels and the pool must outlive the result. `disabled` has a bit for each optimisation.
IRG_MUST_USE cpu_executable *cpu_compile(const cpu_kernels *kernels, cpu_pool *pool,
                                         unsigned disabled, const irg_backend_program *program,
                                         irg_error *error);
void cpu_executable_free(cpu_executable *executable);

// A bit for each optimisation that found something to do.
unsigned cpu_executable_applied(const cpu_executable *executable);

// The inputs have the types and shapes that it was compiled for.
IRG_MUST_USE bool cpu_executable_bind(cpu_executable *executable,
                                      const irg_backend_tensor *const *inputs, irg_error *error);

// Allocates nothing and cannot fail, except in what it evaluates eagerly.
IRG_MUST_USE bool cpu_executable_run(cpu_executable *executable, irg_error *error);

IRG_MUST_USE bool cpu_executable_fetch(const cpu_executable *executable, size_t index,
                                       irg_backend_sink *sink, irg_error *error);

#endif
