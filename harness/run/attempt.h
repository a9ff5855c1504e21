// One prepared case on all the backends of a job.
#ifndef IRGATE_RUN_ATTEMPT_H
#define IRGATE_RUN_ATTEMPT_H

#include "run/backend.h"
#include "run/examiner.h"

typedef struct {
  // With several backends, short programs get more samples, as many as fit in this. The machine
  // changes from turn to turn, so a ratio is as sure as its turns are many. 0 for one backend.
  int64_t paired_ns;
  int most_paired;
  int64_t span_ns;     // Samples are spread over at least this, so that no short burst covers them.
  bool is_for_ratios;  // Turns are longer, and threads are dealt anew in each. Both steady a ratio.
  bool is_reversed;    // The last backend compiles first.
  bool profiles;       // Afterwards, each backend times its kernels, if it can.
} irg_timing_plan;

typedef struct {
  irg_examiner *examiner;
  const irg_message *program;
  int backend_count;
  irg_backend *backends;
  irg_result *results;  // One for each backend.
  int oracle;           // The backend whose outputs are the expected ones, or -1.
} irg_attempt;

// Makes this backend's outputs the expected ones, if it gives any. Its own result is at best
// `weak`.
void irg_attempt_consult(irg_attempt *attempt, int backend);

// Compiles, executes and judges on one backend. Afterwards the result has its status.
void irg_attempt_check(irg_attempt *attempt, int backend);

// Whether the backend's result matched, and its time would mean something.
bool irg_attempt_is_timeable(const irg_attempt *attempt, int backend);

// Compiles again and takes samples on each timeable backend. The caller keeps the machine quiet.
void irg_attempt_time(irg_attempt *attempt, irg_timing_plan plan);

// Judges the outputs of the last timed execution, if there was one, and releases the program.
void irg_attempt_conclude(irg_attempt *attempt, int backend);

// Gives the result that status and message. Unless it matched, it keeps no timing but the compile.
void irg_result_end(irg_result *result, irg_phase phase, const irg_failure *failure);

// How a program is sampled. Each turn gives one sample.
typedef struct {
  int batch;      // Executions in a sample, so that the clock's own cost does not show.
  int discarded;  // Samples before the one that counts, in each turn.
  int count;
  bool deals_threads;
} irg_sampling;

irg_sampling irg_sampling_for(irg_pace pace, irg_timing_plan plan);

// In a round, each backend has one turn, and all start on one of two cores.
typedef struct {
  bool is_reversed;
  int core;
} irg_round;

// The order follows the Thue-Morse sequence, so that a drift of the machine reaches all alike.
// Plain alternation would too, but the same backend would be first after every change of core, and
// the other would always follow itself. That alone moves a short program's time by 5%.
irg_round irg_round_of(int round, irg_timing_plan plan);

#endif
