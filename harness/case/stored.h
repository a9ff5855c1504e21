// Data that the user supplies: the files of a case folder, and values from the command line.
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

// Reads a value of `type` in one of IREE's spellings: `@a.npy`, `2x4xf32=@a.bin`,
// `2x2xi32=1 2 3 4`, `2x2xi32=[1, 2][3, 4]`, `2x2xf32=1` for a splat, `2x2xf32` for zeros, or a
// bare scalar.
IRG_MUST_USE irg_tensor *irg_stored_value(const char *spelling, const irg_type *type,
                                          irg_error *error);

// The same, but an integer may have the other sign where the program's type has none.
IRG_MUST_USE irg_tensor *irg_stored_value_for(const irg_program *program, const char *spelling,
                                              const irg_type *type, irg_error *error);

#endif
