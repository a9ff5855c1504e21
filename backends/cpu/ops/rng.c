// rng. The specification leaves its numbers open, so a comparison means something only if they are
// the reference's: the n-th time that a run draws, it takes the n-th stream of seed 0, in order.
#include <math.h>

#include "backends/cpu/ops/ops.h"
#include "base/random.h"

enum { MOST_TRIES = 64 };

typedef struct {
  cpu_run_state *run;
  cpu_stream bounds[2], out;  // Of f64, or of u64 for integers.
  int64_t count;
  bool is_integer, is_normal;
  cpu_formula round;  // An f64 to the result's type, and back.
} rng_step;

static double rounded(const cpu_frame *frame, double value) {
  frame->values[0] = &value;
  cpu_frame_evaluate(frame, 0, 1, NULL);
  return *(const double *)cpu_frame_result(frame, 0);
}

// A number that rounds out of [low, high) is drawn again.
static double uniform(const cpu_frame *frame, irg_random *random, double low, double high) {
  for (int tries = low < high ? MOST_TRIES : 0; tries > 0; tries--) {
    double weight = irg_random_uniform(random);
    double value = rounded(frame, low * (1 - weight) + high * weight);
    if (low <= value && value < high) return value;
  }
  return low;
}

static double normal(irg_random *random, double mean, double deviation) {
  double length = sqrt(-2 * log1p(-irg_random_uniform(random)));
  double angle = 2 * M_PI * irg_random_uniform(random);
  return mean + deviation * (length * cos(angle));
}

static uint64_t integer(irg_random *random, uint64_t low, uint64_t high) {
  uint64_t choices = high == low ? 1 : high - low;
  for (;;) {
    uint64_t bits = irg_random_bits(random);
    if (bits >= (0 - choices) % choices) return low + bits % choices;
  }
}

static void run_rng(const void *context, int64_t task, const cpu_worker *worker) {
  (void)task;
  const rng_step *step = context;
  irg_random random = irg_random_stream(0, step->run->draws++);
  cpu_frame frame = cpu_frame_open(&step->round, worker->scratch);
  const void *a = cpu_stream_origin(&step->bounds[0]);
  const void *b = cpu_stream_origin(&step->bounds[1]);
  void *out = cpu_stream_origin(&step->out);
  for (int64_t i = 0; i < step->count; i++) {
    if (step->is_integer) {
      ((uint64_t *)out)[i] = integer(&random, *(const uint64_t *)a, *(const uint64_t *)b);
    } else if (step->is_normal) {
      ((double *)out)[i] = normal(&random, *(const double *)a, *(const double *)b);
    } else {
      ((double *)out)[i] = uniform(&frame, &random, *(const double *)a, *(const double *)b);
    }
  }
}

void cpu_lower_rng(cpu_builder *builder, const cpu_op *op) {
  const irg_type *type = &op->result_types[0];
  if (irg_element_is(type->element, IRG_KIND_COMPLEX)) {
    cpu_unsupported(builder, "there are no random numbers of type %s",
                    irg_element_name(type->element));
    return;
  }
  bool is_integer = !irg_element_is(type->element, IRG_KIND_FLOAT);
  irg_element working = is_integer ? IRG_U64 : IRG_F64;
  cpu_lambda round = cpu_lambda_new(builder, &working, 1, 1);
  round.results[0] =
      cpu_convert(builder, cpu_convert(builder, round.parameters[0], type->element), working);
  cpu_node *a = cpu_materialize(builder, cpu_convert(builder, op->operands[0], working));
  cpu_node *b = cpu_materialize(builder, cpu_convert(builder, op->operands[1], working));
  cpu_node *values = cpu_allocate(builder, working, &type->shape);
  rng_step step = {
      .run = builder->run,
      .bounds = {cpu_stream_of(builder, a), cpu_stream_of(builder, b)},
      .out = cpu_stream_of(builder, values),
      .count = cpu_count(values),
      .is_integer = is_integer,
      .is_normal = irg_op_integer(op->source, IRG_ATTR_RNG_DISTRIBUTION) == IRG_RNG_NORMAL,
      .round = cpu_formula_of_lambda(builder, &round),
  };
  cpu_emit(builder, run_rng, &step, sizeof step, step.count > 0, step.round.frame_bytes);
  op->results[0] = cpu_convert(builder, values, type->element);
}
