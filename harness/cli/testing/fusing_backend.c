// A plugin for testing `localize`: a compiler with a fault in one fusion. It is `faulty`, whose
// library the build names, and its subtraction is wrong only in programs that also hold a tanh.
// With `once=1`, the result of its first program is wrong instead, as in a race.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "irgate/backend.h"

typedef struct {
  void *sound, *broken;
  bool fails_once;
  int compilations;
} fusing;

static const irg_backend_table *faulty(void) {
  const irg_backend_table *(*entry)(void) = NULL;
  *(void **)&entry = dlsym(dlopen(FAULTY_LIBRARY, RTLD_NOW), "irgate_backend");
  return entry();
}

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *error) {
  bool fails_once = options->count == 1 && strcmp(options->keys[0], "once") == 0;
  irg_backend_options none = {.size = sizeof none};
  irg_backend_options fault = {sizeof fault, fails_once ? 1 : 2, (const char *[]){"fault", "op"},
                               (const char *[]){"scale", "subtract"}};
  fusing *self = *out_backend = calloc(1, sizeof *self);
  if (!self || faulty()->open(fails_once ? &none : options, &self->sound, error))
    return IRG_BACKEND_FAILED;
  self->fails_once = fails_once;
  return faulty()->open(&fault, &self->broken, error);
}

static void describe(void *backend, irg_backend_description *out_description) {
  faulty()->describe(((fusing *)backend)->sound, out_description);
}

static irg_backend_code compile(void *backend, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *error) {
  fusing *self = backend;
  bool is_broken = self->fails_once ? self->compilations++ == 0
                                    : strstr(program->text, "stablehlo.tanh") != NULL;
  return faulty()->compile(is_broken ? self->broken : self->sound, program, out_executable, error);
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
