// Ops that tell a thread where it is and what it was launched with, and the arithmetic of indices.
#include <inttypes.h>
#include <string.h>

#include "kernel/ops/ops.h"
#include "kernel/syntax/affine.h"

enum {
  THREAD_ID,
  LANE_ID,
  SUBGROUP_ID,  // These differ between threads.
  SUBGROUP_SIZE,
  SUBGROUP_COUNT,
  WORKGROUP_SIZE,
  WORKGROUP_ID,
  WORKGROUP_COUNT,
};

static bool verify_id(gpu_check *check) {
  const gpu_op *op = check->op;
  int *axis = GPU_PLAN(check, int);
  check->interface->needs_grid |= op->info->variant >= WORKGROUP_ID;
  if (!op->info->attributes[0]) return true;
  int64_t number = gpu_attribute_integer(op, "dimension", -1);
  *axis = (int)number;
  return (number >= 0 && number < 3) ||
         gpu_attribute_choice(op, "dimension", "x y z", axis, check->error);
}

// x varies fastest.
static int64_t coordinate(int64_t id, const int64_t sizes[3], int axis) {
  for (int i = 0; i < axis; i++) id /= sizes[i];
  return id % sizes[axis];
}

static int64_t id_of(const gpu_machine *machine, int kind, int axis, int thread) {
  switch (kind) {
    case THREAD_ID: return coordinate(thread, machine->workgroup_size, axis);
    case LANE_ID: return thread % machine->wave_size;
    case SUBGROUP_ID: return thread / machine->wave_size;
    case SUBGROUP_SIZE: return machine->wave_size;
    case SUBGROUP_COUNT: return IRG_CEIL_DIV(machine->thread_count, machine->wave_size);
    case WORKGROUP_SIZE: return machine->workgroup_size[axis];
    case WORKGROUP_ID: return coordinate(machine->workgroup, machine->launch->workgroups, axis);
    default: return machine->launch->workgroups[axis];
  }
}

static bool run_id(gpu_machine *machine, const gpu_op *op) {
  int width = op->info->variant <= SUBGROUP_ID ? machine->thread_count : 1;
  irg_tensor *result = gpu_new_result(machine, op, 0, width);
  IRG_TRY(result);
  for (int thread = 0; thread < width; thread++) {
    gpu_set_integer(result, 0, thread,
                    id_of(machine, op->info->variant, *(const int *)op->plan, thread));
  }
  return true;
}

static bool verify_constant_load(gpu_check *check) {
  enum { MOST_CONSTANTS = 1 << 16 };
  int64_t ordinal = gpu_attribute_integer(check->op, "ordinal", -1);
  GPU_REQUIRE(check, ordinal >= 0 && ordinal < MOST_CONSTANTS, "it needs an ordinal below %d",
              MOST_CONSTANTS);
  GPU_REQUIRE(check, gpu_result_type(check->op)->kind == GPU_SCALAR, "it gives a scalar");
  check->interface->constant_count = IRG_MAX(check->interface->constant_count, ordinal + 1);
  *GPU_PLAN(check, int64_t) = ordinal;
  return true;
}

static bool run_constant_load(gpu_machine *machine, const gpu_op *op) {
  irg_tensor *result = gpu_new_result(machine, op, 0, 1);
  IRG_TRY(result);
  irg_tensor_set_code(result, 0, machine->launch->constants.items[*(const int64_t *)op->plan]);
  return true;
}

typedef struct {
  int operand;
  uint64_t least, most, divisor;
} assumption;

// Each operand must meet one of its assumptions.
typedef struct {
  int count;
  const assumption *items;
} assumptions;

static bool verify_assumptions(gpu_check *check) {
  IRG_VECTOR(assumption) found = {0};
  mlir_cursor lists = gpu_items_of(gpu_attribute_text(check->op, "assumptions"));
  for (int operand = 0; operand < check->op->operand_count; operand++, mlir_accept(&lists, ",")) {
    mlir_cursor list = gpu_items_of(gpu_take_item(&lists));
    for (irg_view text; (text = gpu_take_item(&list)).length; mlir_accept(&list, ",")) {
      IRG_PUSH(found, (assumption){operand, gpu_integer_in(gpu_field(text, "umin"), 0),
                                   gpu_integer_in(gpu_field(text, "umax"), -1),
                                   gpu_integer_in(gpu_field(text, "udiv"), 1)});
    }
  }
  *GPU_PLAN(check, assumptions) =
      (assumptions){found.count, IRG_ARENA_COPY(check->arena, found.items, found.count)};
  free(found.items);
  return gpu_verify_identity(check);
}

