#include "base/testing.h"

#include "backends/hip/plan/view.h"
#include "base/random.h"

static int64_t place_of(const hip_view *view, int64_t position) {
  int64_t place = view->offset;
  for (int d = view->shape.rank - 1; d >= 0; d--) {
    place += position % view->shape.dims[d] * view->strides[d];
    position /= view->shape.dims[d];
  }
  return place;
}

static uint32_t divide(const hip_axis *axis, uint32_t n) {
  return (n + (uint32_t)((uint64_t)n * axis->multiplier >> 32)) >> axis->shift;
}

// Dense, with some dimensions swapped, reversed, cut short or repeated.
static hip_view random_view_of(irg_random *random, irg_shape shape) {
  int64_t order[IRG_MAX_RANK];
  for (int d = 0; d < shape.rank; d++) {
    int64_t other = irg_random_between(random, 0, 3) ? d : irg_random_between(random, 0, d);
    order[d] = d;
    order[d] = order[other];
    order[other] = d;
  }
  hip_view view = hip_view_dense(NULL, IRG_F32, &shape);
  for (int d = 0; d < shape.rank; d++) {
    int64_t size = shape.dims[d], change = irg_random_between(random, 0, 7);
    if (change == 0) hip_view_narrow(&view, d, size - 1, size, -1);
    if (change == 1) hip_view_narrow(&view, d, size / 2, size - size / 2, 1);
    if (change == 2) view.strides[d] = 0;
  }
  return hip_view_transpose(&view, order);
}

static hip_view random_view(irg_random *random) {
  irg_shape shape = {0};
  for (int64_t rank = irg_random_between(random, 0, HIP_MAX_RANK); rank > 0; rank--)
    irg_shape_append(&shape, irg_random_between(random, 1, 4));
  return random_view_of(random, shape);
}

static irg_shape random_factors(irg_random *random, int64_t count) {
  irg_shape shape = {0};
  for (int tries = 0; tries < 6; tries++) {
    int64_t factor = irg_random_between(random, 1, 6);
    if (count % factor) continue;
    irg_shape_append(&shape, factor);
    count /= factor;
  }
  irg_shape_append(&shape, count);
  return shape;
}

static void a_reshape_keeps_each_element_or_declines(void **state) {
  (void)state;
  irg_random random = irg_random_stream(3, 0);
  int kept = 0, declined = 0;
  for (int n = 0; n < 3000; n++) {
    hip_view view = random_view(&random), reshaped;
    int64_t count = irg_shape_count(&view.shape);
    irg_shape shape = random_factors(&random, count);
    if (!hip_view_reshape(&view, &shape, &reshaped)) {
      assert_false(hip_view_is_dense(&view));
      declined++;
      continue;
    }
    kept += !hip_view_is_dense(&view);
    for (int64_t i = 0; i < count; i++)
      assert_int_equal(place_of(&reshaped, i), place_of(&view, i));
  }
  assert_true(kept > 100 && declined > 100);
}

static void a_view_of_a_view_keeps_each_element_or_declines(void **state) {
  (void)state;
  irg_random random = irg_random_stream(5, 0);
  int kept = 0, declined = 0;
  for (int n = 0; n < 3000; n++) {
    hip_view inner = random_view(&random), through;
    irg_shape shape = random_factors(&random, irg_shape_count(&inner.shape));
    hip_view outer = random_view_of(&random, shape);
    if (!hip_view_through(&outer, &inner, &through)) {
      assert_false(hip_view_is_dense(&inner));
      declined++;
      continue;
    }
    kept += !hip_view_is_dense(&inner) && !hip_view_is_dense(&outer);
    for (int64_t i = 0; i < irg_shape_count(&outer.shape); i++)
      assert_int_equal(place_of(&through, i), place_of(&inner, place_of(&outer, i)));
  }
  assert_true(kept > 100 && declined > 100);
}

static void merged_axes_reach_the_same_elements(void **state) {
  (void)state;
  irg_random random = irg_random_stream(4, 0);
  for (int n = 0; n < 3000; n++) {
    hip_view view = random_view(&random);
    hip_axes axes = hip_merge_axes(&view, 1, 0, view.shape.rank);
    hip_space space = hip_space_of(&axes);
    assert_int_equal(space.count, irg_shape_count(&view.shape));
    for (uint32_t i = 0; i < space.count; i++) {
      int64_t place = view.offset;
      for (uint32_t d = 0, rest = i; d < space.rank; rest = divide(&space.axes[d++], rest)) {
        place += rest % space.axes[d].size * axes.strides[0][d];
      }
      assert_int_equal(place, place_of(&view, i));
    }
  }
}

static void division_is_exact_up_to_the_limit(void **state) {
  (void)state;
  irg_random random = irg_random_stream(5, 0);
  for (int n = 0; n < 20000; n++) {
    int64_t size = irg_random_between(&random, 1, HIP_MOST_ELEMENTS >> n % 31);
    hip_axis axis = hip_space_of(&(hip_axes){.rank = 1, .sizes = {size}}).axes[0];
    int64_t multiple = HIP_MOST_ELEMENTS / size * size;
    const int64_t indices[] = {0, size - 1, size, multiple - 1, multiple, HIP_MOST_ELEMENTS};
    for (int i = 0; i < IRG_COUNT_OF(indices); i++) {
      assert_int_equal(divide(&axis, (uint32_t)indices[i]), indices[i] / size);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_reshape_keeps_each_element_or_declines),
      cmocka_unit_test(a_view_of_a_view_keeps_each_element_or_declines),
      cmocka_unit_test(merged_axes_reach_the_same_elements),
      cmocka_unit_test(division_is_exact_up_to_the_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
