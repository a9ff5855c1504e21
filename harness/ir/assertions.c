#include "ir/assertions.h"

#include "ir/prune.h"
#include "tensor/access.h"

// `makers` is by value, for those of the function's own body.
static const irg_tensor *constant_of(const irg_op *const *makers, irg_value value) {
  const irg_attribute *data = makers[value] && makers[value]->opcode == IRG_OP_CONSTANT
                                  ? irg_op_attribute(makers[value], IRG_ATTR_VALUE)
                                  : NULL;
  return data && data->tensor->count ? data->tensor : NULL;
}

// The op that reads the size which `value` is, or NULL. `tensor.dim` selects among all sizes.
static const irg_op *find_size(const irg_op *const *makers, irg_value value) {
  const irg_op *op = makers[value];
  while (op && op->opcode != IRG_OP_GET_DIMENSION_SIZE) {
    int operand = 0;
    if (op->opcode == IRG_OP_SELECT) {
      const irg_op *test = makers[op->operands[0]];
      if (!test || test->opcode != IRG_OP_COMPARE ||
          irg_op_integer(test, IRG_ATTR_DIRECTION) != IRG_EQ)
        return NULL;
      const irg_tensor *asked = constant_of(makers, test->operands[0]);
      const irg_tensor *offered = constant_of(makers, test->operands[1]);
      if (!asked || !offered) return NULL;
      operand = irg_tensor_code(asked, 0) == irg_tensor_code(offered, 0) ? 1 : 2;
    } else if (op->opcode != IRG_OP_CONVERT) {
      return NULL;
    }
    op = makers[op->operands[operand]];
  }
  return op;
}

// Whose size an op reads, or -1.
static int measured_argument(const irg_program *program, const irg_op *size) {
  for (int i = 0; size && i < program->argument_count; i++) {
    if (program->main->body.parameters[i] == size->operands[0]) return i;
  }
  return -1;
}

// NULL unless the op reads a size of an argument.
static irg_size_rule *rule_of(irg_program *program, const irg_op *size) {
  int argument = measured_argument(program, size);
  if (argument < 0) return NULL;
  irg_program_input *input = &program->inputs.items[argument];
  if (!input->size_rules)
    input->size_rules = IRG_ARENA_NEW(&program->module->arena, irg_size_rule, IRG_MAX_RANK);
  return &input->size_rules[irg_op_integer(size, IRG_ATTR_DIMENSION)];
}

static void add_bounds(irg_size_rule *rule, irg_list assumed) {
  if (!rule) return;
  rule->least = assumed.items[IRG_ASSUMED_LEAST];
  rule->most = assumed.items[IRG_ASSUMED_MOST];
  rule->divisor = assumed.items[IRG_ASSUMED_DIVISOR];
}

// Other ties than to a multiple of one size are only checked.
static void add_tie(irg_program *program, const irg_op *const *makers, const irg_op *tie) {
  irg_value target = tie->operands[IRG_TIE_TARGET];
  const irg_op *product = makers[target];
  int64_t factor = 1;
  for (int k = 0; k < 2 && product && product->opcode == IRG_OP_MULTIPLY; k++) {
    const irg_tensor *constant = constant_of(makers, product->operands[k]);
    if (!constant) continue;
    factor = irg_tensor_index(constant, 0);
    target = product->operands[1 - k];
  }
  const irg_op *source = find_size(makers, target);
  irg_size_rule *rule = rule_of(program, find_size(makers, tie->operands[IRG_TIE_SIZE]));
  const irg_size_rule *other = rule_of(program, source);
  if (!rule || !other || other == rule || other->factor || factor < 1 || factor > INT32_MAX) return;
  rule->factor = factor;
  rule->argument = measured_argument(program, source);
  rule->dimension = (int)irg_op_integer(source, IRG_ATTR_DIMENSION);
}

static void find_size_rules(irg_program *program) {
  const irg_region *body = &program->main->body;
  const irg_op **makers = IRG_NEW(const irg_op *, program->main->value_count);
  for (const irg_op *op = body->ops; op < body->ops + body->op_count; op++) {
    if (op->result_count == 1) makers[op->first_result] = op;
    irg_list assumed = irg_op_list(op, IRG_ATTR_ASSUMED);
    if (assumed.count) add_bounds(rule_of(program, find_size(makers, op->operands[1])), assumed);
    if (op->opcode == IRG_OP_ASSERT && op->operand_count == IRG_TIE_COUNT)
      add_tie(program, makers, op);
  }
  free(makers);
}

void irg_separate_assertions(irg_program *program) {
  irg_module *module = program->module;
  irg_function *main = module->functions.items[0];
  if (!irg_op_holds(&(irg_op){.region_count = 1, .regions = &main->body}, IRG_OP_ASSERT)) return;
  find_size_rules(program);
  program->unpruned = IRG_ARENA_COPY(&module->arena, main, 1);
  irg_function *assertions = IRG_ARENA_COPY(&module->arena, main, 1);
  assertions->body.yield_count = 0;
  assertions->body = irg_region_pruned(module, &assertions->body, IRG_KEEP_ASSERTIONS);
  program->assertions = assertions;
  main->body = irg_region_pruned(module, &main->body, IRG_DROP_ASSERTIONS);
}

int64_t irg_size_by_rule(irg_size_rule rule, int64_t size) {
  if (rule.divisor == 0) return size;
  int64_t fewest = IRG_CEIL_DIV(rule.least, rule.divisor);
  return rule.divisor * IRG_MAX(IRG_MIN(size, rule.most / rule.divisor), fewest);
}
