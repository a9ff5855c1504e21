#include "backends/emulator/units/lanes.h"

// Room for an operand that is not a register as it stands.
typedef struct {
  _Alignas(64) gfx_register words[2];
} copy;

static uint32_t part_bits(int part) { return part < GFX_WORD_0 ? 8 : 16; }
static uint32_t part_start(int part) { return part_bits(part) * (part % GFX_WORD_0); }

static void take_part(const gfx_operand *operand, uint32_t *words) {
  uint32_t rest = 32 - part_bits(operand->part), above = rest - part_start(operand->part);
  if (operand->extends_sign) {
    for (int lane = 0; lane < GFX_LANES; lane++)
      words[lane] = (uint32_t)((int32_t)(words[lane] << above) >> rest);
  } else {
    for (int lane = 0; lane < GFX_LANES; lane++) words[lane] = words[lane] << above >> rest;
  }
}

static void change_signs(const gfx_operand *operand, gfx_type type, uint32_t *words) {
  uint32_t sign = type == GFX_F16 ? 1U << 15 : 1U << 31;
  uint32_t kept = operand->is_absolute ? ~sign : ~0U, flipped = operand->negates ? sign : 0;
  for (int lane = 0; lane < GFX_LANES; lane++) words[lane] = (words[lane] & kept) ^ flipped;
}

static void flush(uint32_t *words) {
  for (int lane = 0; lane < GFX_LANES; lane++)
    words[lane] &= words[lane] & 0x7F800000 ? ~0U : 1U << 31;
}

static void spread_mask(uint64_t mask, uint32_t *flags) {
  for (int first = 0; first < GFX_LANES; first += 32) {
    uint32_t half = (uint32_t)(mask >> first);
    for (int i = 0; i < 32; i++) flags[first + i] = half >> i & 1;
  }
}

static uint64_t gather_mask(const uint32_t *flags) {
  uint32_t low = 0, high = 0;
  for (int i = 0; i < 32; i++) {
    low |= flags[i] << i;
    high |= flags[32 + i] << i;
  }
  return (uint64_t)high << 32 | low;
}

static void load(gfx_wave *wave, const gfx_operand *operand, copy *to) {
  if (operand->code >= GFX_FIRST_VGPR) {
    for (int word = 0; word < operand->words; word++)
      gfx_write_lanes(UINT64_MAX, to->words[word], gfx_vgprs_of(wave, operand)[word]);
    return;
  }
  uint64_t value = gfx_read_scalar(wave, operand);
  for (int word = 0; word < operand->words; word++, value >>= 32) {
    for (int lane = 0; lane < GFX_LANES; lane++) to->words[word][lane] = (uint32_t)value;
  }
}

static void modify(const gfx_wave *wave, const gfx_operand *operand, gfx_type type, copy *value) {
  if (operand->part != GFX_DWORD) take_part(operand, value->words[0]);
  if (operand->is_absolute || operand->negates)
    change_signs(operand, type, value->words[type >= GFX_U64]);
  if (type == GFX_F32 && wave->flushes_singles) flush(value->words[0]);
}

static const gfx_register *fetch(gfx_wave *wave, const gfx_operand *operand, gfx_type type,
                                 copy *room) {
  if (operand->code >= GFX_FIRST_VGPR && operand->part == GFX_DWORD && !operand->is_absolute &&
      !operand->negates && !(type == GFX_F32 && wave->flushes_singles))
    return (const gfx_register *)gfx_vgprs_of(wave, operand);
  if (type == GFX_MASK) {
    spread_mask(gfx_read_scalar(wave, operand), room->words[0]);
  } else {
    load(wave, operand, room);
    modify(wave, operand, type, room);
  }
  return (const gfx_register *)room->words;
}

// Of a mixed product, whose function takes f32.
static const gfx_register *fetch_half(gfx_wave *wave, const gfx_operand *operand, copy *room) {
  load(wave, operand, room);
  modify(wave, operand, GFX_F16, room);
  for (int lane = 0; lane < GFX_LANES; lane++)
    room->words[0][lane] = gfx_float_bits(gfx_widen(GFX_HALF, room->words[0][lane]));
  return (const gfx_register *)room->words;
}

// Into [0, 1], and NaN to 0. The bits of floats that are not negative are in the order of their
// values.
static void clamp_reals(gfx_type type, gfx_register *words) {
  uint64_t one = gfx_inline_real(2, type);
  uint64_t infinity = type == GFX_F16   ? GFX_HALF_INFINITY
                      : type == GFX_F32 ? gfx_float_bits(INFINITY)
                                        : gfx_double_bits(INFINITY);
  for (int lane = 0; lane < GFX_LANES; lane++) {
    uint64_t bits = type == GFX_F64 ? GFX_GET_U64(words) : GFX_GET_U32(words);
    bits = bits > infinity ? 0 : IRG_MIN(bits, one);
    words[0][lane] = (uint32_t)bits;
    words[1][lane] = (uint32_t)(bits >> 32);
  }
}

