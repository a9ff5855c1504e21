// The reference engine behind the backend ABI.
#include "irgate/backend.h"

#include <stdio.h>
#include <string.h>

#include "read/read.h"
#include "reference/reference.h"
#include "reference/rounding.h"

typedef struct {
  const irg_reference_options *options;
  irg_module *module;
  const irg_function *function;
  irg_reference *engine;
  irg_tensor **inputs;
  irg_tensor **outputs;
} executable;

static irg_backend_code report(bool ok, const irg_error *error, irg_backend_error *out_error) {
  if (ok) return IRG_BACKEND_OK;
  out_error->line = error->location.line;
  out_error->column = error->location.column;
  snprintf(out_error->message, sizeof out_error->message, "%s", error->message);
  return error->kind == IRG_ERROR_UNSUPPORTED ? IRG_BACKEND_UNSUPPORTED : IRG_BACKEND_FAILED;
}

static bool read_options(const irg_backend_options *options, irg_reference_options *out_options,
                         irg_error *error) {
  for (size_t i = 0; i < options->count; i++) {
    const char *value = options->values[i];
    if (strcmp(options->keys[i], "precision") != 0) {
      return irg_fail(error, "unknown option '%s'; the only one is 'precision'", options->keys[i]);
    }
    out_options->wide = strcmp(value, "wide") == 0;
    if (!out_options->wide && strcmp(value, "declared") != 0) {
      return irg_fail(error, "precision is 'declared' or 'wide', not '%s'", value);
    }
  }
  return true;
}

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *out_error) {
  irg_error error;
  irg_reference_options chosen = {0};
  if (!read_options(options, &chosen, &error)) return report(false, &error, out_error);
  irg_reference_options *backend = IRG_NEW(irg_reference_options, 1);
  *backend = chosen;
  *out_backend = backend;
  return IRG_BACKEND_OK;
}

static void describe(void *backend, irg_backend_description *out_description) {
  (void)backend;
  out_description->version = IRGATE_VERSION;
  out_description->emulated = 0;
  out_description->is_reference = 1;
}

static void release(void *handle) {
  executable *self = handle;
  if (self->function) {
    irg_tensors_free(self->inputs, self->function->body.parameter_count);
    irg_tensors_free(self->outputs, self->function->body.yield_count);
  }
  irg_reference_free(self->engine);
  if (self->module) irg_module_free(self->module);
  free(self);
}

static bool load(executable *self, const irg_backend_program *program, irg_error *error) {
  IRG_TRY(self->module = irg_read_program((irg_view){program->text, program->text_length}, error));
  self->function = self->module->functions.items[0];
  const irg_region *body = &self->function->body;
  if (program->input_count != (size_t)body->parameter_count ||
      program->output_count != (size_t)body->yield_count) {
    return irg_fail(error, "the program has %d arguments and %d results, not %zu and %zu",
                    body->parameter_count, body->yield_count, program->input_count,
                    program->output_count);
  }
  self->inputs = IRG_NEW(irg_tensor *, body->parameter_count);
  self->outputs = IRG_NEW(irg_tensor *, body->yield_count);
  self->engine = irg_reference_compile(self->function, error);
  return self->engine != NULL;
}

static irg_backend_code compile(void *backend, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *out_error) {
  irg_error error;
  executable *self = IRG_NEW(executable, 1);
  self->options = backend;
  if (!load(self, program, &error)) {
    release(self);
    return report(false, &error, out_error);
  }
  *out_executable = self;
  return IRG_BACKEND_OK;
}

static irg_backend_code bind_inputs(void *handle, const irg_backend_tensor *const *inputs,
                                    irg_backend_error *out_error) {
  (void)out_error;
  executable *self = handle;
  const irg_region *body = &self->function->body;
  // Outputs may be views of the inputs that are going.
  irg_tensors_release(self->outputs, body->yield_count);
  irg_tensors_release(self->inputs, body->parameter_count);
  for (int i = 0; i < body->parameter_count; i++) {
    irg_shape shape = {0};
    for (int d = 0; d < inputs[i]->rank; d++) irg_shape_append(&shape, inputs[i]->dims[d]);
    self->inputs[i] = irg_tensor_borrow((irg_element)inputs[i]->element, &shape, inputs[i]->data);
  }
  return IRG_BACKEND_OK;
}

static irg_backend_code execute(void *handle, irg_backend_error *out_error) {
  executable *self = handle;
  irg_error error;
  irg_tensors_release(self->outputs, self->function->body.yield_count);
  bool ok = irg_reference_run(self->engine, self->options, self->inputs, self->outputs, &error);
  return report(ok, &error, out_error);
}

// Wide outputs are rounded to their declared types here, once.
static bool copy_out(const executable *self, size_t index, irg_backend_sink *sink,
                     irg_error *error) {
  irg_element declared = self->function->types[self->function->body.yields[index]]->element;
  irg_tensor *output = irg_converted(self->outputs[index], declared, error);
  IRG_TRY(output);
  void *memory = sink->reserve(sink, declared, output->shape.rank, output->shape.dims);
  if (memory) memcpy(memory, output->data, irg_tensor_bytes(output));
  bool ok = memory || output->count == 0 ||
            irg_fail(error, "no room for output %zu, of %s", index, irg_tensor_label(output).text);
  irg_tensor_release(output);
  return ok;
}

static irg_backend_code fetch(void *handle, size_t index, irg_backend_sink *sink,
                              irg_backend_error *out_error) {
  irg_error error;
  return report(copy_out(handle, index, sink, &error), &error, out_error);
}

const irg_backend_table *irgate_backend(void) {
  static const irg_backend_table table = {
      .size = sizeof table,
      .open = open_backend,
      .describe = describe,
      .compile = compile,
      .bind = bind_inputs,
      .execute = execute,
      .fetch = fetch,
      .release = release,
      .close = free,
  };
  return &table;
}
