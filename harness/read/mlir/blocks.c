// A region of several blocks becomes a loop around a `case` on the number of the next block. All
// that one block hands to another is carried by the loop, which suits any control flow.
#include "read/mlir/iree/iree.h"

enum { RETURNED = -1, MAX_CARRIED_IN_ALL = 1 << 22 };

typedef struct {
  irg_view label;  // Empty for a return.
  irg_values arguments;
} successor;

typedef struct {
  irg_view label;
  irg_location end;
  irg_values parameters;
  irg_op_vector ops;
  irg_values defined, stand_ins;  // Later blocks see a stand-in for each value that it names.
  irg_value condition;
  int successor_count;
  successor successors[2];
} block;

typedef struct {
  mlir_parser *parser;
  irg_location location;
  IRG_VECTOR(block) blocks;  // The first is only the entry's branch.
  irg_map labels;
  irg_values carried;  // The loop body's parameters: the block's number first, the results last.
  int result_count;
  int *places;  // By value: where it is among `carried`, or 0.
  // The only block that returns, if it holds checks, which no loop may. It runs behind the loop.
  block *last;
} machine;

bool mlir_starts_branch(mlir_cursor cursor) {
  return irg_view_among(mlir_take_word(&cursor), "br cond_br cf.br cf.cond_br std.br std.cond_br");
}

// `^bb1(%a, %b : types)`
static bool parse_successor(mlir_parser *parser, successor *out) {
  out->label = mlir_take_name(&parser->cursor, '^');
  if (out->label.length == 0) return mlir_expected(parser, "a block such as ^bb1");
  if (!mlir_accept(&parser->cursor, "(")) return true;
  irg_types types = {0};
  bool ok = mlir_parse_operands(parser, &out->arguments) && mlir_expect(parser, ":") &&
            mlir_parse_types(parser, &types) && mlir_expect(parser, ")");
  free(types.items);
  return ok;
}

static bool parse_branch(mlir_parser *parser, block *from) {
  from->end = mlir_location(&parser->cursor);
  from->successor_count = irg_view_ends_with(mlir_take_word(&parser->cursor), "cond_br") ? 2 : 1;
  if (from->successor_count == 2) {
    irg_values condition = {0};
    bool ok = mlir_parse_operand(parser, &condition);
    if (ok) from->condition = condition.items[0];
    free(condition.items);
    IRG_TRY(ok && mlir_expect(parser, ",") && parse_successor(parser, &from->successors[0]) &&
            mlir_expect(parser, ","));
  }
  return parse_successor(parser, &from->successors[from->successor_count - 1]) &&
         mlir_parse_trailing_location(parser, &from->end);
}

static bool parse_block(machine *flow, block *next) {
  mlir_parser *parser = flow->parser;
  irg_builder *builder = &parser->builder;
  next->end = mlir_location(&parser->cursor);
  IRG_TRY(mlir_parse_label(parser, &next->label, &next->parameters));
  if (irg_map_get(&flow->labels, next->label) != IRG_ABSENT) {
    return mlir_fail_at(parser, next->end, "^%.*s is defined twice", IRG_VIEW_ARGS(next->label));
  }
  irg_map_put(&flow->labels, next->label, flow->blocks.count - 1);

  int first_slot = parser->slots.count;
  bool returned = false;
  next->successor_count = 1;
  irg_builder_open_region(builder);
  bool ok = mlir_parse_statements(parser, &next->successors[0].arguments, &returned) &&
            (returned || parse_branch(parser, next));
  next->ops = builder->open.items[--builder->open.count];
  for (irg_value *slot = parser->slots.items + first_slot;
       slot < parser->slots.items + parser->slots.count; slot++) {
    IRG_PUSH(next->defined, *slot);
    *slot = irg_builder_value(builder, irg_builder_type(builder, *slot));
    IRG_PUSH(next->stand_ins, *slot);
  }
  return ok;
}

static void mark_values(bool *used, const irg_value *values, int count) {
  for (int i = 0; i < count; i++) used[values[i]] = true;
}

static bool mark_operands(const irg_op *op, void *used) {
  mark_values(used, op->operands, op->operand_count);
  for (int i = 0; i < op->region_count; i++)
    mark_values(used, op->regions[i].yields, op->regions[i].yield_count);
  return true;
}

static const irg_type *scalar_type(const machine *flow, irg_element element) {
  return irg_module_tensor_type(flow->parser->module, element, &(irg_shape){0});
}

