// What tells this build of the reference engine from every other.
#ifndef IRGATE_CASE_ENGINE_IDENTITY_H
#define IRGATE_CASE_ENGINE_IDENTITY_H

#include "base/text.h"

// Appends the linker's build ids of the program and of its libraries, the math library among them.
// They follow the code itself, where a version number follows only those who remember to raise it.
// False if the program has none.
IRG_MUST_USE bool irg_engine_identity(irg_text *text);

#endif
