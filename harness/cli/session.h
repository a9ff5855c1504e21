// What `run`, `check` and `bisect` have in common: the cases go through the backends and into the
// history, and then some are taken again, while the budget lasts.
#ifndef IRGATE_CLI_SESSION_H
#define IRGATE_CLI_SESSION_H

#include "cli/history_flags.h"
#include "reports/run/progress.h"
#include "run/runner.h"
#include "suite/expectations.h"

#define IRG_FILTER_FLAG \
  { "filter", "GLOB", "Run only the cases whose names match", true }
#define IRG_JOBS_FLAG \
  { "jobs", "N", "How many files to check at once (default: the cores, or 1 on a card)", false }
#define IRG_BUDGET_FLAG \
  { "budget", "SECONDS", "To time again what looks slower (default: 1.75 times the rest)", false }
// clang-format off
#define IRG_PROVENANCE_FLAGS \
  {"commit", "ID", "The compiler's commit (default: from the CI, else from git)", false}, \
  {"branch", "NAME", "Its branch (default: from the CI, else from git, else local)", false}, \
  {"machine", "NAME", "The machine's name in the history (default: its CPU, cores and card)", false}
// clang-format on

// Zero-initialise it, set the first five, and add its backends.
typedef struct {
  const irg_arguments *arguments;
  const char *history_path;  // NULL for none.
  // The backends are builds of one compiler, to be held against each other. What the expectations
  // say of one, or of its kind, holds for all.
  bool compares_builds;
  // It is a comparison of `bisect`, which shows progress of its own, and has the time to be sure.
  bool is_one_of_many;
  const char *filter;  // In place of the flag's, or NULL.

  const char *expectations_path;  // NULL for none.
  irg_report_files files;
  bool updates_expectations;
  bool allowed[IRG_STATUS_COUNT];
  IRG_VECTOR(irg_backend_spec) specs;
  irg_run_options options;
  irg_gate_options gate_options;
  char *commit, *branch, *machine, *run_key;
  irg_timestamp time;

  irg_discovery discovery;
  irg_sources sources;
  irg_runner *runner;
  irg_history *history;
  irg_progress progress;
  irg_run run;
  irg_expectations *expectations;
  IRG_VECTOR(int64_t) probes_ns;
  int64_t probed_ns;

  double budget_seconds;  // Negative until the first takes have set the default.
  int64_t start_ns, deadline_ns;
  int64_t reopening_ns;  // What the last round's fresh processes took.
  int rounds;

  // The run goes on if the history fails, so that its results still reach the reports.
  bool history_failed;
  irg_error history_error;
} irg_session;

IRG_MUST_USE bool irg_session_add_backend(irg_session *session, const char *spec, irg_error *error);

// Finds out all that could stop the run, before any work and before the history is touched.
IRG_MUST_USE bool irg_session_open(irg_session *session, irg_error *error);

// Takes every case once. The budget starts when that is done.
void irg_session_run(irg_session *session);

bool irg_session_has_budget(const irg_session *session);

// Whether any of the budget would be left once the backends have fresh processes.
bool irg_session_affords_round(const irg_session *session);

// Gives the backends fresh processes, for taking `count` cases again.
void irg_session_begin_round(irg_session *session, int count);

// As `irg_runner_retake`, with each result's `expected` set.
irg_results irg_session_retake(irg_session *session, irg_retake_request request);

void irg_session_note_history_failure(irg_session *session, const irg_error *error);

// Finishes the history and the expectations. Fails if the command is to exit with 2 once it has
// given its reports.
IRG_MUST_USE bool irg_session_finish(irg_session *session, irg_error *error);

void irg_session_close(irg_session *session);

// Saves the updates, and tells the user how many there were.
IRG_MUST_USE bool irg_save_expectations(const irg_expectations *expectations, const char *path,
                                        irg_error *error);

#endif
