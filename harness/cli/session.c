#include "cli/session.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/system.h"
#include "cli/accelerators.h"
#include "cli/case_flags.h"
#include "cli/config.h"
#include "cli/fleet.h"
#include "cli/provenance.h"
#include "result/filter.h"
#include "run/calibration.h"

enum { MOST_JOBS = 1024, PROBE_INTERVAL_NS = 2000000000 };

static bool parse_backend(irg_session *self, const char *text, irg_error *error) {
  IRG_PUSH(self->specs, (irg_backend_spec){0});
  return irg_backend_spec_parse(text, &self->specs.items[self->specs.count - 1], error);
}

bool irg_session_add_backend(irg_session *session, const char *spec, irg_error *error) {
  IRG_TRY(parse_backend(session, spec, error));
  const irg_backend_spec *added = &session->specs.items[session->specs.count - 1];
  for (const irg_backend_spec *each = session->specs.items; each < added; each++) {
    if (strcmp(each->label, added->label) != 0) continue;
    return irg_fail(error, "two backends are named '%s'; give one a label, as in other=%s",
                    added->label, added->kind);
  }
  return true;
}

// The control's outputs are judged too, with the numerics of the first backend.
static bool read_control(irg_session *self, const irg_arguments *arguments, irg_error *error) {
  const char *text = irg_flag_text(arguments, "control", NULL);
  if (text) {
    if (!self->options.bench) return irg_fail(error, "give --control or --no-bench, not both");
    IRG_TRY(parse_backend(self, text, error));
    self->specs.items[self->specs.count - 1].numerics = self->specs.items[0].numerics;
  }
  self->options.has_control = text != NULL;
  self->options.is_for_ratios = self->options.has_control || self->compares_builds;
  self->options.backends = self->specs.items;
  self->options.backend_count = self->specs.count;
  return true;
}

static const char *expectations_label(const irg_session *self, int backend) {
  return irg_config_expectations_label(self->arguments->config, self->specs.items[backend].label);
}

static bool check_updates_differ(const irg_session *self, irg_error *error) {
  for (int i = 0; self->updates_expectations && i < self->specs.count; i++) {
    for (int j = 0; j < i; j++) {
      if (strcmp(expectations_label(self, i), expectations_label(self, j)) != 0) continue;
      return irg_fail(error, "'%s' and '%s' share their expectations; update them from one alone",
                      self->specs.items[j].label, self->specs.items[i].label);
    }
  }
  return true;
}

static bool read_allowed(irg_session *self, const irg_arguments *arguments, irg_error *error) {
  self->allowed[IRG_STATUS_PASS] = self->allowed[IRG_STATUS_COMPILED] = true;
  irg_words names = irg_flag_values(arguments, "allow");
  bool ok = true;
  for (int i = 0; ok && i < names.count; i++) {
    irg_status status = IRG_STATUS_PASS;
    ok = irg_status_from_name(names.items[i], &status) ||
         irg_fail(error, "--allow takes fail, crash, timeout, error, unsupported or weak, not '%s'",
                  names.items[i]);
    self->allowed[status] = true;
  }
  free(names.items);
  return ok;
}

static bool read_oracle(irg_session *self, const irg_arguments *arguments, irg_error *error) {
  const char *label = irg_flag_text(arguments, "oracle", NULL);
  for (int i = 0; i < self->specs.count; i++) {
    irg_offer_importer(&self->options.cases.importers, &self->specs.items[i]);
    if (!label || strcmp(self->specs.items[i].label, label) != 0) continue;
    self->options.oracle = i;
    self->options.cases.has_oracle = true;
  }
  return !label || self->options.cases.has_oracle ||
         irg_fail(error, "--oracle %s: no backend has that label", label);
}

