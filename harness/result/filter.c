#include "result/filter.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static bool glob_selects(const char *glob, const char *case_name) {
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

static bool glob_names_file(const char *glob, const char *file_name) {
  if (glob_selects(glob, file_name)) return true;
  char *stem = irg_format("%.*s", (int)strcspn(glob, "#"), glob);
  bool asked = irg_glob_matches(stem, file_name);
  free(stem);
  return asked;
}

static bool glob_may_select_in(const char *glob, const char *file_name) {
  if (glob_selects(glob, file_name)) return true;
  size_t literal = strcspn(glob, "*?[\\");
  size_t length = strlen(file_name);
  if (literal > length) return strncmp(glob, file_name, length) == 0 && glob[length] == '#';
  return strncmp(glob, file_name, literal) == 0 && glob[literal];
}

// The filter is tried whole as well, for a name that has a line feed in it.
static bool any_glob(bool (*holds)(const char *glob, const char *name), const char *filter,
                     const char *name) {
  bool found = !filter || holds(filter, name);
  if (found || !strchr(filter, IRG_FILTER_SEPARATOR)) return found;
  for (irg_view rest = irg_view_of(filter); rest.length && !found;) {
    irg_view part = irg_view_split(&rest, IRG_FILTER_SEPARATOR);
    char *glob = irg_view_duplicate(part);
    found = holds(glob, name);
    free(glob);
  }
  return found;
}

bool irg_filter_selects(const char *filter, const char *case_name) {
  return any_glob(glob_selects, filter, case_name);
}

bool irg_filter_names_file(const char *filter, const char *file_name) {
  return any_glob(glob_names_file, filter, file_name);
}

bool irg_filter_may_select_in(const char *filter, const char *file_name) {
  return any_glob(glob_may_select_in, filter, file_name);
}

void irg_filter_append_literal(irg_text *filter, const char *name) {
  for (; *name; name++) irg_text_format(filter, strchr("*?[\\", *name) ? "\\%c" : "%c", *name);
}

void irg_append_flag(irg_text *words, const char *flag, const char *word) {
  irg_text_format(words, " --%s ", flag);
  irg_text_append_shell_word(words, word);
}

void irg_append_case(irg_text *words, const char *path, const char *suffix) {
  irg_text_append_shell_path(words, path);
  if (!suffix[0]) return;
  irg_text glob = {0};
  irg_text_append(&glob, "*");
  irg_filter_append_literal(&glob, suffix);
  irg_append_flag(words, "filter", glob.data);
  free(glob.data);
}
