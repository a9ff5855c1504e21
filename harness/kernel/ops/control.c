// The function, control flow and barriers. Threads that part ways run in turn, each under a mask.
#include <inttypes.h>
#include <string.h>

#include "kernel/ops/ops.h"

typedef struct {
  int count;
  bool are_operands;
  gpu_value *const *operands;
  const gpu_value *values;
} value_list;

static const gpu_type *type_at(value_list list, int index) {
  return list.are_operands ? list.operands[index]->type : list.values[index].type;
}

static value_list operands_from(const gpu_op *op, int first) {
  return (value_list){op->operand_count - first, true, .operands = op->operands + first};
}

static value_list results_of(const gpu_op *op) {
  return (value_list){op->result_count, .values = op->results};
}

static value_list parameters_from(const gpu_region *region, int first) {
  return (value_list){region->parameter_count - first, .values = region->parameters + first};
}

static bool have_same_types(value_list a, value_list b) {
  IRG_TRY(a.count == b.count);
  for (int i = 0; i < a.count; i++) {
    IRG_TRY(gpu_types_equal(type_at(a, i), type_at(b, i)));
  }
  return true;
}

static bool ends_with(const gpu_region *region, const char *terminator) {
  return region->last && gpu_op_is(region->last, terminator);
}

static bool check_yields(gpu_check *check, const gpu_region *region, value_list wanted) {
  GPU_REQUIRE(
      check,
      ends_with(region, "scf.yield") && have_same_types(operands_from(region->last, 0), wanted),
      "a region must end with an scf.yield of the op's types");
  return true;
}

static bool read_sizes(gpu_check *check, irg_view text) {
  irg_list sizes;
  IRG_TRY(gpu_parse_integers(text, check->arena, &sizes, check->error));
  GPU_REQUIRE(check, sizes.count <= 3, "a workgroup has three dimensions");
  for (int i = 0; sizes.count && i < 3; i++) {
    int64_t size = i < sizes.count ? sizes.items[i] : 1;
    GPU_REQUIRE(check, size >= 1 && size <= GPU_MOST_THREADS, "a workgroup has 1 to %d threads",
                GPU_MOST_THREADS);
    check->interface->workgroup_size[i] = size;
  }
  return true;
}

static bool verify_function(gpu_check *check) {
  const gpu_op *op = check->op;
  GPU_REQUIRE(check, op->number == 0, "a function cannot hold another");
  if (op->regions[0].parameter_count) {
    return irg_unsupported(check->error, "a kernel takes its data from bindings, not as arguments");
  }
  GPU_REQUIRE(check, ends_with(op->regions, "func.return"), "it must end with func.return");
  irg_view translation = gpu_attribute_text(op, "translation_info");
  int64_t lanes = gpu_integer_in(gpu_field(translation, "subgroup_size"), 64);
  if (lanes != 64 && lanes != 32) {
    return irg_unsupported(check->error, "a wave has 64 or 32 lanes, not %" PRId64, lanes);
  }
  check->interface->subgroup_size = lanes;
  return read_sizes(check, gpu_attribute_text(op, "gpu.known_block_size")) &&
         read_sizes(check, gpu_field(translation, "workgroup_size"));
}

static void admit(const gpu_machine *machine, gpu_mask *mask, int thread) {
  mask->threads[thread] = true;
  mask->count++;
  mask->waves |= 1U << thread / machine->wave_size;
}

// The active threads in which the condition is as wanted.
static gpu_mask mask_where(const gpu_machine *machine, const irg_tensor *condition, bool wanted) {
  gpu_mask mask = {0};
  GPU_EACH_THREAD(thread, machine, machine->thread_count) {
    if ((*gpu_at(condition, 0, thread) != 0) == wanted) admit(machine, &mask, thread);
  }
  return mask;
}

