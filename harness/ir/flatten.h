// The first half of extracting a program: inlines calls, takes tuples apart, and removes casts.
#ifndef IRGATE_IR_FLATTEN_H
#define IRGATE_IR_FLATTEN_H

#include "ir/module.h"

// A constant of more elements is a weight, and stays out of the program's text.
enum { IRG_MOST_INLINE_ELEMENTS = 1024 };

// The type of an argument that arrives as a runtime's handle and is never read, so that the module
// does not tell its type. Any data may stand for it. Compare its address.
extern const irg_type irg_unread_type;

// The same for one that is also returned. Data stands for it as a row of bytes.
extern const irg_type irg_returned_type;

// Whether a constant is a weight, with its data or without.
bool irg_constant_is_weight(const irg_op *constant);

// Adds the flat function to `destination`. Its parameters and yields are tensors, and of the SOURCE
// ops it holds only checks and test data, in its own body. Each weight is there too, once.
IRG_MUST_USE irg_function *irg_flatten(const irg_module *module, const irg_function *entry,
                                       irg_module *destination, irg_error *error);

#endif
