// The flags of the commands that prepare cases.
#ifndef IRGATE_CLI_CASE_FLAGS_H
#define IRGATE_CLI_CASE_FLAGS_H

#include "case/case.h"
#include "cli/command.h"

#define IRG_SEED_FLAG \
  { "seed", "N", "The seed of generated inputs and weights (default: 0)", false }
#define IRG_DIM_FLAG \
  { "dim", "N", "The size of dynamic dimensions that no input fixes", false }

// clang-format off
#define IRG_CASE_FLAGS \
  IRG_SEED_FLAG, \
  IRG_DIM_FLAG, \
  {"atol", "X", "Allow this absolute error, in place of the derived bounds", false}, \
  {"rtol", "X", "Allow this relative error, likewise; it adds to --atol", false}, \
  {"ulp", "N", "Allow this many steps of the element type, likewise", false}, \
  {"no-cache", NULL, "Neither read nor store the reference's results", false}
// clang-format on

#define IRG_TIMEOUT_FLAG \
  { "timeout", "SECONDS", "The limit for each step of a case (default: 300)", false }

// Sets `seed` and `dim`, where they are given.
IRG_MUST_USE bool irg_data_flags(const irg_arguments *arguments, irg_case_options *options,
                                 irg_error *error);
IRG_MUST_USE bool irg_case_flags(const irg_arguments *arguments, irg_case_options *out_options,
                                 irg_error *error);
IRG_MUST_USE bool irg_timeout_flag(const irg_arguments *arguments, int64_t *out_ns,
                                   irg_error *error);

#endif
