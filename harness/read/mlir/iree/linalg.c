// linalg.generic, and the linalg ops that have a region or only move elements.
#include <math.h>

#include "read/mlir/iree/iree.h"
#include "tensor/float_codec.h"

static bool lower_index(mlir_site *site) {
  int loop = 0;
  return site_take_below(site, "dim", IRG_MAX_RANK, &loop) &&
         site_give(site, iree_loop_index(site, loop));
}

static irg_value look_up(mlir_site *site, irg_value tensor, const mlir_map *map) {
  irg_value loops[IRG_MAX_RANK];
  irg_value index[IRG_MAX_RANK] = {0};
  for (int loop = 0; loop < map->dimension_count; loop++) loops[loop] = iree_loop_index(site, loop);
  for (int d = 0; d < map->result_count; d++) index[d] = iree_map_result(site, map, d, loops);
  return iree_extract(site, tensor, index);
}

// A body that only asserts has no output, and gets one that it leaves alone.
static bool give_without_outputs(mlir_site *site) {
  IRG_TRY(iree_add_mapped_operands(site, site_take(site, "indexing_maps")));
  iree_add_operand(site, site_scalar(site, IRG_BOOL, 0), ~0U);
  irg_value *parameters = iree_open_body(site);
  int count = site->operand_count;
  bool ok = iree_inline(site, site->op->regions.items, parameters, count, NULL, NULL, 0);
  irg_region body = iree_close_body(site, parameters, parameters + count, 1);
  IRG_TRY(ok && iree_give_nest(site, body));
  site->results->count--;
  return true;
}

// An input whose map divides or takes a remainder is no operand: the body looks its elements up.
static bool lower_generic(mlir_site *site) {
  int count = site->operand_count;
  int output_count = site->op->result_types.count;
  SITE_REQUIRE(site->op->regions.count == 1 && output_count <= count &&
                   site->op->regions.items->yield_count == output_count,
               "needs a region, and a result for each output");
  if (output_count == 0) return give_without_outputs(site);
  mlir_map *maps = NULL;
  IRG_TRY(iree_read_maps(site, site_take(site, "indexing_maps"), count, &maps));
  bool *is_linear = IRG_ARENA_NEW(&site->parser->scratch, bool, count);
  for (int i = 0; i < count; i++) {
    SITE_REQUIRE(maps[i].result_count == site_shape(site, site->operands[i])->rank,
                 "map %d does not fit its operand's rank", i);
    is_linear[i] = iree_add_linear_map(site, &maps[i]);
    SITE_SUPPORT(is_linear[i] || i < count - output_count,
                 "an output whose map is not linear is not supported");
    if (is_linear[i]) IRG_PUSH(site->nest.operands, site->operands[i]);
  }
  irg_value *parameters = iree_open_body(site);
  irg_value *arguments = iree_value_array(site, count);
  irg_value *yields = iree_value_array(site, output_count);
  for (int i = 0, next = 0; i < count; i++)
    arguments[i] = is_linear[i] ? parameters[next++] : look_up(site, site->operands[i], &maps[i]);
  bool ok =
      iree_inline(site, site->op->regions.items, arguments, count, NULL, yields, output_count);
  irg_region body = iree_close_body(site, parameters, yields, output_count);
  return ok && iree_give_nest(site, body);
}

// The body is the op's region, or the one op that its short form names.
static bool give_with_body(mlir_site *site, int output_count, bool reduces) {
  const mlir_attribute *payload = site_take(site, "payload");
  SITE_REQUIRE(payload ? output_count == 1 : site->op->regions.count == 1, "needs one body");
  int count = site->operand_count;
  irg_value *parameters = iree_open_body(site);
  irg_value *yields = iree_value_array(site, output_count);
  bool ok = false;
  if (payload) {
    const irg_value total_first[] = {parameters[count - 1], parameters[0]};
    ok = site_apply(site, payload->text, *payload, reduces ? total_first : parameters,
                    reduces ? 2 : count - 1, site_element(site, parameters[count - 1]), yields);
  } else {
    // A map's region takes the output's element only in recent versions.
    const irg_region *region = site->op->regions.items;
    int taken = count - (!reduces && region->parameter_count < count);
    ok = iree_inline(site, region, parameters, taken, NULL, yields, output_count);
  }
  irg_region body = iree_close_body(site, parameters, yields, output_count);
  return ok && iree_give_nest(site, body);
}

