// XLA through the jaxlib of a Python environment. server.py is the other end.
#include "backends/adapter/driver.h"

#include <string.h>

#include "backends/adapter/devices.h"
#include "backends/adapter/elements.h"
#include "backends/adapter/xla_family.h"
#include "base/file.h"
#include "base/json.h"

extern const char irg_xla_server[];  // server.py

#define HOW_TO_GET \
  "Get jaxlib with `pip install jax`, and name its Python, as in xla:python=venv/bin/python"

enum { LONGEST_REPLY = 1 << 28, MOST_DEVICES = 256 };

typedef struct {
  char *python, *platform, *script;
  int device_index;
  int device_count;  // That the server was started for.
  char *accelerator, *runtime;
  irg_text version;
  irg_subprocess server;
  json_t *reply;  // The latest.

  const irg_submission *submission;
  int64_t compile_ns;
} xla;

static bool mourn(xla *self, irg_complaint *complaint) {
  irg_subprocess_wait(&self->server);
  irg_complain_of_process(complaint, "XLA", &self->server);
  complaint->crashed = true;
  return false;
}

// Takes over `arguments`, which may be NULL.
static bool post(xla *self, const char *verb, json_t *arguments) {
  if (!arguments) arguments = json_object();
  json_object_set_new(arguments, "verb", json_string(verb));
  char *text = json_dumps(arguments, JSON_COMPACT);
  uint64_t length = strlen(text);
  self->server.log.length = 0;
  bool sent = irg_subprocess_send(&self->server, &length, sizeof length) &&
              irg_subprocess_send(&self->server, text, length);
  free(text);
  json_decref(arguments);
  return sent;
}

static bool await_reply(xla *self, bool posted, irg_complaint *complaint) {
  json_decref(self->reply);
  self->reply = NULL;
  uint64_t length = 0;
  if (posted && irg_subprocess_receive(&self->server, &length, sizeof length) &&
      length <= LONGEST_REPLY) {
    char *text = IRG_NEW(char, length + 1);
    if (irg_subprocess_receive(&self->server, text, length)) {
      self->reply = json_loads(text, JSON_ALLOW_NUL, NULL);
    }
    free(text);
  }
  if (!self->reply) return mourn(self, complaint);
  const char *status = json_string_value(json_object_get(self->reply, "status"));
  return !status || irg_complain_of_status(complaint, irg_view_of(status));
}

static bool ask(xla *self, const char *verb, json_t *arguments, irg_complaint *complaint) {
  return await_reply(self, post(self, verb, arguments), complaint);
}

static bool start_server(xla *self, irg_complaint *complaint) {
  if (self->server.pid) return true;
  irg_strings command = {0};
  irg_argv_add(&command, "%s", self->python);
  irg_argv_add(&command, "%s", self->script);
  bool ok = irg_subprocess_start(&self->server, &command, true, &complaint->error) &&
            ask(self, "open",
                json_pack("{si si}", "device", self->device_index, "devices", self->device_count),
                complaint);
  irg_strings_free(&command);
  if (!ok) irg_subprocess_free(&self->server);
  return ok;
}

static bool open_xla(void *state, const irg_backend_options *options,
                     const irg_workspace *workspace, irg_backend_description *out_description,
                     irg_complaint *complaint) {
  xla *self = state;
  self->python = irg_duplicate(irg_setting(options, "python", "python3"));
  self->platform = irg_duplicate(irg_setting(options, "platform", "cpu"));
  self->script = irg_path_join(workspace->path, "irgate_xla_server.py");
  self->device_count = 1;
  setenv("JAX_PLATFORMS", self->platform, true);
  irg_view script = irg_view_of(irg_xla_server);
  irg_text inherited = {0};
  bool configured = irg_setting_device(options, &self->device_index, &complaint->error) &&
                    irg_xla_configure(options, &inherited, &complaint->error) &&
                    irg_file_write(self->script, &script, 1, &complaint->error);
  bool ok = configured && start_server(self, complaint);
  if (ok) {
    irg_text_format(&self->version, "jaxlib %s on %s%s", irg_json_get_text(self->reply, "version"),
                    irg_json_get_text(self->reply, "device"), inherited.data ? inherited.data : "");
    out_description->version = self->version.data;
    const char *device = irg_json_get_text(self->reply, "device");
    if (strcasecmp(device, "cpu") != 0) self->accelerator = irg_duplicate(device);
    out_description->device = self->accelerator;
    self->runtime = irg_duplicate(irg_json_get_text(self->reply, "runtime"));
    out_description->runtime = self->runtime[0] ? self->runtime : NULL;
    const char *numerics = irg_xla_numerics(self->platform);
    out_description->numerics = numerics ? numerics : irg_xla_numerics(self->accelerator);
  } else if (configured && (strstr(complaint->error.message, "No module named") ||
                            strstr(complaint->error.message, "cannot run"))) {
    irg_complaint_add(complaint, HOW_TO_GET);
  }
  free(inherited.data);
  return ok;
}

