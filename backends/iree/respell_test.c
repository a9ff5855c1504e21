#include "base/testing.h"

#include "backends/iree/respell.h"

#define REFUSAL "properties dictionary is missing required attribute: indexing_maps"

static void each_attention_gets_brackets_and_nothing_else_does(void **state) {
  (void)state;
  const char *text =
      "iree_linalg_ext.attention {a = {b = {c}},\n d} ins() {}\n"
      "linalg.generic {e} iree_linalg_ext.online_attention  {f} rest";
  char *respelled = iree_respell(text, REFUSAL);
  assert_string_equal(respelled,
                      "iree_linalg_ext.attention <{a = {b = {c}},\n d}> ins() {}\n"
                      "linalg.generic {e} iree_linalg_ext.online_attention  <{f}> rest");
  assert_null(iree_respell(respelled, REFUSAL));
  assert_null(iree_respell(text, "failed to distribute"));
  free(respelled);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_attention_gets_brackets_and_nothing_else_does),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
