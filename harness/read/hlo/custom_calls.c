// Custom calls, and the three instructions into which Shardy turns a `shard_map`: a custom call
// that cuts the operands into blocks, a call of the body, and a custom call that joins the results.
#include "read/hlo/parser.h"
#include "read/xla/call.h"

// The value of one of the instruction's `frontend_attributes`, or nothing.
static irg_view frontend_attribute(hlo_parser *parser, const char *name) {
  irg_view all = irg_view_of(""), value = all;
  hlo_take_attribute(parser, "frontend_attributes", &all);
  mlir_cursor text = mlir_cursor_on(all);
  text.at = irg_view_find(all, name);
  if (!text.at) return value;
  mlir_take_word(&text);
  if (!mlir_accept(&text, "=") || mlir_take_string(&text, &value)) return value;
  const char *begin = text.at;
  return mlir_skip_group(&text) ? irg_view_between(begin, text.at) : value;
}

void hlo_learn_meshes(hlo_parser *parser) {
  mlir_cursor text = mlir_cursor_on(frontend_attribute(parser, "xla.sdy.meshes"));
  for (mlir_accept(&text, "{");; mlir_accept(&text, ",")) {
    irg_view name = mlir_take_word(&text);
    xla_mesh mesh;
    if (!mlir_accept(&text, "=") || !mlir_accept(&text, "#sdy.mesh<") ||
        !xla_take_mesh(&text, &parser->module->arena, &mesh) || !mlir_accept(&text, ">")) {
      return;  // A sharding that names a later one is refused.
    }
    mesh.name = name;
    IRG_PUSH(parser->meshes, mesh);
    if (mesh.device_count > 1) parser->module->omissions |= IRG_OMITS_SHARDINGS;
  }
}

static irg_composer composer_of(hlo_parser *parser) {
  return (irg_composer){&parser->builder, parser->location, .error = parser->error};
}

static const hlo_blocks *find_blocks(const hlo_parser *parser, irg_value value) {
  int found = irg_map_get(&parser->blocks_by_value, (irg_view){(const char *)&value, sizeof value});
  return found == IRG_ABSENT ? NULL : &parser->blocks.items[found];
}

// The instruction's value is only a name for them. This takes over `blocks`.
static bool name_blocks(hlo_parser *parser, bool ok, irg_values blocks, xla_devices devices,
                        irg_value *out_value) {
  if (ok) {
    irg_arena *arena = &parser->module->arena;
    *out_value = irg_builder_value(&parser->builder, parser->shape.type);
    irg_value *key = IRG_ARENA_COPY(arena, out_value, 1);
    irg_map_put(&parser->blocks_by_value, (irg_view){(const char *)key, sizeof *key},
                parser->blocks.count);
    IRG_PUSH(parser->blocks, (hlo_blocks){devices, blocks.count / devices.count,
                                          IRG_ARENA_COPY(arena, blocks.items, blocks.count)});
  }
  free(blocks.items);
  return ok || irg_fail_at(parser->error, parser->location);
}

// Those of all operands, device by device. With no operand, the largest mesh says how many devices.
static bool gather_blocks(hlo_parser *parser, irg_values *blocks, xla_devices *out_devices) {
  *out_devices = (xla_devices){.count = 1};
  for (int i = 0; i < parser->meshes.count; i++)
    out_devices->count = IRG_MAX(out_devices->count, parser->meshes.items[i].device_count);
  for (int device = 0; device < out_devices->count; device++) {
    for (int k = 0; k < parser->operands.count; k++) {
      const hlo_blocks *own = find_blocks(parser, parser->operands.items[k]);
      if (own && k == 0) *out_devices = own->devices;
      if (!own || own->devices.count != out_devices->count)
        return hlo_unsupported(parser, "this form of shard_map is not supported");
      for (int i = 0; i < own->width; i++) IRG_PUSH(*blocks, own->values[device * own->width + i]);
    }
  }
  return true;
}

static xla_boundary boundary_of(hlo_parser *parser, const char *shardings) {
  return (xla_boundary){&parser->meshes, frontend_attribute(parser, shardings),
                        frontend_attribute(parser, "xla.sdy.manual_axes")};
}

static bool lower_cut(hlo_parser *parser, irg_value *out_value) {
  irg_composer composer = composer_of(parser);
  xla_boundary boundary = boundary_of(parser, "xla.sdy.in_shardings");
  irg_values blocks = {0};
  xla_devices devices;
  bool ok = xla_find_devices(&composer, boundary, &devices) &&
            (devices.count || hlo_unsupported(parser, "this form of shard_map is not supported")) &&
            xla_cut_blocks(&composer, boundary, &parser->operands, devices.count, &blocks);
  return name_blocks(parser, ok, blocks, devices, out_value);
}

static bool lower_body(hlo_parser *parser, irg_value *out_value) {
  irg_composer composer = composer_of(parser);
  irg_values given = {0}, yielded = {0};
  xla_devices devices;
  bool ok = gather_blocks(parser, &given, &devices) && hlo_add_region(parser, "to_apply", true) &&
            xla_run_on_devices(&composer, parser->regions.items, &given, devices, &yielded);
  free(given.items);
  return name_blocks(parser, ok, yielded, devices, out_value);
}

