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
#define DEFINE_MATH(arity, opcode, T, R, expression)                                         \
  static inline void opcode##_##T##_vector(char *out, const char *first, const char *second, \
                                           size_t bytes) {                                   \
    vector_##T a = {0};                                                                      \
    vector_##T b = {0};                                                                      \
    memcpy(&a, first, bytes);                                                                \
    memcpy(&b, second, bytes);                                                               \
    vector_##T result = expression;                                                          \
    memcpy(out, &result, bytes);                                                             \
  }                                                                                          \
  CPU_KERNEL(opcode##_##T) {                                                                 \
    const char *a = first;                                                                   \
    const char *b = arity##_SECOND;                                                          \
    size_t bytes = count * sizeof(cpu_##T);                                                  \
    size_t at = 0;                                                                           \
    for (; at + sizeof(vector_##T) <= bytes; at += sizeof(vector_##T)) {                     \
      opcode##_##T##_vector((char *)out + at, a + at, b + at, sizeof(vector_##T));           \
    }                                                                                        \
    if (at < bytes) opcode##_##T##_vector((char *)out + at, a + at, b + at, bytes - at);     \
  }
#define UNARY_SECOND first
#define BINARY_SECOND second

// clang-format off
#define MATH_OPS(X, T) \
  X(UNARY,  EXPONENTIAL,           T, T, SLEEF_##T(exp)(a)) \
  X(UNARY,  EXPONENTIAL_MINUS_ONE, T, T, SLEEF_##T(expm1)(a)) \
  X(UNARY,  LOG,                   T, T, SLEEF_##T(log)(a)) \
  X(UNARY,  SINE,                  T, T, SLEEF_##T(sin)(a)) \
  X(UNARY,  COSINE,                T, T, SLEEF_##T(cos)(a)) \
  X(UNARY,  TAN,                   T, T, SLEEF_##T(tan)(a)) \
  X(UNARY,  TANH,                  T, T, SLEEF_##T(tanh)(a)) \
  X(UNARY,  ASIN,                  T, T, SLEEF_##T(asin)(a)) \
  X(UNARY,  ACOS,                  T, T, SLEEF_##T(acos)(a)) \
  X(UNARY,  ATAN,                  T, T, SLEEF_##T(atan)(a)) \
  X(UNARY,  CBRT,                  T, T, SLEEF_##T(cbrt)(a)) \
  X(UNARY,  ERF,                   T, T, SLEEF_##T(erf)(a))

#define ALL_OPS(X) \
  MATH_OPS(X, F32) MATH_OPS(X, F64) \
  X(BINARY, POWER, F32, F32, SLEEF_F32(pow)(a, b))

ALL_OPS(DEFINE_MATH)

void CPU_INSTALLER(math)(cpu_kernels *kernels) {
  ALL_OPS(CPU_INSTALL_OP)
}
// clang-format on