// Makes `fresh` the value of the masked threads, and takes its reference. `*value` may be NULL.
static bool merge(gpu_machine *machine, const gpu_mask *mask, irg_tensor **value,
                  irg_tensor *fresh) {
  irg_tensor *old = *value;
  *value = fresh;
  bool keeps_some = old && mask->count < machine->active->count;
  if (keeps_some) {
    irg_shape shape = {2, {old->shape.dims[0], machine->thread_count}};
    *value = irg_tensor_new(old->element, &shape, machine->error);
    for (int row = 0; *value && row < shape.dims[0]; row++) {
      for (int thread = 0; thread < machine->thread_count; thread++) {
        memcpy(gpu_at(*value, row, thread),
               gpu_at(mask->threads[thread] ? fresh : old, row, thread),
               irg_element_bytes(old->element));
      }
    }
    irg_tensor_release(fresh);
  }
  irg_tensor_release(old);
  return *value != NULL;
}

// Runs a region on some of the active threads, and merges what it yields into `values`.
static bool run_masked(gpu_machine *machine, const gpu_region *region, const gpu_mask *mask,
                       irg_tensor **values) {
  int count = region->last->operand_count;
  irg_tensor **yields = IRG_NEW(irg_tensor *, count);
  const gpu_mask *outer = machine->active;
  machine->active = mask;
  bool ok = gpu_run_region(machine, region, yields);
  machine->active = outer;
  for (int i = 0; ok && i < count; i++) {
    ok = merge(machine, mask, &values[i], yields[i]);
    yields[i] = NULL;
  }
  irg_tensors_free(yields, count);
  return ok;
}

static void assign_each(gpu_machine *machine, const gpu_value *targets, irg_tensor *const *values,
                        int count) {
  for (int i = 0; i < count; i++) gpu_assign(machine, &targets[i], irg_tensor_retain(values[i]));
}

static irg_tensor **retain_operands(const gpu_machine *machine, const gpu_op *op, int first) {
  irg_tensor **values = IRG_NEW(irg_tensor *, op->operand_count - first);
  for (int i = first; i < op->operand_count; i++) {
    values[i - first] = irg_tensor_retain(gpu_operand(machine, op, i));
  }
  return values;
}

static bool is_condition(const gpu_type *type) {
  return type->kind == GPU_SCALAR && type->element == IRG_BOOL;
}

static bool verify_if(gpu_check *check) {
  const gpu_op *op = check->op;
  GPU_REQUIRE(check, is_condition(gpu_operand_type(op, 0)), "the condition must be an i1");
  GPU_REQUIRE(check, !op->regions[0].parameter_count && !op->regions[1].parameter_count,
              "its regions take no parameters");
  bool lacks_else = !op->regions[1].first && !op->result_count;
  return check_yields(check, &op->regions[0], results_of(op)) &&
         (lacks_else || check_yields(check, &op->regions[1], results_of(op)));
}

static bool run_if(gpu_machine *machine, const gpu_op *op) {
  irg_tensor **results = IRG_NEW(irg_tensor *, op->result_count);
  bool ok = true;
  for (int branch = 0; ok && branch < 2; branch++) {
    gpu_mask mask = mask_where(machine, gpu_operand(machine, op, 0), branch == 0);
    if (mask.count && op->regions[branch].first) {
      ok = run_masked(machine, &op->regions[branch], &mask, results);
    }
  }
  if (ok) assign_each(machine, op->results, results, op->result_count);
  irg_tensors_free(results, op->result_count);
  return ok;
}

static bool verify_for(gpu_check *check) {
  const gpu_op *op = check->op;
  const gpu_region *body = op->regions;
  GPU_REQUIRE(check,
              body->parameter_count &&
                  gpu_types_equal(body->parameters[0].type, gpu_operand_type(op, 0)) &&
                  have_same_types(parameters_from(body, 1), results_of(op)) &&
                  have_same_types(operands_from(op, 3), results_of(op)),
              "the operands, the parameters and the results differ in type");
  return check_yields(check, body, results_of(op));
}

