#include "kernel/ops/ops.h"

#include <math.h>
#include <string.h>

#include "tensor/float_codec.h"

static const gpu_op_info *const families[] = {
    gpu_vector_ops, gpu_index_ops,  gpu_transfer_ops, gpu_arith_ops,
    gpu_matrix_ops, gpu_memref_ops, gpu_reduce_ops,   gpu_control_ops,
};

// Stops at the op of that name, or at the one with that index.
static const gpu_op_info *search(irg_view name, int index) {
  for (int f = 0; f < IRG_COUNT_OF(families); f++) {
    for (const gpu_op_info *info = families[f]; info->name; info++) {
      if (index-- == 0 || irg_view_is(name, info->name)) return info;
    }
  }
  return NULL;
}

const gpu_op_info *gpu_find_op(irg_view name) { return search(name, -1); }
const gpu_op_info *gpu_op_at(int index) { return search(irg_view_of(""), index); }

bool gpu_op_is(const gpu_op *op, const char *name) { return !strcmp(op->info->name, name); }

bool gpu_is_terminator(const gpu_op *op) {
  return irg_view_among(irg_view_of(op->info->name),
                        "func.return scf.yield scf.condition scf.forall.in_parallel");
}

static bool is_of_kind(const gpu_type *type, char letter) {
  bool is_integer = type->kind != GPU_MEMREF && !gpu_is_float(type);
  switch (letter) {
    case 'f': return gpu_is_float(type);
    case 'i': return is_integer;
    case 'n': return type->kind != GPU_MEMREF;
    case 'v': return type->kind == GPU_VECTOR;
    case 'x': return is_integer && type->kind == GPU_SCALAR;
    case 'm': return type->kind == GPU_MEMREF;
    default: return true;
  }
}

static bool check_kinds(gpu_check *check, irg_view letters, bool of_results) {
  const gpu_op *op = check->op;
  const char *noun = of_results ? "result" : "operand";
  int count = of_results ? op->result_count : op->operand_count;
  bool repeats = irg_view_ends_with(letters, "*");
  int fixed = (int)letters.length - 2 * repeats;
  GPU_REQUIRE(check, count == fixed || (repeats && count > fixed), "it needs %s%d %s%s, not %d",
              repeats ? "at least " : "", fixed, noun, fixed == 1 ? "" : "s", count);
  for (int i = 0; i < count; i++) {
    const gpu_type *type = of_results ? op->results[i].type : gpu_operand_type(op, i);
    GPU_REQUIRE(check, is_of_kind(type, letters.data[IRG_MIN(i, fixed)]), "%s %d cannot be %.*s",
                noun, i, IRG_VIEW_ARGS(type->text));
  }
  return true;
}

// Those with a dialect's prefix are annotations, which a pass may drop.
static bool check_attributes(gpu_check *check) {
  const gpu_op *op = check->op;
  for (int i = 0; i < op->attribute_count && !irg_view_is(irg_view_of(op->info->attributes), "*");
       i++) {
    irg_view name = op->attributes[i].name;
    if (irg_view_contains(name, ".") || irg_view_among(name, op->info->attributes) ||
        irg_view_among(name,
                       "operandSegmentSizes fastmath overflowFlags alignment nontemporal "
                       "upper_bound lowering_config nonNeg isExact")) {
      continue;
    }
    return irg_unsupported(check->error, "the attribute %.*s is not supported",
                           IRG_VIEW_ARGS(name));
  }
  return true;
}

static bool verify(gpu_check *check) {
  const gpu_op *op = check->op;
  irg_view signature = irg_view_of(op->info->signature);
  IRG_TRY(check_kinds(check, irg_view_split(&signature, ':'), false));
  IRG_TRY(check_kinds(check, irg_view_split(&signature, ':'), true) && check_attributes(check));
  int region_count = signature.length ? signature.data[0] - '0' : 0;
  GPU_REQUIRE(check, op->region_count == region_count, "it has %d regions, not %d",
              op->region_count, region_count);
  return !op->info->verify || op->info->verify(check);
}

bool gpu_verify(irg_dispatch *dispatch, gpu_op *op, irg_error *error) {
  gpu_check check = {op, &dispatch->arena, &dispatch->interface, error};
  return verify(&check) || irg_fail_within(error, "%s", op->info->name);
}

bool gpu_check_indices(gpu_check *check, int first, int count) {
  GPU_REQUIRE(check, first + count <= check->op->operand_count, "it has too few operands");
  for (int i = first; i < first + count; i++) {
    GPU_REQUIRE(check, is_of_kind(gpu_operand_type(check->op, i), 'x'),
                "operand %d must be an index", i);
  }
  return true;
}

bool gpu_check_mixed(gpu_check *check, const char *name, int *next_operand,
                     gpu_mixed_list *out_list) {
  IRG_TRY(gpu_check_list(check, name, &out_list->items));
  GPU_REQUIRE(check, out_list->items.count <= IRG_MAX_RANK, "%s has more than %d items", name,
              IRG_MAX_RANK);
  out_list->first_operand = *next_operand;
  for (int i = 0; i < out_list->items.count; i++) {
    *next_operand += out_list->items.items[i] == GPU_DYNAMIC;
  }
  return gpu_check_indices(check, out_list->first_operand, *next_operand - out_list->first_operand);
}

void gpu_resolve(const gpu_machine *machine, const gpu_op *op, const gpu_mixed_list *list,
                 int thread, int64_t *out_items) {
  int operand = list->first_operand;
  for (int i = 0; i < list->items.count; i++) {
    int64_t item = list->items.items[i];
    out_items[i] = item == GPU_DYNAMIC ? gpu_scalar(machine, op, operand++, thread) : item;
  }
}

bool gpu_verify_identity(gpu_check *check) {
  const gpu_op *op = check->op;
  GPU_REQUIRE(check, op->result_count <= op->operand_count, "it has more results than operands");
  for (int i = 0; i < op->result_count; i++) {
    const gpu_type *from = gpu_operand_type(op, i);
    const gpu_type *to = op->results[i].type;
    GPU_REQUIRE(check,
                from->element == to->element && from->rows == to->rows &&
                    (from->kind == GPU_MEMREF) == (to->kind == GPU_MEMREF),
                "%.*s cannot become %.*s", IRG_VIEW_ARGS(from->text), IRG_VIEW_ARGS(to->text));
  }
  return true;
}

bool gpu_run_identity(gpu_machine *machine, const gpu_op *op) {
  for (int i = 0; i < op->result_count; i++) {
    gpu_assign(machine, &op->results[i], irg_tensor_retain(gpu_operand(machine, op, i)));
  }
  return true;
}

irg_tensor *gpu_plan_constant(gpu_check *check) {
  const gpu_type *type = gpu_result_type(check->op);
  irg_tensor *elements = GPU_PLAN(check, irg_tensor);
  elements->element = type->element;
  elements->shape = (irg_shape){2, {type->rows, 1}};
  elements->count = type->rows;
  elements->data = irg_arena_allocate(check->arena, type->rows, irg_element_bytes(type->element));
  return elements;
}

bool gpu_run_constant(gpu_machine *machine, const gpu_op *op) {
  const irg_tensor *elements = op->plan;
  gpu_assign(machine, &op->results[0],
             irg_tensor_borrow(elements->element, &elements->shape, elements->data));
  return true;
}

uint64_t gpu_poison(irg_element element) {
  return irg_element_is(element, IRG_KIND_FLOAT) ? irg_float_encode(element, NAN)
                                                 : UINT64_C(0x5555555555555555);
}
