// Flash attention in fp8. A workgroup takes 128 queries, and walks over the keys 64 at a time with
// a running maximum and sum, so no score ever reaches memory.
//
// Both products are computed transposed. A query is then a column, which lies in just two lanes:
// softmax needs one exchange, and the weights feed the second product straight from registers.
#include "matrix_core.h"

constexpr uint32_t KEY_TILE = 64;
constexpr uint32_t KEY_BLOCKS = KEY_TILE / BLOCK;
constexpr float LOG2_E = 0x1.715476p0f;
constexpr float MINUS_INFINITY = -__builtin_inff();

// Weights are scaled by 2^7 before they are rounded to fp8, which keeps more of them normal.
constexpr float WEIGHT_EXPONENT = 7;

using block = vector<float, BLOCK_REGISTERS>;
using pair = vector<float, 2>;

#define DEFINE_FORMAT(name, suffix)                                     \
  struct name : name##_##name##_core {                                  \
    static DEVICE uint32_t encode(float a, float b, float c, float d) { \
      int low = __builtin_amdgcn_cvt_pk_##suffix##_f32(a, b, 0, false); \
      return __builtin_amdgcn_cvt_pk_##suffix##_f32(c, d, low, true);   \
    }                                                                   \
    static DEVICE vector<float, 4> decode(uint32_t codes) {             \
      pair low = __builtin_amdgcn_cvt_pk_f32_##suffix(codes, false);    \
      pair high = __builtin_amdgcn_cvt_pk_f32_##suffix(codes, true);    \
      return {low[0], low[1], high[0], high[1]};                        \
    }                                                                   \
  }

DEFINE_FORMAT(e4m3, fp8);
DEFINE_FORMAT(e5m2, bf8);

// The key that takes a row of a block. It undoes `block_row`, so that a lane's sixteen scores are
// those of sixteen keys in a row.
DEVICE uint32_t key_of_row(uint32_t row) { return 16 * (row / 4 % 2) + 4 * (row / 8) + row % 4; }

// What the other lane of the same query holds.
DEVICE float from_partner(float value) {
  int partner = (thread_index() % WAVE) ^ BLOCK;
  return bits_as<float>(__builtin_amdgcn_ds_bpermute(4 * partner, bits_as<int>(value)));
}

// A thread's part of a tile of values: some columns of four keys, which it transposes.
template <uint32_t HEAD>
struct staged_values {
  static constexpr uint32_t DOWN = KEY_TILE / 4, WORDS = HEAD * DOWN / HIP_THREADS / 4;
  vector<uint32_t, WORDS> rows[4];

  static DEVICE uint32_t quad() { return thread_index() % DOWN; }
  static DEVICE uint32_t first_column() { return thread_index() / DOWN * 4 * WORDS; }

  // Keys past the last repeat it, and get no weight.
  DEVICE void prefetch(const matrix &from, uint32_t first_key, uint32_t key_count) {
    UNROLL for (uint32_t i = 0; i < 4; i++) {
      uint32_t key = least(first_key + 4 * quad() + i, key_count - 1);
      rows[i] = load<vector<uint32_t, WORDS>>(from.at(key, first_column()));
    }
  }

  DEVICE void commit(tile<HEAD, KEY_TILE> &to) const {
    UNROLL for (uint32_t column = 0; column < 4 * WORDS; column++) {
      uint32_t word = column / 4, interleave = column % 4 < 2 ? 0x05010400 : 0x07030602;
      uint32_t low = __builtin_amdgcn_perm(rows[1][word], rows[0][word], interleave);
      uint32_t high = __builtin_amdgcn_perm(rows[3][word], rows[2][word], interleave);
      ((uint32_t *)&to.at(first_column() + column, quad() / 4))[quad() % 4] =
          __builtin_amdgcn_perm(high, low, column % 2 ? 0x07060302 : 0x05040100);
    }
  }
};

// The mask of one query and a run of keys.
struct staged_mask {
  chunk chunks[4];

