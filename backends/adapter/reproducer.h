// The script reproduce.sh of a case folder, which shows a failure with the vendor's tools alone.
#ifndef IRGATE_ADAPTER_REPRODUCER_H
#define IRGATE_ADAPTER_REPRODUCER_H

#include "base/subprocess.h"
#include "tensor/tensor.h"

typedef IRG_VECTOR(irg_tensor *) irg_stored_tensors;

typedef struct {
  const char *folder;
  const char *module;  // Its file there: model.mlir, unless that had to be converted.
  double atol;
  irg_stored_tensors inputs, outputs;  // As far as the folder has them.
  irg_text script;                     // It runs in the folder.
} irg_reproducer;

// Reads the folder, and starts the script. Free the reproducer in either case.
IRG_MUST_USE bool irg_reproducer_start(const char *folder, double atol, bool for_iree,
                                       irg_reproducer *out_reproducer, irg_error *error);

// Adds a step, whose failure is the script's. The user can name another program in `variable`.
void irg_reproducer_add_step(irg_reproducer *reproducer, const char *variable, const char *program,
                             const irg_strings *arguments);

IRG_MUST_USE bool irg_reproducer_add_file(const irg_reproducer *reproducer, const char *name,
                                          irg_view bytes, irg_error *error);
IRG_MUST_USE bool irg_reproducer_finish(const irg_reproducer *reproducer, irg_error *error);
void irg_reproducer_free(irg_reproducer *reproducer);

#endif
