#include "ir/flatten.h"

#include <string.h>

#include "base/limits.h"
#include "base/map.h"
#include "ir/builder.h"
#include "ir/lockstep.h"

// The flat values that one value of the source stands for.
typedef struct {
  int first, count;  // In `flattener.leaves`.
} span;

// One inlined call.
typedef struct {
  const irg_function *function;
  span *spans;  // By the function's values.
  bool supplies_test_data;
} scope;

typedef struct {
  const irg_module *source;
  irg_map weights;  // The bytes of a source op to its flat value.
  irg_map globals;  // The name of one that has been stored to, to its flat value.
  irg_builder builder;
  irg_values leaves;
  irg_values arguments, outfed;
  int64_t levels_left, values_left;
  bool in_grid, needs_grid, on_devices;
  irg_error *error;
} flattener;

const irg_type irg_unread_type = {.element = IRG_I32};
const irg_type irg_returned_type = {.element = IRG_I8, .shape = {1, {IRG_DYNAMIC}}};

bool irg_constant_is_weight(const irg_op *constant) {
  const irg_attribute *value = irg_op_attribute(constant, IRG_ATTR_VALUE);
  return !value || value->tensor->count > IRG_MOST_INLINE_ELEMENTS;
}

static int leaf_count(const irg_type *type) {
  int count = type->kind != IRG_TYPE_TUPLE;
  for (int i = 0; i < type->member_count; i++) count += leaf_count(type->members[i]);
  return count;
}

static void push_leaf_types(flattener *flat, const irg_type *type, irg_types *types) {
  if (type->kind != IRG_TYPE_TUPLE)
    IRG_PUSH(*types, irg_module_copy_type(flat->builder.module, type));
  for (int i = 0; i < type->member_count; i++) push_leaf_types(flat, type->members[i], types);
}

static void push_leaves(const flattener *flat, const scope *in, const irg_value *values, int count,
                        irg_values *leaves) {
  for (int i = 0; i < count; i++) {
    span part = in->spans[values[i]];
    for (int j = 0; j < part.count; j++) IRG_PUSH(*leaves, flat->leaves.items[part.first + j]);
  }
}

// Deals `leaves` out to `count` source values: `values`, or if that is NULL those from `first` on.
static bool bind(flattener *flat, const scope *in, const irg_value *values, irg_value first,
                 int count, const irg_values *leaves) {
  int start = flat->leaves.count;
  for (int i = 0; i < leaves->count; i++) IRG_PUSH(flat->leaves, leaves->items[i]);
  for (int i = 0; i < count; i++) {
    irg_value value = values ? values[i] : first + i;
    in->spans[value] = (span){start, leaf_count(in->function->types[value])};
    start += in->spans[value].count;
  }
  flat->values_left -= leaves->count + 1;
  if (flat->values_left < 0)
    return irg_past_limit(flat->error, IRG_LIMIT_VALUES, "with its calls inlined, the program");
  return start == flat->leaves.count || irg_fail(flat->error, "the number of values is wrong");
}

static void push_fresh_values(flattener *flat, const irg_type *type, irg_values *values) {
  irg_types types = {0};
  push_leaf_types(flat, type, &types);
  for (int i = 0; i < types.count; i++)
    IRG_PUSH(*values, irg_builder_value(&flat->builder, types.items[i]));
  free(types.items);
}

static irg_value add_token(flattener *flat, irg_location location) {
  const irg_type *type = &irg_token_type;
  irg_op op = {.opcode = IRG_OP_AFTER_ALL, .location = location, .result_count = 1};
  return irg_builder_add(&flat->builder, &op, &type);
}

static bool is_token(const flattener *flat, irg_value value) {
  return irg_builder_type(&flat->builder, value)->kind == IRG_TYPE_TOKEN;
}

