// An installation of IREE, and the flags that a SPEC gives its tools.
#ifndef IRGATE_IREE_INSTALLATION_H
#define IRGATE_IREE_INSTALLATION_H

#include "backends/adapter/complaint.h"
#include "backends/adapter/settings.h"

typedef enum { IREE_COMPILE, IREE_RUN, IREE_BENCHMARK, IREE_PROFILE, IREE_TOOL_COUNT } iree_tool;

typedef struct {
  char *tools[IREE_TOOL_COUNT];  // Their paths; NULL for those that are missing.
  char *version;
  char *accelerator;  // The chip, or else the kind of device, that it runs on; NULL for the CPU.
  char *runtime;      // A hash of the tool that times, or NULL if that does not hold all of it.
  char *dump_folder;  // Or NULL.
  bool compiles_only, is_emulated;
  bool dumps_own_statistics;  // By the user's flags, so that ours would get in the way.
  irg_strings compile_flags, run_flags;
} iree_installation;

// Free it in either case.
IRG_MUST_USE bool iree_installation_open(const irg_backend_options *options,
                                         iree_installation *installation, irg_complaint *complaint);
void iree_installation_free(iree_installation *installation);

// Runs a tool to its end, and frees the arguments.
IRG_MUST_USE bool iree_run_tool(const iree_installation *installation, iree_tool tool,
                                irg_strings *arguments, irg_subprocess *process,
                                irg_complaint *complaint);

// Likewise, but all that it prints is added to a file. Tells whether it succeeded.
bool iree_run_tool_into(const iree_installation *installation, iree_tool tool,
                        irg_strings *arguments, const char *log);

// If the compiler has just refused a flag of ours that older releases know by another name, takes
// that name from now on.
bool iree_adopt_older_flags(iree_installation *installation, const irg_subprocess *refusal);

#endif
