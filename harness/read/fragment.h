// Says what is wrong with IR that has no function around it.
#ifndef IRGATE_READ_FRAGMENT_H
#define IRGATE_READ_FRAGMENT_H

#include "read/mlir/cursor.h"

// Describes the ops from the cursor on: what they use and lack, and which of their lines are cut.
// The cursor moves past them.
void irg_describe_fragment(mlir_cursor *cursor, irg_error *out_description);

#endif
