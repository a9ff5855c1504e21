// Loads and stores, each checked lane by lane.
#include <inttypes.h>

#include "backends/hip/emulator/wave.h"

static bool issue(gfx_wave *wave, gfx_queue queue, const gfx_operand *result) {
  wave->issued[queue]++;
  for (int code = result->code; code < result->code + result->words; code++) {
    wave->load_of[code] = wave->issued[queue];
    wave->queue_of[code] = (uint8_t)queue;
  }
  return true;
}

static uint64_t distance(const gfx_range *range, uint64_t address) {
  uint64_t start = (uintptr_t)range->start;
  return address < start ? start - address : address - IRG_MIN(address, start + range->size);
}

static void explain_stray_access(const gfx_wave *wave, uint64_t address, int bytes, bool writes) {
  const gfx_dispatch *dispatch = wave->group->dispatch;
  const gfx_range *nearest = dispatch->ranges;
  for (int i = 1; i < dispatch->range_count; i++) {
    if (distance(&dispatch->ranges[i], address) < distance(nearest, address)) {
      nearest = &dispatch->ranges[i];
    }
  }
  irg_fail(wave->error, "out of bounds: it %s %d bytes at offset %" PRId64 " of %s %zu bytes",
           writes ? "writes" : "reads", bytes, (int64_t)(address - (uintptr_t)nearest->start),
           nearest == dispatch->ranges ? "read-only arguments of" : "a buffer of", nearest->size);
}

static char *reach(const gfx_wave *wave, uint64_t address, int bytes, bool writes) {
  const gfx_dispatch *dispatch = wave->group->dispatch;
  for (int i = writes; i < dispatch->range_count; i++) {
    const gfx_range *range = &dispatch->ranges[i];
    uint64_t offset = address - (uintptr_t)range->start;
    if (offset < range->size && offset + bytes <= range->size) return range->start + offset;
  }
  explain_stray_access(wave, address, bytes, writes);
  return NULL;
}

static bool load_scalars(gfx_wave *wave, const gfx_instruction *instruction) {
  uint64_t address = gfx_read_scalar(wave, &instruction->sources[0]) + instruction->immediate;
  if (address % 4) return irg_fail(wave->error, "the address is not a multiple of 4");
  const char *data = reach(wave, address, instruction->opcode->bytes, false);
  IRG_TRY(data);
  memcpy(&wave->sgprs[instruction->result.code], data, instruction->opcode->bytes);
  return issue(wave, GFX_SCALAR_QUEUE, &instruction->result);
}

static bool move_global(gfx_wave *wave, const gfx_instruction *instruction) {
  const gfx_operand *offset = &instruction->sources[0];
  bool writes = instruction->opcode->traits & GFX_STORES;
  const gfx_operand *data = writes ? &instruction->sources[1] : &instruction->result;
  uint64_t base = gfx_read_scalar(wave, &instruction->sources[2]) + instruction->immediate;
  int bytes = instruction->opcode->bytes;
  for (int lane = 0; lane < GFX_LANES; lane++) {
    if (!gfx_is_active(wave, lane)) continue;
    uint64_t address = base + gfx_vgpr(wave, offset, 0)[lane];
    if (offset->words == 2) address += (uint64_t)gfx_vgpr(wave, offset, 1)[lane] << 32;
    char *memory = reach(wave, address, bytes, writes);
    if (!memory) return irg_fail_within(wave->error, "lane %d", lane);
    for (int word = 0; word < data->words; word++) {
      uint32_t *value = &gfx_vgpr(wave, data, word)[lane];
      if (!writes) *value = 0;
      void *to = writes ? (void *)(memory + 4 * word) : value;
      const void *from = writes ? (void *)value : memory + 4 * word;
      if (bytes >= 4) {
        memcpy(to, from, 4);
      } else {
        memcpy(to, from, bytes);
      }
    }
  }
  return issue(wave, GFX_GLOBAL_QUEUE, &instruction->result);
}

static bool refuse_race(const gfx_wave *wave, uint32_t word, unsigned others, const char *deed) {
  return irg_fail(wave->error, "a race on LDS at 0x%x: wave %d %s it, with no barrier between",
                  4 * word, __builtin_ctz(others), deed);
}

static bool touch_lds(gfx_wave *wave, uint32_t word, bool writes) {
  gfx_lds_history *history = &wave->group->history[word];
  uint32_t now = wave->group->time;
  uint16_t self = (uint16_t)(1U << wave->index);
  if (history->written_at == now && history->writer != self) {
    return refuse_race(wave, word, history->writer, "writes");
  }
  if (history->read_at != now) history->readers = 0;
  if (writes) {
    history->written_at = now;
    history->writer = self;
    return !(history->readers & ~self) ||
           refuse_race(wave, word, history->readers & ~self, "reads");
  }
  history->read_at = now;
  history->readers |= self;
  return history->written_at ||
         irg_fail(wave->error, "it reads LDS at 0x%x, which has not been written", 4 * word);
}

// Moves the registers of `data`, from its word `first` on, to or from one address.
static bool move_lds_lane(gfx_wave *wave, const gfx_opcode *opcode, const gfx_operand *data,
                          int first, int lane, uint32_t address) {
  uint32_t size = wave->group->dispatch->kernel->lds_bytes;
  if ((uint64_t)address + opcode->bytes > size) {
    return irg_fail(wave->error, "out of bounds: %d bytes at 0x%x of %u bytes of LDS",
                    opcode->bytes, address, size);
  }
  if (address % opcode->bytes) return irg_fail(wave->error, "LDS at 0x%x is misaligned", address);
  bool writes = opcode->traits & GFX_STORES;
  for (int i = 0; i < opcode->bytes / 4; i++) {
    IRG_TRY(touch_lds(wave, address / 4 + i, writes));
    uint32_t *memory = &wave->group->lds[address / 4 + i];
    uint32_t *value = &gfx_vgpr(wave, data, first + i)[lane];
    *(writes ? memory : value) = *(writes ? value : memory);
  }
  return true;
}

