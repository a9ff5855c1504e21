// Paths and folders.
#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/statistics.h"

bool irg_make_directories(const char *path, irg_error *error) {
  if (irg_path_is_directory(path)) return true;
  char *parent = irg_path_parent(path);
  bool ok = strcmp(parent, path) == 0 || irg_make_directories(parent, error);
  free(parent);
  IRG_TRY(ok);
  if (mkdir(path, 0777) == 0 || (errno == EEXIST && irg_path_is_directory(path))) return true;
  return irg_fail(error, "cannot create the folder %s: %s", path, strerror(errno));
}

bool irg_path_exists(const char *path) { return access(path, F_OK) == 0; }

bool irg_path_is_regular(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool irg_path_is_directory(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

// For files that are yet to be made.
static bool have_one_place(const char *a, const char *b) {
  char *left = irg_path_absolute(a);
  char *right = irg_path_absolute(b);
  bool is_same = strcmp(left, right) == 0;
  free(right);
  free(left);
  return is_same;
}

bool irg_paths_are_one_file(const char *a, const char *b) {
  struct stat left;
  struct stat right;
  if (stat(a, &left) != 0 || stat(b, &right) != 0) return have_one_place(a, b);
  return S_ISREG(left.st_mode) && left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

char *irg_path_join(const char *directory, const char *name) {
  if (name[0] == '/' || strcmp(directory, ".") == 0) return irg_duplicate(name);
  bool has_slash = irg_view_ends_with(irg_view_of(directory), "/");
  return irg_format("%s%s%s", directory, has_slash ? "" : "/", name);
}

const char *irg_path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

char *irg_path_parent(const char *path) {
  char *scratch = irg_duplicate(path);
  char *parent = irg_duplicate(dirname(scratch));
  free(scratch);
  return parent;
}

bool irg_folder_list(const char *path, irg_strings *out_names, irg_error *error) {
  *out_names = (irg_strings){0};
  struct dirent **entries;
  int count = scandir(path, &entries, NULL, NULL);
  if (count < 0) return irg_fail(error, "%s: cannot list the folder: %s", path, strerror(errno));
  for (int i = 0; i < count; i++) {
    if (entries[i]->d_name[0] != '.') IRG_PUSH(*out_names, irg_duplicate(entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  if (out_names->count)
    qsort(out_names->items, out_names->count, sizeof(char *), irg_ascending_strings);
  return true;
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
