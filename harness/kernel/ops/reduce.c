// Reductions within a thread, and the ops in which the lanes of a wave exchange values.
#include <math.h>
#include <string.h>

#include "kernel/ops/nest.h"
#include "tensor/float_codec.h"

enum { MOST_LANES = 64 };

typedef enum {
  ADD,
  MUL,
  MINNUMF,
  MAXNUMF,
  MINIMUMF,
  MAXIMUMF,
  MINSI,
  MAXSI,
  MINUI,
  MAXUI,
  AND,
  OR,
  XOR
} combiner;
static const char combiner_names[] =
    "add mul minnumf maxnumf minimumf maximumf minsi maxsi minui maxui and or xor";

typedef union {
  double real;
  int64_t integer;  // Extended by its sign, but a boolean is 0 or 1.
} number;

static number load(const irg_tensor *value, int row, int thread) {
  if (!irg_element_is(value->element, IRG_KIND_FLOAT)) {
    return (number){.integer = gpu_integer(value, row, thread)};
  }
  return (number){.real = irg_tensor_number(value, gpu_position(value, row, thread))};
}

static void store(irg_tensor *value, int row, int thread, number item) {
  if (irg_element_is(value->element, IRG_KIND_FLOAT)) {
    irg_tensor_store_reals(value, gpu_position(value, row, thread), 1, &item.real);
  } else {
    gpu_set_integer(value, row, thread, item.integer);
  }
}

static double combine_reals(combiner kind, double x, double y) {
  if (kind == ADD) return x + y;
  if (kind == MUL) return x * y;
  if (kind <= MAXNUMF && (isnan(x) || isnan(y))) return isnan(x) ? y : x;
  return kind == MAXNUMF || kind == MAXIMUMF ? gpu_maximum(x, y) : gpu_minimum(x, y);
}

// Extending by the sign keeps the unsigned order too.
static int64_t combine_integers(combiner kind, int64_t x, int64_t y) {
  switch (kind) {
    case ADD: return gpu_add(x, y);
    case MUL: return gpu_multiply(x, y);
    case MINSI: return IRG_MIN(x, y);
    case MAXSI: return IRG_MAX(x, y);
    case MINUI: return (uint64_t)x < (uint64_t)y ? x : y;
    case MAXUI: return (uint64_t)x > (uint64_t)y ? x : y;
    case AND: return x & y;
    case OR: return x | y;
    default: return x ^ y;
  }
}

// Where a reduction is being computed.
typedef struct {
  gpu_machine *machine;
  const gpu_op *op;
  int width, thread;
} place;

// Each step is rounded to the result's type.
static number combine(const place *at, combiner kind, number a, number b) {
  const gpu_type *type = gpu_result_type(at->op);
  if (type->element == IRG_BOOL) {
    return (number){.integer = combine_integers(kind, -a.integer, -b.integer) & 1};
  }
  if (!gpu_is_float(type)) return (number){.integer = combine_integers(kind, a.integer, b.integer)};
  double real = irg_float_round(type->element, combine_reals(kind, a.real, b.real));
  if (isnan(real))
    gpu_note_nan(at->machine, at->op, at->width, at->thread, (double[]){a.real, b.real}, 2);
  return (number){.real = real};
}

static bool check_combiner(gpu_check *check, const char *name, combiner *out_kind) {
  int kind = 0;
  IRG_TRY(gpu_attribute_choice(check->op, name, combiner_names, &kind, check->error));
  *out_kind = (combiner)kind;
  GPU_REQUIRE(check, kind <= MUL || (kind <= MAXIMUMF) == gpu_is_float(gpu_result_type(check->op)),
              "its %s does not suit the element type", name);
  return true;
}

typedef struct {
  combiner kind;
  int64_t strides[IRG_MAX_RANK];  // By dimension of the source, in the result; 0 if it is reduced.
} reduction_plan;

