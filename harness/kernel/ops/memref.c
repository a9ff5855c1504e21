// Ops that make memrefs: bindings, allocations, and views of other memrefs.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "kernel/ops/ops.h"
#include "kernel/ops/view.h"

// Beyond any real buffer, and far from overflow.
#define MOST_BYTES (INT64_C(1) << 50)

irg_label gpu_numbers_label(const int64_t *numbers, int count) {
  irg_label label = {"["};
  size_t used = 1;
  for (int i = 0; i < count; i++) {
    used += sprintf(label.text + used, "%s%" PRId64, i ? ", " : "", numbers[i]);
  }
  memcpy(label.text + used, "]", 2);
  return label;
}

// One thread's view, as an op makes it. `view` starts as the first operand, if that is a memref.
typedef struct {
  gpu_machine *machine;
  const gpu_op *op;
  int width, thread;
  gpu_view view;
} maker;

#define FAULT(self, ...) gpu_fault((self)->machine, (self)->width, (self)->thread, __VA_ARGS__)

static bool run_maker(gpu_machine *machine, const gpu_op *op, int width, bool (*make)(maker *)) {
  const gpu_type *type = gpu_result_type(op);
  irg_tensor *result = gpu_new_result(machine, op, 0, width);
  IRG_TRY(result);
  GPU_EACH_THREAD(thread, machine, width) {
    maker self = {.machine = machine, .op = op, .width = width, .thread = thread};
    if (op->operand_count && gpu_operand_type(op, 0)->kind == GPU_MEMREF) {
      gpu_load_view(gpu_operand(machine, op, 0), thread, &self.view);
    }
    IRG_TRY(make(&self));
    for (int d = 0; d < type->shape.rank; d++) {
      int64_t size = self.view.sizes[d];
      if (size >= 0 && irg_sizes_agree(size, type->shape.dims[d])) continue;
      return FAULT(&self, "the sizes %s do not suit %.*s",
                   gpu_numbers_label(self.view.sizes, type->shape.rank).text,
                   IRG_VIEW_ARGS(type->text));
    }
    self.view.rank = type->shape.rank;
    gpu_store_view(result, thread, &self.view);
  }
  return true;
}

#define DEFINE_RUN(kind)                                                   \
  static bool run_##kind(gpu_machine *machine, const gpu_op *op) {         \
    return run_maker(machine, op, gpu_op_width(machine, op), make_##kind); \
  }

static int element_bytes(const gpu_op *op) {
  return irg_element_bytes(gpu_result_type(op)->element);
}

// The operands from `first` on are the result's dynamic sizes.
static bool check_dynamic_sizes(gpu_check *check, int first) {
  const irg_shape *shape = &gpu_result_type(check->op)->shape;
  int count = 0;
  for (int d = 0; d < shape->rank; d++) count += shape->dims[d] == IRG_DYNAMIC;
  GPU_REQUIRE(check, check->op->operand_count == first + count,
              "it needs an operand for each of %d dynamic sizes", count);
  return true;
}

// Lays the result's type out, densely where that leaves a stride open, and gives its extent.
static bool lay_out(maker *self, int64_t *out_bytes) {
  const gpu_type *type = gpu_result_type(self->op);
  gpu_view *view = &self->view;
  int operand = self->op->operand_count;
  int64_t dense_stride = 1;
  double last = 0;
  bool is_empty = false;
  for (int d = type->shape.rank - 1; d >= 0; d--) {
    int64_t size = type->shape.dims[d];
    if (size == IRG_DYNAMIC) size = gpu_scalar(self->machine, self->op, --operand, self->thread);
    view->sizes[d] = size;
    view->strides[d] = type->strides[d] == GPU_DYNAMIC ? dense_stride : type->strides[d];
    dense_stride = gpu_multiply(view->strides[d], size);
    is_empty |= size <= 0;
    last += ((double)size - 1) * (double)view->strides[d];
  }
  double bytes = is_empty ? 0 : (last + 1) * element_bytes(self->op);
  if (bytes < 0 || bytes > (double)MOST_BYTES) {
    return FAULT(self, "the sizes %s are too large",
                 gpu_numbers_label(view->sizes, type->shape.rank).text);
  }
  *out_bytes = (int64_t)bytes;
  return true;
}

