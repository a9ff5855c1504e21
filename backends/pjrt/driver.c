// Any PJRT plugin, loaded into the worker.
#include "backends/adapter/driver.h"

#include <string.h>

#include "backends/adapter/devices.h"
#include "backends/adapter/elements.h"
#include "backends/adapter/xla_family.h"
#include "backends/pjrt/plugin.h"
#include "base/system.h"

#define HOW_TO_GET                                                             \
  "Get XLA's for the CPU with `pip install xla-cpu-pjrt`, and name it, as in " \
  "pjrt:plugin=xla_cpu_pjrt.so"

typedef IRG_VECTOR(void *) buffers;

typedef struct {
  pjrt_plugin plugin;
  char *path;
  irg_text version;

  const irg_submission *submission;
  void *loaded, *executable;
  int64_t compile_ns;
  buffers inputs, outputs;
  int64_t *input_indices;  // 0, 1, 2...
} pjrt;

// PJRT's number of each type. It has 0 for none.
static const int buffer_types[IRG_ELEMENT_COUNT] = {
    [IRG_BOOL] = 1,        [IRG_I8] = 2,          [IRG_I16] = 3,
    [IRG_I32] = 4,         [IRG_I64] = 5,         [IRG_U8] = 6,
    [IRG_U16] = 7,         [IRG_U32] = 8,         [IRG_U64] = 9,
    [IRG_F16] = 10,        [IRG_F32] = 11,        [IRG_F64] = 12,
    [IRG_BF16] = 13,       [IRG_C64] = 14,        [IRG_C128] = 15,
    [IRG_F8E5M2] = 16,     [IRG_F8E4M3FN] = 17,   [IRG_F8E4M3B11FNUZ] = 18,
    [IRG_F8E5M2FNUZ] = 19, [IRG_F8E4M3FNUZ] = 20, [IRG_I4] = 21,
    [IRG_U4] = 22,         [IRG_I2] = 24,         [IRG_U2] = 25,
    [IRG_F8E4M3] = 26,     [IRG_F8E3M4] = 27,     [IRG_F8E8M0FNU] = 28,
    [IRG_F4E2M1FN] = 29,   [IRG_F6E2M3FN] = 32,   [IRG_F6E3M2FN] = 33,
};

static bool open_pjrt(void *state, const irg_backend_options *options,
                      const irg_workspace *workspace, irg_backend_description *out_description,
                      irg_complaint *complaint) {
  (void)workspace;
  pjrt *self = state;
  const char *named = irg_setting(options, "plugin", NULL);
  if (!named) return irg_fail(&complaint->error, "no plugin is named\n" HOW_TO_GET);
  // A bare name that is no file here is for the system's loader to find.
  self->path = realpath(named, NULL);
  if (!self->path) self->path = irg_duplicate(named);

  irg_text inherited = {0};
  irg_strings client_options = {0};
  irg_settings_collect(options, "option", &client_options);
  int device = 0;
  bool ok = irg_setting_device(options, &device, &complaint->error) &&
            irg_xla_configure(options, &inherited, &complaint->error) &&
            pjrt_plugin_open(self->path, &client_options, device, &self->plugin, complaint);
  if (ok) {
    pjrt_plugin_describe(&self->plugin, &self->version);
    irg_text_append(&self->version, inherited.data ? inherited.data : "");
    out_description->version = self->version.data;
    out_description->device = self->plugin.accelerator;
    out_description->numerics = irg_xla_numerics(self->plugin.platform);
  } else if (strstr(complaint->error.message, "No such file")) {
    irg_complaint_add(complaint, HOW_TO_GET);
  }
  irg_strings_free(&client_options);
  free(inherited.data);
  return ok;
}

static const char *objection_to(const irg_submission *original) {
  if (original->is_hlo) return "PJRT does not read HLO text";
  const char *objection = irg_xla_objection_to(original);
  return objection ? objection : irg_objection_to_shardings(original);
}

