#include "fuzz/steps.h"

enum { MOST_RANK = 5 };

static irg_value resized(irg_draft *draft, irg_op op) {
  const irg_tensor *data = irg_draft_data(draft, op.operands[0]);
  return irg_draft_try(draft, op, irg_draft_open_type(draft, data->element, data->shape.rank));
}

static irg_value write_reshape(irg_draft *draft, irg_value x, const irg_shape *shape) {
  if (x == IRG_NO_VALUE) return x;
  return irg_draft_try(draft, (irg_op){IRG_OP_RESHAPE, IRG_OPERANDS(x)},
                       irg_draft_type(draft, irg_draft_data(draft, x)->element, shape));
}

irg_value irg_write_broadcast(irg_draft *draft, irg_value x, const irg_shape *shape,
                              const int64_t *dimensions) {
  if (x == IRG_NO_VALUE) return x;
  const irg_tensor *data = irg_draft_data(draft, x);
  irg_attribute list =
      irg_draft_list(draft, IRG_ATTR_BROADCAST_DIMENSIONS, dimensions, data->shape.rank);
  return irg_draft_try(draft,
                       (irg_op){IRG_OP_BROADCAST_IN_DIM, IRG_OPERANDS(x), IRG_ATTRIBUTES(list)},
                       irg_draft_type(draft, data->element, shape));
}

// The same elements, with their prime factors dealt out anew.
irg_value irg_write_regrouping(irg_draft *draft, irg_value x, int rank) {
  if (x == IRG_NO_VALUE) return x;
  irg_shape shape = {0};
  while (shape.rank < rank) irg_shape_append(&shape, 1);
  for (int64_t left = irg_draft_data(draft, x)->count, factor = 2; left > 1; factor++) {
    for (; left % factor == 0; left /= factor)
      shape.dims[irg_draft_between(draft, 0, rank - 1)] *= factor;
  }
  return write_reshape(draft, x, &shape);
}

static irg_value reshape(irg_draft *draft, irg_value x) {
  return irg_write_regrouping(draft, x, (int)irg_draft_between(draft, 1, 4));
}

static irg_value transposed(irg_draft *draft, irg_value x, const int64_t *order) {
  if (x == IRG_NO_VALUE) return x;
  irg_attribute permutation =
      irg_draft_list(draft, IRG_ATTR_PERMUTATION, order, irg_draft_data(draft, x)->shape.rank);
  return resized(draft, (irg_op){IRG_OP_TRANSPOSE, IRG_OPERANDS(x), IRG_ATTRIBUTES(permutation)});
}

static irg_value transpose(irg_draft *draft, irg_value x) {
  int64_t order[IRG_MAX_RANK];
  irg_random_permutation(&draft->random, order, irg_draft_data(draft, x)->shape.rank);
  return transposed(draft, x, order);
}

irg_value irg_write_operand(irg_draft *draft, irg_element element, const irg_shape *shape) {
  if (shape->rank < 2 || !irg_draft_one_in(draft, 3)) return irg_draft_fresh(draft, element, shape);
  int64_t order[IRG_MAX_RANK];
  irg_random_permutation(&draft->random, order, shape->rank);
  irg_shape stored = *shape;
  for (int d = 0; d < shape->rank; d++) stored.dims[order[d]] = shape->dims[d];
  return transposed(draft, irg_draft_fresh(draft, element, &stored), order);
}

static irg_value slice(irg_draft *draft, irg_value x) {
  const irg_shape *shape = &irg_draft_data(draft, x)->shape;
  int64_t starts[IRG_MAX_RANK];
  int64_t limits[IRG_MAX_RANK];
  int64_t strides[IRG_MAX_RANK];
  for (int d = 0; d < shape->rank; d++) {
    int64_t third = shape->dims[d] / 3;
    starts[d] = irg_draft_one_in(draft, 2) ? 0 : irg_draft_between(draft, 0, third);
    limits[d] =
        shape->dims[d] - (irg_draft_one_in(draft, 2) ? 0 : irg_draft_between(draft, 0, third));
    strides[d] = irg_draft_one_in(draft, 4) ? irg_draft_between(draft, 2, 3) : 1;
  }
  return resized(
      draft,
      (irg_op){IRG_OP_SLICE, IRG_OPERANDS(x),
               IRG_ATTRIBUTES(irg_draft_list(draft, IRG_ATTR_START_INDICES, starts, shape->rank),
                              irg_draft_list(draft, IRG_ATTR_LIMIT_INDICES, limits, shape->rank),
                              irg_draft_list(draft, IRG_ATTR_STRIDES, strides, shape->rank))});
}