static bool verify_reduction(gpu_check *check) {
  const gpu_op *op = check->op;
  const gpu_type *source = gpu_operand_type(op, 0);
  reduction_plan *plan = GPU_PLAN(check, reduction_plan);
  irg_list reduced;
  IRG_TRY(check_combiner(check, "kind", &plan->kind) &&
          gpu_check_list(check, "reduction_dims", &reduced));
  int64_t count = 1;
  for (int d = source->shape.rank - 1; d >= 0 && gpu_op_is(op, "vector.multi_reduction"); d--) {
    if (irg_list_has(reduced, d)) continue;
    plan->strides[d] = count;
    count *= source->shape.dims[d];
  }
  GPU_REQUIRE(check,
              source->element == gpu_result_type(op)->element &&
                  gpu_result_type(op)->rows == count &&
                  (op->operand_count == 1 ||
                   (op->operand_count == 2 &&
                    gpu_types_equal(gpu_operand_type(op, 1), gpu_result_type(op)))),
              "the operands and the result do not suit each other");
  return true;
}

// The accumulator comes first, and then the elements in order.
static bool run_reduction(gpu_machine *machine, const gpu_op *op) {
  const reduction_plan *plan = op->plan;
  const gpu_type *type = gpu_operand_type(op, 0);
  const irg_tensor *source = gpu_operand(machine, op, 0);
  int width = gpu_op_width(machine, op);
  irg_tensor *result = gpu_new_result(machine, op, 0, width);
  IRG_TRY(result && gpu_spend(machine, (int64_t)type->rows * width));
  bool has_accumulator = op->operand_count == 2;
  gpu_copy_rows(result, 0, gpu_operand(machine, op, has_accumulator), 0, gpu_result_type(op)->rows);
  int64_t index[IRG_MAX_RANK] = {0};
  for (int row = 0; row < type->rows; row++, irg_shape_next_index(&type->shape, index)) {
    int target = 0;
    for (int d = 0; d < type->shape.rank; d++) target += (int)(index[d] * plan->strides[d]);
    if (row == 0 && !has_accumulator) continue;
    GPU_EACH_THREAD(thread, machine, width) {
      store(result, target, thread,
            combine(&(place){machine, op, width, thread}, plan->kind, load(result, target, thread),
                    load(source, row, thread)));
    }
  }
  return true;
}

typedef struct {
  combiner kind;
  gpu_nest nest;
} contraction_plan;

static bool verify_contraction(gpu_check *check) {
  contraction_plan *plan = GPU_PLAN(check, contraction_plan);
  IRG_TRY(gpu_check_nest(check, &plan->nest));
  for (int i = 0; i <= GPU_ACCUMULATOR; i++) {
    GPU_REQUIRE(check,
                plan->nest.tile_rows[i] == 1 && gpu_is_float(gpu_operand_type(check->op, i)) ==
                                                    gpu_is_float(gpu_result_type(check->op)),
                "operand %d does not suit its map, or the result", i);
  }
  return !gpu_attribute_text(check->op, "kind").length ||
         check_combiner(check, "kind", &plan->kind);
}

static bool run_contraction(gpu_machine *machine, const gpu_op *op) {
  const contraction_plan *plan = op->plan;
  int width = gpu_op_width(machine, op);
  irg_tensor *result = gpu_new_result(machine, op, 0, width);
  IRG_TRY(result);
  gpu_copy_rows(result, 0, gpu_operand(machine, op, GPU_ACCUMULATOR), 0, gpu_result_type(op)->rows);
  int64_t index[IRG_MAX_RANK] = {0};
  do {
    int left = gpu_nest_row(&plan->nest, GPU_LHS, index);
    int right = gpu_nest_row(&plan->nest, GPU_RHS, index);
    int target = gpu_nest_row(&plan->nest, GPU_ACCUMULATOR, index);
    IRG_TRY(gpu_spend(machine, width));
    GPU_EACH_THREAD(thread, machine, width) {
      place at = {machine, op, width, thread};
      number product = combine(&at, MUL, load(gpu_operand(machine, op, GPU_LHS), left, thread),
                               load(gpu_operand(machine, op, GPU_RHS), right, thread));
      store(result, target, thread,
            combine(&at, plan->kind, load(result, target, thread), product));
    }
  } while (irg_shape_next_index(&plan->nest.loops, index));
  return true;
}

