// What is worth a warning but stops nothing, each at an op.
#ifndef IRGATE_KERNEL_FINDING_H
#define IRGATE_KERNEL_FINDING_H

#include "read/read.h"

typedef struct {
  irg_location location;
  char message[400];
} irg_finding;

// Zero-initialise it, and free `items`.
typedef IRG_VECTOR(irg_finding) irg_findings;

enum { IRG_MOST_FINDINGS = 20 };

// False if the place has a warning already, or the list is full. It spares wording one in vain.
bool irg_findings_admit(const irg_findings *findings, irg_location location);

// Does nothing unless the list admits it.
void irg_findings_add(irg_findings *findings, irg_location location, const char *format, ...)
    IRG_PRINTF(3, 4);

// "PATH:LINE:COLUMN: warning: MESSAGE", that line of the document, and a caret. Free the result.
char *irg_finding_explain(const irg_document *document, irg_location location, const char *message);

// Appends " from 0 and inf", and for a conversion the reason why `result` cannot hold the value.
void irg_describe_nan_source(const double *operands, int count, bool converts, irg_element result,
                             irg_text *text);

// Appends "f8E4M3FNUZ has no infinity" or "the largest f8E4M3FNUZ is 240".
void irg_describe_misfit(double value, irg_element element, irg_text *text);

#endif
