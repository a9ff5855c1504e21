// Loads, stores and atomics on global and scratch memory, with the check for bounds.
#include <inttypes.h>

#include "backends/emulator/units/transfer.h"

static uint64_t distance(const gfx_range *range, uint64_t address) {
  uint64_t start = (uintptr_t)range->start;
  return address < start ? start - address : address - IRG_MIN(address, start + range->size);
}

static bool refuse_stray_access(const gfx_wave *wave, const gfx_range *near, uint64_t address,
                                int bytes, bool writes) {
  const uint64_t furthest_told = UINT64_C(1) << 32;
  const gfx_dispatch *dispatch = wave->group->dispatch;
  const char *deed = writes ? "writes" : "reads";
  if (near + 1 < dispatch->ranges + dispatch->range_count &&
      distance(near + 1, address) < distance(near, address))
    near++;
  if (distance(near, address) > furthest_told)
    return irg_fail(wave->error, "out of bounds: it %s %d bytes far from any buffer", deed, bytes);
  return irg_fail(wave->error,
                  "out of bounds: it %s %d bytes at offset %" PRId64 " of %s %zu bytes", deed,
                  bytes, (int64_t)(address - (uintptr_t)near->start),
                  near->is_read_only ? "read-only arguments of" : "a buffer of", near->size);
}

static const gfx_range *range_near(gfx_group *group, uint64_t address) {
  if (!gfx_range_holds(group->last_range, address, 1))
    group->last_range =
        gfx_range_near(group->dispatch->ranges, group->dispatch->range_count, address);
  return group->last_range;
}

// Where the bytes are, or NULL. A card maps whole pages, so a read a little past a buffer's end
// passes there. It gets poison here, in `room`, so that a result that depends on it is wrong.
static char *reach(gfx_wave *wave, uint64_t address, int bytes, bool writes, char *room) {
  const gfx_range *range = range_near(wave->group, address);
  uint64_t offset = address - (uintptr_t)range->start;
  if (gfx_range_holds(range, address, bytes) && !(writes && range->is_read_only))
    return range->start + offset;
  gfx_range pages = {range->start,
                     .size = IRG_CEIL_DIV(range->size, GFX_PAGE_BYTES) * GFX_PAGE_BYTES};
  if (writes || wave->group->dispatch->is_strict || !gfx_range_holds(&pages, address, bytes)) {
    refuse_stray_access(wave, range, address, bytes, writes);
    return NULL;
  }
  memset(room, GFX_POISON_BYTE, bytes);
  return offset < range->size ? memcpy(room, range->start + offset, range->size - offset) : room;
}

static bool load_scalars(gfx_wave *wave, const gfx_instruction *instruction) {
  uint64_t address = gfx_read_scalar(wave, &instruction->sources[2]) + instruction->immediate +
                     gfx_read_scalar(wave, &instruction->scalar_offset);
  if (address % 4 && wave->group->dispatch->is_strict)
    return irg_fail(wave->error, "the address is not a multiple of 4");
  char room[64];
  const char *data = reach(wave, address & ~UINT64_C(3), instruction->opcode->bytes, false, room);
  IRG_TRY(data);
  memcpy(&wave->sgprs[instruction->result.code], data, instruction->opcode->bytes);
  return gfx_issue(wave, GFX_SCALAR_QUEUE, &instruction->result);
}

// Nearly always, every lane is within the buffer of the first.
static bool place_all_at_once(gfx_wave *wave, const gfx_transfer *transfer, uint64_t lanes,
                              const uint64_t *addresses, char **places) {
  const gfx_range *range = range_near(wave->group, addresses[__builtin_ctzll(lanes)]);
  IRG_TRY(range->size >= (size_t)transfer->bytes && !(transfer->stored && range->is_read_only));
  uint64_t last = range->size - transfer->bytes, outside = 0;
  for (uint64_t lane = 0; lane < GFX_LANES; lane++) {
    uint64_t offset = addresses[lane] - (uintptr_t)range->start;
    outside |= (uint64_t)(offset > last) << lane;
    places[lane] = range->start + (offset > last ? 0 : offset);
  }
  return !(outside & lanes);
}

