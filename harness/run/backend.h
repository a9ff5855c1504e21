// A backend as the parent sees it: calls of the ABI that cannot crash or hang the caller.
#ifndef IRGATE_RUN_BACKEND_H
#define IRGATE_RUN_BACKEND_H

#include "case/case.h"
#include "kernel/warning.h"
#include "result/result.h"
#include "run/spec.h"
#include "run/worker.h"

typedef struct {
  const irg_backend_spec *spec;
  irg_worker worker;
  char *version;     // These are known once it has been open.
  char runtime[20];  // A hash; "" if not known.
  char device[128];  // "" for the host's CPU.
  bool emulated, compiles_only, takes_opaque;
  irg_examinee examinee;
  bool has_executable;  // That ran without fault, so that other inputs may follow.
} irg_backend;

irg_backend irg_backend_for(const irg_backend_spec *spec, int64_t timeout_ns);

// Does nothing if it is open. Compiling opens it too, so it comes back after a crash.
IRG_MUST_USE bool irg_backend_open(irg_backend *backend, irg_failure *failure);

// The same for a backend that the user has just named, whose error says which.
IRG_MUST_USE bool irg_backend_require(irg_backend *backend, irg_error *error);

// Frees it. Fails if the backend did not close in good order.
IRG_MUST_USE bool irg_backend_close(irg_backend *backend, irg_failure *failure);

// With `measure_memory`, the peak is counted from here.
IRG_MUST_USE bool irg_backend_compile(irg_backend *backend, const irg_message *program,
                                      bool measure_memory, int64_t *out_ns, irg_failure *failure);

typedef struct {
  int64_t execution_ns;
  int64_t call_ns;  // Of asking for one: far more for a backend that starts a process each time.
  bool has_series;  // A turn's timings take one call.
} irg_pace;

// Binds the inputs, and gives the best times that it saw. Turns are series, if that is allowed and
// the backend can.
IRG_MUST_USE bool irg_backend_warm_up(irg_backend *backend, bool allows_series, irg_pace *out_pace,
                                      irg_failure *failure);

typedef struct {
  int discarded;       // Samples before the one that counts.
  int core;            // Where they start.
  bool deals_threads;  // Those of the backend's own processes are placed too: see placement.h.
} irg_sample_request;

// Adds a sample to the result, the mean of `result->batch` executions, and its turn's quickest.
IRG_MUST_USE bool irg_backend_sample(irg_backend *backend, irg_sample_request request,
                                     irg_result *result, irg_failure *failure);

// Adds what the backend says of its program: once after the checked execution, for the source and
// the metrics, and once after timing, for the costs.
IRG_MUST_USE bool irg_backend_report(irg_backend *backend, bool timed, irg_result *result,
                                     irg_failure *failure);

// Of a program that has been executed: an object with its `kernels`, as in result/breakdown.h,
// their `listing`, and an `excuse` if the backend cannot time them. NULL if it broke down.
json_t *irg_backend_profile(irg_backend *backend, bool wants_listing, irg_failure *failure);

// Adds what the backend has to say of its last execution. Free `items`.
IRG_MUST_USE bool irg_backend_warnings(irg_backend *backend, irg_warnings *warnings,
                                       irg_failure *failure);

// Lets a backend that drives an outside compiler add its script to a case folder.
IRG_MUST_USE bool irg_backend_write_reproducer(irg_backend *backend, const char *folder,
                                               double atol, bool *out_written,
                                               irg_failure *failure);

// What came of taking a program through a backend.
typedef struct {
  irg_failure failure;  // Its status is `pass` if there are outputs, which nobody has judged yet.
  irg_phase phase;      // Where it ended.
  int64_t compile_ns, execute_ns;
  int outputs;  // A memfd to close, or IRG_NO_MEMFD.
} irg_execution;

// The one way through a backend, for `run`, `exec` and triage: compiles, executes `count` times and
// fetches. With a count of 0, or a backend that cannot execute, the status is `compiled`. A result,
// unless it is NULL, gets the backend's report. The program stays loaded until it is released.
irg_execution irg_backend_run(irg_backend *backend, const irg_message *program, int count,
                              irg_result *result);

// The same for other inputs of the program that it ran last, which is not compiled again.
irg_execution irg_backend_run_again(irg_backend *backend, const irg_message *program, int count);

// The last step alone. An output that was left unwritten is a `fail`.
irg_execution irg_backend_fetch(irg_backend *backend);

// Maps its `count` outputs in place of the memfd, if it has them. If not, its failure says why.
bool irg_execution_map(irg_execution *execution, int count, irg_shared_tensors *out_outputs);

// Does nothing if there is no program to release.
IRG_MUST_USE bool irg_backend_release(irg_backend *backend, irg_failure *failure);

#endif
