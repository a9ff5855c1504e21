#include <math.h>

#include "fuzz/steps.h"
#include "tensor/access.h"

static const irg_shape scalar = {0};

irg_opcode irg_draw_combination(irg_draft *draft, irg_element element) {
  static const irg_opcode numeric[] = {IRG_OP_ADD,     IRG_OP_ADD,     IRG_OP_ADD,
                                       IRG_OP_MAXIMUM, IRG_OP_MINIMUM, IRG_OP_MULTIPLY};
  static const irg_opcode logical[] = {IRG_OP_AND, IRG_OP_OR, IRG_OP_XOR};
  bool is_logical = element == IRG_BOOL ||
                    (irg_element_is(element, IRG_KIND_INTEGER) && irg_draft_one_in(draft, 4));
  return is_logical ? IRG_DRAFT_PICK(draft, logical) : IRG_DRAFT_PICK(draft, numeric);
}

static irg_value identity_of(irg_draft *draft, irg_opcode opcode, irg_element element) {
  bool is_extreme = opcode == IRG_OP_MAXIMUM || opcode == IRG_OP_MINIMUM;
  if (!is_extreme)
    return irg_draft_splat(draft, element, &scalar,
                           (opcode == IRG_OP_MULTIPLY) - (opcode == IRG_OP_AND));
  if (irg_element_is(element, IRG_KIND_INEXACT))
    return irg_draft_splat(draft, element, &scalar,
                           opcode == IRG_OP_MAXIMUM ? -INFINITY : INFINITY);
  uint64_t extreme =
      opcode == IRG_OP_MAXIMUM ? (uint64_t)irg_element_min(element) : irg_element_max(element);
  irg_tensor *data = irg_tensor_new(element, &scalar, &(irg_error){0});
  if (data) irg_tensor_store_integers(data, 0, 1, &extreme);
  return irg_draft_constant_of(draft, data, &scalar);
}

// `is_reduced` is by dimension, and `out_kept` gets the others.
static irg_value reduce(irg_draft *draft, irg_value x, irg_opcode opcode, const bool *is_reduced,
                        int64_t *out_kept) {
  if (x == IRG_NO_VALUE) return x;
  const irg_tensor *data = irg_draft_data(draft, x);
  int64_t reduced[IRG_MAX_RANK];
  int count = 0;
  for (int d = 0; d < data->shape.rank; d++) {
    *(is_reduced[d] ? &reduced[count] : &out_kept[d - count]) = d;
    count += is_reduced[d];
  }
  irg_value initial = identity_of(draft, opcode, data->element);
  irg_region body = irg_draft_combiner(draft, opcode, data->element);
  irg_attribute dimensions = irg_draft_list(draft, IRG_ATTR_DIMENSIONS, reduced, count);
  return irg_draft_try(draft,
                       (irg_op){IRG_OP_REDUCE, IRG_OPERANDS(x, initial), IRG_ATTRIBUTES(dimensions),
                                .region_count = 1, .regions = &body},
                       irg_draft_open_type(draft, data->element, data->shape.rank - count));
}

static irg_value reduce_at_random(irg_draft *draft, irg_value x, int64_t *out_kept) {
  const irg_tensor *data = irg_draft_data(draft, x);
  if (data->shape.rank == 0) return IRG_NO_VALUE;
  bool is_reduced[IRG_MAX_RANK] = {0};
  for (int d = 0; d < data->shape.rank; d++) is_reduced[d] = irg_draft_one_in(draft, 5);
  is_reduced[irg_draft_between(draft, 0, data->shape.rank - 1)] = true;
  return reduce(draft, x, irg_draw_combination(draft, data->element), is_reduced, out_kept);
}

// A reduction of a broadcast, a pad or a transpose is where simplifiers change the arithmetic.
irg_value irg_write_reduction(irg_draft *draft, irg_value x) {
  irg_value moved = irg_draft_one_in(draft, 2) ? irg_write_movement(draft, x) : x;
  return reduce_at_random(draft, moved == IRG_NO_VALUE ? x : moved, (int64_t[IRG_MAX_RANK]){0});
}

irg_value irg_write_normalisation(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  int64_t kept[IRG_MAX_RANK];
  irg_value spread =
      irg_write_broadcast(draft, reduce_at_random(draft, x, kept), &data->shape, kept);
  return irg_write_op_on(draft, data->element == IRG_BOOL ? IRG_OP_XOR : IRG_OP_SUBTRACT, x,
                         spread);
}

