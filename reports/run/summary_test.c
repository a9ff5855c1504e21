#include "base/testing.h"

#include "reports/format/markdown.h"
#include "reports/run/run.h"

enum { HARDWARE, EMULATOR };

static irg_run empty_run(void) {
  irg_run run = {.branch = "main", .machine = "m"};
  IRG_PUSH(run.backends, (irg_backend_record){"cpu", "cpu", "", "1.0", .emulated = false});
  IRG_PUSH(run.backends, (irg_backend_record){"hip", "hip", "", "2.0", .emulated = true});
  return run;
}

static irg_result *add(irg_run *run, int backend, irg_status status, bool expected) {
  IRG_PUSH(run->results, (irg_result){.case_name = irg_format("case%d", run->results.count),
                                      .backend = backend,
                                      .status = status,
                                      .phase = IRG_PHASE_COMPILE,
                                      .expected = expected});
  return &run->results.items[run->results.count - 1];
}

static char *untroubled_junit(const irg_run *run) { return irg_run_junit(run, NULL); }

static char *written_by(char *(*write_report)(const irg_run *), irg_run *run) {
  char *text = write_report(run);
  irg_run_free(run);
  return text;
}

static void only_a_pass_on_hardware_passes_in_junit(void **state) {
  (void)state;
  irg_run run = empty_run();
  for (irg_status status = 0; status < IRG_STATUS_COUNT; status++)
    add(&run, HARDWARE, status, true);
  add(&run, EMULATOR, IRG_STATUS_PASS, true);
  char *xml = written_by(untroubled_junit, &run);
  assert_contains(xml, "\"cpu\" tests=\"8\" failures=\"0\" errors=\"0\" skipped=\"7\"");
  assert_contains(xml, "name=\"case7\" time=\"0.000000\"/>");
  assert_contains(xml, "\"hip\" tests=\"1\" failures=\"0\" errors=\"0\" skipped=\"1\"");
  assert_contains(xml, "matched on an emulator");
  free(xml);
}

static void junit_says_how_sharp_a_result_is(void **state) {
  (void)state;
  irg_run run = empty_run();
  irg_result *pass = add(&run, HARDWARE, IRG_STATUS_PASS, true);
  pass->has_detects = true;
  pass->detects = 0.042;
  pass->needed = irg_duplicate("tf32");
  add(&run, HARDWARE, IRG_STATUS_FAIL, false)->input_set = irg_duplicate("large");
  char *xml = written_by(untroubled_junit, &run);
  assert_contains(xml, "<system-out>detects 4.2%\nneeded tf32\n");
  assert_contains(xml, "<system-out>input set large\n");
  free(xml);
}

static void whatever_fails_the_run_fails_in_junit(void **state) {
  (void)state;
  irg_run run = empty_run();
  for (irg_status status = 0; status < IRG_STATUS_PASS; status++)
    add(&run, HARDWARE, status, false);
  add(&run, HARDWARE, IRG_STATUS_PASS, false)->expectation = irg_duplicate("expected to fail");
  char *xml = written_by(untroubled_junit, &run);
  assert_contains(xml, "tests=\"8\" failures=\"4\" errors=\"4\" skipped=\"0\"");
  assert_contains(xml, "<failure type=\"pass\" message=\"expected to fail\">");
  free(xml);
}

static void a_run_without_cases_is_red(void **state) {
  (void)state;
  irg_run run = empty_run();
  char *xml = written_by(untroubled_junit, &run);
  assert_contains(xml, "<error message=\"no case was found\">");
  free(xml);
  run = empty_run();
  char *markdown = written_by(irg_run_markdown, &run);
  assert_contains(markdown, "❌ irgate: no case was found");
  free(markdown);
}

static void a_disastrous_run_fits_a_summary_with_the_worst_first(void **state) {
  (void)state;
  enum { RESULTS = 3000, MESSAGE_BYTES = 5000 };
  irg_run run = empty_run();
  for (int i = 0; i < RESULTS; i++) {
    add(&run, HARDWARE, IRG_STATUS_ERROR, false)->message = irg_format("%*d", MESSAGE_BYTES, i);
  }
  add(&run, EMULATOR, IRG_STATUS_FAIL, false);
  char *markdown = written_by(irg_run_markdown, &run);
  assert_in_range(strlen(markdown), 1000, IRG_MARKDOWN_LIMIT);
  assert_contains(markdown, "3001 unexpected results");
  assert_contains(markdown, "| `hip` | 1 fail | **emulated** | 2.0 |");
  assert_contains(markdown, "### Unexpected\n\n`case3000` on `hip`: **fail in compile**");
  free(markdown);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_a_pass_on_hardware_passes_in_junit),
      cmocka_unit_test(junit_says_how_sharp_a_result_is),
      cmocka_unit_test(whatever_fails_the_run_fails_in_junit),
      cmocka_unit_test(a_run_without_cases_is_red),
      cmocka_unit_test(a_disastrous_run_fits_a_summary_with_the_worst_first),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