static void compute(const gfx_wave *wave, const gfx_instruction *instruction, gfx_lanes *lanes) {
  gfx_type type = instruction->opcode->result;
  lanes->instruction = instruction;
  lanes->vcc = gfx_sgpr_pair(wave, GFX_VCC);
  instruction->opcode->compute_lanes(lanes);
  if (instruction->clamps && gfx_is_real(type)) clamp_reals(type, lanes->result);
  if (type == GFX_F32 && wave->flushes_singles) flush(lanes->result[0]);
}

static void place_part(const gfx_instruction *instruction, const uint32_t *restrict before,
                       uint32_t *restrict words) {
  uint32_t start = part_start(instruction->result.part),
           count = part_bits(instruction->result.part);
  uint32_t field = gfx_ones(count) << start;
  uint32_t kept = instruction->rest == GFX_PRESERVE ? ~field : 0;
  uint32_t signs = instruction->rest == GFX_SIGN_PAD ? ~gfx_ones(start + count) : 0;
  for (int lane = 0; lane < GFX_LANES; lane++) {
    words[lane] = (words[lane] << start & field) | (before[lane] & kept) |
                  (-(words[lane] >> (count - 1) & 1) & signs);
  }
}

// In a mask, inactive lanes get zeros.
static void write_results(gfx_wave *wave, const gfx_instruction *instruction, uint64_t active,
                          gfx_lanes *lanes) {
  const gfx_operand *result = &instruction->result;
  if (instruction->opcode->result == GFX_MASK) {
    gfx_write_scalar(wave, result, gather_mask(lanes->result[0]) & active);
    return;
  }
  gfx_register *to = gfx_vgprs_of(wave, result);
  if (result->part != GFX_DWORD) place_part(instruction, to[0], lanes->result[0]);
  for (int word = 0; word < result->words; word++)
    gfx_write_lanes(active, to[word], lanes->result[word]);
  if (instruction->carry.words)
    gfx_write_scalar(wave, &instruction->carry, gather_mask(lanes->carry) & active);
}

GFX_WIDE bool gfx_execute_lanes(gfx_wave *wave, const gfx_instruction *instruction) {
  const gfx_opcode *opcode = instruction->opcode;
  gfx_lanes lanes;
  copy rooms[3];
  uint64_t active = gfx_active_lanes(wave), written = active;
  lanes.sources[1] = lanes.sources[2] = NULL;
  for (int i = 0; i < 3 && opcode->sources[i] != GFX_NONE; i++) {
    const gfx_operand *source = &instruction->sources[i];
    if (i == 0 && instruction->form == GFX_DPP) {
      for (int word = 0; word < source->words; word++)
        written = gfx_apply_dpp(instruction, active, gfx_vgprs_of(wave, source)[word],
                                rooms->words[word]);
      modify(wave, source, opcode->sources[0], rooms);
      lanes.sources[0] = (const gfx_register *)rooms->words;
    } else if (opcode->traits & GFX_MIXES && source->part != GFX_DWORD) {
      lanes.sources[i] = fetch_half(wave, source, &rooms[i]);
    } else {
      lanes.sources[i] = fetch(wave, source, opcode->sources[i], &rooms[i]);
    }
  }
  compute(wave, instruction, &lanes);
  write_results(wave, instruction, written, &lanes);
  return true;
}

// One half of a packed source, as an operand of its own.
static gfx_operand half_of(const gfx_instruction *instruction, int source, int half) {
  gfx_operand operand = instruction->sources[source];
  int pick = instruction->selects[half] >> source & 1;
  operand.negates = instruction->negates[half] >> source & 1;
  operand.words = 1;
  if (gfx_is_narrow(instruction->opcode->result)) {
    operand.part = (uint8_t)(GFX_WORD_0 + pick);
  } else if (gfx_is_constant(&operand)) {
    operand.constant >>= 32 * pick;
  } else {
    operand.code = (uint16_t)(operand.code + pick);
  }
  return operand;
}

GFX_WIDE bool gfx_execute_packed(gfx_wave *wave, const gfx_instruction *instruction) {
  const gfx_opcode *opcode = instruction->opcode;
  gfx_lanes halves[2];
  copy rooms[3];
  for (int half = 0; half < 2; half++) {
    halves[half].sources[2] = NULL;
    for (int i = 0; i < 3 && opcode->sources[i] != GFX_NONE; i++) {
      gfx_operand operand = half_of(instruction, i, half);
      halves[half].sources[i] = fetch(wave, &operand, opcode->sources[i], &rooms[i]);
    }
    compute(wave, instruction, &halves[half]);
  }
  for (int lane = 0; gfx_is_narrow(opcode->result) && lane < GFX_LANES; lane++)
    halves[0].result[0][lane] |= halves[1].result[0][lane] << 16;
  gfx_register *to = gfx_vgprs_of(wave, &instruction->result);
  for (int word = 0; word < instruction->result.words; word++)
    gfx_write_lanes(gfx_active_lanes(wave), to[word], halves[word].result[0]);
  return true;
}
