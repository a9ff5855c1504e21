#include "run/attempt.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "case/sitting.h"
#include "verdict/mismatch.h"

enum {
  SHORTEST_SAMPLE_NS = 10000,
  SAMPLING_BUDGET_NS = 2000000000,
  FEWEST_SAMPLES = 3,
  MOST_SAMPLES = 12,
  // A shorter turn would mostly measure its worker waking up, so it starts with unrecorded samples.
  SHORT_TURN_NS = 1000000,
  WAKING_SAMPLES = 3,
  // Within a longer one, the scheduler itself moves threads.
  STICKY_TURN_NS = 10000000,
  // For a ratio, a turn has enough timings that one is likely to be undisturbed.
  RATIO_TURN_NS = 16000000,
  RATIO_TIMINGS = 8,
};

irg_sampling irg_sampling_for(irg_pace pace, irg_timing_plan plan) {
  int64_t estimate_ns = IRG_MAX(pace.execution_ns, 1);
  int64_t batch = IRG_CEIL_DIV(SHORTEST_SAMPLE_NS, estimate_ns);
  int64_t sample_ns = IRG_MAX(pace.call_ns, estimate_ns) + (batch - 1) * estimate_ns;
  int64_t discarded_ns = pace.has_series ? batch * estimate_ns : sample_ns;
  int64_t discarded = sample_ns < SHORT_TURN_NS ? WAKING_SAMPLES : 0;
  int64_t turn_ns = sample_ns;
  if (plan.is_for_ratios) {
    discarded = IRG_CLAMP(RATIO_TURN_NS / discarded_ns, 1, RATIO_TIMINGS) - 1;
    turn_ns += discarded * discarded_ns;
  }
  int64_t count = IRG_CLAMP(SAMPLING_BUDGET_NS / estimate_ns, FEWEST_SAMPLES, MOST_SAMPLES);
  count = IRG_MAX(count, IRG_MIN(plan.paired_ns / turn_ns, plan.most_paired));
  // The time between samples is filled with more of the same, since a core that rests goes cold.
  int64_t filling = IRG_CEIL_DIV(plan.span_ns, count * sample_ns) - 1;
  return (irg_sampling){(int)batch, (int)IRG_MAX(filling, discarded), (int)count,
                        plan.is_for_ratios && !pace.has_series && sample_ns < STICKY_TURN_NS};
}

// As far as the backend goes.
static bool matched(irg_status status) {
  return status == IRG_STATUS_PASS || status == IRG_STATUS_WEAK || status == IRG_STATUS_COMPILED;
}

void irg_result_end(irg_result *result, irg_phase phase, const irg_failure *failure) {
  result->status = failure->status;
  result->phase = phase;
  free(result->message);
  result->message = failure->error.message[0] ? irg_duplicate(failure->error.message) : NULL;
  if (matched(result->status)) return;
  result->has_detects = false;
  result->samples_ns.count = result->quickest_ns.count = 0;
  result->batch = 0;
  result->control_ratio = 0;
  IRG_EACH_COST(cost)
    if (cost != IRG_MEASURE_COMPILE_TIME) result->costs[cost] = 0;
}

// `occasion` is NULL, or says at what later stage a backend that had matched went wrong.
static void blame(irg_attempt *attempt, int backend, irg_phase phase, const char *occasion,
                  irg_failure *failure) {
  if (occasion) irg_error_prefix(&failure->error, "%s", occasion);
  // What it did once, it supports: this must not pass for a known gap.
  if (occasion && failure->status == IRG_STATUS_UNSUPPORTED) failure->status = IRG_STATUS_ERROR;
  const char *command = attempt->backends[backend].worker.reproduce;
  if (command && !attempt->results[backend].reproduce) {
    attempt->results[backend].reproduce = irg_duplicate(command);
  }
  irg_examiner_explain(attempt->examiner, &failure->error);
  irg_result_end(&attempt->results[backend], phase, failure);
}

