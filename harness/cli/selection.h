// For the commands that work on one module or one function.
#ifndef IRGATE_CLI_SELECTION_H
#define IRGATE_CLI_SELECTION_H

#include "case/case_file.h"
#include "cli/command.h"
#include "suite/discover.h"

#define IRG_MODULE_FLAG \
  { "module", "N", "Which module of the file, from 0 (default: the first complete one)", false }
#define IRG_FUNCTION_FLAG \
  { "function", "NAME", "Which function (default: the module's entry)", false }

// The one file or case folder that the command's operand names. Free the sources in either case.
IRG_MUST_USE bool irg_find_one_source(const irg_arguments *arguments, irg_sources *out_sources,
                                      irg_error *error);

// Opens it, and prints its warnings.
IRG_MUST_USE bool irg_open_source(const irg_source *source, const irg_importers *importers,
                                  irg_case_file *out_file, irg_error *error);

// As --module and --function say.
IRG_MUST_USE bool irg_select_function(const irg_arguments *arguments, const irg_case_file *file,
                                      irg_case_entry *out_entry, irg_error *error);

#endif
