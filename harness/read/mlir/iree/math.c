// The math and complex dialects. What the IR has no op for is computed in f64 and rounded once.
#include <math.h>

#include "read/mlir/iree/iree.h"

static bool lower_directly(mlir_site *site) {
  const irg_value *x = site->operands;
  irg_opcode opcode = site->row->opcode;
  SITE_REQUIRE(irg_element_is(site_element(site, x[0]), site->row->variant), "is not defined on %s",
               irg_type_label(site_type(site, x[0])).text);
  return site_give(site, site->operand_count == 1 ? site_unary(site, opcode, x[0])
                                                  : site_binary(site, opcode, x[0], x[1]));
}

static irg_value widened(mlir_site *site, int operand) {
  return site_convert(site, site->operands[operand], IRG_F64);
}

static bool give_rounded(mlir_site *site, irg_value result) {
  irg_element element = site_element(site, site->operands[0]);
  SITE_REQUIRE(irg_element_is(element, IRG_KIND_FLOAT), "is not defined on %s",
               irg_element_name(element));
  return site_give(site, site_convert(site, result, element));
}

static bool lower_exp2(mlir_site *site) {
  irg_value x = site->operands[0];
  return give_rounded(site, site_binary(site, IRG_OP_POWER, site_like(site, x, 2), x));
}

static bool lower_logarithm(mlir_site *site) {
  irg_value natural = site_unary(site, IRG_OP_LOG, widened(site, 0));
  irg_value unit = site_like(site, natural, site->row->variant == 2 ? M_LN2 : M_LN10);
  return give_rounded(site, site_binary(site, IRG_OP_DIVIDE, natural, unit));
}

static bool lower_fma(mlir_site *site) {
  SITE_SUPPORT(site_element(site, site->operands[0]) != IRG_F64, "f64 is not supported");
  irg_value factor = widened(site, 0);
  irg_value product = site_binary(site, IRG_OP_MULTIPLY, factor, widened(site, 1));
  return give_rounded(site, site_binary(site, IRG_OP_ADD, product, widened(site, 2)));
}

static bool lower_fpowi(mlir_site *site) {
  irg_value base = widened(site, 0);
  return give_rounded(site, site_binary(site, IRG_OP_POWER, base, widened(site, 1)));
}

static bool lower_trunc(mlir_site *site) {
  irg_value x = site->operands[0];
  irg_value is_negative = site_compare(site, IRG_LT, x, site_like(site, x, 0));
  irg_value up = site_unary(site, IRG_OP_CEIL, x);
  return site_give(site, site_select(site, is_negative, up, site_unary(site, IRG_OP_FLOOR, x)));
}

// In the total order, -0 and negative NaNs are below +0.
static bool lower_copysign(mlir_site *site) {
  irg_value sign = site->operands[1];
  irg_value zero = site_like(site, sign, 0);
  irg_attribute attributes[3] = {
      site_list(site, IRG_ATTR_DIRECTION, &(int64_t){IRG_LT}, 1),
      site_list(site, IRG_ATTR_COMPARE_TYPE, &(int64_t){IRG_COMPARE_TOTALORDER}, 1)};
  irg_value is_negative = site_emit(site, IRG_OP_COMPARE, SITE_VALUES(sign, zero), attributes,
                                    site_type_of(site, IRG_BOOL, site_shape(site, sign)));
  irg_value size = site_unary(site, IRG_OP_ABS, site->operands[0]);
  return give_rounded(site,
                      site_select(site, is_negative, site_unary(site, IRG_OP_NEGATE, size), size));
}

static bool lower_is_nan(mlir_site *site) {
  return site_give(site, site_compare(site, IRG_NE, site->operands[0], site->operands[0]));
}

// ~x & (x - 1) has a one for each trailing zero.
static bool lower_cttz(mlir_site *site) {
  irg_value x = site->operands[0];
  irg_value below = site_binary(site, IRG_OP_SUBTRACT, x, site_like(site, x, 1));
  irg_value ones = site_binary(site, IRG_OP_AND, site_unary(site, IRG_OP_NOT, x), below);
  return site_give(site, site_unary(site, IRG_OP_POPCNT, ones));
}

static bool lower_clamp(mlir_site *site) {
  const irg_value *x = site->operands;
  return give_rounded(site, site_emit(site, IRG_OP_CLAMP, SITE_VALUES(x[1], x[0], x[2]), NULL,
                                      site_type(site, x[0])));
}

