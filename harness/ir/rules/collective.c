// Collectives. Whether the processes that they name exist is known only to the grid that runs them.
#include "base/statistics.h"
#include "ir/rules/rule.h"

// Every `stride`th id from `first` on is distinct. -1 pads the shorter groups.
static bool require_distinct(const irg_rule *rule, irg_key key, int first, int stride,
                             const char *constraint) {
  irg_list all = irg_op_list(rule->op, key);
  int64_t *ids = IRG_NEW(int64_t, all.count);
  int count = 0;
  for (int i = first; i < all.count; i += stride) {
    if (all.items[i] != -1 || key != IRG_ATTR_REPLICA_GROUPS) ids[count++] = all.items[i];
  }
  qsort(ids, count, sizeof *ids, irg_ascending_integers);
  bool distinct = count == 0 || ids[0] >= 0;
  for (int i = 1; i < count; i++) distinct &= ids[i] != ids[i - 1];
  bool complete = count == 0 || ids[count - 1] == count - 1;
  free(ids);
  REQUIRE(distinct, constraint, "%s holds a negative id, or one twice", irg_keys[key].name);
  // The rooted collectives and permutes may leave processes out.
  irg_opcode opcode = rule->op->opcode;
  REQUIRE(complete || key != IRG_ATTR_REPLICA_GROUPS || opcode == IRG_OP_COLLECTIVE_BROADCAST ||
              opcode == IRG_OP_COLLECTIVE_REDUCE,
          NULL, "replica_groups leaves out a process");
  return true;
}

static bool require_groups(const irg_rule *rule, int data_count, const char *constraint) {
  REQUIRE(data_count > 0 && rule->op->result_count == data_count, NULL,
          "needs a result for each operand");
  REQUIRE(!irg_op_integer(rule->op, IRG_ATTR_USE_GLOBAL_DEVICE_IDS) ||
              irg_op_integer(rule->op, IRG_ATTR_CHANNEL_ID) > 0,
          NULL, "use_global_device_ids needs a positive channel id");
  return require_distinct(rule, IRG_ATTR_REPLICA_GROUPS, 0, 1, constraint);
}

// The result is the operand, perhaps reduced by the region, in another shape.
static bool require_outcome(const irg_rule *rule, int index, const irg_shape *shape,
                            const char *constraint) {
  IRG_TRY(rule->op->region_count
              ? irg_require_combiner(rule, rule->op->regions, index, 1, constraint)
              : irg_require_same_storage(rule, rule->operands[index], &rule->results[index],
                                         constraint));
  return irg_require_result(rule, index, shape, constraint);
}

// The size that one dimension of a result has depends on the grid, so it must be declared.
static bool take_declared_size(const irg_rule *rule, int index, irg_key key, irg_shape *shape) {
  const irg_shape *declared = &rule->results[index].shape;
  IRG_TRY(irg_require_dimension(rule, key, IRG_MIN(shape->rank, declared->rank), NULL));
  int64_t axis = irg_op_integer(rule->op, key);
  bool gathers = key == IRG_ATTR_ALL_GATHER_DIM;
  int64_t part = gathers ? shape->dims[axis] : declared->dims[axis];
  int64_t whole = gathers ? declared->dims[axis] : shape->dims[axis];
  REQUIRE(part == IRG_DYNAMIC || whole == IRG_DYNAMIC || (part ? whole % part == 0 : whole == 0),
          NULL, "a size of %" PRId64 " is not made of parts of %" PRId64, whole, part);
  shape->dims[axis] = declared->dims[axis];
  return true;
}

bool irg_rule_process_id(const irg_rule *rule) {
  REQUIRE(irg_types_agree(rule->results, &(irg_type){.element = IRG_U32}), NULL,
          "gives a tensor<ui32>, not %s", TYPE(rule->results));
  return true;
}

bool irg_rule_all_gather(const irg_rule *rule) {
  IRG_TRY(require_groups(rule, rule->op->operand_count, "C2"));
  for (int i = 0; i < rule->op->operand_count; i++) {
    irg_shape shape = *irg_rule_shape(rule, i);
    IRG_TRY(take_declared_size(rule, i, IRG_ATTR_ALL_GATHER_DIM, &shape));
    IRG_TRY(require_outcome(rule, i, &shape, "C6"));
  }
  return true;
}

