// The models that `irgate fuzz --from` cuts its programs out of.
#ifndef IRGATE_CLI_FUZZ_MODELS_H
#define IRGATE_CLI_FUZZ_MODELS_H

#include "cli/case_flags.h"
#include "fuzz/grow.h"

// Zero-initialise it.
typedef struct {
  irg_models models;
  IRG_VECTOR(struct irg_model_file *) files;  // They hold what the models point to.
  irg_strings omissions;                      // What no program will hold, and why.
} irg_fuzz_models;

// Warns of each omission. Fails if `--from` was given and leaves nothing to cut.
IRG_MUST_USE bool irg_fuzz_models_read(irg_fuzz_models *self, const irg_arguments *arguments,
                                       const irg_case_options *options, irg_error *error);
void irg_fuzz_models_free(irg_fuzz_models *self);

#endif