static bool has_offset(const gpu_op *subspan) {
  const irg_shape *shape = &gpu_result_type(subspan)->shape;
  int count = subspan->operand_count;
  for (int d = 0; d < shape->rank; d++) count -= shape->dims[d] == IRG_DYNAMIC;
  return count > 0;
}

static bool verify_subspan(gpu_check *check) {
  enum { READ_ONLY = 1, MOST_SUBSPANS = 4096 };
  const gpu_op *op = check->op;
  irg_dispatch_interface *interface = check->interface;
  int64_t binding = *GPU_PLAN(check, int64_t) = gpu_attribute_integer(op, "binding", -1);
  GPU_REQUIRE(check, binding >= 0, "it needs the number of a binding");
  GPU_REQUIRE(check, interface->subspans.count < MOST_SUBSPANS, "a kernel has at most %d of them",
              MOST_SUBSPANS);
  IRG_TRY(check_dynamic_sizes(check, has_offset(op)));
  bool is_read_only = (gpu_attribute_integer(op, "descriptor_flags", 0) & READ_ONLY) ||
                      irg_view_contains(gpu_attribute_text(op, "descriptor_flags"), "ReadOnly");
  IRG_PUSH(interface->subspans, (irg_subspan){binding, gpu_result_type(op)->element,
                                              gpu_result_type(op)->shape, is_read_only});
  int64_t constants = gpu_integer_in(gpu_field(gpu_attribute_text(op, "layout"), "constants"), 0);
  interface->constant_count = IRG_MAX(interface->constant_count, constants);
  return true;
}

static bool make_subspan(maker *self) {
  int64_t offset = has_offset(self->op) ? gpu_scalar(self->machine, self->op, 0, self->thread) : 0;
  int64_t bytes = 0;
  IRG_TRY(lay_out(self, &bytes));
  if (offset < 0 || offset > INT64_MAX - bytes) {
    return FAULT(self, "the offset %" PRIu64 " is too large", (uint64_t)offset);
  }
  self->view.buffer = gpu_find_binding(self->machine, *(const int64_t *)self->op->plan)->number;
  self->view.begin = self->view.address = offset;
  self->view.end = offset + bytes;
  return true;
}
DEFINE_RUN(subspan)

static bool verify_alloc(gpu_check *check) {
  const gpu_type *type = gpu_result_type(check->op);
  if (type->space == GPU_GLOBAL) {
    return irg_unsupported(check->error, "a kernel cannot allocate global memory");
  }
  if (type->space == GPU_WORKGROUP && irg_shape_is_static(&type->shape)) {
    check->interface->workgroup_bytes =
        gpu_add(check->interface->workgroup_bytes,
                irg_shape_count(&type->shape) * element_bytes(check->op));
  }
  return check_dynamic_sizes(check, 0);
}

// Threads' private allocations lie side by side, in one buffer.
static bool make_alloc(maker *self) {
  int64_t bytes = 0;
  IRG_TRY(lay_out(self, &bytes));
  bool is_private = gpu_result_type(self->op)->space == GPU_PRIVATE;
  bool is_even = gpu_op_width(self->machine, self->op) == 1;
  int64_t pitch = is_even ? IRG_CEIL_DIV(bytes, 8) * 8 : MOST_BYTES;
  self->view.buffer = self->machine->buffer_of_op[self->op->number] - 1;
  self->view.begin = self->view.address = is_private ? self->thread * pitch : 0;
  self->view.end = self->view.begin + bytes;
  return true;
}

static bool run_alloc(gpu_machine *machine, const gpu_op *op) {
  gpu_space space = gpu_result_type(op)->space;
  int *place = &machine->buffer_of_op[op->number];
  if (!*place) {
    gpu_add_buffer(machine, space, space == GPU_PRIVATE ? 0 : element_bytes(op))->allocator = op;
    *place = machine->buffers.count;
  }
  gpu_memory_forget(&machine->buffers.items[*place - 1]->memory);
  return run_maker(machine, op,
                   space == GPU_PRIVATE ? machine->thread_count : gpu_op_width(machine, op),
                   make_alloc);
}

