// The LAPACK routines behind jnp.linalg's cholesky, solve, inv, det and lu, on batches of matrices.
#include "read/xla/call.h"

// A setting is the code of one of LAPACK's letters. Gives its position among `letters`.
static bool take_letter(xla_call *call, const char *name, const char *letters, int *out_position) {
  irg_view code = xla_setting(call, name);
  for (*out_position = 0; code.length == 2 && letters[*out_position]; ++*out_position) {
    if (10 * (code.data[0] - '0') + code.data[1] - '0' == letters[*out_position]) return true;
  }
  return irg_fail(call->composer.error, "%.*s: %s must be the code of one of the letters %s",
                  IRG_VIEW_ARGS(call->target), name, letters);
}

static bool require_matrices(xla_call *call, int operand_count, int result_count) {
  IRG_TRY(xla_require_counts(call, operand_count, result_count));
  const irg_type *type = compose_type(&call->composer, call->operands[0]);
  return (type->shape.rank >= 2 && irg_element_is(type->element, IRG_KIND_INEXACT)) ||
         irg_fail(call->composer.error, "%.*s: takes matrices of floats, not %s",
                  IRG_VIEW_ARGS(call->target), irg_type_label(type).text);
}

// The other triangle keeps the operand's elements. Where there is no factor, `info` is 1, and not
// the order of the minor that failed: JAX asks only whether it is 0.
bool xla_lower_potrf(xla_call *call) {
  irg_composer *c = &call->composer;
  int is_lower = 0;
  IRG_TRY(require_matrices(call, 1, 2) && take_letter(call, "uplo", "UL", &is_lower));
  irg_value a = call->operands[0];
  const irg_shape *shape = compose_shape(c, a);
  irg_attribute attributes[2] = {irg_module_integer(c->builder->module, IRG_ATTR_LOWER, is_lower)};
  irg_value factor =
      compose_op(c, IRG_OP_CHOLESKY, &a, 1, attributes, compose_type(c, a)->element, shape);
  irg_value rows = compose_iota(c, shape, shape->rank - 2);
  irg_value is_own =
      compose_compare(c, is_lower ? IRG_GE : IRG_LE, rows, compose_iota(c, shape, shape->rank - 1));
  irg_value result = compose_select(c, is_own, factor, a);
  irg_value is_spoilt = compose_compare(c, IRG_NE, factor, factor);
  is_spoilt = compose_binary(c, IRG_OP_AND, is_own, is_spoilt);
  is_spoilt = compose_reduce(c, IRG_OP_OR, is_spoilt, 0, 3U << (shape->rank - 2));
  IRG_PUSH(*call->results, result);
  IRG_PUSH(*call->results, compose_convert(c, is_spoilt, IRG_I32));
  return true;
}

// Until 2025 a third operand scaled the right-hand side.
bool xla_lower_trsm(xla_call *call) {
  irg_composer *c = &call->composer;
  int is_left = 0, is_lower = 0, is_unit = 0, transposition = 0;
  IRG_TRY(require_matrices(call, call->operand_count == 3 ? 3 : 2, 1) &&
          take_letter(call, "side", "RL", &is_left) && take_letter(call, "uplo", "UL", &is_lower) &&
          take_letter(call, "diag", "NU", &is_unit) &&
          take_letter(call, "trans_x", "NTC", &transposition));
  static const int transpositions[] = {IRG_NO_TRANSPOSE, IRG_TRANSPOSE, IRG_ADJOINT};
  irg_module *module = c->builder->module;
  irg_attribute attributes[5] = {
      irg_module_integer(module, IRG_ATTR_LEFT_SIDE, is_left),
      irg_module_integer(module, IRG_ATTR_LOWER, is_lower),
      irg_module_integer(module, IRG_ATTR_UNIT_DIAGONAL, is_unit),
      irg_module_integer(module, IRG_ATTR_TRANSPOSE_A, transpositions[transposition])};
  irg_value operands[] = {call->operands[0], call->operands[1]};
  const irg_type *type = compose_type(c, operands[1]);
  if (call->operand_count == 3) {
    operands[1] = compose_binary(c, IRG_OP_MULTIPLY, operands[1],
                                 compose_broadcast(c, call->operands[2], &type->shape, ~0U));
  }
  IRG_PUSH(*call->results, compose_op(c, IRG_OP_TRIANGULAR_SOLVE, operands, 2, attributes,
                                      type->element, &type->shape));
  return true;
}

enum { STEP, MATRIX, PIVOTS, INFO, CARRIED };

// Whether an element's index along `dimension` compares so with `index`, which is a scalar or has
// one element for each matrix.
static irg_value where_index(irg_composer *c, const irg_shape *shape, int dimension,
                             irg_direction direction, irg_value index) {
  irg_value indices = compose_iota(c, shape, dimension);
  return compose_compare(c, direction, indices,
                         compose_broadcast(c, index, shape, ~0U << compose_shape(c, index)->rank));
}

// The elements at `index` along `dimension`. Masks let each matrix have an index of its own.
static irg_value pick(irg_composer *c, irg_value tensor, int dimension, irg_value index) {
  irg_value is_there = where_index(c, compose_shape(c, tensor), dimension, IRG_EQ, index);
  irg_value alone = compose_select(c, is_there, tensor, compose_like(c, tensor, 0));
  return compose_reduce(c, IRG_OP_ADD, alone, 0, 1U << dimension);
}

