#include "cli/selection.h"

#include "cli/overwrite.h"

bool irg_find_one_source(const irg_arguments *arguments, irg_sources *out_sources,
                         irg_error *error) {
  const char *path = arguments->operands.items[0];
  IRG_TRY(irg_discover(&path, 1, out_sources, error));
  IRG_TRY(irg_output_spares_sources(arguments, "json", out_sources, error) &&
          irg_output_spares_sources(arguments, "output", out_sources, error));
  if (out_sources->count != 1) {
    return irg_fail(error, "%s holds %d files of cases; name one module or one case folder", path,
                    out_sources->count);
  }
  return !out_sources->items[0].failure || irg_fail(error, "%s", out_sources->items[0].failure);
}

bool irg_open_source(const irg_source *source, const irg_importers *importers,
                     irg_case_file *out_file, irg_error *error) {
  IRG_TRY(irg_case_file_open(source->path, source->folder, importers, out_file, error));
  const irg_strings *warnings = &out_file->document.warnings;
  for (int i = 0; i < warnings->count; i++) irg_warn(warnings->items[i]);
  return true;
}

bool irg_select_function(const irg_arguments *arguments, const irg_case_file *file,
                         irg_case_entry *out_entry, irg_error *error) {
  int64_t module = -1;
  return irg_flag_integer(arguments, "module", 0, INT32_MAX, &module, error) &&
         irg_case_file_select(file, (int)module, irg_flag_text(arguments, "function", NULL),
                              out_entry, error);
}
