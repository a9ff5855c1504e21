// The files that a launch names, and the outputs that are stored beside it.
#ifndef IRGATE_CASE_LAUNCH_DATA_H
#define IRGATE_CASE_LAUNCH_DATA_H

#include "kernel/launch.h"

// Gives a tensor for each input. Paths start at `folder`. Release the tensors in either case.
IRG_MUST_USE bool irg_launch_read_inputs(const irg_launch *launch, const irg_dispatch *dispatch,
                                         const char *folder, irg_tensor **out_inputs,
                                         irg_error *error);

// Reads output_N.npy, of which there is one for each output or none.
IRG_MUST_USE bool irg_launch_read_outputs(const irg_launch *launch, const char *folder,
                                          irg_tensor **out_outputs, irg_error *error);

#endif
