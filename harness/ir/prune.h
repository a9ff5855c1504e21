// Drops the ops that nothing needs.
#ifndef IRGATE_IR_PRUNE_H
#define IRGATE_IR_PRUNE_H

#include "ir/module.h"

typedef enum { IRG_KEEP_ASSERTIONS, IRG_DROP_ASSERTIONS } irg_assertion_fate;

// The region with only the ops that its yields and its kept assertions depend on, at every depth.
// Values keep their numbers. Other ops without results, feeds, and the ops of a grid all stay.
irg_region irg_region_pruned(irg_module *module, const irg_region *region,
                             irg_assertion_fate assertions);

#endif
