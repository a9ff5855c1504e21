// The ops of iree_linalg_ext that are a formula for each element: a stage of an FFT, and the affine
// quantizers.
#include <math.h>

#include "read/mlir/iree/iree.h"

typedef struct {
  irg_value real, imaginary;
} complex_value;

// exp(-i pi position / half), from the op's tables if it has them.
static complex_value root_of_unity(mlir_site *site, irg_value position, irg_value half) {
  complex_value root;
  if (site->operand_count == 5) {
    root.real = iree_extract(site, site->operands[1], &position);
    root.imaginary = iree_extract(site, site->operands[2], &position);
    return root;
  }
  irg_element element = site_element(site, site_last_operand(site));
  irg_value angle = site_convert(site, position, element);
  angle = site_binary(site, IRG_OP_DIVIDE, angle, site_convert(site, half, element));
  angle = site_binary(site, IRG_OP_MULTIPLY, angle, site_scalar(site, element, -M_PI));
  root.real = site_unary(site, IRG_OP_COSINE, angle);
  root.imaginary = site_unary(site, IRG_OP_SINE, angle);
  return root;
}

// At the loops' indices, but for the last.
static complex_value element_at(mlir_site *site, irg_value position) {
  irg_value index[IRG_MAX_RANK];
  int rank = site->nest.loop_count;
  for (int d = 0; d < rank; d++) index[d] = d + 1 < rank ? iree_loop_index(site, d) : position;
  complex_value element = {.real = iree_extract(site, site->nest.operands.items[0], index)};
  element.imaginary = iree_extract(site, site->nest.operands.items[1], index);
  return element;
}

// `a * b` and `c * d`, added or subtracted.
static irg_value combine_products(mlir_site *site, irg_opcode opcode, const irg_value factors[4]) {
  irg_value first = site_binary(site, IRG_OP_MULTIPLY, factors[0], factors[1]);
  return site_binary(site, opcode, first,
                     site_binary(site, IRG_OP_MULTIPLY, factors[2], factors[3]));
}

// One stage of Cooley and Tukey's: in each block of 2^stage, the halves become u + w v and u - w v.
static bool lower_fft(mlir_site *site) {
  int rank = site->nest.loop_count = site_shape(site, site_last_operand(site))->rank;
  SITE_REQUIRE(rank > 0 && (site->operand_count == 3 || site->operand_count == 5) &&
                   site_shape(site, site->operands[0])->rank == 0,
               "takes a stage, perhaps two tables, and two outputs");
  for (int i = 1; i < site->operand_count - 2; i++)
    SITE_REQUIRE(site_shape(site, site->operands[i])->rank == 1, "a table must have rank 1");
  for (int i = site->operand_count - 2; i < site->operand_count; i++)
    iree_add_operand(site, site->operands[i], 0);
  IRG_TRY(!site->failed);
  irg_value one = site_scalar(site, IRG_I64, 1);
  irg_value stage = site_convert(site, site->operands[0], IRG_I64);
  irg_value half =
      site_binary(site, IRG_OP_SHIFT_LEFT, one, site_binary(site, IRG_OP_SUBTRACT, stage, one));
  irg_value below_half = site_binary(site, IRG_OP_SUBTRACT, half, one);

  const irg_value *parameters = iree_open_body(site);
  irg_value position = iree_loop_index(site, rank - 1);
  irg_value upper = site_binary(site, IRG_OP_OR, position, half);
  complex_value u = element_at(site, site_binary(site, IRG_OP_SUBTRACT, upper, half));
  complex_value v = element_at(site, upper);
  complex_value w = root_of_unity(site, site_binary(site, IRG_OP_AND, position, below_half), half);
  irg_value turned[2] = {combine_products(site, IRG_OP_SUBTRACT,
                                          (irg_value[]){w.real, v.real, w.imaginary, v.imaginary})};
  turned[1] =
      combine_products(site, IRG_OP_ADD, (irg_value[]){w.real, v.imaginary, w.imaginary, v.real});
  irg_value is_upper = site_compare(site, IRG_EQ, position, upper);
  irg_value yields[2] = {u.real, u.imaginary};
  for (int i = 0; i < 2; i++) {
    irg_value term =
        site_select(site, is_upper, site_unary(site, IRG_OP_NEGATE, turned[i]), turned[i]);
    yields[i] = site_binary(site, IRG_OP_ADD, yields[i], term);
  }
  return iree_give_nest(site, iree_close_body(site, parameters, yields, 2));
}

