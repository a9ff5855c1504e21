// The parent's side of the worker that reads files and knows the expected values. A crash or a hang
// of a reader or of the reference engine thus costs one case.
#ifndef IRGATE_RUN_EXAMINER_H
#define IRGATE_RUN_EXAMINER_H

#include "case/case.h"
#include "run/spec.h"
#include "run/worker.h"
#include "suite/discover.h"
#include "verdict/verdict.h"

typedef struct {
  irg_worker worker;
  const irg_source *source;  // The open one.
  const irg_importers *importers;
} irg_examiner;

irg_examiner irg_examiner_with(const irg_importers *importers, int64_t timeout_ns);

// Gives the suffix of each case's name, and the file's warnings. The caller frees them.
IRG_MUST_USE bool irg_examiner_open(irg_examiner *examiner, const irg_source *source,
                                    irg_strings *out_suffixes, irg_strings *out_warnings,
                                    irg_failure *failure);

// The phase `read`.
IRG_MUST_USE bool irg_examiner_load(irg_examiner *examiner, int index,
                                    const irg_case_options *flags, irg_failure *failure);

// The phase `reference`. The message is a program for backends. Its body also has "fingerprint",
// "oracle", "generated", "generator_version", "importer", "cached" and "ops", as in `irg_result`,
// and the program's "omissions".
IRG_MUST_USE bool irg_examiner_prepare(irg_examiner *examiner, irg_message *out_program,
                                       irg_failure *failure);

// The phase `compare`, for the outputs of the prepared program. If it `begins_sitting`, tasks
// follow.
IRG_MUST_USE bool irg_examiner_judge(irg_examiner *examiner, int outputs, irg_examinee examinee,
                                     bool begins_sitting, irg_verdict *out_verdict,
                                     irg_failure *failure);

// Gives the sitting's next task as a program for backends, whose body also has the "title",
// "input_set", "reuses_executable", "is_stage" and "is_optional" of `irg_task`. If it has no
// "title", the sitting is over, and the verdict is set. The caller frees the message.
IRG_MUST_USE bool irg_examiner_next(irg_examiner *examiner, irg_message *out_task,
                                    irg_verdict *out_verdict, irg_failure *failure);

// `outputs` is IRG_NO_MEMFD for a task that the backend declined.
IRG_MUST_USE bool irg_examiner_answer(irg_examiner *examiner, int outputs, irg_failure *failure);

// Adds the file's name and line to an error that has a location.
void irg_examiner_explain(irg_examiner *examiner, irg_error *error);

// Makes these the expected outputs of a case whose oracle is a backend.
IRG_MUST_USE bool irg_examiner_adopt(irg_examiner *examiner, int outputs, irg_failure *failure);

#endif
