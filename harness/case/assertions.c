#include "case/assertions.h"

#include "reference/reference.h"

bool irg_check_assertions(const irg_program *program, irg_tensor *const *inputs, irg_error *error) {
  if (!program->assertions) return true;
  irg_reference *reference = irg_reference_compile(program->assertions, error);
  irg_reference_options options = {.summation = IRG_SUM_BLOCKED};
  bool ok = reference && irg_reference_run(reference, &options, inputs, NULL, error);
  irg_reference_free(reference);
  return ok;
}
