// A team's file of defaults and policies, so that the nightly, the pull request's job and a person
// at a terminal all judge alike. docs/reference/config.md describes it.
#ifndef IRGATE_CLI_CONFIG_H
#define IRGATE_CLI_CONFIG_H

#include "cli/command.h"
#include "gate/gate.h"

#define IRG_DEFAULT_CONFIG "irgate.config.json"

// All the keys that it may have.
#define IRG_CONFIG_KEYS                                                                 \
  "format description suites backends control base head history baseline expectations " \
  "shared_expectations machine numerics allow timeout budget least_effect policies "    \
  "require_history carry_acceptances inherited importers"

// Reads the file that --config or the environment names, or else the default one if it is there,
// and adds to the arguments what it gives for flags and operands that they lack. Afterwards they
// have a configuration, which may be empty. Free it in either case.
IRG_MUST_USE bool irg_config_apply(const irg_command *command, irg_arguments *arguments,
                                   irg_error *error);
void irg_config_free(irg_config *config);

// Its policies and options. A --least-effect on the command line overrides the policies' too.
irg_gate_options irg_config_gate_options(const irg_config *config);

// The label under which the expectations list a backend.
const char *irg_config_expectations_label(const irg_config *config, const char *label);

#endif
