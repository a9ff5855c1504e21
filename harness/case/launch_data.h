// The files that a launch names.
#ifndef IRGATE_CASE_LAUNCH_DATA_H
#define IRGATE_CASE_LAUNCH_DATA_H

#include "kernel/launch.h"

// Gives a tensor for each input. Paths start at `folder`. Release the tensors in either case.
IRG_MUST_USE bool irg_launch_read_inputs(const irg_launch *launch, const irg_dispatch *dispatch,
                                         const char *folder, irg_tensor **out_inputs,
                                         irg_error *error);

#endif
