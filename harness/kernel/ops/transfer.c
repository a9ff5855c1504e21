// Ops that read and write memory, and the faults that they meet.
#include <inttypes.h>
#include <string.h>

#include "base/limits.h"
#include "kernel/ops/ops.h"
#include "kernel/ops/view.h"
#include "kernel/syntax/affine.h"

// One thread's accesses through one view.
typedef struct {
  gpu_machine *machine;
  const gpu_value *memref;
  int width, thread, size;
  bool writes;
  gpu_view view;
  gpu_buffer *buffer;
  gpu_accessor accessor;
} port;

static void open_port(gpu_machine *machine, const gpu_op *op, int operand, int width, int thread,
                      bool writes, port *out_port) {
  out_port->machine = machine;
  out_port->memref = op->operands[operand];
  out_port->width = width;
  out_port->thread = thread;
  out_port->size = irg_element_bytes(op->operands[operand]->type->element);
  out_port->writes = writes;
  gpu_load_view(gpu_operand(machine, op, operand), thread, &out_port->view);
  gpu_space space = (out_port->buffer = machine->buffers.items[out_port->view.buffer])->space;
  uint32_t waves = width == 1 ? machine->active->waves : 1U << thread / machine->wave_size;
  out_port->accessor =
      (gpu_accessor){{machine->epochs[space], waves, op->number}, machine->workgroup_epochs[space]};
}

// Fails with "it reads %3[1, 2]" and the complaint.
static bool complain(const port *self, const int64_t *index, char *complaint) {
  gpu_describe_fault(self->machine, self->width, self->thread, "it %s %%%.*s%s%s",
                     self->writes ? "writes" : "reads", IRG_VIEW_ARGS(self->memref->name),
                     gpu_numbers_label(index, self->view.rank).text, complaint);
  free(complaint);
  return false;
}

static char *describe_race(const port *self, bool rival_writes) {
  gpu_touch rival = self->buffer->memory.rival;
  const gpu_op *op = self->machine->dispatch->ops.items[rival.op];
  const char *verb = rival_writes ? "wrote" : "read";
  if (rival.epoch < self->accessor.workgroup_epoch) {
    return irg_format(" in a race: another workgroup %s it, with the %s at line %d", verb,
                      op->info->name, op->location.line);
  }
  uint32_t others = rival.waves & ~self->accessor.touch.waves;
  return irg_format(
      " in a race: wave %d %s it, with the %s at line %d, and no barrier %slies between",
      __builtin_ctz(others ? others : rival.waves), verb, op->info->name, op->location.line,
      self->buffer->space == GPU_GLOBAL ? "on global memory " : "");
}

static bool explain(const port *self, const int64_t *index, int64_t address,
                    gpu_access_outcome outcome) {
  if (outcome == GPU_ACCESS_NO_ROOM) {
    return irg_past_limit(self->machine->error, IRG_LIMIT_TENSOR_MIB, "the launch's memory");
  }
  if (outcome != GPU_ACCESS_UNWRITTEN) {
    return complain(self, index, describe_race(self, outcome == GPU_ACCESS_RACES_WITH_WRITE));
  }
  const gpu_op *allocator = self->buffer->allocator;
  return complain(self, index,
                  allocator ? irg_format(", which is unwritten since the %s at line %d",
                                         allocator->info->name, allocator->location.line)
                            : irg_format(", which is unwritten: no input covers byte %" PRId64
                                         " of binding %" PRId64,
                                         address, self->buffer->binding));
}

// Only the first `checked` indices must be within their own dimensions.
static bool access_element(const port *self, const int64_t *index, int checked, void *element) {
  const gpu_view *view = &self->view;
  int64_t offset = 0;
  for (int d = 0; d < view->rank; d++) {
    if (d < checked && (index[d] < 0 || index[d] >= view->sizes[d])) {
      return complain(self, index,
                      irg_format(", which is out of bounds: the sizes are %s",
                                 gpu_numbers_label(view->sizes, view->rank).text));
    }
    offset = gpu_add(offset, gpu_multiply(index[d], view->strides[d]));
  }
  int64_t address = gpu_add(view->address, gpu_multiply(offset, self->size));
  if (address < view->begin || address > view->end - self->size) {
    return complain(self, index,
                    irg_format(", which is out of bounds: byte %" PRId64 " of a buffer of %" PRId64,
                               gpu_add(address, -view->begin), view->end - view->begin));
  }
  if (address & (self->size - 1)) {
    return complain(self, index, irg_format(", at byte %" PRId64 ", which is misaligned", address));
  }
  if (self->writes && self->buffer->is_read_only) {
    return complain(self, index,
                    irg_format(", but binding %" PRId64 " is read-only", self->buffer->binding));
  }
  gpu_memory *memory = &self->buffer->memory;
  gpu_access_outcome outcome =
      self->writes ? gpu_memory_write(memory, &self->accessor, address, self->size, element)
                   : gpu_memory_read(memory, &self->accessor, address, self->size, element);
  return outcome == GPU_ACCESS_OK || explain(self, index, address, outcome);
}

