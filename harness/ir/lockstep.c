#include "ir/lockstep.h"

#include "base/limits.h"

typedef struct {
  irg_composer *composer;
  irg_builder *builder;
  int devices;
  irg_value first;
  irg_value *copies;  // By the body's value from `first` on, then by device.
} lockstep;

static irg_value copy_of(const lockstep *self, irg_value value, int device) {
  if (value < self->first) return value;
  return self->copies[(int64_t)(value - self->first) * self->devices + device];
}

static void define(lockstep *self, irg_value value, int device, irg_value copy) {
  self->copies[(int64_t)(value - self->first) * self->devices + device] = copy;
}

static void push_copies(const lockstep *self, const irg_value *values, int count, int device,
                        irg_values *copies) {
  for (int i = 0; i < count; i++) IRG_PUSH(*copies, copy_of(self, values[i], device));
}

static void copy_op(lockstep *self, const irg_op *op, int device);

static irg_region copy_region(lockstep *self, const irg_region *region, int device) {
  irg_values parameters = {0}, yields = {0};
  for (int i = 0; i < region->parameter_count; i++) {
    irg_value own = region->parameters[i];
    IRG_PUSH(parameters, irg_builder_value(self->builder, compose_type(self->composer, own)));
    define(self, own, device, parameters.items[i]);
  }
  irg_builder_open_region(self->builder);
  for (int i = 0; i < region->op_count; i++) copy_op(self, &region->ops[i], device);
  push_copies(self, region->yields, region->yield_count, device, &yields);
  irg_region copy = irg_builder_close_region(self->builder, parameters.items, parameters.count,
                                             yields.items, yields.count);
  free(parameters.items);
  free(yields.items);
  return copy;
}

// Of an op in which no device meets another.
static void copy_op(lockstep *self, const irg_op *op, int device) {
  if (op->opcode == IRG_OP_PARTITION_ID || op->opcode == IRG_OP_REPLICA_ID) {
    double id = op->opcode == IRG_OP_PARTITION_ID ? device : 0;
    define(self, op->first_result, device, compose_like(self->composer, op->first_result, id));
    return;
  }
  irg_values operands = {0};
  irg_types types = {0};
  irg_region *regions = IRG_NEW(irg_region, op->region_count);
  push_copies(self, op->operands, op->operand_count, device, &operands);
  for (int r = 0; r < op->region_count; r++)
    regions[r] = copy_region(self, &op->regions[r], device);
  for (int i = 0; i < op->result_count; i++)
    IRG_PUSH(types, compose_type(self->composer, op->first_result + i));
  irg_op copy = *op;
  copy.operands = operands.items;
  copy.regions = regions;
  irg_value first = irg_builder_add(self->builder, &copy, types.items);
  for (int i = 0; i < op->result_count; i++) define(self, op->first_result + i, device, first + i);
  free(operands.items);
  free(types.items);
  free(regions);
}

// Whether the list has each device at most once, among every `step`th item from `first` on.
static bool are_distinct_devices(const lockstep *self, irg_list ids, int first, int step) {
  bool *seen = IRG_NEW(bool, self->devices);
  bool ok = true;
  for (int i = first; ok && i < ids.count; i += step) {
    ok = ids.items[i] >= 0 && ids.items[i] < self->devices && !seen[ids.items[i]];
    if (ok) seen[ids.items[i]] = true;
  }
  free(seen);
  return ok;
}

