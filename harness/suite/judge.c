#include <stdio.h>

#include "compare/check.h"
#include "compare/mismatch.h"
#include "suite/case_state.h"

// Two computed sides agree on a backend that computes nothing. So the expected side must also match
// the reference's, by the check's own rule or within the derived tolerance.
static void anchor_check(const irg_case *test, const irg_check *check, const irg_tensor *expected,
                         irg_verdict *verdict) {
  const irg_tolerance *tolerance = test->trial.rule.tolerances[check->expected_output];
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

static void judge_checks(const irg_case *test, irg_tensor *const *outputs, bool is_reference,
                         irg_verdict *verdict) {
  for (int i = 0; i < test->program.checks.count; i++) {
    const irg_check *check = &test->program.checks.items[i];
    const irg_tensor *expected =
        check->expected ? check->expected : outputs[check->expected_output];
    irg_check_judge(check, outputs[check->actual_output], expected, verdict);
    if (!check->expected && !is_reference) anchor_check(test, check, expected, verdict);
  }
}

// A check against stored values is taken as it is, even if those are zeros.
static bool find_weakness_of_checks(irg_case *test, irg_error *error) {
  for (int i = 0; i < test->program.checks.count; i++) {
    if (test->program.checks.items[i].expected) return true;
  }
  const irg_rule *rule = &test->trial.rule;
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
  return test->oracle != IRG_ORACLE_STORED ||
         irg_rule_find_weakness(&test->trial.rule, test->stored, &test->trial.weakness, error);
}

// Gives the outputs in their declared types, or fails the verdict.
static void take_outputs(const irg_case *test, irg_tensor *const *outputs, bool may_be_wide,
                         irg_tensor **out_declared, irg_verdict *verdict) {
  for (int i = 0; i < test->prepared.output_count; i++) {
    const irg_type *type = irg_program_output_type(&test->program, i);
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

static bool is_not_rng(const irg_op *op, void *context) {
  (void)context;
  return op->opcode != IRG_OP_RNG;
}

static bool is_not_default_generator(const irg_op *op, void *context) {
  (void)context;
  return op->opcode != IRG_OP_RNG_BIT_GENERATOR ||
         irg_op_integer(op, IRG_ATTR_RNG_ALGORITHM) != IRG_RNG_DEFAULT;
}

// The specification leaves these numbers to the backend, so a mismatch may be no fault.
static void explain_randomness(const irg_case *test, irg_verdict *verdict) {
  const irg_region *body = &test->program.main->body;
  if (!irg_region_walk(body, is_not_rng, NULL)) {
    irg_verdict_say(verdict, "note: the program uses `rng`, whose numbers each backend chooses");
  } else if (!irg_region_walk(body, is_not_default_generator, NULL)) {
    irg_verdict_say(verdict,
                    "note: the program uses `rng_bit_generator` with the algorithm DEFAULT, which "
                    "each backend chooses");
  }
}

static void weaken(irg_verdict *verdict, const char *reason) {
  verdict->status = IRG_STATUS_WEAK;
  (void)snprintf(verdict->message, sizeof verdict->message, "%s", reason);
}

static void judge_values(const irg_case *test, irg_tensor *const *outputs, bool is_reference,
                         irg_verdict *verdict) {
  if (test->oracle == IRG_ORACLE_CHECKS) {
    judge_checks(test, outputs, is_reference, verdict);
  } else {
    irg_rule_judge(&test->trial.rule, outputs,
                   test->oracle == IRG_ORACLE_STORED ? test->stored : NULL, verdict);
  }
  const char *weakness = test->trial.weakness;
  if (is_reference && test->oracle == IRG_ORACLE_REFERENCE) {
    weaken(verdict, weakness ? weakness : "the reference was compared with itself");
  } else if (verdict->status == IRG_STATUS_FAIL) {
    explain_randomness(test, verdict);
  } else if (weakness) {
    weaken(verdict, weakness);
  }
}

void irg_case_judge(const irg_case *test, irg_tensor *const *outputs, bool is_reference,
                    irg_verdict *out_verdict) {
  *out_verdict = (irg_verdict){.status = IRG_STATUS_PASS};
  if (test->oracle == IRG_ORACLE_NONE) {
    weaken(out_verdict, "the case has no expected values");
    return;
  }
  irg_tensor **declared = IRG_NEW(irg_tensor *, test->prepared.output_count);
  take_outputs(test, outputs, is_reference, declared, out_verdict);
  if (out_verdict->status == IRG_STATUS_PASS) {
    judge_values(test, declared, is_reference, out_verdict);
  }
  irg_tensors_free(declared, test->prepared.output_count);
}