// A launch that breaks one may still run well, but the compiler has promised nothing for it.
static bool run_assumptions(gpu_machine *machine, const gpu_op *op) {
  const assumptions *plan = op->plan;
  for (int first = 0, end = 0; first < plan->count; first = end) {
    int operand = plan->items[first].operand;
    while (end < plan->count && plan->items[end].operand == operand) end++;
    const irg_tensor *values = gpu_operand(machine, op, operand);
    GPU_EACH_THREAD(thread, machine, gpu_width(values)) {
      uint64_t value = irg_tensor_code(values, thread);
      bool holds = false;
      for (const assumption *each = plan->items + first; each < plan->items + end; each++) {
        holds |= value >= each->least && value <= each->most &&
                 (each->divisor == 0 || value % each->divisor == 0);
      }
      if (holds) continue;
      irg_warnings_add(machine->warnings, op->location,
                       "%%%.*s is %" PRIu64 ", against what the kernel assumes of operand %d",
                       IRG_VIEW_ARGS(op->operands[operand]->name), value, operand);
    }
  }
  return gpu_run_identity(machine, op);
}

enum { APPLY, LEAST, GREATEST };

static bool verify_map(gpu_check *check) {
  const gpu_op *op = check->op;
  mlir_map *map = GPU_PLAN(check, mlir_map);
  IRG_TRY(gpu_parse_map(gpu_attribute_text(op, "map"), check->arena, map, check->error));
  int input_count = map->dimension_count + map->symbol_count;
  GPU_REQUIRE(check, input_count == op->operand_count, "the map takes %d operands, not %d",
              input_count, op->operand_count);
  GPU_REQUIRE(check, map->result_count == 1 || (map->result_count && op->info->variant != APPLY),
              "the map cannot have %d results", map->result_count);
  return true;
}

static bool run_map(gpu_machine *machine, const gpu_op *op) {
  const mlir_map *map = op->plan;
  int width = gpu_op_width(machine, op);
  irg_tensor *result = gpu_new_result(machine, op, 0, width);
  IRG_TRY(result);
  GPU_EACH_THREAD(thread, machine, width) {
    int64_t inputs[MLIR_MOST_MAP_INPUTS];
    int64_t results[IRG_MAX_RANK];
    for (int i = 0; i < op->operand_count; i++) inputs[i] = gpu_scalar(machine, op, i, thread);
    IRG_TRY(gpu_map_apply(map, inputs, results, machine->error));
    int64_t chosen = results[0];
    for (int i = 1; i < map->result_count; i++) {
      chosen =
          op->info->variant == LEAST ? IRG_MIN(chosen, results[i]) : IRG_MAX(chosen, results[i]);
    }
    gpu_set_integer(result, 0, thread, chosen);
  }
  return true;
}

// The basis may leave out the outermost size, which nothing depends on.
static bool verify_basis(gpu_check *check, int first_operand, int digit_count) {
  const gpu_op *op = check->op;
  gpu_mixed_list *basis = GPU_PLAN(check, gpu_mixed_list);
  int next = first_operand;
  IRG_TRY(gpu_check_mixed(check, "static_basis", &next, basis));
  GPU_REQUIRE(check,
              next == op->operand_count && digit_count >= 1 &&
                  (basis->items.count == digit_count || basis->items.count == digit_count - 1),
              "the basis does not suit the operands and results");
  for (int i = 0; i < first_operand + op->result_count; i++) {
    const gpu_type *type =
        i < first_operand ? gpu_operand_type(op, i) : op->results[i - first_operand].type;
    GPU_REQUIRE(check, gpu_types_equal(type, gpu_result_type(op)), "the indices differ in type");
  }
  return true;
}

static bool verify_linearize(gpu_check *check) {
  irg_list basis;
  IRG_TRY(gpu_check_list(check, "static_basis", &basis));
  int digit_count = check->op->operand_count;
  for (int i = 0; i < basis.count && digit_count; i++) digit_count -= basis.items[i] == GPU_DYNAMIC;
  return verify_basis(check, digit_count, digit_count);
}

static bool verify_delinearize(gpu_check *check) {
  return verify_basis(check, 1, check->op->result_count);
}

static bool run_linearize(gpu_machine *machine, const gpu_op *op) {
  const gpu_mixed_list *basis = op->plan;
  int digit_count = basis->first_operand;
  int missing = digit_count - basis->items.count;
  int width = gpu_op_width(machine, op);
  irg_tensor *result = gpu_new_result(machine, op, 0, width);
  IRG_TRY(result);
  GPU_EACH_THREAD(thread, machine, width) {
    int64_t sizes[IRG_MAX_RANK];
    gpu_resolve(machine, op, basis, thread, sizes);
    for (int row = 0; row < gpu_result_type(op)->rows; row++) {
      int64_t index = gpu_integer(gpu_operand(machine, op, 0), row, thread);
      for (int i = 1; i < digit_count; i++) {
        index = gpu_add(gpu_multiply(index, sizes[i - missing]),
                        gpu_integer(gpu_operand(machine, op, i), row, thread));
      }
      gpu_set_integer(result, row, thread, index);
    }
  }
  return true;
}

