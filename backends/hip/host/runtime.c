#include "backends/hip/host/runtime.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

// By version: the bare name may be HIP 5, which comes with Debian's headers.
static const char *const NAMES[] = {"libamdhip64.so.7", "libamdhip64.so.6"};

static void *open_library(const char *path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }

static bool explain_failure(irg_error *error) {
  const char *cause = dlerror();
  return irg_fail(error, "the HIP runtime does not load: %s%s", cause,
                  strstr(cause, "libstdc++") ? "; name its own libstdc++.so.6 in LD_PRELOAD" : "");
}

// A library that is there and does not load is worth a message of its own.
static bool search_folder(const char *root, void **out_library, irg_error *error) {
  bool ok = true;
  for (int i = 0; ok && !*out_library && i < IRG_COUNT_OF(NAMES); i++) {
    char *path = irg_format("%s/lib/%s", root, NAMES[i]);
    if (irg_path_exists(path) && !(*out_library = open_library(path))) {
      ok = explain_failure(error);
    }
    free(path);
  }
  return ok;
}

static bool search(void **out_library, irg_error *error) {
  const char *root = getenv("ROCM_PATH");
  if (root && *root) IRG_TRY(search_folder(root, out_library, error));
  for (int i = 0; !*out_library && i < IRG_COUNT_OF(NAMES); i++) {
    *out_library = open_library(NAMES[i]);
  }
  IRG_TRY(search_folder("/opt/rocm", out_library, error));
  return *out_library ||
         irg_fail(error,
                  "no HIP runtime: libamdhip64 of ROCm 6 or 7 is not under $ROCM_PATH, on the "
                  "library path or under /opt/rocm; hip:device=emulator needs none");
}

static bool find(void *library, const char *name, void *out_function, irg_error *error) {
  void *address = dlsym(library, name);
  memcpy(out_function, &address, sizeof address);
  return address || irg_fail(error, "the library is no HIP runtime: it lacks %s", name);
}

// Newer headers rename a function when its struct changes. The name is expanded, to match.
#define SPELLING(name) #name
#define FIND(name) &&find(library, SPELLING(name), &out_runtime->name, error)

bool hip_runtime_load(const char *path, hip_runtime *out_runtime, irg_error *error) {
  void *library = NULL;
  if (!path) {
    IRG_TRY(search(&library, error));
  } else if (!(library = open_library(path))) {
    return explain_failure(error);
  }
  out_runtime->emulator = dlsym(library, GFX_CONTROLS_SYMBOL);
  if (out_runtime->emulator) out_runtime->emulator->supervise(true);
  return true HIP_FUNCTIONS(FIND);
}