static irg_value pad(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  int rank = data->shape.rank;
  int64_t amounts[3][IRG_MAX_RANK] = {{0}};
  for (int d = 0; d < rank; d++) {
    if (irg_draft_one_in(draft, 3)) continue;
    for (int side = 0; side < 2; side++)
      amounts[side][d] = irg_draft_between(draft, data->shape.dims[d] > 4 ? -2 : 0, 2);
    amounts[2][d] = irg_draft_one_in(draft, 6);
  }
  irg_value filler = irg_draft_one_in(draft, 2)
                         ? irg_draft_splat(draft, data->element, &(irg_shape){0}, 0)
                         : irg_draft_fresh(draft, data->element, &(irg_shape){0});
  return resized(
      draft,
      (irg_op){IRG_OP_PAD, IRG_OPERANDS(x, filler),
               IRG_ATTRIBUTES(irg_draft_list(draft, IRG_ATTR_PADDING_LOW, amounts[0], rank),
                              irg_draft_list(draft, IRG_ATTR_PADDING_HIGH, amounts[1], rank),
                              irg_draft_list(draft, IRG_ATTR_PADDING_INTERIOR, amounts[2], rank))});
}

static irg_value reverse(irg_draft *draft, irg_value x) {
  int rank = irg_draft_data(draft, x)->shape.rank;
  int64_t order[IRG_MAX_RANK];
  irg_random_permutation(&draft->random, order, rank);
  irg_attribute dimensions =
      irg_draft_list(draft, IRG_ATTR_DIMENSIONS, order, (int)irg_draft_between(draft, 1, rank));
  return irg_draft_like(draft,
                        (irg_op){IRG_OP_REVERSE, IRG_OPERANDS(x), IRG_ATTRIBUTES(dimensions)});
}

static irg_value concatenate(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  irg_shape shape = data->shape;
  int64_t along = irg_draft_between(draft, 0, shape.rank - 1);
  shape.dims[along] = irg_draft_size(draft, shape.dims[along]);
  irg_value parts[] = {x, irg_write_partner(draft, x), x};
  if (irg_draft_one_in(draft, 2)) parts[0] = irg_draft_fresh(draft, data->element, &shape);
  if (parts[0] == IRG_NO_VALUE) return IRG_NO_VALUE;
  irg_attribute dimension = irg_draft_number(draft, IRG_ATTR_DIMENSION, along);
  return resized(draft, (irg_op){IRG_OP_CONCATENATE, .operand_count = parts[0] == x ? 2 : 3,
                                 .operands = parts, IRG_ATTRIBUTES(dimension)});
}

static irg_value broadcast(irg_draft *draft, irg_value x) {
  const irg_shape *own = &irg_draft_data(draft, x)->shape;
  if (own->rank >= MOST_RANK) return IRG_NO_VALUE;
  int64_t added = irg_draft_between(draft, 0, own->rank);
  irg_shape shape = {.rank = own->rank + 1};
  int64_t dimensions[IRG_MAX_RANK];
  shape.dims[added] = irg_draft_size(draft, 2 * draft->most_elements / irg_shape_count(own) + 1);
  for (int d = 0; d < own->rank; d++) {
    dimensions[d] = d + (d >= added);
    shape.dims[dimensions[d]] = own->dims[d];
  }
  return irg_write_broadcast(draft, x, &shape, dimensions);
}

// Simplifiers merge such chains, and must get each offset right.
irg_value irg_write_movement(irg_draft *draft, irg_value x) {
  static irg_step_writer *const moves[] = {reshape, reshape,     transpose, transpose,
                                           slice,   slice,       pad,       pad,
                                           reverse, concatenate, broadcast};
  irg_value last = x;
  for (int64_t left = irg_draft_between(draft, 1, 3); left > 0; left--) {
    irg_step_writer *move = IRG_DRAFT_PICK(draft, moves);
    irg_value next =
        irg_draft_data(draft, last)->shape.rank ? move(draft, last) : broadcast(draft, last);
    if (next != IRG_NO_VALUE) last = next;
  }
  return last == x ? IRG_NO_VALUE : last;
}

static irg_element draw_index_element(irg_draft *draft) {
  static const irg_element elements[] = {IRG_I32, IRG_I32, IRG_I32, IRG_I64,
                                         IRG_U32, IRG_I16, IRG_U8};
  return IRG_DRAFT_PICK(draft, elements);
}

