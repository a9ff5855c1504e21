// The script reproduce.sh of a case folder, which shows a failure with the vendor's tools alone.
#ifndef IRGATE_ADAPTER_REPRODUCER_H
#define IRGATE_ADAPTER_REPRODUCER_H

#include "base/subprocess.h"
#include "tensor/tensor.h"

typedef IRG_VECTOR(irg_tensor *) irg_stored_tensors;

typedef enum { IRG_STAGE_COMPILE, IRG_STAGE_EXECUTE, IRG_STAGE_COMPARE } irg_stage;

typedef struct {
  const char *folder;
  const char *module;  // Its file there: model.*, unless that had to be converted.
  char *entry;
  irg_stage stage;         // Where the failure shows. The script goes no further.
  double timeout_seconds;  // For that stage, if the failure is a hang; else 0.
  int output;              // The one to compare, or -1 for all.
  double atol;
  irg_stored_tensors inputs, outputs;  // As far as the folder has them.
  irg_text script;                     // It runs in the folder.
} irg_reproducer;

// Reads the folder, and starts the script. Free the reproducer in either case.
IRG_MUST_USE bool irg_reproducer_start(const char *folder, double atol, bool for_iree,
                                       irg_reproducer *out_reproducer, irg_error *error);

// Sets a variable of the script to a program, unless the user names another in it.
void irg_reproducer_add_program(irg_reproducer *reproducer, const char *variable,
                                const char *program);

// Appends a command of that program, without an end of line. It has the time limit, if it
// `may_hang`. "$work" in an argument stands for a temporary folder.
void irg_reproducer_add_command(irg_reproducer *reproducer, const char *variable,
                                const irg_strings *arguments, bool may_hang);

// The exit code for a failure at this stage: 1 if it is the one sought, and else what makes
// `git bisect` skip the commit.
static inline int irg_reproducer_code(const irg_reproducer *reproducer, irg_stage stage) {
  return stage == reproducer->stage ? 1 : 125;
}

IRG_MUST_USE bool irg_reproducer_add_file(const irg_reproducer *reproducer, const char *name,
                                          irg_view bytes, irg_error *error);
IRG_MUST_USE bool irg_reproducer_finish(const irg_reproducer *reproducer, irg_error *error);
void irg_reproducer_free(irg_reproducer *reproducer);

#endif
