#include "case/exam.h"

#include <math.h>
#include <stdio.h>

#include "case/reference_cache.h"
#include "verdict/mismatch.h"
#include "verdict/work.h"

// A criterion of less work is quicker to find than to store.
static const double cached_work = 1e7;

// What it may cost to try one numerics that nobody declared: about half a minute.
static const double explanation_budget = 1e11;

static void free_rule(irg_exam_rule *rule) {
  irg_criterion_free(&rule->criterion);
  irg_reference_free(rule->reference);
  free(rule);
}

void irg_exam_free(irg_exam *exam) {
  for (int i = 0; i < exam->rules.count; i++) free_rule(exam->rules.items[i]);
  free(exam->rules.items);
  *exam = (irg_exam){0};
}

static irg_criterion_options options_of(const irg_exam *exam, irg_numerics numerics) {
  return (irg_criterion_options){
      .work = exam->least_work, .numerics = numerics, .most_variants = exam->most_variants};
}

double irg_exam_work(const irg_exam *exam, irg_numerics numerics) {
  return irg_criterion_work(exam->function, exam->inputs, options_of(exam, numerics));
}

// To free. NULL if the criterion is not for the cache.
static char *cache_key(const irg_exam *exam, irg_numerics numerics) {
  return irg_exam_work(exam, numerics) < cached_work
             ? NULL
             : irg_reference_cache_key_of(exam->case_key, exam->name, numerics);
}

static bool recall_or_find_truth(const irg_exam *exam, irg_exam_rule *rule, irg_error *error) {
  char *key = cache_key(exam, rule->numerics);
  int output_count = exam->function->body.yield_count;
  bool is_cached = key && irg_reference_cache_recall_criterion(key, output_count, &rule->criterion);
  free(key);
  if (is_cached) {
    irg_criterion_override(&rule->criterion, exam->bounds);
    return true;
  }
  rule->criterion.trip_limit = exam->trip_limit;
  rule->reference = irg_reference_compile(exam->function, error);
  return rule->reference && irg_criterion_find_truth(&rule->criterion, exam->function,
                                                     rule->reference, exam->inputs, error);
}

static bool find_tolerances(const irg_exam *exam, irg_exam_rule *rule, irg_error *error) {
  irg_criterion_options options = options_of(exam, rule->numerics);
  options.work = fmax(options.work, irg_estimate_work(exam->function, exam->inputs));
  IRG_TRY(irg_criterion_find_tolerances(&rule->criterion, options, error));
  irg_reference_free(rule->reference);
  rule->reference = NULL;
  char *key = cache_key(exam, rule->numerics);
  if (key) irg_reference_cache_remember_criterion(key, &rule->criterion);
  free(key);
  irg_criterion_override(&rule->criterion, exam->bounds);
  return true;
}

// One that fails is not kept.
static const irg_criterion *find_rule(irg_exam *exam, irg_numerics numerics, bool is_whole,
                                      irg_error *error) {
  if (!numerics && exam->strict) return exam->strict;
  int index = 0;
  while (index < exam->rules.count && exam->rules.items[index]->numerics != numerics) index++;
  bool is_new = index == exam->rules.count;
  if (is_new) IRG_PUSH(exam->rules, IRG_NEW(irg_exam_rule, 1));
  irg_exam_rule *rule = exam->rules.items[index];
  rule->numerics = numerics;
  if ((!is_new || recall_or_find_truth(exam, rule, error)) &&
      (!is_whole || !rule->reference || find_tolerances(exam, rule, error)))
    return &rule->criterion;
  free_rule(rule);
  exam->rules.items[index] = exam->rules.items[--exam->rules.count];
  return NULL;
}

const irg_criterion *irg_exam_criterion(irg_exam *exam, irg_numerics numerics, irg_error *error) {
  return find_rule(exam, numerics, true, error);
}

const irg_criterion *irg_exam_truth(irg_exam *exam, irg_error *error) {
  return find_rule(exam, 0, false, error);
}

// The numerics that could change a verdict here. Bounds that the user set know of none.
static irg_numerics bearing_numerics(irg_exam *exam) {
  if (exam->bounds.given) return 0;
  const irg_criterion *strict = irg_exam_criterion(exam, 0, &(irg_error){0});
  bool is_nonfinite = exam->is_nonfinite || (strict && irg_criterion_nonfinite_share(strict) > 0);
  return irg_numerics_of_function(exam->function) | (is_nonfinite ? IRG_FINITE_ONLY : 0);
}

static irg_licence narrowed(irg_licence licence, irg_numerics numerics) {
  return (irg_licence){licence.backend & numerics, licence.stored & numerics};
}

static bool is_waived(const irg_exam *exam, irg_licence licence) {
  return exam->is_nonfinite && licence.backend & IRG_FINITE_ONLY;
}

const irg_criterion *irg_exam_binding_criterion(irg_exam *exam, irg_licence licence) {
  if (is_waived(exam, licence)) return NULL;
  return irg_exam_criterion(exam, licence.backend & bearing_numerics(exam), &(irg_error){0});
}

