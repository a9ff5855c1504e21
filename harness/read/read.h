// Finds and reads the modules of a file, be it a clean module or a log that holds some.
#ifndef IRGATE_READ_READ_H
#define IRGATE_READ_READ_H

#include "ir/module.h"

// MLIR that only the front ends of IREE take: the torch dialect, TOSA, or named weights.
#define IRG_FORMAT_FOR_IREE "iree"

typedef struct {
  int line;       // Where it starts.
  bool complete;  // False if its text is cut off.
  // "mlir", "hlo", "fragment" for ops with no function around them, or IRG_FORMAT_FOR_IREE.
  const char *format;
  irg_module *module;  // Verified, or NULL with the reason in `failure`.
  irg_error *failure;
  irg_view text;  // Within the document's, if there is a `module`.
} irg_found_module;

typedef struct {
  char *path;
  irg_text text;
  IRG_VECTOR(size_t) milestones;  // Where some lines start, so that quoting one need not count all.
  bool is_log;  // There a cut-off module is only a warning; in a module file it is an error.
  IRG_VECTOR(irg_found_module) modules;
  irg_strings warnings;  // Whole lines: "PATH:LINE: warning: ...".
} irg_document;

// Fails, with an explained error, if the file cannot be read, is not text, or holds no complete
// module. A module that is complete but wrong fails alone. Free the document in either case.
IRG_MUST_USE bool irg_document_read(const char *path, irg_document *out_document, irg_error *error);

// The same for text in memory, which is copied. `path` only names it in messages.
IRG_MUST_USE bool irg_document_parse(const char *path, irg_view text, irg_document *out_document,
                                     irg_error *error);
void irg_document_free(irg_document *document);

// Makes a document of text that a tool has lowered stand for its `source`, which it takes over.
// Each op then has the place that its location gives in the file `source_name`.
void irg_document_relocate(irg_document *document, const char *source_name, irg_text source);

// That line of the document, indented, and a caret under the column; "" if there is none. Free it.
char *irg_document_excerpt(const irg_document *document, irg_location location);

// Rewrites an error of any stage as "PATH:LINE:COLUMN: error: MESSAGE", followed by that line of
// the document and a caret; as "PATH: error: MESSAGE" if it has no location. Call it once for an
// error.
void irg_document_explain(const irg_document *document, irg_error *error);

// Reads a program as the backend ABI passes it: one verified function with no SOURCE op and no
// elided constant. `text` is terminated. The function is `module->functions.items[0]`.
IRG_MUST_USE irg_module *irg_read_program(irg_view text, irg_error *error);

// The same for the program of an opaque case, of which only the signature means anything.
IRG_MUST_USE irg_module *irg_read_opaque_program(irg_view text, irg_error *error);

#endif
