// The MLIR text reader, as the scanner of files sees it.
#ifndef IRGATE_READ_MLIR_MLIR_H
#define IRGATE_READ_MLIR_MLIR_H

#include "ir/module.h"
#include "read/mlir/cursor.h"

// Whether a module, a function, a global or an alias starts here.
bool mlir_starts_item(mlir_cursor cursor);

// Reads one `module`, or a run of bare functions, with the aliases and resources around it, and
// leaves the cursor behind them. A function whose body is wrong holds its own failure.
IRG_MUST_USE irg_module *mlir_read_module(mlir_cursor *cursor, irg_error *error);

#endif
