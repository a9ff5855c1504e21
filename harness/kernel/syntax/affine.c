#include "kernel/syntax/affine.h"

#include <inttypes.h>
#include <string.h>

#include "kernel/syntax/attributes.h"

// This also bounds the reader's recursion and the stack.
enum { MOST_STEPS = 512 };

typedef enum { NUMBER, INPUT, SUM, PRODUCT, FLOORDIV, CEILDIV, MOD } step_kind;

typedef struct gpu_affine_step {
  step_kind kind;
  int64_t number;  // Or the input's place.
} affine_step;

typedef struct {
  mlir_cursor cursor;
  irg_view inputs[GPU_MOST_MAP_INPUTS];
  affine_step steps[MOST_STEPS];
  int input_count, step_count, depth;
} map_reader;

static bool emit(map_reader *reader, step_kind kind, int64_t number) {
  IRG_TRY(reader->step_count < MOST_STEPS);
  reader->steps[reader->step_count++] = (affine_step){kind, number};
  return true;
}

static bool negate(map_reader *reader) {
  return emit(reader, NUMBER, -1) && emit(reader, PRODUCT, 0);
}

static bool read_sum(map_reader *reader);

static bool read_factor(map_reader *reader) {
  mlir_cursor *cursor = &reader->cursor;
  IRG_TRY(++reader->depth < MOST_STEPS);
  if (mlir_accept(cursor, "-")) return read_factor(reader) && negate(reader);
  if (mlir_accept(cursor, "(")) return read_sum(reader) && mlir_accept(cursor, ")");
  irg_view name = mlir_take_word(cursor);
  for (int i = 0; i < reader->input_count; i++) {
    if (irg_view_equal(name, reader->inputs[i])) return emit(reader, INPUT, i);
  }
  int64_t number = 0;
  return !name.length && irg_view_to_integer(mlir_take_number(cursor), &number) &&
         emit(reader, NUMBER, number);
}

static bool read_product(map_reader *reader) {
  mlir_cursor *cursor = &reader->cursor;
  IRG_TRY(read_factor(reader));
  for (;;) {
    step_kind kind = mlir_accept(cursor, "*")               ? PRODUCT
                     : mlir_accept_word(cursor, "floordiv") ? FLOORDIV
                     : mlir_accept_word(cursor, "ceildiv")  ? CEILDIV
                     : mlir_accept_word(cursor, "mod")      ? MOD
                                                            : NUMBER;
    if (kind == NUMBER) return true;
    IRG_TRY(read_factor(reader) && emit(reader, kind, 0));
  }
}

static bool read_sum(map_reader *reader) {
  IRG_TRY(read_product(reader));
  for (;;) {
    bool subtracts = mlir_accept(&reader->cursor, "-");
    if (!subtracts && !mlir_accept(&reader->cursor, "+")) return true;
    IRG_TRY(read_product(reader) && (!subtracts || negate(reader)) && emit(reader, SUM, 0));
  }
}

static bool read_inputs(map_reader *reader, const char *close) {
  if (mlir_accept(&reader->cursor, close)) return true;
  do {
    irg_view name = mlir_take_word(&reader->cursor);
    IRG_TRY(name.length && reader->input_count < GPU_MOST_MAP_INPUTS);
    reader->inputs[reader->input_count++] = name;
  } while (mlir_accept(&reader->cursor, ","));
  return mlir_accept(&reader->cursor, close);
}

static bool read_map(map_reader *reader, int *out_result_count) {
  mlir_cursor *cursor = &reader->cursor;
  IRG_TRY(mlir_accept_word(cursor, "affine_map") && mlir_accept(cursor, "<") &&
          mlir_accept(cursor, "(") && read_inputs(reader, ")"));
  IRG_TRY(!mlir_accept(cursor, "[") || read_inputs(reader, "]"));
  IRG_TRY(mlir_accept(cursor, "->") && mlir_accept(cursor, "("));
  for (*out_result_count = 0; !mlir_accept(cursor, ")"); ++*out_result_count) {
    IRG_TRY(*out_result_count < IRG_MAX_RANK && (!*out_result_count || mlir_accept(cursor, ",")));
    IRG_TRY(read_sum(reader));
  }
  return mlir_accept(cursor, ">");
}

bool gpu_parse_map(irg_view text, irg_arena *arena, gpu_map *out_map, irg_error *error) {
  map_reader reader = {.cursor = gpu_cursor_on(text)};
  if (!read_map(&reader, &out_map->result_count)) {
    return irg_fail(error, "cannot read the affine map '%.*s'", IRG_VIEW_ARGS(text));
  }
  out_map->input_count = reader.input_count;
  out_map->step_count = reader.step_count;
  out_map->steps = IRG_ARENA_COPY(arena, reader.steps, reader.step_count);
  return true;
}

static int64_t combine(step_kind kind, int64_t a, int64_t b) {
  switch (kind) {
    case SUM: return gpu_add(a, b);
    case PRODUCT: return gpu_multiply(a, b);
    case FLOORDIV: return gpu_floor_divide(a, b);
    case CEILDIV: return gpu_ceil_divide(a, b);
    default: return gpu_modulo(a, b);
  }
}

bool gpu_map_apply(const gpu_map *map, const int64_t *inputs, int64_t *out_results,
                   irg_error *error) {
  int64_t stack[MOST_STEPS];
  int height = 0;
  for (const affine_step *step = map->steps; step < map->steps + map->step_count; step++) {
    if (step->kind <= INPUT) {
      stack[height++] = step->kind == NUMBER ? step->number : inputs[step->number];
    } else if (height >= 2) {
      int64_t right = stack[--height];
      if (step->kind >= FLOORDIV && right <= 0) {
        return irg_fail(error, "the map divides by %" PRId64, right);
      }
      stack[height - 1] = combine(step->kind, stack[height - 1], right);
    }
  }
  memcpy(out_results, stack, map->result_count * sizeof *stack);
  return true;
}

static bool project(const gpu_map *map, gpu_projection *projection) {
  IRG_TRY(map->step_count == map->result_count && map->input_count <= IRG_MAX_RANK);
  *projection = (gpu_projection){map->input_count, map->result_count, {0}};
  uint32_t used = 0;
  for (int i = 0; i < map->result_count; i++) {
    affine_step step = map->steps[i];
    IRG_TRY(step.kind == INPUT ? !(used >> step.number & 1) : step.number == 0);
    projection->inputs[i] = step.kind == INPUT ? (int)step.number : GPU_BROADCAST;
    if (step.kind == INPUT) used |= 1U << step.number;
  }
  return true;
}

bool gpu_parse_projection(irg_view text, gpu_projection *out_projection, irg_error *error) {
  irg_arena arena = {0};
  gpu_map map;
  bool ok = gpu_parse_map(text, &arena, &map, error) &&
            (project(&map, out_projection) ||
             irg_fail(error, "'%.*s' does more than pick dimensions", IRG_VIEW_ARGS(text)));
  irg_arena_free(&arena);
  return ok;
}
