#include "import/import.h"

#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "import/tool.h"
#include "read/extension.h"

#define BYTECODE "ML\xEFR"
#define HOW_TO_GET(packages, spec)                                               \
  "Get one with `python3 -m venv importer && importer/bin/pip install " packages \
  "`, "                                                                          \
  "and add --importer " spec
#define HOW_TO_GET_IREE HOW_TO_GET("iree-base-compiler onnx", "iree:bin=importer/bin")
#define HOW_TO_GET_JAXLIB HOW_TO_GET("jax flatbuffers", "xla:python=importer/bin/python")

typedef struct {
  const char *what;  // NULL if it is none that an importer takes.
  irg_import_step step;
} route;

static bool is_text(irg_view bytes) { return !memchr(bytes.data, '\0', bytes.length); }

static route route_for(const char *path, irg_view bytes, const irg_importers *importers) {
  if (irg_view_starts_with(bytes, BYTECODE)) {
    bool is_portable = irg_view_contains(bytes, "vhlo");
    bool by_iree = importers->has_iree ? !(is_portable && importers->has_jaxlib)
                                       : !is_portable && !importers->has_jaxlib;
    return (route){"MLIR bytecode", !by_iree      ? IRG_STEP_JAXLIB
                                    : is_portable ? IRG_STEP_LOWER_PORTABLE
                                                  : IRG_STEP_PRINT_BYTECODE};
  }
  if (!strncasecmp(path + irg_stem_length(path), ".onnx", strlen(".onnx")) &&
      !irg_view_starts_with(bytes, "version https://git-lfs"))
    return (route){"an ONNX model", IRG_STEP_ONNX};
  // A serialised HLO module starts with its first field, and spells its opcodes out.
  if (bytes.data[0] == '\n' &&
      (irg_view_contains(bytes, "\x12\x09parameter") || irg_view_contains(bytes,
                                                                          "\x12\x08"
                                                                          "constant")))
    return (route){"a binary HLO proto", IRG_STEP_JAXLIB};
  if (!is_text(bytes) && irg_view_contains(bytes, BYTECODE))
    return (route){"an artifact of jax.export", IRG_STEP_JAXLIB};
  return (route){0};
}

// The reader has its own words for what it knows by sight, and those stay.
static bool ask_for_importer(const char *path, route way, irg_error *error) {
  const char *how = way.step == IRG_STEP_JAXLIB ? HOW_TO_GET_JAXLIB : HOW_TO_GET_IREE;
  irg_error said = *error;
  if (said.kind == IRG_ERROR_UNSUPPORTED)
    return irg_unsupported(error, "%s\nAn importer does that for you. %s", said.message, how);
  return irg_unsupported(error, "%s: error: this is %s, which takes an importer\n%s", path,
                         way.what, how);
}

// `error` tells why the file was not read as text, and stays if it is no binary module either.
static bool import_binary(const irg_importers *importers, irg_document *document,
                          irg_import *import, irg_error *error) {
  char *path = irg_duplicate(document->path);
  irg_text file = {0};
  irg_text text = {0};
  bool ok = irg_path_is_regular(path) && irg_file_read(path, &file, &(irg_error){0}) && file.length;
  irg_view bytes = {file.data, file.length};
  route way = ok ? route_for(path, bytes, importers) : (route){0};
  ok = way.what && ((way.step == IRG_STEP_JAXLIB ? importers->has_jaxlib : importers->has_iree) ||
                    ask_for_importer(path, way, error));
  if (ok) {
    bool is_in_place = way.step == IRG_STEP_ONNX && !irg_view_ends_with(irg_view_of(path), ".gz");
    ok = irg_import_run(importers, (irg_import_request){way.step, bytes, is_in_place ? path : NULL},
                        &text, &import->importer, error);
    error->location = (irg_location){0};
    if (!ok) irg_document_explain(document, error);
  }
  free(file.data);
  if (ok) {
    irg_document_free(document);
    ok = irg_document_parse(path, irg_text_view(&text), document, error);
  }
  if (ok && irg_view_ends_with(irg_text_view(&text), "// From a snapshot.\n")) {
    IRG_PUSH(document->warnings,
             irg_format("%s: warning: only the snapshot's module is used, and not its data", path));
  }
  free(text.data);
  free(path);
  return ok;
}

static bool is_all_read(const irg_document *document) {
  for (int m = 0; m < document->modules.count; m++) {
    const irg_module *module = document->modules.items[m].module;
    IRG_TRY(module);
    for (int f = 0; f < module->functions.count; f++) IRG_TRY(!module->functions.items[f]->failure);
  }
  return true;
}

// The name of a dialect that takes lowering, if the document is one module that uses it.
static const char *foreign_dialect(const irg_document *document) {
  const irg_found_module *found = document->modules.items;
  if (document->is_log || document->modules.count != 1 || !found->complete ||
      strcmp(found->format, "mlir") != 0 || is_all_read(document))
    return NULL;
  irg_view text = {document->text.data, document->text.length};
  if (irg_view_contains(text, "!torch.")) return "the torch dialect";
  return irg_view_contains(text, "= tosa.") || irg_view_contains(text, "= \"tosa.") ? "TOSA" : NULL;
}

static bool lower(const irg_importers *importers, irg_document *document, irg_import *import,
                  irg_error *error) {
  irg_import_request request = {IRG_STEP_LOWER,
                                .bytes = {document->text.data, document->text.length}};
  irg_text text = {0};
  irg_document lowered = {0};
  bool ok = irg_import_run(importers, request, &text, &import->importer, error);
  if (!ok) irg_document_explain(document, error);
  ok = ok && irg_document_parse(document->path, irg_text_view(&text), &lowered, error);
  free(text.data);
  if (ok) {
    irg_document_relocate(&lowered, IRG_IMPORTED_SOURCE_NAME, document->text);
    document->text = (irg_text){0};
  }
  irg_document_free(ok ? document : &lowered);
  if (ok) *document = lowered;
  import->is_lowered = ok;
  return ok;
}

bool irg_document_import(const char *path, const irg_importers *importers,
                         irg_document *out_document, irg_import *out_import, irg_error *error) {
  *out_import = (irg_import){0};
  IRG_TRY(irg_document_read(path, out_document, error) ||
          import_binary(importers, out_document, out_import, error));
  const char *dialect = foreign_dialect(out_document);
  irg_error failure;
  if (!dialect || (importers->has_iree && lower(importers, out_document, out_import, &failure)))
    return true;
  if (!importers->has_iree) {
    irg_unsupported(&failure, "%s: error: this is %s, which takes an importer\n" HOW_TO_GET_IREE,
                    path, dialect);
  }
  out_document->modules.items[0].format = IRG_FORMAT_FOR_IREE;
  out_import->failure = IRG_NEW(irg_error, 1);
  *out_import->failure = failure;
  return true;
}

void irg_import_free(irg_import *import) {
  free(import->importer);
  free(import->failure);
  *import = (irg_import){0};
}
