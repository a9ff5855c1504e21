// The backend ABI over `irg_the_driver`. It is compiled into each outside compiler's backend.
#include "irgate/backend.h"

#include <stdio.h>
#include <string.h>

#include "backends/adapter/driver.h"
#include "base/file.h"
#include "read/op_name.h"
#include "read/read.h"

enum { SOURCE_AUTO, SOURCE_ORIGINAL, SOURCE_CONVERTED };
enum { WEIGHTS_ARGUMENTS, WEIGHTS_CONSTANTS };

// It is its own executable too.
typedef struct {
  void *compiler;
  irg_backend_description description;
  irg_workspace workspace;
  int source, weights;

  irg_module *module;
  irg_submission submission;
} adapter;

static const irg_driver *const driver = &irg_the_driver;

static irg_backend_code conclude(bool ok, const irg_complaint *complaint,
                                 irg_backend_error *error) {
  irg_backend_code code = irg_abi_answer(ok, &complaint->error, error);
  return !ok && complaint->crashed ? IRG_BACKEND_CRASHED : code;
}

static void close_backend(void *backend) {
  adapter *self = backend;
  driver->close(self->compiler);
  irg_workspace_close(&self->workspace);
  free(self->compiler);
  free(self);
}

static bool read_options(adapter *self, const irg_backend_options *options, irg_error *error) {
  char *keys = irg_format("%s flag threads source weights", driver->options);
  bool ok =
      irg_settings_check(options, keys, error) &&
      irg_setting_choice(options, "source", "auto original converted", &self->source, error) &&
      irg_setting_choice(options, "weights", "arguments constants", &self->weights, error);
  free(keys);
  return ok;
}

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *error) {
  adapter *self = IRG_NEW(adapter, 1);
  self->compiler = irg_allocate(1, driver->state_bytes);
  irg_complaint complaint = {0};
  bool ok = read_options(self, options, &complaint.error) &&
            irg_workspace_open(&self->workspace, &complaint.error);
  if (ok) setenv("TMPDIR", self->workspace.path, true);
  ok =
      ok && driver->open(self->compiler, options, &self->workspace, &self->description, &complaint);
  if (ok) {
    *out_backend = self;
  } else {
    close_backend(self);
  }
  return conclude(ok, &complaint, error);
}

static void describe(void *backend, irg_backend_description *out_description) {
  const adapter *self = backend;
  out_description->version = self->description.version;
  if (out_description->size > offsetof(irg_backend_description, device)) {
    out_description->device = self->description.device;
  }
  if (out_description->size > offsetof(irg_backend_description, numerics)) {
    out_description->numerics = self->description.numerics;
  }
  if (out_description->size > offsetof(irg_backend_description, runtime)) {
    out_description->runtime = self->description.runtime;
  }
  if (out_description->size > offsetof(irg_backend_description, takes_opaque))
    out_description->takes_opaque = true;
  out_description->emulated = self->description.emulated;
  out_description->compiles_only = self->description.compiles_only;
}

static void withdraw(adapter *self) {
  driver->release(self->compiler);
  irg_submission_free(&self->submission);
}

static void release(void *executable) {
  adapter *self = executable;
  withdraw(self);
  if (self->module) irg_module_free(self->module);
  self->module = NULL;
}

static bool compile_original(adapter *self, const irg_backend_program *program,
                             irg_complaint *complaint) {
  const char *objection =
      program->iree_text ? "it is in a dialect of IREE's" : "it cannot run without irgate";
  if (program->original_text || (program->iree_text && driver->conversion.for_iree)) {
    irg_submit_original(program, self->module->functions.items[0], &self->submission);
    objection = driver->objection_to(&self->submission);
  }
  if (!objection) return driver->compile(self->compiler, &self->submission, complaint);
  irg_submission_free(&self->submission);
  complaint->unreadable = true;
  return irg_unsupported(&complaint->error, "the original text is of no use: %s", objection);
}

