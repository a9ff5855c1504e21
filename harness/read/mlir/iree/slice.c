// The ops of tensor and flow.tensor that read and write parts of tensors. MLIR leaves a part that
// is out of bounds undefined; here it moves to where it fits, as in StableHLO.
#include "read/mlir/iree/iree.h"

site_extents iree_repeated(int count, int64_t number) {
  site_extents extents = {.count = count};
  for (int i = 0; i < count; i++) extents.items[i] = site_known(number);
  return extents;
}

static site_extents of_operands(const irg_value *values, int count) {
  site_extents extents = {.count = count};
  for (int i = 0; i < count; i++) extents.items[i] = site_unknown(values[i]);
  return extents;
}

static irg_attribute known_list(mlir_site *site, irg_key key, const site_extents *extents) {
  int64_t items[IRG_MAX_RANK];
  for (int i = 0; i < extents->count; i++) items[i] = extents->items[i].known;
  return site_list(site, key, items, extents->count);
}

static site_extents each(mlir_site *site, irg_opcode opcode, const site_extents *a,
                         const site_extents *b) {
  site_extents result = {.count = a->count};
  for (int i = 0; i < a->count; i++)
    result.items[i] = site_combine(site, opcode, a->items[i], b->items[i]);
  return result;
}

static bool are_all(const site_extents *extents, int64_t number) {
  for (int i = 0; i < extents->count; i++) IRG_TRY(extents->items[i].known == number);
  return true;
}

// From the first to the last of `sizes` elements with `gaps` between them.
static site_extents spans(mlir_site *site, const site_extents *sizes, const site_extents *gaps) {
  site_extents result = *sizes;
  for (int i = 0; i < sizes->count; i++) {
    if (sizes->items[i].known == 0 || gaps->items[i].known == 0) continue;
    site_extent steps = site_combine(site, IRG_OP_SUBTRACT, sizes->items[i], site_known(1));
    if (steps.known == SITE_UNKNOWN)
      steps.value = site_binary(site, IRG_OP_MAXIMUM, steps.value, site_like(site, steps.value, 0));
    result.items[i] = site_combine(site, IRG_OP_ADD, sizes->items[i],
                                   site_combine(site, IRG_OP_MULTIPLY, steps, gaps->items[i]));
  }
  return result;
}

static site_extents gaps_of(mlir_site *site, const site_extents *strides) {
  site_extents ones = iree_repeated(strides->count, 1);
  return each(site, IRG_OP_SUBTRACT, strides, &ones);
}

// An op that has three lists as attributes, or its twin that has them as its last operands.
static irg_value emit_with_lists(mlir_site *site, const irg_opcode opcodes[2],
                                 const irg_key keys[3], const site_extents *const lists[3],
                                 const irg_value *operands, int count, const site_extents *sizes) {
  bool are_known = true;
  for (int i = 0; i < 3; i++) are_known &= site_extents_are_known(lists[i]);
  irg_attribute attributes[4] = {0};
  irg_value all[5] = {operands[0], operands[count - 1]};
  for (int i = 0; i < 3; i++) {
    if (are_known) {
      attributes[i] = known_list(site, keys[i], lists[i]);
    } else {
      all[count++] = site_extents_vector(site, lists[i]);
    }
  }
  irg_shape shape = site_extents_shape(sizes);
  return site_emit(site, opcodes[!are_known], all, count, attributes,
                   site_type_of(site, site_element(site, operands[0]), &shape));
}

