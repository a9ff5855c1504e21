// Code objects, and what they hold.
#include <stdio.h>

#include "backends/emulator/runtime/runtime.h"
#include "base/file.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"

struct ihipModule_t {
  gfx_object object;
};

// After its magic, a bundle has a count, and for each entry an offset, a size and a name.
static irg_view find_in_bundle(const char *bundle) {
  uint64_t count, entry[3];
  const char *at = bundle + strlen(BUNDLE_MAGIC);
  memcpy(&count, at, sizeof count);
  for (at += sizeof count; count-- > 0; at += sizeof entry + entry[2]) {
    memcpy(entry, at, sizeof entry);
    irg_view name = {at + sizeof entry, entry[2]};
    if (irg_view_contains(name, "gfx942") || irg_view_contains(name, "gfx9-4-generic"))
      return (irg_view){bundle + entry[0], entry[1]};
  }
  return (irg_view){0};
}

static hipError_t load(hipModule_t *out_module, irg_view file) {
  hipModule_t module = IRG_NEW(struct ihipModule_t, 1);
  irg_error error;
  if (!gfx_object_read(file, &module->object, &error)) {
    gfx_object_free(&module->object);
    free(module);
    return error.kind == IRG_ERROR_UNSUPPORTED ? gfx_refuse(hipErrorNoBinaryForGpu)
                                               : gfx_refuse(hipErrorInvalidImage);
  }
  const gfx_image *image = &module->object.image;
  gfx_add_range(gfx_lock_device(), (gfx_range){image->start, image->size, .is_borrowed = true});
  *out_module = module;
  return gfx_unlock_device(hipSuccess);
}

static bool is_bundle(const char *image) {
  return !strncmp(image, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC));
}

hipError_t gfx_load_module(hipModule_t *out_module, const void *image) {
  if (!out_module || !image) return gfx_refuse(hipErrorInvalidValue);
  if (!strncmp(image, "CCOB", 4)) {
    fputs("irgate emulator: the code is compressed; build it with --no-offload-compress\n", stderr);
    return gfx_refuse(hipErrorNotSupported);
  }
  irg_view file = is_bundle(image) ? find_in_bundle(image) : (irg_view){image, gfx_elf_size(image)};
  return file.data ? load(out_module, file) : gfx_refuse(hipErrorNoBinaryForGpu);
}
GFX_EXPORT(hipModuleLoadData, gfx_load_module);
GFX_EXPORT(hipModuleLoadDataEx, gfx_load_module);

static hipError_t load_file(hipModule_t *out_module, const char *path) {
  irg_text file = {0};
  hipError_t code = !irg_file_read_raw(path, &file, &(irg_error){0})
                        ? gfx_refuse(hipErrorFileNotFound)
                    : file.data && is_bundle(file.data) ? gfx_load_module(out_module, file.data)
                                                        : load(out_module, irg_text_view(&file));
  free(file.data);
  return code;
}
GFX_EXPORT(hipModuleLoad, load_file);

hipError_t gfx_unload_module(hipModule_t module) {
  if (!module) return gfx_refuse(hipErrorInvalidValue);
  gfx_remove_range(gfx_lock_device(), module->object.image.start);
  gfx_object_free(&module->object);
  free(module);
  return gfx_unlock_device(hipSuccess);
}
GFX_EXPORT(hipModuleUnload, gfx_unload_module);

hipError_t gfx_find_function(hipFunction_t *out_function, hipModule_t module, const char *name) {
  if (!module || !name) return gfx_refuse(hipErrorInvalidValue);
  *out_function = (hipFunction_t)gfx_object_find(&module->object, name);
  return *out_function ? hipSuccess : gfx_refuse(hipErrorNotFound);
}
GFX_EXPORT(hipModuleGetFunction, gfx_find_function);

hipError_t gfx_find_variable(void **out_address, size_t *out_size, hipModule_t module,
                             const char *name) {
  if (!module || !name) return gfx_refuse(hipErrorInvalidValue);
  const gfx_symbol *symbol = gfx_image_symbol(&module->object.image, irg_view_of(name));
  if (!symbol) return gfx_refuse(hipErrorNotFound);
  if (out_address) *out_address = module->object.image.start + symbol->address;
  if (out_size) *out_size = symbol->size;
  return hipSuccess;
}
GFX_EXPORT(hipModuleGetGlobal, gfx_find_variable);

static hipError_t get_attribute(int *out_value, hipFunction_attribute attribute,
                                hipFunction_t function) {
  const gfx_kernel *kernel = (const gfx_kernel *)function;
  if (!kernel) return gfx_refuse(hipErrorInvalidValue);
  switch (attribute) {
    case HIP_FUNC_ATTRIBUTE_NUM_REGS: *out_value = (int)kernel->used_registers; break;
    case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *out_value = (int)kernel->lds_bytes; break;
    case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *out_value = (int)kernel->scratch_bytes; break;
    case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *out_value = (int)kernel->most_threads; break;
    default: *out_value = 0;
  }
  return hipSuccess;
}
GFX_EXPORT(hipFuncGetAttribute, get_attribute);

// A compute unit has four SIMDs, each with 512 registers a lane and room for eight waves.
hipError_t gfx_count_groups_a_unit(int *out_count, hipFunction_t function, int threads,
                                   size_t lds_bytes) {
  const gfx_kernel *kernel = (const gfx_kernel *)function;
  if (!kernel || threads <= 0 || lds_bytes > GFX_LDS_BYTES) return gfx_refuse(hipErrorInvalidValue);
  uint32_t registers = IRG_MAX(IRG_CEIL_DIV(kernel->used_registers, 8) * 8, 64);
  size_t by_waves = 4 * (512 / registers) / IRG_CEIL_DIV((size_t)threads, 64);
  *out_count = (int)IRG_MIN(by_waves, GFX_LDS_BYTES / IRG_MAX(kernel->lds_bytes + lds_bytes, 1));
  return hipSuccess;
}
GFX_EXPORT(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, gfx_count_groups_a_unit);
