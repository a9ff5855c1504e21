// An ELF file for an AMD GPU, laid out in memory as a loader would.
#ifndef IRGATE_BACKENDS_EMULATOR_IMAGE_H
#define IRGATE_BACKENDS_EMULATOR_IMAGE_H

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

typedef struct {
  const char *name;
  uint32_t address, size;  // Within the image.
} gfx_symbol;

typedef struct {
  char *start;
  size_t size;
  irg_view code, notes;  // Parts of it.
  IRG_VECTOR(gfx_symbol) symbols;
} gfx_image;

// HIP is handed a code object without its size. This is the size that its header implies.
size_t gfx_elf_size(const void *file);

// Whether `file` is a whole ELF file, so that HIP, or `gfx_elf_size`, stays inside it.
IRG_MUST_USE bool gfx_elf_check(irg_view file, irg_error *error);

// Code for another chip than gfx942 is `IRG_ERROR_UNSUPPORTED`. Free the image in any case.
IRG_MUST_USE bool gfx_elf_load(irg_view file, gfx_image *out_image, irg_error *error);
void gfx_image_free(gfx_image *image);

// NULL if there is none.
const gfx_symbol *gfx_image_symbol(const gfx_image *image, irg_view name);

#endif
