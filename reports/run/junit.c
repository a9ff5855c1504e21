#include <inttypes.h>

#include "reports/format/console.h"
#include "reports/format/junit.h"
#include "reports/run/run.h"

static irg_junit_outcome outcome_of(const irg_result *result, bool is_emulated) {
  if (result->expected) {
    return result->status == IRG_STATUS_PASS && !is_emulated ? IRG_JUNIT_PASSED : IRG_JUNIT_SKIPPED;
  }
  bool could_not_run = result->status > IRG_STATUS_FAIL && irg_status_is_failure(result->status);
  return could_not_run ? IRG_JUNIT_BROKEN : IRG_JUNIT_FAILED;
}

static char *message_of(const irg_result *result, bool is_emulated) {
  irg_text text = {0};
  if (!result->expected && result->expectation) irg_text_format(&text, "%s\n", result->expectation);
  if (result->status == IRG_STATUS_PASS) {
    irg_text_append(&text, is_emulated ? "matched on an emulator, not on hardware" : "pass");
  } else if (result->status == IRG_STATUS_COMPILED) {
    irg_text_append(&text, "compiled, but not run");
  } else {
    const char *excuse = result->expectation ? "expected " : "allowed ";
    irg_text_format(&text, "%s%s in %s", result->expected ? excuse : "",
                    irg_status_name(result->status), irg_phase_name(result->phase));
  }
  if (result->message) irg_text_format(&text, ": %s", result->message);
  if (result->expected && result->expectation && result->expectation[0]) {
    irg_text_format(&text, "\nReason: %s", result->expectation);
  }
  if (result->generated) irg_text_format(&text, "\n%s", result->generated);
  if (result->reproduce) irg_text_format(&text, "\nTo reproduce: %s", result->reproduce);
  return irg_text_take(&text);
}

static char *output_of(const irg_result *result) {
  irg_text text = {0};
  if (result->status == IRG_STATUS_PASS && result->message) {
    irg_text_format(&text, "%s\n", result->message);
  }
  if (result->has_detects) {
    irg_text_format(&text, "detects %s\n", irg_relative_error_label(result->detects).text);
  }
  if (result->needed) irg_text_format(&text, "needed %s\n", result->needed);
  if (result->input_set) irg_text_format(&text, "input set %s\n", result->input_set);
  if (result->samples_ns.count) {
    irg_text_format(&text, "latency %s, compile time %s\n",
                    irg_duration_phrase(irg_result_median_ns(result)).text,
                    irg_duration_phrase(result->costs[IRG_MEASURE_COMPILE_TIME]).text);
  }
  return irg_text_take(&text);
}

static void add_result(irg_junit *junit, const irg_result *result, bool is_emulated) {
  char *message = message_of(result, is_emulated);
  char *output = output_of(result);
  int64_t ns = result->costs[IRG_MEASURE_COMPILE_TIME] + irg_result_median_ns(result);
  irg_junit_add_test(junit, &(irg_junit_test){.name = result->case_name,
                                              .outcome = outcome_of(result, is_emulated),
                                              .type = irg_status_name(result->status),
                                              .message = message,
                                              .output = output,
                                              .seconds = (double)ns / 1e9});
  free(message);
  free(output);
}

static void add_backend(irg_junit *junit, const irg_run *run, int index) {
  const irg_backend_record *backend = &run->backends.items[index];
  irg_junit_begin_suite(junit, backend->label);
  irg_junit_add_property(junit, "kind", backend->kind);
  irg_junit_add_property(junit, "version", backend->version);
  irg_junit_add_property(junit, "options", backend->options);
  irg_junit_add_property(junit, "execution", irg_backend_execution(backend));
  irg_junit_add_property(junit, "commit", run->commit);
  irg_junit_add_property(junit, "branch", run->branch);
  irg_junit_add_property(junit, "machine", run->machine);
  irg_junit_add_property(junit, "seed", irg_phrase_of("%" PRId64, run->seed).text);
  for (int i = 0; i < run->results.count; i++) {
    const irg_result *result = &run->results.items[i];
    if (result->backend == index) add_result(junit, result, backend->emulated);
  }
}

char *irg_run_junit(const irg_run *run, const char *trouble) {
  irg_junit junit = {0};
  for (int i = 0; i < run->backends.count; i++) add_backend(&junit, run, i);
  if (trouble) {
    irg_junit_add_trouble(&junit, trouble);
  } else if (run->results.count == 0) {  // Readers show a report without tests as green.
    irg_junit_begin_suite(&junit, "irgate");
    irg_junit_test test = {
        .name = "cases",
        .outcome = IRG_JUNIT_BROKEN,
        .message = run->filter ? "no case matches the filter" : "no case was found"};
    if (run->is_spare_shard) {
      test.outcome = IRG_JUNIT_SKIPPED;
      test.message = "no file is left for this shard";
    }
    irg_junit_add_test(&junit, &test);
  }
  return irg_junit_finish(&junit, "irgate run");
}
