#include "run/runner.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/parallel.h"
#include "result/filter.h"
#include "run/attempt.h"
#include "run/suggest.h"

// A first take is of every case, and so must be cheap. A later one also pays for its processes and
// their compiles, which more samples make better use of.
static const irg_timing_plan first_turns = {250000000, .most_paired = 48};
static const irg_timing_plan later_turns = {600000000, .most_paired = 160};
enum { SPAN_NS = 50000000 };

// Where a case came from.
typedef struct {
  int source, index;
  char *name;
} origin;

typedef IRG_VECTOR(origin) origins;

typedef struct {
  irg_runner *runner;
  irg_examiner examiner;
  irg_backend *backends;
  const irg_source *source;          // The one at hand.
  const irg_retake_request *retake;  // NULL in the first take.
} job;

struct irg_runner {
  const irg_run_options *options;
  job *jobs;
  int job_count;
  // Jobs share it while they work. The one that is timing holds it alone.
  pthread_rwlock_t machine;
  pthread_mutex_t observer_lock;

  const irg_sources *sources;
  struct {
    irg_results results;
    origins origins;
  } * found;  // By source.
  origins origins;
  int rounds;
  char *control;
};

// How many backends have results.
static int candidate_count(const irg_runner *runner) {
  return runner->options->backend_count - runner->options->has_control;
}

static void warn(irg_runner *runner, const char *line) {
  const irg_run_observer *observer = &runner->options->observer;
  pthread_mutex_lock(&runner->observer_lock);
  observer->on_warning(observer->context, line);
  pthread_mutex_unlock(&runner->observer_lock);
}

static void publish(const job *self, irg_result *result) {
  irg_runner *runner = self->runner;
  const irg_run_observer *observer = &runner->options->observer;
  if (result->backend == candidate_count(runner)) return;
  irg_suggest_commands(runner->options, self->source, result);
  if (self->retake) return;
  pthread_mutex_lock(&runner->observer_lock);
  observer->on_result(observer->context, result);
  pthread_mutex_unlock(&runner->observer_lock);
}

// Adds a blank result for each backend, and returns the first.
static irg_result *add_results(const job *self, const irg_source *source, const char *name,
                               irg_results *results) {
  int first = results->count;
  int backend = 0;
  do {
    irg_result result = {
        .case_name = irg_duplicate(name),
        .file = irg_duplicate(source->path),
        .backend = backend,
        .max_abs = NAN,
        .budget_used = NAN,
    };
    IRG_PUSH(*results, result);
  } while (++backend < self->runner->options->backend_count);
  return &results->items[first];
}

static void fail_all(job *self, irg_result *results, irg_phase phase, const irg_failure *failure) {
  for (int backend = 0; backend < self->runner->options->backend_count; backend++) {
    irg_result_end(&results[backend], phase, failure);
    publish(self, &results[backend]);
  }
}

static void describe_program(const json_t *program, irg_result *result) {
  const char *generated = irg_json_get_text(program, "generated");
  result->oracle = irg_duplicate(irg_json_get_text(program, "oracle"));
  result->fingerprint = irg_duplicate(irg_json_get_text(program, "fingerprint"));
  result->generated = generated[0] ? irg_duplicate(generated) : NULL;
  result->generator_version = (int)irg_json_get_integer(program, "generator_version");
  const char *importer = irg_json_get_text(program, "importer");
  result->importer = importer[0] ? irg_duplicate(importer) : NULL;
  result->is_opaque =
      !json_is_null(json_object_get(json_object_get(program, "program"), "opacity"));
  result->is_cached = irg_json_get_bool(program, "cached");
  result->ops = json_incref(json_object_get(program, "ops"));
}

static irg_timing_plan plan_for(const job *self) {
  const irg_run_options *options = self->runner->options;
  irg_timing_plan plan = {0};
  if (options->backend_count > 1) plan = self->retake ? later_turns : first_turns;
  plan.span_ns = options->spreads_samples ? SPAN_NS : 0;
  plan.is_for_ratios = options->is_for_ratios;
  plan.profiles = options->profiles && !self->retake;
  plan.is_reversed = self->runner->rounds % 2;
  return plan;
}

