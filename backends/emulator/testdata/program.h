// What a program in HIP's language needs, without ROCm's headers.
#ifndef IRGATE_BACKENDS_EMULATOR_TESTDATA_PROGRAM_H
#define IRGATE_BACKENDS_EMULATOR_TESTDATA_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

#define BOTH __attribute__((host, device))
#define DEVICE __attribute__((device))
#define KERNEL __attribute__((global)) void
#define SHARED __attribute__((shared))

template <typename T, int N>
using vector = T __attribute__((ext_vector_type(N)));

struct dim3 {
  uint32_t x, y, z;
  dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};

extern "C" {
int __hipPushCallConfiguration(dim3 groups, dim3 threads, size_t lds_bytes = 0,
                               void *stream = nullptr);
int hipLaunchKernel(const void *kernel, dim3 groups, dim3 threads, void **parameters,
                    size_t lds_bytes, void *stream);
int hipMallocManaged(void **out_buffer, size_t size, unsigned flags);
int hipFree(void *buffer);
int hipDeviceSynchronize();
int hipMemcpyToSymbol(const void *variable, const void *from, size_t size, size_t offset, int kind);

// Those of semantics_test.c.
uint64_t draw_bits();
void expect_equal(const char *what, int index, uint64_t found, uint64_t expected);
}

template <typename T>
struct managed {
  T *at;
  explicit managed(size_t count) { hipMallocManaged((void **)&at, count * sizeof(T), 1); }
  ~managed() { hipFree(at); }
};

inline void finish(const char *what) { expect_equal(what, -1, hipDeviceSynchronize(), 0); }

DEVICE inline uint32_t thread_index() { return __builtin_amdgcn_workitem_id_x(); }

#endif
