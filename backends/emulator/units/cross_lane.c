// Moves between lanes, and between a lane and a scalar register.
#include "backends/emulator/units/lanes.h"

enum { ROW_LANES = 16, NO_LANE = -1 };

static int within_row(int lane, int place) {
  return place >= 0 && place < ROW_LANES ? lane / ROW_LANES * ROW_LANES + place : NO_LANE;
}

static int in_quad(int lane, int32_t pattern) {
  return (lane & ~3) + (pattern >> lane % 4 * 2 & 3);
}

static int dpp_source(int32_t control, int lane) {
  int count = control % 16, place = lane % ROW_LANES;
  switch (control) {
    case GFX_WAVE_SHL: return lane + 1 < GFX_LANES ? lane + 1 : NO_LANE;
    case GFX_WAVE_ROL: return (lane + 1) % GFX_LANES;
    case GFX_WAVE_SHR: return lane - 1;
    case GFX_WAVE_ROR: return (lane + GFX_LANES - 1) % GFX_LANES;
    case GFX_ROW_MIRROR: return lane ^ 15;
    case GFX_ROW_HALF_MIRROR: return lane ^ 7;
    case GFX_ROW_BCAST15: return lane - place - 1;
    case GFX_ROW_BCAST31: return lane >= 32 ? 31 : NO_LANE;
  }
  switch (control - count) {
    case GFX_ROW_SHL: return within_row(lane, place + count);
    case GFX_ROW_SHR: return within_row(lane, place - count);
    case GFX_ROW_ROR: return within_row(lane, (place + ROW_LANES - count) % ROW_LANES);
    case GFX_ROW_NEWBCAST: return within_row(lane, count);
    default: return in_quad(lane, control);
  }
}

uint64_t gfx_apply_dpp(const gfx_instruction *instruction, uint64_t active, const uint32_t *from,
                       uint32_t *to) {
  uint64_t written = 0;
  for (int lane = 0; lane < GFX_LANES; lane++) {
    int source = dpp_source(instruction->immediate, lane);
    bool is_there = source != NO_LANE && active >> source & 1;
    to[lane] = is_there ? from[source] : 0;
    bool is_enabled =
        instruction->row_mask >> lane / ROW_LANES & instruction->bank_mask >> lane / 4 % 4 & 1;
    written |= (uint64_t)(is_enabled && (is_there || instruction->reads_zero_out_of_bounds))
               << lane;
  }
  return written & active;
}

static uint64_t named_lane(const gfx_wave *wave, const gfx_instruction *instruction) {
  return gfx_read_lane(wave, &instruction->sources[1], 0) % GFX_LANES;
}

static bool read_first_lane(gfx_wave *wave, const gfx_instruction *instruction) {
  uint64_t lane = (uint64_t)IRG_MAX(gfx_lowest_one(gfx_active_lanes(wave)), 0);
  gfx_write_scalar(wave, &instruction->result, gfx_read_lane(wave, instruction->sources, lane));
  return true;
}

// This and the next also reach lanes that are not active.
static bool read_lane(gfx_wave *wave, const gfx_instruction *instruction) {
  gfx_write_scalar(wave, &instruction->result,
                   gfx_read_lane(wave, instruction->sources, named_lane(wave, instruction)));
  return true;
}

static bool write_lane(gfx_wave *wave, const gfx_instruction *instruction) {
  uint64_t lane = named_lane(wave, instruction);
  gfx_vgprs_of(wave, &instruction->result)[0][lane] =
      gfx_read_lane(wave, instruction->sources, lane);
  return true;
}

static bool swap(gfx_wave *wave, const gfx_instruction *instruction) {
  if (instruction->sources[0].code < GFX_FIRST_VGPR)
    return irg_fail(wave->error, "only vector registers can be swapped");
  uint32_t *a = *gfx_vgprs_of(wave, &instruction->result),
           *b = *gfx_vgprs_of(wave, instruction->sources);
  GFX_EACH_LANE(lane, gfx_active_lanes(wave)) {
    uint32_t was = a[lane];
    a[lane] = b[lane];
    b[lane] = was;
  }
  return true;
}

