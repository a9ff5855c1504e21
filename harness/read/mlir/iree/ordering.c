// The ops of iree_linalg_ext that go along one dimension: sort, topk, arg_compare and scan.
#include "read/mlir/iree/iree.h"

static bool take_dimension(mlir_site *site, int *out_dimension) {
  SITE_REQUIRE(site->op->regions.count == 1, "takes one region");
  return site_take_below(site, "dimension", site_shape(site, site->operands[0])->rank,
                         out_dimension);
}

static bool apply_region(mlir_site *site, irg_value lhs, irg_value rhs, irg_value *out_result) {
  return iree_inline(site, site->op->regions.items, SITE_VALUES(lhs, rhs), NULL, out_result, 1);
}

static bool give_sort(mlir_site *site, const irg_value *operands, int count, int dimension,
                      int64_t is_stable, const irg_region *comparator) {
  const irg_type **types = IRG_ARENA_NEW(&site->parser->scratch, const irg_type *, count);
  for (int i = 0; i < count; i++) types[i] = site_type(site, operands[i]);
  irg_attribute attributes[] = {site_list(site, IRG_ATTR_DIMENSION, &(int64_t){dimension}, 1),
                                site_list(site, IRG_ATTR_IS_STABLE, &is_stable, 1)};
  irg_op op = {
      IRG_OP_SORT,       .operand_count = count, .result_count = count,    .attribute_count = 2,
      .region_count = 1, .operands = operands,   .attributes = attributes, .regions = comparator};
  return site_give_op(site, op, types);
}

// Without inputs, it sorts its outputs.
static bool lower_sort(mlir_site *site) {
  int count = site->op->result_types.count;
  int dimension = 0;
  int64_t is_stable = false;
  SITE_REQUIRE(site->operand_count == count || site->operand_count == 2 * count,
               "needs a result for each output");
  return take_dimension(site, &dimension) && site_take_flag(site, "is_stable", &is_stable) &&
         give_sort(site, site->operands, count, dimension, is_stable, site->op->regions.items);
}

// Of equal values, the one of the lower index comes first.
static bool build_ranking(mlir_site *site, const irg_value pair[2], irg_region *out_region) {
  for (int i = 0; i < 4; i++) IRG_PUSH(site->nest.operands, pair[i / 2]);
  const irg_value *parameters = iree_open_body(site);
  irg_value wins = parameters[0];
  irg_value loses = parameters[0];
  bool ok = apply_region(site, parameters[0], parameters[1], &wins) &&
            apply_region(site, parameters[1], parameters[0], &loses);
  irg_value is_first = site_select(site, site_compare(site, IRG_EQ, wins, loses),
                                   site_compare(site, IRG_LT, parameters[2], parameters[3]), wins);
  *out_region = iree_close_body(site, parameters, &is_first, 1);
  return ok;
}

static irg_value join(mlir_site *site, irg_value first, irg_value second, int dimension) {
  irg_shape shape = *site_shape(site, first);
  int64_t more = site_shape(site, second)->dims[dimension];
  bool is_static = more != IRG_DYNAMIC && shape.dims[dimension] != IRG_DYNAMIC;
  shape.dims[dimension] = is_static ? shape.dims[dimension] + more : IRG_DYNAMIC;
  irg_attribute attributes[2] = {site_list(site, IRG_ATTR_DIMENSION, &(int64_t){dimension}, 1)};
  return site_emit(site, IRG_OP_CONCATENATE, SITE_VALUES(first, second), attributes,
                   site_type_of(site, site_element(site, first), &shape));
}

static bool require_rank(mlir_site *site, int first, int end, int rank) {
  for (int i = first; i < end; i++) {
    SITE_REQUIRE(site_shape(site, site->operands[i])->rank == rank, "operand %d must have rank %d",
                 i, rank);
  }
  return true;
}

