// Known failures, by backend label and case. docs/guides/expectations.md describes the file.
#ifndef IRGATE_SUITE_EXPECTATIONS_H
#define IRGATE_SUITE_EXPECTATIONS_H

#include "base/error.h"
#include "result/status.h"

typedef struct irg_expectations irg_expectations;

// What became of one case on one backend.
typedef struct {
  const char *backend, *case_name;
  irg_status status;
  irg_phase phase;
  const char *message;  // May be NULL.
  const char *kind;     // Of the backend. A config of iree-test-suites holds for each `iree`.
} irg_case_outcome;

// With `to_update`, a file that does not exist is empty, and one that cannot be written is refused.
IRG_MUST_USE irg_expectations *irg_expectations_read(const char *path, bool to_update,
                                                     irg_error *error);
void irg_expectations_free(irg_expectations *expectations);

// Whether the outcome leaves the run green. `is_allowed` is the answer for a case that is not
// listed; it also excuses a different failure, but never a listed failure that passes.
// `*out_note`, to free, is NULL for a case that is not listed. Otherwise it is the entry's reason,
// which may be "", or a sentence on how the outcome departs from the entry.
bool irg_expectations_judge(const irg_expectations *expectations, const irg_case_outcome *outcome,
                            bool is_allowed, char **out_note);

// A listed case whose name is `name`, or ends in a slash and that; else `name`.
const char *irg_expectations_name_for(const irg_expectations *expectations, const char *backend,
                                      const char *name);

// The entry that lists the case with that status and phase, whatever its message; or two NULLs.
typedef struct {
  const char *cause, *reason;
} irg_listed_failure;
irg_listed_failure irg_expectations_listed(const irg_expectations *expectations,
                                           const irg_case_outcome *outcome);

// Makes the outcome the expected one, in memory. An allowed outcome needs no new entry.
void irg_expectations_update(irg_expectations *expectations, const irg_case_outcome *outcome,
                             bool is_allowed);

typedef struct {
  int added, changed, removed;
} irg_expectation_changes;

// Applies the updates to the file as it is now, so that shards may share it.
IRG_MUST_USE bool irg_expectations_save(const irg_expectations *expectations,
                                        irg_expectation_changes *out_changes, irg_error *error);

#endif
