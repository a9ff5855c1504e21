#include "base/testing.h"

#include "reports/format/markdown.h"

static void assert_document(irg_markdown *markdown, const char *expected) {
  char *text = irg_markdown_finish(markdown);
  assert_string_equal(text, expected);
  free(text);
}

static void blocks_are_set_apart(void **state) {
  (void)state;
  irg_markdown markdown = {0};
  irg_markdown_heading(&markdown, 2, "Title");
  irg_markdown_table(&markdown, "lr", "Case,Time");
  irg_markdown_cell(&markdown, IRG_MARKDOWN_CODE, "a_b");
  irg_markdown_cell(&markdown, IRG_MARKDOWN_BOLD, "3 ms");
  irg_markdown_paragraph(&markdown, "Done.");
  assert_document(&markdown,
                  "## Title\n\n| Case | Time |\n|---|--:|\n| `a_b` | **3 ms** |\n\nDone.\n");
}

static void text_never_becomes_markup(void **state) {
  (void)state;
  static const struct {
    irg_markdown_style style;
    const char *text, *expected;
  } examples[] = {
      {IRG_MARKDOWN_PLAIN, "<b>*a*</b> [x](y) &lt;", "\\<b\\>\\*a\\*\\</b\\> \\[x\\](y) \\&lt;\n"},
      {IRG_MARKDOWN_PLAIN, "a|b\n# c\x1B", "a&#124;b \\# c\\\\x1B\n"},
      {IRG_MARKDOWN_PLAIN, "    - 1. a", "\\- 1. a\n"},
      {IRG_MARKDOWN_PLAIN, "12. www.a.b http://c", "12\\. www\\.a.b http\\://c\n"},
      {IRG_MARKDOWN_CODE, "<b>@main", "`<b>@main`\n"},
      {IRG_MARKDOWN_CODE, "`a\\|<b>", "<code>\\`a\\\\&#124;\\<b\\></code>\n"},
      {IRG_MARKDOWN_BOLD, "+5% ", "<strong>+5% </strong>\n"},
  };
  for (int i = 0; i < IRG_COUNT_OF(examples); i++) {
    irg_markdown markdown = {0};
    irg_markdown_span(&markdown, examples[i].style, examples[i].text);
    irg_markdown_end_paragraph(&markdown);
    assert_document(&markdown, examples[i].expected);
  }
}

static void a_fence_is_longer_than_any_in_its_text(void **state) {
  (void)state;
  irg_markdown markdown = {0};
  irg_markdown_code_block(&markdown, "a\n````\n<b>");
  assert_document(&markdown, "`````text\na\n````\n<b>\n`````\n");
}

static void a_long_document_ends_after_a_whole_row_and_says_so(void **state) {
  (void)state;
  irg_markdown markdown = {0};
  irg_markdown_table(&markdown, "ll", "A,B");
  for (int i = 0; i < IRG_MARKDOWN_LIMIT; i++)
    irg_markdown_cell(&markdown, IRG_MARKDOWN_PLAIN, "cell");
  irg_markdown_paragraph(&markdown, "Z");
  char *text = irg_markdown_finish(&markdown);
  assert_in_range(strlen(text), IRG_MARKDOWN_LIMIT - 100, IRG_MARKDOWN_LIMIT);
  assert_contains(text, "\n| cell | cell |\n\n*The rest is left out");
  assert_null(strchr(text, 'Z'));
  free(text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(blocks_are_set_apart),
      cmocka_unit_test(text_never_becomes_markup),
      cmocka_unit_test(a_fence_is_longer_than_any_in_its_text),
      cmocka_unit_test(a_long_document_ends_after_a_whole_row_and_says_so),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
