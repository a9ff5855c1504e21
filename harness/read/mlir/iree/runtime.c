// What surrounds a computation in IREE: buffer views, fences, devices, globals and assertions.
// Fences only order work that a program here does in order anyway, so they are tuples of nothing.
#include "ir/assertions.h"
#include "read/mlir/iree/iree.h"

static bool lower_handle(mlir_site *site) {
  const irg_type *type = site_declared(site);
  SITE_SUPPORT(type->kind == IRG_TYPE_TUPLE && !type->member_count, "%s is not supported here",
               irg_type_label(type).text);
  site->op->attributes = (mlir_attribute){0};
  return site_give(site, site_emit(site, IRG_OP_TUPLE, NULL, 0, NULL, type));
}

static bool lower_await(mlir_site *site) {
  site->op->attributes = (mlir_attribute){0};
  return site->op->result_types.count == 0 || site_give(site, site_scalar(site, IRG_I32, 0));
}

// A fence may stand before it.
static irg_value first_datum(const mlir_site *site) {
  bool waits =
      site->operand_count > 1 && site_type(site, site->operands[0])->kind == IRG_TYPE_TUPLE;
  return site->operands[waits];
}

// The type outside a view may differ from that inside, as an unsigned one does from a signless.
static bool give_as(mlir_site *site, irg_value value, const irg_type *type) {
  SITE_REQUIRE(site_type(site, value)->kind == IRG_TYPE_TENSOR && type->kind == IRG_TYPE_TENSOR,
               "can see only a tensor as another");
  site_extents sizes = site_sizes(site, value);
  bool keeps_shape = irg_shapes_agree(site_shape(site, value), &type->shape);
  SITE_SUPPORT(keeps_shape || irg_shape_is_static(&type->shape),
               "a change of a dynamic shape is not supported");
  if (!keeps_shape) sizes.count = type->shape.rank;
  for (int d = 0; !keeps_shape && d < sizes.count; d++)
    sizes.items[d] = site_known(type->shape.dims[d]);
  if (site_element(site, value) == type->element)
    return site_give(site, keeps_shape ? value : site_reshape(site, value, &sizes));
  return iree_reinterpret(site, value, type->element, &sizes, &value) && site_give(site, value);
}

static bool lower_import(mlir_site *site) {
  irg_types *types = &site->op->result_types;
  SITE_REQUIRE(types->count == 1 || types->count == 2, "has one result");
  site->op->attributes = (mlir_attribute){0};
  irg_value view = first_datum(site);
  irg_value outside = site_emit(site, IRG_OP_CAST, &view, 1, NULL, types->items[0]);
  if (types->count == 1) return site_give(site, outside);
  types->items[0] = types->items[--types->count];
  return give_as(site, outside, types->items[0]);
}

// The pretty form has the type outside, perhaps that inside, and then the view's.
static bool lower_export(mlir_site *site) {
  irg_types *types = &site->op->result_types;
  SITE_REQUIRE(types->count > 0, "has one result");
  site->op->attributes = (mlir_attribute){0};
  irg_value outside = site->operands[0];
  if (types->count == 3) {
    IRG_TRY(give_as(site, outside, types->items[0]));
    outside = site->results->items[--site->results->count];
  }
  types->items[0] = types->items[types->count - 1];
  types->count = 1;
  return site_give(site, site_emit(site, IRG_OP_CAST, &outside, 1, NULL, types->items[0]));
}

static bool lower_barrier(mlir_site *site) {
  for (int i = 0; i < site->operand_count - 1; i++) site_give(site, site->operands[i]);
  return true;
}

static bool lower_alias(mlir_site *site) {
  site->parser->module->omissions |= IRG_OMITS_MUTATION;
  site->op->attributes = (mlir_attribute){0};
  irg_value both[] = {first_datum(site), site->operands[site->operand_count - 1]};
  return site_give(site,
                   site_emit(site, IRG_OP_VIEW_ALIAS, both, 2, NULL, site_type(site, both[0])));
}

