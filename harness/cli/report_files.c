#include "cli/report_files.h"

#include <string.h>

static const char *const flag_names[] = {"json", "junit", "markdown"};

bool irg_report_files_spare(const irg_report_files *files, const char *path, const char *what,
                            irg_error *error) {
  const char *paths[] = {files->json, files->junit, files->markdown};
  for (int i = 0; i < IRG_COUNT_OF(paths); i++) {
    if (!paths[i] || !irg_paths_are_one_file(paths[i], path)) continue;
    return irg_fail(error, "--%s %s would overwrite %s", flag_names[i], paths[i], what);
  }
  return true;
}

bool irg_report_files_read(const irg_arguments *arguments, irg_report_files *out_files,
                           irg_error *error) {
  *out_files = (irg_report_files){.console = irg_console_on(stdout)};
  const char **paths[] = {&out_files->json, &out_files->junit, &out_files->markdown};
  for (int i = 0; i < IRG_COUNT_OF(paths); i++) {
    const char *path = irg_flag_text(arguments, flag_names[i], NULL);
    if (!path) continue;
    IRG_TRY(irg_file_check_writable(path, error) &&
            irg_report_files_spare(out_files, path, "another report", error));
    *paths[i] = path;
    if (strcmp(path, "-") == 0) out_files->console = irg_console_on(stderr);
  }
  return true;
}
