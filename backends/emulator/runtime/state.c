// The device's state, its faults, and what it tells of them.
#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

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
  return gfx_unlock_device(gfx_lock_device()->has_fault ? gfx_refuse(hipErrorLaunchFailure)
                                                        : hipSuccess);
}

static _Thread_local hipError_t last_error;

hipError_t gfx_refuse(hipError_t code) { return last_error = code; }

static hipError_t peek_at_last_error(void) { return last_error; }
GFX_EXPORT(hipPeekAtLastError, peek_at_last_error);

static hipError_t take_last_error(void) {
  hipError_t code = last_error;
  last_error = hipSuccess;
  return code;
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

// The process ends, as with a card. Given an error code instead, some programs would go on as if
// nothing had happened, and IREE would wait for ever.
void gfx_note_fault(gfx_device *device, const irg_error *fault) {
  device->fault = *fault;
  device->has_fault = true;
  if (device->is_supervised) return;
  irg_text line = {0};
  irg_text_append_printable(&line, irg_view_of(fault->message));
  fprintf(stderr, "irgate emulator: %s\n", line.data);
  free(line.data);
  write_report(device);
  fflush(NULL);
  _exit(EX_SOFTWARE);
}

// A kernel that another thread still runs is not waited for.
__attribute__((destructor)) static void report_at_exit(void) {
  if (pthread_mutex_trylock(&the_device.lock) != 0) return;
  write_report(&the_device);
  gfx_unlock_device(hipSuccess);
}

static void supervise(bool is_strict) {
  gfx_device *device = gfx_lock_device();
  device->is_supervised = true;
  device->is_strict = is_strict;
  gfx_unlock_device(hipSuccess);
}

static bool take_fault(irg_error *out_fault) {
  gfx_device *device = gfx_lock_device();
  bool had_fault = device->has_fault;
  if (had_fault) *out_fault = device->fault;
  device->has_fault = false;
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
const gfx_controls irgate_emulator_controls = {supervise, take_fault, take_tally};