// Gives the counter of one trip, and the threads that make it.
static bool begin_trip(gpu_machine *machine, const gpu_op *op, int64_t trip, gpu_mask *out_mask) {
  const irg_tensor *start = gpu_operand(machine, op, 0);
  const irg_tensor *step = gpu_operand(machine, op, 2);
  int width = IRG_MAX(gpu_width(start), gpu_width(step));
  irg_tensor *counter = gpu_new_value(machine, op->regions->parameters[0].type, width);
  IRG_TRY(counter);
  gpu_assign(machine, &op->regions->parameters[0], counter);
  *out_mask = (gpu_mask){0};
  GPU_EACH_THREAD(thread, machine, machine->thread_count) {
    int64_t stride = gpu_integer(step, 0, thread);
    int64_t value = 0;
    if (stride <= 0) return gpu_fault(machine, width, thread, "the step is %" PRId64, stride);
    if (__builtin_mul_overflow(trip, stride, &value) ||
        __builtin_add_overflow(value, gpu_integer(start, 0, thread), &value) ||
        value >= gpu_scalar(machine, op, 1, thread)) {
      continue;
    }
    gpu_set_integer(counter, 0, thread, value);
    admit(machine, out_mask, thread);
  }
  return true;
}

static bool run_for(gpu_machine *machine, const gpu_op *op) {
  irg_tensor **carried = retain_operands(machine, op, 3);
  gpu_mask mask;
  bool ok = true;
  for (int64_t trip = 0; ok && (ok = begin_trip(machine, op, trip, &mask)) && mask.count; trip++) {
    assign_each(machine, op->regions->parameters + 1, carried, op->result_count);
    ok = run_masked(machine, op->regions, &mask, carried);
  }
  if (ok) assign_each(machine, op->results, carried, op->result_count);
  irg_tensors_free(carried, op->result_count);
  return ok;
}

static bool verify_while(gpu_check *check) {
  const gpu_op *op = check->op;
  const gpu_region *before = &op->regions[0];
  GPU_REQUIRE(check,
              ends_with(before, "scf.condition") && is_condition(gpu_operand_type(before->last, 0)),
              "its first region must end with an scf.condition of an i1");
  GPU_REQUIRE(check,
              have_same_types(parameters_from(before, 0), operands_from(op, 0)) &&
                  have_same_types(operands_from(before->last, 1), results_of(op)) &&
                  have_same_types(parameters_from(&op->regions[1], 0), results_of(op)),
              "the operands, the parameters and the results differ in type");
  return check_yields(check, &op->regions[1], operands_from(op, 0));
}

static bool run_while(gpu_machine *machine, const gpu_op *op) {
  irg_tensor **carried = retain_operands(machine, op, 0);
  // The condition, and then the results. A thread that has left keeps its false condition.
  irg_tensor **tested = IRG_NEW(irg_tensor *, 1 + op->result_count);
  gpu_mask mask = *machine->active;
  bool ok = true;
  while (ok) {
    assign_each(machine, op->regions[0].parameters, carried, op->operand_count);
    ok = run_masked(machine, &op->regions[0], &mask, tested);
    if (!ok || !(mask = mask_where(machine, tested[0], true)).count) break;
    assign_each(machine, op->regions[1].parameters, tested + 1, op->result_count);
    ok = run_masked(machine, &op->regions[1], &mask, carried);
  }
  if (ok) assign_each(machine, op->results, tested + 1, op->result_count);
  irg_tensors_free(carried, op->operand_count);
  irg_tensors_free(tested, 1 + op->result_count);
  return ok;
}

typedef struct {
  gpu_mixed_list starts, ends, steps;
  bool has_inner;
} forall_plan;

static bool holds_forall(const gpu_region *region) {
  for (const gpu_op *op = region->first; op; op = op->next) {
    if (gpu_op_is(op, "scf.forall")) return true;
    for (int i = 0; i < op->region_count; i++) {
      if (holds_forall(&op->regions[i])) return true;
    }
  }
  return false;
}