static bool read_flags(irg_session *self, const irg_arguments *arguments, irg_error *error) {
  irg_run_options *options = &self->options;
  self->expectations_path = irg_flag_text(arguments, "expect", NULL);
  self->updates_expectations = irg_flag_text(arguments, "update-expect", NULL) != NULL;
  if (self->updates_expectations && !self->expectations_path)
    return irg_fail(error, "--update-expect needs --expect FILE");
  options->filter = self->filter ? self->filter : irg_flag_text(arguments, "filter", NULL);
  options->bench = irg_flag_text(arguments, "no-bench", NULL) == NULL;
  options->profiles = irg_flag_text(arguments, "breakdown", NULL) != NULL;
  if (options->profiles && !options->bench)
    return irg_fail(error, "give --breakdown or --no-bench, not both");
  int64_t jobs = irg_core_count();
  IRG_TRY(irg_flag_integer(arguments, "jobs", 1, MOST_JOBS, &jobs, error));
  options->jobs = (int)jobs;
  options->spreads_samples = self->history_path != NULL;
  self->budget_seconds = -1;
  return irg_timeout_flag(arguments, &options->timeout_ns, error) &&
         irg_flag_number(arguments, "budget", "seconds", 0, &self->budget_seconds, error) &&
         irg_time_flag(arguments, &self->time, &self->run, error) &&
         irg_gate_option_flags(arguments, &self->gate_options, error) &&
         irg_case_flags(arguments, &options->cases, error) && read_oracle(self, arguments, error) &&
         read_allowed(self, arguments, error) &&
         irg_labelled_numerics_flags(arguments, self->specs.items, self->specs.count, error) &&
         check_updates_differ(self, error) && read_control(self, arguments, error);
}

static char *flag_or(const irg_arguments *arguments, const char *name, char *(*detect)(void)) {
  const char *given = irg_flag_text(arguments, name, NULL);
  return given ? irg_duplicate(given) : detect();
}

static void describe_run(irg_session *self, const irg_arguments *arguments) {
  self->run.commit = self->commit = flag_or(arguments, "commit", irg_detect_commit);
  self->run.branch = self->branch = flag_or(arguments, "branch", irg_detect_branch);
  self->run.machine = self->machine = flag_or(arguments, "machine", irg_machine_description);
  const char *key = irg_flag_text(arguments, "run-key", NULL);
  self->run.run_key = self->run_key = key ? irg_duplicate(key) : irg_detect_run_key(self->commit);
  self->run.shard_number = self->discovery.share.shard_number;
  self->run.shard_count = self->discovery.share.shard_count;
  self->run.is_spare_shard = self->sources.count == 0 && self->discovery.count_in_all_shards > 0;
  self->run.filter = self->options.filter;
  self->run.seed = (int64_t)self->options.cases.seed;
  self->run.dim = self->options.cases.dim;
}

void irg_session_note_history_failure(irg_session *session, const irg_error *error) {
  if (session->history_failed) return;
  session->history_failed = true;
  session->history_error = *error;
  irg_progress_warning(&session->progress, error->message);
}

static bool is_expected(irg_session *self, irg_result *result) {
  // It is there for the sake of the others.
  bool is_oracle = self->options.cases.has_oracle && result->backend == self->options.oracle &&
                   self->specs.count - self->options.has_control > 1 && result->oracle &&
                   strcmp(result->oracle, "backend") == 0;
  bool allowed = self->allowed[result->status] || (is_oracle && result->status == IRG_STATUS_WEAK);
  if (!self->expectations) return allowed;
  irg_case_outcome outcome = {expectations_label(self, result->backend),
                              result->case_name,
                              result->status,
                              result->phase,
                              result->message,
                              self->specs.items[result->backend].kind};
  if (self->updates_expectations) irg_expectations_update(self->expectations, &outcome, allowed);
  bool expected =
      irg_expectations_judge(self->expectations, &outcome, allowed, &result->expectation);
  int count = self->compares_builds ? self->specs.count : 0;
  for (int i = 0; i < 2 * count && !result->expectation; i++) {
    outcome.backend = i < count ? expectations_label(self, i) : self->specs.items[i - count].kind;
    expected = irg_expectations_judge(self->expectations, &outcome, allowed, &result->expectation);
  }
  return expected;
}

static void on_result(void *context, irg_result *result) {
  irg_session *self = context;
  result->expected = is_expected(self, result);
  irg_error error;
  if (self->history && !irg_history_add_result(self->history, &self->run, result, &error)) {
    irg_session_note_history_failure(self, &error);
  }
  if (!self->is_one_of_many) irg_progress_result(&self->progress, &self->run, result);
}

static void on_warning(void *context, const char *line) {
  irg_progress_warning(&((irg_session *)context)->progress, line);
}

