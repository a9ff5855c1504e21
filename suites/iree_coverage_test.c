// suites/iree must keep up with the reader's tables of IREE's input dialects.
#include "base/testing.h"

#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "read/mlir/dialect/site.h"

static void append_file(const char *path, irg_text *text) {
  FILE *file = fopen(path, "r");
  assert_non_null(file);
  char block[4096];
  for (size_t length = 0; (length = fread(block, 1, sizeof block, file)) > 0;)
    irg_text_append_view(text, (irg_view){block, length});
  fclose(file);
}

static bool uses(const char *text, irg_view name) {
  char *needle = irg_format(" %.*s", IRG_VIEW_ARGS(name));
  size_t length = strlen(needle);
  const char *found = strstr(text, needle);
  while (found && (isalnum((unsigned char)found[length]) || found[length] == '_'))
    found = strstr(found + 1, needle);
  free(needle);
  return found != NULL;
}

static void every_name_has_a_case(void **state) {
  (void)state;
  glob_t files;
  irg_text text = {0};
  assert_int_equal(glob(IRGATE_SOURCE_DIR "/suites/iree/*.mlir", 0, NULL, &files), 0);
  for (size_t i = 0; i < files.gl_pathc; i++) append_file(files.gl_pathv[i], &text);
  globfree(&files);
  char *suite = irg_text_take(&text);

  mlir_parser parser = {0};
  mlir_learn_dialects(&parser);
  int checked = 0;
  int missing = 0;
  for (int i = 0; i < parser.meanings.count; i++) {
    const mlir_row *row = parser.meanings.items[i].row;
    for (irg_view names = irg_view_of(row ? row->names : ""); names.length; checked++) {
      irg_view name = irg_view_split(&names, ' ');
      if (uses(suite, name)) continue;
      print_error("%.*s has no case: add one in suites/generate/iree\n", IRG_VIEW_ARGS(name));
      missing++;
    }
  }
  assert_true(checked > 0);
  assert_int_equal(missing, 0);
  irg_map_free(&parser.meanings_by_name);
  free(parser.meanings.items);
  free(suite);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_name_has_a_case)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
