// From instruction words to `gfx_instruction`: operands, the scalar ALU, and the choice of family.
#include <string.h>

#include "backends/emulator/isa/decoder.h"
#include "base/memory.h"

gfx_opcode_index *gfx_index_opcodes(void) {
  const gfx_opcode *const tables[] = {
      gfx_scalar_opcodes, gfx_control_opcodes,    gfx_integer_opcodes,
      gfx_real_opcodes,   gfx_comparison_opcodes, gfx_cross_lane_opcodes,
      gfx_matrix_opcodes, gfx_global_opcodes,     gfx_lds_opcodes};
  gfx_opcode_index *index = IRG_NEW(gfx_opcode_index, 1);
  for (int i = 0; i < IRG_COUNT_OF(tables); i++) {
    for (const gfx_opcode *row = tables[i]; row->name; row++)
      index->rows[row->family][row->number] = row;
  }
  return index;
}

const gfx_opcode *gfx_find_opcode(gfx_decoder *self, gfx_family family, uint32_t number) {
  self->family = family;
  self->number = (int)number;
  return self->out->opcode = self->index->rows[family][number];
}

static bool lies_within(uint32_t code, int words, uint32_t first, uint32_t count) {
  return code >= first && code + words <= first + count;
}

gfx_operand gfx_registers(gfx_decoder *self, uint32_t code, int words) {
  enum { FILE_SIZE = GFX_FIRST_AGPR - GFX_FIRST_VGPR };
  if (words == 0) return (gfx_operand){0};
  gfx_require(self,
              lies_within(code, words, 0, GFX_SGPR_COUNT) || lies_within(code, words, GFX_VCC, 2) ||
                  lies_within(code, words, GFX_M0, 1) || lies_within(code, words, GFX_EXEC, 2) ||
                  lies_within(code, words, GFX_FIRST_VGPR, FILE_SIZE) ||
                  lies_within(code, words, GFX_FIRST_AGPR, FILE_SIZE),
              "an unknown register");
  uint32_t alignment = (uint32_t)IRG_MIN(words, code >= GFX_FIRST_VGPR ? 2 : 4);
  gfx_require(self, code % alignment == 0, "misaligned registers");
  return (gfx_operand){.code = (uint16_t)code, .words = (uint8_t)words, .part = GFX_DWORD};
}

gfx_operand gfx_vgprs(gfx_decoder *self, int first_bit, int words, bool are_agprs) {
  uint32_t first = are_agprs ? GFX_FIRST_AGPR : GFX_FIRST_VGPR;
  return gfx_registers(self, first + gfx_field(self, first_bit, 8), words);
}

// 0.5, 1, 2 and 4, each with its negative, and then 1 / (2 pi).
uint64_t gfx_inline_real(int index, gfx_type type) {
  static const struct {
    uint64_t half, inverse_of_turn;
    int mantissa_bits, sign_bit;
  } formats[] = {{0x3800, 0x3118, 10, 15},
                 {0x3F000000, 0x3E22F983, 23, 31},
                 {0x3FE0000000000000, 0x3FC45F306DC9C882, 52, 63}};
  int width = gfx_is_narrow(type) ? 0 : gfx_type_words(type);
  if (index == GFX_REAL_COUNT - 1) return formats[width].inverse_of_turn;
  return formats[width].half + ((uint64_t)(index / 2) << formats[width].mantissa_bits) +
         ((uint64_t)(index % 2) << formats[width].sign_bit);
}

static uint64_t literal(gfx_decoder *self, gfx_type type) {
  gfx_require(self, self->out->form == GFX_SHORT || self->family <= GFX_SOPC,
              "a literal where none fits");
  self->out->size = 8;
  uint64_t bits = gfx_field(self, 32, 32);
  return type == GFX_F64 ? bits << 32 : type == GFX_I64 ? (uint64_t)(int32_t)bits : bits;
}

gfx_operand gfx_source(gfx_decoder *self, uint32_t code, gfx_type type) {
  gfx_operand result = {.code = (uint16_t)code, .part = GFX_DWORD};
  result.words = (uint8_t)gfx_type_words(type);
  if (type == GFX_NONE || !gfx_is_constant(&result)) return gfx_registers(self, code, result.words);
  if (code <= GFX_FIRST_CONSTANT + 64) {
    result.constant = code - GFX_FIRST_CONSTANT;
  } else if (code <= GFX_FIRST_CONSTANT + 64 + 16) {
    result.constant = (uint64_t)GFX_FIRST_CONSTANT + 64 - code;
  } else if (lies_within(code, 1, GFX_FIRST_REAL, GFX_REAL_COUNT) && type > GFX_I16) {
    result.constant = gfx_inline_real((int)code - GFX_FIRST_REAL, type);
  } else if (code == GFX_LITERAL) {
    result.constant = literal(self, type);
  } else {
    gfx_require(self, (code == GFX_SHARED_BASE || code == GFX_PRIVATE_BASE) && result.words == 2,
                "an unknown operand");
    result.constant =
        (uint64_t)(code == GFX_SHARED_BASE ? GFX_SHARED_APERTURE : GFX_PRIVATE_APERTURE) << 32;
  }
  return result;
}

