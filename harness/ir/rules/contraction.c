// Dots and convolutions.
#include "ir/rules/rule.h"

static bool require_paired(const irg_rule *rule, irg_key lhs_key, irg_key rhs_key, const char *what,
                           const char *constraint) {
  irg_list lhs = irg_op_list(rule->op, lhs_key);
  irg_list rhs = irg_op_list(rule->op, rhs_key);
  for (int i = 0; i < lhs.count; i++) {
    int64_t left = irg_rule_shape(rule, 0)->dims[lhs.items[i]];
    int64_t right = irg_rule_shape(rule, 1)->dims[rhs.items[i]];
    REQUIRE(irg_sizes_agree(left, right), constraint, "%s sizes differ, %" PRId64 " and %" PRId64,
            what, left, right);
  }
  return true;
}

static bool require_product_types(const irg_rule *rule, const char *constraint) {
  const irg_type *lhs = rule->operands[0];
  const irg_type *rhs = rule->operands[1];
  int precisions = irg_op_list(rule->op, IRG_ATTR_PRECISION).count;
  REQUIRE(precisions <= 2, NULL, "precision_config has %d items, not 2", precisions);
  if (!lhs->quantization && !rhs->quantization && !rule->results->quantization) return true;
  REQUIRE(rhs->quantization && !lhs->quantization == !rule->results->quantization &&
              irg_type_expressed(lhs) == irg_type_expressed(rhs) &&
              irg_type_expressed(lhs) == irg_type_expressed(rule->results),
          constraint, "cannot multiply %s by %s into %s", TYPE(lhs), TYPE(rhs),
          TYPE(rule->results));
  REQUIRE(irg_quantized_axis(lhs) < 0 &&
              (irg_quantized_axis(rhs) >= 0 || irg_quantized_axis(rule->results) < 0),
          constraint, "only rhs, and then the result, may be quantized per axis");
  REQUIRE(!lhs->quantization || lhs->element == rhs->element, constraint,
          "storage types differ, %s and %s", TYPE(lhs), TYPE(rhs));
  return true;
}

// Appends the batch, then the free dimensions of both sides. `rhs_taken` are neither.
static bool append_dot_shape(const irg_rule *rule, unsigned rhs_taken, irg_shape *shape) {
  const irg_op *op = rule->op;
  const irg_shape *sides[] = {irg_rule_shape(rule, 0), irg_rule_shape(rule, 1)};
  irg_list batching = irg_op_list(op, IRG_ATTR_LHS_BATCHING);
  int contracted = irg_op_list(op, IRG_ATTR_LHS_CONTRACTING).count;
  unsigned taken[] = {0, rhs_taken};
  IRG_TRY(irg_require_length(rule, IRG_ATTR_RHS_BATCHING, batching.count, "C1"));
  IRG_TRY(irg_require_length(rule, IRG_ATTR_RHS_CONTRACTING, contracted, "C2"));
  IRG_TRY(
      irg_require_dimensions(rule, IRG_ATTR_LHS_BATCHING, sides[0]->rank, "C5", "C3", &taken[0]));
  IRG_TRY(irg_require_dimensions(rule, IRG_ATTR_LHS_CONTRACTING, sides[0]->rank, "C6", "C3",
                                 &taken[0]));
  IRG_TRY(
      irg_require_dimensions(rule, IRG_ATTR_RHS_BATCHING, sides[1]->rank, "C7", "C4", &taken[1]));
  IRG_TRY(irg_require_dimensions(rule, IRG_ATTR_RHS_CONTRACTING, sides[1]->rank, "C8", "C4",
                                 &taken[1]));
  IRG_TRY(require_paired(rule, IRG_ATTR_LHS_BATCHING, IRG_ATTR_RHS_BATCHING, "batching", "C9"));
  IRG_TRY(require_paired(rule, IRG_ATTR_LHS_CONTRACTING, IRG_ATTR_RHS_CONTRACTING, "contracting",
                         "C10"));

  int free_count =
      sides[0]->rank + sides[1]->rank - __builtin_popcount(taken[0]) - __builtin_popcount(taken[1]);
  REQUIRE(shape->rank + batching.count + free_count <= IRG_MAX_RANK, NULL,
          "the result is past the rank limit");
  for (int i = 0; i < batching.count; i++)
    irg_shape_append(shape, sides[0]->dims[batching.items[i]]);
  for (int side = 0; side < 2; side++) {
    for (int d = 0; d < sides[side]->rank; d++) {
      if (!(taken[side] >> d & 1)) irg_shape_append(shape, sides[side]->dims[d]);
    }
  }
  return true;
}

