// What is worth a warning but stops nothing, each at an op.
#ifndef IRGATE_KERNEL_WARNING_H
#define IRGATE_KERNEL_WARNING_H

#include "read/read.h"

// Zero-initialise it, and free `items`.
typedef IRG_VECTOR(irg_error) irg_warnings;

enum { IRG_MOST_WARNINGS = 20 };

// False if the place has a warning already, or the list is full. It spares wording one in vain.
bool irg_warnings_admit(const irg_warnings *warnings, irg_location location);

// Does nothing unless the list admits it.
void irg_warnings_add(irg_warnings *warnings, irg_location location, const char *format, ...)
    IRG_PRINTF(3, 4);

// "PATH:LINE:COLUMN: warning: MESSAGE", that line of the document, and a caret. Free the result.
char *irg_warning_explain(const irg_document *document, irg_location location, const char *message);

// Appends " from 0 and inf", and for a conversion the reason why `result` cannot hold the value.
void irg_describe_nan_source(const double *operands, int count, bool converts, irg_element result,
                             irg_text *text);

// Appends "f8E4M3FNUZ has no infinity" or "the largest f8E4M3FNUZ is 240".
void irg_describe_misfit(double value, irg_element element, irg_text *text);

#endif
