// The f32 functions that neural networks spend their time in, as loops that the compiler
// vectorises. Each is within 1 ULP. Most work in f64, where the only error that counts is that of a
// fit.
#include "backends/cpu/kernels/define.h"

#ifdef __FP_FAST_FMA
#define MULTIPLY_ADD fma
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

CPU_INLINED double quintic(const double *c, double t) {
  double square = t * t;
  double high = MULTIPLY_ADD(MULTIPLY_ADD(c[5], t, c[4]), square, MULTIPLY_ADD(c[3], t, c[2]));
  return MULTIPLY_ADD(high, square, MULTIPLY_ADD(c[1], t, c[0]));
}

// P(t) / Q(t), with the least relative error over its range.
typedef struct {
  double p[6], q[6];
} rational;

// tanh(x) / x, of x^2, up to 9.25. The error is 5e-11.
static const rational tanh_fit = {
    {0.999999999949674, 0.1409080290326215, 0.004414743416891125, 4.1984806871583385e-05,
     1.0951695828413648e-07, 3.57102430419747e-11},
    {1, 0.4742413618229421, 0.02916186499662428, 0.0004986780951841029, 2.5770054457133896e-06,
     2.8896991643704555e-09}};
// erf(x) / x, of x^2, up to 4. The error is 2.5e-8.
static const rational erf_fit = {
    {1.1283791393200537, 0.19354549841264193, 0.05310180805629185, 0.003883364520599955,
     0.0002845666785628381, 1.9867828523547135e-06},
    {1, 0.5048577874925817, 0.11535018464880652, 0.015207291199591313, 0.001185576753908713,
     3.7420221410020856e-05}};
// erfc(x) exp(x^2), of x, up to 10.25. The error is 2e-9.
static const rational erfc_fit = {
    {1.0000000021496114, 1.1880796808426564, 0.6810418221232339, 0.20579462673561302,
     0.02809771035075339, -5.374248724561604e-08},
    {1, 2.3164590786942423, 2.294882005461185, 1.231112361513388, 0.3648418603950991,
     0.04979771273679548}};
// erf_inv(x) / x, of -log(1 - x^2), up to 16. The error is 1.3e-8.
static const rational erf_inverse_fit = {
    {0.8862269371378311, 0.306542973944266, 0.059589597431460715, 0.007765633666448122,
     0.0006438946900215851, 2.431132597632408e-05},
    {1, 0.08409768848548306, 0.03218925654447211, 0.001877083364738506, 0.0001795281049699524,
     1.2907502829764825e-06}};

CPU_INLINED double scaled(const rational *fit, double t, double factor) {
  return factor * quintic(fit->p, t) / quintic(fit->q, t);
}

// On the bits, since a compiler turns a choice between floats into one for each later use.
CPU_INLINED float at_most(float x, float limit) {
  int32_t magnitude = (int32_t)cpu_bits_F32(fabsf(x));
  int32_t ceiling = (int32_t)cpu_bits_F32(limit) | (isnan(x) ? INT32_MAX : 0);
  return copysignf(cpu_from_bits_F32((uint32_t)IRG_MIN(magnitude, ceiling)), x);
}

// For |x| < 700, or a NaN that came from f32. The error is 3e-9.
CPU_INLINED double coarse_exp(double x) {
  // (2^r - 1) / r, for |r| up to a half.
  static const double fit[] = {0.6931472067028329,  0.24022650922289554,   0.05550327226669895,
                               0.00961805667843204, 0.0013400428177711937, 0.00015461444724808513};
  const double shifter = 0x1.8p52;
  double exponent = x * M_LOG2E, shifted = exponent + shifter, r = exponent - (shifted - shifter);
  double power = MULTIPLY_ADD(quintic(fit, r), r, 1);
  return cpu_from_bits_F64(cpu_bits_F64(power) + (cpu_bits_F64(shifted) << 52));
}

// For a positive, normal x = 2^e m, by the series of 2 atanh((m - 1) / (m + 1)). The error is
// 5e-11.
CPU_INLINED double coarse_log(double x) {
  static const double series[] = {2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11};
  uint64_t exponent = (cpu_bits_F64(x) + cpu_bits_F64(1) - cpu_bits_F64(M_SQRT1_2)) >> 52;
  double m = cpu_from_bits_F64(cpu_bits_F64(x) - (exponent << 52) + cpu_bits_F64(1));
  double e = cpu_from_bits_F64(cpu_bits_F64(0x1p52) | exponent) - (0x1p52 + 1023);
  double s = (m - 1) / (m + 1);
  return MULTIPLY_ADD(e, M_LN2, s * quintic(series, s * s));
}

#ifdef __FP_FAST_FMAF
// With fused multiply-adds f32 is precise enough, and twice as quick. This is exp(x) over a power
// of two, whose exponent goes to the low bits of `out_exponent`.
CPU_INLINED float reduced_exponential(float x, uint32_t *out_exponent) {
  const float shifter = 0x1.8p23F;
  float shifted = fmaf(x, 0x1.715476p0F, shifter);
  float n = shifted - shifter;
  float r = fmaf(n, -0x1.7f7d1cp-20F, fmaf(n, -0x1.62e4p-1F, x));
  float p = fmaf(0x1.6a23ecp-10F, r, 0x1.123a0cp-7F);
  p = fmaf(fmaf(fmaf(p, r, 0x1.5558f2p-5F), r, 0x1.555492p-3F), r, 0x1.fffffcp-2F);
  *out_exponent = cpu_bits_F32(shifted);
  return 1 + fmaf(p, r * r, r);
}

