// Ops that rearrange the elements of vectors. Most are planned as a list of rows to copy.
#include <inttypes.h>
#include <string.h>

#include "kernel/ops/ops.h"

enum { POISON = -1 };

// Neighbouring rows of one operand, or of POISON.
typedef struct {
  int operand, first, count;
} stretch;

// The results' rows, in order.
typedef struct {
  int count;
  stretch *stretches;
} copy_plan;

// A row is named by its place among those of all operands.
typedef int64_t row_finder(const gpu_op *op, const void *context, const int64_t *index, int row);

static bool check_elements(gpu_check *check, int operand_count) {
  for (int i = 0; i < operand_count; i++) {
    GPU_REQUIRE(check,
                gpu_operand_type(check->op, i)->element == gpu_result_type(check->op)->element,
                "operand %d and the result differ in element type", i);
  }
  return true;
}

// The callers have checked that every row is there.
static bool plan_copies(gpu_check *check, row_finder *find_row, const void *context) {
  const gpu_op *op = check->op;
  const gpu_type *result = gpu_result_type(op);
  IRG_TRY(check_elements(check, op->operand_count));
  IRG_VECTOR(stretch) stretches = {0};
  int64_t index[IRG_MAX_RANK] = {0};
  for (int row = 0; row < result->rows; row++, irg_shape_next_index(&result->shape, index)) {
    int source = (int)find_row(op, context, index, row);
    int operand = source == POISON ? POISON : 0;
    while (operand != POISON && source >= gpu_operand_type(op, operand)->rows) {
      source -= gpu_operand_type(op, operand++)->rows;
    }
    stretch *last = stretches.count ? &stretches.items[stretches.count - 1] : NULL;
    if (last && last->operand == operand && last->first + last->count == source) {
      last->count++;
    } else {
      IRG_PUSH(stretches, (stretch){operand, source, 1});
    }
  }
  *GPU_PLAN(check, copy_plan) =
      (copy_plan){stretches.count, IRG_ARENA_COPY(check->arena, stretches.items, stretches.count)};
  free(stretches.items);
  return true;
}

static bool run_copies(gpu_machine *machine, const gpu_op *op) {
  const copy_plan *plan = op->plan;
  irg_tensor *result = gpu_new_result(machine, op, 0, gpu_op_width(machine, op));
  IRG_TRY(result);
  int row = 0;
  for (const stretch *each = plan->stretches; each < plan->stretches + plan->count; each++) {
    if (each->operand != POISON) {
      gpu_copy_rows(result, row, gpu_operand(machine, op, each->operand), each->first, each->count);
    }
    for (int thread = 0; each->operand == POISON && thread < gpu_width(result); thread++) {
      gpu_set_integer(result, row, thread, (int64_t)gpu_poison(result->element));
    }
    row += each->count;
  }
  return true;
}

// The source's row is `first`, plus a stride for each of the result's dimensions.
typedef struct {
  int64_t first;
  int64_t strides[IRG_MAX_RANK];
} walk;

static int64_t find_by_walk(const gpu_op *op, const void *context, const int64_t *index, int row) {
  (void)row;
  const walk *path = context;
  int64_t source = path->first;
  for (int d = 0; d < gpu_result_type(op)->shape.rank; d++) source += index[d] * path->strides[d];
  return source;
}

static bool mismatch(gpu_check *check) {
  return irg_fail(check->error, "%.*s cannot give %.*s in this way",
                  IRG_VIEW_ARGS(gpu_operand_type(check->op, 0)->text),
                  IRG_VIEW_ARGS(gpu_result_type(check->op)->text));
}

static bool verify_broadcast(gpu_check *check) {
  const irg_shape *from = &gpu_operand_type(check->op, 0)->shape;
  const irg_shape *to = &gpu_result_type(check->op)->shape;
  int added = to->rank - from->rank;
  if (added < 0) return mismatch(check);
  walk path = {0};
  for (int d = 0; d < from->rank; d++) {
    if (from->dims[d] == 1) continue;
    if (from->dims[d] != to->dims[added + d]) return mismatch(check);
    path.strides[added + d] = irg_shape_product(from, d + 1, from->rank);
  }
  return plan_copies(check, find_by_walk, &path);
}