static void choose_carried(machine *flow) {
  irg_builder *builder = &flow->parser->builder;
  const block *end = flow->blocks.items + flow->blocks.count;
  const irg_values *results = NULL;
  bool *used = IRG_NEW(bool, builder->types.count);
  for (const block *each = flow->blocks.items; each < end; each++) {
    irg_region_walk(&(irg_region){.op_count = each->ops.count, .ops = each->ops.items},
                    mark_operands, used);
    mark_values(used, &each->condition, each->successor_count == 2);
    for (int i = 0; i < each->successor_count; i++) {
      mark_values(used, each->successors[i].arguments.items, each->successors[i].arguments.count);
    }
    if (each->successors[0].label.length == 0) results = &each->successors[0].arguments;
  }
  IRG_PUSH(flow->carried, irg_builder_value(builder, scalar_type(flow, IRG_I32)));
  for (const block *each = flow->blocks.items; each < end; each++) {
    for (int i = 0; i < each->parameters.count; i++)
      IRG_PUSH(flow->carried, each->parameters.items[i]);
    for (int i = 0; i < each->stand_ins.count; i++) {
      if (used[each->stand_ins.items[i]]) IRG_PUSH(flow->carried, each->stand_ins.items[i]);
    }
  }
  free(used);
  flow->result_count = results ? results->count : 0;
  for (int i = 0; i < flow->result_count; i++) {
    IRG_PUSH(flow->carried,
             irg_builder_value(builder, irg_builder_type(builder, results->items[i])));
  }
  flow->places = IRG_NEW(int, builder->types.count);
  for (int i = 0; i < flow->carried.count; i++) flow->places[flow->carried.items[i]] = i;
}

static bool emit_splat(const machine *flow, const irg_type *type, int64_t code,
                       irg_value *out_value) {
  mlir_parser *parser = flow->parser;
  if (type->kind != IRG_TYPE_TENSOR || !irg_shape_is_static(&type->shape)) {
    return mlir_unsupported_at(parser, flow->location, "passing %s between blocks is not supported",
                               irg_type_label(type).text);
  }
  return mlir_emit_splat(parser, flow->location, type, code, out_value);
}

// Changes `state` as taking this way out of a block does.
static bool follow(const machine *flow, const block *from, const successor *way, irg_value *state) {
  int target = way->label.length ? irg_map_get(&flow->labels, way->label) : RETURNED;
  if (way->label.length && target == IRG_ABSENT) {
    return mlir_fail_at(flow->parser, from->end, "there is no block ^%.*s to go to",
                        IRG_VIEW_ARGS(way->label));
  }
  const irg_values *parameters = target == RETURNED ? NULL : &flow->blocks.items[target].parameters;
  int wanted = parameters ? parameters->count : flow->result_count;
  if (way->arguments.count != wanted) {
    return mlir_fail_at(flow->parser, from->end, "this passes %d values where %d belong",
                        way->arguments.count, wanted);
  }
  for (int i = 0; i < wanted; i++) {
    state[parameters ? flow->places[parameters->items[i]] : flow->carried.count - wanted + i] =
        way->arguments.items[i];
  }
  if (target != RETURNED && &flow->blocks.items[target] == flow->last) target = RETURNED;
  return emit_splat(flow, scalar_type(flow, IRG_I32), target, &state[0]);
}

static bool build_branch(const machine *flow, block *from, irg_region *out_region) {
  irg_builder *builder = &flow->parser->builder;
  int count = flow->carried.count;
  irg_value *taken = IRG_NEW(irg_value, 2 * (size_t)count);
  irg_value *otherwise = taken + count;
  for (int i = 0; i < count; i++) taken[i] = otherwise[i] = flow->carried.items[i];
  for (int i = 0; i < from->defined.count; i++) {
    int place = flow->places[from->stand_ins.items[i]];
    if (place) taken[place] = otherwise[place] = from->defined.items[i];
  }
  if (from == flow->last) {
    irg_builder_open_region(builder);
    *out_region = irg_builder_close_region(builder, NULL, 0, flow->carried.items, count);
    free(taken);
    return true;
  }
  IRG_PUSH(builder->open, from->ops);
  from->ops = (irg_op_vector){0};
  bool forks = from->successor_count == 2;
  bool ok = follow(flow, from, &from->successors[0], taken) &&
            (!forks || follow(flow, from, &from->successors[1], otherwise));
  for (int i = 0; ok && forks && i < count; i++) {
    if (taken[i] == otherwise[i]) continue;
    taken[i] = mlir_emit(flow->parser, IRG_OP_SELECT, from->end,
                         (irg_value[]){from->condition, taken[i], otherwise[i]}, 3, NULL,
                         irg_builder_type(builder, taken[i]));
  }
  *out_region = irg_builder_close_region(builder, NULL, 0, taken, count);
  free(taken);
  return ok;
}

static bool build_condition(const machine *flow, const irg_type *const *types,
                            irg_region *out_region) {
  mlir_parser *parser = flow->parser;
  int count = flow->carried.count;
  irg_value *parameters = IRG_NEW(irg_value, count);
  for (int i = 0; i < count; i++) parameters[i] = irg_builder_value(&parser->builder, types[i]);
  irg_builder_open_region(&parser->builder);
  irg_value pair[] = {parameters[0], 0};
  bool ok = emit_splat(flow, types[0], RETURNED, &pair[1]);
  irg_attribute unequal = irg_module_integer(parser->module, IRG_ATTR_DIRECTION, IRG_NE);
  irg_value goes_on = mlir_emit(parser, IRG_OP_COMPARE, flow->location, pair, 2, &unequal,
                                scalar_type(flow, IRG_BOOL));
  *out_region = irg_builder_close_region(&parser->builder, parameters, count, &goes_on, 1);
  free(parameters);
  return ok;
}

