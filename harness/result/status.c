#include "result/status.h"

#include <string.h>

const char *irg_status_name(irg_status status) {
  static const char *const names[IRG_STATUS_COUNT] = {"fail",        "crash", "timeout",  "error",
                                                      "unsupported", "weak",  "compiled", "pass"};
  return names[status];
}

bool irg_status_from_name(const char *name, irg_status *out_status) {
  for (irg_status status = 0; status < IRG_STATUS_COUNT; status++) {
    if (strcmp(name, irg_status_name(status)) != 0) continue;
    *out_status = status;
    return true;
  }
  return false;
}

const char *irg_phase_name(irg_phase phase) {
  static const char *const names[] = {"read", "reference", "compile", "execute", "compare"};
  return names[phase];
}
