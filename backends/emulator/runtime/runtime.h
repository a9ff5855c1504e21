// HIP's functions, over one emulated device. Each has done its work by the time that it returns, so
// streams and events have nothing to order.
#ifndef IRGATE_BACKENDS_EMULATOR_RUNTIME_RUNTIME_H
#define IRGATE_BACKENDS_EMULATOR_RUNTIME_RUNTIME_H

#include <hip/hip_runtime_api.h>
#include <pthread.h>

#include "backends/emulator/dispatch.h"

// Gives a function one of HIP's names. It goes around HIP's header, which differs between releases,
// and renames some. A function may serve several names whose further arguments do not matter here.
#define GFX_EXPORT(name, function)                             \
  extern __typeof__(function) gfx_export_##name __asm__(#name) \
      __attribute__((alias(#function), visibility("default")))

// HIP's functions take no context, so this is global.
typedef struct {
  pthread_mutex_t lock;          // Over all the rest, and held while a kernel runs.
  IRG_VECTOR(gfx_range) ranges;  // In order.
  gfx_compute_units units;
  gfx_tally tally;
  bool is_supervised;  // By a caller of `gfx_controls`.
  bool is_strict, has_fault;
  irg_error fault;
} gfx_device;

gfx_device *gfx_lock_device(void);

// Returns `code`, to save its callers a line.
hipError_t gfx_unlock_device(hipError_t code);

// Every failure goes through this, for `hipGetLastError`. Returns `code`.
hipError_t gfx_refuse(hipError_t code);

// A fault that has not ended the process fails all later work.
hipError_t gfx_device_status(void);

// These need the lock.
void gfx_add_range(gfx_device *device, gfx_range range);
void gfx_remove_range(gfx_device *device, const void *start);
const gfx_range *gfx_range_holding(const gfx_device *device, uint64_t address);  // Or NULL.
void gfx_note_fault(gfx_device *device, const irg_error *fault);

hipError_t gfx_copy(void *to, const void *from, size_t size, hipMemcpyKind kind);

// Also takes a bundle of code objects for several chips.
hipError_t gfx_load_module(hipModule_t *out_module, const void *image);
hipError_t gfx_unload_module(hipModule_t module);
hipError_t gfx_find_function(hipFunction_t *out_function, hipModule_t module, const char *name);
hipError_t gfx_find_variable(void **out_address, size_t *out_size, hipModule_t module,
                             const char *name);

hipError_t gfx_count_groups_a_unit(int *out_count, hipFunction_t function, int threads,
                                   size_t lds_bytes);

hipError_t gfx_launch(hipFunction_t function, unsigned groups_x, unsigned groups_y,
                      unsigned groups_z, unsigned threads_x, unsigned threads_y, unsigned threads_z,
                      unsigned lds_bytes, hipStream_t stream, void **parameters, void **extra);

#endif
