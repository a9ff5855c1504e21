#include "triage/tester.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "case/influence.h"
#include "case/sitting.h"
#include "ir/print.h"
#include "result/cause.h"
#include "run/pack.h"
#include "triage/nonfinite.h"
#include "verdict/criterion.h"
#include "verdict/weakness.h"

bool irg_symptoms_agree(const irg_symptom *a, const irg_symptom *b) {
  // Further on, a diagnostic tends to quote types and names, which change as a program shrinks.
  enum { COMPARED_BYTES = 32 };
  if (a->status != b->status || a->phase != b->phase) return false;
  if (a->status != IRG_STATUS_ERROR && a->status != IRG_STATUS_UNSUPPORTED) return true;
  char *left = irg_cause_of(a->detail.message, IRG_CAUSE_ACROSS_CASES);
  char *right = irg_cause_of(b->detail.message, IRG_CAUSE_ACROSS_CASES);
  bool agree = strncmp(left, right, COMPARED_BYTES) == 0;
  free(left);
  free(right);
  return agree;
}

typedef enum { COMPILES, EXECUTES, EXECUTES_AGAIN } run_kind;

// Leaves the symptom a pass, in the phase `compare`, if there are outputs to judge.
static bool run_on_backend(irg_tester *tester, const irg_prepared *prepared, run_kind kind,
                           irg_shared_tensors *out_outputs, irg_symptom *out_symptom,
                           irg_error *error) {
  enum { REPEATS = 4 };
  irg_message program = IRG_MESSAGE(json_object());
  bool packed = irg_pack_program(prepared, &program, error);
  if (packed) {
    int count = kind == COMPILES ? 0 : tester->repeats ? REPEATS : 1;
    irg_execution run = kind == EXECUTES_AGAIN
                            ? irg_backend_run_again(tester->backend, &program, count)
                            : irg_backend_run(tester->backend, &program, count, NULL);
    irg_execution_map(&run, prepared->output_count, out_outputs);
    *out_symptom = (irg_symptom){run.failure.status, run.phase, .detail = run.failure.error};
  }
  irg_message_free(&program);
  return packed;
}

// If this kills the backend, the next run starts another.
static void end_run(irg_tester *tester) {
  if (!tester->keeps_executable) (void)!irg_backend_release(tester->backend, &(irg_failure){0});
  tester->run_count++;
}

// One bound for all elements must spare a good compiler, and still catch this one.
static double telling_bound(const irg_verdict *verdict) {
  double bound =
      verdict->widest_bound > 0 ? verdict->widest_bound : verdict->max_abs / verdict->budget_used;
  if (verdict->max_abs > 0 && verdict->budget_used > 1 && bound >= verdict->max_abs) {
    bound = 0.75 * verdict->max_abs;
  }
  return isfinite(bound) ? bound : 0;
}

static void take_verdict(const irg_verdict *verdict, irg_symptom *symptom) {
  symptom->status = verdict->status;
  irg_error_set(&symptom->detail, IRG_ERROR_INVALID, "%s", verdict->message);
  symptom->atol = telling_bound(verdict);
  symptom->budget_used = verdict->budget_used;
}

static void take_whole(const irg_function *function, const irg_prepared *prepared,
                       irg_subgraph *whole) {
  if (!whole) return;
  irg_subgraph_free(whole);
  irg_subgraph_begin(whole);
  *whole->function = *function;
  for (int i = 0; i < prepared->input_count; i++) {
    irg_subgraph_add_input(whole, prepared->inputs[i], prepared->is_weight[i]);
  }
}

