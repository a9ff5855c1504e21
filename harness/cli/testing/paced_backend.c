// A plugin for testing and studying the gate: another backend, whose times are what its options
// say. Those that it does not know go to that backend.
//
//   library=FILE     the other backend's
//   settings=FILE    more options, one a line
//   only=TEXT        the next four are only for files with this in their path,
//   having=TEXT      and for programs with this in their text
//   slow=FACTOR      its executions count as that much longer
//   clock=NS/NS/...  they count as taking this long, in the first process, the second and so on
//   compile=NS/...   the same for a compile
//   fails=0/1/...    whether an execution fails
//   counter=FILE     gets a byte from each process. Without it, or past a list's end, the list's
//                    last number holds.
//   code=TEXT        it says that this is its code, which is otherwise not known
//   runtime=TEXT     the same for its runtime
//   compiles_only=1  it says that it executes nothing
//
// With a `clock`, everything that it measures is steady, in the other files too.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "irgate/backend.h"

enum {
  LIBRARY,
  SETTINGS,
  ONLY,
  HAVING,
  SLOW,
  CLOCK,
  COMPILE,
  FAILS,
  COUNTER,
  CODE,
  RUNTIME,
  COMPILES_ONLY,
  OPTION_COUNT
};
enum { MOST_OPTIONS = 32, USUAL_NS = 1000000, USUAL_COMPILE_NS = 100000000, USUAL_BYTES = 1 << 27 };

// It is its own executable too.
typedef struct {
  const char *options[OPTION_COUNT];
  long process;  // From 0.
  const irg_backend_table *inner;
  void *backend, *executable;
  int is_chosen;
  char settings[4096];
} paced;

static double pick(const paced *self, int option, double fallback) {
  const char *list = self->options[option];
  if (!list || !self->is_chosen) return fallback;
  for (long i = 0; i != self->process && strchr(list, '/'); i++) list = strchr(list, '/') + 1;
  return strtod(list, NULL);
}

static long count_process(const char *path) {
  int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
  if (file < 0) return -1;
  long earlier = write(file, ".", 1) == 1 ? lseek(file, 0, SEEK_CUR) - 1 : -1;
  close(file);
  return earlier;
}

typedef struct {
  const char *keys[MOST_OPTIONS], *values[MOST_OPTIONS];
  size_t count;
} option_list;

static void take_option(paced *self, const char *key, const char *value, option_list *others) {
  static const char *const names[OPTION_COUNT] = {
      "library", "settings", "only",    "having", "slow",    "clock",
      "compile", "fails",    "counter", "code",   "runtime", "compiles_only"};
  int own = 0;
  while (own < OPTION_COUNT && strcmp(names[own], key) != 0) own++;
  if (own < OPTION_COUNT) {
    self->options[own] = value;
  } else if (others->count < MOST_OPTIONS) {
    others->keys[others->count] = key;
    others->values[others->count++] = value;
  }
}

static int read_settings(paced *self, option_list *others) {
  if (!self->options[SETTINGS]) return 1;
  int file = open(self->options[SETTINGS], O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  ssize_t length = read(file, self->settings, sizeof self->settings - 1);
  close(file);
  for (char *rest = self->settings, *value; (value = strsep(&rest, "\n")) && value[0];) {
    const char *key = strsep(&value, "=");
    take_option(self, key, value, others);
  }
  return length > 0;
}

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *error) {
  paced *self = *out_backend = calloc(1, sizeof *self);
  if (!self) return IRG_BACKEND_FAILED;
  option_list list = {0};
  for (size_t i = 0; i < options->count; i++)
    take_option(self, options->keys[i], options->values[i], &list);
  void *library = read_settings(self, &list) ? dlopen(self->options[LIBRARY], RTLD_NOW) : NULL;
  const irg_backend_table *(*entry)(void) = NULL;
  *(void **)&entry = library ? dlsym(library, "irgate_backend") : NULL;
  if (!entry) {
    free(self);
    return IRG_BACKEND_FAILED;
  }
  irg_backend_options others = {sizeof others, list.count, list.keys, list.values};
  self->process = count_process(self->options[COUNTER]);
  self->inner = entry();
  return self->inner->open(&others, &self->backend, error);
}

