// The encodings of loads, stores and atomics.
#include "backends/emulator/isa/decoder.h"

enum { NO_SCALAR_ADDRESS = 0x7F };

bool gfx_decode_scalar_load(gfx_decoder *self) {
  const gfx_opcode *opcode = gfx_find_opcode(self, GFX_SMEM, gfx_field(self, 18, 8));
  IRG_TRY(opcode);
  gfx_instruction *out = self->out;
  bool has_immediate = gfx_field(self, 17, 1), has_register = gfx_field(self, 14, 1);
  gfx_require(self, has_immediate || !has_register, "two offsets in registers");
  out->cache_policy = (uint8_t)gfx_field(self, 16, 1);
  out->result = gfx_registers(self, gfx_field(self, 6, 7), opcode->bytes / 4);
  out->sources[2] = gfx_registers(self, 2 * gfx_field(self, 0, 6), 2);
  if (has_immediate) out->immediate = gfx_signed_field(self, 32, 21);
  if (has_register || !has_immediate)
    out->scalar_offset = gfx_registers(self, gfx_field(self, has_register ? 57 : 32, 7), 1);
  out->form = has_immediate ? GFX_PLAIN : GFX_SHORT;
  return true;
}

bool gfx_decode_lds(gfx_decoder *self) {
  const gfx_opcode *opcode = gfx_find_opcode(self, GFX_DS, gfx_field(self, 17, 8));
  IRG_TRY(opcode);
  gfx_instruction *out = self->out;
  gfx_require(self, !gfx_field(self, 16, 1), "GDS");
  bool in_agprs = gfx_field(self, 25, 1), is_pair = opcode->traits & GFX_TWO_ADDRESSES;
  int words = IRG_CEIL_DIV(opcode->bytes, 4);
  out->immediate = (int32_t)gfx_field(self, 0, 16);
  out->sources[0] = gfx_vgprs(self, 32, 1, false);
  if (opcode->traits & GFX_LOADS) out->result = gfx_vgprs(self, 56, words << is_pair, in_agprs);
  int count = is_pair || opcode->traits & GFX_COMPARES ? 2 : 1;
  for (int i = 0; i < count && opcode->traits & GFX_STORES; i++)
    out->sources[1 + i] = gfx_vgprs(self, 40 + 8 * i, words, in_agprs);
  gfx_require(self, !(opcode->traits & GFX_SWIZZLES) || out->immediate < 0x8100,
              "a rotation or an FFT");
  return true;
}

// The two fields are those of what is loaded and what is stored.
static void set_data(gfx_decoder *self, int loaded_bit, int stored_bit) {
  gfx_instruction *out = self->out;
  unsigned traits = out->opcode->traits;
  int words = IRG_CEIL_DIV(out->opcode->bytes, 4);
  bool in_agprs = gfx_field(self, 55, 1);
  bool returns = traits & GFX_ATOMIC ? out->cache_policy & GFX_SC0 : traits & GFX_LOADS;
  if (returns && !out->goes_to_lds) out->result = gfx_vgprs(self, loaded_bit, words, in_agprs);
  if (traits & GFX_STORES)
    out->sources[1] = gfx_vgprs(self, stored_bit, words << !!(traits & GFX_COMPARES), in_agprs);
}

static uint8_t cache_policy(const gfx_decoder *self, int sc0_bit, int nt_bit, int sc1_bit) {
  return (uint8_t)(gfx_field(self, sc0_bit, 1) * GFX_SC0 | gfx_field(self, nt_bit, 1) * GFX_NT |
                   gfx_field(self, sc1_bit, 1) * GFX_SC1);
}

bool gfx_decode_flat(gfx_decoder *self) {
  gfx_instruction *out = self->out;
  IRG_TRY(gfx_field(self, 14, 2) < 3);
  out->form = GFX_ANY_SPACE + gfx_field(self, 14, 2);
  const gfx_opcode *opcode = gfx_find_opcode(self, GFX_FLAT, gfx_field(self, 18, 7));
  IRG_TRY(opcode);
  out->cache_policy = cache_policy(self, 16, 17, 25);
  out->goes_to_lds = opcode->traits & GFX_TO_LDS;
  gfx_require(self, !out->goes_to_lds || out->form == GFX_GLOBAL, "that address space");
  set_data(self, 56, 40);
  bool is_scratch = out->form == GFX_SCRATCH;
  bool has_base = out->form != GFX_ANY_SPACE && gfx_field(self, 48, 7) != NO_SCALAR_ADDRESS;
  out->immediate = gfx_signed_field(self, 0, 13);
  gfx_require(self, out->form != GFX_ANY_SPACE || out->immediate >= 0, "a negative offset");
  int address_words = is_scratch ? (int)gfx_field(self, 13, 1) : has_base ? 1 : 2;
  out->sources[0] = gfx_vgprs(self, 32, address_words, false);
  if (has_base) out->sources[2] = gfx_registers(self, gfx_field(self, 48, 7), is_scratch ? 1 : 2);
  return true;
}

bool gfx_decode_buffer(gfx_decoder *self) {
  gfx_instruction *out = self->out;
  uint32_t number = gfx_field(self, 18, 7);
  out->form = GFX_BUFFER;
  out->cache_policy = cache_policy(self, 14, 17, 15);
  if (gfx_find_opcode(self, GFX_MUBUF, number)) {
    out->cache_policy &= GFX_SC0 | GFX_SC1;
    return true;
  }
  IRG_TRY(!gfx_absent_name(GFX_MUBUF, (int)number).length);
  const gfx_opcode *opcode = gfx_find_opcode(self, GFX_FLAT, number);
  IRG_TRY(opcode);
  gfx_require(self, !gfx_field(self, 13, 1), "an index");
  out->goes_to_lds = gfx_field(self, 16, 1);
  gfx_require(self,
              !(opcode->traits & GFX_TO_LDS) &&
                  (!out->goes_to_lds || (opcode->traits == GFX_LOADS && opcode->bytes == 4)),
              "LDS");
  set_data(self, 40, 40);
  out->result.is_hidden = opcode->traits & GFX_ATOMIC;
  out->immediate = (int32_t)gfx_field(self, 0, 12);
  out->sources[0] = gfx_vgprs(self, 32, (int)gfx_field(self, 12, 1), false);
  out->sources[2] = gfx_registers(self, 4 * gfx_field(self, 48, 5), 4);
  out->scalar_offset = gfx_source(self, gfx_field(self, 56, 8), GFX_U32);
  return true;
}