static bool move_global(gfx_wave *wave, const gfx_transfer *transfer, uint64_t lanes,
                        const uint64_t *addresses) {
  if (!lanes) return true;
  char *places[GFX_LANES], rooms[GFX_LANES][GFX_MOST_LANE_BYTES];
  GFX_EACH_LANE(lane, place_all_at_once(wave, transfer, lanes, addresses, places) ? 0 : lanes) {
    places[lane] = reach(wave, addresses[lane], transfer->bytes, transfer->stored, rooms[lane]);
    if (!places[lane]) return irg_fail_within(wave->error, "lane %d", (int)lane);
  }
  gfx_move_lanes(transfer, lanes, places);
  wave->group->tally.bytes_moved += (int64_t)__builtin_popcountll(lanes) * transfer->bytes;
  return true;
}

static bool move_scratch(gfx_wave *wave, const gfx_transfer *transfer, uint64_t lanes,
                         const uint64_t *addresses) {
  const gfx_dispatch *dispatch = wave->group->dispatch;
  uint64_t size = dispatch->kernel->scratch_bytes;
  char *places[GFX_LANES], poison[GFX_MOST_LANE_BYTES];
  memset(poison, GFX_POISON_BYTE, sizeof poison);
  GFX_EACH_LANE(lane, lanes) {
    uint64_t offset = (uint32_t)addresses[lane];
    bool is_inside = offset + transfer->bytes <= size;
    places[lane] = is_inside ? wave->scratch + lane * size + offset : poison;
    if (is_inside || !(transfer->stored || dispatch->is_strict)) continue;
    return irg_fail(wave->error, "lane %d: out of bounds: %d bytes at 0x%x of %d bytes of scratch",
                    (int)lane, transfer->bytes, (uint32_t)offset, (int)size);
  }
  gfx_move_lanes(transfer, lanes, places);
  return true;
}

static bool move_anywhere(gfx_wave *wave, const gfx_transfer *transfer, uint64_t lanes,
                          const uint64_t *addresses) {
  uint64_t in_lds = 0, in_scratch = 0;
  gfx_register offsets;
  for (uint64_t lane = 0; lane < GFX_LANES; lane++) {
    in_lds |= (uint64_t)(addresses[lane] >> 32 == GFX_SHARED_APERTURE) << lane;
    in_scratch |= (uint64_t)(addresses[lane] >> 32 == GFX_PRIVATE_APERTURE) << lane;
    offsets[lane] = (uint32_t)addresses[lane];
  }
  return (!(lanes & in_lds) || gfx_move_lds(wave, transfer, lanes & in_lds, offsets)) &&
         move_scratch(wave, transfer, lanes & in_scratch, addresses) &&
         move_global(wave, transfer, lanes & ~in_lds & ~in_scratch, addresses);
}

// Adds each lane's own part, of none, one or two words.
static void spread_addresses(gfx_wave *wave, const gfx_operand *own, uint64_t base,
                             uint64_t *restrict addresses) {
  for (int lane = 0; lane < GFX_LANES; lane++) addresses[lane] = base;
  for (int word = 0; word < own->words; word++) {
    const uint32_t *part = gfx_vgprs_of(wave, own)[word];
    for (int lane = 0; lane < GFX_LANES; lane++)
      addresses[lane] += (uint64_t)part[lane] << 32 * word;
  }
}

static gfx_transfer word_of(gfx_transfer transfer, int word) {
  transfer.bytes = 4;
  if (transfer.loaded) transfer.loaded += word;
  if (transfer.stored) transfer.stored += word;
  return transfer;
}

static uint64_t lanes_within(const uint32_t *offsets, uint64_t bytes, uint64_t limit) {
  uint64_t inside = 0;
  for (uint64_t lane = 0; lane < GFX_LANES; lane++)
    inside |= (uint64_t)(offsets[lane] + bytes <= limit) << lane;
  return inside;
}

