// What a team has decided about each measure of each case: how small a rise matters, and whether
// one fails a job.
#ifndef IRGATE_GATE_POLICY_H
#define IRGATE_GATE_POLICY_H

#include "result/measure.h"

#define IRG_DEFAULT_LEAST_EFFECT 0.02

typedef enum { IRG_ACTION_FAIL, IRG_ACTION_WARN, IRG_ACTION_OFF, IRG_ACTION_COUNT } irg_action;

const char *irg_action_name(irg_action action);

typedef struct {
  // What it is about. The texts are globs, and NULL is any.
  unsigned measures;  // Bit `1 << measure` for each; 0 for any number, which a status is not.
  const char *cases, *backend, *metric;

  double least_effect;  // 0 to leave it as it is.
  bool sets_action;
  irg_action action;
} irg_policy_rule;

bool irg_policy_rule_names(const irg_policy_rule *rule, const char *case_name, const char *backend);

// A later rule overrides an earlier one. It borrows them.
typedef struct {
  double least_effect;  // A smaller change is never a regression, unless a rule says so.
  const irg_policy_rule *rules;
  int rule_count;
  bool weighs_falls;  // A review is to be as sure of an improvement as of a regression.
} irg_policy;

typedef struct {
  double least_effect;
  irg_action action;
  bool has_own_least_effect;  // From a rule.
} irg_ruling;

// `metric` is NULL for any other measure.
irg_ruling irg_policy_for(const irg_policy *policy, const char *case_name, const char *backend,
                          irg_measure measure, const char *metric);

#endif
