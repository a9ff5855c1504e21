// One value as the user spells it, on the command line or in a file of flags.
#ifndef IRGATE_CASE_VALUE_H
#define IRGATE_CASE_VALUE_H

#include "ir/program.h"

// Reads a value of `type` in one of IREE's spellings: `@a.npy`, `2x4xf32=@a.bin`,
// `2x2xi32=1 2 3 4`, `2x2xi32=[1, 2][3, 4]`, `2x2xf32=1` for a splat, `2x2xf32` for zeros, or a
// bare scalar.
IRG_MUST_USE irg_tensor *irg_stored_value(const char *spelling, const irg_type *type,
                                          irg_error *error);

// The same, but an integer may have the other sign.
IRG_MUST_USE irg_tensor *irg_stored_value_of_either_sign(const char *spelling, const irg_type *type,
                                                         irg_error *error);

// The second where the program's type has no sign, and else the first.
IRG_MUST_USE irg_tensor *irg_stored_value_for(const irg_program *program, const char *spelling,
                                              const irg_type *type, irg_error *error);

#endif
