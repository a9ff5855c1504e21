// From the lines of a lowered text to those of its source, by the locations that MLIR printed.
#ifndef IRGATE_READ_RELOCATE_H
#define IRGATE_READ_RELOCATE_H

#include "read/read.h"

// Changes the places of all ops, functions and failures. Those that name no line of the file
// `source_name` get that of their neighbour.
void irg_relocate_modules(irg_document *document, const char *source_name);

#endif
