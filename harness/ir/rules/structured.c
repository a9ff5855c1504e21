// linalg.generic and attention, whose loops take their sizes from the operands.
#include "ir/structured.h"

#include "ir/rules/rule.h"

static irg_affine_map map_of(const irg_rule *rule, int operand) {
  return irg_op_map(rule->function, rule->op, operand);
}

static bool check_map_count(const irg_rule *rule) {
  const irg_attribute *maps = irg_op_attribute(rule->op, IRG_ATTR_INDEXING_MAPS);
  REQUIRE(maps->columns >= 1 && maps->columns <= IRG_MAX_RANK + 1, NULL, "has more than %d loops",
          IRG_MAX_RANK);
  REQUIRE(rule->op->operand_count >= rule->op->result_count, NULL,
          "has more results than operands");
  int rows = 0;
  for (int i = 0; i < rule->op->operand_count; i++) {
    REQUIRE(!rule->operands[i]->quantization, NULL, "is not defined on %s",
            TYPE(rule->operands[i]));
    rows += irg_rule_shape(rule, i)->rank;
  }
  REQUIRE(rows == maps->list.count / maps->columns, NULL,
          "the maps do not fit the operands' ranks");
  return true;
}

static bool find_loops(const irg_rule *rule, irg_shape *loops) {
  irg_loop_set sized = 0;
  for (int loop = 0; loop < IRG_MAX_RANK; loop++) loops->dims[loop] = IRG_DYNAMIC;
  for (int i = 0; i < rule->op->operand_count; i++) {
    irg_affine_map map = map_of(rule, i);
    const irg_shape *shape = irg_rule_shape(rule, i);
    for (int d = 0; d < map.rank; d++) {
      int loop = irg_affine_plain_loop(map, d);
      if (loop < 0) continue;
      REQUIRE(irg_sizes_agree(loops->dims[loop], shape->dims[d]), NULL,
              "loop d%d has the size %" PRId64 ", but dimension %d of operand %d has %" PRId64,
              loop, loops->dims[loop], d, i, shape->dims[d]);
      if (shape->dims[d] != IRG_DYNAMIC) loops->dims[loop] = shape->dims[d];
      sized |= 1U << loop;
    }
  }
  loops->rank = irg_op_loop_count(rule->op);
  REQUIRE(sized == (1U << loops->rank) - 1, NULL, "no operand gives loop d%d its size",
          __builtin_ctz(~sized));
  REQUIRE(irg_shape_is_sane(loops), NULL, "the loops %s are past the limit of 2^48 iterations",
          SHAPE(loops));
  return true;
}

// Doubles cannot overflow here, and are exact for every index that is in bounds.
static bool check_bounds(const irg_rule *rule, int operand, const irg_shape *loops) {
  irg_affine_map map = map_of(rule, operand);
  const irg_shape *shape = irg_rule_shape(rule, operand);
  for (int d = 0; d < map.rank; d++) {
    const int64_t *row = irg_affine_row(map, d);
    double ends[2] = {(double)row[map.loop_count], (double)row[map.loop_count]};
    for (int loop = 0; loop < map.loop_count; loop++)
      ends[row[loop] > 0] += (double)row[loop] * (double)(loops->dims[loop] - 1);
    REQUIRE(shape->dims[d] == IRG_DYNAMIC || (ends[0] >= 0 && ends[1] < (double)shape->dims[d]),
            NULL,
            "dimension %d of operand %d has the size %" PRId64 ", but is read from %.0f to %.0f", d,
            operand, shape->dims[d], ends[0], ends[1]);
  }
  return true;
}

static bool check_structure(const irg_rule *rule) {
  irg_shape loops;
  IRG_TRY(check_map_count(rule) && find_loops(rule, &loops));
  bool runs = irg_shape_is_static(&loops) && irg_shape_count(&loops) > 0;
  int first_output = rule->op->operand_count - rule->op->result_count;
  for (int i = 0; i < rule->op->operand_count; i++) {
    if (runs) IRG_TRY(check_bounds(rule, i, &loops));
    if (i < first_output) continue;
    IRG_TRY(
        irg_require_same_storage(rule, rule->operands[i], &rule->results[i - first_output], NULL) &&
        irg_require_result(rule, i - first_output, irg_rule_shape(rule, i), NULL));
  }
  return true;
}

static bool is_scalar(const irg_type *type) {
  return type->kind == IRG_TYPE_TENSOR && type->shape.rank == 0 && !type->quantization;
}

static bool require_scalar_of(const irg_rule *rule, irg_value value, irg_element element) {
  const irg_type *type = irg_rule_type_of(rule, value);
  REQUIRE(is_scalar(type) && type->element == element, NULL,
          "the region has %s where a scalar of %s belongs", TYPE(type), irg_element_name(element));
  return true;
}

