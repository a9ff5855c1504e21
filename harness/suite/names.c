#include "suite/names.h"

#include <string.h>

#include "base/file.h"
#include "case/folder.h"
#include "case/io_flags.h"
#include "read/extension.h"

// The first of the names that passes the test, or NULL.
static const char *find_name(const irg_strings *names, bool (*test)(const char *name)) {
  for (int i = 0; i < names->count; i++) {
    if (test(names->items[i])) return names->items[i];
  }
  return NULL;
}

// A model of a rarer extension, or in a binary form, counts only where there is no plainer one, of
// which it is likely a copy.
// One of an unknown extension counts only beside data, and where there is no other.
static void find_models(const irg_strings *names, bool has_data, const char *out_models[2]) {
  enum { TEXT, DIALECT, BINARY, UNKNOWN };
  for (int wanted = TEXT; wanted <= (has_data ? UNKNOWN : BINARY) && !out_models[0]; wanted++) {
    for (int i = 0; i < names->count; i++) {
      const char *name = names->items[i];
      if (!irg_name_is_model(name)) continue;
      irg_extension extension = irg_extension_of(name);
      int form = extension == IRG_EXTENSION_BINARY    ? BINARY
                 : extension == IRG_EXTENSION_DIALECT ? DIALECT
                 : extension                          ? TEXT
                                                      : UNKNOWN;
      if (form == wanted) out_models[out_models[0] != NULL] = name;
    }
  }
}

static bool is_module_file(const char *name) { return irg_extension_of(name) > IRG_EXTENSION_LOG; }

static bool is_flags_file(const char *name) { return strcmp(name, IRG_IO_FLAGS_NAME) == 0; }

static bool is_array_for_case(const char *name) {
  return irg_name_is_array(name) && irg_name_suggests_case_data(name);
}

irg_case_names irg_find_case_names(const irg_strings *names) {
  irg_case_names found = {.data = find_name(names, irg_name_is_data)};
  find_models(names, find_name(names, irg_name_suggests_case_data) != NULL, found.models);
  // Beside a module of another name, it would leave that to pass on generated data.
  if (!found.data && find_name(names, is_module_file))
    found.data = find_name(names, is_array_for_case);
  if (!found.data) found.data = find_name(names, is_flags_file);
  return found;
}

bool irg_has_case_data(const irg_strings *names) {
  return find_name(names, is_flags_file) || find_name(names, irg_name_suggests_case_data) ||
         find_name(names, irg_name_holds_weights);
}

// Names are sorted, so those of one stem are together.
bool irg_has_twin(const irg_strings *names, int index) {
  const char *name = names->items[index];
  irg_extension own = irg_extension_of(name);
  IRG_TRY(own > IRG_EXTENSION_MODULE);
  size_t stem = irg_stem_length(name);
  // a.mlir.bc goes with a.mlir, and XLA's a.hlo.pb with a.txt.
  irg_view head = {name, stem};
  if (irg_view_ends_with(head, ".mlir")) stem -= strlen(".mlir");
  if (irg_view_ends_with(head, ".hlo")) stem -= strlen(".hlo");
  int first = index;
  while (first > 0 && !strncmp(names->items[first - 1], name, stem + 1)) first--;
  for (int i = first; i < names->count && !strncmp(names->items[i], name, stem + 1); i++) {
    irg_extension other = irg_extension_of(names->items[i]);
    if (!other || irg_stem_length(names->items[i]) != stem) continue;
    if (other < own || (other == own && i < index)) return true;
  }
  return false;
}
