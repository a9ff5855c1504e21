// The operands that an op is defined for: indices in range, and the domains of functions.
#include "generate/use_analysis.h"
#include "ir/geometry.h"

static int64_t window_size(const irg_function *function, const irg_op *op, int64_t dimension,
                           int64_t dynamic_size) {
  if (op->opcode == IRG_OP_GATHER) return irg_op_list(op, IRG_ATTR_SLICE_SIZES).items[dimension];
  irg_indexing indexing = irg_op_indexing(op);
  if (op->opcode != IRG_OP_SCATTER || irg_list_has(indexing.collapsed_dims, dimension)) return 1;
  int window = 0;
  for (int64_t d = 0; d < dimension; d++) {
    window +=
        !irg_list_has(indexing.collapsed_dims, d) && !irg_list_has(indexing.operand_batching, d);
  }
  const irg_type *updates = function->types[op->operands[op->operand_count - 1]];
  return size_or(updates, indexing.window_dims.items[window], dynamic_size);
}

int64_t irg_index_choices(const irg_function *function, const irg_op *op, int component,
                          int64_t dynamic_size, int64_t *out_step) {
  int64_t dimension = irg_op_indexing(op).index_map.items[component];
  int64_t window = IRG_MAX(window_size(function, op, dimension, dynamic_size), 1);
  int64_t room = size_or(function->types[op->operands[0]], dimension, dynamic_size) - window;
  *out_step = irg_op_integer(op, IRG_ATTR_UNIQUE_INDICES) ? window : 1;
  return IRG_MAX(room, 0) / *out_step + 1;
}

int64_t irg_use_highest_index(const irg_use_analysis *self, const irg_op *op, int first,
                              int count) {
  int64_t highest = INT32_MAX, step;
  for (int c = first; c < first + count; c++) {
    int64_t choices = irg_index_choices(self->function, op, c, self->dynamic_size, &step);
    highest = IRG_MIN(highest, (choices - 1) * step);
  }
  return highest;
}

static void visit_indexing(irg_use_analysis *self, const irg_op *op, irg_value indices) {
  irg_use use = ranged(IRG_USE_INDEX, 0,
                       irg_use_highest_index(self, op, 0, irg_op_indexing(op).index_map.count));
  use.op = op;
  use.is_sorted = irg_op_integer(op, IRG_ATTR_INDICES_ARE_SORTED);
  use.is_unique = irg_op_integer(op, IRG_ATTR_UNIQUE_INDICES);
  irg_use_need(self, indices, use);
}

static void visit_slice_starts(irg_use_analysis *self, const irg_op *op) {
  bool updates = op->opcode == IRG_OP_DYNAMIC_UPDATE_SLICE;
  irg_value window = updates ? op->operands[1] : op->first_result;
  for (int d = 0; 1 + updates + d < op->operand_count; d++) {
    int64_t room = size_of(self, op->operands[0], d) - size_of(self, window, d);
    irg_use_need(self, op->operands[1 + updates + d], ranged(IRG_USE_INDEX, 0, room));
  }
}

void irg_use_visit_domain(irg_use_analysis *self, const irg_op *op) {
  const irg_value *operands = op->operands;
  switch (op->opcode) {
    case IRG_OP_LOG:
    case IRG_OP_LOG_PLUS_ONE:
    case IRG_OP_RSQRT:
    case IRG_OP_SQRT:
      if (is_kind(self, operands[0], IRG_KIND_FLOAT)) {
        irg_use_need(self, operands[0], plain(IRG_USE_POSITIVE));
      }
      break;
    case IRG_OP_ACOS:
    case IRG_OP_ASIN:
    case IRG_OP_ATANH:
    case IRG_OP_ERF_INV: irg_use_need(self, operands[0], plain(IRG_USE_UNIT)); break;
    case IRG_OP_POLYGAMMA:
      irg_use_need(self, operands[0], ranged(IRG_USE_WHOLE, 0, 3));
      irg_use_need(self, operands[1], plain(IRG_USE_POSITIVE));
      break;
    case IRG_OP_ACOSH:
    case IRG_OP_DIGAMMA:
    case IRG_OP_LGAMMA:
    case IRG_OP_ZETA: irg_use_need_from(self, op, 0, plain(IRG_USE_ABOVE_TWO)); break;
    case IRG_OP_CHOLESKY:
    case IRG_OP_TRIANGULAR_SOLVE: irg_use_need(self, operands[0], plain(IRG_USE_DEFINITE)); break;
    case IRG_OP_SHIFT_LEFT:
    case IRG_OP_SHIFT_RIGHT_ARITHMETIC:
    case IRG_OP_SHIFT_RIGHT_LOGICAL:
      irg_use_need(self, operands[0], plain(IRG_USE_BITS));
      irg_use_need(
          self, operands[1],
          ranged(IRG_USE_WHOLE, 0, irg_elements[type_of(self, operands[0])->element].bits - 1));
      break;
    case IRG_OP_COUNT_LEADING_ZEROS:
    case IRG_OP_MULHI:
    case IRG_OP_POPCNT:
    case IRG_OP_RNG_BIT_GENERATOR:
    case IRG_OP_XOR: irg_use_need_from(self, op, 0, plain(IRG_USE_BITS)); break;
    case IRG_OP_BATCH_NORM_INFERENCE:
      irg_use_need(self, operands[1], plain(IRG_USE_GAIN));
      irg_use_need_from(self, op, 2, plain(IRG_USE_BIAS));
      irg_use_need(self, operands[4], plain(IRG_USE_POSITIVE));
      break;
    case IRG_OP_BATCH_NORM_GRAD: irg_use_need(self, operands[3], plain(IRG_USE_POSITIVE)); break;
    case IRG_OP_GATHER:
    case IRG_OP_DYNAMIC_GATHER: visit_indexing(self, op, operands[1]); break;
    case IRG_OP_SCATTER: visit_indexing(self, op, operands[op->operand_count / 2]); break;
    case IRG_OP_DYNAMIC_SLICE:
    case IRG_OP_DYNAMIC_UPDATE_SLICE: visit_slice_starts(self, op); break;
    case IRG_OP_RAGGED_DOT: {
      int64_t rows = size_of(self, operands[0], irg_op_list(op, IRG_ATTR_LHS_RAGGED).items[0]);
      int64_t groups = size_of(self, operands[2], type_of(self, operands[2])->shape.rank - 1);
      int64_t most = rows / IRG_MAX(groups, 1);
      irg_use_need(self, operands[2], ranged(IRG_USE_INDEX, most / 2, most));
      break;
    }
    case IRG_OP_REAL_DYNAMIC_SLICE:
      irg_use_need(self, operands[1], ranged(IRG_USE_START, 0, 0));
      break;
    case IRG_OP_CASE:
      irg_use_need(self, operands[0], ranged(IRG_USE_INDEX, 0, op->region_count - 1));
      break;
    default: break;
  }
  irg_use_need_from(self, op, irg_op_first_size_operand(op), plain(IRG_USE_SIZE));
}
