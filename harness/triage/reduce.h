// Shrinks a piece for as long as it fails in the same way.
#ifndef IRGATE_TRIAGE_REDUCE_H
#define IRGATE_TRIAGE_REDUCE_H

#include "triage/probe.h"

// `piece` is the last that the prober saw fail, and is replaced. The prober's observer sees each
// improvement.
void irg_reduce(irg_prober *prober, irg_piece *piece);

#endif
