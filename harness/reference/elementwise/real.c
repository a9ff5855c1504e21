// Floats of every type, computed in double. That is more than twice as wide as f32, so rounding a
// sum, product, quotient or root of the narrower types once more gives the correctly rounded one.
#include <math.h>

#include "reference/elementwise/kernel.h"
#include "reference/math/complex_math.h"
#include "reference/math/exponential.h"
#include "reference/math/special.h"
#include "tensor/float_codec.h"

// IEEE 754's: a NaN wins, and -0 is less than +0.
static double maximum(double x, double y) {
  double ordered = irg_real_of(irg_bits_of(x > y ? x : y) & irg_bits_of(y > x ? y : x));
  return isnan(x) ? x : isnan(y) ? y : ordered;
}

static double minimum(double x, double y) {
  double ordered = irg_real_of(irg_bits_of(x < y ? x : y) | irg_bits_of(y < x ? y : x));
  return isnan(x) ? x : isnan(y) ? y : ordered;
}

static double next_after(irg_element element, double from, double toward) {
  uint64_t code = irg_float_encode(element, from);
  from = irg_float_decode(element, code);
  toward = irg_float_round(element, toward);
  if (isunordered(from, toward)) return NAN;
  if (from == toward) return toward;
  if (from == 0) return copysign(irg_float_decode(element, 1), toward);
  if ((from < toward) == (from > 0)) return irg_float_decode(element, code + 1);
  // Some formats have a NaN where -0 would be.
  bool reaches_zero = irg_float_ordinal(element, code) == -1;
  return reaches_zero ? -0.0 : irg_float_decode(element, code - 1);
}

// As if on the bits of the declared type: its subnormals round at a fixed place, and with no
// mantissa left, a tie goes to the even exponent.
static double round_mantissa(irg_element element, int kept, double x) {
  double smallest = irg_float_smallest_normal(element);
  if (kept >= irg_elements[element].mantissa_bits) return irg_float_round(element, x);
  if (fabs(x) < smallest) return ldexp(nearbyint(ldexp(x / smallest, kept)), -kept) * smallest;
  int dropped = irg_elements[IRG_F64].mantissa_bits - kept;
  uint64_t bits = irg_bits_of(x);
  uint64_t below_half = (UINT64_C(1) << (dropped - 1)) - 1;
  bits = (bits + below_half + (bits >> dropped & 1)) >> dropped << dropped;
  return irg_float_round(element, irg_real_of(bits));
}

static void loop_reduce_precision(const irg_block_function *kernel, const irg_block *const *in,
                                  irg_block *restrict out, int count) {
  int exponent_bits = (int)irg_op_integer(kernel->op, IRG_ATTR_EXPONENT_BITS);
  int mantissa_bits = (int)irg_op_integer(kernel->op, IRG_ATTR_MANTISSA_BITS);
  bool narrows = exponent_bits < irg_elements[kernel->operand].exponent_bits;
  int bias = narrows ? (1 << (exponent_bits - 1)) - 1 : 0;
  double too_large = narrows ? ldexp(1, bias + 1) : INFINITY;
  double smallest = narrows ? ldexp(1, 1 - bias) : 0;
  for (int i = 0; i < count; i++) {
    double x = in[0]->reals[i];
    // Without a mantissa, a NaN cannot be told from infinity.
    if (isnan(x) && mantissa_bits == 0) x = INFINITY;
    if (!isnan(x)) x = round_mantissa(kernel->operand, mantissa_bits, x);
    if (fabs(x) >= too_large) x = copysign(INFINITY, x);
    if (fabs(x) < smallest) x = copysign(0, x);
    out->reals[i] = x;
  }
}

static void loop_exponential(const irg_block_function *kernel, const irg_block *const *in,
                             irg_block *restrict out, int count) {
  if (kernel->operand != IRG_F64) {
    irg_exponentials(in[0]->reals, count, out->reals);
    return;
  }
  for (int i = 0; i < count; i++) out->reals[i] = exp(in[0]->reals[i]);
}

static void loop_erfc(const irg_block_function *kernel, const irg_block *const *in,
                      irg_block *restrict out, int count) {
  _Static_assert((int)IRG_LANES <= (int)IRG_MOST_AT_ONCE, "a block is taken at once");
  if (kernel->operand != IRG_F64) {
    irg_error_complements(in[0]->reals, count, out->reals);
    return;
  }
  for (int i = 0; i < count; i++) out->reals[i] = erfc(in[0]->reals[i]);
}

