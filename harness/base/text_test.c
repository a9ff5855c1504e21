#include "base/testing.h"

#include "base/json.h"
#include "base/random.h"
#include "base/subprocess.h"
#include "base/text.h"

static void control_characters_and_bad_utf8_are_spelled_out(void **state) {
  (void)state;
  irg_text text = {0};
  irg_text_append_printable(&text, irg_view_of("\033[2J\xC3\xA9\n\xC3(\xC2\x9B\xED\xA0\x80"));
  assert_string_equal(text.data, "\\x1B[2J\xC3\xA9\n\\xC3(\\xC2\\x9B\\xED\\xA0\\x80");
  free(text.data);
}

// Jansson refuses a string that is not valid UTF-8.
static void any_bytes_make_a_json_string(void **state) {
  (void)state;
  irg_random random = irg_random_stream(0, 0);
  for (int round = 0; round < 20000; round++) {
    char bytes[8] = {0};
    for (int i = 0; i < 7; i++) bytes[i] = (char)irg_random_between(&random, 0x70, 0xFF);
    json_t *string = irg_json_text(bytes);
    assert_non_null(string);
    json_decref(string);
  }
}

static void integers_are_whole_and_in_range(void **state) {
  (void)state;
  int64_t value = 0;
  assert_true(irg_parse_integer("-7", -7, 7, &value));
  assert_int_equal(value, -7);
  const char *const wrong[] = {"", "8", "1.0", "1x", "99999999999999999999"};
  for (int i = 0; i < IRG_COUNT_OF(wrong); i++)
    assert_false(irg_parse_integer(wrong[i], -7, 7, &value));
}

static void a_shell_reads_any_word_back_from_its_printable_spelling(void **state) {
  (void)state;
  irg_random random = irg_random_stream(0, 1);
  irg_text line = {0};
  irg_text words = {0};
  irg_text_append(&line, "printf '%s|'");
  for (int round = 0; round < 300; round++) {
    static const char tricky[] = "-%\\'\"$`! \t\na0\xC3\xA9\xE9\x7F";
    char word[6] = {0};
    for (int i = 0; i < round % 6; i++)
      word[i] = tricky[irg_random_between(&random, 0, sizeof tricky - 2)];
    irg_text spelled = {0};
    irg_text_append_shell_word(&spelled, word);
    irg_text_append(&line, " ");
    irg_text_append_printable(&line, irg_view_of(spelled.data));
    irg_text_format(&words, "%s|", word);
    free(spelled.data);
  }
  irg_strings argv = {0};
  irg_argv_add(&argv, "sh");
  irg_argv_add(&argv, "-c");
  IRG_PUSH(argv, line.data);
  irg_subprocess shell = {0};
  irg_error error;
  assert_ok(irg_subprocess_start(&shell, &argv, false, &error), error);
  assert_true(irg_subprocess_wait(&shell));
  assert_string_equal(shell.log.data, words.data);
  irg_subprocess_free(&shell);
  irg_strings_free(&argv);
  free(words.data);
}

static void a_head_ends_between_characters(void **state) {
  (void)state;
  static const size_t lengths[] = {0, 1, 1, 1, 4, 4};
  for (int limit = 0; limit < IRG_COUNT_OF(lengths); limit++)
    assert_int_equal(irg_view_head(irg_view_of("a…"), limit).length, lengths[limit]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(control_characters_and_bad_utf8_are_spelled_out),
      cmocka_unit_test(any_bytes_make_a_json_string),
      cmocka_unit_test(integers_are_whole_and_in_range),
      cmocka_unit_test(a_shell_reads_any_word_back_from_its_printable_spelling),
      cmocka_unit_test(a_head_ends_between_characters),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
