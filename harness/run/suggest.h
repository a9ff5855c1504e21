// The commands with which a user takes one result further.
#ifndef IRGATE_RUN_SUGGEST_H
#define IRGATE_RUN_SUGGEST_H

#include "run/runner.h"

// Sets `reproduce` and `localize`, where the result calls for them and the backend gave none.
void irg_suggest_commands(const irg_run_options *options, const irg_source *source,
                          irg_result *result);

#endif