// Runs one task of a sitting. If that ends the sitting, `execution` says how.
static bool perform(irg_attempt *attempt, int backend, const irg_message *task,
                    irg_execution *execution) {
  irg_backend *candidate = &attempt->backends[backend];
  const json_t *facts = task->body;
  *execution = irg_json_get_bool(facts, "reuses_executable")
                   ? irg_backend_run_again(candidate, task, 1)
                   : irg_backend_run(candidate, task, 1, NULL);
  irg_failure *failure = &execution->failure;
  bool goes_on = failure->status == IRG_STATUS_PASS ||
                 irg_task_may_be_declined(irg_json_get_bool(facts, "is_stage"),
                                          irg_json_get_bool(facts, "is_optional"), failure->status);
  if (failure->status != IRG_STATUS_PASS) irg_memfd_close(&execution->outputs);
  if (goes_on) {
    execution->phase = IRG_PHASE_COMPARE;
    goes_on = irg_examiner_answer(attempt->examiner, execution->outputs, failure);
  } else {
    irg_error_prefix(&failure->error, "%s", irg_json_get_text(facts, "title"));
    attempt->results[backend].input_set = irg_duplicate(irg_json_get_text(facts, "input_set"));
  }
  irg_memfd_close(&execution->outputs);
  return goes_on;
}

// Takes the backend through further input sets and stages, for as long as it passes.
static bool complete_sitting(irg_attempt *attempt, int backend, irg_execution *execution,
                             irg_verdict *verdict) {
  for (bool goes_on = true; goes_on;) {
    irg_message task = IRG_NO_MESSAGE;
    if (!irg_examiner_next(attempt->examiner, &task, verdict, &execution->failure)) {
      execution->phase = IRG_PHASE_REFERENCE;
      return false;
    }
    goes_on = json_object_get(task.body, "title") != NULL;
    bool ok = !goes_on || perform(attempt, backend, &task, execution);
    irg_message_free(&task);
    IRG_TRY(ok);
  }
  return true;
}

// A module's own checks and the user's bounds are no yardstick of ours.
static char *yardstick_of(const irg_verdict *verdict) {
  if (!verdict->has_derived_bounds) return NULL;
  return irg_format("%d%s%s", IRG_BOUNDS_VERSION, verdict->allowed ? " " : "",
                    irg_numerics_named(verdict->allowed, ",").text);
}

static void record_verdict(const irg_verdict *verdict, irg_result *result) {
  free(result->yardstick);
  result->yardstick = yardstick_of(verdict);
  result->max_abs = verdict->max_abs;
  result->budget_used = verdict->budget_used;
  result->has_detects = matched(verdict->status) && !isnan(verdict->detects);
  result->detects = result->has_detects ? verdict->detects : 0;
  free(result->needed);
  result->needed =
      verdict->needed ? irg_duplicate(irg_numerics_named(verdict->needed, ",").text) : NULL;
  if (verdict->status == IRG_STATUS_FAIL) {
    result->input_set = irg_duplicate(verdict->input_set[0] ? verdict->input_set : IRG_FIRST_SET);
  }
}

// A compiler gets the original of a sharded program only if it runs it sharded.
static void note_omissions(const irg_attempt *attempt, int backend, irg_verdict *verdict) {
  int64_t omissions = irg_json_get_integer(attempt->program->body, "omissions");
  const char *source = attempt->results[backend].source;
  if (omissions & IRG_OMITS_LOWERING && strstr(verdict->message, IRG_ORACLES_DISAGREE))
    irg_verdict_add(verdict, "the importer lowered it, and may be at fault");
  if (!matched(verdict->status)) return;
  if (omissions & IRG_OMITS_LOWERING &&
      strcmp(irg_json_get_text(attempt->program->body, "oracle"), "stored") != 0)
    irg_verdict_add(verdict, "only stored outputs can check how the importer lowered it");
  if (omissions & IRG_OMITS_SHARDINGS && !(source && strcmp(source, "original") == 0))
    irg_verdict_add(verdict, "it ran on one device, without its shardings");
  if (omissions & IRG_OMITS_CALLBACKS) irg_verdict_add(verdict, "its host callbacks were left out");
  if (omissions & IRG_OMITS_MUTATION)
    irg_verdict_add(verdict, "what it leaves in the arguments that it mutates is not judged");
  if (omissions & IRG_OMITS_WEIGHTS)
    irg_verdict_add(verdict, "no archive was found, so its named weights were generated");
  if (omissions & IRG_OMITS_PARAMETERS)
    irg_verdict_add(verdict, "it names no weights, so the parameters were not used");
  if (omissions & IRG_OMITS_IO_JSON)
    irg_verdict_add(verdict, "its run_module_io.json was not read");
}

