// The ops of tensor, flow.tensor and util that make tensors and change their shapes.
#include "read/mlir/iree/iree.h"

// Its elements are undefined. Zeros keep runs repeatable.
static bool lower_empty(mlir_site *site) {
  site_extents sizes;
  site_take(site, "static_sizes");
  return site_declared_sizes(site, 0, &sizes) &&
         site_give(site,
                   site_splat(site, site_scalar(site, site_declared(site)->element, 0), &sizes));
}

static bool lower_splat(mlir_site *site) {
  site_extents sizes;
  return site_declared_sizes(site, 1, &sizes) &&
         site_give(site, site_splat(site, site->operands[0], &sizes));
}

static bool lower_identity(mlir_site *site) { return site_give(site, site->operands[0]); }

static bool lower_rank(mlir_site *site) {
  return site_give(site, site_scalar(site, IRG_I64, site_shape(site, site->operands[0])->rank));
}

// Which dimension is asked for is a value, so the answer is chosen from them all.
static bool lower_dim(mlir_site *site) {
  site_extents sizes = site_sizes(site, site->operands[0]);
  SITE_REQUIRE(sizes.count > 0, "a tensor of rank 0 has no dimension");
  irg_value size = site_extent_value(site, sizes.items[0]);
  for (int d = 1; d < sizes.count; d++) {
    irg_value is_it = site_compare(site, IRG_EQ, site->operands[1], site_scalar(site, IRG_I64, d));
    size = site_select(site, is_it, site_extent_value(site, sizes.items[d]), size);
  }
  return site_give(site, size);
}

static irg_value concatenate(mlir_site *site, const irg_value *parts, int count, int dimension,
                             const irg_type *type) {
  irg_attribute attributes[2] = {site_list(site, IRG_ATTR_DIMENSION, &(int64_t){dimension}, 1)};
  return site_emit(site, IRG_OP_CONCATENATE, parts, count, attributes, type);
}

static bool lower_concat(mlir_site *site) {
  int dimension = 0;
  return site_take_below(site, "dim", site_declared(site)->shape.rank, &dimension) &&
         site_give(site, concatenate(site, site->operands, site->operand_count, dimension,
                                     site_declared(site)));
}

static bool lower_from_elements(mlir_site *site) {
  site_extents sizes;
  IRG_TRY(site_declared_sizes(site, site->operand_count, &sizes));
  irg_value *parts = iree_value_array(site, site->operand_count);
  site_extents single = iree_repeated(1, 1);
  for (int i = 0; i < site->operand_count; i++)
    parts[i] = site_reshape(site, site->operands[i], &single);
  const irg_type *row =
      site_type_of(site, site_declared(site)->element, &(irg_shape){1, {site->operand_count}});
  return site_give(
      site, site_reshape(site, concatenate(site, parts, site->operand_count, 0, row), &sizes));
}

static bool lower_generate(mlir_site *site) {
  SITE_REQUIRE(site->op->regions.count == 1, "takes one region");
  IRG_TRY(lower_empty(site));
  irg_value initial = site->results->items[--site->results->count];
  int rank = site->nest.loop_count = site_shape(site, initial)->rank;
  iree_add_operand(site, initial, 0);
  irg_value *parameters = iree_open_body(site);
  irg_value indices[IRG_MAX_RANK];
  irg_value element = parameters[0];
  for (int d = 0; d < rank; d++) indices[d] = iree_loop_index(site, d);
  bool ok = iree_inline(site, site->op->regions.items, indices, rank, NULL, &element, 1);
  irg_region body = iree_close_body(site, parameters, &element, 1);
  return ok && iree_give_nest(site, body);
}

// Each dimension of the narrow shape stands for the wide one's from its end in `ends` back to the
// end before.
static bool take_groups(mlir_site *site, int narrow_rank, int wide_rank, int *out_ends) {
  const mlir_attribute *groups = site_take(site, "reassociation");
  SITE_REQUIRE(groups && groups->kind == MLIR_LIST, "needs a reassociation");
  int count = 0;
  int next = 0;
  for (const mlir_attribute *group = groups->first; group; group = group->next) {
    for (const mlir_attribute *item = group->first; item; item = item->next, next++) {
      int64_t dimension = 0;
      IRG_TRY(mlir_read_integer(site->parser, item, &dimension));
      SITE_REQUIRE(dimension == next, "the reassociation must list the dimensions in order");
    }
    SITE_REQUIRE(count < narrow_rank, "the reassociation has too many groups");
    out_ends[count++] = next;
  }
  SITE_REQUIRE(count == narrow_rank && (next == wide_rank || count == 0),
               "the reassociation does not fit the ranks");
  return true;
}