// Values of this type that come from outside: new arguments, and tokens made on the spot.
static void push_arguments(flattener *flat, const irg_type *type, irg_location location,
                           irg_values *values) {
  int first = values->count;
  push_fresh_values(flat, type, values);
  for (int i = first; i < values->count; i++) {
    if (is_token(flat, values->items[i])) {
      values->items[i] = add_token(flat, location);
    } else {
      IRG_PUSH(flat->arguments, values->items[i]);
    }
  }
}

static bool flatten_op(flattener *flat, const scope *in, const irg_op *op);

// Runs a region in place: `arguments` stand for its parameters, and its yields join `results`.
static bool inline_region(flattener *flat, const scope *in, const irg_region *region,
                          const irg_values *arguments, irg_values *results) {
  if (flat->levels_left == 0)
    return irg_past_limit(flat->error, IRG_LIMIT_NESTING, "calls are recursive, or their nesting");
  IRG_TRY(bind(flat, in, region->parameters, 0, region->parameter_count, arguments));
  flat->levels_left--;
  for (int i = 0; i < region->op_count; i++) {
    if (!flatten_op(flat, in, &region->ops[i]))
      return irg_fail_at(flat->error, region->ops[i].location);
  }
  flat->levels_left++;
  push_leaves(flat, in, region->yields, region->yield_count, results);
  return true;
}

// Builds a flat region with fresh parameters.
static bool copy_region(flattener *flat, const scope *in, const irg_region *region,
                        irg_region *out_region) {
  irg_values parameters = {0};
  irg_values yields = {0};
  for (int i = 0; i < region->parameter_count; i++) {
    push_fresh_values(flat, in->function->types[region->parameters[i]], &parameters);
  }
  irg_builder_open_region(&flat->builder);
  bool ok = inline_region(flat, in, region, &parameters, &yields);
  if (ok) {
    *out_region = irg_builder_close_region(&flat->builder, parameters.items, parameters.count,
                                           yields.items, yields.count);
  }
  free(parameters.items);
  free(yields.items);
  return ok;
}

// Free the scope's spans.
static bool enter(flattener *flat, const char *name, scope *out_scope) {
  const irg_function *function = irg_module_find(flat->source, name);
  if (!function) return irg_fail(flat->error, "there is no function @%s", name);
  if (function->failure) {
    *flat->error = *function->failure;
    return false;
  }
  *out_scope = (scope){function, IRG_NEW(span, function->value_count), strcmp(name, "inputs") == 0};
  return true;
}

static bool check_call(const scope *caller, const irg_op *call, const irg_function *callee,
                       irg_error *error) {
  const irg_region *body = &callee->body;
  if (call->operand_count != body->parameter_count || call->result_count != body->yield_count) {
    return irg_fail(error, "call: @%s takes %d values and returns %d, not %d and %d", callee->name,
                    body->parameter_count, body->yield_count, call->operand_count,
                    call->result_count);
  }
  for (int i = 0; i < call->operand_count + call->result_count; i++) {
    int result = i - call->operand_count;
    const irg_type *here =
        caller->function->types[result < 0 ? call->operands[i] : call->first_result + result];
    const irg_type *there = callee->types[result < 0 ? body->parameters[i] : body->yields[result]];
    if (irg_types_agree(here, there)) continue;
    return irg_fail(error, "call: has %s where @%s has %s", irg_type_label(here).text, callee->name,
                    irg_type_label(there).text);
  }
  return true;
}

static bool inline_call(flattener *flat, const scope *in, const irg_op *call,
                        const irg_values *operands, irg_values *results) {
  const irg_attribute *names = irg_op_attribute(call, IRG_ATTR_CALLEE);
  if (names->list.count != 1) return irg_fail(flat->error, "call: needs one callee");
  irg_value stored = irg_map_get(&flat->globals, irg_view_of(names->words[0]));
  if (stored != IRG_ABSENT) {
    IRG_PUSH(*results, stored);
    return true;
  }
  scope callee;
  IRG_TRY(enter(flat, names->words[0], &callee));
  bool ok = check_call(in, call, callee.function, flat->error) &&
            inline_region(flat, &callee, &callee.function->body, operands, results);
  free(callee.spans);
  return ok;
}

