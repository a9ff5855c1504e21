// A case as case.c builds it and judge.c reads it.
#ifndef IRGATE_SUITE_CASE_STATE_H
#define IRGATE_SUITE_CASE_STATE_H

#include "suite/case.h"
#include "suite/trial.h"

typedef enum {
  IRG_ORACLE_NONE,
  IRG_ORACLE_CHECKS,
  IRG_ORACLE_STORED,
  IRG_ORACLE_REFERENCE,
} irg_oracle;

struct irg_case {
  const irg_document *document;
  irg_program program;
  uint64_t seed;
  int64_t dim;
  irg_oracle oracle;
  irg_tensor **given;   // By input, where the case has data.
  irg_tensor **stored;  // By result, for the oracle STORED.

  irg_trial trial;
  irg_prepared prepared;
  // What `prepared` points to.
  irg_text text, note;
  bool *is_weight;
  irg_op_use *uses;
};

// Sets the trial's weakness for the oracles CHECKS and STORED.
IRG_MUST_USE bool irg_case_find_weakness(irg_case *test, irg_error *error);

#endif