static bool complete_sitting(irg_tester *tester, irg_sitting *sitting, irg_error *error) {
  for (const irg_task *task = NULL; (task = irg_sitting_next(sitting));) {
    irg_shared_tensors outputs = {0};
    irg_symptom symptom;
    IRG_TRY(run_on_backend(tester, &task->program,
                           task->reuses_executable ? EXECUTES_AGAIN : EXECUTES, &outputs, &symptom,
                           error));
    bool has_outputs = symptom.status == IRG_STATUS_PASS;
    bool goes_on =
        has_outputs || irg_task_may_be_declined(task->is_stage, task->is_optional, symptom.status);
    if (goes_on) irg_sitting_answer(sitting, has_outputs ? outputs.tensors : NULL);
    irg_shared_tensors_free(&outputs);
    if (!goes_on || irg_status_is_failure(irg_sitting_verdict(sitting)->status)) {
      take_whole(task->function, &task->program, tester->whole);
      (void)snprintf(tester->where, sizeof tester->where, "%s", task->title);
      (void)snprintf(tester->input_set, sizeof tester->input_set, "%s", task->input_set);
      tester->is_in_stage = task->is_stage;
    }
    if (goes_on) continue;
    tester->sought = symptom;
    return true;
  }
  take_verdict(irg_sitting_verdict(sitting), &tester->sought);
  return true;
}

bool irg_tester_try_case(irg_tester *tester, irg_case *test, const irg_prepared *prepared,
                         irg_error *error) {
  take_whole(irg_case_program(test)->main, prepared, tester->whole);
  tester->where[0] = tester->input_set[0] = '\0';
  tester->is_in_stage = false;
  irg_shared_tensors outputs = {0};
  bool ok = run_on_backend(tester, prepared, EXECUTES, &outputs, &tester->sought, error);
  if (ok && tester->sought.status == IRG_STATUS_PASS) {
    irg_sitting *sitting = irg_sitting_begin(test, tester->backend->examinee, outputs.tensors);
    ok = complete_sitting(tester, sitting, error);
    irg_sitting_free(sitting);
  }
  irg_shared_tensors_free(&outputs);
  end_run(tester);
  return ok;
}

irg_tester irg_tester_aside(const irg_tester *tester) {
  irg_tester aside = *tester;
  aside.observer.on_try = NULL;
  aside.weighs_criteria = aside.refuses_weak = false;
  aside.run_count = 0;
  return aside;
}

bool irg_tester_find_criterion(const irg_tester *tester, const irg_subgraph *subgraph,
                               irg_criterion *criterion, irg_error *error) {
  const irg_examinee *examinee = tester->backend ? &tester->backend->examinee : &(irg_examinee){0};
  irg_criterion_options options = {
      .numerics = irg_numerics_resolve(tester->numerics | examinee->declared, examinee->defaults) &
                  (irg_numerics_of_function(subgraph->function) | IRG_FINITE_ONLY)};
  IRG_TRY(
      irg_criterion_find(criterion, subgraph->function, subgraph->inputs.items, options, error));
  irg_criterion_override(criterion, tester->bounds);
  return true;
}

static bool is_weak(const irg_criterion *criterion) {
  const char *reason = NULL;
  return !irg_criterion_find_weakness(criterion, NULL, &reason, &(irg_error){0}) || reason;
}

static irg_wrong_output first_wrong_output(const irg_criterion *criterion,
                                           irg_tensor *const *outputs) {
  for (int i = 0; i < criterion->output_count; i++) {
    if (!outputs[i]) continue;
    irg_verdict own = {.status = IRG_STATUS_PASS};
    irg_tolerance_judge(criterion->tolerances[i], "output", outputs[i], NULL, &own);
    if (own.status == IRG_STATUS_FAIL) return (irg_wrong_output){true, i, telling_bound(&own)};
  }
  return (irg_wrong_output){0};
}

void irg_judge_subgraph(const irg_subgraph *subgraph, const irg_criterion *criterion,
                        irg_tensor *const *outputs, irg_symptom *symptom) {
  irg_tensor **comparable = irg_without_randomness(subgraph->function, outputs);
  unsigned made = 0;
  for (int i = 0; i < criterion->output_count; i++) {
    if (!comparable[i]) continue;
    made |= irg_nonfinite_kinds(outputs[i]) &
            ~irg_nonfinite_kinds(irg_tolerance_expected(criterion->tolerances[i]));
  }
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_criterion_judge(criterion, comparable, NULL, &verdict);
  take_verdict(&verdict, symptom);
  symptom->born = irg_nonfinite_name(made);
  if (verdict.status == IRG_STATUS_FAIL)
    symptom->output = first_wrong_output(criterion, comparable);
  free(comparable);
}

