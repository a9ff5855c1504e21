#include "reference/algebra/dot_algorithm.h"

#include <math.h>
#include <string.h>

#include "reference/math/complex_math.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"

enum {
  TF32_DIGITS = 11,
  BF16_DIGITS = 8,
  ALIGNED_DIGITS = 23,           // What a matrix unit keeps of a sum that it aligns with its terms.
  TERMS_IN_AN_INSTRUCTION = 16,  // Matrix units round to the accumulation type this often.
};

static irg_numerics licensed_numerics(const irg_step *step) {
  if (!step->options->numerics || !step->options->jitter_seed) return 0;
  return step->options->numerics & irg_numerics_of_op(irg_frame_function(step->frame), step->op);
}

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

static double keep_digits(double value, int digits, double (*to_whole)(double)) {
  int exponent = 0;
  double fraction = frexp(value, &exponent);
  return ldexp(to_whole(ldexp(fraction, digits)), exponent - digits);
}

// What is kept of an operand: so many digits, or else what a type holds.
typedef struct {
  int digits;
  irg_element element;
  bool truncates;
} coarseness;

static bool find_coarseness(const irg_step *step, int index, irg_element working,
                            coarseness *out_kept) {
  irg_numerics numerics = licensed_numerics(step);
  irg_precision precision = irg_op_precision(step->op, index);
  bool is_f32 = irg_element_part(step->operand_types[index]->element) == IRG_F32;
  if (numerics & (IRG_TF32 | IRG_BF16_PASSES) && is_f32 && precision != IRG_PRECISION_HIGHEST) {
    int passes_digits = precision == IRG_PRECISION_HIGH ? 2 * BF16_DIGITS - 1 : BF16_DIGITS;
    // Tensor cores drop the low bits, unless the library has rounded them first.
    bool is_tf32 =
        numerics & IRG_TF32 && !(numerics & IRG_BF16_PASSES && passes_digits < TF32_DIGITS);
    *out_kept = (coarseness){is_tf32 ? TF32_DIGITS : passes_digits,
                             .truncates = is_tf32 && step->options->jitter_seed % 2};
    return true;
  }
  irg_key key = index == 0 ? IRG_ATTR_LHS_PRECISION_TYPE : IRG_ATTR_RHS_PRECISION_TYPE;
  const char *name = licensed_type(step, key, working);
  IRG_TRY(name);
  int components = component_count(step->op, index);
  *out_kept = (coarseness){.digits = components * TF32_DIGITS};
  if (strcmp(name, "tf32") == 0) return true;
  IRG_TRY(is_float_name(name, &out_kept->element));
  out_kept->digits =
      components > 1 ? components * (irg_elements[out_kept->element].mantissa_bits + 1) : 0;
  return true;
}

// TF32 keeps all of a bf16, for example.
static bool loses_some(const irg_tensor *operand, coarseness kept) {
  irg_element held = irg_element_part(operand->element);
  if (!irg_element_is(held, IRG_KIND_FLOAT)) return true;
  return kept.digits ? irg_elements[held].mantissa_bits >= kept.digits : held != kept.element;
}

bool irg_algorithm_coarsens(const irg_step *step, int index, irg_element working) {
  coarseness kept;
  return find_coarseness(step, index, working, &kept) && loses_some(step->operands[index], kept);
}

bool irg_algorithm_coarsen(irg_step *step, int index, irg_tensor **operand) {
  coarseness kept;
  if (!find_coarseness(step, index, (*operand)->element, &kept)) return true;
  IRG_TRY(irg_replace(operand, irg_tensor_clone(*operand, step->error)));
  double block[256];
  int64_t count = irg_tensor_scalar_count(*operand);
  for (int64_t first = 0; first < count; first += IRG_COUNT_OF(block)) {
    int64_t length = IRG_MIN(count - first, IRG_COUNT_OF(block));
    irg_tensor_load_reals(*operand, first, length, block);
    if (!kept.digits) irg_floats_round(kept.element, block, length);
    for (int64_t i = 0; kept.digits && i < length; i++)
      block[i] = keep_digits(block[i], kept.digits, kept.truncates ? trunc : nearbyint);
    irg_tensor_store_reals(*operand, first, length, block);
  }
  return true;
}

// How partial sums are kept: after so many `terms` they are rounded to a type, or cut short.
typedef struct {
  int terms;
  irg_element element;
  bool truncates;
} accumulation;

static bool find_accumulation(const irg_step *step, irg_element working, accumulation *out_kept) {
  irg_numerics numerics = licensed_numerics(step);
  irg_element result = irg_element_part(step->result_types[0]->element);
  if (numerics & IRG_NARROW_DOT) {
    *out_kept = (accumulation){1, irg_elements[result].bits < 16 ? IRG_F16 : result, false};
    return true;
  }
  *out_kept = (accumulation){.terms = TERMS_IN_AN_INSTRUCTION};
  const char *name = licensed_type(step, IRG_ATTR_ACCUMULATION_TYPE, working);
  if (name && is_float_name(name, &out_kept->element) &&
      irg_elements[out_kept->element].bits < irg_elements[irg_element_part(working)].bits) {
    return true;
  }
  out_kept->truncates = true;
  return numerics & IRG_TRUNCATING_DOT;
}

static double settled_sum(accumulation kept, double sum) {
  return kept.truncates ? keep_digits(sum, ALIGNED_DIGITS, trunc)
                        : irg_float_round(kept.element, sum);
}

void irg_algorithm_add_product(const irg_step *step, irg_matrix a, irg_matrix b, irg_matrix sums) {
  bool is_backwards = step->options->summation == IRG_SUM_BLOCKED_BACKWARDS;
  accumulation kept;
  if (!find_accumulation(step, sums.element, &kept)) {
    irg_matrix_add_product(step->options, a, b, sums);
    return;
  }
  for (int64_t done = 0; done < b.rows; done += kept.terms) {
    int64_t count = IRG_MIN(b.rows - done, kept.terms);
    int64_t first = is_backwards ? b.rows - done - count : done;
    irg_matrix_add_product(step->options, irg_matrix_columns(a, first, count),
                           irg_matrix_rows(b, first, count), sums);
    sums.is_blank = false;
    for (int64_t i = 0; i < sums.rows; i++) {
      for (int64_t j = 0; j < sums.columns; j++) {
        double complex sum = irg_matrix_get(&sums, i, j);
        irg_matrix_set(&sums, i, j,
                       irg_complex(settled_sum(kept, creal(sum)), settled_sum(kept, cimag(sum))));
      }
    }
  }
}
