// The encodings of the vector ALU and the matrix cores.
#include "backends/emulator/isa/decoder.h"

enum { SDWA_MARK = 249, DPP_MARK = 250 };
enum { FIRST_LONG_VOP2 = 0x100, FIRST_LONG_VOP1 = 0x140, FIRST_VOP3 = 0x1C0 };

static void set_source(gfx_decoder *self, int index, uint32_t code) {
  const gfx_opcode *opcode = self->out->opcode;
  gfx_type type = opcode->sources[index];
  gfx_require(self, type != GFX_MASK || code < GFX_FIRST_VGPR, "a mask in vector registers");
  if (opcode->traits & GFX_READS_AGPR && code >= GFX_FIRST_VGPR)
    code += GFX_FIRST_AGPR - GFX_FIRST_VGPR;
  self->out->sources[index] = gfx_source(self, code, type);
}

static void set_modifiers(gfx_decoder *self, int index, bool negates, bool is_absolute) {
  const gfx_opcode *opcode = self->out->opcode;
  bool is_choice = opcode->sources[2] == GFX_MASK && index < 2 && !(opcode->traits & GFX_CARRIES);
  gfx_require(self, gfx_is_real(opcode->sources[index]) || is_choice || !(negates || is_absolute),
              "a modifier of an integer");
  self->out->sources[index].negates = negates;
  self->out->sources[index].is_absolute = is_absolute;
}

static void set_clamp(gfx_decoder *self, bool clamps) {
  const gfx_opcode *opcode = self->out->opcode;
  gfx_require(self, !clamps || gfx_is_real(opcode->result) || opcode->traits & GFX_CLAMPS, "clamp");
  self->out->clamps = clamps;
}

// `mask` is where a comparison's result or a carry goes.
static void set_results(gfx_decoder *self, uint32_t number, uint32_t mask) {
  gfx_instruction *out = self->out;
  const gfx_opcode *opcode = out->opcode;
  uint32_t first = opcode->traits & GFX_WRITES_SCALAR ? 0
                   : opcode->traits & GFX_WRITES_AGPR ? GFX_FIRST_AGPR
                                                      : GFX_FIRST_VGPR;
  out->result = gfx_registers(self, opcode->result == GFX_MASK ? mask : first + number,
                              gfx_type_words(opcode->result));
  if (opcode->traits & GFX_CARRIES) out->carry = gfx_registers(self, mask, 2);
  if (opcode->traits & GFX_ACCUMULATES) {
    out->sources[2] = out->result;
    out->sources[2].is_hidden = true;
  }
}

static void decode_sdwa(gfx_decoder *self) {
  gfx_instruction *out = self->out;
  const gfx_opcode *opcode = out->opcode;
  uint32_t numbers[] = {gfx_field(self, 32, 8), gfx_field(self, 9, 8)};
  for (int i = 0; i < 2 && opcode->sources[i] != GFX_NONE; i++) {
    int first = 48 + 8 * i;
    set_source(self, i, numbers[i] + (gfx_field(self, first + 7, 1) ? 0 : GFX_FIRST_VGPR));
    set_modifiers(self, i, gfx_field(self, first + 4, 1), gfx_field(self, first + 5, 1));
    out->sources[i].part = (uint8_t)gfx_field(self, first, 3);
    out->sources[i].extends_sign = gfx_field(self, first + 3, 1);
    gfx_require(self, out->sources[i].part <= GFX_DWORD && out->sources[i].words == 1,
                "an unknown part of a source");
  }
  bool names_mask = opcode->family == GFX_VOPC && gfx_field(self, 47, 1);
  set_results(self, gfx_field(self, 17, 8), names_mask ? gfx_field(self, 40, 7) : GFX_VCC);
  if (opcode->family == GFX_VOPC || opcode->traits & GFX_PICKS_FP8) return;
  out->result.part = (uint8_t)gfx_field(self, 40, 3);
  out->rest = (uint8_t)gfx_field(self, 43, 2);
  set_clamp(self, gfx_field(self, 45, 1));
  gfx_require(self, out->result.part <= GFX_DWORD && out->rest <= GFX_PRESERVE,
              "an unknown part of its result");
  gfx_require(self, gfx_field(self, 46, 2) == 0, "an output modifier");
}

static bool is_known_control(int32_t control) {
  if (control >= GFX_ROW_NEWBCAST) return control < GFX_ROW_NEWBCAST + 16;
  if (control >= GFX_ROW_MIRROR) return control <= GFX_ROW_BCAST31;
  if (control >= GFX_WAVE_SHL) return control % 4 == 0;
  return control < GFX_ROW_SHL || control % 16 != 0;
}

