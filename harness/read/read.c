#include "read/read.h"

#include <string.h>

#include "base/file.h"
#include "read/mlir/mlir.h"
#include "read/relocate.h"
#include "read/scan.h"

static bool check_is_text(irg_view text, irg_error *error) {
  if (irg_view_trim(text).length == 0) return irg_fail(error, "the file is empty");
  if (irg_view_starts_with(text, "ML\xEFR")) {
    return irg_unsupported(error,
                           "this is MLIR bytecode, not text. Print it with `stablehlo-opt FILE`, "
                           "or a portable artifact with `stablehlo-translate --deserialize FILE`");
  }
  // A serialised HLO module starts with a field of its name, and spells its opcodes out.
  if (text.data[0] == '\n' && irg_view_contains(text, "\x12\x09parameter")) {
    return irg_unsupported(error,
                           "this is a binary HLO proto, not text. Print it with `hlo-opt "
                           "--format=pb FILE`, or dump with XLA_FLAGS=--xla_dump_hlo_as_text");
  }
  const char *zero = memchr(text.data, '\0', text.length);
  return !zero ||
         irg_fail(error, "this is a binary file, not IR text (byte %td is zero)", zero - text.data);
}

static bool check_has_module(const irg_document *document, irg_error *error) {
  const irg_found_module *modules = document->modules.items;
  for (int i = 0; i < document->modules.count; i++) {
    if (modules[i].complete) return true;
  }

  if (document->modules.count == 0)
    return irg_fail(error, "found no module: neither MLIR nor XLA HLO text");
  *error = *modules[0].failure;
  return false;
}

enum { LINES_A_MILESTONE = 64 };

static void set_milestones(irg_document *document) {
  irg_view rest = {document->text.data, document->text.length};
  for (int64_t line = 0; rest.length; line++, irg_view_split(&rest, '\n')) {
    if (line % LINES_A_MILESTONE == 0)
      IRG_PUSH(document->milestones, rest.data - document->text.data);
  }
}

static bool scan(irg_document *document, irg_error *error) {
  bool ok = check_is_text((irg_view){document->text.data, document->text.length}, error);
  if (ok) irg_scan_document(document);
  if (ok) set_milestones(document);
  if (ok && check_has_module(document, error)) return true;
  irg_document_explain(document, error);
  return false;
}

bool irg_document_read(const char *path, irg_document *out_document, irg_error *error) {
  *out_document = (irg_document){.path = irg_duplicate(path)};
  return irg_file_read_text(path, &out_document->text, error) && scan(out_document, error);
}

bool irg_document_parse(const char *path, irg_view text, irg_document *out_document,
                        irg_error *error) {
  *out_document = (irg_document){.path = irg_duplicate(path)};
  irg_text_append_view(&out_document->text, text);
  return scan(out_document, error);
}

void irg_document_relocate(irg_document *document, const char *source_name, irg_text source) {
  irg_relocate_modules(document, source_name);
  free(document->text.data);
  document->text = source;
  document->milestones.count = 0;
  set_milestones(document);
  for (int i = 0; i < document->modules.count; i++) {
    irg_found_module *found = &document->modules.items[i];
    found->line = 1;
    found->format = IRG_FORMAT_FOR_IREE;
    found->text = (irg_view){source.data, source.length};
  }
}

void irg_document_free(irg_document *document) {
  for (int i = 0; i < document->modules.count; i++) {
    irg_module_free(document->modules.items[i].module);
    free(document->modules.items[i].failure);
  }
  for (int i = 0; i < document->warnings.count; i++) free(document->warnings.items[i]);
  free(document->modules.items);
  free(document->warnings.items);
  free(document->milestones.items);
  free(document->text.data);
  free(document->path);
  *document = (irg_document){0};
}

// Shows the part of a line around a column, and a caret under it.
static void append_excerpt(irg_view line, size_t column, irg_text *text) {
  enum { BEFORE = 60, WIDTH = 110 };
  irg_view trimmed = irg_view_trim(line);
  if (trimmed.length == 0) return;
  const char *end = trimmed.data + trimmed.length;
  const char *caret = IRG_CLAMP(line.data + IRG_MIN(column, line.length), trimmed.data, end);
  const char *first = caret - IRG_MIN(caret - trimmed.data, BEFORE);
  const char *last = first + IRG_MIN(end - first, WIDTH);

  irg_text_append(text, first > trimmed.data ? "    ... " : "    ");
  irg_text_append_printable(text, irg_view_between(first, caret));
  int indent = (int)text->length;
  irg_text_append_printable(text, irg_view_between(caret, last));
  irg_text_format(text, "%s\n%*s^", last < end ? " ..." : "", indent, "");
}

char *irg_document_excerpt(const irg_document *document, irg_location location) {
  irg_view rest = {document->text.data, document->text.length};
  int passed = IRG_MIN((location.line - 1) / LINES_A_MILESTONE, document->milestones.count - 1);
  if (passed > 0)
    rest =
        irg_view_between(rest.data + document->milestones.items[passed], rest.data + rest.length);
  for (int line = 1 + IRG_MAX(passed, 0) * LINES_A_MILESTONE; line < location.line && rest.length;
       line++)
    irg_view_split(&rest, '\n');
  irg_text text = {0};
  if (location.line)
    append_excerpt(irg_view_split(&rest, '\n'), IRG_MAX(location.column, 1) - 1, &text);
  return irg_text_take(&text);
}

void irg_document_explain(const irg_document *document, irg_error *error) {
  irg_location location = error->location;
  irg_text text = {0};
  irg_text_append(&text, document->path);
  if (location.line) irg_text_format(&text, ":%d:%d", location.line, location.column);
  irg_text_format(&text, ": error: %s", error->message);

  char *excerpt = irg_document_excerpt(document, location);
  if (excerpt[0]) irg_text_format(&text, "\n%s", excerpt);
  free(excerpt);
  irg_error_set(error, error->kind, "%s", text.data);
  error->location = location;
  free(text.data);
}

static bool is_runnable(const irg_op *op, void *error) {
  bool elided = op->opcode == IRG_OP_CONSTANT && op->attribute_count == 0;
  if (!elided && !irg_opcode_has(op->opcode, IRG_TRAIT_SOURCE)) return true;
  irg_fail(error, "a flat program cannot hold %s",
           elided ? "elided data" : irg_ops[op->opcode].name);
  return irg_fail_at(error, op->location);
}

static bool check_program(const irg_module *module, irg_error *error) {
  if (module->functions.count != 1) return irg_fail(error, "a program must be one function");
  const irg_function *function = module->functions.items[0];
  if (function->failure) {
    *error = *function->failure;
    return false;
  }
  for (int i = 0; i < function->value_count; i++) {
    if (function->types[i]->kind <= IRG_TYPE_TOKEN) continue;
    return irg_fail(error, "a flat program cannot hold %s",
                    irg_type_label(function->types[i]).text);
  }
  return irg_region_walk(&function->body, is_runnable, error);
}

irg_module *irg_read_program(irg_view text, irg_error *error) {
  mlir_cursor cursor = mlir_cursor_on(text);
  irg_module *module = mlir_read_module(&cursor, error);
  if (!module || check_program(module, error)) return module;
  irg_module_free(module);
  return NULL;
}

irg_module *irg_read_opaque_program(irg_view text, irg_error *error) {
  mlir_cursor cursor = mlir_cursor_on(text);
  return mlir_read_module(&cursor, error);
}
