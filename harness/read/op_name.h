// The reader turns an op of linalg or of another dialect into several of its own. A message should
// name the one that the user wrote.
#ifndef IRGATE_READ_OP_NAME_H
#define IRGATE_READ_OP_NAME_H

#include "base/error.h"
#include "base/text.h"

// The name, such as "linalg.matmul", that stands at a place in a file's text. It is empty unless
// its dialect is one of those whose ops irgate does not keep.
irg_view irg_lowered_op_at(irg_view text, irg_location location);

#endif