static bool check_same_element(gpu_check *check) {
  GPU_REQUIRE(check, gpu_operand_type(check->op, 0)->element == gpu_result_type(check->op)->element,
              "it cannot change the element type");
  return true;
}

typedef struct {
  gpu_mixed_list offsets, sizes, strides;
  uint32_t kept;  // The dimensions that a subview does not drop.
} window_plan;

static bool check_window(gpu_check *check, window_plan *plan, int offset_count, int rank) {
  int next = 1;
  IRG_TRY(check_same_element(check) &&
          gpu_check_mixed(check, "static_offsets", &next, &plan->offsets) &&
          gpu_check_mixed(check, "static_sizes", &next, &plan->sizes) &&
          gpu_check_mixed(check, "static_strides", &next, &plan->strides));
  GPU_REQUIRE(check,
              next == check->op->operand_count && plan->offsets.items.count == offset_count &&
                  plan->sizes.items.count == rank && plan->strides.items.count == rank,
              "its offsets, sizes and strides do not suit its operands");
  return true;
}

static bool verify_subview(gpu_check *check) {
  int rank = gpu_operand_type(check->op, 0)->shape.rank;
  const irg_shape *result = &gpu_result_type(check->op)->shape;
  window_plan *plan = GPU_PLAN(check, window_plan);
  IRG_TRY(check_window(check, plan, rank, rank));
  // Which of several unit dimensions goes is no matter, since their one index is 0.
  int matched = 0;
  for (int d = 0; d < rank; d++) {
    int64_t size = plan->sizes.items.items[d];
    if (matched < result->rank &&
        result->dims[matched] == (size == GPU_DYNAMIC ? IRG_DYNAMIC : size)) {
      plan->kept |= 1U << d;
      matched++;
    } else {
      GPU_REQUIRE(check, size == 1, "the result lacks dimension %d, whose size is not 1", d);
    }
  }
  GPU_REQUIRE(check, matched == result->rank, "the result's shape is not that of the sizes");
  return true;
}

static bool make_subview(maker *self) {
  const window_plan *plan = self->op->plan;
  const gpu_view source = self->view;
  int64_t offsets[IRG_MAX_RANK], sizes[IRG_MAX_RANK], steps[IRG_MAX_RANK];
  gpu_resolve(self->machine, self->op, &plan->offsets, self->thread, offsets);
  gpu_resolve(self->machine, self->op, &plan->sizes, self->thread, sizes);
  gpu_resolve(self->machine, self->op, &plan->strides, self->thread, steps);
  bool is_empty = false;
  bool sticks_out = false;
  int rank = 0;
  for (int d = 0; d < source.rank; d++) {
    int64_t last = gpu_add(offsets[d], gpu_multiply(gpu_add(sizes[d], -1), steps[d]));
    is_empty |= sizes[d] == 0;
    sticks_out |= IRG_MIN(offsets[d], last) < 0 || IRG_MAX(offsets[d], last) >= source.sizes[d];
    self->view.address =
        gpu_add(self->view.address,
                gpu_multiply(gpu_multiply(offsets[d], source.strides[d]), element_bytes(self->op)));
    if (!(plan->kept >> d & 1)) continue;
    self->view.sizes[rank] = sizes[d];
    self->view.strides[rank++] = gpu_multiply(source.strides[d], steps[d]);
  }
  return is_empty || !sticks_out ||
         FAULT(self, "a view of sizes %s at %s is out of bounds of %%%.*s, whose sizes are %s",
               gpu_numbers_label(sizes, source.rank).text,
               gpu_numbers_label(offsets, source.rank).text,
               IRG_VIEW_ARGS(self->op->operands[0]->name),
               gpu_numbers_label(source.sizes, source.rank).text);
}
DEFINE_RUN(subview)

static bool verify_reinterpret(gpu_check *check) {
  return check_window(check, GPU_PLAN(check, window_plan), 1,
                      gpu_result_type(check->op)->shape.rank);
}

