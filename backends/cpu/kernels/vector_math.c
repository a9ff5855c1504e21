// Elementary functions, each within 1 ULP. Those that neural networks spend their time in are our
// own in f32, and the rest are SLEEF's.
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

#ifdef __FP_FAST_FMAF
#define MULTIPLY_ADD fma

// exp(x) = 2^n exp(r), with a minimax polynomial for |r| <= ln(2) / 2.
static inline float exponential(float x) {
  const float shifter = 0x1.8p23F;
  float bounded = x > 89 ? 89 : x < -104 ? 0 : x;  // An underflow is slow on some processors.
  float shifted = fmaf(bounded, 0x1.715476p0F, shifter);
  float n = shifted - shifter;
  float r = fmaf(n, -0x1.7f7d1cp-20F, fmaf(n, -0x1.62e4p-1F, bounded));
  float p = fmaf(0x1.6a23ecp-10F, r, 0x1.123a0cp-7F);
  p = fmaf(fmaf(fmaf(p, r, 0x1.5558f2p-5F), r, 0x1.555492p-3F), r, 0x1.fffffcp-2F);
  p = 1 + fmaf(p, r * r, r);
  // Two factors reach the subnormals, and infinity, with one rounding.
  uint32_t power = cpu_bits_F32(shifted) << 23;
  uint32_t half = (cpu_bits_F32(shifted) >> 1) << 23;
  p = p * cpu_from_bits_F32(half + cpu_bits_F32(1)) *
      cpu_from_bits_F32(power - half + cpu_bits_F32(1));
  return x < -104 ? 0 : p;
}
CPU_UNARY(EXPONENTIAL_F32, float, float, exponential(a))
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
DEFINE_MATH(UNARY, EXPONENTIAL, F32, F32, SLEEF_F32(exp)(a))
#endif

// x P(x^2) / Q(x^2), fitted for least relative error up to where the function rounds to 1. In f64
// the only error that counts is the fit's.
typedef struct {
  float limit;
  double p[6], q[6];
} odd_rational;

CPU_INLINED double quintic(const double *c, double t) {
  double square = t * t;
  double high = MULTIPLY_ADD(MULTIPLY_ADD(c[5], t, c[4]), square, MULTIPLY_ADD(c[3], t, c[2]));
  return MULTIPLY_ADD(high, square, MULTIPLY_ADD(c[1], t, c[0]));
}

CPU_INLINED float saturating(const odd_rational *fit, float operand) {
  double x = fabsf(operand) > fit->limit ? copysignf(fit->limit, operand) : operand;
  return (float)(x * quintic(fit->p, x * x) / quintic(fit->q, x * x));
}

static const odd_rational tanh_fit = {
    9.25F,  // The error is 5e-11.
    {0.999999999949674, 0.1409080290326215, 0.004414743416891125, 4.1984806871583385e-05,
     1.0951695828413648e-07, 3.57102430419747e-11},
    {1, 0.4742413618229421, 0.02916186499662428, 0.0004986780951841029, 2.5770054457133896e-06,
     2.8896991643704555e-09}};
static const odd_rational erf_fit = {
    4,  // The error is 2.5e-8.
    {1.1283791393200537, 0.19354549841264193, 0.05310180805629185, 0.003883364520599955,
     0.0002845666785628381, 1.9867828523547135e-06},
    {1, 0.5048577874925817, 0.11535018464880652, 0.015207291199591313, 0.001185576753908713,
     3.7420221410020856e-05}};
CPU_UNARY(TANH_F32, float, float, saturating(&tanh_fit, a))
CPU_UNARY(ERF_F32, float, float,
          fabsf(a) >= erf_fit.limit ? copysignf(1, a) : saturating(&erf_fit, a))

// clang-format off
#define MATH_OPS(X, T) \
  X(UNARY,  EXPONENTIAL_MINUS_ONE, T, T, SLEEF_##T(expm1)(a)) \
  X(UNARY,  LOG,                   T, T, SLEEF_##T(log)(a)) \
  X(UNARY,  SINE,                  T, T, SLEEF_##T(sin)(a)) \
  X(UNARY,  COSINE,                T, T, SLEEF_##T(cos)(a)) \
  X(UNARY,  TAN,                   T, T, SLEEF_##T(tan)(a)) \
  X(UNARY,  ASIN,                  T, T, SLEEF_##T(asin)(a)) \
  X(UNARY,  ACOS,                  T, T, SLEEF_##T(acos)(a)) \
  X(UNARY,  ATAN,                  T, T, SLEEF_##T(atan)(a)) \
  X(UNARY,  CBRT,                  T, T, SLEEF_##T(cbrt)(a))

#define ALL_OPS(X) \
  MATH_OPS(X, F32) MATH_OPS(X, F64) \
  X(UNARY,  EXPONENTIAL, F64, F64, SLEEF_F64(exp)(a)) \
  X(UNARY,  TANH,        F64, F64, SLEEF_F64(tanh)(a)) \
  X(UNARY,  ERF,         F64, F64, SLEEF_F64(erf)(a)) \
  X(BINARY, POWER,       F32, F32, SLEEF_F32(pow)(a, b))

ALL_OPS(DEFINE_MATH)

void CPU_INSTALLER(math)(cpu_kernels *kernels) {
  ALL_OPS(CPU_INSTALL_OP)
  kernels->op[IRG_OP_EXPONENTIAL][IRG_F32] = EXPONENTIAL_F32;
  kernels->op[IRG_OP_TANH][IRG_F32] = TANH_F32;
  kernels->op[IRG_OP_ERF][IRG_F32] = ERF_F32;
}
// clang-format on
