// A gfx942 that is not there, as a library that stands in for libamdhip64. This is what irgate's
// own backends know of it beyond HIP's functions.
#ifndef IRGATE_BACKENDS_EMULATOR_LIBRARY_H
#define IRGATE_BACKENDS_EMULATOR_LIBRARY_H

#include <dlfcn.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

// The variable that names a file, to which the library writes its tally and its fault as JSON.
#define GFX_REPORT_VARIABLE "IRGATE_EMULATOR_REPORT"

// By this the emulator is known wherever it is loaded, so that it never passes for a card.
#define GFX_UUID "irgate emulator."
#define GFX_UUID_IN_HEX "69726761-7465-2065-6d75-6c61746f722e"

// An instruction counts once for all the lanes of its wave, and the bytes are those of global
// memory. The last three are the most that any launched kernel has.
#define GFX_METRICS(X) \
  X(launches)          \
  X(instructions) X(matrix_instructions) X(bytes_moved) X(vector_registers) X(lds_bytes) X(spills)

#define GFX_DECLARE_METRIC(name) int64_t name;
typedef struct {
  GFX_METRICS(GFX_DECLARE_METRIC)
} gfx_tally;

// The library exports this table under the name `GFX_CONTROLS_SYMBOL`.
#define GFX_CONTROLS_SYMBOL "irgate_emulator_controls"
typedef struct {
  // From now on a fault does not end the process. If `is_strict`, a kernel may touch only the
  // buffers that its arguments point into, and is held to `gfx_dispatch.is_strict`.
  void (*supervise)(bool is_strict);
  // Whether a launch has failed. If so, says why, and makes the device usable again.
  bool (*take_fault)(irg_error *out_fault);
  // Of the launches since the last call.
  gfx_tally (*take_tally)(void);
} gfx_controls;

// It lies in a folder beside the backend that calls this. To be freed.
static inline char *gfx_library_path(void) {
  static const char here = 0;
  Dl_info info;
  const char *backend = dladdr(&here, &info) ? info.dli_fname : "";
  const char *slash = strrchr(backend, '/');
  return irg_format("%.*semulator/libamdhip64.so", slash ? (int)(slash + 1 - backend) : 0, backend);
}

#endif
