// From an instruction to ops. Most instructions are a row of the op table, with hyphens in its
// name.
#include <string.h>

#include "read/hlo/parser.h"
#include "read/xla/call.h"
#include "tensor/access.h"

bool hlo_emit_vector(hlo_parser *parser, const int64_t *items, int count, irg_value *out_value) {
  irg_shape shape = {1, {count}};
  irg_attribute value = {IRG_ATTR_VALUE, .tensor = irg_tensor_new(IRG_I64, &shape, parser->error)};
  IRG_TRY(value.tensor);
  irg_tensor_store_integers(irg_module_keep(parser->module, value.tensor), 0, count,
                            (const uint64_t *)items);
  *out_value = hlo_emit(parser, IRG_OP_CONSTANT, NULL, 0, &value,
                        irg_module_tensor_type(parser->module, IRG_I64, &shape));
  return true;
}

bool hlo_require_arrays(hlo_parser *parser, int count) {
  bool ok = parser->operands.count == count;
  for (int i = 0; ok && i < count; i++) ok = hlo_operand_type(parser, i)->kind == IRG_TYPE_TENSOR;
  return ok || hlo_fail(parser, "%.*s: takes %d array%s", IRG_VIEW_ARGS(parser->opcode), count,
                        count == 1 ? "" : "s");
}

bool hlo_finish_op(hlo_parser *parser, irg_opcode opcode, irg_value *out_value) {
  IRG_TRY(hlo_convert_attributes(parser, opcode));
  const irg_type *type = parser->shape.type;
  bool has_several = type->kind == IRG_TYPE_TUPLE &&
                     (!irg_opcode_has(opcode, IRG_TRAIT_PASSES) || opcode == IRG_OP_INFEED);
  irg_op op = {opcode,
               parser->location,
               parser->operands.count,
               has_several ? type->member_count : 1,
               parser->converted.count,
               parser->regions.count,
               .operands = parser->operands.items,
               .attributes = parser->converted.items,
               .regions = parser->regions.items};
  *out_value = irg_builder_add(&parser->builder, &op, has_several ? type->members : &type);
  if (!has_several) return true;
  parser->operands.count = 0;
  for (int i = 0; i < op.result_count; i++) IRG_PUSH(parser->operands, *out_value + i);
  *out_value = hlo_emit(parser, IRG_OP_TUPLE, parser->operands.items, op.result_count, NULL, type);
  return true;
}

bool hlo_lower_identity(hlo_parser *parser, irg_value *out_value) {
  parser->operands.count = IRG_MIN(parser->operands.count, 1);  // The others only order it.
  return hlo_finish_op(parser, IRG_OP_CAST, out_value);
}

// XLA once wrote a compare type that did not fit the operands, and ignored it.
static void drop_unfitting_compare_type(hlo_parser *parser) {
  irg_view type;
  if (parser->operands.count == 0 || !hlo_take_attribute(parser, "type", &type)) return;
  bool is_float = irg_element_is(hlo_operand_type(parser, 0)->element, IRG_KIND_INEXACT);
  if (is_float && irg_view_is(type, "TOTALORDER"))
    hlo_set_default(parser, IRG_ATTR_COMPARE_TYPE, IRG_COMPARE_TOTALORDER);
  if (!is_float || !irg_view_among(type, "SIGNED UNSIGNED") || parser->warning->message[0]) return;
  irg_fail(parser->warning, "floats are compared with type=%.*s, which is read as FLOAT",
           IRG_VIEW_ARGS(type));
  irg_error_locate(parser->warning, parser->location);
}

// Once XLA has propagated bf16, an op's floats may be narrower or wider than its result.
static void convert_mixed_floats(hlo_parser *parser) {
  irg_element result = parser->shape.type->element;
  for (int i = 0; i < parser->operands.count && irg_element_is(result, IRG_KIND_FLOAT); i++) {
    irg_type type = *hlo_operand_type(parser, i);
    if (type.element == result || !irg_element_is(type.element, IRG_KIND_FLOAT)) continue;
    type.element = result;
    parser->operands.items[i] = hlo_emit(parser, IRG_OP_CONVERT, &parser->operands.items[i], 1,
                                         NULL, irg_module_copy_type(parser->module, &type));
  }
}

