#include "backends/faulty/site.h"

#include <math.h>

typedef struct {
  const planted_fault *fault;
  bool *is_interim;  // By value: another kind of op from the same line goes on with it.
  const irg_op **definitions;
} search;

// A reader may rewrite one line as several ops, of which only the last gives the line's result.
static bool mark_interim_values(const irg_op *op, void *context) {
  search *self = context;
  for (int k = 0; k < op->result_count; k++) self->definitions[op->first_result + k] = op;
  for (int k = 0; k < op->operand_count; k++) {
    const irg_op *source = self->definitions[op->operands[k]];
    if (source && source->opcode != op->opcode && source->location.line == op->location.line) {
      self->is_interim[op->operands[k]] = true;
    }
  }
  return true;
}

static bool is_named(const planted_fault *fault, const irg_op *op) {
  return (!fault->names_op || op->opcode == fault->opcode) &&
         (!fault->line || op->location.line == fault->line);
}

static bool is_not_named(const irg_op *op, void *context) {
  const search *self = context;
  return !is_named(self->fault, op);
}

// The regions of other ops, such as a reduction's, work on single elements.
static bool has_tensor_regions(const irg_op *op) {
  return irg_opcode_has(op->opcode, IRG_TRAIT_PASSES) || op->opcode == IRG_OP_SCAN;
}

static const irg_op *find_in(search *self, const irg_region *region) {
  const planted_fault *fault = self->fault;
  for (int i = 0; i < region->op_count; i++) {
    const irg_op *op = &region->ops[i];
    bool is_interim = !fault->names_op && op->result_count && self->is_interim[op->first_result];
    if (is_named(fault, op) && !is_interim) return op;
    for (int r = 0; r < op->region_count; r++) {
      if (has_tensor_regions(op)) {
        const irg_op *inner = find_in(self, &op->regions[r]);
        if (inner) return inner;
      } else if (fault->line && !irg_region_walk(&op->regions[r], is_not_named, self)) {
        return op;
      }
    }
  }
  return NULL;
}

const irg_op *fault_find_op(const planted_fault *fault, const irg_function *function) {
  search self = {fault, IRG_NEW(bool, function->value_count),
                 IRG_NEW(const irg_op *, function->value_count)};
  irg_region_walk(&function->body, mark_interim_values, &self);
  const irg_op *op = find_in(&self, &function->body);
  free(self.is_interim);
  free(self.definitions);
  return op;
}

typedef struct {
  const irg_function *function;
  int64_t mantissa_bits;
} narrowest;

static bool note_rounding(const irg_op *op, void *context) {
  narrowest *self = context;
  if (!op->result_count || irg_opcode_has(op->opcode, IRG_TRAIT_MOVES | IRG_TRAIT_PASSES)) {
    return true;
  }
  // Attention may round its probabilities to the type of its values.
  bool is_attention = op->opcode == IRG_OP_ATTENTION || op->opcode == IRG_OP_ONLINE_ATTENTION;
  irg_element element =
      self->function->types[is_attention ? op->operands[2] : op->first_result]->element;
  if (!irg_element_is(element, IRG_KIND_FLOAT)) return true;
  int64_t bits = irg_op_integer_or(op, IRG_ATTR_MANTISSA_BITS, irg_elements[element].mantissa_bits);
  self->mantissa_bits = IRG_MIN(self->mantissa_bits, bits);
  return true;
}

double fault_visible_factor(const irg_function *function) {
  enum { ULPS = 32 };
  narrowest self = {function, irg_elements[IRG_F32].mantissa_bits};
  irg_region_walk(&function->body, note_rounding, &self);
  double step = ldexp(ULPS, -(int)self.mantissa_bits);
  return 1 + IRG_CLAMP(step, 0.01, 1);
}
