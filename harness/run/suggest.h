// The commands with which a user takes one result further.
#ifndef IRGATE_RUN_SUGGEST_H
#define IRGATE_RUN_SUGGEST_H

#include "run/runner.h"

// Sets `reproduce` and `localize`, where the result calls for them and the backend gave none.
void irg_suggest_commands(const irg_run_options *options, const irg_source *source,
                          irg_result *result);

// Appends the flags that decide a backend's bounds: those that are explicit, and the numerics.
void irg_append_bound_flags(irg_text *words, const irg_case_options *options,
                            const irg_backend_spec *spec);

// Those, and the flags that decide which data it gets.
void irg_append_data_flags(irg_text *words, const irg_case_options *data,
                           const irg_backend_spec *spec);

#endif
