// The state of a running workgroup, and of each wave in it.
#ifndef IRGATE_BACKENDS_EMULATOR_WAVE_H
#define IRGATE_BACKENDS_EMULATOR_WAVE_H

#include <string.h>

#include "backends/emulator/dispatch.h"

enum { GFX_LANES = 64, GFX_MOST_WAVES = GFX_MOST_THREADS / GFX_LANES };

// For functions that loop over lanes.
#define GFX_WIDE IRG_ALSO_FOR("avx2")
#define GFX_FUSING IRG_ALSO_FOR("fma")

#define GFX_EACH_LANE(lane, mask)                                          \
  for (uint64_t lanes_left = (mask), lane = 0;                             \
       lanes_left && (lane = (uint64_t)__builtin_ctzll(lanes_left), true); \
       lanes_left &= lanes_left - 1)

typedef uint32_t gfx_register[GFX_LANES];

// Memory operations complete in order within each of these, but for scalar loads.
typedef enum { GFX_GLOBAL_QUEUE, GFX_LDS_QUEUE, GFX_SCALAR_QUEUE, GFX_QUEUE_COUNT } gfx_queue;

typedef enum { GFX_RUNNING, GFX_AT_BARRIER, GFX_ENDED } gfx_wave_state;

typedef struct gfx_wave {
  _Alignas(64) gfx_register vgprs[GFX_OPERAND_COUNT - GFX_FIRST_VGPR];
  gfx_register sums[32];  // Of a matrix instruction, whose result may overlap its sources.
  uint32_t sgprs[GFX_FIRST_CONSTANT];
  bool scc;
  bool flushes_singles;  // Subnormals of f32 count as zeros.
  bool is_indexing;      // M0 says which operands are offset, and by how many registers.

  struct gfx_group *group;
  irg_error *error;
  int index;  // In the group.
  const gfx_instruction *next;
  gfx_wave_state state;
  char *scratch;  // Lane after lane.

  // A load takes effect at once, but its registers are barred until a wait has covered it.
  uint64_t issued[GFX_QUEUE_COUNT], completed[GFX_QUEUE_COUNT], last_lds_store;
  uint64_t load_of[GFX_OPERAND_COUNT];  // By register: its number in `queue_of`.
  uint8_t queue_of[GFX_OPERAND_COUNT];
} gfx_wave;

// By byte. `writers` and `readers` have a bit for each wave that has been so since the last
// barrier.
typedef struct {
  uint8_t bytes[GFX_LDS_BYTES];
  uint16_t writers[GFX_LDS_BYTES], readers[GFX_LDS_BYTES];
  bool is_written[GFX_LDS_BYTES];
  bool is_touched;  // Since the last barrier.
} gfx_lds;

typedef struct gfx_group {
  gfx_wave waves[GFX_MOST_WAVES];
  gfx_lds lds;
  const gfx_dispatch *dispatch;
  gfx_tally tally;
  const gfx_range *last_range;  // Where the next access most likely goes.
  int failed_job;
  irg_error error;
} gfx_group;

static inline gfx_register *gfx_vgprs_of(gfx_wave *wave, const gfx_operand *operand) {
  return &wave->vgprs[operand->code - GFX_FIRST_VGPR];
}

static inline uint64_t gfx_sgpr_pair(const gfx_wave *wave, int code) {
  uint64_t pair;
  memcpy(&pair, &wave->sgprs[code], sizeof pair);
  return pair;
}

static inline uint64_t gfx_active_lanes(const gfx_wave *wave) {
  return gfx_sgpr_pair(wave, GFX_EXEC);
}

// A constant, or one or two scalar registers. 0 for an absent operand.
static inline uint64_t gfx_read_scalar(const gfx_wave *wave, const gfx_operand *operand) {
  if (operand->words == 0 || gfx_is_constant(operand)) return operand->constant;
  return operand->words == 1 ? wave->sgprs[operand->code] : gfx_sgpr_pair(wave, operand->code);
}

static inline void gfx_write_scalar(gfx_wave *wave, const gfx_operand *operand, uint64_t value) {
  if (operand->words == 1) wave->sgprs[operand->code] = (uint32_t)value;
  if (operand->words == 2) memcpy(&wave->sgprs[operand->code], &value, sizeof value);
}

static inline uint32_t gfx_read_lane(const gfx_wave *wave, const gfx_operand *operand,
                                     uint64_t lane) {
  return operand->code >= GFX_FIRST_VGPR ? wave->vgprs[operand->code - GFX_FIRST_VGPR][lane]
                                         : (uint32_t)gfx_read_scalar(wave, operand);
}

// Half a mask at a time, since that is what vector units can shift by a lane's number.
static inline void gfx_write_lanes(uint64_t lanes, uint32_t *restrict to,
                                   const uint32_t *restrict from) {
  if (lanes == UINT64_MAX) {
    for (int lane = 0; lane < GFX_LANES; lane++) to[lane] = from[lane];
    return;
  }
  for (int first = 0; first < GFX_LANES; first += 32) {
    uint32_t half = (uint32_t)(lanes >> first);
    for (int i = 0; i < 32; i++) {
      uint32_t taken = -(half >> i & 1);
      to[first + i] = (from[first + i] & taken) | (to[first + i] & ~taken);
    }
  }
}

// Counts an operation on memory, and bars the registers that it loads.
static inline bool gfx_issue(gfx_wave *wave, gfx_queue queue, const gfx_operand *result) {
  wave->issued[queue]++;
  for (int code = result->code; code < result->code + result->words; code++) {
    wave->load_of[code] = wave->issued[queue];
    wave->queue_of[code] = (uint8_t)queue;
  }
  return true;
}

#endif
