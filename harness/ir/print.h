// Prints a program as StableHLO in MLIR's generic form, in ASCII.
#ifndef IRGATE_IR_PRINT_H
#define IRGATE_IR_PRINT_H

#include "ir/module.h"

// The file name of the locations that carry an op's line in the user's file across printing.
#define IRG_SOURCE_LOCATION_NAME "<source>"

// `function` holds no op with the trait SOURCE. Without locations, the text depends only on what
// the program computes, which makes it fit for hashing.
void irg_print_program(const irg_function *function, bool with_locations, irg_text *text);

// The same, but attention is in IREE's own spelling, with a scalar for its scale. Each has a region
// that leaves the scores alone.
void irg_print_for_iree(const irg_function *function, bool with_locations, irg_text *text);

#endif
