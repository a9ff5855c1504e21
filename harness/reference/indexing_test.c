// Seeded gathers and scatters with every kind of dimension, against the formulas of the
// specification.
#include "reference/engine_testing.h"

enum { TRIALS = 600 };

// A list of dimensions is held as a shape, for its room and its count.
static irg_list list_of(const irg_shape *items) { return (irg_list){items->rank, items->dims}; }
static irg_label text_of(const irg_shape *items) { return joined(items->rank, items->dims); }

typedef struct {
  irg_shape operand, indices, slices, slice_sizes;
  irg_shape window_dims, collapsed, operand_batching, indices_batching, index_map;
  int index_vector_dim;
} geometry;

// Gives each dimension of the operand a part, and returns the sizes of the windows.
static irg_shape choose_roles(irg_random *random, geometry *g) {
  irg_shape window = {0};
  int64_t order[IRG_MAX_RANK] = {0};
  g->operand = random_shape(random, pick(random, 1, 4), 1, 4);
  for (int d = 0; d < g->operand.rank; d++) {
    int role = pick(random, 0, 3);
    irg_shape_append(&g->slice_sizes, role < 2 ? 1 : pick(random, 1, g->operand.dims[d]));
    if (role == 0) irg_shape_append(&g->collapsed, d);
    if (role == 1) irg_shape_append(&g->operand_batching, d);
    if (role >= 2) irg_shape_append(&window, g->slice_sizes.dims[d]);
  }
  random_permutation(random, g->operand.rank, order);
  for (int d = 0; d < g->operand.rank; d++) {
    bool batching = irg_list_has(list_of(&g->operand_batching), order[d]);
    if (!batching && pick(random, 0, 3)) irg_shape_append(&g->index_map, order[d]);
  }
  return window;
}

static geometry random_geometry(irg_random *random) {
  geometry g = {0};
  irg_shape window = choose_roles(random, &g);
  irg_shape batch = random_shape(random, g.operand_batching.rank + pick(random, 0, 2), 1, 4);
  bool implicit_vector = g.index_map.rank == 1 && pick(random, 0, 1);
  g.index_vector_dim = implicit_vector ? batch.rank : pick(random, 0, batch.rank);

  int64_t order[IRG_MAX_RANK] = {0};
  random_permutation(random, batch.rank, order);
  for (int i = 0; i < g.operand_batching.rank; i++) {
    batch.dims[order[i]] = g.operand.dims[g.operand_batching.dims[i]];
    irg_shape_append(&g.indices_batching, order[i] + (order[i] >= g.index_vector_dim));
  }
  for (int d = 0; d <= batch.rank; d++) {
    if (d == g.index_vector_dim && !implicit_vector) irg_shape_append(&g.indices, g.index_map.rank);
    if (d < batch.rank) irg_shape_append(&g.indices, batch.dims[d]);
  }
  for (int w = 0, b = 0; w < window.rank || b < batch.rank;) {
    bool from_window = w < window.rank && (b == batch.rank || pick(random, 0, 1));
    if (from_window) irg_shape_append(&g.window_dims, g.slices.rank);
    irg_shape_append(&g.slices, from_window ? window.dims[w++] : batch.dims[b++]);
  }
  return g;
}

// The position in the operand that an index of the slices stands for, or -1.
static int64_t operand_position(const geometry *g, const irg_tensor *indices, const int64_t *index,
                                bool clamps) {
  int64_t in_indices[IRG_MAX_RANK] = {0};
  for (int d = 0, b = 0; d < g->slices.rank; d++) {
    if (irg_list_has(list_of(&g->window_dims), d)) continue;
    in_indices[b + (b >= g->index_vector_dim)] = index[d];
    b++;
  }
  int64_t full[IRG_MAX_RANK] = {0};
  for (int d = 0, w = 0; d < g->operand.rank; d++) {
    int component = irg_list_find(list_of(&g->index_map), d);
    int pair = irg_list_find(list_of(&g->operand_batching), d);
    if (component >= 0) {
      in_indices[g->index_vector_dim] = component;
      full[d] = irg_tensor_index(indices, position_at(&g->indices, in_indices));
    }
    if (clamps) full[d] = IRG_CLAMP(full[d], 0, g->operand.dims[d] - g->slice_sizes.dims[d]);
    if (pair >= 0) {
      full[d] += in_indices[g->indices_batching.dims[pair]];
    } else if (!irg_list_has(list_of(&g->collapsed), d)) {
      full[d] += index[g->window_dims.dims[w++]];
    }
  }
  return position_at(&g->operand, full);
}

