// Where a program's time goes: a JSON list with the `name`, `calls` and `ns` of each dispatch or
// fusion, for one execution.
#ifndef IRGATE_RESULT_BREAKDOWN_H
#define IRGATE_RESULT_BREAKDOWN_H

#include "base/json.h"

// Two of them side by side, of which `before` may be NULL. A row has `name`, and for each side that
// has the kernel `before_ns` and `before_calls`, or `after_ns` and `after_calls`. One that was
// renamed has `before_name` too. The greatest loss comes first.
json_t *irg_breakdowns_side_by_side(const json_t *before, const json_t *after);

#endif
