// One step of an import: a tool that turns a file into text.
#ifndef IRGATE_IMPORT_TOOL_H
#define IRGATE_IMPORT_TOOL_H

#include "import/import.h"

typedef enum {
  IRG_STEP_LOWER,  // The torch dialect or TOSA, to linalg.
  IRG_STEP_LOWER_PORTABLE,
  IRG_STEP_PRINT_BYTECODE,
  IRG_STEP_ONNX,
  IRG_STEP_JAXLIB,  // The only one that is not IREE's.
} irg_import_step;

// What the locations of a lowered text call its source.
#define IRG_IMPORTED_SOURCE_NAME "<imported>"

typedef struct {
  irg_import_step step;
  irg_view bytes;
  const char *path;  // Of a file that has them, and that may name others beside it; or NULL.
} irg_import_request;

// Gives the text, and the name of the tool's maker, both to free. If the tool refuses to lower, the
// error is IRG_ERROR_UNSUPPORTED, at the place that it names.
IRG_MUST_USE bool irg_import_run(const irg_importers *importers, irg_import_request request,
                                 irg_text *out_text, char **out_importer, irg_error *error);

#endif
