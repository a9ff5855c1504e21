// One prepared case on all the backends of a job.
#ifndef IRGATE_RUN_ATTEMPT_H
#define IRGATE_RUN_ATTEMPT_H

#include "run/backend.h"
#include "run/examiner.h"

typedef struct {
  irg_examiner *examiner;
  const irg_message *program;
  int backend_count;
  irg_backend *backends;
  irg_result *results;  // One for each backend.
} irg_attempt;

// Compiles, executes and judges on one backend. Afterwards the result has its status.
void irg_attempt_check(irg_attempt *attempt, int backend);

// Whether the backend's result matched, and its time would mean something.
bool irg_attempt_is_timeable(const irg_attempt *attempt, int backend);

// Compiles again and takes samples on each timeable backend. The caller keeps the machine quiet.
void irg_attempt_time(irg_attempt *attempt);

// Judges the outputs of the last timed execution, if there was one, and releases the program.
void irg_attempt_conclude(irg_attempt *attempt, int backend);

// Gives the result that status and message. Unless it matched, it keeps no timing but the compile.
void irg_result_end(irg_result *result, irg_phase phase, const irg_failure *failure);

// How a program that takes about `estimate_ns` is sampled.
typedef struct {
  int batch;      // Executions in a sample, so that the clock's own cost does not show.
  int per_round;  // Samples before the next backend has its turn.
  int discarded;  // Of those: none, or all but the last.
  int count;      // A multiple of those that a round keeps.
} irg_sampling;

irg_sampling irg_sampling_for(int64_t estimate_ns);

// The same where several backends take turns, to be compared.
irg_sampling irg_paired_sampling_for(int64_t estimate_ns);

#endif
