// A tool of ci/integration and ci/bench, which hand its output to jaxlib. For each case of a file
// it prints the line "// case NAME", then the program as a backend gets it, with weights and test
// data as further arguments. With --read-only it stops after reading, so that can be timed.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ir/print.h"
#include "ir/program.h"
#include "read/read.h"

static bool print_case(const irg_module *module, const irg_function *entry, irg_error *error) {
  irg_program program;
  if (!irg_program_extract(module, entry, &program, error)) return false;
  irg_text text = {0};
  irg_print_program(program.main, true, &text);
  printf("// case %s\n%s\n", entry->name, text.data);
  free(text.data);
  irg_program_free(&program);
  return true;
}

static bool print_module(const irg_found_module *found, irg_error *error) {
  if (!found->module) {
    *error = *found->failure;
    return false;
  }
  int count = 0;
  const irg_function **entries = irg_module_entries(found->module, &count);
  bool ok = true;
  for (int i = 0; ok && i < count; i++) ok = print_case(found->module, entries[i], error);
  free((void *)entries);
  return ok;
}

int main(int argc, char **argv) {
  bool read_only = argc == 3 && strcmp(argv[2], "--read-only") == 0;
  if (argc != 2 && !read_only) {
    fprintf(stderr, "usage: %s FILE [--read-only]\n", argv[0]);
    return 2;
  }
  irg_error error;
  irg_document document;
  bool ok = irg_document_read(argv[1], &document, &error);
  for (int i = 0; ok && !read_only && i < document.modules.count; i++) {
    if (document.modules.items[i].complete) ok = print_module(&document.modules.items[i], &error);
  }
  if (!ok) fprintf(stderr, "%s\n", error.message);
  irg_document_free(&document);
  return ok ? 0 : 1;
}