static bool lower_collapse(mlir_site *site) {
  const irg_shape *declared = &site_declared(site)->shape;
  site_extents wide = site_sizes(site, site->operands[0]);
  site_extents sizes = iree_repeated(declared->rank, 1);
  int ends[IRG_MAX_RANK] = {0};
  IRG_TRY(take_groups(site, sizes.count, wide.count, ends));
  for (int group = 0, d = 0; group < sizes.count; group++) {
    for (; d < ends[group]; d++)
      sizes.items[group] = site_combine(site, IRG_OP_MULTIPLY, sizes.items[group], wide.items[d]);
  }
  return site_give(site, site_reshape(site, site->operands[0], &sizes));
}

// Before `output_shape`, a group had at most one dynamic size, which takes what the others leave.
static bool infer_expansion(mlir_site *site, const int *ends, site_extents *sizes) {
  const irg_shape *declared = &site_declared(site)->shape;
  *sizes = iree_repeated(declared->rank, 1);
  for (int group = 0, d = 0; group < site_shape(site, site->operands[0])->rank; group++) {
    site_extent others = site_known(1);
    int open = -1;
    for (; d < ends[group]; d++) {
      if (declared->dims[d] == IRG_DYNAMIC) {
        SITE_REQUIRE(open < 0, "needs an output_shape for two dynamic sizes in one group");
        open = d;
      } else {
        sizes->items[d] = site_known(declared->dims[d]);
        others = site_combine(site, IRG_OP_MULTIPLY, others, sizes->items[d]);
      }
    }
    if (open < 0) continue;
    sizes->items[open] =
        site_combine(site, IRG_OP_DIVIDE, site_size(site, site->operands[0], group), others);
  }
  return true;
}

static bool lower_expand(mlir_site *site) {
  int ends[IRG_MAX_RANK] = {0};
  site_extents sizes;
  IRG_TRY(take_groups(site, site_shape(site, site->operands[0])->rank,
                      site_declared(site)->shape.rank, ends) &&
          site_take_extents(site, "static_output_shape", &(int){1}, &sizes));
  if (sizes.count == 0) IRG_TRY(infer_expansion(site, ends, &sizes));
  return site_give(site, site_reshape(site, site->operands[0], &sizes));
}

static bool lower_reshape(mlir_site *site) {
  return site_give(
      site, site_emit(site, IRG_OP_DYNAMIC_RESHAPE, site->operands, 2, NULL, site_declared(site)));
}

static site_extent element_count(mlir_site *site, const site_extents *sizes) {
  site_extent count = site_known(1);
  for (int d = 0; d < sizes->count; d++)
    count = site_combine(site, IRG_OP_MULTIPLY, count, sizes->items[d]);
  return count;
}

// A row of two parts for each complex number.
static irg_value split_parts(mlir_site *site, irg_value numbers) {
  site_extents sizes = site_sizes(site, numbers);
  site_extents column = {2, {element_count(site, &sizes), site_known(1)}};
  irg_shape shape = site_extents_shape(&column);
  irg_element part = irg_element_part(site_element(site, numbers));
  numbers = site_reshape(site, numbers, &column);
  irg_value parts[2];
  for (int i = 0; i < 2; i++) {
    parts[i] = site_emit(site, i ? IRG_OP_IMAG : IRG_OP_REAL, &numbers, 1, NULL,
                         site_type_of(site, part, &shape));
  }
  shape.dims[1] = 2;
  return concatenate(site, parts, 2, 1, site_type_of(site, part, &shape));
}

static bool reinterpret_as_complex(mlir_site *site, irg_value bits, irg_element to,
                                   const site_extents *sizes, irg_value *out_result) {
  site_extents rows = {2, {element_count(site, sizes), site_known(2)}};
  IRG_TRY(iree_reinterpret(site, bits, irg_element_part(to), &rows, &bits));
  site_extents ones = iree_repeated(2, 1);
  rows.items[1] = site_known(1);
  irg_value parts[2];
  for (int i = 0; i < 2; i++) {
    site_extents start = {2, {site_known(0), site_known(i)}};
    parts[i] = site_reshape(site, iree_slice(site, bits, &start, &rows, &ones), sizes);
  }
  *out_result = site_emit(site, IRG_OP_COMPLEX, parts, 2, NULL,
                          site_type_of(site, to, site_shape(site, parts[0])));
  return true;
}