static void describe(void *backend, irg_backend_description *out_description) {
  const paced *self = backend;
  self->inner->describe(self->backend, out_description);
  out_description->runtime = self->options[RUNTIME];
  if (self->options[COMPILES_ONLY]) out_description->compiles_only = 1;
}

static irg_backend_code compile(void *backend, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *error) {
  paced *self = *out_executable = backend;
  const char *only = self->options[ONLY];
  self->is_chosen = !only || (program->original_path && strstr(program->original_path, only));
  if (self->options[HAVING])
    self->is_chosen &= strstr(program->text, self->options[HAVING]) != NULL;
  return self->inner->compile(self->backend, program, &self->executable, error);
}

static irg_backend_code bind_inputs(void *executable, const irg_backend_tensor *const *inputs,
                                    irg_backend_error *error) {
  const paced *self = executable;
  return self->inner->bind(self->executable, inputs, error);
}

static irg_backend_code execute(void *executable, irg_backend_error *error) {
  const paced *self = executable;
  if (pick(self, FAILS, 0) == 0) return self->inner->execute(self->executable, error);
  snprintf(error->message, sizeof error->message, "no luck in this process");
  return IRG_BACKEND_FAILED;
}

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static irg_backend_code measure(void *executable, int64_t count, int64_t *out_ns,
                                irg_backend_error *error) {
  const paced *self = executable;
  irg_backend_code code = IRG_BACKEND_OK;
  if (self->options[CLOCK]) {
    *out_ns = count * (int64_t)pick(self, CLOCK, USUAL_NS);
  } else if (self->inner->measure) {
    code = self->inner->measure(self->executable, count, out_ns, error);
  } else {
    double start_ns = now_ns();
    while (count-- > 0 && code == IRG_BACKEND_OK) code = execute(executable, error);
    *out_ns = (int64_t)(now_ns() - start_ns);
  }
  *out_ns = (int64_t)((double)*out_ns * pick(self, SLOW, 1));
  return code;
}

static irg_backend_code measure_series(void *executable, int64_t count, int64_t length,
                                       int64_t *out_ns, irg_backend_error *error) {
  const paced *self = executable;
  if (self->options[CLOCK] || !self->inner->measure_series) return IRG_BACKEND_UNSUPPORTED;
  irg_backend_code code =
      self->inner->measure_series(self->executable, count, length, out_ns, error);
  for (int64_t i = 0; i < length; i++)
    out_ns[i] = (int64_t)((double)out_ns[i] * pick(self, SLOW, 1));
  return code;
}

// The whole program is its one kernel.
static irg_backend_code profile(void *executable, irg_backend_profiler *profiler,
                                irg_backend_error *error) {
  int64_t ns = 0;
  irg_backend_code code = measure(executable, 1, &ns, error);
  profiler->kernel(profiler, "whole<program>", 1, (double)ns);
  return code;
}

static irg_backend_code fetch(void *executable, size_t index, irg_backend_sink *sink,
                              irg_backend_error *error) {
  const paced *self = executable;
  return self->inner->fetch(self->executable, index, sink, error);
}

static void report(void *executable, irg_backend_reporter *reporter) {
  const paced *self = executable;
  const char *code = self->options[CODE];
  if (self->inner->report) self->inner->report(self->executable, reporter);
  if (code) reporter->code(reporter, code, strlen(code));
  if (!self->options[CLOCK]) return;
  reporter->metric(reporter, "compile_ns", pick(self, COMPILE, USUAL_COMPILE_NS));
  reporter->metric(reporter, "peak_memory_bytes", USUAL_BYTES);
}

static void release(void *executable) {
  const paced *self = executable;
  self->inner->release(self->executable);
}

static void close_backend(void *backend) {
  paced *self = backend;
  self->inner->close(self->backend);
  free(self);
}

const irg_backend_table *irgate_backend(void) {
  static const irg_backend_table table = {
      sizeof table, open_backend,  describe, compile, bind_inputs, execute,        fetch,
      release,      close_backend, measure,  report,  NULL,        measure_series, profile,
  };
  return &table;
}
