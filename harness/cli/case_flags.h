// The flags of the commands that prepare cases.
#ifndef IRGATE_CLI_CASE_FLAGS_H
#define IRGATE_CLI_CASE_FLAGS_H

#include "case/case.h"
#include "cli/command.h"
#include "run/spec.h"

#define IRG_SEED_FLAG \
  { "seed", "N", "The seed of generated inputs and weights (default: 0)", false }
#define IRG_DIM_FLAG \
  { "dim", "N", "The size of dynamic dimensions that no input fixes", false }

// clang-format off
#define IRG_IMPORTER_FLAG \
  {"importer", "SPEC", "An iree or xla whose tools import torch, ONNX, TOSA and binary modules", true}
#define IRG_PARAMETERS_FLAG \
  {"parameters", "[SCOPE=]FILE", "Named weights: IRPA, safetensors or their index, or npz", true}
#define IRG_SUPPLY_FLAGS IRG_IMPORTER_FLAG, IRG_PARAMETERS_FLAG

#define IRG_CASE_FLAGS \
  IRG_SEED_FLAG, \
  IRG_DIM_FLAG, \
  IRG_SUPPLY_FLAGS, \
  {"atol", "X", "Allow this absolute error, in place of the derived bounds", false}, \
  {"rtol", "X", "Allow this relative error, likewise; it adds to --atol", false}, \
  {"ulp", "N", "Allow this many steps of the element type, likewise", false}, \
  {"numerics", "[LABEL=]NAME,...", "What a target may do beyond the default, such as tf32", true}, \
  {"input-sets", "WHICH", "Run on further inputs: auto, none, or all, stored ones too", false}, \
  {"stages", "WHICH", "Check a deep program stage by stage: auto, none or all", false}, \
  {"no-cache", NULL, "Neither read nor store the reference's results", false}
// clang-format on

#define IRG_ORACLE_FLAG                                                                        \
  {                                                                                            \
    "oracle", "LABEL", "The backend whose outputs are expected where irgate cannot interpret", \
        false                                                                                  \
  }

#define IRG_TIMEOUT_FLAG \
  { "timeout", "SECONDS", "The limit for each step of a case (default: 300)", false }

// Makes the backend an importer, if it can be one and there is none of its kind yet.
void irg_offer_importer(irg_importers *importers, const irg_backend_spec *spec);

// Sets `seed`, `dim`, `importers` and `parameters`, where they are given.
IRG_MUST_USE bool irg_data_flags(const irg_arguments *arguments, irg_case_options *options,
                                 irg_error *error);
IRG_MUST_USE bool irg_case_flags(const irg_arguments *arguments, irg_case_options *out_options,
                                 irg_error *error);

// Gives each backend the numerics that are declared under its label.
IRG_MUST_USE bool irg_labelled_numerics_flags(const irg_arguments *arguments,
                                              irg_backend_spec *specs, int count, irg_error *error);
IRG_MUST_USE bool irg_timeout_flag(const irg_arguments *arguments, int64_t *out_ns,
                                   irg_error *error);

#endif