static bool is_present(const gpu_machine *machine, int thread) {
  return thread < machine->thread_count && machine->active->threads[thread];
}

typedef struct {
  combiner kind;
  int size, stride;  // A size of 0 is the whole wave.
} cluster_plan;

static bool is_power_of_two(int64_t n) { return n > 0 && n <= MOST_LANES && (n & (n - 1)) == 0; }

static bool verify_subgroup_reduce(gpu_check *check) {
  int64_t size = gpu_attribute_integer(check->op, "cluster_size", 0);
  int64_t stride = gpu_attribute_integer(check->op, "cluster_stride", 1);
  GPU_REQUIRE(check, (size == 0 || is_power_of_two(size)) && is_power_of_two(stride),
              "a cluster's size and stride must be powers of two, up to %d", MOST_LANES);
  cluster_plan *plan = GPU_PLAN(check, cluster_plan);
  *plan = (cluster_plan){.size = (int)size, .stride = (int)stride};
  return gpu_verify_identity(check) && check_combiner(check, "op", &plan->kind);
}

// A butterfly over the active lanes: each step pairs those whose numbers differ in one bit.
static void reduce_wave(gpu_machine *machine, const gpu_op *op, int span, int first, int row,
                        irg_tensor *result) {
  const cluster_plan *plan = op->plan;
  number values[MOST_LANES];
  bool has_value[MOST_LANES] = {0};
  int lanes = IRG_MIN(machine->wave_size, MOST_LANES);
  for (int lane = 0; lane < lanes; lane++) {
    has_value[lane] = is_present(machine, first + lane);
    if (has_value[lane]) values[lane] = load(gpu_operand(machine, op, 0), row, first + lane);
  }
  for (int bit = plan->stride; bit < span; bit *= 2) {
    for (int low = 0; low < lanes; low++) {
      int high = low | bit;
      if (high == low || (!has_value[low] && !has_value[high])) continue;
      place at = {machine, op, machine->thread_count,
                  IRG_MIN(first + low, machine->thread_count - 1)};
      values[low] = values[high] = !has_value[low] ? values[high]
                                   : !has_value[high]
                                       ? values[low]
                                       : combine(&at, plan->kind, values[low], values[high]);
      has_value[low] = has_value[high] = true;
    }
  }
  for (int lane = 0; lane < lanes; lane++) {
    if (has_value[lane] && is_present(machine, first + lane))
      store(result, row, first + lane, values[lane]);
  }
}

static bool run_subgroup_reduce(gpu_machine *machine, const gpu_op *op) {
  const cluster_plan *plan = op->plan;
  int span = plan->size ? plan->size * plan->stride : machine->wave_size;
  if (span > machine->wave_size) {
    return irg_fail(machine->error, "a cluster spans %d lanes, but a wave has %d", span,
                    machine->wave_size);
  }
  irg_tensor *result = gpu_new_result(machine, op, 0, machine->thread_count);
  IRG_TRY(result);
  for (int first = 0; first < machine->thread_count; first += machine->wave_size) {
    for (int row = 0; row < gpu_result_type(op)->rows; row++)
      reduce_wave(machine, op, span, first, row, result);
  }
  return true;
}

enum { BY_XOR, UP, DOWN, BY_INDEX };

