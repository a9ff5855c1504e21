// How many devices a module's own text is meant for.
#ifndef IRGATE_ADAPTER_DEVICES_H
#define IRGATE_ADAPTER_DEVICES_H

#include "backends/adapter/submission.h"

// 1 unless the submission is an original that is sharded.
int irg_submission_device_count(const irg_submission *submission);

// For a driver that has one device: NULL, or why the original is of no use to it.
static inline const char *irg_objection_to_shardings(const irg_submission *original) {
  return irg_submission_device_count(original) > 1 ? "it is sharded over several devices" : NULL;
}

#endif
