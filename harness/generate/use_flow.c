// How a use passes through arithmetic, and the roles that arithmetic gives: weights, gains, masks.
#include "generate/use_analysis.h"
#include "ir/geometry.h"
#include "ir/structured.h"

// A factor this large turns zeros and ones into a mask for logits.
static const double mask_factor = 1000;

// Logits of this deviation make a softmax that is neither flat nor one-hot.
static const double logit_deviation = 1.5;

// Index vectors are often put together column by column, each with a range of its own.
static void visit_concatenate(irg_use_analysis *self, const irg_op *op, irg_use use) {
  int64_t dimension = irg_op_integer(op, IRG_ATTR_DIMENSION), component = 0;
  bool joins_columns =
      use.kind == IRG_USE_INDEX && use.op && irg_op_indexing(use.op).index_vector_dim == dimension;
  for (int k = 0; k < op->operand_count; k++) {
    irg_use part = loosened(use);
    int64_t width = size_of(self, op->operands[k], dimension);
    if (joins_columns && component + width <= irg_op_indexing(use.op).index_map.count) {
      part.high = irg_use_highest_index(self, use.op, (int)component, (int)width);
    }
    component += width;
    irg_use_need(self, op->operands[k], part);
  }
}

// How well an operand suits the role of the weights.
static int weight_rank(const irg_use_analysis *self, irg_value value) {
  int input = self->lineages[value].input;
  if (input < 0) return 0;
  irg_input_role role = self->program->inputs.items[input].role;
  return role == IRG_INPUT_ELIDED ? 2 : role == IRG_INPUT_ARGUMENT;
}

static void visit_contraction(irg_use_analysis *self, const irg_op *op, irg_use use) {
  irg_value lhs = op->operands[0], rhs = op->operands[1];
  bool is_dot = op->opcode == IRG_OP_DOT_GENERAL || op->opcode == IRG_OP_RAGGED_DOT;
  irg_list contracted = irg_op_list(op, IRG_ATTR_RHS_CONTRACTING);
  double fan_in = 1;
  for (int d = 0; d < type_of(self, rhs)->shape.rank; d++) {
    if (is_dot ? irg_list_has(contracted, d)
               : d != irg_op_integer(op, IRG_ATTR_KERNEL_OUTPUT_FEATURE)) {
      fan_in *= (double)IRG_MAX(size_of(self, rhs, d), 1);
    }
  }
  int lean = weight_rank(self, lhs) - weight_rank(self, rhs);
  if (lean == 0 && type_of(self, rhs)->shape.rank == 1) lean = type_of(self, lhs)->shape.rank - 1;
  irg_value weights = lean > 0 && is_dot ? lhs : rhs;
  if (!weight_rank(self, weights)) return;
  bool makes_logits = use.kind == IRG_USE_LOGITS;
  double deviation = (makes_logits ? use.deviation : 1) / sqrt(fan_in);
  // Rows of one table, multiplied with each other, bring their deviation twice.
  if (makes_logits && self->lineages[lhs].input == self->lineages[rhs].input) {
    deviation = sqrt(deviation);
  }
  irg_use_need(
      self, weights,
      (irg_use){
          .kind = IRG_USE_MATRIX, .deviation = deviation, .op = op, .makes_logits = makes_logits});
}

// The uses that hold for the terms of a sum or the factors of a product as for the whole.
static bool survives_arithmetic(irg_use use) {
  return use.kind == IRG_USE_POSITIVE || use.kind >= IRG_USE_MASK;
}

static bool is_parameter(const irg_use_analysis *self, irg_value value, irg_value other) {
  irg_lineage lineage = self->lineages[value];
  if (lineage.input < 0 || !is_kind(self, value, IRG_KIND_INEXACT)) return false;
  return lineage.is_broadcast ? !self->lineages[other].is_broadcast : weight_rank(self, value) == 2;
}