static bool run_delinearize(gpu_machine *machine, const gpu_op *op) {
  const gpu_mixed_list *basis = op->plan;
  int missing = op->result_count - basis->items.count;
  int width = gpu_op_width(machine, op);
  for (int i = 0; i < op->result_count; i++) IRG_TRY(gpu_new_result(machine, op, i, width));
  irg_tensor *const *digits = &machine->values[op->results->number];
  GPU_EACH_THREAD(thread, machine, width) {
    int64_t sizes[IRG_MAX_RANK];
    gpu_resolve(machine, op, basis, thread, sizes);
    for (int row = 0; row < gpu_result_type(op)->rows; row++) {
      int64_t rest = gpu_integer(gpu_operand(machine, op, 0), row, thread);
      for (int i = op->result_count - 1; i > 0; i--) {
        int64_t size = sizes[i - missing];
        if (size <= 0) return gpu_fault(machine, width, thread, "the basis holds %" PRId64, size);
        gpu_set_integer(digits[i], row, thread, gpu_modulo(rest, size));
        rest = gpu_floor_divide(rest, size);
      }
      gpu_set_integer(digits[0], row, thread, rest);
    }
  }
  return true;
}

// A failed distribution leaves these behind. They do nothing to a value that all threads share.
static bool verify_leftover(gpu_check *check) {
  return gpu_types_equal(gpu_operand_type(check->op, 0), gpu_result_type(check->op)) ||
         irg_unsupported(check->error,
                         "the distribution failed here, and the kernel does not say which thread "
                         "holds which element");
}

// clang-format off
#define ID_OP(name, attribute, kind) {name, ":x", attribute, verify_id, run_id, GPU_FLOW_NONE, kind}
#define HINT_OP(name) {name, "..*:.*", "*", gpu_verify_identity, gpu_run_identity, GPU_FLOW_VIEWS, 0}

const gpu_op_info gpu_index_ops[] = {
    {"affine.linearize_index",   "i*:i",  "static_basis disjoint", verify_linearize,   run_linearize,   GPU_FLOW_NONE, 0},
    {"affine.delinearize_index", "ii*:ii*", "static_basis",        verify_delinearize, run_delinearize, GPU_FLOW_NONE, 0},
    {"affine.apply",             "x*:x",  "map",                   verify_map,         run_map,         GPU_FLOW_NONE, APPLY},
    {"affine.min",               "x*:x",  "map",                   verify_map,         run_map,         GPU_FLOW_NONE, LEAST},
    {"affine.max",               "x*:x",  "map",                   verify_map,         run_map,         GPU_FLOW_NONE, GREATEST},
    {"util.assume.int",          "x*:x*", "assumptions",           verify_assumptions, run_assumptions, GPU_FLOW_NONE, 0},
    {"hal.interface.constant.load", ":n", "layout ordinal values", verify_constant_load, run_constant_load, GPU_FLOW_NONE, 0},
    ID_OP("gpu.thread_id",                 "dimension", THREAD_ID),
    ID_OP("gpu.lane_id",                   "",          LANE_ID),
    ID_OP("gpu.subgroup_id",               "",          SUBGROUP_ID),
    ID_OP("gpu.subgroup_size",             "",          SUBGROUP_SIZE),
    ID_OP("gpu.num_subgroups",             "",          SUBGROUP_COUNT),
    ID_OP("gpu.block_dim",                 "dimension", WORKGROUP_SIZE),
    ID_OP("gpu.block_id",                  "dimension", WORKGROUP_ID),
    ID_OP("gpu.grid_dim",                  "dimension", WORKGROUP_COUNT),
    ID_OP("hal.interface.workgroup.size",  "dimension", WORKGROUP_SIZE),
    ID_OP("hal.interface.workgroup.id",    "dimension", WORKGROUP_ID),
    ID_OP("hal.interface.workgroup.count", "dimension", WORKGROUP_COUNT),
    HINT_OP("flow.dispatch.workload.ordinal"),
    HINT_OP("iree_tensor_ext.dispatch.workload.ordinal"),
    HINT_OP("iree_codegen.index_hint"),
    HINT_OP("iree_codegen.swizzle_hint"),
    HINT_OP("util.optimization_barrier"),
    {"iree_vector_ext.to_simd", "n:n", "", verify_leftover, gpu_run_identity, GPU_FLOW_MOVES, 0},
    {"iree_vector_ext.to_simt", "n:n", "", verify_leftover, gpu_run_identity, GPU_FLOW_MOVES, 0},
    {0},
};
// clang-format on
