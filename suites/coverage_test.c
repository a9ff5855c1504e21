// The conformance suite must keep up with the op table and the element types.
#include "base/testing.h"

#include <glob.h>
#include <unistd.h>

#include "ir/program.h"
#include "read/read.h"

typedef struct {
  bool ops[IRG_OP_COUNT];
  bool elements[IRG_ELEMENT_COUNT];
  int case_count, unchecked_count;
} coverage;

static bool note_op(const irg_op *op, void *context) {
  coverage *seen = context;
  seen->ops[op->opcode] = true;
  return true;
}

// Some ops occur only in a module as it was read, and one only in an extracted program.
static void note_case(const irg_module *module, const irg_function *entry, coverage *seen) {
  irg_error error;
  irg_program program;
  assert_ok(irg_program_extract(module, entry, &program, &error), error);
  irg_region_walk(&entry->body, note_op, seen);
  irg_region_walk(&program.main->body, note_op, seen);
  for (int i = 0; i < program.checks.count; i++) {
    const irg_type *type = irg_program_output_type(&program, program.checks.items[i].actual_output);
    seen->elements[type->element] = true;
  }
  seen->case_count++;
  seen->unchecked_count += program.checks.count == 0;
  irg_program_free(&program);
}

static void note_file(const char *path, coverage *seen) {
  irg_error error;
  irg_document document;
  assert_ok(irg_document_read(path, &document, &error), error);
  assert_int_equal(document.modules.count, 1);
  const irg_found_module *found = &document.modules.items[0];
  if (!found->module) irg_test_fail("%s: %s", path, found->failure->message);

  int count = 0;
  const irg_function **entries = irg_module_entries(found->module, &count);
  for (int i = 0; i < count; i++) note_case(found->module, entries[i], seen);
  free((void *)entries);
  irg_document_free(&document);
}

static int read_suite(void **state) {
  coverage *seen = calloc(1, sizeof *seen);
  *state = seen;
  glob_t files;
  if (!seen || chdir(IRGATE_SOURCE_DIR) != 0) return -1;
  if (glob("suites/conformance/*.mlir", 0, NULL, &files) != 0) return -1;
  if (glob("suites/iree/*.mlir", GLOB_APPEND, NULL, &files) != 0) return -1;
  for (size_t i = 0; i < files.gl_pathc; i++) note_file(files.gl_pathv[i], seen);
  globfree(&files);
  // These are checked against the outputs that lie beside them.
  int unchecked_count = seen->unchecked_count;
  if (glob("suites/jax/sharded/*/model.mlir", 0, NULL, &files) != 0) return -1;
  for (size_t i = 0; i < files.gl_pathc; i++) note_file(files.gl_pathv[i], seen);
  globfree(&files);
  seen->unchecked_count = unchecked_count;
  return 0;
}

static int free_coverage(void **state) {
  free(*state);
  return 0;
}

static void every_op_has_a_case(void **state) {
  const coverage *seen = *state;
  int missing = 0;
  for (int op = 0; op < IRG_OP_COUNT; op++) {
    if (seen->ops[op] || op == IRG_OP_OPAQUE) continue;  // No text spells that one.
    print_error("%s has no case: add one in suites/generate\n", irg_ops[op].name);
    missing++;
  }
  assert_int_equal(missing, 0);
}

static void every_element_type_is_checked(void **state) {
  const coverage *seen = *state;
  for (int element = 0; element < IRG_ELEMENT_COUNT; element++) {
    if (!seen->elements[element]) irg_test_fail("no check is on %s", irg_elements[element].name);
  }
}

// A case without a check would be judged by the reference engine, which the suite is there to test.
static void every_case_checks_itself(void **state) {
  const coverage *seen = *state;
  assert_true(seen->case_count > 0);
  assert_int_equal(seen->unchecked_count, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_op_has_a_case),
      cmocka_unit_test(every_element_type_is_checked),
      cmocka_unit_test(every_case_checks_itself),
  };
  return cmocka_run_group_tests(tests, read_suite, free_coverage);
}
