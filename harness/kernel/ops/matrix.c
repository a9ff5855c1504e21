// The matrix instructions of gfx942, in which the 64 lanes of a wave hold three matrices between
// them. The products and the accumulator are summed in double, and rounded once.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "kernel/ops/nest.h"

enum { LANES = 64, LARGEST_SIDE = 32, MOST_FACTOR_ROWS = 16 };

// D = A B + C, where C is `side` by `side` and A is `side` by `depth`.
typedef struct {
  int side, depth;
  bool swaps;  // The op's second operand is A.
  gpu_nest nest;
} matrix_plan;

static int factor_rows(const matrix_plan *plan) { return plan->side * plan->depth / LANES; }
static int sum_rows(const matrix_plan *plan) { return plan->side * plan->side / LANES; }

static bool is_fp8(irg_element element) {
  return element == IRG_F8E4M3FNUZ || element == IRG_F8E5M2FNUZ;
}

// How many elements of a factor a lane gives to one instruction; 0 if gfx942 has none.
static int native_rows(irg_element a, irg_element b, irg_element c) {
  if (is_fp8(a)) return is_fp8(b) && c == IRG_F32 ? 8 : 0;
  if (a != b) return 0;
  if (a == IRG_I8) return c == IRG_I32 ? 8 : 0;
  if (a == IRG_F16 || a == IRG_BF16) return c == IRG_F32 ? 4 : 0;
  return (a == IRG_F32 || a == IRG_F64) && c == a;
}

// IREE's virtual instructions are two real ones, each with half of the depth.
static bool check_shape(gpu_check *check, matrix_plan *plan, const int64_t mnk[3],
                        bool is_virtual) {
  const gpu_op *op = check->op;
  irg_element a = gpu_operand_type(op, GPU_LHS)->element;
  irg_element b = gpu_operand_type(op, GPU_RHS)->element;
  irg_element c = gpu_operand_type(op, GPU_ACCUMULATOR)->element;
  bool is_square = mnk[0] == mnk[1] && (mnk[0] == 16 || (mnk[0] == 32 && c != IRG_F64));
  int64_t native_depth = is_square ? native_rows(a, b, c) * LANES / mnk[0] : 0;
  if (!native_depth || (mnk[2] != native_depth && !(is_virtual && mnk[2] == 2 * native_depth))) {
    return irg_unsupported(
        check->error, "%" PRId64 "x%" PRId64 "x%" PRId64 " on %s and %s into %s is not supported",
        mnk[0], mnk[1], mnk[2], irg_element_name(a), irg_element_name(b), irg_element_name(c));
  }
  plan->side = (int)mnk[0];
  plan->depth = (int)mnk[2];
  const int *rows = plan->nest.tile_rows;
  GPU_REQUIRE(check,
              rows[GPU_LHS] == factor_rows(plan) && rows[GPU_RHS] == factor_rows(plan) &&
                  rows[GPU_ACCUMULATOR] == sum_rows(plan),
              "a lane holds %d elements of each factor, and %d of the sum", factor_rows(plan),
              sum_rows(plan));
  return true;
}

static bool verify_mfma(gpu_check *check) {
  const gpu_op *op = check->op;
  irg_view permutation = gpu_attribute_text(op, "blgp");
  if (gpu_attribute_integer(op, "blocks", 1) != 1 || gpu_attribute_integer(op, "cbsz", 0) != 0 ||
      gpu_attribute_integer(op, "abid", 0) != 0 ||
      (permutation.length && !irg_view_is(gpu_last_word(permutation), "none"))) {
    return irg_unsupported(check->error, "several blocks, cbsz, abid and blgp are not supported");
  }
  GPU_REQUIRE(check, gpu_types_equal(gpu_operand_type(op, GPU_ACCUMULATOR), gpu_result_type(op)),
              "the accumulator and the result differ in type");
  matrix_plan *plan = GPU_PLAN(check, matrix_plan);
  for (int i = 0; i <= GPU_ACCUMULATOR; i++)
    plan->nest.tile_rows[i] = gpu_operand_type(op, i)->rows;
  int64_t mnk[3] = {gpu_attribute_integer(op, "m", 0), gpu_attribute_integer(op, "n", 0),
                    gpu_attribute_integer(op, "k", 0)};
  return check_shape(check, plan, mnk, false);
}

// The kind names the instruction: `#iree_gpu.mma_layout<MFMA_F32_16x16x32_F8E4M3FNUZ>`.
static bool verify_tiled(gpu_check *check) {
  const gpu_op *op = check->op;
  irg_view kind = gpu_attribute_text(op, "kind");
  irg_view name = kind;
  irg_view_split(&name, '<');
  irg_view family = irg_view_split(&name, '_');
  irg_view_split(&name, '_');
  irg_view sizes = irg_view_split(&name, '_');
  int64_t mnk[3] = {0};
  bool is_known = irg_view_among(family, "MFMA VMFMA");
  for (int i = 0; i < 3; i++) is_known &= irg_view_to_integer(irg_view_split(&sizes, 'x'), &mnk[i]);
  if (!is_known || sizes.length) {
    return irg_unsupported(check->error, "the kind %.*s is not supported", IRG_VIEW_ARGS(kind));
  }
  if (!gpu_integer_in(gpu_field(gpu_attribute_text(op, "semantics"), "distributed"), true)) {
    return irg_unsupported(check->error, "take the kernel from after its distribution to lanes");
  }
  matrix_plan *plan = GPU_PLAN(check, matrix_plan);
  plan->swaps = gpu_integer_in(gpu_field(kind, "col_major"), false);
  return gpu_check_nest(check, &plan->nest) && check_shape(check, plan, mnk, family.data[0] == 'V');
}

