// `iree_linalg_ext.attention` of every year, brought to today's form: with a scale, a map for each
// operand, and a region.
#include "read/mlir/iree/iree.h"

// Before it had maps, each operand was [batch..., length, depth], or V the transpose of that.
static bool add_unmapped_operands(mlir_site *site, const irg_value *operands, int count) {
  int64_t transposed = false;
  IRG_TRY(site_take_flag(site, "transpose_v", &transposed));
  SITE_SUPPORT(count == IRG_SCALE + 2, "a mask or more outputs without maps is not supported");
  int batch = site_shape(site, operands[IRG_QUERY])->rank - 2;
  SITE_REQUIRE(batch >= 0 && batch + 4 <= IRG_MAX_RANK, "the query cannot have this rank");
  enum { M, K1, K2, N };
  const int matrices[][2] = {
      {M, K1}, {K2, K1}, {transposed ? N : K2, transposed ? K2 : N}, {0, 0}, {M, N}};
  site->nest.loop_count = batch + 4;
  for (int i = 0; i < count; i++) {
    IRG_PUSH(site->nest.operands, operands[i]);
    if (i == IRG_SCALE) continue;
    SITE_REQUIRE(site_shape(site, operands[i])->rank == batch + 2, "its operands' ranks differ");
    for (int d = 0; d < batch + 2; d++)
      iree_add_row(site, d < batch ? d : batch + matrices[i][d - batch]);
  }
  return true;
}

static bool add_operands(mlir_site *site) {
  const irg_value *given = site->operands;
  mlir_attribute *maps = site_take(site, "indexing_maps");
  if (!maps && site->operand_count == IRG_SCALE + 1) {
    irg_value one = site_scalar(site, IRG_F32, 1);
    return add_unmapped_operands(site, SITE_VALUES(given[0], given[1], given[2], one, given[3]));
  }
  if (!maps) return add_unmapped_operands(site, given, site->operand_count);
  int map_count = 0;
  for (const mlir_attribute *map = maps->first; map; map = map->next) map_count++;
  if (map_count != site->operand_count - 1) return iree_add_mapped_operands(site, maps);

  // For a while the scale had no map. It needs no rows.
  irg_value *mapped = iree_value_array(site, map_count);
  for (int i = 0; i < map_count; i++) mapped[i] = given[i + (i >= IRG_SCALE)];
  site->operands = mapped;
  site->operand_count--;
  IRG_TRY(iree_add_mapped_operands(site, maps));
  site->nest.operands.count = 0;
  for (int i = 0; i <= map_count; i++) IRG_PUSH(site->nest.operands, given[i]);
  return true;
}

// The indices that the region reads become parameters behind the score.
static bool build_region(mlir_site *site, irg_region *out_region, irg_list *out_indices) {
  irg_builder *builder = &site->parser->builder;
  const irg_region *given = site->op->regions.count ? site->op->regions.items : NULL;
  IRG_TRY(site_take_list(site, irg_keys[IRG_ATTR_SCORE_INDICES].name, out_indices));
  if (given && out_indices->count) {  // As our printer writes it.
    *out_region = *given;
    return true;
  }
  int64_t *loops = IRG_ARENA_NEW(&site->parser->scratch, int64_t, IRG_MAX_RANK);
  int count = given ? irg_loops_append(iree_indexed_loops(site, given), loops, 0) : 0;
  *out_indices = (irg_list){count, loops};
  irg_value parameters[1 + IRG_MAX_RANK] = {0};
  irg_value indices[IRG_MAX_RANK] = {0};
  bool has_score = given && given->parameter_count == 1;
  irg_element element = has_score ? site_element(site, given->parameters[0]) : IRG_F32;
  for (int i = 0; i <= count; i++) {
    parameters[i] =
        irg_builder_value(builder, site_type_of(site, i ? IRG_I64 : element, &(irg_shape){0}));
    if (i) indices[loops[i - 1]] = parameters[i];
  }
  irg_value score = parameters[0];
  irg_builder_open_region(builder);
  bool ok = !given || iree_inline(site, given, parameters, 1, indices, &score, 1);
  *out_region = irg_builder_close_region(builder, parameters, 1 + count, &score, 1);
  return ok;
}

// Only online attention heeds this, among settings that are otherwise for tuning.
static bool uses_exp2(mlir_site *site) {
  const mlir_attribute *config = site_take(site, "decomposition_config");
  const mlir_attribute *flag = site_take(site, "use_exp2");
  for (const mlir_attribute *item = config ? config->first : NULL; item; item = item->next) {
    if (irg_view_is(item->name, "use_exp2")) flag = item;
  }
  return site->row->opcode == IRG_OP_ATTENTION || !flag || !irg_view_is(flag->text, "false");
}

static bool lower_attention(mlir_site *site) {
  irg_region region;
  irg_list indices;
  SITE_REQUIRE(site->op->regions.count <= 1, "takes one region");
  IRG_TRY(add_operands(site) && build_region(site, &region, &indices));
  irg_attribute attributes[3] = {iree_nest_maps(site)};
  const irg_values *operands = &site->nest.operands;
  irg_op op = {site->row->opcode,
               .operand_count = operands->count,
               .result_count = irg_ops[site->row->opcode].result_count,
               .attribute_count = 1,
               .region_count = 1,
               .operands = operands->items,
               .attributes = attributes,
               .regions = &region};
  if (indices.count) {
    attributes[op.attribute_count++] =
        site_list(site, IRG_ATTR_SCORE_INDICES, indices.items, indices.count);
  }
  if (!uses_exp2(site))
    attributes[op.attribute_count++] = site_list(site, IRG_ATTR_USE_EXP2, &(int64_t){false}, 1);
  const irg_type *types[3];
  for (int i = 0; i < op.result_count; i++)
    types[i] = site_type(site, operands->items[operands->count - op.result_count + i]);
  return site_give_op(site, op, types);
}

const mlir_row iree_attention_ops[] = {
    {"iree_linalg_ext.attention", IREE_STRUCTURED_SYNTAX, 4, SITE_VARIADIC | SITE_HAS_REGIONS,
     lower_attention, .opcode = IRG_OP_ATTENTION},
    {"iree_linalg_ext.online_attention", IREE_STRUCTURED_SYNTAX, 7,
     SITE_VARIADIC | SITE_HAS_REGIONS, lower_attention, .opcode = IRG_OP_ONLINE_ATTENTION},
    {0},
};
