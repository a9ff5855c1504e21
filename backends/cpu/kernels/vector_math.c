// Elementary functions, from SLEEF, each within 1 ULP.
//
// Only those that hold that bound over the whole range are here. SLEEF's hyperbolic functions and
// log1p overflow early, so special.c takes them from the C library.
#include <sleef.h>

#include "backends/cpu/kernels/define.h"

#if defined(__AVX512F__)
typedef __m512 vector_F32;
typedef __m512d vector_F64;
#define SLEEF_F32(name) Sleef_##name##f16_u10avx512f
#define SLEEF_F64(name) Sleef_##name##d8_u10avx512f
#elif defined(__AVX2__)
typedef __m256 vector_F32;
typedef __m256d vector_F64;
#define SLEEF_F32(name) Sleef_##name##f8_u10avx2
#define SLEEF_F64(name) Sleef_##name##d4_u10avx2
#elif defined(__SSE2__)
typedef __m128 vector_F32;
typedef __m128d vector_F64;
#define SLEEF_F32(name) Sleef_##name##f4_u10sse2
#define SLEEF_F64(name) Sleef_##name##d2_u10sse2
#elif defined(__aarch64__)
typedef float32x4_t vector_F32;
typedef float64x2_t vector_F64;
#define SLEEF_F32(name) Sleef_##name##f4_u10advsimd
#define SLEEF_F64(name) Sleef_##name##d2_u10advsimd
#else
typedef float vector_F32;
typedef double vector_F64;
#define SLEEF_F32(name) Sleef_##name##f_u10
#define SLEEF_F64(name) Sleef_##name##_u10
#endif

// The last elements go through the same function as the rest, so that a result does not depend on
// where its block ends.
#define DEFINE_MATH(opcode, T, name)                                                  \
  static inline void opcode##_##T##_vector(char *out, const char *in, size_t bytes) { \
    vector_##T operand = {0};                                                         \
    memcpy(&operand, in, bytes);                                                      \
    vector_##T result = SLEEF_##T(name)(operand);                                     \
    memcpy(out, &result, bytes);                                                      \
  }                                                                                   \
  CPU_KERNEL(opcode##_##T) {                                                          \
    const char *in = first;                                                           \
    size_t bytes = count * sizeof(cpu_##T);                                           \
    size_t at = 0;                                                                    \
    for (; at + sizeof(vector_##T) <= bytes; at += sizeof(vector_##T))                \
      opcode##_##T##_vector((char *)out + at, in + at, sizeof(vector_##T));           \
    /* A copy of a known size is no call. */                                          \
    if (bytes - at == sizeof(cpu_##T)) {                                              \
      opcode##_##T##_vector((char *)out + at, in + at, sizeof(cpu_##T));              \
      return;                                                                         \
    }                                                                                 \
    if (at < bytes) opcode##_##T##_vector((char *)out + at, in + at, bytes - at);     \
  }
#define INSTALL_MATH(opcode, T, name) kernels->op[IRG_OP_##opcode][IRG_##T] = opcode##_##T;

// clang-format off
#define MATH_OPS(X, T) \
  X(EXPONENTIAL_MINUS_ONE, T, expm1) X(CBRT, T, cbrt) \
  X(SINE, T, sin) X(COSINE, T, cos) X(TAN, T, tan) \
  X(ASIN, T, asin) X(ACOS, T, acos) X(ATAN, T, atan)

// The last four are in vector_fitted.c for f32.
#define ALL_OPS(X) \
  MATH_OPS(X, F32) MATH_OPS(X, F64) \
  X(EXPONENTIAL, F64, exp) X(LOG, F64, log) X(TANH, F64, tanh) X(ERF, F64, erf)

ALL_OPS(DEFINE_MATH)

void CPU_INSTALLER(math)(cpu_kernels *kernels) {
  ALL_OPS(INSTALL_MATH)
}
// clang-format on
