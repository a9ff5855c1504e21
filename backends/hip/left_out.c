// Stands in for the backend in a build without the GPU toolchain, to say so.
#include <stdio.h>
#include <stdlib.h>

#include "irgate/backend.h"

static irg_backend_code refuse(const irg_backend_options *options, void **out_backend,
                               irg_backend_error *error) {
  (void)options, (void)out_backend;
  snprintf(error->message, sizeof error->message,
           "left out of this build, with its kernels and its emulator, for lack of %s",
           HIP_MISSING);
  return IRG_BACKEND_FAILED;
}

// A table must be whole, though nothing is called after an `open` that fails.
#define NEVER_CALLED(member) .member = (__typeof__(((irg_backend_table *)0)->member))abort

const irg_backend_table *irgate_backend(void) {
  static const irg_backend_table table = {
      .size = sizeof table,
      .open = refuse,
      NEVER_CALLED(describe),
      NEVER_CALLED(compile),
      NEVER_CALLED(bind),
      NEVER_CALLED(execute),
      NEVER_CALLED(fetch),
      NEVER_CALLED(release),
      NEVER_CALLED(close),
  };
  return &table;
}