// A buffer's descriptor has its size. Past that, each word reads as zero and is not written, which
// compilers use in place of a mask. The scalar offset does not count.
static bool move_buffer(gfx_wave *wave, const gfx_instruction *instruction,
                        const gfx_transfer *transfer, uint64_t lanes) {
  const uint32_t *descriptor = &wave->sgprs[instruction->sources[2].code];
  if (descriptor[1] >> 31 || descriptor[3] >> 23 & 1)
    return irg_unsupported(wave->error, "the emulator does not know swizzled buffers");
  uint64_t base = (descriptor[0] | (uint64_t)(descriptor[1] & 0xFFFF) << 32) +
                  (uint32_t)gfx_read_scalar(wave, &instruction->scalar_offset);
  uint64_t addresses[GFX_LANES];
  gfx_register offsets;
  spread_addresses(wave, &instruction->sources[0], instruction->immediate, addresses);
  for (int lane = 0; lane < GFX_LANES; lane++) {
    offsets[lane] = (uint32_t)addresses[lane];
    addresses[lane] = base + offsets[lane];
  }
  uint64_t partial = lanes & ~lanes_within(offsets, transfer->bytes, descriptor[2]);
  IRG_TRY(move_global(wave, transfer, lanes & ~partial, addresses));
  for (int word = 0; partial && word < IRG_CEIL_DIV(transfer->bytes, 4); word++) {
    gfx_transfer one = word_of(*transfer, word);
    if (one.loaded) gfx_write_lanes(partial, *one.loaded, (const gfx_register){0});
    if (transfer->opcode->traits & GFX_ATOMIC) continue;
    IRG_TRY(move_global(wave, &one, partial & lanes_within(offsets, 4 * word + 4, descriptor[2]),
                        addresses));
    for (int lane = 0; lane < GFX_LANES; lane++) addresses[lane] += 4;
  }
  return true;
}

static bool move(gfx_wave *wave, const gfx_instruction *instruction, const gfx_transfer *transfer) {
  uint64_t lanes = gfx_active_lanes(wave), addresses[GFX_LANES];
  if (instruction->form == GFX_BUFFER) return move_buffer(wave, instruction, transfer, lanes);
  spread_addresses(wave, &instruction->sources[0],
                   gfx_read_scalar(wave, &instruction->sources[2]) + instruction->immediate,
                   addresses);
  return instruction->form == GFX_GLOBAL    ? move_global(wave, transfer, lanes, addresses)
         : instruction->form == GFX_SCRATCH ? move_scratch(wave, transfer, lanes, addresses)
                                            : move_anywhere(wave, transfer, lanes, addresses);
}

// The lanes' words go side by side, from the address in M0 on.
static bool load_to_lds(gfx_wave *wave, const gfx_instruction *instruction) {
  gfx_register words, addresses;
  for (uint32_t lane = 0; lane < GFX_LANES; lane++)
    addresses[lane] = (wave->sgprs[GFX_M0] & 0xFFFF) + instruction->immediate + 4 * lane;
  return move(wave, instruction, &(gfx_transfer){instruction->opcode, 4, .loaded = &words}) &&
         gfx_move_lds(wave, &(gfx_transfer){instruction->opcode, 4, .stored = &words},
                      gfx_active_lanes(wave), addresses);
}

GFX_WIDE static bool access_memory(gfx_wave *wave, const gfx_instruction *instruction) {
  const gfx_opcode *opcode = instruction->opcode;
  gfx_transfer transfer = {opcode, .bytes = opcode->bytes};
  if (instruction->result.words) transfer.loaded = gfx_vgprs_of(wave, &instruction->result);
  if (opcode->traits & GFX_STORES) transfer.stored = gfx_vgprs_of(wave, &instruction->sources[1]);
  if (opcode->traits & GFX_COMPARES) transfer.second = transfer.stored + opcode->bytes / 4;
  return (instruction->goes_to_lds ? load_to_lds(wave, instruction)
                                   : move(wave, instruction, &transfer)) &&
         gfx_issue(wave, GFX_GLOBAL_QUEUE, &instruction->result);
}

// There are no caches, but a wait counts these.
static bool tend_cache(gfx_wave *wave, const gfx_instruction *instruction) {
  return gfx_issue(wave, GFX_GLOBAL_QUEUE, &instruction->result);
}