// JAX factorises (a + a^H) / 2, which is `a` if that is definite. Of a complex `a`, only one term
// can be traced.
static bool symmetrizes(const irg_use_analysis *self, const irg_op *op, int k) {
  irg_lineage own = self->lineages[op->operands[k]], beside = self->lineages[op->operands[1 - k]];
  if (op->opcode != IRG_OP_ADD || own.input < 0 || own.is_broadcast) return false;
  return own.input == beside.input ||
         (beside.input < 0 && is_kind(self, op->first_result, IRG_KIND_COMPLEX));
}

static void visit_term(irg_use_analysis *self, const irg_op *op, int k, irg_use use) {
  irg_value value = op->operands[k], other = op->operands[1 - k];
  irg_lineage beside = self->lineages[other];
  if (use.kind == IRG_USE_LOGITS) {
    irg_lineage own = self->lineages[value];
    bool is_mask = own.input >= 0 && beside.input < 0 && !beside.is_constant &&
                   type_of(self, value)->shape.rank >= 3 &&
                   irg_program_input_type(self->program, own.input)->shape.rank >= 2 &&
                   weight_rank(self, value) == 1;
    irg_use_need(self, value, is_mask ? plain(IRG_USE_ADDITIVE_MASK) : use);
  } else if (use.kind == IRG_USE_INDEX && op->opcode == IRG_OP_ADD) {
    // Adding the size itself only mends a negative index.
    int64_t offset = ceiling_of(self, other);
    if (offset <= use.high) use.high -= offset < 0 ? use.high / 2 : offset;
    irg_use_need(self, value, beside.is_constant && offset > use.high ? use : loosened(use));
  } else if (use.kind == IRG_USE_DEFINITE) {
    if (symmetrizes(self, op, k)) irg_use_need(self, value, use);
  } else if (use.kind == IRG_USE_LOOP_BOUND) {
    // A step of 0 never ends.
    irg_use_need(self, value, ranged(use.kind, IRG_MAX(use.low, 1), use.high));
  } else if (survives_arithmetic(use) && (op->opcode == IRG_OP_ADD || use.kind >= IRG_USE_MASK)) {
    irg_use_need(self, value, loosened(use));
  }
  if (is_parameter(self, value, other) && self->lineages[value].is_broadcast) {
    irg_use_need(self, value, plain(IRG_USE_BIAS));
  }
}

static void visit_factor(irg_use_analysis *self, const irg_op *op, int k, irg_use use) {
  irg_value value = op->operands[k], other = op->operands[1 - k];
  if (value == other && use.kind == IRG_USE_POSITIVE) return;
  irg_lineage beside = self->lineages[other];
  double factor = beside.is_constant && beside.constant != 0 ? fabs(beside.constant) : 1;
  if (op->opcode == IRG_OP_DIVIDE) factor = 1 / factor;
  if (use.kind == IRG_USE_LOGITS && factor >= mask_factor) {
    irg_use_need(self, value, plain(IRG_USE_MASK));
  } else if (use.kind == IRG_USE_LOGITS && !self->lineages[value].is_broadcast) {
    use.deviation = fmin(use.deviation / factor, mask_factor);
    irg_use_need(self, value, use);
  } else if (use.kind == IRG_USE_DEFINITE) {
    bool scales_sum = beside.is_constant && beside.constant > 0 && self->lineages[value].input < 0;
    if (scales_sum) irg_use_need(self, value, use);
  } else if (survives_arithmetic(use)) {
    if (use.kind == IRG_USE_INDEX && op->opcode == IRG_OP_MULTIPLY) {
      int64_t multiplier = ceiling_of(self, other);
      use.high = multiplier > 0 ? use.high / multiplier : (int64_t)sqrt((double)use.high);
    }
    irg_use_need(self, value, loosened(use));
  }
  if (op->opcode == IRG_OP_MULTIPLY && is_parameter(self, value, other)) {
    irg_use_need(self, value, (irg_use){.kind = IRG_USE_GAIN, .op = op});
  }
}

