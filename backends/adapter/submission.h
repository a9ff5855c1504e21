// A program as an outside compiler gets it: the user's own text, or ours in plain StableHLO.
#ifndef IRGATE_ADAPTER_SUBMISSION_H
#define IRGATE_ADAPTER_SUBMISSION_H

#include "ir/module.h"
#include "tensor/abi.h"

typedef struct {
  bool is_original, is_hlo;
  bool is_for_iree;                    // An original that only IREE's front ends take.
  const irg_backend_program *program;  // Valid while it is compiled.
  irg_text text;  // An original is led by blank lines, so that its lines keep their numbers.
  const char *entry;
  IRG_VECTOR(int) arguments;  // For each of the entry's, which of the program's inputs it is.
  // The whole program as we read it, which has the types of the outputs.
  const irg_function *function;
  // The program has dynamic arguments, and this text still has sizes to be worked out.
  bool is_dynamic;
  bool is_tailored;  // To the inputs' shapes or data, so that `irgate convert` would print another.
} irg_submission;

typedef struct {
  bool static_arguments;  // They get the inputs' actual shapes.
  bool constant_weights;  // They are printed in the text, and are no arguments.
  bool for_iree;          // Attention stays an op.
} irg_conversion;

// `function` is the program's text, read. Free the submission in any case.
void irg_submit_original(const irg_backend_program *program, const irg_function *function,
                         irg_submission *out_submission);

// Rewrites the module's one function. An op that has no form in StableHLO is unsupported.
IRG_MUST_USE bool irg_submit_converted(const irg_backend_program *program, irg_module *module,
                                       irg_conversion conversion, irg_submission *out_submission,
                                       irg_error *error);

void irg_submission_free(irg_submission *submission);

static inline irg_view irg_submission_text(const irg_submission *submission) {
  return irg_text_view(&submission->text);
}

static inline int irg_submission_output_count(const irg_submission *submission) {
  return submission->function->body.yield_count;
}

static inline const irg_type *irg_submission_output(const irg_submission *submission, int index) {
  return submission->function->types[submission->function->body.yields[index]];
}

#endif
