// Loads, stores and atomics on LDS, with the checks for bounds and races.
#include "backends/emulator/units/transfer.h"

static bool refuse_race(const gfx_wave *wave, uint32_t address, unsigned others, const char *deed) {
  return irg_fail(wave->error, "a race on LDS at 0x%x: wave %d %s it, with no barrier between",
                  address, __builtin_ctz(others), deed);
}

// Waves that write the same value do not race, and each of them may read it back.
static bool note_write(gfx_wave *wave, uint32_t address, uint8_t value) {
  gfx_lds *lds = &wave->group->lds;
  unsigned self = 1U << wave->index;
  if (lds->is_written[address] && lds->bytes[address] == value) {
    if (lds->writers[address]) lds->writers[address] |= (uint16_t)self;
    return true;
  }
  if (lds->writers[address] & ~self)
    return refuse_race(wave, address, lds->writers[address] & ~self, "writes");
  if (lds->readers[address] & ~self)
    return refuse_race(wave, address, lds->readers[address] & ~self, "reads");
  lds->writers[address] = (uint16_t)self;
  lds->is_written[address] = true;
  return true;
}

static bool note_read(gfx_wave *wave, uint32_t address) {
  gfx_lds *lds = &wave->group->lds;
  unsigned self = 1U << wave->index, writers = lds->writers[address];
  if (writers && !(writers & self)) return refuse_race(wave, address, writers, "writes");
  lds->readers[address] |= (uint16_t)self;
  return lds->is_written[address] || !wave->group->dispatch->is_strict ||
         irg_fail(wave->error, "it reads LDS at 0x%x, which has not been written", address);
}

// Byte by byte. The card drops what lies past the end, and reads zeros there.
static bool check_lane(gfx_wave *wave, const gfx_transfer *transfer, uint64_t lane,
                       uint32_t address, char *room, char **place) {
  const gfx_dispatch *dispatch = wave->group->dispatch;
  gfx_lds *lds = &wave->group->lds;
  uint32_t size = dispatch->lds_bytes;
  uint32_t inside = address < size ? IRG_MIN(size - address, (uint32_t)transfer->bytes) : 0;
  if (inside < (uint32_t)transfer->bytes) {
    if (transfer->stored || dispatch->is_strict) {
      return irg_fail(wave->error, "out of bounds: %d bytes at 0x%x of %u bytes of LDS",
                      transfer->bytes, address, size);
    }
    *place = memset(room, 0, GFX_MOST_LANE_BYTES);
    if (inside) memcpy(room, lds->bytes + address, inside);
  }
  if (transfer->opcode->traits & GFX_ATOMIC) return memset(lds->is_written + address, true, inside);
  if (transfer->stored) gfx_stored_bytes(transfer, lane, room);
  for (uint32_t i = 0; i < inside; i++)
    IRG_TRY(transfer->stored ? note_write(wave, address + i, (uint8_t)room[i])
                             : note_read(wave, address + i));
  return true;
}

// The same for whole words that no other wave has to do with, which is nearly all. Returns the
// lanes that it leaves to `check_lane`. The history of a word's bytes is taken as one number.
static inline uint64_t note_plain_words(gfx_wave *wave, bool writes, int bytes, uint64_t lanes,
                                        const uint32_t *addresses) {
  const uint32_t all_written = 0x01010101;
  gfx_lds *lds = &wave->group->lds;
  uint64_t self = UINT64_C(0x0001000100010001) << wave->index, left = 0;
  uint64_t size = wave->group->dispatch->lds_bytes;
  GFX_EACH_LANE(lane, lanes) {
    uint64_t first = addresses[lane], others = first + bytes > size;
    for (uint64_t at = first; !others && at < first + bytes; at += 4) {
      uint64_t writers, readers;
      uint32_t written;
      memcpy(&writers, lds->writers + at, sizeof writers);
      memcpy(&readers, lds->readers + at, sizeof readers);
      memcpy(&written, lds->is_written + at, sizeof written);
      others = writes ? (writers | readers) & ~self : (writers & ~self) | (written ^ all_written);
      readers |= self;
      if (!writes) memcpy(lds->readers + at, &readers, sizeof readers);
      if (!writes || others) continue;
      memcpy(lds->writers + at, &self, sizeof self);
      memcpy(lds->is_written + at, &all_written, sizeof all_written);
    }
    left |= (uint64_t)(others != 0) << lane;
  }
  return left;
}

