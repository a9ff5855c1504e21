// Seeded cases of each movement op, against the index arithmetic of the specification.
#include "reference/engine_testing.h"

enum { TRIALS = 300 };

typedef struct {
  irg_random random;
  test_run run;
  irg_element element;
  int rank;
  irg_shape shape;  // Of the first input.
} trial;

static irg_tensor *random_data(trial *t, irg_shape shape) {
  return test_integers(&t->random, t->element, shape, 0, INT64_MAX);
}

// Low ranks get sizes beyond the tiles of a transposition.
static void for_each_trial(int least_rank, void (*check)(trial *t)) {
  static const irg_element widths[] = {IRG_I8, IRG_BF16, IRG_F32, IRG_I64, IRG_C128};
  for (int seed = 0; seed < TRIALS; seed++) {
    trial t = {.random = irg_random_stream(seed, 0), .element = widths[seed % 5]};
    t.rank = pick(&t.random, least_rank, 5);
    t.shape = random_shape(&t.random, t.rank, seed % 7 != 0, t.rank < 3 ? 40 : 4);
    t.run.inputs[0] = random_data(&t, t.shape);
    check(&t);
    end_run(&t.run);
  }
}

// Frees the attributes.
static void run_trial(trial *t, const char *name, const irg_shape *shape, char *attributes) {
  run_op(&t->run, name, attributes, t->element, shape);
  free(attributes);
}

static void assert_moved(const trial *t, int64_t position, int input, const int64_t *index) {
  const irg_tensor *source = t->run.inputs[input];
  assert_same_element(t->run.outputs[0], position, source, position_at(&source->shape, index));
}

static void check_transpose(trial *t) {
  int64_t permutation[IRG_MAX_RANK] = {0};
  random_permutation(&t->random, t->rank, permutation);
  irg_shape shape = t->shape;
  for (int d = 0; d < t->rank; d++) shape.dims[d] = t->shape.dims[permutation[d]];
  run_trial(t, "transpose", &shape,
            irg_format("{permutation = %s}", array_of(t->rank, permutation).text));
  FOR_EACH_INDEX(&shape, index, position) {
    int64_t from[IRG_MAX_RANK] = {0};
    for (int d = 0; d < t->rank; d++) from[permutation[d]] = index[d];
    assert_moved(t, position, 0, from);
  }
}

static void check_broadcast(trial *t) {
  irg_shape shape = random_shape(&t->random, t->rank + pick(&t->random, 0, 2), 1, 3);
  int64_t dimensions[IRG_MAX_RANK] = {0};
  random_permutation(&t->random, shape.rank, dimensions);
  for (int d = 0; d < t->rank; d++) {
    if (t->shape.dims[d] != 1) shape.dims[dimensions[d]] = t->shape.dims[d];
  }
  run_trial(t, "broadcast_in_dim", &shape,
            irg_format("{broadcast_dimensions = %s}", array_of(t->rank, dimensions).text));
  FOR_EACH_INDEX(&shape, index, position) {
    int64_t from[IRG_MAX_RANK] = {0};
    for (int d = 0; d < t->rank; d++) from[d] = t->shape.dims[d] == 1 ? 0 : index[dimensions[d]];
    assert_moved(t, position, 0, from);
  }
}

static void check_reverse(trial *t) {
  int64_t dimensions[IRG_MAX_RANK] = {0};
  random_permutation(&t->random, t->rank, dimensions);
  irg_list reversed = {pick(&t->random, 0, t->rank), dimensions};
  run_trial(t, "reverse", &t->shape,
            irg_format("{dimensions = %s}", array_of(reversed.count, dimensions).text));
  FOR_EACH_INDEX(&t->shape, index, position) {
    int64_t from[IRG_MAX_RANK] = {0};
    for (int d = 0; d < t->rank; d++) {
      from[d] = irg_list_has(reversed, d) ? t->shape.dims[d] - 1 - index[d] : index[d];
    }
    assert_moved(t, position, 0, from);
  }
}

static void check_slice(trial *t) {
  int64_t starts[IRG_MAX_RANK] = {0};
  int64_t limits[IRG_MAX_RANK] = {0};
  int64_t strides[IRG_MAX_RANK] = {0};
  irg_shape shape = t->shape;
  for (int d = 0; d < t->rank; d++) {
    starts[d] = pick(&t->random, 0, t->shape.dims[d] / 2);
    limits[d] = pick(&t->random, IRG_MIN(starts[d] + 1, t->shape.dims[d]), t->shape.dims[d]);
    strides[d] = pick(&t->random, 1, 3);
    shape.dims[d] = IRG_CEIL_DIV(limits[d] - starts[d], strides[d]);
  }
  run_trial(t, "slice", &shape,
            irg_format("{start_indices = %s, limit_indices = %s, strides = %s}",
                       array_of(t->rank, starts).text, array_of(t->rank, limits).text,
                       array_of(t->rank, strides).text));
  FOR_EACH_INDEX(&shape, index, position) {
    int64_t from[IRG_MAX_RANK] = {0};
    for (int d = 0; d < t->rank; d++) from[d] = starts[d] + index[d] * strides[d];
    assert_moved(t, position, 0, from);
  }
}

