// The file in which a case of iree-test-suites has its arguments for `iree-run-module`.
#ifndef IRGATE_CASE_IO_FLAGS_H
#define IRGATE_CASE_IO_FLAGS_H

#include "base/error.h"
#include "base/memory.h"
#include "verdict/bounds.h"

#define IRG_IO_FLAGS_NAME "run_module_io_flags.txt"

// The paths in it lead from the working directory.
typedef struct {
  char *path;                   // NULL if the folder has none.
  irg_strings inputs, outputs;  // In IREE's spellings. An output that is ignored is NULL.
  irg_strings parameters;       // Each "[SCOPE=]FILE".
  char *function;
  irg_bounds bounds;
} irg_io_flags;

// `folder` may be NULL. Free the flags in either case.
IRG_MUST_USE bool irg_io_flags_read(const char *folder, irg_io_flags *out_flags, irg_error *error);
void irg_io_flags_free(irg_io_flags *flags);

// Whether one of its values is the file of this name.
bool irg_io_flags_have_file(const irg_io_flags *flags, const char *name);

#endif
