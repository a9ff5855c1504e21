// Which of IREE's dispatches gives wrong outputs for its inputs. Each is compiled alone, from the
// IR of `flow`, and gets the operands that the reference has for it in the whole.
#ifndef IRGATE_TRIAGE_DISPATCHES_H
#define IRGATE_TRIAGE_DISPATCHES_H

#include "triage/dump_program.h"
#include "triage/passes.h"

// Does nothing if the module has no dispatches.
void irg_find_wrong_dispatch(irg_tester *tester, irg_view module, const irg_forebear *forebear,
                             irg_pass_finding *finding);

#endif
