// The state of a running workgroup, and of each wave in it.
#ifndef IRGATE_BACKENDS_HIP_EMULATOR_WAVE_H
#define IRGATE_BACKENDS_HIP_EMULATOR_WAVE_H

#include <string.h>

#include "backends/hip/emulator/dispatch.h"

enum { GFX_LANES = 64 };

// Memory operations complete in order within each of these, but for scalar loads.
typedef enum { GFX_GLOBAL_QUEUE, GFX_LDS_QUEUE, GFX_SCALAR_QUEUE, GFX_QUEUE_COUNT } gfx_queue;

// Who has touched a word of LDS, and when. Time counts barriers from 1.
typedef struct {
  uint32_t written_at, read_at;
  uint16_t writer, readers;  // A bit for each wave.
} gfx_lds_history;

typedef struct {
  const gfx_dispatch *dispatch;
  uint32_t time;
  uint32_t lds[GFX_LDS_BYTES / 4];
  gfx_lds_history history[GFX_LDS_BYTES / 4];
} gfx_group;

typedef enum { GFX_RUNNING, GFX_AT_BARRIER, GFX_ENDED } gfx_wave_state;

typedef struct gfx_wave {
  gfx_group *group;
  irg_error *error;
  int index, next;  // Its place in the group, and that of its next instruction in the kernel.
  gfx_wave_state state;
  bool scc;

  // A load takes effect at once, but its registers are barred until a wait has covered it.
  uint64_t issued[GFX_QUEUE_COUNT], completed[GFX_QUEUE_COUNT], last_lds_store;
  uint64_t load_of[GFX_OPERAND_COUNT];  // By register: its number in `queue_of`.
  uint8_t queue_of[GFX_OPERAND_COUNT];

  uint32_t sgprs[GFX_FIRST_CONSTANT];
  uint32_t vgprs[GFX_OPERAND_COUNT - GFX_FIRST_VGPR][GFX_LANES];
} gfx_wave;

static inline uint32_t *gfx_vgpr(gfx_wave *wave, const gfx_operand *operand, int word) {
  return wave->vgprs[operand->code - GFX_FIRST_VGPR + word];
}

static inline uint64_t gfx_sgpr_pair(const gfx_wave *wave, int code) {
  return wave->sgprs[code] | (uint64_t)wave->sgprs[code + 1] << 32;
}

// A constant, or one or two scalar registers. 0 for an absent operand.
static inline uint64_t gfx_read_scalar(const gfx_wave *wave, const gfx_operand *operand) {
  if (operand->words == 0 || gfx_is_constant(operand)) return operand->constant;
  return operand->words == 1 ? wave->sgprs[operand->code] : gfx_sgpr_pair(wave, operand->code);
}

static inline void gfx_write_scalar(gfx_wave *wave, const gfx_operand *operand, uint64_t value) {
  memcpy(&wave->sgprs[operand->code], &value, 4 * (size_t)operand->words);
}

static inline bool gfx_is_active(const gfx_wave *wave, int lane) {
  return gfx_sgpr_pair(wave, GFX_EXEC) >> lane & 1;
}

// Writes the lanes that are active.
static inline void gfx_write_lanes(const gfx_wave *wave, uint32_t *to, const uint32_t *from) {
  uint64_t active = gfx_sgpr_pair(wave, GFX_EXEC);
  if (active == UINT64_MAX) {
    memcpy(to, from, GFX_LANES * sizeof *to);
    return;
  }
  for (; active; active &= active - 1) to[__builtin_ctzll(active)] = from[__builtin_ctzll(active)];
}

#endif