static irg_value combine(lockstep *self, const irg_op *op, irg_value *parts, int count) {
  irg_composer *composer = self->composer;
  const irg_region *body = op->regions;
  irg_element element = compose_type(composer, body->yields[0])->element;
  const irg_shape *shape = compose_shape(composer, parts[0]);
  for (int i = 0; i < count; i++) parts[i] = compose_convert(composer, parts[i], element);
  const irg_op *only = body->op_count == 1 ? body->ops : NULL;
  bool is_plain = only && only->operand_count == 2 && only->first_result == body->yields[0] &&
                  irg_opcode_has(only->opcode, IRG_TRAIT_ELEMENTWISE) && !only->attribute_count &&
                  only->operands[0] == body->parameters[0] &&
                  only->operands[1] == body->parameters[1];
  if (is_plain && only->opcode == IRG_OP_ADD && shape->rank < IRG_MAX_RANK) {
    // As a reduction, so that its order is as open as it was.
    irg_shape row = {1, {1}};
    for (int d = 0; d < shape->rank; d++) irg_shape_append(&row, shape->dims[d]);
    for (int i = 0; i < count; i++) parts[i] = compose_reshape(composer, parts[i], &row);
    return compose_reduce(composer, IRG_OP_ADD, compose_concatenate(composer, parts, count, 0), 0,
                          1);
  }
  int64_t all[IRG_MAX_RANK];
  for (int d = 0; d < shape->rank; d++) all[d] = d;
  irg_attribute dimensions =
      irg_module_list(self->builder->module, IRG_ATTR_DIMENSIONS, all, shape->rank);
  irg_value total = parts[0];
  for (int i = 1; i < count; i++) {
    if (is_plain) {
      total = compose_binary(composer, only->opcode, total, parts[i]);
      continue;
    }
    irg_region region = copy_region(self, body, 0);
    irg_op map = {IRG_OP_MAP,
                  op->location,
                  2,
                  1,
                  1,
                  1,
                  .operands = (irg_value[]){total, parts[i]},
                  .attributes = &dimensions,
                  .regions = &region};
    const irg_type *type = compose_type(composer, total);
    total = irg_builder_add(self->builder, &map, &type);
  }
  return total;
}

static irg_value share_of(lockstep *self, irg_value whole, int64_t dimension, int member,
                          int count) {
  int64_t size = compose_shape(self->composer, whole)->dims[dimension] / count;
  return compose_slice(self->composer, whole, (int)dimension, member * size, size);
}

// Defines result `k` for each member of one group.
static void meet(lockstep *self, const irg_op *op, int k, irg_list group) {
  irg_composer *composer = self->composer;
  irg_value *parts = IRG_NEW(irg_value, group.count);
  for (int m = 0; m < group.count; m++)
    parts[m] = copy_of(self, op->operands[k], (int)group.items[m]);
  irg_value common = parts[0];
  if (op->region_count) common = combine(self, op, parts, group.count);
  if (op->opcode == IRG_OP_ALL_GATHER) {
    common = compose_concatenate(composer, parts, group.count,
                                 (int)irg_op_integer(op, IRG_ATTR_ALL_GATHER_DIM));
  }
  for (int m = 0; m < group.count; m++) {
    irg_value own = common;
    if (op->opcode == IRG_OP_REDUCE_SCATTER)
      own = share_of(self, common, irg_op_integer(op, IRG_ATTR_SCATTER_DIMENSION), m, group.count);
    if (op->opcode == IRG_OP_ALL_TO_ALL) {
      for (int from = 0; from < group.count; from++) {
        parts[from] = share_of(self, copy_of(self, op->operands[k], (int)group.items[from]),
                               irg_op_integer(op, IRG_ATTR_SPLIT_DIMENSION), m, group.count);
      }
      own = compose_concatenate(composer, parts, group.count,
                                (int)irg_op_integer(op, IRG_ATTR_CONCAT_DIMENSION));
    }
    define(self, op->first_result + k, (int)group.items[m], own);
  }
  free(parts);
}

// A device that nothing is sent to gets zeros.
static void define_zeros(lockstep *self, irg_value result) {
  irg_value zeros = compose_like(self->composer, result, 0);
  for (int device = 0; device < self->devices; device++) define(self, result, device, zeros);
}

