// What a run shows of each backend's support for ops and element types.
#ifndef IRGATE_REPORTS_RUN_SUPPORT_H
#define IRGATE_REPORTS_RUN_SUPPORT_H

#include "reports/format/console.h"
#include "result/result.h"

// The results of the cases that use an op on an element type. It borrows from the run.
typedef struct {
  int backend;
  const char *op, *element;
  int counts[IRG_STATUS_COUNT];
} irg_support_cell;

typedef IRG_VECTOR(irg_support_cell) irg_support;

// Sorted by backend, op and element type. Free `items`.
irg_support irg_support_of(const irg_run *run);

// The best status among the cell's cases. A case uses many ops, so its failure convicts none of
// them, while its pass vouches for all.
irg_status irg_support_status(const irg_support_cell *cell);

void irg_report_support(const irg_console *console, const irg_run *run);

#endif