static bool lower_map(mlir_site *site) {
  site->nest.loop_count = site_shape(site, site_last_operand(site))->rank;
  for (int i = 0; i < site->operand_count; i++) iree_add_operand(site, site->operands[i], 0);
  return give_with_body(site, 1, false);
}

static bool take_dimensions(mlir_site *site, const char *name, int rank, irg_list *out_list,
                            irg_loop_set *out_set) {
  IRG_TRY(site_take_list(site, name, out_list));
  *out_set = 0;
  for (int i = 0; i < out_list->count; i++) {
    int64_t d = out_list->items[i];
    SITE_REQUIRE(d >= 0 && d < rank && !(*out_set >> d & 1),
                 "%s must hold distinct dimensions below %d", name, rank);
    *out_set |= 1U << d;
  }
  return true;
}

static bool lower_reduce(mlir_site *site) {
  int count = site->operand_count / 2;
  irg_list dimensions;
  irg_loop_set reduced = 0;
  site->nest.loop_count = site_shape(site, site->operands[0])->rank;
  SITE_REQUIRE(site->operand_count % 2 == 0, "needs an output for each input");
  IRG_TRY(take_dimensions(site, "dimensions", site->nest.loop_count, &dimensions, &reduced));
  for (int i = 0; i < 2 * count; i++)
    iree_add_operand(site, site->operands[i], i < count ? 0 : reduced);
  return give_with_body(site, count, true);
}

static bool give_as_output(mlir_site *site, irg_value result) {
  const irg_type *output = site_type(site, site_last_operand(site));
  SITE_REQUIRE(irg_types_agree(site_type(site, result), output), "gives %s, but its output is %s",
               irg_type_label(site_type(site, result)).text, irg_type_label(output).text);
  return site_give(site, result);
}

static bool lower_transpose(mlir_site *site) {
  int rank = site_shape(site, site->operands[0])->rank;
  irg_list permutation;
  irg_loop_set set = 0;
  IRG_TRY(take_dimensions(site, "permutation", rank, &permutation, &set));
  SITE_REQUIRE(permutation.count == rank, "the permutation must have %d items", rank);
  return give_as_output(site, site_transpose(site, site->operands[0], permutation.items));
}

static irg_value broadcast_along(mlir_site *site, irg_value operand, irg_loop_set added,
                                 const site_extents *sizes) {
  int64_t kept[IRG_MAX_RANK];
  int count = irg_loops_append(((1U << sizes->count) - 1) & ~added, kept, 0);
  return site_broadcast(site, operand, (irg_list){count, kept}, sizes);
}

static bool lower_broadcast(mlir_site *site) {
  site_extents sizes = site_sizes(site, site->operands[1]);
  irg_list dimensions;
  irg_loop_set added = 0;
  return take_dimensions(site, "dimensions", sizes.count, &dimensions, &added) &&
         give_as_output(site, broadcast_along(site, site->operands[0], added, &sizes));
}

static bool lower_fill(mlir_site *site) {
  site_extents sizes = site_sizes(site, site->operands[1]);
  irg_value value =
      iree_cast(site, site->operands[0], site_element(site, site->operands[1]), false);
  return site_give(site, site_splat(site, value, &sizes));
}