static bool verify_forall(gpu_check *check) {
  const gpu_op *op = check->op;
  const gpu_region *body = op->regions;
  irg_view mapping = gpu_attribute_text(op, "mapping");
  if (!irg_view_contains(mapping, "workgroup_mapping") &&
      !irg_view_contains(mapping, "#gpu.block<") &&
      !irg_view_contains(mapping, "split_reduction_mapping")) {
    return irg_unsupported(check->error,
                           "only a loop over workgroups is supported; take the kernel from after "
                           "its distribution to threads");
  }
  forall_plan *plan = GPU_PLAN(check, forall_plan);
  int next = 0;
  IRG_TRY(gpu_check_mixed(check, "staticLowerBound", &next, &plan->starts) &&
          gpu_check_mixed(check, "staticUpperBound", &next, &plan->ends) &&
          gpu_check_mixed(check, "staticStep", &next, &plan->steps));
  int rank = body->parameter_count;
  GPU_REQUIRE(check,
              next == op->operand_count && plan->starts.items.count == rank &&
                  plan->ends.items.count == rank && plan->steps.items.count == rank,
              "the bounds do not suit the operands and parameters");
  for (int d = 0; d < rank; d++) {
    const gpu_type *type = body->parameters[d].type;
    GPU_REQUIRE(check, type->kind == GPU_SCALAR && type->element == IRG_I64,
                "parameter %d must be an index", d);
  }
  GPU_REQUIRE(check, ends_with(body, "scf.forall.in_parallel") && !body->last->regions->first,
              "it must end with an empty scf.forall.in_parallel");
  plan->has_inner = holds_forall(body);
  return true;
}

// Assigns the parameters for iteration `id`, modulo their number, which it gives.
static bool choose_iteration(gpu_machine *machine, const gpu_op *op, int64_t id,
                             int64_t *out_count) {
  const forall_plan *plan = op->plan;
  int64_t starts[IRG_MAX_RANK], ends[IRG_MAX_RANK], steps[IRG_MAX_RANK];
  gpu_resolve(machine, op, &plan->starts, 0, starts);
  gpu_resolve(machine, op, &plan->ends, 0, ends);
  gpu_resolve(machine, op, &plan->steps, 0, steps);
  *out_count = 1;
  for (int d = op->regions->parameter_count - 1; d >= 0 && *out_count; d--) {
    int64_t span = 0;
    if (steps[d] <= 0) return irg_fail(machine->error, "a step is %" PRId64, steps[d]);
    bool is_vast = __builtin_sub_overflow(ends[d], starts[d], &span);
    int64_t trips = span > 0 ? gpu_ceil_divide(span, steps[d]) : 0;
    if (is_vast || trips > INT32_MAX ||
        (*out_count *= trips) > INT32_MAX / machine->iterations_around) {
      return irg_fail(machine->error, "it is past the limit of 2^31 workgroups");
    }
    if (trips == 0) break;
    irg_tensor *index = gpu_new_value(machine, op->regions->parameters[d].type, 1);
    IRG_TRY(index);
    gpu_set_integer(index, 0, 0, starts[d] + id % trips * steps[d]);
    gpu_assign(machine, &op->regions->parameters[d], index);
    id /= trips;
  }
  return true;
}

// Each workgroup runs the whole function, and of this loop the one iteration that is its own.
static bool run_forall(gpu_machine *machine, const gpu_op *op) {
  const forall_plan *plan = op->plan;
  if (gpu_op_width(machine, op) > 1)
    return irg_fail(machine->error, "its bounds depend on the thread");
  if (machine->launch->workgroups[0]) {
    return irg_fail(machine->error, "it gives the workgroups, so the launch must not");
  }
  int64_t id = machine->unspent_id;
  int64_t around = machine->iterations_around;
  int64_t count = 0;
  IRG_TRY(choose_iteration(machine, op, id, &count));
  machine->workgroup_count = IRG_MAX(machine->workgroup_count, around * count);
  if (count == 0 || (id >= count && !plan->has_inner)) return true;
  machine->unspent_id = id / count;
  machine->iterations_around = around * count;
  IRG_TRY(gpu_run_region(machine, op->regions, NULL));
  machine->unspent_id = id;
  machine->iterations_around = around;
  return true;
}

