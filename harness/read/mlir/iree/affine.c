// Affine maps, and the ops that evaluate them.
#include <ctype.h>

#include "read/mlir/iree/site.h"

// The limit on a map's operations also bounds every recursion here.
enum { MOST_INPUTS = 2 * IRG_MAX_RANK, MOST_NODES = 512 };

typedef enum { NUMBER, INPUT, SUM, PRODUCT, FLOORDIV, CEILDIV, MOD } affine_kind;

typedef struct iree_affine {
  affine_kind kind;
  int64_t number;  // Or the input's place.
  const struct iree_affine *left, *right;
} iree_affine;

// Its functions return NULL for what is not an affine expression.
typedef struct {
  mlir_cursor cursor;
  irg_arena *arena;
  irg_view inputs[MOST_INPUTS];
  int input_count, budget;
} map_reader;

static const iree_affine *node(map_reader *reader, iree_affine value) {
  bool is_whole = value.kind <= INPUT || (value.left && value.right);
  return is_whole && --reader->budget >= 0 ? IRG_ARENA_COPY(reader->arena, &value, 1) : NULL;
}

static const iree_affine *negated(map_reader *reader, const iree_affine *operand) {
  const iree_affine *minus_one = node(reader, (iree_affine){.kind = NUMBER, .number = -1});
  return node(reader, (iree_affine){PRODUCT, 0, operand, minus_one});
}

static const iree_affine *read_sum(map_reader *reader);

static const iree_affine *read_factor(map_reader *reader) {
  mlir_cursor *cursor = &reader->cursor;
  if (--reader->budget < 0) return NULL;
  if (mlir_accept(cursor, "-")) return negated(reader, read_factor(reader));
  if (mlir_accept(cursor, "(")) {
    const iree_affine *inner = read_sum(reader);
    return mlir_accept(cursor, ")") ? inner : NULL;
  }
  if (isdigit((unsigned char)mlir_peek(cursor))) {
    int64_t number = 0;
    for (; cursor->at < cursor->end && isdigit((unsigned char)*cursor->at); cursor->at++) {
      number = 10 * number + (*cursor->at - '0');
      if (number > IRG_MAX_ELEMENTS) return NULL;
    }
    return node(reader, (iree_affine){.kind = NUMBER, .number = number});
  }
  irg_view name = mlir_take_word(cursor);
  for (int i = 0; i < reader->input_count; i++) {
    if (irg_view_equal(name, reader->inputs[i]))
      return node(reader, (iree_affine){.kind = INPUT, .number = i});
  }
  return NULL;
}

static const iree_affine *read_product(map_reader *reader) {
  mlir_cursor *cursor = &reader->cursor;
  const iree_affine *left = read_factor(reader);
  while (left) {
    affine_kind kind = mlir_accept(cursor, "*")               ? PRODUCT
                       : mlir_accept_word(cursor, "floordiv") ? FLOORDIV
                       : mlir_accept_word(cursor, "ceildiv")  ? CEILDIV
                       : mlir_accept_word(cursor, "mod")      ? MOD
                                                              : SUM;
    if (kind == SUM) break;
    left = node(reader, (iree_affine){kind, 0, left, read_factor(reader)});
  }
  return left;
}

static const iree_affine *read_sum(map_reader *reader) {
  const iree_affine *left = read_product(reader);
  while (left) {
    bool subtracts = mlir_accept(&reader->cursor, "-");
    if (!subtracts && !mlir_accept(&reader->cursor, "+")) break;
    const iree_affine *right = read_product(reader);
    left = node(reader, (iree_affine){SUM, 0, left, subtracts ? negated(reader, right) : right});
  }
  return left;
}

static bool read_inputs(map_reader *reader, const char *closer) {
  if (mlir_accept(&reader->cursor, closer)) return true;
  do {
    irg_view name = mlir_take_word(&reader->cursor);
    IRG_TRY(name.length && reader->input_count < MOST_INPUTS);
    reader->inputs[reader->input_count++] = name;
  } while (mlir_accept(&reader->cursor, ","));
  return mlir_accept(&reader->cursor, closer);
}

// `(d0, d1)[s0] -> (d0 + s0, d1 floordiv 2)`
static bool read_map(map_reader *reader, iree_map *map) {
  mlir_cursor *cursor = &reader->cursor;
  IRG_TRY(mlir_accept(cursor, "(") && read_inputs(reader, ")"));
  *map = (iree_map){.dimension_count = reader->input_count};
  if (mlir_accept(cursor, "[")) IRG_TRY(read_inputs(reader, "]"));
  map->symbol_count = reader->input_count - map->dimension_count;
  IRG_TRY(mlir_accept(cursor, "->") && mlir_accept(cursor, "("));
  if (mlir_accept(cursor, ")")) return mlir_peek(cursor) == '\0';
  do {
    const iree_affine *result = read_sum(reader);
    IRG_TRY(result && map->result_count < IRG_MAX_RANK);
    map->results[map->result_count++] = result;
  } while (mlir_accept(cursor, ","));
  return mlir_accept(cursor, ")") && mlir_peek(cursor) == '\0';
}

