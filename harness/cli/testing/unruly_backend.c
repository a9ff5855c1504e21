// A plugin for testing the harness. Whatever the program says, it doubles one f32 input, and it
// misbehaves as its options tell it to:
//
//   does=DEED   see `misbehave` and `fetch_output`
//   in=CALL     open, compile, execute (the default), release or close
//   size=N      only for an input of N elements
//   after=N     only once a program has been executed N times
//   lock=FILE   fails if anything else is executing while it is being timed
//   emulated=1, compiles_only=1, numerics=NAME
//
// With $UNRULY_CLOCK_NS, it reports on programs, and by its own clock an execution takes that long.
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "irgate/backend.h"

typedef struct {
  char deed[32], call[32], numerics[32];
  long size, after;
  int lock, emulated, compiles_only;
  int compilations;

  // Of the program.
  long count, executions;
  size_t original_length;
  const irg_backend_tensor *input;
} unruly;

static bool is_due(const unruly *self, const char *deed) {
  return strcmp(self->deed, deed) == 0 && (self->size == 0 || self->size == self->count) &&
         self->executions >= self->after;
}

static irg_backend_code fail(irg_backend_code code, const char *message, irg_backend_error *error) {
  snprintf(error->message, sizeof error->message, "%s", message);
  return code;
}

static void hang(void) {
  for (;;) pause();
}

// The child inherits the FIFO "alive", whose reader can thus tell when both of us are gone.
static void start_child(void) {
  int alive = open("alive", O_WRONLY);
  if (fork() == 0) hang();
  if (write(alive, "!", 1) != 1) _exit(1);
}

static irg_backend_code misbehave(const unruly *self, const char *call, irg_backend_error *error) {
  if (strcmp(self->call, call) != 0) return IRG_BACKEND_OK;
  if (is_due(self, "fork_and_hang") || is_due(self, "fork_and_crash")) start_child();
  if (is_due(self, "crash") || is_due(self, "fork_and_crash")) {
    puts("last \033[31mwords");
    raise(SIGTERM);  // It leaves no core file, and no sanitizer intercepts it.
  }
  if (is_due(self, "exit")) _exit(0);
  if (is_due(self, "garble") && write(3, "garbage!", 8) != 8) _exit(1);
  if (is_due(self, "hang") || is_due(self, "fork_and_hang")) hang();
  while (is_due(self, "flood")) puts("more and more");
  for (int i = 0; is_due(self, "chatter") && i < 20000; i++) puts("more than a pipe holds");
  if (is_due(self, "fail")) return fail(IRG_BACKEND_FAILED, "no luck", error);
  if (is_due(self, "lose_tool")) {
    snprintf(error->reproduce, sizeof error->reproduce, "tool --size %ld", self->count);
    return fail(IRG_BACKEND_CRASHED, "the tool aborted", error);
  }
  if (is_due(self, "diagnose")) {
    snprintf(error->message, sizeof error->message, "no tile for %ldxf32", self->count);
    return IRG_BACKEND_FAILED;
  }
  if (!is_due(self, "refuse")) return IRG_BACKEND_OK;
  error->line = 2;
  error->column = 8;
  return fail(IRG_BACKEND_UNSUPPORTED, "add is beyond me", error);
}

static bool set_option(unruly *self, const char *key, const char *value) {
  if (strcmp(key, "does") == 0) {
    snprintf(self->deed, sizeof self->deed, "%s", value);
  } else if (strcmp(key, "in") == 0) {
    snprintf(self->call, sizeof self->call, "%s", value);
  } else if (strcmp(key, "numerics") == 0) {
    snprintf(self->numerics, sizeof self->numerics, "%s", value);
  } else if (strcmp(key, "size") == 0) {
    self->size = strtol(value, NULL, 10);
  } else if (strcmp(key, "after") == 0) {
    self->after = strtol(value, NULL, 10);
  } else if (strcmp(key, "lock") == 0) {
    self->lock = open(value, O_RDWR | O_CREAT, 0600);
  } else if (strcmp(key, "emulated") == 0) {
    self->emulated = 1;
  } else if (strcmp(key, "compiles_only") == 0) {
    self->compiles_only = 1;
  } else {
    return false;
  }
  return true;
}

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *error) {
  unruly settings = {.call = "execute", .lock = -1};
  for (size_t i = 0; i < options->count; i++) {
    if (set_option(&settings, options->keys[i], options->values[i])) continue;
    return fail(IRG_BACKEND_FAILED, "unknown option", error);
  }
  irg_backend_code code = misbehave(&settings, "open", error);
  if (code != IRG_BACKEND_OK) return code;
  unruly *self = *out_backend = malloc(sizeof *self);
  if (!self) return fail(IRG_BACKEND_FAILED, "out of memory", error);
  *self = settings;
  return IRG_BACKEND_OK;
}