// Our text stands in only for one that the compiler cannot read. A later failure is the compiler's
// own, which a second try must not hide.
static bool compile_either(adapter *self, const irg_backend_program *program,
                           irg_complaint *complaint) {
  if (program->is_opaque) return compile_original(self, program, complaint);
  if (self->source != SOURCE_CONVERTED) {
    if (compile_original(self, program, complaint)) return true;
    IRG_TRY(complaint->unreadable && self->source == SOURCE_AUTO);
  }
  bool was_refused = self->submission.text.length > 0;
  irg_complaint refusal = *complaint;
  if (was_refused) withdraw(self);
  *complaint = (irg_complaint){0};
  irg_conversion conversion = driver->conversion;
  conversion.constant_weights = self->weights == WEIGHTS_CONSTANTS;
  if (irg_submit_converted(program, self->module, conversion, &self->submission,
                           &complaint->error)) {
    return driver->compile(self->compiler, &self->submission, complaint);
  }
  if (was_refused)
    irg_complaint_add(complaint, "The compiler refused the original: %s", refusal.error.message);
  return false;
}

typedef struct {
  irg_location location;
  const irg_op *found;
} op_search;

static bool note_if_on_line(const irg_op *op, void *context) {
  op_search *search = context;
  // Of the ops that one statement became, the last is the one that it names.
  if (op->location.line == search->location.line) search->found = op;
  return true;
}

static void name_op(const adapter *self, const irg_backend_program *program,
                    irg_complaint *complaint) {
  op_search search = {complaint->error.location, NULL};
  if (search.location.line)
    irg_region_walk(&self->submission.function->body, note_if_on_line, &search);
  if (!search.found) return;
  irg_text file = {0};
  bool is_read =
      program->original_path && irg_file_read_raw(program->original_path, &file, &(irg_error){0});
  irg_view name =
      irg_lowered_op_at(irg_view_of(is_read && file.data ? file.data : ""), search.found->location);
  if (!name.length) name = irg_view_of(irg_ops[search.found->opcode].name);
  irg_complaint_add(complaint, "op: %.*s", IRG_VIEW_ARGS(name));
  free(file.data);
}

static bool holds_only_comments(irg_view text) {
  while (text.length) {
    irg_view line = irg_view_trim(irg_view_split(&text, '\n'));
    IRG_TRY(line.length == 0 || irg_view_starts_with(line, "//"));
  }
  return true;
}

static bool is_whole_file(const irg_backend_program *program) {
  irg_text file = {0};
  irg_error error;
  bool is_read = irg_file_read_raw(program->original_path, &file, &error) && file.length;
  const char *module = is_read ? strstr(file.data, program->original_text) : NULL;
  bool is_whole = module && holds_only_comments(irg_view_between(file.data, module)) &&
                  holds_only_comments(irg_view_of(module + program->original_length));
  free(file.data);
  return is_whole;
}

static void print_text_command(const adapter *self, const irg_backend_program *program,
                               irg_text *command) {
  irg_view lifting = irg_view_of(program->text_command);
  if (!self->submission.is_original) {
    irg_text_format(command, "%s%s", lifting.data,
                    driver->conversion.for_iree ? " --for-iree" : "");
  } else if (program->original_text && is_whole_file(program)) {
    irg_text_append(command, "cat ");
    irg_text_append_shell_path(command, program->original_path);
  } else {
    irg_text_format(command, "%.*s--original", (int)(lifting.length - strlen("--lifted")),
                    lifting.data);
  }
}

static void tell_how_to_reproduce(const adapter *self, const irg_backend_program *program,
                                  irg_backend_error *error) {
  if (!program->text_command || !driver->print_compile_command || self->submission.is_tailored)
    return;
  irg_text command = {0};
  print_text_command(self, program, &command);
  irg_text_append(&command, " |");
  if (driver->print_compile_command(self->compiler, &command) &&
      command.length < sizeof error->reproduce) {
    memcpy(error->reproduce, command.data, command.length + 1);
  }
  free(command.data);
}

static const char *source_name(const adapter *self) {
  return self->submission.is_original ? "original" : "converted";
}

static irg_backend_code compile(void *backend, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *error) {
  adapter *self = backend;
  irg_complaint complaint = {0};
  // An older irgate passes a shorter struct.
  irg_backend_program whole = {0};
  memcpy(&whole, program, IRG_MIN(program->size, sizeof whole));
  program = &whole;
  self->module = (program->is_opaque ? irg_read_opaque_program : irg_read_program)(
      (irg_view){program->text, program->text_length}, &complaint.error);
  if (self->module && compile_either(self, program, &complaint)) {
    *out_executable = self;
    return IRG_BACKEND_OK;
  }
  if (self->submission.text.length) {  // The compiler saw it.
    if (!program->is_opaque) name_op(self, program, &complaint);
    irg_complaint_add(&complaint, "text: %s", source_name(self));
    tell_how_to_reproduce(self, program, error);
  }
  release(self);
  return conclude(false, &complaint, error);
}

