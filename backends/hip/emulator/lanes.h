// What the vector ALU's instructions share. An opcode's function computes all 64 lanes from plain
// words; modifiers, constants and the mask of active lanes are dealt with around it.
#ifndef IRGATE_BACKENDS_HIP_EMULATOR_LANES_H
#define IRGATE_BACKENDS_HIP_EMULATOR_LANES_H

#include "backends/hip/emulator/arithmetic.h"
#include "backends/hip/emulator/formats.h"
#include "backends/hip/emulator/wave.h"

typedef struct gfx_lanes {
  const gfx_instruction *instruction;
  uint64_t vcc;
  uint32_t sources[3][2][GFX_LANES];  // The low words, then the high. A mask is 0 or 1 a lane.
  uint32_t result[2][GFX_LANES], carry[GFX_LANES];
} gfx_lanes;

bool gfx_execute_lanes(gfx_wave *wave, const gfx_instruction *instruction);

// Runs an f32 opcode's function once for each half of its packed operands.
bool gfx_execute_packed(gfx_wave *wave, const gfx_instruction *instruction);

static inline uint64_t gfx_lane_bits(const gfx_lanes *lanes, int source, int lane) {
  return lanes->sources[source][0][lane] | (uint64_t)lanes->sources[source][1][lane] << 32;
}

// One lane of a source, by its type.
#define GFX_GET_NONE(i) 0
#define GFX_GET_U32(i) lanes->sources[i][0][lane]
#define GFX_GET_MASK(i) GFX_GET_U32(i)
#define GFX_GET_U16(i) (uint16_t) GFX_GET_U32(i)
#define GFX_GET_I16(i) (int16_t) GFX_GET_U32(i)
#define GFX_GET_I32(i) (int32_t) GFX_GET_U32(i)
#define GFX_GET_F32(i) gfx_float_of(GFX_GET_U32(i))
#define GFX_GET_U64(i) gfx_lane_bits(lanes, i, lane)
#define GFX_GET_I64(i) (int64_t) GFX_GET_U64(i)
#define GFX_GET_F64(i) gfx_double_of(GFX_GET_U64(i))

#endif
