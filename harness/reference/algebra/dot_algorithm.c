#include "reference/algebra/dot_algorithm.h"

#include <math.h>
#include <string.h>

#include "reference/math/complex_math.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"

enum {
  TF32_DIGITS = 11,
  TERMS_IN_AN_INSTRUCTION = 16,  // Matrix units round to the accumulation type this often.
};

// The name of the type under `key`, or NULL if this run does not use it.
static const char *licensed_type(const irg_step *step, irg_key key, irg_element working) {
  if (!step->options->jitter_seed || !irg_element_is(working, IRG_KIND_INEXACT)) return NULL;
  const irg_attribute *attribute = irg_op_attribute(step->op, key);
  return attribute ? attribute->words[0] : NULL;
}

static bool is_float_name(const char *name, irg_element *out_element) {
  return irg_element_from_name(irg_view_of(name), out_element) &&
         irg_element_is(*out_element, IRG_KIND_FLOAT);
}

// Into how many numbers of the precision type an operand is split. Three products pair up two of
// them, and six or nine pair up three.
static int component_count(const irg_op *op, int index) {
  int64_t products = irg_op_integer(op, IRG_ATTR_PRIMITIVE_OPERATIONS);
  int64_t stated =
      irg_op_integer(op, index == 0 ? IRG_ATTR_LHS_COMPONENT_COUNT : IRG_ATTR_RHS_COMPONENT_COUNT);
  int64_t implied = products >= 6 ? 3 : products >= 3 ? 2 : 1;
  return (int)IRG_CLAMP(stated, implied, 3);
}

static double keep_digits(double value, int digits) {
  int exponent = 0;
  double fraction = frexp(value, &exponent);
  return ldexp(nearbyint(ldexp(fraction, digits)), exponent - digits);
}

bool irg_algorithm_coarsen(irg_step *step, int index, irg_tensor **operand) {
  irg_key key = index == 0 ? IRG_ATTR_LHS_PRECISION_TYPE : IRG_ATTR_RHS_PRECISION_TYPE;
  const char *name = licensed_type(step, key, (*operand)->element);
  if (!name) return true;
  irg_element element = IRG_F32;
  bool is_tf32 = strcmp(name, "tf32") == 0;
  if (!is_tf32 && !is_float_name(name, &element)) return true;
  int components = component_count(step->op, index);
  int digits = components * (is_tf32 ? TF32_DIGITS : irg_elements[element].mantissa_bits + 1);

  IRG_TRY(irg_replace(operand, irg_tensor_clone(*operand, step->error)));
  irg_tensor *coarse = *operand;
  for (int64_t i = 0; i < irg_tensor_scalar_count(coarse); i++) {
    double value = irg_tensor_number(coarse, i);
    value =
        is_tf32 || components > 1 ? keep_digits(value, digits) : irg_float_round(element, value);
    irg_tensor_store_reals(coarse, i, 1, &value);
  }
  return true;
}

static void round_each(const irg_matrix *sums, irg_element element) {
  for (int64_t i = 0; i < sums->rows; i++) {
    for (int64_t j = 0; j < sums->columns; j++) {
      double complex sum = irg_matrix_get(sums, i, j);
      sum = irg_complex(irg_float_round(element, creal(sum)), irg_float_round(element, cimag(sum)));
      irg_matrix_set(sums, i, j, sum);
    }
  }
}

void irg_algorithm_add_product(const irg_step *step, irg_matrix a, irg_matrix b, irg_matrix sums) {
  irg_summation summation = step->options->summation;
  const char *name = licensed_type(step, IRG_ATTR_ACCUMULATION_TYPE, sums.element);
  irg_element accumulator = IRG_F64;
  if (!name || !is_float_name(name, &accumulator) ||
      irg_elements[accumulator].bits >= irg_elements[irg_element_part(sums.element)].bits) {
    irg_matrix_add_product(summation, a, b, sums);
    return;
  }
  for (int64_t first = 0; first < b.rows; first += TERMS_IN_AN_INSTRUCTION) {
    int64_t count = IRG_MIN(b.rows - first, TERMS_IN_AN_INSTRUCTION);
    irg_matrix_add_product(summation, irg_matrix_columns(a, first, count),
                           irg_matrix_rows(b, first, count), sums);
    round_each(&sums, accumulator);
  }
}
