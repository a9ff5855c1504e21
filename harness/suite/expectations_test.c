#include "base/testing.h"

#include "base/random.h"
#include "base/scratch_testing.h"
#include "suite/expectations_state.h"

#define FIXTURE IRGATE_SOURCE_DIR "/harness/suite/testdata/expectations_1.json"
#define FFT_ERROR "/tmp/x1/in.mlir:3:8: error: failed to legalize operation 'stablehlo.fft'"

static irg_expectations *read_ok(const char *path, bool to_update) {
  irg_error error;
  irg_expectations *expectations = irg_expectations_read(path, to_update, &error);
  assert_ok(expectations, error);
  return expectations;
}

static char *text_of(const char *path) {
  irg_error error;
  irg_text text;
  assert_ok(irg_file_read_text(path, &text, &error), error);
  return text.data;
}

static irg_expectations *copy_of_fixture(void) {
  char *text = text_of(FIXTURE);
  put_file("known.json", text);
  free(text);
  return read_ok("known.json", true);
}

static irg_expectation_changes save_and_free(irg_expectations *expectations) {
  irg_error error;
  irg_expectation_changes changes;
  assert_ok(irg_expectations_save(expectations, &changes, &error), error);
  irg_expectations_free(expectations);
  return changes;
}

static irg_case_outcome on_iree(const char *name, irg_status status, irg_phase phase,
                                const char *message) {
  return (irg_case_outcome){"iree", name, status, phase, message, "iree"};
}

static void assert_judged(const irg_expectations *expectations, irg_case_outcome outcome,
                          bool is_green, const char *note_part) {
  char *note = NULL;
  bool is_allowed = outcome.status >= IRG_STATUS_COMPILED;
  assert_int_equal(irg_expectations_judge(expectations, &outcome, is_allowed, &note), is_green);
  assert_int_equal(note != NULL, note_part != NULL);
  if (note && note_part) assert_contains(note, note_part);
  free(note);
}

static void update(irg_expectations *expectations, irg_case_outcome outcome) {
  irg_expectations_update(expectations, &outcome, outcome.status >= IRG_STATUS_COMPILED);
}

static void only_the_listed_failure_is_expected(void **state) {
  (void)state;
  irg_expectations *known = read_ok(FIXTURE, false);
  const char *fft = "fft#length_3";
  assert_judged(known, on_iree(fft, IRG_STATUS_ERROR, IRG_PHASE_COMPILE, FFT_ERROR), true,
                "only powers of two");
  assert_judged(known, on_iree(fft, IRG_STATUS_FAIL, IRG_PHASE_COMPARE, "1 of 3 elements"), false,
                "expected error in compile, but got fail in compare");
  assert_judged(known, on_iree(fft, IRG_STATUS_ERROR, IRG_PHASE_EXECUTE, FFT_ERROR), false,
                "but got error in execute");
  assert_judged(known, on_iree(fft, IRG_STATUS_ERROR, IRG_PHASE_COMPILE, "out of memory"), false,
                "the cause is another");
  assert_judged(known, on_iree(fft, IRG_STATUS_PASS, IRG_PHASE_COMPARE, NULL), false, "it passed");
  assert_judged(known, on_iree(fft, IRG_STATUS_COMPILED, IRG_PHASE_COMPILE, NULL), false,
                "it compiled");
  assert_judged(known, on_iree("fft#length_7", IRG_STATUS_ERROR, IRG_PHASE_COMPILE, FFT_ERROR),
                false, NULL);
  assert_judged(
      known, (irg_case_outcome){"gpu", fft, IRG_STATUS_ERROR, IRG_PHASE_COMPILE, FFT_ERROR, "hip"},
      false, NULL);
  // Compiling does not disprove a wrong result.
  assert_judged(known, on_iree("convert#f64_bf16", IRG_STATUS_COMPILED, IRG_PHASE_COMPILE, NULL),
                true, NULL);
  irg_expectations_free(known);
}

static void a_flaky_case_may_pass_but_not_fail_otherwise(void **state) {
  (void)state;
  irg_expectations *known = read_ok(FIXTURE, false);
  irg_case_outcome loop = {"gpu", "models/loop", IRG_STATUS_PASS, IRG_PHASE_COMPARE, NULL, "hip"};
  assert_judged(known, loop, true, "one night in ten");
  loop.status = IRG_STATUS_FAIL;
  assert_judged(known, loop, false, "expected timeout in execute");
  irg_expectations_free(known);
}

