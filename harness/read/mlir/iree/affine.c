// Affine maps as ops and as loop nests, and the ops that evaluate them.

#include "read/mlir/iree/iree.h"

bool iree_read_map(mlir_site *site, const mlir_attribute *attribute, mlir_map *out_map) {
  SITE_REQUIRE(attribute && attribute->kind == MLIR_OTHER && attribute->text.length,
               "needs an affine map");
  irg_view text = attribute->text;
  mlir_cursor cursor = mlir_cursor_on(text);
  SITE_REQUIRE(mlir_take_map(&cursor, IRG_MAX_ELEMENTS, &site->parser->scratch, out_map) &&
                   !mlir_peek(&cursor),
               "'%.*s' is not an affine map of at most %d results and %d terms",
               IRG_VIEW_ARGS(text), IRG_MAX_RANK, MLIR_MOST_MAP_NODES / 4);
  return true;
}

static irg_value evaluate(mlir_site *site, const mlir_affine *expression, const irg_value *inputs) {
  if (expression->kind == MLIR_CONSTANT)
    return site_scalar(site, IRG_I64, (double)expression->number);
  if (expression->kind == MLIR_INPUT) return inputs[expression->number];
  irg_value left = evaluate(site, expression->left, inputs);
  irg_value right = evaluate(site, expression->right, inputs);
  if (expression->kind == MLIR_SUM) return site_binary(site, IRG_OP_ADD, left, right);
  if (expression->kind == MLIR_PRODUCT) return site_binary(site, IRG_OP_MULTIPLY, left, right);
  irg_value quotient =
      iree_divide_rounding(site, left, right, expression->kind == MLIR_CEILDIV ? 1 : -1);
  if (expression->kind != MLIR_MOD) return quotient;
  return site_binary(site, IRG_OP_SUBTRACT, left,
                     site_binary(site, IRG_OP_MULTIPLY, quotient, right));
}

irg_value iree_map_result(mlir_site *site, const mlir_map *map, int result,
                          const irg_value *inputs) {
  return evaluate(site, map->results[result], inputs);
}

static bool is_constant(const int64_t *row, int loop_count) {
  for (int loop = 0; loop < loop_count; loop++) IRG_TRY(row[loop] == 0);
  return true;
}

// Fills a row of zeros with a coefficient for each loop, and a constant.
static bool linearize(const mlir_affine *expression, int loop_count, int64_t *row) {
  if (expression->kind <= MLIR_INPUT) {
    bool is_input = expression->kind == MLIR_INPUT;
    row[is_input ? expression->number : loop_count] = is_input ? 1 : expression->number;
    return true;
  }
  int64_t sides[2][IRG_MAX_RANK + 1] = {{0}};
  IRG_TRY(expression->kind <= MLIR_PRODUCT && linearize(expression->left, loop_count, sides[0]) &&
          linearize(expression->right, loop_count, sides[1]));
  int fixed = is_constant(sides[1], loop_count);
  IRG_TRY(expression->kind == MLIR_SUM || is_constant(sides[fixed], loop_count));
  for (int c = 0; c <= loop_count; c++) {
    row[c] = sides[0][c] + sides[1][c];
    IRG_TRY(expression->kind == MLIR_SUM ||
            !__builtin_mul_overflow(sides[1 - fixed][c], sides[fixed][loop_count], &row[c]));
    IRG_TRY(row[c] >= -IRG_MAX_ELEMENTS && row[c] <= IRG_MAX_ELEMENTS);
  }
  return true;
}

bool iree_add_linear_map(mlir_site *site, const mlir_map *map) {
  int before = site->nest.rows.count;
  for (int i = 0; i < map->result_count; i++) {
    if (linearize(map->results[i], map->dimension_count, iree_add_row(site, -1))) continue;
    site->nest.rows.count = before;
    return false;
  }
  return true;
}

static bool lower_apply(mlir_site *site) {
  mlir_map map;
  IRG_TRY(iree_read_map(site, site_take(site, "map"), &map));
  SITE_REQUIRE(map.dimension_count + map.symbol_count == site->operand_count,
               "needs an operand for each dimension and symbol of its map");
  SITE_REQUIRE(map.result_count == 1 || (map.result_count > 1 && site->row->opcode != IRG_OP_ADD),
               "its map cannot have %d results", map.result_count);
  irg_value result = iree_map_result(site, &map, 0, site->operands);
  for (int i = 1; i < map.result_count; i++) {
    result = site_binary(site, site->row->opcode, result,
                         iree_map_result(site, &map, i, site->operands));
  }
  return site_give(site, result);
}

#define APPLY_SYNTAX "=map ( %* ) ?[ %* ] ; {}"

const mlir_row iree_affine_ops[] = {
    {"affine.apply", APPLY_SYNTAX, 0, SITE_VARIADIC, lower_apply, .opcode = IRG_OP_ADD},
    {"affine.min", APPLY_SYNTAX, 0, SITE_VARIADIC, lower_apply, .opcode = IRG_OP_MINIMUM},
    {"affine.max", APPLY_SYNTAX, 0, SITE_VARIADIC, lower_apply, .opcode = IRG_OP_MAXIMUM},
    {0},
};
