// Runs the data files of the reader and the verifier, and damages them at random.
//
// In the refused* files, each `// -----` section is wrong in one way, which a comment names:
//   // error: TEXT          the next line is refused with a message that holds TEXT
//   // unsupported: TEXT    the same, as unsupported
// In spellings.mlir, the functions of a section are one program, spelled in different ways.
#include "base/testing.h"

#include "base/file.h"
#include "base/random.h"
#include "ir/print.h"
#include "ir/program.h"
#include "read/read.h"

#define READER_DATA IRGATE_SOURCE_DIR "/harness/read/testdata/"
#define VERIFIER_DATA IRGATE_SOURCE_DIR "/harness/ir/testdata/"

typedef IRG_VECTOR(char *) texts;

static void free_texts(texts *all) {
  for (int i = 0; i < all->count; i++) free(all->items[i]);
  free(all->items);
}

static texts read_sections(const char *path) {
  static const char separator[] = "\n// -----\n";
  irg_error error;
  irg_text file;
  assert_ok(irg_file_read_text(path, &file, &error), error);
  texts sections = {0};
  for (char *start = file.data; start;) {
    char *end = strstr(start, separator);
    if (end) *end = '\0';
    IRG_PUSH(sections, irg_duplicate(start));
    start = end ? end + strlen(separator) : NULL;
  }
  free(file.data);
  return sections;
}

static bool print_entries(const irg_module *module, texts *programs, irg_error *error) {
  int count = 0;
  const irg_function **entries = irg_module_entries(module, &count);
  bool ok = true;
  for (int i = 0; ok && i < count; i++) {
    irg_program program;
    ok = irg_program_extract(module, entries[i], &program, error);
    irg_text text = {0};
    if (ok) irg_print_program(program.main, false, &text);
    IRG_PUSH(*programs, irg_text_take(&text));
    irg_program_free(&program);
  }
  free(entries);
  return ok;
}

// Prints every case of the text, and stops at the first error.
static bool print_programs(irg_view source, texts *programs, irg_error *error) {
  irg_document document;
  bool ok = irg_document_parse("test.mlir", source, &document, error);
  for (int i = 0; ok && i < document.modules.count; i++) {
    const irg_found_module *found = &document.modules.items[i];
    if (found->failure) *error = *found->failure;
    ok = found->module && print_entries(found->module, programs, error);
  }
  irg_document_free(&document);
  return ok;
}

static void check_refusal(const char *section) {
  const char *unsupported = strstr(section, "// unsupported: ");
  const char *comment = unsupported ? unsupported : strstr(section, "// error: ");
  if (!comment) irg_test_fail("no expectation in:\n%s", section);
  int line = 2;
  for (const char *c = section; c < comment; c++) line += *c == '\n';
  irg_view rest = irg_view_of(strchr(comment, ':') + 2);
  char *wanted =
      irg_format("%.*s", IRG_VIEW_ARGS(((irg_view){rest.data, strcspn(rest.data, "\n")})));

  texts programs = {0};
  irg_error error;
  if (print_programs(irg_view_of(section), &programs, &error))
    irg_test_fail("accepted:\n%s", section);
  if (!strstr(error.message, wanted) || error.location.line != line) {
    irg_test_fail("refused at line %d with \"%s\":\n%s", error.location.line, error.message,
                  section);
  }
  assert_int_equal(error.kind, unsupported ? IRG_ERROR_UNSUPPORTED : IRG_ERROR_INVALID);
  free(wanted);
  free_texts(&programs);
}

static void wrong_modules_are_refused_at_their_line(void **path) {
  texts sections = read_sections(*path);
  for (int i = 0; i < sections.count; i++) check_refusal(sections.items[i]);
  free_texts(&sections);
}

// Reading and printing once more numbers the values densely, so that texts can be compared.
static char *normalize(const char *program) {
  texts again = {0};
  irg_error error;
  assert_ok(print_programs(irg_view_of(program), &again, &error) && again.count == 1, error);
  char *text = again.items[0];
  free(again.items);
  return text;
}

static void spellings_read_alike(void **state) {
  (void)state;
  texts sections = read_sections(READER_DATA "spellings.mlir");
  for (int i = 0; i < sections.count; i++) {
    texts programs = {0};
    irg_error error;
    assert_ok(
        print_programs(irg_view_of(sections.items[i]), &programs, &error) && programs.count > 1,
        error);
    char *first = normalize(programs.items[0]);
    for (int j = 1; j < programs.count; j++) {
      char *other = normalize(programs.items[j]);
      assert_string_equal(first, other);
      free(other);
    }
    free(first);
    free_texts(&programs);
  }
  free_texts(&sections);
}

static irg_text damage(const char *section, irg_random *random) {
  static const char *const splinters[] = {"",
                                          "-1",
                                          "0",
                                          "7",
                                          "?",
                                          "99999999999999999999",
                                          "281474976710656",
                                          "[",
                                          "]",
                                          "{",
                                          "}",
                                          "(",
                                          ")",
                                          "<",
                                          ">",
                                          "\"",
                                          ",",
                                          "%0",
                                          "i1",
                                          "tuple<>",
                                          "\n"};
  int64_t length = (int64_t)strlen(section);
  int64_t at = irg_random_between(random, 0, length - 1);
  int64_t removed =
      irg_random_between(random, 0, 9) == 0 ? length : irg_random_between(random, 0, 2);
  irg_text text = {0};
  irg_text_append_view(&text, (irg_view){section, at});
  irg_text_append(&text, splinters[irg_random_between(random, 0, IRG_COUNT_OF(splinters) - 1)]);
  irg_text_append(&text, section + IRG_MIN(at + removed, length));
  return text;
}

// Whatever is still accepted must print as text that reads back.
static void damaged_text_gives_a_program_or_a_message(void **path) {
  texts sections = read_sections(*path);
  if (!sections.count) irg_test_fail("no section to damage");
  irg_random random = irg_random_stream(1, 0);
  for (int round = 0; round < 3000; round++) {
    irg_text text = damage(sections.items[round % sections.count], &random);
    texts programs = {0};
    irg_error error = {0};
    if (print_programs((irg_view){text.data, text.length}, &programs, &error)) {
      for (int i = 0; i < programs.count; i++) free(normalize(programs.items[i]));
    } else {
      assert_true(strlen(error.message) > 0);
    }
    free_texts(&programs);
    free(text.data);
  }
  free_texts(&sections);
}

int main(void) {
  char reader[] = READER_DATA "refused.mlir";
  char verifier[] = VERIFIER_DATA "refused.mlir";
  char hlo[] = READER_DATA "refused_hlo.txt";
  char spellings[] = READER_DATA "spellings.mlir";
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(wrong_modules_are_refused_at_their_line, reader),
      cmocka_unit_test_prestate(wrong_modules_are_refused_at_their_line, verifier),
      cmocka_unit_test_prestate(wrong_modules_are_refused_at_their_line, hlo),
      cmocka_unit_test(spellings_read_alike),
      cmocka_unit_test_prestate(damaged_text_gives_a_program_or_a_message, spellings),
      cmocka_unit_test_prestate(damaged_text_gives_a_program_or_a_message, verifier),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
