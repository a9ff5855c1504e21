#include "read/mlir/affine.h"

#include <ctype.h>

// Its functions return NULL for what is not an affine expression.
typedef struct {
  mlir_cursor *cursor;
  int64_t largest;
  irg_arena *arena;
  irg_view inputs[MLIR_MOST_MAP_INPUTS];
  int input_count, budget;
} map_reader;

static const mlir_affine *node(map_reader *reader, mlir_affine value) {
  bool is_whole = value.kind <= MLIR_INPUT || (value.left && value.right);
  return is_whole && --reader->budget >= 0 ? IRG_ARENA_COPY(reader->arena, &value, 1) : NULL;
}

static const mlir_affine *negated(map_reader *reader, const mlir_affine *operand) {
  const mlir_affine *minus_one = node(reader, (mlir_affine){.kind = MLIR_CONSTANT, .number = -1});
  return node(reader, (mlir_affine){MLIR_PRODUCT, 0, operand, minus_one});
}

static const mlir_affine *read_sum(map_reader *reader);

static const mlir_affine *read_factor(map_reader *reader) {
  mlir_cursor *cursor = reader->cursor;
  if (--reader->budget < 0) return NULL;
  if (mlir_accept(cursor, "-")) return negated(reader, read_factor(reader));
  if (mlir_accept(cursor, "(")) {
    const mlir_affine *inner = read_sum(reader);
    return mlir_accept(cursor, ")") ? inner : NULL;
  }
  if (isdigit((unsigned char)mlir_peek(cursor))) {
    int64_t number = 0;
    for (; cursor->at < cursor->end && isdigit((unsigned char)*cursor->at); cursor->at++) {
      int digit = *cursor->at - '0';
      if (number > (reader->largest - digit) / 10) return NULL;
      number = 10 * number + digit;
    }
    return node(reader, (mlir_affine){.kind = MLIR_CONSTANT, .number = number});
  }
  irg_view name = mlir_take_word(cursor);
  for (int i = 0; i < reader->input_count; i++) {
    if (irg_view_equal(name, reader->inputs[i]))
      return node(reader, (mlir_affine){.kind = MLIR_INPUT, .number = i});
  }
  return NULL;
}

static const mlir_affine *read_product(map_reader *reader) {
  mlir_cursor *cursor = reader->cursor;
  const mlir_affine *left = read_factor(reader);
  while (left) {
    mlir_affine_kind kind = mlir_accept(cursor, "*")               ? MLIR_PRODUCT
                            : mlir_accept_word(cursor, "floordiv") ? MLIR_FLOORDIV
                            : mlir_accept_word(cursor, "ceildiv")  ? MLIR_CEILDIV
                            : mlir_accept_word(cursor, "mod")      ? MLIR_MOD
                                                                   : MLIR_SUM;
    if (kind == MLIR_SUM) break;
    left = node(reader, (mlir_affine){kind, 0, left, read_factor(reader)});
  }
  return left;
}

static const mlir_affine *read_sum(map_reader *reader) {
  const mlir_affine *left = read_product(reader);
  while (left) {
    bool subtracts = mlir_accept(reader->cursor, "-");
    if (!subtracts && !mlir_accept(reader->cursor, "+")) break;
    const mlir_affine *right = read_product(reader);
    left =
        node(reader, (mlir_affine){MLIR_SUM, 0, left, subtracts ? negated(reader, right) : right});
  }
  return left;
}

static bool read_inputs(map_reader *reader, const char *closer) {
  if (mlir_accept(reader->cursor, closer)) return true;
  do {
    irg_view name = mlir_take_word(reader->cursor);
    IRG_TRY(name.length && reader->input_count < MLIR_MOST_MAP_INPUTS);
    reader->inputs[reader->input_count++] = name;
  } while (mlir_accept(reader->cursor, ","));
  return mlir_accept(reader->cursor, closer);
}

bool mlir_take_map(mlir_cursor *cursor, int64_t largest, irg_arena *arena, mlir_map *out_map) {
  map_reader reader = {cursor, largest, arena, .budget = MLIR_MOST_MAP_NODES};
  IRG_TRY(mlir_accept(cursor, "(") && read_inputs(&reader, ")"));
  *out_map = (mlir_map){.dimension_count = reader.input_count};
  if (mlir_accept(cursor, "[")) IRG_TRY(read_inputs(&reader, "]"));
  out_map->symbol_count = reader.input_count - out_map->dimension_count;
  IRG_TRY(mlir_accept(cursor, "->") && mlir_accept(cursor, "("));
  if (mlir_accept(cursor, ")")) return true;
  do {
    const mlir_affine *result = read_sum(&reader);
    IRG_TRY(result && out_map->result_count < IRG_MAX_RANK);
    out_map->results[out_map->result_count++] = result;
  } while (mlir_accept(cursor, ","));
  return mlir_accept(cursor, ")");
}
