// A case as the user wrote it. Outside compilers get that text where they can, so that a fault of
// our own reader cannot reach both sides of a comparison.
#ifndef IRGATE_CASE_ORIGINAL_H
#define IRGATE_CASE_ORIGINAL_H

#include "case/case_file.h"
#include "ir/program.h"

// It borrows from the file.
typedef struct {
  const char *path;  // NULL for a program that no file holds.
  int module;
  const char *entry;

  // The module, if the entry takes the program's first `input_count` inputs and gives its outputs.
  // Otherwise it is empty: checks, elided data and wrappers mean nothing to a compiler.
  irg_view text;
  const char *format;
  int line;
  int input_count;

  // In place of `text`, a module that only IREE's front ends take, and all the weights it names.
  irg_view iree_text;
  const irg_module *named_in;
} irg_original;

// Whether the text of a module with so many cases is of use to a compiler.
bool irg_module_stands_alone(const irg_module *module, int case_count);

// The entry has a function.
irg_original irg_original_of(const irg_case_file *file, const irg_case_entry *entry,
                             const irg_program *program);

// Calls `visit` for each named weight of the module, with its type.
typedef void irg_weight_visitor(const irg_op *named_weight, const irg_type *type, void *context);
void irg_visit_named_weights(const irg_module *module, irg_weight_visitor *visit, void *context);

#endif