static bool verify_transpose(gpu_check *check) {
  const irg_shape *from = &gpu_operand_type(check->op, 0)->shape;
  const irg_shape *to = &gpu_result_type(check->op)->shape;
  irg_list permutation;
  IRG_TRY(gpu_check_list(check, "permutation", &permutation));
  if (permutation.count != from->rank || to->rank != from->rank) return mismatch(check);
  walk path = {0};
  for (int source = 0; source < from->rank; source++) {
    int d = irg_list_find(permutation, source);
    if (d < 0 || to->dims[d] != from->dims[source]) return mismatch(check);
    path.strides[d] = irg_shape_product(from, source + 1, from->rank);
  }
  return plan_copies(check, find_by_walk, &path);
}

// Gives an offset for each dimension of `whole`, at which `part` fits in its last dimensions.
static bool check_window(gpu_check *check, const irg_shape *part, const irg_shape *whole,
                         int64_t *out_offsets) {
  irg_list offsets, strides;
  IRG_TRY(gpu_check_list(check, "offsets", &offsets) && gpu_check_list(check, "strides", &strides));
  for (int i = 0; i < strides.count; i++)
    GPU_REQUIRE(check, strides.items[i] == 1, "strides must be 1");
  int outer = whole->rank - part->rank;
  if (outer < 0 || offsets.count > whole->rank) return mismatch(check);
  for (int d = 0; d < whole->rank; d++) {
    out_offsets[d] = d < offsets.count ? offsets.items[d] : 0;
    GPU_REQUIRE(check,
                out_offsets[d] >= 0 &&
                    out_offsets[d] <= whole->dims[d] - (d < outer ? 1 : part->dims[d - outer]),
                "the slice is out of bounds in dimension %d", d);
  }
  return true;
}

static bool verify_extract_slice(gpu_check *check) {
  const irg_shape *from = &gpu_operand_type(check->op, 0)->shape;
  const irg_shape *to = &gpu_result_type(check->op)->shape;
  int64_t offsets[IRG_MAX_RANK];
  if (from->rank != to->rank) return mismatch(check);
  IRG_TRY(check_window(check, to, from, offsets));
  walk path = {0};
  irg_shape_strides(from, path.strides);
  for (int d = 0; d < from->rank; d++) path.first += offsets[d] * path.strides[d];
  return plan_copies(check, find_by_walk, &path);
}

static int64_t find_inserted(const gpu_op *op, const void *context, const int64_t *index, int row) {
  const int64_t *offsets = context;
  const gpu_type *part = gpu_operand_type(op, 0);
  int rank = gpu_result_type(op)->shape.rank;
  int outer = rank - part->shape.rank;
  int64_t source = 0;
  for (int d = 0; d < rank; d++) {
    int64_t size = d < outer ? 1 : part->shape.dims[d - outer];
    if (index[d] < offsets[d] || index[d] >= offsets[d] + size) return part->rows + row;
    source = source * size + index[d] - offsets[d];
  }
  return source;
}

static bool verify_insert_slice(gpu_check *check) {
  const gpu_op *op = check->op;
  int64_t offsets[IRG_MAX_RANK];
  if (!gpu_types_equal(gpu_operand_type(op, 1), gpu_result_type(op))) return mismatch(check);
  return check_window(check, &gpu_operand_type(op, 0)->shape, &gpu_result_type(op)->shape,
                      offsets) &&
         plan_copies(check, find_inserted, offsets);
}

static int64_t find_shuffled(const gpu_op *op, const void *context, const int64_t *index, int row) {
  const irg_list *mask = context;
  int inner = gpu_result_type(op)->rows / mask->count;
  return mask->items[index[0]] == POISON ? POISON : mask->items[index[0]] * inner + row % inner;
}