// Reduces one dimension, and repeats the result along it.
static irg_value across(mlir_site *site, irg_opcode opcode, irg_value operand, int dimension) {
  irg_builder *builder = &site->parser->builder;
  irg_element element = site_element(site, operand);
  const irg_type *scalar = site_type_of(site, element, &(irg_shape){0});
  irg_value parameters[2];
  for (int i = 0; i < 2; i++) parameters[i] = irg_builder_value(builder, scalar);
  irg_builder_open_region(builder);
  irg_value combined = site_binary(site, opcode, parameters[0], parameters[1]);
  irg_region body = irg_builder_close_region(builder, parameters, 2, &combined, 1);

  irg_shape shape = {0};
  for (int d = 0; d < site_shape(site, operand)->rank; d++) {
    if (d != dimension) irg_shape_append(&shape, site_shape(site, operand)->dims[d]);
  }
  double lowest =
      irg_elements[element].specials == IRG_SPECIALS_IEEE ? -INFINITY : -irg_float_largest(element);
  const irg_value operands[] = {operand,
                                site_scalar(site, element, opcode == IRG_OP_ADD ? 0 : lowest)};
  irg_attribute dimensions = site_list(site, IRG_ATTR_DIMENSIONS, &(int64_t){dimension}, 1);
  const irg_type *type = site_type_of(site, element, &shape);
  irg_op op = {IRG_OP_REDUCE,        site->op->location,        .operand_count = 2,
               .result_count = 1,    .attribute_count = 1,      .region_count = 1,
               .operands = operands, .attributes = &dimensions, .regions = &body};
  irg_value reduced = irg_builder_add(builder, &op, &type);
  site_extents sizes = site_sizes(site, operand);
  return broadcast_along(site, reduced, 1U << dimension, &sizes);
}

static bool lower_softmax(mlir_site *site) {
  irg_value x = site->operands[0];
  int dimension = 0;
  IRG_TRY(site_take_below(site, "dimension", site_shape(site, x)->rank, &dimension));
  SITE_REQUIRE(irg_element_is(site_element(site, x), IRG_KIND_FLOAT), "is defined on floats");
  x = site_binary(site, IRG_OP_SUBTRACT, x, across(site, IRG_OP_MAXIMUM, x, dimension));
  x = site_unary(site, IRG_OP_EXPONENTIAL, x);
  return give_as_output(
      site, site_binary(site, IRG_OP_DIVIDE, x, across(site, IRG_OP_ADD, x, dimension)));
}

// clang-format off
#define OPERANDS_SYNTAX "?ins ( %* : T ) ; outs ( %* : T ) keys {}"
#define GENERIC_SYNTAX "keys {} ?ins ( %* ?: T ; ) ; ?outs ( %* : T ) ; keys ?{ body ; ?-> R ; keys"
#define WITH_BODY (SITE_VARIADIC | SITE_HAS_REGIONS)

// In generic form, a named op has a region that says again what its name does.
const mlir_row iree_linalg_ops[] = {
    {"linalg.index iree_linalg_ext.index", "=dim {} : R",       0, .lower = lower_index},
    {"linalg.generic",   GENERIC_SYNTAX,                        1, WITH_BODY,        .lower = lower_generic},
    {"linalg.map",       "payload " OPERANDS_SYNTAX " args",    1, WITH_BODY,        .lower = lower_map},
    {"linalg.reduce",    "payload " OPERANDS_SYNTAX " args",    2, WITH_BODY,        .lower = lower_reduce},
    {"linalg.transpose", OPERANDS_SYNTAX,                       2, SITE_HAS_REGIONS, .lower = lower_transpose},
    {"linalg.broadcast", OPERANDS_SYNTAX,                       2, SITE_HAS_REGIONS, .lower = lower_broadcast},
    {"linalg.fill",      IREE_STRUCTURED_SYNTAX,                2, SITE_HAS_REGIONS, .lower = lower_fill},
    {"linalg.softmax",   "{} dimension ( =dimension ) " IREE_STRUCTURED_SYNTAX, 2,   .lower = lower_softmax},
    {0},
};
// clang-format on