  DEVICE void prefetch(uint32_t kind, const matrix &from, uint32_t query, uint32_t key) {
    if (kind == HIP_NO_MASK) return;
    uint32_t byte = kind == HIP_F32_MASK ? 4 * key : key;
    chunks[0] = load<chunk>(from.at(query, byte));
    if (kind != HIP_F32_MASK) return;
    UNROLL for (int i = 1; i < 4; i++) chunks[i] =
        load<chunk>(from.at(query, byte) + i * sizeof(chunk));
  }

  // What it adds to the scores.
  template <typename Format>
  DEVICE block bias(uint32_t kind) const {
    if (kind == HIP_F32_MASK) return bits_as<block>(*this);
    block added = 0;
    if (kind == HIP_FP8_MASK) {
      UNROLL for (int r = 0; r < HIP_MASK_RUN; r++) added[r] =
          Format::decode(chunks[0][r / 4])[r % 4];
    } else if (kind == HIP_BIT_MASK) {
      UNROLL for (int r = 0; r < HIP_MASK_RUN; r++) {
        added[r] = chunks[0][r / 4] >> (r % 4 * 8) & 1 ? 0 : MINUS_INFINITY;
      }
    }
    return added;
  }
};

// One lane's half of a query's softmax. Scores are in natural units until the maximum has been
// taken from them, since a mask of the lowest f32 would overflow in units of log2.
struct softmax {
  float maximum = MINUS_INFINITY, sum = 0;

  // Turns scores into weights, and returns what the earlier weights now count for.
  DEVICE float weigh(block (&scores)[KEY_BLOCKS]) {
    float before = maximum;
    UNROLL for (block &each : scores) {
      UNROLL for (int r = 0; r < BLOCK_REGISTERS; r++) maximum = __builtin_fmaxf(maximum, each[r]);
    }
    maximum = __builtin_fmaxf(maximum, from_partner(maximum));
    float origin = maximum == MINUS_INFINITY ? 0 : maximum;  // All keys so far are hidden.
    float decay = __builtin_amdgcn_exp2f((before - origin) * LOG2_E);
    sum *= decay;
    UNROLL for (block &each : scores) {
      UNROLL for (int r = 0; r < BLOCK_REGISTERS; r++) {
        each[r] = __builtin_amdgcn_exp2f(__builtin_fmaf(each[r] - origin, LOG2_E, WEIGHT_EXPONENT));
        sum += each[r];
      }
    }
    return decay;
  }
};