// The offset counts from the start of the binding, or of the allocation.
static bool make_reinterpret(maker *self) {
  const window_plan *plan = self->op->plan;
  gpu_view *view = &self->view;
  int64_t offset = 0;
  gpu_resolve(self->machine, self->op, &plan->offsets, self->thread, &offset);
  gpu_resolve(self->machine, self->op, &plan->sizes, self->thread, view->sizes);
  gpu_resolve(self->machine, self->op, &plan->strides, self->thread, view->strides);
  const gpu_type *source = gpu_operand_type(self->op, 0);
  bool is_binding = source->space == GPU_GLOBAL && !source->is_resource;
  view->address =
      gpu_add(is_binding ? 0 : view->begin, gpu_multiply(offset, element_bytes(self->op)));
  return true;
}
DEFINE_RUN(reinterpret)

static bool verify_view(gpu_check *check) {
  const gpu_type *source = gpu_operand_type(check->op, 0);
  GPU_REQUIRE(check, source->element == IRG_I8 && source->shape.rank == 1,
              "it takes a row of bytes");
  return check_dynamic_sizes(check, 2);
}

static bool make_view(maker *self) {
  int64_t bytes = 0;
  self->view.address =
      gpu_add(self->view.address, gpu_scalar(self->machine, self->op, 1, self->thread));
  return lay_out(self, &bytes);
}
DEFINE_RUN(view)

// The dimensions of the finer shape that make up each of the coarser one's.
typedef struct {
  int ends[IRG_MAX_RANK];
  gpu_mixed_list sizes;
} reshape_plan;

static bool check_groups(gpu_check *check, reshape_plan *plan, int coarse_rank, int fine_rank) {
  mlir_cursor groups = gpu_items_of(gpu_attribute_text(check->op, "reassociation"));
  int end = 0;
  for (int d = 0; d < coarse_rank; d++, mlir_accept(&groups, ",")) {
    irg_list group;
    IRG_TRY(gpu_parse_integers(gpu_take_item(&groups), check->arena, &group, check->error));
    GPU_REQUIRE(check, group.count > 0 && group.count <= fine_rank - end,
                "the reassociation does not suit the types");
    plan->ends[d] = end += group.count;
  }
  GPU_REQUIRE(check, end == fine_rank || coarse_rank == 0,
              "the reassociation does not suit the types");
  return check_same_element(check);
}

static bool verify_expand(gpu_check *check) {
  reshape_plan *plan = GPU_PLAN(check, reshape_plan);
  int rank = gpu_result_type(check->op)->shape.rank;
  int next = 1;
  IRG_TRY(gpu_check_mixed(check, "static_output_shape", &next, &plan->sizes));
  GPU_REQUIRE(check, plan->sizes.items.count == rank, "its output shape does not suit the result");
  return check_groups(check, plan, gpu_operand_type(check->op, 0)->shape.rank, rank);
}

static bool make_expand(maker *self) {
  const reshape_plan *plan = self->op->plan;
  const gpu_view source = self->view;
  gpu_resolve(self->machine, self->op, &plan->sizes, self->thread, self->view.sizes);
  for (int group = 0; group < source.rank; group++) {
    int64_t count = 1;
    for (int d = plan->ends[group] - 1; d >= (group ? plan->ends[group - 1] : 0); d--) {
      self->view.strides[d] = gpu_multiply(source.strides[group], count);
      count = gpu_multiply(count, self->view.sizes[d]);
    }
    if (count == source.sizes[group]) continue;
    return FAULT(self, "dimension %d has %" PRId64 " elements, not %" PRId64, group,
                 source.sizes[group], count);
  }
  return true;
}
DEFINE_RUN(expand)

static bool verify_collapse(gpu_check *check) {
  return check_groups(check, GPU_PLAN(check, reshape_plan), gpu_result_type(check->op)->shape.rank,
                      gpu_operand_type(check->op, 0)->shape.rank);
}

