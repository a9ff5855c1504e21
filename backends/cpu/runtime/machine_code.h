// Turns a list of kernel calls into x86-64 code. On a few elements a call costs more than its
// arithmetic, so the simple kernels become instructions, which give the same bits.
#ifndef IRGATE_CPU_RUNTIME_MACHINE_CODE_H
#define IRGATE_CPU_RUNTIME_MACHINE_CODE_H

#include "backends/cpu/kernels/kernels.h"

typedef struct cpu_bound_call {
  cpu_kernel *kernel;
  char *addresses[4];  // The result's, and the operands'.
  int count, parameter;
  struct cpu_bound_call *next;
} cpu_bound_call;

typedef struct {
  void (*run)(void);  // NULL on other processors, and where the system forbids generated code.
  void *pages;
  size_t bytes;
} cpu_machine_code;

cpu_machine_code cpu_translate(const cpu_kernels *kernels, const cpu_bound_call *first);
void cpu_machine_code_free(cpu_machine_code *code);

#endif
