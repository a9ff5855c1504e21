#include "read/extension.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

size_t irg_stem_length(const char *path) {
  size_t length = strlen(path);
  if (length > 3 && !strcasecmp(path + length - 3, ".gz")) length -= 3;
  for (size_t i = length; i > 1 && path[i - 1] != '/'; i--) {
    if (path[i - 1] == '.' && path[i - 2] != '/') return i - 1;
  }
  return length;
}

static irg_extension classify(irg_view stem, irg_view extension) {
  if (irg_view_among(extension, ".txt .log")) return IRG_EXTENSION_LOG;
  if (irg_view_among(extension, ".mlir .hlo")) return IRG_EXTENSION_MODULE;
  if (irg_view_among(extension, ".stablehlo .shlo .mhlo .hlotxt")) return IRG_EXTENSION_DIALECT;
  bool wraps_module = irg_view_among(extension, ".bc .pb .bz2 .xz .zst") &&
                      (irg_view_ends_with(stem, ".mlir") || irg_view_ends_with(stem, ".hlo"));
  return wraps_module || irg_view_among(extension, ".mlirbc .vhlo .onnx .jaxexport")
             ? IRG_EXTENSION_BINARY
             : IRG_EXTENSION_NONE;
}

irg_extension irg_extension_of(const char *path) {
  char *lower = irg_duplicate(path);
  for (char *c = lower; *c; c++) *c = (char)tolower((unsigned char)*c);
  irg_view stem = {lower, irg_stem_length(lower)};
  irg_view extension = irg_view_of(lower + stem.length);
  if (irg_view_ends_with(extension, ".gz")) extension.length -= strlen(".gz");
  irg_extension kind = classify(stem, extension);
  free(lower);
  return kind;
}
