// Builds a structured op: its operands with their maps, and then its body.
#include "ir/prune.h"
#include "read/mlir/iree/iree.h"

int64_t *iree_add_row(mlir_site *site, int loop) {
  int columns = site->nest.loop_count + 1;
  for (int c = 0; c < columns; c++) IRG_PUSH(site->nest.rows, c == loop);
  return site->nest.rows.items + site->nest.rows.count - columns;
}

void iree_add_operand(mlir_site *site, irg_value operand, irg_loop_set skipped) {
  IRG_PUSH(site->nest.operands, operand);
  int rank = 0;
  for (int loop = 0; loop < site->nest.loop_count; loop++) {
    if (skipped >> loop & 1) continue;
    iree_add_row(site, loop);
    rank++;
  }
  if (rank != site_shape(site, operand)->rank) {
    site_describe(site, IRG_ERROR_INVALID, "%s must have rank %d",
                  irg_type_label(site_type(site, operand)).text, rank);
  }
}

bool iree_read_maps(mlir_site *site, const mlir_attribute *list, int count, mlir_map **out_maps) {
  SITE_REQUIRE(list && list->kind == MLIR_LIST, "needs a list of indexing_maps");
  mlir_map *maps = *out_maps = IRG_ARENA_NEW(&site->parser->scratch, mlir_map, count);
  const mlir_attribute *item = list->first;
  for (int i = 0; i < count; i++, item = item->next) {
    SITE_REQUIRE(item && !item->next == (i + 1 == count), "needs %d indexing maps", count);
    IRG_TRY(iree_read_map(site, item, &maps[i]));
    SITE_REQUIRE(maps[i].dimension_count == maps[0].dimension_count && maps[i].symbol_count == 0,
                 "its maps must have the same dimensions, and no symbols");
  }
  SITE_REQUIRE(maps[0].dimension_count <= IRG_MAX_RANK, "has more than %d loops", IRG_MAX_RANK);
  site->nest.loop_count = maps[0].dimension_count;
  return true;
}

bool iree_add_mapped_operands(mlir_site *site, const mlir_attribute *list) {
  mlir_map *maps = NULL;
  IRG_TRY(iree_read_maps(site, list, site->operand_count, &maps));
  for (int i = 0; i < site->operand_count; i++) {
    SITE_REQUIRE(maps[i].result_count == site_shape(site, site->operands[i])->rank,
                 "map %d does not fit its operand's rank", i);
    SITE_SUPPORT(iree_add_linear_map(site, &maps[i]),
                 "map %d is not linear, which is not supported", i);
    IRG_PUSH(site->nest.operands, site->operands[i]);
  }
  return true;
}

irg_attribute iree_nest_maps(mlir_site *site) {
  irg_attribute maps =
      site_list(site, IRG_ATTR_INDEXING_MAPS, site->nest.rows.items, site->nest.rows.count);
  maps.columns = site->nest.loop_count + 1;
  return maps;
}

static irg_affine_map map_of(const mlir_site *site, int operand) {
  irg_affine_map map = {site->nest.loop_count, 0, site->nest.rows.items};
  for (int i = 0; i <= operand; i++) {
    if (map.rank) map.rows = irg_affine_row(map, map.rank);
    map.rank = site_shape(site, site->nest.operands.items[i])->rank;
  }
  return map;
}

static const irg_op *definition(const irg_region *body, irg_value value) {
  for (const irg_op *op = body->ops; op < body->ops + body->op_count; op++) {
    if (op->result_count == 1 && op->first_result == value) return op;
  }
  return NULL;
}

// The input that `value` is after some conversions, or -1.
static int converted_input(const irg_region *body, irg_value value) {
  for (const irg_op *op = definition(body, value); op; op = definition(body, value)) {
    if (op->opcode != IRG_OP_CONVERT || op->operand_count != 1) return -1;
    value = op->operands[0];
  }
  return value == body->parameters[0] ? 0 : value == body->parameters[1] ? 1 : -1;
}

// The same conversions of the whole operand.
static irg_value convert_whole(mlir_site *site, const irg_region *body, irg_value value) {
  const irg_op *op = definition(body, value);
  if (!op) return site->nest.operands.items[value == body->parameters[1]];
  return site_convert(site, convert_whole(site, body, op->operands[0]), site_element(site, value));
}

// The product in `total += convert(a) * convert(b)`, if that is the body and the maps are a
// contraction's.
static const irg_op *find_product(const mlir_site *site, const irg_region *body) {
  enum { MOST_OPS = 8 };
  if (site->nest.operands.count != 3 || body->op_count > MOST_OPS) return NULL;
  irg_value term = 0;
  const irg_op *sum = irg_generic_combiner(body, &term);
  const irg_op *product = sum && sum->opcode == IRG_OP_ADD ? definition(body, term) : NULL;
  if (!product || product->opcode != IRG_OP_MULTIPLY || product->operand_count != 2) return NULL;
  int first = converted_input(body, product->operands[0]);
  int second = converted_input(body, product->operands[1]);
  if (first + second != 1 || !iree_sums_exactly(site_element(site, term))) return NULL;
  irg_loop_set loops[3];
  for (int i = 0; i < 3; i++) {
    if (!irg_affine_is_projection(map_of(site, i))) return NULL;
    loops[i] = irg_affine_loops(map_of(site, i));
  }
  irg_loop_set shared = (loops[0] & loops[1]) | (loops[2] & (loops[0] | loops[1]));
  bool reduces = (loops[0] & ~loops[2]) != 0;
  return reduces && shared == (1U << site->nest.loop_count) - 1 ? product : NULL;
}