// Each run starts afresh, so a global is only a name for the value that was last stored to it.
static bool store_global(flattener *flat, const irg_op *store, const irg_values *operands) {
  const char *name = irg_op_attribute(store, IRG_ATTR_CALLEE)->words[0];
  if (!irg_module_find(flat->source, name))
    return irg_fail(flat->error, "there is no global @%s", name);
  if (flat->builder.open.count > 1) {
    return irg_unsupported(flat->error,
                           "a store to a global inside a loop or a branch is not supported");
  }
  if (operands->count) irg_map_put(&flat->globals, irg_view_of(name), operands->items[0]);
  return true;
}

// Adds a grid whose processes run the named functions, replica by replica.
static bool add_grid(flattener *flat, const irg_attribute *programs, irg_location location,
                     const irg_values *operands, irg_values *results) {
  int count = programs->list.count;
  if (count == 0 || flat->in_grid)
    return irg_fail(flat->error, "a grid of processes is empty or nested");
  irg_region *regions = IRG_NEW(irg_region, count);
  irg_types types = {0};
  bool ok = flat->in_grid = true;
  for (int i = 0; ok && i < count; i++) {
    scope process = {0};
    ok = enter(flat, programs->words[i], &process) &&
         copy_region(flat, &process, &process.function->body, &regions[i]);
    for (int j = 0; j < regions[i].yield_count; j++) {
      IRG_PUSH(types, irg_builder_type(&flat->builder, regions[i].yields[j]));
    }
    free(process.spans);
  }
  flat->in_grid = false;
  if (ok) {
    irg_module *module = flat->builder.module;
    irg_attribute sizes[] = {
        irg_module_integer(module, IRG_ATTR_REPLICA_COUNT, count / programs->columns),
        irg_module_integer(module, IRG_ATTR_PARTITION_COUNT, programs->columns)};
    irg_op grid = {IRG_OP_PROCESS_GRID,
                   location,
                   .operand_count = operands->count,
                   .result_count = types.count,
                   .attribute_count = 2,
                   .region_count = count,
                   .operands = operands->items,
                   .attributes = sizes,
                   .regions = regions};
    irg_value first = irg_builder_add(&flat->builder, &grid, types.items);
    for (int i = 0; i < types.count; i++) IRG_PUSH(*results, first + i);
  }
  free(types.items);
  free(regions);
  return ok;
}

static bool inline_run_parallel(flattener *flat, const irg_op *op, irg_values *operands,
                                irg_values *results) {
  const irg_attribute *queue = irg_op_attribute(op, IRG_ATTR_INFEED);
  for (int i = 0; queue && i < queue->list.count; i++) {
    scope feed;
    IRG_TRY(enter(flat, queue->words[i], &feed));
    bool ok = inline_region(flat, &feed, &feed.function->body, &(irg_values){0}, operands);
    free(feed.spans);
    IRG_TRY(ok);
  }
  return add_grid(flat, irg_op_attribute(op, IRG_ATTR_PROGRAMS), op->location, operands, results);
}

// An argument that arrives wrapped gets its type from the first cast that unwraps it.
static bool see_through_cast(flattener *flat, const irg_type *target, const irg_values *operands) {
  if (target->kind != IRG_TYPE_TENSOR || operands->count != 1) return true;
  const irg_type **type = &flat->builder.types.items[operands->items[0]];
  if ((*type)->kind == IRG_TYPE_OPAQUE) *type = irg_module_copy_type(flat->builder.module, target);
  return irg_types_agree(*type, target) ||
         irg_fail(flat->error, "cast: cannot see %s as %s", irg_type_label(*type).text,
                  irg_type_label(target).text);
}