static void visit_compare(irg_use_analysis *self, const irg_op *op, irg_use use) {
  int64_t direction = irg_op_integer(op, IRG_ATTR_DIRECTION);
  bool are_inputs =
      self->lineages[op->operands[0]].input >= 0 && self->lineages[op->operands[1]].input >= 0;
  if (are_inputs && op->operands[0] != op->operands[1] &&
      (direction == IRG_EQ || direction == IRG_NE)) {
    irg_use_need_from(self, op, 0, ranged(IRG_USE_COMPARED, 0, 3));
  }
  for (int k = 0; k < 2 && is_kind(self, op->operands[0], IRG_KIND_INTEGER); k++) {
    irg_lineage other = self->lineages[op->operands[1 - k]];
    int64_t ceiling = ceiling_of(self, op->operands[1 - k]);
    if (use.kind == IRG_USE_LOOP_BOUND) {
      bool is_start = k == (direction == IRG_GT || direction == IRG_GE);
      is_start &= direction != IRG_NE || !other.is_constant;
      irg_use_need(self, op->operands[k], ranged(use.kind, is_start ? 0 : 3, is_start ? 1 : 8));
    } else if (ceiling > 0) {
      irg_use_need(self, op->operands[k],
                   ranged(IRG_USE_COMPARED, 0, other.is_constant ? 2 * ceiling : ceiling));
    } else if (ceiling == 0 && (direction == IRG_EQ || direction == IRG_NE)) {
      irg_use_need(self, op->operands[k], ranged(IRG_USE_COMPARED, 0, 2));
    }
  }
}

static void visit_division(irg_use_analysis *self, const irg_op *op, irg_use use) {
  bool is_integer = is_kind(self, op->operands[1], IRG_KIND_INTEGER);
  irg_use_need(self, op->operands[1],
               is_integer ? ranged(IRG_USE_WHOLE, 1, 9) : plain(IRG_USE_POSITIVE));
  if (op->opcode == IRG_OP_DIVIDE) {
    visit_factor(self, op, 0, use);
  } else if (use.kind == IRG_USE_INDEX) {
    irg_use_need(self, op->operands[0], ranged(use.kind, 0, IRG_MIN(4 * use.high + 3, INT32_MAX)));
  } else if (use.kind > IRG_USE_INDEX) {
    irg_use_need(self, op->operands[0], use);
  }
}

static void visit_power(irg_use_analysis *self, const irg_op *op) {
  irg_lineage exponent = self->lineages[op->operands[1]];
  if (is_kind(self, op->operands[1], IRG_KIND_INTEGER)) {
    irg_use_need(self, op->operands[1], ranged(IRG_USE_WHOLE, 0, 3));
  } else if (!exponent.is_constant || exponent.constant < 0 ||
             exponent.constant != floor(exponent.constant)) {
    irg_use_need(self, op->operands[0], plain(IRG_USE_POSITIVE));
  }
}

static void visit_reduce(irg_use_analysis *self, const irg_op *op, irg_use use) {
  const irg_region *body = &op->regions[0];
  if (body->op_count != 1) return;
  if (use.kind == IRG_USE_POSITIVE) {
    irg_use_need(self, op->operands[0], use);
  } else if (body->ops[0].opcode == IRG_OP_MAXIMUM &&
             is_kind(self, op->operands[0], IRG_KIND_FLOAT)) {
    irg_use_need(self, op->operands[0],
                 (irg_use){.kind = IRG_USE_LOGITS, .deviation = logit_deviation});
  }
}

static void visit_relay(irg_use_analysis *self, const irg_op *op, irg_use use) {
  irg_value operand = op->operands[0];
  if (use.kind == IRG_USE_INDEX && op->opcode != IRG_OP_CONVERT) use.op = NULL;
  if (op->opcode == IRG_OP_CONVERT && is_kind(self, operand, IRG_KIND_FLOAT) &&
      is_kind(self, op->first_result, IRG_KIND_INTEGER)) {
    irg_use_need(self, operand, plain(IRG_USE_TRUNCATED));
  }
  if (op->opcode == IRG_OP_CONVERT && is_kind(self, op->first_result, IRG_KIND_BOOL)) {
    use = plain(IRG_USE_MASK);
  }
  irg_use_need(self, operand, use);
}