bool irg_rule_dot_general(const irg_rule *rule) {
  const irg_op *op = rule->op;
  REQUIRE(irg_op_integer_or(op, IRG_ATTR_LHS_COMPONENT_COUNT, 1) > 0 &&
              irg_op_integer_or(op, IRG_ATTR_RHS_COMPONENT_COUNT, 1) > 0 &&
              irg_op_integer_or(op, IRG_ATTR_PRIMITIVE_OPERATIONS, 1) > 0,
          "C22", "the counts of a dot algorithm must be positive");
  irg_list precisions = irg_op_list(op, IRG_ATTR_PRECISION);
  for (int i = 0; irg_op_attribute(op, IRG_ATTR_ACCUMULATION_TYPE) && i < precisions.count; i++) {
    REQUIRE(precisions.items[i] == 0, "C21", "with an algorithm, the precision must be DEFAULT");
  }
  const irg_quantization *rhs = rule->operands[1]->quantization;
  for (int i = 0; rhs && i < rhs->count; i++) {
    REQUIRE(rhs->zero_points[i] == 0, "C15", "the zero points of rhs must be 0");
  }
  REQUIRE(!rhs || !irg_list_has(irg_op_list(op, IRG_ATTR_RHS_CONTRACTING), rhs->axis), "C16",
          "the quantized axis of rhs is contracted");
  irg_shape shape = {0};
  return append_dot_shape(rule, 0, &shape) && require_product_types(rule, "C14") &&
         irg_require_result(rule, 0, &shape, "C12");
}

// The dimensions that group sizes may have before their last: those of lhs that lead the ragged
// one.
static irg_shape ragged_prefix(const irg_rule *rule, int64_t ragged) {
  const irg_shape *lhs = irg_rule_shape(rule, 0);
  irg_list batching = irg_op_list(rule->op, IRG_ATTR_LHS_BATCHING);
  irg_list contracting = irg_op_list(rule->op, IRG_ATTR_LHS_CONTRACTING);
  irg_shape prefix = {0};
  for (int i = 0; i < batching.count; i++) {
    if (batching.items[i] == ragged) return prefix;
    irg_shape_append(&prefix, lhs->dims[batching.items[i]]);
  }
  int place = irg_list_find(contracting, ragged);
  for (int i = 0; i < place; i++) irg_shape_append(&prefix, lhs->dims[contracting.items[i]]);
  for (int d = 0; place < 0 && d < ragged; d++) {
    if (!irg_list_has(batching, d) && !irg_list_has(contracting, d)) {
      irg_shape_append(&prefix, lhs->dims[d]);
    }
  }
  return prefix;
}

