#include "generate/lineage.h"

#include <math.h>

#include "tensor/access.h"

bool irg_op_relays(const irg_op *op) {
  switch (op->opcode) {
    case IRG_OP_BROADCAST_IN_DIM:
    case IRG_OP_CONVERT:
    case IRG_OP_DYNAMIC_BROADCAST_IN_DIM:
    case IRG_OP_DYNAMIC_GATHER:
    case IRG_OP_DYNAMIC_RESHAPE:
    case IRG_OP_DYNAMIC_SLICE:
    case IRG_OP_GATHER:
    case IRG_OP_REAL_DYNAMIC_SLICE:
    case IRG_OP_REDUCE_PRECISION:
    case IRG_OP_RESHAPE:
    case IRG_OP_REVERSE:
    case IRG_OP_SET_DIMENSION_SIZE:
    case IRG_OP_SLICE:
    case IRG_OP_TRANSPOSE: return true;
    default: return false;
  }
}

static irg_lineage constant_lineage(const irg_op *op) {
  irg_lineage lineage = {.input = -1, .ceiling = -1};
  const irg_attribute *value = irg_op_attribute(op, IRG_ATTR_VALUE);
  if (!value || !value->tensor->count) return lineage;
  lineage.constant = irg_tensor_number(value->tensor, 0);
  lineage.is_constant = true;
  for (int64_t i = 0; i < value->tensor->count; i++) {
    double number = irg_tensor_number(value->tensor, i);
    lineage.is_constant &= number == lineage.constant;
    lineage.ceiling = fmax(lineage.ceiling, number);
  }
  return lineage;
}

static double lower_known(double a, double b) { return a < 0 || b < 0 ? fmax(a, b) : fmin(a, b); }

static double find_ceiling(const irg_function *function, const irg_lineage *lineages,
                           const irg_op *op) {
  double first = op->operand_count > 0 ? lineages[op->operands[0]].ceiling : -1;
  double second = op->operand_count > 1 ? lineages[op->operands[1]].ceiling : -1;
  switch (op->opcode) {
    case IRG_OP_IOTA: {
      const irg_shape *shape = &function->types[op->first_result]->shape;
      return fmax((double)shape->dims[irg_op_integer(op, IRG_ATTR_IOTA_DIMENSION)] - 1, -1);
    }
    case IRG_OP_REMAINDER: return fmax(second - 1, -1);
    case IRG_OP_ADD: return first < 0 || second < 0 ? -1 : first + second;
    case IRG_OP_MULTIPLY: return first < 0 || second < 0 ? -1 : first * second;
    case IRG_OP_AND:
    case IRG_OP_MINIMUM: return lower_known(first, second);
    case IRG_OP_SELECT:
      // The branch that is taken in the end is the second: the first mends a negative index, or a
      // divisor of zero.
      return lineages[op->operands[2]].ceiling;
    default: return -1;
  }
}

static void trace_region(const irg_function *function, const irg_region *region,
                         irg_lineage *lineages) {
  for (int i = 0; i < region->op_count; i++) {
    const irg_op *op = &region->ops[i];
    for (int r = 0; r < op->region_count; r++) {
      for (int k = 0; op->opcode == IRG_OP_WHILE && k < op->operand_count; k++) {
        if (op->regions[1].yields[k] != op->regions[1].parameters[k]) continue;
        lineages[op->regions[r].parameters[k]] = lineages[op->operands[k]];
      }
      trace_region(function, &op->regions[r], lineages);
    }
    if (!op->result_count) continue;
    irg_lineage *result = &lineages[op->first_result];
    if (op->opcode == IRG_OP_CONSTANT) {
      *result = constant_lineage(op);
    } else if (op->opcode == IRG_OP_OPTIMIZATION_BARRIER) {
      for (int k = 0; k < op->result_count; k++) result[k] = lineages[op->operands[k]];
    } else if (irg_op_relays(op)) {
      *result = lineages[op->operands[0]];
      result->is_broadcast |=
          op->opcode == IRG_OP_BROADCAST_IN_DIM || op->opcode == IRG_OP_DYNAMIC_BROADCAST_IN_DIM;
    } else {
      result->ceiling = find_ceiling(function, lineages, op);
    }
  }
}

irg_lineage *irg_find_lineages(const irg_function *function) {
  irg_lineage *lineages = IRG_NEW(irg_lineage, function->value_count);
  for (int v = 0; v < function->value_count; v++) {
    lineages[v] = (irg_lineage){.input = -1, .ceiling = -1};
  }
  for (int i = 0; i < function->body.parameter_count; i++) {
    lineages[function->body.parameters[i]].input = i;
  }
  trace_region(function, &function->body, lineages);
  return lineages;
}
