// Ops that hand on whole values: control flow, tuples, tokens, and the process grid.
#include "ir/rules/rule.h"

enum { MAX_PROCESSES = 1024 };

static bool require_agree(const irg_rule *rule, const irg_type *found, const irg_type *wanted,
                          const char *constraint) {
  REQUIRE(irg_types_agree(found, wanted), constraint, "has %s where %s belongs", TYPE(found),
          TYPE(wanted));
  return true;
}

static bool require_like_results(const irg_rule *rule, const char *what, const irg_value *values,
                                 int count, const char *constraint) {
  REQUIRE(count == rule->op->result_count, constraint, "has %d %s for %d results", count, what,
          rule->op->result_count);
  for (int i = 0; i < count; i++) {
    IRG_TRY(require_agree(rule, irg_rule_type_of(rule, values[i]), &rule->results[i], constraint));
  }
  return true;
}

bool irg_rule_branch(const irg_rule *rule) {
  const irg_op *op = rule->op;
  bool is_if = op->opcode == IRG_OP_IF;
  IRG_TRY(require_agree(rule, rule->operands[0], &(irg_type){.element = is_if ? IRG_BOOL : IRG_I32},
                        "I1"));
  REQUIRE(op->region_count > 0, "C1", "has no branch");
  for (const irg_region *branch = op->regions; branch < op->regions + op->region_count; branch++) {
    REQUIRE(branch->parameter_count == 0, is_if ? "C1" : "C2", "a branch takes arguments");
    IRG_TRY(
        require_like_results(rule, "returned values", branch->yields, branch->yield_count, "C3"));
  }
  return true;
}

bool irg_rule_loop(const irg_rule *rule) {
  const irg_region *condition = &rule->op->regions[0];
  const irg_region *body = &rule->op->regions[1];
  REQUIRE(condition->yield_count == 1, "C1", "the condition must return one value");
  return require_like_results(rule, "operands", rule->op->operands, rule->op->operand_count,
                              "C3") &&
         require_like_results(rule, "arguments", condition->parameters, condition->parameter_count,
                              "C1") &&
         require_agree(rule, irg_rule_type_of(rule, condition->yields[0]),
                       &(irg_type){.element = IRG_BOOL}, "C1") &&
         require_like_results(rule, "arguments", body->parameters, body->parameter_count, "C2") &&
         require_like_results(rule, "returned values", body->yields, body->yield_count, "C2");
}

bool irg_rule_barrier(const irg_rule *rule) {
  return require_like_results(rule, "operands", rule->op->operands, rule->op->operand_count, "C1");
}

bool irg_rule_after_all(const irg_rule *rule) {
  for (int i = 0; i < rule->op->operand_count; i++) {
    IRG_TRY(require_agree(rule, rule->operands[i], &irg_token_type, "I1"));
  }
  return require_agree(rule, rule->results, &irg_token_type, NULL);
}

bool irg_rule_send(const irg_rule *rule) {
  int count = rule->op->operand_count;
  REQUIRE(count > 0, NULL, "needs a token");
  return require_agree(rule, rule->operands[count - 1], &irg_token_type, NULL) &&
         require_agree(rule, rule->results, &irg_token_type, NULL);
}

bool irg_rule_receive(const irg_rule *rule) {
  int count = rule->op->result_count;
  REQUIRE(count > 0, NULL, "must give a token");
  for (int i = 0; i + 1 < count; i++) {
    REQUIRE(rule->results[i].kind != IRG_TYPE_TOKEN, NULL, "only the last result may be a token");
  }
  return require_agree(rule, rule->operands[0], &irg_token_type, NULL) &&
         require_agree(rule, &rule->results[count - 1], &irg_token_type, NULL);
}

bool irg_rule_process_grid(const irg_rule *rule) {
  const irg_op *op = rule->op;
  int64_t replicas = irg_op_integer(op, IRG_ATTR_REPLICA_COUNT);
  int64_t partitions = irg_op_integer(op, IRG_ATTR_PARTITION_COUNT);
  REQUIRE(replicas > 0 && partitions > 0 && replicas <= MAX_PROCESSES / partitions, NULL,
          "a grid has 1 to %d processes", MAX_PROCESSES);
  REQUIRE(replicas * partitions == op->region_count, NULL, "needs a region for each process");
  int operand = 0;
  int result = 0;
  for (const irg_region *process = op->regions; process < op->regions + op->region_count;
       process++) {
    REQUIRE(operand + process->parameter_count <= op->operand_count &&
                result + process->yield_count <= op->result_count,
            NULL, "the processes take or return more values than it has");
    for (int i = 0; i < process->parameter_count; i++) {
      IRG_TRY(require_agree(rule, rule->operands[operand++],
                            irg_rule_type_of(rule, process->parameters[i]), NULL));
    }
    for (int i = 0; i < process->yield_count; i++) {
      IRG_TRY(require_agree(rule, irg_rule_type_of(rule, process->yields[i]),
                            &rule->results[result++], NULL));
    }
  }
  REQUIRE(result == op->result_count, NULL, "has more results than the processes return");
  return true;
}

static bool require_members(const irg_rule *rule, const irg_value *values, int count) {
  const irg_type *tuple = rule->results;
  REQUIRE(tuple->kind == IRG_TYPE_TUPLE && tuple->member_count == count, "C1",
          "%s does not hold %d values", TYPE(tuple), count);
  for (int i = 0; i < count; i++) {
    IRG_TRY(require_agree(rule, irg_rule_type_of(rule, values[i]), tuple->members[i], "C1"));
  }
  return true;
}

bool irg_rule_tuple(const irg_rule *rule) {
  return require_members(rule, rule->op->operands, rule->op->operand_count);
}

bool irg_rule_get_tuple_element(const irg_rule *rule) {
  const irg_type *tuple = rule->operands[0];
  int64_t index = irg_op_integer(rule->op, IRG_ATTR_INDEX);
  REQUIRE(index >= 0 && index < tuple->member_count, "C1", "%s has no member %" PRId64, TYPE(tuple),
          index);
  return require_agree(rule, rule->results, tuple->members[index], "C2");
}

bool irg_rule_async_start(const irg_rule *rule) {
  const irg_region *body = rule->op->regions;
  REQUIRE(body->parameter_count == 0 || body->parameter_count == rule->op->operand_count, "C3",
          "the body must take the operands, or nothing");
  for (int i = 0; i < body->parameter_count; i++) {
    IRG_TRY(
        require_agree(rule, rule->operands[i], irg_rule_type_of(rule, body->parameters[i]), "C3"));
  }
  return require_members(rule, body->yields, body->yield_count);
}

bool irg_rule_cast(const irg_rule *rule) {
  const irg_type *from = rule->operands[0];
  const irg_type *to = rule->results;
  bool wraps = from->kind == IRG_TYPE_TENSOR && to->kind == IRG_TYPE_OPAQUE;
  bool unwraps = from->kind == IRG_TYPE_OPAQUE && to->kind == IRG_TYPE_TENSOR;
  return wraps || unwraps || require_agree(rule, from, to, NULL);
}

bool irg_rule_check(const irg_rule *rule) {
  REQUIRE(irg_op_real_or(rule->op, IRG_ATTR_ATOL, 0) >= 0 &&
              irg_op_real_or(rule->op, IRG_ATTR_RTOL, 0) >= 0,
          NULL, "a tolerance is negative");
  return require_agree(rule, rule->operands[0], rule->operands[1], NULL);
}

// Calls are checked against their callees when they are inlined.
bool irg_rule_unchecked(const irg_rule *rule) {
  (void)rule;
  return true;
}