static const char *objection_to(const irg_submission *original) {
  if (irg_submission_device_count(original) > MOST_DEVICES) return "it needs over 256 devices";
  if (!original->is_hlo) return irg_xla_objection_to(original);
  if (original->is_dynamic) return "its arguments have dynamic sizes";
  // The importer is not made for the compiler's own output.
  irg_view text = irg_submission_text(original);
  bool is_optimised =
      irg_view_contains(text, " fusion(") || irg_view_contains(text, "is_scheduled=true");
  return is_optimised ? "it is optimised already" : NULL;
}

static bool compile(void *state, const irg_submission *submission, irg_complaint *complaint) {
  xla *self = state;
  self->submission = submission;
  // XLA fixes its CPU devices as it starts. Spare ones would change the timing of other programs.
  int device_count = irg_submission_device_count(submission);
  if (device_count != self->device_count && !self->accelerator) irg_subprocess_free(&self->server);
  self->device_count = device_count;
  IRG_TRY(start_server(self, complaint));
  const irg_text *text = &submission->text;
  json_t *arguments =
      json_pack("{sI sb sb si}", "bytes", (json_int_t)text->length, "is_hlo", submission->is_hlo,
                "is_dynamic", submission->is_dynamic, "devices", device_count);
  bool posted = post(self, "import", arguments) &&
                irg_subprocess_send(&self->server, text->data, text->length);
  if (!await_reply(self, posted, complaint)) {
    complaint->unreadable = true;
    return false;
  }
  self->compile_ns = irg_json_get_integer(self->reply, "ns");
  IRG_TRY(ask(self, "compile", NULL, complaint));
  self->compile_ns += irg_json_get_integer(self->reply, "ns");
  return true;
}

static json_t *describe_tensor(const irg_backend_tensor *tensor) {
  json_t *shape = irg_json_integers(tensor->dims, tensor->rank);
  return json_pack("{ss so sI}", "dtype", irg_numpy_name(tensor->element), "shape", shape, "bytes",
                   (json_int_t)tensor->byte_count);
}

static bool bind_arguments(void *state, const irg_backend_tensor *const *arguments,
                           irg_complaint *complaint) {
  xla *self = state;
  int count = self->submission->arguments.count;
  json_t *inputs = json_array();
  for (int i = 0; i < count; i++) json_array_append_new(inputs, describe_tensor(arguments[i]));
  bool posted = post(self, "bind", json_pack("{so}", "inputs", inputs));
  for (int i = 0; posted && i < count; i++) {
    posted = irg_subprocess_send(&self->server, arguments[i]->data, arguments[i]->byte_count);
  }
  return await_reply(self, posted, complaint);
}

static bool measure(void *state, int64_t count, int64_t *out_ns, irg_complaint *complaint) {
  xla *self = state;
  IRG_TRY(ask(self, "execute", json_pack("{sI}", "count", (json_int_t)count), complaint));
  *out_ns = irg_json_get_integer(self->reply, "ns");
  int given = (int)irg_json_get_integer(self->reply, "outputs");
  int wanted = irg_submission_output_count(self->submission);
  return given == wanted ||
         irg_fail(&complaint->error, "XLA gave %d outputs, not %d", given, wanted);
}

static bool execute(void *state, irg_complaint *complaint) {
  return measure(state, 1, &(int64_t){0}, complaint);
}

static bool reserve_described(const json_t *reply, irg_backend_sink *sink, irg_element *out_element,
                              irg_shape *out_shape, void **out_memory, irg_error *error) {
  const json_t *sizes = json_object_get(reply, "shape");
  const char *dtype = irg_json_get_text(reply, "dtype");
  if (!irg_element_from_numpy(dtype, out_element) || json_array_size(sizes) > IRG_MAX_RANK) {
    return irg_fail(error, "XLA gave an output of %s and rank %zu", dtype, json_array_size(sizes));
  }
  for (size_t d = 0; d < json_array_size(sizes); d++) {
    irg_shape_append(out_shape, json_integer_value(json_array_get(sizes, d)));
  }
  return irg_reserve_output(sink, *out_element, out_shape, out_memory, error);
}

