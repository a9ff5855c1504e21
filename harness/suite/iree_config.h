// A config of iree-test-suites as expectations. It lists cases by their path within the suite, and
// says only whether the compile or the run fails, or that a case is not worth running.
#ifndef IRGATE_SUITE_IREE_CONFIG_H
#define IRGATE_SUITE_IREE_CONFIG_H

#include "base/json.h"
#include "suite/expectations.h"

bool irg_is_iree_config(const json_t *document);

// Gives an object with the name of its list for each case's path, and that path for "/NAME".
IRG_MUST_USE json_t *irg_iree_config_index(const json_t *document, irg_error *error);

// As `irg_expectations_judge`.
bool irg_iree_config_judge(const json_t *index, const irg_case_outcome *outcome, bool is_allowed,
                           char **out_note);

#endif