// The first largest from row `step` on. LAPACK measures a complex number by |re| + |im|.
static irg_value find_pivot(irg_composer *c, irg_value column, irg_value step) {
  const irg_shape *shape = compose_shape(c, column);
  int last = shape->rank - 1;
  irg_value size = compose_unary(c, IRG_OP_ABS, compose_unary(c, IRG_OP_REAL, column));
  if (irg_element_is(compose_type(c, column)->element, IRG_KIND_COMPLEX)) {
    size = compose_binary(c, IRG_OP_ADD, size,
                          compose_unary(c, IRG_OP_ABS, compose_unary(c, IRG_OP_IMAG, column)));
  }
  irg_value is_open = where_index(c, shape, last, IRG_GE, step);
  size = compose_select(c, is_open, size, compose_like(c, size, -1));
  irg_value largest = compose_reduce(c, IRG_OP_MAXIMUM, size, -1, 1U << last);
  irg_value is_largest =
      compose_compare(c, IRG_EQ, size, compose_broadcast(c, largest, shape, 1U << last));
  irg_value rows = compose_iota(c, shape, last);
  double bottom = (double)shape->dims[last] - 1;
  rows = compose_select(c, is_largest, rows, compose_like(c, rows, bottom));
  return compose_reduce(c, IRG_OP_MINIMUM, rows, bottom, 1U << last);
}

// One step of Gaussian elimination with partial pivoting.
static void eliminate(irg_composer *c, const irg_value *in, irg_value *out) {
  irg_value step = in[STEP], a = in[MATRIX];
  const irg_shape *shape = compose_shape(c, a);
  int down = shape->rank - 2, across = shape->rank - 1;
  irg_value best = find_pivot(c, pick(c, a, across, step), step);
  irg_value old_row = compose_broadcast(c, pick(c, a, down, step), shape, 1U << down);
  irg_value row = compose_broadcast(c, pick(c, a, down, best), shape, 1U << down);
  a = compose_select(c, where_index(c, shape, down, IRG_EQ, best), old_row, a);
  a = compose_select(c, where_index(c, shape, down, IRG_EQ, step), row, a);

  irg_value column = pick(c, a, across, step);
  irg_value pivot = pick(c, column, down, step);
  irg_value is_singular = compose_compare(c, IRG_EQ, pivot, compose_like(c, pivot, 0));
  pivot = compose_select(c, is_singular, compose_like(c, pivot, 1), pivot);
  column = compose_binary(c, IRG_OP_DIVIDE, column,
                          compose_broadcast(c, pivot, compose_shape(c, column), 1U << down));
  irg_value factors = compose_broadcast(c, column, shape, 1U << across);
  irg_value below =
      compose_binary(c, IRG_OP_SUBTRACT, a, compose_binary(c, IRG_OP_MULTIPLY, factors, row));
  below = compose_select(c, where_index(c, shape, across, IRG_GT, step), below, a);
  below = compose_select(c, where_index(c, shape, across, IRG_EQ, step), factors, below);
  out[MATRIX] = compose_select(c, where_index(c, shape, down, IRG_GT, step), below, a);

  // LAPACK counts from 1.
  out[STEP] = compose_binary(c, IRG_OP_ADD, step, compose_like(c, step, 1));
  const irg_shape *list = compose_shape(c, in[PIVOTS]);
  best = compose_binary(c, IRG_OP_ADD, best, compose_like(c, best, 1));
  best = compose_broadcast(c, best, list, 1U << down);
  out[PIVOTS] = compose_select(c, where_index(c, list, down, IRG_EQ, step), best, in[PIVOTS]);
  irg_value is_first = compose_compare(c, IRG_EQ, in[INFO], compose_like(c, in[INFO], 0));
  is_first = compose_binary(c, IRG_OP_AND, is_first, is_singular);
  out[INFO] = compose_select(
      c, is_first, compose_broadcast(c, out[STEP], compose_shape(c, in[INFO]), ~0U), in[INFO]);
}

bool xla_lower_getrf(xla_call *call) {
  irg_composer *c = &call->composer;
  IRG_TRY(require_matrices(call, 1, 3));
  irg_shape batch = *compose_shape(c, call->operands[0]);
  batch.rank -= 2;
  int64_t steps = IRG_MIN(batch.dims[batch.rank], batch.dims[batch.rank + 1]);
  irg_shape list = batch;
  irg_shape_append(&list, steps);
  irg_value initial[CARRIED] = {[MATRIX] = call->operands[0]};
  initial[STEP] = compose_splat(c, IRG_I32, &(irg_shape){0}, 0);
  initial[PIVOTS] = compose_splat(c, IRG_I32, &list, 0);
  initial[INFO] = compose_splat(c, IRG_I32, &batch, 0);

  const irg_type *types[CARRIED];
  irg_region regions[2];
  for (int is_body = 0; is_body < 2; is_body++) {
    irg_value in[CARRIED], out[CARRIED];
    for (int i = 0; i < CARRIED; i++) {
      types[i] = compose_type(c, initial[i]);
      in[i] = irg_builder_value(c->builder, types[i]);
    }
    irg_builder_open_region(c->builder);
    if (is_body) {
      eliminate(c, in, out);
    } else {
      out[0] = compose_compare(c, IRG_LT, in[STEP], compose_like(c, in[STEP], (double)steps));
    }
    regions[is_body] =
        irg_builder_close_region(c->builder, in, CARRIED, out, is_body ? CARRIED : 1);
  }
  irg_op loop = {IRG_OP_WHILE,      c->location,         CARRIED,           CARRIED,
                 .region_count = 2, .operands = initial, .regions = regions};
  irg_value first = irg_builder_add(c->builder, &loop, types);
  for (int i = MATRIX; i < CARRIED; i++) IRG_PUSH(*call->results, first + i);
  return true;
}
