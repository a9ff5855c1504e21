// What is checked around every lowering.
#include "read/mlir/dialect/site.h"

#include <stdio.h>

void site_describe(mlir_site *site, irg_error_kind kind, const char *format, ...) {
  if (site->failed) return;
  char detail[1024];
  IRG_FORMAT_INTO(detail, format);
  irg_error_set(site->parser->error, kind, "%.*s: %s", IRG_VIEW_ARGS(site->op->name), detail);
  irg_error_locate(site->parser->error, site->op->location);
  site->failed = true;
}

bool site_take_list(mlir_site *site, const char *names, irg_list *out_list) {
  const mlir_attribute *given = site_take(site, names);
  irg_attribute list = {0};
  if (given) IRG_TRY(mlir_convert_attribute(site->parser, given, IRG_ATTR_DIMENSIONS, &list));
  SITE_REQUIRE(list.list.count <= IRG_MAX_RANK, "%s has more than %d items", names, IRG_MAX_RANK);
  for (int i = 0; i < list.list.count; i++) {
    int64_t item = list.list.items[i];
    SITE_REQUIRE(item == SITE_UNKNOWN || (item >= -IRG_MAX_ELEMENTS && item <= IRG_MAX_ELEMENTS),
                 "%s holds a number past the limit of 2^48", names);
  }
  *out_list = list.list;
  return true;
}

bool site_take_flag(mlir_site *site, const char *names, int64_t *flag) {
  const mlir_attribute *given = site_take(site, names);
  return !given || mlir_read_integer(site->parser, given, flag);
}

bool site_take_below(mlir_site *site, const char *names, int limit, int *out_value) {
  irg_list list;
  IRG_TRY(site_take_list(site, names, &list));
  SITE_REQUIRE(list.count == 1 && list.items[0] >= 0 && list.items[0] < limit,
               "%s must be at least 0 and below %d", names, limit);
  *out_value = (int)list.items[0];
  return true;
}

static bool is_plain_tensor(const irg_type *type) {
  return type->kind == IRG_TYPE_TENSOR && !type->quantization;
}

static bool check_parts(mlir_site *site) {
  const mlir_row *row = site->row;
  const mlir_op *op = site->op;
  bool is_variadic = row->flags & SITE_VARIADIC;
  SITE_REQUIRE(is_variadic ? site->operand_count >= row->operand_count
                           : site->operand_count == row->operand_count,
               "takes %s%d operands, not %d", is_variadic ? "at least " : "", row->operand_count,
               site->operand_count);
  SITE_REQUIRE(!(row->flags & SITE_DECLARES_RESULT) || op->result_types.count == 1,
               "has one result, not %d", op->result_types.count);
  SITE_REQUIRE(op->regions.count == 0 || row->flags & SITE_HAS_REGIONS, "takes no region");
  if (row->flags & SITE_TAKES_ANY_TYPE) return true;
  for (int i = 0; i < site->operand_count + op->result_types.count; i++) {
    const irg_type *type = i < site->operand_count
                               ? site_type(site, site->operands[i])
                               : op->result_types.items[i - site->operand_count];
    SITE_SUPPORT(is_plain_tensor(type), "%s is not supported here", irg_type_label(type).text);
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

static bool check_outcome(mlir_site *site) {
  for (const mlir_attribute *left = site->op->attributes.first; left; left = left->next) {
    SITE_SUPPORT(leaves_values_alone(left->name), "the attribute %.*s is not supported",
                 IRG_VIEW_ARGS(left->name));
  }
  const irg_types *declared = &site->op->result_types;
  SITE_REQUIRE(
      declared->count == site->results->count || (declared->count == 0 && site->op->is_pretty),
      "has %d results, not %d", site->results->count, declared->count);
  for (int i = 0; i < declared->count; i++) {
    const irg_type *actual = site_type(site, site->results->items[i]);
    SITE_REQUIRE(irg_types_agree(actual, declared->items[i]),
                 "gives %s, but is declared to give %s", irg_type_label(actual).text,
                 irg_type_label(declared->items[i]).text);
  }
  return true;
}

bool mlir_lower_by_row(mlir_parser *parser, mlir_op *op, irg_values *results) {
  mlir_site site = {
      parser, op, op->meaning.row, op->operands.items, op->operands.count, .results = results};
  bool ok = check_parts(&site) && site.row->lower(&site) && !site.failed && check_outcome(&site);
  free(site.nest.operands.items);
  free(site.nest.rows.items);
  return ok;
}

bool site_apply(mlir_site *site, irg_view name, mlir_attribute attributes,
                const irg_value *operands, int count, irg_element element, irg_value *out_result) {
  mlir_op op = {.name = name, .location = site->op->location, .attributes = attributes};
  IRG_TRY(mlir_find_meaning(site->parser, name, op.location, &op.meaning));
  SITE_REQUIRE(op.meaning.row && count > 0, "cannot apply %.*s", IRG_VIEW_ARGS(name));
  for (int i = 0; i < count; i++) IRG_PUSH(op.operands, operands[i]);
  IRG_PUSH(op.result_types, site_type_of(site, element, site_shape(site, operands[count - 1])));
  irg_values results = {0};
  bool ok = mlir_lower_by_row(site->parser, &op, &results);
  if (ok) *out_result = results.items[0];
  free(op.operands.items);
  free(op.result_types.items);
  free(results.items);
  return ok;
}