// What the outputs hold at first competes with the input.
static bool lower_topk(mlir_site *site) {
  int dimension = 0;
  site_extents sizes = site_sizes(site, site->operands[0]);
  SITE_REQUIRE(site->operand_count <= 4, "takes values, perhaps indices, and two outputs");
  IRG_TRY(take_dimension(site, &dimension) &&
          require_rank(site, 1, site->operand_count, sizes.count));
  const irg_value *outputs = site->operands + site->operand_count - 2;
  irg_value indices = site->operand_count == 4
                          ? site->operands[1]
                          : iree_iota(site, &sizes, dimension, site_element(site, outputs[1]));
  irg_value all[2] = {join(site, outputs[0], site->operands[0], dimension)};
  all[1] = join(site, outputs[1], indices, dimension);
  irg_region ranking;
  IRG_TRY(build_ranking(site, all, &ranking) && give_sort(site, all, 2, dimension, true, &ranking));
  site_extents kept = site_sizes(site, outputs[0]);
  site_extents zeros = iree_repeated(kept.count, 0);
  site_extents ones = iree_repeated(kept.count, 1);
  for (int i = 0; i < 2; i++)
    site->results->items[i] = iree_slice(site, site->results->items[i], &zeros, &kept, &ones);
  return true;
}

static bool lower_arg_compare(mlir_site *site) {
  int dimension = 0;
  IRG_TRY(take_dimension(site, &dimension));
  SITE_REQUIRE(site->operand_count <= 4, "takes values, indices or their base, and two outputs");
  int rank = site->nest.loop_count = site_shape(site, site->operands[0])->rank;
  bool has_indices = site->operand_count == 4 && site_shape(site, site->operands[1])->rank == rank;
  int count = 3 + has_indices;
  for (int i = 0; i < count; i++)
    iree_add_operand(site, site->operands[i], i < count - 2 ? 0 : 1U << dimension);
  const irg_value *parameters = iree_open_body(site);
  const irg_value *best = parameters + count - 2;
  irg_value index = has_indices ? parameters[1] : iree_loop_index(site, dimension);
  if (site->operand_count > count)
    index = site_binary(site, IRG_OP_ADD, index, site_last_operand(site));
  irg_value wins = parameters[0];
  bool ok = apply_region(site, parameters[0], best[0], &wins);
  irg_value yields[2] = {site_select(site, wins, parameters[0], best[0])};
  yields[1] =
      site_select(site, wins, site_convert(site, index, site_element(site, best[1])), best[1]);
  irg_region body = iree_close_body(site, parameters, yields, 2);
  return ok && iree_give_nest(site, body);
}

// The region on each pair of elements.
static bool combine(mlir_site *site, irg_value totals, irg_value terms, irg_value *out_result) {
  site->nest.loop_count = site_shape(site, totals)->rank;
  iree_add_operand(site, terms, 0);
  iree_add_operand(site, totals, 0);
  const irg_value *parameters = iree_open_body(site);
  irg_value total = parameters[1];
  bool ok = apply_region(site, parameters[1], parameters[0], &total);
  irg_region body = iree_close_body(site, parameters, &total, 1);
  IRG_TRY(ok && iree_give_nest(site, body));
  *out_result = site->results->items[--site->results->count];
  return true;
}

// One position along a dimension.
typedef struct {
  site_extents offsets, sizes, strides;
  site_extents others;  // The sizes without that dimension.
} cut;

static cut cut_at(mlir_site *site, int dimension, site_extent position) {
  cut self = {.sizes = site_sizes(site, site->operands[0])};
  self.offsets = iree_repeated(self.sizes.count, 0);
  self.strides = iree_repeated(self.sizes.count, 1);
  self.offsets.items[dimension] = position;
  self.sizes.items[dimension] = site_known(1);
  for (int d = 0; d < self.sizes.count; d++) {
    if (d != dimension) self.others.items[self.others.count++] = self.sizes.items[d];
  }
  return self;
}

static irg_value read_cut(mlir_site *site, irg_value tensor, const cut *at) {
  return site_reshape(site, iree_slice(site, tensor, &at->offsets, &at->sizes, &at->strides),
                      &at->others);
}