static bool take_limit(mlir_site *site, const char *name, irg_element element,
                       irg_value *out_limit) {
  const mlir_attribute *given = site_take(site, name);
  int64_t limit = 0;
  SITE_REQUIRE(given, "needs %s", name);
  IRG_TRY(mlir_read_integer(site->parser, given, &limit));
  *out_limit = site_scalar(site, element, (double)limit);
  return true;
}

enum { DATUM, SCALE, ZERO_POINT };

// clamp(round(x / scale) + zero point), with ties to even.
static bool quantize(mlir_site *site, const irg_value *parameters, irg_value zero_point,
                     irg_value *out_code) {
  irg_element real = site_element(site, parameters[SCALE]);
  irg_value low = 0;
  irg_value high = 0;
  IRG_TRY(take_limit(site, "quant_min", real, &low) && take_limit(site, "quant_max", real, &high));
  irg_value x = site_convert(site, parameters[DATUM], real);
  x = site_unary(site, IRG_OP_ROUND_NEAREST_EVEN,
                 site_binary(site, IRG_OP_DIVIDE, x, parameters[SCALE]));
  x = site_binary(site, IRG_OP_ADD, x, site_convert(site, zero_point, real));
  x = site_binary(site, IRG_OP_MINIMUM, site_binary(site, IRG_OP_MAXIMUM, x, low), high);
  *out_code = site_convert(site, x, IRG_I64);
  return true;
}

static irg_value dequantize(mlir_site *site, const irg_value *parameters, irg_value zero_point,
                            bool is_unsigned) {
  irg_value code = iree_cast(site, parameters[DATUM], IRG_I64, is_unsigned);
  code = site_binary(site, IRG_OP_SUBTRACT, code, zero_point);
  return site_binary(site, IRG_OP_MULTIPLY,
                     site_convert(site, code, site_element(site, parameters[SCALE])),
                     parameters[SCALE]);
}

static bool lower_affine(mlir_site *site) {
  SITE_REQUIRE(site->operand_count <= 4,
               "takes data, a scale, perhaps a zero point, and an output");
  bool is_unsigned = site_take(site, "storage_unsigned input_unsigned");
  bool has_unsigned_zero = site_take(site, "zp_unsigned zero_point_unsigned");
  IRG_TRY(iree_add_mapped_operands(site, site_take(site, "indexing_maps")));
  const irg_value *parameters = iree_open_body(site);
  irg_value zero_point = site->operand_count == 4
                             ? iree_cast(site, parameters[ZERO_POINT], IRG_I64, has_unsigned_zero)
                             : site_scalar(site, IRG_I64, 0);
  irg_value result = zero_point;
  bool ok = true;
  if (site->row->opcode == IRG_OP_UNIFORM_QUANTIZE) {
    ok = quantize(site, parameters, zero_point, &result);
  } else {
    site_take(site, "quant_min");
    site_take(site, "quant_max");
    result = dequantize(site, parameters, zero_point, is_unsigned);
  }
  result = site_convert(site, result, site_element(site, site_last_operand(site)));
  irg_region body = iree_close_body(site, parameters, &result, 1);
  return ok && iree_give_nest(site, body);
}

// clang-format off
#define AFFINE_SYNTAX "{} " IREE_EXT_OPERANDS " -> R"

const mlir_row iree_arithmetic_ext_ops[] = {
    {"iree_linalg_ext.fft", "{} " IREE_EXT_OPERANDS " : R", 3, SITE_VARIADIC, .lower = lower_fft},
    {"iree_linalg_ext.quantize_affine",   AFFINE_SYNTAX, 3, SITE_VARIADIC, lower_affine, .opcode = IRG_OP_UNIFORM_QUANTIZE},
    {"iree_linalg_ext.dequantize_affine", AFFINE_SYNTAX, 3, SITE_VARIADIC, lower_affine, .opcode = IRG_OP_UNIFORM_DEQUANTIZE},
    {0},
};
// clang-format on
