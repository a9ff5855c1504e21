// Rare programs, each against the reference. Their input is 2, -1, 3, 0, 5, -4, 1, 3.
#include "base/testing.h"

#include "backends/cpu/testing/trial.h"
#include "base/file.h"

static cpu_trial trial_of(const char *aliases, irg_view function, bool is_weight) {
  static const float values[] = {2, -1, 3, 0, 5, -4, 1, 3};
  return (cpu_trial){
      .text = irg_format("%s%.*s", aliases, (int)function.length, function.data),
      .input_count = 1,
      .output_count = 1,
      .inputs = {irg_tensor_borrow(IRG_F32, &(irg_shape){1, {IRG_COUNT_OF(values)}}, values)},
      .is_weight = {is_weight},
  };
}

// A file holds type aliases, then programs. One that says "Fails: TEXT" must fail on both engines.
static void check_file(void **state) {
  static const char separator[] = "\n// -----\n";
  irg_text file = {0};
  irg_error error;
  assert_ok(irg_file_read_text(*state, &file, &error), error);
  char *next = strstr(file.data, separator);
  assert_non_null(next);
  while (next) {
    *next = '\0';
    char *start = next + strlen(separator) - 1;
    next = strstr(start, separator);
    irg_view function = {start, next ? (size_t)(next - start) : strlen(start)};
    for (int is_weight = 0; is_weight <= 1; is_weight++) {
      cpu_trial trial = trial_of(file.data, function, is_weight);
      cpu_outcome expected = cpu_trial_run_reference(&trial);
      cpu_outcome actual = cpu_trial_run(&trial, (cpu_setup){.thread_count = 2});
      char *failure = strstr(trial.text, "// Fails: ");
      if (failure) {
        failure[strcspn(failure, "\n")] = '\0';
        assert_false(expected.ok || actual.ok);
        assert_contains(actual.error.message, failure + strlen("// Fails: "));
        cpu_outcome_free(&actual);
      } else {
        cpu_expect_outcome(&trial, actual, &expected, is_weight ? "as a weight" : "as an input");
      }
      cpu_outcome_free(&expected);
      cpu_trial_free(&trial);
    }
  }
  free(file.data);
}

#define FILE_TEST(stem)                                                               \
  {                                                                                   \
    .name = stem, .test_func = check_file,                                            \
    .initial_state = (void *)IRGATE_SOURCE_DIR "/backends/cpu/testdata/" stem ".mlir" \
  }

int main(void) {
  const struct CMUnitTest tests[] = {FILE_TEST("eager"), FILE_TEST("processes"),
                                     FILE_TEST("rare_types"), FILE_TEST("streams")};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