// A view that is only written must have room for what is written.
static void type_storage(flattener *flat, const irg_values *operands) {
  const irg_type **types = flat->builder.types.items;
  if (operands->count == 2 && types[operands->items[1]]->kind == IRG_TYPE_OPAQUE)
    types[operands->items[1]] = types[operands->items[0]];
}

static bool copy_op(flattener *flat, const scope *in, const irg_op *op, const irg_values *operands,
                    irg_values *results) {
  irg_module *module = flat->builder.module;
  irg_region *regions = IRG_NEW(irg_region, op->region_count);
  irg_attribute *attributes = IRG_NEW(irg_attribute, op->attribute_count);
  irg_types types = {0};
  bool ok = true;
  for (int i = 0; ok && i < op->region_count; i++)
    ok = copy_region(flat, in, &op->regions[i], &regions[i]);
  for (int i = 0; i < op->attribute_count; i++)
    attributes[i] = irg_module_copy_attribute(module, &op->attributes[i]);
  for (int i = 0; i < op->result_count; i++)
    push_leaf_types(flat, in->function->types[op->first_result + i], &types);

  irg_op copy = *op;
  copy.operands = operands->items;
  copy.operand_count = operands->count;
  copy.result_count = types.count;
  copy.attributes = attributes;
  copy.regions = regions;
  bool is_constant = op->opcode == IRG_OP_CONSTANT;
  if (is_constant && in->supplies_test_data && op->attribute_count) copy.opcode = IRG_OP_TEST_DATA;
  if (op->opcode == IRG_OP_VIEW_SIZE) copy.opcode = IRG_OP_GET_DIMENSION_SIZE;
  bool hoisted = copy.opcode == IRG_OP_TEST_DATA || op->opcode == IRG_OP_NAMED_WEIGHT ||
                 (is_constant && irg_constant_is_weight(op));
  irg_value first =
      (hoisted ? irg_builder_add_outermost : irg_builder_add)(&flat->builder, &copy, types.items);
  if (hoisted) irg_map_put(&flat->weights, (irg_view){(const char *)op, sizeof *op}, first);
  for (int i = 0; i < types.count; i++) IRG_PUSH(*results, first + i);
  free(types.items);
  free(attributes);
  free(regions);
  return ok;
}

// One inside another stays, until the outermost is put in lockstep.
static bool inline_on_devices(flattener *flat, const scope *in, const irg_op *op,
                              const irg_values *operands, irg_values *results) {
  for (int i = 0; i < op->operand_count + op->result_count; i++) {
    irg_value value =
        i < op->operand_count ? op->operands[i] : op->first_result + i - op->operand_count;
    if (in->function->types[value]->kind == IRG_TYPE_TUPLE)
      return irg_unsupported(flat->error, "a shard_map of tuples is not supported");
  }
  if (flat->on_devices) return copy_op(flat, in, op, operands, results);
  if (flat->in_grid)
    return irg_unsupported(flat->error, "a shard_map inside a process is not supported");
  irg_value first = flat->builder.types.count;
  irg_region body;
  flat->in_grid = flat->on_devices = true;
  IRG_TRY(copy_region(flat, in, op->regions, &body));
  flat->in_grid = flat->on_devices = false;
  irg_composer composer = {&flat->builder, op->location, .error = flat->error};
  return irg_emit_in_lockstep(&composer, &body, first,
                              (int)irg_op_integer(op, IRG_ATTR_PARTITION_COUNT), operands, results);
}

// With no grid to feed it, a program's own infeeds are arguments and its outfeeds are results.
static void externalize_feed(flattener *flat, const scope *in, const irg_op *op,
                             const irg_values *operands, irg_values *results) {
  for (int i = 0; i < operands->count; i++) IRG_PUSH(flat->outfed, operands->items[i]);
  for (int i = 0; i < op->result_count; i++) {
    push_arguments(flat, in->function->types[op->first_result + i], op->location, results);
  }
}