template <typename Format, uint32_t HEAD>
DEVICE void attention(const hip_attention_arguments &arguments) {
  SHARED tile<KEY_TILE, HEAD> key_tile;
  SHARED tile<HEAD, KEY_TILE> value_tile;
  uint32_t tiles = ceil_div(arguments.query_count, HIP_QUERY_TILE), batch = group_index() / tiles;
  position batch_at = locate(arguments.batch, batch);
  matrix queries(arguments.queries, batch_at), keys(arguments.keys, batch_at);
  matrix values(arguments.values, batch_at), mask(arguments.mask, batch_at);
  uint32_t key_count = arguments.key_count;
  uint32_t last_run = (key_count - 1) / HIP_MASK_RUN * HIP_MASK_RUN;
  float scale = load<float>(arguments.scale);

  uint32_t lane = thread_index() % WAVE, half = lane / BLOCK;
  uint32_t wanted =
      group_index() % tiles * HIP_QUERY_TILE + thread_index() / WAVE * BLOCK + lane % BLOCK;
  uint32_t query = least(wanted, arguments.query_count - 1);
  chunk query_chunks[HEAD / STEP_BYTES];
  UNROLL for (uint32_t step = 0; step < HEAD / STEP_BYTES; step++) {
    query_chunks[step] = load<chunk>(queries.at(query, step * STEP_BYTES + half * HIP_CHUNK_BYTES));
  }

  softmax state;
  block sums[HEAD / BLOCK] = {};
  staged_tile<KEY_TILE, HEAD> next_keys;
  staged_values<HEAD> next_values;
  staged_mask masks[KEY_BLOCKS] = {};
  auto prefetch = [&](uint32_t first_key) {
    next_keys.prefetch(keys, first_key, key_count, 0, HEAD);
    next_values.prefetch(values, first_key, key_count);
  };
  prefetch(0);
  for (uint32_t first_key = 0; first_key < key_count; first_key += KEY_TILE) {
    next_keys.commit(key_tile);
    next_values.commit(value_tile);
    synchronize();  // The tiles are whole.

    // Loads complete in order, so the mask, which is needed first, goes ahead of the next tiles.
    auto first_of_run = [&](uint32_t i) { return first_key + i * BLOCK + half * HIP_MASK_RUN; };
    UNROLL for (uint32_t i = 0; i < KEY_BLOCKS; i++) {
      masks[i].prefetch(arguments.mask_kind, mask, query, least(first_of_run(i), last_run));
    }
    prefetch(first_key + KEY_TILE);

    block scores[KEY_BLOCKS];
    UNROLL for (uint32_t i = 0; i < KEY_BLOCKS; i++) {
      block products = 0;
      UNROLL for (uint32_t step = 0; step < HEAD / STEP_BYTES; step++) {
        chunk key_chunk = key_tile.operand(i * BLOCK + key_of_row(lane % BLOCK), step, lane);
        products = Format::multiply_add(key_chunk, query_chunks[step], products);
      }
      block bias = masks[i].bias<Format>(arguments.mask_kind);
      scores[i] = __builtin_elementwise_fma(products, block(scale), bias);
      if (first_key + KEY_TILE <= key_count) continue;
      UNROLL for (uint32_t r = 0; r < BLOCK_REGISTERS; r++) {
        scores[i][r] = first_of_run(i) + r < key_count ? scores[i][r] : MINUS_INFINITY;
      }
    }

    float decay = state.weigh(scores);
    UNROLL for (block &each : sums) each *= decay;
    UNROLL for (uint32_t i = 0; i < KEY_BLOCKS; i++) {
      const block &w = scores[i];
      chunk weights;
      UNROLL for (int r = 0; r < BLOCK_REGISTERS; r += 4) {
        weights[r / 4] = Format::encode(w[r], w[r + 1], w[r + 2], w[r + 3]);
      }
      UNROLL for (uint32_t j = 0; j < HEAD / BLOCK; j++) {
        chunk value_chunk = value_tile.operand(j * BLOCK + lane % BLOCK, i, lane);
        sums[j] = Format::multiply_add(value_chunk, weights, sums[j]);
      }
    }
    synchronize();  // The tiles are free.
  }

  // A query that sees no key gets 0 * infinity: NaN.
  float inverse = __builtin_amdgcn_rcpf(state.sum + from_partner(state.sum));
  if (wanted >= arguments.query_count) return;
  uint64_t row = arguments.output + 4 * uint64_t((batch * arguments.query_count + wanted) * HEAD);
  UNROLL for (uint32_t j = 0; j < HEAD / BLOCK; j++) {
    UNROLL for (uint32_t r = 0; r < BLOCK_REGISTERS; r += 4) {
      vector<float, 4> four = {sums[j][r], sums[j][r + 1], sums[j][r + 2], sums[j][r + 3]};
      store(row + 4 * (j * BLOCK + block_row(lane, r)), four * inverse);
    }
  }
}

#define DEFINE_ATTENTION(format, head)                                             \
  KERNEL __attribute__((amdgpu_waves_per_eu(2))) void attention_##format##_##head( \
      hip_attention_arguments arguments) {                                         \
    attention<format, head>(arguments);                                            \
  }

DEFINE_ATTENTION(e4m3, 64)
DEFINE_ATTENTION(e4m3, 128)
DEFINE_ATTENTION(e5m2, 64)
DEFINE_ATTENTION(e5m2, 128)
