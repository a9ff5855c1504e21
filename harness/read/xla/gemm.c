// XLA:GPU's calls of cuBLAS and cuBLASLt. On ROCm, rocBLAS and hipBLASLt go by the same names.
//
//   D = d_scale * activation(alpha * a_scale * b_scale * A B + beta * C + bias)
//
// The operands are A, B, C if beta is not 0, the scales of A and B for fp8, the bias if the
// epilogue has one, and D's scale if there is one. The results are D, what went into the activation
// or the largest magnitude that came out of it if either is asked for, and scratch memory.
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "read/xla/call.h"
#include "tensor/float_codec.h"

// Older XLA wrote it as a string.
static json_t *parse_config(irg_view text) {
  json_t *parsed = text.length ? json_loadb(text.data, text.length, JSON_DECODE_ANY, NULL) : NULL;
  if (!json_is_string(parsed)) return parsed;
  json_t *inner = json_loads(json_string_value(parsed), 0, NULL);
  json_decref(parsed);
  return inner;
}

static double number_in(const json_t *config, const char *key) {
  return json_number_value(json_object_get(config, key));
}

// Protobuf's JSON has 64-bit integers as strings.
static bool read_dimensions(irg_module *module, const json_t *list, irg_key key,
                            irg_attribute *out_attribute) {
  int64_t items[IRG_MAX_RANK];
  IRG_TRY(json_array_size(list) <= IRG_MAX_RANK);
  int count = (int)json_array_size(list);
  for (int i = 0; i < count; i++) {
    const json_t *item = json_array_get(list, i);
    char *end = NULL;
    items[i] = json_is_string(item) ? strtoll(json_string_value(item), &end, 10)
                                    : json_integer_value(item);
    IRG_TRY(end ? end != json_string_value(item) && !*end : json_is_integer(item));
  }
  *out_attribute = irg_module_list(module, key, items, count);
  return true;
}

static bool multiply(xla_call *call, const json_t *config, irg_value *out_product) {
  static const char *const names[] = {"lhs_batch_dimensions", "rhs_batch_dimensions",
                                      "lhs_contracting_dimensions", "rhs_contracting_dimensions"};
  static const irg_key keys[] = {IRG_ATTR_LHS_BATCHING, IRG_ATTR_RHS_BATCHING,
                                 IRG_ATTR_LHS_CONTRACTING, IRG_ATTR_RHS_CONTRACTING};
  irg_composer *c = &call->composer;
  irg_module *module = c->builder->module;
  irg_attribute attributes[IRG_COUNT_OF(keys) + XLA_ALGORITHM_ATTRIBUTES + 2] = {0};
  const json_t *numbers = json_object_get(config, "dot_dimension_numbers");
  int count = 0;
  for (; count < IRG_COUNT_OF(keys); count++) {
    if (numbers && read_dimensions(module, json_object_get(numbers, names[count]), keys[count],
                                   &attributes[count]))
      continue;
    return irg_fail(c->error, "%.*s: its backend_config has no sound dot_dimension_numbers",
                    IRG_VIEW_ARGS(call->target));
  }
  const json_t *precision = json_object_get(config, "precision_config");
  irg_view algorithm = irg_view_of(irg_json_get_text(precision, "algorithm"));
  if (irg_view_consume(&algorithm, "ALG_") &&
      !xla_name_algorithm(module, algorithm, compose_type(c, call->operands[0])->element,
                          compose_type(c, call->operands[1])->element, attributes, &count)) {
    return xla_refuse(call, "with this algorithm");
  }
  const char *const *words = irg_key_spelling(IRG_ATTR_PRECISION)->words;
  int64_t levels[2] = {0};
  for (int k = 0; k < 2 && count == IRG_COUNT_OF(keys); k++) {
    const char *level =
        json_string_value(json_array_get(json_object_get(precision, "operand_precision"), k));
    for (int i = 0; level && words[i]; i++) {
      if (strcmp(words[i], level) == 0) levels[k] = i;
    }
  }
  if (levels[0] || levels[1])
    attributes[count] = irg_module_list(module, IRG_ATTR_PRECISION, levels, 2);
  const irg_type *result = call->result_types[0];
  bool is_narrow =
      irg_element_is(result->element, IRG_KIND_FLOAT) && irg_elements[result->element].bits < 32;
  *out_product = compose_op(c, IRG_OP_DOT_GENERAL, call->operands, 2, attributes,
                            is_narrow ? IRG_F32 : result->element, &result->shape);
  return true;
}

static irg_value times(irg_composer *c, irg_value value, double factor) {
  if (factor == 1) return value;
  return compose_binary(c, IRG_OP_MULTIPLY, value, compose_like(c, value, factor));
}

// Applies `opcode` with an operand that lacks the dimensions in `added`.
static irg_value with(irg_composer *c, irg_opcode opcode, irg_value value, irg_value operand,
                      unsigned added) {
  const irg_type *type = compose_type(c, value);
  operand = compose_convert(c, operand, type->element);
  if (added == ~0U) operand = compose_reshape(c, operand, &(irg_shape){0});
  return compose_binary(c, opcode, value, compose_broadcast(c, operand, &type->shape, added));
}

