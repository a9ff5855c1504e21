// Formats that a compiler owns and changes get no reader here: the torch dialect, ONNX, TOSA, MLIR
// bytecode, `jax.export` artifacts and HLO protos. That compiler's tools turn them into text that
// irgate reads, and the text is cached. docs/guides/importing.md has the routes.
#ifndef IRGATE_IMPORT_IMPORT_H
#define IRGATE_IMPORT_IMPORT_H

#include "read/read.h"

enum { IRG_IMPORTER_PATH_SIZE = 1024 };

// All zeros is none.
typedef struct {
  bool has_iree, has_jaxlib;
  char iree_bin[IRG_IMPORTER_PATH_SIZE];  // "" for PATH.
  char python[IRG_IMPORTER_PATH_SIZE];
  int64_t timeout_ns;  // For each tool; 0 for no limit.
  bool skips_cache;
} irg_importers;

typedef struct {
  char *importer;   // Such as "IREE 3.14.0", or NULL if the file needed none.
  bool is_lowered;  // From another dialect.
  // Why a text could not be lowered, or NULL. The document then has that text, which a compiler may
  // still take. It is explained.
  irg_error *failure;
} irg_import;

// As `irg_document_read`, by way of an importer where the file needs one. Free both in either case.
IRG_MUST_USE bool irg_document_import(const char *path, const irg_importers *importers,
                                      irg_document *out_document, irg_import *out_import,
                                      irg_error *error);
void irg_import_free(irg_import *import);

#endif
