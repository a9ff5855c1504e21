#include "backends/hip/emulator/lanes.h"

#define SIGN 0x80000000U

static void fill(uint32_t *to, uint32_t value) {
  for (int lane = 0; lane < GFX_LANES; lane++) to[lane] = value;
}

static void fetch_word(gfx_wave *wave, const gfx_operand *operand, int word, uint32_t *to) {
  if (operand->code >= GFX_FIRST_VGPR) {
    memcpy(to, gfx_vgpr(wave, operand, word), GFX_LANES * sizeof *to);
  } else {
    fill(to, (uint32_t)(gfx_read_scalar(wave, operand) >> 32 * word));
  }
}

static void change_signs(uint32_t *words, bool clears, bool flips) {
  if (!clears && !flips) return;
  uint32_t kept = clears ? ~SIGN : ~0U, flipped = flips ? SIGN : 0;
  for (int lane = 0; lane < GFX_LANES; lane++) words[lane] = (words[lane] & kept) ^ flipped;
}

static uint32_t part_bits(int part) { return part < GFX_WORD_0 ? 8 : 16; }
static uint32_t part_start(int part) { return part_bits(part) * (part % GFX_WORD_0); }

static void take_part(const gfx_operand *operand, uint32_t *words) {
  uint32_t first = part_start(operand->part), count = part_bits(operand->part);
  for (int lane = 0; lane < GFX_LANES; lane++) {
    words[lane] = operand->extends_sign
                      ? (uint32_t)gfx_signed_bit_field((int32_t)words[lane], first, count)
                      : gfx_bit_field(words[lane], first, count);
  }
}

static void fetch(gfx_wave *wave, const gfx_operand *operand, gfx_type type,
                  uint32_t to[2][GFX_LANES]) {
  if (type == GFX_MASK) {
    uint64_t mask = gfx_read_scalar(wave, operand);
    for (int lane = 0; lane < GFX_LANES; lane++) to[0][lane] = mask >> lane & 1;
    return;
  }
  bool is_wide = operand->words == 2;
  fetch_word(wave, operand, 0, to[0]);
  if (is_wide) fetch_word(wave, operand, 1, to[1]);
  if (operand->part != GFX_DWORD) take_part(operand, to[0]);
  change_signs(to[is_wide], operand->is_absolute, operand->negates);
}

// Inactive lanes get zeros.
static void write_mask(gfx_wave *wave, const gfx_operand *operand, const uint32_t *flags) {
  uint64_t mask = 0;
  for (int lane = 0; lane < GFX_LANES; lane++) mask |= (uint64_t)flags[lane] << lane;
  gfx_write_scalar(wave, operand, mask & gfx_sgpr_pair(wave, GFX_EXEC));
}

static void write_result(gfx_wave *wave, const gfx_instruction *instruction, gfx_lanes *lanes) {
  const gfx_operand *result = &instruction->result;
  uint32_t *low = lanes->result[0];
  if (instruction->opcode->result == GFX_MASK) {
    write_mask(wave, result, low);
  } else if (instruction->opcode->traits & GFX_WRITES_SCALAR) {
    uint64_t active = gfx_sgpr_pair(wave, GFX_EXEC);
    gfx_write_scalar(wave, result, low[active ? __builtin_ctzll(active) : 0]);
  } else {
    for (int lane = 0; result->part != GFX_DWORD && lane < GFX_LANES; lane++) {
      low[lane] = (low[lane] & gfx_ones(part_bits(result->part))) << part_start(result->part);
    }
    for (int word = 0; word < result->words; word++) {
      gfx_write_lanes(wave, gfx_vgpr(wave, result, word), lanes->result[word]);
    }
  }
}

bool gfx_execute_lanes(gfx_wave *wave, const gfx_instruction *instruction) {
  const gfx_opcode *opcode = instruction->opcode;
  gfx_lanes lanes;
  lanes.instruction = instruction;
  lanes.vcc = gfx_sgpr_pair(wave, GFX_VCC);
  for (int i = 0; i < 3 && opcode->sources[i] != GFX_NONE; i++) {
    fetch(wave, &instruction->sources[i], opcode->sources[i], lanes.sources[i]);
  }
  opcode->compute_lanes(&lanes);
  write_result(wave, instruction, &lanes);
  if (opcode->traits & GFX_CARRIES) write_mask(wave, &instruction->carry, lanes.carry);
  return true;
}

bool gfx_execute_packed(gfx_wave *wave, const gfx_instruction *instruction) {
  gfx_lanes halves[2];
  for (int half = 0; half < 2; half++) {
    halves[half].instruction = instruction;
    for (int i = 0; i < 3 && instruction->sources[i].words; i++) {
      uint32_t *source = halves[half].sources[i][0];
      fetch_word(wave, &instruction->sources[i], instruction->selects[half] >> i & 1, source);
      change_signs(source, false, instruction->negates[half] >> i & 1);
    }
    instruction->opcode->compute_lanes(&halves[half]);
  }
  for (int half = 0; half < 2; half++) {
    gfx_write_lanes(wave, gfx_vgpr(wave, &instruction->result, half), halves[half].result[0]);
  }
  return true;
}
