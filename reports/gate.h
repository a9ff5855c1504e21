// The gate's verdict, for people and for programs.
#ifndef IRGATE_REPORTS_GATE_H
#define IRGATE_REPORTS_GATE_H

#include "history/gate.h"
#include "reports/console.h"

// "latency rose 15.2%, from 1.20 ms to 1.38 ms", "pass became fail".
irg_phrase irg_change_phrase(const irg_change *change);

// "FAILED: 2 regressions in run 31" and the like.
irg_phrase irg_gate_headline(const irg_gate *gate);

// The document of `gate --json`.
json_t *irg_gate_json(const irg_gate *gate);

#endif