static uint64_t note_plain(gfx_wave *wave, const gfx_transfer *transfer, uint64_t lanes,
                           const uint32_t *addresses) {
  if (transfer->bytes < 4 || transfer->opcode->traits & GFX_ATOMIC) return lanes;
  if (transfer->stored) return note_plain_words(wave, true, transfer->bytes, lanes, addresses);
  return transfer->bytes == 4 ? note_plain_words(wave, false, 4, lanes, addresses)
                              : note_plain_words(wave, false, transfer->bytes, lanes, addresses);
}

GFX_WIDE bool gfx_move_lds(gfx_wave *wave, const gfx_transfer *transfer, uint64_t lanes,
                           const uint32_t *addresses) {
  gfx_lds *lds = &wave->group->lds;
  char *places[GFX_LANES], rooms[GFX_LANES][GFX_MOST_LANE_BYTES];
  for (int lane = 0; lane < GFX_LANES; lane++)
    places[lane] = (char *)lds->bytes + addresses[lane] % GFX_LDS_BYTES;
  lds->is_touched = true;
  GFX_EACH_LANE(lane, note_plain(wave, transfer, lanes, addresses)) {
    if (!check_lane(wave, transfer, lane, addresses[lane], rooms[lane], &places[lane]))
      return irg_fail_within(wave->error, "lane %d", (int)lane);
  }
  gfx_move_lanes(transfer, lanes, places);
  return true;
}

static gfx_register *registers_of(gfx_wave *wave, const gfx_operand *operand, int word) {
  return operand->words ? gfx_vgprs_of(wave, operand) + word : NULL;
}

static bool access_lds(gfx_wave *wave, const gfx_instruction *instruction) {
  const gfx_opcode *opcode = instruction->opcode;
  const gfx_operand *sources = instruction->sources;
  int count = opcode->traits & GFX_TWO_ADDRESSES ? 2 : 1;
  gfx_register addresses[2];  // Both first, since a load may overwrite their register.
  const uint32_t *bases = *gfx_vgprs_of(wave, &sources[0]);
  for (int i = 0; i < count; i++) {
    int32_t offset = count == 2 ? (instruction->immediate >> 8 * i & 0xFF) * opcode->stride
                                : instruction->immediate;
    for (int lane = 0; lane < GFX_LANES; lane++) addresses[i][lane] = bases[lane] + offset;
  }
  for (int i = 0; i < count; i++) {
    gfx_transfer transfer = {
        opcode, opcode->bytes, registers_of(wave, &instruction->result, i * opcode->bytes / 4),
        registers_of(wave, &sources[1 + i], 0), registers_of(wave, &sources[2], 0)};
    IRG_TRY(gfx_move_lds(wave, &transfer, gfx_active_lanes(wave), addresses[i]));
  }
  if (opcode->traits & GFX_STORES) wave->last_lds_store = wave->issued[GFX_LDS_QUEUE] + 1;
  return gfx_issue(wave, GFX_LDS_QUEUE, &instruction->result);
}

// clang-format off
#define ROW(number, name, flags, size, ...) \
  {"ds_" name, GFX_DS, number, .traits = (flags), .bytes = (size), .execute = access_lds, __VA_ARGS__}
#define ONE(number, name, flags, size) ROW(number, name, flags, size, .stride = 0)
#define PAIRS(number, name, type, flags, size) \
  ROW(number,     name "2_" type,     (flags) | GFX_TWO_ADDRESSES, size, .stride = (size)), \
  ROW(number + 1, name "2st64_" type, (flags) | GFX_TWO_ADDRESSES, size, .stride = 64 * (size))
