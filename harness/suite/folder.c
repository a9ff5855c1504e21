#include "suite/folder.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static int compare_names(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

bool irg_folder_list(const char *path, irg_names *out_names, irg_error *error) {
  *out_names = (irg_names){0};
  struct dirent **entries;
  int count = scandir(path, &entries, NULL, NULL);
  if (count < 0) return irg_fail(error, "%s: cannot list the folder: %s", path, strerror(errno));
  for (int i = 0; i < count; i++) {
    if (entries[i]->d_name[0] != '.') IRG_PUSH(*out_names, irg_duplicate(entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  if (out_names->count) qsort(out_names->items, out_names->count, sizeof(char *), compare_names);
  return true;
}

void irg_names_free(irg_names *names) {
  for (int i = 0; i < names->count; i++) free(names->items[i]);
  free(names->items);
  *names = (irg_names){0};
}

size_t irg_stem_length(const char *path) {
  size_t length = strlen(path);
  if (length > 3 && !strcasecmp(path + length - 3, ".gz")) length -= 3;
  for (size_t i = length; i > 1 && path[i - 1] != '/'; i--) {
    if (path[i - 1] == '.' && path[i - 2] != '/') return i - 1;
  }
  return length;
}

bool irg_name_is_module(const char *name) {
  static const char *const extensions[] = {".mlir",    ".hlo",    ".txt",    ".log",
                                           ".mlir.gz", ".hlo.gz", ".txt.gz", ".log.gz"};
  if (irg_view_among(irg_view_of(name), "CMakeLists.txt LICENSE.txt README.txt requirements.txt")) {
    return false;
  }
  for (int i = 0; i < IRG_COUNT_OF(extensions); i++) {
    if (!strcasecmp(name + irg_stem_length(name), extensions[i])) return true;
  }
  return false;
}

bool irg_name_is_model(const char *name) { return !strncmp(name, "model.", strlen("model.")); }

int64_t irg_name_data_index(const char *name, const char *prefix) {
  irg_view rest = irg_view_of(name);
  if (!irg_view_consume(&rest, prefix) || !irg_view_consume(&rest, "_")) return -1;
  size_t digits = strspn(rest.data, "0123456789");
  if (!digits || strcasecmp(rest.data + digits, ".npy") != 0) return -1;
  return strtoll(rest.data, NULL, 10);
}

static void resolve_links(irg_text *path) {
  char *real = realpath(path->length ? path->data : ".", NULL);
  if (!real) return;
  path->length = 0;
  irg_text_append(path, real);
  free(real);
}

char *irg_path_absolute(const char *path) {
  irg_text absolute = {0};
  if (path[0] == '/') {
    irg_text_append(&absolute, "/");
  } else {
    resolve_links(&absolute);
  }
  for (irg_view rest = irg_view_of(path); rest.length;) {
    irg_view part = irg_view_split(&rest, '/');
    if (!part.length || irg_view_is(part, ".")) continue;
    if (absolute.length != 1) irg_text_append(&absolute, "/");
    irg_text_append_view(&absolute, part);
    if (irg_view_is(part, "..")) resolve_links(&absolute);
  }
  return irg_text_take(&absolute);
}
