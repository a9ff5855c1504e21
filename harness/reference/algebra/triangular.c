// cholesky and triangular_solve. They work in the type that sums run in, and no wider, so that an
// ill-conditioned system shows in the reference the error that it causes in any backend.
#include <math.h>
#include <string.h>

#include "reference/algebra/algebra.h"
#include "reference/algebra/matrix.h"
#include "reference/math/complex_math.h"
#include "reference/rounding.h"

typedef struct {
  const irg_step *step;
  irg_tensor *products;  // Room for one row or column of sums.
  bool is_complex;
} solver;

static double complex jittered(const solver *s, double complex value) {
  double parts[] = {creal(value), cimag(value)};
  irg_jitter(s->step->options, s->step->result_types[0]->element, IRG_BASIC, parts, 2);
  return irg_complex(parts[0], parts[1]);
}

static double complex quotient(const solver *s, double complex a, double complex b) {
  return jittered(s, s->is_complex ? irg_complex_divide(a, b) : creal(a) / creal(b));
}

static irg_matrix product(const solver *s, irg_matrix a, irg_matrix b) {
  irg_matrix sums = irg_matrix_of(s->products, 0, a.rows, b.columns);
  memset(sums.data, 0, a.rows * b.columns * irg_element_bytes(sums.element));
  irg_matrix_add_product(s->step->options, a, b, sums);
  return sums;
}

// Matrix `index` of a tensor's last two dimensions.
static irg_matrix batch_member(const irg_tensor *tensor, int64_t index) {
  const int64_t *sizes = tensor->shape.dims + tensor->shape.rank - 2;
  return irg_matrix_of(tensor, index, sizes[0], sizes[1]);
}

static int64_t batch_size(const irg_tensor *tensor) {
  return irg_shape_product(&tensor->shape, 0, tensor->shape.rank - 2);
}

static irg_tensor *new_line(const irg_step *step, irg_element element) {
  const irg_shape *shape = &step->result_types[0]->shape;
  int64_t length = IRG_MAX(shape->dims[shape->rank - 2], shape->dims[shape->rank - 1]);
  return irg_tensor_new(element, &(irg_shape){1, {length}}, step->error);
}

// Fills in the lower triangle of `lower`, column by column. False if `a` is not positive definite.
static bool factorize(const solver *s, irg_matrix a, irg_matrix lower, irg_matrix conjugates) {
  for (int64_t j = 0; j < a.rows; j++) {
    for (int64_t k = 0; k < j; k++) {
      irg_matrix_set(&conjugates, k, 0, conj(irg_matrix_get(&lower, j, k)));
    }
    irg_matrix known = irg_matrix_columns(irg_matrix_rows(lower, j, a.rows - j), 0, j);
    irg_matrix sums = product(s, known, irg_matrix_rows(conjugates, 0, j));
    double square = creal(irg_matrix_get(&a, j, j) - irg_matrix_get(&sums, 0, 0));
    if (!(square >= 0)) return false;
    irg_matrix_set(&lower, j, j, jittered(s, sqrt(square)));
    double complex pivot = irg_matrix_get(&lower, j, j);
    for (int64_t i = j + 1; i < a.rows; i++) {
      double complex rest = irg_matrix_get(&a, i, j) - irg_matrix_get(&sums, i - j, 0);
      irg_matrix_set(&lower, i, j, quotient(s, rest, pivot));
    }
  }
  return true;
}

static void fill_with_nan(irg_matrix matrix) {
  for (int64_t i = 0; i < matrix.rows; i++) {
    for (int64_t j = 0; j < matrix.columns; j++) irg_matrix_set(&matrix, i, j, NAN);
  }
}

