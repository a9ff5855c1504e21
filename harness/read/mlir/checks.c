// The check dialects of StableHLO and IREE, which share names but not rules, and custom calls, the
// form in which serialised StableHLO carries its checks.
#include "ir/program.h"
#include "read/mlir/parser.h"
#include "read/xla/call.h"

// A check's rule, and the bounds that hold unless it states its own.
typedef struct {
  const char *name;
  irg_check_rule rule;
  const char *atol, *max_ulp;
} check_form;

static const check_form stablehlo_ops[] = {{"check.expect_eq", IRG_CHECK_EQUAL, NULL, NULL},
                                           {"check.expect_almost_eq", IRG_CHECK_NEAR, "1e-4", NULL},
                                           {"check.expect_close", IRG_CHECK_ULP, NULL, "1"},
                                           {0}};
static const check_form stablehlo_calls[] = {
    {"check.expect_eq", IRG_CHECK_EQUAL, NULL, NULL},
    {"check.expect_almost_eq", IRG_CHECK_NEAR, "1e-3", NULL},
    {"check.expect_close", IRG_CHECK_ULP, NULL, "3"},
    {"check.eq", IRG_CHECK_NEAR, "1e-4", NULL},
    {0}};
static const check_form iree_ops[] = {{"check.expect_eq", IRG_CHECK_SAME_BYTES, NULL, NULL},
                                      {"check.expect_almost_eq", IRG_CHECK_NEAR, "1e-4", NULL},
                                      {"check.expect_true", IRG_CHECK_NONZERO, NULL, NULL},
                                      {"check.expect_all_true", IRG_CHECK_NONZERO, NULL, NULL},
                                      {"check.expect_false", IRG_CHECK_EQUAL, NULL, NULL},
                                      {0}};

static const check_form *find_form(const check_form *forms, irg_view name) {
  while (forms->name && !irg_view_is(name, forms->name)) forms++;
  return forms->name ? forms : NULL;
}

static void add_default(mlir_parser *parser, mlir_op *op, const char *names, irg_key key,
                        irg_view text) {
  const mlir_attribute *given = mlir_take_item(&op->attributes, names);
  mlir_attribute *bound = mlir_add_item(parser, &op->attributes, (irg_view){0});
  *bound = given ? *given : (mlir_attribute){MLIR_NUMBER, op->location, .text = text};
  bound->name = irg_view_of(irg_keys[key].name);
  bound->next = NULL;
}

static bool emit_check(mlir_parser *parser, mlir_op *op, const check_form *form) {
  op->meaning.opcode = IRG_OP_CHECK;
  op->result_types.count = 0;
  mlir_add_integer(parser, &op->attributes, irg_keys[IRG_ATTR_CHECK_RULE].name, form->rule);
  if (form->atol) add_default(parser, op, "atol tolerance", IRG_ATTR_ATOL, irg_view_of(form->atol));
  if (form->max_ulp)
    add_default(parser, op, "max_ulp_difference", IRG_ATTR_MAX_ULP, irg_view_of(form->max_ulp));
  return mlir_lower_directly(parser, op, &(irg_values){0});
}

static bool push_splat(mlir_parser *parser, irg_location location, const irg_type *type,
                       uint64_t code, irg_values *values) {
  if (!irg_shape_is_static(&type->shape)) {
    return mlir_unsupported_at(parser, location, "this check is not supported on a dynamic shape");
  }
  IRG_PUSH(*values, IRG_ABSENT);
  return mlir_emit_splat(parser, location, type, code, &values->items[values->count - 1]);
}

bool mlir_lower_check(mlir_parser *parser, mlir_op *op, irg_values *results) {
  (void)results;
  irg_view name = op->name;
  if (irg_view_ends_with(name, "_const")) {
    name.length -= sizeof "_const" - 1;
    const mlir_attribute *value = mlir_take_item(&op->attributes, "value -");
    if (!value || !value->tensor)
      return mlir_fail_at(parser, op->location, "%.*s has no expected value",
                          IRG_VIEW_ARGS(op->name));
    irg_attribute data = {IRG_ATTR_VALUE, .tensor = value->tensor};
    IRG_PUSH(op->operands,
             mlir_emit(parser, IRG_OP_CONSTANT, op->location, NULL, 0, &data, value->type));
  } else if (op->operands.count == 1 && !find_form(stablehlo_ops, name)) {
    const irg_type *type = irg_builder_type(&parser->builder, op->operands.items[0]);
    IRG_TRY(push_splat(parser, op->location, type, 0, &op->operands));
  }
  // IREE puts its operands in parentheses.
  const check_form *form = find_form(op->has_parentheses ? iree_ops : stablehlo_ops, name);
  if (!form) form = find_form(op->has_parentheses ? stablehlo_ops : iree_ops, name);
  return emit_check(parser, op, form);
}

// Hints for a compiler, and the ops that older StableHLO could carry only as custom calls.
static bool find_portable_call(irg_view target, mlir_meaning *out_meaning) {
  static const struct {
    const char *targets;
    mlir_meaning meaning;
  } calls[] = {{"mhlo.erf", {IRG_OP_ERF, mlir_lower_directly, NULL}},
               {"mhlo.tan", {IRG_OP_TAN, mlir_lower_directly, NULL}},
               {"mhlo.topk", {IRG_OP_TOP_K, mlir_lower_top_k, NULL}}};
  if (xla_is_hint(target)) {
    *out_meaning = (mlir_meaning){IRG_OP_CAST, mlir_lower_directly, NULL};
    return true;
  }
  for (int i = 0; i < IRG_COUNT_OF(calls); i++) {
    if (!irg_view_among(target, calls[i].targets)) continue;
    *out_meaning = calls[i].meaning;
    return true;
  }
  return false;
}

bool mlir_lower_custom_call(mlir_parser *parser, mlir_op *op, irg_values *results) {
  const mlir_attribute *target = mlir_take_item(&op->attributes, "call_target_name -");
  if (!target) return mlir_fail_at(parser, op->location, "custom_call: names no target");
  // What it asserts of dynamic sizes, the verifier checks on each op once they are known.
  if (irg_view_is(target->text, "shape_assertion")) return true;
  if (find_portable_call(target->text, &op->meaning)) {
    const mlir_attribute *own = mlir_take_item(&op->attributes, "mhlo.attributes");
    op->attributes = own ? *own : (mlir_attribute){0};
    return op->meaning.lower(parser, op, results);
  }
  const check_form *form = find_form(stablehlo_calls, target->text);
  if (!form) return mlir_lower_xla_call(parser, op, target->text, results);
  // `check.eq` gives its verdict. Since a case fails unless the check holds, that is true.
  if (op->result_types.count == 1 && op->result_types.items[0]->element == IRG_BOOL) {
    IRG_TRY(push_splat(parser, op->location, op->result_types.items[0], true, results));
  }
  while (mlir_take_item(&op->attributes, "has_side_effect api_version backend_config")) continue;
  return emit_check(parser, op, form);
}