// clang-format off
#define SCALARS(number, name, size) \
  {name, GFX_SMEM, number, .traits = GFX_LOADS, .bytes = (size), .execute = load_scalars}
#define ROW(number, name, flags, size) \
  {name, GFX_FLAT, number, .traits = (flags), .bytes = (size), .execute = access_memory}
#define ATOMIC(number, name, flags, size, function) \
  {"atomic_" name, GFX_FLAT, number, .traits = GFX_ATOMIC | GFX_STORES | (flags), .bytes = (size), \
   .execute = access_memory, .combine = gfx_atomic_##function}
#define ATOMICS(number, name, flags, narrow, wide) \
  ATOMIC(number, name, flags, 4, narrow), ATOMIC(number + 32, name "_x2", flags, 8, wide)

const gfx_opcode gfx_global_opcodes[] = {
    SCALARS(0x00, "s_load_dword",    4),
    SCALARS(0x01, "s_load_dwordx2",  8),
    SCALARS(0x02, "s_load_dwordx4",  16),
    SCALARS(0x03, "s_load_dwordx8",  32),
    SCALARS(0x04, "s_load_dwordx16", 64),
    ROW(0x10, "load_ubyte",         GFX_LOADS, 1),
    ROW(0x11, "load_sbyte",         GFX_LOADS | GFX_EXTENDS_SIGN, 1),
    ROW(0x12, "load_ushort",        GFX_LOADS, 2),
    ROW(0x13, "load_sshort",        GFX_LOADS | GFX_EXTENDS_SIGN, 2),
    ROW(0x14, "load_dword",         GFX_LOADS, 4),
    ROW(0x15, "load_dwordx2",       GFX_LOADS, 8),
    ROW(0x16, "load_dwordx3",       GFX_LOADS, 12),
    ROW(0x17, "load_dwordx4",       GFX_LOADS, 16),
    ROW(0x18, "store_byte",         GFX_STORES, 1),
    ROW(0x19, "store_byte_d16_hi",  GFX_STORES | GFX_HIGH_HALF, 1),
    ROW(0x1A, "store_short",        GFX_STORES, 2),
    ROW(0x1B, "store_short_d16_hi", GFX_STORES | GFX_HIGH_HALF, 2),
    ROW(0x1C, "store_dword",        GFX_STORES, 4),
    ROW(0x1D, "store_dwordx2",      GFX_STORES, 8),
    ROW(0x1E, "store_dwordx3",      GFX_STORES, 12),
    ROW(0x1F, "store_dwordx4",      GFX_STORES, 16),
    ROW(0x2A, "load_lds_dword",     GFX_LOADS | GFX_TO_LDS, 4),
    ATOMICS(0x40, "swap",    0, swap, swap),
    ATOMICS(0x41, "cmpswap", GFX_COMPARES, swap_if_second, swap_if_second),
    ATOMICS(0x42, "add",     0, add, add),
    ATOMICS(0x43, "sub",     0, sub, sub),
    ATOMICS(0x44, "smin",    0, smin, smin_wide),
    ATOMICS(0x45, "umin",    0, umin, umin),
    ATOMICS(0x46, "smax",    0, smax, smax_wide),
    ATOMICS(0x47, "umax",    0, umax, umax),
    ATOMICS(0x48, "and",     0, both, both),
    ATOMICS(0x49, "or",      0, either, either),
    ATOMICS(0x4A, "xor",     0, differing, differing),
    ATOMICS(0x4B, "inc",     0, inc, inc),
    ATOMICS(0x4C, "dec",     0, dec, dec),
    ATOMIC(0x4D, "add_f32",     0, 4, add_single),
    ATOMIC(0x4E, "pk_add_f16",  0, 4, add_halves),
    ATOMIC(0x4F, "add_f64",     0, 8, add_double),
    ATOMIC(0x50, "min_f64",     0, 8, min_double),
    ATOMIC(0x51, "max_f64",     0, 8, max_double),
    ATOMIC(0x52, "pk_add_bf16", 0, 4, add_bfloats),
    {"wbl2", GFX_MUBUF, 0x28, .execute = tend_cache},
    {"inv", GFX_MUBUF, 0x29, .execute = tend_cache},
    {0},
};
// clang-format on