#define UPDATES (GFX_ATOMIC | GFX_STORES)
#define ATOMICS(number, name, type, flags, size, function) \
  ROW(number,      name "_" type,     UPDATES | (flags),             size, .combine = gfx_atomic_##function), \
  ROW(number + 32, name "_rtn_" type, UPDATES | (flags) | GFX_LOADS, size, .combine = gfx_atomic_##function)

const gfx_opcode gfx_lds_opcodes[] = {
    ONE(0x1E, "write_b8",         GFX_STORES, 1),
    ONE(0x54, "write_b8_d16_hi",  GFX_STORES | GFX_HIGH_HALF, 1),
    ONE(0x1F, "write_b16",        GFX_STORES, 2),
    ONE(0x55, "write_b16_d16_hi", GFX_STORES | GFX_HIGH_HALF, 2),
    ONE(0x0D, "write_b32",        GFX_STORES, 4),
    ONE(0x4D, "write_b64",        GFX_STORES, 8),
    ONE(0xDE, "write_b96",        GFX_STORES, 12),
    ONE(0xDF, "write_b128",       GFX_STORES, 16),
    ONE(0x39, "read_i8",          GFX_LOADS | GFX_EXTENDS_SIGN, 1),
    ONE(0x3A, "read_u8",          GFX_LOADS, 1),
    ONE(0x3B, "read_i16",         GFX_LOADS | GFX_EXTENDS_SIGN, 2),
    ONE(0x3C, "read_u16",         GFX_LOADS, 2),
    ONE(0x36, "read_b32",         GFX_LOADS, 4),
    ONE(0x76, "read_b64",         GFX_LOADS, 8),
    ONE(0xFE, "read_b96",         GFX_LOADS, 12),
    ONE(0xFF, "read_b128",        GFX_LOADS, 16),
    PAIRS(0x0E, "write", "b32", GFX_STORES, 4),
    PAIRS(0x4E, "write", "b64", GFX_STORES, 8),
    PAIRS(0x37, "read",  "b32", GFX_LOADS,  4),
    PAIRS(0x77, "read",  "b64", GFX_LOADS,  8),
    ATOMICS(0x00, "add",   "u32", 0, 4, add),
    ATOMICS(0x01, "sub",   "u32", 0, 4, sub),
    ATOMICS(0x03, "inc",   "u32", 0, 4, inc),
    ATOMICS(0x04, "dec",   "u32", 0, 4, dec),
    ATOMICS(0x05, "min",   "i32", 0, 4, smin),
    ATOMICS(0x06, "max",   "i32", 0, 4, smax),
    ATOMICS(0x07, "min",   "u32", 0, 4, umin),
    ATOMICS(0x08, "max",   "u32", 0, 4, umax),
    ATOMICS(0x09, "and",   "b32", 0, 4, both),
    ATOMICS(0x0A, "or",    "b32", 0, 4, either),
    ATOMICS(0x0B, "xor",   "b32", 0, 4, differing),
    ATOMICS(0x10, "cmpst", "b32", GFX_COMPARES, 4, swap_if_first),
    ATOMICS(0x12, "min",   "f32", 0, 4, min_single),
    ATOMICS(0x13, "max",   "f32", 0, 4, max_single),
    ATOMICS(0x15, "add",   "f32", 0, 4, add_single),
    ATOMICS(0x40, "add",   "u64", 0, 8, add),
    ATOMICS(0x45, "min",   "i64", 0, 8, smin_wide),
    ATOMICS(0x46, "max",   "i64", 0, 8, smax_wide),
    ATOMICS(0x47, "min",   "u64", 0, 8, umin),
    ATOMICS(0x48, "max",   "u64", 0, 8, umax),
    ATOMICS(0x50, "cmpst", "b64", GFX_COMPARES, 8, swap_if_first),
    ATOMICS(0x5C, "add",   "f64", 0, 8, add_double),
    ROW(0x2D, "wrxchg_rtn_b32", UPDATES | GFX_LOADS, 4, .combine = gfx_atomic_swap),
    {0},
};
// clang-format on
