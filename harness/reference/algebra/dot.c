// dot_general and ragged_dot, as products of stacks of matrices.
#include "base/parallel.h"
#include "reference/algebra/algebra.h"
#include "reference/algebra/dot_algorithm.h"
#include "reference/layout.h"
#include "reference/rounding.h"
#include "tensor/access.h"

// Each dimension of an operand has one role, and those of a role act as one axis.
typedef enum { GROUP, BATCH, FREE, CONTRACTING, ROLE_COUNT } role;

typedef struct {
  irg_tensor *tensor;
  int64_t order[IRG_MAX_RANK];  // The operand's dimensions, role by role.
  int starts[ROLE_COUNT + 1];   // Where each role begins in `order`.
  int64_t sizes[ROLE_COUNT], strides[ROLE_COUNT];
  double least;  // As in a matrix.
} factor;

static void assign_roles(const irg_step *step, int index, factor *side) {
  const irg_op *op = step->op;
  irg_list listed[ROLE_COUNT] = {
      [GROUP] = index == 0 ? (irg_list){0} : irg_op_list(op, IRG_ATTR_RHS_GROUP),
      [BATCH] = irg_op_list(op, index == 0 ? IRG_ATTR_LHS_BATCHING : IRG_ATTR_RHS_BATCHING),
      [CONTRACTING] =
          irg_op_list(op, index == 0 ? IRG_ATTR_LHS_CONTRACTING : IRG_ATTR_RHS_CONTRACTING),
  };
  int count = 0;
  for (role r = 0; r < ROLE_COUNT; r++) {
    for (int i = 0; i < listed[r].count; i++) side->order[count++] = listed[r].items[i];
    for (int d = 0; r == FREE && d < step->operands[index]->shape.rank; d++) {
      bool has_role = irg_list_has(listed[GROUP], d) || irg_list_has(listed[BATCH], d) ||
                      irg_list_has(listed[CONTRACTING], d);
      if (!has_role) side->order[count++] = d;
    }
    side->starts[r + 1] = count;
  }
}

// Sets each role's size and stride. False if the dimensions of a role do not lie one within the
// next, so that it has no one stride.
static bool merge_dimensions(const irg_shape *shape, factor *side) {
  irg_layout layout = irg_dense_layout(shape);
  bool merged = true;
  for (role r = 0; r < ROLE_COUNT; r++) {
    side->sizes[r] = side->strides[r] = 1;
    for (int i = side->starts[r + 1] - 1; i >= side->starts[r]; i--) {
      int64_t size = shape->dims[side->order[i]], stride = layout.strides[side->order[i]];
      if (side->sizes[r] == 1) side->strides[r] = stride;
      merged &= size == 1 || stride == side->sizes[r] * side->strides[r];
      side->sizes[r] *= size;
    }
  }
  return merged;
}

static bool prepare_factor(irg_step *step, int index, irg_element element, factor *side) {
  assign_roles(step, index, side);
  bool in_place = merge_dimensions(&step->operands[index]->shape, side);
  if (!in_place) {
    side->strides[ROLE_COUNT - 1] = 1;
    for (role r = ROLE_COUNT - 1; r > 0; r--) {
      side->strides[r - 1] = side->strides[r] * side->sizes[r];
    }
  }
  // A product widens floats as it goes, so a weight is never whole in the working type.
  irg_tensor *operand = step->operands[index];
  if (irg_element_is(element, IRG_KIND_FLOAT) && irg_element_is(operand->element, IRG_KIND_FLOAT) &&
      !irg_algorithm_coarsens(step, index, element)) {
    side->least = irg_least_unflushed(step->options, step->operand_types[index]->element);
    side->tensor =
        in_place ? irg_tensor_retain(operand) : irg_transposed(operand, side->order, step->error);
    return side->tensor != NULL;
  }
  side->tensor = irg_working_operand(step, index, element, in_place ? NULL : side->order);
  return side->tensor && irg_algorithm_coarsen(step, index, &side->tensor);
}

// Its rows are free and its columns contract.
static irg_matrix factor_matrix(const factor *side, int64_t group, int64_t batch) {
  int64_t first = group * side->strides[GROUP] + batch * side->strides[BATCH];
  return (irg_matrix){side->tensor->element, irg_tensor_at(side->tensor, first),
                      side->sizes[FREE],     side->sizes[CONTRACTING],
                      side->strides[FREE],   side->strides[CONTRACTING],
                      .least = side->least};
}

typedef struct {
  const irg_step *step;
  factor lhs, rhs;
  irg_tensor *sums;
} product;

static irg_matrix lhs_matrix(const product *dot, int64_t batch) {
  return factor_matrix(&dot->lhs, 0, batch);
}