// As in XLA, the other triangle is zero, and a matrix that has no factor gives NaN throughout.
bool irg_evaluate_cholesky(irg_step *step) {
  irg_element element = irg_working_element(step);
  solver s = {step, new_line(step, element), irg_element_is(element, IRG_KIND_COMPLEX)};
  irg_tensor *conjugates = new_line(step, element);
  irg_tensor *operand = irg_working_operand(step, 0, element, NULL);
  irg_tensor *result = NULL;
  if (s.products && conjugates && operand) {
    result = irg_tensor_zeros(element, &operand->shape, step->error);
  }
  for (int64_t i = 0; result && i < batch_size(result); i++) {
    irg_matrix a = batch_member(operand, i), factor = batch_member(result, i);
    if (!irg_op_integer(step->op, IRG_ATTR_LOWER)) {
      a = irg_matrix_transposed(a);
      factor = irg_matrix_transposed(factor);
    }
    if (!factorize(&s, a, factor, irg_matrix_of(conjugates, 0, a.rows, 1))) fill_with_nan(factor);
  }
  irg_tensor_release(s.products);
  irg_tensor_release(conjugates);
  irg_tensor_release(operand);
  return result && irg_step_give_rounded(step, 0, result);
}

// Solves a x = b for a lower triangular `a`, row by row, where `x` begins as b.
static void substitute(const solver *s, irg_matrix a, irg_matrix x) {
  bool unit_diagonal = irg_op_integer(s->step->op, IRG_ATTR_UNIT_DIAGONAL);
  for (int64_t i = 0; i < x.rows; i++) {
    irg_matrix row = irg_matrix_columns(irg_matrix_rows(a, i, 1), 0, i);
    irg_matrix sums = product(s, row, irg_matrix_rows(x, 0, i));
    double complex pivot = irg_matrix_get(&a, i, i);
    for (int64_t j = 0; j < x.columns; j++) {
      double complex rest = irg_matrix_get(&x, i, j) - irg_matrix_get(&sums, 0, j);
      irg_matrix_set(&x, i, j, unit_diagonal ? jittered(s, rest) : quotient(s, rest, pivot));
    }
  }
}

static void conjugate(irg_matrix matrix) {
  for (int64_t i = 0; i < matrix.rows; i++) {
    for (int64_t j = 0; j < matrix.columns; j++) {
      irg_matrix_set(&matrix, i, j, conj(irg_matrix_get(&matrix, i, j)));
    }
  }
}

// Every variant is forward substitution on the left, seen through other strides.
static void solve(const solver *s, irg_matrix a, irg_matrix x) {
  const irg_op *op = s->step->op;
  int64_t transpose = irg_op_integer(op, IRG_ATTR_TRANSPOSE_A);
  bool on_right = !irg_op_integer(op, IRG_ATTR_LEFT_SIDE);
  bool transposed = (transpose != IRG_NO_TRANSPOSE) != on_right;
  bool is_upper = (bool)irg_op_integer(op, IRG_ATTR_LOWER) == transposed;
  if (on_right) x = irg_matrix_transposed(x);
  if (transposed) a = irg_matrix_transposed(a);
  if (is_upper) {
    a = irg_matrix_rows_reversed(irg_matrix_columns_reversed(a));
    x = irg_matrix_rows_reversed(x);
  }
  if (transpose == IRG_ADJOINT) conjugate(x);
  substitute(s, a, x);
  if (transpose == IRG_ADJOINT) conjugate(x);
}

bool irg_evaluate_triangular_solve(irg_step *step) {
  irg_element element = irg_working_element(step);
  solver s = {step, new_line(step, element), irg_element_is(element, IRG_KIND_COMPLEX)};
  irg_tensor *a = irg_working_operand(step, 0, element, NULL);
  irg_tensor *b = irg_working_operand(step, 1, element, NULL);
  irg_tensor *x = s.products && a && b ? irg_tensor_clone(b, step->error) : NULL;
  for (int64_t i = 0; x && i < batch_size(x); i++) {
    solve(&s, batch_member(a, i), batch_member(x, i));
  }
  irg_tensor_release(s.products);
  irg_tensor_release(a);
  irg_tensor_release(b);
  return x && irg_step_give_rounded(step, 0, x);
}
