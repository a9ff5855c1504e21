// What HLO text and early MHLO mean, where that is not simply StableHLO under another name. Each
// section of the data file says in a `// gives:` line what its outputs are, by the ops'
// definitions.
#include "base/testing.h"

#include "ir/program.h"
#include "read/read.h"
#include "reference/reference.h"
#include "tensor/access.h"

static char *run(const irg_module *module) {
  enum { MOST_OUTPUTS = 8 };
  irg_program program;
  irg_error error;
  assert_ok(irg_program_extract(module, irg_module_find(module, "main"), &program, &error), error);
  assert_in_range(program.result_count, 1, MOST_OUTPUTS);
  irg_reference *reference = irg_reference_compile(program.main, &error);
  irg_tensor *outputs[MOST_OUTPUTS] = {0};
  assert_ok(
      reference && irg_reference_run(reference, &(irg_reference_options){0}, NULL, outputs, &error),
      error);

  irg_text text = {0};
  for (int i = 0; i < program.result_count; i++) {
    irg_text_append(&text, i ? " |" : "// gives:");
    for (int64_t j = 0; j < outputs[i]->count; j++)
      irg_text_format(&text, " %s", irg_tensor_element_label(outputs[i], j).text);
  }
  irg_text_append(&text, "\n");
  irg_tensors_release(outputs, program.result_count);
  irg_reference_free(reference);
  irg_program_free(&program);
  return text.data;
}

static void each_module_gives_what_its_comment_says(void **state) {
  (void)state;
  irg_document document;
  irg_error error;
  assert_ok(irg_document_read(IRGATE_SOURCE_DIR "/harness/reference/testdata/dialects.txt",
                              &document, &error),
            error);
  int count = 0;
  for (const char *wanted = strstr(document.text.data, "// gives:"); wanted;
       wanted = strstr(wanted + 1, "// gives:")) {
    assert_true(count < document.modules.count);
    const irg_found_module *found = &document.modules.items[count++];
    assert_ok(found->module, *found->failure);
    char *given = run(found->module);
    if (strncmp(given, wanted, strlen(given)) != 0) irg_test_fail("line %d %s", found->line, given);
    free(given);
  }
  assert_int_equal(count, document.modules.count);
  irg_document_free(&document);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_module_gives_what_its_comment_says)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
