// The rng op. The spec leaves its numbers open; ours depend only on the program, so that every run
// of it, wide or jittered, draws the same.
#include <math.h>

#include "base/random.h"
#include "reference/algebra/algebra.h"
#include "reference/process/grid.h"
#include "tensor/access.h"
#include "tensor/float_codec.h"

enum { MOST_REDRAWS = 64 };

// Box and Muller's transform.
static double draw_normal(irg_random *random) {
  double radius = sqrt(-2 * log1p(-irg_random_uniform(random)));
  return radius * cos(2 * M_PI * irg_random_uniform(random));
}

// In [low, high), once rounded to `element`.
static double draw_uniform(irg_random *random, irg_element element, double low, double high) {
  for (int i = 0; i < MOST_REDRAWS && low < high; i++) {
    double share = irg_random_uniform(random);
    double value = irg_float_round(element, low * (1 - share) + high * share);
    if (value >= low && value < high) return value;
  }
  return low;
}

static void fill_reals(const irg_step *step, irg_random *random, irg_tensor *result) {
  irg_element element = step->result_types[0]->element;
  double a = irg_float_round(element, irg_tensor_number(step->operands[0], 0));
  double b = irg_float_round(element, irg_tensor_number(step->operands[1], 0));
  bool is_normal = irg_op_integer(step->op, IRG_ATTR_RNG_DISTRIBUTION) == IRG_RNG_NORMAL;
  for (int64_t i = 0; i < result->count; i++) {
    double value = is_normal ? irg_float_round(element, a + b * draw_normal(random))
                             : draw_uniform(random, element, a, b);
    irg_tensor_store_reals(result, i, 1, &value);
  }
}

static void fill_integers(const irg_step *step, irg_random *random, irg_tensor *result) {
  uint64_t low = 0, high = 0;
  irg_tensor_load_integers(step->operands[0], 0, 1, &low);
  irg_tensor_load_integers(step->operands[1], 0, 1, &high);
  uint64_t range = IRG_MAX(high - low, 1), biased = -range % range;
  for (int64_t i = 0; i < result->count; i++) {
    uint64_t bits = irg_random_bits(random);
    while (bits < biased) bits = irg_random_bits(random);
    uint64_t value = low + bits % range;
    irg_tensor_store_integers(result, i, 1, &value);
  }
}

bool irg_evaluate_rng(irg_step *step) {
  irg_element element = step->result_types[0]->element;
  if (irg_element_is(element, IRG_KIND_COMPLEX)) {
    return irg_unsupported(step->error, "there are no random numbers of type %s",
                           irg_element_name(element));
  }
  irg_tensor *result = irg_step_allocate(step, 0);
  if (!result) return false;
  uint64_t process = (uint64_t)irg_process_number(irg_grid_place_of(step));
  irg_random random = irg_random_stream(process, irg_frame_next_draw(step->frame));
  if (irg_element_is(element, IRG_KIND_FLOAT)) {
    fill_reals(step, &random, result);
  } else {
    fill_integers(step, &random, result);
  }
  return true;
}
