// Ops that apply a region to their elements.
#include "ir/rules/rule.h"

// The value is `like` in all but its shape, which is `shape`.
static bool require_value(const irg_rule *rule, irg_value value, const irg_type *like,
                          const irg_shape *shape, const char *constraint) {
  irg_type wanted = {.element = like->element, .shape = *shape, .quantization = like->quantization};
  const irg_type *found = irg_rule_type_of(rule, value);
  REQUIRE(irg_types_agree(found, &wanted), constraint, "the region has %s where %s belongs",
          TYPE(found), TYPE(&wanted));
  return true;
}

static bool require_arity(const irg_rule *rule, const irg_region *region, int parameters,
                          int yields, const char *constraint) {
  REQUIRE(region->parameter_count == parameters && region->yield_count == yields, constraint,
          "the region must take %d values and return %d, not %d and %d", parameters, yields,
          region->parameter_count, region->yield_count);
  return true;
}

// The region compares a pair from each of the first `count` operands.
static bool require_comparator(const irg_rule *rule, const irg_region *region, int count,
                               const char *constraint) {
  const irg_type boolean = {.element = IRG_BOOL};
  IRG_TRY(require_arity(rule, region, 2 * count, 1, constraint));
  for (int i = 0; i < 2 * count; i++) {
    IRG_TRY(require_value(rule, region->parameters[i], rule->operands[i / 2], &boolean.shape,
                          constraint));
  }
  return require_value(rule, region->yields[0], &boolean, &boolean.shape, constraint);
}

bool irg_rule_map(const irg_rule *rule) {
  const irg_region *body = rule->op->regions;
  const irg_shape scalar = {0};
  irg_shape shape;
  IRG_TRY(irg_require_one_shape(rule, 0, rule->op->operand_count, "C1", &shape));
  IRG_TRY(irg_require_length(rule, IRG_ATTR_DIMENSIONS, shape.rank, "C3"));
  irg_list dimensions = irg_op_list(rule->op, IRG_ATTR_DIMENSIONS);
  for (int d = 0; d < shape.rank; d++) {
    REQUIRE(dimensions.items[d] == d, "C3", "dimensions must count up from 0");
  }
  IRG_TRY(require_arity(rule, body, rule->op->operand_count, 1, "C4"));
  for (int i = 0; i < body->parameter_count; i++) {
    IRG_TRY(require_value(rule, body->parameters[i], rule->operands[i], &scalar, "C4"));
  }
  return require_value(rule, body->yields[0], rule->results, &scalar, "C4") &&
         irg_require_result(rule, 0, &shape, "C1");
}

typedef struct {
  const char *counts, *shapes, *initial_values, *body;
} reduction_constraints;

// The operands are inputs of one shape, then an initial value for each.
static bool require_reduction(const irg_rule *rule, reduction_constraints constraints,
                              irg_shape *out_shape) {
  int count = rule->op->result_count;
  REQUIRE(rule->op->operand_count == 2 * count, constraints.counts,
          "%d results need %d operands, not %d", count, 2 * count, rule->op->operand_count);
  for (int i = 0; i < count; i++) {
    IRG_TRY(irg_require_scalar(rule, count + i, IRG_KIND_ANY));
    IRG_TRY(irg_require_same_element(rule, rule->operands[i], rule->operands[count + i],
                                     constraints.initial_values));
  }
  return irg_require_one_shape(rule, 0, count, constraints.shapes, out_shape) &&
         irg_require_combiner(rule, rule->op->regions, 0, count, constraints.body);
}

static bool require_results(const irg_rule *rule, const irg_shape *shape, const char *constraint) {
  for (int i = 0; i < rule->op->result_count; i++) {
    IRG_TRY(irg_require_result(rule, i, shape, constraint));
  }
  return true;
}

bool irg_rule_reduce(const irg_rule *rule) {
  irg_shape input;
  unsigned reduced = 0;
  IRG_TRY(require_reduction(rule, (reduction_constraints){"C3", "C1", "C2", "C6"}, &input));
  IRG_TRY(irg_require_dimensions(rule, IRG_ATTR_DIMENSIONS, input.rank, "C4", "C5", &reduced));
  irg_shape shape = {0};
  for (int d = 0; d < input.rank; d++) {
    if (!(reduced >> d & 1)) irg_shape_append(&shape, input.dims[d]);
  }
  return require_results(rule, &shape, "C7");
}

// Turns the input's shape into that of its windows.
static bool count_windows(const irg_rule *rule, const irg_window_constraints *constraints,
                          irg_shape *shape) {
  IRG_TRY(irg_require_length(rule, IRG_ATTR_WINDOW_DIMENSIONS, shape->rank, "C4"));
  IRG_TRY(irg_require_window(rule, shape->rank, constraints));
  for (int d = 0; d < shape->rank; d++) {
    irg_window_axis axis = irg_op_window_axis(rule->op, d, NULL);
    IRG_TRY(irg_require_window_count(rule, &axis, shape->dims[d], &shape->dims[d]));
  }
  return true;
}