static bool verify_shuffle(gpu_check *check) {
  const gpu_op *op = check->op;
  const gpu_type *result = gpu_result_type(op);
  irg_list mask;
  IRG_TRY(gpu_check_list(check, "mask", &mask));
  if (!result->shape.rank || result->shape.dims[0] != mask.count) return mismatch(check);
  int choices =
      (gpu_operand_type(op, 0)->rows + gpu_operand_type(op, 1)->rows) / (result->rows / mask.count);
  for (int i = 0; i < mask.count; i++) {
    GPU_REQUIRE(check, mask.items[i] >= POISON && mask.items[i] < choices,
                "item %d of the mask is out of range", i);
  }
  return plan_copies(check, find_shuffled, &mask);
}

static int64_t find_interleaved(const gpu_op *op, const void *context, const int64_t *index,
                                int row) {
  (void)context, (void)index;
  return row % 2 * gpu_operand_type(op, 0)->rows + row / 2;
}

static bool verify_interleave(gpu_check *check) {
  const gpu_op *op = check->op;
  if (!gpu_types_equal(gpu_operand_type(op, 0), gpu_operand_type(op, 1)) ||
      gpu_result_type(op)->rows != 2 * gpu_operand_type(op, 0)->rows) {
    return mismatch(check);
  }
  return plan_copies(check, find_interleaved, NULL);
}

static bool verify_from_elements(gpu_check *check) {
  const gpu_op *op = check->op;
  if (op->operand_count != gpu_result_type(op)->rows) return mismatch(check);
  copy_plan *plan = GPU_PLAN(check, copy_plan);
  *plan = (copy_plan){op->operand_count, IRG_ARENA_NEW(check->arena, stretch, op->operand_count)};
  for (int i = 0; i < op->operand_count; i++) plan->stretches[i] = (stretch){i, 0, 1};
  return check_elements(check, op->operand_count);
}

// `to_elements` and `deinterleave` both deal the rows out among their results, like cards.
static bool verify_deal(gpu_check *check) {
  const gpu_op *op = check->op;
  for (int i = 0; i < op->result_count; i++) {
    if (!gpu_types_equal(op->results[i].type, gpu_result_type(op))) return mismatch(check);
  }
  if ((int64_t)gpu_result_type(op)->rows * op->result_count != gpu_operand_type(op, 0)->rows) {
    return mismatch(check);
  }
  return check_elements(check, 1);
}

static bool run_deal(gpu_machine *machine, const gpu_op *op) {
  const irg_tensor *source = gpu_operand(machine, op, 0);
  for (int i = 0; i < op->result_count; i++) {
    irg_tensor *result = gpu_new_result(machine, op, i, gpu_width(source));
    IRG_TRY(result);
    for (int row = 0; row < gpu_result_type(op)->rows; row++) {
      gpu_copy_rows(result, row, source, row * op->result_count + i, 1);
    }
  }
  return true;
}

// The variant is the place of the whole vector among the operands.
enum { EXTRACT, INSERT };

static const gpu_type *part_type(const gpu_op *op) {
  return op->info->variant == INSERT ? gpu_operand_type(op, 0) : gpu_result_type(op);
}

static bool verify_position(gpu_check *check) {
  const gpu_op *op = check->op;
  const gpu_type *whole = gpu_operand_type(op, op->info->variant);
  gpu_mixed_list *position = GPU_PLAN(check, gpu_mixed_list);
  int next = op->info->variant + 1;
  IRG_TRY(check_elements(check, next) &&
          gpu_check_mixed(check, "static_position", &next, position));
  if (next != op->operand_count || position->items.count > whole->shape.rank ||
      part_type(op)->rows !=
          irg_shape_product(&whole->shape, position->items.count, whole->shape.rank) ||
      (op->info->variant == INSERT && !gpu_types_equal(whole, gpu_result_type(op)))) {
    return mismatch(check);
  }
  return true;
}

