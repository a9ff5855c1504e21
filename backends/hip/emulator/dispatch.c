// Each wave runs alone as far as the next barrier. That order hides no race on LDS, because every
// access is checked against those of other waves since the last barrier.
#include "backends/hip/emulator/wave.h"

// What a register holds before it is written: a NaN in every float format of 16 bits or more.
enum { POISON_BYTE = 0xFF };

static bool refuse_early_use(const gfx_wave *wave, int code) {
  irg_text name = {0};
  gfx_print_register(code, 1, &name);
  irg_fail(wave->error, "%s is used before the s_waitcnt for its load", name.data);
  free(name.data);
  return false;
}

// A load may overwrite the registers of an earlier one that is sure to complete first.
static bool check_arrived(const gfx_wave *wave, const gfx_operand *operand, gfx_queue harmless) {
  for (int code = operand->code; code < operand->code + operand->words; code++) {
    gfx_queue queue = wave->queue_of[code];
    if (wave->load_of[code] > wave->completed[queue] && queue != harmless) {
      return refuse_early_use(wave, code);
    }
  }
  return true;
}

static bool check_waits(const gfx_wave *wave, const gfx_instruction *instruction) {
  if (!memcmp(wave->issued, wave->completed, sizeof wave->issued)) return true;
  gfx_family family = instruction->opcode->family;
  gfx_queue own = family == GFX_GLOBAL ? GFX_GLOBAL_QUEUE
                  : family == GFX_DS   ? GFX_LDS_QUEUE
                                       : GFX_QUEUE_COUNT;
  for (int i = 0; i < 3; i++) {
    IRG_TRY(check_arrived(wave, &instruction->sources[i], GFX_QUEUE_COUNT));
  }
  return check_arrived(wave, &instruction->result, own) &&
         check_arrived(wave, &instruction->carry, GFX_QUEUE_COUNT);
}

static bool fail_in(const gfx_wave *wave, const gfx_instruction *instruction) {
  irg_text text = {0};
  gfx_print(instruction, &text);
  irg_error_prefix(wave->error, "wave %d, at 0x%x, `%s`", wave->index, instruction->address,
                   text.data);
  free(text.data);
  return false;
}

static bool run_to_barrier(gfx_wave *wave, gfx_counters *counters) {
  const gfx_kernel *kernel = wave->group->dispatch->kernel;
  while (wave->state == GFX_RUNNING) {
    if (wave->next == kernel->instructions.count) {
      return irg_fail(wave->error, "wave %d runs past the end of the code", wave->index);
    }
    const gfx_instruction *instruction = &kernel->instructions.items[wave->next++];
    counters->instructions++;
    counters->matrix_instructions += (instruction->opcode->traits & GFX_MATRIX) != 0;
    if (!check_waits(wave, instruction) || !instruction->opcode->execute(wave, instruction)) {
      return fail_in(wave, instruction);
    }
  }
  return true;
}

static void start_wave(gfx_wave *wave, gfx_group *group, int index, const uint32_t *group_index) {
  const gfx_dispatch *dispatch = group->dispatch;
  const gfx_kernel *kernel = dispatch->kernel;
  memset(wave, 0, offsetof(gfx_wave, sgprs));
  memset(wave->sgprs, POISON_BYTE, sizeof wave->sgprs);
  memset(wave->vgprs, POISON_BYTE, kernel->vgpr_count * sizeof wave->vgprs[0]);
  wave->group = group;
  wave->index = index;

  int next_sgpr = kernel->takes_arguments ? 2 : 0;
  gfx_write_scalar(wave, &(gfx_operand){.words = (uint8_t)next_sgpr},
                   (uintptr_t)dispatch->ranges[0].start);
  for (int i = 0; i < 3; i++) {
    if (kernel->takes_group_index[i]) wave->sgprs[next_sgpr++] = group_index[i];
  }
  uint64_t active = 0;
  for (uint32_t lane = 0; lane < GFX_LANES; lane++) {
    wave->vgprs[0][lane] = (uint32_t)index * GFX_LANES + lane;
    active |= (uint64_t)(wave->vgprs[0][lane] < dispatch->threads) << lane;
  }
  gfx_write_scalar(wave, &(gfx_operand){.code = GFX_EXEC, .words = 2}, active);
}

static bool run_group(gfx_group *group, gfx_wave *waves, const uint32_t *index,
                      gfx_counters *counters, irg_error *error) {
  int count = (int)IRG_CEIL_DIV(group->dispatch->threads, GFX_LANES);
  memset(group->history, 0, group->dispatch->kernel->lds_bytes / 4 * sizeof group->history[0]);
  group->time = 0;
  for (int i = 0; i < count; i++) {
    start_wave(&waves[i], group, i, index);
    waves[i].error = error;
  }
  for (bool is_done = false; !is_done;) {
    is_done = true;
    group->time++;
    for (int i = 0; i < count; i++) {
      if (waves[i].state == GFX_AT_BARRIER) waves[i].state = GFX_RUNNING;
      IRG_TRY(run_to_barrier(&waves[i], counters));
      is_done &= waves[i].state == GFX_ENDED;
    }
  }
  return true;
}

static bool run_groups(gfx_group *group, gfx_wave *waves, gfx_counters *counters,
                       irg_error *error) {
  const uint32_t *size = group->dispatch->groups;
  for (uint32_t z = 0; z < size[2]; z++) {
    for (uint32_t y = 0; y < size[1]; y++) {
      for (uint32_t x = 0; x < size[0]; x++) {
        if (run_group(group, waves, (uint32_t[]){x, y, z}, counters, error)) continue;
        return irg_fail_within(error, "%s faults in workgroup (%u, %u, %u)",
                               group->dispatch->kernel->name, x, y, z);
      }
    }
  }
  return true;
}

bool gfx_run(const gfx_dispatch *dispatch, gfx_counters *counters, irg_error *error) {
  gfx_group *group = IRG_NEW(gfx_group, 1);
  gfx_wave *waves = IRG_NEW(gfx_wave, IRG_CEIL_DIV(dispatch->threads, GFX_LANES));
  group->dispatch = dispatch;
  bool ok = run_groups(group, waves, counters, error);
  free(waves);
  free(group);
  return ok;
}
