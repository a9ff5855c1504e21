// From instruction words to `gfx_instruction`. A modifier that the emulator would not honour is
// refused like an unknown opcode.
#include <string.h>

#include "backends/hip/emulator/instruction.h"

enum { SDWA_MARK = 249, NO_SCALAR_ADDRESS = 0x7F };
enum { FIRST_LONG_VOP2 = 0x100, FIRST_LONG_VOP1 = 0x140, FIRST_VOP3 = 0x1C0 };

typedef struct {
  uint64_t word;  // This instruction's first, and the one after it.
  gfx_instruction *out;
  const char *objection;  // The first.
} decoder;

static uint32_t field(const decoder *self, int first, int count) {
  return (uint32_t)(self->word >> first & ((UINT64_C(1) << count) - 1));
}

static int32_t signed_field(const decoder *self, int first, int count) {
  return (int32_t)(field(self, first, count) << (32 - count)) >> (32 - count);
}

static void require(decoder *self, bool holds, const char *objection) {
  if (!holds && !self->objection) self->objection = objection;
}

static const gfx_opcode *find_opcode(decoder *self, gfx_family family, uint32_t number) {
  const gfx_opcode *const tables[] = {gfx_scalar_opcodes, gfx_control_opcodes,
                                      gfx_vector_opcodes, gfx_comparison_opcodes,
                                      gfx_memory_opcodes, gfx_matrix_opcodes};
  for (int i = 0; i < IRG_COUNT_OF(tables); i++) {
    for (const gfx_opcode *row = tables[i]; row->name; row++) {
      if (row->family == family && row->number == (int)number) return self->out->opcode = row;
    }
  }
  return NULL;
}

static gfx_operand registers(decoder *self, uint32_t code, int words) {
  if (words == 0) return (gfx_operand){0};
  uint32_t end = code + words;
  bool is_special =
      (code >= GFX_VCC && end <= GFX_VCC + 2) || (code >= GFX_EXEC && end <= GFX_EXEC + 2);
  require(self,
          code >= GFX_FIRST_VGPR ? end <= GFX_OPERAND_COUNT : end <= GFX_SGPR_COUNT || is_special,
          "an unknown register");
  uint32_t alignment = (uint32_t)IRG_MIN(words, code >= GFX_FIRST_VGPR ? 2 : 4);
  require(self, code % alignment == 0, "misaligned registers");
  return (gfx_operand){.code = (uint16_t)code, .words = (uint8_t)words, .part = GFX_DWORD};
}

static gfx_operand vgprs(decoder *self, int first_bit, int words) {
  return registers(self, GFX_FIRST_VGPR + field(self, first_bit, 8), words);
}

static uint64_t inline_real(uint32_t code, gfx_type type) {
  static const double values[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4};
  union {
    double wide;
    float narrow;
    uint64_t bits;
  } value = {.bits = 0};
  if (gfx_type_words(type) == 2) {
    value.wide = values[code - GFX_FIRST_REAL];
  } else {
    value.narrow = (float)values[code - GFX_FIRST_REAL];
  }
  return value.bits;
}

static uint64_t literal(decoder *self, gfx_type type) {
  require(self, self->out->form == GFX_SHORT || self->out->opcode->family <= GFX_SOPC,
          "a literal where none fits");
  self->out->size = 8;
  uint64_t bits = field(self, 32, 32);
  return type == GFX_F64 ? bits << 32 : type == GFX_I64 ? (uint64_t)(int32_t)bits : bits;
}

static gfx_operand operand(decoder *self, uint32_t code, gfx_type type) {
  gfx_operand result = {.code = (uint16_t)code, .part = GFX_DWORD};
  result.words = (uint8_t)gfx_type_words(type);
  if (type == GFX_NONE || !gfx_is_constant(&result)) return registers(self, code, result.words);
  if (code <= GFX_FIRST_CONSTANT + 64) {
    result.constant = code - GFX_FIRST_CONSTANT;
  } else if (code <= GFX_FIRST_CONSTANT + 64 + 16) {
    result.constant = (uint64_t)GFX_FIRST_CONSTANT + 64 - code;
  } else if (code >= GFX_FIRST_REAL && code < GFX_FIRST_REAL + 8 && type > GFX_I16) {
    result.constant = inline_real(code, type);
  } else if (code == GFX_LITERAL) {
    result.constant = literal(self, type);
  } else {
    require(self, false, "an unknown operand");
  }
  return result;
}

