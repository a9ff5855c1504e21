// Between registers and memory of any kind, once each lane's address is known to be good.
#ifndef IRGATE_BACKENDS_EMULATOR_UNITS_TRANSFER_H
#define IRGATE_BACKENDS_EMULATOR_UNITS_TRANSFER_H

#include "backends/emulator/wave.h"

enum { GFX_MOST_LANE_BYTES = 16 };

// What an instruction does at one address a lane.
typedef struct {
  const gfx_opcode *opcode;
  int bytes;
  gfx_register *loaded;           // NULL if nothing comes back.
  gfx_register *stored, *second;  // NULL in a load. Only a compare-and-swap has a second value.
} gfx_transfer;

// `places` are where the bytes of each of `lanes` lie.
void gfx_move_lanes(const gfx_transfer *transfer, uint64_t lanes, char *const *places);

// The bytes that one lane stores.
void gfx_stored_bytes(const gfx_transfer *transfer, uint64_t lane, char *out_bytes);

// As `gfx_move_lanes`, at addresses in LDS, which it checks first.
IRG_MUST_USE bool gfx_move_lds(gfx_wave *wave, const gfx_transfer *transfer, uint64_t lanes,
                               const uint32_t *addresses);

// What atomics leave in memory. One of 32 bits gets its values zero-extended.
#define GFX_ATOMICS(X)                                                       \
  X(swap, a)                                                                 \
  X(swap_if_second, old == b ? a : old)                                      \
  X(swap_if_first, old == a ? b : old)                                       \
  X(add, old + a)                                                            \
  X(sub, old - a)                                                            \
  X(smin, (int32_t)a < (int32_t)old ? a : old)                               \
  X(smax, (int32_t)a > (int32_t)old ? a : old)                               \
  X(smin_wide, (int64_t)a < (int64_t)old ? a : old)                          \
  X(smax_wide, (int64_t)a > (int64_t)old ? a : old)                          \
  X(umin, IRG_MIN(a, old))                                                   \
  X(umax, IRG_MAX(a, old))                                                   \
  X(both, old &a)                                                            \
  X(either, old | a)                                                         \
  X(differing, old ^ a)                                                      \
  X(inc, old >= a ? 0 : old + 1)                                             \
  X(dec, old == 0 || old > a ? a : old - 1)                                  \
  X(add_single, gfx_float_bits(single(old) + single(a)))                     \
  X(min_single, gfx_float_bits(fminf(single(old), single(a))))               \
  X(max_single, gfx_float_bits(fmaxf(single(old), single(a))))               \
  X(add_double, gfx_double_bits(gfx_double_of(old) + gfx_double_of(a)))      \
  X(min_double, gfx_double_bits(fmin(gfx_double_of(old), gfx_double_of(a)))) \
  X(max_double, gfx_double_bits(fmax(gfx_double_of(old), gfx_double_of(a)))) \
  X(add_halves, add_half(old, a) | add_half(old >> 16, a >> 16) << 16)       \
  X(add_bfloats, add_bfloat(old, a) | add_bfloat(old >> 16, a >> 16) << 16)

#define GFX_DECLARE_ATOMIC(name, value) \
  uint64_t gfx_atomic_##name(uint64_t old, uint64_t a, uint64_t b);
GFX_ATOMICS(GFX_DECLARE_ATOMIC)

#endif
