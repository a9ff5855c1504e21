#include "backends/emulator/isa/modifiers.h"

static void print_number(const gfx_instruction *instruction, irg_text *text) {
  int32_t number = instruction->immediate;
  unsigned traits = instruction->opcode->traits;
  if (traits & GFX_TAKES_NUMBER) irg_text_format(text, " %u", (uint16_t)number);
  if (!(traits & GFX_WAITS)) return;
  const int counts[] = {gfx_vmcnt(number), gfx_expcnt(number), gfx_lgkmcnt(number)};
  const int most[] = {GFX_MOST_VMCNT, GFX_MOST_EXPCNT, GFX_MOST_LGKMCNT};
  const char *const names[] = {"vmcnt", "expcnt", "lgkmcnt"};
  bool is_idle = counts[0] == most[0] && counts[1] == most[1] && counts[2] == most[2];
  for (int i = 0; i < 3; i++) {
    if (counts[i] < most[i] || is_idle) irg_text_format(text, " %s(%d)", names[i], counts[i]);
  }
}

static void print_indexing(int32_t modes, irg_text *text) {
  static const char *const names[] = {"SRC0", "SRC1", "SRC2", "DST"};
  irg_text_append(text, ", gpr_idx(");
  for (int i = 0; i < 4; i++) {
    if (modes >> i & 1) irg_text_format(text, "%s%s", names[i], modes >> (i + 1) ? "," : "");
  }
  irg_text_append(text, ")");
}

static void print_scalar_offset(const gfx_instruction *instruction, irg_text *text) {
  int32_t offset = instruction->immediate;
  if (instruction->form == GFX_PLAIN) {
    irg_text_format(text, "%s%s0x%x", instruction->scalar_offset.words ? " offset:" : ", ",
                    offset < 0 ? "-" : "", offset < 0 ? -offset : offset);
  }
  if (instruction->cache_policy) irg_text_append(text, " glc");
}

static void print_offset(const char *name, int32_t offset, irg_text *text) {
  if (offset) irg_text_format(text, " %s:%d", name, offset);
}

static bool is_power_of_two(unsigned value) { return __builtin_popcount(value) == 1; }

static void print_swizzle(unsigned pattern, irg_text *text) {
  unsigned kept = pattern & 31, set = pattern >> 5 & 31, flipped = pattern >> 10 & 31;
  if (pattern >> 15) {
    irg_text_format(text, " offset:swizzle(QUAD_PERM,%u,%u,%u,%u)", pattern & 3, pattern >> 2 & 3,
                    pattern >> 4 & 3, pattern >> 6 & 3);
  } else if (kept == 31 && !set && is_power_of_two(flipped)) {
    irg_text_format(text, " offset:swizzle(SWAP,%u)", flipped);
  } else if (kept == 31 && !set && flipped && is_power_of_two(flipped + 1)) {
    irg_text_format(text, " offset:swizzle(REVERSE,%u)", flipped + 1);
  } else if (kept < 31 && is_power_of_two(32 - kept) && set < 32 - kept && !flipped) {
    irg_text_format(text, " offset:swizzle(BROADCAST,%u,%u)", 32 - kept, set);
  } else {
    unsigned of_zeros = set ^ flipped, of_ones = (kept | set) ^ flipped;
    irg_text_append(text, " offset:swizzle(BITMASK_PERM,\"");
    for (int bit = 4; bit >= 0; bit--)
      *irg_text_extend(text, 1) = "0pi1"[2 * (of_zeros >> bit & 1) + (of_ones >> bit & 1)];
    irg_text_append(text, "\")");
  }
}

static void print_lds_offsets(const gfx_instruction *instruction, irg_text *text) {
  int32_t offset = instruction->immediate;
  if (instruction->opcode->traits & GFX_TWO_ADDRESSES) {
    print_offset("offset0", offset & 0xFF, text);
    print_offset("offset1", offset >> 8, text);
  } else if (instruction->opcode->traits & GFX_SWIZZLES && offset) {
    print_swizzle((unsigned)offset, text);
  } else {
    print_offset("offset", offset, text);
  }
}

