// Runs a `hip_program` for four neighbours of a row. The kernels are compiled ahead of time, so
// fusing ops means interpreting them. Every thread takes the same steps, so choosing one is the
// scalar unit's work, and the slots stay in registers.
#ifndef IRGATE_BACKENDS_HIP_KERNELS_PROGRAM_H
#define IRGATE_BACKENDS_HIP_KERNELS_PROGRAM_H

#include "operations.h"

using offsets = several<int32_t, HIP_MAP_WIDTH>;

// One thread's share. Past the end of its row it repeats the last element, and needs no branch.
struct share {
  position row, output;
  offsets columns;
  uint32_t count;  // Of those that are no repeats.

  DEVICE share(const hip_program &program, uint32_t index, position output = {})
      : row(locate(program.space, index)), output(output) {
    uint32_t first = row.along[0] * HIP_MAP_WIDTH;
    UNROLL for (int i = 0; i < HIP_MAP_WIDTH; i++) columns.at[i] =
        least(first + i, program.row_length - 1);
    count = program.row_length - first;
    row.along[0] = 0;
  }

  DEVICE offsets offsets_in(const hip_operand &operand) const {
    int32_t start = offset_of(row, operand.strides) + offset_of(output, operand.output_strides);
    return each([&](int32_t column) { return start + column * operand.strides[0]; }, columns);
  }
};

// A vector is the one thing that the compiler indexes in registers.
struct slots {
  vector<uint32_t, HIP_SLOTS> low[HIP_MAP_WIDTH], high[HIP_MAP_WIDTH];

  DEVICE codes get(uint32_t slot) const {
    codes found;
    UNROLL for (int i = 0; i < HIP_MAP_WIDTH; i++) found.at[i] =
        low[i][slot] | uint64_t(high[i][slot]) << 32;
    return found;
  }

  DEVICE void set(uint32_t slot, const codes &values) {
    UNROLL for (int i = 0; i < HIP_MAP_WIDTH; i++) {
      low[i][slot] = uint32_t(values.at[i]);
      high[i][slot] = uint32_t(values.at[i] >> 32);
    }
  }
};

DEVICE offsets as_offsets(const codes &values) {
  return each([](uint64_t value) { return int32_t(value); }, values);
}

DEVICE void put(const hip_operand &to, const codes &values, const offsets &places) {
  UNROLL for (int i = 0; i < HIP_MAP_WIDTH; i++) {
    if (places.at[i] >= 0)
      store_codes(to, several<int32_t, 1>{places.at[i]}, several<uint64_t, 1>{values.at[i]});
  }
}

DEVICE codes access(const hip_step &step, const hip_operand &operand, const share &mine,
                    const slots &held) {
  bool is_indirect = step.operation == HIP_TAKE || step.operation == HIP_PUT;
  offsets places = is_indirect ? as_offsets(held.get(step.operation == HIP_TAKE ? step.a : step.b))
                               : mine.offsets_in(operand);
  if (step.operation == HIP_OFFSETS)
    return each([&](int32_t place) -> uint64_t { return uint32_t(operand.address + place); },
                places);
  if (step.operation < HIP_STORE) return load_codes(operand, places);
  codes values = held.get(step.a);
  if (is_indirect) {
    put(operand, values, places);
  } else {
    store_codes(operand, places, values);
  }
  return values;
}

// Returns the result of the last step.
DEVICE codes run(const hip_program &program, const share &mine) {
  slots held;
  codes result = {};
  for (uint32_t next = 0; next < program.step_count;) {
    next = __builtin_amdgcn_readfirstlane(next);  // The compiler cannot see that all lanes agree.
    hip_step step = bits_as<hip_step>(*(const chunk *)&program.steps[next++]);
    if (step.operation == HIP_NUMBER) {
      result = {step.detail, step.detail, step.detail, step.detail};
    } else if (step.operation <= HIP_PUT) {
      result = access(step, program.operands[uint32_t(step.detail)], mine, held);
    } else {
      result = held.get(step.a);
      if (step.operation > HIP_SELECT) {
        result = compute(step, result, held.get(step.b));
      } else if (step.operation == HIP_SELECT) {
        result = each([](uint32_t choice, uint64_t a, uint64_t b) { return choice ? a : b; },
                      result, held.get(step.b), held.get(step.c));
      } else if (step.operation == HIP_REPEAT &&
                 in_any_lane(uint32_t(result.at[0] | result.at[1] | result.at[2] | result.at[3]))) {
        next = uint32_t(step.detail);
      }
    }
    held.set(step.result, result);
  }
  return result;
}

#endif
