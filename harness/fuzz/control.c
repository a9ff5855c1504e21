#include "fuzz/steps.h"

static const irg_shape scalar = {0};

// A few steps that keep the type. Gives `x` if none suits it.
static irg_value write_body(irg_draft *draft, irg_value x) {
  static irg_step_writer *const steps[] = {
      irg_write_binary,  irg_write_binary,         irg_write_unary,
      irg_write_choice,  irg_write_square_product, irg_write_normalisation,
      irg_write_scatter, irg_write_square_product, irg_write_loop};
  int outer_count = draft->pool.count;
  for (int64_t left = irg_draft_between(draft, 1, 3); left > 0; left--) {
    IRG_PUSH(draft->pool, x);
    irg_step_writer *step = IRG_DRAFT_PICK(draft, steps);
    irg_value next = step(draft, x);
    if (next != IRG_NO_VALUE &&
        irg_draft_data(draft, next)->element == irg_draft_data(draft, x)->element)
      x = next;
  }
  draft->pool.count = outer_count;
  return x;
}

// Mostly a constant, from which a compiler will work out the number of trips.
static irg_value write_bound(irg_draft *draft, irg_element element, int64_t number) {
  return irg_draft_one_in(draft, 6) ? irg_draft_indices(draft, element, &scalar, number, number)
                                    : irg_draft_splat(draft, element, &scalar, (double)number);
}

typedef struct {
  irg_element element;
  int64_t start, limit, step;
  irg_direction direction;
} counting;

// The last step often overshoots the limit.
static counting draw_counting(irg_draft *draft) {
  static const irg_element elements[] = {IRG_I32, IRG_I32, IRG_I32, IRG_I32,
                                         IRG_I64, IRG_U32, IRG_I8};
  static const int64_t steps[] = {1, 1, 1, 2, 3, 4, 9};
  counting self = {.element = IRG_DRAFT_PICK(draft, elements)};
  self.step = IRG_DRAFT_PICK(draft, steps);
  self.start = irg_draft_one_in(draft, 2) ? 0 : irg_draft_between(draft, 1, 9);
  self.limit =
      self.start + irg_draft_between(draft, 0, irg_draft_one_in(draft, 2) ? 3 : 4 * self.step);
  self.direction = irg_draft_one_in(draft, 4) ? IRG_LE : IRG_LT;
  if (!irg_draft_one_in(draft, 5) || self.element == IRG_U32) return self;
  return (counting){self.element, self.limit, self.start, -self.step,
                    self.direction == IRG_LE ? IRG_GE : IRG_GT};
}

static irg_region leave(irg_draft *draft, const irg_value *parameters, int parameter_count,
                        const irg_value *yields, int yield_count, bool *is_whole) {
  for (int i = 0; i < yield_count; i++) *is_whole &= yields[i] != IRG_NO_VALUE;
  return irg_builder_close_region(&draft->builder, parameters, parameter_count, yields,
                                  yield_count);
}

irg_value irg_write_loop(irg_draft *draft, irg_value x) {
  enum { COUNTER, STATE, CARRIED, MOST_NESTING = 2 };
  if (draft->builder.open.count > MOST_NESTING) return IRG_NO_VALUE;
  counting trips = draw_counting(draft);
  irg_value initial[CARRIED] = {write_bound(draft, trips.element, trips.start), x};
  if (initial[COUNTER] == IRG_NO_VALUE) return IRG_NO_VALUE;
  irg_value carried[CARRIED];
  irg_region regions[2];
  bool is_whole = true;

  irg_draft_enter(draft, initial, CARRIED, carried);
  irg_value goes_on = irg_write_comparison(draft, trips.direction, carried[COUNTER],
                                           write_bound(draft, trips.element, trips.limit));
  regions[0] = leave(draft, carried, CARRIED, &goes_on, 1, &is_whole);

  irg_draft_enter(draft, initial, CARRIED, carried);
  irg_value next[CARRIED] = {[STATE] = write_body(draft, carried[STATE])};
  const irg_tensor *state = irg_draft_data(draft, x);
  if (irg_draft_one_in(draft, 3) && state->element != IRG_BOOL) {
    irg_value counter = irg_write_convert(draft, carried[COUNTER], state->element);
    next[STATE] = irg_write_op_on(draft, IRG_OP_ADD, next[STATE],
                                  irg_write_broadcast(draft, counter, &state->shape, NULL));
  }
  next[COUNTER] =
      irg_write_op_on(draft, IRG_OP_ADD, carried[COUNTER],
                      irg_draft_splat(draft, trips.element, &scalar, (double)trips.step));
  regions[1] = leave(draft, carried, CARRIED, next, CARRIED, &is_whole);

  const irg_type *types[] = {irg_builder_type(&draft->builder, initial[COUNTER]),
                             irg_builder_type(&draft->builder, x)};
  irg_op op = {IRG_OP_WHILE,      .operand_count = CARRIED, .result_count = CARRIED,
               .region_count = 2, .operands = initial,      .regions = regions};
  irg_value first = is_whole ? irg_draft_try_all(draft, op, types) : IRG_NO_VALUE;
  return first == IRG_NO_VALUE ? first : first + STATE;
}

irg_value irg_write_branch(irg_draft *draft, irg_value x) {
  enum { MOST_BRANCHES = 3 };
  bool is_if = irg_draft_one_in(draft, 2);
  int count = is_if ? 2 : (int)irg_draft_between(draft, 1, MOST_BRANCHES);
  // An index out of range takes the last branch.
  irg_value selector = is_if ? irg_draft_fresh(draft, IRG_BOOL, &scalar)
                             : irg_draft_indices(draft, IRG_I32, &scalar, -1, count);
  irg_region regions[MOST_BRANCHES];
  for (int i = 0; i < count; i++) {
    irg_draft_enter(draft, NULL, 0, NULL);
    irg_value result = write_body(draft, x);
    regions[i] = irg_builder_close_region(&draft->builder, NULL, 0, &result, 1);
  }
  return irg_draft_try(draft,
                       (irg_op){is_if ? IRG_OP_IF : IRG_OP_CASE, IRG_OPERANDS(selector),
                                .region_count = count, .regions = regions},
                       irg_builder_type(&draft->builder, x));
}
