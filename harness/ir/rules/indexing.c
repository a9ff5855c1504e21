// Gather and scatter, whose dimension numbers mirror each other.
#include "ir/rules/rule.h"

// One op's keys for its lists, and its labels for the constraints on them.
typedef struct {
  irg_key key;
  const char *range, *unique, *sorted;
} list_constraints;

typedef struct {
  list_constraints window, collapsed, operand_batching, indices_batching, index_map;
  const char *rank, *vector_dim, *map_size, *vector_is_no_batch, *batch_count, *batch_sizes;
} indexing_constraints;

static const indexing_constraints gather_constraints = {
    {IRG_ATTR_OFFSET_DIMS, "C5", "C4", "C4"},
    {IRG_ATTR_COLLAPSED_SLICE_DIMS, "C8", "C6", "C7"},
    {IRG_ATTR_OPERAND_BATCHING, "C11", "C6", "C10"},
    {IRG_ATTR_START_INDICES_BATCHING, "C14", "C13", NULL},
    {IRG_ATTR_START_INDEX_MAP, "C19", "C18", NULL},
    .rank = "C1",
    .vector_dim = "C2",
    .map_size = "C3",
    .vector_is_no_batch = "C15",
    .batch_count = "C16",
    .batch_sizes = "C17",
};

static const indexing_constraints scatter_constraints = {
    {IRG_ATTR_UPDATE_WINDOW_DIMS, "C8", "C7", "C7"},
    {IRG_ATTR_INSERTED_WINDOW_DIMS, "C11", "C9", "C10"},
    {IRG_ATTR_INPUT_BATCHING, "C13", "C9", "C12"},
    {IRG_ATTR_SCATTER_INDICES_BATCHING, "C15", "C14", NULL},
    {IRG_ATTR_SCATTER_DIMS_TO_OPERAND, "C21", "C20", NULL},
    .rank = "C2",
    .vector_dim = "C22",
    .map_size = "C19",
    .vector_is_no_batch = "C16",
    .batch_count = "C17",
    .batch_sizes = "C18",
};

static bool require_list(const irg_rule *rule, const list_constraints *constraints, int rank,
                         unsigned *taken) {
  irg_list list = irg_op_list(rule->op, constraints->key);
  for (int i = 1; constraints->sorted && i < list.count; i++) {
    REQUIRE(list.items[i - 1] <= list.items[i], constraints->sorted, "%s is not sorted",
            irg_keys[constraints->key].name);
  }
  return irg_require_dimensions(rule, constraints->key, rank, constraints->range,
                                constraints->unique, taken);
}

static bool require_dimension_numbers(const irg_rule *rule, const indexing_constraints *constraints,
                                      const irg_shape *operand, const irg_shape *indices) {
  irg_indexing numbers = irg_op_indexing(rule->op);
  int64_t vector_dim = numbers.index_vector_dim;
  int named =
      numbers.window_dims.count + numbers.collapsed_dims.count + numbers.operand_batching.count;
  REQUIRE(named == operand->rank, constraints->rank,
          "the dimension numbers name %d dimensions of an operand of rank %d", named,
          operand->rank);
  REQUIRE(vector_dim >= 0 && vector_dim <= indices->rank, constraints->vector_dim,
          "index_vector_dim is %" PRId64 " for indices of rank %d", vector_dim, indices->rank);
  int64_t vector_size = vector_dim < indices->rank ? indices->dims[vector_dim] : 1;
  REQUIRE(irg_sizes_agree(vector_size, numbers.index_map.count), constraints->map_size,
          "an index has %" PRId64 " parts, but %s has %d", vector_size,
          irg_keys[constraints->index_map.key].name, numbers.index_map.count);

  unsigned batching = 0;
  IRG_TRY(require_list(rule, &constraints->operand_batching, operand->rank, &batching));
  IRG_TRY(require_list(rule, &constraints->collapsed, operand->rank, &(unsigned){batching}));
  IRG_TRY(require_list(rule, &constraints->index_map, operand->rank, &(unsigned){batching}));
  IRG_TRY(require_list(rule, &constraints->indices_batching, indices->rank, NULL));
  REQUIRE(!irg_list_has(numbers.indices_batching, vector_dim), constraints->vector_is_no_batch,
          "index_vector_dim is a batching dimension");
  IRG_TRY(irg_require_length(rule, constraints->indices_batching.key,
                             numbers.operand_batching.count, constraints->batch_count));
  for (int i = 0; i < numbers.operand_batching.count; i++) {
    int64_t in_operand = operand->dims[numbers.operand_batching.items[i]];
    int64_t in_indices = indices->dims[numbers.indices_batching.items[i]];
    REQUIRE(irg_sizes_agree(in_operand, in_indices), constraints->batch_sizes,
            "batch sizes differ, %" PRId64 " and %" PRId64, in_operand, in_indices);
  }
  int rank = numbers.window_dims.count + indices->rank - (vector_dim < indices->rank);
  REQUIRE(rank <= IRG_MAX_RANK, NULL, "the windows are past the rank limit");
  return require_list(rule, &constraints->window, rank, NULL);
}