static bool emit_permute(lockstep *self, const irg_op *op) {
  irg_list pairs = irg_op_list(op, IRG_ATTR_SOURCE_TARGET_PAIRS);
  if (pairs.count % 2 || !are_distinct_devices(self, pairs, 0, 2) ||
      !are_distinct_devices(self, pairs, 1, 2)) {
    return irg_fail(self->composer->error, "collective_permute: its pairs do not fit %d devices",
                    self->devices);
  }
  define_zeros(self, op->first_result);
  for (int i = 0; i < pairs.count; i += 2) {
    define(self, op->first_result, (int)pairs.items[i + 1],
           copy_of(self, op->operands[0], (int)pairs.items[i]));
  }
  return true;
}

static bool emit_in_groups(lockstep *self, const irg_op *op) {
  irg_error *error = self->composer->error;
  const char *name = irg_ops[op->opcode].name;
  const irg_attribute *given = irg_op_attribute(op, IRG_ATTR_REPLICA_GROUPS);
  bool is_broadcast = op->opcode == IRG_OP_COLLECTIVE_BROADCAST;
  // Otherwise the groups are of replicas, of which there is one, and take in all its devices.
  bool names_devices = is_broadcast || op->opcode == IRG_OP_ALL_TO_ALL ||
                       irg_op_integer(op, IRG_ATTR_USE_GLOBAL_DEVICE_IDS);
  irg_list ids = given->list;
  int size = given->columns;
  if (!names_devices || !ids.count) {
    int64_t *all = IRG_ARENA_NEW(&self->builder->module->arena, int64_t, self->devices);
    for (int device = 0; device < self->devices; device++) all[device] = device;
    ids = (irg_list){size = self->devices, all};
  }
  if (!are_distinct_devices(self, ids, 0, 1) || (!is_broadcast && ids.count != self->devices))
    return irg_fail(error, "%s: its groups do not fit %d devices", name, self->devices);
  if (irg_op_integer_or(op, IRG_ATTR_SPLIT_COUNT, size) != size)
    return irg_fail(error, "%s: its split_count is not the size of a group, %d", name, size);
  for (int k = 0; k < op->result_count; k++) {
    if (is_broadcast) define_zeros(self, op->first_result + k);
    for (int i = 0; i < ids.count; i += size) meet(self, op, k, (irg_list){size, ids.items + i});
    const irg_type *declared = compose_type(self->composer, op->first_result + k);
    const irg_type *actual = compose_type(self->composer, copy_of(self, op->first_result + k, 0));
    if (irg_types_agree(actual, declared)) continue;
    return irg_fail(error, "%s: gives %s in groups of %d, but is declared to give %s", name,
                    irg_type_label(actual).text, size, irg_type_label(declared).text);
  }
  return true;
}

static bool emit_collective(lockstep *self, const irg_op *op) {
  bool is_known =
      op->opcode != IRG_OP_COLLECTIVE_REDUCE && !irg_op_integer(op, IRG_ATTR_HAS_DYNAMIC_ROOT) &&
      irg_op_integer(op, IRG_ATTR_CHANNEL_ID) > 0 && op->operand_count == op->result_count;
  for (int i = 0; is_known && i < op->operand_count; i++) {
    is_known = compose_takes(compose_type(self->composer, op->operands[i])) &&
               compose_takes(compose_type(self->composer, op->first_result + i));
  }
  if (!is_known) {
    return irg_unsupported(self->composer->error, "this form of %s is not supported in a shard_map",
                           irg_ops[op->opcode].name);
  }
  return op->opcode == IRG_OP_COLLECTIVE_PERMUTE ? emit_permute(self, op)
                                                 : emit_in_groups(self, op);
}

static bool emit_region(lockstep *self, const irg_region *region, const irg_value *arguments,
                        irg_values *yields);

static irg_value choose(lockstep *self, irg_value predicate, irg_value on_true,
                        irg_value on_false) {
  if (compose_type(self->composer, on_true)->kind == IRG_TYPE_TOKEN) return on_true;
  return compose_select(self->composer, predicate, on_true, on_false);
}