static void an_update_keeps_reasons_and_what_it_did_not_see(void **state) {
  (void)state;
  irg_expectations *known = copy_of_fixture();
  update(known, on_iree("fft#length_3", IRG_STATUS_PASS, IRG_PHASE_COMPARE, NULL));
  update(known, on_iree("fft#length_5", IRG_STATUS_FAIL, IRG_PHASE_COMPARE, "2 of 5 elements"));
  update(known, on_iree("convert#f64_bf16", IRG_STATUS_FAIL, IRG_PHASE_COMPARE, "a new wording"));
  update(known, on_iree("sort", IRG_STATUS_CRASH, IRG_PHASE_EXECUTE, "SIGSEGV at 0x7f12"));
  update(known, on_iree("add", IRG_STATUS_PASS, IRG_PHASE_COMPARE, NULL));
  irg_case_outcome allowed = on_iree("rng", IRG_STATUS_UNSUPPORTED, IRG_PHASE_COMPILE, "rng");
  irg_expectations_update(known, &allowed, true);
  irg_expectation_changes changes = save_and_free(known);
  assert_true(changes.added == 1 && changes.changed == 2 && changes.removed == 1);

  known = read_ok("known.json", false);
  assert_int_equal(known->entries.count, 4);
  assert_contains(known->description, "Format 1.");
  assert_true(irg_expectations_find(known, "gpu", "models/loop")->is_flaky);
  assert_string_equal(irg_expectations_find(known, "iree", "convert#f64_bf16")->reason,
                      "rounds twice, by way of f32");
  assert_string_equal(irg_expectations_find(known, "iree", "fft#length_5")->reason,
                      "was error in compile: only powers of two are lowered");
  assert_string_equal(irg_expectations_find(known, "iree", "sort")->cause, "SIGSEGV at");
  irg_expectations_free(known);
}

static void shards_keep_each_others_updates_and_the_files_form(void **state) {
  (void)state;
  irg_expectations *first = copy_of_fixture();
  irg_expectations *second = read_ok("known.json", true);
  update(first, on_iree("a", IRG_STATUS_WEAK, IRG_PHASE_COMPARE, NULL));
  update(second, on_iree("b", IRG_STATUS_WEAK, IRG_PHASE_COMPARE, NULL));
  save_and_free(first);
  save_and_free(second);
  irg_expectations *both = read_ok("known.json", true);
  update(both, on_iree("a", IRG_STATUS_PASS, IRG_PHASE_COMPARE, NULL));
  update(both, on_iree("b", IRG_STATUS_PASS, IRG_PHASE_COMPARE, NULL));
  assert_int_equal(save_and_free(both).removed, 2);
  char *rewritten = text_of("known.json");
  char *original = text_of(FIXTURE);
  assert_string_equal(rewritten, original);
  free(rewritten);
  free(original);
}

static void whatever_was_written_from_a_run_covers_that_run(void **state) {
  (void)state;
  enum { CASES = 300, PIECES = 60 };
  static const char *const pieces[] = {"error: ", "\n", " ",  "*",  "/a/b", "12", "-",   "é",
                                       "\xFF",    "\t", "\"", "\\", "0x1f", ":",  "abc", "\x1B[1m"};
  irg_random random = {1};
  irg_case_outcome outcomes[CASES];
  char *texts[CASES];
  irg_expectations *known = read_ok("new.json", true);
  for (int i = 0; i < CASES; i++) {
    irg_text text = {0};
    for (int j = 0; j < PIECES; j++) {
      irg_text_append(&text, pieces[irg_random_bits(&random) % IRG_COUNT_OF(pieces)]);
    }
    texts[i] = text.data;
    outcomes[i] = on_iree(texts[i], i % IRG_STATUS_COMPILED, i % 5, texts[i]);
    update(known, outcomes[i]);
  }
  assert_int_equal(save_and_free(known).added, CASES);
  known = read_ok("new.json", false);
  for (int i = 0; i < CASES; i++) {
    assert_judged(known, outcomes[i], true, "");
    free(texts[i]);
  }
  irg_expectations_free(known);
}

static void a_bad_file_is_refused_with_its_place(void **state) {
  (void)state;
#define GROUP(members) "{\"format\": 1, \"backends\": {\"b\": [{" members "}]}}"
#define FAIL "\"status\": \"fail\", \"phase\": \"compare\", "
  static const char *const examples[][2] = {
      {"[]", "not an expectations file"},
      {"{\"format\": 2}", "format 2, and this irgate reads format 1"},
      {"{\"format\": 1,\n}", "bad.json:2:1"},
      {GROUP("\"status\": \"pass\""), "bad.json: backends.b[0]: \"status\" must be fail,"},
      {GROUP("\"status\": \"fail\""), "\"phase\" must be read,"},
      {GROUP(FAIL "\"case\": \"a\""), "unknown key \"case\""},
      {GROUP(FAIL "\"cause\": 1, \"cases\": []"), "\"cause\" must be a string"},
      {GROUP(FAIL "\"flaky\": \"no\", \"cases\": []"), "\"flaky\" must be true or false"},
      {GROUP(FAIL "\"cases\": [\"a\", \"a\"]"), "\"a\" is listed twice"},
  };
  irg_error error;
  for (int i = 0; i < IRG_COUNT_OF(examples); i++) {
    put_file("bad.json", examples[i][0]);
    assert_null(irg_expectations_read("bad.json", true, &error));
    assert_contains(error.message, examples[i][1]);
  }
  assert_null(irg_expectations_read("missing.json", false, &error));
  assert_contains(error.message, "missing.json");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_the_listed_failure_is_expected),
      cmocka_unit_test(a_flaky_case_may_pass_but_not_fail_otherwise),
      scratch_test(an_update_keeps_reasons_and_what_it_did_not_see),
      scratch_test(shards_keep_each_others_updates_and_the_files_form),
      scratch_test(whatever_was_written_from_a_run_covers_that_run),
      scratch_test(a_bad_file_is_refused_with_its_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