static void check_pad(trial *t) {
  int64_t low[IRG_MAX_RANK] = {0};
  int64_t high[IRG_MAX_RANK] = {0};
  int64_t interior[IRG_MAX_RANK] = {0};
  irg_shape shape = t->shape;
  for (int d = 0; d < t->rank; d++) {
    interior[d] = pick(&t->random, 0, 2);
    int64_t spread = t->shape.dims[d] + IRG_MAX(t->shape.dims[d] - 1, 0) * interior[d];
    low[d] = pick(&t->random, -3, 2);
    high[d] = pick(&t->random, -3, 2);
    high[d] = IRG_MAX(high[d], 1 - spread - low[d]);
    shape.dims[d] = low[d] + spread + high[d];
  }
  t->run.inputs[1] = random_data(t, (irg_shape){0});
  run_trial(t, "pad", &shape,
            irg_format("{edge_padding_low = %s, edge_padding_high = %s, interior_padding = %s}",
                       array_of(t->rank, low).text, array_of(t->rank, high).text,
                       array_of(t->rank, interior).text));
  FOR_EACH_INDEX(&shape, index, position) {
    int64_t from[IRG_MAX_RANK] = {0};
    for (int d = 0; d < t->rank; d++) {
      int64_t offset = index[d] - low[d];
      from[d] = offset % (interior[d] + 1) ? -1 : offset / (interior[d] + 1);
    }
    assert_moved(t, position, position_at(&t->shape, from) < 0 ? 1 : 0, from);
  }
}

static void check_concatenate(trial *t) {
  int dimension = pick(&t->random, 0, t->rank - 1);
  irg_shape shape = t->shape;
  for (int i = 1, count = pick(&t->random, 1, 4); i < count; i++) {
    irg_shape part = t->shape;
    part.dims[dimension] = pick(&t->random, 0, 3);
    shape.dims[dimension] += part.dims[dimension];
    t->run.inputs[i] = random_data(t, part);
  }
  run_trial(t, "concatenate", &shape, irg_format("{dimension = %d : i64}", dimension));
  FOR_EACH_INDEX(&shape, index, position) {
    int64_t from[IRG_MAX_RANK];
    memcpy(from, index, sizeof from);
    int input = 0;
    while (from[dimension] >= t->run.inputs[input]->shape.dims[dimension]) {
      from[dimension] -= t->run.inputs[input++]->shape.dims[dimension];
    }
    assert_moved(t, position, input, from);
  }
}

// Makes start indices from input `first` on, some out of range, and gives them as they are clamped.
static irg_shape random_window(trial *t, int first, int64_t *out_starts) {
  irg_shape window = t->shape;
  for (int d = 0; d < t->rank; d++) {
    int64_t size = t->shape.dims[d];
    window.dims[d] = pick(&t->random, IRG_MIN(size, 1), size);
    t->run.inputs[first + d] = test_integers(&t->random, IRG_I32, (irg_shape){0}, -2, size + 1);
    int64_t start = irg_tensor_index(t->run.inputs[first + d], 0);
    out_starts[d] = IRG_CLAMP(start, 0, size - window.dims[d]);
  }
  return window;
}

static void check_dynamic_slice(trial *t) {
  int64_t starts[IRG_MAX_RANK] = {0};
  irg_shape window = random_window(t, 1, starts);
  run_trial(t, "dynamic_slice", &window,
            irg_format("{slice_sizes = %s}", array_of(t->rank, window.dims).text));
  FOR_EACH_INDEX(&window, index, position) {
    int64_t from[IRG_MAX_RANK] = {0};
    for (int d = 0; d < t->rank; d++) from[d] = starts[d] + index[d];
    assert_moved(t, position, 0, from);
  }
}

static void check_dynamic_update_slice(trial *t) {
  int64_t starts[IRG_MAX_RANK] = {0};
  irg_shape window = random_window(t, 2, starts);
  t->run.inputs[1] = random_data(t, window);
  run_op(&t->run, "dynamic_update_slice", "", t->element, &t->shape);
  FOR_EACH_INDEX(&t->shape, index, position) {
    int64_t within[IRG_MAX_RANK] = {0};
    for (int d = 0; d < t->rank; d++) within[d] = index[d] - starts[d];
    bool updated = position_at(&window, within) >= 0;
    assert_moved(t, position, updated ? 1 : 0, updated ? within : index);
  }
}

#define PROPERTY(name, least_rank)                    \
  static void name##_matches_the_spec(void **state) { \
    (void)state;                                      \
    for_each_trial(least_rank, check_##name);         \
  }

PROPERTY(transpose, 0)
PROPERTY(broadcast, 0)
PROPERTY(reverse, 0)
PROPERTY(slice, 0)
PROPERTY(pad, 0)
PROPERTY(concatenate, 1)
PROPERTY(dynamic_slice, 0)
PROPERTY(dynamic_update_slice, 0)

static void bitcast_puts_the_first_element_lowest(void **state) {
  (void)state;
  test_run run = {.inputs = {test_zeros(IRG_U16, (irg_shape){0})}};
  irg_tensor_set_code(run.inputs[0], 0, 0xA3F1);
  run_op(&run, "bitcast_convert", "", IRG_U4, &(irg_shape){1, {4}});
  assert_numbers(run.outputs[0], NUMBERS(0x1, 0xF, 0x3, 0xA));

  irg_tensor_release(run.inputs[0]);
  run.inputs[0] = irg_tensor_retain(run.outputs[0]);
  run_op(&run, "bitcast_convert", "", IRG_U16, &(irg_shape){0});
  assert_numbers(run.outputs[0], NUMBERS(0xA3F1));
  end_run(&run);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(transpose_matches_the_spec),
      cmocka_unit_test(broadcast_matches_the_spec),
      cmocka_unit_test(reverse_matches_the_spec),
      cmocka_unit_test(slice_matches_the_spec),
      cmocka_unit_test(pad_matches_the_spec),
      cmocka_unit_test(concatenate_matches_the_spec),
      cmocka_unit_test(dynamic_slice_matches_the_spec),
      cmocka_unit_test(dynamic_update_slice_matches_the_spec),
      cmocka_unit_test(bitcast_puts_the_first_element_lowest),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