static void decode_with_number(gfx_decoder *self, const gfx_opcode *opcode) {
  gfx_instruction *out = self->out;
  if (opcode->traits & GFX_NAMES_HWREG) {
    enum { SINGLE_SUBNORMALS = 1 | 4 << 6 | (2 - 1) << 11 };  // Two bits of the mode register.
    gfx_require(self, gfx_field(self, 0, 16) == SINGLE_SUBNORMALS, "that field");
    bool is_literal = opcode->traits & GFX_TAKES_TERM;
    out->sources[0] =
        gfx_source(self, is_literal ? GFX_LITERAL : gfx_field(self, 16, 7), opcode->sources[0]);
    return;
  }
  out->sources[0] = gfx_source(self, gfx_field(self, 16, 7), opcode->sources[0]);
  out->sources[0].is_hidden = opcode->result != GFX_NONE;
  int64_t value = opcode->sources[1] == GFX_I32 ? gfx_signed_field(self, 0, 16)
                                                : (int32_t)gfx_field(self, 0, 16);
  out->sources[1] = (gfx_operand){.code = GFX_LITERAL, .words = 1, .constant = value};
}

static bool decode_scalar(gfx_decoder *self, gfx_family family, uint32_t number) {
  const gfx_opcode *opcode = gfx_find_opcode(self, family, number);
  IRG_TRY(opcode);
  gfx_instruction *out = self->out;
  out->result = gfx_registers(self, gfx_field(self, 16, 7), gfx_type_words(opcode->result));
  if (family == GFX_SOPP) {
    out->immediate = gfx_signed_field(self, 0, 16);
    gfx_require(self, !out->immediate || opcode->traits & (GFX_TAKES_NUMBER | GFX_WAITS),
                "a number");
  } else if (family == GFX_SOPK) {
    decode_with_number(self, opcode);
  } else {
    for (int i = 0; i < 2; i++)
      out->sources[i] = gfx_source(self, gfx_field(self, 8 * i, 8), opcode->sources[i]);
    if (opcode->traits & GFX_SETS_INDEXING) out->immediate = (int32_t)gfx_field(self, 8, 8);
    gfx_require(self, out->immediate < 16, "an unknown mode");
  }
  return true;
}

static bool decode_family(gfx_decoder *self) {
  switch (gfx_field(self, 23, 9)) {
    case 0x17D: return decode_scalar(self, GFX_SOP1, gfx_field(self, 8, 8));
    case 0x17E: return decode_scalar(self, GFX_SOPC, gfx_field(self, 16, 7));
    case 0x17F: return decode_scalar(self, GFX_SOPP, gfx_field(self, 16, 7));
    case 0x1A7: return gfx_decode_packed(self);
  }
  switch (gfx_field(self, 25, 7)) {
    case 0x3E: return gfx_decode_short_vector(self, GFX_VOPC, gfx_field(self, 17, 8));
    case 0x3F: return gfx_decode_short_vector(self, GFX_VOP1, gfx_field(self, 9, 8));
  }
  switch (gfx_field(self, 26, 6)) {
    case 0x30: return gfx_decode_scalar_load(self);
    case 0x34: return gfx_decode_long_vector(self);
    case 0x36: return gfx_decode_lds(self);
    case 0x37: return gfx_decode_flat(self);
    case 0x38: return gfx_decode_buffer(self);
  }
  if (gfx_field(self, 28, 4) == 0xB) return decode_scalar(self, GFX_SOPK, gfx_field(self, 23, 5));
  if (gfx_field(self, 30, 2) == 2) return decode_scalar(self, GFX_SOP2, gfx_field(self, 23, 7));
  return !gfx_field(self, 31, 1) && gfx_decode_short_vector(self, GFX_VOP2, gfx_field(self, 25, 6));
}

static void refuse(const gfx_decoder *self, irg_error *error) {
  const gfx_instruction *out = self->out;
  irg_view name =
      out->opcode ? irg_view_of(out->opcode->name) : gfx_absent_name(self->family, self->number);
  if (name.length) {
    irg_unsupported(error, "the emulator does not know %s%.*s%s%s",
                    self->family == GFX_FLAT ? gfx_form_prefix(out->form) : "", IRG_VIEW_ARGS(name),
                    out->opcode ? " with " : "", out->opcode ? self->objection : "");
  } else {
    irg_unsupported(error, "the emulator does not know the instruction %08X",
                    gfx_field(self, 0, 32));
  }
}

bool gfx_decode(const gfx_opcode_index *index, irg_view code, uint32_t address,
                gfx_instruction *out_instruction, irg_error *error) {
  gfx_decoder self = {index, .out = out_instruction, .family = GFX_FAMILY_COUNT};
  memcpy(&self.word, code.data, IRG_MIN(code.length, sizeof self.word));
  *out_instruction =
      (gfx_instruction){.address = address, .size = gfx_field(&self, 30, 2) == 3 ? 8 : 4};
  bool is_known = decode_family(&self);
  gfx_require(&self, out_instruction->size <= code.length, "its end cut off");
  if (is_known && !self.objection) return true;
  refuse(&self, error);
  *out_instruction = (gfx_instruction){.address = address, .size = out_instruction->size};
  return false;
}
