// Looking into and editing the IR that a compiler has printed, as text.
#ifndef IRGATE_TRIAGE_PRINTED_IR_H
#define IRGATE_TRIAGE_PRINTED_IR_H

#include "base/text.h"

// The first "@name" of a line, or an empty view.
irg_view irg_symbol_in(irg_view line);

// The lines of MLIR's text that define the symbol, from a line that starts with the op `kind`, or
// an empty view.
irg_view irg_find_definition(irg_view module, irg_view kind, irg_view symbol);

// Puts `definition` in place of that, or else at the end.
void irg_replace_definition(irg_text *module, irg_view kind, irg_view symbol, irg_view definition);

// The text without the places in sources, which would crowd a diff. Free it.
char *irg_without_places(irg_view text);

#endif
