// Inside net: one request and its answer, through libcurl.
#ifndef IRGATE_NET_ROUND_TRIP_H
#define IRGATE_NET_ROUND_TRIP_H

#include "net/libraries.h"
#include "net/meter.h"

typedef struct {
  const irg_libcurl *curl;
  const char *url;
  struct curl_slist *headers;
  const char *document;  // To post, or NULL to get into `file`.
  int file;
  int64_t offset;  // From which to ask. The answer may start at 0 all the same.
  irg_meter *meter;
} irg_round_trip;

typedef enum {
  IRG_ANSWER_DONE,
  IRG_ANSWER_MOVED,
  IRG_ANSWER_BAD_OFFSET,
  IRG_ANSWER_TURNED_AWAY,  // For now, and before the server did anything.
  IRG_ANSWER_BROKEN,       // Cut, stalled, or an error of the server's. That may pass too.
  IRG_ANSWER_REFUSED,      // For good.
} irg_answer_kind;

typedef struct {
  irg_answer_kind kind;
  char *location;        // Where it has moved, to free.
  int64_t wait_seconds;  // What the server asks for before another attempt, or 0.
} irg_answer;

// Unless the answer is "done" or "moved", the error says why.
irg_answer irg_round_trip_perform(const irg_round_trip *trip, irg_error *error);

#endif
