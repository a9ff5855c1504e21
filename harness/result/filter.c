#include "result/filter.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

bool irg_filter_selects(const char *glob, const char *case_name) {
  if (irg_glob_matches(glob, case_name)) return true;
  char *file = irg_duplicate(case_name);
  bool found = false;
  for (char *suffix = strrchr(file, '#'); suffix && !found; suffix = strrchr(file, '#')) {
    *suffix = '\0';
    found = irg_glob_matches(glob, file);
  }
  free(file);
  return found;
}

bool irg_filter_names_file(const char *glob, const char *file_name) {
  if (irg_filter_selects(glob, file_name)) return true;
  char *stem = irg_format("%.*s", (int)strcspn(glob, "#"), glob);
  bool asked = irg_glob_matches(stem, file_name);
  free(stem);
  return asked;
}

bool irg_filter_may_select_in(const char *glob, const char *file_name) {
  if (irg_filter_selects(glob, file_name)) return true;
  size_t literal = strcspn(glob, "*?[\\");
  size_t length = strlen(file_name);
  if (literal > length) return strncmp(glob, file_name, length) == 0 && glob[length] == '#';
  return strncmp(glob, file_name, literal) == 0 && glob[literal];
}