// The plugin writes as many outputs as it likes to a list that we size.
static bool check_output_count(pjrt *self, irg_complaint *complaint) {
  pjrt_get_object get = PJRT_ARGUMENTS(pjrt_get_object, .object = self->loaded);
  IRG_TRY(pjrt_call(&self->plugin, PJRT_LOADED_GET_EXECUTABLE, &get, complaint));
  self->executable = get.out_object;
  pjrt_get_count outputs = PJRT_ARGUMENTS(pjrt_get_count, .object = self->executable);
  IRG_TRY(pjrt_call(&self->plugin, PJRT_EXECUTABLE_OUTPUT_COUNT, &outputs, complaint));
  int wanted = irg_submission_output_count(self->submission);
  return outputs.out_count == (size_t)wanted ||
         irg_fail(&complaint->error, "the plugin's executable has %zu outputs, not %d",
                  outputs.out_count, wanted);
}

enum { MOST_OPTION_BYTES = 24 };

// executable_build_options { num_replicas: 1  num_partitions: 1 }, and within it if need be
// device_assignment { replica_count: 1  computation_count: 1  computation_devices { ID } }
static size_t encode_compile_options(const pjrt_plugin *plugin, uint8_t *out_bytes) {
  static const uint8_t head[] = {0x1A, 4, 0x20, 1, 0x28, 1, 0x4A, 0,
                                 0x08, 1, 0x10, 1, 0x1A, 0, 0x08};
  enum { OUTER_LENGTH = 1, ASSIGNMENT = 6, ASSIGNMENT_LENGTH = 7, DEVICES_LENGTH = 13 };
  memcpy(out_bytes, head, sizeof head);
  if (!plugin->is_device_assigned) return ASSIGNMENT;
  size_t length = sizeof head;
  uint32_t id = plugin->device_id;
  for (; id >= 0x80; id >>= 7) out_bytes[length++] = (uint8_t)(id | 0x80);
  out_bytes[length++] = (uint8_t)id;
  static const size_t places[] = {OUTER_LENGTH, ASSIGNMENT_LENGTH, DEVICES_LENGTH};
  for (int i = 0; i < IRG_COUNT_OF(places); i++)
    out_bytes[places[i]] = (uint8_t)(length - places[i] - 1);
  return length;
}

static bool compile(void *state, const irg_submission *submission, irg_complaint *complaint) {
  pjrt *self = state;
  self->submission = submission;
  if (submission->is_dynamic) {
    return irg_unsupported(
        &complaint->error,
        "PJRT needs static shapes, and these do not follow from those of the inputs");
  }
  uint8_t options[MOST_OPTION_BYTES];
  size_t options_length = encode_compile_options(&self->plugin, options);
  pjrt_program program = PJRT_ARGUMENTS(pjrt_program, .code = submission->text.data,
                                        .code_length = submission->text.length, .format = "mlir",
                                        .format_length = strlen("mlir"));
  pjrt_client_compile call =
      PJRT_ARGUMENTS(pjrt_client_compile, .client = self->plugin.client, .program = &program,
                     .options = options, .options_length = options_length);
  int64_t start_ns = irg_now_ns();
  IRG_TRY(pjrt_call(&self->plugin, PJRT_CLIENT_COMPILE, &call, complaint));
  self->compile_ns = irg_now_ns() - start_ns;
  self->loaded = call.out_loaded;
  IRG_TRY(check_output_count(self, complaint));

  for (int i = 0; i < irg_submission_output_count(submission); i++) IRG_PUSH(self->outputs, NULL);
  self->input_indices = IRG_NEW(int64_t, submission->arguments.count);
  for (int i = 0; i < submission->arguments.count; i++) {
    IRG_PUSH(self->inputs, NULL);
    self->input_indices[i] = i;
  }
  return true;
}

static void destroy_all(const pjrt *self, const buffers *list) {
  for (int i = 0; i < list->count; i++)
    pjrt_destroy(&self->plugin, PJRT_BUFFER_DESTROY, &list->items[i]);
}