// `update` is NULL for a dynamic_slice of these sizes.
static irg_value emit_at(mlir_site *site, irg_value tensor, const irg_value *update,
                         const site_extents *offsets, const site_extents *sizes) {
  irg_value operands[2 + IRG_MAX_RANK] = {tensor, update ? *update : 0};
  int count = update ? 2 : 1;
  for (int d = 0; d < offsets->count; d++)
    operands[count++] = site_extent_value(site, offsets->items[d]);
  if (update)
    return site_emit(site, IRG_OP_DYNAMIC_UPDATE_SLICE, operands, count, NULL,
                     site_type(site, tensor));
  irg_attribute attributes[2] = {known_list(site, IRG_ATTR_SLICE_SIZES, sizes)};
  irg_shape shape = site_extents_shape(sizes);
  return site_emit(site, IRG_OP_DYNAMIC_SLICE, operands, count, attributes,
                   site_type_of(site, site_element(site, tensor), &shape));
}

irg_value iree_slice(mlir_site *site, irg_value tensor, const site_extents *offsets,
                     const site_extents *sizes, const site_extents *strides) {
  if (sizes->count == 0) return tensor;
  site_extents gaps = gaps_of(site, strides);
  site_extents window = spans(site, sizes, &gaps);
  site_extents starts = *offsets;
  // With sizes that are known, the offsets may be computed as the program runs.
  if (!site_extents_are_known(offsets) && site_extents_are_known(&window)) {
    tensor = emit_at(site, tensor, NULL, offsets, &window);
    if (are_all(strides, 1)) return tensor;
    starts = iree_repeated(sizes->count, 0);
  }
  site_extents limits = each(site, IRG_OP_ADD, &starts, &window);
  return emit_with_lists(
      site, (irg_opcode[]){IRG_OP_SLICE, IRG_OP_REAL_DYNAMIC_SLICE},
      (irg_key[]){IRG_ATTR_START_INDICES, IRG_ATTR_LIMIT_INDICES, IRG_ATTR_STRIDES},
      (const site_extents *[]){&starts, &limits, strides}, &tensor, 1, sizes);
}

irg_value iree_pad(mlir_site *site, irg_value tensor, irg_value padding, const site_extents *low,
                   const site_extents *high, const site_extents *interior) {
  site_extents sizes = site_sizes(site, tensor);
  sizes = spans(site, &sizes, interior);
  sizes = each(site, IRG_OP_ADD, &sizes, low);
  sizes = each(site, IRG_OP_ADD, &sizes, high);
  return emit_with_lists(
      site, (irg_opcode[]){IRG_OP_PAD, IRG_OP_DYNAMIC_PAD},
      (irg_key[]){IRG_ATTR_PADDING_LOW, IRG_ATTR_PADDING_HIGH, IRG_ATTR_PADDING_INTERIOR},
      (const site_extents *[]){low, high, interior}, SITE_VALUES(tensor, padding), &sizes);
}

irg_value iree_extract(mlir_site *site, irg_value tensor, const irg_value *indices) {
  int rank = site_shape(site, tensor)->rank;
  site_extents offsets = of_operands(indices, rank);
  site_extents ones = iree_repeated(rank, 1);
  return site_reshape(site, iree_slice(site, tensor, &offsets, &ones, &ones), &(site_extents){0});
}

// With strides, the update is spread out and merged with what lies between its elements.
irg_value iree_insert(mlir_site *site, irg_value update, irg_value tensor,
                      const site_extents *offsets, const site_extents *sizes,
                      const site_extents *strides) {
  if (site_shape(site, update)->rank != sizes->count) update = site_reshape(site, update, sizes);
  if (!are_all(strides, 1)) {
    site_extents gaps = gaps_of(site, strides);
    site_extents window = spans(site, sizes, &gaps);
    site_extents none = iree_repeated(sizes->count, 0);
    site_extents ones = iree_repeated(sizes->count, 1);
    irg_value is_new = site_splat(site, site_scalar(site, IRG_BOOL, 1), sizes);
    is_new = iree_pad(site, is_new, site_scalar(site, IRG_BOOL, 0), &none, &none, &gaps);
    update = iree_pad(site, update, site_scalar(site, site_element(site, update), 0), &none, &none,
                      &gaps);
    update = site_select(site, is_new, update, iree_slice(site, tensor, offsets, &window, &ones));
  }
  return emit_at(site, tensor, &update, offsets, NULL);
}

