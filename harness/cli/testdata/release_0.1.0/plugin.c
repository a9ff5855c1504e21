// A backend as someone built it against release 0.1.0, whose header lies beside it. It computes
// x + x on floats, and uses every member of the ABI. Its one option, `does`, makes it misbehave.
#include "irgate/backend.h"

#include <stdio.h>
#include <string.h>

enum { MOST_ELEMENTS = 64 };

typedef struct {
  char behaviour[32];
  const irg_backend_tensor *input;
  float output[MOST_ELEMENTS];
  size_t original_length;
} plugin;

static int does(const plugin *self, const char *behaviour) {
  return strcmp(self->behaviour, behaviour) == 0;
}

static irg_backend_code refuse(irg_backend_code code, const char *message,
                               irg_backend_error *error) {
  snprintf(error->message, sizeof error->message, "%s", message);
  return code;
}

static irg_backend_code open_plugin(const irg_backend_options *options, void **out_backend,
                                    irg_backend_error *error) {
  static plugin self;
  for (size_t i = 0; i < options->count; i++) {
    if (strcmp(options->keys[i], "does") != 0) return refuse(IRG_BACKEND_FAILED, "option", error);
    snprintf(self.behaviour, sizeof self.behaviour, "%s", options->values[i]);
  }
  *out_backend = &self;
  return IRG_BACKEND_OK;
}

static void describe(void *self, irg_backend_description *out_description) {
  out_description->version = "old plugin";
  out_description->emulated = does(self, "emulate");
  out_description->compiles_only = does(self, "compile");
  out_description->is_reference = does(self, "claim_reference");
}

static int is_as_promised(const irg_backend_program *program) {
  if (program->size < sizeof *program || strlen(program->text) != program->text_length ||
      !strstr(program->text, "\"stablehlo.add\"") || program->input_count != 1 ||
      program->output_count != 1) {
    return 0;
  }
  const irg_backend_tensor *input = program->inputs[0];
  if (input->size < sizeof *input || input->element != IRG_F32 || input->rank != 1 ||
      input->dims[0] > MOST_ELEMENTS || input->byte_count != input->dims[0] * sizeof(float)) {
    return 0;
  }
  return !program->original_text ||
         (strlen(program->original_text) == program->original_length &&
          strcmp(program->original_format, "mlir") == 0 &&
          strcmp(program->original_entry, "main") == 0 && program->original_input_count == 1 &&
          strstr(program->original_path, ".mlir") && program->original_line == 1 &&
          strstr(program->text_command, "irgate convert"));
}

static irg_backend_code compile(void *backend, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *error) {
  plugin *self = *out_executable = backend;
  self->original_length = program->original_length;
  if (!is_as_promised(program)) return refuse(IRG_BACKEND_FAILED, "the ABI has changed", error);
  if (does(self, "decline")) return refuse(IRG_BACKEND_UNSUPPORTED, "no add here", error);
  if (!does(self, "lose_tool")) return IRG_BACKEND_OK;
  error->line = 2;
  error->column = 8;
  snprintf(error->reproduce, sizeof error->reproduce, "old-tool");
  return refuse(IRG_BACKEND_CRASHED, "the tool aborted", error);
}

static irg_backend_code bind_input(void *self, const irg_backend_tensor *const *inputs,
                                   irg_backend_error *error) {
  (void)error;
  ((plugin *)self)->input = inputs[0];
  return IRG_BACKEND_OK;
}

static irg_backend_code execute(void *executable, irg_backend_error *error) {
  plugin *self = executable;
  if (does(self, "refuse")) return refuse(IRG_BACKEND_FAILED, "no device", error);
  for (int64_t i = 0; i < self->input->dims[0]; i++) {
    self->output[i] = ((const float *)self->input->data)[i] * (does(self, "triple") ? 3.0F : 2.0F);
  }
  return IRG_BACKEND_OK;
}

static irg_backend_code fetch(void *executable, size_t index, irg_backend_sink *sink,
                              irg_backend_error *error) {
  const plugin *self = executable;
  void *memory = index == 0 ? sink->reserve(sink, IRG_F32, 1, self->input->dims) : NULL;
  if (!memory) return refuse(IRG_BACKEND_FAILED, "no such output", error);
  memcpy(memory, self->output, self->input->byte_count);
  return IRG_BACKEND_OK;
}

static void forget(void *self) { ((plugin *)self)->input = NULL; }

static irg_backend_code measure(void *self, int64_t count, int64_t *out_ns,
                                irg_backend_error *error) {
  (void)self, (void)error;
  *out_ns = 50000 * count;
  return IRG_BACKEND_OK;
}

static void report(void *executable, irg_backend_reporter *reporter) {
  const plugin *self = executable;
  reporter->metric(reporter, "artifact_bytes", 4096);
  reporter->metric(reporter, "compile_ns", 7000000);
  reporter->metric(reporter, "peak_memory_bytes", 9000000);
  reporter->source(reporter, self->original_length ? "original" : "converted");
  reporter->warning(reporter, 2, 8, "an old warning");
}

static irg_backend_code write_reproducer(void *self, const char *folder, double atol,
                                         irg_backend_error *error) {
  (void)self;
  char path[4096];
  snprintf(path, sizeof path, "%s/reproduce.sh", folder);
  FILE *script = fopen(path, "w");
  if (!script) return refuse(IRG_BACKEND_FAILED, "cannot write the script", error);
  fprintf(script, "old-tool --atol %g\n", atol);
  fclose(script);
  return IRG_BACKEND_OK;
}

const irg_backend_table *irgate_backend(void) {
  static const irg_backend_table table = {sizeof table, open_plugin, describe, compile,
                                          bind_input,   execute,     fetch,    forget,
                                          forget,       measure,     report,   write_reproducer};
  return &table;
}