bool iree_reinterpret(mlir_site *site, irg_value bits, irg_element to, const site_extents *sizes,
                      irg_value *out_result) {
  if (irg_element_is(to, IRG_KIND_COMPLEX))
    return reinterpret_as_complex(site, bits, to, sizes, out_result);
  if (irg_element_is(site_element(site, bits), IRG_KIND_COMPLEX)) bits = split_parts(site, bits);
  irg_element from = site_element(site, bits);
  int from_bits = irg_elements[from].bits;
  int to_bits = irg_elements[to].bits;
  SITE_SUPPORT(IRG_MAX(from_bits, to_bits) % IRG_MIN(from_bits, to_bits) == 0,
               "from %s to %s is not supported", irg_element_name(from), irg_element_name(to));
  site_extents source = site_sizes(site, bits);
  site_extents wide = {1, {element_count(site, from_bits > to_bits ? &source : sizes)}};
  site_extents narrow = {
      1 + (from_bits != to_bits),
      {wide.items[0], site_known(IRG_MAX(from_bits, to_bits) / IRG_MIN(from_bits, to_bits))}};
  bits = site_reshape(site, bits, from_bits > to_bits ? &wide : &narrow);
  irg_shape shape = site_extents_shape(from_bits > to_bits ? &narrow : &wide);
  bits = site_emit(site, IRG_OP_BITCAST_CONVERT, &bits, 1, NULL, site_type_of(site, to, &shape));
  *out_result = site_reshape(site, bits, sizes);
  return true;
}

static bool lower_tie(mlir_site *site) {
  iree_tie_sizes(site);
  return lower_identity(site);
}

static bool lower_reinterpret(mlir_site *site) {
  site_extents sizes;
  IRG_TRY(site_declared_sizes(site, 1, &sizes));
  iree_tie_sizes(site);
  irg_value bits = site->operands[0];
  irg_element to = site_declared(site)->element;
  if (site_element(site, bits) == to) return site_give(site, site_reshape(site, bits, &sizes));
  SITE_REQUIRE(site->row->opcode == IRG_OP_BITCAST_CONVERT, "cannot change the element type");
  return iree_reinterpret(site, bits, to, &sizes, &bits) && site_give(site, bits);
}

// clang-format off
#define SHAPED (SITE_DECLARES_RESULT | SITE_VARIADIC)
#define RESHAPE_SYNTAX "% : T0 D -> R D {} ?attributes {} ;"

const mlir_row iree_tensor_ops[] = {
    {"tensor.empty",         "( %* ) {} : R",              0, SHAPED, .lower = lower_empty},
    {"linalg.init_tensor",   "[]static_sizes {} : R",      0, SHAPED, .lower = lower_empty},
    {"flow.tensor.empty",    ": R D {}",                   0, SHAPED, .lower = lower_empty},
    {"tensor.splat",         "% ?[ %* ] ; {} : R",         1, SHAPED, .lower = lower_splat},
    {"flow.tensor.splat",    "% : R D {}",                 1, SHAPED, .lower = lower_splat},
    {"tensor.from_elements", "%* {} : R",                  1, SHAPED, .lower = lower_from_elements},
    {"tensor.generate",      "%* body {} : R",             0, SHAPED | SITE_HAS_REGIONS, .lower = lower_generate},
    {"tensor.rank",          "% {} : T0",                  1, .lower = lower_rank},
    {"tensor.dim",           "{} % , % : T0",              2, .lower = lower_dim},
    {"tensor.concat",        "dim ( =dim ) %* {} : ( T ) -> R", 1, SHAPED, .lower = lower_concat},
    {"tensor.reshape",       "% ( % ) {} : ( T ) -> R",    2, SITE_DECLARES_RESULT, .lower = lower_reshape},
    {"tensor.collapse_shape", "% =reassociation {} : T0 into R", 1, SITE_DECLARES_RESULT, .lower = lower_collapse},
    {"tensor.expand_shape",  "% =reassociation ?output_shape []static_output_shape ; {} : T0 into R",
                                                           1, SHAPED, .lower = lower_expand},
    {"flow.tensor.reshape",  RESHAPE_SYNTAX,               1, SHAPED, lower_reinterpret, .opcode = IRG_OP_RESHAPE},
    {"flow.tensor.bitcast iree_tensor_ext.bitcast", RESHAPE_SYNTAX,
                                                           1, SHAPED, lower_reinterpret, .opcode = IRG_OP_BITCAST_CONVERT},
    {"flow.tensor.clone flow.tensor.tie_shape flow.dispatch.tie_shape",
                             "% {} : T0 D {}", 1, SITE_VARIADIC, .lower = lower_tie},
    {"iree_tensor_ext.compute_barrier.start iree_tensor_ext.compute_barrier.end",
                             "% : T0 d -> _ d {}",         1, SITE_VARIADIC, .lower = lower_identity},
    {"iree_tensor_ext.dispatch.workload.ordinal flow.dispatch.workload.ordinal",
                             "% , =_ordinal {} : T0",      1, .lower = lower_identity},
    {"flow.tensor.transfer", "% : T0 d to =target {}",     1, SITE_VARIADIC, .lower = lower_identity},
    {"flow.tensor.barrier",  "% : T0 d on =target {}",     1, SITE_VARIADIC, .lower = lower_identity},
    {0},
};
// clang-format on