static bool await_buffer(const pjrt *self, void *buffer, irg_complaint *complaint) {
  pjrt_get_object ready = PJRT_ARGUMENTS(pjrt_get_object, .object = buffer);
  return pjrt_call(&self->plugin, PJRT_BUFFER_READY_EVENT, &ready, complaint) &&
         pjrt_await(&self->plugin, ready.out_object, complaint);
}

static bool bind_arguments(void *state, const irg_backend_tensor *const *arguments,
                           irg_complaint *complaint) {
  pjrt *self = state;
  destroy_all(self, &self->inputs);
  for (int i = 0; i < self->inputs.count; i++) {
    const irg_backend_tensor *tensor = arguments[i];
    pjrt_buffer_from_host upload = PJRT_ARGUMENTS(
        pjrt_buffer_from_host, .client = self->plugin.client, .data = tensor->data,
        .type = buffer_types[tensor->element], .dims = tensor->dims, .rank = tensor->rank,
        .host_semantics = PJRT_HOST_DATA_IS_NEEDED_UNTIL_TRANSFERRED,
        .device = self->plugin.device);
    IRG_TRY(pjrt_call(&self->plugin, PJRT_CLIENT_BUFFER_FROM_HOST, &upload, complaint));
    self->inputs.items[i] = upload.out_buffer;
    IRG_TRY(pjrt_await(&self->plugin, upload.out_transferred, complaint) &&
            await_buffer(self, upload.out_buffer, complaint));
  }
  return true;
}

static bool measure(void *state, int64_t count, int64_t *out_ns, irg_complaint *complaint) {
  pjrt *self = state;
  pjrt_execute_options options =
      PJRT_ARGUMENTS(pjrt_execute_options, .non_donatable_inputs = self->input_indices,
                     .non_donatable_count = self->inputs.count);
  for (*out_ns = 0; count > 0; count--) {
    destroy_all(self, &self->outputs);
    void *done = NULL;
    pjrt_loaded_execute call =
        PJRT_ARGUMENTS(pjrt_loaded_execute, .loaded = self->loaded, .options = &options,
                       .argument_lists = &self->inputs.items, .device_count = 1,
                       .argument_count = self->inputs.count, .output_lists = &self->outputs.items,
                       .out_events = &done);
    int64_t start_ns = irg_now_ns();
    IRG_TRY(pjrt_call(&self->plugin, PJRT_LOADED_EXECUTE, &call, complaint) &&
            pjrt_await(&self->plugin, done, complaint));
    *out_ns += irg_now_ns() - start_ns;
  }
  return true;
}

static bool execute(void *state, irg_complaint *complaint) {
  return measure(state, 1, &(int64_t){0}, complaint);
}

static bool ask_element(const pjrt *self, void *buffer, irg_element *out_element,
                        irg_complaint *complaint) {
  pjrt_get_enumerator type = PJRT_ARGUMENTS(pjrt_get_enumerator, .object = buffer);
  IRG_TRY(pjrt_call(&self->plugin, PJRT_BUFFER_ELEMENT_TYPE, &type, complaint));
  for (int element = 0; element < IRG_ELEMENT_COUNT; element++) {
    *out_element = element;
    if (buffer_types[element] == type.out_enumerator) return true;
  }
  return irg_fail(&complaint->error, "the plugin gave an output of PJRT's type %d",
                  type.out_enumerator);
}

static bool ask_shape(const pjrt *self, int index, irg_shape *out_shape, irg_complaint *complaint) {
  bool is_static = irg_shape_is_static(&irg_submission_output(self->submission, index)->shape);
  pjrt_get_array dims = PJRT_ARGUMENTS(pjrt_get_array, .object = self->outputs.items[index]);
  IRG_TRY(pjrt_call(&self->plugin,
                    is_static ? PJRT_BUFFER_DIMENSIONS : PJRT_BUFFER_UNPADDED_DIMENSIONS, &dims,
                    complaint));
  if (dims.out_count > IRG_MAX_RANK) {
    return irg_fail(&complaint->error, "the plugin gave an output of rank %zu", dims.out_count);
  }
  for (size_t d = 0; d < dims.out_count; d++)
    irg_shape_append(out_shape, ((const int64_t *)dims.out_items)[d]);
  return true;
}