static bool build_body(machine *flow, const irg_type *const *types, irg_region *out_region) {
  irg_builder *builder = &flow->parser->builder;
  int count = flow->carried.count;
  irg_region *branches = IRG_NEW(irg_region, flow->blocks.count);
  irg_value *next = IRG_NEW(irg_value, count);
  bool ok = true;
  irg_builder_open_region(builder);
  for (int i = 0; ok && i < flow->blocks.count; i++)
    ok = build_branch(flow, &flow->blocks.items[i], &branches[i]);
  irg_op dispatch = {IRG_OP_CASE,
                     flow->location,
                     .operand_count = 1,
                     .result_count = count,
                     .region_count = flow->blocks.count,
                     .operands = flow->carried.items,
                     .regions = branches};
  irg_value first = irg_builder_add(builder, &dispatch, types);
  for (int i = 0; i < count; i++) next[i] = first + i;
  *out_region = irg_builder_close_region(builder, flow->carried.items, count, next, count);
  free(branches);
  free(next);
  return ok;
}

static block *find_last_block(const machine *flow) {
  block *last = NULL;
  for (block *each = flow->blocks.items; each < flow->blocks.items + flow->blocks.count; each++) {
    if (each->successors[0].label.length) continue;
    if (last) return NULL;
    last = each;
  }
  for (int i = 0; last && i < last->ops.count; i++) {
    if (last->ops.items[i].opcode == IRG_OP_CHECK) return last;
  }
  return NULL;
}

// `first` is the loop's first result.
static bool run_last_block(const machine *flow, irg_value first, irg_value *out_results) {
  const irg_values *results = &flow->last->successors[0].arguments;
  irg_region region = {flow->carried.count, flow->last->ops.count, results->count,
                       flow->carried.items, flow->last->ops.items, results->items};
  mlir_site site = {flow->parser,
                    .op = &(mlir_op){irg_view_of("a block"), .location = flow->location}};
  irg_value *state = iree_value_array(&site, flow->carried.count);
  for (int i = 0; i < flow->carried.count; i++) state[i] = first + i;
  return iree_inline(&site, &region, state, flow->carried.count, NULL, out_results, results->count);
}

static bool build_loop(machine *flow, irg_values *yields) {
  irg_builder *builder = &flow->parser->builder;
  int count = flow->carried.count;
  if (count > MAX_CARRIED_IN_ALL / flow->blocks.count) {
    return mlir_unsupported_at(flow->parser, flow->location,
                               "%d blocks that share %d values are too many", flow->blocks.count,
                               count);
  }
  const irg_type **types = IRG_NEW(const irg_type *, count);
  irg_value *zeros = IRG_NEW(irg_value, count);
  irg_region regions[2];
  bool ok = true;
  for (int i = 0; ok && i < count; i++) {
    types[i] = irg_builder_type(builder, flow->carried.items[i]);
    ok = emit_splat(flow, types[i], 0, &zeros[i]);
  }
  ok = ok && build_condition(flow, types, &regions[0]) && build_body(flow, types, &regions[1]);
  if (ok) {
    irg_op loop = {IRG_OP_WHILE,      flow->location,    count, count, .region_count = 2,
                   .operands = zeros, .regions = regions};
    irg_value end = irg_builder_add(builder, &loop, types) + count;
    for (irg_value result = end - flow->result_count; result < end; result++)
      IRG_PUSH(*yields, result);
    if (flow->last) ok = run_last_block(flow, end - count, yields->items);
  }
  free(types);
  free(zeros);
  return ok;
}

bool mlir_parse_blocks(mlir_parser *parser, irg_values *yields) {
  machine flow = {.parser = parser, .location = mlir_location(&parser->cursor)};
  IRG_PUSH(flow.blocks, (block){0});
  bool ok = parse_branch(parser, flow.blocks.items);
  while (ok && mlir_peek(&parser->cursor) == '^') {
    IRG_PUSH(flow.blocks, (block){0});
    ok = parse_block(&flow, &flow.blocks.items[flow.blocks.count - 1]);
  }
  if (ok) choose_carried(&flow);
  if (ok) flow.last = find_last_block(&flow);
  ok = ok && build_loop(&flow, yields);
  for (block *each = flow.blocks.items; each < flow.blocks.items + flow.blocks.count; each++) {
    void *vectors[] = {each->parameters.items,
                       each->ops.items,
                       each->defined.items,
                       each->stand_ins.items,
                       each->successors[0].arguments.items,
                       each->successors[1].arguments.items};
    for (int i = 0; i < IRG_COUNT_OF(vectors); i++) free(vectors[i]);
  }
  free(flow.blocks.items);
  free(flow.carried.items);
  free(flow.places);
  irg_map_free(&flow.labels);
  return ok;
}