enum { NONE = -1 };

typedef struct {
  bool writes;
  int memref, data, mask, fill, offsets;  // Places among the operands, or NONE.
  const gpu_type *vector;
  // By dimension of the vector:
  int dimensions[IRG_MAX_RANK];  // The memref's, or GPU_BROADCAST.
  bool may_stick_out[IRG_MAX_RANK];
  int64_t mask_strides[IRG_MAX_RANK];
} transfer_plan;

// Each op has its operands in an order of its own: `m` the memref, and its indices after it; `d`
// the data to write; `k` the mask; `f` what a read gives where it is masked; `o` offsets.
enum { LOAD, STORE, MASKED_LOAD, MASKED_STORE, GATHER, SCATTER, TRANSFER_READ, TRANSFER_WRITE };
static const char *const operand_orders[] = {"m", "dm", "mkf", "mkd", "mokf", "mokd", "mfk", "dmk"};

static bool place_operands(gpu_check *check, transfer_plan *plan) {
  const gpu_op *op = check->op;
  *plan =
      (transfer_plan){.memref = NONE, .data = NONE, .mask = NONE, .fill = NONE, .offsets = NONE};
  int next = 0;
  for (const char *role = operand_orders[op->info->variant]; *role; role++) {
    if (next == op->operand_count && *role == 'k' && op->info->variant >= TRANSFER_READ) break;
    GPU_REQUIRE(check, next < op->operand_count, "it has too few operands");
    const gpu_type *type = gpu_operand_type(op, next);
    GPU_REQUIRE(check, (type->kind == GPU_MEMREF) == (*role == 'm'), "operand %d cannot be %.*s",
                next, IRG_VIEW_ARGS(type->text));
    switch (*role) {
      case 'd': plan->data = next++; break;
      case 'k': plan->mask = next++; break;
      case 'f': plan->fill = next++; break;
      case 'o': plan->offsets = next++; break;
      default:
        plan->memref = next++;
        IRG_TRY(gpu_check_indices(check, next, type->shape.rank));
        next += type->shape.rank;
    }
  }
  GPU_REQUIRE(check, next == op->operand_count, "it has too many operands");
  plan->writes = plan->data != NONE;
  plan->vector = plan->writes ? gpu_operand_type(op, plan->data) : gpu_result_type(op);
  return true;
}

static bool map_dimensions(gpu_check *check, transfer_plan *plan) {
  const gpu_op *op = check->op;
  int rank = plan->vector->shape.rank;
  int memref_rank = gpu_operand_type(op, plan->memref)->shape.rank;
  if (op->info->variant < TRANSFER_READ) {
    GPU_REQUIRE(
        check,
        plan->offsets != NONE ? memref_rank > 0 : rank <= memref_rank || plan->vector->rows == 1,
        "the memref has too few dimensions");
    for (int d = 0; d < rank; d++) {
      plan->dimensions[d] =
          plan->offsets != NONE ? GPU_BROADCAST : IRG_MAX(memref_rank - rank + d, GPU_BROADCAST);
    }
    return true;
  }
  gpu_projection map;
  irg_list in_bounds;
  IRG_TRY(gpu_parse_projection(gpu_attribute_text(op, "permutation_map"), &map, check->error) &&
          gpu_check_list(check, "in_bounds", &in_bounds));
  GPU_REQUIRE(check, map.input_count == memref_rank && map.result_count == rank,
              "the permutation map does not suit the types");
  for (int d = 0; d < rank; d++) {
    plan->dimensions[d] = map.inputs[d];
    plan->may_stick_out[d] = d >= in_bounds.count || !in_bounds.items[d];
  }
  return true;
}

