// For tests: a program with its data, run on this backend or the reference.
#ifndef IRGATE_CPU_TESTING_TRIAL_H
#define IRGATE_CPU_TESTING_TRIAL_H

#include "backends/cpu/compiler/builder.h"

enum { CPU_TRIAL_MOST_INPUTS = 256 };

typedef struct {
  char *text;
  int input_count, output_count;
  irg_tensor *inputs[CPU_TRIAL_MOST_INPUTS];
  bool is_weight[CPU_TRIAL_MOST_INPUTS];
} cpu_trial;

void cpu_trial_free(cpu_trial *trial);

typedef struct {
  const char *isa;  // NULL for the best.
  int thread_count;
  unsigned disabled;
} cpu_setup;

typedef struct {
  bool ok;
  irg_error error;
  IRG_VECTOR(irg_tensor *) outputs;
  unsigned applied;  // A bit for each optimisation that the program met.
} cpu_outcome;

// The outcome of a second run.
cpu_outcome cpu_trial_run(const cpu_trial *trial, cpu_setup setup);
// By way of the ABI and the built backend.
cpu_outcome cpu_trial_run_reference(const cpu_trial *trial);
void cpu_outcome_free(cpu_outcome *outcome);

// Fails the test, and prints the program, unless both ran and have equal values. Frees `actual`.
void cpu_expect_outcome(const cpu_trial *trial, cpu_outcome actual, const cpu_outcome *expected,
                        const char *context);

#endif