static void judge_outputs(irg_attempt *attempt, int backend, irg_execution execution,
                          const char *occasion) {
  irg_failure *failure = &execution.failure;
  irg_verdict verdict;
  bool judged =
      failure->status == IRG_STATUS_PASS &&
      irg_examiner_judge(attempt->examiner, execution.outputs, attempt->backends[backend].examinee,
                         !occasion, &verdict, failure);
  irg_memfd_close(&execution.outputs);
  if (judged && matched(verdict.status)) {
    // A second match changes nothing, so that a result is the same with and without timing.
    if (occasion) return;
    judged = complete_sitting(attempt, backend, &execution, &verdict);
  }
  if (judged && backend == attempt->oracle && verdict.status == IRG_STATUS_PASS) {
    verdict.status = IRG_STATUS_WEAK;
    (void)snprintf(verdict.message, sizeof verdict.message, "the oracle was compared with itself");
  }
  if (judged) {
    note_omissions(attempt, backend, &verdict);
    record_verdict(&verdict, &attempt->results[backend]);
    failure->status = verdict.status;
    irg_fail(&failure->error, "%s", verdict.message);
  }
  blame(attempt, backend, execution.phase, occasion, failure);
}

// A failure here does not replace an earlier one.
static void release(irg_attempt *attempt, int backend) {
  irg_failure failure;
  if (irg_backend_release(&attempt->backends[backend], &failure)) return;
  irg_status status = attempt->results[backend].status;
  if (matched(status) || status == IRG_STATUS_UNSUPPORTED) {
    blame(attempt, backend, IRG_PHASE_EXECUTE, NULL, &failure);
  }
}

// Whatever goes wrong here does so again when the backend is checked.
void irg_attempt_consult(irg_attempt *attempt, int backend) {
  irg_backend *oracle = &attempt->backends[backend];
  irg_execution execution = irg_backend_run(oracle, attempt->program, 1, NULL);
  attempt->oracle = backend;
  if (execution.failure.status == IRG_STATUS_PASS)
    (void)!irg_examiner_adopt(attempt->examiner, execution.outputs, &execution.failure);
  irg_memfd_close(&execution.outputs);
  (void)!irg_backend_release(oracle, &execution.failure);
}

void irg_attempt_check(irg_attempt *attempt, int backend) {
  // Other jobs are running, so its times are not kept.
  irg_execution execution =
      irg_backend_run(&attempt->backends[backend], attempt->program, 1, &attempt->results[backend]);
  judge_outputs(attempt, backend, execution, NULL);
  release(attempt, backend);
}

bool irg_attempt_is_timeable(const irg_attempt *attempt, int backend) {
  return matched(attempt->results[backend].status) && !attempt->backends[backend].emulated;
}

static const char while_timed[] = "while being timed";

static irg_sampling get_ready(irg_attempt *attempt, int backend, irg_timing_plan plan) {
  irg_backend *candidate = &attempt->backends[backend];
  irg_result *result = &attempt->results[backend];
  irg_failure failure;
  irg_pace pace;
  if (!irg_backend_compile(candidate, attempt->program, true,
                           &result->costs[IRG_MEASURE_COMPILE_TIME], &failure)) {
    blame(attempt, backend, IRG_PHASE_COMPILE, while_timed, &failure);
  } else if (candidate->compiles_only) {
    if (!irg_backend_report(candidate, true, result, &failure)) {
      blame(attempt, backend, IRG_PHASE_COMPILE, while_timed, &failure);
    }
  } else if (!irg_backend_warm_up(candidate, plan.is_for_ratios, &pace, &failure)) {
    blame(attempt, backend, IRG_PHASE_EXECUTE, while_timed, &failure);
  } else {
    irg_sampling sampling = irg_sampling_for(pace, plan);
    result->batch = sampling.batch;
    return sampling;
  }
  return (irg_sampling){0};
}