// A transfer's mask is laid out as the memref is, before any permutation or broadcast.
static bool lay_out_mask(gpu_check *check, transfer_plan *plan) {
  const irg_shape *shape = &plan->vector->shape;
  int64_t count = plan->vector->rows;
  irg_shape_strides(shape, plan->mask_strides);
  if (check->op->info->variant >= TRANSFER_READ) {
    count = 1;
    memset(plan->mask_strides, 0, sizeof plan->mask_strides);
    for (int source = IRG_MAX_RANK - 1; source >= 0; source--) {
      for (int d = 0; d < shape->rank; d++) {
        if (plan->dimensions[d] != source) continue;
        plan->mask_strides[d] = count;
        count *= shape->dims[d];
      }
    }
  }
  const gpu_type *mask = gpu_operand_type(check->op, plan->mask);
  GPU_REQUIRE(check, mask->element == IRG_BOOL && mask->rows == count, "the mask cannot be %.*s",
              IRG_VIEW_ARGS(mask->text));
  return true;
}

static bool verify_transfer(gpu_check *check) {
  const gpu_op *op = check->op;
  transfer_plan *plan = GPU_PLAN(check, transfer_plan);
  IRG_TRY(place_operands(check, plan) && map_dimensions(check, plan));
  const gpu_type *vector = plan->vector;
  GPU_REQUIRE(check, vector->element == gpu_operand_type(op, plan->memref)->element,
              "the memref and the value differ in element type");
  if (plan->fill != NONE) {
    const gpu_type *fill = gpu_operand_type(op, plan->fill);
    GPU_REQUIRE(check,
                fill->element == vector->element && (fill->rows == 1 || fill->rows == vector->rows),
                "the padding cannot be %.*s", IRG_VIEW_ARGS(fill->text));
  }
  if (plan->offsets != NONE) {
    const gpu_type *offsets = gpu_operand_type(op, plan->offsets);
    GPU_REQUIRE(check, !gpu_is_float(offsets) && offsets->rows == vector->rows,
                "the offsets cannot be %.*s", IRG_VIEW_ARGS(offsets->text));
  }
  return plan->mask == NONE || lay_out_mask(check, plan);
}

// No read of a buffer resource can trap, so IREE drops its mask there and selects afterwards. What
// that throws away is not read here. Gives the select's condition, or NULL.
static const irg_tensor *guard_of(const gpu_machine *machine, const gpu_op *op) {
  const transfer_plan *plan = op->plan;
  if (plan->writes || !op->results->guard || op->results->use_count != 1 ||
      !gpu_operand_type(op, plan->memref)->is_resource) {
    return NULL;
  }
  return machine->values[op->results->guard->number];
}

static bool transfer_thread(const port *self, const gpu_op *op, const irg_tensor *guard,
                            irg_tensor *data) {
  const gpu_machine *machine = self->machine;
  const transfer_plan *plan = op->plan;
  const irg_shape *shape = &plan->vector->shape;
  int rank = self->view.rank;
  int thread = self->thread;
  int64_t start[IRG_MAX_RANK] = {0}, index[IRG_MAX_RANK], place[IRG_MAX_RANK] = {0};
  for (int d = 0; d < rank; d++)
    index[d] = start[d] = gpu_scalar(machine, op, plan->memref + 1 + d, thread);
  // A gather's offsets may run on into the next rows.
  int checked = plan->offsets != NONE && rank > 1 ? rank - 1 : rank;
  for (int row = 0; row < plan->vector->rows; row++, irg_shape_next_index(shape, place)) {
    if (guard && !*gpu_at(guard, guard->shape.dims[0] == 1 ? 0 : row, thread)) continue;
    bool is_wanted = true;
    int64_t mask_row = 0;
    for (int d = 0; d < shape->rank; d++) {
      int target = plan->dimensions[d];
      mask_row += place[d] * plan->mask_strides[d];
      if (target == GPU_BROADCAST) continue;
      index[target] = gpu_add(start[target], place[d]);
      is_wanted &= !plan->may_stick_out[d] || index[target] < self->view.sizes[target];
    }
    if (plan->offsets != NONE) {
      index[rank - 1] = gpu_add(start[rank - 1],
                                gpu_integer(gpu_operand(machine, op, plan->offsets), row, thread));
    }
    if (plan->mask != NONE)
      is_wanted &= *gpu_at(gpu_operand(machine, op, plan->mask), (int)mask_row, thread) != 0;
    if (is_wanted) {
      IRG_TRY(access_element(self, index, checked, gpu_at(data, row, thread)));
    } else if (!plan->writes) {
      const irg_tensor *fill = gpu_operand(machine, op, plan->fill);
      memcpy(gpu_at(data, row, thread), gpu_at(fill, fill->shape.dims[0] == 1 ? 0 : row, thread),
             self->size);
    }
  }
  return true;
}

