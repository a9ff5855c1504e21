// The device's state, its faults, and what it tells of them.
#include <stdio.h>

#include "backends/emulator/runtime/runtime.h"
#include "base/json.h"

static gfx_device the_device = {.lock = PTHREAD_MUTEX_INITIALIZER};

gfx_device *gfx_lock_device(void) {
  pthread_mutex_lock(&the_device.lock);
  return &the_device;
}

hipError_t gfx_unlock_device(hipError_t code) {
  pthread_mutex_unlock(&the_device.lock);
  return code;
}

hipError_t gfx_device_status(void) {
  return gfx_unlock_device(gfx_lock_device()->has_fault ? hipErrorLaunchFailure : hipSuccess);
}

static hipError_t peek_at_last_error(void) {
  return gfx_unlock_device(gfx_lock_device()->last_error);
}
GFX_EXPORT(hipPeekAtLastError, peek_at_last_error);

static hipError_t take_last_error(void) {
  gfx_device *device = gfx_lock_device();
  hipError_t code = device->last_error;
  if (!device->has_fault) device->last_error = hipSuccess;
  return gfx_unlock_device(code);
}
GFX_EXPORT(hipGetLastError, take_last_error);

#define ADD_METRIC(name) json_object_set_new(metrics, #name, json_integer(device->tally.name));

static void write_report(const gfx_device *device) {
  const char *path = getenv(GFX_REPORT_VARIABLE);
  if (!path || !*path) return;
  json_t *metrics = json_object();
  GFX_METRICS(ADD_METRIC)
  json_t *report =
      json_pack("{si so so sb}", "format", 1, "metrics", metrics, "fault",
                irg_json_text(device->has_fault ? device->fault.message : NULL), "unsupported",
                device->has_fault && device->fault.kind == IRG_ERROR_UNSUPPORTED);
  irg_error error;
  if (!irg_json_write(path, report, &error))
    fprintf(stderr, "irgate emulator: %s\n", error.message);
}

// It is told at once, since many programs abort on an error.
void gfx_note_fault(gfx_device *device, const irg_error *fault) {
  device->fault = *fault;
  device->has_fault = true;
  if (device->is_strict) return;
  irg_text line = {0};
  irg_text_append_printable(&line, irg_view_of(fault->message));
  fprintf(stderr, "irgate emulator: %s\n", line.data);
  free(line.data);
  write_report(device);
}

// A kernel that another thread still runs is not waited for.
__attribute__((destructor)) static void report_at_exit(void) {
  if (pthread_mutex_trylock(&the_device.lock) != 0) return;
  write_report(&the_device);
  gfx_unlock_device(hipSuccess);
}

static void set_strict(bool is_strict) {
  gfx_lock_device()->is_strict = is_strict;
  gfx_unlock_device(hipSuccess);
}

static bool take_fault(irg_error *out_fault) {
  gfx_device *device = gfx_lock_device();
  bool had_fault = device->has_fault;
  if (had_fault) *out_fault = device->fault;
  device->has_fault = false;
  device->last_error = hipSuccess;
  gfx_unlock_device(hipSuccess);
  return had_fault;
}

static gfx_tally take_tally(void) {
  gfx_device *device = gfx_lock_device();
  gfx_tally tally = device->tally;
  device->tally = (gfx_tally){0};
  gfx_unlock_device(hipSuccess);
  return tally;
}

__attribute__((visibility("default")))
const gfx_controls irgate_emulator_controls = {set_strict, take_fault, take_tally};