static void define_results(lockstep *self, const irg_op *op, const irg_values *values) {
  for (int i = 0; i < values->count; i++)
    define(self, op->first_result + i % op->result_count, i / op->result_count, values->items[i]);
}

// Groups may take different branches, so every device takes all, and keeps what its own gave.
static bool emit_branches(lockstep *self, const irg_op *op) {
  irg_values chosen = {0}, other = {0};
  bool ok = emit_region(self, &op->regions[op->region_count - 1], NULL, &chosen);
  for (int r = 0; ok && r < op->region_count - 1; r++) {
    other.count = 0;
    ok = emit_region(self, &op->regions[r], NULL, &other);
    for (int i = 0; ok && i < IRG_MIN(chosen.count, other.count); i++) {
      irg_value is_taken = copy_of(self, op->operands[0], i / op->result_count);
      if (op->opcode == IRG_OP_CASE) {
        is_taken = compose_compare(self->composer, IRG_EQ, is_taken,
                                   compose_like(self->composer, is_taken, r));
      }
      chosen.items[i] = choose(self, is_taken, other.items[i], chosen.items[i]);
    }
  }
  if (ok) define_results(self, op, &chosen);
  free(chosen.items);
  free(other.items);
  return ok;
}

// The loop goes on while any device's would. One that is done keeps its values.
static bool emit_loop_region(lockstep *self, const irg_op *op, const irg_types *types, bool is_body,
                             irg_region *out_region) {
  irg_values carried = {0}, goes_on = {0}, yields = {0};
  for (int i = 0; i < types->count; i++)
    IRG_PUSH(carried, irg_builder_value(self->builder, types->items[i]));
  irg_builder_open_region(self->builder);
  bool ok = emit_region(self, &op->regions[0], carried.items, &goes_on) && goes_on.count &&
            (!is_body || emit_region(self, &op->regions[1], carried.items, &yields));
  for (int i = 0; ok && i < IRG_MIN(yields.count, carried.count); i++) {
    yields.items[i] =
        choose(self, goes_on.items[i / op->result_count], yields.items[i], carried.items[i]);
  }
  if (ok && !is_body) {
    irg_value any = goes_on.items[0];
    for (int i = 1; i < goes_on.count; i++)
      any = compose_binary(self->composer, IRG_OP_OR, any, goes_on.items[i]);
    IRG_PUSH(yields, any);
  }
  *out_region = irg_builder_close_region(self->builder, carried.items, carried.count, yields.items,
                                         yields.count);
  free(carried.items);
  free(goes_on.items);
  free(yields.items);
  return ok;
}

static bool emit_loop(lockstep *self, const irg_op *op) {
  irg_values values = {0};
  irg_types types = {0};
  for (int device = 0; device < self->devices; device++) {
    push_copies(self, op->operands, op->operand_count, device, &values);
    for (int i = 0; i < op->result_count; i++)
      IRG_PUSH(types, compose_type(self->composer, op->first_result + i));
  }
  irg_region regions[2];
  bool ok = emit_loop_region(self, op, &types, false, &regions[0]) &&
            emit_loop_region(self, op, &types, true, &regions[1]);
  if (ok) {
    irg_op loop = {IRG_OP_WHILE,      op->location,      values.count,
                   types.count,       .region_count = 2, .operands = values.items,
                   .regions = regions};
    irg_value first = irg_builder_add(self->builder, &loop, types.items);
    for (int i = 0; i < values.count; i++) values.items[i] = first + i;
    define_results(self, op, &values);
  }
  free(values.items);
  free(types.items);
  return ok;
}