typedef struct {
  int64_t sizes[IRG_MAX_RANK], strides[IRG_MAX_RANK], dilations[IRG_MAX_RANK];
  int64_t padding[2 * IRG_MAX_RANK];
} window;

// Pooling, or now and then a cumulative sum in either direction.
static window draw_window(irg_draft *draft, const int64_t *lengths, int count) {
  window self;
  for (size_t d = 0; d < (size_t)count; d++) {
    bool is_cumulative = lengths[d] <= 64 && irg_draft_one_in(draft, 8);
    self.sizes[d] =
        is_cumulative ? lengths[d] : irg_draft_between(draft, 1, IRG_MIN(lengths[d], 3));
    self.strides[d] = 1 + irg_draft_one_in(draft, 4);
    self.dilations[d] = 1 + (lengths[d] >= 2 * self.sizes[d] && irg_draft_one_in(draft, 6));
    int64_t *padding = &self.padding[2 * d];
    for (int side = 0; side < 2; side++)
      padding[side] = is_cumulative ? 0 : irg_draft_between(draft, 0, self.sizes[d] - 1);
    if (is_cumulative) padding[irg_draft_one_in(draft, 3)] = lengths[d] - 1;
  }
  return self;
}

static irg_attribute padding_of(irg_draft *draft, const window *self, int count) {
  irg_attribute padding = irg_draft_list(draft, IRG_ATTR_PADDING, self->padding, 2 * count);
  padding.columns = 2;
  return padding;
}

irg_value irg_write_window(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  int rank = data->shape.rank;
  if (rank == 0) return IRG_NO_VALUE;
  window shape = draw_window(draft, data->shape.dims, rank);
  bool is_gradient =
      irg_draft_one_in(draft, 4) && irg_draft_is_exact(draft, x) && data->element != IRG_BOOL;
  irg_opcode opcode = is_gradient ? IRG_OP_ADD : irg_draw_combination(draft, data->element);
  irg_value initial = identity_of(draft, opcode, data->element);
  irg_region regions[2] = {irg_draft_combiner(draft, opcode, data->element)};
  irg_attribute attributes[] = {
      irg_draft_list(draft, IRG_ATTR_WINDOW_DIMENSIONS, shape.sizes, rank),
      irg_draft_list(draft, IRG_ATTR_WINDOW_STRIDES, shape.strides, rank),
      padding_of(draft, &shape, rank),
      irg_draft_list(draft, IRG_ATTR_WINDOW_DILATIONS, shape.dilations, rank)};
  irg_op op = {
      IRG_OP_REDUCE_WINDOW,     IRG_OPERANDS(x, initial), .attribute_count = is_gradient ? 3 : 4,
      .attributes = attributes, .region_count = 1,        .regions = regions};
  irg_value pooled = irg_draft_try(draft, op, irg_draft_open_type(draft, data->element, rank));
  if (!is_gradient || pooled == IRG_NO_VALUE) return pooled;
  irg_value source = irg_draft_fresh(draft, data->element, &irg_draft_data(draft, pooled)->shape);
  regions[0] = irg_draft_comparator(draft, IRG_GE, &data->element, 1);
  regions[1] = irg_draft_combiner(draft, IRG_OP_ADD, data->element);
  return irg_draft_like(draft, (irg_op){IRG_OP_SELECT_AND_SCATTER, IRG_OPERANDS(x, source, initial),
                                        .attribute_count = 3, .attributes = attributes,
                                        .region_count = 2, .regions = regions});
}

irg_value irg_write_ordering(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  int rank = data->shape.rank;
  if (rank == 0 || !irg_draft_is_exact(draft, x)) return IRG_NO_VALUE;
  const irg_element elements[] = {data->element, IRG_I32};
  const irg_type *types[] = {irg_draft_open_type(draft, elements[0], rank),
                             irg_draft_open_type(draft, elements[1], rank)};
  irg_value first = IRG_NO_VALUE;
  int count = 2;
  if (irg_draft_one_in(draft, 3)) {
    irg_attribute k = irg_draft_number(draft, IRG_ATTR_K,
                                       irg_draft_between(draft, 1, data->shape.dims[rank - 1]));
    first = irg_draft_try_all(
        draft, (irg_op){IRG_OP_TOP_K, IRG_OPERANDS(x), IRG_ATTRIBUTES(k), .result_count = 2},
        types);
  } else {
    count = (int)irg_draft_between(draft, 1, 2);
    irg_value operands[] = {x, irg_draft_fresh(draft, IRG_I32, &data->shape)};
    irg_region less =
        irg_draft_comparator(draft, irg_draft_one_in(draft, 2) ? IRG_LT : IRG_GT, elements, count);
    irg_attribute dimension =
        irg_draft_number(draft, IRG_ATTR_DIMENSION, irg_draft_between(draft, 0, rank - 1));
    irg_op op = {IRG_OP_SORT,
                 .operand_count = count,
                 .result_count = count,
                 .operands = operands,
                 IRG_ATTRIBUTES(dimension, irg_draft_number(draft, IRG_ATTR_IS_STABLE, true)),
                 .region_count = 1,
                 .regions = &less};
    first = irg_draft_try_all(draft, op, types);
  }
  return first == IRG_NO_VALUE ? first : first + (irg_value)irg_draft_between(draft, 0, count - 1);
}