static void compare(irg_exam *exam, irg_numerics numerics, irg_tensor *const *outputs,
                    irg_tensor *const *stored, irg_verdict *out_verdict) {
  *out_verdict = (irg_verdict){.status = IRG_STATUS_PASS};
  irg_error error;
  const irg_criterion *criterion = irg_exam_criterion(exam, numerics, &error);
  if (!criterion) {
    out_verdict->status = IRG_STATUS_ERROR;
    irg_verdict_say(out_verdict, "%s", error.message);
    return;
  }
  irg_criterion_judge(criterion, outputs, stored, out_verdict);
  if (out_verdict->status == IRG_STATUS_PASS &&
      irg_criterion_leaves_unjudged(criterion, out_verdict)) {
    out_verdict->status = IRG_STATUS_WEAK;
    (void)snprintf(out_verdict->message, sizeof out_verdict->message,
                   "the outputs differ, and the specification leaves most of their values open");
  }
}

static bool matches(const irg_verdict *verdict) { return !irg_status_is_failure(verdict->status); }

// Stored outputs are one more implementation's. If they are within the reference's bounds, so must
// the backend be, which may put the two on opposite sides of the truth. If not, the user's word
// stands.
static void compare_with_stored(irg_exam *exam, irg_tensor *const *outputs, irg_licence licence,
                                irg_verdict *verdict) {
  int count = exam->function->body.yield_count;
  irg_tensor **stored = IRG_NEW(irg_tensor *, count);
  for (int i = 0; i < count; i++) stored[i] = outputs[i] ? exam->stored[i] : NULL;
  irg_verdict of_stored, of_backend;
  compare(exam, licence.stored, stored, NULL, &of_stored);
  compare(exam, licence.backend, outputs, NULL, &of_backend);
  compare(exam, licence.backend | licence.stored, outputs, exam->stored, verdict);
  free(stored);
  if (matches(&of_stored)) {
    if (matches(&of_backend)) of_backend.max_abs = verdict->max_abs;
    if (matches(&of_backend) || matches(verdict)) *verdict = of_backend;
    if (!matches(verdict)) irg_verdict_add(verdict, "the stored outputs agree with the reference");
    return;
  }
  irg_verdict_add(verdict, IRG_ORACLES_DISAGREE ": the backend is %s",
                  matches(verdict) && matches(&of_backend) ? "between them"
                  : matches(verdict)                       ? "with the stored outputs"
                  : matches(&of_backend)                   ? "with the reference"
                                                           : "with neither");
}

static void judge_under(irg_exam *exam, irg_tensor *const *outputs, irg_licence licence,
                        irg_verdict *out_verdict) {
  if (is_waived(exam, licence)) {
    *out_verdict = (irg_verdict){.status = IRG_STATUS_PASS};
  } else if (exam->stored && !exam->bounds.given) {
    compare_with_stored(exam, outputs, licence, out_verdict);
  } else {
    compare(exam, licence.backend, outputs, exam->stored, out_verdict);
  }
}

static bool passes_under(irg_exam *exam, irg_tensor *const *outputs, irg_licence licence) {
  irg_verdict verdict;
  judge_under(exam, outputs, licence, &verdict);
  return matches(&verdict);
}

// Drops each that it can do without. Where either of two would do, the earlier one stays.
static irg_numerics find_needed(irg_exam *exam, irg_tensor *const *outputs, irg_licence licence) {
  if (passes_under(exam, outputs, (irg_licence){0})) return 0;
  for (irg_numerics one = IRG_FINITE_ONLY; one; one >>= 1) {
    irg_licence without = narrowed(licence, ~one);
    bool has_it = (licence.backend | licence.stored) & one;
    if (has_it && passes_under(exam, outputs, without)) licence = without;
  }
  return licence.backend | licence.stored;
}

static void name_explanations(irg_exam *exam, irg_tensor *const *outputs, irg_licence licence,
                              irg_numerics candidates, irg_verdict *verdict) {
  irg_numerics explaining = 0;
  IRG_EACH_NUMERICS(one, candidates) {
    irg_licence with = {licence.backend | one, licence.stored | one};
    if (irg_exam_work(exam, with.backend) <= explanation_budget &&
        passes_under(exam, outputs, with)) {
      explaining |= one;
    }
  }
  if (!explaining) return;
  irg_verdict_add(verdict,
                  "%s would explain this, but so may a bug: only if the target does that by "
                  "design, declare it with --numerics",
                  irg_numerics_named(explaining, " or ").text);
}

void irg_exam_judge(irg_exam *exam, irg_tensor *const *outputs, irg_licence licence,
                    irg_verdict *out_verdict) {
  irg_numerics bearing = bearing_numerics(exam);
  if (!exam->stored) licence.stored = licence.backend;
  licence = narrowed(licence, bearing);
  judge_under(exam, outputs, licence, out_verdict);
  out_verdict->has_derived_bounds = !exam->bounds.given;
  out_verdict->allowed = licence.backend | licence.stored;
  if (out_verdict->status == IRG_STATUS_FAIL) {
    name_explanations(exam, outputs, licence, bearing & ~(licence.backend & licence.stored),
                      out_verdict);
  } else if (matches(out_verdict) && licence.backend | licence.stored) {
    out_verdict->needed = find_needed(exam, outputs, licence);
  }
}