static void set_source(decoder *self, int index, uint32_t code) {
  gfx_type type = self->out->opcode->sources[index];
  require(self, type != GFX_MASK || code < GFX_FIRST_VGPR, "a mask in vector registers");
  self->out->sources[index] = operand(self, code, type);
}

static bool decode_scalar(decoder *self, gfx_family family, uint32_t number) {
  const gfx_opcode *opcode = find_opcode(self, family, number);
  IRG_TRY(opcode);
  gfx_instruction *out = self->out;
  out->result = registers(self, field(self, 16, 7), gfx_type_words(opcode->result));
  if (family == GFX_SOPP) {
    out->immediate = signed_field(self, 0, 16);
  } else if (family == GFX_SOPK) {
    set_source(self, 0, field(self, 16, 7));
    out->sources[0].is_hidden = opcode->result != GFX_NONE;
    int64_t value =
        opcode->sources[1] == GFX_I32 ? signed_field(self, 0, 16) : (int32_t)field(self, 0, 16);
    out->sources[1] = (gfx_operand){.code = GFX_LITERAL, .words = 1, .constant = value};
  } else {
    set_source(self, 0, field(self, 0, 8));
    set_source(self, 1, field(self, 8, 8));
  }
  return true;
}

static bool decode_scalar_load(decoder *self) {
  const gfx_opcode *opcode = find_opcode(self, GFX_SMEM, field(self, 18, 8));
  IRG_TRY(opcode);
  require(self, field(self, 14, 4) == 8, "an offset in a register, or a cache policy");
  self->out->result = registers(self, field(self, 6, 7), opcode->bytes / 4);
  self->out->sources[0] = registers(self, 2 * field(self, 0, 6), 2);
  self->out->immediate = signed_field(self, 32, 21);
  return true;
}

static void set_modifiers(decoder *self, int index, bool negates, bool is_absolute) {
  gfx_type type = self->out->opcode->sources[index];
  bool is_real = type == GFX_F32 || type == GFX_F64;
  bool is_choice = self->out->opcode->sources[2] == GFX_MASK && index < 2 &&
                   !(self->out->opcode->traits & GFX_CARRIES);
  require(self, is_real || is_choice || (!negates && !is_absolute), "a modifier of an integer");
  self->out->sources[index].negates = negates;
  self->out->sources[index].is_absolute = is_absolute;
}

// `mask` is where a comparison's result or a carry goes.
static void set_results(decoder *self, uint32_t number, uint32_t mask) {
  gfx_instruction *out = self->out;
  const gfx_opcode *opcode = out->opcode;
  uint32_t code = opcode->traits & GFX_WRITES_SCALAR ? number : GFX_FIRST_VGPR + number;
  out->result =
      registers(self, opcode->result == GFX_MASK ? mask : code, gfx_type_words(opcode->result));
  if (opcode->traits & GFX_CARRIES) out->carry = registers(self, mask, 2);
  if (opcode->traits & GFX_ACCUMULATES) {
    out->sources[2] = out->result;
    out->sources[2].is_hidden = true;
  }
}

static void decode_sdwa(decoder *self) {
  gfx_instruction *out = self->out;
  const gfx_opcode *opcode = out->opcode;
  out->form = GFX_SDWA;
  out->size = 8;
  uint32_t numbers[] = {field(self, 32, 8), field(self, 9, 8)};
  for (int i = 0; i < 2 && opcode->sources[i] != GFX_NONE; i++) {
    int first = 48 + 8 * i;
    set_source(self, i, numbers[i] + (field(self, first + 7, 1) ? 0 : GFX_FIRST_VGPR));
    set_modifiers(self, i, field(self, first + 4, 1), field(self, first + 5, 1));
    out->sources[i].part = (uint8_t)field(self, first, 3);
    out->sources[i].extends_sign = field(self, first + 3, 1);
    require(self, out->sources[i].part <= GFX_DWORD && out->sources[i].words == 1,
            "an unknown part of a source");
  }
  bool names_mask = opcode->family == GFX_VOPC && field(self, 47, 1);
  set_results(self, field(self, 17, 8), names_mask ? field(self, 40, 7) : GFX_VCC);
  if (opcode->family == GFX_VOPC) return;
  out->result.part = (uint8_t)field(self, 40, 3);
  require(self, out->result.part <= GFX_DWORD && field(self, 43, 5) == 0,
          "a result that is not padded with zeros");
}