static bool translate(flattener *flat, const scope *in, const irg_op *op, irg_values *operands,
                      irg_values *results) {
  const irg_type *const *types = in->function->types;
  bool outermost = flat->builder.open.count == 1;
  int first = 0;
  int count = operands->count;
  flat->needs_grid |= irg_opcode_has(op->opcode, IRG_TRAIT_GRID) && !flat->in_grid;
  switch (op->opcode) {
    case IRG_OP_CALL: return inline_call(flat, in, op, operands, results);
    case IRG_OP_GLOBAL_STORE: return store_global(flat, op, operands);
    case IRG_OP_ON_DEVICES: return inline_on_devices(flat, in, op, operands, results);
    case IRG_OP_RUN_PARALLEL: return inline_run_parallel(flat, op, operands, results);
    case IRG_OP_ASYNC_START:
      if (op->regions->parameter_count == 0) operands->count = 0;
      return inline_region(flat, in, op->regions, operands, results);
    case IRG_OP_CHECK:
      if (outermost) return copy_op(flat, in, op, operands, results);
      return irg_unsupported(flat->error,
                             "a check inside a loop, a branch or a process is not supported");
    case IRG_OP_INFEED:
    case IRG_OP_OUTFEED:
      if (!outermost) return copy_op(flat, in, op, operands, results);
      externalize_feed(flat, in, op, operands, results);
      return true;
    case IRG_OP_CAST: IRG_TRY(see_through_cast(flat, types[op->first_result], operands)); break;
    case IRG_OP_VIEW_ALIAS:
      type_storage(flat, operands);
      count = 1;
      break;
    case IRG_OP_TUPLE: break;
    case IRG_OP_GET_TUPLE_ELEMENT:
      for (int i = 0; i < irg_op_integer(op, IRG_ATTR_INDEX); i++) {
        first += leaf_count(types[op->operands[0]]->members[i]);
      }
      count = leaf_count(types[op->first_result]);
      break;
    default: return copy_op(flat, in, op, operands, results);
  }
  for (int i = first; i < first + count && i < operands->count; i++)
    IRG_PUSH(*results, operands->items[i]);
  return true;
}

static bool flatten_op(flattener *flat, const scope *in, const irg_op *op) {
  irg_values operands = {0};
  irg_values results = {0};
  push_leaves(flat, in, op->operands, op->operand_count, &operands);
  irg_value weight = op->operand_count
                         ? IRG_ABSENT
                         : irg_map_get(&flat->weights, (irg_view){(const char *)op, sizeof *op});
  if (weight != IRG_ABSENT) IRG_PUSH(results, weight);
  bool ok = (weight != IRG_ABSENT || translate(flat, in, op, &operands, &results)) &&
            bind(flat, in, NULL, op->first_result, op->result_count, &results);
  free(operands.items);
  free(results.items);
  return ok;
}

static bool run_initializers(flattener *flat) {
  bool ok = true;
  for (int i = 0; ok && i < flat->source->functions.count; i++) {
    const irg_function *function = flat->source->functions.items[i];
    if (!function->is_initializer) continue;
    scope own = {0};
    irg_values results = {0};
    ok = enter(flat, function->name, &own) &&
         inline_region(flat, &own, &function->body, &(irg_values){0}, &results);
    free(results.items);
    free(own.spans);
  }
  return ok;
}

// Runs the entry once, or once in each process of the module's grid.
static bool flatten_entry(flattener *flat, const irg_function *entry, bool on_grid,
                          irg_values *results) {
  int copies = on_grid ? flat->source->replica_count * flat->source->partition_count : 1;
  scope top;
  IRG_TRY(enter(flat, entry->name, &top));
  irg_values arguments = {0};
  const char **names = IRG_NEW(const char *, copies);
  for (int copy = 0; copy < copies; copy++) {
    names[copy] = entry->name;
    for (int i = 0; i < entry->body.parameter_count; i++) {
      push_arguments(flat, entry->types[entry->body.parameters[i]], entry->location, &arguments);
    }
  }
  irg_attribute programs = {
      .list.count = copies, .columns = flat->source->partition_count, .words = names};
  bool ok = on_grid ? add_grid(flat, &programs, entry->location, &arguments, results)
                    : inline_region(flat, &top, &entry->body, &arguments, results);
  free(names);
  free(arguments.items);
  free(top.spans);
  return ok;
}

