// Branches, calls, waits, barriers, and the wave's modes.
#include "backends/emulator/wave.h"

#define BRANCHES(X)                                           \
  X(0x02, s_branch, true)                                     \
  X(0x04, s_cbranch_scc0, !wave->scc)                         \
  X(0x05, s_cbranch_scc1, wave->scc)                          \
  X(0x06, s_cbranch_vccz, gfx_sgpr_pair(wave, GFX_VCC) == 0)  \
  X(0x07, s_cbranch_vccnz, gfx_sgpr_pair(wave, GFX_VCC) != 0) \
  X(0x08, s_cbranch_execz, gfx_active_lanes(wave) == 0)       \
  X(0x09, s_cbranch_execnz, gfx_active_lanes(wave) != 0)

#define DEFINE_BRANCH(number, name, condition)                           \
  static bool name(gfx_wave *wave, const gfx_instruction *instruction) { \
    if (condition) wave->next = instruction + instruction->target;       \
    return true;                                                         \
  }
BRANCHES(DEFINE_BRANCH)

// Takes the address of the next instruction, goes to another, or both.
static bool exchange_pc(gfx_wave *wave, const gfx_instruction *instruction) {
  const gfx_object *object = wave->group->dispatch->kernel->object;
  uint64_t start = (uintptr_t)object->image.start;
  uint64_t target = gfx_read_scalar(wave, &instruction->sources[0]);
  gfx_write_scalar(wave, &instruction->result, start + instruction->address + instruction->size);
  if (!instruction->sources[0].words) return true;
  wave->next = gfx_instruction_at(object, target - start);
  return wave->next || irg_fail(wave->error, "it leads to no instruction of this code object");
}

// The emulator has no time, priorities or caches.
static bool pass(gfx_wave *wave, const gfx_instruction *instruction) {
  (void)wave, (void)instruction;
  return true;
}

static bool end(gfx_wave *wave, const gfx_instruction *instruction) {
  (void)instruction;
  wave->state = GFX_ENDED;
  return true;
}

static bool trap(gfx_wave *wave, const gfx_instruction *instruction) {
  (void)instruction;
  return irg_fail(wave->error, "the kernel aborts, as for a failed assertion");
}

// Other code may leave a write in flight that is meant for after a later barrier.
static bool meet(gfx_wave *wave, const gfx_instruction *instruction) {
  (void)instruction;
  wave->state = GFX_AT_BARRIER;
  return !wave->group->dispatch->is_strict ||
         wave->last_lds_store <= wave->completed[GFX_LDS_QUEUE] ||
         irg_fail(wave->error, "a write to LDS has had no s_waitcnt, so other waves may miss it");
}

static void wait_until(gfx_wave *wave, gfx_queue queue, uint64_t outstanding) {
  if (wave->issued[queue] - wave->completed[queue] > outstanding)
    wave->completed[queue] = wave->issued[queue] - outstanding;
}

// A counter that is full stalls the wave, so the largest count is a wait too.
static bool wait(gfx_wave *wave, const gfx_instruction *instruction) {
  int lgkmcnt = gfx_lgkmcnt(instruction->immediate);
  wait_until(wave, GFX_GLOBAL_QUEUE, gfx_vmcnt(instruction->immediate));
  wait_until(wave, GFX_LDS_QUEUE, lgkmcnt);
  if (lgkmcnt == 0) wait_until(wave, GFX_SCALAR_QUEUE, 0);
  return true;
}

static bool set_indexing(gfx_wave *wave, const gfx_instruction *instruction) {
  wave->is_indexing = instruction->opcode->family != GFX_SOPP;
  if (!wave->is_indexing) return true;
  uint32_t index = gfx_read_scalar(wave, &instruction->sources[0]) & 0xFF;
  wave->sgprs[GFX_M0] =
      (wave->sgprs[GFX_M0] & ~0xF0FFU) | (uint32_t)instruction->immediate << 12 | index;
  return true;
}

// Code that flushes subnormals turns them on around each division.
static bool set_mode(gfx_wave *wave, const gfx_instruction *instruction) {
  uint64_t mode = gfx_read_scalar(wave, &instruction->sources[0]) & 3;
  wave->flushes_singles = mode == 0;
  return mode % 3 == 0 || irg_unsupported(wave->error, "the emulator does not know that mode");
}

// clang-format off
#define ROW(family, number, name, R, A, flags, function) \
  {name, GFX_##family, number, GFX_##R, {GFX_##A}, flags, .execute = (function)},
#define BRANCH_ROW(number, name, condition) \
  ROW(SOPP, number, #name, NONE, NONE, GFX_TAKES_NUMBER | GFX_BRANCHES, name)

const gfx_opcode gfx_control_opcodes[] = {
    ROW(SOPP, 0x00, "s_nop",              NONE, NONE, GFX_TAKES_NUMBER,  pass)
    ROW(SOPP, 0x01, "s_endpgm",           NONE, NONE, 0,                 end)
    ROW(SOPP, 0x0A, "s_barrier",          NONE, NONE, 0,                 meet)
    ROW(SOPP, 0x0C, "s_waitcnt",          NONE, NONE, GFX_WAITS,         wait)
    ROW(SOPP, 0x0E, "s_sleep",            NONE, NONE, GFX_TAKES_NUMBER,  pass)
    ROW(SOPP, 0x0F, "s_setprio",          NONE, NONE, GFX_TAKES_NUMBER,  pass)
    ROW(SOPP, 0x12, "s_trap",             NONE, NONE, GFX_TAKES_NUMBER,  trap)
    ROW(SOPP, 0x1C, "s_set_gpr_idx_off",  NONE, NONE, 0,                 set_indexing)
    ROW(SOPC, 0x11, "s_set_gpr_idx_on",   NONE, U32,  GFX_SETS_INDEXING, set_indexing)
    ROW(SOP1, 0x1C, "s_getpc_b64",        U64,  NONE, 0,                 exchange_pc)
    ROW(SOP1, 0x1D, "s_setpc_b64",        NONE, U64,  GFX_CALLS,         exchange_pc)
    ROW(SOP1, 0x1E, "s_swappc_b64",       U64,  U64,  GFX_CALLS,         exchange_pc)
    ROW(SOPK, 0x12, "s_setreg_b32",       NONE, U32,  GFX_NAMES_HWREG,   set_mode)
    ROW(SOPK, 0x14, "s_setreg_imm32_b32", NONE, U32,  GFX_NAMES_HWREG | GFX_TAKES_TERM, set_mode)
    ROW(VOP1, 0x00, "v_nop",              NONE, NONE, GFX_HAS_ONE_FORM,  pass)
    BRANCHES(BRANCH_ROW)
    {0},
};
// clang-format on