// A `shard_map` inside another. Each device has cut a block for every device out of its own
// operands, and keeps the one for itself. It then joins the results of the devices in its group.
static bool emit_nested(lockstep *self, const irg_op *op) {
  const irg_attribute *groups = irg_op_attribute(op, IRG_ATTR_REPLICA_GROUPS);
  if (!groups || groups->list.count != self->devices) {
    return irg_unsupported(self->composer->error,
                           "a shard_map inside one on another mesh is not supported");
  }
  const int64_t *ids = groups->list.items;
  int taken = op->regions->parameter_count, given = op->regions->yield_count,
      size = groups->columns;
  irg_values arguments = {0}, yields = {0};
  for (int device = 0; taken && device < self->devices; device++)
    push_copies(self, op->operands + (int64_t)device * taken, taken, device, &arguments);
  bool ok = emit_region(self, op->regions, arguments.items, &yields);
  for (int own = 0; yields.count && own < self->devices; own++) {
    for (int other = 0; other < self->devices; other++) {
      int64_t peer = ids[own / size * size + other % size];
      for (int k = 0; k < given; k++) {
        define(self, op->first_result + (int)ids[other] * given + k, (int)ids[own],
               yields.items[peer * given + k]);
      }
    }
  }
  free(arguments.items);
  free(yields.items);
  return ok;
}

static bool is_local(const irg_op *op, void *unused) {
  (void)unused;
  if (op->opcode == IRG_OP_INFEED || op->opcode == IRG_OP_OUTFEED ||
      op->opcode == IRG_OP_ON_DEVICES)
    return false;
  return !irg_opcode_has(op->opcode, IRG_TRAIT_GRID) || op->opcode == IRG_OP_PARTITION_ID ||
         op->opcode == IRG_OP_REPLICA_ID;
}

static bool emit_op(lockstep *self, const irg_op *op) {
  irg_error *error = self->composer->error;
  if (self->builder->types.count > irg_limit_value(IRG_LIMIT_VALUES))
    return irg_past_limit(error, IRG_LIMIT_VALUES, "with a copy for each device, the program");
  if (op->opcode == IRG_OP_ON_DEVICES) return emit_nested(self, op);
  for (int r = 0; r < op->region_count; r++) {
    if (irg_region_walk(&op->regions[r], is_local, NULL)) continue;
    if (op->opcode == IRG_OP_WHILE) return emit_loop(self, op);
    if (op->opcode == IRG_OP_IF || op->opcode == IRG_OP_CASE) return emit_branches(self, op);
    return irg_unsupported(error, "a collective inside %s is not supported",
                           irg_ops[op->opcode].name);
  }
  if (!is_local(op, NULL)) return emit_collective(self, op);
  for (int device = 0; device < self->devices; device++) copy_op(self, op, device);
  return true;
}

static bool emit_region(lockstep *self, const irg_region *region, const irg_value *arguments,
                        irg_values *yields) {
  for (int device = 0; arguments && device < self->devices; device++) {
    for (int i = 0; i < region->parameter_count; i++)
      define(self, region->parameters[i], device, *arguments++);
  }
  for (int i = 0; i < region->op_count; i++) {
    const irg_op *op = &region->ops[i];
    self->composer->location = op->location;
    if (!emit_op(self, op) || self->composer->failed)
      return irg_fail_at(self->composer->error, op->location);
  }
  for (int device = 0; device < self->devices; device++)
    push_copies(self, region->yields, region->yield_count, device, yields);
  return true;
}

bool irg_emit_in_lockstep(irg_composer *composer, const irg_region *body, irg_value first_value,
                          int device_count, const irg_values *arguments, irg_values *results) {
  int64_t count = (int64_t)(composer->builder->types.count - first_value) * device_count;
  if (count > irg_limit_value(IRG_LIMIT_VALUES)) {
    return irg_past_limit(composer->error, IRG_LIMIT_VALUES,
                          "with a copy for each device, the program");
  }
  lockstep self = {composer, composer->builder, device_count, first_value,
                   IRG_NEW(irg_value, count)};
  // Weights were hoisted out of the body, and stay themselves.
  for (int64_t i = 0; i < count; i++) self.copies[i] = first_value + (irg_value)(i / device_count);
  bool ok = emit_region(&self, body, arguments->items, results);
  free(self.copies);
  return ok;
}
