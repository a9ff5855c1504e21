// Instructions as text, for faults, and so that the decoder can be held to llvm-objdump.
#include <inttypes.h>

#include "backends/hip/emulator/instruction.h"

static const char *const PARTS[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                    "WORD_0", "WORD_1", "DWORD"};

void gfx_print_register(int code, int words, irg_text *text) {
  if (code >= GFX_SGPR_COUNT && code < GFX_FIRST_VGPR) {
    irg_text_append(text, code >= GFX_EXEC ? "exec" : "vcc");
    if (words == 1) irg_text_append(text, code % 2 ? "_hi" : "_lo");
    return;
  }
  char file = code >= GFX_FIRST_VGPR ? 'v' : 's';
  int number = code % GFX_FIRST_VGPR;
  if (words == 1) {
    irg_text_format(text, "%c%d", file, number);
  } else {
    irg_text_format(text, "%c[%d:%d]", file, number, number + words - 1);
  }
}

static void print_value(const gfx_instruction *instruction, const gfx_operand *operand,
                        irg_text *text) {
  static const char *const reals[] = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"};
  if (!gfx_is_constant(operand)) {
    gfx_print_register(operand->code, operand->words, text);
  } else if (operand->code < GFX_FIRST_REAL) {
    irg_text_format(text, "%" PRId64, (int64_t)operand->constant);
  } else if (operand->code < GFX_LITERAL) {
    irg_text_append(text, reals[operand->code - GFX_FIRST_REAL]);
  } else if (instruction->opcode->family == GFX_SOPK) {
    irg_text_format(text, "0x%x", (uint16_t)operand->constant);
  } else {
    uint32_t low = (uint32_t)operand->constant;
    irg_text_format(text, "0x%x", low ? low : (uint32_t)(operand->constant >> 32));
  }
}

static void print_operand(const gfx_instruction *instruction, const gfx_operand *operand,
                          irg_text *text) {
  bool spells_negation = operand->negates && gfx_is_constant(operand) && !operand->is_absolute;
  const char *call = spells_negation ? "neg(" : operand->extends_sign ? "sext(" : "";
  const char *bar = operand->is_absolute ? "|" : "";
  irg_text_format(text, "%s%s%s", operand->negates && !spells_negation ? "-" : "", bar, call);
  print_value(instruction, operand, text);
  irg_text_format(text, "%s%s", *call ? ")" : "", bar);
}

static void print_operands(const gfx_instruction *instruction, irg_text *text) {
  const gfx_operand *operands[] = {&instruction->result, &instruction->carry,
                                   &instruction->sources[0], &instruction->sources[1],
                                   &instruction->sources[2]};
  const char *separator = " ";
  for (int i = 0; i < IRG_COUNT_OF(operands); i++) {
    const gfx_operand *operand = operands[i];
    if (operand->words == 0 || operand->is_hidden) continue;
    irg_text_append(text, separator);
    print_operand(instruction, operand, text);
    separator = ", ";
  }
}

static void print_number(const gfx_instruction *instruction, irg_text *text) {
  int32_t number = instruction->immediate;
  if (instruction->opcode->traits & GFX_TAKES_NUMBER)
    irg_text_format(text, " %u", (uint16_t)number);
  if (!(instruction->opcode->traits & GFX_WAITS)) return;
  if (gfx_vmcnt(number) < GFX_MOST_VMCNT) irg_text_format(text, " vmcnt(%d)", gfx_vmcnt(number));
  if (gfx_expcnt(number) < GFX_MOST_EXPCNT)
    irg_text_format(text, " expcnt(%d)", gfx_expcnt(number));
  if (gfx_lgkmcnt(number) < GFX_MOST_LGKMCNT) {
    irg_text_format(text, " lgkmcnt(%d)", gfx_lgkmcnt(number));
  }
}

static void print_offset(const char *name, int32_t offset, irg_text *text) {
  if (offset) irg_text_format(text, " %s:%d", name, offset);
}

static void print_flags(const char *name, unsigned flags, unsigned usual, int count,
                        irg_text *text) {
  if (((flags ^ usual) & ((1U << count) - 1)) == 0) return;
  irg_text_format(text, " %s:", name);
  for (int i = 0; i < count; i++) irg_text_format(text, "%c%u", i ? ',' : '[', flags >> i & 1);
  irg_text_append(text, "]");
}

static void print_packing(const gfx_instruction *instruction, irg_text *text) {
  int count = instruction->sources[2].words ? 3 : 2;
  print_flags("op_sel", instruction->selects[0], 0, count, text);
  print_flags("op_sel_hi", instruction->selects[1], 7, count, text);
  print_flags("neg_lo", instruction->negates[0], 0, count, text);
  print_flags("neg_hi", instruction->negates[1], 0, count, text);
}

static void print_parts(const gfx_instruction *instruction, irg_text *text) {
  const gfx_opcode *opcode = instruction->opcode;
  if (opcode->family != GFX_VOPC && !(opcode->traits & GFX_PICKS_FP8)) {
    irg_text_format(text, " dst_sel:%s dst_unused:UNUSED_PAD", PARTS[instruction->result.part]);
  }
  for (int i = 0; i < 2 && instruction->sources[i].words; i++) {
    irg_text_format(text, " src%d_sel:%s", i, PARTS[instruction->sources[i].part]);
  }
}

void gfx_print(const gfx_instruction *instruction, irg_text *text) {
  static const char *const suffixes[] = {"", "_e32", "_e64", "_sdwa"};
  const gfx_opcode *opcode = instruction->opcode;
  bool has_one_form = opcode->traits & (GFX_TAKES_FACTOR | GFX_TAKES_TERM | GFX_WRITES_SCALAR);
  irg_text_format(text, "%s%s", opcode->name, has_one_form ? "" : suffixes[instruction->form]);
  print_operands(instruction, text);
  int32_t offset = instruction->immediate;
  if (opcode->family == GFX_SOPP) {
    print_number(instruction, text);
  } else if (opcode->family == GFX_SMEM) {
    irg_text_format(text, ", %s0x%x", offset < 0 ? "-" : "", offset < 0 ? -offset : offset);
  } else if (opcode->traits & GFX_TWO_ADDRESSES) {
    print_offset("offset0", offset & 0xFF, text);
    print_offset("offset1", offset >> 8, text);
  } else if (opcode->family == GFX_DS || opcode->family == GFX_GLOBAL) {
    if (opcode->family == GFX_GLOBAL && !instruction->sources[2].words) {
      irg_text_append(text, ", off");
    }
    print_offset("offset", offset, text);
  } else if (opcode->family == GFX_VOP3P && !(opcode->traits & GFX_MATRIX)) {
    print_packing(instruction, text);
  } else if (instruction->form == GFX_SDWA) {
    print_parts(instruction, text);
  } else {
    print_flags("op_sel", instruction->selects[0] >> 1, 0, 3, text);
    if (instruction->clamps) irg_text_append(text, " clamp");
  }
}
