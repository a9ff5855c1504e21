// What went wrong with an outside compiler, drawn from what it printed.
#ifndef IRGATE_ADAPTER_COMPLAINT_H
#define IRGATE_ADAPTER_COMPLAINT_H

#include "base/subprocess.h"

// Zero-initialise it.
typedef struct {
  // Its first line is the compiler's first diagnostic without the place, so that failures with one
  // cause read alike.
  irg_error error;
  bool crashed;
  bool unreadable;  // The compiler does not take this text as input, but may take another.
} irg_complaint;

// The name under which a compiler reads the user's own text from a file.
#define IRG_ORIGINAL_FILE "irgate-original.mlir"

// These are false, like `irg_fail`.

// From the output of a tool, or a status message. A place in our converted text or in
// IRG_ORIGINAL_FILE becomes the error's location.
bool irg_complain_of_text(irg_complaint *complaint, irg_view output);

// Of a child that has ended badly.
bool irg_complain_of_process(irg_complaint *complaint, const char *tool,
                             const irg_subprocess *process);

// Of a status of XLA's, which starts with its code: "UNIMPLEMENTED: ...".
bool irg_complain_of_status(irg_complaint *complaint, irg_view status);

// Adds a line to the message, if there is room for all of it.
void irg_complaint_add(irg_complaint *complaint, const char *format, ...) IRG_PRINTF(2, 3);

#endif