static bool decode_short_vector(decoder *self, gfx_family family, uint32_t number) {
  const gfx_opcode *opcode = find_opcode(self, family, number);
  IRG_TRY(opcode);
  self->out->form = GFX_SHORT;
  if (opcode->sources[2] == GFX_MASK) set_source(self, 2, GFX_VCC);
  if (field(self, 0, 9) == SDWA_MARK) {
    decode_sdwa(self);
    return true;
  }
  bool takes_factor = opcode->traits & GFX_TAKES_FACTOR;
  set_source(self, 0, field(self, 0, 9));
  set_source(self, takes_factor ? 2 : 1, GFX_FIRST_VGPR + field(self, 9, 8));
  if (opcode->traits & (GFX_TAKES_FACTOR | GFX_TAKES_TERM)) {
    set_source(self, takes_factor ? 1 : 2, GFX_LITERAL);
  }
  set_results(self, field(self, 17, 8), GFX_VCC);
  return true;
}

static bool decode_long_vector(decoder *self) {
  uint32_t number = field(self, 16, 10);
  const gfx_opcode *opcode =
      number >= FIRST_VOP3        ? find_opcode(self, GFX_VOP3, number)
      : number >= FIRST_LONG_VOP1 ? find_opcode(self, GFX_VOP1, number - FIRST_LONG_VOP1)
      : number >= FIRST_LONG_VOP2 ? find_opcode(self, GFX_VOP2, number - FIRST_LONG_VOP2)
                                  : find_opcode(self, GFX_VOPC, number);
  IRG_TRY(opcode && !(opcode->traits & (GFX_TAKES_FACTOR | GFX_TAKES_TERM)));
  gfx_instruction *out = self->out;
  out->form = opcode->family == GFX_VOP3 ? GFX_PLAIN : GFX_LONG;
  bool carries = opcode->traits & GFX_CARRIES;
  for (int i = 0; i < (opcode->traits & GFX_ACCUMULATES ? 2 : 3); i++) {
    set_source(self, i, field(self, 32 + 9 * i, 9));
    set_modifiers(self, i, field(self, 61 + i, 1), !carries && field(self, 8 + i, 1));
  }
  require(self, !(opcode->traits & GFX_ACCUMULATES) || !(field(self, 63, 1) | field(self, 10, 1)),
          "a modifier of an accumulator");
  set_results(self, field(self, 0, 8), carries ? field(self, 8, 7) : field(self, 0, 8));
  out->clamps = field(self, 15, 1);
  out->selects[0] = carries ? 0 : (uint8_t)field(self, 11, 4);
  require(self, !out->clamps || opcode->traits & GFX_CLAMPS, "clamp");
  require(self, out->selects[0] == 0 || (out->selects[0] == 8 && opcode->traits & GFX_WRITES_HALF),
          "op_sel");
  require(self, field(self, 59, 2) == 0, "an output modifier");
  return true;
}

static void decode_matrix(decoder *self) {
  enum { SUM_WORDS = 16 };
  gfx_instruction *out = self->out;
  require(self, field(self, 8, 8) == 0 && field(self, 59, 5) == 0,
          "accumulation registers, or a broadcast of blocks");
  out->result = vgprs(self, 0, SUM_WORDS);
  for (int i = 0; i < 3; i++) {
    uint32_t code = field(self, 32 + 9 * i, 9);
    if (code >= GFX_FIRST_VGPR) {
      out->sources[i] = registers(self, code, i == 2 ? SUM_WORDS : out->opcode->bytes / 4);
    } else {
      out->sources[i] = operand(self, code, GFX_F32);
      require(self, i == 2 && gfx_is_constant(&out->sources[i]), "a scalar for a matrix");
    }
  }
}

static bool decode_packed(decoder *self) {
  const gfx_opcode *opcode = find_opcode(self, GFX_VOP3P, field(self, 16, 7));
  IRG_TRY(opcode);
  if (opcode->traits & GFX_MATRIX) {
    decode_matrix(self);
    return true;
  }
  gfx_instruction *out = self->out;
  out->result = vgprs(self, 0, 2);
  for (int i = 0; i < 3; i++) {
    set_source(self, i, field(self, 32 + 9 * i, 9));
    if (out->sources[i].words && !gfx_is_constant(&out->sources[i])) {
      out->sources[i] = registers(self, out->sources[i].code, 2);
    }
  }
  out->selects[0] = (uint8_t)field(self, 11, 3);
  out->selects[1] = (uint8_t)(field(self, 59, 2) | field(self, 14, 1) << 2);
  out->negates[0] = (uint8_t)field(self, 61, 3);
  out->negates[1] = (uint8_t)field(self, 8, 3);
  require(self, !field(self, 15, 1), "clamp");
  return true;
}

