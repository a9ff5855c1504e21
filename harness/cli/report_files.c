#include "cli/report_files.h"

#include <string.h>
#include <sys/stat.h>

static const char *const flag_names[] = {"json", "junit", "markdown"};

static bool are_one_file(const char *a, const char *b) {
  struct stat left;
  struct stat right;
  if (stat(a, &left) != 0 || stat(b, &right) != 0) return strcmp(a, b) == 0;
  return S_ISREG(left.st_mode) && left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

bool irg_report_files_spare(const irg_report_files *files, const char *path, const char *what,
                            irg_error *error) {
  const char *paths[] = {files->json, files->junit, files->markdown};
  for (int i = 0; i < IRG_COUNT_OF(paths); i++) {
    if (!paths[i] || !are_one_file(paths[i], path)) continue;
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
