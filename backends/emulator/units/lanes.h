// What the vector ALU's instructions share. An opcode's function computes all 64 lanes from plain
// words; modifiers, constants and the mask of active lanes are dealt with around it.
#ifndef IRGATE_BACKENDS_EMULATOR_UNITS_LANES_H
#define IRGATE_BACKENDS_EMULATOR_UNITS_LANES_H

#include "backends/emulator/units/arithmetic.h"
#include "backends/emulator/units/formats.h"
#include "backends/emulator/wave.h"

typedef struct gfx_lanes {
  _Alignas(64) gfx_register result[2];
  gfx_register carry;
  const gfx_register *sources[3];  // The low words, then the high. A mask is 0 or 1 a lane.
  const gfx_instruction *instruction;
  uint64_t vcc;
} gfx_lanes;

bool gfx_execute_lanes(gfx_wave *wave, const gfx_instruction *instruction);

// Runs the opcode's function once for each half of its packed operands.
bool gfx_execute_packed(gfx_wave *wave, const gfx_instruction *instruction);

// Gives each lane the value that the instruction's DPP control names. Returns the lanes that write.
uint64_t gfx_apply_dpp(const gfx_instruction *instruction, uint64_t active, const uint32_t *from,
                       uint32_t *to);

// One lane of a source, by its type.
#define GFX_GET_NONE(source) 0
#define GFX_GET_U32(source) (source)[0][lane]
#define GFX_GET_MASK(source) GFX_GET_U32(source)
#define GFX_GET_U16(source) (uint16_t) GFX_GET_U32(source)
#define GFX_GET_I16(source) (int16_t) GFX_GET_U32(source)
#define GFX_GET_F16(source) gfx_widen(GFX_HALF, GFX_GET_U32(source))
#define GFX_GET_I32(source) (int32_t) GFX_GET_U32(source)
#define GFX_GET_F32(source) gfx_float_of(GFX_GET_U32(source))
#define GFX_GET_U64(source) (GFX_GET_U32(source) | (uint64_t)(source)[1][lane] << 32)
#define GFX_GET_I64(source) (int64_t) GFX_GET_U64(source)
#define GFX_GET_F64(source) gfx_double_of(GFX_GET_U64(source))

// The bits of a result, by its type.
#define GFX_PUT_U16(value) (uint16_t)(value)
#define GFX_PUT_I16 GFX_PUT_U16
#define GFX_PUT_F16(value) gfx_narrow(GFX_HALF, (float)(value))
#define GFX_PUT_U32(value) (uint32_t)(value)
#define GFX_PUT_I32 GFX_PUT_U32
#define GFX_PUT_F32(value) gfx_float_bits((float)(value))
#define GFX_PUT_U64(value) (uint64_t)(value)
#define GFX_PUT_I64 GFX_PUT_U64
#define GFX_PUT_F64(value) gfx_double_bits((double)(value))

// A table has the family, number, name and traits of each opcode, the types of its result and of
// `a`, `b` and `c`, and the result. This makes a row's function,
#define GFX_DEFINE_LANES(family, number, name, traits, R, A, B, C, value)       \
  static void name(gfx_lanes *restrict lanes) {                                 \
    const gfx_register *first = lanes->sources[0], *second = lanes->sources[1]; \
    const gfx_register *third = lanes->sources[2];                              \
    bool clamps = lanes->instruction->clamps;                                   \
    (void)second, (void)third, (void)clamps;                                    \
    for (int lane = 0; lane < GFX_LANES; lane++) {                              \
      gfx_c_##A a = GFX_GET_##A(first);                                         \
      gfx_c_##B b = GFX_GET_##B(second);                                        \
      gfx_c_##C c = GFX_GET_##C(third);                                         \
      (void)b, (void)c;                                                         \
      uint64_t bits = GFX_PUT_##R(value);                                       \
      lanes->result[0][lane] = (uint32_t)bits;                                  \
      if (GFX_##R >= GFX_U64) lanes->result[1][lane] = (uint32_t)(bits >> 32);  \
    }                                                                           \
  }

// and this its `gfx_opcode`.
#define GFX_LANES_ROW(family, number, name, traits, R, A, B, C, value)     \
  {#name,                                                                  \
   GFX_##family,                                                           \
   number,                                                                 \
   GFX_##R,                                                                \
   {GFX_##A, GFX_##B, GFX_##C},                                            \
   traits,                                                                 \
   .execute = (traits)&GFX_PACKS ? gfx_execute_packed : gfx_execute_lanes, \
   .compute_lanes = name},

#endif