static void on_file_done(void *context) {
  irg_progress_file_done(&((irg_session *)context)->progress);
}

// The machine's speed is probed throughout, since it can change within a run.
static void on_quiet(void *context) {
  irg_session *self = context;
  if (!self->history || (self->probed_ns && irg_now_ns() - self->probed_ns < PROBE_INTERVAL_NS))
    return;
  IRG_PUSH(self->probes_ns, irg_calibrate());
  self->probed_ns = irg_now_ns();
  self->run.calibration_ns = irg_median_ns(self->probes_ns.items, self->probes_ns.count);
  irg_error error;
  if (!irg_history_set_calibration(self->history, self->run.calibration_ns, &error)) {
    irg_session_note_history_failure(self, &error);
  }
}

static bool open_history(irg_session *self, irg_error *error) {
  self->history = irg_history_open(self->history_path, IRG_HISTORY_WRITE, error);
  IRG_TRY(self->history);
  return irg_report_files_spare(&self->files, self->history_path, "the history", error);
}

static bool heed_accelerators(irg_session *self, const irg_arguments *arguments, irg_error *error) {
  if (!irg_run_uses_accelerator(self->runner, &self->run)) return true;
  if (!irg_flag_text(arguments, "jobs", NULL)) self->options.jobs = IRG_JOBS_ON_ACCELERATOR;
  if (irg_flag_text(arguments, "machine", NULL)) return true;
  char *machine = irg_machine_with_accelerators(self->runner, &self->run, self->history, error);
  IRG_TRY(machine);
  free(self->machine);
  self->run.machine = self->machine = machine;
  return true;
}

static bool get_ready(irg_session *self, const irg_arguments *arguments, irg_error *error) {
  self->options.observer = (irg_run_observer){self, on_result, on_warning, on_file_done, on_quiet};
  self->progress = irg_progress_start(stderr, 0);
  IRG_TRY(read_flags(self, arguments, error));
  IRG_TRY(irg_report_files_read(arguments, &self->files, error));
  if (self->expectations_path) {
    self->expectations =
        irg_expectations_read(self->expectations_path, self->updates_expectations, error);
    IRG_TRY(self->expectations && irg_report_files_spare(&self->files, self->expectations_path,
                                                         "the expectations", error));
  }
  IRG_TRY(irg_find_share(arguments, &self->discovery, &self->sources, error) &&
          irg_report_files_spare_sources(arguments, &self->sources, error));
  self->runner = irg_runner_open(&self->options, &self->run, error);
  IRG_TRY(self->runner);
  describe_run(self, arguments);
  irg_warn_of_future(&self->run);
  IRG_TRY((!self->history_path || open_history(self, error)) &&
          heed_accelerators(self, arguments, error));
  return !self->history ||
         irg_history_begin_shard(self->history, &self->run, self->discovery.listing.text, error);
}

bool irg_session_open(irg_session *session, irg_error *error) {
  session->start_ns = irg_now_ns();
  return get_ready(session, session->arguments, error);
}

// Discovery refuses files of one name. But "a#b" can also be the function `b` of the file `a`.
static bool check_names_differ(const irg_run *run, irg_error *error) {
  irg_map seen = {0};
  bool ok = true;
  for (int i = 0; ok && i < run->results.count; i += run->backends.count) {
    const irg_result *result = &run->results.items[i];
    int earlier = irg_map_get(&seen, irg_view_of(result->case_name));
    ok = earlier == IRG_ABSENT ||
         irg_fail(error, "two cases are named '%s': in %s and in %s", result->case_name,
                  run->results.items[earlier].file, result->file);
    irg_map_put(&seen, irg_view_of(result->case_name), i);
  }
  irg_map_free(&seen);
  return ok;
}

bool irg_save_expectations(const irg_expectations *expectations, const char *path,
                           irg_error *error) {
  irg_expectation_changes changes;
  IRG_TRY(irg_expectations_save(expectations, &changes, error));
  irg_console console = irg_console_on(stderr);
  irg_console_write(&console, IRG_BOLD, path);
  fprintf(stderr, ": %d added, %d changed, %d removed.\n", changes.added, changes.changed,
          changes.removed);
  return true;
}