static bool lower_member(hlo_parser *parser, const hlo_blocks *tuple, irg_value *out_value) {
  irg_view text = irg_view_of("");
  hlo_take_attribute(parser, "index", &text);
  mlir_cursor digits = mlir_cursor_on(text);
  int64_t index = -1;
  if (!hlo_take_integer(&digits, &index) || index < 0 || index >= tuple->width)
    return hlo_fail(parser, "get-tuple-element: the index must be below %d", tuple->width);
  irg_values blocks = {0};
  for (int device = 0; device < tuple->devices.count; device++)
    IRG_PUSH(blocks, tuple->values[(int64_t)device * tuple->width + index]);
  return name_blocks(parser, true, blocks, tuple->devices, out_value);
}

// The verifier then holds the results to the declared shape.
static irg_value as_declared(hlo_parser *parser, const irg_values *results) {
  bool is_tuple = parser->shape.type->kind == IRG_TYPE_TUPLE;
  return hlo_emit(parser, is_tuple ? IRG_OP_TUPLE : IRG_OP_CAST, results->items, results->count,
                  NULL, parser->shape.type);
}

static bool lower_join(hlo_parser *parser, irg_value *out_value) {
  irg_composer composer = composer_of(parser);
  irg_values blocks = {0}, wholes = {0};
  xla_devices devices;
  bool ok = gather_blocks(parser, &blocks, &devices) &&
            xla_join_blocks(&composer, boundary_of(parser, "xla.sdy.out_shardings"), &blocks,
                            devices.count, &wholes);
  if (ok) *out_value = as_declared(parser, &wholes);
  free(blocks.items);
  free(wholes.items);
  return ok || irg_fail_at(parser->error, parser->location);
}

static irg_view target_of(hlo_parser *parser) {
  irg_view target = irg_view_of("");
  hlo_take_attribute(parser, "custom_call_target", &target);
  irg_view_consume(&target, "\"");
  return irg_view_split(&target, '"');
}

static bool calls_body(hlo_parser *parser) {
  irg_view callee;
  return irg_view_is(parser->opcode, "call") && hlo_take_attribute(parser, "to_apply", &callee) &&
         irg_view_contains(callee, "xla.sdy.manual_computation_body");
}

bool hlo_is_on_blocks(hlo_parser *parser) {
  for (int k = 0; parser->blocks.count && k < parser->operands.count; k++) {
    if (find_blocks(parser, parser->operands.items[k])) return true;
  }
  return calls_body(parser);
}

bool hlo_lower_on_blocks(hlo_parser *parser, irg_value *out_value) {
  if (calls_body(parser)) return lower_body(parser, out_value);
  if (irg_view_is(parser->opcode, "get-tuple-element") && parser->operands.count == 1)
    return lower_member(parser, find_blocks(parser, parser->operands.items[0]), out_value);
  if (irg_view_is(target_of(parser), "xla.sdy.LocalToGlobalShape"))
    return lower_join(parser, out_value);
  return hlo_unsupported(parser, "a shard_map whose body is inlined is not supported");
}

static bool lower_runtime_call(hlo_parser *parser, irg_view target, irg_value *out_value) {
  const irg_type *type = parser->shape.type;
  bool is_tuple = type->kind == IRG_TYPE_TUPLE;
  irg_values results = {0};
  xla_call call = {composer_of(parser),
                   target,
                   irg_view_of(""),
                   parser->operands.items,
                   parser->operands.count,
                   is_tuple ? type->members : &type,
                   is_tuple ? type->member_count : 1,
                   .results = &results};
  hlo_take_attribute(parser, "backend_config", &call.config);
  int rank = call.result_count ? call.result_types[0]->shape.rank : 0;
  mlir_cursor layout =
      mlir_cursor_on(parser->shape.layout.length ? parser->shape.layout : irg_view_of(""));
  int64_t minor = 0;
  bool is_laid_out = hlo_take_integer(&layout, &minor) && minor >= 0 && minor < rank;
  call.minor_dimension = is_laid_out ? (int)minor : IRG_MAX(rank - 1, 0);
  bool ok = xla_lower_call(&call) || irg_fail_at(parser->error, parser->location);
  if (ok) *out_value = as_declared(parser, &results);
  free(results.items);
  return ok;
}

bool hlo_lower_custom_call(hlo_parser *parser, irg_value *out_value) {
  irg_view target = target_of(parser);
  irg_view comparator;
  if (xla_is_hint(target)) return hlo_lower_identity(parser, out_value);
  if (irg_view_is(target, "xla.sdy.GlobalToLocalShape")) return lower_cut(parser, out_value);
  if (irg_view_is(target, "xla.sdy.ShardingGroup")) {
    *out_value = as_declared(parser, &(irg_values){0});
    return true;
  }
  if (!irg_view_is(target, "TopK")) return lower_runtime_call(parser, target, out_value);
  // XLA makes this call only for the comparator that `topk` has.
  hlo_take_attribute(parser, "called_computations", &comparator);
  hlo_take_attribute(parser, "to_apply", &comparator);
  return hlo_lower_top_k(parser, out_value);
}
