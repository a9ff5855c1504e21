// Transposition through LDS, so that both the loads and the stores of a wave are adjacent.
#include "elements.h"

constexpr uint32_t TILE = HIP_TRANSPOSE_TILE, WIDTH = HIP_MAP_WIDTH, ACROSS = TILE / WIDTH;

using codes = several<uint64_t, WIDTH>;
using offsets = several<int32_t, WIDTH>;

// Calls `visit` on each of this thread's runs along axis ALONG, with its line of the tile, and the
// place in that line and offset in memory of each element. Past the end it repeats the last.
template <int ALONG, typename Function>
DEVICE void each_run(const hip_transpose_arguments &arguments, const hip_operand &operand,
                     const position &corner, Function visit) {
  uint32_t length = arguments.sizes[ALONG] - corner.along[ALONG];
  uint32_t line_count = arguments.sizes[1 - ALONG] - corner.along[1 - ALONG];
  uint32_t first = thread_index() % ACROSS * WIDTH;
  offsets places;
  UNROLL for (uint32_t i = 0; i < WIDTH; i++) places.at[i] = least(first + i, length - 1);
  UNROLL for (uint32_t pass = 0; pass < TILE * ACROSS / HIP_THREADS; pass++) {
    uint32_t line = (pass * HIP_THREADS + thread_index()) / ACROSS;
    if (first >= length || line >= line_count) return;
    int32_t start = offset_of(corner, operand.strides) + line * operand.strides[1 - ALONG];
    visit(line, places, each([&](int32_t place) { return start + place; }, places));
  }
}

KERNEL void transpose(hip_transpose_arguments arguments) {
  SHARED uint32_t tile[TILE][TILE + 1];  // The spare word spreads a column over the banks.
  __builtin_assume(arguments.input.bytes <= 4 && arguments.output.bytes <= 4);
  position corner = locate(arguments.tiles, group_index());
  corner.along[0] *= TILE;
  corner.along[1] *= TILE;
  each_run<1>(arguments, arguments.input, corner, [&](uint32_t line, offsets places, offsets at) {
    codes loaded = load_codes(arguments.input, at);
    UNROLL for (uint32_t i = 0; i < WIDTH; i++) tile[line][places.at[i]] = uint32_t(loaded.at[i]);
  });
  synchronize();
  each_run<0>(arguments, arguments.output, corner, [&](uint32_t line, offsets places, offsets at) {
    store_codes(arguments.output, at,
                each([&](int32_t place) -> uint64_t { return tile[place][line]; }, places));
  });
}