// Now and then one is out of range, which StableHLO defines.
static irg_value indices_up_to(irg_draft *draft, irg_element element, const irg_shape *shape,
                               int64_t last) {
  int64_t beyond = irg_draft_one_in(draft, 6) ? 2 : 0;
  return irg_draft_indices(draft, element, shape,
                           irg_element_is(element, IRG_KIND_SIGNED) ? -beyond : 0,
                           IRG_MIN(last + beyond, (int64_t)(irg_element_max(element) >> 1)));
}

static irg_value window_at_offsets(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  irg_shape window = data->shape;
  bool updates = irg_draft_one_in(draft, 2);
  irg_element index = draw_index_element(draft);
  irg_value operands[2 + IRG_MAX_RANK] = {x};
  for (int d = 0; d < window.rank; d++) {
    if (!irg_draft_one_in(draft, 3)) window.dims[d] = irg_draft_between(draft, 1, window.dims[d]);
    operands[1 + updates + d] =
        indices_up_to(draft, index, &(irg_shape){0}, data->shape.dims[d] - window.dims[d]);
  }
  irg_op op = {IRG_OP_DYNAMIC_UPDATE_SLICE, .operand_count = 1 + updates + window.rank,
               .operands = operands};
  irg_attribute sizes = irg_draft_list(draft, IRG_ATTR_SLICE_SIZES, window.dims, window.rank);
  if (updates) {
    operands[1] = irg_draft_fresh(draft, data->element, &window);
  } else {
    op = (irg_op){IRG_OP_DYNAMIC_SLICE, .operand_count = op.operand_count, .attribute_count = 1,
                  .operands = operands, .attributes = &sizes};
  }
  return resized(draft, op);
}

// Rows along one dimension, picked by a vector of indices, which comes first in the result.
typedef struct {
  int64_t along;
  irg_value indices;
  irg_shape shape;               // Of those rows together.
  int64_t others[IRG_MAX_RANK];  // Where the other dimensions are in that.
} row_choice;

static row_choice choose_rows(irg_draft *draft, const irg_tensor *data) {
  row_choice self = {.along = irg_draft_between(draft, 0, data->shape.rank - 1)};
  int64_t length = data->shape.dims[self.along];
  irg_shape_append(&self.shape, irg_draft_size(draft, 2 * length));
  self.indices = indices_up_to(draft, draw_index_element(draft),
                               &(irg_shape){2, {self.shape.dims[0], 1}}, length - 1);
  for (int d = 0; d < data->shape.rank; d++) {
    if (d == self.along) continue;
    self.others[self.shape.rank - 1] = self.shape.rank;
    irg_shape_append(&self.shape, data->shape.dims[d]);
  }
  return self;
}

irg_value irg_write_indexing(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  int rank = data->shape.rank;
  if (rank == 0) return IRG_NO_VALUE;
  if (!irg_draft_one_in(draft, 3)) return window_at_offsets(draft, x);
  row_choice rows = choose_rows(draft, data);
  irg_shape sizes = data->shape;
  sizes.dims[rows.along] = 1;
  return resized(
      draft,
      (irg_op){IRG_OP_GATHER, IRG_OPERANDS(x, rows.indices),
               IRG_ATTRIBUTES(irg_draft_list(draft, IRG_ATTR_OFFSET_DIMS, rows.others, rank - 1),
                              irg_draft_list(draft, IRG_ATTR_COLLAPSED_SLICE_DIMS, &rows.along, 1),
                              irg_draft_list(draft, IRG_ATTR_START_INDEX_MAP, &rows.along, 1),
                              irg_draft_number(draft, IRG_ATTR_INDEX_VECTOR_DIM, 1),
                              irg_draft_list(draft, IRG_ATTR_SLICE_SIZES, sizes.dims, rank))});
}

irg_value irg_write_scatter(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  if (data->shape.rank == 0) return IRG_NO_VALUE;
  row_choice rows = choose_rows(draft, data);
  irg_value updates = irg_draft_fresh(draft, data->element, &rows.shape);
  irg_region body =
      irg_draft_combiner(draft, irg_draw_combination(draft, data->element), data->element);
  return irg_draft_like(
      draft, (irg_op){IRG_OP_SCATTER, IRG_OPERANDS(x, rows.indices, updates),
                      IRG_ATTRIBUTES(
                          irg_draft_list(draft, IRG_ATTR_UPDATE_WINDOW_DIMS, rows.others,
                                         data->shape.rank - 1),
                          irg_draft_list(draft, IRG_ATTR_INSERTED_WINDOW_DIMS, &rows.along, 1),
                          irg_draft_list(draft, IRG_ATTR_SCATTER_DIMS_TO_OPERAND, &rows.along, 1),
                          irg_draft_number(draft, IRG_ATTR_INDEX_VECTOR_DIM, 1)),
                      .region_count = 1, .regions = &body});
}
