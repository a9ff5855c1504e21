#include "case/folder.h"

#include <string.h>
#include <strings.h>

#include "tensor/data_file.h"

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

bool irg_name_is_data(const char *name) {
  return irg_data_index(name, "input") >= 0 || irg_data_index(name, "output") >= 0;
}
