// Branches, waits and barriers.
#include "backends/hip/emulator/wave.h"

static bool branch_if(gfx_wave *wave, bool is_taken) {
  if (is_taken) wave->next = wave->group->dispatch->kernel->branch_targets[wave->next - 1];
  return true;
}

#define BRANCHES(X)                                            \
  X(0x02, s_branch, true)                                      \
  X(0x04, s_cbranch_scc0, !wave->scc)                          \
  X(0x05, s_cbranch_scc1, wave->scc)                           \
  X(0x06, s_cbranch_vccz, gfx_sgpr_pair(wave, GFX_VCC) == 0)   \
  X(0x07, s_cbranch_vccnz, gfx_sgpr_pair(wave, GFX_VCC) != 0)  \
  X(0x08, s_cbranch_execz, gfx_sgpr_pair(wave, GFX_EXEC) == 0) \
  X(0x09, s_cbranch_execnz, gfx_sgpr_pair(wave, GFX_EXEC) != 0)

#define DEFINE_BRANCH(number, name, condition)                           \
  static bool name(gfx_wave *wave, const gfx_instruction *instruction) { \
    (void)instruction;                                                   \
    return branch_if(wave, condition);                                   \
  }
BRANCHES(DEFINE_BRANCH)

static bool s_nop(gfx_wave *wave, const gfx_instruction *instruction) {
  (void)wave, (void)instruction;
  return true;
}

static bool s_endpgm(gfx_wave *wave, const gfx_instruction *instruction) {
  (void)instruction;
  wave->state = GFX_ENDED;
  return true;
}

static bool s_barrier(gfx_wave *wave, const gfx_instruction *instruction) {
  (void)instruction;
  wave->state = GFX_AT_BARRIER;
  return wave->last_lds_store <= wave->completed[GFX_LDS_QUEUE] ||
         irg_fail(wave->error, "a write to LDS has had no s_waitcnt, so other waves may miss it");
}

static void wait_until(gfx_wave *wave, gfx_queue queue, uint64_t outstanding) {
  if (wave->issued[queue] - wave->completed[queue] > outstanding) {
    wave->completed[queue] = wave->issued[queue] - outstanding;
  }
}

static bool s_waitcnt(gfx_wave *wave, const gfx_instruction *instruction) {
  int vmcnt = gfx_vmcnt(instruction->immediate), lgkmcnt = gfx_lgkmcnt(instruction->immediate);
  if (vmcnt < GFX_MOST_VMCNT) wait_until(wave, GFX_GLOBAL_QUEUE, vmcnt);
  if (lgkmcnt < GFX_MOST_LGKMCNT) wait_until(wave, GFX_LDS_QUEUE, lgkmcnt);
  if (lgkmcnt == 0) wait_until(wave, GFX_SCALAR_QUEUE, 0);
  return true;
}

#define ROW(number, name, flags) {#name, GFX_SOPP, number, .traits = (flags), .execute = name},
#define BRANCH_ROW(number, name, condition) ROW(number, name, GFX_TAKES_NUMBER | GFX_BRANCHES)

// clang-format off
const gfx_opcode gfx_control_opcodes[] = {
    ROW(0x00, s_nop, GFX_TAKES_NUMBER)
    ROW(0x01, s_endpgm, 0)
    ROW(0x0A, s_barrier, 0)
    ROW(0x0C, s_waitcnt, GFX_WAITS)
    BRANCHES(BRANCH_ROW)
    {0},
};
// clang-format on