// One register of a wave's lanes. Integers are exact in double, and so are their sums.
static void load_lanes(const irg_tensor *value, int row, int first, double out_lanes[LANES]) {
  if (gpu_width(value) > 1 && irg_element_is(value->element, IRG_KIND_FLOAT)) {
    irg_tensor_load_reals(value, gpu_position(value, row, first), LANES, out_lanes);
    return;
  }
  for (int lane = 0; lane < LANES; lane++) {
    out_lanes[lane] = irg_tensor_number(value, gpu_position(value, row, first + lane));
  }
}

// Gives A transposed, or B. A lane holds a stretch of the depth for one row of A, or column of B.
static void load_factor(const matrix_plan *plan, const irg_tensor *value, int row, int first,
                        double out_matrix[][LARGEST_SIDE]) {
  int count = factor_rows(plan);
  for (int e = 0; e < count; e++) {
    double lanes[LANES];
    load_lanes(value, row + e, first, lanes);
    for (int group = 0; group * plan->side < LANES; group++) {
      memcpy(out_matrix[count * group + e], lanes + group * plan->side, plan->side * sizeof *lanes);
    }
  }
}

// The row of C and D that a group of `side` lanes holds in one register.
static int row_of_sum(irg_element element, int group, int r) {
  return element == IRG_F64 ? 4 * r + group : 8 * (r / 4) + 4 * group + r % 4;
}

typedef struct {
  double a[MOST_FACTOR_ROWS * LANES / 16][LARGEST_SIDE];
  double b[MOST_FACTOR_ROWS * LANES / 16][LARGEST_SIDE];
} factors;

static bool holds_nan(const matrix_plan *plan, const factors *in, int i, int j) {
  for (int k = 0; k < plan->depth; k++) {
    if (isnan(in->a[k][i]) || isnan(in->b[k][j])) return true;
  }
  return false;
}

// Adds one product of tiles to `result`, for the wave that starts at thread `first`.
static void multiply_tiles(gpu_machine *machine, const gpu_op *op, const int64_t *index, int first,
                           irg_tensor *result) {
  const matrix_plan *plan = op->plan;
  int side = plan->side;
  factors in;
  memset(in.a, 0, plan->depth * sizeof *in.a);
  memset(in.b, 0, plan->depth * sizeof *in.b);
  for (int operand = GPU_LHS; operand <= GPU_RHS; operand++) {
    load_factor(plan, gpu_operand(machine, op, operand), gpu_nest_row(&plan->nest, operand, index),
                first, (operand == GPU_LHS) != plan->swaps ? in.a : in.b);
  }
  for (int r = 0; r < sum_rows(plan); r++) {
    int row = gpu_nest_row(&plan->nest, GPU_ACCUMULATOR, index) + r;
    double before[LANES], sums[LANES];
    load_lanes(result, row, first, before);
    memcpy(sums, before, sizeof sums);
    for (int group = 0; group * side < LANES; group++) {
      int i = row_of_sum(result->element, group, r);
      double *restrict line = sums + group * side;
      for (int k = 0; k < plan->depth; k++) {
        for (int j = 0; j < side; j++) line[j] += in.a[k][i] * in.b[k][j];
      }
      for (int j = 0; j < side; j++) {
        int lane = group * side + j;
        if (isnan(line[j]) && !isnan(before[lane]) && !holds_nan(plan, &in, i, j)) {
          gpu_note_nan(machine, op, machine->thread_count, first + lane, NULL, 0);
        }
      }
    }
    if (result->element != IRG_I32) {
      irg_tensor_store_reals(result, gpu_position(result, row, first), LANES, sums);
      continue;
    }
    for (int lane = 0; lane < LANES; lane++)
      gpu_set_integer(result, row, first + lane, (int64_t)sums[lane]);
  }
}

static bool run_matrix(gpu_machine *machine, const gpu_op *op) {
  const matrix_plan *plan = op->plan;
  if (machine->wave_size != LANES)
    return irg_fail(machine->error, "it needs waves of %d lanes", LANES);
  irg_tensor *result = gpu_new_result(machine, op, 0, machine->thread_count);
  IRG_TRY(result);
  gpu_copy_rows(result, 0, gpu_operand(machine, op, GPU_ACCUMULATOR), 0, gpu_result_type(op)->rows);
  for (int first = 0; first < machine->thread_count; first += LANES) {
    if (!(machine->active->waves >> first / LANES & 1)) continue;
    const bool *absent = memchr(machine->active->threads + first, false, LANES);
    if (absent) {
      return irg_fail(machine->error,
                      "it needs a whole wave, but thread %td of workgroup %" PRId64
                      " does not reach it",
                      absent - machine->active->threads, machine->workgroup);
    }
    int64_t index[IRG_MAX_RANK] = {0};
    do {
      IRG_TRY(gpu_spend(machine, plan->side * plan->side * plan->depth));
      multiply_tiles(machine, op, index, first, result);
    } while (irg_shape_next_index(&plan->nest.loops, index));
  }
  return true;
}

#define TILED "kind indexing_maps iterator_types semantics permutations"

const gpu_op_info gpu_matrix_ops[] = {
    {"amdgpu.mfma", "nnv:v", "m n k blocks cbsz abid blgp", verify_mfma, run_matrix, GPU_FLOW_NONE,
     0},
    {"iree_codegen.inner_tiled", "vvv:v", TILED, verify_tiled, run_matrix, GPU_FLOW_NONE, 0},
    {"iree_gpu.multi_mma", "vvv:v", TILED, verify_tiled, run_matrix, GPU_FLOW_NONE, 0},
    {0},
};