static void print_access(const gfx_instruction *instruction, irg_text *text) {
  bool is_buffer = instruction->form == GFX_BUFFER;
  if (is_buffer && instruction->sources[0].words) irg_text_append(text, " offen");
  print_offset("offset", instruction->immediate, text);
  if (instruction->cache_policy & GFX_SC0) irg_text_append(text, " sc0");
  if (instruction->cache_policy & GFX_NT) irg_text_append(text, " nt");
  if (instruction->cache_policy & GFX_SC1) irg_text_append(text, " sc1");
  if (is_buffer && instruction->goes_to_lds) irg_text_append(text, " lds");
}

static void print_flags(const char *name, unsigned flags, unsigned usual, int count,
                        irg_text *text) {
  if (((flags ^ usual) & ((1U << count) - 1)) == 0) return;
  irg_text_format(text, " %s:", name);
  for (int i = 0; i < count; i++) irg_text_format(text, "%c%u", i ? ',' : '[', flags >> i & 1);
  irg_text_append(text, "]");
}

static void print_parts(const gfx_instruction *instruction, irg_text *text) {
  static const char *const parts[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                      "WORD_0", "WORD_1", "DWORD"};
  static const char *const rests[] = {"PAD", "SEXT", "PRESERVE"};
  const gfx_opcode *opcode = instruction->opcode;
  if (opcode->family != GFX_VOPC && !(opcode->traits & GFX_PICKS_FP8)) {
    irg_text_format(text, " dst_sel:%s dst_unused:UNUSED_%s", parts[instruction->result.part],
                    rests[instruction->rest]);
  }
  for (int i = 0; i < 2 && instruction->sources[i].words; i++)
    irg_text_format(text, " src%d_sel:%s", i, parts[instruction->sources[i].part]);
}

static void print_dpp(const gfx_instruction *instruction, irg_text *text) {
  static const char *const rows[] = {"shl", "shr", "ror", NULL, NULL, "newbcast"};
  static const char *const waves[] = {"shl", "rol", "shr", "ror"};
  static const char *const others[] = {"mirror", "half_mirror", "bcast:15", "bcast:31"};
  int32_t control = instruction->immediate;
  if (control < GFX_ROW_SHL) {
    irg_text_format(text, " quad_perm:[%d,%d,%d,%d]", control & 3, control >> 2 & 3,
                    control >> 4 & 3, control >> 6);
  } else if (control < GFX_WAVE_SHL || control >= GFX_ROW_NEWBCAST) {
    irg_text_format(text, " row_%s:%d", rows[(control - GFX_ROW_SHL) / 16], control % 16);
  } else if (control < GFX_ROW_MIRROR) {
    irg_text_format(text, " wave_%s:1", waves[control % 16 / 4]);
  } else {
    irg_text_format(text, " row_%s", others[control % 4]);
  }
  irg_text_format(text, " row_mask:0x%x bank_mask:0x%x%s", instruction->row_mask,
                  instruction->bank_mask,
                  instruction->reads_zero_out_of_bounds ? " bound_ctrl:1" : "");
}

static void print_vector_modifiers(const gfx_instruction *instruction, irg_text *text) {
  unsigned traits = instruction->opcode->traits, selects = instruction->selects[0];
  int count = instruction->sources[2].words ? 3 : 2;
  if (traits & (GFX_PACKS | GFX_MIXES)) {
    print_flags("op_sel", selects, 0, count, text);
    print_flags("op_sel_hi", instruction->selects[1], traits & GFX_PACKS ? 7 : 0, count, text);
    print_flags("neg_lo", instruction->negates[0], 0, count, text);
    print_flags("neg_hi", instruction->negates[1], 0, count, text);
  } else {
    print_flags("op_sel", (selects & 7) | selects >> 3 << count, 0, count + 1, text);
  }
  if (instruction->clamps) irg_text_append(text, " clamp");
  if (instruction->form == GFX_SDWA) print_parts(instruction, text);
  if (instruction->form == GFX_DPP) print_dpp(instruction, text);
}

void gfx_print_modifiers(const gfx_instruction *instruction, irg_text *text) {
  const gfx_opcode *opcode = instruction->opcode;
  if (opcode->traits & GFX_SETS_INDEXING) {
    print_indexing(instruction->immediate, text);
  } else if (opcode->family == GFX_SOPP) {
    print_number(instruction, text);
  } else if (opcode->family == GFX_SMEM) {
    print_scalar_offset(instruction, text);
  } else if (opcode->family == GFX_DS) {
    print_lds_offsets(instruction, text);
  } else if (opcode->family >= GFX_FLAT) {
    print_access(instruction, text);
  } else {
    print_vector_modifiers(instruction, text);
  }
}