bool irg_rule_reduce_scatter(const irg_rule *rule) {
  irg_shape shape = *irg_rule_shape(rule, 0);
  return require_groups(rule, 1, "C3") &&
         take_declared_size(rule, 0, IRG_ATTR_SCATTER_DIMENSION, &shape) &&
         require_outcome(rule, 0, &shape, "C7, C8");
}

bool irg_rule_all_reduce(const irg_rule *rule) {
  IRG_TRY(require_groups(rule, rule->op->operand_count, "C1"));
  for (int i = 0; i < rule->op->operand_count; i++) {
    IRG_TRY(require_outcome(rule, i, irg_rule_shape(rule, i), "C5, C6"));
  }
  return true;
}

bool irg_rule_all_to_all(const irg_rule *rule) {
  const irg_op *op = rule->op;
  const irg_attribute *groups = irg_op_attribute(op, IRG_ATTR_REPLICA_GROUPS);
  int64_t parts = irg_op_integer(op, IRG_ATTR_SPLIT_COUNT);
  REQUIRE(parts > 0 && parts <= INT16_MAX, "C4", "split_count is %" PRId64, parts);
  REQUIRE(groups->list.count == 0 || groups->columns == parts, "C8",
          "groups of %d do not match a split_count of %" PRId64, groups->columns, parts);
  IRG_TRY(require_groups(rule, op->operand_count, "C5"));
  for (int i = 0; i < op->operand_count; i++) {
    irg_shape shape = *irg_rule_shape(rule, i);
    IRG_TRY(irg_require_dimension(rule, IRG_ATTR_SPLIT_DIMENSION, shape.rank, "C1"));
    IRG_TRY(irg_require_dimension(rule, IRG_ATTR_CONCAT_DIMENSION, shape.rank, "C3"));
    int64_t *split = &shape.dims[irg_op_integer(op, IRG_ATTR_SPLIT_DIMENSION)];
    int64_t *joined = &shape.dims[irg_op_integer(op, IRG_ATTR_CONCAT_DIMENSION)];
    REQUIRE(*split == IRG_DYNAMIC || *split % parts == 0, "C2",
            "a size of %" PRId64 " does not split into %" PRId64, *split, parts);
    if (*split != IRG_DYNAMIC) *split /= parts;
    if (*joined != IRG_DYNAMIC) *joined *= parts;
    IRG_TRY(require_outcome(rule, i, &shape, "C9"));
  }
  return true;
}

bool irg_rule_rooted(const irg_rule *rule) {
  bool has_roots = irg_op_integer(rule->op, IRG_ATTR_HAS_DYNAMIC_ROOT);
  int count = rule->op->operand_count - has_roots;
  IRG_TRY(require_groups(rule, count, "C1"));
  irg_type roots = {.element = IRG_I32, .shape = {1, {count}}};
  REQUIRE(!has_roots || irg_types_agree(rule->operands[count], &roots), "C4",
          "the roots must be %s, not %s", TYPE(&roots), TYPE(rule->operands[count]));
  for (int i = 0; i < count; i++) IRG_TRY(require_outcome(rule, i, irg_rule_shape(rule, i), "C3"));
  return true;
}

bool irg_rule_collective_permute(const irg_rule *rule) {
  const irg_attribute *pairs = irg_op_attribute(rule->op, IRG_ATTR_SOURCE_TARGET_PAIRS);
  REQUIRE(pairs->list.count == 0 || pairs->columns == 2, "C1", "source_target_pairs are not pairs");
  return require_distinct(rule, IRG_ATTR_SOURCE_TARGET_PAIRS, 0, 2, "C2") &&
         require_distinct(rule, IRG_ATTR_SOURCE_TARGET_PAIRS, 1, 2, "C3") &&
         require_outcome(rule, 0, irg_rule_shape(rule, 0), "C5");
}