static void time_alone(const job *self, irg_attempt *attempt) {
  irg_runner *runner = self->runner;
  pthread_rwlock_unlock(&runner->machine);
  pthread_rwlock_wrlock(&runner->machine);
  runner->options->observer.on_quiet(runner->options->observer.context);
  irg_attempt_time(attempt, plan_for(self));
  pthread_rwlock_unlock(&runner->machine);
  pthread_rwlock_rdlock(&runner->machine);
}

// What is not judged from the start counts as a match, until the outputs of its timing say
// otherwise.
static void check_or_presume(const job *self, irg_attempt *attempt, int backend, bool is_wanted) {
  bool is_control = backend == candidate_count(self->runner);
  if (is_wanted && !is_control && (!self->retake || self->retake->judges)) {
    irg_attempt_check(attempt, backend);
  } else {
    attempt->results[backend].status = is_wanted ? IRG_STATUS_PASS : IRG_STATUS_UNSUPPORTED;
  }
}

// A ratio to a control that is wrong would mean nothing, so the control concludes first.
static void hold_against_control(const job *self, irg_attempt *attempt) {
  int count = candidate_count(self->runner);
  const irg_result *control = &attempt->results[count];
  irg_attempt_conclude(attempt, count);
  for (irg_result *each = attempt->results; each < control; each++) {
    if (each->samples_ns.count && control->samples_ns.count)
      each->control_ratio = exp(irg_result_ratio(each, control).value);
  }
  if (!irg_status_is_failure(control->status) || self->retake) return;
  char *line = irg_format("warning: %s has no control, whose status is %s", control->case_name,
                          irg_status_name(control->status));
  warn(self->runner, line);
  free(line);
}

static void run_attempt(const job *self, irg_attempt *attempt) {
  irg_runner *runner = self->runner;
  int count = candidate_count(runner);
  bool *awaits_timing = IRG_NEW(bool, count);
  bool any_awaits = false;
  if (strcmp(irg_json_get_text(attempt->program->body, "oracle"), "backend") == 0)
    irg_attempt_consult(attempt, runner->options->oracle);
  for (int backend = 0; backend < count; backend++) {
    describe_program(attempt->program->body, &attempt->results[backend]);
    check_or_presume(self, attempt, backend, !self->retake || self->retake->chosen[backend]);
    awaits_timing[backend] = runner->options->bench && irg_attempt_is_timeable(attempt, backend);
    any_awaits |= awaits_timing[backend];
    if (!awaits_timing[backend]) publish(self, &attempt->results[backend]);
  }
  bool is_controlled = any_awaits && runner->options->has_control;
  if (is_controlled) check_or_presume(self, attempt, count, true);
  if (any_awaits) time_alone(self, attempt);
  if (is_controlled) hold_against_control(self, attempt);
  for (int backend = 0; backend < count; backend++) {
    if (!awaits_timing[backend]) continue;
    irg_attempt_conclude(attempt, backend);
    publish(self, &attempt->results[backend]);
  }
  free(awaits_timing);
}

static void run_case(job *self, int index, irg_result *results) {
  const irg_run_options *options = self->runner->options;
  irg_failure failure;
  irg_message program = IRG_NO_MESSAGE;
  if (!irg_examiner_load(&self->examiner, index, &options->cases, &failure)) {
    fail_all(self, results, IRG_PHASE_READ, &failure);
  } else if (!irg_examiner_prepare(&self->examiner, &program, &failure)) {
    fail_all(self, results, IRG_PHASE_REFERENCE, &failure);
  } else {
    irg_attempt attempt = {&self->examiner, &program, options->backend_count,
                           self->backends,  results,  .oracle = -1};
    run_attempt(self, &attempt);
  }
  irg_message_free(&program);
}