static bool find_part(gpu_machine *machine, const gpu_op *op, int width, int thread, int *out_row) {
  const gpu_mixed_list *list = op->plan;
  const irg_shape *whole = &gpu_operand_type(op, op->info->variant)->shape;
  int64_t position[IRG_MAX_RANK];
  int64_t part = 0;
  gpu_resolve(machine, op, list, thread, position);
  for (int d = 0; d < list->items.count; d++) {
    if (position[d] < 0 || position[d] >= whole->dims[d]) {
      return gpu_fault(machine, width, thread,
                       "position %" PRId64 " is out of bounds in dimension %d of %s", position[d],
                       d, irg_shape_label(whole).text);
    }
    part = part * whole->dims[d] + position[d];
  }
  *out_row = (int)part * part_type(op)->rows;
  return true;
}

static bool run_position(gpu_machine *machine, const gpu_op *op) {
  bool inserts = op->info->variant == INSERT;
  int count = part_type(op)->rows;
  const irg_tensor *source = gpu_operand(machine, op, 0);
  irg_tensor *result = gpu_new_result(machine, op, 0, gpu_op_width(machine, op));
  IRG_TRY(result);
  if (inserts) gpu_copy_rows(result, 0, gpu_operand(machine, op, 1), 0, gpu_result_type(op)->rows);
  int width = 1;
  for (int i = op->info->variant + 1; i < op->operand_count; i++) {
    width = IRG_MAX(width, gpu_width(gpu_operand(machine, op, i)));
  }
  GPU_EACH_THREAD(thread, machine, width) {
    int row = 0;
    IRG_TRY(find_part(machine, op, width, thread, &row));
    int to = inserts ? row : 0;
    int from = inserts ? 0 : row;
    if (width == 1) gpu_copy_rows(result, to, source, from, count);
    for (int i = 0; width > 1 && i < count; i++) {
      memcpy(gpu_at(result, to + i, thread), gpu_at(source, from + i, thread),
             irg_element_bytes(result->element));
    }
  }
  return true;
}

static bool verify_bitcast(gpu_check *check) {
  const gpu_type *from = gpu_operand_type(check->op, 0);
  const gpu_type *to = gpu_result_type(check->op);
  return from->rows * irg_elements[from->element].bits ==
             to->rows * irg_elements[to->element].bits ||
         mismatch(check);
}

// Earlier elements are the low bits of wider ones.
static bool run_bitcast(gpu_machine *machine, const gpu_op *op) {
  const irg_tensor *source = gpu_operand(machine, op, 0);
  irg_tensor *result = gpu_new_result(machine, op, 0, gpu_width(source));
  IRG_TRY(result);
  int from_bits = irg_elements[source->element].bits;
  int to_bits = irg_elements[result->element].bits;
  for (int row = 0; row < gpu_result_type(op)->rows; row++) {
    for (int thread = 0; thread < gpu_width(source); thread++) {
      uint64_t code = 0;
      for (int done = 0; done < to_bits;) {
        int bit = row * to_bits + done;
        uint64_t piece = irg_tensor_code(source, gpu_position(source, bit / from_bits, thread));
        code |= piece >> bit % from_bits << done;
        done += from_bits - bit % from_bits;
      }
      gpu_set_integer(result, row, thread, (int64_t)code);
    }
  }
  return true;
}

static bool verify_step(gpu_check *check) {
  irg_tensor *elements = gpu_plan_constant(check);
  for (int64_t i = 0; i < elements->count; i++) irg_tensor_set_code(elements, i, i);
  return true;
}

// A mask of rank 0 has one bound, as if it had one element.
static void fill_mask(irg_tensor *mask, const irg_shape *shape, const int64_t *bounds, int thread) {
  int64_t index[IRG_MAX_RANK] = {0};
  int row = 0;
  do {
    bool is_inside = true;
    for (int d = 0; d < IRG_MAX(shape->rank, 1); d++) is_inside &= index[d] < bounds[d];
    gpu_set_integer(mask, row++, thread, is_inside);
  } while (irg_shape_next_index(shape, index));
}