// ---- Products

static irg_value dot(irg_draft *draft, const irg_value factors[2], const int64_t along[2],
                     bool is_batched, irg_element element) {
  if (factors[0] == IRG_NO_VALUE || factors[1] == IRG_NO_VALUE) return IRG_NO_VALUE;
  int rank =
      irg_draft_data(draft, factors[0])->shape.rank + irg_draft_data(draft, factors[1])->shape.rank;
  return irg_draft_try(
      draft,
      (irg_op){
          IRG_OP_DOT_GENERAL, .operand_count = 2, .operands = factors,
          IRG_ATTRIBUTES(irg_draft_list(draft, IRG_ATTR_LHS_BATCHING, &(int64_t){0}, is_batched),
                         irg_draft_list(draft, IRG_ATTR_RHS_BATCHING, &(int64_t){0}, is_batched),
                         irg_draft_list(draft, IRG_ATTR_LHS_CONTRACTING, &along[0], 1),
                         irg_draft_list(draft, IRG_ATTR_RHS_CONTRACTING, &along[1], 1))},
      irg_draft_open_type(draft, element, rank - 2 - is_batched));
}

// Models multiply in a narrow type and sum in a wide one.
static irg_element draw_factor_element(irg_draft *draft, irg_value x) {
  static const irg_element floats[] = {IRG_BF16, IRG_F16, IRG_F8E4M3FN, IRG_F8E4M3FNUZ, IRG_F8E5M2};
  static const irg_element integers[] = {IRG_I8, IRG_U8, IRG_I16};
  irg_element element = irg_draft_data(draft, x)->element;
  if (!irg_draft_one_in(draft, 3) || !irg_draft_is_exact(draft, x)) return element;
  return element == IRG_F32   ? IRG_DRAFT_PICK(draft, floats)
         : element == IRG_I32 ? IRG_DRAFT_PICK(draft, integers)
                              : element;
}

irg_value irg_write_product(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  if (data->shape.rank == 0 || data->element == IRG_BOOL) return IRG_NO_VALUE;
  int64_t own = irg_draft_between(draft, 0, data->shape.rank - 1);
  bool is_batched = own > 0 && irg_draft_one_in(draft, 3);
  bool is_transposed = irg_draft_one_in(draft, 3);
  int64_t terms = data->shape.dims[own];
  irg_shape shape = {0};
  if (is_batched) irg_shape_append(&shape, data->shape.dims[0]);
  int64_t columns =
      irg_draft_size(draft, IRG_MIN(draft->most_elements * terms / data->count,
                                    4 * draft->most_elements / terms / irg_shape_count(&shape)));
  irg_shape_append(&shape, is_transposed ? columns : terms);
  irg_shape_append(&shape, is_transposed ? terms : columns);
  irg_element element = draw_factor_element(draft, x);
  int side = irg_draft_one_in(draft, 4);
  irg_value factors[2];
  int64_t along[2];
  factors[side] = irg_write_convert(draft, x, element);
  factors[!side] = irg_write_operand(draft, element, &shape);
  along[side] = own;
  along[!side] = is_batched + is_transposed;
  return dot(draft, factors, along, is_batched, data->element);
}

irg_value irg_write_square_product(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  int last = data->shape.rank - 1;
  // Integers would overflow after a few trips of a loop.
  if (last < 0 || !irg_element_is(data->element, IRG_KIND_FLOAT)) return IRG_NO_VALUE;
  irg_shape square = {2, {data->shape.dims[last], data->shape.dims[last]}};
  if (irg_shape_count(&square) > 4 * draft->most_elements) return IRG_NO_VALUE;
  irg_value weights = irg_write_operand(draft, data->element, &square);
  return dot(draft, (irg_value[]){x, weights}, (int64_t[]){last, 0}, false, data->element);
}