static int dimension_of(irg_affine_map map, int64_t loop) {
  int d = 0;
  while (irg_affine_plain_loop(map, d) != loop) d++;
  return d;
}

static irg_attribute dimensions_of(mlir_site *site, irg_key key, irg_affine_map map,
                                   irg_loop_set set) {
  int64_t items[IRG_MAX_RANK];
  int count = irg_loops_append(set, items, 0);
  for (int i = 0; i < count; i++) items[i] = dimension_of(map, items[i]);
  return site_list(site, key, items, count);
}

static irg_value contract(mlir_site *site, const irg_region *body, const irg_op *product) {
  int swapped = converted_input(body, product->operands[0]);
  irg_value factors[2];
  irg_affine_map maps[3];
  for (int i = 0; i < 2; i++)
    factors[i] = convert_whole(site, body, product->operands[i ^ swapped]);
  for (int i = 0; i < 3; i++) maps[i] = map_of(site, i);
  irg_loop_set both = irg_affine_loops(maps[0]) & irg_affine_loops(maps[1]);
  irg_loop_set batch = both & irg_affine_loops(maps[2]);
  const irg_attribute attributes[5] = {
      dimensions_of(site, IRG_ATTR_LHS_BATCHING, maps[0], batch),
      dimensions_of(site, IRG_ATTR_RHS_BATCHING, maps[1], batch),
      dimensions_of(site, IRG_ATTR_LHS_CONTRACTING, maps[0], both & ~batch),
      dimensions_of(site, IRG_ATTR_RHS_CONTRACTING, maps[1], both & ~batch)};

  // A dot_general has the batch, then what else each operand has.
  int64_t order[IRG_MAX_RANK];
  int rank = irg_loops_append(batch, order, 0);
  for (int i = 0; i < 2; i++) {
    for (int d = 0; d < maps[i].rank; d++) {
      int loop = irg_affine_plain_loop(maps[i], d);
      if (!(both >> loop & 1)) order[rank++] = loop;
    }
  }
  irg_value initial = site->nest.operands.items[2];
  irg_shape shape = {0};
  int64_t permutation[IRG_MAX_RANK] = {0};
  for (int d = 0; d < rank; d++) {
    int place = dimension_of(maps[2], order[d]);
    irg_shape_append(&shape, site_shape(site, initial)->dims[place]);
    permutation[place] = d;
  }
  irg_value sums = site_emit(site, IRG_OP_DOT_GENERAL, factors, 2, attributes,
                             site_type_of(site, site_element(site, product->first_result), &shape));
  return site_binary(site, IRG_OP_ADD, initial, site_transpose(site, sums, permutation));
}

irg_value iree_iota(mlir_site *site, const site_extents *sizes, int dimension,
                    irg_element element) {
  irg_shape shape = site_extents_shape(sizes);
  bool is_known = site_extents_are_known(sizes);
  irg_value vector = is_known ? 0 : site_extents_vector(site, sizes);
  irg_attribute attributes[2] = {
      site_list(site, IRG_ATTR_IOTA_DIMENSION, &(int64_t){dimension}, 1)};
  return site_emit(site, is_known ? IRG_OP_IOTA : IRG_OP_DYNAMIC_IOTA, &vector, !is_known,
                   attributes, site_type_of(site, element, &shape));
}

static bool count_loop(mlir_site *site, int loop, irg_value *out_indices) {
  for (int i = 0; i < site->nest.operands.count; i++) {
    irg_affine_map map = map_of(site, i);
    for (int d = 0; d < map.rank; d++) {
      if (irg_affine_plain_loop(map, d) != loop) continue;
      site_extents size = {1, {site_size(site, site->nest.operands.items[i], d)}};
      *out_indices = iree_iota(site, &size, 0, IRG_I64);
      return true;
    }
  }
  site_describe(site, IRG_ERROR_INVALID, "no operand gives loop d%d a size", loop);
  return false;
}