bool irg_rule_ragged_dot(const irg_rule *rule) {
  const irg_op *op = rule->op;
  const irg_shape *rhs = irg_rule_shape(rule, 1);
  const irg_shape *sizes = irg_rule_shape(rule, 2);
  IRG_TRY(irg_require_length(rule, IRG_ATTR_LHS_RAGGED, 1, NULL));
  IRG_TRY(irg_require_dimension(rule, IRG_ATTR_LHS_RAGGED, irg_rule_shape(rule, 0)->rank, NULL));
  IRG_TRY(irg_require_integers(rule, 2));
  REQUIRE(sizes->rank > 0, NULL, "group_sizes must not be a scalar");
  int64_t group_count = sizes->dims[sizes->rank - 1];
  int64_t ragged = irg_op_integer(op, IRG_ATTR_LHS_RAGGED);
  bool contracted = irg_list_has(irg_op_list(op, IRG_ATTR_LHS_CONTRACTING), ragged);
  bool batched = irg_list_has(irg_op_list(op, IRG_ATTR_LHS_BATCHING), ragged);

  unsigned group_mask = 0;
  IRG_TRY(irg_require_length(rule, IRG_ATTR_RHS_GROUP, !contracted && !batched, NULL));
  IRG_TRY(irg_require_dimensions(rule, IRG_ATTR_RHS_GROUP, rhs->rank, NULL, NULL, &group_mask));
  REQUIRE(!group_mask ||
              irg_sizes_agree(rhs->dims[irg_op_integer(op, IRG_ATTR_RHS_GROUP)], group_count),
          NULL, "rhs %s does not hold %" PRId64 " groups", SHAPE(rhs), group_count);
  irg_shape shape = {0};
  if (contracted) irg_shape_append(&shape, group_count);
  IRG_TRY(append_dot_shape(rule, group_mask, &shape));

  irg_shape batched_sizes = ragged_prefix(rule, ragged);
  irg_shape_append(&batched_sizes, group_count);
  REQUIRE(sizes->rank == 1 || irg_shapes_agree(sizes, &batched_sizes), NULL,
          "group_sizes must be a vector or have the shape %s, not %s", SHAPE(&batched_sizes),
          SHAPE(sizes));
  return require_product_types(rule, NULL) && irg_require_result(rule, 0, &shape, NULL);
}

static bool require_layout(const irg_rule *rule, irg_key first, irg_key second, irg_key spatial,
                           const char *length_constraint, const char *constraint) {
  int rank = irg_rule_shape(rule, 0)->rank;
  IRG_TRY(irg_require_length(rule, spatial, rank - 2, length_constraint));
  IRG_TRY(irg_require_dimension(rule, first, rank, constraint));
  IRG_TRY(irg_require_dimension(rule, second, rank, constraint));
  unsigned taken = 1U << irg_op_integer(rule->op, first) | 1U << irg_op_integer(rule->op, second);
  REQUIRE(__builtin_popcount(taken) == 2, constraint, "%s and %s are the same",
          irg_keys[first].name, irg_keys[second].name);
  return irg_require_dimensions(rule, spatial, rank, constraint, constraint, &taken);
}

static bool require_divisible(const irg_rule *rule, const char *what, int64_t size, int64_t groups,
                              const char *constraint) {
  REQUIRE(size == IRG_DYNAMIC || size % groups == 0, constraint,
          "%s of %" PRId64 " do not split into %" PRId64 " groups", what, size, groups);
  return true;
}

// Fills in the result's batch and feature sizes.
static bool require_groups(const irg_rule *rule, irg_shape *shape) {
  const irg_op *op = rule->op;
  const int64_t *input = irg_rule_shape(rule, 0)->dims;
  const int64_t *kernel = irg_rule_shape(rule, 1)->dims;
  int64_t batch = input[irg_op_integer(op, IRG_ATTR_INPUT_BATCH)];
  int64_t features = input[irg_op_integer(op, IRG_ATTR_INPUT_FEATURE)];
  int64_t kernel_inputs = kernel[irg_op_integer(op, IRG_ATTR_KERNEL_INPUT_FEATURE)];
  int64_t kernel_outputs = kernel[irg_op_integer(op, IRG_ATTR_KERNEL_OUTPUT_FEATURE)];
  int64_t feature_groups = irg_op_integer(op, IRG_ATTR_FEATURE_GROUP_COUNT);
  int64_t batch_groups = irg_op_integer(op, IRG_ATTR_BATCH_GROUP_COUNT);
  REQUIRE(feature_groups > 0, "C21", "feature_group_count must be positive");
  REQUIRE(batch_groups > 0, "C22", "batch_group_count must be positive");
  REQUIRE(feature_groups == 1 || batch_groups == 1, "C23", "groups both features and the batch");
  IRG_TRY(require_divisible(rule, "batches", batch, batch_groups, "C10"));
  IRG_TRY(require_divisible(rule, "input features", features, feature_groups, "C11"));
  IRG_TRY(require_divisible(rule, "output features", kernel_outputs, batch_groups, "C15"));
  IRG_TRY(require_divisible(rule, "output features", kernel_outputs, feature_groups, "C16"));
  REQUIRE(features == IRG_DYNAMIC || irg_sizes_agree(features / feature_groups, kernel_inputs),
          "C14", "a group has %" PRId64 " input features, but the kernel takes %" PRId64,
          features / feature_groups, kernel_inputs);
  shape->dims[irg_op_integer(op, IRG_ATTR_OUTPUT_BATCH)] =
      batch == IRG_DYNAMIC ? IRG_DYNAMIC : batch / batch_groups;
  shape->dims[irg_op_integer(op, IRG_ATTR_OUTPUT_FEATURE)] = kernel_outputs;
  return true;
}

