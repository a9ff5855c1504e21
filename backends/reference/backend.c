// The reference engine, and its machine for GPU kernels, behind the backend ABI.
#include "irgate/backend.h"

#include <string.h>

#include "kernel/launch.h"
#include "kernel/nan_watch.h"
#include "read/read.h"
#include "reference/reference.h"
#include "reference/rounding.h"
#include "tensor/abi.h"

typedef struct {
  irg_reference_options engine;
  bool watches_nans;
} settings;

typedef struct {
  const settings *settings;
  // A tensor program,
  irg_module *module;
  const irg_function *function;
  irg_reference *engine;
  // or a kernel.
  char *text;
  irg_launch launch;
  irg_dispatch *dispatch;

  int input_count, output_count;
  irg_tensor **inputs;
  irg_tensor **outputs;
  irg_warnings warnings;  // Of the last execution.
} executable;

static bool read_switch(const char *key, const char *value, const char *off, const char *on,
                        bool *out_on, irg_error *error) {
  *out_on = strcmp(value, on) == 0;
  return *out_on || strcmp(value, off) == 0 ||
         irg_fail(error, "%s is '%s' or '%s', not '%s'", key, off, on, value);
}

static bool read_options(const irg_backend_options *options, settings *chosen, irg_error *error) {
  for (size_t i = 0; i < options->count; i++) {
    const char *key = options->keys[i];
    const char *value = options->values[i];
    if (strcmp(key, "precision") == 0) {
      IRG_TRY(read_switch(key, value, "declared", "wide", &chosen->engine.wide, error));
    } else if (strcmp(key, "nans") == 0) {
      IRG_TRY(read_switch(key, value, "ignore", "warn", &chosen->watches_nans, error));
    } else {
      return irg_fail(error, "unknown option '%s'; there are 'precision' and 'nans'", key);
    }
  }
  return true;
}

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *out_error) {
  irg_error error;
  settings chosen = {0};
  if (!read_options(options, &chosen, &error)) return irg_abi_answer(false, &error, out_error);
  settings *backend = IRG_NEW(settings, 1);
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
  irg_tensors_free(self->inputs, self->input_count);
  irg_tensors_free(self->outputs, self->output_count);
  irg_reference_free(self->engine);
  if (self->module) irg_module_free(self->module);
  irg_dispatch_free(self->dispatch);
  irg_launch_free(&self->launch);
  free(self->text);
  free(self->warnings.items);
  free(self);
}

static void make_room(executable *self, int input_count, int output_count) {
  self->inputs = IRG_NEW(irg_tensor *, self->input_count = input_count);
  self->outputs = IRG_NEW(irg_tensor *, self->output_count = output_count);
}

static bool load_program(executable *self, irg_view text, irg_error *error) {
  IRG_TRY(self->module = irg_read_program(text, error));
  self->function = self->module->functions.items[0];
  make_room(self, self->function->body.parameter_count, self->function->body.yield_count);
  return (self->engine = irg_reference_compile(self->function, error)) != NULL;
}

// irgate has checked the launch against the kernel.
static bool load_kernel(executable *self, irg_view text, irg_error *error) {
  if (self->settings->engine.wide) {
    return irg_unsupported(error, "a GPU kernel runs only in its declared precision");
  }
  irg_dispatch_site site;
  self->text = irg_duplicate(text.data);
  IRG_TRY(irg_launch_unpack(irg_view_of(self->text), &self->launch, &site, error));
  make_room(self, self->launch.inputs.count, self->launch.outputs.count);
  return (self->dispatch = irg_dispatch_read(&site, error)) != NULL;
}

static bool load(executable *self, const irg_backend_program *program, irg_error *error) {
  irg_view text = {program->text, program->text_length};
  IRG_TRY((irg_launch_is_packed(text) ? load_kernel : load_program)(self, text, error));
  return (program->input_count == (size_t)self->input_count &&
          program->output_count == (size_t)self->output_count) ||
         irg_fail(error, "the program has %d arguments and %d results, not %zu and %zu",
                  self->input_count, self->output_count, program->input_count,
                  program->output_count);
}

static irg_backend_code compile(void *backend, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *out_error) {
  irg_error error;
  executable *self = IRG_NEW(executable, 1);
  self->settings = backend;
  if (!load(self, program, &error)) {
    release(self);
    return irg_abi_answer(false, &error, out_error);
  }
  *out_executable = self;
  return IRG_BACKEND_OK;
}

static irg_backend_code bind_inputs(void *handle, const irg_backend_tensor *const *inputs,
                                    irg_backend_error *out_error) {
  (void)out_error;
  executable *self = handle;
  // Outputs may be views of the inputs that are going.
  irg_tensors_release(self->outputs, self->output_count);
  irg_tensors_release(self->inputs, self->input_count);
  for (int i = 0; i < self->input_count; i++) {
    irg_shape shape = irg_shape_of_input(inputs[i]);
    self->inputs[i] = irg_tensor_borrow((irg_element)inputs[i]->element, &shape, inputs[i]->data);
  }
  return IRG_BACKEND_OK;
}

static bool run(executable *self, irg_error *error) {
  const irg_reference_options *options = &self->settings->engine;
  if (self->dispatch) {
    return irg_launch_run(&self->launch, self->dispatch, self->inputs, 0, self->outputs,
                          &self->warnings, error);
  }
  return self->settings->watches_nans
             ? irg_run_watching_nans(self->engine, options, self->inputs, self->outputs,
                                     &self->warnings, error)
             : irg_reference_run(self->engine, options, self->inputs, self->outputs, error);
}

static irg_backend_code execute(void *handle, irg_backend_error *out_error) {
  executable *self = handle;
  irg_error error;
  irg_tensors_release(self->outputs, self->output_count);
  self->warnings.count = 0;
  return irg_abi_answer(run(self, &error), &error, out_error);
}

static void report_warnings(void *handle, irg_backend_reporter *reporter) {
  const executable *self = handle;
  for (int i = 0; i < self->warnings.count && self->settings->watches_nans; i++) {
    const irg_error *warning = &self->warnings.items[i];
    reporter->warning(reporter, warning->location.line, warning->location.column, warning->message);
  }
}

// Wide outputs are rounded to their declared types here, once.
static bool copy_out(const executable *self, size_t index, irg_backend_sink *sink,
                     irg_error *error) {
  irg_element declared = self->dispatch
                             ? self->outputs[index]->element
                             : self->function->types[self->function->body.yields[index]]->element;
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
  return irg_abi_answer(copy_out(handle, index, sink, &error), &error, out_error);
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
      .report = report_warnings,
  };
  return &table;
}
