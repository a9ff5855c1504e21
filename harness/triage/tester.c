#include "triage/tester.h"

#include <math.h>
#include <string.h>

#include "case/randomness.h"
#include "ir/print.h"
#include "result/cause.h"
#include "triage/nonfinite.h"
#include "verdict/criterion.h"
#include "verdict/work.h"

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

// Leaves the symptom a pass, in the phase `compare`, if there are outputs to judge.
static bool run_on_backend(irg_tester *tester, const irg_prepared *prepared, bool executes,
                           irg_shared_tensors *out_outputs, irg_symptom *out_symptom,
                           irg_error *error) {
  enum { REPEATS = 4 };
  irg_message program = {json_object(), IRG_NO_MEMFD};
  bool packed = irg_pack_program(prepared, &program, error);
  if (packed) {
    int count = !executes ? 0 : tester->repeats ? REPEATS : 1;
    irg_execution run = irg_backend_run(tester->backend, &program, count, NULL);
    irg_execution_map(&run, prepared->output_count, out_outputs);
    *out_symptom = (irg_symptom){run.failure.status, run.phase, .detail = run.failure.error};
    // If this kills it, the next run starts another.
    (void)!irg_backend_release(tester->backend, &run.failure);
    tester->run_count++;
  }
  irg_message_free(&program);
  return packed;
}

static void take_verdict(const irg_verdict *verdict, irg_symptom *symptom) {
  symptom->status = verdict->status;
  irg_error_set(&symptom->detail, IRG_ERROR_INVALID, "%s", verdict->message);
  double bound = verdict->max_abs / verdict->budget_used;
  symptom->atol = isfinite(bound) ? bound : 0;
}

bool irg_tester_try_case(irg_tester *tester, const irg_case *test, const irg_prepared *prepared,
                         irg_error *error) {
  irg_shared_tensors outputs = {0};
  bool ok = run_on_backend(tester, prepared, true, &outputs, &tester->sought, error);
  if (ok && tester->sought.status == IRG_STATUS_PASS) {
    irg_verdict verdict;
    irg_case_judge(test, outputs.tensors, tester->backend->is_reference, &verdict);
    take_verdict(&verdict, &tester->sought);
  }
  irg_shared_tensors_free(&outputs);
  return ok;
}

static bool find_criterion(const irg_tester *tester, const irg_subgraph *subgraph,
                           irg_criterion *criterion) {
  irg_error ignored;
  irg_tensor *const *inputs = subgraph->inputs.items;
  irg_reference *reference = irg_reference_compile(subgraph->function, &ignored);
  bool ok = reference &&
            irg_criterion_find_truth(criterion, subgraph->function, reference, inputs, &ignored) &&
            irg_criterion_find_tolerances(criterion, reference, inputs,
                                          irg_estimate_work(subgraph->function, inputs), &ignored);
  if (ok) irg_criterion_override(criterion, tester->bounds);
  irg_reference_free(reference);
  return ok;
}

static bool is_weak(const irg_criterion *criterion) {
  const char *reason = NULL;
  return !irg_criterion_find_weakness(criterion, NULL, &reason, &(irg_error){0}) || reason;
}

static void judge(const irg_subgraph *subgraph, const irg_criterion *criterion,
                  irg_tensor *const *outputs, irg_symptom *symptom) {
  const irg_region *body = &subgraph->function->body;
  uint8_t *randomness = irg_trace_randomness(subgraph->function);
  irg_tensor **comparable = IRG_NEW(irg_tensor *, body->yield_count);
  unsigned made = 0;
  for (int i = 0; i < body->yield_count; i++) {
    if (randomness[body->yields[i]]) continue;
    comparable[i] = outputs[i];
    made |= irg_nonfinite_kinds(outputs[i]) &
            ~irg_nonfinite_kinds(irg_tolerance_expected(criterion->tolerances[i]));
  }
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_criterion_judge(criterion, comparable, NULL, &verdict);
  take_verdict(&verdict, symptom);
  symptom->born = irg_nonfinite_name(made);
  free(comparable);
  free(randomness);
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
  bool executes = tester->sought.phase != IRG_PHASE_COMPILE;
  bool ok = run_on_backend(tester, &prepared, executes, &outputs, out_symptom, &(irg_error){0});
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
