#include "triage/probe.h"

#include <math.h>
#include <string.h>

#include "case/randomness.h"
#include "ir/print.h"
#include "triage/nonfinite.h"
#include "verdict/rule.h"
#include "verdict/work.h"

bool irg_symptoms_agree(const irg_symptom *a, const irg_symptom *b) {
  // Further on, a diagnostic tends to quote types and names, which change as a program shrinks.
  enum { COMPARED_BYTES = 32 };
  if (a->status != b->status || a->phase != b->phase) return false;
  if (a->status != IRG_STATUS_ERROR && a->status != IRG_STATUS_UNSUPPORTED) return true;
  char *left = irg_cause_of(a->detail.message);
  char *right = irg_cause_of(b->detail.message);
  bool agree = strncmp(left, right, COMPARED_BYTES) == 0;
  free(left);
  free(right);
  return agree;
}

static bool fetch_outputs(irg_backend *backend, int count, irg_parcel_contents *out_outputs,
                          irg_setback *setback) {
  int parcel = IRG_NO_PARCEL;
  IRG_TRY(irg_backend_fetch(backend, &parcel, setback));
  bool ok = irg_parcel_unpack(parcel, out_outputs, &setback->error) &&
            (out_outputs->count == count ||
             irg_fail(&setback->error, "the backend gave too few or too many outputs"));
  irg_parcel_close(&parcel);
  return ok || irg_setback_from_error(setback);
}

static bool execute(const irg_prober *prober, irg_setback *setback) {
  enum { REPEATS = 4 };
  int64_t ns = 0;
  for (int i = 0; i < (prober->repeats ? REPEATS : 1); i++) {
    IRG_TRY(irg_backend_execute(prober->backend, &ns, setback));
  }
  return true;
}

// Leaves the symptom a pass, in the phase `compare`, if there are outputs to judge.
static bool run_on_backend(irg_prober *prober, const irg_prepared *prepared, bool executes,
                           irg_parcel_contents *out_outputs, irg_symptom *out_symptom,
                           irg_error *error) {
  irg_backend *backend = prober->backend;
  irg_message program = {json_object(), IRG_NO_PARCEL};
  bool packed = irg_pack_program(prepared, &program, error);
  irg_setback setback = {.status = IRG_STATUS_COMPILED};
  irg_phase phase = IRG_PHASE_COMPILE;
  int64_t ns = 0;
  if (packed && irg_backend_compile(backend, &program, false, &ns, &setback) && executes &&
      !backend->compiles_only) {
    if (execute(prober, &setback) &&
        fetch_outputs(backend, prepared->output_count, out_outputs, &setback)) {
      setback.status = IRG_STATUS_PASS;
    }
    bool answered = setback.status == IRG_STATUS_PASS || setback.status == IRG_STATUS_FAIL;
    phase = answered ? IRG_PHASE_COMPARE : IRG_PHASE_EXECUTE;
  }
  *out_symptom = (irg_symptom){.status = setback.status, .phase = phase, .detail = setback.error};
  (void)!irg_backend_release(backend, &setback);  // If this kills it, the next run starts another.
  irg_message_free(&program);
  prober->run_count++;
  return packed;
}

static void take_verdict(const irg_verdict *verdict, irg_symptom *symptom) {
  symptom->status = verdict->status;
  irg_error_set(&symptom->detail, IRG_ERROR_INVALID, "%s", verdict->message);
  double bound = verdict->max_abs / verdict->budget_used;
  symptom->atol = isfinite(bound) ? bound : 0;
}

bool irg_probe_case(irg_prober *prober, const irg_case *test, const irg_prepared *prepared,
                    irg_error *error) {
  irg_parcel_contents outputs = {0};
  bool ok = run_on_backend(prober, prepared, true, &outputs, &prober->sought, error);
  if (ok && prober->sought.status == IRG_STATUS_PASS) {
    irg_verdict verdict;
    irg_case_judge(test, outputs.tensors, prober->backend->is_reference, &verdict);
    take_verdict(&verdict, &prober->sought);
  }
  irg_parcel_contents_free(&outputs);
  return ok;
}

static bool find_rule(const irg_prober *prober, const irg_piece *piece, irg_rule *rule) {
  irg_error ignored;
  irg_tensor *const *inputs = piece->inputs.items;
  irg_reference *reference = irg_reference_compile(piece->function, &ignored);
  bool ok = reference && irg_rule_find_truth(rule, piece->function, reference, inputs, &ignored) &&
            irg_rule_find_tolerances(rule, reference, inputs,
                                     irg_estimate_work(piece->function, inputs), &ignored);
  if (ok) irg_rule_override(rule, prober->bounds);
  irg_reference_free(reference);
  return ok;
}

static bool is_weak(const irg_rule *rule) {
  const char *reason = NULL;
  return !irg_rule_find_weakness(rule, NULL, &reason, &(irg_error){0}) || reason;
}

static void judge(const irg_piece *piece, const irg_rule *rule, irg_tensor *const *outputs,
                  irg_symptom *symptom) {
  const irg_region *body = &piece->function->body;
  uint8_t *randomness = irg_trace_randomness(piece->function);
  irg_tensor **comparable = IRG_NEW(irg_tensor *, body->yield_count);
  unsigned made = 0;
  for (int i = 0; i < body->yield_count; i++) {
    if (randomness[body->yields[i]]) continue;
    comparable[i] = outputs[i];
    made |= irg_nonfinite_kinds(outputs[i]) &
            ~irg_nonfinite_kinds(irg_tolerance_expected(rule->tolerances[i]));
  }
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  irg_rule_judge(rule, comparable, NULL, &verdict);
  take_verdict(&verdict, symptom);
  symptom->born = irg_nonfinite_name(made);
  free(comparable);
  free(randomness);
}

static bool examine(irg_prober *prober, const irg_piece *piece, const irg_rule *rule,
                    irg_symptom *out_symptom) {
  irg_text text = {0};
  irg_print_program(piece->function, true, &text);
  irg_prepared prepared = {
      .text = {text.data, text.length},
      .input_count = piece->inputs.count,
      .inputs = piece->inputs.items,
      .is_weight = piece->is_weight.items,
      .output_count = piece->function->body.yield_count,
  };
  irg_parcel_contents outputs = {0};
  bool executes = prober->sought.phase != IRG_PHASE_COMPILE;
  bool ok = run_on_backend(prober, &prepared, executes, &outputs, out_symptom, &(irg_error){0});
  if (ok && out_symptom->status == IRG_STATUS_PASS && rule) {
    judge(piece, rule, outputs.tensors, out_symptom);
  }
  irg_parcel_contents_free(&outputs);
  free(text.data);
  return ok;
}

bool irg_probe_piece(irg_prober *prober, const irg_piece *piece) {
  bool needs_rule = prober->sought.phase == IRG_PHASE_COMPARE || prober->weighs_rules;
  irg_rule rule = {0};
  bool usable = !needs_rule || find_rule(prober, piece, &rule);
  bool weak = usable && prober->weighs_rules && is_weak(&rule);
  irg_symptom symptom;
  usable = usable && !(weak && prober->refuses_weak) &&
           examine(prober, piece, needs_rule ? &rule : NULL, &symptom);
  irg_rule_free(&rule);
  IRG_TRY(usable);

  bool fails = irg_symptoms_agree(&symptom, &prober->sought);
  symptom.is_weak = weak;
  if (fails) prober->latest = symptom;
  prober->observer.on_probe(prober->observer.context, piece, fails ? &symptom : NULL);
  return fails;
}
