#include "base/testing.h"

#include "base/text.h"
#include "run/spec.h"

static irg_backend_spec parse(const char *text) {
  irg_backend_spec spec;
  irg_error error;
  assert_ok(irg_backend_spec_parse(text, &spec, &error), error);
  return spec;
}

static void the_label_defaults_to_the_kind(void **state) {
  (void)state;
  irg_backend_spec spec = parse("cpu:threads=1");
  assert_string_equal(spec.label, "cpu");
  assert_string_equal(spec.options, "threads=1");
  assert_true(irg_view_ends_with(irg_view_of(spec.library), "/backends/cpu.so"));
  irg_backend_spec_free(&spec);
}

static void values_keep_their_punctuation_and_order(void **state) {
  (void)state;
  irg_backend_spec spec = parse("v2.1=other:flag=--a=b:c,flag=x\\,y\\z,empty=");
  assert_string_equal(spec.label, "v2.1");
  assert_string_equal(spec.kind, "other");
  assert_int_equal(spec.keys.count, 3);
  assert_string_equal(spec.keys.items[1], "flag");
  assert_string_equal(spec.values.items[0], "--a=b:c");
  assert_string_equal(spec.values.items[1], "x,y\\z");
  assert_string_equal(spec.values.items[2], "");
  irg_backend_spec_free(&spec);
}

static void a_plugin_does_not_see_its_path(void **state) {
  (void)state;
  irg_backend_spec spec = parse("plugin:a=1,path=mine.so");
  assert_string_equal(spec.library, "./mine.so");
  assert_int_equal(spec.keys.count, 1);
  irg_backend_spec_free(&spec);
}

static void malformed_specs_are_refused(void **state) {
  (void)state;
  static const char *const texts[] = {
      "",
      "=cpu",
      "a=",
      ":a=1",
      "../cpu",
      "cpu,threads=1=",
      "cpu:threads",
      "cpu:=1",
      "plugin",
      "cpu:,a=1",
      "a=b=cpu",
      "plugin:path=a,path=b",
      "cpu,threads=1",
  };
  for (int i = 0; i < IRG_COUNT_OF(texts); i++) {
    irg_backend_spec spec;
    irg_error error;
    if (irg_backend_spec_parse(texts[i], &spec, &error))
      irg_test_fail("'%s' was accepted", texts[i]);
    assert_contains(error.message, texts[i]);
    irg_backend_spec_free(&spec);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_label_defaults_to_the_kind),
      cmocka_unit_test(values_keep_their_punctuation_and_order),
      cmocka_unit_test(a_plugin_does_not_see_its_path),
      cmocka_unit_test(malformed_specs_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