// Each index that the body reads becomes an input, before the others.
static bool pass_indices(mlir_site *site, irg_region *body) {
  int64_t loops[IRG_MAX_RANK];
  int count = irg_loops_append(iree_indexed_loops(site, body), loops, 0);
  if (count == 0) return true;
  irg_value counting[IRG_MAX_RANK];
  for (int i = 0; i < count; i++) IRG_TRY(count_loop(site, (int)loops[i], &counting[i]));

  mlir_nest others = site->nest;
  site->nest = (mlir_nest){.loop_count = others.loop_count};
  for (int i = 0; i < count; i++) iree_add_operand(site, counting[i], ~(1U << loops[i]));
  for (int i = 0; i < others.operands.count; i++)
    IRG_PUSH(site->nest.operands, others.operands.items[i]);
  for (int i = 0; i < others.rows.count; i++) IRG_PUSH(site->nest.rows, others.rows.items[i]);
  free(others.operands.items);
  free(others.rows.items);

  irg_value *parameters = iree_open_body(site);
  irg_value *yields = iree_value_array(site, body->yield_count);
  irg_value indices[IRG_MAX_RANK] = {0};
  for (int i = 0; i < count; i++) indices[loops[i]] = parameters[i];
  bool ok = iree_inline(site, body, parameters + count, site->nest.operands.count - count, indices,
                        yields, body->yield_count);
  *body = iree_close_body(site, parameters, yields, body->yield_count);
  return ok;
}

static bool give_alike(mlir_site *site, irg_region body) {
  const irg_op *product = find_product(site, &body);
  if (product) return site_give(site, contract(site, &body, product));

  const irg_values *operands = &site->nest.operands;
  const irg_type **types =
      IRG_ARENA_NEW(&site->parser->scratch, const irg_type *, body.yield_count);
  for (int i = 0; i < body.yield_count; i++)
    types[i] = site_type(site, operands->items[operands->count - body.yield_count + i]);
  irg_attribute maps = iree_nest_maps(site);
  irg_op op = {IRG_OP_GENERIC,      .operand_count = operands->count,
               body.yield_count,    .attribute_count = 1,
               .region_count = 1,   .operands = operands->items,
               .attributes = &maps, .regions = &body};
  return site_give_op(site, op, types);
}

// Gives the outputs that depend on the same loops as `chosen`. The others count as inputs.
static bool give_group(mlir_site *site, const irg_region *body, const irg_loop_set *loops,
                       irg_loop_set chosen) {
  int count = site->nest.operands.count;
  int first_output = count - body->yield_count;
  mlir_nest group = {.loop_count = site->nest.loop_count};
  irg_value *parameters = iree_value_array(site, count);
  irg_value *yields = iree_value_array(site, body->yield_count);
  irg_region part = {count, body->op_count, 0, parameters, body->ops, yields};
  for (int k = 0; k < 2 * count; k++) {
    int i = k % count;
    bool is_own = i >= first_output && loops[i - first_output] == chosen;
    if (is_own != (k >= count)) continue;
    if (is_own) yields[part.yield_count++] = body->yields[i - first_output];
    parameters[group.operands.count] = body->parameters[i];
    IRG_PUSH(group.operands, site->nest.operands.items[i]);
    irg_affine_map map = map_of(site, i);
    for (int c = 0; c < map.rank * (map.loop_count + 1); c++) IRG_PUSH(group.rows, map.rows[c]);
  }
  part = irg_region_pruned(site->parser->module, &part, IRG_KEEP_ASSERTIONS);
  mlir_nest whole = site->nest;
  site->nest = group;
  for (int i = 0; i < body->yield_count; i++) {
    bool reduces = loops[i] != (1U << whole.loop_count) - 1;
    if (loops[i] == chosen || !reduces ||
        !iree_region_reads(&part, body->parameters[first_output + i]))
      continue;
    site_describe(
        site, IRG_ERROR_UNSUPPORTED,
        "an output that reads the running total of one with other loops is not supported");
  }
  irg_value *arguments = iree_open_body(site);
  bool ok = iree_inline(site, &part, arguments, count, NULL, yields, part.yield_count);
  irg_region copy = iree_close_body(site, arguments, yields, part.yield_count);
  ok = ok && !site->failed && give_alike(site, copy);
  free(group.operands.items);
  free(group.rows.items);
  site->nest = whole;
  return ok;
}

// All outputs of the IR's generic op reduce the same loops, so others take several ops.
bool iree_give_nest(mlir_site *site, irg_region body) {
  IRG_TRY(!site->failed && pass_indices(site, &body));
  int count = body.yield_count;
  irg_loop_set *loops = IRG_ARENA_NEW(&site->parser->scratch, irg_loop_set, count);
  bool are_alike = true;
  for (int i = 0; i < count; i++) {
    loops[i] = irg_affine_loops(map_of(site, site->nest.operands.count - count + i));
    are_alike &= loops[i] == loops[0];
  }
  if (are_alike) return give_alike(site, body);
  irg_value *results = iree_value_array(site, count);
  int given = site->results->count;
  for (int first = 0; first < count; first++) {
    bool is_new = true;
    for (int i = 0; i < first; i++) is_new &= loops[i] != loops[first];
    if (!is_new) continue;
    IRG_TRY(give_group(site, &body, loops, loops[first]));
    for (int i = first, next = given; i < count; i++) {
      if (loops[i] == loops[first]) results[i] = site->results->items[next++];
    }
    site->results->count = given;
  }
  for (int i = 0; i < count; i++) site_give(site, results[i]);
  return true;
}