static void gather_matches_the_spec(void **state) {
  (void)state;
  for (int seed = 0; seed < TRIALS; seed++) {
    irg_random random = irg_random_stream(seed, 0);
    geometry g = random_geometry(&random);
    test_run run = {0};
    run.inputs[0] = test_integers(&random, IRG_I32, g.operand, 0, INT32_MAX);
    run.inputs[1] = test_integers(&random, IRG_I8, g.indices, -2, 5);
    char *attributes = irg_format(
        "{dimension_numbers = #stablehlo.gather<offset_dims = [%s], collapsed_slice_dims = [%s], "
        "operand_batching_dims = [%s], start_indices_batching_dims = [%s], "
        "start_index_map = [%s], index_vector_dim = %d>, slice_sizes = array<i64: %s>}",
        text_of(&g.window_dims).text, text_of(&g.collapsed).text, text_of(&g.operand_batching).text,
        text_of(&g.indices_batching).text, text_of(&g.index_map).text, g.index_vector_dim,
        text_of(&g.slice_sizes).text);
    run_op(&run, "gather", attributes, IRG_I32, &g.slices);
    FOR_EACH_INDEX(&g.slices, index, position) {
      assert_same_element(run.outputs[0], position, run.inputs[0],
                          operand_position(&g, run.inputs[1], index, true));
    }
    free(attributes);
    end_run(&run);
  }
}

// A difference shows which argument is which, and is the same in any order of the updates.
static void scatter_matches_the_spec(void **state) {
  (void)state;
  for (int seed = 0; seed < TRIALS; seed++) {
    irg_random random = irg_random_stream(seed, 1);
    geometry g = random_geometry(&random);
    test_run run = {0};
    run.inputs[0] = test_integers(&random, IRG_I32, g.operand, -1000, 1000);
    run.inputs[1] = test_integers(&random, IRG_I64, g.indices, -1, 3);
    run.inputs[2] = test_integers(&random, IRG_I32, g.slices, 1, 1000);
    char *rest = irg_format(
        "({^bb0(%%a: tensor<i32>, %%b: tensor<i32>):\n"
        "  %%c = stablehlo.subtract %%a, %%b : tensor<i32>\n"
        "  stablehlo.return %%c : tensor<i32>\n"
        "}) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [%s], "
        "inserted_window_dims = [%s], input_batching_dims = [%s], "
        "scatter_indices_batching_dims = [%s], scatter_dims_to_operand_dims = [%s], "
        "index_vector_dim = %d>}",
        text_of(&g.window_dims).text, text_of(&g.collapsed).text, text_of(&g.operand_batching).text,
        text_of(&g.indices_batching).text, text_of(&g.index_map).text, g.index_vector_dim);
    run_op(&run, "scatter", rest, IRG_I32, &g.operand);
    int32_t *expected = run.inputs[0]->data;
    FOR_EACH_INDEX(&g.slices, index, position) {
      int64_t target = operand_position(&g, run.inputs[1], index, false);
      if (target >= 0) expected[target] -= ((const int32_t *)run.inputs[2]->data)[position];
    }
    assert_ptr_not_equal(run.outputs[0]->data, expected);
    assert_memory_equal(run.outputs[0]->data, expected, irg_tensor_bytes(run.inputs[0]));
    free(rest);
    end_run(&run);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gather_matches_the_spec),
      cmocka_unit_test(scatter_matches_the_spec),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
