// The dashboard: a page that draws itself from data, with the scripts and styles in page/. It needs
// no server, so that any CI can publish it as an artifact.
#ifndef IRGATE_REPORTS_DASHBOARD_DASHBOARD_H
#define IRGATE_REPORTS_DASHBOARD_DASHBOARD_H

#include "gate/gate.h"

typedef struct {
  const char *title;       // NULL for none.
  const char *repository;  // The address under which commits are linked, or NULL.
} irg_dashboard_options;

// Writes `folder`/index.html, and under `folder`/data what is too much for one page. It replaces
// only an earlier dashboard. The gate kept its envelopes, and its past came from `history`.
IRG_MUST_USE bool irg_dashboard_write(const char *folder, irg_history *history,
                                      const irg_gate *gate, irg_dashboard_options options,
                                      irg_error *error);

#endif
