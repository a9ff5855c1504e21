// Code objects: the ELF files that hold kernels for gfx942.
#ifndef IRGATE_BACKENDS_HIP_EMULATOR_OBJECT_H
#define IRGATE_BACKENDS_HIP_EMULATOR_OBJECT_H

#include "backends/hip/emulator/instruction.h"
#include "base/memory.h"

enum { GFX_LDS_BYTES = 65536 };

typedef struct {
  const char *name;
  irg_view code;
  uint32_t address;

  // From its descriptor.
  uint32_t lds_bytes, scratch_bytes, argument_bytes, vgpr_count;
  bool takes_arguments;         // Their address is then in s[0:1].
  bool takes_group_index[3];    // Each in the next scalar register.
  const char *unknown_feature;  // The first that it asks for and the emulator lacks, or NULL.

  // Empty until it is decoded.
  IRG_VECTOR(gfx_instruction) instructions;
  int32_t *branch_targets;  // By instruction.
} gfx_kernel;

typedef struct {
  char *image;
  IRG_VECTOR(gfx_kernel) kernels;
} gfx_object;

// HIP is handed a code object without its size. This is the size that its header implies.
size_t gfx_object_size(const void *image);

// Whether `image` is a whole ELF file, so that HIP, or `gfx_object_size`, stays inside it.
IRG_MUST_USE bool gfx_object_check(irg_view image, irg_error *error);

// Copies `image`. Code for another chip is `IRG_ERROR_UNSUPPORTED`. Free the object in any case.
IRG_MUST_USE bool gfx_object_read(irg_view image, gfx_object *out_object, irg_error *error);
void gfx_object_free(gfx_object *object);

// NULL if there is none.
gfx_kernel *gfx_object_find(const gfx_object *object, const char *name);

// Decodes all of a kernel, if that has not been done. What passes names only registers that the
// kernel has, and branches only to its own instructions.
IRG_MUST_USE bool gfx_kernel_decode(gfx_kernel *kernel, irg_error *error);

#endif