static void run_source(job *self, int source_index) {
  const char *filter = self->runner->options->filter;
  const irg_source *source = self->source = &self->runner->sources->items[source_index];
  irg_results *results = &self->runner->found[source_index].results;
  origins *places = &self->runner->found[source_index].origins;
  irg_strings suffixes = {0};
  irg_strings warnings = {0};
  irg_failure failure = {.status = IRG_STATUS_ERROR};
  bool opened = source->failure
                    ? irg_fail(&failure.error, "%s", source->failure)
                    : irg_examiner_open(&self->examiner, source, &suffixes, &warnings, &failure);
  if (!opened && irg_filter_names_file(filter, source->name)) {
    fail_all(self, add_results(self, source, source->name, results), IRG_PHASE_READ, &failure);
    IRG_PUSH(*places, (origin){source_index, 0, irg_duplicate(source->name)});
  }
  for (int index = 0; index < suffixes.count; index++) {
    char *name = irg_format("%s%s", source->name, suffixes.items[index]);
    if (irg_filter_selects(filter, name)) {
      for (int i = 0; i < warnings.count; i++) warn(self->runner, warnings.items[i]);
      irg_strings_free(&warnings);
      run_case(self, index, add_results(self, source, name, results));
      IRG_PUSH(*places, (origin){source_index, index, irg_duplicate(name)});
    }
    free(name);
  }
  irg_strings_free(&suffixes);
  irg_strings_free(&warnings);
}

static void work(void *context, int source, int thread) {
  irg_runner *runner = context;
  const irg_run_observer *observer = &runner->options->observer;
  pthread_rwlock_rdlock(&runner->machine);
  run_source(&runner->jobs[thread], source);
  pthread_mutex_lock(&runner->observer_lock);
  observer->on_file_done(observer->context);
  pthread_mutex_unlock(&runner->observer_lock);
  pthread_rwlock_unlock(&runner->machine);
}

// Leaves out the control's.
static void move_results(const irg_runner *runner, irg_results *from, irg_results *to) {
  for (int i = 0; i < from->count; i++) {
    if (from->items[i].backend < candidate_count(runner)) {
      IRG_PUSH(*to, from->items[i]);
    } else {
      irg_result_free(&from->items[i]);
    }
  }
  free(from->items);
}

void irg_runner_run(irg_runner *runner, const irg_sources *sources, irg_results *results) {
  runner->sources = sources;
  runner->found = irg_allocate(sources->count, sizeof *runner->found);
  irg_parallel_for(sources->count, IRG_MIN(runner->options->jobs, sources->count), work, runner);
  for (int i = 0; i < sources->count; i++) {
    move_results(runner, &runner->found[i].results, results);
    origins *places = &runner->found[i].origins;
    for (int j = 0; j < places->count; j++) IRG_PUSH(runner->origins, places->items[j]);
    free(places->items);
  }
  free(runner->found);
}

static void warn_of_closing(irg_runner *runner, const char *what, const irg_failure *failure) {
  char *line = irg_format("warning: closing %s: %s", what, failure->error.message);
  warn(runner, line);
  free(line);
}

// One that does not open again says so when it is next asked to compile.
static void reopen(void *context, int backend, int thread) {
  (void)thread;
  irg_runner *runner = context;
  irg_failure failure;
  for (job *each = runner->jobs; each < runner->jobs + runner->job_count; each++) {
    if (!irg_worker_stop(&each->backends[backend].worker, &failure))
      warn_of_closing(runner, runner->options->backends[backend].label, &failure);
  }
  (void)!irg_backend_open(&runner->jobs[0].backends[backend], &failure);
}

void irg_runner_begin_round(irg_runner *runner) {
  runner->rounds++;
  irg_parallel_for(runner->options->backend_count, runner->options->backend_count, reopen, runner);
}

irg_results irg_runner_retake(irg_runner *runner, irg_retake_request request) {
  const origin *place = &runner->origins.items[request.index];
  job *self = &runner->jobs[0];
  self->retake = &request;
  self->source = &runner->sources->items[place->source];
  irg_results all = {0};
  irg_result *results = add_results(self, self->source, place->name, &all);
  irg_strings suffixes = {0};
  irg_strings warnings = {0};  // They have been given.
  irg_failure failure;
  pthread_rwlock_rdlock(&runner->machine);
  if (irg_examiner_open(&self->examiner, self->source, &suffixes, &warnings, &failure)) {
    run_case(self, place->index, results);
  } else {
    fail_all(self, results, IRG_PHASE_READ, &failure);
  }
  pthread_rwlock_unlock(&runner->machine);
  irg_strings_free(&suffixes);
  irg_strings_free(&warnings);
  self->retake = NULL;
  irg_results candidates = {0};
  move_results(runner, &all, &candidates);
  return candidates;
}

