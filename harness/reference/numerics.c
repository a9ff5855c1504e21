#include "reference/numerics.h"

#include <stdio.h>
#include <string.h>

static const char *const names[] = {
    "tf32",           "bf16_passes",      "narrow_dot",
    "truncating_dot", "fast_convolution", "approximate_math",
    "finite_only",    "strict",
};

bool irg_numerics_parse(irg_view list, irg_numerics *numerics, irg_error *error) {
  bool ends_in_comma = list.length && list.data[list.length - 1] == ',';
  do {
    irg_view name = irg_view_trim(irg_view_split(&list, ','));
    int index = 0;
    while (index < IRG_COUNT_OF(names) && !irg_view_is(name, names[index])) index++;
    if (index == IRG_COUNT_OF(names)) {
      return irg_fail(error, "'%.*s' names no numerics: there are %s", IRG_VIEW_ARGS(name),
                      irg_numerics_named(2 * IRG_STRICT - 1, ", ").text);
    }
    *numerics |= 1U << index;
  } while (list.length);
  return !ends_in_comma || irg_fail(error, "a name is missing after the last comma");
}

irg_numerics_names irg_numerics_named(irg_numerics numerics, const char *separator) {
  irg_numerics_names named = {""};
  for (int index = 0; index < IRG_COUNT_OF(names); index++) {
    if (!(numerics >> index & 1)) continue;
    size_t used = strlen(named.text);
    (void)snprintf(named.text + used, sizeof named.text - used, "%s%s", used ? separator : "",
                   names[index]);
  }
  return named;
}

irg_precision irg_op_precision(const irg_op *op, int operand) {
  irg_list precisions = irg_op_list(op, IRG_ATTR_PRECISION);
  if (!precisions.count) return IRG_PRECISION_DEFAULT;
  return (irg_precision)precisions.items[IRG_MIN(operand, precisions.count - 1)];
}

// An `algorithm` says all that a dot may do, and HIGHEST asks for the types' own precision.
static irg_numerics of_contraction(const irg_op *op, irg_element operand, irg_element result) {
  bool is_highest = irg_op_precision(op, 0) == IRG_PRECISION_HIGHEST &&
                    irg_op_precision(op, 1) == IRG_PRECISION_HIGHEST;
  bool has_algorithm = irg_op_attribute(op, IRG_ATTR_ACCUMULATION_TYPE) != NULL;
  bool is_narrow = irg_elements[operand].bits <= 16;
  if (has_algorithm) {
    // Matrix cores run whatever splits its operands into narrow parts.
    const irg_attribute *type = irg_op_attribute(op, IRG_ATTR_LHS_PRECISION_TYPE);
    bool is_plain = !type || !strcmp(type->words[0], "f32") || !strcmp(type->words[0], "f64");
    return is_plain ? 0 : IRG_TRUNCATING_DOT;
  }
  if (operand == IRG_F64 || result == IRG_F64) return 0;
  if (is_highest) return is_narrow ? IRG_TRUNCATING_DOT : 0;
  irg_numerics found = IRG_TRUNCATING_DOT;
  if (operand == IRG_F32) found |= IRG_TF32 | IRG_BF16_PASSES;
  if (irg_elements[result].bits <= 16) found |= IRG_NARROW_DOT;
  if (op->opcode == IRG_OP_CONVOLUTION || op->opcode == IRG_OP_DYNAMIC_CONV) {
    found |= IRG_FAST_CONVOLUTION;
  }
  return found;
}

irg_numerics irg_numerics_of_op(const irg_function *function, const irg_op *op) {
  if (!op->operand_count || !op->result_count) return 0;
  irg_element operand = irg_element_part(function->types[op->operands[0]]->element);
  irg_element result = irg_element_part(function->types[op->first_result]->element);
  if (!irg_element_is(operand, IRG_KIND_FLOAT) || !irg_element_is(result, IRG_KIND_FLOAT)) return 0;
  switch (op->opcode) {
    case IRG_OP_DOT_GENERAL:
    case IRG_OP_RAGGED_DOT:
    case IRG_OP_CONVOLUTION:
    case IRG_OP_DYNAMIC_CONV:
    case IRG_OP_ATTENTION:
    case IRG_OP_ONLINE_ATTENTION: return of_contraction(op, operand, result);
    case IRG_OP_ACOS:
    case IRG_OP_ASIN:
    case IRG_OP_ATAN:
    case IRG_OP_ATAN2:
    case IRG_OP_CBRT:
    case IRG_OP_COSINE:
    case IRG_OP_DIVIDE:
    case IRG_OP_ERF:
    case IRG_OP_EXPONENTIAL:
    case IRG_OP_EXPONENTIAL_MINUS_ONE:
    case IRG_OP_LOG:
    case IRG_OP_LOG_PLUS_ONE:
    case IRG_OP_LOGISTIC:
    case IRG_OP_POWER:
    case IRG_OP_RSQRT:
    case IRG_OP_SINE:
    case IRG_OP_SQRT:
    case IRG_OP_TAN:
    case IRG_OP_TANH: return result == IRG_F64 ? 0 : IRG_APPROXIMATE_MATH;
    default: return 0;
  }
}

typedef struct {
  const irg_function *function;
  irg_numerics found;
} survey;

static bool add_numerics(const irg_op *op, void *context) {
  survey *self = context;
  self->found |= irg_numerics_of_op(self->function, op);
  return true;
}

irg_numerics irg_numerics_of_function(const irg_function *function) {
  survey self = {function, 0};
  irg_region_walk(&function->body, add_numerics, &self);
  return self.found;
}
