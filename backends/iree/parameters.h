// Named weights reach IREE as they do in its users' hands: in an archive for each scope.
#ifndef IRGATE_IREE_PARAMETERS_H
#define IRGATE_IREE_PARAMETERS_H

#include "base/subprocess.h"
#include "irgate/backend.h"

// Writes the archives into `folder`, and adds the flags that give them to a run-time tool.
IRG_MUST_USE bool iree_write_parameters(const irg_backend_program *program, const char *folder,
                                        irg_strings *flags, irg_error *error);

#endif
