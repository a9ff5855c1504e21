// The inputs and outputs that a case folder holds.
#ifndef IRGATE_CASE_STORED_H
#define IRGATE_CASE_STORED_H

#include "case/io_flags.h"
#include "ir/program.h"
#include "kernel/launch.h"

// Where the folder's flags list inputs or outputs, those stand in for the files.

// Reads input_N.npy for those arguments whose place in `inputs` is still NULL. The files may stop
// early, but a gap or a surplus is an error.
IRG_MUST_USE bool irg_stored_inputs(const char *folder, const irg_io_flags *flags,
                                    const irg_program *program, irg_tensor **inputs,
                                    irg_error *error);

// Reads output_N.npy, of which there is one for each result or none.
IRG_MUST_USE bool irg_stored_outputs(const char *folder, const irg_io_flags *flags,
                                     const irg_program *program, irg_tensor **out_outputs,
                                     irg_error *error);
IRG_MUST_USE bool irg_stored_launch_outputs(const char *folder, const irg_launch *launch,
                                            irg_tensor **out_outputs, irg_error *error);

// Fails on a file that looks like data and that these would pass over, since the case would then be
// judged on other data than its author meant.
// `inputs` has those that are known, and NULL for those that will be generated.
IRG_MUST_USE bool irg_stored_check_all_used(const char *folder, const irg_io_flags *flags,
                                            const irg_program *program, irg_tensor *const *inputs,
                                            irg_error *error);

#endif