static irg_runner *new_runner(const irg_run_options *options) {
  irg_runner *runner = IRG_NEW(irg_runner, 1);
  runner->options = options;
  pthread_mutex_init(&runner->observer_lock, NULL);
  // By default, a job that waits to time would starve while the others have work.
  pthread_rwlockattr_t attributes;
  pthread_rwlockattr_init(&attributes);
  pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
  pthread_rwlock_init(&runner->machine, &attributes);
  pthread_rwlockattr_destroy(&attributes);

  runner->job_count = options->jobs;
  runner->jobs = IRG_NEW(job, options->jobs);
  for (job *each = runner->jobs; each < runner->jobs + options->jobs; each++) {
    each->runner = runner;
    each->examiner = irg_examiner_with(&options->cases.importers, options->timeout_ns);
    each->backends = IRG_NEW(irg_backend, options->backend_count);
    for (int i = 0; i < options->backend_count; i++) {
      each->backends[i] = irg_backend_for(&options->backends[i], options->timeout_ns);
    }
  }
  return runner;
}

typedef struct {
  irg_backend *backend;
  bool is_open;
  irg_error error;
} opening;

static void open_one(void *context, int index, int thread) {
  (void)thread;
  opening *self = (opening *)context + index;
  self->is_open = irg_backend_require(self->backend, &self->error);
}

// Side by side, since jaxlib takes over a second to start.
static bool open_all(irg_backend *backends, int count, irg_error *error) {
  opening *openings = IRG_NEW(opening, count);
  for (int i = 0; i < count; i++) openings[i].backend = &backends[i];
  irg_parallel_for(count, count, open_one, openings);
  int opened = 0;
  while (opened < count && openings[opened].is_open) opened++;
  if (opened < count) *error = openings[opened].error;
  free(openings);
  return opened == count;
}

irg_runner *irg_runner_open(const irg_run_options *options, irg_run *run, irg_error *error) {
  irg_runner *runner = new_runner(options);
  if (!open_all(runner->jobs[0].backends, options->backend_count, error)) {
    irg_runner_close(runner);
    return NULL;
  }
  for (int i = 0; i < options->backend_count; i++) {
    const irg_backend *backend = &runner->jobs[0].backends[i];
    const irg_backend_spec *spec = backend->spec;
    if (i == candidate_count(runner)) {
      run->control = runner->control = irg_format("%s %s%s%s", spec->kind, backend->version,
                                                  spec->options[0] ? ", " : "", spec->options);
      continue;
    }
    IRG_PUSH(run->backends, (irg_backend_record){spec->label, spec->kind, spec->options,
                                                 backend->version, backend->emulated,
                                                 backend->runtime[0] ? backend->runtime : NULL});
  }
  return runner;
}

const char *irg_runner_device(const irg_runner *runner, int backend) {
  return runner->jobs[0].backends[backend].device;
}

void irg_runner_close(irg_runner *runner) {
  if (!runner) return;
  const irg_run_options *options = runner->options;
  for (job *each = runner->jobs; each < runner->jobs + runner->job_count; each++) {
    irg_failure failure;
    if (!irg_worker_stop(&each->examiner.worker, &failure)) {
      warn_of_closing(runner, "the examiner", &failure);
    }
    for (int i = 0; i < options->backend_count; i++) {
      if (irg_backend_close(&each->backends[i], &failure)) continue;
      warn_of_closing(runner, options->backends[i].label, &failure);
    }
    free(each->backends);
  }
  pthread_rwlock_destroy(&runner->machine);
  pthread_mutex_destroy(&runner->observer_lock);
  for (int i = 0; i < runner->origins.count; i++) free(runner->origins.items[i].name);
  free(runner->origins.items);
  free(runner->control);
  free(runner->jobs);
  free(runner);
}
