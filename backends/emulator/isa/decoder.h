// What the decoders of the families share. A modifier that the emulator would not honour is refused
// like an unknown opcode.
#ifndef IRGATE_BACKENDS_EMULATOR_ISA_DECODER_H
#define IRGATE_BACKENDS_EMULATOR_ISA_DECODER_H

#include "backends/emulator/isa/instruction.h"

typedef struct {
  const gfx_opcode_index *index;
  uint64_t word;  // This instruction's first, and the one after it.
  gfx_instruction *out;
  gfx_family family;  // Where its opcode was last looked for.
  int number;
  const char *objection;  // The first.
} gfx_decoder;

static inline uint32_t gfx_field(const gfx_decoder *self, int first, int count) {
  return (uint32_t)(self->word >> first & ((UINT64_C(1) << count) - 1));
}

static inline int32_t gfx_signed_field(const gfx_decoder *self, int first, int count) {
  return (int32_t)(gfx_field(self, first, count) << (32 - count)) >> (32 - count);
}

static inline void gfx_require(gfx_decoder *self, bool holds, const char *objection) {
  if (!holds && !self->objection) self->objection = objection;
}

// Makes it the instruction's opcode. NULL if there is none.
const gfx_opcode *gfx_find_opcode(gfx_decoder *self, gfx_family family, uint32_t number);

gfx_operand gfx_registers(gfx_decoder *self, uint32_t code, int words);

// Those whose number is in the eight bits from `first_bit` on.
gfx_operand gfx_vgprs(gfx_decoder *self, int first_bit, int words, bool are_agprs);

// Registers or a constant.
gfx_operand gfx_source(gfx_decoder *self, uint32_t code, gfx_type type);

// Each is false for an opcode that the emulator lacks.
bool gfx_decode_short_vector(gfx_decoder *self, gfx_family family, uint32_t number);
bool gfx_decode_long_vector(gfx_decoder *self);
bool gfx_decode_packed(gfx_decoder *self);
bool gfx_decode_scalar_load(gfx_decoder *self);
bool gfx_decode_lds(gfx_decoder *self);
bool gfx_decode_flat(gfx_decoder *self);
bool gfx_decode_buffer(gfx_decoder *self);

#endif
