// Makes a dynamic program static for one set of argument shapes, for compilers that need that.
#ifndef IRGATE_IR_REFINE_H
#define IRGATE_IR_REFINE_H

#include "ir/module.h"

// Rewrites a verified function in place, and returns true, if every size follows from `shapes` by
// integer arithmetic, and no loop or branch changes one. Otherwise only the arguments get their
// shapes.
bool irg_refine_shapes(irg_module *module, irg_function *function, const irg_shape *shapes);

#endif