static bool is_not_read_by(const irg_op *op, void *value) {
  for (int i = 0; i < op->operand_count; i++) IRG_TRY(op->operands[i] != *(irg_value *)value);
  return true;
}

static void type_unread_arguments(flattener *flat, const irg_values *results) {
  const irg_op_vector *ops = flat->builder.open.items;
  irg_op returned = {.operand_count = results->count, .operands = results->items};
  for (int i = 0; i < flat->arguments.count; i++) {
    irg_value *argument = &flat->arguments.items[i];
    const irg_type **type = &flat->builder.types.items[*argument];
    if ((*type)->kind == IRG_TYPE_OPAQUE &&
        irg_region_walk(&(irg_region){.op_count = ops->count, .ops = ops->items}, is_not_read_by,
                        argument))
      *type = is_not_read_by(&returned, argument) ? &irg_unread_type : &irg_returned_type;
  }
}

static irg_function *finish(flattener *flat, const irg_function *entry, irg_values *results) {
  type_unread_arguments(flat, results);
  for (int i = 0; i < flat->builder.types.count; i++) {
    if (flat->builder.types.items[i]->kind != IRG_TYPE_OPAQUE) continue;
    irg_unsupported(flat->error,
                    "a runtime's handle that is never cast to a tensor is not supported");
    return NULL;
  }
  for (int i = 0; i < flat->outfed.count; i++) IRG_PUSH(*results, flat->outfed.items[i]);
  int kept = 0;
  for (int i = 0; i < results->count; i++) {
    if (!is_token(flat, results->items[i])) results->items[kept++] = results->items[i];
  }
  irg_function *function =
      irg_module_add_function(flat->builder.module, irg_view_of("main"), entry->location);
  irg_region body = irg_builder_close_region(&flat->builder, flat->arguments.items,
                                             flat->arguments.count, results->items, kept);
  irg_builder_finish(&flat->builder, body, function);
  return function;
}

// Gives no function, and sets `*on_grid`, if the entry turns out to need its module's grid.
static irg_function *attempt(const irg_module *module, const irg_function *entry,
                             irg_module *destination, bool *on_grid, irg_error *error) {
  flattener flat = {.source = module,
                    .builder.module = destination,
                    .levels_left = irg_limit_value(IRG_LIMIT_NESTING),
                    .values_left = irg_limit_value(IRG_LIMIT_VALUES),
                    .error = error};
  irg_values results = {0};
  irg_builder_open_region(&flat.builder);
  bool ok = (!module->has_initializers || run_initializers(&flat)) &&
            flatten_entry(&flat, entry, *on_grid, &results);
  *on_grid = ok && flat.needs_grid && module->replica_count * module->partition_count > 1;
  irg_function *function = ok && !*on_grid ? finish(&flat, entry, &results) : NULL;
  irg_builder_discard(&flat.builder);
  irg_map_free(&flat.weights);
  irg_map_free(&flat.globals);
  free(flat.leaves.items);
  free(flat.arguments.items);
  free(flat.outfed.items);
  free(results.items);
  return function;
}

irg_function *irg_flatten(const irg_module *module, const irg_function *entry,
                          irg_module *destination, irg_error *error) {
  bool on_grid = false;
  irg_function *function = attempt(module, entry, destination, &on_grid, error);
  if (on_grid) function = attempt(module, entry, destination, &on_grid, error);
  if (!function) irg_error_locate(error, entry->location);
  return function;
}