irg_value irg_write_convolution(irg_draft *draft, irg_value x) {
  int count = (int)irg_draft_between(draft, 1, 2);
  irg_element wide = irg_draft_data(draft, x)->element;
  if (irg_draft_data(draft, x)->shape.rank != count + 2)
    x = irg_write_regrouping(draft, x, count + 2);
  if (x == IRG_NO_VALUE || wide == IRG_BOOL) return IRG_NO_VALUE;
  const irg_shape *shape = &irg_draft_data(draft, x)->shape;
  bool is_planar = irg_draft_one_in(draft, 2);
  int feature = is_planar ? 1 : count + 1;
  const int64_t spatial[] = {1 + is_planar, 2 + is_planar};
  int64_t features = shape->dims[feature];
  int64_t groups = irg_draft_one_in(draft, 4)                        ? features
                   : features % 2 == 0 && irg_draft_one_in(draft, 3) ? 2
                                                                     : 1;
  window taps = draw_window(draft, &shape->dims[spatial[0]], count);
  irg_shape filter = {0};
  for (int d = 0; d < count; d++) irg_shape_append(&filter, taps.sizes[d]);
  irg_shape_append(&filter, features / groups);
  irg_shape_append(&filter, groups * irg_draft_size(draft, groups > 2 ? 2 : 17));
  if (irg_shape_count(&filter) > 4 * draft->most_elements) return IRG_NO_VALUE;
  int64_t spread[] = {1 + irg_draft_one_in(draft, 6), 1};
  irg_element element = draw_factor_element(draft, x);
  irg_value image = irg_write_convert(draft, x, element);
  irg_value kernel = irg_draft_fresh(draft, element, &filter);
  irg_attribute attributes[] = {
      irg_draft_number(draft, IRG_ATTR_INPUT_BATCH, 0),
      irg_draft_number(draft, IRG_ATTR_INPUT_FEATURE, feature),
      irg_draft_list(draft, IRG_ATTR_INPUT_SPATIAL, spatial, count),
      irg_draft_number(draft, IRG_ATTR_KERNEL_INPUT_FEATURE, count),
      irg_draft_number(draft, IRG_ATTR_KERNEL_OUTPUT_FEATURE, count + 1),
      irg_draft_list(draft, IRG_ATTR_KERNEL_SPATIAL, (int64_t[]){0, 1}, count),
      irg_draft_number(draft, IRG_ATTR_OUTPUT_BATCH, 0),
      irg_draft_number(draft, IRG_ATTR_OUTPUT_FEATURE, feature),
      irg_draft_list(draft, IRG_ATTR_OUTPUT_SPATIAL, spatial, count),
      irg_draft_list(draft, IRG_ATTR_WINDOW_STRIDES, taps.strides, count),
      padding_of(draft, &taps, count),
      irg_draft_list(draft, IRG_ATTR_LHS_DILATION, spread, count),
      irg_draft_list(draft, IRG_ATTR_RHS_DILATION, taps.dilations, count),
      irg_draft_number(draft, IRG_ATTR_FEATURE_GROUP_COUNT, groups),
      irg_draft_number(draft, IRG_ATTR_BATCH_GROUP_COUNT, 1),
  };
  return irg_draft_try(
      draft,
      (irg_op){IRG_OP_CONVOLUTION, IRG_OPERANDS(image, kernel),
               .attribute_count = IRG_COUNT_OF(attributes), .attributes = attributes},
      irg_draft_open_type(draft, wide, count + 2));
}

// Spelled as exporters do, so that a compiler's pattern for it matches.
irg_value irg_write_attention(irg_draft *draft, irg_value x) {
  static const bool is_reduced[IRG_MAX_RANK] = {false, false, true};
  irg_element element = irg_draft_data(draft, x)->element;
  if (irg_draft_data(draft, x)->shape.rank != 3) x = irg_write_regrouping(draft, x, 3);
  if (x == IRG_NO_VALUE || !irg_element_is(element, IRG_KIND_FLOAT)) return IRG_NO_VALUE;
  irg_shape context = irg_draft_data(draft, x)->shape;
  context.dims[1] = irg_draft_size(draft, 2 * context.dims[1]);
  irg_value keys = irg_draft_fresh(draft, element, &context);
  irg_value scores = dot(draft, (irg_value[]){x, keys}, (int64_t[]){2, 2}, true, element);
  if (scores == IRG_NO_VALUE) return scores;
  const irg_shape *shape = &irg_draft_data(draft, scores)->shape;
  scores =
      irg_write_op_on(draft, IRG_OP_MULTIPLY, scores,
                      irg_draft_splat(draft, element, shape, 1 / sqrt((double)context.dims[2])));
  int64_t kept[IRG_MAX_RANK];
  irg_value peaks = irg_write_broadcast(
      draft, reduce(draft, scores, IRG_OP_MAXIMUM, is_reduced, kept), shape, kept);
  irg_value shifted = irg_write_op_on(draft, IRG_OP_SUBTRACT, scores, peaks);
  irg_value weights = irg_draft_like(draft, (irg_op){IRG_OP_EXPONENTIAL, IRG_OPERANDS(shifted)});
  irg_value totals =
      irg_write_broadcast(draft, reduce(draft, weights, IRG_OP_ADD, is_reduced, kept), shape, kept);
  weights = irg_write_op_on(draft, IRG_OP_DIVIDE, weights, totals);
  irg_value values = irg_draft_fresh(draft, element, &context);
  return dot(draft, (irg_value[]){weights, values}, (int64_t[]){2, 1}, true, element);
}

