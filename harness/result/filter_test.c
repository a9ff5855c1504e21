#include "base/testing.h"

#include "base/macros.h"
#include "base/random.h"
#include "result/filter.h"

static void a_case_is_selected_by_its_name_or_its_files(void **state) {
  (void)state;
  assert_true(irg_filter_selects(NULL, "ops/add#f32"));
  assert_true(irg_filter_selects("ops/add", "ops/add#f32"));
  assert_true(irg_filter_selects("*#f32", "ops/add#f32"));
  assert_true(irg_filter_selects("m[1]", "m[1]#0"));
  assert_false(irg_filter_selects("ops/ad", "ops/add#f32"));
  assert_false(irg_filter_selects("ops/add#f16", "ops/add#f32"));
  assert_true(irg_filter_names_file("ops/add#f16", "ops/add"));
  assert_false(irg_filter_names_file("ops/abs#f16", "ops/add"));
}

static void spell(irg_random *random, const char *alphabet, char *out_text, int most) {
  int length = (int)irg_random_between(random, 1, most);
  for (int i = 0; i < length; i++) {
    out_text[i] = alphabet[irg_random_bits(random) % strlen(alphabet)];
  }
  out_text[length] = '\0';
}

// Otherwise the gate would miss a case that the run never opened.
static void no_file_that_holds_a_selected_case_is_passed_over(void **state) {
  (void)state;
  irg_random random = {1};
  int selected = 0;
  for (int i = 0; i < 20000; i++) {
    char glob[8];
    char name[8];
    spell(&random, "ab#*?", glob, 4);
    spell(&random, "ab#", name, 5);
    if (!irg_filter_selects(glob, name)) continue;
    selected++;
    assert_true(irg_filter_may_select_in(glob, name));
    for (char *suffix = NULL; (suffix = strrchr(name, '#'));) {
      *suffix = '\0';
      assert_true(irg_filter_may_select_in(glob, name));
    }
  }
  assert_in_range(selected, 1000, 19000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_case_is_selected_by_its_name_or_its_files),
      cmocka_unit_test(no_file_that_holds_a_selected_case_is_passed_over),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