static bool fetch(void *state, int index, irg_backend_sink *sink, irg_complaint *complaint) {
  pjrt *self = state;
  void *buffer = self->outputs.items[index];
  irg_element element = IRG_BOOL;
  irg_shape shape = {0};
  void *memory = NULL;
  IRG_TRY(ask_element(self, buffer, &element, complaint) &&
          ask_shape(self, index, &shape, complaint) &&
          irg_reserve_output(sink, element, &shape, &memory, &complaint->error));
  int64_t count = irg_shape_count(&shape);
  if (count == 0) return true;

  int64_t minor_to_major[IRG_MAX_RANK];
  for (int d = 0; d < shape.rank; d++) minor_to_major[d] = shape.rank - 1 - d;
  pjrt_layout row_major = PJRT_ARGUMENTS(
      pjrt_layout, .tiled_head.size = offsetof(pjrt_layout, kind) - sizeof(pjrt_head),
      .minor_to_major = minor_to_major, .rank = shape.rank);
  pjrt_buffer_to_host download = PJRT_ARGUMENTS(
      pjrt_buffer_to_host, .buffer = buffer, .layout = &row_major, .destination = memory,
      .destination_bytes = count * irg_element_bytes(element));
  IRG_TRY(pjrt_call(&self->plugin, PJRT_BUFFER_TO_HOST, &download, complaint) &&
          pjrt_await(&self->plugin, download.out_event, complaint));
  irg_clear_high_bits(element, memory, count);
  return true;
}

// The peak of memory is the worker's own.
static irg_figures figures(void *state) {
  pjrt *self = state;
  pjrt_executable_serialize artifact =
      PJRT_ARGUMENTS(pjrt_executable_serialize, .executable = self->executable);
  bool serialized = pjrt_call(&self->plugin, PJRT_EXECUTABLE_SERIALIZE, &artifact, NULL);
  if (serialized && artifact.out_delete_owner) artifact.out_delete_owner(artifact.out_owner);
  return (irg_figures){.compile_ns = self->compile_ns,
                       .artifact_bytes = serialized ? (int64_t)artifact.out_length : 0};
}

static void release(void *state) {
  pjrt *self = state;
  destroy_all(self, &self->inputs);
  destroy_all(self, &self->outputs);
  self->inputs.count = self->outputs.count = 0;
  free(self->input_indices);
  self->input_indices = NULL;
  pjrt_destroy(&self->plugin, PJRT_EXECUTABLE_DESTROY, &self->executable);
  pjrt_destroy(&self->plugin, PJRT_LOADED_DESTROY, &self->loaded);
}

static void close_pjrt(void *state) {
  pjrt *self = state;
  pjrt_plugin_close(&self->plugin);
  free(self->inputs.items);
  free(self->outputs.items);
  free(self->version.data);
  free(self->path);
}

static bool write_reproducer(void *state, irg_reproducer *reproducer, irg_error *error) {
  const pjrt *self = state;
  return irg_xla_write_reproducer(reproducer, "python3", "under_test", self->path, error);
}

const irg_driver irg_the_driver = {
    .options = "plugin option device dump disable_pass",
    .state_bytes = sizeof(pjrt),
    .conversion.static_arguments = true,
    .open = open_pjrt,
    .objection_to = objection_to,
    .compile = compile,
    .bind = bind_arguments,
    .execute = execute,
    .measure = measure,
    .fetch = fetch,
    .figures = figures,
    .release = release,
    .close = close_pjrt,
    .write_reproducer = write_reproducer,
};
