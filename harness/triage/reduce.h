// Shrinks a subgraph for as long as it fails in the same way.
#ifndef IRGATE_TRIAGE_REDUCE_H
#define IRGATE_TRIAGE_REDUCE_H

#include "triage/tester.h"

// `subgraph` is the last that the tester saw fail, and is replaced. The tester's observer sees each
// improvement.
void irg_reduce(irg_tester *tester, irg_subgraph *subgraph);

#endif
