// The hip backend's side of the ABI.
#include <string.h>

#include "backends/hip/executable.h"
#include "base/file.h"
#include "tensor/abi.h"

typedef struct {
  hip_device device;
  irg_text code;  // The user's own code object.
  char *version;
} hip_backend;

typedef struct {
  bool is_emulated;
  int64_t index;
  const char *library, *code;
} settings;

static bool read_settings(const irg_backend_options *options, settings *out, irg_error *error) {
  *out = (settings){0};
  for (size_t i = 0; i < options->count; i++) {
    const char *key = options->keys[i], *value = options->values[i];
    if (!strcmp(key, "library")) {
      out->library = value;
    } else if (!strcmp(key, "code")) {
      out->code = value;
    } else if (strcmp(key, "device")) {
      return irg_fail(error, "unknown option \"%s\": hip takes device, library and code", key);
    } else if (!(out->is_emulated = !strcmp(value, "emulator")) &&
               !irg_parse_integer(value, 0, INT32_MAX, &out->index)) {
      return irg_fail(error, "device must be a card's number or \"emulator\", not \"%s\"", value);
    }
  }
  return !out->is_emulated || !out->library ||
         irg_fail(error, "library names a HIP runtime, which the emulator does not use");
}

static bool configure(hip_backend *backend, const irg_backend_options *options, irg_error *error) {
  settings given;
  IRG_TRY(read_settings(options, &given, error));
  hip_device *device = &backend->device;
  char *emulator = given.is_emulated ? gfx_library_path() : NULL;
  bool is_loaded = hip_runtime_load(emulator ? emulator : given.library, &device->runtime, error);
  free(emulator);
  IRG_TRY(is_loaded && hip_device_open(device, (int)given.index, error));
  backend->version =
      irg_format("irgate %s, %s, kernels by clang %s%s%s", IRGATE_VERSION, device->description,
                 HIP_CLANG_VERSION, given.code ? " and from " : "", given.code ? given.code : "");
  if (!given.code) return true;
  IRG_TRY(irg_file_read(given.code, &backend->code, error));
  return hip_device_load(device, irg_text_view(&backend->code), error) ||
         irg_fail_within(error, "%s", given.code);
}

static void close_backend(void *handle) {
  hip_backend *backend = handle;
  hip_device_close(&backend->device);
  free(backend->code.data);
  free(backend->version);
  free(backend);
}

static irg_backend_code open_backend(const irg_backend_options *options, void **out_backend,
                                     irg_backend_error *out_error) {
  hip_backend *backend = IRG_NEW(hip_backend, 1);
  irg_error error;
  bool ok = configure(backend, options, &error);
  if (ok) {
    *out_backend = backend;
  } else {
    close_backend(backend);
  }
  return irg_abi_answer(ok, &error, out_error);
}

static void describe(void *handle, irg_backend_description *out_description) {
  const hip_backend *backend = handle;
  bool is_emulated = backend->device.runtime.emulator != NULL;
  out_description->version = backend->version;
  if (!is_emulated && out_description->size > offsetof(irg_backend_description, device)) {
    out_description->device = backend->device.name;
  }
  if (!is_emulated && out_description->size > offsetof(irg_backend_description, numerics)) {
    out_description->numerics = "truncating_dot";
  }
  out_description->emulated = is_emulated;
}

static irg_backend_code compile(void *handle, const irg_backend_program *program,
                                void **out_executable, irg_backend_error *out_error) {
  const hip_backend *backend = handle;
  irg_error error;
  *out_executable = hip_compile(&backend->device, program, &error);
  return irg_abi_answer(*out_executable != NULL, &error, out_error);
}

static irg_backend_code bind_inputs(void *executable, const irg_backend_tensor *const *inputs,
                                    irg_backend_error *out_error) {
  irg_error error;
  return irg_abi_answer(hip_executable_bind(executable, inputs, &error), &error, out_error);
}

static irg_backend_code measure(void *executable, int64_t count, int64_t *out_ns,
                                irg_backend_error *out_error) {
  irg_error error;
  return irg_abi_answer(hip_executable_run(executable, count, out_ns, &error), &error, out_error);
}

static irg_backend_code execute(void *executable, irg_backend_error *out_error) {
  return measure(executable, 1, &(int64_t){0}, out_error);
}

static irg_backend_code fetch(void *executable, size_t index, irg_backend_sink *sink,
                              irg_backend_error *out_error) {
  irg_error error;
  return irg_abi_answer(hip_executable_fetch(executable, index, sink, &error), &error, out_error);
}

static void report(void *executable, irg_backend_reporter *reporter) {
  hip_executable_report(executable, reporter);
}

static void release(void *executable) { hip_executable_free(executable); }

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
  };
  return &table;
}
