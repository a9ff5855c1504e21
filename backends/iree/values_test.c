#include "base/testing.h"

#include "backends/adapter/elements.h"
#include "backends/iree/values.h"

static bool latency_of(const char *rows, double *out_ns, irg_error *error) {
  json_t *report = json_pack("{so}", "benchmarks", json_loads(rows, 0, NULL));
  int64_t ns = 0;
  bool ok = iree_read_latencies(report, 1, 1, &ns, error);
  *out_ns = (double)ns;
  json_decref(report);
  return ok;
}

static void latency_is_the_last_repetition_in_its_own_unit(void **state) {
  (void)state;
  double ns = 0;
  irg_error error;
  assert_ok(latency_of("[{\"real_time\": 9, \"time_unit\": \"ms\"},"
                       " {\"real_time\": 2.5, \"cpu_time\": 7, \"time_unit\": \"us\"},"
                       " {\"real_time\": 1, \"time_unit\": \"s\", \"aggregate_name\": \"cv\"}]",
                       &ns, &error),
            error);
  assert_true(ns == 2500);
  assert_false(
      latency_of("[{\"error_occurred\": true, \"error_message\": \"lost\"}]", &ns, &error));
  assert_contains(error.message, "lost");
  assert_false(latency_of("[{\"real_time\": 1, \"time_unit\": \"weeks\"}]", &ns, &error));
  assert_false(latency_of("[]", &ns, &error));
}

static void a_series_has_each_repetition(void **state) {
  (void)state;
  json_t *report = json_pack("{s[{sf ss}{sf ss}]}", "benchmarks", "real_time", 9.0, "time_unit",
                             "us", "real_time", 2.5, "time_unit", "us");
  int64_t ns[3];
  irg_error error;
  assert_ok(iree_read_latencies(report, 2, 3, ns, &error), error);
  assert_memory_equal(ns, ((int64_t[]){18000, 5000, 5000}), sizeof ns);
  json_decref(report);
}

static void shapes_are_read_from_printed_results(void **state) {
  (void)state;
  irg_view printed = irg_view_of(
      "EXEC @main\nresult[0]: hal.buffer_view\n2x0x45xf8E4M3FNUZ=[][]\nresult[1]: "
      "hal.buffer_view\nf64=...\n");
  irg_shape shape;
  irg_error error;
  assert_ok(iree_find_shape(printed, 0, &shape, &error), error);
  assert_string_equal(irg_shape_label(&shape).text, "[2, 0, 45]");
  assert_ok(iree_find_shape(printed, 1, &shape, &error), error);
  assert_int_equal(shape.rank, 0);
  assert_false(iree_find_shape(printed, 2, &shape, &error));
}

static void small_integers_are_packed_from_the_lowest_bits(void **state) {
  (void)state;
  const uint8_t elements[] = {1, 2, 3, 0, 3};
  uint8_t packed[3];
  uint8_t unpacked[5];
  assert_int_equal(irg_packed_bytes(IRG_I4, 5), 3);
  irg_pack(IRG_I4, elements, 5, packed);
  assert_memory_equal(packed, "\x21\x03\x03", 3);
  assert_int_equal(irg_packed_bytes(IRG_U2, 5), 2);
  irg_pack(IRG_U2, elements, 5, packed);
  assert_memory_equal(packed, "\x39\x03", 2);
  irg_unpack(IRG_U2, packed, 5, unpacked);
  assert_memory_equal(unpacked, elements, 5);
  assert_int_equal(irg_packed_bytes(IRG_BOOL, 5), 5);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(latency_is_the_last_repetition_in_its_own_unit),
      cmocka_unit_test(a_series_has_each_repetition),
      cmocka_unit_test(shapes_are_read_from_printed_results),
      cmocka_unit_test(small_integers_are_packed_from_the_lowest_bits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