static void set_identity_dimensions(hlo_parser *parser) {
  int64_t dimensions[IRG_MAX_RANK];
  for (int d = 0; d < IRG_MAX_RANK; d++) dimensions[d] = d;
  hlo_set_list(parser, IRG_ATTR_DIMENSIONS, dimensions, parser->shape.type->shape.rank);
}

// `dimensions` both splits and joins, and the groups say into how many parts.
static bool complete_all_to_all(hlo_parser *parser) {
  irg_op op = {.attribute_count = parser->converted.count, .attributes = parser->converted.items};
  const irg_attribute *groups = irg_op_attribute(&op, IRG_ATTR_REPLICA_GROUPS);
  int64_t parts = groups && groups->columns ? groups->columns : parser->module->replica_count;
  int64_t dimension = irg_op_integer_or(&op, IRG_ATTR_SPLIT_DIMENSION, -1);
  if (dimension < 0) return hlo_unsupported(parser, "all-to-all of a tuple is not supported");
  hlo_set_default(parser, IRG_ATTR_CONCAT_DIMENSION, dimension);
  hlo_set_default(parser, IRG_ATTR_SPLIT_COUNT, parts);
  return true;
}

// HLO leaves out what has its default: an empty list, false, or one group.
static void complete_attributes(hlo_parser *parser, irg_opcode opcode) {
  for (const irg_attribute_use *use = irg_ops[opcode].attributes; use->key; use++) {
    irg_op so_far = {.attribute_count = parser->converted.count,
                     .attributes = parser->converted.items};
    irg_form form = irg_keys[use->key].form;
    if (!use->required || irg_op_attribute(&so_far, use->key)) continue;
    if (form == IRG_FORM_LIST || form == IRG_FORM_MATRIX) hlo_set_list(parser, use->key, NULL, 0);
    if (form == IRG_FORM_BOOL || use->key == IRG_ATTR_TRANSPOSE_A)
      hlo_set_default(parser, use->key, 0);
    if (use->key == IRG_ATTR_FEATURE_GROUP_COUNT || use->key == IRG_ATTR_BATCH_GROUP_COUNT)
      hlo_set_default(parser, use->key, 1);
  }
}

static bool convert_algorithm(hlo_parser *parser) {
  irg_view name;
  if (!hlo_take_attribute(parser, "algorithm", &name)) return true;
  IRG_TRY(hlo_require_arrays(parser, 2));
  irg_attribute attributes[XLA_ALGORITHM_ATTRIBUTES];
  int count = 0;
  if (!xla_name_algorithm(parser->module, name, hlo_operand_type(parser, 0)->element,
                          hlo_operand_type(parser, 1)->element, attributes, &count)) {
    return hlo_unsupported(parser, "dot with algorithm=%.*s is not supported", IRG_VIEW_ARGS(name));
  }
  for (int i = 0; i < count; i++) IRG_PUSH(parser->converted, attributes[i]);
  return true;
}

static bool lower_table_op(hlo_parser *parser, irg_opcode opcode, irg_value *out_value) {
  static const char *const computations[] = {"to_apply", "select", "scatter", "condition", "body"};
  for (int i = 0; i < IRG_COUNT_OF(computations); i++) {
    IRG_TRY(hlo_add_region(parser, computations[i], opcode != IRG_OP_WHILE));
  }
  const irg_type *type = parser->shape.type;
  irg_view ignored;
  irg_value sizes = 0;
  if (opcode == IRG_OP_DOT_GENERAL) IRG_TRY(convert_algorithm(parser));
  if (opcode == IRG_OP_COMPARE) drop_unfitting_compare_type(parser);
  if (opcode != IRG_OP_CONVERT && irg_opcode_has(opcode, IRG_TRAIT_ELEMENTWISE))
    convert_mixed_floats(parser);
  if (opcode == IRG_OP_ABS && irg_element_is(type->element, IRG_KIND_UNSIGNED))
    return hlo_lower_identity(parser, out_value);
  if (opcode == IRG_OP_MAP) {
    hlo_take_attribute(parser, "dimensions", &ignored);
    set_identity_dimensions(parser);
  }
  if (opcode == IRG_OP_RNG) {
    IRG_TRY(hlo_emit_vector(parser, type->shape.dims, type->shape.rank, &sizes));
    IRG_PUSH(parser->operands, sizes);
  }
  IRG_TRY(hlo_convert_attributes(parser, opcode) &&
          (opcode != IRG_OP_ALL_TO_ALL || complete_all_to_all(parser)));
  complete_attributes(parser, opcode);
  return hlo_finish_op(parser, opcode, out_value);
}

