// What assembly spells after an instruction's registers and constants.
#ifndef IRGATE_BACKENDS_EMULATOR_ISA_MODIFIERS_H
#define IRGATE_BACKENDS_EMULATOR_ISA_MODIFIERS_H

#include "backends/emulator/isa/instruction.h"

void gfx_print_modifiers(const gfx_instruction *instruction, irg_text *text);

#endif
