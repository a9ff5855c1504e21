// A compiler's IR after each of its passes, as XLA leaves it in a folder and MLIR prints it in a
// log.
#ifndef IRGATE_TRIAGE_DUMPS_H
#define IRGATE_TRIAGE_DUMPS_H

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

typedef struct {
  const char *pass;   // As the compiler's flags name it; "" for what no pass has made.
  const char *place;  // FILE, or FILE:LINE.
  bool is_file;       // Else it is this part of a log:
  irg_view section;
  bool has_failed;   // The pass did, so its IR means nothing.
  bool follows_gap;  // Passes that were not dumped lie between the last dump and this one.
} irg_dump;

// One module's way through a compiler.
typedef IRG_VECTOR(irg_dump) irg_pipeline;

typedef struct {
  irg_arena arena;
  irg_text log;
  IRG_VECTOR(irg_pipeline) pipelines;  // In the order of compiling.
} irg_dumps;

// The name of the log in a backend's `dump` folder.
#define IRG_PASS_LOG "passes.log"

// Fails if the file or folder holds no dump. Free them in either case.
IRG_MUST_USE bool irg_dumps_read(const char *path, irg_dumps *out_dumps, irg_error *error);
void irg_dumps_free(irg_dumps *dumps);

// Whether it is a whole module of a log, and whether that is of the program with this entry.
bool irg_dump_is_module(const irg_dump *dump);
bool irg_dump_is_of(const irg_dump *dump, const char *function);

// Turns the module as it was before the pass into what it is after. MLIR prints only the function
// that a pass ran on, unless it is asked for more.
IRG_MUST_USE bool irg_dump_apply(const irg_dump *dump, irg_text *module, irg_error *error);

#endif
