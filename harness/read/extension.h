// What the name of a file says of the IR in it. Only the text decides how it is read.
#ifndef IRGATE_READ_EXTENSION_H
#define IRGATE_READ_EXTENSION_H

#include <stddef.h>

typedef enum {
  IRG_EXTENSION_NONE,
  IRG_EXTENSION_LOG,      // .txt and .log
  IRG_EXTENSION_MODULE,   // .mlir and .hlo
  IRG_EXTENSION_DIALECT,  // Rarer names for the same, such as .stablehlo.
  IRG_EXTENSION_BINARY,   // What takes an importer, such as .mlirbc and .onnx.
} irg_extension;

// In either case, and with or without ".gz".
irg_extension irg_extension_of(const char *path);

// The length of a path without its file's extension, and without a ".gz" after that.
size_t irg_stem_length(const char *path);

#endif