static bool move_lds(gfx_wave *wave, const gfx_instruction *instruction) {
  const gfx_opcode *opcode = instruction->opcode;
  bool writes = opcode->traits & GFX_STORES, has_two = opcode->traits & GFX_TWO_ADDRESSES;
  for (int lane = 0; lane < GFX_LANES; lane++) {
    if (!gfx_is_active(wave, lane)) continue;
    uint32_t base = gfx_vgpr(wave, &instruction->sources[0], 0)[lane];
    for (int i = 0; i <= has_two; i++) {
      int32_t offset = has_two ? (instruction->immediate >> 8 * i & 0xFF) * opcode->stride
                               : instruction->immediate;
      const gfx_operand *data = writes ? &instruction->sources[1 + i] : &instruction->result;
      if (!move_lds_lane(wave, opcode, data, writes ? 0 : i * opcode->bytes / 4, lane,
                         base + offset)) {
        return irg_fail_within(wave->error, "lane %d", lane);
      }
    }
  }
  if (writes) wave->last_lds_store = wave->issued[GFX_LDS_QUEUE] + 1;
  return issue(wave, GFX_LDS_QUEUE, &instruction->result);
}

// Each lane takes the value of the lane that it addresses. No memory is touched.
static bool exchange(gfx_wave *wave, const gfx_instruction *instruction) {
  const uint32_t *addresses = gfx_vgpr(wave, &instruction->sources[0], 0);
  const uint32_t *values = gfx_vgpr(wave, &instruction->sources[1], 0);
  uint32_t taken[GFX_LANES];
  for (int lane = 0; lane < GFX_LANES; lane++) {
    int other = (int)((addresses[lane] + instruction->immediate) / 4 % GFX_LANES);
    taken[lane] = gfx_is_active(wave, other) ? values[other] : 0;
  }
  gfx_write_lanes(wave, gfx_vgpr(wave, &instruction->result, 0), taken);
  return issue(wave, GFX_LDS_QUEUE, &instruction->result);
}

// clang-format off
#define ROW(family, number, name, flags, size, function) \
  {name, GFX_##family, number, .traits = (flags), .bytes = (size), .execute = (function)}
#define PAIR(number, name, flags, size, step) \
  {name, GFX_DS, number, .traits = (flags) | GFX_TWO_ADDRESSES, .bytes = (size), \
   .execute = move_lds, .stride = (size) * (step)}

const gfx_opcode gfx_memory_opcodes[] = {
    ROW(SMEM,   0x00, "s_load_dword",         GFX_LOADS,  4,  load_scalars),
    ROW(SMEM,   0x01, "s_load_dwordx2",       GFX_LOADS,  8,  load_scalars),
    ROW(SMEM,   0x02, "s_load_dwordx4",       GFX_LOADS,  16, load_scalars),
    ROW(SMEM,   0x03, "s_load_dwordx8",       GFX_LOADS,  32, load_scalars),
    ROW(SMEM,   0x04, "s_load_dwordx16",      GFX_LOADS,  64, load_scalars),
    ROW(GLOBAL, 0x10, "global_load_ubyte",    GFX_LOADS,  1,  move_global),
    ROW(GLOBAL, 0x12, "global_load_ushort",   GFX_LOADS,  2,  move_global),
    ROW(GLOBAL, 0x14, "global_load_dword",    GFX_LOADS,  4,  move_global),
    ROW(GLOBAL, 0x15, "global_load_dwordx2",  GFX_LOADS,  8,  move_global),
    ROW(GLOBAL, 0x17, "global_load_dwordx4",  GFX_LOADS,  16, move_global),
    ROW(GLOBAL, 0x18, "global_store_byte",    GFX_STORES, 1,  move_global),
    ROW(GLOBAL, 0x1A, "global_store_short",   GFX_STORES, 2,  move_global),
    ROW(GLOBAL, 0x1C, "global_store_dword",   GFX_STORES, 4,  move_global),
    ROW(GLOBAL, 0x1D, "global_store_dwordx2", GFX_STORES, 8,  move_global),
    ROW(GLOBAL, 0x1F, "global_store_dwordx4", GFX_STORES, 16, move_global),
    ROW(DS,     0x0D, "ds_write_b32",         GFX_STORES, 4,  move_lds),
    ROW(DS,     0x4D, "ds_write_b64",         GFX_STORES, 8,  move_lds),
    ROW(DS,     0xDF, "ds_write_b128",        GFX_STORES, 16, move_lds),
    ROW(DS,     0x36, "ds_read_b32",          GFX_LOADS,  4,  move_lds),
    ROW(DS,     0x76, "ds_read_b64",          GFX_LOADS,  8,  move_lds),
    ROW(DS,     0xFF, "ds_read_b128",         GFX_LOADS,  16, move_lds),
    ROW(DS,     0x3F, "ds_bpermute_b32",      GFX_LOADS | GFX_STORES, 4, exchange),
    PAIR(0x0E, "ds_write2_b32",     GFX_STORES, 4, 1),
    PAIR(0x0F, "ds_write2st64_b32", GFX_STORES, 4, 64),
    PAIR(0x37, "ds_read2_b32",      GFX_LOADS,  4, 1),
    {0},
};
// clang-format on