static irg_backend_code bind_inputs(void *executable, const irg_backend_tensor *const *inputs,
                                    irg_backend_error *error) {
  adapter *self = executable;
  int count = self->submission.arguments.count;
  const irg_backend_tensor **arguments = IRG_NEW(const irg_backend_tensor *, count);
  for (int i = 0; i < count; i++) arguments[i] = inputs[self->submission.arguments.items[i]];
  irg_complaint complaint = {0};
  bool ok = driver->bind(self->compiler, arguments, &complaint);
  free((void *)arguments);
  return conclude(ok, &complaint, error);
}

static irg_backend_code execute(void *executable, irg_backend_error *error) {
  adapter *self = executable;
  irg_complaint complaint = {0};
  bool ok = driver->execute(self->compiler, &complaint);
  if (!ok) irg_complaint_add(&complaint, "text: %s", source_name(self));
  return conclude(ok, &complaint, error);
}

static irg_backend_code measure(void *executable, int64_t count, int64_t *out_ns,
                                irg_backend_error *error) {
  adapter *self = executable;
  irg_complaint complaint = {0};
  return conclude(driver->measure(self->compiler, count, out_ns, &complaint), &complaint, error);
}

static irg_backend_code measure_series(void *executable, int64_t count, int64_t length,
                                       int64_t *out_ns, irg_backend_error *error) {
  adapter *self = executable;
  if (!driver->measure_series) return IRG_BACKEND_UNSUPPORTED;
  irg_complaint complaint = {0};
  bool ok = driver->measure_series(self->compiler, count, length, out_ns, &complaint);
  return conclude(ok, &complaint, error);
}

static irg_backend_code profile(void *executable, irg_backend_profiler *profiler,
                                irg_backend_error *error) {
  adapter *self = executable;
  irg_complaint complaint = {0};
  bool ok = driver->profile ? driver->profile(self->compiler, profiler, &complaint)
                            : irg_unsupported(&complaint.error, "it does not time its kernels");
  return conclude(ok, &complaint, error);
}

static irg_backend_code fetch(void *executable, size_t index, irg_backend_sink *sink,
                              irg_backend_error *error) {
  adapter *self = executable;
  irg_complaint complaint = {0};
  return conclude(driver->fetch(self->compiler, (int)index, sink, &complaint), &complaint, error);
}

static void report_if_known(irg_backend_reporter *reporter, const char *name, int64_t figure) {
  if (figure > 0) reporter->metric(reporter, name, (double)figure);
}

static void report(void *executable, irg_backend_reporter *reporter) {
  adapter *self = executable;
  irg_figures figures = driver->figures(self->compiler);
  reporter->source(reporter, source_name(self));
  report_if_known(reporter, "compile_ns", figures.compile_ns);
  report_if_known(reporter, "artifact_bytes", figures.artifact_bytes);
  report_if_known(reporter, "peak_memory_bytes", figures.peak_memory_bytes);
  if (driver->report_code && reporter->size > offsetof(irg_backend_reporter, code))
    driver->report_code(self->compiler, reporter);
}

static irg_backend_code write_reproducer(void *backend, const char *folder, double atol,
                                         irg_backend_error *error) {
  adapter *self = backend;
  irg_complaint complaint = {0};
  irg_reproducer reproducer;
  bool ok = irg_reproducer_start(folder, atol, driver->conversion.for_iree, &reproducer,
                                 &complaint.error) &&
            driver->write_reproducer(self->compiler, &reproducer, &complaint.error) &&
            irg_reproducer_finish(&reproducer, &complaint.error);
  irg_reproducer_free(&reproducer);
  return conclude(ok, &complaint, error);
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
      .close = close_backend,
      .measure = measure,
      .report = report,
      .write_reproducer = write_reproducer,
      .measure_series = measure_series,
      .profile = profile,
  };
  return &table;
}