static void decode_dpp(gfx_decoder *self) {
  gfx_instruction *out = self->out;
  uint32_t numbers[] = {gfx_field(self, 32, 8), gfx_field(self, 9, 8)};
  for (int i = 0; i < 2; i++) {
    set_source(self, i, GFX_FIRST_VGPR + numbers[i]);
    set_modifiers(self, i, gfx_field(self, 52 + 2 * i, 1), gfx_field(self, 53 + 2 * i, 1));
  }
  set_results(self, gfx_field(self, 17, 8), GFX_VCC);
  out->immediate = (int32_t)gfx_field(self, 40, 9);
  out->reads_zero_out_of_bounds = gfx_field(self, 51, 1);
  out->bank_mask = (uint8_t)gfx_field(self, 56, 4);
  out->row_mask = (uint8_t)gfx_field(self, 60, 4);
  gfx_require(self, is_known_control(out->immediate) && self->family != GFX_VOPC,
              "an unknown DPP control");
}

bool gfx_decode_short_vector(gfx_decoder *self, gfx_family family, uint32_t number) {
  gfx_instruction *out = self->out;
  uint32_t first = gfx_field(self, 0, 9);
  out->form = first == SDWA_MARK ? GFX_SDWA : first == DPP_MARK ? GFX_DPP : GFX_SHORT;
  if (out->form != GFX_SHORT || first == GFX_LITERAL) out->size = 8;
  const gfx_opcode *opcode = gfx_find_opcode(self, family, number);
  IRG_TRY(opcode);
  gfx_require(self, out->form == GFX_SHORT || !(opcode->traits & GFX_HAS_ONE_FORM), "SDWA or DPP");
  if (opcode->sources[2] == GFX_MASK) set_source(self, 2, GFX_VCC);
  if (out->form == GFX_SDWA) {
    decode_sdwa(self);
  } else if (out->form == GFX_DPP) {
    decode_dpp(self);
  } else {
    bool takes_factor = opcode->traits & GFX_TAKES_FACTOR;
    set_source(self, 0, first);
    set_source(self, takes_factor ? 2 : 1, GFX_FIRST_VGPR + gfx_field(self, 9, 8));
    if (opcode->traits & (GFX_TAKES_FACTOR | GFX_TAKES_TERM))
      set_source(self, takes_factor ? 1 : 2, GFX_LITERAL);
    set_results(self, gfx_field(self, 17, 8), GFX_VCC);
  }
  return true;
}

static void pick_halves(gfx_decoder *self) {
  gfx_instruction *out = self->out;
  const gfx_opcode *opcode = out->opcode;
  unsigned known = 0;
  for (int i = 0; i < 4 && opcode->traits & GFX_PICKS_HALVES; i++) {
    if (!gfx_is_narrow(i < 3 ? opcode->sources[i] : opcode->result)) continue;
    known |= 1U << i;
    (i < 3 ? &out->sources[i] : &out->result)->part = GFX_WORD_0 + (out->selects[0] >> i & 1);
    out->rest = GFX_PRESERVE;
  }
  gfx_require(self, !(out->selects[0] & ~known), "op_sel");
}

bool gfx_decode_long_vector(gfx_decoder *self) {
  uint32_t number = gfx_field(self, 16, 10);
  const gfx_opcode *opcode =
      number >= FIRST_VOP3        ? gfx_find_opcode(self, GFX_VOP3, number)
      : number >= FIRST_LONG_VOP1 ? gfx_find_opcode(self, GFX_VOP1, number - FIRST_LONG_VOP1)
      : number >= FIRST_LONG_VOP2 ? gfx_find_opcode(self, GFX_VOP2, number - FIRST_LONG_VOP2)
                                  : gfx_find_opcode(self, GFX_VOPC, number);
  IRG_TRY(opcode);
  gfx_require(self, !(opcode->traits & GFX_HAS_ONE_FORM), "a long encoding");
  gfx_instruction *out = self->out;
  out->form = opcode->family == GFX_VOP3 ? GFX_PLAIN : GFX_LONG;
  bool carries = opcode->traits & GFX_CARRIES, accumulates = opcode->traits & GFX_ACCUMULATES;
  for (int i = 0; i < (accumulates ? 2 : 3); i++) {
    set_source(self, i, gfx_field(self, 32 + 9 * i, 9));
    set_modifiers(self, i, gfx_field(self, 61 + i, 1), !carries && gfx_field(self, 8 + i, 1));
  }
  gfx_require(self, !accumulates || !(gfx_field(self, 63, 1) | gfx_field(self, 10, 1)),
              "a modifier of an accumulator");
  set_results(self, gfx_field(self, 0, 8), carries ? gfx_field(self, 8, 7) : gfx_field(self, 0, 8));
  set_clamp(self, gfx_field(self, 15, 1));
  out->selects[0] = carries ? 0 : (uint8_t)gfx_field(self, 11, 4);
  pick_halves(self);
  gfx_require(self, gfx_field(self, 59, 2) == 0, "an output modifier");
  return true;
}

