// Gives a program's named weights their data, from archives.
#ifndef IRGATE_CASE_WEIGHTS_H
#define IRGATE_CASE_WEIGHTS_H

#include "ir/program.h"

enum { IRG_MOST_ARCHIVES = 64 };

// The FILE of "[SCOPE=]FILE".
const char *irg_parameters_file(const char *parameters);

bool irg_program_names_weights(const irg_program *program);

// `parameters` are each "[SCOPE=]FILE", and end with NULL. A file without a scope serves all. If
// there are none, those in the case's `folder` serve; or if that is NULL, those named as the module
// is. With no archive at all the weights stay elided, and are generated. With any, one that is
// missing is an error.
IRG_MUST_USE bool irg_supply_weights(irg_program *program, const char *const *parameters,
                                     const char *folder, const char *module_path, irg_error *error);

#endif