void hlo_learn_opcodes(hlo_parser *parser) {
  static const struct {
    const char *name;
    irg_opcode opcode;
  } other_names[] = {{"broadcast", IRG_OP_BROADCAST_IN_DIM},
                     {"dot", IRG_OP_DOT_GENERAL},
                     {"opt-barrier", IRG_OP_OPTIMIZATION_BARRIER}};
  for (irg_opcode opcode = 0; opcode < IRG_OP_COUNT; opcode++) {
    irg_view dialect = irg_view_of(irg_ops[opcode].name);
    if (!irg_view_among(irg_view_split(&dialect, '.'), "stablehlo chlo")) continue;
    if (opcode == IRG_OP_SEND || opcode == IRG_OP_RECV || opcode == IRG_OP_SCAN ||
        opcode == IRG_OP_DYNAMIC_RESHAPE)
      continue;  // These take other operands.
    char *name = irg_arena_text(&parser->module->arena, dialect.data, dialect.length);
    for (char *underscore = strchr(name, '_'); underscore; underscore = strchr(underscore, '_'))
      *underscore = '-';
    irg_map_put(&parser->opcodes, irg_view_of(name), opcode);
  }
  for (int i = 0; i < IRG_COUNT_OF(other_names); i++) {
    irg_map_put(&parser->opcodes, irg_view_of(other_names[i].name), other_names[i].opcode);
  }
}

static bool lower_named(hlo_parser *parser, irg_view name, irg_value *out_value) {
  static const struct {
    const char *names;
    bool (*lower)(hlo_parser *parser, irg_value *out_value);
  } special[] = {{"call fusion async", hlo_lower_call},
                 {"conditional", hlo_lower_conditional},
                 {"bitcast", hlo_lower_bitcast},
                 {"scatter", hlo_lower_scatter},
                 {"topk", hlo_lower_top_k},
                 {"copy add-dependency domain", hlo_lower_identity},
                 {"custom-call", hlo_lower_custom_call}};
  for (int i = 0; i < IRG_COUNT_OF(special); i++) {
    if (irg_view_among(name, special[i].names)) return special[i].lower(parser, out_value);
  }
  int opcode = irg_map_get(&parser->opcodes, name);
  if (opcode == IRG_ABSENT)
    return hlo_unsupported(parser, "the op %.*s is not supported", IRG_VIEW_ARGS(parser->opcode));
  return lower_table_op(parser, opcode, out_value);
}

// An asynchronous op runs at its start, whose tuple of operands, result and context stands here for
// the result alone. Only the op's own `-update` and `-done` ever read it.
bool hlo_lower(hlo_parser *parser, irg_value *out_value) {
  irg_view name = parser->opcode;
  if (hlo_is_on_blocks(parser)) return hlo_lower_on_blocks(parser, out_value);
  if (irg_view_ends_with(name, "-done") || irg_view_ends_with(name, "-update")) {
    IRG_TRY(parser->operands.count == 1 ||
            hlo_fail(parser, "%.*s: takes one operand", IRG_VIEW_ARGS(name)));
    *out_value = parser->operands.items[0];
    return true;
  }
  if (irg_view_ends_with(name, "-start")) {
    name.length -= strlen("-start");
    const irg_type *type = parser->shape.type;
    if (type->member_count >= 2 && !irg_view_is(name, "all-reduce"))
      parser->shape.type = type->members[1];
  }
  return lower_named(parser, name, out_value);
}
