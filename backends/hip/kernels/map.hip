// Elementwise ops, conversions, strided copies and gathers. A thread takes four neighbours of a
// row, with one load or store for all four wherever the operand's layout allows it.
#include "program.h"

KERNEL __attribute__((amdgpu_waves_per_eu(2))) void map(hip_program program) {
  uint32_t index = group_index() * HIP_THREADS + thread_index();
  if (index < program.space.count) run(program, share(program, index));
}

// A plain copy needs no slots, and so has far more waves in flight.
KERNEL void move(hip_program program) {
  uint32_t index = group_index() * HIP_THREADS + thread_index();
  if (index >= program.space.count) return;
  share mine(program, index);
  const hip_operand &from = program.operands[0], &to = program.operands[1];
  store_codes(to, mine.offsets_in(to), load_codes(from, mine.offsets_in(from)));
}
