// A case as case.c builds it, for the files of this folder that judge it or cache it.
#ifndef IRGATE_CASE_CASE_STATE_H
#define IRGATE_CASE_CASE_STATE_H

#include "case/case.h"
#include "case/kernel_case.h"
#include "case/sets.h"
#include "case/stages.h"
#include "case/trial.h"

typedef enum {
  IRG_ORACLE_NONE,
  IRG_ORACLE_CHECKS,
  IRG_ORACLE_STORED,
  IRG_ORACLE_REFERENCE,
  IRG_ORACLE_BACKEND,
} irg_oracle;

enum { IRG_WEAKNESS_SIZE = 128 };

struct irg_case {
  irg_kernel_case *kernel;  // If it is set, nothing else is.
  const irg_document *document;
  irg_original original;
  irg_program program;
  char *opacity, *unused_data;
  const char *importer;
  uint64_t seed;
  int64_t dim;
  irg_bounds bounds;  // Not given for the oracle CHECKS.
  irg_numerics numerics;
  irg_depth sets_depth, stages_depth;
  bool clamps_indices;
  irg_oracle oracle;
  irg_tensor **given;   // By input, where the case has data.
  irg_tensor **stored;  // By result, for the oracles STORED and BACKEND.

  bool uses_cache;
  char cache_key[IRG_FINGERPRINT_SIZE];
  char recalled_weakness[IRG_WEAKNESS_SIZE];

  irg_trial trial;
  irg_exam first;  // Without a function, unless the oracle is STORED or REFERENCE.
  irg_sets *sets;  // These two wait until a backend has passed that.
  irg_stages stages;
  bool has_stages;
  irg_prepared prepared;
  // What `prepared` points to.
  irg_text text, note;
  bool *is_weight;
  irg_op_use *uses;
};

static inline irg_tensor *const *irg_case_stored(const irg_case *test) {
  return test->oracle == IRG_ORACLE_STORED ? test->stored : NULL;
}

static inline irg_licence irg_case_licence(const irg_case *test, irg_examinee examinee) {
  return (irg_licence){irg_numerics_resolve(test->numerics | examinee.declared, examinee.defaults),
                       irg_numerics_resolve(test->numerics, 0)};
}

irg_sets *irg_case_sets(irg_case *test);
IRG_MUST_USE bool irg_case_cut_stages(irg_case *test, irg_error *error);

// Gives a backend's outputs in their declared types, to release; or fails the verdict.
void irg_take_outputs(const irg_function *function, irg_tensor *const *outputs, bool may_be_wide,
                      irg_tensor **out_declared, irg_verdict *verdict);

// Sets the trial's weakness, where the search for data has not.
IRG_MUST_USE bool irg_case_find_weakness(irg_case *test, irg_error *error);

#endif
