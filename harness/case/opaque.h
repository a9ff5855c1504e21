// An opaque case has a module that irgate cannot interpret, but that a compiler may take. With no
// reference, it needs expected outputs from elsewhere, and no bound can be derived.
#ifndef IRGATE_CASE_OPAQUE_H
#define IRGATE_CASE_OPAQUE_H

#include "ir/program.h"
#include "verdict/bounds.h"
#include "verdict/verdict.h"

// Makes a program that has only the entry's signature and the module's named weights. False, with
// no error, if not even those are known.
bool irg_opaque_program(const irg_module *module, const irg_function *entry,
                        irg_program *out_program);

static inline bool irg_program_is_opaque(const irg_program *program) {
  const irg_region *body = &program->main->body;
  return body->op_count == 1 && body->ops[0].opcode == IRG_OP_OPAQUE;
}

// Holds each output to the expected one, unless that is NULL. Without the user's bounds, those of
// `iree-run-module` apply, widened for narrow types and large values.
void irg_opaque_judge(irg_tensor *const *outputs, irg_tensor *const *expected, int count,
                      irg_bounds bounds, irg_verdict *verdict);

#endif
