// Finds the dispatches in a text, whatever ops or prose surround them.
#include <string.h>

#include "kernel/dispatch.h"
#include "read/mlir/cursor.h"

// Where a function starts in the line, or NULL.
static const char *find_function(irg_view line) {
  const char *generic = irg_view_find(line, "\"func.func\"(");
  if (generic) return generic;
  const char *pretty = irg_view_find(line, "func.func ");
  return pretty && irg_view_contains(line, " @") ? pretty : NULL;
}

static irg_view name_of(irg_view head) {
  const char *key = irg_view_find(head, "sym_name = ");
  const char *at = key ? key + strlen("sym_name = ") : irg_view_find(head, "@");
  irg_view name = irg_view_of("");
  if (!at) return name;
  mlir_cursor cursor = {at, head.data + head.length, at, 1};
  return mlir_take_string(&cursor, &name) ? name : mlir_take_name(&cursor, '@');
}

typedef struct {
  const irg_document *document;
  irg_dispatch_sites sites;
  irg_dispatch_site open;  // The function that the scan is in, if its text is set.
  bool takes_memrefs;
  int module;
} finder;

static void close_function(finder *self, const char *end) {
  const irg_found_module *modules = self->document->modules.items;
  int count = self->document->modules.count;
  while (self->module + 1 < count && modules[self->module + 1].line <= self->open.line) {
    self->module++;
  }
  if (self->open.text.data && self->takes_memrefs && count && modules[self->module].complete) {
    self->open.text = irg_view_between(self->open.text.data, end);
    self->open.module = self->module;
    IRG_PUSH(self->sites, self->open);
  }
  self->open.text.data = NULL;
  self->takes_memrefs = false;
}

irg_dispatch_sites irg_find_dispatches(const irg_document *document) {
  static const char subspan[] = "hal.interface.binding.subspan";
  finder self = {.document = document};
  irg_view rest = {document->text.data, document->text.length};
  if (!rest.length || !irg_view_find(rest, subspan)) return self.sites;
  const char *section = rest.data;
  for (int number = 1; rest.length; number++) {
    irg_view line = irg_view_split(&rest, '\n');
    bool splits = irg_view_contains(line, "IR Dump ") || irg_view_starts_with(line, "// -----");
    const char *function =
        irg_view_starts_with(irg_view_trim(line), "//") ? NULL : find_function(line);
    if (splits || function) close_function(&self, line.data);
    if (splits) section = line.data;
    if (function) {
      self.open = (irg_dispatch_site){
          .text = {section, 0}, .start = function - section, .line = number, .name = name_of(line)};
    }
    self.takes_memrefs |= irg_view_find(line, subspan) && irg_view_find(line, "memref<");
  }
  close_function(&self, document->text.data + document->text.length);
  return self.sites;
}