static irg_matrix rhs_matrix(const product *dot, int64_t group, int64_t batch) {
  return irg_matrix_transposed(factor_matrix(&dot->rhs, group, batch));
}

static irg_matrix sum_matrix(const product *dot, int64_t group, int64_t batch) {
  return irg_matrix_of(dot->sums, group * dot->lhs.sizes[BATCH] + batch, dot->lhs.sizes[FREE],
                       dot->rhs.sizes[FREE]);
}

static void multiply_some_batches(void *context, int64_t first, int64_t end) {
  const product *dot = context;
  for (int64_t batch = first; batch < end; batch++) {
    irg_matrix sums = sum_matrix(dot, 0, batch);
    sums.is_blank = true;
    irg_algorithm_add_product(dot->step, lhs_matrix(dot, batch), rhs_matrix(dot, 0, batch), sums);
  }
}

static void multiply_batches(const product *dot) {
  const double grain_work = 4e6;
  int64_t batches = dot->lhs.sizes[BATCH];
  double work = (double)dot->lhs.tensor->count / (double)batches * (double)dot->rhs.sizes[FREE];
  irg_share_out(batches, 1 + (int64_t)(grain_work / work), multiply_some_batches, (void *)dot);
}

// A group is a range of the free axis, with a right factor of its own; or a range of the
// contracting axis, with sums of its own.
static void multiply_group(const product *dot, role ragged, int64_t batch, int64_t group,
                           int64_t first, int64_t count) {
  irg_matrix a = lhs_matrix(dot, batch);
  if (ragged == FREE) {
    irg_algorithm_add_product(dot->step, irg_matrix_rows(a, first, count),
                              rhs_matrix(dot, group, batch),
                              irg_matrix_rows(sum_matrix(dot, 0, batch), first, count));
  } else {
    irg_algorithm_add_product(dot->step, irg_matrix_columns(a, first, count),
                              irg_matrix_rows(rhs_matrix(dot, 0, batch), first, count),
                              sum_matrix(dot, group, batch));
  }
}

// Groups are cut off at the end of the ragged dimension, and what no group covers adds nothing.
static void multiply_groups(const product *dot) {
  const factor *lhs = &dot->lhs;
  const irg_shape *shape = &dot->step->operands[0]->shape;
  int place = irg_list_find((irg_list){shape->rank, lhs->order},
                            irg_op_list(dot->step->op, IRG_ATTR_LHS_RAGGED).items[0]);
  if (place < lhs->starts[FREE]) {
    multiply_batches(dot);  // How batches are grouped makes no difference.
    return;
  }
  role ragged = place < lhs->starts[CONTRACTING] ? FREE : CONTRACTING;
  int64_t length = shape->dims[lhs->order[place]], outer = 1;
  for (int i = lhs->starts[ragged]; i < place; i++) outer *= shape->dims[lhs->order[i]];
  int64_t inner = lhs->sizes[ragged] / (outer * length);

  const irg_tensor *sizes = dot->step->operands[2];
  int64_t group_count = sizes->shape.dims[sizes->shape.rank - 1];
  for (int64_t line = 0; line < lhs->sizes[BATCH] * outer; line++) {
    int64_t first_size = sizes->shape.rank == 1 ? 0 : line * group_count;
    for (int64_t group = 0, start = 0; group < group_count; group++) {
      int64_t size = irg_tensor_index(sizes, first_size + group);
      size = IRG_CLAMP(size, 0, length - start);
      multiply_group(dot, ragged, line / outer, group, (line % outer * length + start) * inner,
                     size * inner);
      start += size;
    }
  }
}

static bool evaluate(irg_step *step, void (*multiply)(const product *dot)) {
  irg_element element = irg_working_element(step);
  product dot = {.step = step};
  if (prepare_factor(step, 0, element, &dot.lhs) && prepare_factor(step, 1, element, &dot.rhs)) {
    bool has_terms = dot.lhs.tensor->count > 0 && dot.rhs.tensor->count > 0;
    bool sets_all = has_terms && multiply == multiply_batches;
    dot.sums = (sets_all ? irg_tensor_new : irg_tensor_zeros)(
        element, &step->result_types[0]->shape, step->error);
    if (dot.sums && has_terms) multiply(&dot);
  }
  irg_tensor_release(dot.lhs.tensor);
  irg_tensor_release(dot.rhs.tensor);
  return dot.sums && irg_step_give_rounded(step, 0, dot.sums);
}

bool irg_evaluate_dot_general(irg_step *step) { return evaluate(step, multiply_batches); }
bool irg_evaluate_ragged_dot(irg_step *step) { return evaluate(step, multiply_groups); }