CPU_INLINED float exponential(float x) {
  uint32_t exponent = 0;
  // An underflow is slow on some processors.
  float p = reduced_exponential(x > 89 ? 89 : x < -104 ? 0 : x, &exponent);
  // Two factors reach the subnormals, and infinity, with one rounding.
  uint32_t power = exponent << 23, half = (exponent >> 1) << 23;
  p = p * cpu_from_bits_F32(half + cpu_bits_F32(1)) *
      cpu_from_bits_F32(power - half + cpu_bits_F32(1));
  return x < -104 ? 0 : p;
}

// Most results are normal or zero, which takes less care and gives the same bits.
CPU_KERNEL(EXPONENTIAL_F32) {
  const float *in = first;
  float *results = out;
  int needs_care = 0;
  for (int i = 0; i < count; i++) {
    uint32_t exponent = 0;
    float p = reduced_exponential(in[i], &exponent);
    results[i] = in[i] < -104 ? 0 : cpu_from_bits_F32(cpu_bits_F32(p) + (exponent << 23));
    needs_care |= !(in[i] < -104) & !(fabsf(in[i]) < 87);
  }
  for (int i = 0; needs_care && i < count; i++) results[i] = exponential(in[i]);
}
#else
CPU_UNARY(EXPONENTIAL_F32, float, float, coarse_exp(at_most(a, 110)))
#endif

// `result` is right if x is positive and finite.
CPU_INLINED float logarithm_or_edge(float x, float result) {
  result = x < INFINITY ? result : x;
  result = x < 0 ? NAN : result;
  return x == 0 ? -INFINITY : result;
}

CPU_INLINED float log_plus_one(float x) {
  float result = logarithm_or_edge(1 + x, (float)coarse_log(1.0 + x));
  return fabsf(x) < 0x1p-28F ? x : result;
}

CPU_INLINED float power(float x, float y) {
  double product = y * coarse_log(fabsf(x));
  float edge = y * logarithm_or_edge(fabsf(x), 0);  // Not 0 if x is 0, or either is not finite.
  float result = (float)coarse_exp(fabs(product) > 110 ? copysign(110, product) : product);
  result = edge == INFINITY ? INFINITY : result;
  result = edge == -INFINITY ? 0 : result;
  bool is_integer = nearbyintf(y) == y;
  bool is_odd = is_integer & (nearbyintf(y / 2) != y / 2);
  result = is_odd ? copysignf(result, x) : result;
  result = isunordered(x, y) | ((x < 0) & (x > -INFINITY) & !is_integer) ? NAN : result;
  return (y == 0) | (x == 1) | ((x == -1) & (fabsf(y) == INFINITY)) ? 1 : result;
}

CPU_INLINED float hyperbolic_tangent(float operand) {
  double x = operand;
  float result = (float)scaled(&tanh_fit, x * x, x);
  return fabsf(operand) > 9.25F ? copysignf(1, operand) : result;
}

CPU_INLINED float error_function(float operand) {
  double x = operand;
  float result = (float)scaled(&erf_fit, x * x, x);
  return fabsf(operand) >= 4 ? copysignf(1, operand) : at_most(result, 1);
}

// In one loop the chain would be too long for a processor to overlap with the next element's.
CPU_KERNEL(ERFC_F32) {
  enum { PIECE = 128 };
  for (int at = 0; at < count; at += PIECE) {
    const float *in = (const float *)first + at;
    float *results = (float *)out + at;
    int size = IRG_MIN(count - at, PIECE);
    double x[PIECE], tails[PIECE];
    for (int i = 0; i < size; i++) x[i] = fabsf(at_most(in[i], 10.25F));
    for (int i = 0; i < size; i++) tails[i] = coarse_exp(-x[i] * x[i]);
    for (int i = 0; i < size; i++) tails[i] = scaled(&erfc_fit, x[i], tails[i]);
    for (int i = 0; i < size; i++) results[i] = in[i] < 0 ? 2 - (float)tails[i] : (float)tails[i];
  }
}

CPU_INLINED float inverse_error(float operand) {
  double x = operand;
  float result = (float)scaled(&erf_inverse_fit, -coarse_log((1 - x) * (1 + x)), x);
  result = fabsf(operand) < 1 ? result : NAN;
  return fabsf(operand) == 1 ? operand * INFINITY : result;
}

// clang-format off
#define FITTED_OPS(X) \
  X(UNARY,  LOG,          F32, F32, logarithm_or_edge(a, (float)coarse_log(a))) \
  X(UNARY,  LOG_PLUS_ONE, F32, F32, log_plus_one(a)) \
  X(BINARY, POWER,        F32, F32, power(a, b)) \
  X(UNARY,  TANH,         F32, F32, hyperbolic_tangent(a)) \
  X(UNARY,  ERF,          F32, F32, error_function(a)) \
  X(UNARY,  ERF_INV,      F32, F32, inverse_error(a))

FITTED_OPS(CPU_DEFINE_OP)

void CPU_INSTALLER(fitted)(cpu_kernels *kernels) {
  FITTED_OPS(CPU_INSTALL_OP)
  kernels->op[IRG_OP_EXPONENTIAL][IRG_F32] = EXPONENTIAL_F32;
  kernels->op[IRG_OP_ERFC][IRG_F32] = ERFC_F32;
}
// clang-format on