// The view's type shows only once it is imported, which comes later.
static bool lower_view_size(mlir_site *site) {
  int dimension = 0;
  IRG_TRY(site_take_below(site, "index", IRG_MAX_RANK, &dimension));
  irg_attribute attributes[2] = {site_list(site, IRG_ATTR_DIMENSION, &(int64_t){dimension}, 1)};
  irg_value size = site_emit(site, IRG_OP_VIEW_SIZE, site->operands, 1, attributes,
                             site_type_of(site, IRG_I32, &(irg_shape){0}));
  return site_give(site, site_convert(site, size, IRG_I64));
}

static bool lower_store(mlir_site *site) {
  const mlir_attribute *global = site_take(site, "global");
  SITE_REQUIRE(global && global->kind == MLIR_SYMBOL, "names no global");
  irg_attribute name;
  return mlir_convert_attribute(site->parser, global, IRG_ATTR_CALLEE, &name) &&
         site_give_op(site,
                      (irg_op){IRG_OP_GLOBAL_STORE, .operand_count = 1, .attribute_count = 1,
                               .operands = site->operands, .attributes = &name},
                      NULL);
}

static bool lower_assert(mlir_site *site) {
  site_take(site, "msg");
  SITE_REQUIRE(site_element(site, site->operands[0]) == IRG_BOOL &&
                   site_shape(site, site->operands[0])->rank == 0,
               "takes an i1");
  return site_give_op(site, (irg_op){IRG_OP_ASSERT, .operand_count = 1, .operands = site->operands},
                      NULL);
}

static bool is_imported(const mlir_site *site, irg_value value) {
  const irg_op_vector *ops = site->parser->builder.open.items;
  for (const irg_op *op = ops->items; op < ops->items + ops->count; op++) {
    if (op->result_count && op->first_result >= value) {
      return op->first_result == value && op->opcode == IRG_OP_CAST &&
             site_type(site, op->operands[0])->kind == IRG_TYPE_OPAQUE;
    }
  }
  return false;
}

void iree_tie_sizes(mlir_site *site) {
  irg_value tensor = site->operands[0];
  const irg_shape *shape = site_shape(site, tensor);
  if (irg_shape_is_static(shape) || !is_imported(site, tensor)) return;
  for (int d = 0, next = 1; d < shape->rank && next < site->operand_count; d++) {
    if (shape->dims[d] != IRG_DYNAMIC) continue;
    irg_value size = site_extent_value(site, site_size(site, tensor, d));
    irg_value tied = site_convert(site, site->operands[next++], IRG_I64);
    irg_value holds = site_compare(site, IRG_EQ, size, tied);
    site_give_op(site,
                 (irg_op){IRG_OP_ASSERT, .operand_count = IRG_TIE_COUNT,
                          .operands = (irg_value[]){holds, size, tied}},
                 NULL);
  }
}

// Bounds are unsigned, so one past the signed range says nothing of a size.
static int64_t assumed_number(mlir_attribute *fields, const char *name, int64_t fallback) {
  const mlir_attribute *field = mlir_take_item(fields, name);
  int64_t number = 0;
  bool is_given = field && irg_view_to_integer(field->text, &number) && number >= 0;
  return is_given ? IRG_MIN(number, IRG_MAX_ELEMENTS) : fallback;
}