// The last operands, but for `later` ones, as an index into `tensor`. `earlier` ones come before.
static bool find_index(mlir_site *site, irg_value tensor, int earlier, int later,
                       const irg_value **out_index) {
  int rank = site_shape(site, tensor)->rank;
  int first = site->operand_count - later - rank;
  bool may_have_sizes = irg_view_starts_with(site->op->name, "flow.") && !site->op->is_pretty;
  SITE_REQUIRE(first == earlier || (first > earlier && may_have_sizes),
               "needs an index for each of %d dimensions", rank);
  *out_index = site->operands + first;
  return true;
}

static bool lower_extract(mlir_site *site) {
  const irg_value *index = NULL;
  return find_index(site, site->operands[0], 1, 0, &index) &&
         site_give(site, iree_extract(site, site->operands[0], index));
}

static bool lower_insert(mlir_site *site) {
  irg_value tensor = site->operands[1];
  const irg_value *index = NULL;
  IRG_TRY(find_index(site, tensor, 2, 0, &index));
  site_extents offsets = of_operands(index, site_shape(site, tensor)->rank);
  site_extents ones = iree_repeated(offsets.count, 1);
  return site_give(site, iree_insert(site, site->operands[0], tensor, &offsets, &ones, &ones));
}

bool iree_take_window(mlir_site *site, int tensor, site_extents out_lists[3]) {
  static const char *const names[] = {"static_offsets", "static_sizes", "static_strides"};
  int next = tensor + 1;
  for (int i = 0; i < 3; i++) {
    IRG_TRY(site_take_extents(site, names[i], &next, &out_lists[i]));
    SITE_REQUIRE(out_lists[i].count == site_shape(site, site->operands[tensor])->rank,
                 "needs an offset, a size and a stride for each dimension");
  }
  return true;
}

irg_value iree_slice_as_declared(mlir_site *site, irg_value tensor, const site_extents lists[3]) {
  const site_extents *sizes = &lists[IREE_SIZES];
  irg_value slice = iree_slice(site, tensor, &lists[IREE_OFFSETS], sizes, &lists[IREE_STRIDES]);
  const irg_shape *declared = &site_declared(site)->shape;
  if (declared->rank == sizes->count) return slice;
  site_extents kept = {0};
  for (int d = 0; d < sizes->count; d++) {
    bool wants_one = kept.count < declared->rank && declared->dims[kept.count] == 1;
    if (sizes->items[d].known != 1 || wants_one) kept.items[kept.count++] = sizes->items[d];
  }
  return site_reshape(site, slice, &kept);
}

static bool lower_extract_slice(mlir_site *site) {
  site_extents lists[3];
  return iree_take_window(site, 0, lists) &&
         site_give(site, iree_slice_as_declared(site, site->operands[0], lists));
}

static bool lower_insert_slice(mlir_site *site) {
  site_extents lists[3];
  IRG_TRY(iree_take_window(site, 1, lists));
  const irg_shape *update = site_shape(site, site->operands[0]);
  irg_shape sizes = site_extents_shape(&lists[IREE_SIZES]);
  SITE_REQUIRE(update->rank < sizes.rank || irg_shapes_agree(update, &sizes),
               "the source does not have the sizes %s", irg_shape_label(&sizes).text);
  return site_give(site,
                   iree_insert(site, site->operands[0], site->operands[1], &lists[IREE_OFFSETS],
                               &lists[IREE_SIZES], &lists[IREE_STRIDES]));
}

