// Runs cases on backends. Compilers crash and hang, so each lives in a worker process, and another
// holds the expected values. Each job is a thread that takes one file at a time, and that has an
// examiner and a worker for each backend. Jobs check results side by side, and time them alone.
#ifndef IRGATE_RUN_RUNNER_H
#define IRGATE_RUN_RUNNER_H

#include "case/case.h"
#include "result/result.h"
#include "run/spec.h"
#include "suite/discover.h"

// Called from the jobs' threads, but one at a time, and never while something is being timed.
typedef struct {
  void *context;
  void (*on_result)(void *context, irg_result *result);  // It may set `expected`.
  void (*on_warning)(void *context, const char *line);
  void (*on_file_done)(void *context);
  void (*on_quiet)(void *context);  // Before a case is timed, while nothing else runs.
} irg_run_observer;

typedef struct {
  const irg_backend_spec *backends;
  int backend_count;
  // The last backend is timed in turns with the others, and has no results of its own.
  bool has_control;
  int oracle;  // The backend whose outputs an opaque case expects, if `cases.has_oracle`.
  int jobs;
  int64_t timeout_ns;      // For each step of a case.
  irg_case_options cases;  // From the flags; each source adds its own.
  const char *filter;      // A glob for a case's name or its file's, or NULL.
  bool bench;
  bool
      is_for_ratios;  // Those between backends matter more than that times are as they always were.
  bool profiles;      // In the first take: see `irg_result.breakdown`.
  bool spreads_samples;  // Of short programs, which takes time, and is worth it for a gate.

  irg_run_observer observer;
} irg_run_options;

typedef struct irg_runner irg_runner;

// Opens each backend, and describes it in `run`, in strings that last as long as the runner. Fails
// if one is not there. The options must outlive the runner, and `jobs` may yet be lowered.
IRG_MUST_USE irg_runner *irg_runner_open(const irg_run_options *options, irg_run *run,
                                         irg_error *error);

// The accelerator that a backend runs on, or "".
const char *irg_runner_device(const irg_runner *runner, int backend);

// Adds the results in the order of sources, cases and backends, whatever order they finished in.
void irg_runner_run(irg_runner *runner, const irg_sources *sources, irg_results *results);

// After that, cases can be taken again. This begins a round of such takes: it ends every backend's
// process, so that the round has fresh ones.
void irg_runner_begin_round(irg_runner *runner);

typedef struct {
  int index;           // Of the case, in the order of the run's results.
  const bool *chosen;  // For each backend but the control.
  bool judges;         // Anew, from the start. Otherwise it is only timed, and its outputs checked.
} irg_retake_request;

// Gives a result for each backend but the control, of which only the chosen mean anything. The
// observer does not see them.
irg_results irg_runner_retake(irg_runner *runner, irg_retake_request request);

void irg_runner_close(irg_runner *runner);

#endif