// X(opcode, accuracy, the member of the block that results go to, expression)
// clang-format off
#define REAL_LOOPS(X) \
  X(ABS,                   EXACT,   reals, fabs(x)) \
  X(ACOS,                  LIBRARY, reals, acos(x)) \
  X(ACOSH,                 LIBRARY, reals, acosh(x)) \
  X(ADD,                   BASIC,   reals, x + y) \
  X(ASIN,                  LIBRARY, reals, asin(x)) \
  X(ASINH,                 LIBRARY, reals, asinh(x)) \
  X(ATAN,                  LIBRARY, reals, atan(x)) \
  X(ATAN2,                 LIBRARY, reals, atan2(x, y)) \
  X(ATANH,                 LIBRARY, reals, atanh(x)) \
  X(BESSEL_I1E,            LIBRARY, reals, irg_bessel_i1e(x)) \
  X(CBRT,                  LIBRARY, reals, cbrt(x)) \
  X(CEIL,                  EXACT,   reals, ceil(x)) \
  X(CLAMP,                 EXACT,   reals, minimum(maximum(y, x), z)) \
  X(COMPLEX,               EXACT,   complexes, irg_complex(x, y)) \
  X(CONJ,                  EXACT,   reals, x) \
  X(COSH,                  LIBRARY, reals, cosh(x)) \
  X(COSINE,                LIBRARY, reals, cos(x)) \
  X(DIGAMMA,               LIBRARY, reals, irg_digamma(x)) \
  X(DIVIDE,                DIVIDER, reals, x / y) \
  X(ERF,                   LIBRARY, reals, erf(x)) \
  X(ERF_INV,               LIBRARY, reals, irg_erf_inv(x)) \
  X(EXPONENTIAL_MINUS_ONE, LIBRARY, reals, expm1(x)) \
  X(FLOOR,                 EXACT,   reals, floor(x)) \
  X(IMAG,                  EXACT,   reals, 0) \
  X(IS_FINITE,             EXACT,   bits,  isfinite(x) != 0) \
  X(IS_INF,                EXACT,   bits,  isinf(x) != 0) \
  X(IS_NEG_INF,            EXACT,   bits,  x == -INFINITY) \
  X(IS_POS_INF,            EXACT,   bits,  x == INFINITY) \
  X(LGAMMA,                LIBRARY, reals, irg_lgamma(x)) \
  X(LOG,                   LIBRARY, reals, log(x)) \
  X(LOG_PLUS_ONE,          LIBRARY, reals, log1p(x)) \
  X(LOGISTIC,              LIBRARY, reals, irg_logistic(x)) \
  X(MAXIMUM,               EXACT,   reals, maximum(x, y)) \
  X(MINIMUM,               EXACT,   reals, minimum(x, y)) \
  X(MULTIPLY,              BASIC,   reals, x * y) \
  X(NEGATE,                EXACT,   reals, -x) \
  X(NEXT_AFTER,            EXACT,   reals, next_after(kernel->operand, x, y)) \
  X(POLYGAMMA,             LIBRARY, reals, irg_polygamma(x, y)) \
  X(POWER,                 LIBRARY, reals, pow(x, y)) \
  X(REAL,                  EXACT,   reals, x) \
  X(REMAINDER,             EXACT,   reals, fmod(x, y)) \
  X(ROUND_NEAREST_AFZ,     EXACT,   reals, round(x)) \
  X(ROUND_NEAREST_EVEN,    EXACT,   reals, nearbyint(x)) \
  X(RSQRT,                 DIVIDER, reals, 1 / sqrt(x)) \
  X(SIGN,                  EXACT,   reals, x == 0 || isnan(x) ? x : copysign(1, x)) \
  X(SINE,                  LIBRARY, reals, sin(x)) \
  X(SINH,                  LIBRARY, reals, sinh(x)) \
  X(SQRT,                  DIVIDER, reals, sqrt(x)) \
  X(SQUARE,                BASIC,   reals, x * x) \
  X(SUBTRACT,              BASIC,   reals, x - y) \
  X(TAN,                   LIBRARY, reals, tan(x)) \
  X(TANH,                  LIBRARY, reals, tanh(x)) \
  X(ZETA,                  LIBRARY, reals, irg_zeta(x, y))
// clang-format on

// Wider vectors do nothing for a call to the library. A quotient or a root is no call here, but may
// be as inexact as one elsewhere.
#define IRG_DIVIDER IRG_LIBRARY
#define FOR_DIVIDER IRG_VECTORIZED
#define FOR_EXACT IRG_VECTORIZED
#define FOR_BASIC IRG_VECTORIZED
#define FOR_LIBRARY
#define DEFINE(opcode, accuracy, to, expression) \
  FOR_##accuracy IRG_DEFINE_LOOP(opcode, reals, to, expression)
#define ENTRY(opcode, accuracy, to, expression) [IRG_OP_##opcode] = {loop_##opcode, IRG_##accuracy},

REAL_LOOPS(DEFINE)

const irg_loop_entry irg_real_loops[IRG_OP_COUNT] = {
    [IRG_OP_ERFC] = {loop_erfc, IRG_LIBRARY},
    [IRG_OP_EXPONENTIAL] = {loop_exponential, IRG_LIBRARY},
    [IRG_OP_REDUCE_PRECISION] = {loop_reduce_precision, IRG_EXACT},
    REAL_LOOPS(ENTRY)};
