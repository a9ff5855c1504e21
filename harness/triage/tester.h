// Tries a program on the backend under suspicion, and tells whether it fails in a given way.
#ifndef IRGATE_TRIAGE_TESTER_H
#define IRGATE_TRIAGE_TESTER_H

#include "case/subgraph.h"
#include "triage/rivalry.h"
#include "verdict/criterion.h"

// The first output that is wrong. Others may have another scale, which its bound would not suit.
typedef struct {
  bool is_known;
  int index;
  double atol;
} irg_wrong_output;

typedef struct {
  irg_status status;
  irg_phase phase;
  irg_error detail;  // The mismatch or the backend's error, not yet explained.

  // Of a subgraph.
  double atol;       // An absolute bound that it breaks, and that an honest backend should keep.
  const char *born;  // "NaN" or "an infinity", if only the backend's outputs have one; or NULL.
  bool is_weak;      // Known only if the tester `weighs_criteria`.
  double budget_used;
  irg_wrong_output output;
} irg_symptom;

static inline bool irg_symptom_is_failure(const irg_symptom *symptom) {
  return irg_status_is_failure(symptom->status);
}

// Whether two failures may be one: the same status and phase, and errors that begin alike.
bool irg_symptoms_agree(const irg_symptom *a, const irg_symptom *b);

typedef struct {
  void *context;
  // After each backend run. `symptom` is NULL unless the subgraph failed in the way sought.
  void (*on_try)(void *context, const irg_subgraph *subgraph, const irg_symptom *symptom);
} irg_tester_observer;

typedef struct {
  irg_backend *backend;
  irg_bounds bounds;
  irg_numerics numerics;         // Those that are declared for every backend.
  irg_tester_observer observer;  // Its function may be NULL.
  bool weighs_criteria;          // Find out whether a subgraph would make a weak test,
  bool refuses_weak;             // and pass over those that would.
  bool repeats;  // Judge the last of several executions, as `irgate run` does after timing.

  // Its own text is what a compiler gets for a subgraph, in place of ours; or NULL.
  const irg_prepared *as_written;
  bool keeps_executable;   // After a subgraph,
  bool reuses_executable;  // so that the next can be the same program on other data.
  // Unless it is NULL, a subgraph fails by doing worse than on the rival, as a `fail` in `compare`.
  const irg_rivalry *rivalry;

  // Unless it is NULL, trying a case gives it the program and the data of the outcome: an input
  // set's or a stage's, if one of those failed. The case must outlive it.
  irg_subgraph *whole;

  irg_symptom sought;  // The whole case's.
  char where[256];     // The input set or the stage that had it; empty for the first set.
  char input_set[IRG_SET_NAME_SIZE];  // The name alone of that set.
  bool is_in_stage;
  irg_symptom latest;      // Of the last subgraph that failed in that way.
  irg_status last_status;  // Of the last subgraph; `error` if it could not be run.
  int run_count;
} irg_tester;

// One that seeks the same failure, but that nobody observes, and whose runs count from 0.
irg_tester irg_tester_aside(const irg_tester *tester);

// By the tester's bounds and numerics, and its backend's if it has one. Free it in either case.
IRG_MUST_USE bool irg_tester_find_criterion(const irg_tester *tester, const irg_subgraph *subgraph,
                                            irg_criterion *criterion, irg_error *error);
void irg_judge_subgraph(const irg_subgraph *subgraph, const irg_criterion *criterion,
                        irg_tensor *const *outputs, irg_symptom *symptom);

// Runs a whole case as `irgate run` does, and makes its outcome the one sought.
IRG_MUST_USE bool irg_tester_try_case(irg_tester *tester, irg_case *test,
                                      const irg_prepared *prepared, irg_error *error);

// Runs a case once more, to find the `output` of its symptom. The tester must have its `whole`.
void irg_tester_find_wrong_output(irg_tester *tester, const irg_prepared *prepared);

// Runs a subgraph, and makes its outcome the one sought.
void irg_tester_seek(irg_tester *tester, const irg_subgraph *subgraph,
                     const irg_criterion *criterion);

// Only runs it. The status is `pass` if there are outputs, which nobody has judged. Free them in
// any case.
irg_symptom irg_tester_execute(irg_tester *tester, const irg_subgraph *subgraph,
                               irg_shared_tensors *out_outputs);

// Whether the subgraph fails in the way sought. One that the reference cannot run does not.
bool irg_tester_try(irg_tester *tester, const irg_subgraph *subgraph);

// Of a case that passes: whether it does worse than on the rival, in that measure. If it does, that
// becomes the failure sought. Sets the rivalry's `whole`.
IRG_MUST_USE bool irg_tester_try_rivalry(irg_tester *tester, irg_rivalry *rivalry,
                                         const irg_prepared *prepared, irg_error *error);

#endif