static bool is_window_dimension(const irg_indexing *numbers, int operand_dimension) {
  return !irg_list_has(numbers->collapsed_dims, operand_dimension) &&
         !irg_list_has(numbers->operand_batching, operand_dimension);
}

// The shape of all the windows together: a gather's result, or a scatter's updates at most.
static irg_shape windows_shape(const irg_indexing *numbers, const irg_shape *slice,
                               const irg_shape *indices) {
  int rank =
      numbers->window_dims.count + indices->rank - (numbers->index_vector_dim < indices->rank);
  irg_shape shape = {0};
  for (int in_slice = 0, in_indices = 0; shape.rank < rank;) {
    if (irg_list_has(numbers->window_dims, shape.rank)) {
      while (!is_window_dimension(numbers, in_slice)) in_slice++;
      irg_shape_append(&shape, slice->dims[in_slice++]);
    } else {
      in_indices += in_indices == numbers->index_vector_dim;
      irg_shape_append(&shape, indices->dims[in_indices++]);
    }
  }
  return shape;
}

bool irg_check_gather(const irg_rule *rule, irg_list slice_sizes) {
  const irg_shape *operand = irg_rule_shape(rule, 0);
  const irg_shape *indices = irg_rule_shape(rule, 1);
  IRG_TRY(irg_require_integers(rule, 1));
  IRG_TRY(require_dimension_numbers(rule, &gather_constraints, operand, indices));
  irg_indexing numbers = irg_op_indexing(rule->op);
  irg_shape slice = {.rank = operand->rank};
  bool lacks_elements = false;
  for (int d = 0; d < slice.rank; d++) {
    slice.dims[d] = slice_sizes.items ? slice_sizes.items[d] : IRG_DYNAMIC;
    if (!slice_sizes.items) continue;
    REQUIRE(slice.dims[d] >= 0 &&
                (operand->dims[d] == IRG_DYNAMIC || slice.dims[d] <= operand->dims[d]),
            "C21", "slice size %" PRId64 " does not fit dimension %d of %s", slice.dims[d], d,
            SHAPE(operand));
    if (is_window_dimension(&numbers, d)) continue;
    bool collapsed = irg_list_has(numbers.collapsed_dims, d);
    REQUIRE(slice.dims[d] <= 1, collapsed ? "C9" : "C12",
            "dimension %d is dropped, but its slice size is %" PRId64, d, slice.dims[d]);
    lacks_elements |= collapsed && slice.dims[d] == 0;
  }
  irg_shape shape = windows_shape(&numbers, &slice, indices);
  IRG_TRY(irg_require_result(rule, 0, &shape, "C22"));
  REQUIRE(!lacks_elements || !irg_shape_is_static(&shape) || irg_shape_count(&shape) == 0, "C9",
          "a collapsed slice is empty, but the result is not");
  return irg_require_same_storage(rule, rule->operands[0], rule->results, "C23");
}

bool irg_rule_gather(const irg_rule *rule) {
  return irg_require_length(rule, IRG_ATTR_SLICE_SIZES, irg_rule_shape(rule, 0)->rank, "C20") &&
         irg_check_gather(rule, irg_op_list(rule->op, IRG_ATTR_SLICE_SIZES));
}

bool irg_rule_scatter(const irg_rule *rule) {
  int count = rule->op->result_count;
  REQUIRE(rule->op->operand_count == 2 * count + 1, "C5", "%d results need %d operands, not %d",
          count, 2 * count + 1, rule->op->operand_count);
  irg_shape operand;
  irg_shape updates;
  const irg_shape *indices = irg_rule_shape(rule, count);
  IRG_TRY(irg_require_one_shape(rule, 0, count, "C1", &operand));
  IRG_TRY(irg_require_one_shape(rule, count + 1, 2 * count + 1, "C3", &updates));
  IRG_TRY(irg_require_integers(rule, count));
  IRG_TRY(require_dimension_numbers(rule, &scatter_constraints, &operand, indices));

  irg_indexing numbers = irg_op_indexing(rule->op);
  irg_shape largest = windows_shape(&numbers, &operand, indices);
  bool fits = updates.rank == largest.rank;
  for (int d = 0; fits && d < updates.rank; d++) {
    fits = irg_sizes_agree(updates.dims[d], largest.dims[d]) ||
           (irg_list_has(numbers.window_dims, d) && updates.dims[d] < largest.dims[d]);
  }
  REQUIRE(fits, "C4", "updates of %s do not fit indices of %s and an operand of %s",
          SHAPE(&updates), SHAPE(indices), SHAPE(&operand));
  for (int i = 0; i < count; i++) {
    IRG_TRY(irg_require_same_element(rule, rule->operands[i], rule->operands[count + 1 + i], "C6"));
    IRG_TRY(irg_require_result(rule, i, &operand, "C24"));
  }
  return irg_require_combiner(rule, rule->op->regions, 0, count, "C23");
}