// Engines run the loops that the outputs depend on side by side, and the others in order.
static bool check_output_map(const irg_rule *rule, int operand) {
  irg_affine_map map = map_of(rule, operand);
  bool suits = irg_affine_loops(map) == irg_affine_loops(map_of(rule, rule->op->operand_count - 1));
  for (int d = 0; d < map.rank; d++) suits &= __builtin_popcount(irg_affine_row_loops(map, d)) <= 1;
  if (suits) return true;
  irg_unsupported(rule->error,
                  "generic: an output whose map adds loops together, or that reduces other loops "
                  "than the rest, is not supported");
  return irg_fail_at(rule->error, rule->op->location);
}

bool irg_rule_generic(const irg_rule *rule) {
  const irg_op *op = rule->op;
  const irg_region *region = op->regions;
  IRG_TRY(check_structure(rule));
  REQUIRE(region->parameter_count == op->operand_count && region->yield_count == op->result_count,
          NULL, "the region must take %d scalars and yield %d", op->operand_count,
          op->result_count);
  for (int i = 0; i < op->operand_count; i++) {
    int result = i - (op->operand_count - op->result_count);
    IRG_TRY(require_scalar_of(rule, region->parameters[i], rule->operands[i]->element));
    if (result < 0) continue;
    IRG_TRY(require_scalar_of(rule, region->yields[result], rule->operands[i]->element) &&
            check_output_map(rule, i));
  }
  return true;
}

static bool check_score_region(const irg_rule *rule, const irg_attention *attention) {
  const irg_region *region = rule->op->regions;
  irg_list indices = irg_op_list(rule->op, IRG_ATTR_SCORE_INDICES);
  REQUIRE(region->parameter_count == 1 + indices.count && region->yield_count == 1, NULL,
          "the region must take a score and yield one");
  irg_element element = irg_rule_type_of(rule, region->parameters[0])->element;
  REQUIRE(irg_element_is(element, IRG_KIND_FLOAT), NULL, "a score must be a float");
  for (int i = 0; i < indices.count; i++) {
    REQUIRE(irg_attention_score_loop(attention, indices.items[i]) >= 0, NULL,
            "the scores have no dimension %" PRId64, indices.items[i]);
    IRG_TRY(require_scalar_of(rule, region->parameters[1 + i], IRG_I64));
  }
  return require_scalar_of(rule, region->parameters[0], element) &&
         require_scalar_of(rule, region->yields[0], element);
}

static bool check_attention_operand(const irg_rule *rule, const irg_attention *attention,
                                    int operand) {
  irg_affine_map map = map_of(rule, operand);
  irg_loop_set loops = irg_affine_loops(map);
  irg_loop_set rows = attention->batch | attention->queries;
  bool is_mask = attention->has_mask && operand == IRG_MASK;
  REQUIRE(irg_element_is(rule->operands[operand]->element,
                         IRG_KIND_FLOAT | (is_mask ? IRG_KIND_BITS : 0)),
          NULL, "operand %d cannot be %s", operand, TYPE(rule->operands[operand]));
  REQUIRE(!is_mask || (loops & ~(rows | attention->keys)) == 0, NULL,
          "the mask may vary only by batch, query and key");
  REQUIRE(operand < attention->output || irg_affine_is_projection(map), NULL,
          "each dimension of an output must be a loop of its own");
  REQUIRE(operand <= attention->output || loops == rows, NULL,
          "the maximum and the sum need an element for each batch and query");
  return true;
}

bool irg_rule_attention(const irg_rule *rule) {
  const irg_op *op = rule->op;
  int input_count = op->operand_count - op->result_count;
  REQUIRE(input_count == IRG_MASK || input_count == IRG_MASK + 1, NULL,
          "takes a query, a key, a value, a scale and perhaps a mask, not %d inputs", input_count);
  IRG_TRY(check_structure(rule) && irg_require_scalar(rule, IRG_SCALE, IRG_KIND_FLOAT));
  irg_attention attention = irg_op_attention(rule->function, op);
  irg_loop_set known =
      attention.batch | attention.queries | attention.depth | attention.keys | attention.values;
  REQUIRE(known == (1U << irg_op_loop_count(op)) - 1, NULL,
          "loop d%d is none of a batch, a query, a key, a depth and a value dimension",
          __builtin_ctz(~known));
  for (int i = 0; i < op->operand_count; i++) IRG_TRY(check_attention_operand(rule, &attention, i));
  return check_score_region(rule, &attention);
}
