// Instructions as text, for faults, and so that the decoder can be held to llvm-objdump.
#include <inttypes.h>

#include "backends/emulator/isa/modifiers.h"

void gfx_print_register(int code, int words, irg_text *text) {
  if (code >= GFX_SGPR_COUNT && code < GFX_FIRST_VGPR) {
    irg_text_append(text, code == GFX_M0 ? "m0" : code >= GFX_EXEC ? "exec" : "vcc");
    if (words == 1 && code != GFX_M0) irg_text_append(text, code % 2 ? "_hi" : "_lo");
    return;
  }
  char file = "sva"[code / GFX_FIRST_VGPR];
  int number = code % GFX_FIRST_VGPR;
  if (words == 1) {
    irg_text_format(text, "%c%d", file, number);
  } else {
    irg_text_format(text, "%c[%d:%d]", file, number, number + words - 1);
  }
}

const char *gfx_form_prefix(gfx_form form) {
  static const char *const prefixes[] = {"flat_", "scratch_", "global_", "buffer_"};
  return form >= GFX_ANY_SPACE ? prefixes[form - GFX_ANY_SPACE] : "";
}

static void print_inline_real(int index, bool is_wide, irg_text *text) {
  static const char *const reals[] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                      "-2.0", "4.0",  "-4.0", "0.15915494"};
  irg_text_append(text, reals[index]);
  if (is_wide && index == GFX_REAL_COUNT - 1) irg_text_append(text, "309189532");
}

// One that could have been an inline constant is spelled like it.
static void print_literal(const gfx_operand *operand, gfx_type type, irg_text *text) {
  uint32_t bits = (uint32_t)(operand->constant >> (type == GFX_F64 ? 32 : 0));
  int32_t number = gfx_is_narrow(type) ? (int16_t)bits : (int32_t)bits;
  if (number >= (operand->words == 2 ? 0 : -16) && number <= 64) {
    irg_text_format(text, "%d", number);
    return;
  }
  for (int i = 0; i < GFX_REAL_COUNT && type > GFX_I16; i++) {
    if (gfx_inline_real(i, type) != operand->constant) continue;
    print_inline_real(i, operand->words == 2, text);
    return;
  }
  irg_text_format(text, "0x%x", bits);
}

static void print_value(const gfx_instruction *instruction, const gfx_operand *operand,
                        irg_text *text) {
  const gfx_opcode *opcode = instruction->opcode;
  if (!gfx_is_constant(operand)) {
    gfx_print_register(operand->code, operand->words, text);
  } else if (operand->code < GFX_SHARED_BASE) {
    irg_text_format(text, "%" PRId64, (int64_t)operand->constant);
  } else if (operand->code < GFX_FIRST_REAL) {
    irg_text_format(text, "src_%s_base", operand->code == GFX_SHARED_BASE ? "shared" : "private");
  } else if (operand->code < GFX_LITERAL) {
    print_inline_real(operand->code - GFX_FIRST_REAL, operand->words == 2, text);
  } else if (opcode->family == GFX_SOPK && !(opcode->traits & GFX_NAMES_HWREG)) {
    irg_text_format(text, "0x%x", (uint16_t)operand->constant);
  } else if (opcode->traits & (GFX_TAKES_FACTOR | GFX_TAKES_TERM) &&
             operand != instruction->sources) {
    irg_text_format(text, "0x%x", (uint32_t)operand->constant);
  } else {
    print_literal(operand, opcode->sources[operand - instruction->sources], text);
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

// An absent address is spelled "off" where the form has a place for it.
static bool is_off(const gfx_instruction *instruction, const gfx_operand *operand) {
  return instruction->form > GFX_ANY_SPACE && instruction->opcode->family == GFX_FLAT &&
         (operand == &instruction->sources[0] || operand == &instruction->sources[2]);
}

static void print_operands(const gfx_instruction *instruction, irg_text *text) {
  const gfx_operand *sources = instruction->sources;
  bool has_data_first = instruction->form == GFX_BUFFER;
  const gfx_operand *operands[] = {
      &instruction->result,      &instruction->carry, &sources[has_data_first],
      &sources[!has_data_first], &sources[2],         &instruction->scalar_offset};
  const char *separator = " ";
  for (int i = 0; i < IRG_COUNT_OF(operands); i++) {
    const gfx_operand *operand = operands[i];
    if (operand->is_hidden || (operand->words == 0 && !is_off(instruction, operand))) continue;
    irg_text_append(text, separator);
    if (operand->words) {
      print_operand(instruction, operand, text);
    } else {
      irg_text_append(text, "off");
    }
    separator = ", ";
  }
}

void gfx_print(const gfx_instruction *instruction, irg_text *text) {
  static const char *const suffixes[] = {"", "_e32", "_e64", "_sdwa", "_dpp"};
  const gfx_opcode *opcode = instruction->opcode;
  bool has_suffix = opcode->family >= GFX_VOP1 && opcode->family <= GFX_VOPC &&
                    !(opcode->traits & GFX_HAS_ONE_FORM);
  irg_text_format(text, "%s%s%s", gfx_form_prefix(instruction->form), opcode->name,
                  has_suffix ? suffixes[instruction->form] : "");
  if (opcode->traits & GFX_NAMES_HWREG) irg_text_append(text, " hwreg(HW_REG_MODE, 4, 2),");
  print_operands(instruction, text);
  gfx_print_modifiers(instruction, text);
}
