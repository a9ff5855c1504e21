// A prepared case as a message, which host_role.c unpacks for its backend.
#ifndef IRGATE_RUN_PACK_H
#define IRGATE_RUN_PACK_H

#include "case/case.h"
#include "run/message.h"

// Packs what a backend needs of a case into `program`, whose body is an object already.
IRG_MUST_USE bool irg_pack_program(const irg_prepared *prepared, irg_message *program,
                                   irg_error *error);

#endif
