// How far a download has come: a bar on a terminal, and elsewhere a line now and then.
#ifndef IRGATE_NET_METER_H
#define IRGATE_NET_METER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/macros.h"

// Set `stream`, which may be NULL for silence, and `name`.
typedef struct {
  FILE *stream;
  const char *name;
  int64_t shown_ns;
  bool has_bar;
} irg_meter;

// `total` is 0 if it is not known.
void irg_meter_update(irg_meter *meter, int64_t bytes, int64_t total);

// A line that stays: "NAME: TEXT".
void irg_meter_say(irg_meter *meter, const char *format, ...) IRG_PRINTF(2, 3);

void irg_meter_clear(irg_meter *meter);

#endif
