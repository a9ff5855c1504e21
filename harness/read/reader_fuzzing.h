// What the fuzzers of the readers do with a module that was accepted.
#ifndef IRGATE_READ_READER_FUZZING_H
#define IRGATE_READ_READER_FUZZING_H

#include <stdio.h>

#include "base/fuzzing.h"
#include "ir/census.h"
#include "ir/print.h"
#include "read/read.h"

// Each program must print as text that a backend can read.
static inline void exercise_module(const irg_module *module) {
  int count = 0;
  const irg_function **entries = irg_module_entries(module, &count);
  for (int i = 0; i < count; i++) {
    irg_program program;
    irg_error error;
    if (!irg_program_extract(module, entries[i], &program, &error)) continue;
    irg_take_census(&program);
    irg_text text = {0};
    irg_print_program(program.main, true, &text);
    irg_module *again = irg_read_program(irg_text_view(&text), &error);
    if (!again) {
      fprintf(stderr, "%s\n%s\n", text.data, error.message);
      abort();
    }
    irg_module_free(again);
    free(text.data);
    irg_program_free(&program);
  }
  free(entries);
}

#endif
