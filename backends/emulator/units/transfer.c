#include "backends/emulator/units/transfer.h"

#include "backends/emulator/units/formats.h"

static float single(uint64_t bits) { return gfx_float_of((uint32_t)bits); }

static uint32_t add_half(uint64_t a, uint64_t b) {
  return gfx_narrow(GFX_HALF, gfx_widen(GFX_HALF, (uint32_t)a) + gfx_widen(GFX_HALF, (uint32_t)b));
}

static uint32_t add_bfloat(uint64_t a, uint64_t b) {
  uint32_t sum = gfx_float_bits(single(a << 16) + single(b << 16));
  return (sum + 0x7FFF + (sum >> 16 & 1)) >> 16;
}

#define DEFINE_ATOMIC(name, value)                                   \
  uint64_t gfx_atomic_##name(uint64_t old, uint64_t a, uint64_t b) { \
    (void)old, (void)b;                                              \
    return value;                                                    \
  }
GFX_ATOMICS(DEFINE_ATOMIC)

static uint64_t value_in(gfx_register *words, int bytes, uint64_t lane) {
  return !words ? 0 : words[0][lane] | (bytes > 4 ? (uint64_t)words[1][lane] << 32 : 0);
}

static void combine_lanes(const gfx_transfer *transfer, uint64_t lanes, char *const *places) {
  int bytes = transfer->bytes;
  GFX_EACH_LANE(lane, lanes) {
    uint64_t old = 0;
    memcpy(&old, places[lane], bytes);
    uint64_t value = transfer->opcode->combine(old, value_in(transfer->stored, bytes, lane),
                                               value_in(transfer->second, bytes, lane));
    memcpy(places[lane], &value, bytes);
    for (int word = 0; transfer->loaded && word < bytes / 4; word++)
      transfer->loaded[word][lane] = (uint32_t)(old >> 32 * word);
  }
}

static inline void store_lane(const gfx_transfer *transfer, int bytes, uint64_t lane, char *to) {
  if (bytes < 4) {
    uint32_t value =
        transfer->stored[0][lane] >> (transfer->opcode->traits & GFX_HIGH_HALF ? 16 : 0);
    memcpy(to, &value, bytes);
  }
  for (int word = 0; word < bytes / 4; word++)
    memcpy(to + 4 * word, &transfer->stored[word][lane], 4);
}

static inline void load_lane(const gfx_transfer *transfer, int bytes, uint64_t lane,
                             const char *from) {
  if (bytes < 4) {
    uint32_t value = 0,
             sign = transfer->opcode->traits & GFX_EXTENDS_SIGN ? 1U << (8 * bytes - 1) : 0;
    memcpy(&value, from, bytes);
    transfer->loaded[0][lane] = (value ^ sign) - sign;
  }
  for (int word = 0; word < bytes / 4; word++)
    memcpy(&transfer->loaded[word][lane], from + 4 * word, 4);
}

static inline void move_all(gfx_transfer transfer, int bytes, uint64_t lanes, char *const *places) {
  if (transfer.stored) {
    GFX_EACH_LANE(lane, lanes) store_lane(&transfer, bytes, lane, places[lane]);
  } else if (lanes == UINT64_MAX) {
    for (uint64_t lane = 0; lane < GFX_LANES; lane++)
      load_lane(&transfer, bytes, lane, places[lane]);
  } else {
    GFX_EACH_LANE(lane, lanes) load_lane(&transfer, bytes, lane, places[lane]);
  }
}

// Each call has a constant size, for the sake of speed.
GFX_WIDE void gfx_move_lanes(const gfx_transfer *transfer, uint64_t lanes, char *const *places) {
  switch (transfer->opcode->traits & GFX_ATOMIC ? 0 : transfer->bytes) {
    case 1: move_all(*transfer, 1, lanes, places); break;
    case 2: move_all(*transfer, 2, lanes, places); break;
    case 4: move_all(*transfer, 4, lanes, places); break;
    case 8: move_all(*transfer, 8, lanes, places); break;
    case 12: move_all(*transfer, 12, lanes, places); break;
    case 16: move_all(*transfer, 16, lanes, places); break;
    default: combine_lanes(transfer, lanes, places);
  }
}

void gfx_stored_bytes(const gfx_transfer *transfer, uint64_t lane, char *out_bytes) {
  store_lane(transfer, transfer->bytes, lane, out_bytes);
}