void irg_tester_find_wrong_output(irg_tester *tester, const irg_prepared *prepared) {
  const irg_subgraph *whole = tester->whole;
  if (tester->sought.status != IRG_STATUS_FAIL || tester->is_in_stage || prepared->output_count < 2)
    return;
  irg_prepared failing = *prepared;
  failing.inputs = whole->inputs.items;
  irg_criterion criterion = {0};
  irg_shared_tensors outputs = {0};
  irg_symptom symptom;
  if (irg_tester_find_criterion(tester, whole, &criterion, &(irg_error){0}) &&
      run_on_backend(tester, &failing, EXECUTES, &outputs, &symptom, &(irg_error){0}) &&
      symptom.status == IRG_STATUS_PASS) {
    irg_judge_subgraph(whole, &criterion, outputs.tensors, &symptom);
    tester->sought.output = symptom.output;
  }
  end_run(tester);
  irg_shared_tensors_free(&outputs);
  irg_criterion_free(&criterion);
}

// Free `text` once the program is no longer needed.
static irg_prepared program_of(const irg_tester *tester, const irg_subgraph *subgraph,
                               irg_text *text) {
  irg_print_program(subgraph->function, true, text);
  const irg_prepared *own = tester->as_written ? tester->as_written : &(irg_prepared){0};
  return (irg_prepared){
      .text = {text->data, text->length},
      .original = own->original,
      .input_facts = own->input_facts,
      .input_count = subgraph->inputs.count,
      .inputs = subgraph->inputs.items,
      .is_weight = subgraph->is_weight.items,
      .output_count = subgraph->function->body.yield_count,
  };
}

static bool examine(irg_tester *tester, const irg_subgraph *subgraph,
                    const irg_criterion *criterion, irg_symptom *out_symptom) {
  irg_text text = {0};
  irg_prepared prepared = program_of(tester, subgraph, &text);
  irg_shared_tensors outputs = {0};
  run_kind kind = tester->sought.phase == IRG_PHASE_COMPILE ? COMPILES
                  : tester->reuses_executable               ? EXECUTES_AGAIN
                                                            : EXECUTES;
  bool ok = run_on_backend(tester, &prepared, kind, &outputs, out_symptom, &(irg_error){0});
  end_run(tester);
  if (ok && out_symptom->status == IRG_STATUS_PASS && criterion) {
    irg_judge_subgraph(subgraph, criterion, outputs.tensors, out_symptom);
  }
  irg_shared_tensors_free(&outputs);
  free(text.data);
  return ok;
}

void irg_tester_seek(irg_tester *tester, const irg_subgraph *subgraph,
                     const irg_criterion *criterion) {
  irg_symptom symptom = {.status = IRG_STATUS_ERROR};
  tester->sought.phase = IRG_PHASE_COMPARE;
  examine(tester, subgraph, criterion, &symptom);
  tester->sought = symptom;
}

irg_symptom irg_tester_execute(irg_tester *tester, const irg_subgraph *subgraph,
                               irg_shared_tensors *out_outputs) {
  irg_text text = {0};
  irg_prepared prepared = program_of(tester, subgraph, &text);
  irg_symptom symptom = {.status = IRG_STATUS_ERROR};
  run_on_backend(tester, &prepared, EXECUTES, out_outputs, &symptom, &(irg_error){0});
  end_run(tester);
  free(text.data);
  return symptom;
}

static bool pack(const irg_tester *tester, const irg_subgraph *subgraph, irg_message *out_program,
                 irg_error *error) {
  irg_text text = {0};
  irg_prepared prepared = program_of(tester, subgraph, &text);
  *out_program = IRG_MESSAGE(json_object());
  bool ok = irg_pack_program(&prepared, out_program, error);
  free(text.data);
  return ok;
}

static bool find_errors(irg_tester *tester, const irg_rivalry *rivalry,
                        const irg_subgraph *subgraph, const irg_criterion *criterion,
                        irg_scores *out_scores, irg_error *error) {
  for (int side = 0; side < IRG_RIVALRY_SIDES; side++) {
    irg_tester own = irg_tester_aside(tester);
    own.backend = &rivalry->backends[side];
    irg_symptom symptom = {.status = IRG_STATUS_ERROR};
    if (!examine(&own, subgraph, criterion, &symptom) || symptom.phase != IRG_PHASE_COMPARE) {
      return irg_fail(error, "on %s its status is %s: %s", own.backend->spec->label,
                      irg_status_name(symptom.status), symptom.detail.message);
    }
    out_scores->values[side] = symptom.budget_used;
  }
  return true;
}

