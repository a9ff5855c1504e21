// Finds the modules in a text, which may be a clean file, a compiler's log or a web page.
#ifndef IRGATE_READ_SCAN_H
#define IRGATE_READ_SCAN_H

#include "read/read.h"

// Fills in the document's modules, its warnings, and whether it is a log.
void irg_scan_document(irg_document *document);

#endif