static bool check_mask_bounds(gpu_check *check, int count) {
  const gpu_type *result = gpu_result_type(check->op);
  GPU_REQUIRE(check, result->element == IRG_BOOL && count == IRG_MAX(result->shape.rank, 1),
              "%d bounds cannot give %.*s", count, IRG_VIEW_ARGS(result->text));
  return true;
}

static bool verify_constant_mask(gpu_check *check) {
  irg_list bounds;
  IRG_TRY(gpu_check_list(check, "mask_dim_sizes", &bounds) &&
          check_mask_bounds(check, bounds.count));
  fill_mask(gpu_plan_constant(check), &gpu_result_type(check->op)->shape, bounds.items, 0);
  return true;
}

static bool verify_create_mask(gpu_check *check) {
  return check_mask_bounds(check, check->op->operand_count);
}

static bool run_create_mask(gpu_machine *machine, const gpu_op *op) {
  int width = gpu_op_width(machine, op);
  irg_tensor *result = gpu_new_result(machine, op, 0, width);
  IRG_TRY(result);
  GPU_EACH_THREAD(thread, machine, width) {
    int64_t bounds[IRG_MAX_RANK] = {0};
    for (int d = 0; d < op->operand_count; d++) bounds[d] = gpu_scalar(machine, op, d, thread);
    fill_mask(result, &gpu_result_type(op)->shape, bounds, thread);
  }
  return true;
}

// clang-format off
const gpu_op_info gpu_vector_ops[] = {
    {"vector.extract",       "vx*:n",  "static_position", verify_position,      run_position,     GPU_FLOW_MOVES, EXTRACT},
    {"vector.insert",        "nvx*:v", "static_position", verify_position,      run_position,     GPU_FLOW_MOVES, INSERT},
    {"vector.shape_cast",    "v:v",    "",                gpu_verify_identity,  gpu_run_identity, GPU_FLOW_MOVES, 0},
    {"vector.broadcast",     "n:v",    "",                verify_broadcast,     run_copies,       GPU_FLOW_MOVES, 0},
    {"vector.splat",         "n:v",    "",                verify_broadcast,     run_copies,       GPU_FLOW_MOVES, 0},
    {"vector.transpose",     "v:v",    "permutation",     verify_transpose,     run_copies,       GPU_FLOW_MOVES, 0},
    {"vector.extract_strided_slice", "v:v", "offsets sizes strides", verify_extract_slice, run_copies, GPU_FLOW_MOVES, 0},
    {"vector.insert_strided_slice", "vv:v", "offsets strides", verify_insert_slice, run_copies,   GPU_FLOW_MOVES, 0},
    {"vector.shuffle",       "vv:v",   "mask",            verify_shuffle,       run_copies,       GPU_FLOW_MOVES, 0},
    {"vector.interleave",    "vv:v",   "",                verify_interleave,    run_copies,       GPU_FLOW_MOVES, 0},
    {"vector.deinterleave",  "v:vv",   "",                verify_deal,          run_deal,         GPU_FLOW_MOVES, 0},
    {"vector.from_elements", "nn*:v",  "",                verify_from_elements, run_copies,       GPU_FLOW_MOVES, 0},
    {"vector.to_elements",   "v:nn*",  "",                verify_deal,          run_deal,         GPU_FLOW_MOVES, 0},
    {"vector.bitcast",       "v:v",    "",                verify_bitcast,       run_bitcast,      GPU_FLOW_NONE,  0},
    {"vector.step",          ":i",     "",                verify_step,          gpu_run_constant, GPU_FLOW_NONE,  0},
    {"vector.constant_mask", ":v",     "mask_dim_sizes",  verify_constant_mask, gpu_run_constant, GPU_FLOW_NONE,  0},
    {"vector.create_mask",   "x*:v",   "",                verify_create_mask,   run_create_mask,  GPU_FLOW_NONE,  0},
    {0},
};
// clang-format on