static void take_turn(irg_attempt *attempt, int backend, const irg_sampling *sampling, int core) {
  irg_backend *candidate = &attempt->backends[backend];
  irg_result *result = &attempt->results[backend];
  if (!irg_attempt_is_timeable(attempt, backend) || result->samples_ns.count >= sampling->count)
    return;
  irg_failure failure;
  irg_sample_request request = {sampling->discarded, core, sampling->deals_threads};
  bool ok = irg_backend_sample(candidate, request, result, &failure) &&
            (result->samples_ns.count < sampling->count ||
             irg_backend_report(candidate, true, result, &failure));
  if (!ok) blame(attempt, backend, IRG_PHASE_EXECUTE, while_timed, &failure);
}

// Another core that we may use, if there is one. Pairs of rounds alternate between two, so that no
// backend keeps a lucky placement of its threads.
static int neighbour_of(int core) {
  cpu_set_t allowed;
  if (core < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return core;
  for (int distance = 1; distance < CPU_SETSIZE; distance++) {
    if (CPU_ISSET(core ^ distance, &allowed)) return core ^ distance;
  }
  return core;
}

// The quickest of more timings would be quicker by luck alone.
static void even_out(irg_sampling *samplings, int count) {
  int fewest = INT_MAX;
  for (int i = 0; i < count; i++) {
    if (samplings[i].count) fewest = IRG_MIN(fewest, samplings[i].discarded);
  }
  for (int i = 0; i < count; i++) samplings[i].discarded = fewest;
}

irg_round irg_round_of(int round, irg_timing_plan plan) {
  return (irg_round){__builtin_parity((unsigned)round) != plan.is_reversed, round / 2 % 2};
}

static void add_breakdown(irg_attempt *attempt, int backend) {
  irg_result *result = &attempt->results[backend];
  if (!result->samples_ns.count) return;
  irg_failure failure;
  json_t *profile = irg_backend_profile(&attempt->backends[backend], false, &failure);
  json_t *kernels = json_object_get(profile, "kernels");
  if (json_array_size(kernels)) result->breakdown = json_incref(kernels);
  if (!profile) blame(attempt, backend, IRG_PHASE_EXECUTE, "while being profiled", &failure);
  json_decref(profile);
}

void irg_attempt_time(irg_attempt *attempt, irg_timing_plan plan) {
  int count = attempt->backend_count;
  irg_sampling *samplings = IRG_NEW(irg_sampling, count);
  int rounds = 0;
  for (int turn = 0; turn < count; turn++) {
    int backend = plan.is_reversed ? count - 1 - turn : turn;
    if (irg_attempt_is_timeable(attempt, backend))
      samplings[backend] = get_ready(attempt, backend, plan);
    rounds = IRG_MAX(rounds, samplings[backend].count);
  }
  if (plan.is_for_ratios) even_out(samplings, count);
  int core = sched_getcpu();
  const int cores[] = {core, neighbour_of(core)};
  for (int i = 0; i < rounds; i++) {
    irg_round round = irg_round_of(i, plan);
    for (int turn = 0; turn < count; turn++) {
      int backend = round.is_reversed ? count - 1 - turn : turn;
      take_turn(attempt, backend, &samplings[backend], cores[round.core]);
    }
  }
  free(samplings);
  for (int backend = 0; plan.profiles && backend < count; backend++)
    add_breakdown(attempt, backend);
}

void irg_attempt_conclude(irg_attempt *attempt, int backend) {
  const irg_result *result = &attempt->results[backend];
  if (result->samples_ns.count) {
    judge_outputs(attempt, backend, irg_backend_fetch(&attempt->backends[backend]),
                  "after repeated executions");
  }
  if (result->costs[IRG_MEASURE_COMPILE_TIME]) release(attempt, backend);
}