static void decode_matrix(gfx_decoder *self) {
  gfx_instruction *out = self->out;
  const gfx_opcode *opcode = out->opcode;
  gfx_require(self, gfx_field(self, 8, 7) == 0 && gfx_field(self, 61, 3) == 0,
              "a broadcast of blocks or lanes");
  const gfx_product *product = &opcode->product;
  int sum_words =
      product->side * product->side * product->blocks / 64 * gfx_type_words(opcode->result);
  bool sums_in_agprs = gfx_field(self, 15, 1);
  out->result = gfx_vgprs(self, 0, sum_words, sums_in_agprs);
  for (int i = 0; i < 3; i++) {
    uint32_t code = gfx_field(self, 32 + 9 * i, 9);
    if (code >= GFX_FIRST_VGPR) {
      out->sources[i] = gfx_vgprs(self, 32 + 9 * i, i == 2 ? sum_words : opcode->bytes / 4,
                                  i == 2 ? sums_in_agprs : gfx_field(self, 59 + i, 1));
    } else {
      out->sources[i] = gfx_source(self, code, opcode->result);
      gfx_require(self, i == 2 && gfx_is_constant(&out->sources[i]), "a scalar for a matrix");
    }
  }
}

static void mix_sources(gfx_decoder *self) {
  gfx_instruction *out = self->out;
  for (int i = 0; i < 3; i++) {
    if (out->selects[1] >> i & 1) {
      out->sources[i] = gfx_source(self, out->sources[i].code, GFX_F16);
      out->sources[i].part = GFX_WORD_0 + (out->selects[0] >> i & 1);
    }
    set_modifiers(self, i, gfx_field(self, 61 + i, 1), gfx_field(self, 8 + i, 1));
  }
  if (out->opcode->result != GFX_F16) return;
  out->result.part = out->opcode->traits & GFX_HIGH_HALF ? GFX_WORD_1 : GFX_WORD_0;
  out->rest = GFX_PRESERVE;
}

static void pack_operands(gfx_decoder *self) {
  gfx_instruction *out = self->out;
  gfx_type type = out->opcode->result;
  out->negates[0] = (uint8_t)gfx_field(self, 61, 3);
  out->negates[1] = (uint8_t)gfx_field(self, 8, 3);
  gfx_require(self, gfx_is_real(type) || !(out->negates[0] | out->negates[1]),
              "a modifier of an integer");
  if (gfx_is_narrow(type)) return;
  out->result = gfx_registers(self, out->result.code, 2);
  for (int i = 0; i < 3 && out->sources[i].words; i++) {
    if (!gfx_is_constant(&out->sources[i]))
      out->sources[i] = gfx_registers(self, out->sources[i].code, 2);
  }
}

bool gfx_decode_packed(gfx_decoder *self) {
  const gfx_opcode *opcode = gfx_find_opcode(self, GFX_VOP3P, gfx_field(self, 16, 7));
  IRG_TRY(opcode);
  if (opcode->traits & GFX_MATRIX) {
    decode_matrix(self);
    return true;
  }
  gfx_instruction *out = self->out;
  set_results(self, gfx_field(self, 0, 8), 0);
  for (int i = 0; i < 3; i++) set_source(self, i, gfx_field(self, 32 + 9 * i, 9));
  set_clamp(self, gfx_field(self, 15, 1));
  out->selects[0] = (uint8_t)gfx_field(self, 11, 3);
  out->selects[1] = (uint8_t)(gfx_field(self, 59, 2) | gfx_field(self, 14, 1) << 2);
  if (opcode->traits & GFX_MIXES) {
    mix_sources(self);
  } else if (opcode->traits & GFX_PACKS) {
    pack_operands(self);
  } else {
    bool is_dot = opcode->sources[2] != GFX_NONE;
    gfx_require(
        self,
        !(gfx_field(self, 8, 6) | gfx_field(self, 61, 3)) && (!is_dot || out->selects[1] == 7),
        "op_sel or a negation");
  }
  return true;
}
