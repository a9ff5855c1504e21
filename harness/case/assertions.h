#ifndef IRGATE_CASE_ASSERTIONS_H
#define IRGATE_CASE_ASSERTIONS_H

#include "ir/program.h"

// Fails, at the assertion, on inputs that the program's module rules out.
IRG_MUST_USE bool irg_check_assertions(const irg_program *program, irg_tensor *const *inputs,
                                       irg_error *error);

#endif