static bool make_collapse(maker *self) {
  const reshape_plan *plan = self->op->plan;
  const gpu_view source = self->view;
  for (int group = 0; group < gpu_result_type(self->op)->shape.rank; group++) {
    int64_t count = 1;
    int64_t stride = 1;
    for (int d = plan->ends[group] - 1; d >= (group ? plan->ends[group - 1] : 0); d--) {
      if (count == 1) stride = source.strides[d];
      if (count > 1 && source.sizes[d] > 1 && source.strides[d] != gpu_multiply(stride, count)) {
        return FAULT(self, "dimension %d does not adjoin the next: the strides are %s", d,
                     gpu_numbers_label(source.strides, source.rank).text);
      }
      count = gpu_multiply(count, source.sizes[d]);
    }
    self->view.sizes[group] = count;
    self->view.strides[group] = stride;
  }
  return true;
}
DEFINE_RUN(collapse)

static bool run_dim(gpu_machine *machine, const gpu_op *op) {
  int width = gpu_op_width(machine, op);
  irg_tensor *result = gpu_new_result(machine, op, 0, width);
  IRG_TRY(result);
  GPU_EACH_THREAD(thread, machine, width) {
    gpu_view view;
    gpu_load_view(gpu_operand(machine, op, 0), thread, &view);
    int64_t d = gpu_scalar(machine, op, 1, thread);
    if (d < 0 || d >= view.rank)
      return gpu_fault(machine, width, thread, "there is no dimension %" PRId64, d);
    gpu_set_integer(result, 0, thread, view.sizes[d]);
  }
  return true;
}

// With `validBytes`, a kernel counts on the card to give zeros past them.
static bool verify_buffer_cast(gpu_check *check) {
  irg_list segments;
  IRG_TRY(gpu_check_list(check, "operandSegmentSizes", &segments));
  if (segments.count > 1 && segments.items[1]) {
    return irg_unsupported(check->error, "validBytes is not supported");
  }
  return gpu_verify_identity(check);
}

#define WINDOW "static_offsets static_sizes static_strides"

// clang-format off
const gpu_op_info gpu_memref_ops[] = {
    {"hal.interface.binding.subspan", "x*:m", "binding layout descriptor_flags", verify_subspan, run_subspan, GPU_FLOW_NONE, 0},
    {"memref.alloc",             "x*:m",   "",     verify_alloc,        run_alloc,        GPU_FLOW_NONE,  0},
    {"memref.alloca",            "x*:m",   "",     verify_alloc,        run_alloc,        GPU_FLOW_NONE,  0},
    {"memref.dealloc",           "m:",     "",     NULL,                NULL,             GPU_FLOW_NONE,  0},
    {"memref.dim",               "mx:x",   "",     NULL,                run_dim,          GPU_FLOW_NONE,  0},
    {"memref.subview",           "mx*:m",  WINDOW, verify_subview,      run_subview,      GPU_FLOW_VIEWS, 0},
    {"memref.reinterpret_cast",  "mx*:m",  WINDOW, verify_reinterpret,  run_reinterpret,  GPU_FLOW_VIEWS, 0},
    {"memref.view",              "mxx*:m", "",     verify_view,         run_view,         GPU_FLOW_NONE,  0},
    {"memref.expand_shape",      "mx*:m",  "reassociation static_output_shape", verify_expand, run_expand, GPU_FLOW_VIEWS, 0},
    {"memref.collapse_shape",    "m:m",    "reassociation", verify_collapse, run_collapse, GPU_FLOW_VIEWS, 0},
    {"memref.assume_alignment",  "m:m*",   "",     gpu_verify_identity, gpu_run_identity, GPU_FLOW_VIEWS, 0},
    {"memref.cast",              "m:m",    "",     gpu_verify_identity, gpu_run_identity, GPU_FLOW_VIEWS, 0},
    {"memref.memory_space_cast", "m:m",    "",     gpu_verify_identity, gpu_run_identity, GPU_FLOW_VIEWS, 0},
    {"amdgpu.fat_raw_buffer_cast", "mx*:m", "boundsCheck resetOffset", verify_buffer_cast, gpu_run_identity, GPU_FLOW_VIEWS, 0},
    {0},
};
// clang-format on
