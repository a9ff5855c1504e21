// A case that is a GPU kernel with a launch. case.h hands such cases over to these functions.
#ifndef IRGATE_CASE_KERNEL_CASE_H
#define IRGATE_CASE_KERNEL_CASE_H

#include "case/case.h"

typedef struct irg_kernel_case irg_kernel_case;

// The launch.json beside a file named model.*, to free; NULL if there is none.
char *irg_launch_beside(const char *model_path);

// Whether the entry is to be loaded as a kernel: it has a launch, or is one that lacks it.
bool irg_is_kernel_case(const irg_case_file *file, const irg_case_entry *entry,
                        const irg_case_options *options);

// Drops the warnings about the lines of source that a compiler's error quotes around a kernel.
void irg_forgive_fragments(irg_document *document);

// Reads the kernel, the launch and all data. Errors are explained.
IRG_MUST_USE irg_kernel_case *irg_kernel_case_load(const irg_document *document,
                                                   const irg_case_options *options,
                                                   irg_error *error);
void irg_kernel_case_free(irg_kernel_case *test);

const irg_prepared *irg_kernel_case_prepared(const irg_kernel_case *test);
void irg_kernel_case_judge(const irg_kernel_case *test, irg_tensor *const *outputs,
                           irg_verdict *out_verdict);

#endif