static void describe(void *backend, irg_backend_description *out_description) {
  out_description->version = "unruly 1.0";
  out_description->emulated = ((unruly *)backend)->emulated;
  out_description->compiles_only = ((unruly *)backend)->compiles_only;
  if (((unruly *)backend)->numerics[0]) out_description->numerics = ((unruly *)backend)->numerics;
}

static irg_backend_code compile(void *backend, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *error) {
  unruly *self = *out_executable = backend;
  if (program->input_count != 1 || program->inputs[0]->data ||
      strlen(program->text) != program->text_length) {
    return fail(IRG_BACKEND_FAILED, "expected terminated text and one input, not a weight", error);
  }
  self->count = (long)(program->inputs[0]->byte_count / sizeof(float));
  self->original_length = program->original_text ? strlen(program->original_text) : 0;
  self->executions = 0;
  self->compilations++;
  return misbehave(self, "compile", error);
}

static irg_backend_code bind_inputs(void *executable, const irg_backend_tensor *const *inputs,
                                    irg_backend_error *error) {
  ((unruly *)executable)->input = inputs[0];
  bool aligned = (uintptr_t)inputs[0]->data % 64 == 0;
  return aligned ? IRG_BACKEND_OK : fail(IRG_BACKEND_FAILED, "a misaligned input", error);
}

static bool has_due_privacy(const unruly *self) {
  bool is_timed = self->compilations % 2 == 0;
  if (flock(self->lock, (is_timed ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0) return false;
  usleep(is_timed ? 1000 : 5000);
  return flock(self->lock, LOCK_UN) == 0;
}

static irg_backend_code execute(void *executable, irg_backend_error *error) {
  unruly *self = executable;
  self->executions++;
  if (self->lock >= 0 && !has_due_privacy(self))
    return fail(IRG_BACKEND_FAILED, "not alone", error);
  return misbehave(self, "execute", error);
}

static irg_backend_code measure(void *executable, int64_t count, int64_t *out_ns,
                                irg_backend_error *error) {
  (void)executable, (void)error;
  const char *each_ns = getenv("UNRULY_CLOCK_NS");
  *out_ns = each_ns ? count * strtol(each_ns, NULL, 10) : 0;
  return IRG_BACKEND_OK;
}

static void report(void *executable, irg_backend_reporter *reporter) {
  const unruly *self = executable;
  reporter->source(reporter, self->original_length ? "original" : "converted");
  reporter->metric(reporter, "artifact_bytes", (double)self->original_length);
  reporter->metric(reporter, "compile_ns", 777);
}

static irg_backend_code fetch_output(void *executable, size_t index, irg_backend_sink *sink,
                                     irg_backend_error *error) {
  (void)index;
  const unruly *self = executable;
  if (is_due(self, "reserve_nothing")) return IRG_BACKEND_OK;
  int64_t dims[] = {is_due(self, "reserve_too_much") ? INT64_C(1) << 40 : self->count, 1};
  float *output = sink->reserve(sink, is_due(self, "mistype") ? IRG_I32 : IRG_F32,
                                is_due(self, "misshape") ? 2 : 1, dims);
  if (!output) return fail(IRG_BACKEND_FAILED, "no room", error);
  long written = is_due(self, "write_half") ? self->count / 2 : self->count;
  if (is_due(self, "write_nothing")) written = 0;
  float factor = is_due(self, "triple") ? 3 : 2;
  for (long i = 0; i < written; i++) output[i] = factor * ((const float *)self->input->data)[i];
  for (long i = 0; is_due(self, "lose_nan") && i < written; i++) {
    if (isnan(output[i])) output[i] = 0;
  }
  return IRG_BACKEND_OK;
}

static void release(void *executable) { misbehave(executable, "release", &(irg_backend_error){0}); }

static void close_backend(void *backend) {
  misbehave(backend, "close", &(irg_backend_error){0});
  free(backend);
}

const irg_backend_table *irgate_backend(void) {
  static irg_backend_table table = {
      sizeof table, open_backend,  describe, compile, bind_inputs, execute, fetch_output,
      release,      close_backend, measure,  report,  NULL,        NULL,    NULL,
  };
  // Past its stated size, a table must be left alone.
  if (!getenv("UNRULY_CLOCK_NS")) table.size = offsetof(irg_backend_table, measure);
  return &table;
}