static bool fetch(void *state, int index, irg_backend_sink *sink, irg_complaint *complaint) {
  xla *self = state;
  IRG_TRY(ask(self, "fetch", json_pack("{si}", "index", index), complaint));
  irg_element element = IRG_BOOL;
  irg_shape shape = {0};
  void *memory = NULL;
  if (!reserve_described(self->reply, sink, &element, &shape, &memory, &complaint->error)) {
    irg_subprocess_free(&self->server);  // Its elements are still on their way.
    return false;
  }
  int64_t count = irg_shape_count(&shape);
  if (!irg_subprocess_receive(&self->server, memory, count * irg_element_bytes(element))) {
    return mourn(self, complaint);
  }
  irg_clear_high_bits(element, memory, count);
  return true;
}

static irg_figures figures(void *state) {
  xla *self = state;
  if (!ask(self, "figures", NULL, &(irg_complaint){0}))
    return (irg_figures){.compile_ns = self->compile_ns};
  return (irg_figures){self->compile_ns, irg_json_get_integer(self->reply, "artifact_bytes"),
                       irg_json_get_integer(self->reply, "peak_memory_bytes")};
}

static void report_code(void *state, irg_backend_reporter *reporter) {
  xla *self = state;
  if (!ask(self, "code", NULL, &(irg_complaint){0})) return;
  const char *code = irg_json_get_text(self->reply, "code");
  if (!code[0]) return;
  reporter->code(reporter, code, strlen(code));
  const char *name = NULL;
  const json_t *count = NULL;
  json_object_foreach(json_object_get(self->reply, "counts"), name, count)
      reporter->metric(reporter, name, json_number_value(count));
}

static bool profile(void *state, irg_backend_profiler *profiler, irg_complaint *complaint) {
  xla *self = state;
  if (profiler->listing) {
    IRG_TRY(ask(self, "listing", NULL, complaint));
    profiler->listing(profiler, irg_json_get_text(self->reply, "text"));
  }
  IRG_TRY(ask(self, "profile", NULL, complaint));
  json_t *kernels = json_object_get(self->reply, "kernels");
  const char *name = NULL;
  const json_t *kernel = NULL;
  json_object_foreach(kernels, name, kernel) profiler->kernel(
      profiler, name, irg_json_get_number(kernel, "calls"), irg_json_get_number(kernel, "ns"));
  return json_object_size(kernels) ||
         irg_unsupported(&complaint->error, "this jaxlib's profiler names no op of the program");
}

static void release(void *state) {
  xla *self = state;
  if (self->server.pid) ask(self, "release", NULL, &(irg_complaint){0});
}

static void close_xla(void *state) {
  xla *self = state;
  irg_subprocess_free(&self->server);
  json_decref(self->reply);
  free(self->version.data);
  free(self->accelerator);
  free(self->runtime);
  free(self->python);
  free(self->platform);
  free(self->script);
}

static bool print_compile_command(void *state, irg_text *text) {
  const xla *self = state;
  IRG_TRY(!self->submission->is_hlo && !self->submission->is_dynamic && self->device_count == 1);
  irg_strings command = {0};
  irg_argv_add(&command, "env");
  irg_argv_add(&command, "JAX_PLATFORMS=%s", self->platform);
  if (getenv("XLA_FLAGS")) irg_argv_add(&command, "XLA_FLAGS=%s", getenv("XLA_FLAGS"));
  irg_argv_add(&command, "%s", self->python);
  irg_argv_add(&command, "-c");
  irg_argv_add(&command,
               "import sys, jax; d = jax.devices()[0]; "
               "d.client.compile_and_load(sys.stdin.read(), [d])");
  irg_argv_print(&command, text);
  irg_strings_free(&command);
  return true;
}

static bool write_reproducer(void *state, irg_reproducer *reproducer, irg_error *error) {
  const xla *self = state;
  if (self->device_count > 1)
    irg_text_format(&reproducer->script, "export IRGATE_DEVICES=%d\n", self->device_count);
  return irg_xla_write_reproducer(reproducer, self->python, self->platform, NULL, error);
}

const irg_driver irg_the_driver = {
    .options = "python platform device dump disable_pass",
    .state_bytes = sizeof(xla),
    .conversion.static_arguments = true,
    .open = open_xla,
    .objection_to = objection_to,
    .compile = compile,
    .bind = bind_arguments,
    .execute = execute,
    .measure = measure,
    .profile = profile,
    .fetch = fetch,
    .figures = figures,
    .report_code = report_code,
    .release = release,
    .close = close_xla,
    .print_compile_command = print_compile_command,
    .write_reproducer = write_reproducer,
};