static bool decode_lds(decoder *self) {
  const gfx_opcode *opcode = find_opcode(self, GFX_DS, field(self, 17, 8));
  IRG_TRY(opcode);
  gfx_instruction *out = self->out;
  require(self, !field(self, 16, 1) && !field(self, 25, 1), "GDS or accumulation registers");
  int words = opcode->bytes / 4, count = opcode->traits & GFX_TWO_ADDRESSES ? 2 : 1;
  out->immediate = (int32_t)field(self, 0, 16);
  out->sources[0] = vgprs(self, 32, 1);
  if (opcode->traits & GFX_LOADS) out->result = vgprs(self, 56, words * count);
  for (int i = 0; i < count && opcode->traits & GFX_STORES; i++) {
    out->sources[1 + i] = vgprs(self, 40 + 8 * i, words);
  }
  return true;
}

static bool decode_global(decoder *self) {
  enum { GLOBAL_SEGMENT = 2 };
  IRG_TRY(field(self, 14, 2) == GLOBAL_SEGMENT);
  const gfx_opcode *opcode = find_opcode(self, GFX_GLOBAL, field(self, 18, 7));
  IRG_TRY(opcode);
  gfx_instruction *out = self->out;
  require(self,
          !(field(self, 13, 1) | field(self, 16, 2) | field(self, 25, 1) | field(self, 55, 1)),
          "a cache policy or accumulation registers");
  int words = IRG_CEIL_DIV(opcode->bytes, 4);
  bool has_base = field(self, 48, 7) != NO_SCALAR_ADDRESS;
  out->immediate = signed_field(self, 0, 13);
  out->sources[0] = vgprs(self, 32, has_base ? 1 : 2);
  if (opcode->traits & GFX_LOADS) out->result = vgprs(self, 56, words);
  if (opcode->traits & GFX_STORES) out->sources[1] = vgprs(self, 40, words);
  if (has_base) out->sources[2] = registers(self, field(self, 48, 7), 2);
  return true;
}

static bool decode_family(decoder *self) {
  switch (field(self, 23, 9)) {
    case 0x17D: return decode_scalar(self, GFX_SOP1, field(self, 8, 8));
    case 0x17E: return decode_scalar(self, GFX_SOPC, field(self, 16, 7));
    case 0x17F: return decode_scalar(self, GFX_SOPP, field(self, 16, 7));
    case 0x1A7: return decode_packed(self);
  }
  switch (field(self, 25, 7)) {
    case 0x3E: return decode_short_vector(self, GFX_VOPC, field(self, 17, 8));
    case 0x3F: return decode_short_vector(self, GFX_VOP1, field(self, 9, 8));
  }
  switch (field(self, 26, 6)) {
    case 0x30: return decode_scalar_load(self);
    case 0x34: return decode_long_vector(self);
    case 0x36: return decode_lds(self);
    case 0x37: return decode_global(self);
  }
  if (field(self, 28, 4) == 0xB) return decode_scalar(self, GFX_SOPK, field(self, 23, 5));
  if (field(self, 30, 2) == 2) return decode_scalar(self, GFX_SOP2, field(self, 23, 7));
  return !field(self, 31, 1) && decode_short_vector(self, GFX_VOP2, field(self, 25, 6));
}

bool gfx_decode(irg_view code, uint32_t address, gfx_instruction *out_instruction,
                irg_error *error) {
  decoder self = {.out = out_instruction};
  memcpy(&self.word, code.data, IRG_MIN(code.length, sizeof self.word));
  *out_instruction =
      (gfx_instruction){.address = address, .size = field(&self, 30, 2) == 3 ? 8 : 4};
  if (!decode_family(&self)) {
    return irg_fail(error, "the emulator does not know the instruction %08X at 0x%x",
                    field(&self, 0, 32), address);
  }
  require(&self, out_instruction->size <= code.length, "its end cut off");
  return !self.objection || irg_fail(error, "the emulator does not know %s with %s, at 0x%x",
                                     out_instruction->opcode->name, self.objection, address);
}
