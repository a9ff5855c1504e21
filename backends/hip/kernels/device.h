// What every kernel needs. The kernels use the compiler's builtins, and none of ROCm's headers or
// device libraries, so a plain clang builds them.
#ifndef IRGATE_BACKENDS_HIP_KERNELS_DEVICE_H
#define IRGATE_BACKENDS_HIP_KERNELS_DEVICE_H

#include "arguments.h"

#define DEVICE __attribute__((device, always_inline)) inline
#define SHARED __attribute__((shared, aligned(16)))
#define KERNEL \
  extern "C" __attribute__((global, amdgpu_flat_work_group_size(HIP_THREADS, HIP_THREADS)))
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("nounroll")

template <typename T, int N>
using vector = T __attribute__((ext_vector_type(N)));

using chunk = vector<uint32_t, HIP_CHUNK_BYTES / 4>;

constexpr uint32_t WAVE = 64;

DEVICE uint32_t thread_index() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE uint32_t group_index() { return __builtin_amdgcn_workgroup_id_x(); }

DEVICE bool in_any_lane(bool condition) { return __builtin_amdgcn_ballot_w64(condition) != 0; }

DEVICE void synchronize() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <typename To, typename From>
DEVICE To bits_as(From value) {
  return __builtin_bit_cast(To, value);
}

template <typename T>
DEVICE T least(T a, T b) {
  return a < b ? a : b;
}

DEVICE uint32_t ceil_div(uint32_t a, uint32_t b) { return (a + b - 1) / b; }

template <typename T>
DEVICE T load(uint64_t address) {
  return *(const __attribute__((address_space(1))) T *)address;
}

template <typename T>
DEVICE void store(uint64_t address, T value) {
  *(__attribute__((address_space(1))) T *)address = value;
}

struct position {
  uint32_t along[HIP_MAX_RANK];
};

DEVICE position locate(const hip_space &space, uint32_t index) {
  position at = {};
  UNROLL for (uint32_t d = 0; d < HIP_MAX_RANK; d++) {
    at.along[d] = index;
    if (d + 1 >= space.rank) break;
    const hip_axis &axis = space.axes[d];
    index = (index + uint32_t(uint64_t(index) * axis.multiplier >> 32)) >> axis.shift;
    at.along[d] -= index * axis.size;
  }
  return at;
}

template <typename T>
DEVICE T offset_of(const position &at, const T (&strides)[HIP_MAX_RANK]) {
  T offset = 0;
  UNROLL for (int d = 0; d < HIP_MAX_RANK; d++) offset += T(at.along[d]) * strides[d];
  return offset;
}

#endif