// Queries and keys get the deviation that makes scores those of good logits. A scale that is an
// input is near its usual 1/sqrt(depth): near 1, a backend could leave it out unnoticed.
static void visit_attention(irg_use_analysis *self, const irg_op *op) {
  irg_attention attention = irg_op_attention(self->function, op);
  irg_affine_map map = irg_op_map(self->function, op, IRG_QUERY);
  double depth = 1;
  for (int d = 0; d < map.rank; d++) {
    if (irg_affine_row_loops(map, d) & attention.depth)
      depth *= (double)IRG_MAX(size_of(self, op->operands[IRG_QUERY], d), 1);
  }
  irg_lineage scale = self->lineages[op->operands[IRG_SCALE]];
  double factor = scale.is_constant && isnormal(scale.constant) ? fabs(scale.constant) : 1;
  if (scale.input >= 0) factor = 1 / sqrt(depth);
  irg_use use = {.kind = IRG_USE_LOGITS, .deviation = sqrt(logit_deviation / factor / sqrt(depth))};
  irg_use_need(self, op->operands[IRG_QUERY], use);
  irg_use_need(self, op->operands[IRG_KEY], use);
  irg_use_need(self, op->operands[IRG_SCALE], (irg_use){.kind = IRG_USE_GAIN, .deviation = factor});
  if (attention.is_online)
    irg_use_need(self, op->operands[op->operand_count - 1], plain(IRG_USE_POSITIVE));
  if (!attention.has_mask) return;
  bool adds = is_kind(self, op->operands[IRG_MASK], IRG_KIND_FLOAT);
  irg_use_need(self, op->operands[IRG_MASK], plain(adds ? IRG_USE_ADDITIVE_MASK : IRG_USE_MASK));
}

void irg_use_visit_flow(irg_use_analysis *self, const irg_op *op, irg_use use) {
  switch (op->opcode) {
    case IRG_OP_ADD:
    case IRG_OP_SUBTRACT:
      for (int k = 0; k < 2; k++) visit_term(self, op, k, use);
      break;
    case IRG_OP_MULTIPLY:
      for (int k = 0; k < 2; k++) visit_factor(self, op, k, use);
      break;
    case IRG_OP_DIVIDE:
    case IRG_OP_REMAINDER: visit_division(self, op, use); break;
    case IRG_OP_POWER: visit_power(self, op); break;
    case IRG_OP_COMPARE: visit_compare(self, op, use); break;
    case IRG_OP_DOT_GENERAL:
    case IRG_OP_RAGGED_DOT:
    case IRG_OP_CONVOLUTION:
    case IRG_OP_DYNAMIC_CONV: visit_contraction(self, op, use); break;
    case IRG_OP_ATTENTION:
    case IRG_OP_ONLINE_ATTENTION: visit_attention(self, op); break;
    case IRG_OP_REDUCE: visit_reduce(self, op, use); break;
    case IRG_OP_CONCATENATE: visit_concatenate(self, op, use); break;
    case IRG_OP_SELECT:
      irg_use_need_from(self, op, 1, use.kind == IRG_USE_INDEX ? use : loosened(use));
      break;
    case IRG_OP_PAD:
    case IRG_OP_DYNAMIC_UPDATE_SLICE:
      for (int k = 0; k < 2; k++) irg_use_need(self, op->operands[k], loosened(use));
      break;
    case IRG_OP_AND:
    case IRG_OP_OR:
    case IRG_OP_NOT:
    case IRG_OP_CLAMP:
    case IRG_OP_MAXIMUM:
    case IRG_OP_MINIMUM:
      if (use.kind >= IRG_USE_INDEX) irg_use_need_from(self, op, 0, use);
      break;
    case IRG_OP_OPTIMIZATION_BARRIER:
      for (int k = 0; k < op->result_count; k++) {
        irg_use_need(self, op->operands[k], self->uses[op->first_result + k]);
      }
      break;
    default:
      if (irg_op_relays(op)) visit_relay(self, op, use);
      break;
  }
}