static irg_symptom symptom_of_rivalry(const irg_rivalry *rivalry, bool is_worse,
                                      irg_scores scores) {
  irg_symptom symptom = {is_worse ? IRG_STATUS_FAIL : IRG_STATUS_PASS, .phase = IRG_PHASE_COMPARE};
  if (is_worse) irg_rivalry_describe(rivalry, scores, &symptom.detail);
  return symptom;
}

static irg_symptom hold_against_rival(irg_tester *tester, const irg_subgraph *subgraph,
                                      const irg_criterion *criterion) {
  const irg_rivalry *rivalry = tester->rivalry;
  irg_scores scores = {0};
  irg_message program = IRG_NO_MESSAGE;
  bool is_worse =
      rivalry->measure == IRG_MEASURE_ACCURACY
          ? find_errors(tester, rivalry, subgraph, criterion, &scores, &(irg_error){0}) &&
                irg_is_less_accurate(scores)
          : pack(tester, subgraph, &program, &(irg_error){0}) &&
                irg_rivalry_is_slower(rivalry, &program, irg_subgraph_op_count(subgraph), &scores);
  irg_message_free(&program);
  tester->run_count++;
  return symptom_of_rivalry(rivalry, is_worse, scores);
}

bool irg_tester_try_rivalry(irg_tester *tester, irg_rivalry *rivalry, const irg_prepared *prepared,
                            irg_error *error) {
  irg_tester own = irg_tester_aside(tester);
  own.as_written = prepared;
  irg_criterion criterion = {0};
  irg_message program = IRG_NO_MESSAGE;
  bool is_worse = false;
  bool ok = false;
  if (rivalry->measure == IRG_MEASURE_ACCURACY) {
    ok = irg_tester_find_criterion(&own, tester->whole, &criterion, error) &&
         find_errors(&own, rivalry, tester->whole, &criterion, &rivalry->whole, error);
    is_worse = ok && irg_is_less_accurate(rivalry->whole);
  } else {
    ok = pack(&own, tester->whole, &program, error) &&
         irg_rivalry_time_whole(rivalry, &program, &is_worse, error);
  }
  irg_message_free(&program);
  irg_criterion_free(&criterion);
  tester->run_count++;
  rivalry->op_count = irg_subgraph_op_count(tester->whole);
  rivalry->wants_share = true;
  if (is_worse) {
    tester->sought = symptom_of_rivalry(rivalry, true, rivalry->whole);
    tester->rivalry = rivalry;
  }
  return ok;
}

bool irg_tester_try(irg_tester *tester, const irg_subgraph *subgraph) {
  bool is_timed = tester->rivalry && tester->rivalry->measure == IRG_MEASURE_LATENCY;
  bool needs_criterion =
      (tester->sought.phase == IRG_PHASE_COMPARE && !is_timed) || tester->weighs_criteria;
  irg_criterion criterion = {0};
  bool usable =
      !needs_criterion || irg_tester_find_criterion(tester, subgraph, &criterion, &(irg_error){0});
  bool weak = usable && tester->weighs_criteria && is_weak(&criterion);
  irg_symptom symptom;
  usable = usable && !(weak && tester->refuses_weak);
  if (usable && tester->rivalry) {
    symptom = hold_against_rival(tester, subgraph, &criterion);
  } else {
    usable = usable && examine(tester, subgraph, needs_criterion ? &criterion : NULL, &symptom);
  }
  irg_criterion_free(&criterion);
  tester->last_status = usable ? symptom.status : IRG_STATUS_ERROR;
  IRG_TRY(usable);

  bool fails = irg_symptoms_agree(&symptom, &tester->sought);
  symptom.is_weak = weak;
  if (fails) tester->latest = symptom;
  if (tester->observer.on_try)
    tester->observer.on_try(tester->observer.context, subgraph, fails ? &symptom : NULL);
  return fails;
}
