// Complex numbers of both types, computed in double.
#include "reference/elementwise/kernel.h"
#include "reference/math/complex_math.h"

static bool is_less(double complex x, double complex y) {
  return creal(x) == creal(y) ? cimag(x) < cimag(y) : creal(x) < creal(y);
}

static double complex maximum(double complex x, double complex y) { return is_less(y, x) ? x : y; }
static double complex minimum(double complex x, double complex y) { return is_less(x, y) ? x : y; }

// X(opcode, accuracy, the member of the block that results go to, expression)
// clang-format off
#define COMPLEX_LOOPS(X) \
  X(ABS,                   LIBRARY, reals,     irg_complex_abs(x)) \
  X(ACOS,                  LIBRARY, complexes, irg_complex_acos(x)) \
  X(ACOSH,                 LIBRARY, complexes, irg_complex_acosh(x)) \
  X(ADD,                   BASIC,   complexes, x + y) \
  X(ASIN,                  LIBRARY, complexes, irg_complex_asin(x)) \
  X(ASINH,                 LIBRARY, complexes, irg_complex_asinh(x)) \
  X(ATAN,                  LIBRARY, complexes, irg_complex_atan(x)) \
  X(ATAN2,                 LIBRARY, complexes, irg_complex_atan2(x, y)) \
  X(ATANH,                 LIBRARY, complexes, irg_complex_atanh(x)) \
  X(CBRT,                  LIBRARY, complexes, irg_complex_cbrt(x)) \
  X(CLAMP,                 EXACT,   complexes, minimum(maximum(y, x), z)) \
  X(CONJ,                  EXACT,   complexes, conj(x)) \
  X(COSH,                  LIBRARY, complexes, irg_complex_cosh(x)) \
  X(COSINE,                LIBRARY, complexes, irg_complex_cos(x)) \
  X(DIVIDE,                LIBRARY, complexes, irg_complex_divide(x, y)) \
  X(EXPONENTIAL,           LIBRARY, complexes, irg_complex_exp(x)) \
  X(EXPONENTIAL_MINUS_ONE, LIBRARY, complexes, irg_complex_expm1(x)) \
  X(IMAG,                  EXACT,   reals,     cimag(x)) \
  X(LOG,                   LIBRARY, complexes, irg_complex_log(x)) \
  X(LOG_PLUS_ONE,          LIBRARY, complexes, irg_complex_log1p(x)) \
  X(LOGISTIC,              LIBRARY, complexes, irg_complex_logistic(x)) \
  X(MAXIMUM,               EXACT,   complexes, maximum(x, y)) \
  X(MINIMUM,               EXACT,   complexes, minimum(x, y)) \
  X(MULTIPLY,              LIBRARY, complexes, irg_complex_multiply(x, y)) \
  X(NEGATE,                EXACT,   complexes, -x) \
  X(POWER,                 LIBRARY, complexes, irg_complex_power(x, y)) \
  X(REAL,                  EXACT,   reals,     creal(x)) \
  X(REMAINDER,             LIBRARY, complexes, irg_complex_remainder(x, y)) \
  X(RSQRT,                 LIBRARY, complexes, irg_complex_rsqrt(x)) \
  X(SIGN,                  LIBRARY, complexes, irg_complex_sign(x)) \
  X(SINE,                  LIBRARY, complexes, irg_complex_sin(x)) \
  X(SINH,                  LIBRARY, complexes, irg_complex_sinh(x)) \
  X(SQRT,                  LIBRARY, complexes, irg_complex_sqrt(x)) \
  X(SQUARE,                LIBRARY, complexes, irg_complex_square(x)) \
  X(SUBTRACT,              BASIC,   complexes, x - y) \
  X(TAN,                   LIBRARY, complexes, irg_complex_tan(x)) \
  X(TANH,                  LIBRARY, complexes, irg_complex_tanh(x))
// clang-format on

#define DEFINE(opcode, accuracy, to, expression) IRG_DEFINE_LOOP(opcode, complexes, to, expression)
#define ENTRY(opcode, accuracy, to, expression) [IRG_OP_##opcode] = {loop_##opcode, IRG_##accuracy},

COMPLEX_LOOPS(DEFINE)

const irg_loop_entry irg_complex_loops[IRG_OP_COUNT] = {COMPLEX_LOOPS(ENTRY)};
