#include "base/testing.h"

#include "backends/cpu/runtime/stream.h"
#include "base/random.h"

enum { SIZE = 4096, MIDDLE = SIZE / 2, MOST_READ = 300 };

// The element at a position of the view, by the definition of strides.
static int32_t expected_at(const irg_shape *shape, const int64_t *strides, int64_t position) {
  int64_t offset = MIDDLE;
  for (int d = shape->rank - 1; d >= 0; d--) {
    offset += position % shape->dims[d] * strides[d];
    position /= shape->dims[d];
  }
  return (int32_t)offset;
}

static void any_range_of_any_view_is_read_in_order(void **state) {
  (void)state;
  int32_t data[SIZE];
  for (int i = 0; i < SIZE; i++) data[i] = i;
  cpu_memory memory = {.data = (char *)data};
  irg_arena arena = {0};
  int span_count = 0;
  for (int seed = 0; seed < 5000; seed++) {
    irg_random random = irg_random_stream(seed, 0);
    irg_shape shape = {0};
    for (int64_t rank = irg_random_between(&random, 0, 4); rank > 0; rank--)
      irg_shape_append(&shape, irg_random_between(&random, 1, 5));
    int64_t strides[IRG_MAX_RANK];
    irg_shape_strides(&shape, strides);
    for (int d = 0; d < shape.rank; d++) {
      if (irg_random_bits(&random) % 2) strides[d] *= irg_random_between(&random, -2, 2);
    }
    cpu_stream stream = cpu_stream_make(&arena, &memory, MIDDLE, sizeof *data, &shape, strides);

    int64_t position = irg_random_between(&random, 0, 2 * irg_shape_count(&shape));
    int64_t count = irg_random_between(&random, 1, seed % 2 ? 4 : MOST_READ);
    int32_t read[MOST_READ];
    cpu_stream_read(&stream, 0, position, count, read);
    for (int64_t i = 0; i < count; i++)
      assert_int_equal(read[i], expected_at(&shape, strides, position + i));
    const char *span = cpu_stream_span(&stream, position, count);
    if (span) assert_memory_equal(span, read, count * sizeof *data);
    span_count += span && count > 1;
  }
  assert_true(span_count > 50);
  irg_arena_free(&arena);
}

static void a_write_touches_only_its_range(void **state) {
  (void)state;
  int16_t data[6] = {0};
  cpu_memory memory = {.data = (char *)data};
  irg_arena arena = {0};
  cpu_stream transposed =
      cpu_stream_make(&arena, &memory, 0, sizeof *data, &(irg_shape){2, {3, 2}}, (int64_t[]){1, 3});
  cpu_stream_write(&transposed, 0, 1, 4, (int16_t[]){1, 2, 3, 4});
  assert_memory_equal(data, ((int16_t[]){0, 2, 4, 1, 3, 0}), sizeof data);
  irg_arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_range_of_any_view_is_read_in_order),
      cmocka_unit_test(a_write_touches_only_its_range),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