// The libraries' GELU is the approximation by tanh.
static irg_value activate(irg_composer *c, irg_view name, irg_value x) {
  if (irg_view_is(name, "RELU")) return compose_binary(c, IRG_OP_MAXIMUM, x, compose_like(c, x, 0));
  if (irg_view_is(name, "SILU"))
    return compose_binary(c, IRG_OP_MULTIPLY, x, compose_unary(c, IRG_OP_LOGISTIC, x));
  if (!irg_view_starts_with(name, "GELU")) return x;
  irg_value cube = compose_binary(c, IRG_OP_MULTIPLY, x, compose_binary(c, IRG_OP_MULTIPLY, x, x));
  irg_value inner = compose_binary(c, IRG_OP_ADD, x, times(c, cube, 0.044715));
  irg_value gate = compose_unary(c, IRG_OP_TANH, times(c, inner, sqrt(2 / M_PI)));
  gate = compose_binary(c, IRG_OP_ADD, gate, compose_like(c, gate, 1));
  return compose_binary(c, IRG_OP_MULTIPLY, x, times(c, gate, 0.5));
}

// The libraries saturate to fp8.
static irg_value narrow(irg_composer *c, irg_value value, irg_element element) {
  if (irg_element_is(element, IRG_KIND_FLOAT) && irg_elements[element].bits == 8) {
    double largest = irg_float_largest(element);
    value = compose_binary(c, IRG_OP_MINIMUM, value, compose_like(c, value, largest));
    value = compose_binary(c, IRG_OP_MAXIMUM, value, compose_like(c, value, -largest));
  }
  return compose_convert(c, value, element);
}

static bool lower(xla_call *call, const json_t *config) {
  irg_composer *c = &call->composer;
  irg_view activation = irg_view_of(irg_json_get_text(config, "epilogue"));
  bool has_bias = irg_view_consume(&activation, "BIAS_") || irg_view_consume(&activation, "BIAS");
  if (activation.length && !irg_view_among(activation, "DEFAULT RELU GELU GELU_AUX SILU"))
    return xla_refuse(call, "with this epilogue");
  if (number_in(config, "alpha_imag") != 0) return xla_refuse(call, "with a complex alpha");
  double beta = number_in(config, "beta");
  bool is_scaled = irg_view_ends_with(call->target, "$f8");
  bool gives_input = irg_view_is(activation, "GELU_AUX");
  bool gives_largest = irg_json_get_bool(config, "damax_output");
  int scales = 2 + (beta != 0), least = scales + 2 * is_scaled + has_bias;
  // Until 2024, the scales of C and D were always there, before the bias.
  int more_scales = is_scaled ? IRG_CLAMP(call->operand_count - least, 0, 2) : 0;
  int given = 1 + gives_input + gives_largest;
  bool has_scratch =
      call->result_count == given + 1 && call->result_types[given]->element == IRG_I8;
  IRG_TRY(xla_require_counts(call, least + more_scales, given + has_scratch));
  const irg_value *operands = call->operands;
  for (int k = 0; is_scaled && k < 2; k++) {
    if (irg_shape_count(compose_shape(c, operands[scales + k])) != 1)
      return xla_refuse(call, "with more than one scale for an operand");
  }

  irg_value value = 0;
  IRG_TRY(multiply(call, config, &value));
  value = times(c, value, number_in(config, "alpha_real"));
  for (int k = 0; is_scaled && k < 2; k++)
    value = with(c, IRG_OP_MULTIPLY, value, operands[scales + k], ~0U);
  if (beta != 0) {
    irg_value term = compose_convert(c, operands[2], compose_type(c, value)->element);
    value = compose_binary(c, IRG_OP_ADD, value, times(c, term, beta));
  }
  if (has_bias) {
    int rank = compose_shape(c, value)->rank;
    int along = call->minor_dimension >= 0 ? call->minor_dimension : IRG_MAX(rank - 1, 0);
    value = with(c, IRG_OP_ADD, value, operands[least - 1 + (more_scales == 2 ? 2 : 0)],
                 ~(1U << along));
  }
  irg_value activated = activate(c, activation, value), scaled = activated;
  irg_element element = call->result_types[0]->element;
  if (more_scales && irg_elements[element].bits == 8) {
    scaled = with(c, IRG_OP_MULTIPLY, scaled, operands[more_scales == 2 ? scales + 3 : least], ~0U);
  }
  irg_values *results = call->results;
  IRG_PUSH(*results, narrow(c, scaled, element));
  if (gives_input) IRG_PUSH(*results, narrow(c, value, call->result_types[1]->element));
  if (gives_largest) {
    irg_value size = compose_unary(c, IRG_OP_ABS, activated);
    IRG_PUSH(*results, compose_reduce(c, IRG_OP_MAXIMUM, size, 0, ~0U));
  }
  if (has_scratch)
    IRG_PUSH(*results, compose_splat(c, IRG_I8, &call->result_types[given]->shape, 0));
  return true;
}

bool xla_lower_gemm(xla_call *call) {
  json_t *whole = parse_config(call->config);
  const json_t *own = json_object_get(whole, "gemm_backend_config");
  bool ok = json_is_object(whole) ? lower(call, own ? own : whole)
                                  : xla_refuse(call, "without a backend_config in JSON");
  json_decref(whole);
  return ok;
}
