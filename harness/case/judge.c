#include <math.h>
#include <stdio.h>

#include "case/case_state.h"
#include "case/influence.h"
#include "case/opaque.h"
#include "reference/fp8.h"
#include "verdict/check.h"
#include "verdict/mismatch.h"
#include "verdict/weakness.h"

// Two computed sides agree on a backend that computes nothing. So the expected side must also match
// the reference's, by the check's own rule or within the derived tolerance.
static void anchor_check(const irg_case *test, const irg_check *check, const irg_tensor *expected,
                         irg_verdict *verdict) {
  const irg_tolerance *tolerance = test->trial.criterion.tolerances[check->expected_output];
  irg_verdict anchor = {.status = IRG_STATUS_PASS};
  irg_check_judge(check, expected, irg_tolerance_expected(tolerance), &anchor);
  if (anchor.status == IRG_STATUS_PASS) return;

  char subject[96];
  (void)snprintf(subject, sizeof subject,
                 "the expected side of the check at line %d, against the reference",
                 check->location.line);
  anchor = (irg_verdict){.status = IRG_STATUS_PASS};
  irg_tolerance_judge(tolerance, subject, expected, NULL, &anchor);
  if (anchor.status == IRG_STATUS_PASS) return;
  verdict->status = anchor.status;
  irg_verdict_measure(verdict, anchor.max_abs, anchor.budget_used);
  irg_verdict_say(verdict, "%s", anchor.message);
}

// A check of an output that is NULL is left out.
static void judge_checks(const irg_case *test, irg_tensor *const *outputs, bool is_reference,
                         irg_verdict *verdict) {
  for (int i = 0; i < test->program.checks.count; i++) {
    const irg_check *check = &test->program.checks.items[i];
    const irg_tensor *expected =
        check->expected ? check->expected : outputs[check->expected_output];
    if (!expected || !outputs[check->actual_output]) continue;
    irg_check_judge(check, outputs[check->actual_output], expected, verdict);
    if (!check->expected && !is_reference) anchor_check(test, check, expected, verdict);
  }
}

// A check against stored values is taken as it is, even if those are zeros.
static bool find_weakness_of_checks(irg_case *test, irg_error *error) {
  for (int i = 0; i < test->program.checks.count; i++) {
    if (test->program.checks.items[i].expected) return true;
  }
  const irg_criterion *rule = &test->trial.criterion;
  irg_tensor **zeros = IRG_NEW(irg_tensor *, rule->output_count);
  bool ok = true;
  for (int i = 0; ok && i < rule->output_count; i++) {
    const irg_tensor *expected = irg_tolerance_expected(rule->tolerances[i]);
    zeros[i] = irg_tensor_zeros(expected->element, &expected->shape, error);
    ok = zeros[i] != NULL;
  }
  irg_verdict verdict = {.status = IRG_STATUS_PASS};
  if (ok) judge_checks(test, zeros, false, &verdict);
  if (ok && verdict.status == IRG_STATUS_PASS) {
    test->trial.weakness = "both sides of every check are computed, and all zeros would pass";
  }
  irg_tensors_free(zeros, rule->output_count);
  return ok;
}

bool irg_case_find_weakness(irg_case *test, irg_error *error) {
  if (test->oracle == IRG_ORACLE_CHECKS) return find_weakness_of_checks(test, error);
  if (test->oracle != IRG_ORACLE_STORED && !test->bounds.given) return true;
  return irg_trial_prove(&test->trial, irg_case_stored(test), error);
}

void irg_take_outputs(const irg_function *function, irg_tensor *const *outputs, bool may_be_wide,
                      irg_tensor **out_declared, irg_verdict *verdict) {
  for (int i = 0; i < function->body.yield_count; i++) {
    const irg_type *type = function->types[function->body.yields[i]];
    bool is_wide = may_be_wide && irg_element_part(outputs[i]->element) == IRG_F64 &&
                   irg_elements[outputs[i]->element].kind == irg_elements[type->element].kind;
    irg_error error;
    out_declared[i] =
        irg_tensor_rounded(outputs[i], is_wide ? type->element : outputs[i]->element, &error);
    if (!out_declared[i]) {
      verdict->status = IRG_STATUS_ERROR;
      irg_verdict_say(verdict, "%s", error.message);
      return;
    }
    char subject[32];
    (void)snprintf(subject, sizeof subject, "output %d", i);
    irg_verdict_require_type(verdict, subject, out_declared[i], type->element, &type->shape);
  }
}

static void weaken(irg_verdict *verdict, const char *reason) {
  verdict->status = IRG_STATUS_WEAK;
  (void)snprintf(verdict->message, sizeof verdict->message, "%s", reason);
}

static void compare(irg_case *test, irg_tensor *const *outputs, irg_examinee examinee,
                    irg_verdict *out_verdict) {
  *out_verdict = (irg_verdict){.status = IRG_STATUS_PASS};
  if (test->oracle == IRG_ORACLE_CHECKS) {
    judge_checks(test, outputs, examinee.is_reference, out_verdict);
  } else {
    irg_exam_judge(&test->first, outputs, irg_case_licence(test, examinee), out_verdict);
  }
}

