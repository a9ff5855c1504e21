// Inside the history: the bulk of reading a past.
#ifndef IRGATE_HISTORY_POINTS_H
#define IRGATE_HISTORY_POINTS_H

#include "history/series.h"

// Series in the order of their ids, for rows that come in that order too.
typedef struct {
  irg_series **next;
  int left;
} irg_series_cursor;

// Moves on to the series with that id. NULL if there is none.
irg_series *irg_series_seek(irg_series_cursor *cursor, int64_t id);

// Gives each series its points and tracks in the past's shards.
IRG_MUST_USE bool irg_read_points(irg_history *history, irg_past *past, irg_series_cursor series,
                                  irg_error *error);

#endif
