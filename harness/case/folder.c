#include "case/folder.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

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