// The specification leaves some random numbers to the backend, so what depends on them may differ
// through no fault. The other outputs must still match.
static void excuse_randomness(irg_case *test, irg_tensor *const *outputs, irg_examinee examinee,
                              irg_verdict *verdict) {
  const irg_function *main = test->program.main;
  // A check of something computed from `rng`, such as its mean, is one that any backend must meet.
  int excuses =
      IRG_FROM_DEFAULT_BITS | (test->oracle == IRG_ORACLE_CHECKS ? IRG_IS_RNG : IRG_FROM_RNG);
  uint8_t *sources = irg_trace_influence(main, NULL);
  irg_tensor **others = IRG_NEW(irg_tensor *, main->body.yield_count);
  int found = 0;
  for (int i = 0; i < main->body.yield_count; i++) {
    int own = sources[main->body.yields[i]] & excuses;
    found |= own;
    if (!own) others[i] = outputs[i];
  }
  if (found) compare(test, others, examinee, verdict);
  if (verdict->status == IRG_STATUS_PASS) {
    weaken(verdict, found & IRG_FROM_DEFAULT_BITS
                        ? "what differs depends on the backend's own random bits: each backend "
                          "chooses the algorithm DEFAULT of `rng_bit_generator`"
                        : "what differs depends on the backend's own random bits: each backend "
                          "chooses the numbers of `rng`");
  }
  free(others);
  free(sources);
}

// The flavours' biases differ by one, so each operand that is misread brings a factor of 2.
static void suspect_fp8_flavour(const irg_case *test, irg_verdict *verdict) {
  double doublings = verdict->factor > 0 ? fabs(log2(verdict->factor)) : 0;
  if (fabs(doublings - 1) > 0.02 && fabs(doublings - 2) > 0.02) return;
  const irg_function *main = test->program.main;
  for (int v = 0; v < main->value_count; v++) {
    irg_element element = main->types[v]->element, twin = irg_fp8_twin(element);
    if (twin == element) continue;
    irg_verdict_say(verdict, "note: the other fp8 flavour, %s in place of %s, gives such a factor",
                    irg_element_name(twin), irg_element_name(element));
    return;
  }
}

static bool check_accepts_zeros(const irg_check *check) {
  const irg_tensor *expected = check->expected;
  irg_tensor *zeros = irg_tensor_zeros(expected->element, &expected->shape, &(irg_error){0});
  bool accepts = zeros && irg_check_accepts(check, zeros, expected);
  irg_tensor_release(zeros);
  return accepts;
}

// A check is its author's, and passes. But one whose bound swallows its constants is pointed out.
static void note_weak_checks(const irg_case *test, irg_verdict *verdict) {
  for (int i = 0; i < test->program.checks.count; i++) {
    const irg_check *check = &test->program.checks.items[i];
    bool has_bound = check->rule == IRG_CHECK_NEAR || check->rule == IRG_CHECK_ULP;
    if (has_bound && check->expected && irg_has_nonzero(check->expected) &&
        check_accepts_zeros(check)) {
      irg_verdict_say(verdict, "the check at line %d proves nothing: all zeros would pass",
                      check->location.line);
    }
  }
}

static void judge_values(irg_case *test, irg_tensor *const *outputs, irg_examinee examinee,
                         irg_verdict *verdict) {
  compare(test, outputs, examinee, verdict);
  const char *weakness = test->trial.weakness;
  if (verdict->status == IRG_STATUS_ERROR) return;
  if (examinee.is_reference && test->oracle == IRG_ORACLE_REFERENCE) {
    weaken(verdict, weakness ? weakness : "the reference was compared with itself");
  } else if (verdict->status == IRG_STATUS_FAIL) {
    excuse_randomness(test, outputs, examinee, verdict);
    suspect_fp8_flavour(test, verdict);
  } else if (weakness) {
    weaken(verdict, weakness);
  } else if (test->oracle == IRG_ORACLE_CHECKS) {
    note_weak_checks(test, verdict);
  } else {
    irg_criterion_note_weak_outputs(&test->trial.criterion, irg_case_stored(test), verdict);
  }
}

static void judge_opaque(const irg_case *test, irg_tensor *const *outputs, irg_verdict *verdict) {
  if (test->oracle == IRG_ORACLE_BACKEND && !test->stored[0]) {
    weaken(verdict, "the oracle gave no outputs to compare with");
  } else {
    irg_opaque_judge(outputs, test->stored, test->program.result_count, test->bounds, verdict);
  }
}

void irg_case_judge(irg_case *test, irg_tensor *const *outputs, irg_examinee examinee,
                    irg_verdict *out_verdict) {
  *out_verdict = (irg_verdict){.status = IRG_STATUS_PASS};
  if (test->kernel) {
    irg_kernel_case_judge(test->kernel, outputs, out_verdict);
    return;
  }
  if (test->oracle == IRG_ORACLE_NONE) {
    weaken(out_verdict, "the case has no expected values");
    return;
  }
  irg_tensor **declared = IRG_NEW(irg_tensor *, test->prepared.output_count);
  irg_take_outputs(test->program.main, outputs, examinee.is_reference, declared, out_verdict);
  if (out_verdict->status == IRG_STATUS_PASS && test->opacity) {
    judge_opaque(test, declared, out_verdict);
  } else if (out_verdict->status == IRG_STATUS_PASS) {
    judge_values(test, declared, examinee, out_verdict);
  }
  irg_tensors_free(declared, test->prepared.output_count);
}
