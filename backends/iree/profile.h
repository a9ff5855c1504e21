// The time of each dispatch, from what `iree-profile statistics --format=jsonl` prints.
#ifndef IRGATE_IREE_PROFILE_H
#define IRGATE_IREE_PROFILE_H

#include "base/text.h"
#include "irgate/backend.h"

// Gives the figures for one of so many executions, and tells whether there were any.
bool iree_report_profile(irg_view statistics, int64_t executions, irg_backend_profiler *profiler);

#endif
