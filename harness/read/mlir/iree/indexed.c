// iree_linalg_ext's scatter and gather. Both pair a batch of slices with places in a larger tensor.
#include "read/mlir/iree/iree.h"

typedef struct {
  irg_list map;  // The large tensor's dimension for each component of an index.
  int rank;      // The large tensor's.
  int batch_rank, slice_rank;
  irg_value indices;
  const irg_value *mask;  // Or NULL.
} indexing;

// Indices of one component may lack their last dimension. At first, a slice could have any rank.
static bool read_indexing(mlir_site *site, irg_value large, irg_value slices, indexing *self) {
  SITE_REQUIRE(site->operand_count <= 4, "takes data, indices, perhaps a mask, and an output");
  *self = (indexing){.rank = site_shape(site, large)->rank,
                     .indices = site->operands[1],
                     .mask = site->operand_count == 4 ? &site->operands[2] : NULL};
  IRG_TRY(site_take_list(site, "dimension_map", &self->map));
  int indices_rank = site_shape(site, self->indices)->rank;
  int slices_rank = site_shape(site, slices)->rank;
  bool is_bare = self->map.count == 1 && slices_rank - (self->rank - 1) == indices_rank;
  self->batch_rank = indices_rank - !is_bare;
  self->slice_rank = slices_rank - self->batch_rank;
  SITE_REQUIRE(self->batch_rank >= 0 && self->slice_rank >= 0 && self->slice_rank <= self->rank &&
                   (!self->mask || site_shape(site, *self->mask)->rank == self->batch_rank),
               "its operands' ranks do not fit");
  for (int i = 0; i < self->map.count; i++) {
    SITE_REQUIRE(self->map.items[i] >= 0 && self->map.items[i] < self->rank,
                 "dimension_map must hold dimensions below %d", self->rank);
  }
  return true;
}

static irg_attribute range(mlir_site *site, irg_key key, int first, int count) {
  int64_t items[IRG_MAX_RANK];
  for (int i = 0; i < count; i++) items[i] = first + i;
  return site_list(site, key, items, count);
}

// StableHLO leaves out an update that is out of bounds.
static irg_value mask_indices(mlir_site *site, const indexing *form) {
  site_extents sizes = site_sizes(site, form->indices);
  irg_list batch = range(site, IRG_ATTR_DIMENSIONS, 0, form->batch_rank).list;
  irg_value keeps = site_broadcast(site, site_convert(site, *form->mask, IRG_BOOL), batch, &sizes);
  return site_select(site, keeps, form->indices, site_like(site, form->indices, -1));
}

static bool lower_scatter(mlir_site *site) {
  irg_value updates = site->operands[0];
  irg_value original = site_last_operand(site);
  indexing form;
  int64_t are_unique = true;
  IRG_TRY(read_indexing(site, original, updates, &form) &&
          site_take_flag(site, "unique_indices", &are_unique));
  SITE_REQUIRE(site->op->regions.count == 1, "takes one region");
  are_unique &= !form.mask;
  const irg_value operands[] = {original, form.mask ? mask_indices(site, &form) : form.indices,
                                updates};
  for (int i = 0; i < 2; i++) IRG_PUSH(site->nest.operands, original);
  const irg_value *parameters = iree_open_body(site);
  irg_value combined = parameters[0];
  bool ok = iree_inline(site, site->op->regions.items, SITE_VALUES(parameters[1], parameters[0]),
                        NULL, &combined, 1);
  irg_region body = iree_close_body(site, parameters, &combined, 1);
  irg_attribute attributes[] = {
      range(site, IRG_ATTR_UPDATE_WINDOW_DIMS, form.batch_rank, form.slice_rank),
      range(site, IRG_ATTR_INSERTED_WINDOW_DIMS, 0, form.rank - form.slice_rank),
      site_list(site, IRG_ATTR_SCATTER_DIMS_TO_OPERAND, form.map.items, form.map.count),
      site_list(site, IRG_ATTR_INDEX_VECTOR_DIM, &(int64_t){form.batch_rank}, 1),
      site_list(site, IRG_ATTR_UNIQUE_INDICES, &are_unique, 1)};
  const irg_type *type = site_type(site, original);
  irg_op op = {IRG_OP_SCATTER,           .operand_count = 3,
               .result_count = 1,        .attribute_count = IRG_COUNT_OF(attributes),
               .region_count = 1,        .operands = operands,
               .attributes = attributes, .regions = &body};
  return ok && site_give_op(site, op, &type);
}

// Each element looks itself up, since StableHLO's gather cannot take slices of a dynamic size.
static bool lower_gather(mlir_site *site) {
  irg_value source = site->operands[0];
  irg_value output = site_last_operand(site);
  indexing form;
  IRG_TRY(read_indexing(site, source, output, &form));
  site->nest.loop_count = site_shape(site, output)->rank;
  irg_loop_set slice_loops = ~0U << form.batch_rank;
  for (int i = 0; i < form.map.count; i++) {
    IRG_PUSH(site->nest.operands, form.indices);
    for (int d = 0; d < form.batch_rank; d++) iree_add_row(site, d);
    if (site_shape(site, form.indices)->rank > form.batch_rank)
      iree_add_row(site, -1)[site->nest.loop_count] = i;
  }
  if (form.mask) iree_add_operand(site, *form.mask, slice_loops);
  iree_add_operand(site, output, 0);

  const irg_value *parameters = iree_open_body(site);
  irg_value place[IRG_MAX_RANK] = {0};
  int collapsed = form.rank - form.slice_rank;
  for (int d = 0; d < form.rank; d++) {
    place[d] = d < collapsed ? site_scalar(site, IRG_I64, 0)
                             : iree_loop_index(site, form.batch_rank + d - collapsed);
  }
  for (int i = 0; i < form.map.count; i++) {
    int64_t d = form.map.items[i];
    irg_value start = site_convert(site, parameters[i], IRG_I64);
    place[d] = d < collapsed ? start : site_binary(site, IRG_OP_ADD, start, place[d]);
  }
  irg_value element = iree_extract(site, source, place);
  if (form.mask) {
    const irg_value *rest = parameters + form.map.count;
    element = site_select(site, site_convert(site, rest[0], IRG_BOOL), element, rest[1]);
  }
  return iree_give_nest(site, iree_close_body(site, parameters, &element, 1));
}

// clang-format off
#define MAPPED "{} dimension_map = =dimension_map "

const mlir_row iree_indexed_ops[] = {
    {"iree_linalg_ext.scatter", MAPPED "unique_indices ( =unique_indices ) " IREE_EXT_OPERANDS " body -> R",
                                3, SITE_VARIADIC | SITE_HAS_REGIONS, .lower = lower_scatter},
    {"iree_linalg_ext.gather",  MAPPED IREE_EXT_OPERANDS " -> R", 3, SITE_VARIADIC, .lower = lower_gather},
    {0},
};
// clang-format on
