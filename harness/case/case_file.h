// The cases that one file holds.
#ifndef IRGATE_CASE_CASE_FILE_H
#define IRGATE_CASE_CASE_FILE_H

#include "import/import.h"
#include "kernel/dispatch.h"

typedef struct {
  char *suffix;                  // For the source's name: "", "#function", "#N" or "#N.function".
  int module;                    // Among the document's.
  const irg_function *function;  // NULL if the module is wrong; loading the case then says why.
} irg_case_entry;

typedef struct {
  irg_document document;  // Print its `warnings` once.
  irg_import import;
  IRG_VECTOR(irg_case_entry) cases;  // At least one, in the order of the file.
  bool *stands_alone;                // By module: see original.h.
  bool *clamps_indices;              // By module: whether an index may be out of bounds.
  irg_dispatch_sites dispatches;
} irg_case_file;

// The error is explained, and belongs to a single case with the source's bare name. Close the file
// in either case. If the flags of its case `folder`, which may be NULL, name a function, that is
// the only case.
IRG_MUST_USE bool irg_case_file_open(const char *path, const char *folder,
                                     const irg_importers *importers, irg_case_file *out_file,
                                     irg_error *error);
void irg_case_file_close(irg_case_file *file);

// Chooses as `exec` does. `module` is -1 for the first complete one (that has `function`, if one is
// named), and `function` is NULL for its first case. Any function may be named. The entry has no
// suffix and needs no freeing.
IRG_MUST_USE bool irg_case_file_select(const irg_case_file *file, int module, const char *function,
                                       irg_case_entry *out_entry, irg_error *error);

// Ops such as `tensor.extract` are read as StableHLO's, but unlike those they must stay in bounds.
// False if the text may have any.
bool irg_text_clamps_indices(irg_view text);

#endif