bool irg_check_convolution(const irg_rule *rule, bool padding_is_known) {
  static const irg_window_constraints window = {NULL, "C2, C3", "C5, C6", "C7, C8", "C4"};
  const irg_op *op = rule->op;
  const irg_shape *input = irg_rule_shape(rule, 0);
  const irg_shape *kernel = irg_rule_shape(rule, 1);
  REQUIRE(input->rank >= 2 && input->rank == kernel->rank, "C1",
          "operands need one rank of 2 or more, not %d and %d", input->rank, kernel->rank);
  int spatial_rank = input->rank - 2;
  IRG_TRY(require_layout(rule, IRG_ATTR_INPUT_BATCH, IRG_ATTR_INPUT_FEATURE, IRG_ATTR_INPUT_SPATIAL,
                         "C12", "C13"));
  IRG_TRY(require_layout(rule, IRG_ATTR_KERNEL_INPUT_FEATURE, IRG_ATTR_KERNEL_OUTPUT_FEATURE,
                         IRG_ATTR_KERNEL_SPATIAL, "C17", "C18"));
  IRG_TRY(require_layout(rule, IRG_ATTR_OUTPUT_BATCH, IRG_ATTR_OUTPUT_FEATURE,
                         IRG_ATTR_OUTPUT_SPATIAL, "C19", "C20"));
  IRG_TRY(irg_require_window(rule, spatial_rank, &window));
  if (irg_op_attribute(op, IRG_ATTR_WINDOW_REVERSAL)) {
    IRG_TRY(irg_require_length(rule, IRG_ATTR_WINDOW_REVERSAL, spatial_rank, "C9"));
  }

  int kernel_axis = irg_quantized_axis(rule->operands[1]);
  int result_axis = irg_quantized_axis(rule->results);
  REQUIRE((kernel_axis < 0 || kernel_axis == irg_op_integer(op, IRG_ATTR_KERNEL_OUTPUT_FEATURE)) &&
              (result_axis < 0 || result_axis == irg_op_integer(op, IRG_ATTR_OUTPUT_FEATURE)),
          "C29, C30", "only output features may be quantized per axis");

  irg_shape shape = {.rank = input->rank};
  IRG_TRY(require_groups(rule, &shape));
  const int64_t *input_spatial = irg_op_list(op, IRG_ATTR_INPUT_SPATIAL).items;
  const int64_t *output_spatial = irg_op_list(op, IRG_ATTR_OUTPUT_SPATIAL).items;
  for (int i = 0; i < spatial_rank; i++) {
    irg_window_axis axis = irg_op_window_axis(op, i, kernel);
    int64_t size = padding_is_known ? input->dims[input_spatial[i]] : IRG_DYNAMIC;
    IRG_TRY(irg_require_window_count(rule, &axis, size, &shape.dims[output_spatial[i]]));
  }
  return require_product_types(rule, "C28") && irg_require_result(rule, 0, &shape, "C25");
}

bool irg_rule_convolution(const irg_rule *rule) { return irg_check_convolution(rule, true); }
