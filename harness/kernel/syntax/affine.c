#include "kernel/syntax/affine.h"

#include <inttypes.h>

bool gpu_parse_map(irg_view text, irg_arena *arena, mlir_map *out_map, irg_error *error) {
  mlir_cursor cursor = mlir_cursor_on(text);
  return (mlir_accept_word(&cursor, "affine_map") && mlir_accept(&cursor, "<") &&
          mlir_take_map(&cursor, INT64_MAX, arena, out_map) && mlir_accept(&cursor, ">")) ||
         irg_fail(error, "cannot read the affine map '%.*s'", IRG_VIEW_ARGS(text));
}

static bool evaluate(const mlir_affine *node, const int64_t *inputs, int64_t *out_value,
                     irg_error *error) {
  if (node->kind <= MLIR_INPUT) {
    *out_value = node->kind == MLIR_INPUT ? inputs[node->number] : node->number;
    return true;
  }
  int64_t a = 0;
  int64_t b = 0;
  IRG_TRY(evaluate(node->left, inputs, &a, error) && evaluate(node->right, inputs, &b, error));
  if (node->kind >= MLIR_FLOORDIV && b <= 0)
    return irg_fail(error, "the map divides by %" PRId64, b);
  *out_value = node->kind == MLIR_SUM        ? gpu_add(a, b)
               : node->kind == MLIR_PRODUCT  ? gpu_multiply(a, b)
               : node->kind == MLIR_FLOORDIV ? gpu_floor_divide(a, b)
               : node->kind == MLIR_CEILDIV  ? gpu_ceil_divide(a, b)
                                             : gpu_modulo(a, b);
  return true;
}

bool gpu_map_apply(const mlir_map *map, const int64_t *inputs, int64_t *out_results,
                   irg_error *error) {
  for (int i = 0; i < map->result_count; i++)
    IRG_TRY(evaluate(map->results[i], inputs, &out_results[i], error));
  return true;
}

static bool project(const mlir_map *map, gpu_projection *projection) {
  *projection = (gpu_projection){map->dimension_count + map->symbol_count, map->result_count, {0}};
  IRG_TRY(projection->input_count <= IRG_MAX_RANK);
  uint32_t used = 0;
  for (int i = 0; i < map->result_count; i++) {
    const mlir_affine *result = map->results[i];
    bool is_input = result->kind == MLIR_INPUT;
    IRG_TRY(is_input ? !(used >> result->number & 1)
                     : result->kind == MLIR_CONSTANT && result->number == 0);
    projection->inputs[i] = is_input ? (int)result->number : GPU_BROADCAST;
    if (is_input) used |= 1U << result->number;
  }
  return true;
}

bool gpu_parse_projection(irg_view text, gpu_projection *out_projection, irg_error *error) {
  irg_arena arena = {0};
  mlir_map map;
  bool ok = gpu_parse_map(text, &arena, &map, error) &&
            (project(&map, out_projection) ||
             irg_fail(error, "'%.*s' does more than pick dimensions", IRG_VIEW_ARGS(text)));
  irg_arena_free(&arena);
  return ok;
}
