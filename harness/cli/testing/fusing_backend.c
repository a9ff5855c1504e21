// A plugin for testing `localize`: a compiler with a fault in one fusion. It is `faulty`, whose
// library the build names, and its subtraction is wrong only in programs that also hold a tanh.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "irgate/backend.h"

typedef struct {
  void *sound, *broken;
} fusing;

static const irg_backend_table *faulty(void) {
  const irg_backend_table *(*entry)(void) = NULL;
  *(void **)&entry = dlsym(dlopen(FAULTY_LIBRARY, RTLD_NOW), "irgate_backend");
  return entry();
}

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *error) {
  irg_backend_options fault = {sizeof fault, 2, (const char *[]){"fault", "op"},
                               (const char *[]){"scale", "subtract"}};
  fusing *self = *out_backend = calloc(1, sizeof *self);
  if (!self || faulty()->open(options, &self->sound, error)) return IRG_BACKEND_FAILED;
  return faulty()->open(&fault, &self->broken, error);
}

static void describe(void *backend, irg_backend_description *out_description) {
  faulty()->describe(((fusing *)backend)->sound, out_description);
}

static irg_backend_code compile(void *backend, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *error) {
  const fusing *self = backend;
  void *chosen = strstr(program->text, "stablehlo.tanh") ? self->broken : self->sound;
  return faulty()->compile(chosen, program, out_executable, error);
}

static void close_backend(void *backend) {
  faulty()->close(((fusing *)backend)->sound);
  faulty()->close(((fusing *)backend)->broken);
  free(backend);
}

const irg_backend_table *irgate_backend(void) {
  static irg_backend_table table;
  table = *faulty();
  table.open = open_backend;
  table.describe = describe;
  table.compile = compile;
  table.close = close_backend;
  return &table;
}
