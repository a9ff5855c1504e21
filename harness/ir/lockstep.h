// The body of a `shard_map` as a program for one device. Each op is copied for every device, and a
// collective becomes the slices, concatenations and sums that it amounts to, so that an engine
// without processes can run it.
#ifndef IRGATE_IR_LOCKSTEP_H
#define IRGATE_IR_LOCKSTEP_H

#include "ir/compose.h"

// `body` is flat and of the composer's function, and it defines no value before `first_value`. The
// arguments, like the results, are all of device 0's, then all of device 1's, and so on.
IRG_MUST_USE bool irg_emit_in_lockstep(irg_composer *composer, const irg_region *body,
                                       irg_value first_value, int device_count,
                                       const irg_values *arguments, irg_values *results);

#endif