// The plan has a bit for each space that the barrier orders.
static bool verify_barrier(gpu_check *check) {
  const gpu_op *op = check->op;
  irg_view scope = gpu_attribute_text(op, "scope");
  if (scope.length && !irg_view_is(gpu_last_word(scope), "workgroup")) {
    return irg_unsupported(check->error, "only the scope of a workgroup is supported");
  }
  irg_view spaces = gpu_attribute_text(op, "address_spaces");
  *GPU_PLAN(check, int) = !spaces.length
                              ? op->info->variant
                              : irg_view_contains(spaces, "global") << GPU_GLOBAL |
                                    irg_view_contains(spaces, "workgroup") << GPU_WORKGROUP;
  return true;
}

static bool run_barrier(gpu_machine *machine, const gpu_op *op) {
  int absent = 0;
  while (absent < machine->thread_count && machine->active->threads[absent]) absent++;
  if (absent < machine->thread_count) {
    return irg_fail(machine->error,
                    "only %d of the %d threads of workgroup %" PRId64
                    " reach it; thread %d does not",
                    machine->active->count, machine->thread_count, machine->workgroup, absent);
  }
  for (gpu_space space = GPU_GLOBAL; space <= GPU_WORKGROUP; space++) {
    if (*(const int *)op->plan >> space & 1) IRG_TRY(gpu_fence(machine, space));
  }
  return true;
}

enum { SHARED = 1 << GPU_WORKGROUP, EVERY_SPACE = SHARED | 1 << GPU_GLOBAL };

// clang-format off
const gpu_op_info gpu_control_ops[] = {
    {"func.func",              "::1",        "*", verify_function, NULL,       GPU_FLOW_NONE,    0},
    {"func.return",            ":",          "",  NULL,            NULL,       GPU_FLOW_NONE,    0},
    {"scf.if",                 "x:.*:2",     "",  verify_if,       run_if,     GPU_FLOW_CONTROL, 0},
    {"scf.for",                "xxx.*:.*:1", "unroll_loop", verify_for, run_for, GPU_FLOW_CONTROL, 0},
    {"scf.while",              ".*:.*:2",    "",  verify_while,    run_while,  GPU_FLOW_CONTROL, 0},
    {"scf.yield",              ".*:",        "",  NULL,            NULL,       GPU_FLOW_NONE,    0},
    {"scf.condition",          "x.*:",       "",  NULL,            NULL,       GPU_FLOW_NONE,    0},
    {"scf.forall",             "x*::1",      "mapping staticLowerBound staticUpperBound staticStep",
                                                  verify_forall,   run_forall, GPU_FLOW_NONE,    0},
    {"scf.forall.in_parallel", "::1",        "",  NULL,            NULL,       GPU_FLOW_NONE,    0},
    {"gpu.barrier",            ":", "address_spaces scope", verify_barrier, run_barrier, GPU_FLOW_NONE, EVERY_SPACE},
    {"amdgpu.lds_barrier",     ":",          "",  verify_barrier,  run_barrier, GPU_FLOW_NONE,   SHARED},
    // These only steer the scheduler.
    {"amdgpu.sched_barrier",   ":",          "*", NULL,            NULL,       GPU_FLOW_NONE,    0},
    {"rocdl.sched.barrier",    ":",          "*", NULL,            NULL,       GPU_FLOW_NONE,    0},
    {"rocdl.s.setprio",        ":",          "*", NULL,            NULL,       GPU_FLOW_NONE,    0},
    {"iree_codegen.workgroup_count_hint", "x*:", "*", NULL,        NULL,       GPU_FLOW_NONE,    0},
    {0},
};
// clang-format on