static bool verify_shuffle(gpu_check *check) {
  const gpu_op *op = check->op;
  GPU_REQUIRE(check,
              gpu_types_equal(gpu_operand_type(op, 0), gpu_result_type(op)) &&
                  op->results[1].type->element == IRG_BOOL,
              "it gives its operand's type and an i1");
  return gpu_attribute_choice(op, "mode", "xor up down idx", GPU_PLAN(check, int), check->error);
}

// A lane that is not active has no value to give.
static void take_from_lane(const gpu_machine *machine, const gpu_op *op, int thread, int64_t lane,
                           irg_tensor *result) {
  const irg_tensor *source = gpu_operand(machine, op, 0);
  bool exists = lane >= 0 && lane < machine->wave_size;
  int giver = exists ? thread - thread % machine->wave_size + (int)lane : thread;
  for (int row = 0; row < gpu_result_type(op)->rows; row++) {
    irg_tensor_set_code(result, gpu_position(result, row, thread),
                        exists && is_present(machine, giver)
                            ? irg_tensor_code(source, gpu_position(source, row, giver))
                            : gpu_poison(result->element));
  }
}

static bool run_shuffle(gpu_machine *machine, const gpu_op *op) {
  int mode = *(const int *)op->plan;
  irg_tensor *result = gpu_new_result(machine, op, 0, machine->thread_count);
  irg_tensor *validity = result ? gpu_new_result(machine, op, 1, machine->thread_count) : NULL;
  IRG_TRY(validity);
  GPU_EACH_THREAD(thread, machine, machine->thread_count) {
    int lane = thread % machine->wave_size;
    int64_t offset = gpu_scalar(machine, op, 1, thread);
    int64_t giver = mode == BY_XOR     ? lane ^ offset
                    : mode == BY_INDEX ? offset
                                       : gpu_add(lane, gpu_multiply(offset, mode == UP ? -1 : 1));
    // As on AMD's cards, a lane that asks outside its group keeps its own value.
    int64_t width = IRG_CLAMP(gpu_scalar(machine, op, 2, thread), 0, machine->wave_size);
    bool is_valid = giver >= 0 && giver < ((lane + width) & -width);
    take_from_lane(machine, op, thread, is_valid ? giver : lane, result);
    gpu_set_integer(validity, 0, thread, is_valid);
  }
  return true;
}

static bool run_broadcast(gpu_machine *machine, const gpu_op *op) {
  irg_tensor *result = gpu_new_result(machine, op, 0, machine->thread_count);
  IRG_TRY(result);
  GPU_EACH_THREAD(thread, machine, machine->thread_count) {
    int64_t lane = op->operand_count > 1 ? gpu_scalar(machine, op, 1, thread) : 0;
    int first = thread - thread % machine->wave_size;
    while (op->operand_count == 1 && !is_present(machine, first + (int)lane)) lane++;
    take_from_lane(machine, op, thread, lane, result);
  }
  return true;
}

// clang-format off
const gpu_op_info gpu_reduce_ops[] = {
    {"vector.reduction",       "vn*:n",  "kind",                verify_reduction,   run_reduction,   GPU_FLOW_NONE, 0},
    {"vector.multi_reduction", "vn:n",   "kind reduction_dims", verify_reduction,   run_reduction,   GPU_FLOW_NONE, 0},
    {"vector.contract",        "vvn:n",  "kind indexing_maps iterator_types", verify_contraction, run_contraction, GPU_FLOW_NONE, 0},
    {"gpu.subgroup_reduce",    "n:n",    "op uniform cluster_size cluster_stride", verify_subgroup_reduce, run_subgroup_reduce, GPU_FLOW_NONE, 0},
    {"gpu.shuffle",            "nxx:nx", "mode",                verify_shuffle,     run_shuffle,     GPU_FLOW_MOVES, 0},
    {"gpu.subgroup_broadcast", "nx*:n",  "broadcast_type",      gpu_verify_identity, run_broadcast,  GPU_FLOW_MOVES, 0},
    {0},
};
// clang-format on
