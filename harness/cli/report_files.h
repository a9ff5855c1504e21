// The flags that name a command's reports for machines.
#ifndef IRGATE_CLI_REPORT_FILES_H
#define IRGATE_CLI_REPORT_FILES_H

#include "base/file.h"
#include "cli/command.h"
#include "reports/format/console.h"

#define IRG_JSON_FLAG \
  { "json", "FILE", "Also write the outcome as JSON; - is standard output", false }
#define IRG_JUNIT_FLAG \
  { "junit", "FILE", "Likewise as JUnit XML", false }
#define IRG_MARKDOWN_FLAG \
  { "markdown", "FILE", "Likewise as Markdown, for a CI job's summary", false }

typedef struct {
  const char *json, *junit, *markdown;  // NULL if not asked for.
  irg_console console;  // For people: standard output, unless one of those takes it.
} irg_report_files;

// Fails, before any work, if one cannot be written or two are the same.
IRG_MUST_USE bool irg_report_files_read(const irg_arguments *arguments, irg_report_files *out_files,
                                        irg_error *error);

// Fails if one would overwrite the file at `path`, which the message calls `what`.
IRG_MUST_USE bool irg_report_files_spare(const irg_report_files *files, const char *path,
                                         const char *what, irg_error *error);

#endif