static void assert_assumption(mlir_site *site, irg_value value, mlir_attribute *fields) {
  int64_t assumed[IRG_ASSUMED_COUNT] = {assumed_number(fields, "umin", 0),
                                        assumed_number(fields, "umax", IRG_MAX_ELEMENTS),
                                        IRG_MAX(assumed_number(fields, "udiv", 1), 1)};
  value = site_convert(site, value, IRG_I64);
  irg_value numbers[IRG_ASSUMED_COUNT];
  for (int i = 0; i < IRG_ASSUMED_COUNT; i++)
    numbers[i] = site_scalar(site, IRG_I64, (double)assumed[i]);
  irg_value rest = site_binary(site, IRG_OP_REMAINDER, value, numbers[IRG_ASSUMED_DIVISOR]);
  irg_value holds = site_compare(site, IRG_EQ, rest, site_scalar(site, IRG_I64, 0));
  if (assumed[IRG_ASSUMED_MOST] < IRG_MAX_ELEMENTS) {
    holds = site_binary(site, IRG_OP_AND, holds,
                        site_compare(site, IRG_LE, value, numbers[IRG_ASSUMED_MOST]));
  }
  if (assumed[IRG_ASSUMED_LEAST] > 0) {
    holds = site_binary(site, IRG_OP_AND, holds,
                        site_compare(site, IRG_GE, value, numbers[IRG_ASSUMED_LEAST]));
  }
  irg_attribute attribute = site_list(site, IRG_ATTR_ASSUMED, assumed, IRG_ASSUMED_COUNT);
  site_give_op(site,
               (irg_op){IRG_OP_ASSERT, .operand_count = 2, .attribute_count = 1,
                        .operands = (irg_value[]){holds, value}, .attributes = &attribute},
               NULL);
}

// A list of assumptions has one for each call of a dispatch, and says nothing of a single run.
static bool lower_assume(mlir_site *site) {
  site_take(site, "assumptions");
  for (int i = 0; i < site->operand_count; i++) {
    mlir_attribute *fields = site_take(site, "assumption");
    SITE_REQUIRE(site_shape(site, site->operands[i])->rank == 0, "takes scalars");
    if (fields && fields->kind == MLIR_DICTIONARY)
      assert_assumption(site, site->operands[i], fields);
    site_give(site, site->operands[i]);
  }
  return true;
}

// clang-format off
#define ANY (SITE_TAKES_ANY_TYPE | SITE_VARIADIC)
#define HANDLE (ANY | SITE_DECLARES_RESULT)
#define PLACE_AND_WAIT "?on group ; ?wait ( % ) => ; "

const mlir_row iree_runtime_ops[] = {
    {"util.null",           "{} : R",                                       0, HANDLE, .lower = lower_handle},
    {"hal.devices.get",     "% {} : R",                                     0, HANDLE, .lower = lower_handle},
    {"hal.fence.create",    "device group ?flags group ; {} : R",              0, HANDLE, .lower = lower_handle},
    {"hal.fence.join",      "at group ?flags group ; {} -> R",                 0, HANDLE, .lower = lower_handle},
    {"hal.fence.await",     "until group timeout_millis group ?flags group ; {} : R", 0, ANY, .lower = lower_await},
    {"hal.fence.signal",    "group {}",                                     0, ANY, .lower = lower_await},
    {"hal.tensor.import",   PLACE_AND_WAIT "?consume ; % string : _ -> R ?as R ; d {}", 1, ANY, .lower = lower_import},
    {"hal.tensor.export",   "?on group ; % string ?into group ; : R ?as R ; d -> R {}", 1, ANY, .lower = lower_export},
    {"hal.tensor.barrier",  "join ( %* : T ) => % : _ {}",                  1, ANY, .lower = lower_barrier},
    {"hal.tensor.alias",    PLACE_AND_WAIT "% : _ d to % : _ {}",           2, ANY, .lower = lower_alias},
    {"hal.buffer_view.dim", "< % : _ > =index {} : R",                      1, SITE_TAKES_ANY_TYPE, .lower = lower_view_size},
    {"util.global.store flow.variable.store", "% , @global {} : T0",        1, SITE_TAKES_ANY_TYPE, .lower = lower_store},
    {"cf.assert",           "% , string {}",                                1, .lower = lower_assert},
    {"util.assume.int",     "assumptions : R {}",                           1, SITE_VARIADIC, .lower = lower_assume},
    {0},
};
// clang-format on