bool irg_rule_reduce_window(const irg_rule *rule) {
  static const irg_window_constraints window = {"C5", "C6, C7", "C8, C9", "C10, C11", "C12"};
  irg_shape shape;
  return require_reduction(rule, (reduction_constraints){"C1", "C2", "C3", "C13"}, &shape) &&
         count_windows(rule, &window, &shape) && require_results(rule, &shape, "C15");
}

bool irg_rule_select_and_scatter(const irg_rule *rule) {
  static const irg_window_constraints window = {"C5", "C6, C7", NULL, NULL, "C8"};
  irg_shape windows = *irg_rule_shape(rule, 0);
  IRG_TRY(count_windows(rule, &window, &windows));
  REQUIRE(irg_shapes_agree(&windows, irg_rule_shape(rule, 1)), "C2",
          "there are %s windows, but the source is %s", SHAPE(&windows),
          SHAPE(irg_rule_shape(rule, 1)));
  return irg_require_same_element(rule, rule->operands[0], rule->operands[1], "C1") &&
         irg_require_scalar(rule, 2, IRG_KIND_ANY) &&
         irg_require_same_element(rule, rule->operands[0], rule->operands[2], "C3") &&
         require_comparator(rule, &rule->op->regions[0], 1, "C9") &&
         irg_require_combiner(rule, &rule->op->regions[1], 0, 1, "C10") &&
         irg_require_result(rule, 0, irg_rule_shape(rule, 0), "C11");
}

bool irg_rule_sort(const irg_rule *rule) {
  int count = rule->op->operand_count;
  irg_shape shape;
  REQUIRE(rule->op->result_count == count, "C2", "needs a result for each operand");
  IRG_TRY(irg_require_one_shape(rule, 0, count, "C3", &shape));
  int64_t dimension = irg_op_integer_or(rule->op, IRG_ATTR_DIMENSION, -1);
  REQUIRE(-shape.rank <= dimension && dimension < shape.rank, "C4",
          "dimension is %" PRId64 ", outside a rank of %d", dimension, shape.rank);
  for (int i = 0; i < count; i++) {
    IRG_TRY(irg_require_same_storage(rule, rule->operands[i], &rule->results[i], "C2"));
  }
  return require_comparator(rule, rule->op->regions, count, "C5") &&
         require_results(rule, &shape, "C3");
}

static bool require_scanned_input(const irg_rule *rule, int input, int64_t *length) {
  const irg_shape *shape = irg_rule_shape(rule, input);
  IRG_TRY(irg_require_dimension(rule, IRG_ATTR_DIMENSION, shape->rank, NULL));
  int64_t axis = irg_op_integer(rule->op, IRG_ATTR_DIMENSION);
  REQUIRE(irg_sizes_agree(*length, shape->dims[axis]), NULL, "the inputs differ in length");
  if (*length == IRG_DYNAMIC) *length = shape->dims[axis];
  irg_shape step = {0};
  for (int d = 0; d < shape->rank; d++) {
    if (d != axis) irg_shape_append(&step, shape->dims[d]);
  }
  return require_value(rule, rule->op->regions->parameters[input], rule->operands[input], &step,
                       NULL);
}

static bool require_scanned_output(const irg_rule *rule, int output, int64_t length) {
  irg_value yield = rule->op->regions->yields[output];
  const irg_shape *step = &irg_rule_type_of(rule, yield)->shape;
  int64_t axis = irg_op_integer(rule->op, IRG_ATTR_DIMENSION);
  REQUIRE(axis <= step->rank && step->rank < IRG_MAX_RANK && irg_shape_is_static(step), NULL,
          "cannot stack steps of %s along dimension %" PRId64, SHAPE(step), axis);
  irg_shape shape = {0};
  for (int d = 0; d <= step->rank; d++) {
    irg_shape_append(&shape, d == axis ? length : step->dims[d - (d > axis)]);
  }
  return require_value(rule, yield, &rule->results[output], step, NULL) &&
         irg_require_result(rule, output, &shape, NULL);
}

bool irg_rule_scan(const irg_rule *rule) {
  const irg_op *op = rule->op;
  const irg_region *body = op->regions;
  IRG_TRY(require_arity(rule, body, op->operand_count, op->result_count, NULL));
  int inputs = irg_op_scan_input_count(rule->function, op);
  int carries = op->operand_count - inputs;
  int outputs = op->result_count - carries;
  REQUIRE(inputs > 0 && outputs >= 0, NULL, "needs an input, and a result for each carry");
  int64_t length = IRG_DYNAMIC;
  for (int i = 0; i < inputs; i++) IRG_TRY(require_scanned_input(rule, i, &length));
  for (int i = 0; i < outputs; i++) IRG_TRY(require_scanned_output(rule, i, length));
  for (int i = 0; i < carries; i++) {
    const irg_type *carry = rule->operands[inputs + i];
    IRG_TRY(require_value(rule, body->parameters[inputs + i], carry, &carry->shape, NULL));
    IRG_TRY(require_value(rule, body->yields[outputs + i], carry, &carry->shape, NULL));
    IRG_TRY(irg_require_same_storage(rule, carry, &rule->results[outputs + i], NULL));
    IRG_TRY(irg_require_result(rule, outputs + i, &carry->shape, NULL));
  }
  return true;
}