// clang-format off
#define DIRECT(names, count, op, kinds) \
  {names, IREE_ELEMENTWISE_SYNTAX, count, 0, lower_directly, IRG_OP_##op, .variant = IRG_KIND_##kinds}
#define COMPOSED(names, count, lowering, base) \
  {names, IREE_ELEMENTWISE_SYNTAX, count, 0, lowering, .variant = (base)}

const mlir_row iree_math_ops[] = {
    DIRECT("math.absf math.abs complex.abs", 1, ABS,                   INEXACT),
    DIRECT("math.absi",                      1, ABS,                   INTEGER),
    DIRECT("math.acos",                      1, ACOS,                  FLOAT),
    DIRECT("math.acosh",                     1, ACOSH,                 FLOAT),
    DIRECT("math.asin",                      1, ASIN,                  FLOAT),
    DIRECT("math.asinh",                     1, ASINH,                 FLOAT),
    DIRECT("math.atan",                      1, ATAN,                  FLOAT),
    DIRECT("math.atan2",                     2, ATAN2,                 FLOAT),
    DIRECT("math.atanh",                     1, ATANH,                 FLOAT),
    DIRECT("math.cbrt",                      1, CBRT,                  FLOAT),
    DIRECT("math.ceil",                      1, CEIL,                  FLOAT),
    DIRECT("math.cos",                       1, COSINE,                FLOAT),
    DIRECT("math.cosh",                      1, COSH,                  FLOAT),
    DIRECT("math.ctlz",                      1, COUNT_LEADING_ZEROS,   INTEGER),
    DIRECT("math.ctpop",                     1, POPCNT,                INTEGER),
    DIRECT("math.erf",                       1, ERF,                   FLOAT),
    DIRECT("math.erfc",                      1, ERFC,                  FLOAT),
    DIRECT("math.exp complex.exp",           1, EXPONENTIAL,           INEXACT),
    DIRECT("math.expm1",                     1, EXPONENTIAL_MINUS_ONE, FLOAT),
    DIRECT("math.floor",                     1, FLOOR,                 FLOAT),
    DIRECT("math.ipowi",                     2, POWER,                 INTEGER),
    DIRECT("math.isfinite",                  1, IS_FINITE,             FLOAT),
    DIRECT("math.isinf",                     1, IS_INF,                FLOAT),
    DIRECT("math.log complex.log",           1, LOG,                   INEXACT),
    DIRECT("math.log1p",                     1, LOG_PLUS_ONE,          FLOAT),
    DIRECT("math.powf",                      2, POWER,                 FLOAT),
    DIRECT("math.round",                     1, ROUND_NEAREST_AFZ,     FLOAT),
    DIRECT("math.roundeven",                 1, ROUND_NEAREST_EVEN,    FLOAT),
    DIRECT("math.rsqrt",                     1, RSQRT,                 FLOAT),
    DIRECT("math.sin",                       1, SINE,                  FLOAT),
    DIRECT("math.sinh",                      1, SINH,                  FLOAT),
    DIRECT("math.sqrt complex.sqrt",         1, SQRT,                  INEXACT),
    DIRECT("math.tan",                       1, TAN,                   FLOAT),
    DIRECT("math.tanh",                      1, TANH,                  FLOAT),
    DIRECT("complex.add",                    2, ADD,                   COMPLEX),
    DIRECT("complex.sub",                    2, SUBTRACT,              COMPLEX),
    DIRECT("complex.mul",                    2, MULTIPLY,              COMPLEX),
    DIRECT("complex.div",                    2, DIVIDE,                COMPLEX),
    DIRECT("complex.neg",                    1, NEGATE,                COMPLEX),
    DIRECT("complex.conj",                   1, CONJ,                  COMPLEX),
    DIRECT("complex.re",                     1, REAL,                  COMPLEX),
    DIRECT("complex.im",                     1, IMAG,                  COMPLEX),
    COMPOSED("math.copysign", 2, lower_copysign,  0),
    COMPOSED("math.cttz",     1, lower_cttz,      0),
    COMPOSED("math.exp2",     1, lower_exp2,      0),
    COMPOSED("math.fma",      3, lower_fma,       0),
    COMPOSED("math.fpowi",    2, lower_fpowi,     0),
    COMPOSED("math.isnan",    1, lower_is_nan,    0),
    COMPOSED("math.log2",     1, lower_logarithm, 2),
    COMPOSED("math.log10",    1, lower_logarithm, 10),
    COMPOSED("math.trunc",    1, lower_trunc,     0),
    {"math.clampf", "% to [ %* ] flags {} : T", 3, .lower = lower_clamp},
    {"complex.create", "%* {} : R", 2, 0, lower_directly, IRG_OP_COMPLEX, .variant = IRG_KIND_FLOAT},
    {0},
};
// clang-format on