static irg_value write_cut(mlir_site *site, irg_value part, irg_value tensor, const cut *at) {
  return iree_insert(site, part, tensor, &at->offsets, &at->sizes, &at->strides);
}

enum { POSITION, SCANNED, TOTALS, SCAN_STATE };

static bool scan_one_position(mlir_site *site, int dimension, bool is_inclusive, irg_value *state) {
  site_extent position = site_unknown(state[POSITION]);
  cut to = cut_at(site, dimension, position);
  cut from = cut_at(site, dimension,
                    site_combine(site, IRG_OP_SUBTRACT, position, site_known(!is_inclusive)));
  IRG_TRY(combine(site, state[TOTALS], read_cut(site, site->operands[0], &from), &state[TOTALS]));
  state[SCANNED] = write_cut(site, state[TOTALS], state[SCANNED], &to);
  state[POSITION] = site_combine(site, IRG_OP_ADD, position, site_known(1)).value;
  return true;
}

// An inclusive scan starts from its first input, and an exclusive one from the accumulator.
static bool lower_scan(mlir_site *site) {
  irg_builder *builder = &site->parser->builder;
  int dimension = 0;
  int64_t is_inclusive = false;
  int rank = site_shape(site, site->operands[0])->rank;
  IRG_TRY(take_dimension(site, &dimension) && site_take_flag(site, "inclusive", &is_inclusive) &&
          require_rank(site, 1, 2, rank) && require_rank(site, 2, 3, rank - 1));
  cut first = cut_at(site, dimension, site_known(0));
  irg_value length = site_extent_value(site, site_size(site, site->operands[0], dimension));
  irg_value initial[SCAN_STATE] = {site_scalar(site, IRG_I64, 1)};
  initial[TOTALS] = is_inclusive ? read_cut(site, site->operands[0], &first) : site->operands[2];
  initial[SCANNED] = write_cut(site, initial[TOTALS], site->operands[1], &first);

  const irg_type *types[SCAN_STATE];
  irg_region regions[2];
  bool ok = true;
  for (int r = 0; r < 2; r++) {
    irg_value state[SCAN_STATE];
    irg_value yields[SCAN_STATE];
    for (int i = 0; i < SCAN_STATE; i++)
      yields[i] = state[i] = irg_builder_value(builder, types[i] = site_type(site, initial[i]));
    irg_builder_open_region(builder);
    if (r == 0) yields[0] = site_compare(site, IRG_LT, state[POSITION], length);
    if (r == 1) ok = scan_one_position(site, dimension, is_inclusive, yields);
    regions[r] = irg_builder_close_region(builder, state, SCAN_STATE, yields, r ? SCAN_STATE : 1);
  }
  irg_op loop = {IRG_OP_WHILE,      site->op->location,  SCAN_STATE,        SCAN_STATE,
                 .region_count = 2, .operands = initial, .regions = regions};
  irg_value last = irg_builder_add(builder, &loop, types);
  return ok && site_give(site, last + SCANNED) && site_give(site, last + TOTALS);
}

// clang-format off
#define ALONG "{} dimension ( =dimension ) "
#define WITH_BODY (SITE_VARIADIC | SITE_HAS_REGIONS)

const mlir_row iree_ordering_ops[] = {
    {"iree_linalg_ext.sort",        ALONG "?is_stable ( =is_stable ) ; " IREE_EXT_OPERANDS " body -> R", 1, WITH_BODY, .lower = lower_sort},
    {"iree_linalg_ext.topk",        ALONG IREE_EXT_OPERANDS " body -> R",                                3, WITH_BODY, .lower = lower_topk},
    {"iree_linalg_ext.arg_compare", ALONG IREE_EXT_OPERANDS " ?index_base ( % : T ) ; body -> R",        3, WITH_BODY, .lower = lower_arg_compare},
    {"iree_linalg_ext.scan",        ALONG "inclusive ( =inclusive ) " IREE_EXT_OPERANDS " body -> R",    3, SITE_HAS_REGIONS, .lower = lower_scan},
    {0},
};
// clang-format on