// Unlike other packed instructions, it takes each half from a source of its own.
static bool move_pair(gfx_wave *wave, const gfx_instruction *instruction) {
  gfx_register halves[2];
  for (int half = 0; half < 2; half++) {
    const gfx_operand *source = &instruction->sources[half];
    int word = instruction->selects[0] >> half & 1;
    for (int lane = 0; lane < GFX_LANES; lane++) {
      halves[half][lane] = source->code >= GFX_FIRST_VGPR
                               ? gfx_vgprs_of(wave, source)[word][lane]
                               : (uint32_t)(gfx_read_scalar(wave, source) >> 32 * word);
    }
  }
  for (int half = 0; half < 2; half++)
    gfx_write_lanes(gfx_active_lanes(wave), gfx_vgprs_of(wave, &instruction->result)[half],
                    halves[half]);
  return true;
}

// The rest go through LDS's crossbar, and touch no memory. An inactive lane gives 0.
static bool deliver(gfx_wave *wave, const gfx_instruction *instruction, const uint32_t *values) {
  gfx_write_lanes(gfx_active_lanes(wave), *gfx_vgprs_of(wave, &instruction->result), values);
  return gfx_issue(wave, GFX_LDS_QUEUE, &instruction->result);
}

static uint32_t offered(const gfx_wave *wave, const gfx_operand *operand, uint64_t lane) {
  return gfx_active_lanes(wave) >> lane & 1 ? gfx_read_lane(wave, operand, lane) : 0;
}

static uint32_t addressed_lane(const gfx_wave *wave, const gfx_instruction *instruction,
                               uint64_t lane) {
  return (gfx_read_lane(wave, instruction->sources, lane) + instruction->immediate) / 4 % GFX_LANES;
}

static bool pull(gfx_wave *wave, const gfx_instruction *instruction) {
  gfx_register taken;
  for (int lane = 0; lane < GFX_LANES; lane++)
    taken[lane] = offered(wave, &instruction->sources[1], addressed_lane(wave, instruction, lane));
  return deliver(wave, instruction, taken);
}

static bool push(gfx_wave *wave, const gfx_instruction *instruction) {
  gfx_register given = {0};
  GFX_EACH_LANE(lane, gfx_active_lanes(wave)) {
    given[addressed_lane(wave, instruction, lane)] =
        gfx_read_lane(wave, &instruction->sources[1], lane);
  }
  return deliver(wave, instruction, given);
}

// Within quads, or else within halves by masks that keep, set and flip the bits of a lane's number.
static bool swizzle(gfx_wave *wave, const gfx_instruction *instruction) {
  int32_t pattern = instruction->immediate;
  gfx_register taken;
  for (int lane = 0; lane < GFX_LANES; lane++) {
    int source = pattern >> 15
                     ? in_quad(lane, pattern)
                     : (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
    taken[lane] = offered(wave, instruction->sources, source);
  }
  return deliver(wave, instruction, taken);
}

// clang-format off
#define ROW(family, number, name, B, flags, function) \
  {name, GFX_##family, number, GFX_U32, {GFX_U32, GFX_##B}, flags, 4, .execute = (function)}

const gfx_opcode gfx_cross_lane_opcodes[] = {
    ROW(VOP1,  0x002, "v_readfirstlane_b32", NONE, GFX_WRITES_SCALAR | GFX_HAS_ONE_FORM, read_first_lane),
    ROW(VOP1,  0x051, "v_swap_b32",          NONE, GFX_HAS_ONE_FORM,                     swap),
    ROW(VOP3,  0x289, "v_readlane_b32",      U32,  GFX_WRITES_SCALAR,                    read_lane),
    ROW(VOP3,  0x28A, "v_writelane_b32",     U32,  0,                                    write_lane),
    ROW(VOP3P, 0x033, "v_pk_mov_b32",        U32,  GFX_PACKS,                            move_pair),
    ROW(DS,    0x03D, "ds_swizzle_b32",      NONE, GFX_LOADS | GFX_SWIZZLES,             swizzle),
    ROW(DS,    0x03E, "ds_permute_b32",      NONE, GFX_LOADS | GFX_STORES,               push),
    ROW(DS,    0x03F, "ds_bpermute_b32",     NONE, GFX_LOADS | GFX_STORES,               pull),
    {0},
};
// clang-format on
