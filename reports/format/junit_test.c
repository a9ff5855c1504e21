#include "base/testing.h"

#include "reports/format/junit.h"

static char *document_of(const irg_junit_test *tests, int count) {
  irg_junit junit = {0};
  irg_junit_begin_suite(&junit, "cpu");
  for (int i = 0; i < count; i++) irg_junit_add_test(&junit, &tests[i]);
  return irg_junit_finish(&junit, "all");
}

static void suites_count_their_tests(void **state) {
  (void)state;
  irg_junit junit = {0};
  irg_junit_begin_suite(&junit, "cpu");
  irg_junit_add_property(&junit, "version", "1.0");
  irg_junit_add_property(&junit, "commit", NULL);
  irg_junit_add_test(&junit, &(irg_junit_test){"a", .seconds = 0.25});
  irg_junit_add_test(&junit,
                     &(irg_junit_test){"b", NULL, IRG_JUNIT_FAILED, "fail", "one\ntwo", "log", 1});
  irg_junit_begin_suite(&junit, "gpu");
  irg_junit_add_test(&junit, &(irg_junit_test){"a", .outcome = IRG_JUNIT_BROKEN});
  irg_junit_add_test(&junit,
                     &(irg_junit_test){"b", "k", IRG_JUNIT_SKIPPED, "weak", .message = "why"});
  char *xml = irg_junit_finish(&junit, "all");
  assert_string_equal(
      xml,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites name=\"all\" tests=\"4\" failures=\"1\" errors=\"1\">\n"
      "  <testsuite name=\"cpu\" tests=\"2\" failures=\"1\" errors=\"0\" skipped=\"0\""
      " time=\"1.250\">\n"
      "    <properties>\n"
      "      <property name=\"version\" value=\"1.0\"/>\n"
      "    </properties>\n"
      "    <testcase classname=\"cpu\" name=\"a\" time=\"0.250000\"/>\n"
      "    <testcase classname=\"cpu\" name=\"b\" time=\"1.000000\">\n"
      "      <failure type=\"fail\" message=\"one\">one\ntwo</failure>\n"
      "      <system-out>log</system-out>\n"
      "    </testcase>\n"
      "  </testsuite>\n"
      "  <testsuite name=\"gpu\" tests=\"2\" failures=\"0\" errors=\"1\" skipped=\"1\""
      " time=\"0.000\">\n"
      "    <testcase classname=\"gpu\" name=\"a\" time=\"0.000000\">\n"
      "      <error message=\"\"></error>\n"
      "    </testcase>\n"
      "    <testcase classname=\"k\" name=\"b\" time=\"0.000000\">\n"
      "      <skipped message=\"why\">why</skipped>\n"
      "    </testcase>\n"
      "  </testsuite>\n"
      "</testsuites>\n");
  free(xml);
}

static void what_xml_cannot_hold_is_spelled_out(void **state) {
  (void)state;
  const char *text = "<a b=\"c\">&]]>\x01\xFF\xEF\xBF\xBE é";
  char *xml = document_of(&(irg_junit_test){text, .output = text}, 1);
  assert_contains(xml, "name=\"&lt;a b=&quot;c&quot;&gt;&amp;]]&gt;\\x01\\xFF\\xEF\\xBF\\xBE é\"");
  assert_contains(xml, ">&lt;a b=\"c\"&gt;&amp;]]&gt;\\x01\\xFF\\xEF\\xBF\\xBE é</system-out>");
  free(xml);
}

static void a_repeated_name_is_told_apart(void **state) {
  (void)state;
  char *xml = document_of((irg_junit_test[]){{.name = "a"}, {.name = "a"}, {.name = "a"}}, 3);
  assert_contains(xml, "name=\"a\" ");
  assert_contains(xml, "name=\"a (2)\" ");
  assert_contains(xml, "name=\"a (3)\" ");
  free(xml);
}

static void a_long_message_is_cut_between_characters(void **state) {
  (void)state;
  irg_text message = {0};
  for (int i = 0; i < 100000; i++) irg_text_append(&message, "€");
  char *xml =
      document_of(&(irg_junit_test){"a", .outcome = IRG_JUNIT_FAILED, .message = message.data}, 1);
  assert_in_range(strlen(xml), 1000, 10000);
  assert_contains(xml, "€…</failure>");
  assert_null(strstr(xml, "\\x"));
  free(xml);
  free(message.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(suites_count_their_tests),
      cmocka_unit_test(what_xml_cannot_hold_is_spelled_out),
      cmocka_unit_test(a_repeated_name_is_told_apart),
      cmocka_unit_test(a_long_message_is_cut_between_characters),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
