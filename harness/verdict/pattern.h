// What the wrong elements of an output have in common, which is often the bug itself.
#ifndef IRGATE_VERDICT_PATTERN_H
#define IRGATE_VERDICT_PATTERN_H

#include "verdict/mismatch.h"

// Each adds a line to the message if it finds something: where they lie, and what they hold.
void irg_describe_places(const irg_mismatches *mismatches, irg_verdict *verdict);
void irg_describe_values(const irg_mismatches *mismatches, irg_verdict *verdict);

#endif
