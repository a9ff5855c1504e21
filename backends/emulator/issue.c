#include "backends/emulator/issue.h"

static bool refuse_early_use(const gfx_wave *wave, int code) {
  irg_text name = {0};
  gfx_print_register(code, 1, &name);
  irg_fail(wave->error, "%s is used before the s_waitcnt for its load", name.data);
  free(name.data);
  return false;
}

// A load may overwrite the registers of an earlier one that is sure to complete first.
static inline bool check_arrived(const gfx_wave *wave, const gfx_operand *operand,
                                 gfx_queue harmless) {
  for (int code = operand->code; code < operand->code + operand->words; code++) {
    gfx_queue queue = wave->queue_of[code];
    if (wave->load_of[code] > wave->completed[queue] && queue != harmless)
      return refuse_early_use(wave, code);
  }
  return true;
}

static bool check_waits(const gfx_wave *wave, const gfx_instruction *instruction) {
  if (!memcmp(wave->issued, wave->completed, sizeof wave->issued)) return true;
  gfx_family family = instruction->opcode->family;
  gfx_queue own = family == GFX_FLAT ? GFX_GLOBAL_QUEUE
                  : family == GFX_DS ? GFX_LDS_QUEUE
                                     : GFX_QUEUE_COUNT;
  for (int i = 0; i < 3; i++)
    IRG_TRY(check_arrived(wave, &instruction->sources[i], GFX_QUEUE_COUNT));
  return check_arrived(wave, &instruction->result, own) &&
         check_arrived(wave, &instruction->carry, GFX_QUEUE_COUNT) &&
         check_arrived(wave, &instruction->scalar_offset, GFX_QUEUE_COUNT);
}

static bool execute(gfx_wave *wave, const gfx_instruction *instruction) {
  return check_waits(wave, instruction) && instruction->opcode->execute(wave, instruction);
}

// M0 has an offset in its low byte, and from bit 12 on a bit for each source and for the result.
static bool execute_indexed(gfx_wave *wave, const gfx_instruction *instruction) {
  gfx_family family = instruction->opcode->family;
  if (family < GFX_VOP1 || family > GFX_VOP3P) return execute(wave, instruction);
  gfx_instruction moved = *instruction;
  uint32_t m0 = wave->sgprs[GFX_M0], count = wave->group->dispatch->kernel->vgpr_count;
  for (int i = 0; i < 4; i++) {
    gfx_operand *operand = i < 3 ? &moved.sources[i] : &moved.result;
    if (!(m0 >> (12 + i) & 1) || operand->code < GFX_FIRST_VGPR) continue;
    operand->code = (uint16_t)(operand->code + (m0 & 0xFF));
    if (operand->code + operand->words > GFX_FIRST_VGPR + (int)count)
      return irg_fail(wave->error, "its index leads past the kernel's %u registers", count);
  }
  return execute(wave, &moved);
}

static bool fail_in(const gfx_wave *wave, const gfx_instruction *instruction) {
  irg_text text = {0};
  gfx_print(instruction, &text);
  irg_error_prefix(wave->error, "wave %d, at 0x%x, `%s`", wave->index, instruction->address,
                   text.data);
  free(text.data);
  return false;
}

bool gfx_run_to_barrier(gfx_wave *wave) {
  int64_t count = 0;
  for (; wave->state == GFX_RUNNING; count++) {
    const gfx_instruction *instruction = wave->next++;
    if (!instruction->opcode) {
      gfx_explain_gap(wave->group->dispatch->kernel->object, instruction, wave->error);
      return irg_fail_within(wave->error, "wave %d, at 0x%x", wave->index, instruction->address);
    }
    if (!(wave->is_indexing ? execute_indexed(wave, instruction) : execute(wave, instruction)))
      return fail_in(wave, instruction);
  }
  wave->group->tally.instructions += count;
  return true;
}