bool iree_read_map(iree_site *site, const mlir_attribute *attribute, iree_map *out_map) {
  IREE_REQUIRE(attribute && attribute->kind == MLIR_OTHER && attribute->text.length,
               "needs an affine map");
  irg_view text = attribute->text;
  map_reader reader = {{text.data, text.data + text.length, text.data, 1},
                       &site->parser->scratch,
                       .budget = MOST_NODES};
  IREE_REQUIRE(read_map(&reader, out_map),
               "'%.*s' is not an affine map of at most %d results and %d terms",
               IRG_VIEW_ARGS(text), IRG_MAX_RANK, MOST_NODES / 4);
  return true;
}

static irg_value evaluate(iree_site *site, const iree_affine *expression, const irg_value *inputs) {
  if (expression->kind == NUMBER) return iree_scalar(site, IRG_I64, (double)expression->number);
  if (expression->kind == INPUT) return inputs[expression->number];
  irg_value left = evaluate(site, expression->left, inputs);
  irg_value right = evaluate(site, expression->right, inputs);
  if (expression->kind == SUM) return iree_binary(site, IRG_OP_ADD, left, right);
  if (expression->kind == PRODUCT) return iree_binary(site, IRG_OP_MULTIPLY, left, right);
  irg_value quotient =
      iree_divide_rounding(site, left, right, expression->kind == CEILDIV ? 1 : -1);
  if (expression->kind != MOD) return quotient;
  return iree_binary(site, IRG_OP_SUBTRACT, left,
                     iree_binary(site, IRG_OP_MULTIPLY, quotient, right));
}

irg_value iree_map_result(iree_site *site, const iree_map *map, int result,
                          const irg_value *inputs) {
  return evaluate(site, map->results[result], inputs);
}

static bool is_constant(const int64_t *row, int loop_count) {
  for (int loop = 0; loop < loop_count; loop++) IRG_TRY(row[loop] == 0);
  return true;
}

// Fills a row of zeros with a coefficient for each loop, and a constant.
static bool linearize(const iree_affine *expression, int loop_count, int64_t *row) {
  if (expression->kind <= INPUT) {
    bool is_input = expression->kind == INPUT;
    row[is_input ? expression->number : loop_count] = is_input ? 1 : expression->number;
    return true;
  }
  int64_t sides[2][IRG_MAX_RANK + 1] = {{0}};
  IRG_TRY(expression->kind <= PRODUCT && linearize(expression->left, loop_count, sides[0]) &&
          linearize(expression->right, loop_count, sides[1]));
  int fixed = is_constant(sides[1], loop_count);
  IRG_TRY(expression->kind == SUM || is_constant(sides[fixed], loop_count));
  for (int c = 0; c <= loop_count; c++) {
    row[c] = sides[0][c] + sides[1][c];
    IRG_TRY(expression->kind == SUM ||
            !__builtin_mul_overflow(sides[1 - fixed][c], sides[fixed][loop_count], &row[c]));
    IRG_TRY(row[c] >= -IRG_MAX_ELEMENTS && row[c] <= IRG_MAX_ELEMENTS);
  }
  return true;
}

bool iree_add_linear_map(iree_site *site, const iree_map *map) {
  int before = site->nest.rows.count;
  for (int i = 0; i < map->result_count; i++) {
    if (linearize(map->results[i], map->dimension_count, iree_add_row(site, -1))) continue;
    site->nest.rows.count = before;
    return false;
  }
  return true;
}

static bool lower_apply(iree_site *site) {
  iree_map map;
  IRG_TRY(iree_read_map(site, iree_take(site, "map"), &map));
  IREE_REQUIRE(map.dimension_count + map.symbol_count == site->operand_count,
               "needs an operand for each dimension and symbol of its map");
  IREE_REQUIRE(map.result_count == 1 || (map.result_count > 1 && site->row->opcode != IRG_OP_ADD),
               "its map cannot have %d results", map.result_count);
  irg_value result = iree_map_result(site, &map, 0, site->operands);
  for (int i = 1; i < map.result_count; i++) {
    result = iree_binary(site, site->row->opcode, result,
                         iree_map_result(site, &map, i, site->operands));
  }
  return iree_give(site, result);
}

#define APPLY_SYNTAX "=map ( %* ) ?[ %* ] ; {}"

const iree_op iree_affine_ops[] = {
    {"affine.apply", APPLY_SYNTAX, 0, IREE_VARIADIC, lower_apply, .opcode = IRG_OP_ADD},
    {"affine.min", APPLY_SYNTAX, 0, IREE_VARIADIC, lower_apply, .opcode = IRG_OP_MINIMUM},
    {"affine.max", APPLY_SYNTAX, 0, IREE_VARIADIC, lower_apply, .opcode = IRG_OP_MAXIMUM},
    {0},
};