static bool run_transfer(gpu_machine *machine, const gpu_op *op) {
  const transfer_plan *plan = op->plan;
  const irg_tensor *guard = guard_of(machine, op);
  int width = guard && gpu_width(guard) > 1 ? machine->thread_count : gpu_op_width(machine, op);
  irg_tensor *data =
      plan->writes ? gpu_operand(machine, op, plan->data) : gpu_new_result(machine, op, 0, width);
  IRG_TRY(data && gpu_spend(machine, (int64_t)plan->vector->rows * width));
  GPU_EACH_THREAD(thread, machine, width) {
    port self;
    open_port(machine, op, plan->memref, width, thread, plan->writes, &self);
    IRG_TRY(transfer_thread(&self, op, guard, data));
  }
  // Only the low bit of a stored boolean counts.
  for (int64_t i = 0; !plan->writes && data->element == IRG_BOOL && i < data->count; i++) {
    irg_tensor_set_code(data, i, irg_tensor_code(data, i));
  }
  return true;
}

static bool verify_copy(gpu_check *check) {
  const gpu_type *from = gpu_operand_type(check->op, 0);
  const gpu_type *to = gpu_operand_type(check->op, 1);
  GPU_REQUIRE(check, from->element == to->element && irg_shapes_agree(&from->shape, &to->shape),
              "the two memrefs differ in type");
  return true;
}

static bool run_copy(gpu_machine *machine, const gpu_op *op) {
  int width = gpu_op_width(machine, op);
  GPU_EACH_THREAD(thread, machine, width) {
    port from = {0}, to = {0};
    open_port(machine, op, 0, width, thread, false, &from);
    open_port(machine, op, 1, width, thread, true, &to);
    irg_shape shape = {0};
    bool has_more = true;
    for (int d = 0; d < from.view.rank; d++) {
      if (from.view.sizes[d] != to.view.sizes[d])
        return gpu_fault(machine, width, thread, "the sizes differ");
      irg_shape_append(&shape, from.view.sizes[d]);
      has_more &= from.view.sizes[d] > 0;
    }
    for (int64_t index[IRG_MAX_RANK] = {0}; has_more;
         has_more = irg_shape_next_index(&shape, index)) {
      uint64_t element = 0;
      IRG_TRY(gpu_spend(machine, 1) && access_element(&from, index, shape.rank, &element) &&
              access_element(&to, index, shape.rank, &element));
    }
  }
  return true;
}

// clang-format off
const gpu_op_info gpu_transfer_ops[] = {
    {"vector.transfer_read",  "m.*:v", "permutation_map in_bounds", verify_transfer, run_transfer, GPU_FLOW_MOVES,  TRANSFER_READ},
    {"vector.transfer_write", "vm.*:", "permutation_map in_bounds", verify_transfer, run_transfer, GPU_FLOW_WRITES, TRANSFER_WRITE},
    {"vector.load",           "mx*:v", "", verify_transfer, run_transfer, GPU_FLOW_MOVES,  LOAD},
    {"vector.store",          "vmx*:", "", verify_transfer, run_transfer, GPU_FLOW_WRITES, STORE},
    {"vector.maskedload",     "m.*:v", "", verify_transfer, run_transfer, GPU_FLOW_MOVES,  MASKED_LOAD},
    {"vector.maskedstore",    "m.*:",  "", verify_transfer, run_transfer, GPU_FLOW_WRITES, MASKED_STORE},
    {"vector.gather",         "m.*:v", "", verify_transfer, run_transfer, GPU_FLOW_MOVES,  GATHER},
    {"vector.scatter",        "m.*:",  "", verify_transfer, run_transfer, GPU_FLOW_WRITES, SCATTER},
    {"memref.load",           "mx*:n", "invariant", verify_transfer, run_transfer, GPU_FLOW_MOVES, LOAD},
    {"memref.store",          "nmx*:", "", verify_transfer, run_transfer, GPU_FLOW_WRITES, STORE},
    {"memref.copy",           "mm:",   "", verify_copy,     run_copy,     GPU_FLOW_WRITES, 0},
    {0},
};
// clang-format on
