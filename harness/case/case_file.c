#include "case/case_file.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "case/io_flags.h"
#include "case/kernel_case.h"
#include "case/original.h"
#include "ir/program.h"

bool irg_text_clamps_indices(irg_view text) {
  static const char *const unchecked[] = {"tensor.", "linalg.", "linalg_ext.",
                                          "torch_index_select"};
  for (int i = 0; i < IRG_COUNT_OF(unchecked); i++) IRG_TRY(!irg_view_contains(text, unchecked[i]));
  return true;
}

static void list_module(irg_case_file *file, int index) {
  const irg_found_module *found = &file->document.modules.items[index];
  if (!found->complete && file->document.is_log) return;
  int count = 0;
  const irg_function **entries = found->module ? irg_module_entries(found->module, &count) : NULL;
  for (int i = 0; i < IRG_MAX(count, 1); i++) {
    IRG_PUSH(file->cases, (irg_case_entry){.module = index, .function = count ? entries[i] : NULL});
  }
  free(entries);
  file->stands_alone[index] = found->module && irg_module_stands_alone(found->module, count);
  file->clamps_indices[index] = found->module && strcmp(found->format, IRG_FORMAT_FOR_IREE) != 0 &&
                                irg_text_clamps_indices(found->text);
}

// A function's name is the steadiest suffix, since it survives edits elsewhere in the file.
static void name_cases(irg_case_file *file) {
  irg_case_entry *cases = file->cases.items;
  if (file->cases.count == 1) {
    cases[0].suffix = irg_duplicate("");
    return;
  }
  irg_map counts = {0};
  for (int i = 0; i < file->cases.count; i++) {
    if (!cases[i].function) continue;
    irg_view name = irg_view_of(cases[i].function->name);
    irg_map_put(&counts, name, irg_map_get(&counts, name) == IRG_ABSENT ? 1 : 2);
  }
  int *unnamed = IRG_NEW(int, file->document.modules.count);
  for (int i = 0; i < file->cases.count; i++) {
    const char *name = cases[i].function ? cases[i].function->name : "main";
    if (strcmp(name, "main") != 0 && !isdigit((unsigned char)name[0]) &&
        irg_map_get(&counts, irg_view_of(name)) == 1) {
      cases[i].suffix = irg_format("#%s", name);
    } else {
      unnamed[cases[i].module]++;
    }
  }
  for (int i = 0; i < file->cases.count; i++) {
    if (cases[i].suffix) continue;
    cases[i].suffix = cases[i].function && unnamed[cases[i].module] > 1
                          ? irg_format("#%d.%s", cases[i].module, cases[i].function->name)
                          : irg_format("#%d", cases[i].module);
  }
  free(unnamed);
  irg_map_free(&counts);
}

// Flags that cannot be read are reported by the case.
static bool keep_named_function(irg_case_file *file, const char *folder, irg_error *error) {
  irg_io_flags flags;
  bool is_named = irg_io_flags_read(folder, &flags, &(irg_error){0}) && flags.function;
  bool ok = !is_named || irg_case_file_select(file, -1, flags.function, file->cases.items, error);
  if (is_named) file->cases.count = 1;
  irg_io_flags_free(&flags);
  return ok;
}

bool irg_case_file_open(const char *path, const char *folder, const irg_importers *importers,
                        irg_case_file *out_file, irg_error *error) {
  *out_file = (irg_case_file){0};
  IRG_TRY(irg_document_import(path, importers, &out_file->document, &out_file->import, error));
  out_file->stands_alone = IRG_NEW(bool, out_file->document.modules.count);
  out_file->clamps_indices = IRG_NEW(bool, out_file->document.modules.count);
  for (int i = 0; i < out_file->document.modules.count; i++) list_module(out_file, i);
  out_file->dispatches = irg_find_dispatches(&out_file->document);
  char *launch = irg_launch_beside(path);
  if (launch) {  // It chooses one kernel, however often a log prints it.
    out_file->cases.count = 1;
    irg_forgive_fragments(&out_file->document);
  }
  free(launch);
  IRG_TRY(keep_named_function(out_file, folder, error));
  name_cases(out_file);
  return true;
}

void irg_case_file_close(irg_case_file *file) {
  for (int i = 0; i < file->cases.count; i++) free(file->cases.items[i].suffix);
  free(file->cases.items);
  free(file->dispatches.items);
  free(file->stands_alone);
  free(file->clamps_indices);
  irg_import_free(&file->import);
  irg_document_free(&file->document);
  *file = (irg_case_file){0};
}

static bool select_first_case(const irg_case_file *file, int module, irg_case_entry *out_entry) {
  for (int i = 0; i < file->cases.count; i++) {
    const irg_case_entry *entry = &file->cases.items[i];
    if (module < 0 ? file->document.modules.items[entry->module].complete
                   : entry->module == module) {
      *out_entry = (irg_case_entry){.module = entry->module, .function = entry->function};
      return true;
    }
  }
  return false;
}

static bool select_function(const irg_case_file *file, int module, const char *name,
                            irg_case_entry *out_entry, irg_error *error) {
  irg_text known = {0};
  int unread = -1;
  for (int m = 0; m < file->document.modules.count; m++) {
    const irg_found_module *found = &file->document.modules.items[m];
    if (!found->complete || (module >= 0 && m != module)) continue;
    if (!found->module) {
      if (unread < 0) unread = m;
      continue;
    }
    *out_entry = (irg_case_entry){.module = m, .function = irg_module_find(found->module, name)};
    if (out_entry->function) {
      free(known.data);
      return true;
    }
    for (int i = 0; i < found->module->functions.count && known.length < 400; i++) {
      irg_text_format(&known, " @%s", found->module->functions.items[i]->name);
    }
  }
  // With no function to offer, the reason why the module is wrong helps more.
  *out_entry = (irg_case_entry){.module = unread};
  bool ok = (unread >= 0 && !known.length) ||
            irg_fail(error, "%s: error: no function @%s; there are:%s", file->document.path, name,
                     known.length ? known.data : " none");
  free(known.data);
  return ok;
}

bool irg_case_file_select(const irg_case_file *file, int module, const char *function,
                          irg_case_entry *out_entry, irg_error *error) {
  const irg_document *document = &file->document;
  if (module >= document->modules.count) {
    return irg_fail(error, "%s: error: no module %d; the file has %d, counted from 0",
                    document->path, module, document->modules.count);
  }
  if (module >= 0 && !document->modules.items[module].complete) {
    return irg_fail(error, "%s:%d: error: module %d is cut off", document->path,
                    document->modules.items[module].line, module);
  }
  if (function) {
    return select_function(file, module, function + (function[0] == '@'), out_entry, error);
  }
  return select_first_case(file, module, out_entry) ||
         irg_fail(error, "%s: error: no complete module", document->path);
}
