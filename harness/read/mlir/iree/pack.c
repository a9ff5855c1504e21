// Packing cuts dimensions into tiles and moves the tiles' insides to the end. Unpacking undoes it.
#include "read/mlir/iree/iree.h"

typedef struct {
  bool is_padded;
  site_extents
      split;  // Each plain dimension as its number of tiles and, if it has them, their size.
  site_extents whole;           // The plain sizes, rounded up to whole tiles.
  int64_t order[IRG_MAX_RANK];  // The dimension of `split` that each packed one is.
} tiling;

static bool are_dimensions(irg_list list, int rank) {
  for (int i = 0; i < list.count; i++)
    IRG_TRY(list.items[i] >= 0 && list.items[i] < rank && irg_list_find(list, list.items[i]) == i);
  return true;
}

static int count_dynamic_tiles(const mlir_site *site) {
  int count = 0;
  for (const mlir_attribute *list = site->op->attributes.first; list; list = list->next) {
    if (!irg_view_is(list->name, "static_inner_tiles")) continue;
    for (const mlir_attribute *tile = list->first; tile; tile = tile->next)
      count += irg_view_starts_with(tile->text, "-");
  }
  return count;
}

static bool take_tiling(mlir_site *site, irg_value plain, irg_value packed, tiling *self) {
  irg_list tiled;
  irg_list outer;
  site_extents tiles;
  site_extents sizes = site_sizes(site, packed);
  int rank = site_shape(site, plain)->rank;
  // A padding value comes before the tiles' sizes.
  int next = site->operand_count - count_dynamic_tiles(site);
  SITE_REQUIRE(next == 2 || next == 3, "needs an operand for each dynamic tile size");
  *self = (tiling){.is_padded = next == 3, .whole.count = rank};
  IRG_TRY(site_take_list(site, "inner_dims_pos", &tiled) &&
          site_take_list(site, "outer_dims_perm", &outer) &&
          site_take_extents(site, "static_inner_tiles", &next, &tiles));
  SITE_REQUIRE(are_dimensions(tiled, rank) && tiles.count == tiled.count &&
                   sizes.count == rank + tiled.count && are_dimensions(outer, rank) &&
                   (outer.count == 0 || outer.count == rank),
               "the tiles and the permutation do not fit the ranks");

  for (int d = 0; d < rank; d++) {
    int place = outer.count ? irg_list_find(outer, d) : d;
    int tile = irg_list_find(tiled, d);
    self->order[place] = self->split.count;
    self->whole.items[d] = self->split.items[self->split.count++] = sizes.items[place];
    if (tile < 0) continue;
    self->order[rank + tile] = self->split.count;
    self->split.items[self->split.count++] = tiles.items[tile];
    self->whole.items[d] =
        site_combine(site, IRG_OP_MULTIPLY, sizes.items[place], tiles.items[tile]);
  }
  return true;
}

static bool lower_pack(mlir_site *site) {
  irg_value tensor = site->operands[0];
  tiling self;
  IRG_TRY(take_tiling(site, tensor, site->operands[1], &self));
  if (self.is_padded) {
    site_extents none = iree_repeated(self.whole.count, 0);
    site_extents high = site_sizes(site, tensor);
    for (int d = 0; d < high.count; d++)
      high.items[d] = site_combine(site, IRG_OP_SUBTRACT, self.whole.items[d], high.items[d]);
    tensor = iree_pad(site, tensor, site->operands[2], &none, &high, &none);
  }
  return site_give(site, site_transpose(site, site_reshape(site, tensor, &self.split), self.order));
}

static bool lower_unpack(mlir_site *site) {
  tiling self;
  IRG_TRY(take_tiling(site, site->operands[1], site->operands[0], &self));
  int64_t inverse[IRG_MAX_RANK] = {0};
  for (int d = 0; d < self.split.count; d++) inverse[self.order[d]] = d;
  irg_value whole =
      site_reshape(site, site_transpose(site, site->operands[0], inverse), &self.whole);
  site_extents sizes = site_sizes(site, site->operands[1]);
  site_extents none = iree_repeated(sizes.count, 0);
  site_extents ones = iree_repeated(sizes.count, 1);
  return site_give(site, iree_slice(site, whole, &none, &sizes, &ones));
}

// The pretty form names the destination last, and the generic form second.
static bool lower_either(mlir_site *site) {
  irg_value *operands = site->op->operands.items;
  irg_value destination = site_last_operand(site);
  for (int i = site->operand_count - 1; i > 0 && site->op->is_pretty; i--)
    operands[i] = i > 1 ? operands[i - 1] : destination;
  return site->row->variant ? lower_unpack(site) : lower_pack(site);
}

#define TILING_SYNTAX                                                                     \
  "?outer_dims_perm = =outer_dims_perm ; inner_dims_pos = =inner_dims_pos inner_tiles = " \
  "[]static_inner_tiles into % {} : T0 -> R"

const mlir_row iree_pack_ops[] = {
    {"linalg.pack tensor.pack", "% ?padding_value ( % : T ) ; " TILING_SYNTAX, 2,
     SITE_VARIADIC | SITE_DECLARES_RESULT, lower_either, .variant = false},
    {"linalg.unpack tensor.unpack", "% " TILING_SYNTAX, 2, SITE_VARIADIC | SITE_DECLARES_RESULT,
     lower_either, .variant = true},
    {0},
};