// ---- Ops that compilers expand into many

// Its diagonal outweighs the rest, so it is positive definite and well conditioned.
static irg_value dominant_matrix(irg_draft *draft, irg_element element, int64_t size) {
  irg_tensor *matrix = irg_tensor_new(element, &(irg_shape){2, {size, size}}, &(irg_error){0});
  for (int64_t row = 0; matrix && row < size; row++) {
    for (int64_t column = 0; column <= row; column++) {
      double number = irg_random_uniform(&draft->random) + (row == column ? (double)size : -0.5);
      irg_tensor_store_reals(matrix, row * size + column, 1, &number);
      irg_tensor_store_reals(matrix, column * size + row, 1, &number);
    }
  }
  return irg_draft_input_of(draft, matrix);
}

static irg_value solve(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  bool is_left = irg_draft_one_in(draft, 2);
  if (data->shape.rank != 2 || data->shape.dims[!is_left] > 33) return IRG_NO_VALUE;
  irg_value matrix = dominant_matrix(draft, data->element, data->shape.dims[!is_left]);
  irg_attribute lower = irg_draft_number(draft, IRG_ATTR_LOWER, irg_draft_one_in(draft, 2));
  if (irg_draft_one_in(draft, 2))
    matrix = irg_draft_like(draft,
                            (irg_op){IRG_OP_CHOLESKY, IRG_OPERANDS(matrix), IRG_ATTRIBUTES(lower)});
  irg_attribute transposes = irg_draft_number(
      draft, IRG_ATTR_TRANSPOSE_A, irg_draft_between(draft, IRG_NO_TRANSPOSE, IRG_TRANSPOSE));
  return irg_draft_try(
      draft,
      (irg_op){IRG_OP_TRIANGULAR_SOLVE, IRG_OPERANDS(matrix, x),
               IRG_ATTRIBUTES(irg_draft_number(draft, IRG_ATTR_LEFT_SIDE, is_left), lower,
                              irg_draft_number(draft, IRG_ATTR_UNIT_DIAGONAL, false), transposes)},
      irg_builder_type(&draft->builder, x));
}

static irg_value normalise_batch(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  int64_t feature = irg_draft_between(draft, 0, data->shape.rank - 1);
  irg_shape features = {1, {data->shape.dims[feature]}};
  irg_value operands[5] = {x};
  for (int i = 1; i < 4; i++) operands[i] = irg_draft_fresh(draft, data->element, &features);
  operands[4] = irg_draft_indices(draft, data->element, &features, 1, 4);
  bool is_training = irg_draft_one_in(draft, 2);
  const irg_type *statistic = irg_draft_type(draft, data->element, &features);
  irg_attribute epsilon = {IRG_ATTR_EPSILON, .real = 0x1p-10};
  irg_op op = {is_training ? IRG_OP_BATCH_NORM_TRAINING : IRG_OP_BATCH_NORM_INFERENCE,
               .operand_count = is_training ? 3 : 5, .result_count = is_training ? 3 : 1,
               .operands = operands,
               IRG_ATTRIBUTES(epsilon, irg_draft_number(draft, IRG_ATTR_FEATURE_INDEX, feature))};
  return irg_draft_try_all(
      draft, op, (const irg_type *[]){irg_builder_type(&draft->builder, x), statistic, statistic});
}

irg_value irg_write_specialty(irg_draft *draft, irg_value x) {
  const irg_tensor *data = irg_draft_data(draft, x);
  if ((data->element != IRG_F32 && data->element != IRG_F64) || data->shape.rank == 0)
    return IRG_NO_VALUE;
  return data->shape.rank == 2 && !irg_draft_one_in(draft, 3) ? solve(draft, x)
                                                              : normalise_batch(draft, x);
}
