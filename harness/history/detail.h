// What the history holds of one result beyond what the gate reads.
#ifndef IRGATE_HISTORY_DETAIL_H
#define IRGATE_HISTORY_DETAIL_H

#include "history/history.h"

// An object with the columns of docs/history.md that are not NULL, under their names: those of the
// result, its program's `fingerprint` and `ops`, and its shard's `seed` and `dim`. It is empty if
// the result is gone.
IRG_MUST_USE json_t *irg_history_read_detail(irg_history *history, int64_t shard_id,
                                             int64_t series_id, irg_error *error);

#endif