// One mistyped glob among several would leave its cases out in silence. A shard cannot know.
static void warn_of_idle_globs(irg_session *self) {
  const irg_results *results = &self->run.results;
  irg_words globs = irg_flag_values(self->arguments, "filter");
  for (int i = 0; results->count && self->run.shard_count <= 1 && i < globs.count; i++) {
    bool selects = false;
    for (int j = 0; j < results->count && !selects; j++)
      selects = irg_filter_selects(globs.items[i], results->items[j].case_name);
    if (selects) continue;
    irg_progress_warning(
        &self->progress,
        irg_phrase_of("warning: no case matches --filter '%s'", globs.items[i]).text);
  }
  free(globs.items);
}

void irg_session_run(irg_session *session) {
  // With the take that is under way at the deadline, the whole stays under three times the run.
  const double budget_factor = session->is_one_of_many ? 8 : 1.75;
  // Somebody waits for a check. A night has the time for the eight takes that a small step needs.
  const double least_budget_seconds =
      session->compares_builds && !session->is_one_of_many ? 10 : 30;
  int64_t start_ns = irg_now_ns();
  session->progress = irg_progress_start(stderr, session->sources.count);
  irg_runner_run(session->runner, &session->sources, &session->run.results);
  irg_progress_finish(&session->progress);
  int64_t now_ns = irg_now_ns();
  session->run.duration_ns = now_ns - start_ns;
  if (!session->filter) warn_of_idle_globs(session);
  if (session->budget_seconds < 0) {
    session->budget_seconds =
        fmax(budget_factor * 1e-9 * (double)(now_ns - session->start_ns), least_budget_seconds);
  }
  session->deadline_ns = now_ns + (int64_t)(1e9 * session->budget_seconds);
}

bool irg_session_has_budget(const irg_session *session) {
  return irg_now_ns() < session->deadline_ns;
}

bool irg_session_affords_round(const irg_session *session) {
  return irg_now_ns() + session->reopening_ns < session->deadline_ns;
}

void irg_session_begin_round(irg_session *session, int count) {
  double left = fmax(1e-9 * (double)(session->deadline_ns - irg_now_ns()), 0);
  if (!session->is_one_of_many || session->progress.console.is_terminal)
    irg_progress_step(&session->progress.console, left > 0 ? 1 - left / session->budget_seconds : 1,
                      irg_phrase_of("taking %s again in fresh processes; %.0f s of the budget left",
                                    irg_count_phrase(count, "case").text, left)
                          .text);
  int64_t start_ns = irg_now_ns();
  session->rounds++;
  irg_runner_begin_round(session->runner);
  session->reopening_ns = irg_now_ns() - start_ns;
  session->run.duration_ns += session->reopening_ns;
}

irg_results irg_session_retake(irg_session *session, irg_retake_request request) {
  int64_t start_ns = irg_now_ns();
  irg_results results = irg_runner_retake(session->runner, request);
  session->run.duration_ns += irg_now_ns() - start_ns;
  for (int i = 0; i < results.count; i++) {
    // One that was only timed has not shown that a listed failure is gone.
    irg_result *result = &results.items[i];
    result->expected =
        !request.chosen[i] || result->status >= IRG_STATUS_COMPILED || is_expected(session, result);
  }
  return results;
}

bool irg_session_finish(irg_session *session, irg_error *error) {
  irg_progress_finish(&session->progress);
  if (session->history && !session->history_failed)
    session->history_failed = !irg_history_finish_run(session->history, &session->history_error);
  irg_history_close(session->history);  // Before a closed pipe can cut us short.
  session->history = NULL;
  return (!session->updates_expectations ||
          irg_save_expectations(session->expectations, session->expectations_path, error)) &&
         check_names_differ(&session->run, error) &&
         (!session->history_failed ||
          irg_fail(error, "the run is only partly recorded: %s", session->history_error.message));
}

void irg_session_close(irg_session *session) {
  irg_history_close(session->history);
  irg_runner_close(session->runner);
  irg_run_free(&session->run);
  irg_sources_free(&session->sources);
  for (int i = 0; i < session->specs.count; i++) irg_backend_spec_free(&session->specs.items[i]);
  free(session->specs.items);
  irg_expectations_free(session->expectations);
  free(session->probes_ns.items);
  free(session->run_key);
  free(session->commit);
  free(session->branch);
  free(session->machine);
}
