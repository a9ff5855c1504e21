// For tests that take a module through the life of a case.
#ifndef IRGATE_CASE_CASE_TESTING_H
#define IRGATE_CASE_CASE_TESTING_H

#include "base/scratch_testing.h"
#include "case/case.h"
#include "reference/reference.h"
#include "tensor/access.h"
#include "tensor/npy.h"

typedef struct {
  irg_case_file file;
  irg_case *test;
  const irg_prepared *prepared;  // NULL after an error.
  irg_error error;
  irg_tensor **outputs;  // Of an honest backend, for the test to alter.
} fixture;

static inline void put_tensor(const char *path, irg_element element, irg_shape shape,
                              const void *values) {
  irg_error error;
  irg_tensor *tensor = irg_tensor_borrow(element, &shape, values);
  assert_ok(irg_npy_write(path, tensor, &error), error);
  irg_tensor_release(tensor);
}

// As a backend would: from the program's text.
static inline void run_honestly(fixture *self) {
  irg_module *module = irg_read_program(self->prepared->text, &self->error);
  assert_ok(module, self->error);
  irg_reference *reference = irg_reference_compile(module->functions.items[0], &self->error);
  assert_ok(reference, self->error);
  self->outputs = IRG_NEW(irg_tensor *, self->prepared->output_count);
  assert_ok(irg_reference_run(reference, &(irg_reference_options){0}, self->prepared->inputs,
                              self->outputs, &self->error),
            self->error);
  for (int i = 0; i < self->prepared->output_count; i++) {
    irg_tensor *own = irg_tensor_clone(self->outputs[i], &self->error);
    assert_ok(own, self->error);
    irg_tensor_release(self->outputs[i]);
    self->outputs[i] = own;
  }
  irg_reference_free(reference);
  irg_module_free(module);
}

static inline void try_case(fixture *self, const char *text, irg_case_options options) {
  *self = (fixture){0};
  put_file("model.mlir", text);
  assert_ok(irg_case_file_open("model.mlir", NULL, &(irg_importers){0}, &self->file, &self->error),
            self->error);
  self->test = irg_case_load(&self->file, &self->file.cases.items[0], &options, &self->error);
  if (self->test) self->prepared = irg_case_prepare(self->test, &self->error);
}

static inline void open_case(fixture *self, const char *text, irg_case_options options) {
  try_case(self, text, options);
  assert_ok(self->prepared, self->error);
  run_honestly(self);
}

static inline void close_case(fixture *self) {
  if (self->prepared) irg_tensors_free(self->outputs, self->prepared->output_count);
  irg_case_free(self->test);
  irg_case_file_close(&self->file);
}

static inline void expect_verdict(const fixture *self, irg_status status, const char *message) {
  irg_verdict verdict;
  irg_case_judge(self->test, self->outputs, (irg_examinee){0}, &verdict);
  if (verdict.status != status) {
    irg_test_fail("%s, not %s: %s", irg_status_name(verdict.status), irg_status_name(status),
                  verdict.message);
  }
  assert_contains(verdict.message, message);
}

#endif