static bool lower_flow_slice(mlir_site *site) {
  irg_value tensor = site->operands[0];
  int rank = site_shape(site, tensor)->rank;
  site_extents sizes;
  IRG_TRY(site_declared_sizes(site, 1, &sizes));
  SITE_REQUIRE(sizes.count == rank, "cannot change the rank");
  int later = rank;
  for (int d = 0; d < rank; d++) later += sizes.items[d].known == SITE_UNKNOWN;
  const irg_value *index = NULL;
  IRG_TRY(find_index(site, tensor, 1, later, &index));
  site_extents offsets = of_operands(index, rank);
  site_extents ones = iree_repeated(rank, 1);
  return site_give(site, iree_slice(site, tensor, &offsets, &sizes, &ones));
}

// The pretty form starts with the update. In the generic form only its sizes follow it.
static bool lower_flow_update(mlir_site *site) {
  bool is_pretty = site->op->is_pretty;
  irg_value tensor = site->operands[is_pretty];
  int rank = site_shape(site, tensor)->rank;
  int update = is_pretty ? 0 : site->operand_count - 1;
  while (update > 1 && site_shape(site, site->operands[update])->rank != rank) update--;
  const irg_value *index = NULL;
  IRG_TRY(find_index(site, tensor, 1 + is_pretty, is_pretty ? 1 : site->operand_count - update,
                     &index));
  site_extents offsets = of_operands(index, rank);
  return site_give(site, emit_at(site, tensor, &site->operands[update], &offsets, NULL));
}

static bool lower_pad(mlir_site *site) {
  irg_value tensor = site->operands[0];
  int rank = site_shape(site, tensor)->rank;
  int next = 1;
  site_extents low;
  site_extents high;
  IRG_TRY(site_take_extents(site, "static_low", &next, &low) &&
          site_take_extents(site, "static_high", &next, &high));
  SITE_REQUIRE(low.count == rank && high.count == rank && site->op->regions.count == 1,
               "needs a region, and a low and a high padding for each dimension");
  const irg_region *region = site->op->regions.items;
  for (int i = 0; i < region->parameter_count; i++) {
    SITE_SUPPORT(!iree_region_reads(region, region->parameters[i]),
                 "a padding that depends on the index is not supported");
  }
  irg_value padding = 0;
  IRG_TRY(
      iree_inline(site, region, region->parameters, region->parameter_count, NULL, &padding, 1));
  site_extents none = iree_repeated(rank, 0);
  return site_give(site, iree_pad(site, tensor, padding, &low, &high, &none));
}

// clang-format off
#define WINDOW_SYNTAX "[]static_offsets []static_sizes []static_strides {} : T0"
#define SHAPED (SITE_DECLARES_RESULT | SITE_VARIADIC)

const mlir_row iree_slice_ops[] = {
    {"tensor.extract",       "% [ %* ] {} : T0",                     1, SITE_VARIADIC, .lower = lower_extract},
    {"flow.tensor.load",     "% ?[ %* ] ; : T0 d {}",                1, SITE_VARIADIC, .lower = lower_extract},
    {"tensor.insert",        "% into % [ %* ] {} : T1",              2, SITE_VARIADIC, .lower = lower_insert},
    {"flow.tensor.store",    "% , % ?[ %* ] ; : T1 d {}",            2, SITE_VARIADIC, .lower = lower_insert},
    {"tensor.extract_slice", "% " WINDOW_SYNTAX " to R",             1, SHAPED,        .lower = lower_extract_slice},
    {"tensor.insert_slice",  "% into % " WINDOW_SYNTAX " into T1",   2, SITE_VARIADIC, .lower = lower_insert_slice},
    {"flow.tensor.slice",    "% [ %* for %* ] : T0 d -> R D {}",     1, SHAPED,        .lower = lower_flow_slice},
    {"flow.tensor.update",   "% , % [ %* ] : T0 d -> % as T1 d {}",  2, SITE_VARIADIC, .lower = lower_flow_update},
    {"tensor.pad linalg.pad_tensor", "% ?nofold ; low []static_low high []static_high body {} : T0 to R",
                                                                     1, SHAPED | SITE_HAS_REGIONS, .lower = lower_pad},
    {0},
};
// clang-format on
