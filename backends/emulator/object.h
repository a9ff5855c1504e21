// Code objects: the ELF files that hold kernels for gfx942, loaded and decoded.
#ifndef IRGATE_BACKENDS_EMULATOR_OBJECT_H
#define IRGATE_BACKENDS_EMULATOR_OBJECT_H

#include "backends/emulator/image.h"
#include "backends/emulator/isa/instruction.h"

enum { GFX_LDS_BYTES = 65536 };

// What a kernel may ask for in its first scalar registers: the scratch buffer, the addresses of the
// dispatch packet, the queue and the arguments, the dispatch's id, and scratch's address and size.
enum { GFX_USER_FIELD_COUNT = 7 };

typedef struct {
  uint32_t offset, size;
  const char *kind;  // The runtime fills in those that start with "hidden_".
} gfx_parameter;

typedef struct {
  struct gfx_object *object;
  const char *name;
  uint32_t address, code_bytes;

  // From its descriptor.
  uint32_t lds_bytes, scratch_bytes, argument_bytes, vgpr_count, agpr_count;
  uint32_t user_fields, user_sgpr_count, first_preloaded, preloaded_count;
  uint32_t thread_index_count;
  bool takes_group_index[3];
  bool flushes_singles;
  const char *unknown_feature;  // The first that it asks for and the emulator lacks, or NULL.

  // From the compiler's notes, which a kernel in assembly may lack.
  const gfx_parameter *parameters;
  int parameter_count;
  uint32_t used_registers, spills, most_threads;

  // Set by `gfx_kernel_prepare`.
  const gfx_instruction *entry;
  bool has_atomics;
} gfx_kernel;

typedef struct gfx_object {
  irg_arena arena;
  gfx_image image;
  IRG_VECTOR(gfx_kernel) kernels;
  // All of the code, once a kernel is prepared. The last stands for its end.
  IRG_VECTOR(gfx_instruction) instructions;
} gfx_object;

// Code for another chip is `IRG_ERROR_UNSUPPORTED`. Free the object in any case, and do not move
// it.
IRG_MUST_USE bool gfx_object_read(irg_view file, gfx_object *out_object, irg_error *error);
void gfx_object_free(gfx_object *object);

// Each is NULL if there is none.
gfx_kernel *gfx_object_find(const gfx_object *object, const char *name);
const gfx_instruction *gfx_instruction_at(const gfx_object *object, uint64_t address);

// A kernel that passes names only registers that it has, and branches only to instructions. Those
// that the emulator lacks are no trouble until a wave comes to one.
IRG_MUST_USE bool gfx_kernel_prepare(gfx_kernel *kernel, irg_error *error);

// Says why one of the object's instructions has no opcode.
void gfx_explain_gap(const gfx_object *object, const gfx_instruction *gap, irg_error *error);

// Gives the kernels what the compiler's notes say of them.
IRG_MUST_USE bool gfx_read_metadata(gfx_object *object, irg_error *error);

#endif
