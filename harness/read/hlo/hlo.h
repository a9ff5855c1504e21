// The reader of XLA's HLO text, as the scanner of files sees it.
#ifndef IRGATE_READ_HLO_HLO_H
#define IRGATE_READ_HLO_HLO_H

#include "ir/module.h"
#include "read/mlir/cursor.h"

// Whether a module starts here: with its `HloModule` line, or with a computation.
bool hlo_starts_module(mlir_cursor cursor);

// Reads a module and leaves the cursor behind it. Each computation becomes a function, the entry
// `main`; one that is wrong holds its own failure. Returns NULL only if the text is cut off. A
// harmless oddity is described in `out_warning`, whose message is otherwise empty.
IRG_MUST_USE irg_module *hlo_read_module(mlir_cursor *cursor, irg_error *out_warning,
                                         irg_error *error);

#endif
