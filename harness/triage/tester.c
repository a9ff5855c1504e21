#include "triage/tester.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "case/influence.h"
#include "case/sitting.h"
#include "ir/print.h"
#include "result/cause.h"
#include "triage/nonfinite.h"
#include "verdict/criterion.h"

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
  (void)!irg_backend_release(tester->backend, &(irg_failure){0});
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
    if (!goes_on || irg_sitting_verdict(sitting)->status < IRG_STATUS_WEAK) {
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

static bool find_criterion(const irg_tester *tester, const irg_subgraph *subgraph,
                           irg_criterion *criterion) {
  const irg_examinee *examinee = &tester->backend->examinee;
  irg_criterion_options options = {
      .numerics = irg_numerics_resolve(tester->numerics | examinee->declared, examinee->defaults) &
                  (irg_numerics_of_function(subgraph->function) | IRG_FINITE_ONLY)};
  IRG_TRY(irg_criterion_find(criterion, subgraph->function, subgraph->inputs.items, options,
                             &(irg_error){0}));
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

static void judge(const irg_subgraph *subgraph, const irg_criterion *criterion,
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
  if (find_criterion(tester, whole, &criterion) &&
      run_on_backend(tester, &failing, EXECUTES, &outputs, &symptom, &(irg_error){0}) &&
      symptom.status == IRG_STATUS_PASS) {
    judge(whole, &criterion, outputs.tensors, &symptom);
    tester->sought.output = symptom.output;
  }
  end_run(tester);
  irg_shared_tensors_free(&outputs);
  irg_criterion_free(&criterion);
}

static bool examine(irg_tester *tester, const irg_subgraph *subgraph,
                    const irg_criterion *criterion, irg_symptom *out_symptom) {
  irg_text text = {0};
  irg_print_program(subgraph->function, true, &text);
  irg_prepared prepared = {
      .text = {text.data, text.length},
      .input_count = subgraph->inputs.count,
      .inputs = subgraph->inputs.items,
      .is_weight = subgraph->is_weight.items,
      .output_count = subgraph->function->body.yield_count,
  };
  irg_shared_tensors outputs = {0};
  run_kind kind = tester->sought.phase == IRG_PHASE_COMPILE ? COMPILES : EXECUTES;
  bool ok = run_on_backend(tester, &prepared, kind, &outputs, out_symptom, &(irg_error){0});
  end_run(tester);
  if (ok && out_symptom->status == IRG_STATUS_PASS && criterion) {
    judge(subgraph, criterion, outputs.tensors, out_symptom);
  }
  irg_shared_tensors_free(&outputs);
  free(text.data);
  return ok;
}

bool irg_tester_try(irg_tester *tester, const irg_subgraph *subgraph) {
  bool needs_criterion = tester->sought.phase == IRG_PHASE_COMPARE || tester->weighs_criteria;
  irg_criterion criterion = {0};
  bool usable = !needs_criterion || find_criterion(tester, subgraph, &criterion);
  bool weak = usable && tester->weighs_criteria && is_weak(&criterion);
  irg_symptom symptom;
  usable = usable && !(weak && tester->refuses_weak) &&
           examine(tester, subgraph, needs_criterion ? &criterion : NULL, &symptom);
  irg_criterion_free(&criterion);
  IRG_TRY(usable);

  bool fails = irg_symptoms_agree(&symptom, &tester->sought);
  symptom.is_weak = weak;
  if (fails) tester->latest = symptom;
  tester->observer.on_try(tester->observer.context, subgraph, fails ? &symptom : NULL);
  return fails;
}
