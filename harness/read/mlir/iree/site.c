// From an op's name to its row, and what is checked around every lowering.
#include "read/mlir/iree/site.h"

#include <stdio.h>

static const iree_op *const tables[] = {
    iree_arith_ops, iree_math_ops, iree_affine_ops, iree_tensor_ops, iree_slice_ops,
    iree_pack_ops,  iree_scf_ops,  iree_linalg_ops, iree_named_ops,  iree_attention_ops};

void iree_learn_ops(mlir_parser *parser, void (*learn)(mlir_parser *, irg_view, mlir_meaning)) {
  for (int table = 0; table < IRG_COUNT_OF(tables); table++) {
    for (int row = 0; tables[table][row].names; row++) {
      for (irg_view names = irg_view_of(tables[table][row].names); names.length;) {
        irg_view name = irg_view_split(&names, ' ');
        learn(parser, name, (mlir_meaning){IRG_OP_GENERIC, iree_lower});
        irg_map_put(&parser->iree_ops_by_name, name, row * IRG_COUNT_OF(tables) + table);
      }
    }
  }
}

const iree_op *iree_find_op(const mlir_parser *parser, irg_view name) {
  int place = irg_map_get(&parser->iree_ops_by_name, name);
  return &tables[place % IRG_COUNT_OF(tables)][place / IRG_COUNT_OF(tables)];
}

void iree_describe(iree_site *site, irg_error_kind kind, const char *format, ...) {
  if (site->failed) return;
  char detail[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(detail, sizeof detail, format, arguments);
  va_end(arguments);
  irg_error_set(site->parser->error, kind, "%.*s: %s", IRG_VIEW_ARGS(site->op->name), detail);
  irg_error_locate(site->parser->error, site->op->location);
  site->failed = true;
}

bool iree_take_list(iree_site *site, const char *names, irg_list *out_list) {
  const mlir_attribute *given = iree_take(site, names);
  irg_attribute list = {0};
  if (given) IRG_TRY(mlir_convert_attribute(site->parser, given, IRG_ATTR_DIMENSIONS, &list));
  IREE_REQUIRE(list.list.count <= IRG_MAX_RANK, "%s has more than %d items", names, IRG_MAX_RANK);
  for (int i = 0; i < list.list.count; i++) {
    int64_t item = list.list.items[i];
    IREE_REQUIRE(item == IREE_UNKNOWN || (item >= -IRG_MAX_ELEMENTS && item <= IRG_MAX_ELEMENTS),
                 "%s holds a number past the limit of 2^48", names);
  }
  *out_list = list.list;
  return true;
}

bool iree_take_below(iree_site *site, const char *names, int limit, int *out_value) {
  irg_list list;
  IRG_TRY(iree_take_list(site, names, &list));
  IREE_REQUIRE(list.count == 1 && list.items[0] >= 0 && list.items[0] < limit,
               "%s must be at least 0 and below %d", names, limit);
  *out_value = (int)list.items[0];
  return true;
}

static bool is_plain_tensor(const irg_type *type) {
  return type->kind == IRG_TYPE_TENSOR && !type->quantization;
}

static bool check_parts(iree_site *site) {
  const iree_op *row = site->row;
  const mlir_op *op = site->op;
  bool is_variadic = row->flags & IREE_VARIADIC;
  IREE_REQUIRE(is_variadic ? site->operand_count >= row->operand_count
                           : site->operand_count == row->operand_count,
               "takes %s%d operands, not %d", is_variadic ? "at least " : "", row->operand_count,
               site->operand_count);
  IREE_REQUIRE(!(row->flags & IREE_DECLARES_RESULT) || op->result_types.count == 1,
               "has one result, not %d", op->result_types.count);
  IREE_REQUIRE(op->regions.count == 0 || row->flags & IREE_HAS_REGIONS, "takes no region");
  for (int i = 0; i < site->operand_count + op->result_types.count; i++) {
    const irg_type *type = i < site->operand_count
                               ? iree_type(site, site->operands[i])
                               : op->result_types.items[i - site->operand_count];
    IREE_SUPPORT(is_plain_tensor(type), "%s is not supported here", irg_type_label(type).text);
  }
  return true;
}

// Flags that only allow a compiler more, tuning, and what the lowerings work out for themselves.
static bool leaves_values_alone(irg_view name) {
  return irg_view_contains(name, ".") || irg_view_starts_with(name, "_") ||
         irg_view_among(name,
                        "fastmath overflowFlags isExact nonNeg nofold operandSegmentSizes "
                        "operand_segment_sizes doc library_call iterator_types lowering_config "
                        "compilation_info translation_info root_op target");
}

static bool check_outcome(iree_site *site) {
  for (const mlir_attribute *left = site->op->attributes.first; left; left = left->next) {
    IREE_SUPPORT(leaves_values_alone(left->name), "the attribute %.*s is not supported",
                 IRG_VIEW_ARGS(left->name));
  }
  const irg_types *declared = &site->op->result_types;
  IREE_REQUIRE(
      declared->count == site->results->count || (declared->count == 0 && site->op->is_pretty),
      "has %d results, not %d", site->results->count, declared->count);
  for (int i = 0; i < declared->count; i++) {
    const irg_type *actual = iree_type(site, site->results->items[i]);
    IREE_REQUIRE(irg_types_agree(actual, declared->items[i]),
                 "gives %s, but is declared to give %s", irg_type_label(actual).text,
                 irg_type_label(declared->items[i]).text);
  }
  return true;
}

bool iree_lower(mlir_parser *parser, mlir_op *op, irg_values *results) {
  iree_site site = {parser,
                    op,
                    iree_find_op(parser, op->name),
                    op->operands.items,
                    op->operands.count,
                    .results = results};
  bool ok = check_parts(&site) && site.row->lower(&site) && !site.failed && check_outcome(&site);
  free(site.nest.operands.items);
  free(site.nest.rows.items);
  return ok;
}

bool iree_apply(iree_site *site, irg_view name, mlir_attribute attributes,
                const irg_value *operands, int count, irg_element element, irg_value *out_result) {
  mlir_op op = {.name = name, .location = site->op->location, .attributes = attributes};
  IRG_TRY(mlir_find_meaning(site->parser, name, op.location, &op.meaning));
  IREE_REQUIRE(op.meaning.lower == iree_lower && count > 0, "cannot apply %.*s",
               IRG_VIEW_ARGS(name));
  for (int i = 0; i < count; i++) IRG_PUSH(op.operands, operands[i]);
  IRG_PUSH(op.result_types, iree_type_of(site, element, iree_shape(site, operands[count - 1])));
  irg_values results = {0};
  bool ok = iree_lower(site->parser, &op, &results);
  if (ok) *out_result = results.items[0];
  free(op.operands.items);
  free(op.result_types.items);
  free(results.items);
  return ok;
}
